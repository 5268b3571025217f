"""Words for the rules on whole statements."""

from boundcalc._formula.tree import Formula, Relation
from boundcalc._kernel import laws, logic, orders
from boundcalc._kernel.spans import Law, Span
from boundcalc._kernel.standard import TOTALS, Standard
from boundcalc._kernel.statement import Reduction, Statement

Words = list[str | Formula]


def opening(rule: Reduction, statement: Statement) -> Words:
    """The sentences that lead up to the premises."""
    match rule:
        case Law():
            span = Span(statement, rule.binder)
            found = Relation(rule.binder, rule.relation, rule.bound(span))
            return [*_method(rule, span), found, ". "]
        case logic.Abstract():
            pairs = {letter: b for b, letter in logic.letters_for_binders(statement).items()}
            return [
                word
                for pair in pairs.items()
                for word in ("Write ", pair[0], " for ", pair[1], ". ")
            ]
        case logic.Unfold(call):
            return ["Write out ", call, " as a sum. "]
        case laws.Proper():
            return ["The range is bounded, and the body has a value throughout. "]
        case orders.Constant(value):
            return ["Take the constant ", value, ". "]
        case orders.Eventually():
            return [
                "Expand the difference of the sides there. Its leading term has the right sign. "
            ]
    return []


def _method(rule: Law, span: Span) -> Words:
    match rule:
        case laws.Peel(count=0):
            return ["The range is empty, so "]
        case laws.Peel():
            return ["Written out, "]
        case laws.Cut():
            return ["With the range cut at ", rule.point, ", "]
        case laws.Absolute():
            return ["By the triangle inequality, "]
        case laws.Termwise():
            return ["Term by term, " if span.kind == "sum" else "By the integrands, "]
        case laws.Induct():
            ending = "" if span.last else ". In the limit"
            partial = Relation(span.over(span.body, None, span.index), rule.relation, rule.partial)
            return ["By induction on ", span.index, ", ", partial, ending or ". So", " "]
        case laws.Staircase():
            return ["Comparing each term with the integral over a unit interval beside it, "]
        case laws.Antiderivative():
            verb = "is" if rule.relation == "==" else "is bounded by"
            return [f"The integrand {verb} the derivative of ", rule.primitive, ", so "]
        case laws.Everywhere():
            return ["Every value obeys the same bound, so "]
        case laws.Instance():
            return ["By the value at ", Relation(span.index, "==", rule.point), ", "]
        case laws.Approach():
            return [f"By the limit at the {'upper' if rule.side > 0 else 'lower'} end, "]
        case Standard():
            how = "Term by term, and by" if rule.relation != "==" else "By"
            return [f"{how} {TOTALS[rule.name].title}, "]
    return ["We have "]
