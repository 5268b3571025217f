"""One way from a condition to plain limits on its unknown, as a record of rules.

Samples and `choose` pick the way. Nothing here is trusted: the record is checked afterwards.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

import numpy as np

from boundcalc._derive.algebra import is_equation, on_sides
from boundcalc._derive.enough.growth import NoRoute, is_discrete
from boundcalc._derive.enough.names import WORTH_A_NAME, Names
from boundcalc._derive.proving import Setting
from boundcalc._derive.rules import Reduction, Rule, c, u, v
from boundcalc._derive.trials import Mask, Trials
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Relation
from boundcalc._model import Variable
from boundcalc._prove.products import raised
from boundcalc._prove.tidy import size

_Option = TypeVar("_Option")
Change = Callable[[Formula, bool], Relation | None]
"""A fact low <= high that bounds a part from above (True) or below, if one applies."""

_FURTHER = np.array([[1], [1.01], [3], [1e3], [1e9]])
_NEAR_ZERO, _FAR = 1e-20, 1e60
_HUGE = 64
"""Exact algebra would multiply out a power with a larger number for its exponent."""


class Route(Reduction):
    """`way` is 1 if large values of `x` are sought, and -1 if small. `trials` has x at its answer.

    `limits` gathers the relations, with x alone on the left, that are enough for the goals.
    """

    def __init__(
        self,
        known: Setting,
        trials: Trials,
        name: str,
        way: int,
        picks: Mapping[str, int],
        names: Names,
    ) -> None:
        super().__init__(known)
        self.names = names
        self.trials, self.name, self.x, self.way = trials, name, tree.Variable(name), way
        self.range = known.variable(name).bounds.on(self.x)
        self.limits: list[Relation] = []
        self.answers: list[Relation] = []
        self.held: Formula | None = None
        """The pivot at which the goal in hand holds the logarithms that only help."""
        self.picks = picks
        self.choices: dict[str, int] = {}
        """How many options each choice had."""

    def choose(self, topic: str, options: Sequence[_Option]) -> _Option:
        self.choices[topic] = max(len(options), self.choices.get(topic, 0))
        return options[min(self.picks.get(topic, 0), len(options) - 1)]

    def moves(self, formula: Formula) -> bool:
        return self.name in formula.names

    def named(self, part: Formula) -> Formula:
        """A letter for a part that is free of x, if it is long. Its sign is only a guess here."""
        if size(part) < WORTH_A_NAME or not tree.variables(part) or tree.is_negated(part):
            return part
        if (divisor := tree.divisor_of(part)) is not None:
            return tree.reciprocal(self.named(divisor))
        return self._letter(part)

    def _letter(self, part: Formula) -> Formula:
        letter = self.names.letter(part)
        if letter.name not in self.trials.at:
            self.trials = self.trials.having(letter.name, self.trials(part))
            is_positive = self.trials.meet(letter > 0).all()
            own = Variable(letter.name, range="" if is_positive else "(-inf, inf)")
            self.known = replace(self.known, variables={**self.known.variables, own.name: own})
        return letter

    def outlined(self, goal: Relation) -> Relation:
        """The goal, with letters for its long parts that are free of x."""

        def outline(part: Formula) -> Formula:
            if not self.moves(part):
                return self.named(part)
            if isinstance(part, tree.Binder):
                return part
            if part.op == "pow" and isinstance(n := part.args[1], Number) and n.value > _HUGE:
                return outline(part.args[0]) ** self._letter(n)
            fixed = [each for each in part.args if not self.moves(each) and is_gathered(each)]
            if part.op in ("add", "mul") and fixed:
                together = tree.rebuild(part, fixed)
                if (letter := self.named(together)) != together:
                    others = (each for each in part.args if each not in fixed)
                    return tree.rebuild(part, [*map(outline, others), letter])
            return tree.rebuild(part, [*map(outline, part.args)])

        def is_gathered(part: Formula) -> bool:
            """An estimate may drop what is taken away, and a long divisor tends to recur."""
            is_apart = tree.is_negated(part) or (
                tree.is_reciprocal(part) and size(part) >= WORTH_A_NAME
            )
            return bool(tree.variables(part)) and not is_apart

        short = on_sides(goal, outline)
        return self.respelled(goal, short) if self.names.agree(goal, short) else goal

    def vanishes(self, formula: Formula, way: int | None = None) -> bool:
        """Whether it seems to tend to 0 as x moves on, or moves the way given."""
        far = self.trials(formula, {self.name: self.trials(self.x) * _FAR ** (way or self.way)})
        return bool((np.abs(far) < 1e-6).all())

    def falls(self, formula: Formula) -> bool:
        """Whether it seems to, as x moves on."""
        further = tree.substitute(formula, {self.name: self.x * Fraction(2) ** self.way})
        return self.trials.is_negative(further - formula)

    def levels_off(self, formula: Formula) -> bool:
        """Whether it seems to have a finite limit as x moves on."""
        far = self.trials(self.x) * np.array([[_FAR**0.5], [_FAR]]) ** self.way
        first, last = self.trials(formula, {self.name: far})
        return bool(np.isclose(first, last, rtol=1e-6).all())

    def far_value(self, formula: Formula) -> Formula | None:
        """Its limit as x moves on, if one is found that is finite."""
        far = tree.substitute(formula, {self.name: raised(self.x, self.way)})
        others = tree.substitute(formula, {self.name: tree.ONE})
        end = self.known.algebra(others).limit(far, self.name)
        return None if end in (tree.INFINITY, tree.MINUS_INFINITY) else end

    def limit(self, relation: Relation) -> None:
        self.limits += [] if relation in self.limits else [relation]

    @property
    def minor_limits(self) -> list[Relation]:
        """All but the answer itself, which is too long to help a proof."""
        return [each for each in self.limits if each not in self.answers]

    def beyond(self, value: Formula) -> Relation:
        return Relation(self.x, ">=" if self.way > 0 else "<=", value)

    def is_near(self, limit: Relation) -> bool:
        """Whether the limit is on the side from which the answer is approached."""
        return (limit.op[0] == ">") == (self.way > 0)

    def holds_within(self, claim: Relation) -> Mask:
        """At which trials it seems to hold for every x within the range and the minor limits."""
        limits = [*self.range, *self.minor_limits]
        ends = [self.trials(each.rhs) ** self.way for each in limits if self.is_near(each)]
        start = np.fmax.reduce([np.full(self.trials.count, _NEAR_ZERO), *ends])
        points = np.vstack([*ends, start * _FURTHER, self.trials(self.x) ** self.way * _FURTHER])
        more = {self.name: points**self.way}
        if is_discrete(claim) and self.known.variable(self.name).whole:
            more[self.name] = np.ceil(more[self.name])
        met = self.trials.meet(claim, more=more) | ~self.trials.meet(*limits, more=more)
        return np.asarray(met.all(axis=0))

    def rising(self, goal: Relation) -> Relation:
        """The goal, with its smaller side on the left."""
        larger, smaller = tree.ordered_sides(goal)
        if is_equation(goal):
            raise NoRoute
        return self.restated(goal, Relation(smaller, goal.op.replace(">", "<"), larger))

    def rewritten(self, goal: Relation, change: Callable[[Formula], Formula]) -> Relation:
        return self.restated(goal, on_sides(goal, change))

    def tightened(self, goal: Relation, change: Change, into_logs: bool) -> Relation | None:
        """A rising goal, with the first part that `change` bounds replaced on the safe side."""
        claim = Relation(u, goal.op, c)
        if (fact := self._bounded(goal.lhs, True, change, into_logs)) is not None:
            rule = claim, Relation(v, goal.op, c), u <= v
            return self.by(goal, rule, u=goal.lhs, v=fact.rhs, c=goal.rhs)[0]
        if (fact := self._bounded(goal.rhs, False, change, into_logs)) is not None:
            rule = claim, Relation(u, goal.op, v), v <= c
            return self.by(goal, rule, u=goal.lhs, v=fact.lhs, c=goal.rhs)[0]
        return None

    def _bounded(
        self, part: Formula, above: bool, change: Change, into_logs: bool
    ) -> Relation | None:
        if (fact := change(part, above)) is not None:
            return fact
        is_monotone = part.op in ("add", "mul", "exp", "floor", "ceil", *["log"] * into_logs)
        inners = part.args if is_monotone else part.args[:1] if part.op == "pow" else ()
        for inner in filter(self.moves, inners):
            rises = True
            if part.op in ("mul", "pow"):
                slope = part / inner if part.op == "mul" else part.args[1]
                rises = not self.trials.is_negative(slope)
            if (fact := self._bounded(inner, above == rises, change, into_logs)) is not None:
                return self.carried(part, inner, fact, rises)
        return None

    def shared_out(
        self,
        goal: Relation,
        terms: Sequence[Formula],
        room: Formula,
        weights: Sequence[Fraction] = (),
    ) -> list[Relation]:
        """For a sum of terms below `room`, each term below its share, by default an equal one."""
        letters = [tree.Variable(f"u_{place}") for place in range(len(terms))]
        weights = weights or [Fraction(1)] * len(terms)
        shares = zip(letters, (weight / sum(weights) for weight in weights), strict=True)
        rule: Rule = (
            Relation(tree.add(*letters), goal.op, c),
            *(Relation(letter, goal.op, share * c) for letter, share in shares),
        )
        values = {letter.name: term for letter, term in zip(letters, terms, strict=True)}
        return self.by(goal, rule, c=room, **values)[: len(terms)]

    def pivot(self, guess: Formula, bounded: bool) -> Formula:
        """A value of x near `guess`. If `bounded`, it is within the near limits so far."""
        ends = [
            each for each in (*self.range, *self.minor_limits) if self.is_near(each) and bounded
        ]
        is_cautious = bool(ends) and self.choose("caution", (False, True))
        inside = [(each.rhs, Relation(guess, each.op, each.rhs)) for each in ends]
        binding = [
            end
            for end, claim in inside
            if end != tree.ZERO and (is_cautious or not self.trials.meet(claim).all())
        ]
        numbers = sorted((e for e in binding if isinstance(e, Number)), key=lambda e: e.value)
        binding = [end for end in binding if end not in numbers] + numbers[:: -self.way][:1]
        return self.named(tree.call("max" if self.way > 0 else "min", guess, *binding))

    def at_pivot(
        self, claim: Callable[[Formula], Relation], pivot: Formula, bounded: bool, *also: Relation
    ) -> Relation:
        """A claim about x and a pivot, as an instance of the same about any pivot.

        With `bounded`, both are within the range and the limits so far.
        """
        z = tree.Variable(tree.fresh_name("z", self.known.variables))
        ends = [*self.range, *self.minor_limits] if bounded else [self.x > 0]
        ends = [*dict.fromkeys([self.x > 0, *ends])]
        given = [*ends, *(Relation(z, each.op, each.rhs) for each in ends)]
        given += [Relation(each.lhs, each.op, z) for each in also]
        tried = {z.name: self.trials(pivot), self.name: self.trials(pivot) * _FURTHER**self.way}
        if self.trials.meet(*given, tree.opposite(claim(z)), more=tried).any():
            raise NoRoute
        others = tree.substitute(
            tree.all_of([claim(z), *given]), {self.name: tree.ONE, z.name: tree.ONE}
        )
        facts = [link for fact in self.known.hypotheses(others)[0] for link in tree.relations(fact)]
        return self.use((claim(z), *given, *facts), **{z.name: pivot})
