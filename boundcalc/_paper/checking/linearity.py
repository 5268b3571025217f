"""Rewrites things to one form, by laws that keep their values: linearity above all."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Opaque, Power, Relation, Variable
from boundcalc._paper.checking.calculus import geometric, integrated
from boundcalc._paper.checking.events import rescaled
from boundcalc._paper.checking.polynomials import (
    MOST_TERMS,
    Monomial,
    are_equal,
    product_of,
    terms_in_order,
    tidy,
)
from boundcalc._paper.reading import things
from boundcalc._paper.reading.things import (
    INFINITY,
    NOTHING,
    Between,
    Chance,
    Inner,
    Norm,
    Operator,
    Transposed,
    Word,
    is_tensor,
    leaves,
    mentions,
)
from boundcalc._paper.results import Origin

LINEAR = ("sum", "mean", "int", "lim")
EXTREMES = {"sup": 1, "max": 1, "inf": -1, "min": -1}
_SCALES = re.compile(r"\\(alpha|beta|gamma|eta|lambda|tau|rho|epsilon)|[cLnt]")
_MOST_PEELED = 3
SUMS_A_SERIES = "sums a geometric series"


def positive(*formulas: Formula) -> tuple[tuple[Formula, Origin], ...]:
    return tuple((formula > 0, "convention") for formula in formulas)


def is_hidden(operator: Operator) -> bool:
    """Whether the formula fails to show what varies in it, as in an expectation."""
    if operator.kind in ("sum", "prod"):
        return not operator.indices
    return not mentions(operator.body, operator.indices)


def weight(operator: Operator) -> Formula:
    """What a linear operator makes of 1."""
    span = operator.span
    if operator.kind in ("mean", "lim"):
        return tree.ONE
    if isinstance(span, Between) and not mentions(span, [INFINITY]):
        return tidy(span.args[2] - span.args[1] + int(operator.kind != "int"))
    if operator.kind in ("sum", "prod") and (members := set_of(operator)) is not None:
        return tree.call("abs", members)
    kind = "int" if operator.kind == "int" else "sum"
    return things.operator(kind, tree.ONE, *operator.args[1:])


def set_of(operator: Operator) -> Formula | None:
    """S, if the operator runs over one index in S."""
    description = operator.span.args[0]
    is_member = isinstance(description, Opaque) and description.text == things.MEMBER
    return description.args[1] if is_member and things.is_name(description.args[0]) else None


def renamed(operator: Operator, new: Formula) -> Operator:
    """With another letter for its one index."""
    (old,) = operator.indices
    body, span, extra = (things.replaced(part, {old: new}.get) for part in operator.args)
    if isinstance(span, Between):
        span = things.between(new, *operator.span.args[1:])
    return Operator(operator.text, body, span, extra)


@dataclass
class Setting:
    """What the forms of one link share. A law is used only where the link calls for it."""

    claim: Formula
    constants: set[Formula]
    """Only these leave an expectation."""
    is_random: Callable[[Formula], bool]
    indices: dict[tuple[Formula, ...], Formula] = field(default_factory=dict)
    arguments: list[Formula] = field(default_factory=list)
    bodies: dict[Formula, Formula] = field(default_factory=dict)
    """Each operator's body as it was written, which shows its sign better."""

    def __post_init__(self) -> None:
        parts = list(tree.walk(self.claim))
        operators = [part for part in parts if isinstance(part, Operator)]
        norms = {part.args[1] for part in parts if isinstance(part, Norm)}
        events = {p.args[0] for p in parts if isinstance(p, Chance) and p.args[0].op != "opaque"}
        self.is_euclidean = any(isinstance(part, Inner) for part in parts) and len(norms) < 2
        self.has_transpose = any(isinstance(part, Transposed) for part in parts)
        self.logs = {part for part in parts if part.op == "log"}
        self.kinds = {operator.kind for operator in operators}
        self.has_spans = len({op.span for op in operators if op.kind == "sum"}) > 1
        self.sums = {op.span for op in operators if op.kind == "sum" and op.indices}
        self.has_events = len(events) > 1
        self.has_complement = len({"=" in event.op for event in events}) > 1


