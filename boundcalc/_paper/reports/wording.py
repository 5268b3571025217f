"""The sentences that the reports share."""

from collections.abc import Iterator, Mapping

from boundcalc._document import Phrase, joined, typeset
from boundcalc._document.latex_words import latex_text
from boundcalc._paper.results import VERDICTS, Assumed, Link, LinkVerdict, Origin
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
_LONGEST_QUOTE = 400


def place(link: Link) -> str:
    return f"{clipped(link.file, _LONGEST_QUOTE)}:{link.line}"


def kind(link: Link) -> str:
    return "needs a condition" if link.verdict == "suspect" and link.condition else link.verdict


def origin(fact: Assumed, link: Link) -> str:
    where = f"line {fact.line}" if fact.file == link.file else f"{fact.file}:{fact.line}"
    return f"{_ORIGINS[fact.origin]}, {where}" if fact.line else _ORIGINS[fact.origin]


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


def findings(link: Link) -> Iterator[tuple[str, Phrase | str]]:
    """What there is to say of a link, each with its label. Empty parts are left to the caller."""
    yield "printed", _code(f"{link.left} {link.sign} {link.right}")
    yield "read as", _code(link.reading)
    yield (
        "where",
        joined((_code(name) + " is " + _code(tex) for name, tex in link.names.items()), ", "),
    )
    yield "reduced", "; ".join(reduction.step for reduction in link.reductions)
    yield "assuming", joined((_code(f.fact) + f" ({origin(f, link)})" for f in link.assumed), ", ")
    yield "fails at", _code(", ".join(f"{k} = {v}" for k, v in (link.witness or {}).items()))
    yield "holds if", _code(link.condition)
    yield "mended", _code(link.mend)
    yield "why", link.reason


def _code(text: str) -> Phrase:
    """The paper's own TeX is quoted, and never typeset by Markdown or LaTeX."""
    return typeset(shown := clipped(text, _LONGEST_QUOTE), rf"\text{{{latex_text(shown)}}}")
