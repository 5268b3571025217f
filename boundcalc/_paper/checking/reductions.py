"""The forms in which a link can be put to the prover, each with the steps that lead to it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from boundcalc._formula import tree
from boundcalc._formula.tree import Call, Formula, Number, Opaque, Power, Relation, Variable
from boundcalc._paper.checking.linearity import (
    EXTREMES,
    LINEAR,
    Normaliser,
    is_hidden,
    is_scale,
    noun,
    renamed,
    set_of,
    weight,
)
from boundcalc._paper.reading import things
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
_RANDOM_BY_CUSTOM = ("X", "Y", "Z", r"\xi")
_OF_ONE_BY_ONE = (r"\mathrm{tr}", r"\mathrm{Tr}", r"\mathrm{diag}", r"\mathrm{trace}")


@dataclass(frozen=True)
class Form:
    """A claim about things. Its facts keep their numbers among the question's."""

    claim: Relation
    facts: tuple[tuple[int, Formula], ...]
    reductions: tuple[Reduction, ...] = ()
    premises: tuple[tuple[Formula, Origin], ...] = ()
    """What a reduction brings, such as the range of an index."""
    needs: tuple[Formula, ...] = ()
    """The things that a reduction has taken to be positive."""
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
        self.random -= question.letters("constant")
        self.constants = self._constants(claim)
        names = {norm.args[1] for norm in things.each(claim, Norm)}
        self.is_euclidean = any(things.each(claim, Inner)) and len(names) < 2
        self.bodies: dict[Formula, Formula] = {}
        self.indices: dict[tuple[Formula, ...], Formula] = {}
        self.lasting = {is_linear: self._normaliser(is_linear) for is_linear in (False, True)}
        """These remember what they have done, and so cannot say which laws a claim needed."""

    def _normaliser(self, is_linear: bool) -> Normaliser:
        normaliser = Normaliser(is_linear, self.constants, self.is_euclidean, self.indices)
        normaliser.logs = {part for part in tree.walk(self.first.claim) if part.op == "log"}
        normaliser.bodies = self.bodies
        return normaliser

    def forms(self) -> Iterator[Form]:
        """Those that can prove the link, the plainest first."""
        for start in (self.first, self._unfolded(self.first), self.continued()):
            if start is None:
                continue
            plain = self.normal(start, False)
            yield plain
            if things.things(plain.claim) == leaves(plain.claim) and not any(
                things.each(plain.claim, Chance)
            ):
                continue
            yield self.normal(start, True)
            for only_shared in (True, False):
                stripped = self._stripped(start, only_shared)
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
        said = self.question.letters("constant") | self.question.letters("count")
        return found | {part for part in things.parts(claim) if things.letter(part) in said}

    def normal(self, form: Form, is_linear: bool) -> Form:
        normaliser, lasting = self._normaliser(is_linear), self.lasting[is_linear]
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
            needs=(*form.needs, *normaliser.positive, *lasting.positive),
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
        for number, fact in enumerate(self.question.facts):
            left, right = fact.formula.args
            is_same = fact.formula.op == "==" and left == claim.lhs and right != claim.rhs
            if is_same and fact.is_sure and any(things.each(right, Operator)):
                step = f"goes on from the earlier value of ${things.shown(left)}$"
                form = form.after(Relation(right, claim.op, claim.rhs), step, "equivalence")
                return replace(form, written_out=(number,))
        return None

    def _stripped(self, form: Form, only_shared: bool) -> Form:
        form = self.normal(form, False)
        opened: list[Operator] = []
        for _ in range(_MOST_ROUNDS):
            following = self._strip(form, only_shared, opened) or _peeled(form)
            if following is None:
                break
            form = self.normal(following, False)
        return form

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
            opened.append(operator)
            form = form.after(Relation(left, claim.op, right), f"strips {noun(operator)}")
            whole = renamed(operator, index) if index else operator
            return replace(
                form,
                premises=(*form.premises, *ranges_of(whole)),
                needs=(*form.needs, *needs),
                facts=self._throughout(form, operator, is_hidden_now),
            )
        return None

    def _throughout(
        self, form: Form, operator: Operator, is_unseen: bool
    ) -> tuple[tuple[int, Formula], ...]:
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
        if (inside & outside) - self.constants:
            return False
        if any(map(is_hidden, opened)):
            return is_shared
        return not any(self.is_random(thing) for thing in outside if not isinstance(thing, Chance))

    def special_case(self) -> Form | None:
        """Where all terms are equal and all vectors are numbers, the link must still hold."""
        form = self.normal(self.first, False)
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
        step = "takes the case where no term varies and each vector has one entry"
        premises = [
            pair for op in sums for pair in ranges_of(op) if not mentions(pair[0], op.indices)
        ]
        form = replace(form.after(claim, step, "necessary"), facts=facts, premises=tuple(premises))
        return replace(self.normal(form, False), is_concrete=True)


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
        elif {formula.kind, like.kind} <= {*LINEAR} and not mentions(like.span, formula.indices):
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
    ways, needs = [], []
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


