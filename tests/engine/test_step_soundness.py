"""Chains that reach something false from a true premise. Each says why it is false, by hand."""

import pytest

import boundcalc as bc
from boundcalc import steps
from boundcalc.errors import InputError

REAL = "(-inf, inf)"
TAIL = "with probability at least 1 - exp(-2*m*t^2)"
LIKELY = "with probability at least 1 - delta"


def statement(concludes=(), sense="", **parts):
    return bc.Statement("mine", concludes=concludes, sense=sense, **parts)


def premise(*given, **parts):
    return steps.start(statement(*given, **parts))


def test_a_claim_that_is_proved_later_does_not_hide_its_own_refutation():
    """x = 1 meets the new requirement, and not the new conclusion."""
    bound = premise(["x^2 >= 4"], requires=["x >= 2"])
    assert steps.weaken(bound, requires="x >= 1", concludes="x >= 2").status == "refuted"


def test_a_letter_keeps_its_range_beside_a_bound_that_does_not_use_it():
    """At x = -1 the sum is -2."""
    other = steps.inequality("y^2 >= 0", declare=[bc.Variable(v, range=REAL) for v in "xy"])
    both = steps.union_bound(steps.inequality("x + 1/x >= 2"), other)
    assert steps.specialise(both, {"x": "-1"}).status == "refuted"


def test_a_condition_is_not_dropped_where_it_has_no_value():
    """At x = 1/2 neither it nor its opposite holds."""
    bound = steps.inequality("x > 1", where="log(x - 1) > 0")
    assert steps.discharge(bound, "log(x - 1) > 0").status == "refuted"


def test_a_value_for_a_variable_with_no_range_must_exist():
    bound = steps.inequality("exp(x) >= 1 + x", declare=[bc.Variable("x", range=REAL)])
    assert steps.substitute(bound, {"x": "log(y - 1)"}).status == "refuted"
    assert steps.substitute(bound, {"x": "log(y - 1)"}, where="y > 1").status == "proved"


def test_a_quantity_at_a_replaced_argument_is_not_the_quantity():
    """d_H = floor(100/n) meets the premise, and breaks the target at n = 1."""
    notation = [steps.start("thm14").variables["d_H"]]
    moved = steps.substitute(premise(["d_H <= 100/n"], notation=notation), {"n": "100*n"})
    with pytest.raises(InputError, match="d_H changes with n"):
        steps.compare(moved, statement(["d_H <= 1/n"], notation=notation))
    with pytest.raises(InputError, match="d_H changes with n"):
        steps.bound_term(premise(["y <= d_H"], notation=notation), moved)


@pytest.mark.parametrize(
    ("values", "because"), [({"n": "2*n"}, "Two copies."), ({"n": "2*n", "d_H": "2*d_H"}, "")]
)
def test_no_family_may_fill_in_a_quantity_at_a_replaced_argument(values, because):
    """A family gives d_H at n, where the bound has it at 2 n."""
    notation = [steps.start("thm14").variables["d_H"]]
    bound = premise(["y <= 1"], requires=["m >= d_H/n"], notation=notation)
    with pytest.raises(InputError, match="d_H changes with n"):
        steps.substitute(bound, values, because=because).as_statement()


@pytest.mark.parametrize("sense", ["w.p. at least 1 - delta", "in expectation"])
def test_what_holds_by_chance_or_on_average_does_not_hold_always(sense):
    bound = premise(["gap <= 1/m"], sense)
    assert steps.compare(bound, statement(["gap <= 1/m"])).verdict == "fails"
    assert steps.compare(bound, statement(["gap <= 2/m"], sense)).verdict == "derived"


def test_words_that_algebra_leaves_in_force_are_kept():
    assert premise(["gap <= 1/m"], "in expectation").as_statement().sense == "in expectation"
    assert steps.start("thm14").as_statement().sense.startswith("for every learner there are")
    with pytest.raises(InputError, match="cannot read the probability"):
        premise(["gap <= 1/m"], "w.h.p.")


def test_the_chance_is_compared_though_the_conclusion_is_in_words():
    half = premise([], "with probability at least 1/2", requires=["m >= d/eps"])
    assert steps.compare(half, statement([], LIKELY, requires=["m >= d/eps"])).verdict == "fails"


@pytest.mark.parametrize(
    ("values", "where"),
    [
        ({"t": "emp_z", "emp_z": "emp_z"}, ()),
        ({"t": "v_hat"}, ()),
        ({}, "t == emp_z"),
        ({"emp_z": "emp_z/2"}, ()),
        ({"emp_z": "0"}, ()),
    ],
)
def test_no_spelling_ties_a_parameter_to_the_sample(values, where):
    bound = premise(["er <= emp_z + t/8 + log(1/delta)/(m*t)"], LIKELY)
    assert steps.specialise(bound, values, where=where).status == "refuted"


def test_what_is_random_stays_so_under_another_name():
    notation = [bc.Variable("U", random=True)]
    bound = premise(["er <= t*U + log(1/delta)/(m*t)"], LIKELY, notation=notation)
    renamed = steps.substitute(bound, {"U": "Q"})
    assert renamed.status == "proved"
    assert steps.optimise(renamed, "t").status == "refuted"


def test_a_count_may_be_what_is_random():
    """Hoeffding's bound on k heads. The bias p may set the radius, and k may not."""
    bound = premise(["k <= m*p + m*t"], TAIL)
    assert steps.substitute(bound, {"t": "p/2"}).status == "proved"
    assert "takes k to be fixed" in str(steps.substitute(bound, {"t": "(k + 1)/m"}))


RADIUS = "sqrt(log(1/delta)/(2*m))"


@pytest.mark.parametrize(
    ("concludes", "values"),
    [
        ([f"er <= emp_z + {RADIUS}"], {"er": 0.4, "emp_z": 0.3}),
        ([f"er - emp_z <= {RADIUS}"], {"er": 0.4, "emp_z": 0.3}),
        ([f"acc >= 1 - {RADIUS}"], {"acc": 0.9}),
        ([f"a <= {RADIUS}", f"b <= {RADIUS}"], {"a": 0.1, "b": 0.2}),
    ],
)
def test_every_spelling_of_a_guarantee_gives_one_sample_size(concludes, values):
    """50 log(20) is 149.8."""
    assert bc.solve(statement(concludes, LIKELY), "m", values, delta=0.05)["m"] == 150


def test_a_confidence_limit_is_solved_as_it_stands():
    """0.3 - sqrt(log(20)/2000) is 0.26130."""
    bound = statement([f"emp_z <= er + {RADIUS}"], LIKELY)
    found = bc.solve(bound, "er", emp_z=0.3, m=1000, delta=0.05)
    assert "er ≥ 0.26129" in str(found)
