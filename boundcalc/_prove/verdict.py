"""What the prover answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from boundcalc._document import Block, Document, Phrase, Result, Section, joined, maths, words
from boundcalc._files import PathLike
from boundcalc._formula.reading import read
from boundcalc._prove import worker
from boundcalc._stored import write_json
from boundcalc._words import listed
from boundcalc.errors import InputError, NoSolutionError

_SECONDS_TO_EXPLAIN = 60


def written_out(values: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def shown(text: str | None) -> Phrase:
    """The prover's text as it stands, typeset where it is a formula."""
    try:
        return maths(read(text or ""), plain=text)
    except InputError:
        return words(text or "")


def shown_point(values: dict[str, str] | None) -> Phrase:
    return joined((shown(f"{name} = {value}") for name, value in (values or {}).items()), ", ")


@dataclass(frozen=True)
class Verdict(Result):
    """`proved` on the whole domain, `refuted` at an exact witness, or `unknown`.

    Formulas and numbers are text in the formula language. Only a proof is truthy.
    """

    verdict: Literal["proved", "refuted", "unknown"]
    claim: str
    where: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    witness: dict[str, str] | None = None
    fails: str | None = None
    """The link of the claim that is false at the witness, with sides `left` and `right`."""
    left: str | None = None
    right: str | None = None
    established: tuple[str, ...] = ()
    """For `unknown`: what was proved, what is `left_open`, and how close the samples came."""
    left_open: tuple[str, ...] = ()
    samples: int = 0
    smallest_margin: str | None = None
    smallest_margin_at: dict[str, str] | None = None
    notes: tuple[str, ...] = ()
    limit: str | None = None
    constant: str | None = None
    """For a proved order, its C. A limit has a `threshold`, if the proof states one."""
    threshold: str | None = None
    along: str | None = None
    """For a refuted order or limit: the witness is a path, on which this variable grows."""
    certificate: dict[str, Any] | None = field(default=None, repr=False, compare=False)
    seconds: float = field(default=0.0, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name in ("where", "integers", "established", "left_open", "notes"):
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_json(self) -> dict[str, Any]:
        keys = ["verdict", "claim", "where", "integers"]
        if self.verdict == "refuted":
            keys += ["witness", "fails", "left", "right"]
        if self.verdict == "unknown":
            keys += ["established", "left_open", "samples", "smallest_margin", "smallest_margin_at"]
        if self.limit and self.verdict == "proved":
            keys.append("threshold")
        keys += [key for key in ("limit", "constant", "along") if getattr(self, key)]
        values = {key: getattr(self, key) for key in [*keys, "notes", "seconds"]}
        return {key: list(v) if isinstance(v, tuple) else v for key, v in values.items()}

    def document(self) -> Document:
        whole = f"whole {listed(self.integers)}" if self.integers else ""
        domain = joined([*map(shown, self.where), whole], ", ")
        headline = f"{self.verdict.capitalize()}: " + shown(self.claim)
        headline += "   for " + domain if domain else ""
        headline += f"   as {self.limit}" if self.limit else ""
        return Document(headline, list(self._grounds()), self.notes)

    def _grounds(self) -> Iterator[Block]:
        link = words("It") if self.fails == self.claim else shown(self.fails)
        point = shown_point(self.witness)
        if self.verdict == "proved":
            yield self.constant and "Constant: " + shown(self.constant)
            if self.limit:
                yield "Threshold: " + (shown(self.threshold) or "one exists, by the leading term")
            yield "The checker replayed every step of the proof."
        elif self.along:
            constant = ", whatever the constant" if "~" in str(self.fails) else ""
            path = point + f",   as {self.along}."
            yield Section(link + f" fails in the end{constant}, along the path", [path])
        elif self.verdict == "refuted":
            sides = [f"left side  = {self.left}", f"right side = {self.right}"]
            yield Section(joined([link + " fails", point], " at ") + ":", sides)
        else:
            yield from (f"Established: {part}" for part in self.established)
            yield from (f"Left open: {part}" for part in self.left_open)
            sampled = f"No counterexample in {self.samples:,} samples"
            if self.smallest_margin_at:
                at = written_out(self.smallest_margin_at)
                sampled += f"; the smallest margin was {self.smallest_margin}, at {at}"
            yield f"{sampled}. That is not a proof."

    def explain(self, format: Literal["text", "latex"] = "text") -> str:
        """The argument, step by step. The LaTeX form needs only amsmath and amssymb."""
        request = {"certificate": self._proof(), "format": format}
        return str(worker.call("explain", request, _SECONDS_TO_EXPLAIN))

    def save_certificate(self, path: PathLike, force: bool = False) -> None:
        """Write the proof to a file that `verify` replays."""
        write_json(path, self._proof(), force=force, separators=(",", ":"))

    def _proof(self) -> dict[str, Any]:
        if self.certificate is None:
            raise NoSolutionError(f"there is no proof, because the verdict is {self.verdict}.")
        return self.certificate
