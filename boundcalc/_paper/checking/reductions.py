"""The forms in which a link can be put to the prover, each with the steps that lead to it."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from boundcalc._formula import tree
from boundcalc._formula.tree import Call, Formula, Number, Opaque, Power, Relation, Variable
from boundcalc._paper.checking.linearity import (
    EXTREMES,
    LINEAR,
    Normaliser,
    Setting,
    is_hidden,
    is_scale,
    noun,
    positive,
    renamed,
    set_of,
    weight,
)
from boundcalc._paper.checking.polynomials import without_common
from boundcalc._paper.reading import things
from boundcalc._paper.reading.facts import matches
from boundcalc._paper.reading.steps import Question
from boundcalc._paper.reading.things import (
    INFINITY,
    Between,
    Chance,
    Indexed,
    Inner,
    Norm,
    Operator,
    Value,
    leaves,
    mentions,
)
from boundcalc._paper.results import Origin, Reduction

_PARAMETER = re.compile(r"\\(alpha|beta|gamma|[dD]elta|eta|lambda|mu|rho|sigma|tau)(\^.*)?")
_MOST_ROUNDS = 6
SIMPLEST = "takes the case where no term varies and each vector has one entry"
FROM_A_BOUND = "goes on from an earlier bound on its left side"
_RANDOM_BY_CUSTOM = ("X", "Y", "Z", r"\xi")
_STOPPING_TIME = Variable(r"\tau")
_OF_ONE_BY_ONE = (r"\mathrm{tr}", r"\mathrm{Tr}", r"\mathrm{diag}", r"\mathrm{trace}")


Facts: TypeAlias = tuple[tuple[int, Formula], ...]


@dataclass(frozen=True)
class Form:
    """A claim about things. Its facts keep their numbers among the question's."""

    claim: Relation
    facts: Facts
    reductions: tuple[Reduction, ...] = ()
    premises: tuple[tuple[Formula, Origin], ...] = ()
    """What a reduction brings, such as the range of an index."""
    needs: tuple[tuple[Formula, Origin], ...] = ()
    """The conditions under which the reductions are valid."""
    written_out: tuple[int, ...] = ()
    """The definitions that have been put into it."""
    is_linear: bool = False
    is_concrete: bool = False
    """Sums and integrals of scalars go to the prover as they are."""

    def after(self, claim: Relation, step: str, kind: str = "sufficient") -> "Form":
        reduction = Reduction(step, kind)  # type: ignore[arg-type]
        return replace(self, claim=claim, reductions=(*self.reductions, reduction))

    @property
    def kinds(self) -> set[str]:
        return {reduction.kind for reduction in self.reductions}


