"""Forged steps for the rules on many variables. Each would prove something false if it passed."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import product

import mpmath
import pytest
import sympy
from flint import fmpq
from kernel_help import goal_of, term_of

from boundcalc._kernel.atoms import Fact, magnitude
from boundcalc._kernel.cones import Cones, Cut, Mean, Share, Span
from boundcalc._kernel.context import Goal, context
from boundcalc._kernel.polynomials import Elimination, Junction, Ring, Sign
from boundcalc._kernel.positivity import Combination, Part, PowerMean, Rescale, Symmetry, squares_in
from boundcalc._kernel.rules import Step, Work
from boundcalc._kernel.terms import ONE, ZERO, Unworkable, number, variable

x, y, z = map(variable, "xyz")
QUADRANT = ("x >= 0", "y >= 0")
FROM_ZERO = (Span(x, (ZERO,), ()), Span(y, (ZERO,), ()))


def premises(rule, claim, *where, whole=()):
    return [premise.goal for premise in Step(rule).premises(goal_of(claim, *where, whole=whole))]


def rejected(rule, claim, *where, whole=()):
    with pytest.raises(Unworkable):
        premises(rule, claim, *where, whole=whole)


def gram(*rows):
    return tuple(tuple(number(Fraction(entry)) for entry in row) for row in rows)


def test_a_combination_must_add_up_from_true_facts():
    rule = Combination((Part((x - z,)), Part((y - x,)), Part((z - y,))))
    assert premises(rule, "x <= z", "x <= y", "y <= z") == []
    rejected(rule, "x <= z", "x <= y", "y <= z + 1")
    rejected(Combination(rule.parts[:2]), "x <= z", "x <= y", "y + 1 >= z")


def test_a_combination_needs_a_positive_part():
    rule = Combination((Part((x - z,)), Part((y - x,)), Part((z - y,))))
    assert premises(rule, "x < z", "x < y", "y <= z") == []
    rejected(rule, "x < z", "x <= y", "y <= z")
    rejected(Combination(()), "x >= y")
    rejected(Combination((Part((y - x, ZERO)),)), "x >= y")
    rejected(Combination((Part((y - x,), (ONE,), gram([0])),)), "x >= y")
    # x*(y - x) + x*(x - y) = 0, but the first is not positive where x = 0.
    rejected(Combination((Part((y - x, x)), Part((x * (x - y),)))), "x >= y", "x>=0", "x^2 >= x*y")


def test_only_an_equation_may_be_multiplied_by_anything():
    rule = Combination((Part((z * (y - x),)), Part((x - y, z))))
    assert premises(rule, "z*x >= z*y", "x = y") == []
    rejected(rule, "z*x >= z*y", "x >= y")
    rejected(rule, "z*x >= z*y", "x <= y")


@pytest.mark.parametrize(("middle", "is_true"), [(2, True), (3, False)])
def test_a_gram_matrix_must_be_semidefinite(middle, is_true):
    claim = f"x^2 + {middle}*x*y + y^2 + z^2 >= 0"
    square = Part((), (x, y, z), gram([1], [Fraction(middle, 2), 1], [0, 0, 1]))
    rule = Combination((Part((-term_of(claim[:-5]),)), square))
    assert premises(rule, claim) == [] if is_true else rejected(rule, claim) is None


def test_a_gram_matrix_holds_numbers_in_a_triangle():
    rejected(Combination((Part((-x * y**2,)), Part((), (y,), ((x,),)))), "x*y^2 >= 0")
    rejected(Combination((Part((-x * y,)), Part((), (x, y), gram([0, "1/2"])))), "x*y >= 0")
    rejected(Combination((Part((-x * y,)), Part((), (x, y), gram([0], ["1/2", 0])))), "x*y >= 0")


def test_semidefinite_agrees_with_the_eigenvalues():
    rng = random.Random(0)
    for _ in range(300):
        rows = [[rng.randint(-1, 1) + 2 * (i == j) - 1 for j in range(i + 1)] for i in range(3)]
        full = mpmath.matrix([[rows[max(i, j)][min(i, j)] for j in range(3)] for i in range(3)])
        found = squares_in([list(map(fmpq, row)) for row in rows])
        assert (found is not None) == (min(mpmath.eigsy(full, eigvals_only=True)) > -1e-9)


def test_a_part_must_have_a_value():
    parts = (Part((-(x * y) - 1,)), Part((), (ONE / z,), gram([0])), Part((x * y + 1,)))
    assert premises(Combination(parts), "x*y >= -1", *QUADRANT, "z > x") == []
    rejected(Combination(parts), "x*y >= -1", *QUADRANT, "z >= x")


def test_symmetry_needs_the_goal_the_hypotheses_and_the_whole_numbers():
    swap = Symmetry(("x", "y"), False)
    assert premises(swap, "x*y >= 1", "x + y >= 5")[0].context.holds(Fact(x - y))
    rejected(swap, "x >= y")
    rejected(swap, "x*y >= 1", "x + 2*y >= 5")
    rejected(swap, "x*y >= 1", "x + y >= 5", whole=["x"])
    rejected(Symmetry(("x", "x"), False), "x*y >= 1")


def test_symmetry_is_of_all_the_hypotheses_and_not_only_of_those_kept():
    known = context([Fact(x - magnitude(x)), Fact(z)])  # x >= 0 is known, and is no longer listed
    with pytest.raises(Unworkable):
        Step(Symmetry(("x", "y", "z"), True)).premises(Goal(known, Fact(x + y + z)))


def test_rotations_do_not_give_a_full_order():
    claim = "(x - y)*(y - z)*(x - z) >= 0"
    rejected(Symmetry(("x", "y", "z"), False), claim)
    known = premises(Symmetry(("x", "y", "z"), True), claim)[0].context
    assert known.holds(Fact(x - z))
    assert not known.holds(Fact(x - y))


def test_rescaling_needs_a_positive_size_a_new_name_and_true_facts():
    def rule(size=x + y, new="s", kept=()):
        return Rescale(("x", "y"), size, 1, new, kept)

    (left,) = premises(rule(), "x*y <= 1/4", "x + y = 1")
    assert left.fact.term is (x - y) ** 2 / (x + y) ** 2 / 4
    (left,) = premises(rule(), "x*y <= 1/4", "x + y >= 1")
    assert "s" in left.fact.term.variables
    assert not left.context.holds(Fact(ONE - variable("s")))
    rejected(rule(), "x*y <= 1/4", "x + y >= 0")
    rejected(rule(new="x"), "x*y <= 1/4", "x + y = 1")
    rejected(rule(new="z"), "x*y <= z", "x + y = 1")
    rejected(rule(kept=(Fact(x),)), "x*y >= 0", "x + y = 1")
    rejected(rule(size=variable("s") ** 2 + 1), "x*y >= 0", "x + y = 1")


def test_a_power_mean_needs_positive_weights_and_parts():
    where = ("x > 0", "y > 0")
    (left,) = premises(PowerMean((x, y), (ONE, ONE), -1), "x + y >= 1", *where)
    assert left.fact.term is x * y * 4 / (x + y) - 1
    rejected(PowerMean((x, y), (ONE * 2, -ONE), -1), "x + y >= 1", *where)
    rejected(PowerMean((x, y), (ONE, ONE), -1), "x + y >= 1", "x > 0", "y < 0")
    rejected(PowerMean((x, y), (ONE, ONE), 3), "x + y <= 1", "x < 0", "y > 0")
    rejected(PowerMean((x, y), (ONE, ONE), -1), "x + y >= 1", *QUADRANT)
    rejected(PowerMean((x, y), (ONE, ONE), 0), "x + y >= 1", *where)


@pytest.mark.parametrize("power", [-3, -2, -1, 1, 2, 3])
def test_a_power_mean_never_helps_the_goal(power):
    rule = PowerMean((x, y), (y, x + 1), power)
    target = goal_of("x + y >= 1", "x > 0", "y > 0")
    loss = target.fact.term - Step(rule).premises(target)[0].goal.fact.term
    assert all(at(loss, x=a, y=b) > -1e-12 for a, b in product([0.1, 1, 7], repeat=2))


def test_every_cone_must_be_settled():
    cut = (Cut((1, 1)),)
    assert premises(Cones(FROM_ZERO, (), cut), "x^2 - x*y + y^2 >= 0", *QUADRANT) == []
    rejected(Cones(FROM_ZERO, (), ()), "x^2 - x*y + y^2 >= 0", *QUADRANT)
    rejected(Cones(FROM_ZERO, (), cut), "x >= y", *QUADRANT)
    rejected(Cones(FROM_ZERO, (), cut), "y >= x", *QUADRANT)
    rejected(Cones(FROM_ZERO, (), (Cut((0, 0)),)), "y >= x", *QUADRANT)
    rejected(Cones(FROM_ZERO, (), (Cut((-1, 0)),)), "y >= x", *QUADRANT)


def test_a_strict_goal_needs_a_positive_monomial_everywhere():
    rule = Cones(FROM_ZERO, (), (Cut((1, 1)),))
    assert premises(rule, "x^2 - x*y + y^2 > 0", "x > 0", "y >= 0") == []
    rejected(rule, "x^2 - x*y + y^2 > 0", *QUADRANT)
    rejected(rule, "x^3 - x^2*y - x*y^2 + y^3 > 0", "x > 0", "y > 0")
    between = Cones((Span(x, (ZERO,), (ONE,)),), (), ())
    assert premises(between, "1 - x^2 > 0", "0 <= x < 1") == []
    rejected(between, "1 - x^2 > 0", "0 < x <= 1")


def test_bounds_must_be_true_and_in_order():
    rejected(Cones(FROM_ZERO, (), ()), "x + y >= 0", "x >= 0")
    rejected(Cones(FROM_ZERO[:1], (), ()), "x + y >= 0", "x >= 0")
    rejected(Cones((FROM_ZERO[0], Span(y, (), ())), (), ()), "x + y >= 0", "x >= 0")
    rejected(Cones((Span(-x, (ZERO,), ()), FROM_ZERO[1]), (), ()), "x + y >= 0", "x<=0", "y>=0")
    rejected(Cones((Span(x, (y,), ()), Span(y, (x,), ())), (), ()), "x + y >= 0", "x = y")
    rejected(Cones((Span(x, (x,), ()),), (), ()), "x >= 0")
    # Clearing a negative denominator would turn the goal round.
    spans = (Span(x, (ONE / y,), ()), Span(y, (), (ZERO,)))
    rejected(Cones(spans, (), ()), "x <= 1/y - 1", "y < 0", "x >= 1/y")


def test_a_hypothesis_must_be_true_and_its_edge_is_kept():
    rule = Cones(FROM_ZERO, (Fact(x - y),), (Cut((1, 1)),))
    assert premises(rule, "2*x >= y", *QUADRANT, "x >= y") == []
    rejected(rule, "2*x >= y", *QUADRANT)
    rejected(rule, "x > y", "x > 0", "y > 0", "x >= y")


@pytest.mark.parametrize(
    ("shares", "middle", "is_true"),
    [
        ([((2, 0), 1, 1), ((0, 2), 1, 1)], 2, True),
        ([((2, 0), 1, 1), ((0, 2), 1, 1)], 3, False),
        ([((2, 0), 1, 2), ((0, 2), 1, 2)], 3, False),
        ([((2, 0), 1, -2), ((0, 2), 1, -2)], 3, False),
        ([((2, 0), 2, 1), ((0, 2), 1, 1)], 1, False),
    ],
)
def test_a_mean_must_be_paid_for(shares, middle, is_true):
    mean = Mean(tuple(Share((*vector, 0, 0, 0), *rest) for vector, *rest in shares), middle)
    arguments = Cones(FROM_ZERO, (), (Cut((), 0, (mean,)),)), f"x^2 + y^2 > {middle}*x*y - 1"
    if is_true:
        assert premises(*arguments, *QUADRANT) == []
    else:
        rejected(*arguments, *QUADRANT)


def test_a_coordinate_is_squared_only_over_a_positive_sum():
    (cone,), _ = Cones(FROM_ZERO, (), ()).start(Work(goal_of("x >= y", *QUADRANT), ()))
    with pytest.raises(Unworkable):
        cone.after(Cut((1, 1), 0))
    assert cone.after(Cut((1, 1, 0, 0, 1), 0))[0].claim is not True


def at(term, **values):
    """A term of variables and roots, in mpmath."""
    result = mpmath.mpf(int(term.coefficient.p)) / int(term.coefficient.q)
    for base, exponent in term.factors:
        if hasattr(base, "summands"):
            value = sum(at(part, **values) for part in base.summands)
        else:
            value = abs(at(base.args[0], **values)) if base.args else mpmath.mpf(values[base.label])
        result *= value ** (mpmath.mpf(exponent.numerator) / exponent.denominator)
    return result


def is_met(condition, point):
    if isinstance(condition, Junction):
        return (all if condition.needs_all else any)(is_met(p, point) for p in condition.parts)
    if isinstance(condition, Sign):
        value = condition.polynomial(*point)
        return value > 0 if condition.strict else value >= 0
    return condition


def test_removing_roots_keeps_the_sign():
    """On a grid with many exact ties. The judge is the formula as text, in mpmath."""
    rng, judged, kept = random.Random(0), 0, 0
    roots = ["sqrt(x)", "sqrt(x + 3*y^2)", "(x + 1)^(1/3)", "(x + 1)^(2/3)", "x^(1/4)"]
    roots += ["abs(y - 1)", "sqrt(abs(y))", "sqrt(1 + sqrt(x))", "sqrt(2)", "1", "1"]
    factors = ["1", "-1", "2", "-2", "y", "(y - x)", "-x", "(y - 1)^2"]
    for _ in range(100):
        text = " + ".join(f"{rng.choice(factors)}*{root}" for root in rng.sample(roots, 3))
        strict = rng.random() < 0.5
        known, fact = goal_of(f"{text} {'>' if strict else '>='} 0", "x >= 0")
        ring = Ring([fact.term])
        formula = sympy.lambdify(sympy.symbols("x y"), sympy.sympify(text), "mpmath")
        with suppress(Unworkable), mpmath.workdps(60):
            condition = Elimination(ring, known).condition(fact)
            for values in ({"x": a, "y": b} for a in (0, 1, 4, 7) for b in (-2, -1, 0, 1, 3)):
                value = formula(*map(mpmath.mpf, values.values()))
                is_true = value > 1e-40 if strict else value > -1e-40
                point = [values.get(each.label, 0) for each in ring.places] + [0]
                assert is_true or not is_met(condition, point), (text, strict, values)
                judged, kept = judged + is_true, kept + is_met(condition, point)
    assert kept > 0.9 * judged > 600
