"""School algebra, with nothing taken on trust.

A rule is a small claim in letters of its own, which the prover proves before it is used. Exact
algebra then confirms that the goal is an instance of it.
"""

import time
from collections.abc import Callable
from dataclasses import replace

from boundcalc._derive.algebra import on_sides, restates
from boundcalc._derive.proving import Check, Question, Setting, answer
from boundcalc._derive.sentences import say
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power, Relation, exp, log
from boundcalc._prove.products import raised
from boundcalc._prove.tidy import needs

a, b, c, k, s, t, u, v, x = map(tree.Variable, "abckstuvx")

Rule = tuple[Relation, ...]
"""A claim, then its hypotheses."""


class Reduction:
    """Trades goals for others that are enough for them. `faults` are the steps not accepted."""

    def __init__(self, known: Setting) -> None:
        self.known = known
        self.faults: list[Check] = []

    def by(self, goal: Relation, rule: Rule, **values: Formula) -> list[Relation]:
        """The rule's hypotheses at these values, then what else the goal needs to have a value."""
        seconds = min(self.known.seconds, self.known.deadline - time.monotonic())
        if not (check := answer(Question(rule[0], rule[1:]), seconds)):
            self.faults.append(replace(check, purpose=say("a rule, which gives {}", goal)))
        claim, *given = (on_sides(r, lambda side: tree.substitute(side, values)) for r in rule)
        if not restates(claim, goal):
            self.faults.append(Check(goal, say("an instance of {}", rule[0]), "unproved"))
        met = {need for relation in (claim, *given) for need in needs(relation)}
        more = (
            need.args[0] if need.op == "or" else need for need in needs(goal) if need not in met
        )
        return [*given, *(relation for need in more for relation in tree.relations(need))]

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
            rule = Relation(exp(u), sign, v), Relation(u, sign, log(v)), v > 0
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


def _if_below(sign: str, condition: Relation) -> Rule:
    """What is above a positive number is positive; of what is below one, that must be asked."""
    return (condition,) if "<" in sign else ()
