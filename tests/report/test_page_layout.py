"""The page as a whole: its first screen, its tables, and how it fits a phone and paper."""

import pytest
from helpers import needs
from pages import (
    LAPTOP,
    PHONE,
    choose_pair,
    click_point,
    opened,
    page_without_plots,
    written,
)
from stored import model_entry, model_row, stored, stored_models
from versions import COMMITS, QUICK, SLOW, stored_history, stored_versions

import compare
from compare.report.document import (
    Document,
    Paragraph,
    Plot,
    Section,
    SolveLink,
    Table,
    Tone,
    Verbatim,
    cells,
)
from compare.report.plots import Plots
from compare.report.styles import axis, chart
from solvers.worker.wire import Reply

pytestmark = needs("chromium")

# The classes of the tables that are wider than their frames.
CUT_OFF = """frames => frames
  .filter((frame) => frame.scrollWidth > frame.clientWidth + 1)
  .map((frame) => frame.firstChild.className)"""


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    """A run like the default one, whose last solver is by far the quickest when it answers."""
    spread = [1 + place / 10 for place in range(30)]
    solves = {
        "elimination": [2e-2 * factor**2 for factor in spread],
        "tuples": [2e-5 * factor for factor in spread[:20]] + ["stuck"] * 10,
        "python-constraint": [0.3 * factor for factor in spread],
        "cpsat": [2e-3 * factor for factor in spread],
    }
    run = stored(tmp_path_factory.mktemp("usual") / "run", solves, guesses=31_279_776)
    with opened(browser, run.write_report()) as page:
        yield page


@pytest.fixture
def phone(page):
    """The shared page on a small touch screen."""
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.set_viewport_size(PHONE)
    page.wait_for_function(f"() => document.documentElement.scrollWidth <= {PHONE['width']}")
    yield page
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": False})
    page.set_viewport_size(LAPTOP)


def cut_off(page, where):
    return page.locator(f":is({where}) .scroll:has(> table)").evaluate_all(CUT_OFF)