class Normaliser:
    """Gives equal things equal text. If `is_linear`, it also takes operators and products apart.

    `laws` names what was used, and `needs` holds the conditions of those laws.
    """

    def __init__(self, is_linear: bool, setting: Setting) -> None:
        self.is_linear, self.setting = is_linear, setting
        self.laws: dict[str, None] = {}
        self.needs: dict[tuple[Formula, Origin], None] = {}
        self._done: dict[Formula, Formula] = {}

    def _take_positive(self, *formulas: Formula) -> None:
        self.needs |= dict.fromkeys(positive(*formulas))

    def __call__(self, formula: Formula) -> Formula:
        if formula.args and formula not in self._done:
            normal = self._normal(formula)
            self._done[formula] = formula if normal == formula else normal
        return self._done.get(formula, formula)

    def _normal(self, formula: Formula) -> Formula:
        arguments = [self(part) for part in formula.args]
        match formula:
            case Power(Norm() as norm, tree.TWO) if self.is_linear and self._has_inner_product(
                norm
            ):
                vector = self(norm.args[0])
                return self._bilinear(vector, vector, norm.args[1])
            case tree.Call("log") if self.is_linear and (split := self._log(arguments[0])):
                return split
        if not isinstance(formula, Opaque):
            is_same = all(old is new for old, new in zip(formula.args, arguments, strict=True))
            return formula if is_same else tree.rebuild(formula, arguments)
        thing = tree.rebuild(formula, [self._argument(tidy(part)) for part in arguments])
        match thing:
            case Chance() if self.is_linear and self.setting.has_events:
                return self._chance(thing)
            case Operator():
                return self._operator(self._with_usual_index(self._in_full(thing)), arguments[0])
            case Norm():
                return self._norm(*thing.args)
            case Inner() if self.is_linear:
                return self._bilinear(*thing.args)
            case Inner():
                return things.inner(*sorted(thing.args, key=things.fingerprint))
            case Word() if self.is_linear:
                return self._multiplied_out(thing)
            case Transposed() if self.is_linear:
                terms = _vectors(thing.args[0])
                return tree.add(*(scale * _transposed(vector) for scale, vector in terms))
        return thing

    def _argument(self, formula: Formula) -> Formula:
        """Equal quotients are written as the first of them was."""
        divisors = (tree.divisor_of(f) for t in tree.terms_of(formula) for f in tree.factors_of(t))
        if not self.is_linear or not any(d is not None and d.op == "add" for d in divisors):
            return formula
        for other in self.setting.arguments[:6]:
            if other.names == formula.names and are_equal(other, formula):
                return other
        self.setting.arguments.append(formula)
        return formula

    def _log(self, argument: Formula) -> Formula | None:
        """As a sum, if the link shows that each term has a value, or runs over them."""
        if isinstance(argument, Operator) and argument.kind == "prod" and not is_hidden(argument):
            if not things.is_thing(argument.body) or is_tensor(argument):
                return None
            self._take_positive(argument.body)
            self.laws["writes the logarithm of a product as a sum"] = None
            return things.operator("sum", tree.log(argument.body), argument.span)
        if argument.op != "mul":
            return None
        split = tree.expanded_log(argument)
        logs = {part for part in tree.walk(split) if part.op == "log"} - self.setting.logs
        terms = [log.args[0] for log in logs]
        is_indexed = all(isinstance(term, things.Indexed) for term in terms)
        if terms and not (is_indexed and "sum" in self.setting.kinds):
            return None
        self._take_positive(*sorted(terms, key=things.fingerprint))
        return split

    def _chance(self, chance: Chance) -> Formula:
        event, span = chance.args
        if not isinstance(event, Relation):
            return chance
        is_turned = self.setting.has_complement and "=" not in event.op
        event, scales = rescaled(
            tree.opposite(event) if is_turned else event, self.setting.is_random
        )
        self._take_positive(*scales)
        self.laws["writes each event in one form"] = None
        chance = Chance(chance.text, event, span)
        return 1 - chance if is_turned else chance

    def _in_full(self, operator: Operator) -> Operator:
        """A sum over a bare i runs as the link's one other sum over i does, if that is over all."""
        span, indices = operator.span, operator.indices
        if span not in self.setting.sums or len(self.setting.sums) < 2:
            return operator
        if re.sub(r"[_{} ]", "", things.shown(span)) != things.stem(indices[0]):
            return operator
        others = [things.operator("sum", operator.body, s) for s in self.setting.sums - {span}]
        match [other for other in others if other.indices == indices]:
            case [other] if _is_over_all(other) and operator.kind == "sum":
                self.laws[f"takes both sums over ${things.shown(indices[0])}$ to run alike"] = None
                return other
        return operator

    def _with_usual_index(self, operator: Operator) -> Operator:
        """Operators over one range share one letter for the index."""
        span, members = operator.span, set_of(operator)
        key = span.args[1:] if isinstance(span, Between) else (members,) if members else ()
        if not key or len(operator.indices) != 1 or operator.args[2] != NOTHING:
            return operator
        usual = self.setting.indices.setdefault(key, operator.indices[0])
        is_taken = any(part == usual for part in tree.walk(operator))
        return operator if is_taken else renamed(operator, usual)

    def _operator(self, operator: Operator, body: Formula) -> Formula:
        if self.is_linear and operator.kind in LINEAR:
            return self._spread(operator)
        if self.is_linear and operator.kind in EXTREMES and not is_hidden(operator):
            return self._extreme(operator)
        if self.is_linear and operator.kind == "prod" and not is_hidden(operator):
            return self._product(operator)
        self.setting.bodies.setdefault(operator, body)
        return operator

    def _parted(self, monomial: Monomial, operator: Operator) -> tuple[Formula, Formula]:
        """The factors that may leave the operator, and the others."""
        stays = [pair for pair in monomial if self._varies(pair[0], operator)]
        return product_of(pair for pair in monomial if pair not in stays), product_of(stays)

    def _varies(self, factor: Formula, operator: Operator) -> bool:
        if not is_hidden(operator):
            return mentions(factor, operator.indices)
        return not all(
            thing in self.setting.constants
            or (isinstance(thing, Operator) and thing.shape == operator.shape)
            for thing in things.things(factor)
        )

    def _spread(self, operator: Operator) -> Formula:
        terms = []
        for monomial, coefficient in terms_in_order(operator.body):
            outside, inside = self._parted(monomial, operator)
            if is_hidden(operator) and (left := things.things(outside)):
                self.laws[f"takes ${things.shown(left[0])}$ to be constant"] = None
            terms.append(tree.mul(coefficient, outside, self._of_monomial(operator, inside)))
        total = tree.add(*terms)
        if total != operator:
            self.laws[f"uses the linearity of {noun(operator)}"] = None
        return total

    def _of_monomial(self, operator: Operator, body: Formula) -> Formula:
        if body == tree.ONE:
            return weight(operator)
        if isinstance(body, Operator) and _goes_inside(operator, body, self.setting.is_random):
            self.laws[f"exchanges {noun(operator)} and {noun(body)}"] = None
            return self._spread(body.over(self._spread(operator.over(body.body))))
        operator = operator.over(body)
        is_indicator = isinstance(body, Chance) and body.text == things.INDICATOR
        if is_indicator and operator.kind == "mean" and operator.args[2] == NOTHING:
            self.laws["writes the mean of an indicator as a probability"] = None
            return Chance(things.PROBABILITY, body.args[0], operator.span)
        if not isinstance(operator.span, Between):
            return operator
        if change := integrated(operator):
            self.laws["integrates a derivative"] = None
            return self(change)
        if operator.kind == "sum" and (series := geometric(operator)):
            self.laws[SUMS_A_SERIES] = None
            self.needs[tree.call("abs", series[1]) < 1, "defined"] = None
            return series[0] / (1 - series[1])
        return self._aligned(operator) if operator.kind == "sum" else operator

    def _aligned(self, total: Operator) -> Formula:
        """A sum of terms in t + 1 is one of terms in t, which runs from 1 to a bare limit."""
        index, low, high = total.span.args
        if index in leaves(total.body):
            return total
        if low.names and self.setting.has_spans and high != INFINITY:
            self.laws["splits a sum"] = None
            self.needs |= {(low >= 1, "convention"): None, (low <= high + 1, "convention"): None}
            spans = (things.between(index, tree.ONE, tidy(end)) for end in (high, low - 1))
            whole, start = (self(things.operator("sum", total.body, span)) for span in spans)
            return whole - start
        shifts = [_shift(part, index) for part in _slots(total.body, index)]
        shift = min((shift or 0 for shift in shifts), default=0)

        def at(place: Formula) -> Formula:
            return self(tidy(things.replaced(total.body, {index: place - shift}.get)))

        low, high = tidy(low + shift), high if high == INFINITY else tidy(high + shift)
        under = int(1 - low.value) if isinstance(low, Number) and low.q == 1 else 0
        last = tree.terms_of(high)[-1]
        over = last.p if isinstance(last, Number) and last.q == 1 and high.names else 0
        if max(abs(under), abs(over)) > _MOST_PEELED or not (shift or under or over):
            return total
        self.laws["shifts a sum, and takes terms off its ends"] = None
        low, high = tidy(low + under), tidy(high - over)
        ends = [at(low - k) for k in range(1, under + 1)] + [-at(low + k) for k in range(-under)]
        ends += [at(high + k) for k in range(1, over + 1)] + [-at(high - k) for k in range(-over)]
        middle = things.operator("sum", at(index), things.between(index, low, high))
        return tree.add(self._with_usual_index(middle), *ends)

    def _extreme(self, operator: Operator) -> Formula:
        if (dual := {"inf": "sup", "min": "max"}.get(operator.kind)) in self.setting.kinds:
            self.laws[f"writes {noun(operator)} as the {dual} of the negative"] = None
            return -self._extreme(things.operator(dual, tidy(-operator.body), operator.span))
        terms = [(c, *self._parted(m, operator)) for m, c in terms_in_order(operator.body)]
        fixed = [c * outside for c, outside, inside in terms if inside == tree.ONE]
        varying = [term for term in terms if term[2] != tree.ONE]
        if not varying:
            return operator
        scale: Formula = Number(abs(varying[0][0]))
        outside = varying[0][1]
        if all(term[1] == outside for term in varying) and is_scale(outside):
            scale *= outside
            self._take_positive(*things.things(outside))
        body = tidy(tree.add(*(c * outside * inside for c, outside, inside in varying)) / scale)
        if fixed or scale != tree.ONE:
            self.laws[f"takes constants out of {noun(operator)}"] = None
        return tree.add(*fixed, scale * operator.over(body))

    def _product(self, operator: Operator) -> Formula:
        terms = terms_in_order(operator.body)
        if not self._varies(operator.body, operator):
            self.laws["takes a product apart"] = None
            return operator.body ** weight(operator)
        if len(terms) != 1 or is_tensor(operator.body):
            return operator
        outside, inside = self._parted(terms[0][0], operator)
        factors = (
            []
            if terms[0][1] * outside == tree.ONE
            else [(terms[0][1] * outside) ** weight(operator)]
        )
        for factor in tree.factors_of(inside):
            base, power = factor.args if isinstance(factor, Power) else (factor, tree.ONE)
            if not isinstance(power, Number) or (power.q > 1 and not is_scale(base)):
                base, power = factor, tree.ONE
            if base.op == "exp":
                total = things.operator("sum", base.args[0], operator.span)
                factors.append(tree.exp(self._spread(total)) ** power)
            elif base != tree.ONE:
                factors.append(operator.over(base) ** power)
        if tree.mul(*factors) != operator:
            self.laws["takes a product apart"] = None
        return tree.mul(*factors)

    def _norm(self, vector: Formula, which: Formula) -> Formula:
        terms = terms_in_order(vector)
        if not terms:
            return tree.ZERO
        scale: Formula = Number(terms[0][1]) if self.is_linear or terms[0][1] == -1 else tree.ONE
        if self.is_linear:
            first, *others = (factor for factor, _ in _vectors(vector))
            scale = first if not any(tidy(other / first).names for other in others) else scale
        if self.is_linear and self._has_inner_product(things.norm(vector, which)):
            which = which if which == NOTHING or not self.setting.is_euclidean else NOTHING
        size = Number(abs(scale.value)) if isinstance(scale, Number) else tree.call("abs", scale)
        if size != tree.ONE:
            self.laws["takes a factor out of a norm"] = None
        return size * things.norm(tidy(vector / scale), which)

    def _has_inner_product(self, norm: Norm) -> bool:
        vector, which = norm.args
        name = which.text if isinstance(which, Opaque) else ""
        is_matrix = any(is_tensor(t) and not things.is_column(t) for t in things.things(vector))
        return (name == "2" or (which == NOTHING and self.setting.is_euclidean)) and not is_matrix

    def _bilinear(self, left: Formula, right: Formula, which: Formula | None = None) -> Formula:
        pairs = list(product(_vectors(left), _vectors(right)))
        if len(pairs) > MOST_TERMS:
            return things.inner(left, right)
        if pairs[1:]:
            self.laws["multiplies inner products out"] = None
        return tree.add(*(a * b * self._inner(u, v, which) for (a, u), (b, v) in pairs))

    def _inner(self, left: Formula, right: Formula, which: Formula | None) -> Formula:
        if self.setting.has_transpose and any(isinstance(v, Word) for v in (left, right)):
            # All the matrices act on one of the two vectors.
            row, column = (v.args if isinstance(v, Word) else (v,) for v in (left, right))
            ways = (
                things.inner(u[-1], things.word(*map(_transposed, reversed(u[:-1])), *v))
                for u, v in ((row, column), (column, row))
            )
            return min(ways, key=things.fingerprint)
        if left == right and (self.setting.is_euclidean or which is not None):
            return (
                things.norm(left, NOTHING if self.setting.is_euclidean else which or NOTHING) ** 2
            )
        for one, other in ((left, right), (right, left)):
            if isinstance(one, Operator) and one.kind in LINEAR and not self._varies(other, one):
                return one.over(self._inner(one.body, other, which))
        return things.inner(*sorted([left, right], key=things.fingerprint))

    def _multiplied_out(self, word: Word) -> Formula:
        factors = [_vectors(factor) for factor in word.args]
        if len(list(zip(product(*factors), range(MOST_TERMS + 1), strict=False))) > MOST_TERMS:
            return word
        terms = []
        for choice in product(*factors):
            ordered = [matrix for _, matrix in choice]
            kept = [matrix for matrix in ordered if things.stem(matrix) not in ("I", r"\mathbf{I}")]
            terms.append(
                tree.mul(*(scale for scale, _ in choice), things.word(*kept or ordered[:1]))
            )
        if terms[1:]:
            self.laws["multiplies matrices out, in their order"] = None
        return tree.add(*terms)


