"""The audit's verdicts, and that it can fail.

The expected statuses are those of docs/errata.md, whose witnesses were first worked out apart from
this code.
"""

import runpy
from dataclasses import replace
from fractions import Fraction as F
from functools import partial
from pathlib import Path

import pytest

import boundcalc as bc
from boundcalc._audit.checks import Examiner
from boundcalc._audit.findings import Finding
from boundcalc._audit.instances import Instance, Span, judge
from boundcalc._audit.run import Plan, Syllabus, run
from boundcalc._formula.text import to_text
from boundcalc.finite import Family
from boundcalc.theorems import CATALOG
from boundcalc.theorems.baxter2000.checks import capacities, coins, growth, metric, sampling
from boundcalc.theorems.baxter2000.paper import BOOLEAN, REPAIRED_METRIC
from boundcalc.theorems.syllabus import SYLLABUS

PLANS = SYLLABUS.plans
BY_METRIC = {"thm2", "thm4", "lem5", "thm18", "cor19", "lem21", "lem25", "thm26", "cor27"}
OTHERWISE_FALSE = {"thm1", "thm7", "lem9", "lem11", "cor13", "thm14"}


@pytest.fixture(scope="module")
def whole():
    return bc.audit(samples=4, timeout=300)


def test_all_32_results_have_the_status_of_the_errata(whole):
    assert whole.problems == ()
    assert [int(entry.id[3:]) for entry in whole.results] == list(range(1, 33))
    expected = dict.fromkeys(BY_METRIC | OTHERWISE_FALSE, "fails")
    expected |= {"lem31": "cited", "lem32": "cited"}
    assert {e.id: e.as_printed for e in whole.results if e.as_printed != "holds"} == expected
    assert {whole[id].repaired.status for id in BY_METRIC | OTHERWISE_FALSE} == {"holds"}


def test_evidence_goes_under_its_true_name(whole):
    def having(evidence):
        return {entry.id for entry in whole.results if entry.evidence == evidence}

    assert having("proved") == {"lem17"}
    assert having("argued") == BY_METRIC - {"lem21"} | {"thm7", "cor13"}
    assert having("witness") == OTHERWISE_FALSE - {"thm7", "cor13"} | {"lem21"}
    assert having("derived") == {"thm3", "thm6", "thm8", "thm12", "thm15", "thm16", "lem23"}
    assert having("none") == {"lem31", "lem32"}
    assert all(whole[id].printed.models > 50 for id in having("tested") - {"lem22"})
    findings = [finding for entry in whole for _, finding in entry.forms]
    assert [f for f in findings if f.evidence == "none" and f.status != "cited"] == []


def test_a_derivation_names_what_it_rests_on(whole):
    assert whole["thm2"].repaired.rests_on["lem21"] == "tested"
    assert whole["thm16"].printed.rests_on["thm16.bartlett"] == "cited"
    assert "cited" in whole["thm8"].printed.grounds


def test_every_witness_is_run_against_its_repair(whole):
    for id, plan in PLANS.items():
        details = whole[id].repaired.details if plan.witnesses else ()
        assert sum("withstands the witness" in line for line in details) == len(plan.witnesses)
    assert "reads 256 >= " in " ".join(whole["thm4"].repaired.details)


def test_the_mutation_run_sorts_the_mutants(capsys):
    main = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "mutants.py"))["main"]
    # Of 1, 2 and 3 for each 2 in |(u - y)^2 - (v - y)^2| <= 2|u - v|, only the last may grow.
    assert main(["eq73", "thm16.bartlett"]) == {
        "caught": 5,
        "true": 1,
        "of a result that is only cited": 12,
    }


def test_own_bounds_stand_apart_from_the_paper(whole):
    data = whole.to_json()
    assert len(data["results"]) == 32
    assert {"eq46prime", "growth.layers"} <= {entry["id"] for entry in data["own"]}
    assert {"eq49", "eq51", "lem30.slud"} <= {entry["id"] for entry in data["steps"]}
    assert "| lem11 | fails (E2) | witness |" in whole._repr_markdown_()


def test_every_statement_of_the_paper_is_audited():
    paper = CATALOG["thm1"].source.paper
    assert {s.id for s in CATALOG if s.source and s.source.paper == paper} <= PLANS.keys()


def test_the_report_compiles(whole, pdflatex):
    assert pdflatex(whole.to_latex()).stat().st_size > 20_000


def rewritten(statement, old, new):
    """The statement with `old` replaced by `new` in its formulas, which must hold it."""
    changes = {}
    for part in ("requires", "concludes"):
        changes[part] = [
            replace(c, formula=to_text(c.tree).replace(old, new, 1))
            for c in getattr(statement, part)
        ]
    changed = replace(statement, **changes)
    assert (changed.requires, changed.concludes) != (statement.requires, statement.concludes)
    return changed


def with_change(id, change, forms):
    statement = CATALOG[id]
    if forms != "repaired":
        statement = change(statement)
    if forms != "printed" and statement.repaired:
        statement = replace(statement, repaired=change(statement.repaired))
    return CATALOG.replacing(statement)


