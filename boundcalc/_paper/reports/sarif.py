"""SARIF 2.1.0, from which GitHub and editors mark suspects on their lines."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from boundcalc import __version__
from boundcalc._document import words
from boundcalc._paper.reports import wording
from boundcalc._paper.results import Link

_RULES = {
    "suspect": "This step " + wording.MEANINGS["suspect"] + ".",
    "needs-a-condition": "This step holds only under a condition that the paper does not state.",
}
_HELP = "Mend the step, or answer it in a comment that starts with '% boundcalc:'."


def as_sarif(suspects: Sequence[Link], notes: Sequence[str]) -> dict[str, Any]:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": name.replace("-", " ").capitalize()},
            "fullDescription": {"text": text},
            "help": {"text": _HELP},
        }
        for name, text in _RULES.items()
    ]
    remarks = [{"level": "warning", "message": _message(note)} for note in notes]
    run = {
        "tool": {"driver": {"name": "boundcalc", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": remarks}],
        "results": list(map(_result, suspects)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _result(link: Link) -> dict[str, Any]:
    rule = wording.kind(link).replace(" ", "-")
    parts = (f"{label}: {words(text).plain}" for label, text in wording.findings(link) if text)
    place = {
        "artifactLocation": {"uri": quote(link.file, errors="surrogateescape")},
        "region": {"startLine": link.line},
    }
    return {
        "ruleId": rule,
        "level": "error",
        "message": _message("\n".join([_RULES[rule], *parts])),
        "locations": [{"physicalLocation": place}],
    }


def _message(text: str) -> dict[str, str]:
    """In a message, braces mark arguments and square brackets mark links."""
    escapes = {"{": "{{", "}": "}}", "[": r"\[", "]": r"\]"}
    return {"text": text.translate(str.maketrans(escapes))}
