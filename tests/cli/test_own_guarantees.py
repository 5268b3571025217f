"""A user's bounds that only conclude: steps on them, solving them, and their audit.

Figures and verdicts are worked out by hand, as each test says.
"""

import math
import re
from fractions import Fraction

import pytest

HEAD = """
format = "boundcalc-project"
version = 1

[variables]
m = { whole = true }
N = { whole = true }
spread = { random = true }
"""
LIKELY = "with probability at least 1 - delta"
TAIL = "with probability at least 1 - exp(-2*m*eps^2)"
FOR_ALL = LIKELY + ", for every hypothesis"


@pytest.fixture
def run(cli, tmp_path):
    def command(words, steps=None, **bound):
        lines = ["[bounds.mine]", *(f'{key} = "{text}"' for key, text in bound.items())]
        lines += ["[derivations.made]", 'start = "mine"', f"steps = [{steps}]"] if steps else []
        path = tmp_path / "boundcalc.toml"
        path.write_text(HEAD + "\n".join(lines), encoding="utf-8")
        return cli([*words.split(), "--project", path])

    return command


def tuned(letter):
    return f"er_P <= lam*{letter} + log(1/delta)/(lam*m)"


OPTIMISE = '{ step = "optimise", name = "lam" }'


@pytest.mark.parametrize(
    ("concludes", "sense", "steps", "culprit"),
    [
        (tuned("emp_z"), LIKELY, OPTIMISE, "emp_z"),
        (tuned("v_hat"), LIKELY, OPTIMISE, "v_hat"),
        (tuned("spread"), LIKELY, OPTIMISE, "spread"),
        (tuned("emp_z"), LIKELY, '{ step = "substitute", values = { lam = "emp_z" } }', "emp_z"),
        ("gap <= eps", TAIL, '{ step = "substitute", values = { eps = "gap/2" } }', "gap"),
        ("er_P <= emp_z + eps", TAIL, '{ step = "union_over", count = "1 + emp_z" }', "emp_z"),
    ],
)
def test_a_parameter_cannot_be_tuned_on_the_sample(run, concludes, sense, steps, culprit):
    done = run("derive made", steps, concludes=concludes, sense=sense)
    assert done.status == 1
    assert f"{culprit} depends on the sample" in done.out


def test_a_letter_that_is_taken_to_be_fixed_is_named(run):
    done = run("derive made", OPTIMISE, concludes=tuned("V"), sense=LIKELY)
    assert done.status == 0
    assert "It takes V to be fixed before the sample is drawn." in done.out


def test_a_bound_that_always_holds_may_be_tuned_on_anything(run):
    assert run("derive made", OPTIMISE, concludes=tuned("emp_z")).status == 0


@pytest.mark.parametrize(
    ("value", "bound", "words"),
    [
        ("1", {"concludes": "R <= s + 1/(s - 1)"}, "it has a value"),
        ("2/c", {"concludes": "R <= s", "assumes": "s < 1/c"}, "no values meet"),
    ],
)
def test_a_substitution_that_leaves_no_meaning_fails(run, value, bound, words):
    done = run("derive made", f'{{ step = "substitute", values = {{ s = "{value}" }} }}', **bound)
    assert done.status == 1
    assert words in done.out


def test_the_sub_gamma_chernoff_bound_is_optimised_within_its_range(run):
    sense = "with probability at least 1 - exp(m*v*lam^2/(2*(1 - c*lam)) - m*lam*eps)"
    done = run("derive made", OPTIMISE, assumes="lam < 1/c", concludes="gap <= eps", sense=sense)
    assert done.status == 0
    assert "Optimise" in done.out


def test_a_guarantee_is_solved_for_what_makes_it_good_enough(run):
    """Massart's sqrt(2 log(100)/m) is at most 1/10 from m = 200 log(100) on."""
    least = math.ceil(200 * math.log(100))
    bound = {"concludes": "R <= log(N)/(lam*m) + lam/2"}
    assert run("solve made --for m N=100 R=0.1", OPTIMISE, **bound).out.startswith(f"m = {least}")
    assert f" {least}" in run("table made --for m --vary N=100 R=0.1", OPTIMISE, **bound).out
    likely = {"concludes": "gap <= sqrt(2*log(1/delta)/m)", "sense": LIKELY}
    assert run("solve mine --for m delta=0.01 gap=0.1", **likely).out.startswith(f"m = {least}")
    assert run("solve mine --for gap delta=0.01 m=922", **likely).out.startswith("gap = 0.09994")


def test_a_bound_for_one_task_is_a_route_at_one_task(run):
    """log(100/0.05)/(2/100) is 380.04."""
    bound = {"requires": "m >= log(N/delta)/(2*eps^2)", "concludes": "er_P <= emp_z + eps"}
    assert run("plan n=1 N=100 eps=0.1 delta=0.05", **bound).out.startswith("m = 381")
    assert run("plan n=2 N=100 eps=0.1 delta=0.05", **bound).status == 2


@pytest.mark.parametrize(
    ("bound", "words"),
    [
        ({"concludes": "gap <= eps", "sense": TAIL.replace("2)", "2/(N - 1))")}, "has no value"),
        ({"concludes": "gap <= sqrt(log(1/(1 - delta))/m)", "sense": LIKELY}, "not monotone"),
        ({"requires": "m >= log(2/delta)/(2*eps^2)", "sense": FOR_ALL}, "in any class"),
        ({"requires": "m >= log(N/delta)/eps", "sense": LIKELY}, "N as its class's size"),
    ],
)
def test_the_audit_finds_a_fault(run, bound, words):
    done = run("audit", **{"concludes": "er_P <= emp_z + eps", **bound})
    assert done.status == 1
    assert words in done.out
    for larger, smaller in re.findall(r"at least (\S+) > (\S+)\.", done.out):
        assert Fraction(larger) > Fraction(smaller)


@pytest.mark.parametrize(
    "bound",
    [
        {"concludes": "gap <= eps", "sense": TAIL},
        {"concludes": "total <= sqrt(m*log(1/delta)/2)", "sense": LIKELY},
        {"requires": "m >= log(N/delta)/(2*eps^2)", "sense": FOR_ALL},
    ],
)
def test_the_audit_passes_forms_of_hoeffdings_inequality(run, bound):
    assert run("audit", **{"concludes": "er_P <= emp_z + eps", **bound}).status == 0


def test_a_step_that_cannot_be_taken_does_not_end_the_audit(run):
    done = run("audit", '{ step = "optimise", name = "eps" }', concludes="gap <= eps", sense=TAIL)
    assert done.status == 1
    assert "found no best eps" in done.out
    assert "\nmine\n" in done.out
