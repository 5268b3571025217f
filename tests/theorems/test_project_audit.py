"""The audit of a user's bounds. The true ones are textbook results, and the others spoil them."""

import json
import math
from pathlib import Path

import pytest

import boundcalc as bc

LIKELY = "with probability at least 1 - delta"
TWO_SIDED = {"sense": LIKELY, "concludes": "abs(p - p_hat) <= eps"}
UNIFORM = {"sense": LIKELY + ", for all h", "concludes": "er_P <= emp_z + eps"}
DECLARED = """
[variables.size]
whole = true
[variables.q]
range = "[0, 1]"
[variables.p]
range = "(0, 1)"
[variables.N]
whole = true
[variables.Pi]
parameters = ["n", "m"]
"""


@pytest.fixture
def audited(tmp_path):
    def audit(**fields):
        lines = "\n".join(f"{key} = {json.dumps(value)}" for key, value in fields.items())
        path = tmp_path / "boundcalc.toml"
        path.write_text(
            f'format = "boundcalc-project"\nversion = 1\n{DECLARED}[bounds.mine]\n{lines}'
        )
        return bc.load_project(path).audit(samples=2, timeout=100)

    return audit


@pytest.mark.parametrize(
    "fields",
    [
        {"requires": "m >= log(2/delta)/(2*eps^2)", **TWO_SIDED},
        {"requires": "N >= 1/(4*delta*eps^2)", **TWO_SIDED},
        {"sense": LIKELY, "concludes": "mu <= mean + sqrt(log(1/delta)/(2*m))"},
        {"sense": "with probability at least 1 - 2*exp(-2*m*t^2)", "concludes": "abs(X - mu) <= t"},
        {"sense": LIKELY, "concludes": "kl(q, p) <= log(2/delta)/m"},
        {"requires": "m >= log(size/delta)/(2*eps^2)", **UNIFORM},
        {"concludes": "Pi_H <= (m + 1)^d"},
    ],
)
def test_a_true_bound_passes_its_finite_models(audited, fields):
    found = audited(**fields)
    assert found.problems == ()
    (entry,) = found.results
    assert (entry.as_printed, entry.evidence) == ("holds", "tested")
    assert "Domain: " in str(entry)


@pytest.mark.parametrize(
    ("fields", "model"),
    [
        ({"requires": "m >= log(2/delta)/(3*eps^2)", **TWO_SIDED}, "tosses of a coin"),
        ({"requires": "m >= log(2/delta)/(2*eps)", **TWO_SIDED}, "tosses of a coin"),
        ({"sense": LIKELY, "concludes": "mu <= mean + sqrt(log(1/delta)/(4*m))"}, "tosses"),
        (
            {"sense": "with probability at least 1 - exp(-3*m*t^2)", "concludes": "X - mu <= t"},
            "coin",
        ),
        ({"requires": "m >= (log(log(e*size)) + log(1/delta))/(2*eps^2)", **UNIFORM}, "labellings"),
        ({"requires": "m >= (d + log(1/delta))/(2*n*eps^2)", **UNIFORM}, "labellings"),
        ({"concludes": "Pi_H <= m^d"}, "patterns on m points"),
        ({"concludes": "Pi(n, m) <= (m + 1)^d_H"}, "growth function"),
    ],
)
def test_a_false_bound_gets_a_counterexample(audited, fields, model):
    found = audited(**fields)
    assert (found["mine"].as_printed, found["mine"].evidence) == ("fails", "witness")
    assert found.faults[0].startswith("mine: it is false. Read ")
    assert model in found.faults[0]


def test_hypotheses_in_words_may_exclude_a_counterexample(audited):
    found = audited(
        requires="m >= log(2/delta)/(8*eps^2)", hypotheses="the values lie in [0, 1/2]", **TWO_SIDED
    )
    assert (found.faults, found["mine"].as_printed) == ((), "cited")
    assert "unless its hypotheses in words exclude this model" in found.unsettled[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"requires": "m >= sigma^2*log(2/delta)/(8*eps^2)", **TWO_SIDED},
        {"requires": "m >= log(size/delta)/eps", "sense": LIKELY, "concludes": "er_P <= eps"},
        {"requires": "m >= log(1/delta)/eps", "sense": LIKELY, "concludes": "er_P <= eps"},
        {"sense": LIKELY, "concludes": "abs(S) <= sigma*sqrt(2*m*log(2/delta))"},
        {"concludes": "regret <= sqrt(T*log(N))"},
        {"requires": "m >= 100*d"},
    ],
)
def test_a_bound_of_another_form_is_not_judged(audited, fields):
    found = audited(**fields)
    assert found.passed
    assert (found["mine"].as_printed, found["mine"].evidence) == ("cited", "none")


def test_a_bound_that_is_only_arithmetic_is_proved(audited):
    assert audited(assumes="x > 0", concludes="log(x) <= x - 1")["mine"].evidence == "proved"


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"requires": "eps >= sqrt(d*log(m/d)/m)"}, "has no value at"),
        ({"requires": "m >= 1/(1 - eps)"}, "has no value at eps = 1"),
        ({"requires": "m >= 1/eps", "assumes": ["eps > 1", "eps < 1/2"]}, "no values meet"),
        ({"requires": "m >= log(1/(1 - delta))/eps^2"}, "not with delta_new for delta"),
        ({"requires": "eps >= d*log(m)/m"}, "not with m_new for m"),
    ],
)
def test_a_gap_in_the_domain_or_a_wrong_direction_is_named(audited, fields, fault):
    assert fault in " ".join(audited(**fields).faults)


def test_a_side_condition_mends_the_domain(audited):
    found = audited(requires="eps >= sqrt(d*log(e*m/d)/m)", assumes="m >= d")
    assert found.passed
    assert "Domain: proved" in str(found["mine"])


def test_the_command(audited, cli, tmp_path):
    audited(requires="m >= log(2/delta)/(3*eps^2)", **TWO_SIDED)
    run = cli(["audit", "--project", tmp_path, "--json"])
    assert (run.status, [entry["id"] for entry in run.json["results"]]) == (1, ["mine"])
    assert cli(["audit", "lem31", "--project", tmp_path]).status == 0
    (tmp_path / "boundcalc.toml").write_text('format = "boundcalc-project"\nversion = 1\n')
    assert "no bounds to audit" in cli(["audit", "--project", tmp_path]).err


HOEFFDING = Path(__file__).parents[2] / "examples" / "hoeffding" / "boundcalc.toml"


def test_a_second_papers_chain_is_declarations_alone():
    project = bc.load_project(HOEFFDING)
    found = project.audit(timeout=100)
    assert found.problems == ()
    assert {entry.id: entry.printed.derived_from for entry in found} == {
        "convexity": (),
        "markov": (),
        "lemma": ("convexity",),
        "tail": ("markov", "lemma"),
        "finite_class": ("tail",),
    }
    size = bc.solve("finite_class", "m", size=1000, eps=0.1, delta=0.05, catalog=project.catalog)
    assert size["m"] == math.ceil(50 * math.log(20_000))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("finite_class", "/(2*eps^2)", "/(2.01*eps^2)"), ("lemma", "s^2/8", "s^2/9")],
)
def test_a_derivation_that_does_not_go_through_is_a_fault(tmp_path, name, old, new):
    path = tmp_path / "boundcalc.toml"
    path.write_text(HOEFFDING.read_text().replace(old, new))
    (fault,) = bc.load_project(path).audit(timeout=100)[name].faults
    assert fault.startswith(f"{name}: its derivation does not reach it")
