"""This project's own bounds: reference values, the small exact checks of their proofs, coverage.

The figures were worked out apart from this code, with the proofs. Counts are checked against
enumeration, and coverage against exact laws and simulation.
"""

import itertools
import math
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import special, stats

import boundcalc as bc
from boundcalc.theorems import CATALOG
from boundcalc.theorems.families import LINEAR, RELU, THRESHOLD
from boundcalc.theorems.own import shattering
from boundcalc.theorems.own.pools import excess_for_sizes, gap_for_sizes

STUDY = {"n": 21, "eps": 0.1, "delta": 0.05}
NETWORK = {"d": 10, "widths": "6,3"}
SIGMOID = {"d": 10, "l": 6, "k": 3, "B": 5}


@pytest.mark.parametrize(
    ("id", "unknown", "family", "values", "least"),
    [
        ("own.gap", "m", "threshold", NETWORK, 2183),
        ("own.gap", "m", "threshold", {"d": 10, "l": 6, "k": 3, "classes": 2}, 2183),
        ("own.gap", "m", "threshold", {**NETWORK, "n": 1}, 40_481),
        ("own.gap", "m", "threshold", {**NETWORK, "n": 1000}, 295),
        ("own.gap", "m", "threshold", {**NETWORK, "eps": 0.01, "delta": 0.01}, 293_336),
        ("own.gap", "m", "threshold", {"d": 10, "widths": [6, 6, 3]}, 2424),
        ("own.gap", "m", "threshold", {"d": 10, "widths": "6 6 3"}, 2424),
        ("own.gap", "m", "linear", {"k": 3}, 1571),
        ("own.gap", "m", "linear", {"k": 768}, 411_750),
        ("own.gap", "m", "relu", NETWORK, 10_750),
        ("own.gap.sigmoid", "m", None, SIGMOID, 7507),
        ("own.gap", "m", "threshold", {**NETWORK, "classes": 5}, 4523),
        ("own.gap", "m", "linear", {"k": 3, "classes": 5}, 9184),
        ("own.relative", "m", "threshold", {**NETWORK, "q": 0}, 365),
        ("own.relative", "m", "threshold", {**NETWORK, "q": 0, "eps": 0.01}, 4574),
        ("own.relative", "m", "threshold", {**NETWORK, "q": 0.05, "eps": 0.15}, 833),
        ("own.excess", "m", "threshold", NETWORK, 2492),
        ("own.new_task", "n", "threshold", {**NETWORK, "m": 1000}, 271_210),
        ("own.new_task", "n", "threshold", {**NETWORK, "m": 10_000}, 102_359),
        ("own.new_task", "n", "threshold", {**NETWORK, "m": 2_521_004}, 91_835),
        ("own.new_task.sigmoid", "n", None, {**SIGMOID, "m": 2_521_004}, 174_956),
    ],
)
def test_reference_sizes(id, unknown, family, values, least):
    given = {name: value for name, value in (STUDY | values).items() if name != unknown}
    assert bc.solve(id, unknown, given, family=family, timeout=60)[unknown] == least


def just_above(found, reference):
    """The reference is rounded to nearest at ten places."""
    return -6e-11 < float(found) - reference < 2e-10


@pytest.mark.parametrize(
    ("id", "values", "bound"),
    [
        ("own.tested_rule", {"q": 0.1, "n": 600, "y_0": 0}, 0.1326158650),
        ("own.tested_rule", {"q": 0.1, "n": 600, "y_0": 10}, 0.1631940851),
        ("own.occam", {"q": 0.05, "n": 21, "m": 500, "y_0": 696, "y": 32}, 0.1964071893),
        ("own.pac_bayes", {"q": 0.05, "n": 21, "m": 500, "KL0": 100, "KL_mean": 5}, 0.1062846638),
    ],
)
def test_reference_certificates(id, values, bound):
    assert just_above(bc.solve(id, "p", values, delta=0.05)["p"], bound)


def count(formula, family, **values):
    """A family's logarithmic count, as a number."""
    statement = CATALOG["own.gap"].changed(requires=f"eps >= {formula}", assumes=[])
    return float(bc.solve(statement, "eps", values, family=family)["eps"])


def test_the_reference_count():
    found = count("logArrays(n, m)", "threshold", n=21, m=16 * 2183, **NETWORK)
    assert found == pytest.approx(856.3652083, abs=1e-7)


