"""Commands that release 52f940d answered wrongly. The right results come from mpmath."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

import boundcalc as bc

FILE = Path(__file__).parent.parent / "cases" / "faults.jsonl"
CASES = [json.loads(line) for line in FILE.read_text().splitlines()]


def near(text):
    return pytest.approx(Decimal(text), rel=Decimal("1e-18"), abs=0)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case["args"])[:60])
def test_fault_is_mended(cli, case):
    run = cli([*case["args"], "--json"])
    if case.get("refused"):
        assert run.status == 2
    elif "never" in case:
        assert run.json.get("verdict") != case["never"]
    elif "verdict" in case:
        assert run.json["verdict"] == case["verdict"]
    elif "value" in case:
        assert Decimal(run.json["value"]) == near(case["value"])
    elif "relation" in case:
        first = run.json["relations"][0]
        assert first.startswith(case["relation"])
        bound = bc.evaluate(first.removeprefix(case["relation"]), case["at"], digits=25).value
        assert Decimal(str(bound)) == near(case["bound"])
    elif case.get("or_no_answer") and run.json.get("answer") is None:
        # Exit status 1 would say that there is no solution.
        assert run.status != 1
    else:
        answer = {name: Decimal(value) for name, value in run.json["answer"].items()}
        assert answer == {name: near(value) for name, value in case["answer"].items()}
