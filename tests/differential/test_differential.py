"""The first seeds of `make differential`, and proof that its judge can say no."""

from collections import Counter

import pytest

from . import cases, oracle

SEEDS = range(400)


def outcomes(kind):
    return [cases.run_case(seed) for seed in SEEDS if cases.kind_of(seed) == kind]


@pytest.mark.parametrize("kind", cases.KINDS)
def test_boundcalc_agrees_with_mpmath(kind, monkeypatch):
    # With time to spare, the load on the machine does not decide how many get an answer.
    monkeypatch.setattr(cases, "SECONDS", 3)
    found = outcomes(kind)
    assert [outcome.detail for outcome in found if outcome.result == "wrong"] == []
    assert Counter(outcome.result for outcome in found)["agreed"] >= len(found) / 2


@pytest.mark.parametrize("kind", ["eval", "binder", "solve", "table", "symbolic"])
def test_a_difference_in_meaning_is_noticed(kind, monkeypatch):
    monkeypatch.setitem(oracle.OPERATIONS, "/", lambda a, b: oracle.div(a, 2 * b))
    seeds = (seed for seed in SEEDS if cases.kind_of(seed) == kind)
    assert any(cases.run_case(seed).result == "wrong" for seed in seeds)
