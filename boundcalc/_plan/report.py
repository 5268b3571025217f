"""A plan, and how it reads."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from boundcalc._document import (
    BLANK,
    Block,
    Document,
    Rows,
    Section,
    Tabulated,
    Text,
    as_text,
    prose,
    unicode_signs,
    with_maths,
)
from boundcalc._model import Family
from boundcalc._model.binding import shown
from boundcalc._numeric import Real
from boundcalc._plan.figures import Figure, best_of
from boundcalc._plan.region import ACCURACY, EXAMPLES, TASKS
from boundcalc._plan.routes import UPPER, Guarantee, Kind, Route, Study, Values
from boundcalc._solve.wording import described, grouped, plain
from boundcalc._words import listed

_WIDTH = 100


class Wrapped(Tabulated):
    """A result whose sentences are too long for one line of a terminal."""

    def __str__(self) -> str:
        return "\n".join(
            textwrap.fill(
                line,
                _WIDTH,
                subsequent_indent="  " * line.startswith(" "),
                break_long_words=False,
                break_on_hyphens=False,
            )
            for line in as_text(self.document()).split("\n")
        )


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
class Plan(Wrapped):
    """`upper` is the best figure, and `figures` holds one for every route, answered or not."""

    upper: Figure
    figures: tuple[Figure, ...]
    _study: Study
    _values: Values
    _gain: Gain | str
    _floor: Floor | str

    @property
    def lower(self) -> Figure | None:
        """The most examples per task that are too few for any learner, in excess error."""
        return best_of(self._under("too_few"))

    @property
    def new_task(self) -> Figure | None:
        """The examples for one more task, once the features are known."""
        return best_of(self._under("one_more"))

    @property
    def gain(self) -> Gain | None:
        return None if isinstance(self._gain, str) else self._gain

    @property
    def floor(self) -> Floor | None:
        return None if isinstance(self._floor, str) else self._floor

    def _under(self, *kinds: Kind) -> list[Figure]:
        """By guarantee, and the least first."""
        order = [guarantee.name for guarantee in self._study.scheme.of_kind(*kinds)]
        figures = (figure for figure in self.figures if figure.guarantee in order)
        return sorted(
            figures, key=lambda f: (order.index(str(f.guarantee)), f.m is None, f.n or 0, f.m or 0)
        )

    @property
    def notes(self) -> list[str]:
        run = [figure._route for figure in self.figures if figure.m is not None]
        statement, notes = self.upper._route.statement, []
        if statement.hypotheses:
            notes.append(f"The best figure assumes: {'; '.join(statement.hypotheses)}.")
        errata = self.upper._route.expansion(self._values).errata
        notes += [
            f"Erratum {e.id}: {unicode_signs(e.summary)}."
            for e in errata
            if e not in statement.errata
        ]
        if any(route.origin == "own" for route in run):
            notes.append(
                "This project's own results are proved in docs/plan.md, not peer reviewed."
            )
        if TASKS not in self._values:
            notes += taken_for_every_n(run, self._values)
        if (eps := self._values.get(ACCURACY)) is not None and type(eps) is fmpq and eps >= 1:
            notes.append("With ε ≥ 1 the guarantee is empty.")
        for figure in filter(None, [self.upper, self.lower]):
            said = figure.solution.notes if figure.solution else []
            notes += [note for note in said if note.startswith("Assumed")]
            notes += filter(None, [figure._route.caveat])
        return notes

    def _why_missing(self) -> dict[str, str]:
        reasons = {"gain": self._gain, "floor": self._floor}
        kinds: dict[str, Kind] = {"lower": "too_few", "new_task": "one_more"}
        for name, kind in kinds.items():
            if getattr(self, name) is None:
                reasons[name] = _reasons(self._under(kind)) or "the catalog has no route"
        return {name: reason for name, reason in reasons.items() if isinstance(reason, str)}

    def to_json(self) -> dict[str, Any]:
        gain, floor = self.gain, self.floor
        return {
            "upper": self.upper.to_json(),
            "lower": self.lower and self.lower.to_json(),
            "routes": [f.to_json() for f in self._under(*UPPER, "too_few")],
            "gain": gain and {"ratio": str(gain.ratio), "alone": gain.alone.to_json()},
            "floor": floor
            and {
                "m": plain(floor.m),
                "from_n": plain(floor.from_tasks),
                "is_sharp": floor.is_sharp,
                **floor._route.to_json(),
            },
            "new_task": self.new_task and self.new_task.to_json(),
            "why_null": self._why_missing(),
            "guarantees": {kind.name: kind.meaning for kind in self._study.scheme.guarantees},
            "family": self._study.family.name if self._study.family else None,
            "notes": self.notes,
        }

    def document(self) -> Document:
        upper = self.upper
        assert upper.m is not None
        assert upper.solution is not None
        assert upper._route.guarantee is not None
        body: list[Block] = [
            f"{upper._route.marked()}, for {upper._route.guarantee.title}",
            setting(self._study.family, self._values),
            f"Certified: {upper.solution.certificates[EXAMPLES].text}.",
        ]
        for guarantee in self._study.scheme.of_kind(*UPPER):
            if figures := [f for f in self._under(guarantee.kind) if f.guarantee == guarantee.name]:
                body += [BLANK, self._section(guarantee, figures)]
        body += [BLANK, self._lower_section(), BLANK, *self._consequences()]
        body += [BLANK] if self.notes else []
        return Document(headline(upper.n, upper.m), body, self.notes)

    def _for_paper(self) -> Document:
        rows: list[list[Text]] = []
        notes: dict[str, None] = {}
        for figure in self._under(*UPPER, "too_few"):
            if figure.m is not None and (guarantee := figure._route.guarantee):
                name = figure._route.marked(figure._route.only_for).replace(
                    "this project", "boundcalc"
                )
                sizes = [grouped(figure.n) if figure.n else "any", grouped(figure.m)]
                rows.append([prose(name), self._study.conclusion(guarantee), *sizes])
                notes[f"{guarantee.title.capitalize()}: {guarantee.meaning}"] = None
        header: list[Text] = ["route", "guarantee", with_maths("$n$"), with_maths("$m$")]
        lead = prose(
            f"Examples per task m, by each route. {setting(self._study.family, self._values)}."
        )
        assumed = (note for note in self.notes if note.startswith("Assumed"))
        return Document(lead, [Rows(rows, header, "llr")], [*notes, *assumed])

    def _section(self, guarantee: Guarantee, figures: list[Figure]) -> Block:
        title = guarantee.title[0].upper() + guarantee.title[1:]
        answered = [figure for figure in figures if figure.m is not None]
        if not answered:
            return f"{title}: no figure. {_reasons(figures)}."
        body: list[Block] = [_rows(answered, "=")]
        given = self._values.get(TASKS)
        if guarantee.kind == "new_tasks" and given is not None and answered[0].n != given:
            body.append(f"n = {shown(given)} is too few for this guarantee, whatever m is.")
        if len(answered) < len(figures):
            body.append(f"Not used: {_reasons(figures[len(answered) :])}.")
        return Section(f"{title}. {guarantee.meaning}", body)

    def _lower_section(self) -> Block:
        lower = self.lower
        if lower is None or lower.m is None or lower._route.guarantee is None:
            return f"Lower bound: none. {self._why_missing()['lower']}."
        others = [f for f in self._under("too_few") if f is not lower and f.m is not None]
        return Section(
            f"Lower bound: m ≤ {grouped(lower.m)} is too few, by {lower._route.marked()}.",
            [lower._route.guarantee.meaning, _rows(others, "≤")],
        )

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
                f"that task, by {new_task._route.marked()}."
            )
        else:
            yield f"A new task, features known: no figure. {missing['new_task']}."


def _rows(figures: Iterable[Figure], sign: str) -> Rows:
    rows = []
    for figure in figures:
        route = figure._route
        tasks = f" at n = {grouped(figure.n)}" if route.kind == "new_tasks" and figure.n else ""
        rows.append([f"m {sign} {grouped(figure.m or 0)}{tasks}", route.marked(route.only_for)])
    return Rows(rows)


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
    names = dict.fromkeys(name for route in routes for name in route.held_fixed(values))
    return [f"{name} is taken to hold for every n, as it is given without n." for name in names]


def headline(n: int | None, m: int) -> str:
    total = f"   ({grouped(n)} tasks, {grouped(n * m)} examples in all)" if n and n > 1 else ""
    return f"m = {grouped(m)} example{'s' * (m != 1)} per task{total}"


def setting(family: Family | None, values: Values) -> str:
    """Threshold network 10-6-3, n = 21, ε = 0.1."""
    text = unicode_signs(described(family, values))
    return text[0].upper() + text[1:] if family else text
