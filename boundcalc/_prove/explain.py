"""A replayed proof in words, as numbered steps in plain text or LaTeX."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundcalc._formula.latex import to_latex
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import MIRRORED, Formula, Relation, Variable, opposite, relations
from boundcalc._kernel import atoms, laws, logic, orders, rules, segments, special
from boundcalc._kernel.boxes import Subdivide
from boundcalc._kernel.context import FALSE, Context, Goal, negation
from boundcalc._kernel.proofs import Proof, covers
from boundcalc._kernel.rules import Premise, Rule, Step
from boundcalc._kernel.statement import Direct, Evaluate, Reduction, Statement, Target
from boundcalc._kernel.taylor import Taylor
from boundcalc._kernel.terms import ZERO, Term
from boundcalc._prove.explain_plans import Words, nearing, opening
from boundcalc._prove.express import chained, conditions_of, expanded, formula_of, relation_of
from boundcalc._prove.plans import orders as plans
from boundcalc._prove.polynomial import wording
from boundcalc.errors import InputError

_LONGEST_INLINE = 24
_LONGEST_PARAGRAPH = 7
_BREAK = "\n"
_NEED_NO_RESTATING = (rules.Cases, Subdivide)


class _Paragraph(NamedTuple):
    claim: Words
    reason: Words


def written(proof: Proof, format: str) -> str:
    if format not in ("text", "latex"):
        raise InputError("the format must be text or latex.")
    story = _Story()
    head = story.paragraph(proof)
    return (_latex if format == "latex" else _text)(head, story.paragraphs())


def _joined(items: Sequence[Words | Formula]) -> Words:
    words: Words = []
    for place, item in enumerate(items):
        words += [] if not place else [" and " if place == len(items) - 1 else ", "]
        words += item if isinstance(item, list) else [item]
    return words


def _is_about_value(target: Target) -> bool:
    claim = target.claim if isinstance(target, Statement) else None
    return isinstance(claim, Relation) and claim.op == "==" and claim.lhs == claim.rhs


def _says_nothing(target: Target) -> bool:
    """Whether it only compares a plain formula with itself."""
    if not isinstance(target, Statement) or any(logic.binders(target.claim)):
        return False
    return all(link.lhs == link.rhs for link in relations(target.claim))


def _stated(target: Target) -> Words:
    if isinstance(target, Statement):
        return [target.claim.args[0], " has a value"] if _is_about_value(target) else [target.claim]
    known, fact = target
    if known.is_empty or fact == FALSE:
        return ["no point satisfies the conditions"]
    return [Relation(expanded(fact.term, known), fact.relation, 0)]


def _domain(target: Target) -> Words:
    if isinstance(target, Goal):
        conditions = _joined(conditions_of(target.context.facts, target.context))
        return [" for ", *conditions] if conditions else []
    chains = [each for each in target.where if not isinstance(each, Relation)]
    links = [_about_variable(each, target) for each in target.where if isinstance(each, Relation)]
    conditions = _joined([*chains, *chained(links)])
    words: Words = [" for ", *conditions] if conditions else []
    if target.integers:
        words += [", with ", *_joined([Variable(name) for name in target.integers]), " whole"]
    return words + ([", as ", *nearing(target.limit)] if target.limit else [])


def _about_variable(link: Relation, statement: Statement) -> Relation:
    """With the variable that was brought in last on the left, as in i >= m."""
    names = statement.variables
    left, right = (names.index(s.name) if isinstance(s, Variable) else -1 for s in link.args)
    return Relation(link.rhs, MIRRORED[link.op], link.lhs) if right > left else link


class _Story:
    """The main line of an argument runs on in one paragraph. What it needs aside gets a number."""

    def __init__(self) -> None:
        self._numbers: dict[Target, int] = {}
        self._queue: list[Proof] = []
        self._sentences = 0

    def _proof_of(self, target: Target, parent: Proof) -> Proof | None:
        """Past the steps that only drop a hypothesis. None if it is evident."""
        if isinstance(target, Goal) and target.is_evident:
            return None
        proof = next(c for c in parent.children if c.goal == target or covers(c.goal, target))
        if isinstance(proof.rule, segments.Forget | rules.Restate) and not proof.lemmas:
            return self._proof_of(proof.premises()[-1], proof)
        return None if isinstance(proof.rule, Direct) and not proof.children else proof

    def cite(self, target: Target, parent: Proof) -> str:
        proof = self._proof_of(target, parent)
        if proof is None:
            return " (evident)"
        if proof.goal not in self._numbers:
            self._queue.append(proof)
            self._numbers[proof.goal] = len(self._queue)
        return f" (step {self._numbers[proof.goal]})"

    def mention(self, target: Target, parent: Proof) -> Words:
        return [*_stated(target), self.cite(target, parent)]

    def follow(self, target: Target, parent: Proof, *, has_new_domain: bool = False) -> Words:
        """The end of a sentence that states the target, and then its proof."""
        proof = self._proof_of(target, parent)
        if proof is None:
            return [*_stated(target), ", which is evident. "]
        if proof.goal in self._numbers or self._sentences >= _LONGEST_PARAGRAPH:
            return [*self.mention(target, parent), ". "]
        self._sentences += 1
        domain = _domain(proof.goal) if has_new_domain else []
        return [*_stated(target), *domain, ".", _BREAK, *self._reason(proof)]

    def paragraphs(self) -> Iterator[_Paragraph]:
        return map(self.paragraph, self._queue)  # it grows as the steps cite others

    def paragraph(self, proof: Proof) -> _Paragraph:
        self._sentences = 0
        return _Paragraph([*_stated(proof.goal), *_domain(proof.goal), "."], self._reason(proof))

    def _reason(self, proof: Proof) -> Words:
        target = proof.goal
        return self._step(target, proof) if isinstance(target, Goal) else self._plan(target, proof)

    def _plan(self, statement: Statement, proof: Proof) -> Words:
        rule = proof.rule
        assert isinstance(rule, Reduction)
        if isinstance(rule, Direct):
            return self._direct(statement, proof)
        words, premises = opening(rule, statement), list(dict.fromkeys(rule.premises(statement)))
        if isinstance(rule, logic.Links):
            return [
                "We show that ",
                *_joined([self.mention(each, proof) for each in premises]),
                ".",
            ]
        if isinstance(rule, logic.Split):
            cases = [self.cite(each, proof) for each in premises[-2:]]
            words = [
                "Either ",
                rule.case,
                cases[0],
                " or ",
                opposite(*relations(rule.case)),
                cases[1],
                ". ",
            ]
            return words + self._needs(premises[:-2], proof)
        if isinstance(rule, Evaluate | orders.Eventually | laws.Proper):
            return words + self._needs(premises, proof)
        *aside, rest = premises
        if isinstance(rule, logic.Since):
            is_threshold = statement.limit and plans.is_threshold(rule.lemma, statement.limit)
            lemma = [rule.lemma] if is_threshold else self.mention(aside[0], proof)
            words, aside = ["We may take " if is_threshold else "First, ", *lemma, ". "], []
            return [*words, *self._reason(last)] if (last := self._proof_of(rest, proof)) else words
        aside = [each for each in aside if self._proof_of(each, proof)]
        lead = (
            "The step is " if isinstance(rule, laws.Induct) and len(aside) == 1 else "This needs "
        )
        if not _says_nothing(rest):
            words += self._needs(aside, proof, lead)
            return [*words, _BREAK, "It remains to show that ", *self.follow(rest, proof)]
        if len(aside) == 1 and not _is_about_value(aside[0]):
            return [*words, _BREAK, lead, *self.follow(aside[0], proof, has_new_domain=True)]
        return words + self._needs(aside, proof)

    def _needs(self, premises: list[Target], proof: Proof, lead: str = "This needs ") -> Words:
        cited = [
            ["that "] * _is_about_value(each) + self.mention(each, proof)
            for each in premises
            if self._proof_of(each, proof)
        ]
        return [lead, *_joined(cited), ". "] if cited else []

    def _direct(self, statement: Statement, proof: Proof) -> Words:
        words: Words = []
        obligations = statement.obligations()[0]
        for each in (each for each in obligations if not each.is_claim):
            fact, reason = relation_of(each.fact, each.known), self.cite(each.goal, proof)
            words += ["The term ", each.source, " is defined, since ", fact, reason, ". "]
        links = [each for each in obligations if each.is_claim]
        goals = list(dict.fromkeys(each.goal for each in links if each.goal.fact.term is not ZERO))
        if not goals:
            return [*words, "The two sides are identical." * (not _is_about_value(statement))]
        if len(goals) > 1:
            cited = _joined([self.mention(each, proof) for each in goals])
            return [*words, "Rearranged, this says ", *cited, "."]
        only = self._proof_of(goals[0], proof)
        is_restated = _stated(goals[0]) == _stated(statement)
        if only and (is_restated or isinstance(only.rule, _NEED_NO_RESTATING)):
            return words + self._reason(only)
        return [*words, "Rearranged, this says ", *self.follow(goals[0], proof)]

    def _step(self, target: Goal, proof: Proof) -> Words:
        rule = proof.rule
        assert isinstance(rule, Rule)
        premises = Step(rule, proof.lemmas).premises(target)
        lemmas = [self.mention(each.goal, proof) for each in premises if each.role == "lemma"]
        main = [each for each in premises if each.role != "lemma"]
        words: Words = ["First, ", *_joined(lemmas), ". "] if lemmas else []
        if isinstance(rule, segments.Segment) and not isinstance(rule, segments.Forget):
            return words + self._along(rule, target.context, main, proof)
        if isinstance(rule, rules.Cases):
            cases = zip((rule.fact, negation(rule.fact)), main, strict=True)
            halves: list[Words] = [
                [relation_of(f, target.context), self.cite(p.goal, proof)] for f, p in cases
            ]
            return [*words, "Either ", *halves[0], " or ", *halves[1], "."]
        if isinstance(rule, rules.Restate) and main[0].goal.is_evident:
            return [*words, "The rest is evident."]
        if isinstance(rule, rules.Product) and main[0].goal.is_evident:
            factor = formula_of(rule.factor, target.context)
            rest = self.follow(main[1].goal, proof)
            return [*words, "Taking out the factor ", factor, " leaves ", *rest]
        words += _opening(rule, target)
        if len(main) == 1:
            is_new = not main[0].goal.context.variables <= target.context.variables
            is_new |= isinstance(rule, rules.Contrapose | rules.Equal)
            return words + self.follow(main[0].goal, proof, has_new_domain=is_new)
        return [*words, *_joined([self.mention(each.goal, proof) for each in main]), "."]

    def _along(
        self, rule: segments.Segment, known: Context, main: list[Premise], proof: Proof
    ) -> Words:
        x = Variable(rule.name)
        first, *ends = main
        shown = self.mention(first.goal, proof)
        sides = [rule.side] if isinstance(rule, segments.Monotone | segments.Induction) else [-1, 1]
        trend = "increases" if sides == [-1] else "decreases"
        words: Words
        if isinstance(rule, segments.Monotone):
            words = [f"The left side {trend} with ", x, ": its derivative"]
            words += ["" if sides == [-1] else ", negated,", " is ", *shown, ". "]
        elif isinstance(rule, segments.Induction):
            words = [f"The left side {trend} with each unit step in ", x, ", by ", *shown, ". "]
        else:
            words = ["The left side is concave in ", x, ": its second derivative, negated, is "]
            words += [*shown, ". "]
        for side in sides:
            bound = rule.bounds(side)[:1]
            place = expanded(bound[0].term, known) if bound else ("-" * (side < 0) + "infinity")
            order = getattr(rule, "order", None)
            order = getattr(rule, "low_order" if side < 0 else "high_order", order)
            words += ["As ", x, " tends to ", place] if order else ["At ", x, " = ", place]
            role = "low end" if side < 0 else "high end"
            end = next((each.goal for each in ends if each.role == role), None)
            if end is None:
                words.append(" it grows without bound. ")
                continue
            words.append(" its limit is " if order else " it is ")
            if end.fact.term is ZERO:
                words.append("0. ")
            else:
                words += [*self.mention(end, proof), ". "] if sides[1:] else self.follow(end, proof)
        return words


def _opening(rule: rules.Rule, target: Goal) -> Words:
    """The words that lead up to a rule's premises."""
    known = target.context

    def shown(term: Term) -> Formula:
        return expanded(term, known)

    if words := wording.opening(rule, target):
        return words
    if isinstance(rule, rules.Evident):
        return ["This is evident"]
    if isinstance(rule, rules.Sum):
        return ["The left side is the sum of "]
    if isinstance(rule, rules.Product):
        return ["The left side is the product of "]
    if isinstance(rule, rules.Sides):
        sides: Words = [shown(rule.left), " and ", shown(rule.left - target.fact.term)]
        how = {0: "logarithms", 2: "squares", 3: "cubes"}.get(rule.power, f"{rule.power}th powers")
        return [f"Compare the {how} of ", *sides, ". Their difference is "]
    if isinstance(rule, rules.Equal):
        return ["Here ", Variable(rule.name), " = ", shown(rule.value), ", which leaves "]
    if isinstance(rule, rules.Rename):
        return ["Put ", Variable(rule.new), " = ", shown(rule.forward), ". This becomes "]
    if isinstance(rule, rules.NameFloor):
        floor = formula_of(atoms.floor(rule.inside), known)
        return ["Put ", Variable(rule.new), " = ", floor, ", a whole number. This becomes "]
    if isinstance(rule, rules.Contrapose):
        return ["Otherwise ", relation_of(rule.fact, known), " would fail, because "]
    if isinstance(rule, rules.Stirling):
        function = formula_of(atoms.gamma(rule.z, rule.order), known)
        series = " by Stirling's formula"
        series += f" with {rule.length} correction term{'s' * (rule.length > 1)}" * bool(
            rule.length
        )
        return ["Bound ", function, series, ". That leaves "]
    if isinstance(rule, segments.Forget):
        return ["This does not depend on ", Variable(rule.name), ", and "]
    if isinstance(rule, special.Invert):
        return [
            "Put ",
            Variable(rule.new),
            " = ",
            shown(rule.value),
            ", and solve for its argument. This becomes ",
        ]
    if isinstance(rule, special.Angles):
        return ["In the sine and cosine of ", shown(rule.angle), ", this is "]
    if isinstance(rule, special.Circle):
        names: Words = [Variable(rule.sine), " and ", Variable(rule.cosine)]
        return ["With ", *names, " for the sine and cosine of ", shown(rule.angle), ", this is "]
    if isinstance(rule, special.Parity):
        return ["As ", shown(rule.whole), " is even or odd, this is "]
    if isinstance(rule, Taylor):
        return [f"Taylor's theorem shows this on each of {rule.names.count('')} pieces"]
    if isinstance(rule, Subdivide):
        pieces = rule.names.count("")
        return [
            "Interval arithmetic shows this" + (f" on each of {pieces} boxes" if pieces > 1 else "")
        ]
    return ["That leaves "]


