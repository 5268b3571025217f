"""The rules for claims that hold up to a constant, or only near a limit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.context import context, goal
from boundcalc._kernel.limits import MAX_ORDER, leading
from boundcalc._kernel.reading import Reader
from boundcalc._kernel.rules import insist
from boundcalc._kernel.statement import Limit, Reduction, Statement, Target
from boundcalc._kernel.terms import ZERO, Unworkable


@dataclass(frozen=True)
class Constant(Reduction):
    """f <= C g for this positive C, which only near a limit may depend on the other variables."""

    value: Formula

    def premises(self, statement: Statement) -> list[Target]:
        (link,) = tree.relations(statement.claim)
        free = set(statement.variables) - {statement.limit.name} if statement.limit else set()
        insist(link.op in ("<~", ">~") and self.value.names <= free)
        larger, smaller = tree.ordered_sides(link)
        plain = Relation(smaller, "<=", self.value * larger)
        return [statement.always(self.value > 0), replace(statement, claim=plain)]


@dataclass(frozen=True)
class Eventually(Reduction):
    """Near the limit, each goal of the claim has the sign of its leading term."""

    order: int

    def premises(self, statement: Statement) -> list[Target]:
        limit, given = statement.limit, statement.hypotheses
        obligations, trouble = statement.obligations()
        if limit is None or trouble or not 0 < self.order <= MAX_ORDER:
            raise Unworkable(trouble or "the rule does not apply")
        facts = (fact for fact in given.facts if limit.name not in fact.term.variables)
        reader = Reader(context(facts, given.whole - {limit.name}))
        insist(limit.name not in limit.point.names)
        end = None if limit.is_endless else reader.term(limit.point)
        premises: list[Target] = [each.goal for each in reader.obligations]
        for each in obligations:
            term = each.known.tidy(each.fact.term)
            if limit.name not in term.variables or each.goal.is_evident:
                premises.append(each.goal)
                continue
            for side in limit.sides:
                lead = leading(term, limit.name, end, side, self.order, reader.known)
                is_kept = lead is ZERO or each.fact.relation == "!="
                premises.append(
                    goal(reader.known, Fact(lead, each.fact.relation if is_kept else ">"))
                )
        return premises


def counterpart(
    statement: Statement, link: Relation, path: Mapping[str, Formula], t: str
) -> Statement:
    """What refutes a link of the claim: in the end, a path stays in the domain and breaks it.

    The path gives each variable as a formula in the whole number t. C is any positive number.
    """
    near, size = statement.limit, statement.fresh("C", Variable(t))
    insist(link in tree.relations(statement.claim) and t not in statement.variables)
    insist(all(path[name].names <= {t} for name in statement.variables))
    facts = [*statement.where, *(tree.whole(Variable(name)) for name in statement.integers)]
    if near is not None:
        insist(not any(path[name].names for name in statement.variables if name != near.name))
        x = Variable(near.name)
        if near.is_endless:
            facts.append(near.sides[0] * x > size)
        else:
            gap = near.point - x
            distance = tree.call("abs", gap) if near.sides[1:] else near.sides[0] * gap
            facts += [distance > 0, distance < size]
    larger, smaller = tree.ordered_sides(link)
    facts.append(smaller > size * larger if link.op in ("<~", ">~") else tree.opposite(link))
    claim = tree.all_of(tree.substitute(fact, path) for fact in facts)
    return Statement(claim, (size > 0, Variable(t) >= 2), (t,), Limit(t, tree.INFINITY, (1,)))
