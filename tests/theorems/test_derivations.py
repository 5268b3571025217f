"""Replays of Baxter 2000. Constants are the paper's, or are recomputed here in floating point."""

import math
from dataclasses import replace

import pytest

import boundcalc as bc
from boundcalc._document import latex_page
from boundcalc._formula import text as printer
from boundcalc._formula.reading import read
from boundcalc.theorems import CATALOG
from boundcalc.theorems.baxter2000.derivations import IDS, replay

# Errata E2, E3, E4 and E8: the printed step, and the condition that it cannot meet.
BROKEN = {
    "lem11": "D <= n*d_H",
    "eq49": "2*m >= d_H",
    "cor13": "d_H >= 1",
    "eq51": "m >= k + 1",
    "eq52": "m >= k + 1",
    "eq85": "er_P > opt_P + eps",
    "thm14": "print has 1 where the derivation gives 1/2",
}


def to_text(view):
    return printer.to_text(read(view))


def constants(id, repaired=False):
    found = replay(id, CATALOG, repaired).constants
    return [(to_text(constant.printed), constant.value) for constant in found]


def changed(id, part, old, new, repaired=False):
    """The catalog with one piece of text changed in one statement."""
    statement = CATALOG[id].repaired if repaired else CATALOG[id]
    texts = [to_text(getattr(item, "formula", item)) for item in getattr(statement, part)]
    assert any(old in text for text in texts)
    altered = replace(statement, **{part: [text.replace(old, new) for text in texts]})
    return CATALOG.replacing(replace(CATALOG[id], repaired=altered) if repaired else altered)


@pytest.mark.parametrize("id", IDS)
def test_the_repaired_chain_goes_through(id):
    derivation = replay(id, CATALOG, repaired=True)
    assert derivation.problems == ()
    assert derivation.verdict == "derived"
    assert all(premise.status != "fails" for premise in derivation.premises)


@pytest.mark.parametrize("id", IDS)
def test_the_printed_steps_go_through_except_at_the_errata(id):
    derivation = replay(id, CATALOG)
    if id in BROKEN:
        assert derivation.verdict == "fails"
        assert any(BROKEN[id] in problem for problem in derivation.problems)
    else:
        assert derivation.problems == ()


def test_each_result_comes_after_its_premises():
    for place, id in enumerate(IDS):
        assert not {p.id for p in replay(id, CATALOG, True).premises} & {*IDS[place:]}


def test_theorem_2_finds_nu_and_its_constants():
    derivation = replay("thm2", CATALOG)
    assert any("nu = 2 maximises" in step.title for step in derivation.steps)
    assert sorted(c.value for c in derivation.constants) == [8, 32, 64, 256]
    assert all(constant.is_exact for constant in derivation.constants)
    assert derivation.arguments == ()


def test_nu_is_found_and_not_assumed():
    # With nu + 3 in Lemma 17, nu/(nu + 3)^2 peaks at 3, and 32*12 takes the place of 256.
    lemma = CATALOG["lem17"]
    lines = [
        replace(c, formula=to_text(c.formula).replace("nu + 2", "nu + 3")) for c in lemma.concludes
    ]
    derivation = replay("thm2", CATALOG.replacing(replace(lemma, concludes=lines)))
    assert any("nu = 3 maximises" in step.title for step in derivation.steps)
    assert "print has 256 where the derivation gives 384" in derivation.problems


def test_corollary_13_reaches_88_and_22():
    found = dict(constants("cor13"))
    assert found["88"] == pytest.approx(64 * (1 + 1 / math.e))
    assert found["22"] == pytest.approx(math.sqrt(128 * (math.e + 1)))
    assert replay("cor13", CATALOG).constants[0].slack == pytest.approx(88 / 87.5443 - 1, rel=1e-3)


def test_theorem_14_reaches_220_and_616():
    grid = (4 + step / 10_000 for step in range(1, 100_000))
    least, a = min((a**2 / math.log(a**2 / (8 * (a - 2))), a) for a in grid)
    found = dict(constants("eq84"))
    assert (found["220"], found["9"]) == pytest.approx((least, a))
    assert [v for name, v in constants("thm14") if name == "616"] == pytest.approx(
        [2 * 220 * 7 / 5, 2 * least * 7 / 5]
    )
    assert ("308", 220 * 7 / 5) in constants("thm14", repaired=True)


