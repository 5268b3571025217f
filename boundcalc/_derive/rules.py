"""School algebra, with nothing taken on trust.

A rule is a small claim in letters of its own, which the prover proves before it is used. Exact
algebra then confirms that the goal is an instance of it.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from boundcalc._derive.algebra import on_sides, put_for, restates
from boundcalc._derive.proving import Check, Question, Setting, answer
from boundcalc._derive.sentences import say
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power, Relation, exp, log
from boundcalc._prove.products import raised
from boundcalc._prove.tidy import needs

a, b, c, k, s, t, u, v, x = map(tree.Variable, "abckstuvx")

Rule = tuple[Relation, ...]
"""A claim, then its hypotheses."""


class _Reason(NamedTuple):
    """`claim` is the rule's, at the values. Without a rule, the premises are the goal's cases."""

    rule: Rule
    claim: Relation
    premises: list[Relation]


class Reduction:
    """Trades goals for others that are enough for them. Nothing is checked until `faults`."""

    def __init__(self, known: Setting) -> None:
        self.known = known
        self._reasons: dict[Relation, _Reason] = {}
        self._used: dict[Relation, _Reason] = {}
        """Those that led to the leaves, which stay on record if a goal gets another."""

    def by(self, goal: Relation, rule: Rule, **values: Formula) -> list[Relation]:
        """The rule's hypotheses at these values, then what else the goal needs to have a value."""
        claim, *given = (on_sides(r, lambda side: tree.substitute(side, values)) for r in rule)
        of_values = [need for value in values.values() for need in needs(value)]
        wanted = [*of_values, *(need for need in needs(goal) if need not in needs(claim))]
        self._reasons[goal] = _Reason(rule, claim, with_needs(given, wanted))
        return self._reasons[goal].premises

    def use(self, rule: Rule, **values: Formula) -> Relation:
        """The rule's claim at these values."""
        claim = on_sides(rule[0], lambda side: tree.substitute(side, values))
        self.by(claim, rule, **values)
        return claim

    def restated(self, goal: Relation, new: Relation) -> Relation:
        """`new`, which must be the goal with its terms moved or rewritten."""
        if new != goal:
            self.by(goal, (Relation(u, new.op, v),) * 2, u=new.lhs, v=new.rhs)
        return new

    def respelled(self, goal: Relation, new: Relation) -> Relation:
        """`new`, which the caller has checked to be the goal in other letters."""
        if new != goal:
            self._reasons[goal] = _Reason((), goal, [new])
        return new

    def cases(self, goal: Relation, extreme: Formula) -> list[Relation]:
        """A max or a min is one of its entries."""
        found = [put_for(extreme, entry, goal) for entry in extreme.args]
        self._reasons[goal] = _Reason((), goal, found)
        return found

    def carried(self, part: Formula, inner: Formula, fact: Relation, rises: bool) -> Relation:
        """From low <= high, one of which is the argument `inner`, to the same for the part."""
        others = list(part.args)
        others.remove(inner)
        rest = tree.rebuild(part, others) if part.op in ("add", "mul") else tree.add(*others)
        signs: Rule = ()
        if part.op in ("add", "mul"):
            low, high = (tree.rebuild(part, [c, letter]) for letter in (u, v))
            signs = (Relation(c, ">=" if rises else "<=", 0),) * (part.op == "mul")
        elif part.op == "pow":
            k = rest if isinstance(rest, Number) else c
            low, high = u**k, v**k
            signs = (u >= 0,) if rises and k is rest else (u > 0,)
            signs += () if k is rest else (Relation(c, ">" if rises else "<", 0),)
        else:
            low, high = tree.call(part.op, u), tree.call(part.op, v)
            signs = tuple(needs_of(low))
        claim = low <= high if rises else high <= low
        found = self.use((claim, u <= v, *signs), u=fact.lhs, v=fact.rhs, c=rest)
        is_below = (fact.lhs == inner) == rises
        goal = part <= found.rhs if is_below else found.lhs <= part
        self.restated(goal, found)
        return goal

    def added(self, facts: Sequence[Relation]) -> Relation:
        """The sum of facts low <= high."""
        total, *others = facts
        for fact in others:
            rule = a + u <= b + v, a <= b, u <= v
            total = self.use(rule, a=total.lhs, b=total.rhs, u=fact.lhs, v=fact.rhs)
        return total

    def leaves(self, *goals: Relation) -> list[Relation]:
        """What the goals come down to. The reasons that they do not use are forgotten."""
        used: dict[Relation, _Reason] = {}
        found: dict[Relation, None] = {}

        def visit(goal: Relation, above: frozenset[Relation]) -> None:
            if goal in above or goal not in self._reasons:
                found[goal] = None
            elif goal not in used:
                used[goal] = self._reasons[goal]
                for premise in used[goal].premises:
                    visit(premise, above | {goal})

        for goal in goals:
            visit(goal, frozenset())
        self._reasons, self._used = dict(used), used
        return list(found)

    @property
    def _record(self) -> list[tuple[Relation, _Reason]]:
        later = (pair for pair in self._reasons.items() if self._used.get(pair[0]) is not pair[1])
        return [*self._used.items(), *later]

    @property
    def relations(self) -> list[Relation]:
        """All that the reasons speak of."""
        return [each for goal, why in self._record for each in (goal, why.claim, *why.premises)]

    @property
    def faults(self) -> list[Check]:
        """The rules that the prover does not prove, and the goals that are no instances."""
        found = []
        for goal, (rule, claim, premises) in self._record:
            seconds = min(self.known.seconds, self.known.deadline - time.monotonic())
            is_plain = not rule or rule[0] in rule[1:]
            if not (is_plain or (check := answer(_question(rule), seconds))):
                found.append(replace(check, purpose=say("a rule, which gives {}", goal)))
            if not (restates(claim, goal) or self._restates_under(premises, claim, goal)):
                found.append(Check(goal, say("an instance of {}", claim), "unproved"))
        return found

    def _restates_under(self, premises: list[Relation], claim: Relation, goal: Relation) -> bool:
        """Both have values, which settles the signs under their roots and logarithms."""
        met = [*premises, *needs(claim), *needs(goal)]
        signs = [each for each in met if isinstance(each, Relation) and each.rhs == tree.ZERO]
        return restates(claim, goal, self.known.given(*signs).algebra(claim, goal))

    def undone(
        self, goal: Relation, inner: Formula, is_negative: Callable[[Formula], bool]
    ) -> list[Relation] | None:
        """The goal on one argument of its left side, then the signs that this needs."""
        side, sign, turned = goal.lhs, goal.op, tree.MIRRORED[goal.op]
        others = list(side.args)
        others.remove(inner)
        rest = tree.add(*others) if side.op == "add" else tree.mul(*others)
        rule: Rule
        if side.op == "add":
            rule = Relation(u + c, sign, v), Relation(u, sign, v - c)
        elif side.op == "mul":
            way, scale = (turned, c < 0) if is_negative(rest) else (sign, c > 0)
            rule = Relation(c * u, sign, v), Relation(u, way, v / c), scale
        elif side.op == "exp" and tree.is_negated(inner):
            inner, rule = (
                -inner,
                (Relation(exp(-u), sign, v), Relation(u, turned, log(1 / v)), v > 0),
            )
        elif side.op == "exp":
            level = -log(1 / v) if is_negative(log(goal.rhs)) else log(v)
            rule = Relation(exp(u), sign, v), Relation(u, sign, level), v > 0
        elif side.op == "log":
            rule = Relation(log(u), sign, v), Relation(u, sign, exp(v)), *_if_below(sign, u > 0)
        elif isinstance(side, Power) and inner is side.exponent:
            rule = Relation(c**u, sign, v), Relation(u * log(c), sign, log(v)), c > 0, v > 0
        elif isinstance(side, Power) and isinstance(rest, Number) and rest.p:
            way, least = (turned, ">") if rest.p < 0 else (sign, ">=")
            root = Relation(u, way, raised(v, 1 / rest.value))
            signs = Relation(v, least, 0), *_if_below(way, Relation(u, least, 0))
            rule = Relation(u**rest, sign, v), root, *signs
        elif isinstance(side, Power):
            way, scale = (turned, c < 0) if is_negative(rest) else (sign, c > 0)
            root = Relation(u, way, v ** (1 / c))
            rule = Relation(u**c, sign, v), root, scale, v > 0, *_if_below(way, u > 0)
        else:
            return None
        return self.by(goal, rule, u=inner, v=goal.rhs, c=rest)


def _question(rule: Rule) -> Question:
    claim, *given = rule
    whole = [name for name in sorted(claim.names) if tree.whole(tree.Variable(name)) in given]
    plain = (fact for fact in given if not (fact.op == "==" and fact.names <= {*whole}))
    return Question(claim, tuple(plain), tuple(whole))


def with_needs(given: list[Relation], wanted: Iterable[Formula]) -> list[Relation]:
    """The relations, then those of the wanted conditions for a value that they do not share."""
    met = {need for relation in given for need in needs(relation)}
    more = (need.args[0] if need.op == "or" else need for need in wanted if need not in met)
    return [*given, *dict.fromkeys(link for need in more for link in tree.relations(need))]


def needs_of(*formulas: Formula) -> list[Relation]:
    return with_needs([], (need for formula in formulas for need in needs(formula)))


def _if_below(sign: str, condition: Relation) -> Rule:
    """What is above a positive number is positive; of what is below one, that must be asked."""
    return (condition,) if "<" in sign else ()
