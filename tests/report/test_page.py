"""report.html, in a real browser. Opening a page is slow, so the tests share a few."""

import contextlib
import json
import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from helpers import EASY, FAULTY, needs, write_puzzles
from playwright.sync_api import sync_playwright
from stored import model_entry, model_row, stored, stored_models
from versions import COMMITS, stored_history

import compare
from solvers.worker.wire import Reply

pytestmark = needs("chromium")

NASTY = '=1+1</script><img src=x onerror=alert(1)>[red]{{7*7}},"|'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
DESKTOP = {"width": 1280, "height": 800}

# Where the scatter's line passes the pixel at which both axes read the middle of the range.
DIAGONAL_MISS = """() => {
  const {xaxis, yaxis} = scatter._fullLayout;
  const low = Math.max(xaxis.range[0], yaxis.range[0]);
  const high = Math.min(xaxis.range[1], yaxis.range[1]);
  const [x, y] = [xaxis.l2p((low + high) / 2), yaxis.l2p((low + high) / 2)];
  // Plotly clips the line far outside the plot, where it may add corners.
  const corners = scatter.querySelector(".js-line").getAttribute("d").slice(1).split("L");
  const points = corners.map((corner) => corner.split(",").map(Number));
  const after = points.findIndex((point) => point[0] > x);
  const [[x1, y1], [x2, y2]] = points.slice(after - 1);
  const miss = ((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1)) / Math.hypot(x2 - x1, y2 - y1);
  return low < high ? Math.abs(miss) : "out of view";
}""".replace("scatter.", "document.getElementById('scatter').")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@contextlib.contextmanager
def opened(browser, report):
    """Opens a report, and afterwards insists on no error, dialog or request."""
    page, problems = browser.new_page(viewport=DESKTOP), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog))
    page.on("request", lambda r: r.url.startswith(("file", "blob")) or problems.append(r.url))
    page.goto(Path(report).absolute().as_uri())
    page.wait_for_selector("body[data-drawn]", state="attached")
    yield page
    page.close()
    assert problems == []


@pytest.fixture(scope="module")
def shared_page(browser, tmp_path_factory):
    solvers = ["tuples", "dlx", "mrv", f"{NASTY}={FAULTY}/functions.py:repeats_a_digit"]
    with contextlib.chdir(tmp_path_factory.mktemp("page")):
        compare.run("graded", write_puzzles(EASY), solvers, sample=24, timeout=5, jobs=1, out="run")
        report = Path("run/report.html").absolute()
    with opened(browser, report) as page:
        yield page


@pytest.fixture
def page(shared_page):
    yield shared_page
    shared_page.keyboard.press("Escape")
    shared_page.fill("#filter", "")


def choose_pair(page, across, up):
    page.select_option("#scatter-x", across)
    page.select_option("#scatter-y", up)
    page.wait_for_selector(f"#scatter .ytitle:text-is('{up}')")
    page.locator("#scatter").scroll_into_view_if_needed()


def names(page):
    return page.locator("#cases tbody th").all_text_contents()


def test_a_label_stays_text_and_the_page_leads_with_the_ranking(page):
    assert f"{NASTY} gave" in page.inner_text("#verdict")
    assert page.locator("img").count() == 0
    assert page.locator("#leading .xerror").count() >= 3
    assert page.locator("figure:has(h3:text-is('By level')) .yerror").count() >= 3
    assert not re.search(r"\b0\.0\d+\u00d7", page.inner_text("#head-to-head"))


def test_a_plot_is_saved_as_svg_and_png_for_paper(page):
    page.emulate_media(color_scheme="dark")
    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_label(f"Save graded: Cactus as {kind}").click()
        assert download.value.suggested_filename == f"graded-cactus.{kind.lower()}"
        saved[kind] = download.value.path().read_bytes()
    page.emulate_media(color_scheme="light")
    words = set(ElementTree.fromstring(saved["SVG"]).itertext())
    assert {"dlx", "mrv", "time for each"} <= words
    assert b"fill: rgb(28, 33, 39)" in saved["SVG"]  # dark ink, whatever the page's theme
    assert saved["PNG"].startswith(b"\x89PNG")
    assert struct.unpack(">I", saved["PNG"][16:20]) == (2160,)
    assert page.locator(".save").count() == 2 * page.locator(".plot").count()


