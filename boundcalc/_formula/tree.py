"""The formula tree: its kinds of node, and how one is built and walked.

Nothing is evaluated or reordered: x/x keeps its gap at 0, and 9^9^9 stays small.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from boundcalc.errors import FormulaError

BinderKind: TypeAlias = Literal["sum", "product", "integral", "inf", "sup", "min_over", "max_over"]
Operand: TypeAlias = "Formula | int | Fraction"

OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
MIRRORED = {"<": ">", "<=": ">=", "<~": ">~", "==": "==", "!=": "!="}
MIRRORED |= {after: before for before, after in MIRRORED.items()}
SIGNS_THAT_SATISFY = {
    ">=": (0, 1),
    ">": (1,),
    "<=": (-1, 0),
    "<": (-1,),
    "==": (0,),
    "!=": (-1, 1),
}
_NO_NAMES: frozenset[str] = frozenset()


class Position(NamedTuple):
    """Where a part was written. Lines and columns count from 1."""

    file: str = ""
    line: int = 1
    column: int = 1


class Formula:
    """A node, which is never changed. Equality is that of shape, wherever it was written.

    `op` tells the kinds apart: number, name, e, pi, oo, add, mul, pow, applied, opaque, and, or;
    or a function's name, a binder's kind or a relation's sign. `names` are the free variables.
    """

    __slots__ = ("_hash", "_label", "args", "compiled", "names", "op", "position")

    def __init__(self, op: str, label: Hashable, args: tuple[Formula, ...]) -> None:
        self.op = op
        self.args = args
        self.names: frozenset[str] = _NO_NAMES.union(*[arg.names for arg in args])
        self.position: Position | None = None
        self.compiled: Callable[[Any], Any] | None = None  # the point evaluator's cache
        self._label = label
        self._hash = hash((op, label, args))

    def _fields(self) -> tuple[Any, ...]:
        """What the constructor takes."""
        return self.args

    def at(self, position: Position | None) -> Self:
        placed = type(self)(*self._fields())
        placed.position = position
        return placed

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._fields(), (None, {"position": self.position})

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Formula)
            and self._hash == other._hash
            and (self.op, self._label, self.args) == (other.op, other._label, other.args)
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._fields()))})"

    def __add__(self, other: Operand) -> Formula:
        return add(self, other)

    def __radd__(self, other: Operand) -> Formula:
        return add(other, self)

    def __sub__(self, other: Operand) -> Formula:
        return sub(self, other)

    def __rsub__(self, other: Operand) -> Formula:
        return sub(other, self)

    def __mul__(self, other: Operand) -> Formula:
        return mul(self, other)

    def __rmul__(self, other: Operand) -> Formula:
        return mul(other, self)

    def __truediv__(self, other: Operand) -> Formula:
        return div(self, other)

    def __rtruediv__(self, other: Operand) -> Formula:
        return div(other, self)

    def __pow__(self, other: Operand) -> Formula:
        return power(self, other)

    def __rpow__(self, other: Operand) -> Formula:
        return power(other, self)

    def __neg__(self) -> Formula:
        return neg(self)

    def __lt__(self, other: Operand) -> Relation:
        return Relation(self, "<", other)

    def __le__(self, other: Operand) -> Relation:
        return Relation(self, "<=", other)

    def __gt__(self, other: Operand) -> Relation:
        return Relation(self, ">", other)

    def __ge__(self, other: Operand) -> Relation:
        return Relation(self, ">=", other)


class Number(Formula):
    """The rational p/q, in lowest terms."""

    __slots__ = ("p", "q", "value")
    __match_args__ = ("value",)

    def __init__(self, top: int | Fraction, bottom: int = 1) -> None:
        self.value = Fraction(top) if bottom == 1 else Fraction(top, bottom)
        self.p, self.q = self.value.numerator, self.value.denominator
        super().__init__("number", (self.p, self.q), ())

    def _fields(self) -> tuple[Any, ...]:
        return self.p, self.q


class Constant(Formula):
    """e, pi, or oo, which stands only at a binder's end or as a limit."""

    __slots__ = ()

    def __init__(self, name: Literal["e", "pi", "oo"]) -> None:
        super().__init__(name, None, ())

    def _fields(self) -> tuple[Any, ...]:
        return (self.op,)


