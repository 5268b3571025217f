"""Points at which a fact seems to fail, for the caller to confirm."""

import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import count, islice, pairwise, product

from flint import arb, fmpq

from boundcalc._kernel.atoms import (
    Fact,
    derivative,
    exp,
    floor,
    is_rough,
    substitute,
    substitute_all,
)
from boundcalc._kernel.balls import BITS, Ball, Point
from boundcalc._kernel.context import Context, Goal, context
from boundcalc._kernel.ranges import Range, lower_end
from boundcalc._kernel.rules import moved
from boundcalc._kernel.terms import ONE, Poly, Rational, Term, number, variable
from boundcalc._numeric.precision import precision
from boundcalc._prove.polynomial.descent import dips
from boundcalc._prove.polynomial.linear import failing_points
from boundcalc._prove.sampling import (
    PLAIN,
    Choice,
    Sampler,
    Values,
    at_odds,
    contains,
    odds_of,
    plain_choice,
    satisfies,
    sign_of,
    simplest_between,
    spread_choice,
    values_at,
)
from boundcalc._prove.solving import as_line, roots

Candidate = dict[str, Term]
Odds = dict[str, Rational | None]

_OCTAVES = [[2, 4, 8], [3, 12, 40], [2, 100, 300], [4, 1200, 3900]]
_ROOTS = [2**k for k in range(12, 0, -1)]
_FEW = 5
_MOST_CONTACTS = 5
_SIMPLE_BITS = 10
_FINEST_STEP = fmpq(1, 2**70)
_MOST_BITS = 12_000
_NEGLIGIBLE = 1e-70
_FAR_LOGARITHMS = [10**k for k in (4, 5, 7, 10, 15, 25, 50, 100)]