def _is_over_all(total: Operator) -> bool:
    if isinstance(total.span, Between):
        return total.span.args[1] == tree.ONE and isinstance(total.span.args[2], Variable)
    return things.stem(set_of(total) or NOTHING) in (r"\mathcal{X}", r"\mathcal{Y}", r"\Omega")


def noun(operator: Operator) -> str:
    names = {"mean": "the expectation", "int": "the integral", "prod": "the product"}
    return names.get(operator.kind, f"the {operator.kind}")


def is_scale(formula: Formula) -> bool:
    """Whether it is positive if its letters are."""
    if isinstance(formula, Number):
        return formula.p > 0
    if things.is_thing(formula):
        return things.is_name(formula) and not is_tensor(formula)
    parts = formula.args[:1] if formula.op == "pow" else formula.args
    return formula.op == "exp" or (
        formula.op in ("add", "mul", "pow", "e", "pi") and all(map(is_scale, parts))
    )


def _goes_inside(outer: Operator, inner: Operator, is_random: Callable[[Formula], bool]) -> bool:
    """Sums stand outside expectations, unless their spans may be random, and in one order."""
    if inner.kind != "sum" or is_hidden(inner) or mentions(inner.span, outer.indices):
        return False
    if any(mentions(part, inner.indices) for part in outer.args[1:]):
        return False
    if outer.kind == "mean":
        ends = [thing for thing in things.things(weight(inner)) if not isinstance(thing, Operator)]
        return all(isinstance(thing, Variable) and not is_random(thing) for thing in ends)
    return outer.kind == "sum" and things.fingerprint(inner.span) < things.fingerprint(outer.span)