def radius_for(sizes, family=THRESHOLD, values=NETWORK):
    statement = gap_for_sizes(tuple(sizes), family)
    return bc.solve(statement, "eps", values, family=family, delta=0.05)["eps"]


def test_unequal_sizes():
    assert just_above(radius_for([1000, 2000, 4000] * 7), 0.1130977946)
    for family in (THRESHOLD, RELU):
        equal = bc.solve("own.gap", "eps", NETWORK, family=family, n=3, m=500, delta=0.05)
        assert float(radius_for([500] * 3, family)) == pytest.approx(float(equal["eps"]), 1e-15)


def test_many_distinct_sizes_are_bracketed_on_the_safe_side():
    sizes = np.arange(20, 3000)
    heads = sum(
        math.log(2 * sum(math.comb(16 * m - 1, i) for i in range(4))) for m in sizes.tolist()
    )
    exact = math.sqrt(np.sum(1 / (sizes - (sizes + 1) / 16)) * (heads + math.log(20)) / 2)
    assert 1 <= float(radius_for(sizes.tolist(), LINEAR, {"k": 3})) / (exact / len(sizes)) < 1.03


@pytest.mark.parametrize(
    ("id", "family", "values", "message"),
    [
        ("own.new_task", "relu", {**NETWORK, "m": 1000}, "logGroups"),
        ("own.gap", "sigmoid", {**SIGMOID, "m": 1000}, "fills in nothing"),
        ("thm12", "threshold", {**NETWORK, "m": 1000, "classes": 3}, "classes <= 2"),
        ("cor13", "linear", {"k": 3, "m": 1000, "classes": 3}, "classes <= 2"),
        ("cor13", "threshold", {"d": 10, "widths": "6,6,3", "m": 1000}, "fills in nothing"),
        ("own.gap", "threshold", {**NETWORK, "l": 6, "m": 1000}, "l is given twice"),
        ("own.gap", "threshold", {"d": 10, "widths": "6,0,3", "m": 1000}, "w_2 must be at least"),
        ("own.gap", "threshold", {"d": 10, "widths": "6,2.5,3", "m": 1000}, "whole number"),
        ("own.gap", "threshold", {"d": 10, "widths": [6] * 41, "m": 1000}, "widths"),
        ("own.gap", "threshold", {"d": 10, "widths": "10-6-3", "m": 1000}, "with commas"),
        ("own.gap", "linear", {"k": 3, "classes": 1, "m": 1000}, "classes must be at least 2"),
        ("own.gap", "linear", {"k": 3, "c": 2, "m": 1}, "needs"),
    ],
)
def test_a_count_is_never_used_where_it_is_not_proved(id, family, values, message):
    with pytest.raises(bc.InputError, match=message):
        bc.solve(id, "eps", values, family=family, n=21, delta=0.05)


def test_widths_on_the_command_line(cli):
    run = cli("solve own.gap --for m --family threshold d=10 widths=6,6,3 n=21 eps=0.1 delta=0.05")
    assert "m = 2,424" in run.out
    assert "threshold network 10-6-6-3" in run.out
    assert bc.solve("m >= 2*widths", "m", widths=3)["m"] == 6


def test_the_variance_step():
    def steps(c, m):
        return c * c * sum(F(1, (c * m - j) ** 2) for j in range(1, m + 1))

    assert steps(16, 2) == F(119104, 216225)
    for c, m in itertools.product(range(2, 21), range(1, 61)):
        assert (c - 1) * m <= 1 or steps(c, m) <= F(c, (c - 1) * m - 1)


def unit_patterns(points, most):
    """The labellings by one unit with whole weights up to `most`, as rows of -1 and 1."""
    points = np.column_stack([points, np.ones(len(points))])
    weights = np.array(list(itertools.product(range(-most, most + 1), repeat=points.shape[1])))
    return np.unique(np.where(weights @ points.T >= 0, 1, -1), axis=0)


def test_the_patterns_of_one_unit():
    for p in range(1, 5):
        found = len(unit_patterns(list(itertools.product((-1, 1), repeat=p)), 4))
        assert found == bc.evaluate(f"cube_patterns({p})").value
    parabola = unit_patterns([(i, i * i) for i in range(-2, 3)], 8)
    assert len(parabola) == 22 == round(math.exp(count("logHead(5)", "linear", k=2)))


