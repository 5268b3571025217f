"""The parts of a paper's formulas that are no scalar arithmetic. Equal parts are one quantity.

A letter is a `Variable` whose name is its LaTeX.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

from boundcalc._formula import tree
from boundcalc._formula.latex import to_latex
from boundcalc._formula.tree import Formula, Opaque, Variable

_Kind = TypeVar("_Kind", bound=Formula)

CACHE_SIZE = 1 << 15


class Raw(Opaque):
    """Text that is not taken apart. Its parts are its letters."""


class Dots(Opaque):
    """The terms or factors that dots leave out."""


class Indexed(Opaque):
    """The first part, with subscripts or superscripts."""


class Value(Opaque):
    """The first part, applied to the others."""


class Tensor(Opaque):
    """Its one part is a vector or a matrix."""


class Transposed(Opaque):
    pass


class Word(Opaque):
    """A product whose factors may not commute."""


class Norm(Opaque):
    """Of the first part. The second says which norm."""


class Inner(Opaque):
    pass


class Chance(Opaque):
    """The probability or the indicator of the first part."""


class Order(Opaque):
    """A term such as O(g)."""


class Span(Opaque):
    """What an operator runs over: a description, and then the indices."""


class Between(Opaque):
    """What an operator runs over: an index and its two ends."""


class Operator(Opaque):
    """A sum, an expectation or their like: its body, its span, and a measure or a condition."""

    @property
    def kind(self) -> str:
        return _KINDS[self.text]

    @property
    def body(self) -> Formula:
        return self.args[0]

    @property
    def span(self) -> Formula:
        return self.args[1]

    @property
    def indices(self) -> tuple[Formula, ...]:
        return self.span.args[:1] if isinstance(self.span, Between) else self.span.args[1:]

    @property
    def shape(self) -> tuple[object, ...]:
        return self.text, *self.args[1:]

    def over(self, body: Formula) -> "Operator":
        return Operator(self.text, body, *self.args[1:])


NOTHING = Raw("")
INFINITY = Raw(r"\infty")
MEMBER, SUCH_THAT = r"_{#1 \in #2}", "_{#1 : #2}"
"""Two descriptions of a span whose parts are read."""
INTERVAL = r"_{#1 \in (#2, #3)}"
"""The description of an extreme's span over the real numbers between two ends."""
PROBABILITY, INDICATOR = r"\Pr#2\left(#1\right)", r"\mathbb{1}#2\left(#1\right)"
_TEMPLATES = {
    "mean": r"\mathbb{E}#2\left[#1#3\right]",
    "int": r"\int#2 \left(#1\right) #3",
    **{
        kind: rf"\{kind}#2 \left(#1\right)"
        for kind in ("sum", "prod", "sup", "inf", "max", "min", "lim", "limsup", "liminf")
    },
}
_KINDS = {template: kind for kind, template in _TEMPLATES.items()}


variable = lru_cache(maxsize=CACHE_SIZE)(Variable)


@lru_cache(maxsize=CACHE_SIZE)
def shared(formula: Formula) -> Formula:
    """One object for equal formulas, which then compare at once."""
    return formula


def operator(kind: str, body: Formula, span: Formula, extra: Formula = NOTHING) -> Operator:
    return Operator(_TEMPLATES[kind], body, span, extra)


def between(index: Formula, low: Formula, high: Formula) -> Between:
    return Between("_{#1=#2}^{#3}", index, low, high)


def word(*factors: Formula) -> Formula:
    flat = [part for f in factors for part in (f.args if isinstance(f, Word) else [f])]
    marks = (rf"\left(#{at}\right)" if f.op == "add" else f"#{at}" for at, f in enumerate(flat, 1))
    return Word(" ".join(marks), *flat) if flat[1:] else flat[0]


def transposed(formula: Formula) -> Formula:
    return Transposed(r"{#1}^\top" if isinstance(formula, Tensor) else r"(#1)^\top", formula)


def inner(left: Formula, right: Formula) -> Inner:
    return Inner(r"\langle #1, #2 \rangle", left, right)


def norm(formula: Formula, which: Formula) -> Norm:
    return Norm(r"\|#1\|" if which == NOTHING else r"\|#1\|_{#2}", formula, which)


def tensor(formula: Formula) -> Formula:
    return formula if isinstance(formula, Tensor) else Tensor("#1", formula)


def is_thing(formula: Formula) -> bool:
    return isinstance(formula, Variable | Opaque)


@lru_cache(maxsize=CACHE_SIZE)
def is_tensor(formula: Formula) -> bool:
    if isinstance(formula, Operator):
        return is_tensor(formula.body)
    if is_thing(formula):
        return isinstance(formula, Tensor | Transposed | Word)
    return any(map(is_tensor, formula.args))


