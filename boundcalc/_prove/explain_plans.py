"""Words for the rules on whole statements."""

from boundcalc._formula.tree import Binder, Formula, Relation, Variable
from boundcalc._kernel import laws, logic, orders
from boundcalc._kernel.spans import Law, Span
from boundcalc._kernel.standard import TOTALS, Standard
from boundcalc._kernel.statement import Evaluate, Limit, Reduction, Statement

Words = list[str | Formula]


def opening(rule: Reduction, statement: Statement) -> Words:
    """The sentences that lead up to the premises."""
    match rule:
        case Law():
            span = Span(statement, rule.binder)
            found = Relation(rule.binder, rule.relation, rule.bound(span))
            if isinstance(rule, laws.Induct):
                return _induction(rule, span, found)
            return [*_method(rule, span), found, ". "]
        case Evaluate():
            return ["Certified evaluation of the numbers shows it."]
        case logic.Absurd():
            return ["This case does not arise. "]
        case logic.Abstract() | logic.Generalise():
            letters = (
                rule.letters(statement)
                if isinstance(rule, logic.Generalise)
                else logic.letters_for_binders(statement)
            )
            pairs = {letter: part for part, letter in letters.items()}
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
            return ["Expanded there, the difference of the sides has a leading term of this sign. "]
    return []


def nearing(near: Limit) -> Words:
    way = "" if near.sides[1:] else " from below" if near.sides[0] > 0 else " from above"
    if near.is_endless:
        return [Variable(near.name), " tends to " + "-" * (near.sides[0] < 0) + "infinity"]
    return [Variable(near.name), " tends to ", near.point, way]


def _induction(rule: laws.Induct, span: Span, found: Relation) -> Words:
    j = span.statement.fresh("j", span.index)
    start = Binder(span.kind, span.at(span.body, j), j.name, span.binder.args[1], span.index)
    words: Words = ["By induction on ", span.index, ", "]
    words += [Relation(start, rule.relation, rule.partial), ". "]
    return words if span.last else [*words, "In the limit, ", found, ". "]


def _method(rule: Law, span: Span) -> Words:
    match rule:
        case laws.Peel(count=0):
            return ["The range is empty, so "]
        case laws.Peel():
            return ["Written out, "]
        case laws.Cut():
            return ["With the range cut at ", rule.point, ", "]
        case laws.Mirror():
            return ["With the sign of the index changed, "]
        case laws.Alternating():
            return ["The terms alternate and shrink, so "]
        case laws.Absolute():
            return ["By the triangle inequality, "]
        case laws.Termwise():
            return ["Term by term, " if span.kind == "sum" else "By the integrands, "]
        case laws.Staircase():
            return ["Comparing each term with the integral over a unit interval beside it, "]
        case laws.Antiderivative():
            verb = "is" if rule.relation == "==" else "is bounded by"
            return [f"The integrand {verb} the derivative of ", rule.primitive, ", so "]
        case laws.Everywhere():
            return ["What bounds every value bounds the extremum, so "]
        case laws.Instance():
            return ["By the value at ", Relation(span.index, "==", rule.point), ", "]
        case laws.Approach():
            return [f"By the limit at the {'upper' if rule.side > 0 else 'lower'} end, "]
        case Standard():
            how = "Term by term, and by" if rule.relation != "==" else "By"
            return [f"{how} {TOTALS[rule.name].title}, "]
    return ["We have "]