def groups_of_maps(points, widths):
    """One feature map for each multiset of opposite pairs in the last layer."""
    maps = [np.arange(points)[:, None]]
    for depth, width in enumerate(widths):
        found = set()
        for inputs in maps:
            pairs = {tuple(row * row[0]) for row in unit_patterns(inputs, 2 if depth else points)}
            found |= {*itertools.combinations_with_replacement(sorted(pairs), width)}
        maps = [np.array(layer).T for layer in found]
    return maps


def test_threshold_networks_have_no_more_groups_than_counted():
    maps = groups_of_maps(8, [2])
    assert len(maps) == 36 <= math.exp(count("logGroups(8)", "threshold", d=1, widths=2)) < 37
    arrays = {
        (*even, *odd)
        for features in maps
        for even in unit_patterns(features[::2], 2)
        for odd in unit_patterns(features[1::2], 2)
    }
    assert len(arrays) == 176
    assert 7056 <= math.exp(count("logArrays(2, 4)", "threshold", d=1, widths=2)) < 7100
    assert len(groups_of_maps(6, [2, 2])) == 61
    assert 588 <= math.exp(count("logGroups(6)", "threshold", d=1, widths="2,2")) < 600


def test_random_relu_networks_have_no_more_patterns_than_counted():
    rng, points = np.random.default_rng(0), np.linspace(-2, 2, 40)
    w, b, v = rng.normal(size=(3, 50_000, 1))
    labels = v * np.maximum(w * points + b, 0) + rng.normal(size=v.shape) >= 0
    found = np.unique(labels @ 2 ** np.arange(40))
    assert len(found) == 80 <= math.exp(count("logArrays(1, 40)", "relu", d=1, widths=1, n=1))


def test_heads_of_three_classes():
    # On a line, each class takes one interval, in any order.
    predictions = {
        (first,) * a + (second,) * (b - a) + (third,) * (6 - b)
        for first, second, third in itertools.permutations(range(3))
        for a, b in itertools.combinations_with_replacement(range(7), 2)
    }
    table = np.array(sorted(predictions))
    most = max(
        len({*((table != y) @ 2 ** np.arange(6))}) for y in itertools.product(range(3), repeat=6)
    )
    assert (len(predictions), most) == (93, 37)
    assert math.exp(count("logHead(6)", "linear", k=1, classes=3)) == pytest.approx(464)