def test_theorem_15_has_slack_inside_its_logarithm():
    assert dict(constants("thm15"))["2*e"] == pytest.approx(2 / math.log(2))


@pytest.mark.parametrize(
    ("id", "change", "named"),
    [
        ("thm2", ("thm2", "requires", "256", "255"), "255 where the derivation gives 256"),
        ("thm2", ("thm2", "requires", "eps/32", "eps/16"), "16 where the derivation gives 32"),
        ("thm2", ("thm26", "requires", "32/", "33/"), "256 where the derivation gives 264"),
        ("thm4", ("thm4", "requires", "16/eps^2", "0"), "m >= 16/eps^2"),
        ("thm18", ("thm18", "assumes", "2/(alpha^2*nu)", "1"), "m >= 2/(alpha^2*nu)"),
        ("thm18", ("lem22", "concludes", "n/8", "n/9"), "8 where the derivation gives 9"),
        ("thm18", ("lem21", "assumes", "/8", "/16"), "8 where the derivation gives 16"),
        ("thm18", ("lem20", "concludes", "alpha/2", "alpha/3"), "does not apply"),
        ("thm12", ("thm12", "requires", "64", "63"), "63 where the derivation gives 64"),
        ("cor13", ("cor13", "requires", "88", "60"), "60 where the derivation gives 87.544"),
        ("cor13", ("cor13", "requires", "22", "21"), "21 where the derivation gives 21.816"),
        ("eq84", ("eq84", "requires", "220", "219"), "219 where the derivation gives 219.29"),
        ("thm14", ("thm14", "requires", "616", "500"), "500 where the derivation gives 616"),
        ("thm3", ("thm3", "concludes", "+ eps", "+ eps/2"), "er_P <= emp_z + eps/2"),
        ("thm16", ("thm16", "assumes", "d >= 3", "d >= 1"), "d >= 3"),
    ],
)
def test_one_change_is_caught_and_named(id, change, named):
    derivation = replay(id, changed(*change))
    assert derivation.verdict == "fails"
    assert any(named in problem for problem in derivation.problems), derivation.problems


def test_only_the_constant_on_the_wrong_side_is_blamed():
    culprits = replay("cor13", changed("cor13", "requires", "88", "60")).culprits
    assert [constant.printed for constant in culprits] == [60]
    assert replay("thm2", changed("thm2", "requires", "256", "300")).verdict == "derived"


def test_a_changed_repair_or_confidence_is_caught():
    catalog = changed("thm14", "requires", "308", "250", repaired=True)
    assert "print has 250 where the derivation gives 308" in replay("thm14", catalog, True).problems
    bolder = replace(CATALOG["thm4"], sense="with probability at least 1 - delta/2")
    assert "the probability" in replay("thm4", CATALOG.replacing(bolder)).problems[0]


def test_a_changed_order_is_not_proved():
    catalog = changed("thm8", "orders", "W/n", "W/n^2")
    assert replay("thm8", catalog).verdict == "unproved"


def test_arguments_and_doubtful_premises_are_named():
    assert [step.title for step in replay("thm12", CATALOG).arguments][1] == "Lower the floor on m"
    assert "Lemma 21 is false as printed" in str(replay("thm18", CATALOG))
    assert "is cited, and was not checked" in str(replay("thm16", CATALOG))


def test_the_graph_leads_from_theorem_2_back_to_the_lemmas():
    graph = bc.derive("Theorem 2").graph
    assert graph["thm2"] == ["thm26", "lem17"]
    assert graph["cor19"] == ["thm18"]
    assert graph["thm18"] == ["lem20", "lem21", "lem22"]


def test_every_derivation_compiles_with_no_overfull_box(pdflatex):
    found = [replay(id, CATALOG, repaired) for id in IDS for repaired in (False, True)]
    pdflatex(latex_page("\n\n".join(d.to_latex() for d in [*found, bc.derive("thm8")])))
