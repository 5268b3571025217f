"""A plan, and how it reads."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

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
from boundcalc._plan.figures import Ask, Figure, best_of, figure_of, rank
from boundcalc._plan.region import ACCURACY, EXAMPLES, TASKS
from boundcalc._plan.routes import UPPER, Guarantee, Kind, Route, Study, Values
from boundcalc._solve.wording import described, grouped, plain
from boundcalc._words import listed

_WIDTH = 100
_FIGURES = 4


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
    """`upper` is the best figure, and `figures` holds one for every route, answered or not.

    If the best is no better than guessing, `advice` says so, and what would help.
    """

    upper: Figure
    figures: tuple[Figure, ...]
    advice: tuple[str, ...]
    _study: Study
    _ask: Ask
    _gain: Gain | str
    _floor: Floor | str

    @property
    def _values(self) -> Values:
        return self._ask.values

    @property
    def is_vacuous(self) -> bool:
        return bool(self.advice)

    @property
    def lower(self) -> Figure | None:
        """The best lower bound for the guarantee of `upper`, or else for another."""
        return self._opposite(self.upper) or best_of(self._under("too_few"))

    def _opposite(self, figure: Figure) -> Figure | None:
        names = [g.name for g in self._study.scheme.guarantees if g.opposes == figure.guarantee]
        return best_of(other for other in self.figures if other.guarantee in names)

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
        return sorted(figures, key=lambda f: (order.index(str(f.guarantee)), rank(f)))

    @property
    def notes(self) -> list[str]:
        run = [figure._route for figure in self.figures if figure.reason is None]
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
            notes.append("This project's own results are model-derived, and not peer reviewed.")
        if TASKS not in self._values:
            notes += taken_for_every_n(run, self._values)
        if self._ask.sought != EXAMPLES:
            notes += taken_for_every_n([self.upper._route], self._values, EXAMPLES)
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
            "sought": self._ask.sought,
            "is_vacuous": self.is_vacuous,
            "advice": list(self.advice),
            "why_null": self._why_missing(),
            "guarantees": {kind.name: kind.meaning for kind in self._study.scheme.guarantees},
            "family": self._study.family.name if self._study.family else None,
            "notes": self.notes,
        }

    def document(self) -> Document:
        upper, is_for_m = self.upper, self._ask.sought == EXAMPLES
        assert upper._certificate is not None
        assert upper._route.guarantee is not None
        where = " at this m" if is_for_m and not upper._route.is_monotone else ""
        body: list[Block] = [
            f"{upper._route.marked(upper._route.only_for)}, for {upper._route.guarantee.title}",
            self._setting(),
            f"Certified{where}: {upper._certificate.text}.",
        ]
        if opposite := self._opposite(upper):
            good, bad = ("Enough", "Too few") if is_for_m else ("Assured", "Out of reach")
            body.append(f"{good}: {self._said(upper, '≥')}. {bad}: {self._said(opposite, '≤')}.")
        if upper._route.kind == "new_tasks" and is_for_m:
            body += self._on_tasks(upper)
        if self.advice:
            body += [BLANK, Section(self.advice[0], self.advice[1:])]
        for guarantee in self._study.scheme.of_kind(*UPPER, "too_few"):
            figures = [f for f in self._under(guarantee.kind) if f.guarantee == guarantee.name]
            if guarantee.kind == "too_few" and self.lower and not best_of(figures):
                continue
            if figures and (
                TASKS in self._values or best_of(figures) or guarantee.kind == "new_tasks"
            ):
                body += [BLANK, self._section(guarantee, figures)]
        body += [BLANK, *self._consequences()] if is_for_m else []
        body += [BLANK] if self.notes else []
        return Document(self._headline(), body, self.notes)

    def _headline(self) -> str:
        n, m, sizes = self.upper.n or 1, self.upper.m or 1, self._ask.sizes
        everything = f"{grouped(sum(sizes) or n * m)} examples in all"
        if self._ask.sought == ACCURACY:
            each = f"{grouped(min(sizes))} to {grouped(max(sizes))}" if sizes else grouped(m)
            return (
                f"{self._said(self.upper)}   ({grouped(n)} task{'s' * (n > 1)} of {each} examples)"
            )
        if self._ask.sought == TASKS:
            return f"n = {grouped(n)} task{'s' * (n > 1)} of {grouped(m)} examples   ({everything})"
        total = f"   ({grouped(n)} tasks, {everything})" if n > 1 else ""
        return f"m = {grouped(m)} example{'s' * (m != 1)} per task{total}"

    def _setting(self) -> str:
        hidden = (EXAMPLES,) if self._ask.sizes else ()
        return setting(
            self._study.family, {k: v for k, v in self._values.items() if k not in hidden}
        )

    def _said(self, figure: Figure, sign: str = "=") -> str:
        if figure.eps is not None:
            return f"ε {sign} {figure.eps.shortened(_FIGURES)}"
        if self._ask.sought == TASKS:
            return f"n {sign} {grouped(figure.n or 0)}"
        tasks = f" at n = {grouped(figure.n or 0)}" if figure._route.kind == "new_tasks" else ""
        return f"m {sign} {grouped(figure.m or 0)}{tasks}"

    def _for_paper(self) -> Document:
        rows: list[list[Text]] = []
        has_eps, shown_figures = self._ask.sought == ACCURACY, []
        for figure in self._under(*UPPER, "too_few"):
            if figure.reason is None and (guarantee := figure._route.guarantee):
                route = figure._route
                name = route.marked(route.only_for, own="†")
                cells = [grouped(size) if size else "any" for size in (figure.n, figure.m)]
                if figure.eps is not None:
                    cells = [str(figure.eps.shortened(_FIGURES))]
                rows.append([prose(name), self._study.conclusion(guarantee), *cells])
                shown_figures.append(figure)
        letters = [r"$\varepsilon$"] if has_eps else ["$n$", "$m$"]
        header: list[Text] = ["route", "guarantee", *map(with_maths, letters)]
        what = {ACCURACY: "Accuracy eps", TASKS: "Tasks n", EXAMPLES: "Examples per task m"}
        lead = prose(f"{what[self._ask.sought]}, by each route. {self._setting()}.")
        notes = ["An upper bound holds with probability at least 1 - δ, for every distribution."]
        if any(figure._route.kind == "too_few" for figure in shown_figures):
            notes.append("A row with > is a lower bound: it can happen with probability δ or more.")
        if any(figure.origin == "own" for figure in shown_figures):
            notes.append("† boundcalc's own result: model-derived, and not peer reviewed.")
        assumed = (note for note in self.notes if note.startswith("Assumed"))
        body = [Rows(rows, header, "llr")]
        return Document(lead, body, [*self.advice[:1], " ".join(notes), *assumed])

    def _section(self, guarantee: Guarantee, figures: list[Figure]) -> Block:
        title = guarantee.title[0].upper() + guarantee.title[1:]
        answered = [figure for figure in figures if figure.reason is None]
        if not answered:
            return f"{title}: no figure. {_reasons(figures)}."
        sign = "≤" if guarantee.kind == "too_few" else "="
        rows = [[self._said(f, sign), f._route.marked(f._route.only_for)] for f in answered]
        body: list[Block] = [Rows(rows)]
        if (
            guarantee.kind == "new_tasks"
            and self._ask.sought == EXAMPLES
            and answered[0] is not self.upper
        ):
            body += self._on_tasks(answered[0])
        if len(answered) < len(figures):
            body.append(f"Not used: {_reasons(figures[len(answered) :])}.")
        return Section(f"{title}. {guarantee.meaning}", body)

    def _on_tasks(self, best: Figure) -> Iterator[str]:
        """The fewest tasks take very many examples each, so twice as many are shown too."""
        given = self._values.get(TASKS)
        if best.n is None or best.n == given:
            return
        if given is not None:
            yield f"n = {shown(given)} is too few for this guarantee, whatever m is."
        more = figure_of(
            best._route, self._ask.at(TASKS, 2 * best.n), self._study.scheme, in_full=False
        )
        if more.reason is None and not best._route.held_fixed(self._values):
            yield f"With twice the tasks, {self._said(more)} is enough."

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
            sentences.append(
                reason if reason.startswith(those[0]) else f"{listed(those)}: {reason}"
            )
    return "; ".join(sentences)


def taken_for_every_n(routes: Iterable[Route], values: Values, n: str = TASKS) -> list[str]:
    names = dict.fromkeys(name for route in routes for name in route.held_fixed(values, n))
    return [f"{name} is taken to hold for every {n}, as it is given without {n}." for name in names]


def setting(family: Family | None, values: Values) -> str:
    """Threshold network 10-6-3, n = 21, ε = 0.1."""
    text = unicode_signs(described(family, values))
    return text[0].upper() + text[1:] if family else text
