"""Fills a statement's symbolic quantities in from a family and from the user's formulas.

The outcome depends on which names are given, not on their numbers, so it is worked out once for a
whole table.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import sympy

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, substitute, to_text
from boundcalc._model.statement import Condition, Definition, Erratum, Family, Statement
from boundcalc._model.variable import Variable
from boundcalc.errors import AmbiguousFormulaError, InputError, LimitError

_MAX_PARTS = 50_000
_MAX_CHAIN = 12


class SideCondition(NamedTuple):
    """`formula` is `written` with every definition filled in. `owner` says whose it is."""

    formula: Formula
    written: Formula
    owner: str

    def __str__(self) -> str:
        return to_text(self.written, decimals=True)


@dataclass(frozen=True, eq=False)
class Expansion:
    """`conditions` match the statement's, in plain variables only."""

    statement: Statement
    family: Family | None
    conditions: tuple[Condition, ...]
    side_conditions: tuple[SideCondition, ...]
    declared: dict[str, Variable]
    errata: tuple[Erratum, ...]
    seen: frozenset[str]
    """Every name met on the way, whether given, filled in or missing."""
    needed_by: dict[str, str]
    """For a name that only a definition brings in, the name that the definition is for."""
    as_typed: dict[Formula, Formula]
    """Each condition and side condition before any rewriting, for the second check."""
    ignores: dict[str, frozenset[str]]
    """For a function that is given or left open, the variables in its arguments that its value
    does not follow."""

    @property
    def notation(self) -> dict[str, str]:
        """LaTeX for the variables that have their own. A function left open is shown by name."""
        return {k: v.latex for k, v in self.declared.items() if v.latex and not v.parameters}


@lru_cache(maxsize=512)
def expand(
    statement: Statement,
    family: Family | None,
    kept: frozenset[str],
    formulas: tuple[tuple[str, Formula], ...],
    bounds_only: bool,
) -> Expansion:
    """Names in `kept` stay variables. With `bounds_only`, left-hand sides are left as written."""
    expander = _Expander(statement, family, kept, dict(formulas))
    conditions = tuple(
        Condition(expander.relation(condition.formula, bounds_only), condition.label)
        for condition in statement.conditions
    )
    for condition in statement.assumes:
        expander.assume(condition, statement.name)
    for condition in statement.guards:
        expander.assume(condition, f"{statement.name}, though print does not say so,")
    expander.assume_identities()
    return Expansion(
        statement,
        family,
        conditions,
        tuple(dict.fromkeys(expander.side_conditions)),
        expander.declared,
        tuple(dict.fromkeys([*statement.errata, *expander.errata])),
        frozenset(expander.seen),
        expander.needed_by,
        expander.as_typed,
        expander.ignores,
    )


def _is_plainly_whole(formula: Formula) -> bool:
    """As 10^(10^9) is, whose floor no precision can find."""
    if formula.is_Pow and any(part.is_Rational and part.p < 0 for part in tree.walk(formula.exp)):
        return False
    if isinstance(formula, sympy.Add | sympy.Mul | sympy.Pow | sympy.factorial | sympy.binomial):
        return all(map(_is_plainly_whole, tree.arguments_of(formula)))
    return bool(formula.is_Integer)


