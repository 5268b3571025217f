"""`solve --symbolic`: the condition on an unknown, in closed form."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from boundcalc._document import Block, Display, Document, Result, Section, maths, prose
from boundcalc._formula import tree
from boundcalc._formula.latex import to_latex
from boundcalc._formula.names import canonical_name
from boundcalc._formula.reading import to_sympy
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model.binding import Binding, Given, bind
from boundcalc._model.statement import Family, Statement
from boundcalc._solve import wording
from boundcalc._solve.confirmation import Support, support_for
from boundcalc._solve.facts import Facts, NoClosedForm
from boundcalc._solve.isolation import Isolator, Limit
from boundcalc._solve.unknowns import range_of
from boundcalc._words import listed
from boundcalc.errors import InputError, UndecidedError, UnknownNameError

_MOST_CASES = 16


class Case(NamedTuple):
    """`short` bounds the unknowns. What is short may use the abbreviations in `names`."""

    short: tuple[Relation, ...]
    short_provisos: tuple[Relation, ...]
    names: tuple[tuple[str, Formula], ...] = ()

    @property
    def relations(self) -> list[Relation]:
        return [*map(self._in_full, self.short)]

    @property
    def provisos(self) -> list[Relation]:
        return [*map(self._in_full, self.short_provisos)]

    def _in_full(self, relation: Relation) -> Relation:
        left, right = relation.args
        for _ in self.names:  # one abbreviation may use another
            left, right = (tree.substitute(side, dict(self.names)) for side in (left, right))
        return Relation(left, relation.op, right)

    @property
    def definitions(self) -> list[Relation]:
        return [tree.equal(tree.Variable(name), value) for name, value in self.names]

    def excludes(self, other: "Case") -> bool:
        return any(
            Relation(p.lhs, tree.MIRRORED[p.op], p.rhs) in other.provisos for p in self.provisos
        )

    def to_json(self) -> dict[str, list[str]]:
        return {
            "relations": [*map(to_text, self.relations)],
            "provisos": [*map(to_text, self.provisos)],
        }


@dataclass(frozen=True, repr=False)
class ClosedForm(Result):
    """`relations` bound the unknowns. Together with `provisos`, they imply the conditions.

    `form["m"]` is the bound on m as one SymPy expression. Where a sign is open, these are those of
    the first case that has solutions. `_basis` says how they were found.
    """

    _binding: Binding
    _cases: tuple[Case, ...]
    _basis: tuple[str, ...]
    _symbols: Mapping[str, Any] = field(default_factory=dict)

    @property
    def relations(self) -> tuple[Any, ...]:
        return tuple(map(self._viewed, self._cases[0].relations))

    @property
    def provisos(self) -> tuple[Any, ...]:
        return tuple(map(self._viewed, self._cases[0].provisos))

    def __getitem__(self, name: object) -> Any:
        return self._viewed(self._bound(canonical_name(str(name))))

    def _bound(self, name: str) -> Formula:
        for relation in self._cases[0].relations:
            if relation.args[0] == tree.Variable(name):
                return relation.args[1]
        raise UnknownNameError(f"{name} was not solved for.")

    def _viewed(self, formula: Formula) -> Any:
        """In the caller's own symbols, so that `subs` finds them."""
        import sympy

        theirs = {sympy.Symbol(name): symbol for name, symbol in self._symbols.items()}
        with sympy.evaluate(False):
            return to_sympy(formula).xreplace({k: v for k, v in theirs.items() if k != v})

    @property
    def latex(self) -> str:
        notation, case = self._binding.expansion.notation, self._cases[0]
        rows = [to_latex(formula, notation) for formula in (*case.short, *case.definitions)]
        rows += [r"\text{provided } " + to_latex(each, notation) for each in case.short_provisos]
        return "\\begin{gathered}\n" + " \\\\\n".join(rows) + "\n\\end{gathered}"

    @property
    def notes(self) -> list[str]:
        declared = self._binding.expansion.declared
        names = dict.fromkeys(name for r in self._cases[0].relations for name in tree.variables(r))
        functions = [name for name in names if name in declared and declared[name].parameters]
        as_numbers = f"{listed(functions)}: taken as a fixed number, not as a function."
        return [
            *filter(None, [as_numbers if functions else "", wording.errata_line(self._binding)])
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "answer": {name: to_text(self._bound(name)) for name in self._binding.unknowns},
            **self._cases[0].to_json(),
            "other_cases": [case.to_json() for case in self._cases[1:]],
            "latex": self.latex,
            **wording.provenance(self._binding),
            "notes": self.notes,
        }

    def document(self) -> Document:
        def shown(formula: Formula) -> Any:
            notation = self._binding.expansion.notation
            return maths(formula, notation, to_text(formula, decimals=True))

        body: list[Block] = []
        for case in self._cases:
            first, *others = map(shown, case.short)
            lines = ["where " + shown(definition) for definition in case.definitions]
            lines += ["provided " + shown(proviso) for proviso in case.short_provisos]
            body += [Display("or " + first if body else first), *map(Display, others)]
            body.append(Section("", lines))
        body += [wording.setting_line(self._binding), *self._basis]
        assert isinstance(body[0], Display)
        return Document(body[0], body[1:], [*map(prose, self.notes)])


