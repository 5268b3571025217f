"""Statements to prove, each with the rules that may reduce it and the time spent on them."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from boundcalc._kernel.context import Goal
from boundcalc._kernel.laws import Termwise
from boundcalc._kernel.logic import Since
from boundcalc._kernel.orders import Constant
from boundcalc._kernel.proofs import Proof
from boundcalc._kernel.spans import Law
from boundcalc._kernel.statement import Direct, Reduction, Statement, Target
from boundcalc._prove.attempts import seems_true
from boundcalc._prove.budget import Budget
from boundcalc._prove.plans.probing import Prober
from boundcalc._prove.plans.proposals import History, is_compound, proposals
from boundcalc._prove.plans.site import applied, goals_of
from boundcalc._prove.refute import failure_of
from boundcalc._prove.sampling import Values, samples, values_at
from boundcalc._prove.search import Search

_SLICE = 0.04
_PATIENCE = 0.12
_LATER_IS_DEARER = 1.15
_PROMISE_IS_CHEAPER = 0.25
_DEEPEST = 14


class Planner:
    """`doubts` collects points at which a premise failed: the claim itself may fail there."""

    def __init__(self, search: Search, *, explicit: bool = False) -> None:
        self.search, self.explicit = search, explicit
        self.doubts: list[Values] = []
        self._tasks: dict[Target, Task] = {}

    def task(self, target: Target, history: History = ()) -> Task:
        if target not in self._tasks:
            is_leaf = isinstance(target, Goal) or not is_compound(target)
            self._tasks[target] = (Leaf if is_leaf else Choice)(self, target, history)
        return self._tasks[target]

    def prove(self, target: Target, budget: Budget) -> Proof | None:
        """May be called again with a new budget, to carry on."""
        root = self.task(target)
        while root.is_open and budget:
            root.advance(budget)
        return root.proof


class Task(ABC):
    def __init__(self, planner: Planner, target: Target, history: History) -> None:
        self.planner, self.target, self.history = planner, target, history
        self.proof: Proof | None = None
        self.is_dead = len(history) > _DEEPEST
        self.spent = 0.0
        self.is_under_way = False
        self.is_promising = True
        """Whether some plan leaves only plain goals, which all look true."""
        self._start()

    @property
    def is_open(self) -> bool:
        return not (self.proof or self.is_dead)

    def advance(self, budget: Budget) -> None:
        before, self.is_under_way = time.thread_time(), True
        try:
            self._step(budget)
        finally:
            self.spent, self.is_under_way = self.spent + time.thread_time() - before, False

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _step(self, budget: Budget) -> None: ...


class Leaf(Task):
    """What the search for goals can take. It is dead as soon as a point seems to break it."""

    def _start(self) -> None:
        self._goals = goals_of(self.target)
        self._is_doubted = False
        wrong = next((each for each in self._goals or () if not seems_true(each)), None)
        self.is_dead = self._goals is None or wrong is not None
        if wrong:
            points = samples(wrong.context, wrong.fact.term).points
            failures = (values_at(p) for p in points if not p(wrong.fact.term) > 0)
            self.planner.doubts += islice(failures, 1)
        elif self._goals == []:
            self._step(Budget(0))

    def _step(self, budget: Budget) -> None:
        search, proofs = self.planner.search, []
        for each in self._goals or ():
            if proof := search.prove(each, budget.at_most(_SLICE)):
                proofs.append(proof)
                continue
            self.is_dead = search.node(each).cost == float("inf") or self._is_false(each)
            return
        is_goal = isinstance(self.target, Goal)
        self.proof = proofs[0] if is_goal else Proof(self.target, Direct(), tuple(proofs))

    def _is_false(self, target: Goal) -> bool:
        if self._is_doubted or self.spent < _SLICE / 2:
            return False
        self._is_doubted, found = True, failure_of(target)
        self.planner.doubts += [found] if found else []
        return bool(found)


@dataclass
class _Branch:
    rule: Reduction
    children: list[Task]
    price: float
    spent: float = 0.0

    @property
    def is_promising(self) -> bool:
        return all(child.is_promising for child in self.children)

    @property
    def cost(self) -> float:
        return self.spent * self.price * (_PROMISE_IS_CHEAPER if self.is_promising else 1)


class Choice(Task):
    """Shares time between the rules that look sound, and the search for one more."""

    def _start(self) -> None:
        assert isinstance(self.target, Statement)
        self._branches: list[_Branch] = []
        self._rules: Iterator[Reduction] | None = None
        self._is_exhausted = False
        self._tried: set[Reduction] = set()
        self._proposing, self.is_promising = 0.0, False
        last = self.history[-1] if self.history else None
        if isinstance(last, Since | Termwise | Constant) or (
            isinstance(last, Law) and last.relation != "=="
        ):
            failure = Prober(self.target).glance()
            self.is_dead |= failure is not None
            self.planner.doubts += [failure] if failure else []

    def _step(self, budget: Budget) -> None:
        self._update()
        if not self.is_open:
            return
        best = min(self._branches, key=lambda each: each.cost, default=None)
        waiting = self._proposing + _PATIENCE * len(self._branches)
        before = time.thread_time()
        if best is None or (not self._is_exhausted and waiting < best.cost):
            self._propose()
            self._proposing += time.thread_time() - before
        else:
            pending = [child for child in reversed(best.children) if child.is_open]
            if any(child.is_under_way for child in pending):
                self._branches.remove(best)
            else:
                min(pending, key=lambda child: child.spent).advance(budget)
            best.spent += time.thread_time() - before
        self._update()

    def _propose(self) -> None:
        assert isinstance(self.target, Statement)
        self._rules = self._rules or proposals(self.target, self.history, self.planner.explicit)
        rule = next(self._rules, None)
        self._is_exhausted = rule is None
        if rule is None or rule in self._tried:
            return
        self._tried.add(rule)
        premises = applied(rule, self.target)
        children: list[Task] = []
        for premise in dict.fromkeys(reversed(premises or ())):
            if not (isinstance(premise, Goal) and premise.is_evident):
                children.insert(0, self.planner.task(premise, (*self.history, rule)))
                if children[0].is_dead:
                    return
        if premises is not None:
            self._branches.append(_Branch(rule, children, _LATER_IS_DEARER ** len(self._branches)))

    def _update(self) -> None:
        self._branches = [b for b in self._branches if not any(c.is_dead for c in b.children)]
        for branch in self._branches:
            proofs = tuple(child.proof for child in branch.children if child.proof)
            if len(proofs) == len(branch.children):
                self.proof = Proof(self.target, branch.rule, proofs)
        self.is_promising = any(branch.is_promising for branch in self._branches)
        self.is_dead |= self._is_exhausted and not self._branches