class Refuter:
    """`rounds` yields candidates, and None whenever it is a good moment to pause."""

    def __init__(
        self, known: Context, fact: Fact, names: frozenset[str], size: Term | None = None
    ) -> None:
        self.samples = 0
        self.closest: tuple[Ball, Values] | None = None
        self._given = known, fact.term, sorted(names)
        self._solved: list[tuple[str, Term]] = []
        with suppress(ArithmeticError):
            while equality := _equality(known):
                facts = [moved(each, *equality) for each in known.facts]
                known, fact = context(facts, known.whole), moved(fact, *equality)
                size = size and substitute(size, *equality)
                self._solved.insert(0, equality)
        self._known, self._fact, self._size = known, fact, size
        self._measures = [self._ratio, self._share, lambda margin, _: margin.mid()]
        self._names = names - {name for name, _ in self._solved}
        self._sampler = Sampler(known, self._names)
        self._random = random.Random(2)

    def domain_points(self) -> Iterator[Candidate]:
        """Some points of the domain, the simplest first."""
        for choose in [plain_choice(self._random)] * 20 + [
            spread_choice(self._random, [2, 30])
        ] * 200:
            if point := self._sampler.point(choose):
                yield from self._completed(values_at(point))
        yield from self._vertices(Fact(-ONE))

    def _vertices(self, fact: Fact) -> Iterator[Candidate]:
        """Sampling seldom meets many linear hypotheses at once, but a linear programme does."""
        for values in failing_points(self._known, fact, self._names):
            yield from self._completed(values)

    def rounds(self) -> Iterator[Candidate | None]:
        """Each round samples, and then descends from a few points, with a pause before each."""
        if self._known.is_empty:
            return
        size = len(self._names)
        if size > _FEW:
            yield from self._vertices(self._fact)
            size = max(1, _FEW**2 // size)
        for turn in count() if size else range(1):
            seen, contacts = [], {}
            choices = [(plain_choice(self._random), True)] * (12 * size**2 + 1 if turn < 2 else 10)
            choices += [(spread_choice(self._random, o), False) for o in _OCTAVES] * (8 * size)
            choices += [(self._near_plain_choice(), False)] * (15 * size)
            for choose, is_plain in choices:
                found = self._try(choose)
                if found and is_plain and not sign_of(found[0]):
                    contacts[tuple(found[1].values())] = found[1]
                if found and (found[0] < 0 or (is_plain and self._is_tie(found[0]))):
                    yield from self._completed(self._simplified(found[1], found[2]))
                elif found and found[0] > 0:
                    seen.append(found)
            if turn == (0 if self._fact.strict else 1):
                with suppress(ArithmeticError):
                    yield from self._special_points()
            if turn == 0:
                yield from self._far_points()
            for contact in list(contacts.values())[:_MOST_CONTACTS] if turn == 1 else ():
                yield from self._beside(contact)
            for _ in range(len(self._given[2]) - 2):
                yield None
                yield from self._dips()
            for rank, start in enumerate(self._starts(seen)):
                yield None
                yield from self._descend(start, self._measures[(rank + turn // 2) % 3])
            yield None

    def _beside(self, contact: Values) -> Iterator[Candidate]:
        """Where the sides agree to a high order, they may cross only along one line."""
        slopes = product(range(-3, 4), repeat=2) if len(contact) == 2 else ()
        for slope, scale in product(slopes, (10**3, 10**6)):
            steps = zip(contact.items(), slope, strict=True)
            near = {name: value + fmpq(step, scale) for (name, value), step in steps}
            if (found := self._try(self._following(near, {}))) and found[0] < 0:
                yield from self._completed(found[1])

    def _dips(self) -> Iterator[Candidate]:
        """A minimum as it is, and then moved onto the equations and inside the hypotheses."""
        with suppress(ArithmeticError):
            for values in dips(*self._given, self._random):
                yield {name: number(value) for name, value in values.items()}
                found = self._try(self._following(values, {}))
                if found and found[0] < 0:
                    yield from self._completed(found[1])

    def climb_from(self, values: Values) -> Iterator[Candidate]:
        found = self._try(self._following(values, {}))
        if found and found[0] < 0:
            yield from self._completed(found[1])
        elif found:
            yield from self._descend(found[2], self._ratio)

    def _starts(self, seen: list[tuple[Ball, Values, Odds]]) -> list[Odds]:
        """The closest call, and the closest and a random one among the moderate points."""
        seen.sort(key=lambda found: self._ratio(found[0], found[1]))
        moderate = [
            odds
            for _, _, odds in seen
            if all(not o or 1 / fmpq(99) < o < 99 for o in odds.values())
        ]
        return (
            [odds for _, _, odds in seen[:1]]
            + moderate[:1]
            + self._random.sample(moderate, len(moderate))[:1]
        )

    def _is_tie(self, value: Ball) -> bool:
        return self._fact.strict and value.contains(0) and bool(value.rad() < 1e-60)

    def _near_plain_choice(self) -> Choice:
        plain, rng = plain_choice(self._random), self._random

        def choose(name: str, span: Range, values: Values) -> Rational:
            centre = plain(name, span, values)
            nudge = fmpq(rng.choice([-1, 0, 1]), 10 ** rng.choice([1, 2, 4, 7, 14, 25, 45]))
            if values and rng.random() < 0.3:
                centre = rng.choice(list(values.values()))
                nudge *= centre
            elif not values and rng.random() < 0.2:
                return at_odds(span, abs(nudge) ** rng.choice([1, -1]) if nudge else None)
            near = centre + nudge
            return near if contains(span, near) else plain(name, span, values)

        return choose

    def _try(self, choose: Choice, most_bits: int = _MOST_BITS) -> tuple[Ball, Values, Odds] | None:
        """The margin at the chosen point, and the point by its values and by its odds."""
        odds: Odds = {}

        def recorded(name: str, span: Range, values: Values) -> Rational:
            value = choose(name, span, values)
            odds[name] = odds_of(span, value)
            return value

        point = self._sampler.point(recorded)
        if point is None:
            return None
        values, margin = values_at(point), self._margin(point, most_bits)
        if not margin.is_finite():
            return None
        margin = abs(margin) if self._fact.relation == "!=" else margin
        self.samples += 1
        if self.closest is None or margin < self.closest[0]:
            self.closest = margin, values
        return margin, values, odds

    def _margin(self, point: Point, most_bits: int) -> Ball:
        margin = point(self._fact.term)
        if sign_of(margin):
            return margin
        with precision(min(4 * BITS + 6 * _height(values_at(point)), most_bits)):
            return Point(point.values)(self._fact.term)

    def _ratio(self, margin: Ball, values: Values) -> Ball:
        """The margin as a share of the larger side, which still tells as both sides vanish."""
        if self._size is None or self._size is self._fact.term:
            return self._share(margin, values)
        ratio = margin / abs(Point(values)(self._size))
        return ratio.mid() if ratio.is_finite() else arb(1)

    def _share(self, margin: Ball, values: Values) -> Ball:
        """The margin as a share of the size of the terms that make it up."""
        point, size = Point(values), abs(arb(self._fact.term.coefficient))
        for base, exponent in self._fact.term.factors:
            parts = base.summands if isinstance(base, Poly) and exponent > 0 else (base.term,)
            size *= sum(abs(point(part)) for part in parts) ** number(exponent).coefficient
        share = (margin / size).mid()
        return share if share.is_finite() else arb(1)

    def _descend(self, odds: Odds, measure: Callable[[Ball, Values], Ball]) -> Iterator[Candidate]:
        """Pattern search on the odds, so that it slides along the hypotheses' boundaries."""
        steps = dict.fromkeys(odds, fmpq(1))
        best = arb.pos_inf()
        for _ in range(45):
            if best < _NEGLIGIBLE:  # it has run into a point of contact
                return
            for name, step in steps.items():
                start = odds[name] or (fmpq(2**20) if odds[name] is None else fmpq(1, 2**20))
                moves = [lower_end(arb(start * k)) for k in (1 + step, 1 / (1 + step))]
                steps[name] = step / 6
                for move in (
                    moves + ([fmpq(0), None] if step == 1 else []) if step > _FINEST_STEP else ()
                ):
                    found = self._try(self._following({}, {**odds, name: move}), 4 * BITS)
                    if found and found[0] < 0:
                        yield from self._completed(self._simplified(found[1], found[2]))
                        return
                    if found and found[0] > 0:
                        score = measure(*found[:2])
                        if score < best:
                            best, odds = score, {**odds, name: move}
                            steps[name] = min(step * 2 if step < 16 else step * 16, fmpq(2**64))
                            break

    @staticmethod
    def _following(fixed: Values, odds: Odds) -> Choice:
        def choose(name: str, span: Range, _: Values) -> Rational:
            if name in fixed and contains(span, fixed[name]):
                return fixed[name]
            return at_odds(span, odds.get(name, fmpq(1)))

        return choose

    def _simplified(self, values: Values, odds: Odds) -> Values:
        """The simplest failing point that is found from this one."""
        best = self._shortened(values, odds)
        # Values that are tied must move together, so start again from less extreme points.
        for root in _ROOTS if len(values) > 1 else ():
            if _height(best) <= _SIMPLE_BITS:
                break
            nearer = {name: o and lower_end(arb(o).root(root)) for name, o in odds.items()}
            found = self._try(self._following({}, nearer))
            if found and found[0] < 0:
                best = min(best, self._shortened(found[1], found[2]), key=_height)
        return best

    def _shortened(self, values: Values, odds: Odds) -> Values:
        """A point that still fails, with each value as simple as the others allow."""
        for keep_others in (False, True):
            for place, name in enumerate(values):
                fixed = dict(list(values.items())[: None if keep_others else place])
                for simpler in _simpler_values(values[name]):
                    found = self._try(self._following({**fixed, name: simpler}, odds))
                    is_failure = found and (
                        found[0] < 0 or (self._is_tie(found[0]) and _height(found[1]) < 30)
                    )
                    if found and is_failure and found[1][name] == simpler:
                        _, values, odds = found
                        break
        return values

    def _special_points(self) -> Iterator[Candidate]:
        """Ties and dips that sampling cannot hit: at roots, turning points and curved edges."""
        term = self._fact.term
        points = list(map(Point, self._plain_points(4 * len(self._names))))
        for name in sorted(self._names):
            sources = [term, *(fact.term for fact in self._known.facts if not fact.strict)]
            if not any(is_rough(each) for each in term.atoms):
                curves = dict.fromkeys([*(base.term for base, _ in term.factors), term])
                sources += [self._known.tidy(derivative(curve, name)) for curve in curves]
            for root in (root for source in sources for root in roots(source, name)):
                for point in points:
                    with precision(4 * BITS):
                        there = Point({**point.values, name: Point(point.values)(root)})
                        is_tie = self._is_tie(there(term)) or (
                            there(term) < 0 and self._fact.relation != "!="
                        )
                        is_inside = all(satisfies(fact, there) for fact in self._known.facts)
                    if is_tie and is_inside:
                        values = {
                            key: number(v) for key, v in values_at(point).items() if key != name
                        }
                        with suppress(ArithmeticError):
                            yield from self._completed(
                                {**values, name: substitute_all(root, values)}
                            )

    def _far_points(self) -> Iterator[Candidate]:
        """Values too large or too small to write as fractions, one variable at a time."""
        start = next(self._plain_points(8), None)
        for name, size in product(sorted(self._names), _FAR_LOGARITHMS) if start else ():
            span, far = self._known.range(variable(name)), exp(number(size))
            options = [far] if span.high is None else [-ONE / far] if span.high == 0 else []
            options += [-far] if span.low is None else [ONE / far] if span.low == 0 else []
            for value in options:
                with precision(4 * BITS):
                    there = Point({**(start or {}), name: Point({})(value)})
                    fails = there(self._fact.term) < 0 and self._fact.relation != "!="
                    fails = fails and all(satisfies(fact, there) for fact in self._known.facts)
                if fails:
                    value = floor(value) if name in self._known.whole else value
                    yield from self._completed({**(start or {}), name: value})

    def _plain_points(self, tries: int) -> Iterator[Values]:
        plain = plain_choice(self._random)
        return (values_at(point) for _ in range(tries) if (point := self._sampler.point(plain)))

    def crossings(self) -> Iterator[tuple[str, Candidate, Candidate]]:
        """Close points, apart in one real variable, between which the term is certain to vanish."""
        choose, term = spread_choice(self._random, [1, 3, 8]), self._fact.term
        if self._solved or any(is_rough(each) for each in term.atoms):
            return
        points = [values_at(p) for _ in range(24) if (p := self._sampler.point(choose))]
        for (base, _), name in product(term.factors, sorted(term.variables - self._known.whole)):
            for start, other in pairwise(points):
                ends = _sign_change(base.term, start, name, other[name])
                if ends:
                    over = Point({**start, name: arb(ends[0]).union(ends[1])})
                    moving = [fact for fact in self._known.facts if name in fact.term.variables]
                    if over(term).is_finite() and all(_is_certain(f, over) for f in moving):
                        low, high = (
                            {k: number(v) for k, v in {**start, name: end}.items()} for end in ends
                        )
                        yield name, low, high

    def _completed(self, values: Mapping[str, Rational | Term]) -> Iterator[Candidate]:
        candidate = {name: number(value) for name, value in values.items()}
        try:
            for name, value in self._solved:
                candidate[name] = substitute_all(value, candidate)
        except ArithmeticError:
            return
        yield {name: context(()).tidy(value) for name, value in candidate.items()}


def failure_of(target: Goal) -> Values | None:
    """A harder look for a counterexample than the samples give."""
    known, fact = target
    rounds = Refuter(known, fact, known.variables | fact.term.variables).rounds()
    with suppress(ArithmeticError):
        for candidate in filter(None, islice(rounds, 3)):
            with precision(4 * BITS):
                point = Point({name: Point({})(value) for name, value in candidate.items()})
                margin = point(fact.term)
                is_tie = fact.strict and margin.contains(0) and margin.rad() < _NEGLIGIBLE
                fails = is_tie or (margin < 0 and fact.relation != "!=")
                if fails and all(satisfies(each, point) for each in known.facts):
                    return {k: v.coefficient for k, v in candidate.items() if not v.factors}
    return None


def _equality(known: Context) -> tuple[str, Term] | None:
    """A variable that an equation among the hypotheses gives in terms of the others."""
    for fact in known.facts:
        if fact.relation == ">=" and known.holds(Fact(-fact.term)):
            options = [(n, r) for n in sorted(fact.term.variables) for r in roots(fact.term, n)]
            for name, root in sorted(
                options, key=lambda o: (o[0] in known.whole, not as_line(fact.term, o[0]))
            ):
                if not context([moved(each, name, root) for each in known.facts]).is_empty:
                    return name, root
    return None


def _is_certain(fact: Fact, over: Point) -> bool:
    return sign_of(over(fact.term)) in ((-1, 1) if fact.relation == "!=" else (1,))


def _sign_change(term: Term, start: Values, name: str, other: Rational) -> list[Rational]:
    """A narrow bracket, with simple ends, of a change of sign in one variable."""
    ends = sorted([start[name], other])
    signs = [sign_of(Point({**start, name: end})(term)) for end in ends]
    for _ in range(60 if signs[0] * signs[1] < 0 else 0):
        if (ends[1] - ends[0]) * 10**5 < abs(ends[0]):
            return ends
        middle = simplest_between((2 * ends[0] + ends[1]) / 3, (ends[0] + 2 * ends[1]) / 3)
        sign = sign_of(Point({**start, name: middle})(term))
        if not sign:
            break
        ends[signs.index(sign)] = middle
    return []


def _height(values: Values) -> int:
    return max((value.height_bits() for value in values.values()), default=0)


def _simpler_values(value: Rational) -> Iterator[Rational]:
    """Values with fewer digits, the simplest first."""
    side, size = (-1 if value < 0 else 1), abs(value)
    options = [*PLAIN, *(fmpq(side * n) for n in (4, 5, 10))]
    if size:
        decade = len(str(size.p)) - len(str(size.q))
        decades = sorted({decade * k // 16 for k in range(17)} | {decade - 1, decade + 1}, key=abs)
        options += [side * fmpq(10) ** k for k in decades]
        for digits in (0, 1, 2, 3, 4, 6, 8, 11, 14, 18, 22, 30, 40):
            room = min(size, fmpq(10) ** decade) / 10**digits / 2
            if abs(decade) > 3:
                unit = fmpq(10) ** (decade - digits)
                options += [(value / unit).floor() * unit, (value / unit).ceil() * unit]
            else:
                options += [
                    simplest_between(value, value + room),
                    simplest_between(value - room, value),
                ]
    for option in options:
        if option == value:
            return
        yield option
