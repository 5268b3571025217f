"""What the plain and the typeset reader share: words, limits, and the doubts about a letter."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from boundcalc._formula import functions, tree
from boundcalc._formula.letters import is_letter
from boundcalc._formula.tree import BinderKind, Formula, Opaque, Position, Variable
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import AmbiguousFormulaError, FormulaError, LimitError

MAX_LENGTH = 20_000
MAX_BRACKETS = 50
MAX_DEPTH = 120

CONSTANTS = {"e": tree.E, "pi": tree.PI}
SYNONYMS = {"ln": "log", "ceiling": "ceil", "Max": "max", "Min": "min", "Abs": "abs"}
SYNONYMS |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan", "Gamma": "gamma_fn"}
INVERSES = {"Phi": "Phi_inv", "erf": "erfinv", "kl": "kl_inv"}
BINDERS: dict[str, BinderKind] = {kind: kind for kind in get_args(BinderKind)} | {"prod": "product"}
ORDERS = {"O": ("<~",), "Omega": (">~",), "Theta": ("<~", ">~")}
RESERVED = frozenset(
    {"log", "ln", "log2", "log10", "exp", "sqrt", "abs", "floor", "ceil", "min", "max"}
    | {"erf", "erfc", "cosh", "sinh", "tanh", "factorial", "binomial"}
)
"""These cannot name a variable. Any other function's name is special only before a bracket."""

_INFINITE = {
    sign * Variable(name): sign * tree.INFINITY
    for name in ("oo", "inf", "infty", "infinity")
    for sign in (1, -1)
}
_SHORT_WORDS = {"min", "max", "inf", "sup", "opt", "out", "hat", "bar", "to", "eps", "eta", "tau"}
_SHORT_WORDS |= {"mu", "nu", "xi", "pi", "phi", "psi", "rho", "chi"}
# Names whose nearest spelling is another function altogether.
_FALSE_FRIENDS = {
    **dict.fromkeys(("lg", "lb", "ld"), " Write log2 or log10; log is the natural logarithm."),
    "gamma": " Write gamma_fn for the gamma function, or gamma*(...) for a product.",
    "o": " For a small o, write a bound with --limit.",
    "log1p": " Write log(1 + x).",
    "expm1": " Write exp(x) - 1.",
}


def is_latex(text: str) -> bool:
    return "\\" in text or "$" in text


def is_typeset(text: str) -> bool:
    """Whether the text is far enough from the plain language that its reading is worth showing."""
    return is_latex(text) or not text.isascii()


def too_long() -> LimitError:
    return LimitError(
        f"the formula, written out, is longer than the limit of {MAX_LENGTH:,} characters."
    )


def too_deep() -> LimitError:
    return LimitError(
        f"the formula is nested past the limit of {MAX_BRACKETS} brackets or {MAX_DEPTH} levels."
    )


def check_size(formula: Formula) -> None:
    """A part that is shared counts each time it is used, but is visited once a level."""
    level, leaves = Counter({formula: 1}), 0
    for _ in range(MAX_DEPTH):
        below: Counter[Formula] = Counter()
        for part, uses in level.items():
            leaves += 0 if part.args else uses
            for argument in part.args:
                below[argument] += uses
        if leaves > MAX_LENGTH:
            raise too_long()
        if not below:
            return
        level = below
    raise too_deep()


class Doubt(NamedTuple):
    """A reading that is right only if `letter` is a number."""

    letter: str
    message: str
    yields_to_value: bool = True
    """If not, it must stand alone in this very formula: C=100 may well be the value of C(r)."""


@dataclass
class Scope:
    """The functions that a text may call, and what its letters have shown of themselves."""

    symbolic: Collection[str] = ()
    alone: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    doubts: list[Doubt] = field(default_factory=list)
    glyphs: dict[str, str] = field(default_factory=dict)

    def is_function(self, name: str) -> bool:
        return any(
            name in names for names in (self.symbolic, functions.NAMES, SYNONYMS, BINDERS, ORDERS)
        )

    def call(self, name: str, arguments: Sequence[Formula]) -> Formula:
        if name in self.symbolic and name not in RESERVED:
            return tree.Applied(name, *arguments)
        if not self.is_function(name):
            raise FormulaError(self.no_function(name))
        if name in BINDERS:
            return _binder(name, arguments)
        if is_letter(name):
            self.called.add(name)
        if name in ORDERS and not arguments[1:]:
            return Opaque(name, *arguments)
        if SYNONYMS.get(name, name) not in functions.NAMES:
            raise FormulaError(self.no_function(name))
        return functions.apply(SYNONYMS.get(name, name), arguments)

    def no_function(self, name: str) -> str:
        hint = "" if is_letter(name) else did_you_mean(name, [*functions.NAMES, *self.symbolic])
        fix = _FALSE_FRIENDS.get(name, hint) or f" For a product, write {clipped(name)}*(...)."
        return f"there is no function {clipped(name)}.{fix}"

    def variable(self, name: str, glyph: str, position: Position) -> Formula:
        """`glyph` is the font and the form of its letters, which the name does not keep."""
        if self.glyphs.setdefault(name, glyph) != glyph:
            raise two_forms(name)
        return CONSTANTS.get(name) or tree.Variable(name).at(position)

    def chain(self, sides: Sequence[Formula], signs: Sequence[tuple[str, Position]]) -> Formula:
        links = zip(sides, signs, sides[1:], strict=False)
        return tree.all_of(
            relation.at(position)
            for left, (sign, position), right in links
            for relation in _relations(left, sign, right)
        )