class Reducer:
    def __init__(self, question: Question, claim: Relation) -> None:
        self.question = question
        facts = (*question.facts, *question.elsewhere)
        self.first = Form(claim, tuple((at, fact.formula) for at, fact in enumerate(facts)))
        self.random = {*question.letters("random"), *_RANDOM_BY_CUSTOM}
        if any(span.args[2] == _STOPPING_TIME for span in things.each(claim, Between)):
            self.random.add(_STOPPING_TIME.name)
        self.random -= question.letters("constant")
        self.setting = Setting(claim, self._constants(claim), self.is_random)
        self.lasting = {
            is_linear: Normaliser(is_linear, self.setting) for is_linear in (False, True)
        }
        """These remember what they have done, and so cannot say which laws a claim needed."""

    def forms(self) -> Iterator[Form]:
        """Those that can prove the link, the plainest first."""
        for start in (self.first, self._unfolded(self.first), self.continued()):
            if start is None:
                continue
            plain = self.normal(start, False)
            yield plain
            if self.lasting[True](start.claim) != plain.claim:
                yield self.normal(start, True)
            is_flat = things.things(plain.claim) == leaves(plain.claim)
            if is_flat and not any(things.each(plain.claim, Chance)):
                continue
            for only_shared in (True, False):
                *halfway, stripped = self._stripped(start, only_shared)
                yield from filter(_meets_a_fact, halfway[1:])
                if stripped.claim != plain.claim:
                    yield stripped
                    yield self.normal(stripped, True)
                    yield replace(stripped, is_concrete=True)
            yield replace(plain, is_concrete=True)
            yield replace(self.normal(start, True), is_concrete=True)

    def is_random(self, thing: Formula) -> bool:
        stems = {things.letter(part) for part in things.parts(thing)}
        is_estimate = things.stem(thing).startswith(r"\hat")
        is_said = things.letter(thing) in self.question.letters("constant")
        return not is_said and (is_estimate or not self.random.isdisjoint(stems))

    def _constants(self, claim: Formula) -> set[Formula]:
        """A name that stands outside every expectation, and is nowhere said to be random."""
        found = {t for t in _outside(claim) if things.is_name(t) and not self.is_random(t)}
        for operator in things.each(claim, Operator):
            inside = set(leaves(operator.body))
            if is_hidden(operator) and inside <= found:
                found -= inside
            elif is_hidden(operator):
                # A term such as a_t may well be random, though nothing says so.
                found -= {t for t in inside if t.args and not _PARAMETER.fullmatch(things.stem(t))}
        hidden = (op for op in things.each(claim, Operator) if is_hidden(op))
        varying = {things.letter(leaf) for op in hidden for leaf in leaves(op) if leaf not in found}
        for fact in self.question.facts:
            sources = set(leaves(fact.formula.rhs)) if fact.subject else set()
            if not any(map(is_hidden, things.each(fact.formula, Operator))) and any(
                self.is_random(leaf) or things.letter(leaf) in varying for leaf in sources
            ):
                found.discard(fact.formula.lhs)
        said = self.question.letters("constant") | (self.question.letters("count") - self.random)
        return found | {part for part in things.parts(claim) if things.letter(part) in said}

    def normal(self, form: Form, is_linear: bool) -> Form:
        normaliser, lasting = Normaliser(is_linear, self.setting), self.lasting[is_linear]
        claim = normaliser(form.claim)
        assert isinstance(claim, Relation)
        laws = [Reduction(law, "equivalence") for law in normaliser.laws]
        facts = tuple((number, lasting(fact)) for number, fact in form.facts)
        return replace(
            form,
            claim=claim,
            facts=facts,
            reductions=(*form.reductions, *laws),
            premises=tuple((lasting(fact), origin) for fact, origin in form.premises),
            needs=(*form.needs, *normaliser.needs, *lasting.needs),
            is_linear=is_linear,
        )

    def _unfolded(self, form: Form) -> Form | None:
        """With definitions put in where a scalar fact cannot reach, such as inside a norm."""
        operators = list(things.each(form.claim, Operator))
        bound = {index for operator in operators for index in operator.indices}
        definitions: dict[Formula, tuple[int, Formula]] = {}
        for number, fact in enumerate(self.question.facts):
            subject = fact.subject
            if subject is None or not fact.is_sure or not mentions(form.claim, [subject]):
                continue
            if things.bare(subject) in bound:
                continue
            if not all(
                fact.holds_throughout(i, set_of(op)) for op in operators for i in op.indices
            ):
                continue
            if not any(
                mentions(value, [subject]) or mentions(fact.formula.rhs, [other])
                for other, (_, value) in definitions.items()
            ):
                definitions.setdefault(subject, (number, fact.formula.rhs))
        used: dict[int, Formula] = {}

        def rule(part: Formula) -> Formula | None:
            if part in definitions:
                number, value = definitions[part]
                used[number] = part
                return value
            if isinstance(part, Indexed | Value):
                return tree.rebuild(part, [part.args[0], things.replaced(part.args[1], rule)])
            return part if isinstance(part, things.Tensor) and things.is_name(part) else None

        inside = [thing for thing in things.things(form.claim) if thing not in definitions]
        if all(things.replaced(thing, rule) == thing for thing in inside):
            return None
        definitions = {subject: definitions[subject] for subject in used.values()}
        claim = things.replaced(form.claim, rule)
        assert isinstance(claim, Relation)
        names = ", ".join(f"${things.shown(subject)}$" for subject in definitions)
        facts = tuple((n, f if n in used else things.replaced(f, rule)) for n, f in form.facts)
        form = form.after(claim, f"writes out {names}", "equivalence")
        return replace(form, facts=facts, written_out=tuple(used))

    def continued(self) -> Form | None:
        """A display that starts with an earlier one's left side may go on from its right side."""
        form, claim = self.first, self.first.claim
        earlier = [
            (number, fact, Relation(fact.formula.rhs, claim.op, claim.rhs))
            for number, fact in enumerate(self.question.facts)
            if fact.formula.lhs == claim.lhs and fact.formula.rhs != claim.rhs
        ]
        for number, fact, following in earlier if things.things(claim.lhs) else ():
            is_derived = fact.origin == "link" or any(things.each(following.lhs, Operator))
            is_bound = fact.formula.op[0] == claim.op[0] != "=" and following.lhs.args
            if is_derived and is_bound and not mentions(claim.rhs, things.things(claim.lhs)):
                return replace(form.after(following, FROM_A_BOUND), written_out=(number,))
        for number, fact, following in earlier:
            is_value = fact.formula.op == "==" and fact.is_sure
            if is_value and any(things.each(following.lhs, Operator)):
                step = f"goes on from the earlier value of ${things.shown(claim.lhs)}$"
                return replace(form.after(following, step, "equivalence"), written_out=(number,))
        return None

    def _stripped(self, form: Form, only_shared: bool) -> Iterator[Form]:
        """The form, and what is left of it after each operator or function is stripped."""
        yield (form := self.normal(form, False))
        opened: list[Operator] = []
        for _ in range(_MOST_ROUNDS):
            following = self._strip(form, only_shared, opened) or _peeled(form, self._throughout)
            if following is None:
                break
            yield (form := self.normal(following, False))

    def _strip(self, form: Form, only_shared: bool, opened: list[Operator]) -> Form | None:
        """An operator that is linear or monotone keeps what holds for each of its terms."""
        claim = form.claim
        for operator in things.things(claim):
            if not isinstance(operator, Operator) or operator.body == tree.ONE:
                continue
            found = [list(_linear_in(side, operator)) for side in claim.args]
            is_shared = all(found)
            alike = [pair for side in found for pair in side]
            if not alike or (only_shared and not is_shared):
                continue
            is_hidden_now = any(is_hidden(other) for other, _ in alike)
            if is_hidden_now and not self._may_open(claim, alike, is_shared, opened):
                continue
            needs = _needs(claim, operator, found)
            if needs is None:
                continue
            index = _free_index(operator, claim)
            rule = {other: _term_of(other, index) for other, _ in alike}
            left, right = (_opened(side, operator, rule) for side in claim.args)
            if pair := _lone_pair(claim, rule):
                left, right = (renamed(op, index).body if index else op.body for op in pair[:2])
                needs += pair[2]
            opened.append(operator)
            form = form.after(Relation(left, claim.op, right), f"strips {noun(operator)}")
            whole = renamed(operator, index) if index else operator
            return replace(
                form,
                premises=(*form.premises, *ranges_of(whole)),
                needs=(*form.needs, *positive(*needs)),
                facts=self._throughout(form, operator, is_hidden_now),
            )
        return None

    def _throughout(self, form: Form, operator: Operator, is_unseen: bool) -> Facts:
        """The facts that hold for every term of the operator."""
        facts, members = (*self.question.facts, *self.question.elsewhere), set_of(operator)
        indices = {*operator.indices}
        for other in things.each(self.first.claim, Operator):
            indices |= {*other.indices} if other.span.args[1:] == operator.span.args[1:] else set()
        return tuple(
            (number, formula)
            for number, formula in form.facts
            if (facts[number].is_sure or not is_unseen)
            and all(facts[number].holds_throughout(index, members) for index in indices)
        )

    def _may_open(
        self,
        claim: Relation,
        alike: Sequence[tuple[Operator, Formula]],
        is_shared: bool,
        opened: Sequence[Operator],
    ) -> bool:
        """What varies unseen must not meet itself outside, nor under another expectation."""
        inside = {leaf for operator, _ in alike for leaf in leaves(operator.body)}
        outside = set(_outside(claim))
        if (inside & outside) - self.setting.constants or self._has_random_span(claim):
            return False
        if any(map(is_hidden, opened)):
            return is_shared
        return not any(self.is_random(thing) for thing in outside if not isinstance(thing, Chance))

    def _has_random_span(self, claim: Relation) -> bool:
        """Whether a sum outside every expectation has a random number of terms."""
        sums = (op for op in things.things(claim) if isinstance(op, Operator) and op.kind == "sum")
        return any(
            not isinstance(end, Operator) and (end.args or self.is_random(end))
            for total in sums
            for end in things.things(weight(total))
        )

    def special_case(self, start: Form) -> Form | None:
        """Where all terms are equal and all vectors are numbers, the link must still hold."""
        form = self.normal(start, False)
        if not _may_collapse(form.claim):
            return None
        claim = _collapsed(form.claim)
        if claim == form.claim or not isinstance(claim, Relation):
            return None
        facts = tuple((n, _collapsed(fact)) for n, fact in form.facts if _may_collapse(fact))
        known = set(things.things(claim))
        facts = tuple(
            (number, fact)
            for number, fact in facts
            if all(t in known or not isinstance(t, Operator) for t in things.things(fact))
        )
        sums = (op for op in things.each(form.claim, Operator) if op.kind in ("sum", "prod", "int"))
        premises = [
            pair for op in sums for pair in ranges_of(op) if not mentions(pair[0], op.indices)
        ]
        form = replace(
            form.after(claim, SIMPLEST, "necessary"), facts=facts, premises=tuple(premises)
        )
        return replace(self.normal(form, True), is_concrete=True)


