"""The solver, against brute force in mpmath and against answers worked out by hand."""

import random
from fractions import Fraction

import mpmath
import pytest
import scipy.stats
import sympy
from hypothesis import given
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc._formula.reading import read
from boundcalc._model.letters import LETTERS
from boundcalc._solve.inequality import Truth
from boundcalc._solve.problem import Problem
from boundcalc.errors import InputError, LimitError, NoSolutionError, UndecidedError

EPS = st.fractions(Fraction(1, 1000), Fraction(9, 10), max_denominator=1000)
DELTA = st.integers(1, 400).map(lambda power: Fraction(1, 10**power))
TASKS = st.integers(1, 10**6)
DIMENSION = st.integers(1, 10**4)


def mpf(number):
    return mpmath.mpf(number.numerator) / number.denominator


def satisfies_49(m, n, d, eps, delta):
    with mpmath.workdps(60):
        growth = d * mpmath.log(2 * mpmath.e * m / d)
        return m >= 64 / mpf(eps) ** 2 * (growth + mpmath.log(4 / mpf(delta)) / n)


@given(TASKS, DIMENSION, EPS, DELTA)
def test_answers_are_minimal(n, d, eps, delta):
    m = bc.solve("eq49", "m", n=n, d_H=d, eps=eps, delta=delta, printed=True)["m"]
    assert not satisfies_49(m - 1, n, d, eps, delta)
    assert all(satisfies_49(larger, n, d, eps, delta) for larger in (m, m + 1, 1000 * m))


NETWORKS = st.sampled_from(
    [
        ("thm12", {"family": "threshold", "d": 10, "l": 6, "k": 3}),
        ("thm4", {"family": "sigmoid", "d": 10, "l": 6, "k": 3, "B": 5}),
        ("thm4", {"family": "finite", "spaces": 1000, "size": 7}),
        ("cor13", {"d_H": 20}),
    ]
)


@given(NETWORKS, TASKS, EPS, DELTA)
def test_solving_for_m_and_then_eps_round_trips(network, n, eps, delta):
    result, values = network[0], {**network[1], "n": n, "delta": delta}
    m = bc.solve(result, "m", eps=eps, **values)["m"]
    reached = bc.solve(result, "eps", m=m, **values)["eps"]
    missed = bc.solve(result, "eps", m=m - 1, **values)["eps"]
    assert Fraction(str(reached)) <= eps + Fraction(1, 10**19)
    assert Fraction(str(missed)) > eps
    assert bc.solve(result, "m", eps=reached, **values)["m"] == m


@given(NETWORKS, TASKS, EPS, DELTA, st.sampled_from(["n", "eps", "delta"]))
def test_m_never_rises_with_n_eps_or_delta(network, n, eps, delta, name):
    values = {"n": n, "eps": eps, "delta": delta}
    looser = {**values, name: {"n": n + 1, "eps": eps * Fraction(11, 10), "delta": 2 * delta}[name]}
    before, after = (bc.solve(network[0], "m", v, **network[1])["m"] for v in (values, looser))
    assert after <= before


@pytest.mark.parametrize(
    ("condition", "answer"),
    [
        # Ties, which no precision settles.
        ("log2(m) >= 10", 1024),
        ("log2(m) > 10", 1025),
        ("log(m) >= 3*log(10)", 1000),
        ("(1/2)^m <= 1/1024", 10),
        ("sqrt(2*m) >= sqrt(8)", 4),
        ("exp(-m/7) <= exp(-5)", 35),
        ("0.1 + 1/sqrt(m) < 0.11", 10001),
        ("m/(m + 1) >= 0.999", 999),
        ("2*m = 10", 5),
        ("m^(10^9) >= 2^(10^10)", 1024),
        # True at first, then false, then true for good: 58^10 > 2^58, 24! < 10^24.
        ("2^m >= m^10", 59),
        ("factorial(m) >= 10^m", 25),
        ("(m - 10^9)^2 >= 10", 10**9 + 4),
        ("m >= ceil(100*log(m))", 648),
        # Undefined at first: e^e = 15.15.
        ("log(log(m)) >= 1", 16),
        ("1/(m - 7)^2 <= 2", 8),
        # Only small values: 29 log 29 = 97.7, 30 log 30 = 102.04.
        ("m*log(m) <= 100", 29),
        ("log(log(m)) <= 1", 15),
        # C(457, 10) = 9.9e19, and 0.99^458 = 0.01002.
        ("binomial(m, 10) >= 10^20", 458),
        ("(1 - 1/100)^m <= 0.01", 459),
        ("m >= 10^400 + 1/2", 10**400 + 1),
    ],
    ids=lambda value: str(value)[:30],
)
def test_traps(condition, answer):
    assert bc.solve(condition, "m")["m"] == answer


