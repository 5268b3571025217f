"""A replayed proof in words, as numbered steps in plain text or LaTeX."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundcalc._formula.latex import to_latex
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._kernel import atoms, laws, logic, rules, segments, special
from boundcalc._kernel.boxes import Subdivide
from boundcalc._kernel.context import FALSE, Context, Goal, negation
from boundcalc._kernel.proofs import Proof, covers
from boundcalc._kernel.reading import Obligation
from boundcalc._kernel.rules import Premise, Rule, Step
from boundcalc._kernel.statement import Direct, Evaluate, Reduction, Statement, Target
from boundcalc._kernel.taylor import Taylor
from boundcalc._kernel.terms import ZERO, Term
from boundcalc._prove.explain_plans import Words, opening
from boundcalc._prove.express import conditions_of, expanded, formula_of, relation_of
from boundcalc._prove.polynomial import wording
from boundcalc.errors import InputError

_LONGEST_INLINE = 24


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


def _stated(target: Target) -> Words:
    if isinstance(target, Statement):
        claim = target.claim
        is_about_value = claim.op == "==" and claim.args[0] == claim.args[1]
        return [claim.args[0], " has a value"] if is_about_value else [claim]
    known, fact = target
    if known.is_empty or fact == FALSE:
        return ["no point satisfies the conditions"]
    return [Relation(expanded(fact.term, known), fact.relation, 0)]


def _domain(target: Target) -> Words:
    if isinstance(target, Goal):
        conditions = _joined(conditions_of(target.context.facts, target.context))
        return [" for ", *conditions] if conditions else []
    whole: Words = [*_joined([Variable(name) for name in target.integers]), " whole"]
    conditions = _joined([*target.where, *([whole] if target.integers else [])])
    words: Words = [" for ", *conditions] if conditions else []
    if near := target.limit:
        way = {(1,): " rises to ", (-1,): " falls to "}.get(near.sides, " tends to ")
        words += [", as ", Variable(near.name), way, near.point]
    return words


class _Story:
    """Gives each step that is not evident a number, in the order in which it is first cited."""

    def __init__(self) -> None:
        self._numbers: dict[Target, int] = {}
        self._queue: list[Proof] = []

    def _proof_of(self, target: Target, parent: Proof) -> Proof | None:
        """None if it is evident."""
        if isinstance(target, Goal) and target.is_evident:
            return None
        proof = next(c for c in parent.children if c.goal == target or covers(c.goal, target))
        return None if isinstance(proof.rule, Direct) and not proof.children else proof

    def cite(self, target: Target, parent: Proof) -> str:
        proof = self._proof_of(target, parent)
        if proof is None:
            return " (evident)"
        if target not in self._numbers:
            self._queue.append(proof)
            self._numbers[target] = len(self._queue)
        return f" (step {self._numbers[target]})"

    def mention(self, target: Target, parent: Proof) -> Words:
        return [*_stated(target), self.cite(target, parent)]

    def paragraphs(self) -> Iterator[_Paragraph]:
        return map(self.paragraph, self._queue)  # it grows as the steps cite others

    def paragraph(self, proof: Proof) -> _Paragraph:
        target = proof.goal
        reason = (
            self._reason(target, proof) if isinstance(target, Goal) else self._plan(target, proof)
        )
        return _Paragraph([*_stated(target), *_domain(target), "."], reason)

    def _plan(self, statement: Statement, proof: Proof) -> Words:
        rule = proof.rule
        assert isinstance(rule, Reduction)
        if isinstance(rule, Evaluate):
            return ["Certified evaluation of the numbers shows it."]
        if isinstance(rule, Direct):
            return [w for each in statement.obligations()[0] for w in self._obligation(each, proof)]
        words, premises = opening(rule, statement), list(dict.fromkeys(rule.premises(statement)))
        if isinstance(rule, logic.Split):
            cases = [self.cite(each, proof) for each in premises[-2:]]
            words, premises = (
                ["Either ", rule.case, cases[0], " or not", cases[1], ". "],
                premises[:-2],
            )
        elif isinstance(rule, logic.Links):
            return ["That is, ", *_joined([self.mention(each, proof) for each in premises]), "."]
        ending = [] if isinstance(rule, logic.Split | laws.Proper) else premises[-1:]
        aside = [p for p in premises if p not in ending and self._proof_of(p, proof)]
        if aside:
            lead = "First, " if isinstance(rule, logic.Since) else "This uses "
            words += [lead, *_joined([self.mention(each, proof) for each in aside]), ". "]
        elif isinstance(rule, logic.Since):
            words += ["Evidently ", rule.lemma, ". "]
        for each in ending:
            words += ["That leaves ", *self.mention(each, proof), "."]
        return words

    def _obligation(self, obligation: Obligation, proof: Proof) -> Words:
        target, source = obligation.goal, obligation.source
        if not obligation.is_claim:
            fact = relation_of(obligation.fact, obligation.known)
            return [
                "The term ",
                source,
                " is defined, since ",
                fact,
                self.cite(target, proof),
                ". ",
            ]
        if target.fact.term is ZERO:
            return ["The two sides of ", source, " are identical. "]
        return ["Rearranged, ", source, " says that ", *self.mention(target, proof), ". "]

    def _reason(self, target: Goal, proof: Proof) -> Words:
        rule = proof.rule
        assert isinstance(rule, Rule)
        pairs = [(premise, proof) for premise in Step(rule, proof.lemmas).premises(target)]
        lemmas = [self.mention(p.goal, child) for p, child in pairs if p.role == "lemma"]
        main = [(premise, child) for premise, child in pairs if premise.role != "lemma"]
        words: Words = ["First, ", *_joined(lemmas), ". "] if lemmas else []
        if isinstance(rule, segments.Segment) and not isinstance(rule, segments.Forget):
            return words + self._along(rule, target.context, main)
        if isinstance(rule, rules.Cases):
            known = target.context
            cases = zip((rule.fact, negation(rule.fact)), main, strict=True)
            halves: list[Words] = [
                [relation_of(f, known), self.cite(p.goal, child)] for f, (p, child) in cases
            ]
            return [*words, "Either ", *halves[0], " or ", *halves[1], "."]
        if isinstance(rule, rules.Restate) and main[0][0].goal.is_evident:
            return [*words, "The rest is evident."]
        if isinstance(rule, rules.Product) and main[0][0].goal.is_evident:
            factor = formula_of(rule.factor, target.context)
            rest = self.mention(main[1][0].goal, main[1][1])
            return [*words, "Taking out the factor ", factor, " leaves ", *rest, "."]
        results = _joined([self.mention(premise.goal, child) for premise, child in main])
        return [*words, *_opening(rule, target), *results, "."]

    def _along(
        self, rule: segments.Segment, known: Context, main: list[tuple[Premise, Proof]]
    ) -> Words:
        x = Variable(rule.name)
        (first, child), *ends = main
        shown = self.mention(first.goal, child)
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
            end = next(((p.goal, proof) for p, proof in ends if p.role == role), None)
            if end is None:
                words.append(" it grows without bound. ")
            else:
                value = ["0"] if end[0].fact.term is ZERO else self.mention(*end)
                words += [" its limit is " if order else " it is ", *value, ". "]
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
        return ["Put ", Variable(rule.new), " = ", shown(rule.value), ", and invert. This becomes "]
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
        return "".join(w if isinstance(w, str) else to_text(w) for w in words).strip()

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
            .replace("-infinity", r"$-\infty$")
            .replace("infinity", r"$\infty$")
            .strip()
        )

    lines = [r"\begin{flushleft}", rf"\textbf{{Claim.}} {line(head.claim)}", ""]
    lines.append(rf"\medskip\textit{{Proof.}} {line(head.reason)}")
    for number, step in enumerate(steps, 1):
        lines += ["", rf"\medskip\textit{{Step {number}.}} {line(step.claim)}\\", line(step.reason)]
    return "\n".join([*lines, r"\hfill$\square$", r"\end{flushleft}"])
