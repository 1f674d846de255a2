"""The one document of a gate or a history: in the terminal, in each form, and in a browser."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import cli_here, needs
from pages import opened
from simulation import simulated
from versions import stored_history

import compare
from compare.regression.ratios import Ratio
from compare.runs.manifest import read_manifest, write_manifest

COMMIT = "0123456789" * 4
# For each verdict: the new version's work over the old one's, the exit code and the headline.
GATES = {
    "passed": (1, 0, "Passed: "),
    "failed": (1.2, 3, "FAILED: new got slower."),
    "undecided": (1.05, 0, "CANNOT TELL: "),
}


@pytest.fixture(scope="module")
def gates(tmp_path_factory):
    """The folder of each gate, whose versions ran at once, and whose new one is uncommitted."""
    folders = {}
    for name, (factor, _, _) in GATES.items():
        folders[name] = folder = tmp_path_factory.mktemp("gate") / name
        versions = {"old": lambda worker, index: 1, "new": lambda worker, index, f=factor: f}
        simulated(folder, versions, seed=2, budget=8 if name == "undecided" else 60)
        manifest = replace(read_manifest(folder), at_once=True, pinned=True)
        old, new = manifest.solvers
        old.commit, new.commit = COMMIT, f"{COMMIT}-dirty"
        write_manifest(folder, manifest)
        compare.load_run(folder).write_report()
    return folders


def words_of(text):
    """The text without LaTeX's or Markdown's marks, and without its line breaks."""
    return " ".join(re.sub(r"[\\{}*]", "", text).split())


@pytest.mark.parametrize("name", GATES)
def test_a_gate_is_short_and_every_form_has_its_verdict_and_figures(gates, name):
    _, code, headline = GATES[name]
    folder = gates[name]
    outcome, run = compare.check(folder), compare.load_run(folder)
    assert outcome.headline.startswith(headline)

    printed = cli_here("check", folder, code=code).stdout
    assert printed == f"{outcome}\n"
    assert len(printed.splitlines()) <= 10
    assert cli_here("report", folder, code=code).stdout.startswith(f"{printed}Report: ")
    verbose = cli_here("check", folder, "--verbose", code=code).stdout
    assert "peak memory" in verbose and "peak memory" not in printed
    assert max(map(len, verbose.splitlines() + printed.splitlines())) <= 80

    (speed,) = outcome.speeds.to_dict("records")
    typical = str(Ratio(speed["ratio"], speed["low"], speed["high"]))
    total = str(Ratio(speed["total_ratio"], speed["total_low"], speed["total_high"]))
    page = Path(folder, "report.html").read_text()
    for form in (printed, outcome.markdown(), outcome.latex(), run.markdown(), run.latex(), page):
        text = words_of(form)
        assert [each for each in (outcome.headline, typical, total) if each not in text] == []


def test_a_history_has_the_same_text_from_check_and_report():
    stored_history("run")
    printed = cli_here("check", "run", code=1).stdout
    assert cli_here("report", "run", code=1).stdout.startswith(f"{printed}Report: ")
    assert re.search(r"^c3 +slower +3\.000 +3\.000 ", printed, re.MULTILINE)
    assert max(map(len, printed.splitlines())) <= 80


@pytest.fixture(scope="module")
def page(browser, gates):
    with opened(browser, gates["undecided"] / "report.html") as page:
        yield page


@needs("chromium")
def test_the_page_tells_an_uncommitted_version_from_its_commit(page):
    both = "Old is 0123456, and new is 0123456 with uncommitted changes."
    assert both in page.inner_text("#overview")
    assert page.inner_text("#method").count("with uncommitted changes") == 1


@needs("chromium")
def test_the_page_gives_the_threshold_and_the_level(page):
    overview = page.inner_text("#overview .block")
    assert "The threshold is 5%." in overview and "99% intervals" in overview


@needs("chromium")
def test_the_page_counts_rounds_and_no_repeats(page, gates):
    rounds = len(read_manifest(gates["undecided"]).round_starts)
    assert f"; {rounds} rounds" in page.inner_text("#method table")
    assert not re.search(r"\d repeats", page.inner_text("main"))


@needs("chromium")
def test_versions_that_ran_at_once_took_no_turns(page):
    assert "run at once" in page.inner_text("#overview")
    assert "turns" not in page.inner_text("main")


@needs("chromium")
def test_the_page_leads_with_the_ratios_of_the_verdict(page, gates):
    (speed,) = compare.check(gates["undecided"]).speeds.to_dict("records")
    plot = page.locator(".js-plotly-plot").first
    assert plot.locator(".xerror").count() == 2
    (trace,), shapes = plot.evaluate("plot => [plot.data, plot.layout.shapes]")
    assert trace["x"] == pytest.approx([speed["ratio"], speed["total_ratio"]], abs=1e-3)
    highs = [x + up for x, up in zip(trace["x"], trace["error_x"]["array"], strict=True)]
    assert highs == pytest.approx([speed["high"], speed["total_high"]], abs=1e-3)
    assert shapes[0]["x1"] == 1.05


@needs("chromium")
def test_cannot_tell_looks_like_neither_a_pass_nor_a_failure(page, browser, gates):
    background = "getComputedStyle(document.getElementById('verdict')).backgroundColor"
    colours = {page.evaluate(background)}
    for name in ("passed", "failed"):
        with opened(browser, gates[name] / "report.html") as other:
            colours.add(other.evaluate(background))
    assert len(colours) == 3
