"""The bounds that a set of held-out losses gives, and how they are shown."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq

from boundcalc._certify.bounds import FIGURES, Budget, Sample, limits, mean_bound
from boundcalc._certify.forecast import floor_for_mean, sizes_for
from boundcalc._certify.losses import Losses
from boundcalc._document import BLANK, Document, Phrase, Rows, Text, as_markdown, as_text, prose
from boundcalc._numeric.real import Real, as_rational, rounded
from boundcalc._report.measurement import Measurement
from boundcalc._report.panels import Layout, Panel, Series
from boundcalc._stored import Format, Json
from boundcalc._values import quoted
from boundcalc._words import clipped

_SHOWN_FIGURES = 4
_MOST_TASKS_ON_SCREEN, _WORST_TASKS = 40, 10
_MOST_POINTS, _LETTERS_ON_AXIS = 2000, 40
_DRAWABLE = re.compile(r"[ -#%-~À-ž]+")  # Latin letters, and no $ to start mathematics


class Bound(NamedTuple):
    """The expected loss is at most `upper`.

    `size` counts examples, or tasks for a new task. With a target, `more` is how many further ones
    would reach it if the empirical loss stayed as it is, and None if no number would.
    """

    task: str
    size: int
    empirical: Real
    upper: Real
    more: int | None = None


@dataclass(frozen=True, repr=False)
class Certification(Measurement):
    """The result of `certify`. `mean`, `new_task` and all `tasks` together each hold with chance
    1 - delta. `fill_to` is the size to which the smaller tasks must grow for the mean's target."""

    _format = Format("boundcalc.certification", 1)
    _rows_key = "tasks"

    mean: Bound
    new_task: Bound
    tasks: tuple[Bound, ...]
    delta: Fraction
    bits: int
    target: Fraction | None
    fill_to: int | None
    loss: str
    assumptions: tuple[str, ...]
    notes: tuple[str, ...]

    def _fields(self) -> Json:
        def record(bound: Bound) -> Json:
            more = {} if self.target is None else {"more": bound.more}
            figures = {"empirical": str(bound.empirical), "upper": str(bound.upper)}
            return {"size": bound.size, **figures, **more}

        return {
            "mean": record(self.mean) | ({"fill_to": self.fill_to} if self.target else {}),
            "new_task": record(self.new_task),
            "tasks": [{"task": it.task, **record(it)} for it in self.tasks],
            "delta": quoted(self.delta),
            "bits": self.bits,
            "target": self.target and quoted(self.target),
            "loss": self.loss,
            "assumptions": [*self.assumptions],
            "notes": [*self.notes],
        }

    def document(self) -> Document:
        return self._document(self.tasks)

    def __str__(self) -> str:
        return as_text(self._on_screen())

    def _repr_markdown_(self) -> str:
        return as_markdown(self._on_screen(), notebook=True)

    def _for_paper(self) -> Document:
        caption = "Upper bounds on the expected loss, rounded up. " + self._chance()
        grid = [block for block in self.document().body if isinstance(block, Rows)]
        assumed = "Assumed: independent held-out data"
        shared = (
            f"a {self.bits:,}-bit shared part" if self.bits else "a shared part fixed in advance"
        )
        assumed += f"; for a new task, independent tasks and {shared}." if self.tasks[1:] else "."
        more = (
            "More: what a bound of {} would take at the same empirical loss (a dash: out of reach)."
        )
        forecast = [more.format(quoted(self.target))] if self.target else []
        return Document(caption, grid, [*forecast, f"Loss: {self.loss}.", assumed])

    def _chance(self) -> Phrase:
        each = "The mean, a new task, and all the tasks together each hold"
        chance = f" with chance at least 1 - delta, for delta = {quoted(self.delta)}."
        return (each if len(self.tasks) > 1 else "It holds") + prose(chance)

    def _on_screen(self) -> Document:
        if len(self.tasks) <= _MOST_TASKS_ON_SCREEN:
            return self.document()
        return self._document(sorted(self.tasks, key=lambda it: -_ratio(it.upper))[:_WORST_TASKS])

    def _document(self, tasks: Sequence[Bound]) -> Document:
        n, mean = len(self.tasks), self.mean
        subject = "Expected loss" if n == 1 else f"Mean expected loss of {n:,} tasks"
        answer = f"{subject} ≤ {_shown(mean.upper)}   (empirical {_shown(mean.empirical)})"
        rows = [*map(self._cells, tasks)]
        if n > 1:
            rows += [self._cells(mean), self._cells(self.new_task, " tasks")]
        header = ["task", "size", "empirical", "upper bound", *["more"] * bool(self.target)]
        cut = f"These are the {len(tasks)} highest bounds; a saved file has all {n:,}."
        return Document(
            answer,
            [
                "Certified: rounded up. " + self._chance(),
                *self._forecast(),
                BLANK,
                Rows(rows, header, "lr"),
                cut if len(tasks) < n else None,
                BLANK,
            ],
            [f"Loss: {self.loss}.", *self.assumptions, *self._on_more(), *self.notes],
        )

    def _cells(self, bound: Bound, unit: str = "") -> list[str]:
        more = "-" if bound.more is None else f"{bound.more:,}{unit}"
        places = max(_SHOWN_FIGURES, 2 - math.floor(math.log10(_ratio(self.mean.upper))))
        figures = [f"{bound.size:,}{unit}", *(f"{it:.{places}f}" for it in bound[2:4])]
        return [clipped(bound.task, 40), *figures, *[more] * bool(self.target)]

    def _forecast(self) -> Iterator[str]:
        if self.target is None:
            return
        more, lead = self.mean.more, f"Target {quoted(self.target)}:"
        if more is None:
            yield f"{lead} out of reach, as the empirical loss is no lower, or too close."
        elif not more:
            yield f"{lead} met."
        else:
            spread = f", so that each task has at least {self.fill_to:,}" * (len(self.tasks) > 1)
            yield f"{lead} about {more:,} more test examples{spread}."
        if self.new_task.more and len(self.tasks) > 1:
            yield f"For a new task it takes about {self.new_task.more:,} more tasks."

    def _on_more(self) -> Iterator[str]:
        if self.target is not None:
            yield (
                "More: a forecast at the same empirical loss; a dash is out of reach. It has used "
                "these losses, so certify the enlarged size on fresh data."
            )

    def _figure(self) -> tuple[Layout, Text]:
        n, tasks = len(self.tasks), sorted(self.tasks, key=lambda it: _ratio(it.upper))
        names = [it.task for it in tasks]
        is_short = n * (max(map(len, names)) + 1) <= _LETTERS_ON_AXIS
        is_named = is_short and all(map(_DRAWABLE.fullmatch, names))
        # Thinned from the top, so that the worst task shows.
        placed = [*enumerate(tasks, 0 if is_named else 1)][:: n // -_MOST_POINTS]
        drawn = [
            Series("empirical", "solid", [(x, _ratio(it.empirical)) for x, it in placed]),
            Series("task's bound", "below", [(x, _ratio(it.upper)) for x, it in placed]),
        ]
        levels = (
            {"mean's bound": self.mean.upper, "new task's": self.new_task.upper} if n > 1 else {}
        )
        ends = placed[-1][0] - 0.5, placed[0][0] + 0.5
        for label, level in (levels | ({"target": self.target} if self.target else {})).items():
            drawn.append(Series(label, "line", [(x, float(level)) for x in np.linspace(*ends)]))
        across = "" if is_named else "tasks, in order of their bounds"
        panel = Panel("", across, "loss", drawn, from_zero=True, names=names * is_named)
        caption = prose(f"Certified at delta = {quoted(self.delta)}.")
        return [[panel]], caption + f" Test examples: {self.mean.size:,}. Loss: {self.loss}."


def certified(losses: Losses, delta: Fraction, bits: int, target: Fraction | None) -> Certification:
    samples, n = [*losses.tasks.values()], len(losses.tasks)
    sizes = [sample.size for sample in samples]
    tasks = _task_bounds(losses, Budget(delta / n), target)
    # Fractions of one size add up without a common denominator that grows.
    sums = defaultdict[int, fmpq](fmpq)
    for size, loss in samples:
        sums[size] += loss
    q = sum(sums.values(), fmpq()) / n
    empirical, budget = rounded(q, "up", FIGURES), Budget(delta)
    upper = tasks[0].upper if n == 1 else mean_bound(sizes, q, budget)
    mean = Bound("mean of tasks", sum(sizes), empirical, upper)
    # Each task's empirical loss is one draw, whose mean is the expected loss on a new task.
    coded = Budget(delta, bits)
    new_task = Bound("a new task", n, empirical, limits([Sample(n, q)], coded)[0])
    fill_to = None
    if target is not None:
        new_task = _with_more(new_task, sizes_for([float(q)], float(target), coded)[0], target)
        if _meets(mean, target):
            fill_to = min(sizes)
        elif n == 1:
            fill_to = tasks[0].more and sizes[0] + tasks[0].more
        else:
            fill_to = floor_for_mean(sizes, float(q), float(target), budget)
        mean = _with_more(mean, fill_to and sum(max(m, fill_to) for m in sizes), target)
    assumptions, notes = tuple(_assumptions(losses, bits)), losses.notes
    if 2 * delta > 1:
        notes += ("delta is the chance of failure. For 95% confidence, give delta=0.05.",)
    return Certification(
        mean, new_task, tasks, delta, bits, target, fill_to, losses.meaning, assumptions, notes
    )


def _task_bounds(losses: Losses, budget: Budget, target: Fraction | None) -> tuple[Bound, ...]:
    """Tasks with the same size and loss are worked out once."""
    keys = [(size, int(mean.p), int(mean.q)) for size, mean in losses.tasks.values()]
    distinct = dict(zip(keys, losses.tasks.values(), strict=True))
    samples = [*distinct.values()]
    uppers = limits(samples, budget, zero_one=losses.zero_one)
    bounds = [
        Bound("", size, rounded(mean, "up", FIGURES), upper)
        for (size, mean), upper in zip(samples, uppers, strict=True)
    ]
    if target is not None:
        means = [float(mean) for _, mean in samples]
        needed = sizes_for(means, float(target), budget, zero_one=losses.zero_one)
        bounds = [_with_more(*pair, target) for pair in zip(bounds, needed, strict=True)]
    found = dict(zip(distinct, bounds, strict=True))
    return tuple(Bound(name, *found[key][1:]) for name, key in zip(losses.tasks, keys, strict=True))


def _meets(bound: Bound, target: Fraction) -> bool:
    return as_rational(bound.upper) <= fmpq(*target.as_integer_ratio())


def _with_more(bound: Bound, needed: int | None, target: Fraction) -> Bound:
    more = None if needed is None else max(needed - bound.size, 1)
    return bound._replace(more=0 if _meets(bound, target) else more)


def _assumptions(losses: Losses, bits: int) -> Iterator[str]:
    units = "groups" if losses.is_grouped else "rows"
    values = "is 0 or 1, as all these are" if losses.zero_one else "lies in [0, 1]"
    yield (
        f"Assumed: the {units} are independent draws from their task, in numbers fixed in advance; "
        f"no predictor was fitted or chosen on them; every possible loss {values}."
    )
    if len(losses.tasks) > 1:
        shared = f"has a {bits:,}-bit code" if bits else "saw none of these tasks (else give bits)"
        yield (
            "For a new task, also: tasks are independent draws from one environment; each is "
            f"fitted apart, by one rule; what they share {shared}. It bounds the mean over new "
            "tasks, not each one."
        )


def _ratio(number: Real) -> float:
    return number.mantissa * 10.0**number.exponent


def _shown(number: Real) -> str:
    return str(number.shortened(_SHOWN_FIGURES))
