"""Tactics that replace a transcendental atom by a simpler bound on it."""

from collections.abc import Iterator

from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.rules import Cases, Stirling
from boundcalc._kernel.terms import ONE, Atom, Term, number, product
from boundcalc._prove.attempts import Attempt
from boundcalc._prove.solving import by_power, is_sum
from boundcalc._prove.tactics_algebra import grouped_by, take_part


def stirling(at: Attempt) -> Iterator[Attempt]:
    """Replace every log-factorial by the shortest piece of Stirling's series that will do."""
    if not any(each.kind == "gamma" and each.variables for each in at.term.surface):
        return
    found = 0
    for shift, length in ((0, 0), (0, 1), (1, 0), (0, 2), (1, 1), (1, 2), (0, 4), (3, 3)):
        if (done := _without_gammas(at, shift, length)) is not None:
            yield done.costing(-0.3 + 0.2 * found + 0.3 * bool(shift))
            found += 1
            if found == 2:
                return


def _without_gammas(at: Attempt, shift: int, least: int) -> Attempt | None:
    current = at
    for each in at.term.surface:
        if each.kind == "gamma" and each.variables and not shift:
            z = each.args[0]
            if current.known.holds(Fact(z)) and not current.known.holds(Fact(z, ">")):
                current = next(current.then(Cases(Fact(-z))), current)  # set z = 0 aside
    for each in at.term.surface:
        if each.kind == "gamma" and each.variables and each in current.term.surface:
            groups = by_power(current.term, each)
            side = current.samples.side(groups[1]) if set(groups) <= {0, 1} and 1 in groups else 0
            if not side:
                return None
            order = int(each.label)
            length = least + ((order + least) % 2 != (side < 0))
            rule = Stirling(each.args[0] + shift, order, length, groups[1] * side)
            following = next(current.then(rule), None)
            if following is None:
                return None
            current = following
    return current if current is not at else None


def _log_bounds(x: Term) -> list[Term]:
    """Tangents and Pade approximants of log x at 1; each is above or below it on a side of 1."""
    return [
        x - 1,
        ONE - ONE / x,
        (x - 1) * 2 / (x + 1),
        (x - ONE / x) / 2,
        (x - 1) - (x - 1) ** 2 / 2,
        x / atoms.exp(ONE),
    ]


def _logs(at: Attempt) -> Iterator[tuple[Term, Term]]:
    """(c, x) for the parts c * log x of the goal, with logarithms of like coefficients joined."""
    singles = []
    for each in at.term.surface:
        groups = by_power(at.term, each) if each.kind == "log" and each.variables else {}
        if set(groups) <= {0, 1} and 1 in groups and (side := at.samples.side(each.args[0])):
            singles.append((groups[1], each.args[0] * side))
    constants = [each for each in at.term.surface if each.kind == "log" and not each.variables]
    others = [(by_power(at.term, each).get(1, ONE), each.args[0]) for each in constants]
    for weight, x in singles:
        for pool in (singles, singles + others):
            joined = ONE
            for other, y in pool:
                ratio = other / weight
                if not ratio.factors and ratio.coefficient.q == 1 and abs(ratio.coefficient) <= 3:
                    joined *= y ** int(ratio.coefficient.p)
            yield weight, joined
        yield weight, x
        for _, y in singles:
            if y is not x and len(singles) <= 4:
                yield weight, x / y


def _usual_bounds(at: Attempt, call: Atom) -> list[Term]:
    """The start of a Taylor series, or of the continued fraction for the Mills ratio."""
    u = call.args[0]
    if call.kind == "erfc":
        density = atoms.exp(-u * u) / atoms.magnitude(atoms.PI, atoms.HALF)
        far = [density / u] if at.known.holds(Fact(u, ">")) else []
        return [atoms.exp(-u * u), density * u / (u * u + atoms.HALF), *far]
    if call.kind in ("sin", "atan"):
        return [u, u - u**3 / (6 if call.kind == "sin" else 3), u * 2 / atoms.PI]
    return [ONE - u**2 / 2, ONE - u**2 / 2 + u**4 / 24] if call.kind == "cos" else []


def tangents(at: Attempt) -> Iterator[Attempt]:
    if not is_sum(at.term):
        return
    options: list[list[Term]] = []
    for weight, x in dict.fromkeys(_logs(at)):
        options.append([weight * (atoms.log(x) - bound) for bound in _log_bounds(x)])
    for key, weight in grouped_by(at.term, "exp").items():
        if key is not ONE:
            x = atoms.log(key)
            bounds = [x + 1, x + 1 + x * x / 2]
            bounds += [ONE / (ONE - x)] if at.known.holds(Fact(ONE - x, ">")) else []
            options.append([weight * (key - bound) for bound in bounds])
    for each in (each for each in at.term.surface if each.args and each.variables):
        groups = by_power(at.term, each)
        if set(groups) <= {0, 1} and 1 in groups:
            options.append([groups[1] * (each.term - bound) for bound in _usual_bounds(at, each)])
    for parts in options:
        yield from next((found for part in parts if (found := list(take_part(at, part)))), [])


def crude_bounds(at: Attempt) -> Iterator[Attempt]:
    """Replace an atom by a number that bounds it."""
    for each in at.term.surface if is_sum(at.term) else ():
        groups = by_power(at.term, each) if each.args and each.variables else {}
        if len(groups) == 2 and (side := at.samples.side(groups[max(groups)])):
            power = product(1, [(each, max(groups))])
            span = at.known.range(power * side)
            if span.low is not None:
                low = (
                    span.low
                    if span.low.height_bits() < 24
                    else number((span.low * 16).floor()) / 16
                )
                yield from take_part(at, groups[max(groups)] * side * (power * side - low))
