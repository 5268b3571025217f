"""Other ways to write a binder: each equals it where it has a value and its conditions hold."""

from functools import lru_cache

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions.record import Identity
from boundcalc._formula.tree import Binder, Formula, Variable, call
from boundcalc._numeric import point
from boundcalc._numeric.binders import work
from boundcalc._numeric.node import Env, Moving, node_in, term_by_term, whole_ends
from boundcalc._numeric.precision import Imprecise

FEW_TERMS = 2000
"""Up to so many, terms are taken one by one."""

_TERMS_A_PIECE = 12


def whole_range(binder: Binder, env: Env) -> tuple[int | None, int | None]:
    """The first and the last index. None is an infinite end."""

    def whole(end: Formula) -> int | None:
        if end.args[0] in (tree.INFINITY, tree.MINUS_INFINITY):
            return None
        number = point.value(end, env)
        if not isinstance(number, fmpq):
            raise Imprecise
        return int(number.p)

    first, last = whole_ends(binder)
    return whole(first), whole(last)


def has_fixed_ends(node: Moving) -> bool:
    return all(end.names.isdisjoint(node.unknowns) for end in node.binder.args[1:])


def unrolled(node: Moving, env: Env, length: int = 1) -> Formula | None:
    """The binder term by term, if it has few. The caller will expand each to that `length`."""
    if not (node.binder.is_discrete and has_fixed_ends(node)):
        return None
    first, last = whole_range(node.binder, env)
    if first is None or last is None or not 0 <= last - first < FEW_TERMS:
        return None
    work.spend((last - first) * (1 + length / 12) / _TERMS_A_PIECE, is_inner=True)
    return _prepared(term_by_term(node.binder, first, last), *node.unknowns)


# The terms would push their own sum out of the cache of `node_in`.
_prepared = lru_cache(maxsize=64)(node_in)


@lru_cache(maxsize=512)
def identities(binder: Binder) -> tuple[Identity, ...]:
    if binder.kind == "sum" and (tail := _binomial_tail(binder)):
        return (tail,)
    if binder.kind == "product":
        return ()
    is_linear = binder.kind in ("sum", "integral")
    terms = tree.terms_of(binder.body)
    shift, terms = _apart(terms, binder.index)
    if shift and terms and not is_linear:
        return (Identity(tree.add(*shift, over(binder, tree.add(*terms)))),)
    outer, inner = _common_factors(binder.body, binder.index)
    if outer.names:
        return (Identity(outer * over(binder, inner), () if is_linear else (outer > 0,)),)
    if not is_linear and any(_is_exponential(part) for part in tree.factors_of(binder.body)):
        return (Identity(tree.exp(over(binder, tree.expanded_log(binder.body)))),)
    return ()


def over(binder: Binder, body: Formula) -> Binder:
    return Binder(binder.kind, body, binder.index, binder.low, binder.high)


def _is_exponential(factor: Formula) -> bool:
    if isinstance(factor, tree.Power):
        return bool(factor.exponent.names) or _is_exponential(factor.base)
    return factor.op == "exp"


def _apart(parts: tuple[Formula, ...], index: str) -> tuple[tuple[Formula, ...], ...]:
    """Those that are free of the index, then the others."""
    return tuple(
        tuple(part for part in parts if (index in part.names) == has_it) for has_it in (False, True)
    )


def _common_factors(body: Formula, index: str) -> tuple[Formula, Formula]:
    """The body as a product, whose first factor is free of the index."""
    rests, common = [_factors(term, index) for term in tree.terms_of(body)], []
    for factor in list(rests[0]):
        if factor.names and index not in factor.names and all(factor in rest for rest in rests):
            common.append(factor)
            for rest in rests:
                rest.remove(factor)
    return tree.mul(*common), tree.add(*(tree.mul(*rest) for rest in rests))


def _factors(term: Formula, index: str) -> list[Formula]:
    """With sqrt(d*f(i)) as sqrt(d) and sqrt(f(i))."""
    match term:
        case tree.Mul(factors):
            return [part for factor in factors for part in _factors(factor, index)]
        case tree.Power(tree.Mul(factors), tree.Number() as exponent):
            free, bound = _apart(factors, index)
            if bound and tree.mul(*free).names:
                return [tree.mul(*free) ** exponent, tree.mul(*bound) ** exponent]
    return [term]


def _binomial_tail(binder: Binder) -> Identity | None:
    """Part of a row of Pascal's triangle, or of the binomial law."""
    i, factors = Variable(binder.index), tree.factors_of(binder.body)
    n = next((part.args[0] for part in factors if part.op == "binomial"), i)
    bases = (part.base for part in factors if isinstance(part, tree.Power) and part.exponent == i)
    p = next(bases, tree.ONE)
    law = [call("binomial", n, i), *([] if p == tree.ONE else [p**i, (1 - p) ** (n - i)])]
    if binder.index in n.names | p.names or sorted(law, key=hash) != sorted(factors, key=hash):
        return None
    if tree.is_endless(binder):
        return None

    def up_to(k: Formula) -> Formula:
        return call("binomial_cdf", k, n, p) if law[1:] else call("binomial_sum", n, k)

    # Past n, a term would divide by zero at p = 1.
    when = (binder.high <= n,) if law[1:] and binder.high != n else ()
    if binder.low == tree.ZERO:
        return Identity(up_to(binder.high), when)
    first = call("ceil", binder.low)
    if binder.high == n and law[1:]:
        return Identity(call("binomial_cdf", n - first, n, 1 - p), (binder.low >= 0,))
    return Identity(call("max", 0, up_to(binder.high) - up_to(first - 1)), when)