class Variable(Formula):
    __slots__ = ("name",)
    __match_args__ = ("name",)

    def __init__(self, name: str) -> None:
        super().__init__("name", name, ())
        self.name = name
        self.names = frozenset([name])

    def _fields(self) -> tuple[Any, ...]:
        return (self.name,)


class Add(Formula):
    __slots__ = ()
    __match_args__ = ("args",)

    def __init__(self, *terms: Formula) -> None:
        super().__init__("add", None, terms)


class Mul(Formula):
    __slots__ = ()
    __match_args__ = ("args",)

    def __init__(self, *factors: Formula) -> None:
        super().__init__("mul", None, factors)


class Power(Formula):
    """Also a divisor (the exponent is -1) and a square root (1/2)."""

    __slots__ = ("base", "exponent")
    __match_args__ = ("base", "exponent")

    def __init__(self, base: Formula, exponent: Formula) -> None:
        super().__init__("pow", None, (base, exponent))
        self.base, self.exponent = base, exponent


class Call(Formula):
    """The value of the function that the table lists under `op`."""

    __slots__ = ()
    __match_args__ = ("op", "args")

    def __init__(self, name: str, *arguments: Formula) -> None:
        super().__init__(name, None, arguments)

    def _fields(self) -> tuple[Any, ...]:
        return self.op, *self.args


class Applied(Formula):
    """The value of a function that has only a name so far, such as a capacity C(r)."""

    __slots__ = ("name",)
    __match_args__ = ("name", "args")

    def __init__(self, name: str, *arguments: Formula) -> None:
        super().__init__("applied", name, arguments)
        self.name = name

    def _fields(self) -> tuple[Any, ...]:
        return self.name, *self.args


class Binder(Formula):
    """`body` as `index` runs from `low` to `high`. The index is bound in the body alone.

    It takes whole values in a sum, a product, min_over and max_over, and otherwise every real
    value strictly between the ends.
    """

    __slots__ = ("body", "high", "index", "kind", "low")
    __match_args__ = ("kind", "body", "index", "low", "high")

    def __init__(
        self, kind: BinderKind, body: Formula, index: str, low: Formula, high: Formula
    ) -> None:
        super().__init__(kind, index, (body, low, high))
        self.kind, self.body, self.index, self.low, self.high = kind, body, index, low, high
        self.names = (body.names - {index}) | low.names | high.names

    @property
    def is_discrete(self) -> bool:
        return self.kind not in ("integral", "inf", "sup")

    def _fields(self) -> tuple[Any, ...]:
        return self.kind, self.body, self.index, self.low, self.high


class Opaque(Formula):
    """A quantity that is not understood, such as an expectation, with the parts that are.

    `text` is LaTeX, in which #1, #2 stand for the parts. Equal text on equal parts is one quantity.
    """

    __slots__ = ("text",)
    __match_args__ = ("text", "args")

    def __init__(self, text: str, *parts: Formula) -> None:
        super().__init__("opaque", text, parts)
        self.text = text

    def _fields(self) -> tuple[Any, ...]:
        return self.text, *self.args


class Relation(Formula):
    """`op` is <, <=, >, >=, ==, !=, or an order: <~ or >~."""

    __slots__ = ("lhs", "rhs")
    __match_args__ = ("lhs", "op", "rhs")

    def __init__(self, lhs: Operand, op: str, rhs: Operand) -> None:
        self.lhs, self.rhs = lifted(lhs), lifted(rhs)
        super().__init__(op, None, (self.lhs, self.rhs))

    def _fields(self) -> tuple[Any, ...]:
        return self.lhs, self.op, self.rhs

    def __bool__(self) -> bool:
        raise TypeError("a relation is a formula, and only an evaluator can say if it holds")


class All(Formula):
    __slots__ = ()
    __match_args__ = ("args",)

    def __init__(self, *conditions: Formula) -> None:
        super().__init__("and", None, conditions)


class AnyOf(Formula):
    __slots__ = ()
    __match_args__ = ("args",)

    def __init__(self, *conditions: Formula) -> None:
        super().__init__("or", None, conditions)


ZERO, ONE, MINUS_ONE, TWO, HALF = Number(0), Number(1), Number(-1), Number(2), Number(1, 2)
E, PI, INFINITY = Constant("e"), Constant("pi"), Constant("oo")
MINUS_INFINITY = Mul(MINUS_ONE, INFINITY)


def lifted(operand: Operand) -> Formula:
    return operand if isinstance(operand, Formula) else Number(operand)