def _meets_a_fact(form: Form) -> bool:
    """Whether a fact speaks of one of its operators as a whole."""
    operators = {thing for thing in things.things(form.claim) if isinstance(thing, Operator)}
    return any(not operators.isdisjoint(things.things(fact)) for _, fact in form.facts)


def _outside(formula: Formula) -> Iterator[Formula]:
    """The leaves that no expectation holds."""
    for thing in things.things(formula):
        if isinstance(thing, Operator):
            yield from () if is_hidden(thing) else _outside(thing.body)
        elif isinstance(thing, Norm | Inner | things.Word | things.Transposed):
            yield from (
                leaf for part in thing.args for leaf in _outside(part) if leaf in leaves(thing)
            )
        else:
            yield thing


def _linear_in(formula: Formula, like: Operator) -> Iterator[tuple[Operator, Formula]]:
    """The operators of that shape in which the formula is linear, each with its coefficient."""
    if isinstance(formula, Operator):
        if formula.shape == like.shape:
            yield formula, tree.ONE
        elif {formula.kind, like.kind} <= {*LINEAR} and not (
            mentions(like.span, formula.indices) or mentions(formula.span, like.indices)
        ):
            yield from _linear_in(formula.body, like)
    elif formula.op == "add":
        for term in formula.args:
            yield from _linear_in(term, like)
    elif formula.op == "mul":
        holders = [at for at, f in enumerate(formula.args) if any(_linear_in(f, like))]
        if len(holders) == 1:
            others = tree.mul(*formula.args[: holders[0]], *formula.args[holders[0] + 1 :])
            for operator, coefficient in _linear_in(formula.args[holders[0]], like):
                yield operator, others * coefficient


