"""Fills a statement's symbolic quantities in from a family and from the user's formulas.

The outcome depends on which names are given, not on their numbers, so it is worked out once for a
whole table.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Applied, Binder, Formula, Number, Power, Relation
from boundcalc._model.family import Family
from boundcalc._model.parts import Definition, Erratum
from boundcalc._model.statement import Statement
from boundcalc._model.variable import Variable
from boundcalc.errors import AmbiguousFormulaError, InputError, LimitError

_MAX_PARTS = 50_000
_MAX_CHAIN = 12


@dataclass(frozen=True)
class _Expanded:
    typed: Formula
    """With every name filled in, and nothing else changed. The second check reads this."""

    @cached_property
    def tree(self) -> Formula:
        return tree.cancel_log_exp(self.typed)


@dataclass(frozen=True)
class Filled(_Expanded):
    """One of a statement's conditions, in plain variables only."""

    label: str = ""

    @property
    def right(self) -> Formula:
        return tree.relations(self.tree)[-1].rhs


@dataclass(frozen=True)
class SideCondition(_Expanded):
    """`stated` is how its `owner` writes it."""

    stated: Formula
    owner: str

    def __str__(self) -> str:
        return to_text(self.stated, decimals=True)


@dataclass(frozen=True, eq=False)
class Expansion:
    """`conditions` match the statement's."""

    statement: Statement
    family: Family | None
    conditions: tuple[Filled, ...]
    side_conditions: tuple[SideCondition, ...]
    declared: dict[str, Variable]
    errata: tuple[Erratum, ...]
    seen: frozenset[str]
    """Every name met on the way, whether given, filled in or missing."""
    needed_by: dict[str, str]
    """For a name that only a definition brings in, the name that the definition is for."""
    ignores: dict[str, frozenset[str]]
    """For a function that is given or left open, the variables in its arguments that its value
    does not follow."""

    @property
    def notation(self) -> dict[str, str]:
        """LaTeX for the variables that have their own. A function left open is shown by name."""
        return {k: v.latex for k, v in self.declared.items() if v.latex and not v.parameters}


def expansion_for(
    statement: Statement,
    family: Family | None,
    values: Mapping[str, fmpq | Formula],
    free: Collection[str] = (),
    bounds_only: bool = False,
) -> Expansion:
    """Numbers and the `free` names stay variables. Without a family, the statement's own serves."""
    formulas = tuple((k, v) for k, v in values.items() if isinstance(v, Formula) and k not in free)
    kept = frozenset({*values, *free} - {name for name, _ in formulas})
    return expand(statement, family or statement.family, kept, formulas, bounds_only)


@lru_cache(maxsize=512)
def expand(
    statement: Statement,
    family: Family | None,
    kept: frozenset[str],
    formulas: tuple[tuple[str, Formula], ...],
    bounds_only: bool,
) -> Expansion:
    """Names in `kept` stay variables. With `bounds_only`, left-hand sides are left as written."""
    family = family and family.fitted(kept.union(dict(formulas)))
    expander = _Expander(statement, family, kept, dict(formulas))
    conditions = tuple(
        Filled(expander.relation(condition.tree, bounds_only), condition.label)
        for condition in statement.conditions
    )
    for condition in statement.assumed:
        expander.assume(condition, statement.name)
    for condition in statement.guarded:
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
        expander.ignores,
    )