def terms_of(formula: Formula) -> tuple[Formula, ...]:
    return formula.args if formula.op == "add" else (formula,)


def factors_of(formula: Formula) -> tuple[Formula, ...]:
    return formula.args if formula.op == "mul" else (formula,)


def divisor_of(formula: Formula) -> Formula | None:
    """x, if the formula is 1/x."""
    return formula.base if isinstance(formula, Power) and formula.exponent == MINUS_ONE else None


def add(*terms: Operand) -> Formula:
    flat = [part for term in terms for part in terms_of(lifted(term)) if part != ZERO]
    return Add(*flat) if flat[1:] else flat[0] if flat else ZERO


def mul(*factors: Operand) -> Formula:
    """A flat product, with its sign in front and a leading 3/4 read as one number."""
    sign, flat = 1, []
    for part in (part for factor in factors for part in factors_of(lifted(factor))):
        if isinstance(part, Number) and part.p < 0:
            sign, part = -sign, Number(-part.value)
        if part != ONE:
            flat.append(part)
    front = ONE
    if flat and isinstance(flat[0], Number):
        front, flat = flat[0], flat[1:]
    divisor = divisor_of(flat[0]) if flat and front.q == 1 else None
    if isinstance(divisor, Number) and divisor.q == 1 and divisor.p:
        front, flat = Number(front.p, divisor.p), flat[1:]
    front = front if sign > 0 else Number(-front.value)
    flat = flat if flat and front == ONE else [front, *flat]
    return Mul(*flat) if flat[1:] else flat[0]


def power(base: Operand, exponent: Operand) -> Formula:
    base, exponent = lifted(base), lifted(exponent)
    if exponent == ONE:
        return base
    return Call("exp", exponent) if base == E else Power(base, exponent)


def neg(formula: Operand) -> Formula:
    return mul(MINUS_ONE, formula)


def sub(left: Operand, right: Operand) -> Formula:
    return add(left, *map(neg, terms_of(lifted(right))))


def reciprocal(formula: Operand) -> Formula:
    return ONE if lifted(formula) == ONE else Power(lifted(formula), MINUS_ONE)


def div(top: Operand, bottom: Operand) -> Formula:
    return mul(top, reciprocal(bottom))


def call(name: str, *arguments: Operand) -> Formula:
    """A function of the table, as it stands. The least or greatest of one thing is that thing."""
    if name in ("min", "max") and len(arguments) == 1:
        return lifted(arguments[0])
    return Call(name, *map(lifted, arguments))


def log(argument: Operand) -> Formula:
    return call("log", argument)


def exp(argument: Operand) -> Formula:
    return call("exp", argument)


def sqrt(argument: Operand) -> Formula:
    return power(argument, HALF)


def equal(left: Operand, right: Operand) -> Relation:
    return Relation(left, "==", right)


def whole(formula: Formula) -> Relation:
    """The condition that a value is a whole number."""
    return equal(formula, call("floor", formula))


def all_of(conditions: Iterable[Formula]) -> Formula:
    parts = [part for condition in conditions for part in conjuncts(condition)]
    return parts[0] if len(parts) == 1 else All(*parts)


def conjuncts(condition: Formula) -> tuple[Formula, ...]:
    return condition.args if isinstance(condition, All) else (condition,)


def relations(condition: Formula) -> tuple[Relation, ...]:
    """The links of a chain such as 0 < x <= 1."""
    links = tuple(part for part in conjuncts(condition) if isinstance(part, Relation))
    if len(links) < len(conjuncts(condition)):
        raise FormulaError("expected an inequality, such as 'x > 0'.")
    return links


def is_condition(formula: Formula) -> bool:
    return isinstance(formula, Relation | All | AnyOf)


def is_endless(binder: Binder) -> bool:
    return binder.low == MINUS_INFINITY or binder.high == INFINITY


def is_reciprocal(formula: Formula) -> bool:
    return divisor_of(formula) is not None


def is_negated(formula: Formula) -> bool:
    """Whether the formula is written with a minus sign in front."""
    front = factors_of(formula)[0]
    return isinstance(front, Number) and front.p < 0


def ordered_sides(relation: Relation) -> tuple[Formula, Formula]:
    """The larger side of an inequality, then the smaller."""
    return (relation.rhs, relation.lhs) if "<" in relation.op else (relation.lhs, relation.rhs)


def opposite(relation: Relation) -> Relation:
    return Relation(relation.lhs, OPPOSITE[relation.op], relation.rhs)


