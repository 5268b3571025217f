"""What a statement is made of. A formula is read when the statement or the family is built."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, Self

from boundcalc._formula import tree
from boundcalc._formula.reading import FormulaLike, read, to_sympy
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model.views import View, ViewedValue, each
from boundcalc._words import clipped
from boundcalc.errors import FormulaError, InputError

Formulas = FormulaLike | Sequence[FormulaLike]

_BY_CHANCE = re.compile(r"probability|\bw\.? ?h?\.?p\b|\bchance\b|\bconfidence\b", re.IGNORECASE)
_LEAD = re.compile(rf"(?:with )?(?:{_BY_CHANCE.pattern})", re.IGNORECASE)
_CHANCE = re.compile(r"(?i)(?:with probability|w\.p\.) (?:at least|above|>=|≥) (.+)")
_END_OF_A_FORMULA = re.compile(r"[,:;]|\.?$|\. | (?:for|over|on) ")
_MOST_ENDS = 20


@dataclass(frozen=True)
class Erratum:
    """A fault in print. `id` is its heading in docs/errata.md."""

    id: str
    summary: str


class Hypothesis(str):
    """Words with a `key`, by which a check asks for the hypothesis however it is worded."""

    key: str

    def __new__(cls, words: str, key: str = "") -> Self:
        hypothesis = super().__new__(cls, words)
        hypothesis.key = key or words
        return hypothesis

    def worded(self, words: str) -> Self:
        return type(self)(words, self.key)


class Sense(str):
    """In what sense a conclusion holds. The words are made from `chance`, which is kept as data.

    `chance` is None for a conclusion that always holds, or, with `is_unread`, for a probability
    that could not be read.
    """

    chance: Formula | None = None
    is_unread = False

    @classmethod
    def of(cls, chance: str, scope: str = "", *, lead: str = "", strict: bool = False) -> Self:
        likely = f"with probability {'above' if strict else 'at least'} {chance}"
        sense = cls(", ".join(filter(None, [lead, likely, scope])))
        sense.chance = read(chance)
        return sense

    @classmethod
    def read(cls, words: str, functions: Collection[str]) -> Self:
        """From a user's own words, such as "with probability at least 1 - delta, for all h"."""
        sense = cls(words)
        found = _CHANCE.search(words)
        text = found[1] if found else ""
        for end in islice(_END_OF_A_FORMULA.finditer(text), _MOST_ENDS if text else 0):
            with suppress(InputError):
                if not tree.is_condition(chance := read(text[: end.start()], functions)):
                    sense.chance = chance
                    return sense
        sense.is_unread = bool(_BY_CHANCE.search(words))
        return sense

    @property
    def lead(self) -> str:
        """The words before the probability, or all of them if there is none."""
        return _LEAD.split(self)[0].strip(", ")


@dataclass(frozen=True, eq=False)
class Condition(ViewedValue):
    """A relation, written with the quantity that it bounds on the left, and its printed label."""

    formula: View[FormulaLike] = View("_source")
    label: str = ""

    if TYPE_CHECKING:

        @property
        def _source(self) -> FormulaLike: ...

    @property
    def tree(self) -> Formula:
        return read(self._source)

    @property
    def right(self) -> Formula:
        return tree.relations(self.tree)[-1].rhs

    @property
    def bound(self) -> Any:
        """The right-hand side, in SymPy."""
        return to_sympy(self.right)

    def __str__(self) -> str:
        return f"{self.label} {to_text(self.tree, decimals=True)}".strip()


@dataclass(frozen=True, eq=False)
class Definition(ViewedValue):
    """What `name` stands for unless a value is given, and the conditions under which it does.

    An `identity` must hold even when `name` is given, as the count of weights must match the
    layer sizes. Other definitions are defaults. `side` restricts it to upper or to lower bounds.
    """

    name: str
    formula: View[FormulaLike] = View("_source")
    assumes: View[Formulas] = View("_assumes", optional=True)
    identity: bool = False
    side: Literal["upper", "lower", "both"] = "both"
    errata: Sequence[Erratum] = ()

    if TYPE_CHECKING:

        @property
        def _source(self) -> FormulaLike: ...

        @property
        def _assumes(self) -> tuple[FormulaLike, ...]: ...

    def __post_init__(self) -> None:
        self._hold(_assumes=each(self._assumes), errata=tuple(self.errata))

    @property
    def tree(self) -> Formula:
        return read(self._source)

    @property
    def assumed(self) -> tuple[Formula, ...]:
        return tuple(map(read, self._assumes))


def read_relations(sources: Formulas, functions: Collection[str]) -> tuple[Formula, ...]:
    formulas = tuple(read(source, functions) for source in each(sources))
    for formula in formulas:
        if not tree.is_condition(formula):
            raise FormulaError(
                f"'{clipped(to_text(formula))}' is not an inequality. Compare it with >= or <=."
            )
    return formulas


def read_conditions(items: object, functions: Collection[str]) -> tuple[Condition, ...]:
    given = (item if isinstance(item, Condition) else Condition(item) for item in each(items))
    return tuple(Condition(read_relations(c._source, functions)[0], c.label) for c in given)


def read_definitions(
    definitions: Iterable[Definition], functions: Collection[str]
) -> tuple[Definition, ...]:
    return tuple(
        d
        if all(isinstance(part, Formula) for part in (d._source, *d._assumes))
        else d.changed(
            formula=read(d._source, functions), assumes=read_relations(d._assumes, functions)
        )
        for d in definitions
    )
