"""Guesses at antiderivatives and at partial sums. SymPy makes those that a glance does not."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Variable
from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Fact, substitute
from boundcalc._kernel.terms import ONE, ZERO, Atom, Term, add, product, summands, variable
from boundcalc._prove.budget import limited
from boundcalc._prove.express import formula_of
from boundcalc._prove.plans.site import Site
from boundcalc._prove.solving import as_line, by_power, moving_part

_SECONDS_FOR_SYMPY = 0.7


def antiderivative(site: Site) -> Term | None:
    if any(
        each.kind in ("gamma", "binomial") and site.name in each.variables for each in site.f.atoms
    ):
        return None
    found = _at_a_glance(site, site.f) or _by_parts(site)
    if found is None:
        parts = [_at_a_glance(site, part) for part in summands(site.f)]
        found = add(*filter(None, parts)) if all(parts) else _by_sympy(site, _integrated)
    return found


def _by_parts(site: Site) -> Term | None:
    """A polynomial times the exponential of a line or a parabola."""
    x, unknown = site.i, site.i.atoms[0]
    factors = [(b, e) for b, e in site.f.factors if atoms.lone_atom(b.term, "exp")]
    decay = moving_part(product(1, factors), site.name)
    growth, rest = site.slope(decay) / decay, site.f / decay
    if growth is ZERO or not all(_is_polynomial(each, site.name) for each in (growth, rest)):
        return None
    slopes = by_power(growth, unknown)
    degree, found = int(max(slopes)), ZERO
    while rest is not ZERO and (top := int(max(by_power(rest, unknown)))) >= degree:
        piece = by_power(rest, unknown)[top] / slopes[degree] * x ** (top - degree) * decay
        found, rest = found + piece, rest - site.slope(piece) / decay
    if rest is ZERO:
        return found
    if degree > 1:
        return None
    root = site.known.tidy(atoms.magnitude(slopes[1] / 2, atoms.HALF))
    tail = atoms.apply("erfc", (root * growth / slopes[1],))
    return found + tail * site.known.tidy(rest * decay / site.slope(tail))


def _is_polynomial(term: Term, name: str) -> bool:
    is_plain = not any(each.args and name in each.variables for each in term.surface)
    return is_plain and all(e > 0 for base, e in term.factors if name in base.variables)


def _at_a_glance(site: Site, f: Term) -> Term | None:
    """Powers, exponentials, logarithms and sines, times the derivative of what is inside."""
    inner = [base.term for base, _ in f.factors] + [each.args[0] for each in f.atoms if each.args]
    for u in dict.fromkeys([site.i, *(each for each in inner if site.name in each.variables)]):
        with suppress(ArithmeticError):
            rest = f / site.slope(u)
            logs = rest * u * atoms.log(u), (atoms.log(u) - 1) * u
            for guess in (rest * u, rest, *logs, site.slope(rest) / site.slope(u)):
                scale = site.slope(guess) / f
                if scale is not ZERO and site.name not in scale.variables:
                    return guess / scale
    return None


def partial_sums(site: Site) -> Iterator[Term]:
    """Terms that rise by the body at each step of the index."""
    f, i = site.f, site.i
    if (found := _by_differences(site)) is not None:
        yield found
        return
    for angle in (each.args[0] for each in f.surface if each.kind in ("sin", "cos")):
        speed = site.slope(angle)
        if speed is not ZERO and site.name not in speed.variables:
            scale = speed * atoms.apply("sin", (speed / 2,)) * -2
            yield site.moved(site.slope(f), i + atoms.HALF) / scale
    for part in summands(f):
        for guess in (part, -site.moved(part, i + 1)):
            if guess - site.moved(guess, i - 1) is f:
                yield guess
    if all(each.kind == "log" for each in f.surface if site.name in each.variables):
        yield from map(atoms.log, partial_products(site, atoms.exp(f)))


def _by_differences(site: Site) -> Term | None:
    """For a polynomial times a geometric term: each piece takes away the highest power left."""
    unknown = site.i.atoms[0]
    rest = product(1, [factor for factor in site.f.factors if unknown in factor[0].term.surface])
    geometric, found = site.f / rest, ZERO
    if site.f is ZERO or not _is_polynomial(rest, site.name):
        return None
    if site.name in (ratio := site.ratio(geometric)).variables:
        return None
    while rest is not ZERO:
        top, weight = max(by_power(rest, unknown).items())
        piece = weight * site.i ** int(top)
        piece *= site.i / (top + 1) if ratio is ONE else ratio / (ratio - 1)
        found, rest = found + piece, rest - piece + substitute(piece, site.name, site.i - 1) / ratio
    return found * geometric


def partial_products(site: Site, factor: Term) -> Iterator[Term]:
    """Terms that grow by this factor at each step, if it is a product of linear ones."""
    total = site.i * atoms.log(ONE * factor.coefficient)
    for base, exponent in factor.factors:
        inside = base.args[0] if isinstance(base, Atom) and base.kind == "abs" else base.term
        if site.name not in inside.variables:
            total += site.i * atoms.log(inside) * exponent
        elif line := as_line(inside, site.name):
            total += (site.i * atoms.log(line[0]) + atoms.gamma(site.i - line[1])) * exponent
        else:
            return
    yield site.known.tidy(atoms.exp(total))


def hypergeometric_sum(site: Site) -> Term | None:
    ratio = site.ratio(site.f)
    is_rational = not any(each.args and site.name in each.variables for each in ratio.surface)
    return _by_sympy(site, _summed) if is_rational else None


def falling_factorials(site: Site, polynomial: Term) -> Iterator[tuple[Term, Term]]:
    """A polynomial in the index as a combination of 1, i, i(i - 1), and so on."""
    powers = by_power(polynomial, site.i.atoms[0])
    falling = ONE
    for degree in range(int(max(powers)) + 1):
        weight = site.moved(polynomial / falling, ONE * degree)
        polynomial -= weight * falling
        yield from [] if weight is ZERO else [(weight, falling)]
        falling *= site.i - degree


def _integrated(sympy: Any, body: Any, index: Any) -> Any:
    return sympy.integrate(body, index, conds="none", meijerg=False)


def _summed(sympy: Any, body: Any, index: Any) -> Any:
    from sympy.concrete.gosper import gosper_term

    return body * (gosper_term(body, index) + 1)


def _by_sympy(site: Site, method: Callable[[Any, Any, Any], Any]) -> Term | None:
    names = [site.name, *sorted(site.f.variables - {site.name})]
    signs = tuple(site.known.holds(Fact(variable(name))) for name in names)
    letters = {name: Variable(f"v{place}") for place, name in enumerate(names)}
    found = _asked(method, tree.substitute(formula_of(site.f, site.known), letters), signs)
    back = {letter.name: Variable(name) for name, letter in letters.items()}
    return site.term(tree.substitute(found, back)) if found else None


@lru_cache(256)
def _asked(
    method: Callable[[Any, Any, Any], Any], body: Formula, positive: tuple[bool, ...]
) -> Formula | None:
    import sympy

    from boundcalc._formula.sympy_view import from_sympy, to_sympy

    symbols = {
        sympy.Symbol(f"v{place}"): sympy.Symbol(f"v{place}", real=True, positive=sign or None)
        for place, sign in enumerate(positive)
    }
    # SymPy gives up with errors of every kind, and its answer is only a guess.
    with suppress(Exception), limited(_SECONDS_FOR_SYMPY):
        found = method(sympy, to_sympy(body).xreplace(symbols).doit(), next(iter(symbols.values())))
        generic = found.replace(sympy.Piecewise, lambda *pieces: pieces[0][0])
        generic = generic.rewrite([sympy.asinh, sympy.acosh, sympy.atanh], sympy.log)
        return None if generic.has(sympy.Integral) else from_sympy(generic)
    return None
