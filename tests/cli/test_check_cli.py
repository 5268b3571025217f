"""check, tighten and verify at the command line. The claims are textbook facts."""

import json
import math

import pytest

import boundcalc as bc

BATCH = """\
{"id": "a", "claim": "exp(x) >= 1 + x"}
{"id": "b", "claim": "n^2 > n", "where": ["n >= 1"], "integers": ["n"]}

{"id": "c", "claim":
{"id": "d", "claim": "log(x) <= x"}
{"id": "e", "claim": "x > 0", "wheres": ["x > 1"]}
{"claim": "x > 0", "where": "x > 1"}
"""


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        ('"log(1+x) <= x" --where "x > -1"', 0, {"verdict": "proved"}),
        ('"-log(x) >= 1 - x" --where "x > 0"', 0, {"verdict": "proved"}),
        ('"m*n >= m + n - 1" --where "m > 0" --where "n > 0" --integer m,n', 0, {}),
        ('"x^2 > 0"', 1, {"witness": {"x": "0"}, "left": "0", "right": "0"}),
        ('"x <= 9^9^9*x" --where "x > 0"', 3, {"verdict": "unknown"}),
    ],
)
def test_verdicts_and_statuses(cli, words, status, expected):
    run = cli(f"check {words} --json")
    assert run.status == status
    assert expected.items() <= run.json.items()


@pytest.mark.parametrize(
    "command",
    [
        "check",
        'check "log(x) <= x"',
        'check "x > 0" --where "x > 1" --where "x < 1"',
        'check "x > 0" --timeout 0',
        'check "x > 0" --file claims.jsonl',
        "check --file absent.jsonl",
        'tighten "x^2 >= c" --for k',
        "verify absent.json",
    ],
)
def test_bad_input_gets_one_line(cli, command):
    run = cli(f"{command} --json")
    assert (run.status, list(run.json), run.err.count("\n")) == (2, ["error"], 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_bad_line_does_not_stop_a_batch(cli, tmp_path, encoding):
    (tmp_path / "claims.jsonl").write_text(BATCH, encoding=encoding, newline="\r\n")
    run = cli(["check", "--file", tmp_path / "claims.jsonl", "--json"])
    rows = [json.loads(line) for line in run.out.splitlines()]
    assert run.status == 2
    assert [(row["id"], row.get("verdict") or row["error"][:6]) for row in rows] == [
        *[("a", "proved"), ("b", "refuted"), (None, "line 4")],
        *[("d", "line 5"), ("e", "line 6"), (None, "proved")],
    ]


def test_a_json_array_is_a_batch_too(cli, tmp_path):
    (tmp_path / "claims.json").write_text(json.dumps([{"claim": "x^2 >= 0"}, {}], indent=2))
    lines = cli(["check", "--file", tmp_path / "claims.json"]).out.splitlines()
    assert (lines[0][:6], lines[1][9:15], len(lines)) == ("proved", "item 2", 3)


def test_a_saved_proof_replays_until_it_is_changed(cli, tmp_path):
    path = tmp_path / "proof.json"
    assert cli(["check", "tanh(x) <= x", "--where", "x >= 0", "--certificate", path]).status == 0
    run = cli(["verify", path])
    assert (run.status, run.out.splitlines()[0]) == (0, "Proved: tanh(x) <= x   for x >= 0")
    path.write_text(path.read_text().replace("x >= 0", "x >= -1"))
    assert cli(["verify", path]).status == 1
    path.write_text("{")
    assert cli(["verify", path]).status == 2


def test_a_refuted_claim_leaves_no_certificate(cli, tmp_path):
    assert cli(["check", "x > 0", "--certificate", tmp_path / "proof.json"]).status == 1
    assert not list(tmp_path.iterdir())


def test_explanations_compile(cli, pdflatex):
    claims = [
        '"kl(p,q) >= 2*(p-q)^2" --where "0 < p < 1" --where "0 < q < 1"',
        '"binomial(m, d) >= (m/d)^d" --where "1 <= d <= m" --integer d,m',
        '"erfc(x_1) <= exp(-x_1^2)" --where "x_1 >= 0"',
        '"floor(eps) >= eps/2" --where "eps >= 1"',
    ]
    body = "\n".join(cli(f"check {claim} --latex --timeout 60").out for claim in claims)
    assert body.count("Proof.") == len(claims)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    pdflatex(f"{preamble}\n{body}\\end{{document}}")


def test_tighten_finds_one_over_e(cli):
    run = cli('tighten "log(x) <= c*x" --for c --where "x > 0" --json')
    lower, upper = float(run.json["lower"]), float(run.json["upper"])
    assert run.status == 0
    assert lower < 1 / math.e < upper < lower + 1e-6


@pytest.mark.parametrize(
    ("words", "status", "verdict"),
    [
        ("'Lemma 17'", 0, "proved"),
        ("lem11", 1, "refuted"),
        ("lem11 --repaired", 3, "unknown"),
        ("lem31", 3, "unknown"),
    ],
)
def test_a_result_is_checked_by_name(cli, words, status, verdict):
    # From docs/errata.md: Lemma 11 fails, its repair is only derived, and Lemma 31 is cited.
    run = cli(f"check {words} --json")
    assert (run.status, run.json["verdict"]) == (status, verdict)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("lem17 --where 'nu > 1'", "has its own hypotheses"),
        ("lem31 --explain", "boundcalc derive lem31"),
        ("'x^2 >= 0' --repaired", "only a result"),
        ("lem177", "no result named"),
    ],
)
def test_options_that_do_not_fit_the_claim_are_refused(cli, words, message):
    run = cli(f"check {words}")
    assert run.status == 2
    assert message in run.err


def test_values_and_lists_of_whole_names_are_taken_as_elsewhere(cli):
    # The best c is 1/e = 0.368.
    assert cli("check 'log(x) <= c*x' c=0.37 --where 'x > 0'").status == 0
    assert cli("check 'log(x) <= c*x' c=0.36 --where 'x > 0'").status == 1
    assert bc.check("a*b >= 4", where="a > 1 and b > 1", integers="a,b").verdict == "proved"


def test_tighten_takes_a_projects_claim_and_echoes_its_reading(cli, tmp_path):
    file = tmp_path / "paper.toml"
    entry = "[claims.tangent]\nclaim = '\\ln x \\le cx'\nwhere = 'x > 0'\n"
    file.write_text(f'format = "boundcalc-project"\nversion = 1\n{entry}')
    out = cli(["tighten", "tangent", "--for", "c", "--project", file]).out
    assert "between 0.36787" in out
    assert "Claim: log(x) <= c*x\n" in out
    assert ", with x > 0." in out
