"""A plan, and how it reads."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from boundcalc._model import Family
from boundcalc._model.binding import shown
from boundcalc._numeric import Real
from boundcalc._solve.wording import grouped, letter, plain, prose
from boundcalc._words import listed
from boundcalc.theorems.families import THRESHOLD
from boundcalc.theorems.planning.figures import ORIGINS, Figure, best_of, described, marked
from boundcalc.theorems.planning.routes import (
    NEW,
    ONE_MORE,
    TOO_FEW,
    UPPER,
    Guarantee,
    Route,
    Values,
)

_WIDTH = 100
_LAYERS = ("d", "l", "k")


@dataclass(frozen=True)
class Gain:
    """The best figure for one task `alone`, over the best for n. A ratio of upper bounds."""

    ratio: Real
    alone: Figure


@dataclass(frozen=True)
class Floor:
    """`m` is enough for every n from `from_tasks`. If `is_sharp`, m - 1 fails for all large n."""

    m: int
    from_tasks: int
    is_sharp: bool
    _route: Route


@dataclass(frozen=True, repr=False)
class Plan:
    """`upper` is the best figure, and `figures` holds one for every route, answered or not."""

    upper: Figure
    figures: tuple[Figure, ...]
    _family: Family | None
    _values: Values
    _gain: Gain | str
    _floor: Floor | str

    @property
    def lower(self) -> Figure | None:
        """The most examples per task that are too few for any learner, in excess error."""
        answered = [figure for figure in self._under(TOO_FEW) if figure.m is not None]
        return max(answered, key=lambda figure: figure.m or 0, default=None)

    @property
    def new_task(self) -> Figure | None:
        """The examples for one more task, once the features are known."""
        return best_of(self._under(ONE_MORE))

    @property
    def gain(self) -> Gain | None:
        return None if isinstance(self._gain, str) else self._gain

    @property
    def floor(self) -> Floor | None:
        return None if isinstance(self._floor, str) else self._floor

    def _under(self, guarantee: Guarantee) -> list[Figure]:
        figures = (figure for figure in self.figures if figure.guarantee == guarantee.name)
        return sorted(figures, key=lambda f: (f.m is None, f.n or 0, f.m or 0))

    @property
    def notes(self) -> list[str]:
        run = [figure._route for figure in self.figures if figure.m is not None]
        statement, notes = self.upper._route.statement, []
        if statement.hypotheses:
            notes.append(f"The best figure assumes: {'; '.join(statement.hypotheses)}.")
        errata = self.upper._route.expansion(self._values).errata
        notes += [
            f"Erratum {e.id}: {prose(e.summary)}." for e in errata if e not in statement.errata
        ]
        if any(route.origin == "own" for route in run):
            notes.append(
                "This project's own results are proved in docs/plan.md, not peer reviewed."
            )
        if "n" not in self._values:
            notes += taken_for_every_n(run, self._values)
        if (eps := self._values.get("eps")) is not None and type(eps) is fmpq and eps >= 1:
            notes.append("With ε ≥ 1 the guarantee is empty.")
        for figure in filter(None, [self.upper, self.lower]):
            said = figure.solution.notes if figure.solution else []
            notes += [note for note in said if note.startswith("Assumed")]
        if self.lower and self.lower.route == "thm14":
            if "d_H" in self._values or self._family is not THRESHOLD:
                notes.append("The lower bound takes d_H to be exact, not a bound from above.")
            else:
                notes.append(
                    "The lower bound takes d_H from Theorem 16, which cites a result that was not "
                    "checked (erratum E8)."
                )
        return notes

    def _why_missing(self) -> dict[str, str]:
        reasons = {"gain": self._gain, "floor": self._floor}
        for name, guarantee in (("lower", TOO_FEW), ("new_task", ONE_MORE)):
            if getattr(self, name) is None:
                reasons[name] = _reasons(self._under(guarantee)) or "the catalog has no route"
        return {name: reason for name, reason in reasons.items() if isinstance(reason, str)}

    def to_json(self) -> dict[str, Any]:
        gain, floor = self.gain, self.floor
        return {
            "upper": self.upper.to_json(),
            "lower": self.lower and self.lower.to_json(),
            "routes": [f.to_json() for kind in (*UPPER, TOO_FEW) for f in self._under(kind)],
            "gain": gain and {"ratio": str(gain.ratio), "alone": gain.alone.to_json()},
            "floor": floor
            and {
                "m": plain(floor.m),
                "from_n": plain(floor.from_tasks),
                "is_sharp": floor.is_sharp,
                **described(floor._route),
            },
            "new_task": self.new_task and self.new_task.to_json(),
            "why_null": self._why_missing(),
            "guarantees": {kind.name: kind.meaning for kind in (*UPPER, TOO_FEW, ONE_MORE)},
            "family": self._family.name if self._family else None,
            "notes": self.notes,
        }

    def __str__(self) -> str:
        upper = self.upper
        assert upper.m is not None
        assert upper.solution is not None
        assert upper._route.guarantee is not None
        lines = [
            headline(upper.n, upper.m),
            f"{marked(upper._route)}, for {upper._route.guarantee.title}",
            setting(self._family, self._values),
            f"Certified: {upper.solution.certificates['m'].text}.",
        ]
        for guarantee in UPPER:
            if figures := self._under(guarantee):
                lines += ["", *self._section(guarantee, figures)]
        lines += ["", *self._lower_lines(), "", *self._consequences()]
        return wrapped([*lines, *([""] if self.notes else []), *self.notes])

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return as_markdown(str(self))

    def _section(self, guarantee: Guarantee, figures: list[Figure]) -> Iterator[str]:
        title = guarantee.title[0].upper() + guarantee.title[1:]
        answered = [figure for figure in figures if figure.m is not None]
        if not answered:
            yield f"{title}: no figure. {_reasons(figures)}."
            return
        yield f"{title}. {guarantee.meaning}"
        width = max(len(grouped(figure.m or 0)) for figure in answered)
        for figure in answered:
            marks = [ORIGINS[figure.origin], "0-1 loss only" * self._needs_boolean(figure)]
            tag = f" [{'; '.join(filter(None, marks))}]" if any(marks) else ""
            tasks = f" at n = {grouped(figure.n)}" if guarantee is NEW and figure.n else ""
            yield f"  m = {grouped(figure.m or 0):>{width}}{tasks}  {figure.name}{tag}"
        given, best = self._values.get("n"), answered[0]
        if guarantee is NEW and given is not None and best.n != given:
            yield f"  n = {shown(given)} is too few for this guarantee, whatever m is."
        if len(answered) < len(figures):
            yield f"  Not used: {_reasons(figures[len(answered) :])}."

    def _needs_boolean(self, figure: Figure) -> bool:
        hypotheses = figure._route.statement.hypotheses
        return self._family is not THRESHOLD and any("Boolean" in text for text in hypotheses)

    def _lower_lines(self) -> Iterator[str]:
        lower = self.lower
        if lower is None or lower.m is None:
            yield f"Lower bound: none. {self._why_missing()['lower']}."
            return
        yield f"Lower bound: m ≤ {grouped(lower.m)} is too few, by {marked(lower._route)}."
        yield f"  {TOO_FEW.meaning} That is excess error, so it is not ranked with a deviation."
        for other in self._under(TOO_FEW):
            if other is not lower and other.m is not None:
                yield f"  m ≤ {grouped(other.m)}  {marked(other._route)}"

    def _consequences(self) -> Iterator[str]:
        missing = self._why_missing()
        gain, floor, new_task = self.gain, self.floor, self.new_task
        if gain and gain.alone.m:
            yield (
                f"Gain: {gain.ratio} times. One task alone takes {grouped(gain.alone.m)} examples. "
                "This is a ratio of two upper bounds."
            )
        else:
            yield f"Gain: none shown, as {missing['gain']}."
        if floor:
            fewer = "; one fewer fails for all large n" * (floor.is_sharp and floor.m > 1)
            yield (
                f"Floor as n grows: m {'=' if floor.is_sharp else '≤'} {grouped(floor.m)}, "
                "reached from n = "
                f"{grouped(floor.from_tasks)}{fewer}."
            )
        else:
            yield f"Floor as n grows: none shown, as {missing['floor']}."
        if new_task and new_task.m:
            yield (
                f"A new task, features known: m = {grouped(new_task.m)}, for uniform deviation on "
                f"that task, by {marked(new_task._route)}."
            )
        else:
            yield f"A new task, features known: no figure. {missing['new_task']}."


def _reasons(figures: Iterable[Figure]) -> str:
    """Routes that have the same reason share it."""
    names: dict[str, list[str]] = {}
    for figure in figures:
        names.setdefault(figure.reason or "", []).append(figure.name)
    sentences = []
    for reason, those in names.items():
        if reason.startswith("needs "):
            verb = "needs" if len(those) == 1 else "need"
            sentences.append(f"{listed(those)} {verb} {reason.removeprefix('needs ')}")
        else:
            sentences.append(f"{listed(those)}: {reason}")
    return "; ".join(sentences)


def taken_for_every_n(routes: Iterable[Route], values: Values) -> list[str]:
    names = dict.fromkeys(name for route in routes for name in route.at_one_n(values))
    return [f"{name} is taken to hold for every n, as it is given without n." for name in names]


def headline(n: int | None, m: int) -> str:
    total = f"   ({grouped(n)} tasks, {grouped(n * m)} examples in all)" if n and n > 1 else ""
    return f"m = {grouped(m)} example{'s' * (m != 1)} per task{total}"


def setting(family: Family | None, values: Values) -> str:
    """Threshold network 10-6-3, n = 21, ε = 0.1."""
    rest, parts = dict(values), []
    if family:
        has_layers = all(type(rest.get(name)) is fmpq for name in _LAYERS)
        layers = "-".join(shown(rest.pop(name)) for name in _LAYERS) if has_layers else ""
        title = family.title or family.name
        parts.append(f"{title[0].upper()}{title[1:]} {layers}".strip())
    return ", ".join([*parts, *(f"{letter(k)} = {prose(shown(v))}" for k, v in rest.items())])


def wrapped(lines: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(
            line,
            _WIDTH,
            subsequent_indent="  " * line.startswith(" "),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in lines
    )


def as_markdown(text: str) -> str:
    """An indented block, which keeps the columns and leaves users' text as it is."""
    return textwrap.indent(text, "    ")