def _relations(left: Formula, sign: str, right: Formula) -> list[tree.Relation]:
    """One link. A last term such as O(g) makes it an order."""
    sign = "==" if sign in ("=", ":=") else sign
    if sign == r"\asymp":
        return [tree.Relation(left, order, right) for order in ORDERS["Theta"]]
    *others, last = tree.terms_of(right)
    order = -last if tree.is_negated(last) else last
    if not isinstance(order, Opaque):
        return [tree.Relation(left, sign, right)]
    rest, signs = tree.add(*others), ORDERS[order.text]
    gap = left - rest if order is last else rest - left
    way = sign if order is last else tree.MIRRORED[sign]
    if sign == "==" and others and order.text == "O":
        gap = tree.call("abs", left - rest)
    elif sign != "==" and signs != (way[0] + "~",):
        return [tree.Relation(left, sign, right)]
    return [tree.Relation(gap, each, order.args[0]) for each in signs]


def _binder(name: str, arguments: Sequence[Formula]) -> Formula:
    if len(arguments) != 4 or not isinstance(arguments[1], Variable):
        raise FormulaError(
            f"{name} takes a formula, its variable and two ends, as in {name}(1/i^2, i, 1, n)."
        )
    body, index = arguments[0], arguments[1].name
    refuse_indexed(body, index)
    low, high = (_INFINITE.get(end, end) for end in arguments[2:])
    return tree.Binder(BINDERS[name], body, index, low, high)


def refuse_indexed(body: Formula, index: str) -> None:
    for name in sorted(body.names):
        scripts = name.split("_")[1:]
        # A short subscript, as in p_ij and eta_2t, runs its indices together.
        runs = (re.findall("[A-Za-z]", script) for script in scripts if script not in _SHORT_WORDS)
        if index in scripts or any(index in letters for letters in runs if len(letters) < 4):
            raise FormulaError(
                f"{clipped(name)} is one number, and does not change with {index}. "
                f"Write it as a formula in {index}, or define it with --let."
            )


def check_places(formula: Formula) -> None:
    """Infinity stands only at a binder's end, and an order has gone into its relation."""
    if formula == tree.INFINITY:
        raise FormulaError(
            r"\infty is not supported but as the end of a range. Leave out a bound at infinity."
        )
    if isinstance(formula, Opaque):
        raise FormulaError(
            f"{formula.text}(...) is read only at the end of a relation, as in f = O(g), "
            "f <= h + O(g) or f >= Omega(g)."
        )
    for at, part in enumerate(formula.args):
        if not (at and isinstance(formula, tree.Binder) and part in _INFINITE.values()):
            check_places(part)


def two_forms(name: str) -> AmbiguousFormulaError:
    shown = clipped(name)
    return AmbiguousFormulaError(
        f"{shown} stands in two fonts or forms, which is ambiguous: write {shown} both times for "
        f"one variable, or {shown} and {shown}_2 for two."
    )


INCREMENT = Doubt(
    "Delta",
    r"\Delta before a letter is ambiguous: write \Delta \cdot x for a product, "
    "or give the increment a name of its own.",
)
TRANSPOSE = Doubt(
    "T",
    "'^T' is ambiguous: give T a value or a hypothesis for a power, "
    "or give the product with a transpose a name of its own.",
)


def equation_number(label: str) -> AmbiguousFormulaError:
    return AmbiguousFormulaError(
        f"the last '{clipped(label)}' is ambiguous: put * before a factor, "
        "or leave out an equation's number."
    )


def missing_operator(beside: str) -> FormulaError:
    is_condition = beside in ("for", "if", "when", "whenever", "where", "with", "provided")
    fix = (
        "Give the conditions separately, as with --where"
        if is_condition
        else "Write * for a product"
    )
    return FormulaError(f"an operator is missing beside '{clipped(beside)}'. {fix}.")


def unmatched(text: str, bracket: str, offset: int, closer: str = "") -> FormulaError:
    """An opening bracket without its `closer`, or else a closing one too many."""
    fault = f"is never closed, so '{closer}' is missing" if closer else "closes nothing"
    near = text[offset:] if closer else text[max(offset - 20, 0) : offset + len(bracket)]
    return FormulaError(
        f"the brackets do not match: '{bracket}' at character {offset + 1} {fault}, "
        f"in '{clipped(near, 30)}'."
    )