def test_an_answer_with_thousands_of_digits():
    with mpmath.workdps(1400):
        expected = int(mpmath.ceil(mpmath.exp(mpmath.exp(8))))
    assert bc.solve("log(log(m)) >= 8", "m")["m"] == expected


def test_the_prover_settles_a_tail_that_intervals_cannot():
    # The left side is 1/(sqrt(m + 1) + sqrt(m)), so the boundary is (10^6 - 10^-6)^2/4.
    condition = "sqrt(m + 1) - sqrt(m) <= 1e-6"
    alone = Problem(LETTERS.variable("m"), [read(condition)], [], {}).segments(
        0.1, use_prover=False
    )
    assert alone[-1].truth is Truth.UNKNOWN
    assert bc.solve(condition, "m", timeout=30)["m"] == 250_000_000_000


def test_a_late_failure_is_not_missed():
    # Holds from 648, but the last term takes over near 10^40.
    solution = bc.solve("m >= 100*log(m) + m^2/10^40", "m")
    assert solution.answer is None
    assert solution.ranges[-1][0] == 648
    assert 10**39 < solution.ranges[-1][1] < 10**40


def test_a_window_is_described():
    solution = bc.solve("m^2 - 30*m + 200 <= 0", "m")
    assert (solution.has_solutions, solution.ranges) == (True, [(10, 20)])
    with pytest.raises(NoSolutionError, match="10 ≤ m ≤ 20"):
        solution["m"]


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        ("x^2 >= 2", "1.4142135623730950489"),
        ("x^2 <= 2", "1.4142135623730950488"),
        ("1/sqrt(x) <= 0.1", "100"),
        ("x >= 1 - 1e-30", "1.0000000000000000000"),  # Padded, because 1 is not the boundary.
        ("floor(x + 1e-30) >= 3", "3.0000000000000000000"),
        ("floor(x) >= 3", "3"),
        ("x > 0.1", "0.10000000000000000001"),
        ("x < 0.5", "0.49999999999999999999"),
    ],
)
def test_real_answers_are_exact_or_on_the_safe_side(condition, text):
    assert str(bc.solve(condition, "x")["x"]) == text


def test_a_real_answer_far_below_any_float():
    found = bc.solve("thm12", "delta", n=1, m=64 * 10**20, eps=1, logPi=0)["delta"]
    with mpmath.workdps(60):
        assert 0 <= mpmath.mpf(str(found)) / (4 * mpmath.exp(-(10**20))) - 1 < 1e-18


def test_the_binding_term_is_named():
    def binding(n):
        solution = bc.solve("thm4", "m", n=n, eps=0.1, delta=0.05, logC_n=3)
        return solution.certificates["m"].binding

    assert binding(1000) == ("the second term of the max, 16/ε^2",)
    assert binding(1)[0].startswith("the first term")


@pytest.mark.parametrize(("name", "value"), [("W", 87), ("d", 10), ("k", 3)])
def test_a_network_size_is_recovered_from_its_sample_size(name, value):
    sizes = {key: size for key, size in {"d": 10, "l": 6, "k": 3}.items() if key != name}
    if name == "W":
        del sizes["d"]
    values = {"n": 21, "m": 809234, "eps": 0.1, "delta": 0.05, **sizes}
    assert bc.solve("thm12", name, values, family="threshold")[name] == value


def test_two_unknowns_raise_the_first_until_the_second_has_a_solution():
    assert bc.solve("m >= 100 + 1000/n", "m,n").answer == {"m": 101, "n": 1000}
    assert bc.solve("m >= 100 + 1000/n", "n,m").answer == {"n": 1, "m": 1100}


def test_sympy_input_keeps_its_whole_numbers():
    count = sympy.Symbol("N", integer=True)
    assert bc.solve(count >= 100 * sympy.log(count), count)["N"] == 648


def test_results_display_as_mathematics():
    solution = bc.solve("m >= a*log(m)", "m", a=1000)
    assert solution._repr_markdown_().startswith("$$m = 9{,}119$$")
    assert (
        r"$$\Pi_{\mathbb{H}}(n, m) \le" in bc.evaluate("lem11", n=2, m=6, d_H=1)._repr_markdown_()
    )
    assert r"\approx 1.414" in bc.evaluate("sqrt(2)")._repr_markdown_()


