"""Results as immutable data. Solving, printing, deriving and auditing all read these objects.

Formulas may be given as text or as SymPy expressions. They are held as SymPy expressions.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, FormulaLike, as_formula, parse, to_text
from boundcalc._model.source import Source
from boundcalc._model.variable import Variable
from boundcalc._words import clipped
from boundcalc.errors import FormulaError

Form = Literal["sound", "printed", "repaired"]


@dataclass(frozen=True)
class Erratum:
    """A fault in print. `id` is its heading in docs/errata.md."""

    id: str
    summary: str


@dataclass(frozen=True)
class Condition:
    """A relation, written with the quantity that it bounds on the left, and its printed label."""

    formula: Formula
    label: str = ""

    @property
    def bound(self) -> Formula:
        """The right-hand side."""
        return tree.relations(self.formula)[-1].rhs

    def __str__(self) -> str:
        return f"{self.label} {to_text(self.formula, decimals=True)}".strip()


@dataclass(frozen=True)
class Definition:
    """What `name` stands for unless a value is given, and the conditions under which it does.

    An `identity` must hold even when `name` is given, as the count of weights must match the
    layer sizes. Other definitions are defaults. `side` restricts it to upper or to lower bounds.
    """

    name: str
    formula: Formula
    assumes: Sequence[Formula] = ()
    identity: bool = False
    side: Literal["upper", "lower", "both"] = "both"
    errata: Sequence[Erratum] = ()


@dataclass(frozen=True, eq=False)
class Family:
    """A kind of hypothesis space, which fills in capacities and growth functions."""

    name: str
    title: str = ""
    notation: Sequence[Variable] = ()
    definitions: Sequence[Definition] = ()

    def __post_init__(self) -> None:
        definitions = _read_definitions(self.definitions, _function_names(self.notation))
        _freeze(self, notation=tuple(self.notation), definitions=definitions)


@dataclass(frozen=True, eq=False)
class Statement:
    """A result: given `hypotheses` and `assumes`, if `requires` holds then so does `concludes`.

    hypotheses    what is assumed, in words
    assumes       printed side conditions
    guards        side conditions that print omits but the formula needs; `solve` enforces them
    requires      conditions on sample sizes and accuracy
    concludes     the inequalities that follow, in the `sense` that is given in words
    orders        bounds that the source gives only inside O(.)
    notation      the variables on offer; of two with one name, the later counts
    side          "upper" if it says what suffices, "lower" if it says what is needed
    status        whether the printed statement holds, fails, or is only cited
    repaired      the statement with its errata mended, where that differs

    Entries of `requires`, `concludes` and `orders` are held as `Condition`s.
    `solve` and `evaluate` work on `requires`, or on `concludes` where nothing is required.
    """

    id: str
    title: str = ""
    source: Source | None = None
    notation: Sequence[Variable] = ()
    hypotheses: Sequence[str] = ()
    assumes: Sequence[Formula] = ()
    guards: Sequence[Formula] = ()
    requires: Sequence[Formula] = ()
    sense: str = ""
    concludes: Sequence[Formula] = ()
    orders: Sequence[Formula] = ()
    definitions: Sequence[Definition] = ()
    family: Family | None = None
    side: Literal["upper", "lower"] = "upper"
    follows_from: Sequence[str] = ()
    remarks: Sequence[str] = ()
    status: Literal["holds", "fails", "cited"] = "holds"
    errata: Sequence[Erratum] = ()
    repaired: "Statement | None" = None
    is_repair: bool = False
    _mends: tuple[Condition, ...] | None = None

    def __post_init__(self) -> None:
        functions = _function_names(self.notation)
        for name in ("assumes", "guards"):
            formulas = (_read_condition(item, functions) for item in _each(getattr(self, name)))
            _freeze(self, **{name: tuple(formulas)})
        for name in ("requires", "concludes", "orders"):
            _freeze(self, **{name: _read_conditions(getattr(self, name), functions)})
        for name in ("notation", "hypotheses", "follows_from", "remarks", "errata"):
            _freeze(self, **{name: _each(getattr(self, name))})
        _freeze(self, definitions=_read_definitions(self.definitions, functions))

    @property
    def name(self) -> str:
        """As a reader would call it: "Theorem 4", or "Theorem 4 (repaired)"."""
        return (self.source.place if self.source else self.id) + " (repaired)" * self.is_repair

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The relations that `solve` and `evaluate` work on."""
        return tuple(self.requires or self.concludes)

    @cached_property
    def variables(self) -> Mapping[str, Variable]:
        """The declared variables that occur in the statement, in order of appearance."""
        declared = {variable.name: variable for variable in self.notation}
        formulas = [c.formula for c in (*self.requires, *self.concludes, *self.orders)]
        names = [n for f in (*formulas, *self.assumes, *self.guards) for n in tree.variables(f)]
        defined = {definition.name: definition.formula for definition in self.definitions}
        for name in names:
            if name in defined:
                names += tree.variables(defined.pop(name))
        return MappingProxyType({name: declared[name] for name in names if name in declared})

    def with_repair(self, **changes: Any) -> "Statement":
        """This statement, with a repaired form beside it that differs by `changes`."""
        mended = replace(self, **{"status": "holds", "is_repair": True, **changes})
        return replace(self, repaired=replace(mended, _mends=(*self.requires, *self.concludes)))

    def taken(self, form: Form) -> "Statement":
        """As printed, as repaired, or "sound": repaired only if print is false."""
        if self.repaired is None or form == "printed":
            return self
        # After `replace` has changed the formulas, the repair is that of another statement.
        is_mended = self.repaired._mends in (None, (*self.requires, *self.concludes))
        return (
            self.repaired if form == "repaired" or (self.status == "fails" and is_mended) else self
        )

    def __repr__(self) -> str:
        return f"<Statement {self.id}{' (repaired)' * self.is_repair}: {self.title}>"

    def __str__(self) -> str:
        from boundcalc._model.display import statement_text

        return statement_text(self)

    def to_latex(self) -> str:
        """A paragraph for a document that loads amsmath and amssymb."""
        from boundcalc._model.display import statement_latex

        return statement_latex(self)

    def to_json(self) -> dict[str, Any]:
        from boundcalc._model.display import statement_json

        return statement_json(self)

    def _repr_markdown_(self) -> str:
        from boundcalc._model.display import statement_markdown

        return statement_markdown(self)


