"""`solve --symbolic`: the condition on an unknown, in closed form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from flint import arb, fmpq
from sympy import S

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, canonical_name, substitute, to_latex, to_text
from boundcalc._formula.tidy import tidy
from boundcalc._model.binding import Binding, Given, bind
from boundcalc._model.statement import Family, Statement
from boundcalc._numeric import holds, sign_of
from boundcalc._numeric.interval import EVERYTHING, INFINITY, Interval
from boundcalc._numeric.node import node_of
from boundcalc._numeric.precision import START_BITS, Imprecise, precision
from boundcalc._numeric.ranges import Unsure, enclose
from boundcalc._solve import wording
from boundcalc._solve.isolation import Isolator, Limit, NoClosedForm
from boundcalc._words import listed
from boundcalc.errors import BoundcalcError, InputError, UndecidedError, UnknownNameError


@dataclass(frozen=True, repr=False)
class ClosedForm:
    """`relations` bound the unknowns. Together with `provisos`, they imply the conditions.

    `form["m"]` is the bound on m as one SymPy expression. Variables are taken to be positive.
    """

    _binding: Binding
    _short: tuple[Formula, ...]
    _names: tuple[tuple[str, Formula], ...]
    provisos: tuple[Formula, ...]

    @property
    def relations(self) -> tuple[Formula, ...]:
        return tuple(substitute(relation, dict(self._names)) for relation in self._short)

    def __getitem__(self, name: str) -> Formula:
        for relation in self.relations:
            if relation.lhs.name == canonical_name(name):
                return relation.rhs
        raise UnknownNameError(f"{name} was not solved for.")

    @property
    def latex(self) -> str:
        notation = self._binding.expansion.notation
        rows = [to_latex(formula, notation) for formula in (*self._short, *self._definitions)]
        rows += [r"\text{provided } " + to_latex(proviso, notation) for proviso in self.provisos]
        return "\\begin{gathered}\n" + " \\\\\n".join(rows) + "\n\\end{gathered}"

    @property
    def _definitions(self) -> list[Formula]:
        return [tree.call(sympy.Eq, sympy.Symbol(name), value) for name, value in self._names]

    @property
    def notes(self) -> list[str]:
        declared = self._binding.expansion.declared
        names = dict.fromkeys(name for r in self.relations for name in tree.variables(r))
        functions = [name for name in names if name in declared and declared[name].parameters]
        as_numbers = f"{listed(functions)}: taken as a fixed number, not as a function."
        return [
            *[as_numbers] * bool(functions),
            *filter(None, [wording.errata_line(self._binding)]),
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "answer": {name: to_text(self[name]) for name in self._binding.unknowns},
            "relations": [to_text(relation) for relation in self.relations],
            "provisos": [to_text(proviso) for proviso in self.provisos],
            "latex": self.latex,
            **wording.provenance(self._binding),
            "notes": self.notes,
        }

    def __str__(self) -> str:
        def text(formula: Formula) -> str:
            return to_text(formula, decimals=True)

        lines = [*map(text, self._short), *(f"  where {text(d)}" for d in self._definitions)]
        lines += [f"  provided {text(proviso)}" for proviso in self.provisos]
        basis = "Rearranged by algebra, with every variable taken to be positive."
        return "\n".join([*lines, wording.setting_line(self._binding), basis, *self.notes])

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return wording.markdown([self.latex], [wording.setting_line(self._binding), *self.notes])


def closed_form(
    statement: Statement, unknowns: Sequence[str], given: Given, family: Family | None = None
) -> ClosedForm:
    if not unknowns:
        raise InputError("name a variable to solve for, as in --for m.")
    binding = bind(statement, given, family, unknowns, partial=True)
    try:
        return _closed_form(binding)
    except NoClosedForm:
        raise UndecidedError(
            f"no closed form for {listed(binding.unknowns)} was found. "
            "Give every value, and leave out --symbolic."
        ) from None


def _closed_form(binding: Binding) -> ClosedForm:
    values = {name: binding.values[name] for name in binding.numbers}
    waiting = [
        substitute(link, values)
        for condition in binding.parts.conditions
        for link in tree.relations(condition.formula)
    ]
    facts = _Facts(binding)
    relations: list[Formula] = []
    names: list[tuple[str, Formula]] = []
    # Last unknown first: it takes every condition that mentions it, as m does in --for n,m.
    for unknown in reversed(binding.unknowns):
        own = [link for link in waiting if unknown in tree.variables(link)]
        waiting = [link for link in waiting if link not in own]
        is_strict = any(link.rel_op in ("<", ">") for link in own)
        limits = _limits(unknown, own, facts, is_strict)
        relations[:0] = _relations(unknown, limits, is_strict)
        names += [named for limit in limits for named in limit.names]
    sides = (*binding.parts.on_unknowns, *binding.parts.unchecked)
    for proviso in (*waiting, *(substitute(side.formula, values) for side in sides)):
        facts.assume(proviso)
    return ClosedForm(binding, tuple(relations), tuple(dict.fromkeys(names)), tuple(facts.provisos))


def _limits(
    unknown: str, conditions: list[Formula], facts: "_Facts", is_strict: bool
) -> list[Limit]:
    order = sympy.Gt if is_strict else sympy.Ge
    isolator = Isolator(unknown, facts.sign, facts.assume, facts.fresh, order)
    if not conditions or any(each.rel_op in ("==", "!=") for each in conditions):
        raise NoClosedForm
    return [limit for each in conditions for limit in isolator.limits(*tree.ordered_sides(each))]


def _relations(unknown: str, limits: list[Limit], is_strict: bool) -> list[Formula]:
    kinds = (True, sympy.Max, (sympy.Ge, sympy.Gt)), (False, sympy.Min, (sympy.Le, sympy.Lt))
    return [
        tree.call(signs[is_strict], sympy.Symbol(unknown), tree.call(extreme, *formulas))
        for is_lower, extreme, signs in kinds
        if (formulas := [limit.formula for limit in limits if limit.is_lower == is_lower])
    ]


class _Facts:
    """What the variables' ranges settle. Whatever they do not is kept as a proviso."""

    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self._taken = set(binding.expansion.seen)
        self.provisos: dict[Formula, None] = {}

    def fresh(self, name: str) -> str:
        options = (f"{name}_{index}" if index else name for index in range(len(self._taken) + 1))
        chosen = next(option for option in options if option not in self._taken)
        self._taken.add(chosen)
        return chosen

    def assume(self, relation: Formula) -> None:
        if relation.rel_op not in ("==", "!="):
            margin = self._range(tree.sub(*tree.ordered_sides(relation)))
            if margin.is_positive or (margin.lo >= 0 and relation.rel_op in ("<=", ">=")):
                return
        if tree.variables(relation):
            self.provisos[relation] = None
        elif not holds(relation):
            raise NoClosedForm

    def sign(self, formula: Formula) -> int:
        """Where the ranges leave it open, the sign at a typical point."""
        formula = tidy(formula)
        try:
            sign = sign_of(formula, {name: self._typical(name) for name in tree.variables(formula)})
        except BoundcalcError:
            sign = 0
        if not (sign or tree.variables(formula)):
            raise NoClosedForm
        self.assume(tree.call(sympy.Lt if sign < 0 else sympy.Gt, formula, S.Zero))
        return sign or 1

    def _typical(self, name: str) -> fmpq:
        low, high = self._binding.variable(name)._bounds
        start = low.value if low else fmpq(0)
        return start + ((high.value - start) / 10 if high else fmpq(1, 10))

    def _range(self, formula: Formula) -> Interval:
        with precision(START_BITS):
            ranges = {}
            for name in tree.variables(formula):
                low, high = self._binding.variable(name)._bounds
                is_declared = name in self._binding.expansion.declared
                start = low.value if low and is_declared else arb(0)
                ranges[name] = Interval.between(start, high.value if high else INFINITY, True)
            try:
                return enclose(node_of(formula), ranges)
            except (Unsure, Imprecise, BoundcalcError):
                return EVERYTHING