def test_rounding_a_sigmoid_network_moves_no_loss_by_more_than_the_step():
    asked = CATALOG["own.gap.sigmoid"].changed(requires="eps >= G", assumes=[])
    cells = [bc.solve(asked, "eps", l=6, k=3, B=5, step=step)["eps"] for step in ("1/10", "1/640")]
    assert cells == [1038, 66_400]
    rng = np.random.default_rng(0)

    def rounded(x, low, high):
        width = (high - low) / 1038
        return low + width * (np.minimum((x - low) // width, 1037) + 0.5)

    def loss(hidden, features, head):
        for weights in (features, head):
            hidden = special.expit(hidden @ weights[1:] + weights[0])
        return hidden**2

    for _ in range(200):
        parts = rng.random((50, 6)), rng.uniform(-5, 5, (7, 3)), rng.uniform(-5, 5, (4, 1))
        coarse = rounded(parts[0], 0, 1), *(rounded(part, -5, 5) for part in parts[1:])
        assert np.abs(loss(*parts) - loss(*coarse)).max() <= 0.1


def kl(q, p):
    return special.rel_entr(q, p) + special.rel_entr(1 - q, 1 - p)


def test_the_moment_behind_pac_bayes():
    powers = [j**j for j in range(301)]

    def xi(n):
        return F(sum(math.comb(n, j) * powers[j] * powers[n - j] for j in range(n + 1)), n**n)

    assert [xi(n) for n in (1, 2, 3, 4)] == [2, F(5, 2), F(26, 9), F(103, 32)]
    assert all(xi(n) ** 2 <= 4 * n for n in range(1, 301))
    law = np.convolve(stats.binom.pmf([0, 1, 2], 2, 0.1), stats.binom.pmf([0, 1, 2], 2, 0.5))
    assert law @ np.exp(4 * kl(np.arange(5) / 4, 0.3)) == pytest.approx(2.3103759172)


def chance_of_gap(rows, m, eps):
    least, most = shattering.Majorities().chance_of_gap(rows, m, F(eps), 80)
    assert 0 <= most - least < 2**-79
    return least, most


def test_the_law_of_the_majority_vote():
    law = shattering.Majorities()
    assert law.row(2, 4).coeffs() == [60, 160, 36]
    assert law.row(3, 5).coeffs() == [1566, 4350, 1860]
    listed = [0, 0, 0]
    for sample in itertools.product(range(6), repeat=5):
        listed[sum(min(sample.count(x), sample.count(x + 3)) for x in range(3))] += 1
    assert listed == [1566, 4350, 1860]
    for eps, exact in (("1/5", F(3991, 4608)), ("1/4", F(6095, 13824))):
        least, most = chance_of_gap({2: 1, 3: 1}, 4, eps)
        assert least <= exact <= most
    for m, chance in ((106, 0.0567793342), (107, 0.0465795502)):
        assert chance_of_gap({6: 9, 5: 12}, m, "1/10")[0] == pytest.approx(chance, abs=1e-10)


def test_reference_lower_bounds():
    assert shattering.too_few(THRESHOLD, STUDY | NETWORK) == (106, True, {6: 9, 5: 12})
    assert shattering.too_few(LINEAR, STUDY | {"k": 3}) == (81, True, {4: 21})
    assert shattering.too_few(None, STUDY | {"d_H": 4}) == (81, True, {4: 21})
    wide = shattering.too_few(LINEAR, STUDY | {"k": 384})
    closed = bc.solve("own.too_few", "m", STUDY, k=384, family="linear")["m"]
    assert (wide.m, wide.is_exact) == (closed, False)


@pytest.mark.parametrize(("d", "l", "k", "extra"), [(2, 3, 2, (1, 1)), (3, 4, 3, (2, 1))])
def test_the_shattered_set(d, l, k, extra):
    """In rationals, for two tasks. One spare unit owns d points, which the rows share out."""
    base = [(F(10 * j), *[F(0)] * (d - 2)) for j in range(k + 1)]
    centre = (F(-50), *[F(0)] * (d - 2))
    offsets = [(1, 0), (-1, 0), (0, 1)][:d]
    spare = [tuple(c + o for c, o in zip(centre, offset, strict=False)) for offset in offsets]
    rows = [base + spare[: extra[0]], base + spare[extra[0] :]]
    values = {"d": d, "l": l, "k": k, "n": 2, "eps": 0.4, "delta": 0.5}
    found = shattering.too_few(THRESHOLD, values).rows
    assert sorted(found.elements()) == sorted(map(len, rows))

    def inside(v, middle):  # affine in the inputs (v, |v|^2)
        return 1 - sum((a - b) ** 2 for a, b in zip(v, middle, strict=True))

    def tilt(v, signs):  # the affine function with these values at the spare points
        x, y = v[0] - centre[0], v[-1] if d > 2 else 0
        mean = F(signs[0] + signs[1], 2)
        return mean + F(signs[0] - signs[1], 2) * x + (signs[-1] - mean) * y

    for first, second in itertools.product(
        *(itertools.product((1, -1), repeat=len(r)) for r in rows)
    ):
        on = [1 if y != labels[0] else -1 for labels in (first, second) for y in labels[k + 1 :]]
        for row, labels in zip(rows, (first, second), strict=True):
            for v, label in zip(row, labels, strict=True):
                shared = inside(v, centre) + tilt(v, on) / 100 > 0
                features = [shared or inside(v, a) > 0 for a in base[1:]]
                costs = [2 if y == labels[0] else 6 for y in labels[1 : k + 1]]
                assert (3 - np.dot(features, costs) > 0) == (label == labels[0])


NOISE = {"family": "finite", "spaces": 1, "size": 4, "n": 2, "m": 20, "delta": 0.05}


def test_exact_coverage_on_two_rows_of_noise():
    radius = bc.solve("own.gap", "eps", **NOISE)["eps"]
    assert just_above(radius, 0.2777916015)
    for errors, bound in ((8, 0.4983579036), (9, 0.5271453031)):
        assert just_above(bc.solve("own.relative", "eps", q=F(errors, 40), **NOISE)["eps"], bound)
    assert chance_of_gap({2: 2}, 20, str(radius))[1] == pytest.approx(0.0014046953, abs=1e-10)


def test_the_mean_gap_behind_the_bound_for_new_tasks():
    ways = shattering.Majorities().row(4, 20).coeffs()
    mean = 0.5 - sum(b * int(count) for b, count in enumerate(ways)) / 20 / 8**20
    assert mean == pytest.approx(0.1749779007)
    given = {"n": 10**30, "m": 20, "delta": 0.5, "spaces": 1, "size": 16}
    found = bc.solve("own.new_task", "eps", given, family="finite")["eps"]
    assert just_above(found, 0.2723655188)


# Coverage. The class is every labelling of a few points, where counting has the least slack. Each
# simulation returns, for each trial, whether the statement's conclusion failed.

TRIALS, DELTA = 4000, 0.05


def bound_of(statement, unknown="eps", **values):
    family = "finite" if "size" in values else None
    return float(bc.solve(statement, unknown, values, family=family, delta=DELTA)[unknown])


def votes(rng, shape, m, points, noise):
    """The wrong and the right labels seen at each point, for tasks of this shape."""
    chances = np.repeat([noise, 1 - noise], points) / points
    counts = rng.multinomial(m, chances, size=(TRIALS, *shape))
    return counts[..., :points], counts[..., points:]


def gap_fails(statement, rng):
    emp = np.minimum(*votes(rng, [10], 30, 8, 0.5)).sum((1, 2)) / 300
    return 0.5 - emp > bound_of(statement, n=10, m=30, spaces=1, size=2**8)


def unequal_gap_fails(statement_for, rng):
    sizes = (10, 20, 40, 2000)
    emp = np.mean([np.minimum(*votes(rng, [], m, 8, 0.5)).sum(1) / m for m in sizes], axis=0)
    return 0.5 - emp > bound_of(statement_for(sizes), spaces=1, size=2**8)


def memorised_fails(statement, rng, unknown, **values):
    """Without noise, the tuple that is wrong wherever it saw nothing has no sample error."""
    unseen = (votes(rng, [5], 40, 30, 0)[1] == 0).mean((1, 2))
    return unseen > bound_of(statement, unknown, n=5, m=40, q=0, **values)


def excess_fails(statement, rng):
    wrong, right = votes(rng, [5], 100, 60, 0.3)
    excess = 0.4 * (wrong >= right).mean((1, 2))
    return excess > bound_of(statement, n=5, m=100, spaces=1, size=2**60)


def unequal_excess_fails(statement_for, rng):
    sizes = (30, 60, 100, 20_000)
    lost = [np.greater_equal(*votes(rng, [], m, 20, 0.3)).mean(1) for m in sizes]
    return 0.4 * np.mean(lost, axis=0) > bound_of(statement_for(sizes), spaces=1, size=2**20)


def new_task_fails(statement, rng):
    emp = np.minimum(*votes(rng, [200], 12, 4, 0.5)).sum((1, 2)) / 2400
    return 0.5 - emp > bound_of(statement, n=200, m=12, spaces=1, size=2**4)


def rule_fails(statement, rng):
    """A task is all right or all wrong, and the best of 64 shared parts is kept."""
    errors = rng.binomial(50, 0.4, size=(TRIALS, 64)).min(1)
    bounds = {k: bound_of(statement, "p", n=50, q=F(int(k), 50), y_0=6) for k in np.unique(errors)}
    return np.array([bounds[k] < 0.4 for k in errors])


def sigmoid_gap_fails(statement, rng):
    """A steep network 1-1-1 comes near any threshold rule on two points with coins for labels."""
    emp = np.minimum(*votes(rng, [300], 1000, 2, 0.5)).sum((1, 2)) / 300_000
    values = {"d": 1, "l": 1, "k": 1, "B": 40, "n": 300, "m": 1000, "step": 1e-6}
    used = values if statement.family else {"n": 300, "m": 1000}
    return 0.5 - emp > bound_of(statement, **used)


def sigmoid_new_task_fails(statement, rng):
    """With coins for labels the least squared loss is 1/4. A head can fit each point's mean."""
    wrong, right = votes(rng, [400], 4, 2, 0.5)
    emp = (wrong * right / np.maximum(wrong + right, 1)).sum((1, 2)) / 1600
    values = {"d": 1, "l": 1, "k": 1, "B": 40, "step": 1e-6} if statement.family else {}
    return 0.25 - emp > bound_of(statement, n=400, m=4, **values)


def spoilt(id, requires):
    return CATALOG[id].changed(requires=requires, family=None)


ONE_TUPLE = "eps >= sqrt(log(1/delta)/(2*n*m))"
FINITE = CATALOG.family("finite")
COVERAGE = {
    "gap": (
        gap_fails,
        CATALOG["own.gap"],
        spoilt("own.gap", "eps >= sqrt((logHead(m) + log(1/delta))/(2*n*m)) + 0*spaces"),
    ),
    "unequal sizes": (
        unequal_gap_fails,
        lambda sizes: gap_for_sizes(sizes, FINITE),
        lambda sizes: gap_for_sizes((sum(sizes) // 4,) * 4, FINITE),
    ),
    "relative": (
        lambda s, rng: memorised_fails(s, rng, "eps", spaces=1, size=2**30),
        CATALOG["own.relative"],
        spoilt("own.relative", "n*m*kl(q, eps) >= logArrays(1, m) + log(1/delta)"),
    ),
    "excess": (
        excess_fails,
        CATALOG["own.excess"],
        spoilt("own.excess", "eps >= sqrt(log(2/delta)/(2*n*m)) + logArrays(n, m)/(10*n*m)"),
    ),
    "excess of unequal sizes": (
        unequal_excess_fails,
        lambda sizes: excess_for_sizes(sizes, FINITE),
        lambda sizes: excess_for_sizes((sum(sizes) // 4,) * 4, FINITE),
    ),
    "new task": (
        new_task_fails,
        CATALOG["own.new_task"],
        spoilt("own.new_task", "eps >= sqrt((logGroups(n*m) + logHead(m) + log(1/delta))/(2*n))"),
    ),
    "tested rule": (
        rule_fails,
        CATALOG["own.tested_rule"],
        spoilt("own.tested_rule", "kl(q, p) >= (0*y_0 + log(1/delta))/n"),
    ),
    "occam": (
        lambda s, rng: memorised_fails(s, rng, "p", y_0=0, y=30),
        CATALOG["own.occam"],
        spoilt("own.occam", "kl(q, p) >= ((y_0 + y)*log(2) + log(1/delta))/(n*m)"),
    ),
    "pac-bayes": (
        lambda s, rng: memorised_fails(s, rng, "p", KL0=0, KL_mean="30*log(2)"),
        CATALOG["own.pac_bayes"],
        spoilt("own.pac_bayes", "kl(q, p) >= (KL0 + KL_mean + log(2*sqrt(n*m)/delta))/(n*m)"),
    ),
    "sigmoid": (
        sigmoid_gap_fails,
        CATALOG["own.gap.sigmoid"],
        spoilt("own.gap.sigmoid", ONE_TUPLE),
    ),
    "sigmoid new task": (
        sigmoid_new_task_fails,
        CATALOG["own.new_task.sigmoid"],
        spoilt("own.new_task.sigmoid", ONE_TUPLE),
    ),
}


@pytest.mark.parametrize("name", COVERAGE)
def test_coverage_holds_and_an_unsound_variant_is_caught(name):
    simulate, sound, unsound = COVERAGE[name]

    def chance_if_covered(statement):
        failures = simulate(statement, np.random.default_rng(0)).sum()
        return stats.binom.sf(failures - 1, TRIALS, DELTA)

    assert chance_if_covered(sound) > 0.5
    assert chance_if_covered(unsound) < 1e-6


@pytest.mark.parametrize(
    ("n", "row", "eps"), [(1, 40, 0.1), (21, 4, 0.1), (50, 2, 0.05), (3, 9, 0.2)]
)
def test_the_closed_form_lower_bound_is_met_in_simulation(n, row, eps):
    m = bc.solve("own.too_few", "m", n=n, row=row, eps=eps, delta=DELTA)["m"]

    def share_above_eps(m):
        emp = np.minimum(*votes(np.random.default_rng(0), [n], m, row, 0.5)).sum((1, 2)) / (n * m)
        return np.mean(0.5 - emp > eps)

    assert share_above_eps(m) > DELTA > share_above_eps(6 * m)


def test_the_lower_bound_for_unequal_sizes_is_met_in_simulation():
    sizes, rng = (10, 40, 300, 2000), np.random.default_rng(0)
    eps = float(bc.plan(family="linear", k=7, sizes=sizes, delta=DELTA).lower.eps)
    emp = np.mean([np.minimum(*votes(rng, [], m, 8, 0.5)).sum(1) / m for m in sizes], axis=0)
    assert np.mean(0.5 - emp > eps) > DELTA > np.mean(0.5 - emp > 2.5 * eps)
