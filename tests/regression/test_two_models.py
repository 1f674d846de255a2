"""The verdict on two models of one problem, from made-up rows and a stored comparison."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from stored import model_entry, model_row, stored_models

import compare
from compare.diagnosis.diff.result import Allow, Difference, ModelSummary
from compare.puzzles.choice import Selection
from compare.puzzles.selection import select
from compare.regression.models import ChangedProblem, ModelChange, OwnModels, write_models
from compare.runs.manifest import read_manifest, write_manifest

SAME = Difference(
    ["x"], ModelSummary(best=1), ModelSummary(best=2), False, False, False, False, False
)


def judged(old_times, new_times, allow=None, folder="run", **answers):
    """Each pair of times is a round. `answers` are those that differ from "the same"."""
    entries = {"new": model_entry(1), "old": replace(model_entry(2), set="made at old", id="p1")}
    rows = [
        model_row(entries[label], label, "solved", time, repeat=repeat)
        for label, times in (("new", new_times), ("old", old_times))
        for repeat, time in enumerate(times, 1)
    ]
    difference = SAME.__copy__()
    for name, answer in answers.items():
        setattr(difference, name, answer)
    problems = [ChangedProblem(0, {"new": 0, "old": 1})]
    changes = [ModelChange("old", "new", "p1", difference)]
    return checked(folder, rows, OwnModels(allow, True, problems, changes))


def checked(folder, rows, models):
    """The rows are those of "new" and then those of "old". Each repeat is a round."""
    stored_models(folder, rows)
    manifest = read_manifest(Path(folder))
    manifest.solvers.reverse()
    manifest.made_by, manifest.threshold, manifest.has_own_models = "gate", 5, True
    manifest.round_starts = sorted({row.repeat for row in rows})
    write_manifest(Path(folder), manifest)
    write_models(Path(folder), models)
    return compare.check(folder)


@pytest.mark.parametrize(
    ("answers", "allow", "verdict"),
    [
        ({}, None, "no change"),
        ({"loses_some": True}, None, "wrong"),
        ({"loses_some": True}, Allow.FEWER, "no change"),
        ({"loses_some": True}, Allow.MORE, "wrong"),
        ({"loses_some": True, "optimum_differs": True}, Allow.FEWER, "wrong"),
        ({"loses_some": True, "optimum_differs": None}, Allow.FEWER, "cannot tell"),
        ({"admits_more": None}, None, "cannot tell"),
    ],
    ids=range(7),
)
def test_equal_times_pass_only_with_a_proof_about_the_solutions(answers, allow, verdict):
    outcome = judged([0.1] * 8, [0.1] * 8, allow, **answers)
    assert outcome.verdict == verdict
    assert ("Passed" in str(outcome)) == (verdict == "no change")


@pytest.mark.parametrize(
    ("trials", "verdict"), [(2, "cannot tell"), (7, "cannot tell"), (8, "slower")]
)
def test_a_few_unlucky_orders_are_no_slowdown(trials, verdict):
    assert judged([0.1] * trials, [0.3] * trials).verdict == verdict


def test_a_slow_first_order_is_not_taken_for_a_cache():
    assert judged([1.0] + [0.1] * 19, [1.0] + [0.1] * 19).verdict == "no change"


@pytest.mark.parametrize(("factor", "verdict"), [(1, "cannot tell"), (3, "slower")])
def test_luck_is_told_from_a_slowdown(factor, verdict):
    for seed in range(3):
        rng = Random(seed)
        old, new = (
            [scale * rng.lognormvariate(-3, 0.7) for _ in range(30)] for scale in (1, factor)
        )
        assert judged(old, new, folder=f"run{seed}").verdict == verdict


def xcsp3_entry(index, label, most):
    Path("model.xml").write_text(
        f'<instance format="XCSP3" type="CSP"><variables><var id="x">0..{most}</var>'
        '<var id="y">0..1</var></variables>'
        "<constraints><intension>le(y,x)</intension></constraints></instance>"
    )
    _, (entry,) = select(Selection(files=["model.xml"]), print)
    return replace(entry, set="made" if label == "new" else "old", index=index, id=f"p{index}")


@pytest.mark.parametrize(
    ("factors", "given", "verdict"),
    [
        ([3], "original", "cannot tell"),
        ([0.3], "original", "cannot tell"),
        ([1], "original", "no change"),
        ([3], "translated", "slower"),
        ([9, 0.4, 5, 0.3, 2, 0.5, 7, 1.5], "original", "cannot tell"),
        ([3, 2, 4, 2.5, 3, 5, 2, 3], "original", "slower"),
    ],
    ids=range(6),
)
def test_a_model_in_a_fixed_order_is_slower_only_over_many_problems(factors, given, verdict):
    rows = []
    for label, offset in (("new", 1), ("old", 100)):
        for index, factor in enumerate(factors, 1):
            entry = xcsp3_entry(index, label, offset + index)
            time = 0.1 * factor if label == "new" else 0.1
            rows += [model_row(entry, label, "solved", time, repeat=n) for n in range(1, 9)]
    rows = [row._replace(reply=row.reply._replace(given=given)) for row in rows]
    count = len(factors)
    problems = [ChangedProblem(n, {"new": n, "old": count + n}) for n in range(count)]
    outcome = checked("run", rows, OwnModels(None, True, problems))
    assert outcome.verdict == verdict
    assert ("may be luck" in outcome.headline) == (verdict == "cannot tell")


@pytest.mark.parametrize(("recounted", "is_found"), [("p1", False), ("p3", True)])
def test_a_changed_model_excuses_another_count_only_on_its_own_problem(recounted, is_found):
    old_model = replace(model_entry(2), set="made at old", id="p1")
    unchanged = model_entry(3)
    rows = []
    for label, changed in (("new", model_entry(1)), ("old", old_model)):
        for entry in (changed, unchanged):
            row = model_row(entry, label, "solved", 0.1)
            if label == "new" and entry.id == recounted:
                row = row._replace(reply=row.reply._replace(solutions=((0, 0), (1, 0))))
            rows.append(row)
    models = OwnModels(None, False, [ChangedProblem(0, {"new": 0, "old": 2})])
    assert (checked("run", rows, models).verdict == "wrong") == is_found
