"""The sentences that the reports share."""

import re
from collections.abc import Iterator, Mapping

from boundcalc._document import Phrase, joined, typeset
from boundcalc._document.latex_words import latex_text
from boundcalc._formula.letters import respelled
from boundcalc._paper.results import VERDICTS, Link, LinkVerdict, Origin
from boundcalc._words import clipped, listed

MEANINGS: dict[LinkVerdict, str] = {
    "suspect": "fails at a certified witness, and nothing in sight justifies it",
    "proved": "the checker accepted a proof of the reading, under what was assumed",
    "argument": "a definition, a hypothesis, or a step that is not scalar; not judged",
    "unknown": "should follow by itself, but was not settled in time",
    "unread": "could not be read",
}
_ORIGINS: dict[Origin, str] = {
    "text": "stated",
    "link": "an earlier link",
    "range": "by its form",
    "defined": "for its terms to have values",
    "convention": "by convention",
    "user": "the author's answer",
}
_LONGEST_QUOTE, _LONGEST_MENDED = 400, 70


def place(link: Link) -> str:
    return f"{clipped(link.file, _LONGEST_QUOTE)}:{link.line}"


def kind(link: Link) -> str:
    return "needs a condition" if link.verdict == "suspect" and link.condition else link.verdict


def assumptions(link: Link) -> dict[str, list[str]]:
    """The facts that were assumed, under where they come from."""
    grouped: dict[str, list[str]] = {}
    for fact in link.assumed:
        where = f"line {fact.line}" if fact.file == link.file else f"{fact.file}:{fact.line}"
        origin = f"{_ORIGINS[fact.origin]}, {where}" if fact.line else _ORIGINS[fact.origin]
        grouped.setdefault(origin, []).append(fact.fact)
    return grouped


def stand_ins(link: Link) -> dict[str, str]:
    """The variables of the reading whose names do not speak for themselves."""
    return {name: tex for name, tex in link.names.items() if _as_name(tex) != name}


def _as_name(tex: str) -> str:
    letter, bar, index = re.sub(r"[\\{}]", "", tex).partition("_")
    return respelled(letter) + bar + index if not re.search(r"[a-z]\{", tex) else ""


def mend(link: Link) -> str:
    """The edit, and the link as mended unless that is so long as to hide the edit."""
    edit, _, whole = link.mend.rpartition(": ")
    return edit if " for " in edit and len(whole) > _LONGEST_MENDED else link.mend


def pieces(sentence: str) -> Iterator[tuple[str, bool]]:
    """Words and the paper's formulas in turn, each with whether it is a formula."""
    for index, piece in enumerate(re.split(r"\$([^$]+)\$", sentence)):
        yield piece, bool(index % 2)


def tally(counts: Mapping[LinkVerdict, int]) -> str:
    """How much was checked."""
    total, suspects = sum(counts.values()), counts["suspect"]
    if not total:
        return "No link was found. A link is a relation, such as <=, in a display or a step."
    lead = (
        "No suspect" if not suspects else "1 suspect" if suspects == 1 else f"{suspects} suspects"
    )
    nouns = {"argument": "resting on an argument", "unknown": "not settled"}
    rest = (f"{counts[v]:,} {nouns.get(v, v)}" for v in VERDICTS if v != "suspect" and counts[v])
    among = "1 link" if total == 1 else f"{total:,} links"
    return "; ".join(filter(None, [f"{lead} in {among}", listed(rest)])) + "."


def findings(link: Link) -> Iterator[tuple[str, Phrase]]:
    """What there is to say of a link, each with its label. Empty parts are left to the caller."""
    yield "printed", _code(f"{link.left} {link.sign} {link.right}")
    yield "read as", _code(link.reading)
    yield (
        "where",
        joined((_code(k) + " is " + _code(tex) for k, tex in stand_ins(link).items()), ", "),
    )
    yield "fails at", _code(", ".join(f"{k} = {v}" for k, v in (link.witness or {}).items()))
    yield "holds if", _code(link.condition)
    yield "mended", _sentence(link.mend) if "$" in link.mend else _code(mend(link))
    yield "reduced", _sentence("; ".join(reduction.step for reduction in link.reductions))
    groups = (
        _code(", ".join(facts)) + f" ({origin})" for origin, facts in assumptions(link).items()
    )
    yield "assuming", joined(groups, "; ")
    yield "why", _sentence(link.reason)


def _sentence(text: str) -> Phrase:
    return joined(_code(piece) if is_formula else piece for piece, is_formula in pieces(text))


def _code(text: str) -> Phrase:
    """The paper's own TeX is quoted, and never typeset by Markdown or LaTeX."""
    return typeset(shown := clipped(text, _LONGEST_QUOTE), rf"\text{{{latex_text(shown)}}}")