def is_column(formula: Formula) -> bool:
    """Whether it is a vector, by the custom that matrices have capital letters."""
    if isinstance(formula, Word):
        return is_column(formula.args[-1])
    if isinstance(formula, Operator):
        return is_column(formula.body)
    if not isinstance(formula, Tensor):
        return not is_thing(formula) and any(map(is_column, formula.args))
    name = bare(formula)
    if isinstance(name, Value) and isinstance(head := name.args[0], Raw):
        return "^" not in head.text
    return re.sub(r"\\[a-z]+\{|\\", "", stem(name))[:1].islower()


def unique(formulas: Iterable[Formula]) -> tuple[Formula, ...]:
    return tuple(dict.fromkeys(formulas))


@lru_cache(maxsize=CACHE_SIZE)
def things(formula: Formula) -> tuple[Formula, ...]:
    """The quantities of which the formula is a scalar function, in order."""
    if is_thing(formula):
        return (formula,)
    return unique(thing for part in formula.args for thing in things(part))


@lru_cache(maxsize=CACHE_SIZE)
def leaves(formula: Formula) -> tuple[Formula, ...]:
    """The things that remain when operators, norms and products are opened."""
    found: list[Formula] = []
    for thing in things(formula):
        if isinstance(thing, Operator):
            found += [leaf for leaf in leaves(thing.body) if leaf not in thing.indices]
            ends = thing.span.args[1:] if isinstance(thing.span, Between) else ()
            found += [leaf for end in ends for leaf in leaves(end) if leaf != INFINITY]
        elif isinstance(thing, Norm | Order):
            found += leaves(thing.args[0])
        elif isinstance(thing, Inner | Word | Transposed):
            found += [leaf for part in thing.args for leaf in leaves(part)]
        else:
            found.append(thing)
    return unique(found)


@lru_cache(maxsize=CACHE_SIZE)
def parts(formula: Formula) -> frozenset[Formula]:
    """Every thing within it, at any depth, but for the indices that it binds."""
    found = frozenset([formula] if is_thing(formula) else []).union(*map(parts, formula.args))
    return found.difference(formula.indices) if isinstance(formula, Operator) else found


def mentions(formula: Formula, indices: Collection[Formula]) -> bool:
    return not parts(formula).isdisjoint(indices)


def holds_index(term: Formula, indices: Collection[Formula]) -> bool:
    """Whether it holds an index as such: beside w, the name w_t is another point."""

    def without_stem(part: Formula) -> Formula | None:
        is_named = isinstance(part, Indexed) and part not in indices
        return Raw("", part.args[1]) if is_named and part.args[0] in indices else None

    return mentions(replaced(term, without_stem), indices)


def each(formula: Formula, kind: type[_Kind]) -> Iterator[_Kind]:
    return (part for part in tree.walk(formula) if isinstance(part, kind))


def bare(formula: Formula) -> Formula:
    return formula.args[0] if isinstance(formula, Tensor) else formula


def is_name(formula: Formula) -> bool:
    return isinstance(bare(formula), Variable | Indexed)


def stem(formula: Formula) -> str:
    """The letter that names it, or whose value it is."""
    while isinstance(formula, Tensor | Indexed | Value):
        formula = formula.args[0]
    return formula.name if isinstance(formula, Variable) else ""


@lru_cache(maxsize=CACHE_SIZE)
def letter(formula: Formula) -> str:
    """Its stem, without accents and marks."""
    return re.sub(r"\\(?:hat|bar|tilde)\{(.*)\}", r"\1", stem(formula).split("^")[0].rstrip("'"))


@lru_cache(maxsize=CACHE_SIZE)
def letters(formula: Formula) -> frozenset[str]:
    return frozenset(map(letter, parts(formula)))


def replaced(formula: Formula, rule: Callable[[Formula], Formula | None]) -> Formula:
    """Outermost parts first. What the rule puts in is left as it is."""
    if (new := rule(formula)) is not None:
        return new
    arguments = [replaced(part, rule) for part in formula.args]
    unchanged = all(old is new for old, new in zip(formula.args, arguments, strict=True))
    return formula if unchanged else tree.rebuild(formula, arguments)


@lru_cache(maxsize=CACHE_SIZE)
def fingerprint(formula: Formula) -> str:
    """A text that tells formulas apart, and is the same in every run."""
    if not formula.args:
        return repr(formula)
    head = formula.text if isinstance(formula, Opaque) else formula.op
    return f"{type(formula).__name__[:2]}{head}({','.join(map(fingerprint, formula.args))})"


def shown(formula: Formula) -> str:
    return to_latex(replaced(formula, lambda f: Raw(f.name) if isinstance(f, Variable) else None))
