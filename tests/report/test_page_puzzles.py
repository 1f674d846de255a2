"""The page's table of puzzles: its filter, its dialog, and the commands that reproduce answers."""

import contextlib
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import EASY, FAULTY, needs, write_puzzles
from pages import PHONE, choose_pair, click_point, names, opened, page_without_plots, shell
from stored import model_entry, model_row, stored, stored_models

import compare
from solvers import Model
from solvers.worker.wire import Reply

pytestmark = needs("chromium")

NASTY = '=1+1</script><img src=x onerror=alert(1)>[red]{{7*7}},"|'


@pytest.fixture(scope="module")
def shared_page(browser, tmp_path_factory):
    solvers = ["dlx", "mrv", f"{NASTY}={FAULTY}/functions.py:repeats_a_digit"]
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


def test_a_label_stays_text_and_the_page_leads_with_the_ranking(page):
    assert f"{NASTY} gave" in page.inner_text("#verdict")
    assert page.locator("img").count() == 0
    assert page.locator(".plot-place .xerror").count() == 2
    assert page.locator("figure:has(h3:text-is('By level')) .yerror").count() >= 2
    assert not re.search(r"\b0\.0\d+\u00d7", page.inner_text("#head-to-head"))


def test_a_point_opens_its_puzzle_with_cpu_time_and_counters(page):
    choose_pair(page, "mrv", "dlx")
    name, *_ = click_point(page, page.locator("#scatter .scatterlayer .point").first)
    page.wait_for_selector("#case[open]")
    assert page.inner_text("#case-name") == name
    source, index = name.split(" #")
    givens = EASY  # A point of either set may lie under the mouse.
    if source == "graded":
        givens = compare.load_puzzles("graded", index=int(index))["puzzle"][0]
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
    for _ in range(8):  # past the headings
        page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert page.locator("#case .grid").count() == 4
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


def test_the_command_of_a_false_optimum_gives_the_same_fault(browser):
    """The claim is false with one seed only, and a rival's solution is what refutes it."""
    Path("lucky.py").write_text(
        "def solve(problem, seed=0):\n"
        "    yield [1, 1, 0, 0] if seed == 2 else [0, 0, 1, 1]\n"
        "    return seed == 2\n"
    )
    Path("rival.py").write_text("def solve(problem):\n    yield [0, 0, 1, 1]\n")
    limit, value = "2*a + 3*b + 3*c + 4*d <= 7", "5*a + 6*b + 7*c + 8*d"
    knapsack = Model(dict.fromkeys("abcd", "0..1"), [limit], maximize=value)
    solvers = ["rival.py:solve", "lucky.py:solve"]
    run = compare.run(puzzles=[knapsack], solvers=solvers, solver_seeds=2, jobs=1, out="run")
    (fault,) = run.results["detail"][run.results["status"] == "wrong"]
    assert fault.startswith("false optimum: 15 beats 11: rival.py:solve has")

    with opened(browser, page_without_plots(run)) as page:
        page.click("#faults button")
        assert fault in page.inner_text("#case")
        page.locator("#case .copy").first.click()
        page.wait_for_selector("#case .copy:text-is('Copied')")
        page.keyboard.press("Escape")
        page.focus("#filter")
        page.keyboard.press("Control+V")
        command = page.input_value("#filter")
    assert fault in shell(command)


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


def paused(row):
    return row._replace(reply=row.reply._replace(cpu_s=row.reply.wall_s / 100))


