"""Reports with --versus, on made-up rows."""

import pytest
from stored import model_entry, model_row, reported, stored, stored_models

import compare
from compare.errors import BadInput


def verdict(solves, versus="usual"):
    stored("run", solves)
    return compare.load_run("run", versus=versus).verdict


def test_every_solver_is_set_against_the_default():
    text = verdict({"usual": [0.4] * 6, "best": [0.1] * 6, "good": [0.2] * 6, "poor": [0.8] * 6})
    assert text.startswith("best ranks first: it was 4.00 times as fast as usual")
    assert "Of the 3 others, 2 were clearly faster than usual." in text
    shown = reported("run", "--versus", "usual")
    assert "against usual" in shown and "2.00\N{MULTIPLICATION SIGN} slower" in shown
    assert "against the best" in reported("run")


def test_a_close_second_is_not_hidden_by_the_default():
    text = verdict({"usual": [0.4] * 6, "one": [0.1] * 6, "two": [0.101] * 6})
    assert "one is not shown to be faster than two." in text


def test_too_few_times_are_not_taken_for_no_difference():
    text = verdict({"usual": [0.4] * 2, "one": [0.1] * 2, "two": [0.2] * 2})
    assert "2 did as well as usual, with too few times to tell who is faster." in text


def test_more_answers_count_even_if_they_came_slowly():
    text = verdict({"usual": [0.1] * 5 + ["stuck"], "one": [1] * 6, "two": [2] * 6})
    assert "Of the 2 others, 2 answered more than usual." in text


def test_nobody_is_set_against_a_wrong_solver():
    text = verdict({"usual": [0.1] * 5 + ["wrong"], "one": [1] * 6, "two": [2] * 6})
    assert "As usual gave a wrong answer, the others are set against the best." in text
    assert "against usual" not in reported("run", "--versus", "usual", code=1)


def test_with_an_objective_values_count_before_times():
    outcomes = {"usual": (1, 50), "better": (4, 40), "sooner": (0.1, 50), "hasty": (0.01, 60)}
    entries = [model_entry(n, "minimize") for n in range(1, 7)]
    rows = [
        model_row(entry, solver, "feasible", 10, [step])
        for solver, step in outcomes.items()
        for entry in entries
    ]
    stored_models("run", rows)
    text = compare.load_run("run", versus="usual").verdict
    assert "0% for better and 20.0% for usual" in text
    assert (
        "1 had better results in this run than usual and 1 was clearly faster than usual." in text
    )


def test_a_label_must_name_one_contender():
    entries = [model_entry(n, id="p", formulation=name) for n, name in ((1, "rows"), (2, "cells"))]
    stored_models("run", [model_row(e, s, "solved", 1) for e in entries for s in ("mac", "sat")])

    def default(label, **more):
        return compare.load_run("run", versus=label, **more).study.versus

    assert default("sat on rows") == "sat on rows"
    assert default("cells", solvers="mac") == "mac on cells"
    with pytest.raises(BadInput, match="fits 'mac on rows' and 'sat on rows'; name one"):
        default("rows")
    with pytest.raises(BadInput, match="did you mean 'mac on cells'"):
        default("mac on cels")


def test_side_by_side_a_label_or_a_run_may_name_the_default():
    stored("old", {"mac": [0.2] * 6})
    stored("new", {"mac": [0.1] * 6, "sat": [0.4] * 6})
    for label, name in {"sat": "sat (new)", "old": "mac (old)", "mac (new)": "mac (new)"}.items():
        assert compare.load_run("old", "new", versus=label).study.versus == name
    with pytest.raises(BadInput, match=r"fits 'mac \(old\)' and 'mac \(new\)'"):
        compare.load_run("old", "new", versus="mac")
