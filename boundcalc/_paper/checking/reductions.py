"""The forms in which a link can be put to the prover, each with the steps that lead to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.checking.forms import Facts, Form
from boundcalc._paper.checking.linearity import (
    Normaliser,
    Setting,
    is_hidden,
    noun,
    positive,
    renamed,
    set_of,
    weight,
)
from boundcalc._paper.checking.simplest import collapsed, may_collapse
from boundcalc._paper.checking.stripping import (
    conditions_to_strip,
    free_index,
    linear_in,
    lone_pair,
    peeled,
    ranges_of,
    term_of,
    with_terms,
)
from boundcalc._paper.reading import things
from boundcalc._paper.reading.steps import Question
from boundcalc._paper.reading.things import (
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
from boundcalc._paper.results import Reduction

_PARAMETER = re.compile(r"\\(alpha|beta|gamma|[dD]elta|eta|lambda|mu|rho|sigma|tau)(\^.*)?")
_MOST_ROUNDS = 6
SIMPLEST = "takes the case where no term varies and each vector has one entry"
FROM_A_BOUND = "goes on from an earlier bound on its left side"
_RANDOM_BY_CUSTOM = ("X", "Y", "Z", r"\xi")
_STOPPING_TIME = Variable(r"\tau")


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
            following = self._strip(form, only_shared, opened) or peeled(form, self._throughout)
            if following is None:
                break
            yield (form := self.normal(following, False))

    def _strip(self, form: Form, only_shared: bool, opened: list[Operator]) -> Form | None:
        """An operator that is linear or monotone keeps what holds for each of its terms."""
        claim = form.claim
        for operator in things.things(claim):
            if not isinstance(operator, Operator) or operator.body == tree.ONE:
                continue
            found = [list(linear_in(side, operator)) for side in claim.args]
            is_shared = all(found)
            alike = [pair for side in found for pair in side]
            if not alike or (only_shared and not is_shared):
                continue
            is_hidden_now = any(is_hidden(other) for other, _ in alike)
            if is_hidden_now and not self._may_open(claim, alike, is_shared, opened):
                continue
            needs = conditions_to_strip(claim, operator, found)
            if needs is None:
                continue
            index = free_index(operator, claim)
            rule = {other: term_of(other, index) for other, _ in alike}
            left, right = (with_terms(side, operator, rule) for side in claim.args)
            if pair := lone_pair(claim, rule):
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
        if not may_collapse(form.claim):
            return None
        claim = collapsed(form.claim)
        if claim == form.claim or not isinstance(claim, Relation):
            return None
        facts = tuple((n, collapsed(fact)) for n, fact in form.facts if may_collapse(fact))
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