def _opened(formula: Formula, like: Operator, terms: dict[Operator, Formula]) -> Formula:
    if not any(_linear_in(formula, like)):
        return formula
    if isinstance(formula, Operator):
        return terms.get(formula) or formula.over(_opened(formula.body, like, terms))
    return tree.rebuild(formula, [_opened(part, like, terms) for part in formula.args])


def _lone_pair(
    claim: Relation, alike: Collection[Operator]
) -> tuple[Operator, Operator, tuple[Formula, ...]] | None:
    """The two operators in which alone the sides differ, and what must then be positive."""
    left, right = without_common(*map(tree.terms_of, claim.args))
    if len(left) != 1 or len(right) != 1:
        return None
    factors = tree.factors_of(left[0])
    left, right = without_common(factors, tree.factors_of(right[0]))
    common = tree.mul(*without_common(factors, left)[0])
    match left, right:
        case [Operator() as one], [Operator() as other] if one in alike and other in alike:
            if claim.op == "==":
                return one, other, ()
            is_directed = one.kind == "int" and isinstance(one.span, Between)
            size = [weight(one)] if is_directed or "=" not in claim.op else []
            needs = (*things.things(common), *(part for part in size if part.names))
            is_fit = is_scale(common) and all(part.names or is_scale(part) for part in size)
            return (one, other, needs) if is_fit else None
    return None