def faults(id, catalog, **options):
    found = bc.audit(id, catalog=catalog, samples=4, timeout=300, **options)
    assert not found.passed
    assert id in found.headline
    assert all(fault.startswith(id) for fault in found.problems)
    return " ".join(found.problems)


@pytest.mark.parametrize(
    ("id", "old", "new", "forms", "named"),
    [
        ("thm2", "256", "255", "printed", "255"),
        ("thm2", "256", "255", "repaired", "255"),
        ("thm2", "256", "255", "both", "255"),
        ("thm2", "eps/32", "eps/16", "printed", "eps/16"),
        ("thm2", "eps/32", "eps/16", "both", "eps/16"),
        ("cor13", "88", "60", "printed", "60"),
        ("cor13", "88", "60", "both", "60"),
        ("thm14", "616", "500", "printed", "500"),
        ("thm14", "308", "250", "repaired", "250"),
        ("thm3", "64", "63", "printed", "63"),
        ("lem17", "nu + 2", "nu + 1", "printed", "is false at"),
        ("lem10", "floor(d_upper/n)", "d_upper", "printed", "finds 'fails'"),
        ("lem11", "+ n - 1", "+ n - 2", "repaired", "finds 'fails'"),
        ("lem5", "^n", "", "both", "finds 'fails'"),
        ("lem22", "/8", "/2", "printed", "finds 'fails'"),
        ("lem22", "/8", "/6", "printed", "finds 'fails'"),
        ("lem22", "/8", "/7", "printed", "ones above zeros"),
        ("lem22", "2*exp", "exp", "printed", "finds 'fails'"),
        ("lem20", "2*Pr_ghost", "Pr_ghost", "printed", "all subsets of a set"),
        ("lem30", "1/4", "1/2", "printed", "breaks"),
        ("own.gap", "2*n", "3*n", "printed", "breaks"),
        ("own.relative", " + 1 + ", " + ", "printed", "breaks"),
        ("lem24", "Pr_sample(alpha)", "Pr_sample(2*alpha)", "printed", "finds 'fails'"),
        ("lem28", "*C_G(eps2)", "", "printed", "finds 'fails'"),
        ("lem29", "C_prod(eps)", "C_prod(eps)/2", "printed", "finds 'fails'"),
        ("lem30", "1/4", "2/3", "printed", "finds 'fails'"),
        ("eq46prime", "/8", "/7", "printed", "breaks"),
        ("growth.layers", "*(e*m/(k + 1))^(n*(k + 1))", "", "printed", "breaks"),
    ],
)
def test_a_changed_constant_is_caught_and_named(id, old, new, forms, named):
    assert named in faults(id, with_change(id, partial(rewritten, old=old, new=new), forms))


@pytest.mark.parametrize(
    ("id", "dropped", "forms", "named"),
    [
        ("lem9", {"assumes": []}, "repaired", "reads 2 <= 1.84726"),
        ("lem9", {"guards": []}, "printed", "lost a side condition"),
        ("thm1", {"assumes": []}, "repaired", "the worst gap is always 6/7"),
        ("thm7", {"assumes": []}, "repaired", "At eps = 100"),
        ("thm7", {"hypotheses": []}, "repaired", "triangle wave"),
        ("eq51", {"assumes": []}, "repaired", "finds 'fails'"),
        ("lem17", {"assumes": ["r <= s"]}, "printed", "is false at"),
        ("lem20", {"assumes": []}, "printed", "m = 1"),
        ("lem21", {"assumes": []}, "both", "Pr_swap"),
        ("thm18", {"assumes": []}, "both", "alpha^2"),
        ("thm12", {"hypotheses": []}, "printed", "lacks: the hypotheses are Boolean"),
        ("thm12", {"hypotheses": [BOOLEAN]}, "printed", "thm18 assumes that the class of n-tuples"),
        ("thm16", {"assumes": ["l >= k", "k <= d"]}, "printed", "d >= 3"),
    ],
)
def test_a_dropped_side_condition_is_caught_and_named(id, dropped, forms, named):
    assert named in faults(id, with_change(id, partial(replace, **dropped), forms))


@pytest.mark.parametrize("id", ["thm4", "lem5", "lem21"])
def test_a_repair_without_the_new_metric_is_refuted(id):
    def printed_metric(statement):
        kept = [line for line in statement.hypotheses if line != REPAIRED_METRIC]
        return replace(statement, hypotheses=kept)

    assert f"{id} (repaired): the catalog records 'holds', but the audit finds 'fails'" in faults(
        id, with_change(id, printed_metric, "repaired")
    )


@pytest.mark.parametrize(
    ("id", "recorded", "found"), [("lem11", "holds", "fails"), ("lem10", "fails", "holds")]
)
def test_the_verdict_is_not_read_from_the_catalog(id, recorded, found):
    catalog = CATALOG.replacing(replace(CATALOG[id], status=recorded))
    entry = bc.audit(id, catalog=catalog, samples=0)[id]
    assert (entry.recorded, entry.as_printed) == (recorded, found)
    assert f"records '{recorded}', but the audit finds '{found}'" in entry.faults[0]