def _peeled(form: Form) -> Form | None:
    """Both sides are one rising function, or for an equation any function, of smaller sides."""
    claim = form.claim
    left, right = _without_common(tree.terms_of(claim.lhs), tree.terms_of(claim.rhs))
    if len(left) != 1 or len(right) != 1:
        return None
    factors = tree.factors_of(left[0])
    left, right = _without_common(factors, tree.factors_of(right[0]))
    if len(left) != 1 or len(right) != 1 or type(left[0]) is not type(right[0]):
        return None
    (one,), (other,), is_equation = left, right, claim.op == "=="
    common = tree.mul(*_without_common(factors, left)[0])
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
    premises = form.premises
    if isinstance(one, Chance):
        if not (isinstance(a, Relation) and isinstance(b, Relation) and a.op == b.op):
            return None
        a, b, step = a.lhs - a.rhs, b.lhs - b.rhs, "compares the two events"
        form = replace(form, facts=tuple(p for p in form.facts if not _is_about_both(p[1], a, b)))
    elif isinstance(one, Operator):
        if (
            not is_equation
            or is_hidden(one)
            or one.shape != other.shape
            or mentions(claim, one.indices)
        ):  # type: ignore[attr-defined]
            return None
        step, premises = f"strips {noun(one)}", (*premises, *ranges_of(one))
    elif is_rising or (is_equation and isinstance(one, Call | Power | Norm | Inner)):
        step = "strips a function that both sides share"
    else:
        return None
    needs = () if is_equation else things.things(common)
    form = form.after(Relation(a, claim.op, b), step)
    return replace(form, needs=(*form.needs, *needs), premises=premises)


def _is_about_both(fact: Formula, one: Formula, other: Formula) -> bool:
    """A fact about what two events share may be the very event."""
    shared = set(things.things(one)) & set(things.things(other))
    return any(not isinstance(thing, Variable) for thing in shared.intersection(leaves(fact)))


def _without_common(
    left: Collection[Formula], right: Collection[Formula]
) -> tuple[list[Formula], list[Formula]]:
    kept, others = [], list(right)
    for part in left:
        if part in others:
            others.remove(part)
        else:
            kept.append(part)
    return kept, others


def _may_collapse(formula: Formula) -> bool:
    operators = list(things.each(formula, Operator))
    indices = [index for operator in operators for index in operator.indices]
    varying = {things.stem(leaf) for leaf in leaves(formula) if mentions(leaf, indices)}
    stems = [things.stem(leaf) for leaf in leaves(formula)]
    if any(stems.count(stem) > 1 for stem in varying) or mentions(formula, indices):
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
    if isinstance(formula, Value) and things.stem(formula) in _OF_ONE_BY_ONE:
        return _collapsed(formula.args[1].args[0]) if formula.args[1].args else formula
    if things.is_thing(formula):
        return formula
    return tree.rebuild(formula, [_collapsed(part) for part in formula.args])
