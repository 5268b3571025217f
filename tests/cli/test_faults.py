"""Commands that release 52f940d answered wrongly, or could not answer.

The right results come from mpmath.
"""

import json
from decimal import Decimal
from pathlib import Path

import pytest

import boundcalc as bc

FILES = [Path(__file__).parent.parent / "cases" / f"{name}.jsonl" for name in ("faults", "reach")]
CASES = [json.loads(line) for file in FILES for line in file.read_text().splitlines()]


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
    elif "ranges" in case:
        assert run.json["ranges"] == case["ranges"]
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
