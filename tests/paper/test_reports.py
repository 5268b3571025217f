"""The reports, on links that are written out here. Chromium is the judge of the HTML."""

import json
import shutil
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from selenium import webdriver
from selenium.webdriver import Keys

from boundcalc._paper.reports.mathml import typeset
from boundcalc._paper.reports.review import Review
from boundcalc._paper.results import Assumed, Link, Reduction
from boundcalc._paper.running import Runner
from boundcalc.errors import FileError, InputError

MARKUP = '</code><img src=x onerror="document.title=1"><script>document.title=1</script> *a* `b`'
FILE = "tex/my proofs.tex"
SLIP = Link(
    FILE, 12, "suspect", "2 a b", r"\le", r"\frac{a^2 + b^2}{2}", 0, "Proof of Lemma 1",
    reading="2*a*b <= (a^2 + b^2)/2",
    assumed=(Assumed("a > 0", "text", FILE, 9),),
    witness={"a": "1", "b": "1"},
    mend="a*b <= (a^2 + b^2)/2",
)  # fmt: skip
LINKS = (
    Link(FILE, 11, "proved", "a b + b a", "=", "2 a b", 0, SLIP.heading,
         reading="a*b + b*a = 2*a*b", claim=("x^2 + 1 >= 2*x", (), ())),
    SLIP,
    Link(FILE, 13, "unknown", SLIP.right, r"\le", r"\|w\|_2", 0, SLIP.heading,
         reductions=(Reduction("the shared expectation is stripped", "sufficient"),)),
    Link("b.tex", 3, "argument", r"\mathbb{E}[X]", r"\le", r"\sum_{i=1}^n x_i", 1, "Jensen"),
    Link("b.tex", 7, "unread", rf"\text{{{MARKUP}}}", "<", r"\href{x}{y}}", 2, MARKUP,
         reason=MARKUP),
    replace(SLIP, file=MARKUP, line=9, chain=3, heading=MARKUP, left=MARKUP, condition="a > 9*b",
            names={"a": MARKUP}, reason=MARKUP),
)  # fmt: skip


@pytest.fixture(scope="module")
def review():
    return Review(MARKUP, LINKS, (f"{MARKUP} is missing.",), Runner(20))


def test_the_terminal_leads_with_the_suspects_and_ends_with_the_tally(review):
    lines = str(review).splitlines()
    assert lines[0] == "tex/my proofs.tex:12: suspect, in Proof of Lemma 1"
    assert "  assuming  a > 0 (stated, line 9)" in lines
    assert "  fails at  a = 1, b = 1" in lines
    assert lines[-1] == (
        "2 suspects in 6 links; 1 proved, 1 resting on an argument, 1 not settled and 1 unread."
    )
    assert "b.tex:3" not in str(review)
    assert "b.tex:3: argument" in review.to_text(every_link=True)


def test_a_terminal_gets_no_control_characters(review):
    link = replace(SLIP, file="a\x1b[2J.tex", left="\x1b[2J", reason="\x07", heading="\x1b")
    text = str(replace(review, links=(link,), notes=("\x1b",)))
    assert text.replace("\n", "").isprintable()


def test_markdown_keeps_the_papers_text_as_text(review):
    html = MarkdownIt().render(review.to_markdown())
    assert not any(tag in html for tag in ("<img", "<script", "<em>"))
    assert "<code>2*a*b &lt;= (a^2 + b^2)/2</code>" in html
    assert "textbackslash" not in review._repr_markdown_()


def test_sarif_marks_each_suspect_on_its_line(review):
    """The keys are those that section 3 of the SARIF 2.1.0 standard requires."""
    (run,) = review.to_sarif()["runs"]
    first, second = run["results"]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "tex/my%20proofs.tex"},
        "region": {"startLine": 12},
    }
    assert r"\frac{{a^2 + b^2}}{{2}}" in first["message"]["text"]
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert [first["ruleId"], second["ruleId"]] == rules


def test_saving_goes_by_the_ending_and_spares_a_hand_written_review(review, tmp_path):
    review.save(tmp_path / "a.JSON")
    data = json.loads((tmp_path / "a.JSON").read_text())
    assert data["counts"] == {"proved": 1, "suspect": 2, "argument": 1, "unknown": 1, "unread": 1}
    (tmp_path / "review.md").write_text("My own review.")
    with pytest.raises(FileError, match="--force"):
        review.save(tmp_path / "review.md")
    with pytest.raises(InputError, match=r"\.sarif"):
        review.save(tmp_path / "paper.tex")


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"a & + b \nonumber \\[2pt] \label{x}", "<mi>a</mi><mo>+</mo><mi>b</mi>"),
        (r"\left( a +", "<mi>a</mi>"),
        (r"\mathbbm{E} < 1", "𝔼"),
        (r"[\frac12] (x)", 'form="prefix">[</mo><mfrac>'),
        ("{" * 3000, "<code>"),
    ],
)
def test_what_rows_leave_in_a_formula_is_typeset_all_the_same(latex, shown):
    assert shown in typeset(latex)


