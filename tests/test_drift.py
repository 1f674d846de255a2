"""Telling a slower machine from a slower solver."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, results
from hypothesis import given, settings
from hypothesis import strategies as st
from stored import stored

import compare
from solvers.worker.wire import Reply

ADDED = ["cold_yardstick_s", "warm_yardstick_s"]


def run(folder, times, plain=1.0, cold=1.0, warm=1.0):
    """Each argument is one number for all the solves, or one for each."""
    replies = [
        Reply("", time, time, yardsticks=tuple(1e-4 * factor for factor in factors))
        for time, *factors in np.broadcast(np.ones(120) * times, plain, cold, warm)
    ]
    shutil.rmtree(folder, ignore_errors=True)
    stored(folder, {"a": replies})
    return folder


def speed(new, old):
    return compare.check(new, old).speeds.iloc[0]


def as_format_1(folder):
    manifest, table = Path(folder, "run.json"), Path(folder, "results.csv")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 1}))
    pd.read_csv(table).drop(columns=ADDED).to_csv(table, index=False)
    return folder


@pytest.mark.parametrize(("time", "ratio"), [(1e-5, 1.0), (1e-2, 0.5**0.75)])
def test_only_long_solves_are_corrected_by_the_cold_yardstick(time, ratio):
    assert speed(run("new", time, cold=2), run("old", time))["ratio"] == pytest.approx(ratio)


def test_a_solver_is_not_corrected_for_more_drift_than_it_feels():
    machine = np.where(np.arange(120) < 80, 2.5, 1)
    old, new = run("old", 1e-5 * machine**0.6, machine, machine, machine), run("new", 1e-5)
    assert speed(new, old)["ratio"] == pytest.approx(1.22, abs=0.01)  # not 2.5**0.4, or 1.44


def test_a_yardstick_that_jumps_alone_says_nothing_of_the_solver():
    jumps = np.where(np.arange(120) % 8, 1, 2)
    new = run("new", 1.8e-5, plain=1.8, warm=1.8 * jumps)
    assert speed(new, run("old", 1e-5))["ratio"] == pytest.approx(1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("outcome", "yardstick"), [("timeout", 0), ("stuck", 1e-4), (1e-3, 0)])
def test_a_run_with_nothing_to_fit_is_still_compared(outcome, yardstick):
    good, odd = (
        stored("good", {"a": [1e-3] * 9}),
        stored("odd", {"a": [outcome] * 9}, yardstick=yardstick),
    )
    assert compare.check(odd, good).exit_code == (outcome != 1e-3)
    assert compare.check(good, odd)


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.floats(0, 1), st.floats(0, 1), st.sampled_from([1e-5, 1e-2]))
def test_the_verdict_is_the_same_however_the_machine_swings(seed, before, after, time):
    rng = np.random.default_rng(seed)
    times = time * rng.uniform(0.5, 2, 120)

    def noisy(folder, times, slow_share):
        machine = np.where(rng.random(120) < slow_share, 1.8, 1) * rng.lognormal(0, 0.03, (4, 120))
        return run(folder, times * machine[0], *machine[1:])

    old = noisy("old", times, before)
    assert speed(noisy("new", times, after), old)["verdict"] == "no change"
    assert speed(noisy("new", 1.3 * times, after), old)["verdict"] == "slower"


@pytest.mark.parametrize(
    ("time", "verdict"), [(1.6, "no change"), (1.9, "no change"), (2.4, "slower")]
)
def test_a_baseline_of_format_1_is_compared_by_the_plain_yardstick(time, verdict):
    found = speed(run("new", time * 1e-3, plain=1.6), as_format_1(run("old", 1e-3)))
    assert (found["ratio"], found["verdict"]) == (pytest.approx(time / 1.6), verdict)


@pytest.mark.parametrize("lines", [0, 4])
def test_a_run_of_format_1_is_resumed_in_its_own_format_and_serves_as_a_baseline(lines):
    shutil.copytree(ROOT / "tests/format1", "old")
    manifest, table = json.loads(Path("old/run.json").read_text()), Path("old/results.csv")
    manifest["solvers"][0]["loaded"] = None  # or a newer numba would be refused
    Path("old/run.json").write_text(json.dumps(manifest))
    whole = table.read_text().splitlines(keepends=True)
    table.write_text("".join(whole[:lines]))
    compare.resume("old")
    resumed = table.read_text().splitlines(keepends=True)
    assert resumed[0] == whole[0]
    assert [line.count(",") for line in resumed] == [line.count(",") for line in whole]

    compare.run(like="old", out="new")
    assert (results("new")[["yardstick_s", *ADDED]] > 0).all(axis=None)
    assert compare.load_run("old").results[ADDED].isna().all(axis=None)
    assert speed("new", "old")["puzzles"] == 8
    assert len(compare.load_run("old", "new").results) == 16
