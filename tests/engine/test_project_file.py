"""Reading project files. Expected figures are the files' formulas, worked out here with `math`."""

import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc.errors import InputError, RangeError

STORED = Path(__file__).parent / "stored_projects" / "version-1.toml"
HEAD = 'format = "boundcalc-project"\nversion = 1\n'
EXAMPLES = math.ceil(200 * math.log(20**3 / 0.05))


@pytest.fixture
def load(tmp_path):
    def load_text(text):
        (tmp_path / "p.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return bc.load_project(tmp_path / "p.toml")

    return load_text


def test_version_1_is_read_and_built(load, tmp_path):
    report = load(STORED.read_bytes()).build()
    assert report, report
    assert {name: number.text for name, number in report.numbers.items()} == {
        "Examples": str(EXAMPLES),
        "Tasks": "190000",  # 25600 log(1600) = 188,870.6
        "TooFew": "6362",
    }
    # 2/(T eps^2) (50 log(2/eps) + log 20) upwards, and 50/(32 eps) downwards.
    assert (tmp_path / "out" / "sizes.csv").read_text().splitlines() == [
        "T,eps,Upper,Lower",
        "1,0.001,767000000,1560",
        "1,0.1,30600,15",
        "2,0.001,384000000,1560",
        "2,0.1,15300,15",
    ]
    assert (
        "author = {Ren{\\'{e}}e M{\\\"{u}}ller and" in (tmp_path / "out/references.bib").read_text()
    )


def test_the_stored_table_compiles(load, pdflatex):
    assert pdflatex(load(STORED.read_bytes()).table("sizes").to_latex(standalone=True)).exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows(load, encoding):
    text = STORED.read_text(encoding="utf-8").replace("of ε", "").replace("\n", "\r\n")
    project = load(text.replace('"out/sizes.csv"', r"'out\sizes.csv'").encode(encoding))
    assert project.catalog["main"].source.paper.authors[0] == "Renée Müller"
    assert (
        bc.solve("main", "N", dim=3, T=1, eps=0.1, delta=0.05, catalog=project.catalog)["N"]
        == EXAMPLES
    )


def test_python_builds_the_same_objects():
    cover = bc.Variable("cover", parameters=("r",))
    boxes = bc.Family("boxes", notation=[cover], definitions=[bc.Definition("cover", "(1/r)^dim")])
    bound = bc.Statement(
        "main",
        notation=[cover, bc.Variable("N", whole=True)],
        requires="N >= 2/(T*eps^2)*log(cover(eps/2)/delta)",
    )
    assert bc.table(bound, "N", family=boxes, dim=3, T=1, eps=0.1, delta=0.05).rows == [[EXAMPLES]]


def test_own_families_and_built_in_results_mix():
    catalog = bc.load_project(STORED).catalog
    values = {"n": 1, "eps": 0.1, "delta": 0.05}
    m = bc.solve("thm4", "m", values, family="boxes", dim=3, catalog=catalog)["m"]
    assert m == math.ceil(6400 * math.log(80 * 160**3))
    with pytest.raises(RangeError, match="dim <= 100"):
        bc.solve("thm4", "m", values, family="boxes", dim=101, catalog=catalog)


def test_a_family_may_bound_a_quantity_from_each_side():
    values, catalog = {"n": 1, "eps": 0.01, "delta": 0.01}, bc.load_project(STORED).catalog
    for target, d_H in (("cor13", 40), ("thm14", 20)):
        by_family = bc.solve(target, "m", values, family="boxes", dim=20, catalog=catalog)
        assert by_family["m"] == bc.solve(target, "m", values, d_H=d_H)["m"]


def test_a_claim_takes_the_ranges_of_declared_variables():
    claim = bc.load_project(STORED).claims["square"]
    assert (claim.where, claim.integers) == (("k >= 0", "N >= 2"), ("k", "N"))


@pytest.mark.parametrize(
    ("typed", "formula", "expected"),
    [
        ("0.1", "ceil(30*x)", "3"),
        ("1e-400", "x*10^400", "1"),
        ("0.1000000000000000000001", "ceil(30*x)", "4"),
        ("+1_000.5", "2*x", "2001"),
    ],
)
def test_decimals_are_exact(load, typed, formula, expected):
    entry = f'[numbers.X]\ntarget = "{formula}"\nvalues.x = {typed}\n[output]\nmacros = "n.tex"'
    assert load(HEAD + entry).build(write=False).numbers["X"].text == expected


TABLE = '[tables.t]\ntarget = "x"\nvalues.x = 1\n'
NUMBER = '[output]\nmacros = "n.tex"\n[numbers.X]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[bound.a]", "there is no key 'bound'. Did you mean bounds?"),
        (
            "[bounds.a]\nrequire = 'm >= 1'",
            "[bounds.a]: there is no key 'require'. Did you mean requires?",
        ),
        ("[bounds.a]\ntitle = 'x'", "[bounds.a]: a bound needs 'requires' or 'concludes'"),
        ("[bounds.a]\nrequires = 'm >= (1'", "[bounds.a] requires: "),
        ("[bounds.a]\nrequires = 'm + 1'", "[bounds.a] requires: 'm + 1' is not an inequality"),
        ("[bounds.a]\nrequires = 'm >= 1'\nside = 'low'", "side: expected upper or lower"),
        ("[bounds.a]\nrequires = 'm >= 1'\nfamily = 'finit'", "family: there is no family"),
        ("[bounds.a]\nrequires = 'm >= 1'\npaper = 'baxter200'", "Did you mean baxter2000?"),
        ("[bounds.a]\nrequires = 'm >= c'\ndefinitions.c = 'c + 1'", "in other variables"),
        ("[bounds.theorem2]\nrequires = 'm >= 1'", "thm2 is taken"),
        ("[bounds.'a b']\nrequires = 'm >= 1'", "a name is a letter"),
        ("[bounds]\nrequires = 'm >= 1'", "a heading of its own"),
        ("[[bounds]]\nrequires = 'm >= 1'", "expected entries headed [bounds.NAME]"),
        ('[bounds.a]\nrequires = "m \\ge 1"', "line 4: between double quotes"),
        ('[bounds.a]\nrequires = "m >= \\nu"', "takes \\nu for an escape"),
        ("[bounds.a]\nrequires = m >= 1", "Put text and formulas in quotes"),
        ("[bounds.a]\nrequires = “m >= 1”", "straight quotes"),
        (
            "[bounds.a]\n[bounds.a]",
            "line 4: cannot read '[bounds.a]' as TOML: this name is given twice",
        ),
        ("[families.finite]\ndefinitions.a = 1", "two families are named finite"),
        ("[variables.x]\nrange = '0..1'", "[variables.x]: cannot read the range"),
        ("[variables.x]\nwhole = 'yes'", "whole: expected true or false; got text"),
        ("[variables.x]\nlatex = 'a}'", "balanced braces"),
        ("[variables.eps]\n[variables.epsilon]", "eps is declared twice"),
        ("[claims.c]\nclaim = 'x > 0'\nwere = 'x > 1'", "Did you mean where?"),
        ("[claims.c]\nclaim = 'x > 0'\nintegers = 'n'", "does not use 'n'"),
        ("[claims.c]\nclaim = 'x > 0'\ntimeout = nan", "timeout must be a positive"),
        ("[claims.thm1]\nclaim = 'x > 0'", "a result is named thm1"),
        ("[values]\neps = 0,1", "without commas"),
        ("[values]\neps = inf", "[values] eps: a value must be a finite number"),
        ("[values]\neps = 2020-01-01", "expected a number or a formula"),
        ("[values]\neps = " + "9" * 5000, "too long"),
        ("[values]\neps = " + "[" * 5000, "nested too deep"),
        (
            f"[values]\nk = 1\n{NUMBER}target = 'K'",
            "k: no table or number uses it. Did you mean K?",
        ),
        (TABLE, "[tables.t]: 'output' is missing"),
        (TABLE + "output = 'p.toml'", "must end in .tex"),
        (TABLE + "output = '../t.tex'", "outside the project's folder"),
        (TABLE + "output = ['t.tex', './T.tex']", "already in use"),
        (TABLE + "output = 't.tex'\nvary.y = '1:3'", "[tables.t]: cannot read '1:3'"),
        (TABLE + "output = 't.tex'\nwidth = 'wide'", "width: expected a number"),
        ("[numbers.X]\ntarget = 1", "[output]: 'macros' is missing"),
        ("[numbers.m_1]\ntarget = 1", "letters only"),
        ("[numbers.delta]\ntarget = 1", "new to LaTeX"),
        (NUMBER + "target = 'thm99'", "[numbers.X]: there is no result"),
        (NUMBER + "target = 'x + 1'", "[numbers.X]: no value for x"),
        (NUMBER + "target = 'n >= 2 and m >= n'\nfor = 'n,m'", 'take = "n" or "m"'),
    ],
    ids=lambda text: text[:40],
)
def test_errors_name_the_file_the_entry_and_the_cause(load, text, message):
    with pytest.raises(InputError) as raised:
        load(HEAD + text).build()
    assert message in str(raised.value)
    assert str(raised.value).count("p.toml") == 1 + ("'p.toml'" in text)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "starts with the lines"),
        ("[project]\nversion = 1", "starts with the lines"),
        (HEAD.replace("1", "true"), "starts with the lines"),
        (HEAD.replace("1", "2") + "[plots.a]", "version 2, .* Upgrade boundcalc"),
    ],
)
def test_other_formats_and_newer_versions_are_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


LINES = STORED.read_text(encoding="utf-8").splitlines()
ODD_VALUES = ["1", "-1.5", "true", "''", "' '", "'x'", "[]", "[[1]]", "{}", "{a = {}}", "12:00:00"]


@given(
    st.sampled_from([i for i, line in enumerate(LINES) if " = " in line]),
    st.sampled_from(ODD_VALUES),
)
def test_any_value_in_any_place_is_read_or_refused(tmp_path_factory, index, value):
    file = tmp_path_factory.getbasetemp() / "odd.toml"
    changed = f"{LINES[index].partition(' = ')[0]} = {value}"
    file.write_text("\n".join([*LINES[:index], changed, *LINES[index + 1 :]]), encoding="utf-8")
    try:
        outcome = bc.load_project(file).table("statements").caption
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith((str(file), "The statements"))