def _text(head: _Paragraph, steps: Iterator[_Paragraph]) -> str:
    def line(words: Words) -> str:
        text = "".join(w if isinstance(w, str) else to_text(w) for w in words)
        return "\n  ".join(sentence.strip() for sentence in text.strip().split(_BREAK))

    lines = [f"Claim. {line(head.claim)}", f"Proof. {line(head.reason)}"]
    for number, step in enumerate(steps, 1):
        lines += ["", f"Step {number}. {line(step.claim)}", f"  {line(step.reason)}"]
    return "\n".join(lines)


def _latex(head: _Paragraph, steps: Iterator[_Paragraph]) -> str:
    def math(formula: Formula) -> str:
        source = to_latex(formula)
        if len(source) > _LONGEST_INLINE:  # brackets that stretch would forbid line breaks
            source = source.replace(r"\left", r"\bigl").replace(r"\right", r"\bigr")
        return f"${source}$"

    def line(words: Words) -> str:
        text = "".join(w if isinstance(w, str) else math(w) for w in words)
        return (
            text.replace("$ = $", " = ")
            .replace(r"$ tends to $", r" \to ")
            .replace("-infinity", r"$-\infty$")
            .replace("infinity", r"$\infty$")
            .strip()
        )

    lines = [r"\begin{flushleft}", rf"\textbf{{Claim.}} {line(head.claim)}", ""]
    lines.append(rf"\medskip\textit{{Proof.}} {line(head.reason)}")
    for number, step in enumerate(steps, 1):
        lines += ["", rf"\medskip\textit{{Step {number}.}} {line(step.claim)}\\", line(step.reason)]
    return "\n".join([*lines, r"\hfill$\square$", r"\end{flushleft}"])