def _freeze(instance: object, **fields: object) -> None:
    for name, value in fields.items():
        object.__setattr__(instance, name, value)


def _each(items: Any) -> tuple[Any, ...]:
    """A lone item is a list of one, so that a string is never read letter by letter."""
    return tuple(items) if isinstance(items, Iterable) and not isinstance(items, str) else (items,)


def _function_names(notation: Iterable[Variable]) -> set[str]:
    return {variable.name for variable in notation if variable.parameters}


def _read(source: FormulaLike, functions: Collection[str]) -> Formula:
    return parse(source, functions) if isinstance(source, str) else as_formula(source)


def _read_condition(source: FormulaLike, functions: Collection[str]) -> Formula:
    formula = _read(source, functions)
    if not tree.is_condition(formula):
        raise FormulaError(
            f"'{clipped(to_text(formula))}' is not an inequality. Compare it with >= or <=."
        )
    return formula


def _read_conditions(items: Any, functions: Collection[str]) -> tuple[Condition, ...]:
    conditions = (item if isinstance(item, Condition) else Condition(item) for item in _each(items))
    return tuple(replace(c, formula=_read_condition(c.formula, functions)) for c in conditions)


def _read_definitions(
    definitions: Iterable[Definition], functions: Collection[str]
) -> tuple[Definition, ...]:
    return tuple(
        replace(
            definition,
            formula=_read(definition.formula, functions),
            assumes=tuple(_read_condition(a, functions) for a in _each(definition.assumes)),
            errata=tuple(definition.errata),
        )
        for definition in definitions
    )