def _slots(formula: Formula, index: Formula) -> Iterator[Formula]:
    """The subscripts and arguments in which the index stands."""
    for part in formula.args:
        if isinstance(formula, Opaque) and index in things.things(part):
            yield part
        else:
            yield from _slots(part, index)


def _shift(slot: Formula, index: Formula) -> int | None:
    rest = tidy(slot - index)
    return rest.p if isinstance(rest, Number) and rest.q == 1 else None


def _vectors(formula: Formula) -> list[tuple[Formula, Formula]]:
    """Each term as a number times a vector."""
    terms = []
    for monomial, coefficient in terms_in_order(formula):
        vector = [pair for pair in monomial if is_tensor(pair[0])]
        if not vector:
            vector = [(f, k) for f, k in monomial if k == 1 and things.is_thing(f)]
            vector = [p for p in vector if not _SCALES.fullmatch(things.letter(p[0]))] or vector
        scale = product_of(pair for pair in monomial if pair not in vector)
        terms.append((Fraction(coefficient) * scale, product_of(vector)))
    return terms


def _transposed(matrix: Formula) -> Formula:
    if isinstance(matrix, Word):
        return things.word(*map(_transposed, reversed(matrix.args)))
    return matrix.args[0] if isinstance(matrix, Transposed) else things.transposed(matrix)
