"""A form as a claim for the prover: each thing is a variable, with the range that it shows."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.domain import domain
from boundcalc._formula.language import CONSTANTS, RESERVED
from boundcalc._formula.letters import respelled
from boundcalc._formula.tree import BinderKind, Formula, Number, Opaque, Power, Relation, Variable
from boundcalc._paper.checking.forms import Form
from boundcalc._paper.checking.linearity import EXTREMES, Normaliser, Setting, is_hidden
from boundcalc._paper.checking.polynomials import tidy
from boundcalc._paper.checking.reductions import Reducer
from boundcalc._paper.checking.samples import linear_names
from boundcalc._paper.checking.stripping import ranges_of
from boundcalc._paper.reading import things
from boundcalc._paper.reading.facts import is_not_positive
from boundcalc._paper.reading.things import Between, Chance, Inner, Norm, Operator, Order, Value
from boundcalc._paper.results import Origin

_LONGEST_NAME = 28
_BINDERS: dict[str, BinderKind] = {"sum": "sum", "prod": "product", "int": "integral"}
_BINDERS |= {"sup": "sup", "max": "sup", "inf": "inf", "min": "inf"}
_NEVER_NEGATIVE = re.compile(r"(?i)\\mathrm\{(var|kl|tv|dist|vol|rank)\}|D_\{?\\mathrm\{KL")
_SIGNED_BY_CUSTOM = frozenset("uvwxyzXYZ")
_UNSAID = re.compile(r"\\(math(?!cal)[a-z]+|operatorname|text|left|right|[lr]angle|mid|cdot|,)")
_SAID = {"*": " star ", "'": " prime ", r"\top": " T ", r"\mathcal": " cal", r"\nabla": " grad "}
_OF_OPERATORS = ("", "2", "{F}", r"\mathrm{op}", r"\mathrm{F}")
_PREFIXES: dict[type, str] = {Norm: "norm", Inner: "inner", Order: "order", things.Dots: "dots"}


class Premise(NamedTuple):
    formula: Formula
    origin: Origin
    number: int = -1
    """For a fact of the question, its number."""


@dataclass(frozen=True)
class Problem:
    form: Form
    claim: Relation
    premises: tuple[Premise, ...]
    elsewhere: tuple[Premise, ...]
    meanings: Mapping[str, Formula]
    needed: tuple[Premise, ...]
    """The premises that the reductions rest on."""

    @property
    def one_sided(self) -> frozenset[str]:
        return self.claim.lhs.names ^ self.claim.rhs.names


def problem_of(form: Form, reducer: Reducer) -> Problem:
    return _Flattener(form, reducer).problem()


class _Flattener:
    def __init__(self, form: Form, reducer: Reducer) -> None:
        self.form, self.reducer, self.question = form, reducer, reducer.question
        self.names: dict[Formula, Variable] = {}
        self.taken = {*RESERVED, *CONSTANTS, "and"}
        self.premises: list[Premise] = []
        self.under_bars = {part.args[0] for part in tree.walk(form.claim) if part.op == "abs"}
        # The bars round a factor that has left a norm are ours, and say nothing of its sign.
        written = set(tree.walk(reducer.setting.claim))
        self.under_bars -= {
            factor
            for factor in self.under_bars
            if form.is_linear and not form.is_concrete and tree.call("abs", factor) not in written
        }

    def problem(self) -> Problem:
        form, facts = self.form, self.question.facts
        claim = self.flat(form.claim)
        assert isinstance(claim, Relation)
        own = list(self.names)
        needed = [Premise(self.flat(need), origin) for need, origin in dict.fromkeys(form.needs)]
        stated = [
            Premise(self.flat(fact), facts[n].origin if n < len(facts) else "text", n)
            for n, fact in form.facts
        ]
        needed += [premise for premise in stated if premise.number in form.written_out]
        in_scope = [p for p in stated if p.number < len(facts) and p not in needed]
        # What the paper says against a reduction's conditions must make them fail.
        taken = {premise.formula.args[0] for premise in needed if premise.number < 0}
        needed += [p for p in in_scope if is_not_positive(p.formula) and p.formula.args[0] in taken]
        spoken = claim.names.union(*(premise.formula.names for premise in in_scope))
        brought = (Premise(self.flat(fact), origin) for fact, origin in form.premises)
        # The range of an index that has gone only slows the prover.
        premises = [
            *in_scope,
            *(p for p in brought if p.origin != "range" or p.formula.names <= spoken),
        ]
        premises += [
            Premise(self.flat(fact), "range") for fact in _laws_of_norms(self._normed(own))
        ]
        premises += [Premise(condition, "defined") for condition in _conditions(claim)]
        is_low = {p.formula.lhs for p in in_scope if is_not_positive(p.formula)}  # type: ignore[attr-defined]
        premises = _without_idle(claim, premises)
        met = claim.names.union(*(premise.formula.names for premise in premises))
        for thing, name in list(self.names.items()):
            found = self._ranges(thing, name) if name.name in met else ()
            premises += [p for p in found if p.origin == "range" or name not in is_low]
        premises = connected(claim, [*needed, *self.premises, *premises])
        distinct = {premise.formula: premise for premise in reversed(premises)}
        return Problem(
            form,
            claim,
            tuple(p for p in reversed(distinct.values()) if p not in needed),
            tuple(premise for premise in stated if premise.number >= len(facts)),
            {name.name: thing for thing, name in self.names.items()},
            tuple(needed),
        )

    def flat(self, formula: Formula) -> Formula:
        if isinstance(formula, Operator) and self.form.is_concrete and _is_scalar(formula):
            index, *ends = _range_of(formula)
            low, high = (
                things.replaced(end, lambda f: tree.INFINITY if f == things.INFINITY else None)
                for end in ends
            )
            body, name = self.flat(formula.body), self.flat(index)
            assert isinstance(name, Variable)
            binder = tree.Binder(
                _BINDERS[formula.kind], body, name.name, self.flat(low), self.flat(high)
            )
            facts = [f for f, _ in ranges_of(formula) if not things.mentions(f, [index])]
            self.premises += [
                Premise(self.flat(fact), "convention") for fact in facts if fact.names
            ]
            if formula.kind in ("sum", "prod"):
                ends = [end for end in binder.args[1:] if isinstance(end, Variable)]
                self.premises += [Premise(tree.whole(end), "range") for end in ends]
            return binder
        if not things.is_thing(formula):
            parts = [self.flat(part) for part in formula.args]
            if isinstance(formula, tree.Add | tree.Mul):
                return type(formula)(*parts)
            return tree.rebuild(formula, parts)
        if formula not in self.names:
            self.names[formula] = name = Variable(tree.fresh_name(_name_for(formula), self.taken))
            self.taken.add(name.name)
        return self.names[formula]

    def _normed(self, found: list[Formula]) -> list[Formula]:
        """Without any norm whose index is said to be at most 1."""
        small = {
            tree.ordered_sides(fact)[1]
            for _, fact in self.form.facts
            if isinstance(fact, Relation) and tree.ordered_sides(fact)[0] == tree.ONE
        }
        return [t for t in found if not isinstance(t, Norm) or small.isdisjoint(t.args[1].args)]

    def _ranges(self, thing: Formula, name: Variable) -> Iterator[Premise]:
        if isinstance(thing, Chance):
            yield from (Premise(bound, "range") for bound in (name >= 0, name <= 1))
        elif origin := self._why_not_negative(thing):
            is_letter = things.is_name(thing)
            if isinstance(thing, Operator) and thing.kind == "sum" and thing.body == tree.ONE:
                yield Premise(name >= 1, "convention")
            is_count = isinstance(thing, Variable) and thing.name in self.question.letters("count")
            if is_count or (is_letter and things.letter(thing) in self.question.letters("set")):
                yield Premise(name >= 1, origin)
            yield Premise(name > 0 if is_letter else name >= 0, origin)

    def _why_not_negative(self, formula: Formula) -> Origin | None:
        """By its form, or by the custom that a parameter is positive."""
        match formula:
            case Number():
                return "range" if formula.p >= 0 else None
            case Norm() | Chance() | tree.Call("exp" | "abs") | tree.Constant():
                return "range"
            case Power(base, Number(power)) if power.denominator > 1 or power.numerator % 2 == 0:
                return None if things.is_tensor(base) else "range"
            case Operator():
                body = self.reducer.setting.bodies.get(formula, formula.body)
                is_plain = formula.kind in ("sum", "mean", "prod", *EXTREMES) or is_hidden(formula)
                origin = self._why_not_negative(body)
                return origin and (origin if is_plain else "convention")
            case Order():
                return "convention"
            case Value() if _NEVER_NEGATIVE.match(things.shown(formula.args[0])):
                return "range"
            case things.Tensor() if things.is_column(formula) and self.form.claim.op != "==":
                is_entry = formula in things.things(self.form.claim) and things.is_name(formula)
                return self._why_not_negative(formula.args[0]) if is_entry else None
            case Variable() | things.Indexed():
                letter = things.letter(formula)
                is_signed = letter in _SIGNED_BY_CUSTOM or letter in self.question.letters("signed")
                is_signed |= formula in self.under_bars
                is_signed = is_signed and letter not in self.question.letters("set")
                is_random = self.reducer.is_random(formula)
                return None if is_signed or is_random or not letter else "convention"
            case tree.Add() | tree.Mul() | Power():
                parts = formula.args[:1] if isinstance(formula, Power) else formula.args
                origins = [self._why_not_negative(part) for part in parts]
                if None not in origins:
                    return "convention" if "convention" in origins else "range"
        return None


def _range_of(operator: Operator) -> tuple[Formula, ...]:
    """The index and its ends, if the prover's own operator runs over the same."""
    span = operator.span
    if operator.kind not in EXTREMES:
        return span.args if isinstance(span, Between) else ()
    description = span.args[0]
    is_real = isinstance(description, Opaque) and description.text == things.INTERVAL
    return description.args if is_real else ()