def counting(calls, verdict="unknown"):
    def check():
        calls.append(verdict)
        return {"verdict": verdict}

    return check


def test_a_rerun_checks_only_what_is_new_or_has_more_time(tmp_path):
    calls = []
    checks = {"a": counting(calls, "proved"), "b": counting(calls)}
    found, notes = Runner(1, 1, tmp_path).run(checks)
    assert (found, notes) == ({"a": {"verdict": "proved"}, "b": {"verdict": "unknown"}}, [])
    Runner(1, 1, tmp_path).run(checks | {"c": counting(calls, "suspect")})
    assert calls == ["proved", "unknown", "suspect"]
    Runner(2, 1, tmp_path).run(checks)
    assert calls[3:] == ["unknown"]


def test_findings_of_other_code_are_not_used(tmp_path, monkeypatch):
    calls = []
    for code in (b"old", b"new"):
        monkeypatch.setattr("boundcalc._paper.cache._code", lambda code=code: code)
        Runner(1, 1, tmp_path).run({"a": counting(calls, "proved")})
    assert len(calls) == 2


@pytest.mark.parametrize("damage", ["not a database", "a row", "a file for the folder"])
def test_a_damaged_cache_costs_only_time(tmp_path, damage):
    folder, checks = tmp_path / "cache", {"a": counting([])}
    Runner(1, 1, folder).run(checks)
    (file,) = folder.iterdir()
    if damage == "a row":
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.execute("UPDATE findings SET value = '{'")
    else:
        file.write_text("x" * 999)
    found, (note,) = Runner(1, 1, file if "folder" in damage else folder).run(checks)
    assert found == {"a": {"verdict": "unknown"}}
    assert "was not used" in note


def test_jobs_run_at_once_and_report_progress():
    meeting, seen = threading.Barrier(3), []
    checks = dict.fromkeys("abc", lambda: {"place": meeting.wait(60)})
    found, _ = Runner(1, 3).run(checks, lambda *step: seen.append(step))
    assert sorted(finding["place"] for finding in found.values()) == [0, 1, 2]
    assert seen == [(1, 3), (2, 3), (3, 3)]


@pytest.fixture(scope="module")
def browser(review, tmp_path_factory):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("there is no browser (Debian: chromium, chromium-driver)")
    page = tmp_path_factory.mktemp("report") / "report.html"
    review.save(page)
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--window-size=1200,1000",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.get(page.as_uri())
        yield driver


@pytest.fixture
def page(browser):
    browser.refresh()
    return browser


def press(page, *keys):
    webdriver.ActionChains(page).send_keys(*keys).perform()


def ids(page, selector):
    found = page.find_elements("css selector", selector)
    return [int(link.get_attribute("id").removeprefix("link-")) for link in found]


def test_the_page_loads_nothing_and_keeps_the_papers_text_as_text(page):
    assert page.title == f"Steps of {MARKUP}"
    assert page.execute_script("return performance.getEntriesByType('resource')") == []
    assert len(page.find_elements("css selector", "img, script, [onerror], main [href]")) == 1
    assert page.get_log("browser") == []


def test_a_fraction_is_typeset_one_part_above_the_other(page):
    top, bottom = (
        part.rect for part in page.find_elements("css selector", "#link-1 .right mfrac > *")
    )
    assert top["y"] + top["height"] <= bottom["y"]


def test_a_click_shows_the_witness_or_the_proof(page):
    for index, said in ((1, "a > 0 (stated, line 9)"), (1, "Fails at"), (0, "Proof")):
        page.refresh()
        link = page.find_element("id", f"link-{index}")
        assert said not in link.text
        link.find_element("tag name", "summary").click()
        assert said in link.text
    assert "2*x" in link.find_element("tag name", "pre").text


def test_the_keyboard_moves_opens_filters_and_searches(page):
    press(page, "jjjk", Keys.ENTER)
    assert ids(page, "[open]") == [1]
    press(page, "n")
    assert ids(page, "[open]") == [1, 5]
    press(page, "2", "3")
    assert ids(page, ".link:not([hidden])") == [1, 2, 4, 5]
    assert page.find_element("css selector", "#link-1 .left").is_displayed()
    press(page, Keys.ESCAPE, "/", "jensen")
    assert ids(page, ".link:not([hidden])") == [3]
    assert page.find_element("tag name", "output").text == "1 of 6 shown"
    press(page, Keys.ENTER, Keys.ENTER)
    assert ids(page, "[open]") == [1, 3, 5]


def test_the_list_of_suspects_leads_to_a_link_that_is_filtered_out(page):
    press(page, "1")
    page.find_element("css selector", "#suspects a").click()
    assert ids(page, "[open]:not([hidden])") == [1]
