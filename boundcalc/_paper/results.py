"""What is found about each link of a paper."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

LinkVerdict: TypeAlias = Literal["proved", "suspect", "argument", "unknown", "unread"]
Origin: TypeAlias = Literal["text", "link", "range", "defined", "convention", "user"]

VERDICTS: tuple[LinkVerdict, ...] = get_args(LinkVerdict)


class Assumed(NamedTuple):
    """A fact that a verdict used. One that the paper or its author states has a place."""

    fact: str
    origin: Origin
    file: str = ""
    line: int = 0

    def to_json(self) -> dict[str, Any]:
        place = {"file": self.file, "line": self.line} if self.line else {}
        return {"fact": self.fact, "from": self.origin, **place}


class Reduction(NamedTuple):
    """A step from the link as printed to its reading.

    One that is only sufficient cannot refute, and one that is only necessary cannot prove.
    """

    step: str
    kind: Literal["equivalence", "sufficient", "necessary"]


@dataclass(frozen=True)
class Link:
    """One relation of a paper with its two sides, and the verdict on it."""

    file: str
    line: int
    verdict: LinkVerdict
    left: str
    sign: str
    right: str
    """The sides and the sign are LaTeX, with the paper's macros written out."""
    chain: int
    """Links that follow on from each other share this number."""
    heading: str = ""
    """The section, and the statement or proof, that it stands in."""
    is_inline: bool = False
    reason: str = ""
    reading: str = ""
    assumed: tuple[Assumed, ...] = ()
    reductions: tuple[Reduction, ...] = ()
    names: dict[str, str] = field(default_factory=dict)
    """The LaTeX that each variable of the reading stands for, unless it is just that letter."""
    witness: dict[str, str] | None = None
    mend: str = ""
    """One small edit that makes a suspect link provable."""
    condition: str = ""
    """A condition that the paper does not state, under which a suspect link is proved."""
    claim: tuple[str, tuple[str, ...], tuple[str, ...]] | None = None
    """For a proved link, what `check` proves again: the claim, `where` and `integers`."""

    def to_json(self) -> dict[str, Any]:
        return {
            **{key: value for key, value in vars(self).items() if key != "claim"},
            "assumed": [fact.to_json() for fact in self.assumed],
            "reductions": [reduction._asdict() for reduction in self.reductions],
        }