def _term_of(operator: Operator, index: Formula | None) -> Formula:
    """A sum is its number of terms times their mean, and the mean is taken last of all."""
    body = renamed(operator, index).body if index else operator.body
    return weight(operator) * body if operator.kind in LINEAR else body


def _free_index(operator: Operator, claim: Formula) -> Formula | None:
    """Another letter for the index, if its own has a meaning outside."""
    if len(operator.indices) != 1 or not mentions(claim, operator.indices):
        return None
    name = things.shown(operator.indices[0]) + "'"
    while any(part == Variable(name) for part in tree.walk(claim)):
        name += "'"
    return Variable(name)


def _needs(
    claim: Relation, operator: Operator, found: Sequence[Sequence[tuple[Operator, Formula]]]
) -> tuple[Formula, ...] | None:
    """The factors that must be positive if the operator is to be stripped. None if it cannot be."""
    if operator.indices[1:] and mentions(claim, operator.indices):
        return None
    if claim.op in ("<", ">") and operator.kind not in ("sum", "mean", "max", "min"):
        return None
    if operator.kind in LINEAR:
        return ()
    if operator.kind not in EXTREMES:
        return None
    # An extreme that works against the claim must be tried at every index: only one can be.
    ways: list[int] = []
    needs: list[Formula] = []
    for side, pairs in zip((-1, 1), found, strict=True):
        for _, coefficient in pairs:
            sign = -1 if tree.is_negated(coefficient) else 1
            if not is_scale(sign * coefficient):
                return None
            ways.append(sign * side * EXTREMES[operator.kind] * (-1 if ">" in claim.op else 1))
            needs += things.things(coefficient)
    is_fit = sorted(ways) == [-1, 1] or (claim.op != "==" and ways.count(-1) == 1)
    return tuple(needs) if is_fit else None


def ranges_of(operator: Operator) -> Iterator[tuple[Formula, Origin]]:
    span = operator.span
    if isinstance(span, Between):
        index, low, high = span.args
        is_real = operator.kind == "int"
        ends = [(low, index), (index, high), (low, high)]
        for at, (smaller, larger) in enumerate(ends):
            if not mentions(smaller + larger, [INFINITY]):
                fact = smaller < larger if is_real and at < 2 else smaller <= larger
                yield fact, "range" if at < 2 else "convention"
        if not is_real and isinstance(low, Number):
            yield tree.whole(index), "range"
    elif isinstance(description := span.args[0], Opaque) and description.text == things.SUCH_THAT:
        yield from ((part, "text") for part in description.args if isinstance(part, Relation))