def test_after_a_zoom_the_diagonal_marks_equal_times_and_there_are_ticks(page):
    choose_pair(page, "dlx", "mrv")
    span = "() => (r => r[1] - r[0])(document.getElementById('scatter').layout.xaxis.range)"
    whole = page.evaluate(span)
    for _ in range(2):
        box = page.locator("#scatter .nsewdrag").bounding_box()
        page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.3 * box["height"])
        page.mouse.down()
        page.mouse.move(box["x"] + 0.55 * box["width"], box["y"] + 0.8 * box["height"], steps=3)
        page.mouse.up()
        page.wait_for_function(f"() => ({span})() < {whole / 3}")
        whole = page.evaluate(span)
        page.wait_for_function(f"() => ({DIAGONAL_MISS})() < 1")
        for axis in "xy":
            ticks = page.locator(f"#scatter .{axis}tick").all_text_contents()
            assert len(set(ticks)) >= 2
            assert all(tick.endswith("s") for tick in ticks)


def test_a_point_opens_its_puzzle_with_cpu_time_and_counters(page):
    choose_pair(page, "mrv", "dlx")
    box = page.locator("#scatter .scatterlayer .point").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    number = page.locator("#scatter .hovertext tspan").first.text_content()
    page.mouse.down()
    page.mouse.up()
    page.wait_for_selector("#case[open]")
    assert page.inner_text("#case-name") == f"graded {number}"
    givens = compare.load_puzzles("graded", index=int(number[1:]))["puzzle"][0]
    drawn = page.locator("#case .grid").first.locator(".digit").all_text_contents()
    assert "".join(drawn) == givens.replace(".", "")
    assert re.search(r"CPU [\d.]+ .s, .*guesses=\d+", page.inner_text("#case"))

    box = page.locator("#case").bounding_box()
    page.mouse.click(box["x"] + 4, box["y"] + 4)  # its margin
    assert page.is_visible("#case")
    page.mouse.click(2, 2)
    assert not page.is_visible("#case")


def test_the_keyboard_alone_copies_a_command_that_shows_the_fault(page):
    page.focus("#filter")
    page.keyboard.type("wrong puzzles.txt")
    for _ in range(9):  # past the headings
        page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert page.locator("#case .grid").count() == 5
    assert set(page.locator("#case .marked").all_text_contents()) == {"3"}
    for _ in range(3):
        if page.evaluate("document.activeElement.textContent") != "Copy":
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("#case .copy:text-is('Copied')")
    page.keyboard.press("Escape")
    page.focus("#filter")
    page.keyboard.press("Control+A")
    page.keyboard.press("Control+V")
    command = page.input_value("#filter")
    assert command.startswith(f"echo {EASY} | compare run --file - --solver ")
    assert command.endswith("--timeout 60")
    printed = shell(command)
    assert "are both 3" in printed
    assert "!3!" in printed


def shell(command):
    """What a command that reproduces a wrong answer prints."""
    command = f'compare() {{ "$PYTHON" -m compare "$@"; }}; {command}'
    environment = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(["sh", "-c", command], capture_output=True, text=True, env=environment)
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stdout


def test_the_filter_and_the_order_of_the_table(page):
    every = names(page)
    assert len(every) == 25
    page.fill("#filter", "#1")
    assert "puzzles.txt #1" in names(page)
    assert all(name.endswith(" #1") for name in names(page))
    assert any(re.search(r"#1\d", name) for name in every)
    page.fill("#filter", "dlx")
    assert 0 < len(names(page)) < 25
    assert page.locator("#cases thead th").nth(4).text_content() == "dlx"
    page.fill("#filter", "dlx wrong")
    assert names(page) == []

    page.fill("#filter", "")
    scroller = page.locator("#puzzles .scroll")
    scroller.scroll_into_view_if_needed()
    assert scroller.evaluate("box => (box.scrollTop = 200, box.scrollTop)") > 0
    page.click("#cases th:has-text('clues')")
    clues = list(map(int, page.locator("#cases tbody td:nth-child(4)").all_text_contents()))
    assert clues == sorted(clues)
    assert scroller.evaluate("box => box.scrollTop") == 0


