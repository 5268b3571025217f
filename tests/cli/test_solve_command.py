"""`solve`, `eval`, `list` and `show` as a script sees them."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

# Answers from a separate 150-digit mpmath calculation.
CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "cases" / "solve.jsonl").read_text().splitlines()
]
NETWORK = "--family threshold d=10 l=6 k=3 eps=0.1 delta=0.05"


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case["args"][1:4]))
def test_reference_cases(cli, case):
    run = cli([*case["args"], "--printed", "--json"])
    if "value" in case:
        assert abs(Fraction(run.json["value"]) / Fraction(case["value"]) - 1) < 1e-19
    elif case["answer"] is None:
        assert (run.status, run.json["answer"]) == (1, None)
        assert "tends to about 0.1" in run.json["reason"]
    else:
        assert run.status == 0
        for name, expected in case["answer"].items():
            found = run.json["answer"][name]
            if expected.isdigit():
                assert found == expected
            else:
                # Every real case is a least value, so the safe side is above.
                assert 0 <= Fraction(found) / Fraction(expected) - 1 < 1e-18


def test_the_answer_leads_and_the_certificate_follows(cli):
    lines = cli(f"solve thm12 --for m {NETWORK} n=21").out.splitlines()
    assert lines[0] == "m = 809,234 examples per task   (21 tasks, 16,993,914 examples in all)"
    assert lines[2] == "Certified: fails at 809,233 and holds for every m ≥ 809,234."


def test_no_solution_says_what_would_work(cli):
    # As n grows, (46) with (51) needs m >= 6400*4*log(5em): true from 396,818 (mpmath.findroot).
    run = cli(f"solve thm12 --for n {NETWORK} m=100000")
    assert run.status == 1
    assert "no number of tasks is enough: m must be at least 396,818" in run.out


def test_an_erratum_is_named_with_the_repaired_figure(cli):
    # Repaired, the first term binds: 66/308/0.01^2 = 2142.86.
    values = "--for m d_H=66 n=62 eps=0.01 delta=0.01"
    assert "Erratum E4" in (out := cli(f"solve thm14 {values} --printed").out)
    assert "Repaired: m = 2,142" in out
    assert cli(f"solve thm14 {values} --repaired --json").json["answer"] == {"m": "2142"}


def test_an_unsettled_search_says_how_far_it_got(cli):
    run = cli("solve '(-1)^m > 0' --for m --timeout 0.3 --json")
    assert (run.status, run.json["answer"], run.json["undecided"]) == (3, None, True)
    assert "holds for m = 2, m = 4" in run.json["reason"]


@pytest.mark.parametrize("name", ["Theorem 3", "theorem3", "THM3", "thm-3", "Thm. 3"])
def test_spellings_of_results_and_variables(cli, name):
    # 64/0.25 * (log 80 + 1) = 1377.8
    run = cli(["solve", name, "--for", "m", "ε=0.5", "δ=0.05", "logC=1", "--json"])
    assert run.json["answer"] == {"m": "1378"}


THM4 = "solve thm4 --for m logC_n=3"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{THM4} n=2 eps=0.1", "no value for delta"),
        (f"{THM4} n=2 eps=0.1 detla=0.05", "Did you mean delta?"),
        (f"{THM4} n=2 eps=0.1 delta=0.05 zeta=1", "does not use 'zeta'"),
        (f"{THM4} n=2 eps=0.1 delta=5", "delta must lie in (0, 1); got 5. For 5%, write 0.05."),
        (f"{THM4} n=2 eps=0.1 'delta=exp(1)'", "needs delta < 1"),
        (f"{THM4} n=2.5 eps=0.1 delta=0.05", "must be a whole number; got 2.5"),
        (f"{THM4} 'n=sqrt(2)' eps=0.1 delta=0.05", "needs n = floor(n)"),
        (f"{THM4} n=2 eps=0.1 epsilon=0.2 delta=0.05", "eps is given twice"),
        (f"{THM4} n=2 eps=eps delta=0.05", "in terms of itself"),
        (f"{THM4} n=2 m=5 eps=0.1 delta=0.05", "both sought and given"),
        (f"{THM4} n=2 eps= delta=0.05", "in the value of eps"),
        (f"{THM4} n=2 eps 0.1", "expected NAME=VALUE"),
        (f"{THM4} --famly finite", "Did you mean --family?"),
        (f"{THM4} --family sigmod", "Did you mean sigmoid?"),
        ("solve thm4 --for m n=2 --family threshold", "fills in nothing"),
        ("solve thm16 --for d_H d=2 l=6 k=3 n=2", "Theorem 16 needs d >= 3; got d = 2."),
        (f"solve thm12 --for m n=2 W=5 {NETWORK}", "needs W = l*(d + 1) + k*(l + 1)"),
        ("eval eq51 d=3 l=1 k=1 n=1 m=1", "needs m >= k + 1"),
        ("solve baxter1996.thm1 --for m", "only up to O(.)"),
        ("solve thm99 --for m", "no result named"),
        ("solve 'm + 1' --for m", "neither a result nor an inequality"),
        ("solve 'x^2 = 2' --for x", "Write >= or <="),
        ("solve 'm >= log(0)' --for m", "logarithm of zero"),
        ("solve 'm >= 1' --for q", "cannot solve for 'q'"),
        ("solve 'm >= 1' --for m --timeout 0", "timeout must be"),
        ("solve 'm >= 1'", "--for"),
        ("solve 'm >= 9^9^9' --for m", "limit of 2^65536"),
        ("eval 'log(0)'", "logarithm of zero"),
        ("eval '3 < 2'", "Use check"),
        ("eval ''", "empty"),
        ("eval 9^9^9^9", "too large"),
        ("eval " + "(" * 20_000, "limit"),
        ("slove", "Did you mean solve?"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_input_gets_one_line(cli, command, message):
    run = cli(command)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert run.err.count("\n") == 1
    assert message in cli(command + " --json").json["error"]


def test_a_formula_may_start_with_a_minus_sign(cli):
    assert cli("eval -x^2 x=3 --json").json["value"] == "-9"


def test_list_and_show(cli):
    listing = cli("list --json").json
    assert {"thm1", "cor27", "eq49", "baxter1996.gain"} <= {r["id"] for r in listing["results"]}
    assert {"name": "finite", "title": "finite family", "values": ["spaces", "size"]} in (
        listing["families"]
    )
    shown = cli("show thm16").out
    assert all(part in shown for part in ("Baxter 2000", "d >= 3", "floor(W/(2*n))", "Erratum E8"))
    assert r"\left\lfloor \frac{W}{2 n}\right\rfloor" in cli("show thm16 --latex").out
    assert cli("show lem11 --repaired --json").json["is_repair"]


def test_help_imports_no_sympy():
    script = (
        "import sys, contextlib\n"
        "from boundcalc._cli.main import COMMANDS, main\n"
        "for command in ['', *COMMANDS]:\n"
        "    with contextlib.suppress(SystemExit):\n"
        "        main([*command.split(), '--help'])\n"
        "sys.exit('sympy' in sys.modules or 'numpy' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert "usage: boundcalc solve" in run.stdout