@pytest.fixture(scope="module")
def repeats_page(browser, tmp_path_factory):
    """Two repeats of problems with an objective. Most solves prove the value 5 in a second."""

    def solve(entry, repeat, status="solved", time=1, value=5, **more):
        return model_row(entry, "a", status, time, [(time / 2, value)], repeat, **more)

    ids = ["slow", "doubted", "poor", "late", "brief", "twice", *map(str, range(8))]
    entries = {id: model_entry(n, "minimize", id=id) for n, id in enumerate(ids, 1)}
    slow, doubted, poor, late, brief, twice, *usual = entries.values()
    rows = [
        *(solve(slow, 1, time=6), paused(solve(slow, 2, time=8))),
        *(solve(doubted, 1, time=0.2, doubted=True), solve(doubted, 2, time=0.9)),
        *(solve(poor, 1, "feasible", 3, value=6), solve(poor, 2, "feasible", 2, value=7)),
        *(solve(late, 1, "feasible", 10), solve(late, 2, "feasible", 10)),
        *(paused(solve(brief, 1, time=0.1)), solve(brief, 2, time=0.5)),
        *(solve(twice, 1, "error", 1), solve(twice, 2, "error", 2)),
        *(solve(entry, repeat) for entry in usual for repeat in (1, 2)),
    ]
    with contextlib.chdir(tmp_path_factory.mktemp("repeats")):
        report = page_without_plots(stored_models("run", rows))
    with opened(browser, report) as page:
        yield page


@pytest.mark.parametrize(
    ("name", "shown"),
    [("slow", "8 s"), ("doubted", "900 ms"), ("poor", "value 7"), ("brief", "500")],
)
def test_of_repeats_the_worst_is_shown(repeats_page, name, shown):
    repeats_page.fill("#filter", name)
    assert shown in repeats_page.inner_text("#cases tbody td:last-child")
    repeats_page.click("#cases tbody th")
    said = repeats_page.inner_text("#case")
    repeats_page.keyboard.press("Escape")
    assert said.startswith(f"{name}, each solver's worst repeat")
    assert shown in said
    assert "repeat 2" in said


@pytest.mark.parametrize(
    ("word", "found"),
    [("paused", {"slow", "brief"}), ("timeout", {"late"}), ("unconfirmed", {"doubted"})],
)
def test_the_filter_looks_at_every_repeat(repeats_page, word, found):
    repeats_page.fill("#filter", word)
    assert set(names(repeats_page)) == found


def test_the_link_to_a_first_error_opens_that_repeat(repeats_page):
    repeats_page.click("#verdict.bad a")
    repeats_page.click("section:target button")
    said = repeats_page.inner_text("#case")
    repeats_page.keyboard.press("Escape")
    assert said.startswith("twice, repeat 1")
    assert "error, value 5, 1 s" in said


def test_a_large_run_lists_a_quick_solve_that_was_paused(browser):
    times = [1e-3 + place * 1e-6 for place in range(500)]
    times[0] = Reply("", 1e-4, 1e-6)
    with opened(browser, page_without_plots(stored("run", {"a": times}))) as page:
        assert len(names(page)) == 400
        page.fill("#filter", "paused")
        assert names(page) == ["made #1"]


def test_each_formulation_is_shown_with_its_own_source(browser):
    rows = []
    for place, name in enumerate(["pairs", "lines"]):
        for n in (1, 2):
            entry = model_entry(n, "minimize", formulation=name, author=f"{name}-author")
            entry = replace(entry, set=f"{name}.py")
            rows.append(model_row(entry, "a", "feasible", 10, [(2 + place, 700 + n, 5)]))
    with opened(browser, page_without_plots(stored_models("run", rows))) as page:
        assert names(page) == ["p1", "p2"]
        page.fill("#filter", "lines.py #1")
        assert names(page) == ["p1"]
        page.click("#cases tbody th")
        assert page.locator("#case h4").all_text_contents() == [
            *("As pairs", "As lines", "a on pairs", "a on lines")
        ]
        pairs, lines, *_ = page.locator("#case-grids > div").all_inner_texts()
        assert "pairs.py #1" in pairs and "lines" not in pairs
        assert "lines.py #1" in lines and "pairs" not in lines
        assert "minimize x" in lines
        assert "y1lines" in page.locator("#case code").last.inner_text()
        page.keyboard.press("Escape")
        page.set_viewport_size(PHONE)
        gap = page.locator(".standings th:has-text('mean gap')").bounding_box()
        assert gap["x"] + gap["width"] <= PHONE["width"]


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
    with opened(browser, page_without_plots(run)) as page:
        assert page.locator(".summary tbody th > span").all_text_contents() == [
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
