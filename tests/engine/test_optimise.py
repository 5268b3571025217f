"""`optimise`. The expected forms are the textbook ones; other values are SciPy's."""

import math

import pytest
from scipy.optimize import minimize_scalar

import boundcalc as bc
from boundcalc import steps
from boundcalc._derive.best import choosing, landscape
from boundcalc._formula.reading import read
from boundcalc.errors import InputError, UndecidedError, UnknownNameError, VacuousError

# The formula, the parameter, hypotheses, the choice, the bound, the provisos, and a point.
TEXTBOOK = {
    "Gaussian": (
        *("exp(s^2*sigma^2/2 - s*t)", "s", [], "t/sigma^2", "exp(-t^2/(2*sigma^2))", []),
        {"t": 3, "sigma": 2},
    ),
    "Poisson": (
        *("exp(mu*(exp(s) - 1) - s*t)", "s", [], "log(t/mu)", "exp(-mu)*(e*mu/t)^t", ["mu < t"]),
        {"t": 7, "mu": 2},
    ),
    "binomial": (
        *("(1 - p + p*exp(s))^n*exp(-s*n*a)", "s", ["0 < p < a < 1"]),
        *("log(a*(1 - p)/(p*(1 - a)))", "exp(-n*kl(a, p))", []),
        {"n": 30, "p": 0.2, "a": 0.5},
    ),
    "sub-gamma": (
        *("exp(v*s^2/(2*(1 - c*s)) - s*t)", "s", ["0 < s < 1/c"], "(1 - 1/sqrt(1 + 2*c*t/v))/c"),
        *("exp(-v/c^2*(1 + c*t/v - sqrt(1 + 2*c*t/v)))", []),
        {"v": 2, "c": 3, "t": 5},
    ),
    "Hedge": (
        *("log(N)/eta + eta*T/2", "eta", [], "sqrt(2*log(N)/T)", "sqrt(2*T*log(N))", ["N > 1"]),
        {"N": 10, "T": 1000},
    ),
    "explore first": (
        *("u + T*sqrt(L/u)", "u", [], "(T^2*L/4)^(1/3)", "3*(T^2*L/4)^(1/3)", []),
        {"L": 3, "T": 1000},
    ),
    "explore, then commit": (
        *("m*gap + T*gap*exp(-m*gap^2/4)", "m", [], "4/gap^2*log(T*gap^2/4)"),
        *("4/gap*(1 + log(T*gap^2/4))", ["T*gap^2 > 4"]),
        {"gap": 0.3, "T": 1000},
    ),
    "concentrated privacy": (
        *("a*rho + log(1/delta)/(a - 1)", "a", ["a > 1"], "1 + sqrt(log(1/delta)/rho)"),
        *("rho + 2*sqrt(rho*log(1/delta))", ["delta < 1"]),
        {"rho": 0.4, "delta": 0.001},
    ),
}


def value(text, point):
    used = {name: at for name, at in point.items() if name in read(text).names}
    return float(bc.evaluate(text, used))


def least(formula, name, point):
    def height(t):
        return value(formula, point | {name: math.exp(t)})

    return minimize_scalar(height, bounds=(-9, 9), method="bounded").fun


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_textbook_optimum(name):
    formula, over, where, choice, bound, provisos, point = TEXTBOOK[name]
    found = bc.optimise(formula, over, where=where).to_json()
    assert (found["optimal"], found["provisos"]) == (True, provisos)
    for key, expected in (("choice", choice), ("bound", bound)):
        assert value(found[key], point) == pytest.approx(value(expected, point), rel=1e-12)
        assert len(found[key]) <= len(expected) + 6


@pytest.mark.parametrize(
    ("formula", "over", "options", "choice", "bound"),
    [
        ("x*exp(-a*x)", "x", {"maximise": True}, "1/a", "1/(e*a)"),
        ("max(a/x, b*x)", "x", {}, "sqrt(a/b)", "sqrt(a*b)"),
        ("a/x", "x", {"where": "x <= b"}, "b", "a/b"),
        (
            *("log(n)/s + s*v/(2*(1 - c*s))", "s", {"where": ["n >= 2", "s < 1/c"]}),
            *("1/(c + sqrt(v/(2*log(n))))", "sqrt(2*v*log(n)) + c*log(n)"),
        ),
        ("a/p + b/(1 - p)", "p", {"where": "p < 1"}, "1/(1 + sqrt(b/a))", "a*(sqrt(b/a) + 1)^2"),
        (
            *("exp(-s*t)*(1 - 2*s)^(-k/2)", "s", {"where": ["s < 1/2", "t > k"]}),
            *("(1 - k/t)/2", "exp((k - t)/2)*(t/k)^(k/2)"),
        ),
        (
            *("h^(2*b) + 1/(n*h^d)", "h", {}, "(d/(2*b*n))^(1/(2*b + d))"),
            "(1 + 2*b/d)*(d/(2*b*n))^(2*b/(2*b + d))",
        ),
        ("x*log(x)", "x", {}, "exp(-1)", "-1/e"),
        ("h(x) + a/x", "x", {"let": "h(u) = 4*u", "a": 9}, "3/2", "12"),
    ],
)
def test_other_optima(formula, over, options, choice, bound):
    found = bc.optimise(formula, over, **options).to_json()
    assert (found["choice"], found["bound"], found["optimal"]) == (choice, bound, True)