def rebuild(formula: Formula, arguments: Sequence[Formula]) -> Formula:
    """The same operation on other arguments."""
    match formula:
        case Add():
            return add(*arguments)
        case Mul():
            return mul(*arguments)
        case Power():
            stays_divisor = is_reciprocal(formula) and arguments[1] == MINUS_ONE
            return reciprocal(arguments[0]) if stays_divisor else power(*arguments)
        case Call(name):
            return call(name, *arguments)
        case Applied(label) | Opaque(label):
            return type(formula)(label, *arguments).at(formula.position)
        case Binder(kind, _, index):
            return Binder(kind, arguments[0], index, *arguments[1:])
        case Relation(_, sign):
            return Relation(arguments[0], sign, arguments[1]).at(formula.position)
        case All():
            return all_of(arguments)
        case AnyOf():
            return AnyOf(*arguments)
    return formula


def walk(formula: Formula, *, into_binders: bool = True) -> Iterator[Formula]:
    """Every part of the formula, inner parts first. A binder's body has its index free."""
    skips_body = isinstance(formula, Binder) and not into_binders
    for argument in formula.args[skips_body:]:
        yield from walk(argument, into_binders=into_binders)
    yield formula


@lru_cache(maxsize=4096)
def has_binder(formula: Formula) -> bool:
    return any(isinstance(part, Binder) for part in walk(formula))


def name_of(formula: Formula) -> str | None:
    """The name of a variable, or of a symbolic function such as C(r)."""
    return formula.name if isinstance(formula, Variable | Applied) else None


@lru_cache(maxsize=8192)
def variables(formula: Formula) -> tuple[str, ...]:
    """The names of free variables and symbolic functions, in order of appearance."""
    inner = [variables(argument) for argument in formula.args]
    if isinstance(formula, Binder):
        inner[0] = tuple(name for name in inner[0] if name != formula.index)
    names = [name for group in inner for name in group]
    return tuple(dict.fromkeys(filter(None, [*names, name_of(formula)])))


def fresh_name(stem: str, taken: Collection[str]) -> str:
    names = (f"{stem}_{number}" if number else stem for number in count())
    return next(name for name in names if name not in taken)


def transform(formula: Formula, rule: Callable[[Formula], Formula]) -> Formula:
    """Apply `rule` to every part, inner parts first.

    It enters binders, so the rule must bring in no variable, and rely on no fact about one.
    """
    return rule(_with_arguments(formula, [transform(part, rule) for part in formula.args]))


def substitute(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    """Replace free variables, all at once. An index is renamed where it would capture one."""
    if formula.names.isdisjoint(values):
        return formula
    if isinstance(formula, Variable):
        return values[formula.name]
    if isinstance(formula, Binder):
        inside = {name: values[name] for name in formula.body.names & values.keys()}
        inside.pop(formula.index, None)
        taken = (formula.body.names - {formula.index}).union(*(v.names for v in inside.values()))
        index = fresh_name(formula.index, taken)
        body = substitute(formula.body, inside | {formula.index: Variable(index)})
        low, high = (substitute(end, values) for end in (formula.low, formula.high))
        return Binder(formula.kind, body, index, low, high)
    return _with_arguments(formula, [substitute(part, values) for part in formula.args])


def _with_arguments(formula: Formula, arguments: list[Formula]) -> Formula:
    unchanged = all(old is new for old, new in zip(formula.args, arguments, strict=True))
    return formula if unchanged else rebuild(formula, arguments)


def cancel_log_exp(formula: Formula) -> Formula:
    """Rewrite log(a*exp(u)) as log(a) + u, which is defined in the same places."""

    def rule(part: Formula) -> Formula:
        factors = factors_of(part.args[0]) if part.op == "log" else ()
        exponents = [factor.args[0] for factor in factors if factor.op == "exp"]
        rest = [factor for factor in factors if factor.op != "exp"]
        return add(*([log(mul(*rest))] if rest else []), *exponents) if exponents else part

    return transform(formula, rule)


def expanded_log(formula: Formula) -> Formula:
    """log(formula) as a sum over its factors. Wherever the sum is defined, the two are equal."""
    match formula:
        case Constant() if formula == E:
            return ONE
        case Call("exp", (exponent,)):
            return exponent
        case Mul(factors):
            return add(*map(expanded_log, factors))
        case Power(base, exponent):
            return mul(exponent, expanded_log(base))
    return log(formula)