def test_print_and_phone_cut_nothing_that_matters(page):
    page.evaluate("onbeforeprint()")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    beyond = "all => all.filter(each => each.getBoundingClientRect().right > 701).length"
    assert page.locator("table, .main-svg").evaluate_all(beyond) == 0
    page.evaluate("onafterprint()")
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
    median = page.locator(".standings th:text-is('median')").first.bounding_box()
    assert median["x"] + median["width"] <= 360
    page.set_viewport_size(DESKTOP)


def test_the_chosen_pair_outlasts_a_change_of_set(page):
    choose_pair(page, "dlx", "tuples")
    assert page.locator("#scatter .point").count() == 24
    page.select_option("#plot-group", "puzzles.txt")
    page.wait_for_selector("body[data-drawn='1']", state="attached")
    assert page.locator("#scatter .xtitle, #scatter .ytitle").all_text_contents() == [
        "dlx",
        "tuples",
    ]
    assert page.locator("#scatter .point").count() == 1
    page.select_option("#plot-group", "graded")
    page.wait_for_selector("body[data-drawn='0']", state="attached")


@pytest.fixture(scope="module")
def uneven_page(browser, tmp_path_factory):
    """Twelve solvers far apart in speed, of which two fail, and one guesses much on a few."""
    count = 240
    solves = {f"s{n}": [1e-6 * 3**n * (1 + i / count) for i in range(count)] for n in range(10)}
    solves["late"] = [1e-4] * (count - 1) + ["timeout"]
    solves["few"] = [1e-7, 2e-7, 3e-7] + ["timeout"] * (count - 3)
    folder = stored(tmp_path_factory.mktemp("uneven") / "run", solves).folder
    table = pd.read_csv(folder / "results.csv", dtype=str, keep_default_na=False)
    own = table.index[table["solver"] == "s3"]
    table.loc[own, "guesses"] = "1"
    table.loc[own[100:105], "guesses"] = "99999"
    table.to_csv(folder / "results.csv", index=False)
    with opened(browser, compare.load_run(folder).write_report()) as page:
        yield page


def figure(page, title):
    return page.locator(f"figure:has(h3:text-is('{title}'))")