def test_the_first_screen_has_the_verdict_the_table_and_the_leading_plot(page):
    for part in ("#verdict", "table.summary", ".plot-place figure"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= LAPTOP["height"]
    assert cut_off(page, "main") == []
    assert page.locator("#verdict a").count() == 0
    assert page.get_by_text("Drag to zoom").is_visible()


def test_a_solver_that_ranks_last_does_not_lead_the_plot(page):
    plot = page.locator(".plot-place .plot")
    marks = plot.evaluate("plot => plot.data.filter(t => t.name).map(t => [t.x[0], t.name])")
    assert [name for _, name in sorted(marks)] == ["cpsat", "elimination", "python-constraint"]
    assert plot.locator(".xerror").count() == 3
    words = plot.locator(".annotation-text")
    assert words.text_content() == "answered only 20 of 30"
    row = plot.locator(".ytick:has-text('4. tuples')").bounding_box()
    assert words.bounding_box()["y"] == pytest.approx(row["y"], abs=5)


def test_print_cuts_nothing(page):
    page.evaluate("onbeforeprint()")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    beyond = "all => all.filter(each => each.getBoundingClientRect().right > 701).length"
    assert page.locator("table, .main-svg").evaluate_all(beyond) == 0
    page.evaluate("onafterprint()")
    page.emulate_media(media="screen")
    page.set_viewport_size(LAPTOP)


def test_a_phone_shows_who_is_faster_and_offers_no_drag(phone):
    assert cut_off(phone, "#overview, #head-to-head") == []
    assert phone.locator(".summary .slower, .matchups td:has-text('won')").count() == 15
    median = phone.locator(".standings th:has-text('median')").bounding_box()
    assert median["x"] + median["width"] <= PHONE["width"]
    assert phone.get_by_text("Drag to zoom").is_hidden()

    # The dialog can be closed however far it has been scrolled.
    phone.locator("#cases tbody th").first.click()
    assert phone.locator("#case").evaluate("box => (box.scrollTop = 9999, box.scrollTop)") > 600
    button = phone.locator("#case form button").bounding_box()
    assert 0 < button["y"] < 100
    phone.mouse.click(button["x"] + 5, button["y"] + 5)
    assert not phone.is_visible("#case")


def test_long_labels_cut_no_table_off(browser):
    labels = [f"mac:inference={i},order={o}" for i in ("none", "forward", "arc") for o in "ab"]
    solves = {label: [(n + 1) * 1e-3, (n + 2) * 2e-3] * 3 for n, label in enumerate(labels)}
    with opened(browser, page_without_plots(stored("run", solves))) as page:
        assert cut_off(page, "#overview, #ranking, #head-to-head") == []
        page.set_viewport_size(PHONE)
        assert cut_off(page, "#overview") == []


def test_a_bound_that_timeouts_could_undo_is_not_coloured(browser):
    run = stored("run", {"a": [9] * 40, "b": [0.1] * 39 + ["timeout"], "c": [0.01] * 40})
    with opened(browser, page_without_plots(run), java_script_enabled=False) as page:
        assert page.locator(".matchups td:has-text('at most')").count() == 2
        assert page.locator(".matchups :is(.faster, .slower):has-text('at most')").count() == 0
        assert page.locator(".matchups .faster:has-text('at least')").count() == 1
        assert page.locator(".matchups .slower:has-text('at least')").count() == 1


def follow_the_verdict(page):
    """Goes from a red verdict to what went wrong, and opens its first solve."""
    page.click("#verdict.bad a")
    assert page.inner_text("section:target h2") == "What went wrong"
    page.locator("section:target .bad button").first.click()
    return page.inner_text("#case")


def test_a_red_verdict_leads_to_the_fault(browser):
    run = stored("run", {"good": [0.1] * 3, "poor": [0.1, "wrong", 0.1]})
    with opened(browser, page_without_plots(run)) as page:
        said = follow_the_verdict(page)
        assert said.startswith("made #2")
        assert "wrong," in said


def test_a_red_verdict_leads_to_a_disagreement_between_runs(browser):
    entry = model_entry(1, "minimize")
    stored_models("old", [model_row(entry, "a", "solved", 1, [(1, 9)])])
    stored_models("new", [model_row(entry, "a", "feasible", 1, [(1, 7)])])
    with opened(browser, page_without_plots(compare.load_run("old", "new"))) as page:
        said = follow_the_verdict(page)
        assert "solved, value 9" in said
        assert "feasible, value 7" in said


def test_a_red_verdict_on_a_slowdown_leads_to_the_findings(browser):
    run = stored_versions("run", "gate", {"old": QUICK, "new": SLOW})
    with opened(browser, page_without_plots(run)) as page:
        page.click("#verdict.bad a")
        assert page.inner_text("section:target h2") == "Findings"


def test_a_document_needs_no_plots_and_no_table_of_puzzles(browser):
    table = Table(cells("name", "figure"), [cells("<b>one</b>", "1")])
    blocks = [Paragraph("A fault.", Tone.BAD, SolveLink(0, "a")), Verbatim("a < b"), table]
    sections = [Section("More", "more", blocks)]
    with opened(
        browser, written(Document("Words", [Paragraph("Yes.")], sections=sections))
    ) as page:
        assert page.locator("#more :is(pre, tbody th)").all_inner_texts() == ["a < b", "<b>one</b>"]
        assert page.locator("button").count() == 0


def test_plots_stand_anywhere_and_need_no_table_of_puzzles(browser):
    gallery = Plots(stored("run", {"a": [1], "b": [2]}).study).gallery()
    (group,) = gallery.groups
    group["figures"] = [each for each in group["figures"] if each.get("pair")]
    one, two = (Plot(chart(name, "", [{"y": [1, 2]}], axis("x"), axis("y"))) for name in "AB")
    sections = [Section("More", "more", [two]), Section("Plots", "plots", [gallery])]
    document = Document("Plots", [Paragraph("Yes.")], overview=[one], sections=sections)
    with opened(browser, written(document)) as page:
        assert page.inner_text("#overview figure:has(.js-line) h3") == "A"
        assert page.inner_text("#more figure:has(.js-line) h3") == "B"
        choose_pair(page, "a", "b")
        assert click_point(page, page.locator("#scatter .point")) == ["made #1", "a: 1 s", "b: 2 s"]


@pytest.mark.slow
def test_a_history_leads_with_its_commits_in_order(browser):
    with opened(browser, stored_history("run").write_report()) as page:
        assert "Slower at c3 (<b>c3</b>)" in page.inner_text("#verdict")
        ticks = page.locator(".plot-place .xtick").all_text_contents()
        assert ticks == page.locator("table.commits tbody th").all_text_contents() == list(COMMITS)
        typical = page.locator(".plot-place .scatterlayer .trace").first
        assert typical.locator(".point").count() == 4
        assert typical.locator(".js-line").count() == 2  # the gap breaks it
        assert typical.locator(".yerror").count() == 3  # the first commit has no interval
        assert page.locator(".plot-place .legendtext").all_text_contents()[2:] == [
            *("slower", "answers broke", "does not build or load")
        ]
        ticks = page.locator("figure:has(h3:text-is('Cactus')) .ytick").all_text_contents()
        assert ticks == ["1ms", "2ms", "5ms", "10ms", "20ms"]
        page.click("#faults button")
        assert "with c6c6 checked out" in page.inner_text("#case")
        assert page.inner_text("#case-name") == "made #1, pass 1"


@pytest.mark.slow
def test_a_hundred_solvers_and_a_paused_solve(browser):
    solves = {f"s{n:03}": [n * 1e-3 + i * 1e-5 for i in range(6)] for n in range(1, 99)}
    solves["s001"][2] = Reply("", 0.005, 0.0001)
    solves |= {"late": ["timeout"] * 6, "raises": ["error"] * 6}
    with opened(browser, stored("run", solves).write_report()) as page:
        assert page.locator(".standings tbody tr").count() == 101
        assert page.locator(".matchups tbody tr").count() == 10
        assert page.locator("#figures .legend").first.locator(".traces").count() == 21
        assert page.locator("#cases thead th").count() == 14
        page.fill("#filter", "paused")
        assert page.locator("#cases tbody th").all_text_contents() == ["made #3"]
        page.fill("#filter", "s077")
        assert page.locator("#cases thead th").nth(4).text_content() == "s077"
        choose_pair(page, "late", "raises")
        assert page.locator("#scatter .point").count() == 6


@pytest.mark.slow
def test_one_solver_without_a_time_draws(browser):
    with opened(browser, stored("run", {"a": ["error"] * 3}).write_report()) as page:
        assert "0/3" in page.inner_text(".standings")