def _peeled(form: Form, throughout: Callable[[Form, Operator, bool], Facts]) -> Form | None:
    """Both sides are one rising function, or for an equation any function, of smaller sides."""
    claim = form.claim
    left, right = without_common(tree.terms_of(claim.lhs), tree.terms_of(claim.rhs))
    if len(left) != 1 or len(right) != 1:
        return None
    factors = tree.factors_of(left[0])
    left, right = without_common(factors, tree.factors_of(right[0]))
    if len(left) != 1 or len(right) != 1:
        return None
    one, other = _as_product(left[0], right[0]), _as_product(right[0], left[0])
    if type(one) is not type(other):
        return None
    common, is_equation = tree.mul(*without_common(factors, left)[0]), claim.op == "=="
    if not is_equation and (not is_scale(common) or "=" not in claim.op):
        return None
    if len(one.args) != len(other.args) or tree.rebuild(one, other.args) != other:
        return None
    changed = [(a, b) for a, b in zip(one.args, other.args, strict=True) if a != b]
    if len(changed) != 1 or (one.args[0] != changed[0][0] and not is_equation):
        return None
    ((a, b),) = changed
    is_root = isinstance(one, Power) and isinstance(one.exponent, Number) and one.exponent.q > 1
    is_rising = one.op in ("log", "exp", "floor", "ceil") or (is_root and is_scale(one.args[1]))
    premises, facts = form.premises, form.facts
    if isinstance(one, Chance):
        if not (isinstance(a, Relation) and isinstance(b, Relation) and a.op == b.op):
            return None
        a, b, step = a.lhs - a.rhs, b.lhs - b.rhs, "compares the two events"
        facts = tuple(p for p in facts if not _is_about_both(p[1], a, b))
    elif isinstance(one, Operator) and isinstance(other, Operator):
        if is_hidden(one) or one.shape != other.shape or mentions(claim, one.indices):
            return None
        if not is_equation:
            if one.kind != "prod" or things.is_tensor(one):
                return None
            a, b = (tree.call("abs", a), b) if "<" in claim.op else (a, tree.call("abs", b))
        facts = throughout(form, one, False)
        step, premises = f"strips {noun(one)}", (*premises, *ranges_of(one))
    elif is_rising or (is_equation and isinstance(one, Call | Power | Norm | Inner)):
        step = "strips a function that both sides share"
    else:
        return None
    needs = () if is_equation else things.things(common)
    form = form.after(Relation(a, claim.op, b), step)
    return replace(form, needs=(*form.needs, *positive(*needs)), premises=premises, facts=facts)


def _as_product(formula: Formula, like: Formula) -> Formula:
    """The exponential of a sum, as a product over the same span as `like`."""
    if formula.op != "exp" or not isinstance(like, Operator) or like.kind != "prod":
        return formula
    *scale, total = tree.factors_of(formula.args[0])
    is_sum = isinstance(total, Operator) and (total.kind, total.span) == ("sum", like.span)
    if not is_sum or mentions(tree.mul(*scale), like.indices):
        return formula
    return like.over(tree.exp(tree.mul(*scale, total.args[0])))


def _is_about_both(fact: Formula, one: Formula, other: Formula) -> bool:
    """A fact about what two events share may be the very event."""
    shared = set(things.things(one)) & set(things.things(other))
    return any(not isinstance(thing, Variable) for thing in shared.intersection(leaves(fact)))


def _may_collapse(formula: Formula) -> bool:
    operators = list(things.each(formula, Operator))
    indices = [index for operator in operators for index in operator.indices]
    varying = [leaf for leaf in leaves(formula) if mentions(leaf, indices)]
    if mentions(formula, indices) or any(
        other != leaf and matches(leaf, other, indices, {})
        for leaf in varying
        if leaf not in indices
        for other in leaves(formula)
    ):
        return False
    if len({op.span for op in operators if op.kind in EXTREMES}) > 1:
        return False
    if len({operator.shape for operator in operators if is_hidden(operator)}) > 1:
        return False
    for operator in operators:
        is_explicit = not set(operator.indices).isdisjoint(leaves(operator.body))
        if operator.kind.startswith("lim") or (is_explicit and operator.kind in EXTREMES):
            return False
    norms = things.each(formula, Norm)
    return all(norm.args[1].names <= {"p", "q", "F"} for norm in norms)


def _collapsed(formula: Formula) -> Formula:
    if isinstance(formula, Operator):
        body = _collapsed(formula.body)
        if not set(formula.indices).isdisjoint(leaves(body)) or body == tree.ONE:
            return formula.over(body)
        if formula.kind == "prod":
            return body ** weight(formula)
        return weight(formula) * body if formula.kind in LINEAR else body
    if isinstance(formula, Norm):
        return tree.call("abs", _collapsed(formula.args[0]))
    if isinstance(formula, Inner | things.Word | things.Transposed):
        return tree.mul(*map(_collapsed, formula.args))
    if isinstance(formula, things.Tensor) and things.stem(formula) in ("I", r"\mathbf{I}"):
        return tree.ONE
    if isinstance(value := things.bare(formula), Value) and things.stem(value) in _OF_ONE_BY_ONE:
        return _collapsed(value.args[1].args[0]) if value.args[1].args else formula
    if things.is_thing(formula):
        return formula
    return tree.rebuild(formula, [_collapsed(part) for part in formula.args])