def _is_scalar(operator: Operator) -> bool:
    """Whether the prover can take it: the index stands in no thing."""
    if operator.kind not in _BINDERS or not _range_of(operator) or things.is_tensor(operator):
        return False
    return (
        all(
            thing in operator.indices
            or not things.mentions(thing, operator.indices)
            or (
                isinstance(thing, Operator)
                and _is_scalar(thing)
                and _is_scalar(operator.over(thing.body))
            )
            for thing in things.things(operator.body)
        )
        and not is_hidden(operator)
        and operator.body != tree.ONE
    )


def _conditions(claim: Formula) -> Iterator[Formula]:
    """A power with a variable exponent is taken to have a positive base."""
    for need in domain(claim):
        is_plain = isinstance(need.condition, Relation)
        if need.condition.names and not any(things.each(need.condition, tree.Binder)):
            yield need.condition if is_plain else need.part.args[0] > 0


def _laws_of_norms(found: list[Formula]) -> Iterator[Formula]:
    """The triangle inequality, Cauchy-Schwarz and a matrix's norm, among a link's own norms."""
    norms = [thing for thing in found if isinstance(thing, Norm)][:6]
    for a, b, c in combinations(norms, 3):
        u, v, w = a.args[0], b.args[0], c.args[0]
        is_triangle = any(tidy(u + s * v + t * w) == tree.ZERO for s in (1, -1) for t in (1, -1))
        if is_triangle and a.args[1] == b.args[1] == c.args[1]:
            yield from (a <= b + c, b <= a + c, c <= a + b)
    for a, b, c in permutations(norms, 3):
        is_euclidean = a.args[1] == c.args[1] and things.shown(c.args[1]) in ("", "2")
        is_image = tidy(a.args[0]) in _images(b.args[0], c.args[0])
        if is_euclidean and is_image and things.shown(b.args[1]) in _OF_OPERATORS:
            yield a <= b * c
    for product in found:
        for a, b in combinations(norms, 2) if isinstance(product, Inner) else ():
            kinds = sorted(
                which.text for which in (a.args[1], b.args[1]) if isinstance(which, Opaque)
            )
            is_dual = kinds in (["", ""], ["2", "2"], ["", "*"], ["1", r"\infty"])
            ends = [{tidy(part), tidy(-part)} for part in product.args]
            pairs = ((a.args[0], b.args[0]), (b.args[0], a.args[0]))
            if is_dual and any(u in ends[0] and v in ends[1] for u, v in pairs):
                yield from (product <= a * b, -product <= a * b)