class _Expander:
    def __init__(
        self,
        statement: Statement,
        family: Family | None,
        kept: frozenset[str],
        formulas: dict[str, Formula],
    ) -> None:
        self.kept = kept
        self.formulas = formulas
        self.declared = {
            v.name: v for v in (*(family.notation if family else ()), *statement.notation)
        }
        self.definitions = {d.name: (d, statement.name) for d in statement.definitions}
        if family:
            # A family must not fill in the very quantity that the statement concludes about.
            subjects = self._subjects(statement)
            self.definitions |= {
                d.name: (d, f"the {family.name} family")
                for d in family.definitions
                if d.side in ("both", statement.side) and d.name not in subjects
            }
        self.side_conditions: list[SideCondition] = []
        self.errata: list[Erratum] = []
        self.seen: set[str] = set()
        self.needed_by: dict[str, str] = {}
        self.as_typed: dict[Formula, Formula] = {}
        self.ignores: dict[str, frozenset[str]] = {}
        self._applied: dict[str, Formula] = {}
        self._active: list[str] = []
        self._parts = 0

    def _subjects(self, statement: Statement) -> set[str]:
        sides = (
            []
            if statement.requires
            else [tree.relations(c.formula)[0].lhs for c in statement.conditions]
        )
        names = {name for side in sides for name in tree.variables(side)}
        aliases = (self.definitions[name][0].formula for name in names & self.definitions.keys())
        return names.union(*map(tree.variables, aliases))

    def relation(self, formula: Formula, bounds_only: bool) -> Formula:
        if not bounds_only:
            return self._rewritten(self.filled(formula))
        last = tree.relations(formula)[-1]
        return self._rewritten(tree.rebuild(last, [last.lhs, self.filled(last.rhs)]))

    def _rewritten(self, formula: Formula) -> Formula:
        short = tree.cancel_log_exp(formula)
        self.as_typed[short] = formula
        return short

    def filled(self, formula: Formula) -> Formula:
        return tree.transform(formula, self._fill_name)

    def assume(self, condition: Formula, owner: str) -> None:
        for relation in tree.relations(condition):
            filled = self._rewritten(self.filled(relation))
            self.side_conditions.append(SideCondition(filled, relation, owner))

    def assume_identities(self) -> None:
        given = self.kept | self.formulas.keys()
        for definition, owner in self.definitions.values():
            if (
                definition.identity
                and {definition.name, *tree.variables(definition.formula)} <= given
            ):
                self.assume(
                    tree.call(sympy.Eq, sympy.Symbol(definition.name), definition.formula), owner
                )
                return

    def _fill_name(self, part: Formula) -> Formula:
        self._parts += 1
        if self._parts > _MAX_PARTS or len(self._active) > _MAX_CHAIN:
            raise LimitError("the values expand into a formula that is past the limit on size.")
        name = tree.name_of(part)
        if name is None:
            return part
        if name not in self.seen and self._active:
            self.needed_by[name] = self._active[-1]
        self.seen.add(name)
        self._check_arguments(name, part)
        if name in self.formulas:
            if name in self._active:
                raise InputError(f"{name} is given in terms of itself. Give it another value.")
            return self._noting_arguments(name, part.args, self._given(name, part.args))
        if name in self.definitions and name not in self.kept:
            definition, owner = self.definitions[name]
            if name not in self._active and not self._is_backwards(definition):
                return self._apply(definition, part.args, owner)
        return self._noting_arguments(name, part.args, sympy.Symbol(name))

    def _check_arguments(self, name: str, part: Formula) -> None:
        """Without declared parameters, a value can stand for the function at one place only."""
        parameters = self.declared[name].parameters if name in self.declared else ()
        if len(part.args) <= len(parameters):
            return
        value = self.formulas.get(name)
        is_function = value is not None and tree.variables(value)
        if parameters or is_function or self._applied.setdefault(name, part) != part:
            raise InputError(
                f"{to_text(part)} cannot be filled in: nothing says where its arguments go in "
                f"{name}. Write the formula out, or declare the parameters of {name}."
            )

    def _noting_arguments(self, name: str, arguments: Sequence[Formula], value: Formula) -> Formula:
        variable = self.declared.get(name)
        hidden = (*variable.parameters[len(arguments) :], *variable.varies_with) if variable else ()
        moving = {n for argument in arguments for n in tree.variables(argument)}
        moving |= self._reached(hidden)
        if ignored := moving.difference(tree.variables(value)):
            self.ignores[name] = self.ignores.get(name, frozenset()) | ignored
        return value

    def _reached(self, names: Iterable[str]) -> set[str]:
        """The names that are left once the user's formulas for plain variables are put in."""
        found, left = set(), list(names)
        while left:
            name = left.pop()
            if name not in found:
                found.add(name)
                left += tree.variables(self.formulas[name]) if name in self.formulas else ()
        return found - self.formulas.keys()

    def _check_parameter(self, variable: Variable, formula: Formula, argument: Formula) -> None:
        """A formula in eps for a function taken at eps/16 may mean either of the two."""
        name, parameter = variable.name, variable.parameters[0]
        written = set(tree.variables(formula))
        taken_at = f"{name} is taken at {parameter} = {to_text(argument)} here"
        is_given = parameter in self.kept or parameter in self.formulas
        is_shared = parameter in self.declared or parameter in tree.variables(argument)
        if name in self.formulas and parameter in written and is_given and not is_shared:
            raise AmbiguousFormulaError(
                f"in {name}, {parameter} is the function's own argument ({taken_at}), but "
                f"{parameter} has a value too. Give your {parameter} another name."
            )
        letters = {variable.written_in, *(() if parameter in written else tree.variables(argument))}
        functions = {other for other, v in self.declared.items() if v.parameters}
        used = written | self._reached(written - {*variable.parameters} - functions)
        for letter in sorted((letters & used) - {*variable.parameters}):
            meant = sympy.Symbol(letter)
            if argument not in (meant, self.formulas.get(letter)):
                other = (
                    f" If your {parameter} is something else, rename it."
                    if parameter in written
                    else ""
                )
                fixed = substitute(formula, {letter: sympy.Symbol(parameter)})
                example = "" if other or fixed == formula else f", as in {name}={to_text(fixed)}"
                raise AmbiguousFormulaError(
                    f"{taken_at}, so {letter} in its formula is in doubt. For the function's own "
                    f"argument write {parameter}{example}; for {letter} itself, its value.{other}"
                )

    def _is_backwards(self, definition: Definition) -> bool:
        """An identity may be declared in both directions; the later needs the earlier given."""
        identities = [name for name, (other, _) in self.definitions.items() if other.identity]
        earlier = identities[: identities.index(definition.name)] if definition.identity else []
        absent = {*earlier} - self.kept - self.formulas.keys()
        return not absent.isdisjoint(tree.variables(definition.formula))

    def _given(self, name: str, arguments: Iterable[Formula]) -> Formula:
        value = self._apply(Definition(name, self.formulas[name]), arguments, name)
        if variable := self.declared.get(name):
            # m = n/2 may stand for a count without being whole at every n.
            is_exempt = tree.variables(value) or _is_plainly_whole(value)
            written = [c for c in variable._conditions() if c.rel_op != "==" or not is_exempt]
            self.side_conditions += [
                SideCondition(
                    self._rewritten(substitute(relation, {name: value})),
                    relation,
                    f"the range of {name}",
                )
                for relation in written
            ]
        return value

    def _apply(self, definition: Definition, arguments: Iterable[Formula], owner: str) -> Formula:
        variable = self.declared.get(definition.name)
        bound = dict(zip(variable.parameters if variable else (), arguments, strict=False))
        if variable and bound:
            self._check_parameter(variable, definition.formula, next(iter(bound.values())))
        self._active.append(definition.name)
        value = self.filled(substitute(definition.formula, bound))
        self._active.pop()
        for condition in definition.assumes:
            self.assume(substitute(condition, bound), owner)
        self.errata += definition.errata
        return value
