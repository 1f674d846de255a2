"""Reports with --known, on made-up rows."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx
from stored import model_entry, model_row, reported, stored_models

import compare
from compare.errors import BadInput
from compare.report.document import Table
from compare.runs.manifest import read_manifest, write_manifest


def solve(entry, solver, value, status="feasible", bound=None):
    """A solve that finds its value after 1 s of 10."""
    wall = 10 if status == "feasible" else 2
    return model_row(entry, solver, status, wall, [(1, value, bound)])


def known(lines):
    Path("known.csv").write_text(f"name,optimum,lower,upper\n{lines}\n")
    return "known.csv"


def with_known(rows, lines, **more):
    stored_models("run", rows)
    return compare.load_run("run", known=known(lines), **more)


def store_known(folder, lines):
    (record,) = compare.load_run(folder, known=known(lines)).study.records.values()
    write_manifest(Path(folder), replace(read_manifest(Path(folder)), known=record.manifest.known))


def values_table(run):
    blocks = run.document.blocks()
    (table,) = [each for each in blocks if isinstance(each, Table) and "Values" in each.title]
    return [[cell.text for cell in row] for row in [table.headings, *table.rows]]


@pytest.mark.parametrize(
    ("sense", "value", "lines", "gap", "bound_gap", "gap_to"),
    [
        ("minimize", 100, "p1,80", 0.2, 0.2, "known optimum"),
        ("maximize", 80, "p1,100", 0.2, 0.2, "known optimum"),
        ("minimize", -80, "p1,-100", 0.2, 0.2, "known optimum"),
        ("minimize", 100, "p1,,50,80", 0.2, 0.5, "best known"),
        ("maximize", 80, "p1,,100,160", 0.2, 0.5, "best known"),
        ("minimize", 100, "p1,,50,", 0, 0.5, "best in report"),
        ("maximize", 80, "p1,,,160", 0, 0.5, "best in report"),
        ("minimize", 100, "p1,,50,120", 0, 0.5, "best in report"),
    ],
)
def test_the_gap_is_to_the_known_value(sense, value, lines, gap, bound_gap, gap_to):
    run = with_known([solve(model_entry(1, sense), "a", value)], lines)
    run.write_report()
    (row,) = pd.read_csv("run/summary.csv").to_dict("records")
    assert (row["gap"], row["bound_gap"], row["gap_to"]) == (approx(gap), approx(bound_gap), gap_to)
    assert row["integral"] == approx(0.1 + 0.9 * gap)
    assert run.figures["Mean gap against time"].data[0].y[-1] == approx(gap)
    assert run.correct


def test_the_report_says_what_the_gap_is_to():
    entries = [model_entry(n, "minimize") for n in (1, 2)]
    run = with_known([solve(entry, "a", 100) for entry in entries], "p1,80\np2,100")
    assert "The mean gap to the known optimum was 10.0% for a." in run.verdict
    assert "may not be optimal" not in run.verdict
    text = run.markdown()
    assert "gap to known" in text
    assert "in this report" not in text and "its own best values" not in text
    line = run.figures["Objective against time: p1"].data[-1]
    assert (line.name, line.y) == ("known optimum", (80, 80))


def test_problems_and_names_without_a_partner_are_named():
    entries = [model_entry(n, "minimize") for n in (1, 2, 3)]
    run = with_known([solve(entry, "a", 100) for entry in entries], "p1,70\np3\npp2,50")
    assert run.summary[["gap", "gap_to"]].to_numpy().tolist() == [[approx(0.1), "mixed"]]
    assert "No optimum or best value is known for p2 and p3, so the gap there" in run.verdict
    assert "No problem here matches 1 name in known.csv: pp2." in run.markdown()


@pytest.mark.parametrize(
    ("sense", "outcome", "lines", "opening"),
    [
        ("minimize", (50,), "p1,55", "has a verified solution of 50, but the known optimum is 55."),
        (
            "maximize",
            (60,),
            "p1,,40,55",
            "has a verified solution of 60, but the known upper bound",
        ),
        ("minimize", (60, "solved"), "p1,55", "proved that the optimum is 60 (confirmed), but"),
        ("maximize", (50, "solved"), "p1,,55,", "proved that the optimum is 50 (confirmed), but"),
        ("minimize", (70, "feasible", 60), "p1,,,55", "claims that nothing beats 60, but the best"),
        ("minimize", (None, "unsolvable"), "p1,55", "proved that there is no solution (confirmed)"),
    ],
)
def test_a_contradiction_comes_first_and_fails_but_blames_nobody(sense, outcome, lines, opening):
    run = with_known([solve(model_entry(1, sense), "a", *outcome)], lines)
    assert run.verdict.startswith(f"Contradicts known.csv: on p1, a {opening}")
    assert "No answer was wrong" not in run.verdict
    assert not run.correct and not run.study.wrong
    reported("run", "--known", "known.csv", code=1)
    reported("run")


def test_a_false_claim_of_no_solution_has_the_whole_gap():
    run = with_known([solve(model_entry(1, "minimize"), "a", None, "unsolvable")], "p1,55")
    assert run.summary["gap"].tolist() == [1]


def test_a_new_best_comes_first_and_passes():
    run = with_known([solve(model_entry(1, "minimize"), "a", 60)], "p1,,50,65")
    assert run.verdict.startswith(
        "Better than known.csv: on p1, a has a verified solution of 60, but the best known value is"
    )
    reported("run", "--known", "known.csv")


def test_what_agrees_with_the_known_values_is_no_contradiction():
    entry = model_entry(1, "minimize")
    rows = [solve(entry, "a", 55, "solved"), solve(entry, "b", 70, bound=55)]
    run = with_known(rows, "p1,55")
    assert run.correct and run.verdict.startswith("On p1, a proved that the optimum is 55")


def test_several_contradictions_are_all_listed():
    rows = [solve(model_entry(n, "minimize"), "a", 50) for n in (1, 2)]
    run = with_known(rows, "p1,55\np2,56")
    assert run.verdict.startswith("Contradicts known.csv on 2 problems: on p1")
    assert "On p2, a has a verified solution of 50, but the known optimum is 56." in run.markdown()


@pytest.mark.parametrize(
    ("ids", "lines", "gaps"),
    [
        (["shop build ft06", "shop build ft060"], "FT06,50", [0.5, 0]),
        (["shop/ft06", "ft06 la01"], "ft06,50", [0.5, 0]),
        (["shop ft06 n=1", "shop ft06 n=2"], "shop ft06 n=1,50\nshop ft06 n=2,75", [0.5, 0.25]),
        (["shop ft06 n=1", "shop ft06 n=2"], "ft06,50", "ft06 fits both 'shop ft06 n=1' and"),
        (["p", "p"], "p,50", "p fits both made #1 and made #2"),
        (["shop big ft06", "p"], "ft06,50\nbig,60", "big and ft06 fit shop big ft06"),
        (["p1", "p2"], "p,50", "no name matches a problem. It has 'p', and the problems' ids are"),
    ],
)
def test_a_name_fits_one_problem_or_is_refused(ids, lines, gaps):
    rows = [solve(model_entry(n, "minimize", id=id), "a", 100) for n, id in enumerate(ids, 1)]
    if isinstance(gaps, str):
        with pytest.raises(BadInput, match=re.escape(gaps)):
            with_known(rows, lines)
    else:
        assert with_known(rows, lines).study.solves["gap"].tolist() == gaps


def test_the_value_is_that_of_the_first_formulation():
    up = model_entry(1, "maximize", id="p", formulation="up")
    down = model_entry(2, "minimize", id="p", formulation="down")
    run = with_known([solve(up, "a", 80), solve(down, "a", -50)], "p,100")
    assert run.correct
    assert run.summary["gap"].tolist() == approx([0.2, 0.5])


def test_the_values_of_one_run_serve_all_that_stand_beside_it():
    for folder, value in (("old", 100), ("new", 80)):
        stored_models(folder, [solve(model_entry(1, "minimize"), "a", value)])
    store_known("new", "p1,60")
    assert compare.load_run("old", "new").summary["gap"].tolist() == approx([0.25, 0.4])
    store_known("old", "p1,40")
    both = compare.load_run("old", "new")
    assert both.summary["gap"].tolist() == approx([0.5, 0.6])
    assert "The runs have different known values for p1." in both.verdict
    assert "different known" not in compare.load_run("old", "new", known=known("p1,80")).verdict


def test_an_excerpt_keeps_the_values_and_tells_of_no_other_solver():
    one = model_entry(1, "minimize", level="one")
    two = model_entry(2, "minimize", level="two")
    rows = [solve(one, "alice", 50), solve(two, "alice", 100)]
    stored_models("run", [*rows, solve(one, "bob", 100), solve(two, "bob", 100)])
    store_known("run", "p1,60")
    bob = compare.load_run("run", solvers="bob", levels="one")
    assert bob.correct and "alice" not in bob.markdown()
    assert bob.summary["gap"].tolist() == approx([0.4])
    assert compare.load_run("run", levels="two").summary["gap"].tolist() == [0, 0]


def test_the_table_has_each_value_bound_gap_and_time():
    one, two = (model_entry(n, "minimize") for n in (1, 2))
    rows = [solve(one, "a", 55, "solved"), solve(two, "a", 100, bound=40)]
    rows += [solve(one, "b", 110), model_row(two, "b", "timeout", 10)]
    assert values_table(with_known(rows, "p1,55\np2,,50,80")) == [
        ["problem", "known", "solver", "value", "bound", "gap", "time to value", "time to proof"],
        ["p1", "55", "a", "55", "55", "0%", "1.00 s", "2.00 s"],
        ["", "", "b", "110", "-", "50.0%", "1.00 s", "-"],
        ["p2", "50 to 80", "a", "100", "40", "20.0%", "1.00 s", "-"],
        ["", "", "b", "timeout", "-", "100%", "-", "-"],
    ]
    assert values_table(compare.load_run("run", solvers="b")) == [
        ["problem", "value", "gap", "time to value"],
        ["p1", "110", "0%", "1.00 s"],
        ["p2", "timeout", "100%", "-"],
    ]
