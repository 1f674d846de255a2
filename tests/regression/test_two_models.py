"""The verdict on two models of one problem, from made-up rows and a stored comparison."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from stored import model_entry, model_row, stored_models

import compare
from compare.diagnosis.diff.result import Allow, Difference, Facts
from compare.regression.models import ChangedProblem, ModelChange, OwnModels, write_models
from compare.runs.manifest import read_manifest, write_manifest

SAME = Difference(["x"], Facts(best=1), Facts(best=2), False, False, False, False, False)


def judged(old_times, new_times, allow=None, folder="run", **answers):
    """Each pair of times is a round. `answers` are those that differ from "the same"."""
    entries = {"new": model_entry(1), "old": replace(model_entry(2), set="made at old", id="p1")}
    rows = [
        model_row(entries[label], label, "solved", time, repeat=repeat)
        for label, times in (("new", new_times), ("old", old_times))
        for repeat, time in enumerate(times, 1)
    ]
    stored_models(folder, rows)
    manifest = read_manifest(Path(folder))
    manifest.solvers.reverse()
    manifest.made_by, manifest.threshold, manifest.has_own_models = "gate", 5, True
    manifest.round_starts = list(range(1, len(old_times) + 1))
    write_manifest(Path(folder), manifest)
    difference = SAME.__copy__()
    for name, answer in answers.items():
        setattr(difference, name, answer)
    problems = [ChangedProblem(0, {"new": 0, "old": 1})]
    changes = [ModelChange("old", "new", "p1", difference)]
    write_models(Path(folder), OwnModels(allow, True, problems, changes))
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
