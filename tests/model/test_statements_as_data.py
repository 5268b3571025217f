"""A statement holds trees, shows SymPy, and survives being copied."""

import copy
import pickle
from dataclasses import replace

import pytest
import sympy

import boundcalc as bc
from boundcalc import errors
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._model import Hypothesis, Sense
from boundcalc._model.binding import bind
from boundcalc.theorems import CATALOG

COPIES = [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]


@pytest.mark.parametrize("copied", COPIES)
@pytest.mark.parametrize(
    # Floating point takes 2^33 + 1 for 2^33, and cancelling the root forgets that m >= 5.
    ("requires", "least"),
    [("m >= ceil(log2(2^33 + 1))", 34), ("sqrt(m - 5)^2 >= -10", 5)],
)
def test_a_copy_is_not_evaluated(copied, requires, least):
    statement = bc.Statement("mine", requires=requires)
    assert statement.requires[0].formula.has(sympy.Symbol("m"))
    assert bc.solve(copied(statement), "m")["m"] == least


@pytest.mark.parametrize("copied", COPIES)
def test_the_whole_catalog_can_be_copied(copied):
    before = [(statement.to_json(), statement.chance) for statement in CATALOG]
    assert [(statement.to_json(), statement.chance) for statement in copied(CATALOG)] == before


def test_replace_keeps_every_tree():
    for statement in CATALOG:
        again = replace(statement, title="another")
        for field in ("assumed", "guarded", "requires", "concludes", "definitions", "chance"):
            assert getattr(again, field) == getattr(statement, field), (statement.id, field)


def test_callers_see_sympy():
    m, d = sympy.symbols("m d")
    assert CATALOG["lem9"].guards == (m >= d,)
    assert CATALOG["lem9"].repaired.assumes == (m >= d,)
    assert bc.Statement("mine", requires=m >= 2 * d).requires[0].bound == 2 * d
    mine = bc.Family("mine", definitions=[bc.Definition("W", "d^2", "d > 1")])
    assert (mine.definitions[0].formula, mine.definitions[0].assumes) == (d**2, (d > 1,))


def test_a_chance_is_read_once_and_a_hypothesis_is_known_by_its_key():
    def chance(sense):
        return bc.Statement("mine", sense=sense).chance

    assert chance("with probability at least 1 - 2*delta, for all h") == read("1 - 2*delta")
    assert chance(Sense.of("delta", lead="for some task", strict=True)) == read("delta")
    assert chance("for every h") is None
    with pytest.raises(errors.InputError, match="cannot read the probability"):
        chance("with high probability")
    mine = bc.Statement("mine", hypotheses=[Hypothesis("sigma never falls", "monotone")])
    assert mine.supposes(Hypothesis("sigma is monotone", "monotone"))
    assert not bc.Statement("mine", hypotheses="monotone").supposes(mine.hypotheses[0])


def test_a_value_is_never_put_in_for_an_index_or_captured_by_one():
    i, a = tree.Variable("i"), tree.Variable("a")
    total = tree.Binder("sum", a * i, "i", tree.ONE, tree.Number(3))
    statement = bc.Statement("mine", requires=[tree.Variable("x") >= total])
    (filled,) = bind(statement, {"a": "2*i", "i": "sqrt(2)"}, unknowns=["x"]).parts.conditions
    assert filled.right.body == 2 * tree.sqrt(2) * tree.Variable(filled.right.index)