def _is_plainly_whole(formula: Formula) -> bool:
    """As 10^(10^9) is, whose floor no precision can find."""
    if isinstance(formula, Power) and any(map(tree.is_negated, tree.walk(formula.exponent))):
        return False
    if formula.op in ("add", "mul", "pow", "factorial", "binomial"):
        return all(map(_is_plainly_whole, formula.args))
    return isinstance(formula, Number) and formula.q == 1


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
        self.ignores: dict[str, frozenset[str]] = {}
        self._applied: dict[str, Formula] = {}
        self._active: list[str] = []
        self._indices: list[str] = []
        self._parts = 0

    def _subjects(self, statement: Statement) -> set[str]:
        conclusions = () if statement.requires else statement.concludes
        names = {n for c in conclusions for n in tree.variables(tree.relations(c.tree)[0].lhs)}
        aliases = (self.definitions[name][0].tree for name in names & self.definitions.keys())
        return names.union(*map(tree.variables, aliases))

    def relation(self, formula: Formula, bounds_only: bool) -> Formula:
        if not bounds_only:
            return self.filled(formula)
        last = tree.relations(formula)[-1]
        return Relation(last.lhs, last.op, self.filled(last.rhs))

    def assume(self, condition: Formula, owner: str) -> None:
        for part in tree.conjuncts(condition):
            self.side_conditions.append(SideCondition(self.filled(part), part, owner))

    def assume_identities(self) -> None:
        given = self.kept | self.formulas.keys()
        for name, (definition, owner) in self.definitions.items():
            if definition.identity and {name, *tree.variables(definition.tree)} <= given:
                self.assume(tree.equal(tree.Variable(name), definition.tree), owner)
                return

    def filled(self, part: Formula) -> Formula:
        self._parts += 1
        if self._parts > _MAX_PARTS or len(self._active) > _MAX_CHAIN:
            raise LimitError("the values expand into a formula that is past the limit on size.")
        if isinstance(part, Binder):
            return self._filled_binder(part)
        arguments = [*map(self.filled, part.args)]
        if any(old is not new for old, new in zip(part.args, arguments, strict=True)):
            part = tree.rebuild(part, arguments)
        name = tree.name_of(part)
        return part if name is None or name in self._indices else self._filled_name(name, part)

    def _filled_binder(self, binder: Binder) -> Formula:
        """The index is renamed if anything that may be put in its scope has the same name."""
        sources = [*self.formulas.values(), *(d.tree for d, _ in self.definitions.values())]
        taken = {*self.formulas, *self.definitions, *self._indices}
        taken = taken.union(binder.names, *(source.names for source in sources))
        index = tree.fresh_name(binder.index, taken)
        low, high = self.filled(binder.low), self.filled(binder.high)
        self._indices.append(index)
        body = self.filled(tree.substitute(binder.body, {binder.index: tree.Variable(index)}))
        self._indices.pop()
        return Binder(binder.kind, body, index, low, high)

    def _filled_name(self, name: str, part: Formula) -> Formula:
        if name not in self.seen and self._active:
            self.needed_by[name] = self._active[-1]
        self.seen.add(name)
        if isinstance(part, Applied):
            self._check_arguments(part)
        if name in self.formulas:
            if name in self._active:
                raise InputError(f"{name} is given in terms of itself. Give it another value.")
            return self._noting_arguments(name, part.args, self._given(name, part.args))
        if name in self.definitions and name not in self.kept:
            definition, owner = self.definitions[name]
            if name not in self._active and not self._is_backwards(definition):
                return self._apply(definition, part.args, owner)
        return self._noting_arguments(name, part.args, tree.Variable(name))

    def _is_backwards(self, definition: Definition) -> bool:
        """An identity may be declared in both directions; the later needs the earlier given."""
        identities = [name for name, (other, _) in self.definitions.items() if other.identity]
        earlier = identities[: identities.index(definition.name)] if definition.identity else []
        absent = {*earlier} - self.kept - self.formulas.keys()
        return not absent.isdisjoint(tree.variables(definition.tree))

    def _given(self, name: str, arguments: Sequence[Formula]) -> Formula:
        value = self._apply(Definition(name, self.formulas[name]), arguments, name)
        if (variable := self.declared.get(name)) and value.names.isdisjoint(self._indices):
            # m = n/2 may stand for a count without being whole at every n.
            is_exempt = value.names or _is_plainly_whole(value)
            self.side_conditions += [
                SideCondition(tree.substitute(rule, {name: value}), rule, f"the range of {name}")
                for rule in variable.conditions()
                if rule.op != "==" or not is_exempt
            ]
        return value

    def _apply(self, definition: Definition, arguments: Sequence[Formula], owner: str) -> Formula:
        variable = self.declared.get(definition.name)
        bound = dict(zip(variable.parameters if variable else (), arguments, strict=False))
        if variable and bound:
            self._check_parameter(variable, definition.tree, arguments[0])
        self._active.append(definition.name)
        value = self.filled(tree.substitute(definition.tree, bound))
        self._active.pop()
        for condition in definition.assumed:
            self.assume(tree.substitute(condition, bound), owner)
        self.errata += definition.errata
        return value

    def _check_arguments(self, part: Applied) -> None:
        """Without declared parameters, a value can stand for the function at one place only."""
        name = part.name
        parameters = self.declared[name].parameters if name in self.declared else ()
        if len(part.args) <= len(parameters):
            return
        is_formula = name in self.formulas and tree.variables(self.formulas[name])
        varies = is_formula or not part.names.isdisjoint(self._indices)
        if parameters or varies or self._applied.setdefault(name, part) != part:
            raise InputError(
                f"{to_text(part)} cannot be filled in: nothing says where its arguments go in "
                f"{name}. Write the formula out, or declare the parameters of {name}."
            )

    def _noting_arguments(self, name: str, arguments: Sequence[Formula], value: Formula) -> Formula:
        variable = self.declared.get(name)
        hidden = (*variable.parameters[len(arguments) :], *variable.varies_with) if variable else ()
        moving = self._reached(hidden).union(*(argument.names for argument in arguments))
        if ignored := moving - value.names:
            self.ignores[name] = self.ignores.get(name, frozenset()) | ignored
        return value

    def _reached(self, names: Iterable[str]) -> set[str]:
        """The names that are left once the user's formulas for plain variables are put in."""
        found, left = set(), list(names)
        while left:
            name = left.pop()
            if name not in found:
                found.add(name)
                left += self.formulas[name].names if name in self.formulas else ()
        return found - self.formulas.keys()

    def _check_parameter(self, variable: Variable, formula: Formula, argument: Formula) -> None:
        """A formula in eps for a function taken at eps/16 may mean either of the two."""
        name, parameter = variable.name, variable.parameters[0]
        has_parameter = parameter in formula.names

        def taken_at() -> str:
            return f"{name} is taken at {parameter} = {to_text(argument)} here"

        is_given = parameter in self.kept or parameter in self.formulas
        is_shared = parameter in self.declared or parameter in argument.names
        if name in self.formulas and has_parameter and is_given and not is_shared:
            raise AmbiguousFormulaError(
                f"in {name}, {parameter} is the function's own argument ({taken_at()}), but "
                f"{parameter} has a value too. Give your {parameter} another name."
            )
        others = formula.names - {*variable.parameters}
        letters = {variable.written_in, *(() if has_parameter else argument.names)}
        for letter in sorted(letters & (others | self._reached(others)) - {*variable.parameters}):
            if argument in (tree.Variable(letter), self.formulas.get(letter)):
                continue
            mended = tree.substitute(formula, {letter: tree.Variable(parameter)})
            is_mendable = mended != formula and not has_parameter
            example = f", as in {name}={to_text(mended)}" if is_mendable else ""
            other = f" If your {parameter} is something else, rename it." if has_parameter else ""
            raise AmbiguousFormulaError(
                f"{taken_at()}, so {letter} in its formula is in doubt. For the function's own "
                f"argument write {parameter}{example}; for {letter} itself, its value.{other}"
            )
