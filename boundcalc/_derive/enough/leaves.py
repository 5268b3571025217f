"""Proves what a route comes down to. What is free of the unknown may be a proviso instead."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from boundcalc._derive.algebra import is_constant, on_sides
from boundcalc._derive.enough.names import WORTH_A_NAME
from boundcalc._derive.enough.route import Route
from boundcalc._derive.enough.signs import by_signs
from boundcalc._derive.proving import Setting
from boundcalc._derive.rules import needs_of
from boundcalc._derive.trials import Trials
from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Variable
from boundcalc._prove.tidy import size

SECONDS_FOR_A_STEP, SECONDS_FOR_A_NICETY = 2.0, 0.4
_SHORT, _LONG, _OPENINGS = 30, 60, 4


class Leeway(NamedTuple):
    customs: Sequence[Relation]
    """What is usual of the letters. An estimate may assume it, as a proviso."""
    needs: Sequence[Formula]
    """Where the user's condition has a value. What is too long to prove of that is presumed."""


class Leaves:
    """`trials` are the points at which the route is of use."""

    def __init__(self, route: Route, known: Setting, trials: Trials, leeway: Leeway) -> None:
        self.route, self.trials, self._customs = route, trials, list(leeway.customs)
        self._known = replace(known, seconds=SECONDS_FOR_A_STEP)
        self._doubtful = [need for need in leeway.needs if size(need) > _LONG]
        self._shown: set[Relation] = set()
        self.provisos: list[Relation] = []
        self.presumes_a_value = False
        self.stuck_at: Relation | None = None
        """The leaf that was not proved, if a limit on the unknown might mend that."""

    @property
    def known(self) -> Setting:
        """With the provisos, and what has been shown of the letters."""
        return self._known.given(*self.provisos)

    def settled(self, leaves: Sequence[Relation], limits: Sequence[Relation]) -> bool:
        """Whether the leaves hold, and the limits have values. If not, see `stuck_at`."""
        route = self.route
        wanted = [*leaves, *needs_of(*limits)]
        if not all(map(self._introduced, route.names.used(*wanted, *limits, *route.relations))):
            return False
        waiting = sorted(wanted, key=lambda f: (route.moves(f), "=" in f.op, size(f)))
        return all(map(self._holds, waiting))

    def _introduced(self, name: str) -> bool:
        """Shows that a letter's meaning has a value, and notes what is plain of its size."""
        meaning = self.route.names.meanings[name]
        if not all(map(self._holds, needs_of(meaning))):
            return False
        is_room = any(map(tree.is_negated, tree.terms_of(meaning)))

        def first_shown(ends: Mapping[str, Relation], otherwise: str) -> str:
            for end, claim in ends.items():
                is_needed = is_room and claim.rhs == tree.ZERO
                if self.trials.meet(claim).all() and self._holds(claim, is_needed):
                    return end
            return otherwise

        low = first_shown({"[1": meaning >= 1, "(0": meaning > 0, "[0": meaning >= 0}, "(-inf")
        high = first_shown({"1)": meaning < 1}, "inf)")
        own = Variable(name, range=f"{low}, {high}", whole=self._known.is_plainly_whole(meaning))
        self._known = replace(self._known, variables={**self._known.variables, name: own})
        return True

    def _holds(self, leaf: Relation, is_needed: bool = True) -> bool:
        """Only what `is_needed` is worth a proviso."""
        if leaf not in self._shown and self._is_shown(leaf, is_needed):
            self._shown.add(leaf)
        return leaf in self._shown

    def _is_shown(self, leaf: Relation, is_needed: bool) -> bool:
        route, moves = self.route, self.route.moves(leaf)
        known = self.known.given(*(route.minor_limits if moves else ()))
        if known.is_evident(leaf):
            return True
        if is_needed and any(route.names.agree(leaf, each) for each in self._doubtful):
            self.presumes_a_value |= not self._holds(leaf, is_needed=False)
            return True
        if (meaning := route.names.meanings.get(tree.name_of(leaf.lhs) or "")) is not None:
            if self._holds(Relation(meaning, leaf.op, leaf.rhs), is_needed):
                self._known = self._known.given(*[leaf] * (not moves))
                return True
            return False
        if (parts := by_signs(route, leaf, self.trials)) is not None:
            return all(self._holds(part, is_needed) for part in parts)
        if not is_needed and leaf.rhs != tree.ZERO and size(leaf) > _SHORT:
            return False
        is_false = route.trials.meet(tree.opposite(leaf), *known.facts).any()
        opened = islice(self._ever_more_open(known, leaf), _OPENINGS if is_needed else 1)
        attempts = chain(self._with_one_limit(leaf), opened)
        if not is_false and any(_is_quickly_proved(*_without_counts(*each)) for each in attempts):
            return True
        if not is_needed:
            return False
        letters = route.names.spelled(leaf).names
        if customs := [f for f in self._customs if f.names <= letters and not is_false]:
            self.provisos += customs
            self._customs = [each for each in self._customs if each not in customs]
            return self._is_shown(leaf, is_needed)
        if not (moves or is_constant(leaf)):
            self.provisos.append(leaf)
        elif is_false or not known.prove(leaf, ""):
            self.stuck_at = leaf if moves and size(leaf) <= _SHORT else None
            return False
        return True

    def _with_one_limit(self, leaf: Relation) -> Iterator[tuple[Setting, Relation]]:
        """Each at whose end the leaf seems to hold. More hypotheses only slow the prover."""
        plain = [fact for fact in self.known.facts if size(fact) <= WORTH_A_NAME]
        for limit in self.route.minor_limits if self.route.moves(leaf) else ():
            if self.trials.meet(leaf, more={self.route.name: self.trials(limit.rhs)}).all():
                yield replace(self.known, facts=[*plain, limit]), leaf

    def _ever_more_open(self, known: Setting, leaf: Relation) -> Iterator[tuple[Setting, Relation]]:
        """The leaf, and then with its letters spelled out one by one, while it stays short."""
        yield known, leaf
        for name in reversed(self.route.names.used(leaf)):
            put = partial(tree.substitute, values={name: self.route.names.meanings[name]})
            leaf, *facts = (on_sides(each, put) for each in (leaf, *known.facts))
            if size(leaf) > _LONG:
                return
            known = replace(known, facts=[fact for fact in facts if size(fact) <= _LONG])
            yield known, leaf


def _is_quickly_proved(known: Setting, claim: Relation) -> bool:
    return bool(replace(known, seconds=SECONDS_FOR_A_NICETY).prove(claim, ""))


def _without_counts(known: Setting, claim: Relation) -> tuple[Setting, Relation]:
    """A stronger claim, with a letter for each count that is plainly positive. Counts are slow."""
    variables = dict(known.variables)

    def general(part: Formula) -> Formula:
        if isinstance(part, tree.Call) and (FUNCTIONS[part.op].whole or part.op == "min"):
            for least in (least for least in (2, 1) if known.is_evident(part >= least)):
                name = tree.fresh_name("N", variables)
                variables[name] = Variable(name, range=f"[{least}, inf)")
                return tree.Variable(name)
        is_open = part.op in ("add", "mul", "pow", "log")
        return tree.rebuild(part, [*map(general, part.args)]) if is_open else part

    plain = on_sides(claim, general)
    return replace(known, variables=variables), plain