class Undefined(Exception):
    pass


def real(value):
    if isinstance(value, mpmath.mpc) or not mpmath.isfinite(value):
        raise Undefined
    return value


UNARY = {
    "log({})": mpmath.log,
    "sqrt({})": mpmath.sqrt,
    "abs({})": abs,
    "({})^2": lambda x: x**2,
    "({})^3": lambda x: x**3,
    "1/({})": lambda x: 1 / x if x else mpmath.inf,
    "exp(-sqrt(abs({})))": lambda x: mpmath.exp(-mpmath.sqrt(abs(x))),
    "floor({} + pi)": lambda x: mpmath.floor(x + mpmath.pi),
}
BINARY = {
    "({} + {})": lambda x, y: x + y,
    "({} - {})": lambda x, y: x - y,
    "({} * {})": lambda x, y: x * y,
    "max({}, {})": max,
    "min({}, {})": min,
}


def random_formula(generator, depth):
    """Its text in m, and the same function in mpmath."""
    if depth == 0:
        number = generator.choice([None, None, None, 2, 5, 37, 1000])
        return ("m", lambda m: m) if number is None else (str(number), lambda m: mpmath.mpf(number))
    table = generator.choice([UNARY, BINARY])
    template = generator.choice(sorted(table))
    texts, parts = zip(
        *(random_formula(generator, depth - 1) for _ in range(template.count("{}"))), strict=True
    )
    return template.format(*texts), lambda m: real(table[template](*(part(m) for part in parts)))


@pytest.mark.parametrize("seed", range(2))
def test_real_segments_agree_with_mpmath_on_random_formulas(seed):
    generator, compared = random.Random(seed), 0
    for _ in range(15):
        (left, f), (right, g) = random_formula(generator, 3), random_formula(generator, 2)
        problem = Problem(bc.Variable("m"), [read(f"{left} >= {right}")], [], {})
        for lo, hi, truth in problem.segments(0.05, use_prover=False):
            with mpmath.workdps(200):
                low, high = mpmath.mpf(lo), mpmath.inf if hi is None else mpmath.mpf(hi)
                low, high = max(low, mpmath.mpf(1e-9)), min(high, mpmath.mpf(1e9))
                if truth is Truth.UNKNOWN or low >= high:
                    continue
                for m in (low + (high - low) / mpmath.pi**power for power in (0.01, 1, 9, 30)):
                    try:
                        margin = f(m) - g(m)
                    except Undefined:
                        margin = -1
                    if abs(margin) > 1e-100:
                        assert (truth is Truth.HOLDS) == (margin > 0), (left, right, m)
                        compared += 1
    assert compared > 30