@pytest.mark.slow
def test_a_double_click_returns_to_the_pair_that_is_shown(uneven_page):
    page, span = uneven_page, "() => document.getElementById('scatter').layout.xaxis.range.join()"
    choose_pair(page, "s8", "s9")
    whole, box = page.evaluate(span), page.locator("#scatter .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 90, box["y"] + 70, steps=3)
    page.mouse.up()
    page.wait_for_function(f"() => ({span})() != '{whole}'")
    zoomed = page.evaluate(span)
    page.wait_for_timeout(400)  # or the drag counts as the first click
    page.mouse.dblclick(box["x"] + 40, box["y"] + 20)
    page.wait_for_function(f"() => ({span})() != '{zoomed}'")
    assert page.evaluate(span) == whole


def test_a_bound_that_timeouts_could_undo_is_not_coloured(browser):
    run = stored("run", {"a": [9] * 40, "b": [0.1] * 39 + ["timeout"], "c": [0.01] * 40})
    page = browser.new_page(java_script_enabled=False)
    page.goto(run.write_report().absolute().as_uri())
    cells = {
        text: page.locator(f".duels td:has-text('{text}')") for text in ("at most", "at least")
    }
    assert cells["at most"].evaluate_all("all => all.map(td => td.className)") == ["", ""]
    assert cells["at least"].evaluate_all("all => all.map(td => td.className)") == [
        *("faster", "slower")
    ]
    page.close()


@pytest.mark.slow
def test_the_distribution_follows_the_ranking_and_gives_counts(uneven_page):
    ticks = figure(uneven_page, "Distribution").locator(".ytick").all_text_contents()
    assert (ticks[0], ticks[-2:]) == ("s0", ["late (239 of 240)", "few (3 of 240)"])


@pytest.mark.slow
def test_thinning_keeps_the_solves_with_most_guesses(uneven_page):
    plot = figure(uneven_page, "Guesses against time")
    assert "200 of 240 solves, outliers included" in plot.inner_text()
    assert plot.locator(".plot").evaluate("plot => plot.data[0].customdata").count(99999) == 5


@pytest.mark.slow
def test_a_saved_plot_has_its_title_and_its_key(uneven_page):
    choose_pair(uneven_page, "s1", "few")
    with uneven_page.expect_download() as download:
        uneven_page.get_by_label("Save made: One against another as SVG").click()
    words = " ".join(ElementTree.fromstring(download.value.path().read_bytes()).itertext())
    for part in ("made: One against another", "a failure, at", "few is quicker", "On the diagonal"):
        assert part in words


@pytest.mark.slow
def test_every_solver_has_a_look_and_a_name(uneven_page):
    marks = uneven_page.locator(".standings tbody i")
    assert len(set(marks.evaluate_all("all => all.map(i => i.outerHTML)"))) == 13
    for title in ("Cactus", "Performance profile"):
        assert {"late", "few"} <= set(
            figure(uneven_page, title).locator(".legendtext").all_text_contents()
        )


@pytest.mark.slow
def test_a_solver_is_not_called_slow_on_its_quickest_solves(uneven_page):
    uneven_page.fill("#filter", "few hard")
    assert names(uneven_page) == []
    uneven_page.fill("#filter", "")
    assert "slow" not in uneven_page.text_content("#cases")


def test_on_a_phone_the_dialog_can_always_be_closed(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.locator("#cases tbody th").first.click()
    assert page.locator("#case").evaluate("box => (box.scrollTop = 9999, box.scrollTop)") > 600
    button = page.locator("#case form button").bounding_box()
    assert 0 < button["y"] < 100
    page.mouse.click(button["x"] + 5, button["y"] + 5)
    assert not page.is_visible("#case")
    page.set_viewport_size(DESKTOP)


@pytest.mark.slow
def test_each_kind_is_drawn_with_its_broken_rule(browser):
    Path("fixed.py").write_text(
        "def solve(problem):\n"
        "    grid = [[1, 2, 3, 4], [3, 4, 1, 2], [2, 1, 4, 3], [4, 3, 2, 1]]\n"
        "    return {'a': 1, 'b': 1} if 'variables' in problem else grid\n"
    )
    broken = {
        "diagonal": {"size": 4, "rules": ["diagonal"]},
        "region": {"size": 4, "regions": ["aaab", "acbb", "ccdb", "cddd"]},
        "cage": {"size": 4, "cages": [{"cells": ["r1c1", "r1c2"], "value": 4}]},
        "sign": {"size": 4, "rules": ["latin"], "less": [["r1c1", "r1c2"], ["r1c4", "r1c3"]]},
        "model": {"variables": {"a": "0..2", "b": [1]}, "constraints": ["a < 3", "a != b"]},
    }
    broken["model"]["id"] = "two-apart"
    Path("kinds.json").write_text(json.dumps(list(broken.values())))
    run = compare.run([], "kinds.json", ["fixed.py:solve", "elimination"], jobs=1, out="run")
    assert run.summary["wrong"].tolist() == [0, 1] * 5
    with opened(browser, "run/report.html") as page:
        assert page.locator("#overview thead th").all_text_contents()[1:] == [
            *("diagonal", "jigsaw", "killer", "futoshiki", "model")
        ]
        for number, rule in enumerate(broken, 1):
            page.fill("#filter", f"#{number}")
            page.click("#cases tbody tr")
            puzzle, wrong, right = page.locator("#case-grids > div").all()
            assert puzzle.locator(f".{rule}").count() > 0
            assert wrong.locator(f".{rule}.broken, .{rule} .broken").count() > 0
            assert right.locator(".broken, .marked").count() == 0
            if rule == "sign":
                assert wrong.locator(".sign").count() == 2
                assert wrong.locator(".marked").all_text_contents() == ["3", "4"]
            text, command = wrong.inner_text(), wrong.locator("code").text_content()
            page.keyboard.press("Escape")
        assert names(page) == ["two-apart"]
    assert "constraint 2, a != b, is false with a=1 b=1" in text.splitlines()
    assert "a=1 b=1" in shell(command)


@pytest.mark.slow
def test_a_history_leads_with_its_commits_in_order(browser):
    with opened(browser, stored_history("run").write_report()) as page:
        assert "Slower at c3 (<b>c3</b>)" in page.inner_text("#verdict")
        ticks = page.locator("#leading .xtick").all_text_contents()
        assert ticks == page.locator("#commits tbody th").all_text_contents() == list(COMMITS)
        typical = page.locator("#leading .scatterlayer .trace").first
        assert typical.locator(".point").count() == 4
        assert typical.locator(".js-line").count() == 2  # the gap breaks it
        assert typical.locator(".yerror").count() == 3  # the first commit has no interval
        assert page.locator("#leading .legendtext").all_text_contents()[2:] == [
            *("slower", "answers broke", "does not build or load")
        ]
        ticks = page.locator("figure:has(h3:text-is('Cactus')) .ytick").all_text_contents()
        assert ticks == ["1ms", "2ms", "5ms", "10ms", "20ms"]
        page.click("#faults button")
        assert "with c6c6 checked out" in page.inner_text("#case")


@pytest.mark.slow
def test_a_hundred_solvers_and_a_paused_solve(browser):
    solves = {f"s{n:03}": [n * 1e-3 + i * 1e-5 for i in range(6)] for n in range(1, 99)}
    solves["s001"][2] = Reply("", 0.005, 0.0001)
    solves |= {"late": ["timeout"] * 6, "raises": ["error"] * 6}
    with opened(browser, stored("run", solves).write_report()) as page:
        assert page.locator(".standings tbody tr").count() == 101
        assert page.locator(".duels tbody tr").count() == 10
        assert page.locator("#figures .legend").first.locator(".traces").count() == 21
        assert page.locator("#cases thead th").count() == 14
        page.fill("#filter", "paused")
        assert names(page) == ["made #3"]
        page.fill("#filter", "s077")
        assert page.locator("#cases thead th").nth(4).text_content() == "s077"
        choose_pair(page, "late", "raises")
        assert page.locator("#scatter .point").count() == 6


def test_one_solver_without_a_time_draws(browser):
    with opened(browser, stored("run", {"a": ["error"] * 3}).write_report()) as page:
        assert "0/3" in page.inner_text(".standings")


@pytest.mark.slow
def test_objectives_are_plotted_for_the_chosen_problem_and_each_formulation_is_shown(browser):
    rows = [
        model_row(entry, "a", "feasible", 10, [(1, 900 + n), (2 + place, 700 + n, 5)])
        for place, name in enumerate(["pairs", "lines"])
        for n in (1, 2)
        for entry in [model_entry(2 * place + n, "minimize", id=f"p{n}", formulation=name)]
    ]
    with opened(browser, stored_models("run", rows).write_report()) as page:
        assert page.inner_text("#leading h3") == "Mean gap against time"
        plot = figure(page, "Objective against time")
        plot.locator("select").select_option("p2")
        assert plot.locator(".plot").evaluate("plot => plot.data[0].y") == [902, 702, 702]
        with page.expect_download() as download:
            plot.locator(".save").first.click()
        assert download.value.suggested_filename == "made-objective-against-time-p2.svg"
        assert names(page) == ["p1", "p2"]
        page.locator("#cases tbody th").first.click()
        assert page.locator("#case h4").all_text_contents() == [
            *("As pairs", "As lines", "a on pairs", "a on lines")
        ]
        assert "minimize x" in page.inner_text("#case")
        assert "y3lines" in page.locator("#case code").last.inner_text()
        page.keyboard.press("Escape")
        page.set_viewport_size({"width": 360, "height": 700})
        page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
        gap = page.locator(".standings th:text-is('mean gap')").bounding_box()
        assert gap["x"] + gap["width"] <= 360