@pytest.mark.parametrize(
    ("formula", "options", "point"),
    [
        ("a/x + b*x + c*x^2", {}, {"a": 5, "b": 2, "c": 1}),
        ("2*(x + sqrt(x*a)) + b/x", {}, {"a": 5, "b": 2}),
        ("(1 - exp(-x*n/m))^x", {}, {"n": 5, "m": 40}),
        ("x + T*exp(-x^2)", {"where": "T >= 3"}, {"T": 500}),
        ("x*g + T*g*exp(-x*g^2/4)", {"integers": "x"}, {"T": 500, "g": 0.7}),
    ],
)
def test_a_simple_choice_gives_its_bound_and_is_not_called_best(formula, options, point):
    found = bc.optimise(formula, "x", **options).to_json()
    reached = value(formula, point | {"x": value(found["choice"], point)})
    assert not found["optimal"]
    assert reached <= value(found["bound"], point) * (1 + 1e-12) <= 2 * least(formula, "x", point)
    assert found["notes"][1].startswith("Sampled")


@pytest.mark.parametrize(
    ("formula", "where", "proviso"),
    [
        ("x*n + sqrt(n*d*log(1/x))", [], "n >= d"),
        ("(1 + x)*L + log(N)/x", ["0 < x <= 1/2", "N >= 2"], "L >= 4*log(N)"),
        ("exp(-x*T)*R + x*s", [], "s < R*T"),
    ],
)
def test_a_proviso_is_put_plainly(formula, where, proviso):
    assert bc.optimise(formula, "x", where=where).to_json()["provisos"] == [proviso]


def test_a_number_with_no_closed_form_is_rounded_and_said_to_be():
    found = bc.optimise("x^2 + exp(-x)", "x")
    assert float(found.bound) == pytest.approx(least("x^2 + exp(-x)", "x", {}))
    assert not found.optimal
    assert "one part in a million" in str(found)


def test_a_wrong_proposal_is_not_called_best(monkeypatch):
    monkeypatch.setattr(landscape.Landscape, "exact_choices", lambda _: [read("2*sqrt(a)")])
    assert not bc.optimise("a/x + x", "x").optimal


def test_a_local_optimum_is_not_called_best():
    known = landscape.Setting({"x": bc.Variable("x")})
    land = landscape.Landscape(read("x^4/4 - 7*x^3/3 + 7*x^2 - 8*x"), "x", -1, known)
    assert not choosing.no_better(land, choosing.Choice(read("1"), read("-37/12"), ()))
    assert bc.optimise(land.objective, "x").choice == 4


def test_the_step_assumes_what_its_choice_needs():
    regret = bc.Statement("Hedge", concludes="R <= log(N)/eta + eta*T/2")
    bound = steps.optimise(steps.start(regret), "eta").to_json()
    assert (bound["status"], bound["assumes"]) == ("proved", ["N > 1"])
    assert bound["concludes"] == ["R <= sqrt(2*T*log(N))"]


@pytest.mark.parametrize(
    ("formula", "over", "options", "error"),
    [
        ("1/x", "x", {}, UndecidedError),
        ("x + 1/x", "x", {"maximise": True}, UndecidedError),
        ("a/eta + eta", "etta", {}, UnknownNameError),
        ("a/x + x", "x", {"x": 2}, InputError),
        ("a/x + x", "x,a", {}, InputError),
        ("x/x + a", "x", {}, InputError),
        ("a/x + x", "x", {"where": ["x > 2", "x < 1"]}, VacuousError),
        ("thm4", "eps", {}, InputError),
        ("x + 1/(x - 1)", "x", {}, UndecidedError),
        ("x + log(x - 2)", "x", {}, UndecidedError),
        ("(x^2 - 1)/(x - 1) + 1/x", "x", {}, UndecidedError),
        ("x + integral(sqrt(d)/u, u, x, 1)", "x", {}, UndecidedError),
    ],
)
def test_what_has_no_answer_says_why(formula, over, options, error):
    with pytest.raises(error):
        bc.optimise(formula, over, **options)


def test_the_command(cli, pdflatex):
    run = cli("optimise 'log(N)/eta + eta*T/2' --over eta --json")
    assert (run.status, run.json["bound"], run.json["provisos"]) == (
        0,
        "sqrt(2*T*log(N))",
        ["N > 1"],
    )
    assert cli("optimise 1/x --over x --json").status == 3
    pdflatex(cli("optimise 'a/x + b*x + c*x^2' --over x --standalone").out)


@pytest.mark.parametrize(
    ("formula", "limit", "point"),
    [
        ("T^4/x + x", "x <= T^2 - 1", {"T": 3}),
        ("1/x + x/eps^2", "x <= eps - eps^5", {"eps": "1/2"}),
        ("exp(2*a)/x + x", "x <= exp(a) - b", {"a": 2, "b": 1}),
    ],
)
def test_a_limit_just_short_of_the_free_optimum_is_the_choice(formula, limit, point):
    """Each is convex, with its free optimum beyond the limit."""
    found = bc.optimise(formula, "x", where=limit).to_json()
    end = bc.evaluate(limit.removeprefix("x <= "), point)
    assert float(bc.evaluate(found["choice"], point)) == pytest.approx(float(end))


def test_a_sum_that_may_diverge_is_not_said_to_have_a_value():
    assert "wherever the formula has a value" in str(
        bc.optimise("x + a/x + sum(b^i, i, 1, oo)", "x")
    )


def test_a_negated_lower_limit_lets_the_parameter_be_negative():
    """The vertex of x^2 + a x is at -a/2."""
    assert bc.optimise("x^2 + x*a", "x", where="x >= -a").to_json()["choice"] == "-a/2"