@pytest.mark.parametrize(
    ("id", "spoilt"),
    [
        ("lem11", partial(growth.unequal_rows, m=5)),
        ("lem9", partial(growth.too_few_points, points=1)),
        ("thm1", partial(growth.one_example, delta=F(2, 3))),
        ("cor13", partial(growth.marked_sample, points=1000)),
        ("cor13", partial(growth.marked_sample, size=730, n=731)),
        ("thm14", partial(coins.majority_vote, m=3801)),
        ("thm14", partial(coins.majority_vote, delta=F(18, 10**9))),
        ("lem21", partial(sampling.opposite_rows, centre=F(1, 4))),
        ("thm7", partial(capacities.large_radius, eps=2)),
        ("thm4", partial(metric.memorised_labels, points=300)),
        ("thm4", partial(metric.memorised_labels, m=255)),
        ("thm2", partial(metric.memorised_noise, n=10_000)),
        ("lem5", partial(capacities.three_indicators, eps=F(1, 5))),
    ],
)
def test_a_spoilt_witness_is_caught_and_named(id, spoilt):
    plan = Plan([], [replace(PLANS[id].witnesses[0], build=spoilt)])
    entry = run(Examiner(CATALOG), Syllabus({id: plan}), [id])[id]
    assert (entry.as_printed, entry.evidence) == ("holds", "none")
    name = spoilt.func.__name__.replace("_", " ")
    assert f"{id}: the witness '{name}' does not refute it" in entry.faults


def test_a_result_derived_from_a_false_one_is_named():
    catalog = with_change(
        "lem10", partial(rewritten, old="floor(d_upper/n)", new="d_upper"), "both"
    )
    derived = Plan([lambda *_: Finding("holds", "derived", derived_from=("lem10",))])
    plans = {"lem10": PLANS["lem10"], "thm16": derived}
    found = run(Examiner(catalog, samples=0), Syllabus(plans))
    assert found["thm16"].faults == ("thm16: it rests on lem10, which fails",)


def test_a_bracket_refutes_only_from_both_ends():
    def judged(C_1, C_n):
        return judge(CATALOG["lem5"], Instance("", {"n": 2, "eps": 1, "C_1": C_1, "C_n": C_n}))

    assert judged(3, Span(1, 2)) == "fails"
    assert judged(3, Span(2, 3)) == judged(Span(2, 3), 2) == "open"
    assert judged(Span(2, 3), Span(3, 4)) == "holds"


def test_your_own_family_is_tested(tmp_path):
    sets = Family([[[0, 0, 0], [1, 0, 0]], [[0, 1, 1]]])
    sets.save(tmp_path / "mine.json")
    losses, huge = Family([[[0.5, 0.25]]]), Family([[[1] * 2500, [0] * 2500]])
    found = bc.audit("lem9", families=[tmp_path / "mine.json", losses, huge], samples=0)
    assert found.passed
    assert found["lem9"].repaired.details[-3:] == (
        "Your family 1 passes 4 cases.",
        "Your family 2 gives no case of this test.",
        "Your family 3 is too large for this test.",
    )
    assert "Your family 1 passes 2 cases." in str(
        bc.audit("lem5", families=losses, samples=0)["lem5"]
    )
    two_points = Family([[[0, 0], [0, 1], [1, 0], [1, 1]]])
    assert "Your family 1 is a counterexample" in str(bc.audit("lem9", families=two_points)["lem9"])


@pytest.mark.parametrize(
    ("name", "repaired", "verdict", "says"),
    [
        ("Lemma 17", False, "proved", "replayed"),
        ("lem11", False, "refuted", "299 <= 266.006"),
        ("thm2", False, "refuted", "written argument"),
        ("lem11", True, "unknown", "tested on"),
        ("lem10", True, "unknown", "tested on"),
        ("thm3", False, "unknown", "derived from thm4"),
        ("lem31", False, "unknown", "not checked"),
        ("baxter1996.thm1", False, "unknown", "E10"),
    ],
)
def test_only_a_proof_is_called_proved(name, repaired, verdict, says):
    result = bc.check(name, repaired=repaired)
    assert result.verdict == result.to_json()["verdict"] == verdict
    assert bool(result) == (verdict == "proved")
    assert says in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"results": "lem111"}, "no result named"),
        ({"results": CATALOG}, "catalog="),
        ({"families": [[[0, 1]]]}, "Family objects"),
        ({"samples": -1}, "whole number"),
        ({"seed": 0.5}, "whole number"),
        ({"timeout": 0}, "positive"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(bc.InputError, match=message):
        bc.audit(**options)


def test_a_result_without_a_check_is_reported_as_unchecked():
    found = bc.audit("baxter1996.thm1")
    assert found.headline == "The audit has no check for baxter1996.thm1."
    assert "Erratum E10" in found.to_text(True)
    (entry,) = found.to_json()["steps"]
    assert (entry["as_printed"], entry["evidence"]) == ("cited", "none")