def _images(matrix: Formula, vector: Formula) -> set[Formula]:
    """The product, as it stands and multiplied out. A norm has lost its sign."""
    if not things.is_tensor(matrix) or things.is_column(matrix):
        return set()
    images = {things.word(s * matrix, t * vector) for s in (1, -1) for t in (1, -1)}
    images |= {things.word(*map(tidy, image.args)) for image in images}
    spread = Normaliser(True, Setting(matrix, set(), bool))
    return {tidy(form) for image in images for form in (image, spread(image))}


def _without_idle(claim: Formula, premises: list[Premise]) -> list[Premise]:
    """A fact can always be met, and says nothing, if it is linear in a variable of its own."""
    while True:
        uses = Counter(
            n
            for p in premises
            if p.number >= 0 or len(p.formula.names) > 1
            for n in p.formula.names
        )
        kept = [
            premise
            for premise in premises
            if premise.number < 0
            or all(uses[n] > 1 or n in claim.names for n in linear_names(premise.formula))
        ]
        if len(kept) == len(premises):
            return kept
        premises = kept


def connected(claim: Formula, premises: list[Premise]) -> list[Premise]:
    """Those that a chain of shared variables ties to the claim."""
    names, count = set(claim.names), 0
    while count < len(names):
        count = len(names)
        names.update(*(p.formula.names for p in premises if not names.isdisjoint(p.formula.names)))
    return [p for p in premises if p.formula.names and p.formula.names <= names]


@lru_cache(maxsize=things.CACHE_SIZE)
def _name_for(thing: Formula) -> str:
    """A name that recalls how the thing is written."""
    body = thing.body if isinstance(thing, Operator) else thing
    text = re.sub(r"\\(hat|bar|tilde)\{(.+?)\}", r"\2 \1", things.shown(body))
    for written, said in _SAID.items():
        text = text.replace(written, said)
    if not isinstance(body, Operator):
        text = re.sub(r"\s*([+-])\s*(?=\d)", lambda s: " plus" if s[1] == "+" else " minus", text)
    words = re.findall(r"[A-Za-z0-9]+", _UNSAID.sub(" ", text.replace("cal{", "cal")))
    prefix = _PREFIXES.get(type(thing), "")
    if isinstance(thing, Operator):
        prefix = {"mean": "E"}.get(thing.kind, thing.kind)
    words = [
        word.removeprefix("var") if word != "var" else word for word in [prefix, *words] if word
    ]
    name = words[0] if words and words[0][0].isalpha() else "term"
    for word in words[name != "term" :]:
        if len(name) + len(word) >= _LONGEST_NAME:
            break
        name += f"_{word}"
    return respelled(name[:_LONGEST_NAME])
