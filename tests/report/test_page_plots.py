"""The page's plots: what they draw, and how they are zoomed, chosen, clicked and saved."""

import struct
from itertools import pairwise
from xml.etree import ElementTree

import pandas as pd
import pytest
from helpers import needs
from pages import choose_pair, click_point, figure, names, opened, wait_for_plots
from stored import model_entry, model_row, stored, stored_models

import compare

pytestmark = needs("chromium")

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


MODELS, OPTIMISATION = range(2)  # the places of the shared page's groups in its chooser
TIMES = [0.001, 0.2, 0.03]  # the time of each repeat, for each unit of a model's size


@pytest.fixture(scope="module")
def shared_page(browser, tmp_path_factory):
    """Two kinds of problem, with three repeats. The three solvers make the same guesses, and `twin`
    does all that `one` does.
    """
    rows = []
    for size in (4, 6, 8):
        entry = model_entry(size, level="queens", rating=str(size))
        for repeat, time in enumerate(TIMES, 1):
            for solver, factor in {"one": 1, "twin": 1, "slow": 3}.items():
                row = model_row(entry, solver, "solved", time * size * factor, repeat=repeat)
                rows.append(row._replace(reply=row.reply._replace(counters={"guesses": size // 4})))
    curves = {
        "wide": [(0.1, None, -(10**9)), (0.2, 44, 8), (1, 40, 14), (2, 34, 20), (3, 34, 34)],
        "narrow": [(1, 2), (2, 1)],
    }
    for index, (name, steps) in enumerate(curves.items(), 1):
        entry = model_entry(index, "minimize", id=name)
        for repeat in (1, 2, 3):
            rows += [model_row(entry, s, "solved", 3, steps, repeat) for s in ("one", "twin")]
            rows.append(model_row(entry, "slow", "timeout", 10, repeat=repeat))
    run = stored_models(tmp_path_factory.mktemp("experiment") / "run", rows)
    with opened(browser, run.write_report()) as page:
        yield page


def show_group(page, place):
    if page.evaluate("document.body.dataset.drawn") != str(place):
        page.select_option("#plot-group", index=place)
        page.wait_for_selector(f"body[data-drawn='{place}']", state="attached")
    return page


@pytest.fixture
def models(shared_page):
    return show_group(shared_page, MODELS)


@pytest.fixture
def optima(shared_page):
    return show_group(shared_page, OPTIMISATION)


def ticks(plot, axis):
    return plot.locator(f".{axis}tick").all_text_contents()


def drag(page, plot, start, end):
    """Drags between two points, each given as shares of the plot's width and height."""
    plot.scroll_into_view_if_needed()
    box = plot.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + start[0] * box["width"], box["y"] + start[1] * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + end[0] * box["width"], box["y"] + end[1] * box["height"], steps=3)
    page.mouse.up()


def assert_each_line_shows(plot, coinciding):
    """Of lines with the same course, each must be clearly wider than the one drawn over it."""
    look = "all => all.map(line => [line.getAttribute('d'), parseFloat(line.style.strokeWidth)])"
    widths = {}
    for course, width in plot.locator(".scatterlayer .js-line").evaluate_all(look):
        widths.setdefault(course, []).append(width)
    assert max(map(len, widths.values())) == coinciding
    for own in widths.values():
        assert all(beneath >= above + 2 for beneath, above in pairwise(own))
    assert "Where lines coincide" in plot.inner_text()


def objective_plot(page, problem):
    plot = figure(page, "Objective against time")
    plot.locator("select").select_option(problem)
    return plot


def test_solvers_that_improve_alike_do_not_hide_each_other(optima):
    assert_each_line_shows(optima.locator(".plot-place figure:has-text('Mean gap')"), 2)
    assert_each_line_shows(objective_plot(optima, "wide"), 2)


def test_a_bounds_curve_is_inside_the_plot(optima):
    plot = objective_plot(optima, "wide")
    frame = plot.locator(".nsewdrag").bounding_box()
    lines = [line.bounding_box() for line in plot.locator(".scatterlayer .js-line").all()]
    assert len(lines) == 4
    for line in lines:
        assert frame["y"] <= line["y"] < line["y"] + line["height"] <= frame["y"] + frame["height"]
    # Only the first bound, which would flatten all the rest, is left out.
    assert plot.locator(".plot").evaluate("plot => plot.data[1].y") == [8, 14, 20, 34, 34]
    assert "Early bounds" in plot.inner_text()
    assert "Early bounds" not in objective_plot(optima, "narrow").inner_text()


def test_whole_objectives_have_whole_ticks_even_after_a_zoom(optima):
    assert ticks(objective_plot(optima, "narrow"), "y") == ["0", "1", "2", "3"]
    plot = objective_plot(optima, "wide")
    drag(optima, plot, (0.2, 0.5), (0.8, 0.58))
    optima.wait_for_function(
        "plot => plot.layout.yaxis.dtick === 1", arg=plot.locator(".plot").element_handle()
    )
    values = list(map(int, ticks(plot, "y")))
    assert 2 <= len(values) <= 5
    assert all(above == below + 1 for below, above in pairwise(values))


def test_the_plot_of_the_chosen_problem_is_saved(optima):
    plot = objective_plot(optima, "narrow")
    assert plot.locator(".plot").evaluate("plot => plot.data[0].y") == [2, 1, 1]
    with optima.expect_download() as download:
        plot.locator(".save").first.click()
    assert download.value.suggested_filename.endswith("-objective-against-time-narrow.svg")


def test_the_chosen_pair_outlasts_a_change_of_group(optima):
    choose_pair(optima, "slow", "twin")
    assert optima.locator("#scatter .scatterlayer .point").count() == 6
    page = show_group(optima, MODELS)
    assert page.locator("#scatter :is(.xtitle, .ytitle)").all_text_contents() == ["slow", "twin"]
    assert page.locator("#scatter .scatterlayer .point").count() == 9


def test_solvers_that_search_alike_do_not_hide_each_other(models):
    assert_each_line_shows(figure(models, "Guesses against size: queens"), 3)
    for title in ("Time against size: queens", "Performance profile"):
        assert_each_line_shows(figure(models, title), 2)


def test_counts_have_whole_ticks(models):
    assert ticks(figure(models, "Guesses against size: queens"), "y") == ["1", "2", "5", "10"]
    assert ticks(figure(models, "Guesses against time"), "x") == ["1", "2", "5", "10"]
    assert ticks(figure(models, "Performance profile"), "x") == ["1", "2", "5", "10"]
    cactus = figure(models, "Cactus")
    assert ticks(cactus, "x") == list("0123456789")
    drag(models, cactus, (0.05, 0.2), (0.3, 0.8))
    cactus.locator(".xtick:has-text('9')").wait_for(state="detached")
    assert ticks(cactus, "x") == ["1", "2"]


def test_a_point_opens_its_own_repeat(models):
    choose_pair(models, "one", "slow")
    points = models.locator("#scatter .scatterlayer .point")
    for repeat, time in enumerate(["4 ms", "800 ms", "120 ms"], 1):
        assert click_point(models, points.nth(repeat - 1))[:2] == ["p4", f"one: {time}"]
        models.wait_for_selector("#case[open]")
        assert models.inner_text("#case-name") == f"p4, repeat {repeat}"
        assert models.locator("#case p.solved").first.inner_text() == f"solved, {time}"
        models.keyboard.press("Escape")
        models.wait_for_timeout(350)  # or the next click makes a double-click


def test_a_plot_is_saved_as_svg_and_png_for_paper(models):
    page = models
    page.emulate_media(color_scheme="dark")
    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_label(f"Save made: model: Cactus as {kind}").click()
        assert download.value.suggested_filename == f"made-model-cactus.{kind.lower()}"
        saved[kind] = download.value.path().read_bytes()
    page.emulate_media(color_scheme="light")
    words = set(ElementTree.fromstring(saved["SVG"]).itertext())
    assert {"one", "slow", "time for each"} <= words
    assert b"fill: rgb(28, 33, 39)" in saved["SVG"]  # dark ink, whatever the page's theme
    assert saved["PNG"].startswith(b"\x89PNG")
    assert struct.unpack(">I", saved["PNG"][16:20]) == (2160,)
    assert page.locator(".save").count() == 2 * page.locator(".plot").count()


def test_after_a_zoom_the_diagonal_marks_equal_times_and_there_are_ticks(models):
    page = models
    choose_pair(page, "twin", "slow")
    span = "() => (r => r[1] - r[0])(document.getElementById('scatter').layout.xaxis.range)"
    whole = page.evaluate(span)
    for _ in range(2):
        drag(page, page.locator("#scatter"), (0.3, 0.3), (0.55, 0.8))
        page.wait_for_function(f"() => ({span})() < {whole / 3}")
        whole = page.evaluate(span)
        page.wait_for_function(f"() => ({DIAGONAL_MISS})() < 1")
        for axis in "xy":
            labels = ticks(page.locator("#scatter"), axis)
            assert len(set(labels)) >= 2
            assert all(label.endswith("s") for label in labels)


def test_after_back_the_chooser_and_the_filter_say_what_is_shown(shared_page):
    page = show_group(shared_page, 1)
    page.fill("#filter", "narrow")
    page.goto("about:blank")
    page.go_back()
    wait_for_plots(page)
    chosen = page.locator("#plot-group").evaluate("select => select.selectedIndex")
    assert page.evaluate("document.body.dataset.drawn") == str(chosen)
    assert (page.input_value("#filter"), len(names(page))) in [("", 5), ("narrow", 1)]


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


@pytest.mark.slow
def test_the_distribution_follows_the_ranking_and_gives_counts(uneven_page):
    labels = ticks(figure(uneven_page, "Distribution"), "y")
    assert (labels[0], labels[-2:]) == ("s0", ["late (239 of 240)", "few (3 of 240)"])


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