@pytest.mark.parametrize("seed", range(4))
def test_segments_agree_with_mpmath_on_random_formulas(seed):
    generator, compared = random.Random(seed), 0
    for _ in range(25):
        (left, f), (right, g) = random_formula(generator, 3), random_formula(generator, 2)
        problem = Problem(LETTERS.variable("m"), [read(f"{left} >= {right}")], [], {})
        for lo, hi, truth in problem.segments(0.05, use_prover=False):
            top = min(hi or 10**30, 10**30)
            for m in {lo, lo + 1, 2 * lo, 1000 * lo, top // 2, top}:
                if truth is Truth.UNKNOWN or not lo <= m <= top:
                    continue
                with mpmath.workdps(200):
                    try:
                        margin = f(mpmath.mpf(m)) - g(mpmath.mpf(m))
                    except Undefined:
                        margin = None
                if margin is None or abs(margin) > 1e-100:
                    holding = Truth.HOLDS if margin and margin > 0 else Truth.FAILS
                    assert truth is (Truth.UNDEFINED if margin is None else holding), (
                        left,
                        right,
                        m,
                    )
                    compared += 1
    assert compared > 50


@pytest.mark.parametrize(
    ("target", "unknown", "values"),
    [
        ("m >= a*log(m) + b", "m", {"a": 100, "b": 7}),
        ("eq49", "m", {"d_H": 20, "n": 10, "eps": 0.1, "delta": 0.05}),
        ("thm1", "m", {"d": 66, "eps": 0.05, "delta": 1e-6}),
        ("thm4", "n", {"logC_n": 900, "m": 10**4, "eps": 0.1, "delta": 0.05}),
        ("cor13", "eps", {"d_H": 20, "n": 10, "m": 10**7, "delta": 0.05}),
        ("thm12", "delta", {"logPi": 50, "n": 10, "m": 10**5, "eps": 0.1}),
        ("1/sqrt(m) + c/m <= eps", "m", {"c": 30, "eps": 0.011}),
        ("exp(-m*eps^2/(2*v + 2*eps/3)) <= delta", "eps", {"m": 1000, "v": 0.25, "delta": 0.05}),
        ("m*log(m) >= c", "m", {"c": 1000}),
        ("2*exp(-2*m*eps^2) <= delta", "m", {"eps": 0.01, "delta": 0.05}),
    ],
)
def test_closed_forms_agree_with_the_certified_answer(target, unknown, values):
    # The closed form is evaluated by SymPy's own mpmath, not by this package.
    held = {name: value for name, value in values.items() if name == "logC_n"}
    bound = bc.solve_symbolic(target, unknown, held)[unknown]
    number = bound.subs({name: sympy.Rational(str(v)) for name, v in values.items()}).evalf(30)
    answer = bc.solve(target, unknown, values)[unknown]
    if isinstance(answer, int):
        assert answer - 1 < number <= answer
    else:
        assert float(number) == pytest.approx(float(answer), rel=1e-12)


def test_the_closed_form_takes_the_lower_branch_and_states_its_proviso():
    form = bc.solve_symbolic("m >= a*log(m) + b", "m").to_json()
    assert form["answer"] == {"m": "-a*lambertw(-exp(-b/a)/a, -1)"}
    assert form["provisos"] == ["b/a + log(a) >= 1"]


def test_no_closed_form_is_said_so():
    with pytest.raises(UndecidedError, match="no closed form"):
        bc.solve_symbolic("thm12", "n", family="threshold")


def test_a_lone_solution_keeps_1_from_being_called_the_greatest():
    assert bc.solve("(x - 1)*(x - 3)^2 <= 0", "x").ranges == [(None, 1), (3, 3)]
    assert bc.solve("sqrt(3 - x)*(x - 1) <= 0", "x").describe() == "0 < x ≤ 1 and x = 3"
    with pytest.raises(UndecidedError, match="holds for 0 < x ≤ 1, but"):
        bc.solve("sqrt(8 - x^2)*(x - 1) <= 0", "x", timeout=0.5)


def test_a_pole_or_the_edge_of_a_root_hides_no_solution():
    assert not bc.solve("0.2 + sqrt(log(1/delta)/200) <= 0.1", "delta").has_solutions
    root = mpmath.findroot(lambda x: x + 1 / (x - 3) ** 2 - 2, 1.5)
    assert float(bc.solve("x + 1/(x - 3)^2 <= 2", "x")["x"]) == pytest.approx(float(root))


def test_an_answer_is_never_rounded_out_of_its_range():
    chance = bc.Statement("near", notation=[bc.Variable("p", range="(0, 2)")], requires="p >= c")
    with pytest.raises(UndecidedError, match="not settled"):
        bc.solve(chance, "p", c="2 - 1e-22")


def test_no_solution_says_which_values_were_meant():
    assert "no positive value of x" in bc.solve("x + 1 <= 0", "x").reason
    assert "no whole value of m from 1 on" in bc.solve("2*m <= 1", "m").reason


def test_an_earlier_range_that_holds_is_mentioned():
    assert "It also holds for 1 ≤ m ≤ 4." in str(bc.solve("m >= log(m)^4", "m"))
    assert "It also holds for 0 < x ≤ 0.5." in str(bc.solve("1/(1 - x) <= 2", "x"))
    assert "also" not in str(bc.solve("m >= 5", "m"))


def test_the_vc_bound_with_the_exact_growth_function():
    def bound(m):
        patterns = sum(mpmath.binomial(2 * m, i) for i in range(11))
        return 4 * patterns * mpmath.exp(-mpmath.mpf(m) / 800)

    m = bc.solve("4*binomial_sum(2*m, 10)*exp(-m/800) <= 0.05", "m", timeout=30)["m"]
    assert bound(m) <= 0.05 < bound(m - 1)


def test_a_majority_vote_is_settled_for_good():
    wrong = [m for m in range(1, 400) if scipy.stats.binom.cdf(m // 2, m, 0.6) > 0.05]
    assert (
        bc.solve("binomial_cdf(floor(m/2), m, 0.6) <= 0.05", "m", timeout=30)["m"] == wrong[-1] + 1
    )


@pytest.mark.parametrize("condition", ["log(log(m)) >= 20", "log(m) <= 10^6"])
def test_an_answer_past_the_limit_is_refused_without_a_search(condition):
    with pytest.raises(LimitError, match="would pass the limit"):
        bc.solve(condition, "m", timeout=1e-6)


def test_a_count_may_be_too_large_to_write_out():
    found = bc.evaluate("thm1", d=1, m="10^(10^9)", delta=1 / 2).value
    expected = mpmath.sqrt(32 * (10**9 * mpmath.log(10) + mpmath.log(16 * mpmath.e)))
    assert float(found * mpmath.mpf(10) ** (5 * 10**8)) == pytest.approx(float(expected))


def test_a_side_condition_with_a_tie_leaves_the_given_values_alone():
    tied = bc.Statement("tied", assumes="m >= floor(log2(c))", requires="m*log(m) <= 100")
    assert bc.solve(tied, "m", c=8).certificates["m"].holds_from == 3


@pytest.mark.parametrize(
    ("condition", "relations", "provisos"),
    [
        ("log(m - 5) <= 3", ["m <= exp(3) + 5"], ["m - 5 > 0"]),
        ("sqrt(m - 5) <= 3", ["m <= 14"], ["m - 5 > 0"]),
        ("max(a, m) < 5", ["m < 5"], ["5 > a"]),
        ("abs(m - a) <= b", ["m >= a - b", "m <= b + a"], []),
        ("m/(m + a) >= p", ["m >= p*a/(1 - p)"], ["1 - p > 0"]),
    ],
)
def test_a_closed_form_and_its_provisos_imply_the_condition(condition, relations, provisos):
    form = bc.solve_symbolic(condition, "m").to_json()
    assert (form["relations"], form["provisos"]) == (relations, provisos)


@pytest.mark.parametrize(
    "call",
    [
        lambda: bc.solve("m >= 2", "m", timeout=None),
        lambda: bc.solve("m >= 2", "m", family=3),
        lambda: bc.solve("m >= 2", None),
        lambda: bc.solve("m >= a", "m", [1]),
        lambda: bc.solve("m >= a", "m", a=2.5, integers="a"),
        lambda: bc.evaluate("pi", digits=2.5),
        lambda: bc.sweep("x", x=[[1], [1, 2]]),
        lambda: bc.sweep("x", x=[10**400]),
        lambda: bc.sweep("x", x=[1j]),
        lambda: bc.sweep("2*x <= y", y=[1]),
    ],
)
def test_a_misused_call_is_bad_input(call):
    with pytest.raises(InputError):
        call()


def test_a_concluded_bound_is_rounded_outwards():
    # pi = 3.14159265358979323846...
    above, below = (bc.Statement("bound", concludes=f"x {sign} pi") for sign in ("<=", ">="))
    assert str(bc.solve(above, "x")["x"]) == "3.1415926535897932385"
    assert str(bc.solve(below, "x")["x"]) == "3.1415926535897932384"


def test_a_broken_rewrite_gives_no_wrong_number(monkeypatch):
    from boundcalc._formula import tree
    from boundcalc._solve import inequality

    # The release's fault, which took log(m/e) for log(m) + e.
    monkeypatch.setattr(tree, "cancel_log_exp", lambda f: f + tree.E + 1 if f.op == "log" else f)
    monkeypatch.setattr(inequality, "_margins", inequality._margins.__wrapped__)
    with pytest.raises(UndecidedError, match="as typed did not confirm"):
        bc.solve("log(m/e) >= 5.001", "m")


@pytest.mark.parametrize("wrong", ["a + b", "(a + b)^2 + 1/1000", "(a + b)^2*0.999"])
def test_a_broken_tidier_gives_no_wrong_closed_form(monkeypatch, wrong):
    from boundcalc._solve import facts

    sound = facts.tidy

    def broken(formula, *known, **options):
        tidied = sound(formula, *known, **options)
        return read(wrong) if tidied == read("(a + b)^2") else tidied

    assert bc.solve_symbolic("a + b - x/(a+b) <= 0", "x").to_json()["answer"]["x"] == "(a + b)^2"
    monkeypatch.setattr(facts, "tidy", broken)
    with pytest.raises(UndecidedError):
        bc.solve_symbolic("a + b - x/(a+b) <= 0", "x")
