"""The rules that take a statement apart, whatever it speaks of."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Binder, Call, Formula, Relation, Variable
from boundcalc._kernel.context import FALSE, goal
from boundcalc._kernel.reading import without_extremes
from boundcalc._kernel.rules import insist
from boundcalc._kernel.statement import Reduction, Statement, Target


def binders(formula: Formula) -> list[Binder]:
    """Those that are not inside another."""
    if isinstance(formula, Binder):
        return [formula]
    return [each for part in formula.args for each in binders(part)]


def replaced(formula: Formula, values: Mapping[Formula, Formula]) -> Formula:
    """With other formulas for some parts that are not inside a binder."""
    if formula in values or isinstance(formula, Binder):
        return values.get(formula, formula)
    parts = [replaced(part, values) for part in formula.args]
    return formula if tuple(parts) == formula.args else tree.rebuild(formula, parts)


def letters_for_binders(statement: Statement) -> dict[Formula, Formula]:
    """Binders that differ only in the name of their index share a letter."""
    letters: dict[Formula, Formula] = {}
    by_shape: dict[object, Formula] = {}
    for binder in (each for part in (statement.claim, *statement.where) for each in binders(part)):
        body = tree.substitute(binder.body, {binder.index: Variable("#")})
        letter = statement.fresh("S", *letters.values())
        letters[binder] = by_shape.setdefault((binder.kind, body, binder.low, binder.high), letter)
    return letters


def has_value(statement: Statement, formula: Formula) -> list[Target]:
    is_plain = isinstance(formula, tree.Number | Variable)
    return [] if is_plain else [statement.always(tree.equal(formula, formula))]


def has_order(formula: Formula) -> bool:
    return any(part.op in ("<~", ">~") for part in tree.walk(formula))


@dataclass(frozen=True)
class Links(Reduction):
    """Each link of a chain holds, and each half of an equation or of a bound on abs, max or min."""

    def premises(self, statement: Statement) -> list[Target]:
        links = list(tree.relations(statement.claim))
        if len(links) == 1 and links[0].op == "==":
            links = [links[0].lhs <= links[0].rhs, links[0].lhs >= links[0].rhs]
        elif len(links) == 1:
            links = list(without_extremes(links[0]))
        return [replace(statement, claim=link) for link in links]


@dataclass(frozen=True)
class Split(Reduction):
    """A relation either holds or fails. Where g >= 0, the larger constant serves for f <~ g."""

    case: Formula

    def premises(self, statement: Statement) -> list[Target]:
        (case,) = tree.relations(self.case)
        orders = filter(has_order, tree.relations(statement.claim))
        signs = [replace(statement, claim=tree.ordered_sides(link)[0] >= 0) for link in orders]
        cases = (statement.given(case), statement.given(tree.opposite(case)))
        return [*has_value(statement, case.lhs - case.rhs), *signs, *cases]


@dataclass(frozen=True)
class Since(Reduction):
    """A lemma is proved, and then assumed."""

    lemma: Formula

    def premises(self, statement: Statement) -> list[Target]:
        insist(not has_order(self.lemma))
        return [replace(statement, claim=self.lemma), statement.given(self.lemma)]


@dataclass(frozen=True)
class Absurd(Reduction):
    """No point satisfies the hypotheses."""

    def premises(self, statement: Statement) -> list[Target]:
        return [goal(statement.hypotheses, FALSE)]


@dataclass(frozen=True)
class Abstract(Reduction):
    """Each binder has a value, and the claim holds whatever those values are."""

    def premises(self, statement: Statement) -> list[Target]:
        insist(not has_order(statement.claim))
        letters = letters_for_binders(statement)
        links = (link for each in statement.where for link in tree.conjuncts(each))
        assumed = {each for link in links if isinstance(link, Relation) for each in binders(link)}
        needed = dict.fromkeys(each for each in binders(statement.claim) if each not in assumed)
        claim, *where = (replaced(part, letters) for part in (statement.claim, *statement.where))
        values = [premise for each in needed for premise in has_value(statement, each)]
        return [*values, Statement(claim, tuple(where), statement.integers)]


@dataclass(frozen=True)
class Generalise(Reduction):
    """Some parts have values, and the claim holds with a new variable in place of each."""

    parts: tuple[Formula, ...]

    def letters(self, statement: Statement) -> dict[Formula, Formula]:
        letters: dict[Formula, Formula] = {}
        for part in dict.fromkeys(self.parts):
            insist(not tree.is_condition(part) and part.names <= set(statement.variables))
            letters[part] = statement.fresh("S", *letters.values())
        return letters

    def premises(self, statement: Statement) -> list[Target]:
        insist(not has_order(statement.claim))
        letters = self.letters(statement)
        claim, *where = (replaced(part, letters) for part in (statement.claim, *statement.where))
        values = [premise for each in letters for premise in has_value(statement, each)]
        return [*values, Statement(claim, tuple(where), statement.integers)]


@dataclass(frozen=True)
class Unfold(Reduction):
    """A function is written as the sum that defines it."""

    call: Formula

    def premises(self, statement: Statement) -> list[Target]:
        insist(isinstance(self.call, Call))
        record, arguments = FUNCTIONS[self.call.op], self.call.args
        insist(record.as_sum)
        written = record.at(record.as_sum or self.call, arguments)
        domain = tree.all_of(record.at(condition, arguments) for condition in record.domain)
        claim = replaced(statement.claim, {self.call: written})
        return [statement.always(domain), replace(statement, claim=claim)]
