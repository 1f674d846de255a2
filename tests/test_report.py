"""The report, in a real browser."""

import csv
import shutil
from pathlib import Path

import pytest
from helpers import EASY, FAULTY, cli, needs, write_puzzles
from playwright.sync_api import sync_playwright
from stored import stored

import compare

NASTY = '=1+1</script><img src=x onerror=alert(1)>[red]{{7*7}},"|'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def show(browser):
    """Opens a report, and afterwards insists on no error, dialog or request."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog))
    page.on("request", lambda r: r.url.endswith("report.html") or problems.append(r.url))

    def show(folder):
        page.goto(Path(folder, "report.html").absolute().as_uri())
        page.wait_for_selector("body[data-drawn]", state="attached")
        return page

    yield show
    page.close()
    assert problems == []


@needs("chromium")
def test_the_scatter_the_table_and_a_puzzle(show):
    solvers = ["tuples", "dlx", "mrv", f"{NASTY}={FAULTY}/functions.py:repeats_a_digit"]
    compare.run("graded", write_puzzles(EASY), solvers, sample=12, shuffle=0, out="run")
    page = show("run")
    assert f"{NASTY} gave" in page.inner_text("#verdict")
    assert page.locator("img").count() == 0

    page.select_option("#scatter-x", "dlx")
    page.select_option("#scatter-y", "tuples")
    page.wait_for_selector("#scatter .ytitle:text-is('tuples')")
    assert page.text_content("#scatter .xtitle") == "dlx"
    assert page.locator("#scatter .point").count() == 12
    page.select_option("#plot-group", "puzzles.txt")
    page.wait_for_selector("body[data-drawn='1']", state="attached")
    assert page.locator("#scatter .point").count() == 1

    page.click("#cases th:has-text('clues')")
    clues = list(map(int, page.locator("#cases tbody td:nth-child(4)").all_inner_texts()))
    assert len(clues) == 13
    assert clues == sorted(clues)
    page.fill("#filter", "wrong puzzles.txt")
    page.click("#cases tbody tr")
    assert page.locator("#case .grid").count() == 5
    assert set(page.locator("#case .marked").all_text_contents()) == {"3"}
    assert f"echo {EASY} | compare run --file - --solver dlx" in page.inner_text("#case")

    page.click("#case form button")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")


@needs("chromium")
@pytest.mark.parametrize(
    "solves", [{"a": [1]}, {"a": ["timeout"] * 3, "b": ["error"] * 3}], ids=["one", "none"]
)
def test_corner_cases_draw(show, solves):
    stored("run", solves).write_report()
    assert "Answers and times" in show("run").inner_text("main")


@needs("chromium")
def test_only_a_clear_difference_is_coloured(show):
    times = {"quick": [0.1] * 10, "this": [1, 2] * 5, "that": [2, 1.1] * 5}
    stored("run", times).write_report()
    page = show("run")
    assert page.locator(".duels .faster").count() == page.locator(".duels .slower").count() == 2
    assert page.inner_text(".duels").count("no clear difference") == 2


@needs("chromium")
def test_shuffles_get_their_plot_and_a_large_run_says_that_it_is_thinned(show):
    compare.run("graded", [], ["bitboard", "mrv"], shuffle=10, out="run")
    text = show("run").inner_text("main")
    for words in ("Orientation", "By level", "By clue count", "to 800 of 2,000"):
        assert words in text


def test_users_text_stays_text_in_csv_terminal_and_markdown():
    file = write_puzzles(EASY, name="@sum.txt")
    done = cli("run", "--file", file, "--solver", f"{NASTY}\x1b[2J=mrv", "--out", "run")
    assert NASTY in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    for name in ("results.csv", "puzzles.csv", "summary.csv"):
        with Path("run", name).open(newline="") as table:
            fields = [field for row in csv.reader(table) for field in row]
        assert "'@sum.txt" in fields
        assert not [field for field in fields if field.startswith(tuple("=+-@"))]
    assert compare.load_run("run").results["set"].tolist() == ["@sum.txt"]
    markdown = cli("report", "run", "--format", "markdown").stdout
    assert "<" not in markdown
    assert len({line.replace("\\|", "").count("|") for line in markdown.splitlines()} - {0}) == 1


def test_report_rebuilds_the_same_files_and_sets_runs_side_by_side():
    for out in ("one", "two"):
        compare.run("edge", [], ["mrv", "tuples"], out=out)
    derived = {path: path.read_bytes() for path in Path("one").glob("*") if path.suffix != ".json"}
    Path("one/report.html").unlink()
    Path("one/summary.csv").unlink()
    cli("report", "one")
    assert {path: path.read_bytes() for path in derived} == derived
    assert "mrv (two)" in cli("report", "one", "two", "--out", "both").stdout
    assert "separate runs" in Path("both/report.html").read_text()
    cli("report", "one", "two", "--out", "one", code=2)