def closed_form(
    statement: Statement,
    unknowns: Sequence[str],
    given: Given,
    family: Family | None = None,
    reals: Collection[str] = (),
) -> ClosedForm:
    if not unknowns:
        raise InputError("name a variable to solve for, as in --for m.")
    binding = bind(statement, given, family, unknowns, partial=True)
    found = sorted(_cases(binding, reals), key=lambda pair: (-pair[0], len(pair[1].provisos)))
    if not found:
        raise UndecidedError(
            f"no closed form for {listed(binding.unknowns)} was found. "
            "Try --sufficient, or give every value and leave out --symbolic."
        )
    (support, first), *others = found
    cases = (
        first,
        *(case for each, case in others if each is Support.BOUNDARY and case.excludes(first)),
    )
    names = {name for c in binding.parts.conditions for name in c.tree.names} - {*binding.numbers}
    lows = {name: range_of(binding, name, name in reals).low for name in sorted(names)}
    signed = [name for name, low in lows.items() if low is None or low.value < 0]
    which = f"every variable but {listed(signed)}" if signed else "every variable"
    basis = [f"Rearranged by algebra, with {which} taken to be positive."]
    if support is Support.EMPTY:
        basis.append(f"At the values tried, this leaves no {listed(binding.unknowns)} in range.")
    return ClosedForm(binding, cases, tuple(basis))


def _cases(binding: Binding, reals: Collection[str]) -> Iterator[tuple[Support, Case]]:
    """One for each choice of the signs that are open, if the formula as typed bears it out."""
    values = {name: binding.trees[name] for name in binding.numbers}

    def links(formulas: Sequence[Any]) -> list[Relation]:
        filled = (tree.substitute(each.typed, values) for each in formulas)
        return [link for formula in filled for link in tree.relations(formula)]

    conditions = links(binding.parts.conditions)
    sides = links((*binding.parts.on_unknowns, *binding.parts.unchecked))
    names = {name for link in (*conditions, *sides) for name in link.names}
    ranges = {name: range_of(binding, name, name in reals) for name in names}
    hypotheses = [s for s in sides if s.op != "==" and s.names.isdisjoint(binding.unknowns)]
    unaided = Facts(
        binding,
        {name: range_of(binding, name, name in reals, narrowed=False) for name in names},
        (),
    )
    stated = [side for side in sides if not unaided.is_in_range(side)]
    flips: list[tuple[int, ...]] = [()]
    for flipped in islice(flips, _MOST_CASES):
        facts = Facts(binding, ranges, hypotheses, flipped)
        with suppress(NoClosedForm):
            yield _case(binding, conditions, stated, facts)
        flips += [(*flipped, n) for n in range(max(flipped, default=-1) + 1, len(facts.open_signs))]


def _case(
    binding: Binding, waiting: list[Relation], stated: list[Relation], facts: Facts
) -> tuple[Support, Case]:
    relations: list[Relation] = []
    solved = []
    # Last unknown first: it takes every condition that mentions it, as m does in --for n,m.
    for unknown in reversed(binding.unknowns):
        own = [link for link in waiting if unknown in link.names]
        waiting = [link for link in waiting if unknown not in link.names]
        refuse_hidden(binding, unknown, own)
        if not own or any(link.op in ("==", "!=") for link in own):
            raise NoClosedForm
        limits = [
            limit
            for link in own
            for limit in Isolator(unknown, facts, "=" not in link.op).limits(
                *map(tree.cancel_log_exp, tree.ordered_sides(link))
            )
        ]
        relations[:0] = (found := _relations(unknown, limits))
        solved.append((unknown, own, [*map(facts.in_full, found)]))
    for link in waiting:
        facts.assume(link)
    support = min(support_for(*each, facts) for each in solved)
    used = {name for relation in relations for name in relation.names}
    names = tuple((name, value) for name, value in facts.names.items() if name in used)
    return support, Case(tuple(relations), tuple(dict.fromkeys([*facts.provisos, *stated])), names)


def refuse_hidden(binding: Binding, unknown: str, conditions: list[Relation]) -> None:
    for name, ignored in binding.expansion.ignores.items():
        if unknown in ignored and any(name in condition.names for condition in conditions):
            raise InputError(
                f"cannot solve for {unknown}: {name} changes with it, and has no formula. "
                f"Give {name}, or name a family."
            )


def _relations(unknown: str, limits: list[Limit]) -> list[Relation]:
    relations = []
    for is_lower, extreme, sign in ((True, "max", ">"), (False, "min", "<")):
        if own := [limit for limit in limits if limit.is_lower == is_lower]:
            bound = tree.call(extreme, *dict.fromkeys(limit.formula for limit in own))
            is_strict = any(limit.is_strict for limit in own)
            relations.append(
                Relation(tree.Variable(unknown), sign if is_strict else sign + "=", bound)
            )
    if not relations:
        raise NoClosedForm
    return relations
