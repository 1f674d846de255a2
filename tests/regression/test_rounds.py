"""When a gate stops, and what it then says, on simulated solves."""

import re

import pytest
from helpers import results
from simulation import simulated
from versions import in_full


def steady(worker, index):
    return 1


def rarely_slow(worker, index):
    return 200 if worker.random.random() < 0.01 else 1


def pauses(worker, index):
    return 60 if worker.calls % 60 == 0 else 1


def randomised(worker, index):
    return worker.random.lognormvariate(0, 1)


def restarts(worker, index):
    tries = 1
    while worker.random.random() < 0.5:
        tries += 1
    return tries


def ages(worker, index):
    return 1 + worker.calls // 100


def cached(worker, index):
    return 0.01 if index in worker.seen else 1


def cached_and_slower(worker, index):
    return 1.2 * cached(worker, index)


def cached_and_pauses(worker, index):
    return cached(worker, index) + pauses(worker, index) - 1


def gate(old, new, seed=0, **how):
    return simulated(f"run{seed}", {"old": old, "new": new}, seed, **how)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize("seed", [0, *map(slow, range(1, 10))])
@pytest.mark.parametrize("new", [rarely_slow, pauses])
def test_a_rare_slow_solve_is_caught(new, seed):
    assert gate(steady, new, seed)[0].verdict == "slower"


def test_a_process_that_slows_with_age_is_caught():
    outcome, _ = gate(steady, ages)
    assert outcome.verdict == "slower"
    assert "in a process that has been running for a while" in in_full(outcome)


@pytest.mark.parametrize("solver", [steady, pauses])
def test_a_pass_has_had_enough_solves_and_says_what_it_could_have_missed(solver):
    outcome, seconds = gate(solver, solver)
    assert (outcome.verdict, seconds < 30) == ("no change", True)
    said = re.search(r"fewer than 1 solve in (\d+), .* after (\d+) solves", in_full(outcome))
    assert int(said[1]) >= 100 and int(said[2]) >= 500


def test_a_slow_solver_passes_only_once_the_budget_is_spent():
    outcome, seconds = gate(steady, steady, usual_s=0.1)
    assert (outcome.verdict, 59 < seconds < 62) == ("no change", True)
    assert 10 < int(re.search(r"fewer than 1 solve in (\d+)", in_full(outcome))[1]) < 100


def test_one_pause_that_there_is_no_time_to_see_again_is_no_pass():
    assert gate(steady, pauses, usual_s=0.1)[0].verdict == "cannot tell"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (cached, steady, "no change"),
        (steady, cached, "no change"),
        (steady, cached_and_slower, "slower"),
        (cached, cached_and_pauses, "slower"),
    ],
)
def test_a_cache_in_memory_neither_gains_nor_hides_anything(old, new, verdict):
    assert gate(old, new, usual_s=0.01, budget=40)[0].verdict == verdict


@pytest.mark.slow
@pytest.mark.parametrize(
    ("solver", "seed"),
    [(rarely_slow, seed) for seed in range(100, 120)] + [(randomised, seed) for seed in range(4)],
)
def test_the_same_randomised_code_is_not_called_slower(solver, seed):
    assert gate(solver, solver, seed)[0].exit_code == 0


@pytest.mark.slow
def test_a_streak_of_luck_does_not_end_a_gate():
    """With this seed, the 99% interval after 21 rounds is 0.72 to 0.97."""
    assert gate(restarts, restarts, seed=7)[0].verdict == "cannot tell"


@pytest.mark.slow
def test_a_long_history_gives_every_commit_a_long_round():
    versions = {f"c{number}": pauses if number >= 12 else steady for number in range(14)}
    outcome, _ = simulated("run", versions, 0, budget=780, made_by="history")
    assert outcome.speeds["solver"][outcome.speeds["verdict"] != "no change"].tolist() == ["c12"]


@pytest.mark.parametrize(("factor", "verdict"), [(1.2, "slower"), (0.8, "faster")])
def test_a_plain_change_is_told_long_before_the_budget_is_spent(factor, verdict):
    outcome, seconds = gate(steady, lambda worker, index: factor)
    assert (outcome.verdict, seconds < 20) == (verdict, True)


def test_one_far_slower_puzzle_is_caught_and_named():
    outcome, _ = gate(steady, lambda worker, index: 100 if index == 1 else 1)
    assert outcome.verdict == "slower"
    assert outcome.findings.query("kind == 'slower on'")["puzzle"].tolist() == ["made #1"]
    assert outcome.speeds.loc[0, "ratio"] < 1.2 < outcome.speeds.loc[0, "total_ratio"]


def test_a_budget_that_ends_before_every_puzzle_is_tried_gives_no_pass():
    outcome, _ = gate(steady, steady, budget=0.001)
    assert outcome.headline.startswith("CANNOT TELL: the run is partial")


def test_a_version_that_hangs_fails_without_a_wait_for_every_timeout():
    outcome, _ = gate(steady, lambda worker, index: "timeout", timeout=1)
    assert outcome.headline == "FAILED: 1 lost puzzle."
    assert (results("run0")["status"] == "timeout").sum() == 4


def test_a_crash_that_comes_back_on_one_puzzle_loses_it():
    outcome, _ = gate(steady, lambda worker, index: "error" if index == 3 else 1)
    assert outcome.findings.query("kind == 'lost'")["puzzle"].tolist() == ["made #3"]
    assert (results("run0")["status"] == "error").sum() >= 4


def test_a_crash_that_does_not_come_back_may_be_chance():
    outcome, _ = gate(steady, lambda worker, index: 1 if worker.disk else "error")
    assert (outcome.verdict, "may be chance" in in_full(outcome)) == ("no change", True)


def seldom_hangs(worker, index):
    return "timeout" if worker.rng.random() < 0.03 else 1


def test_failures_at_random_fail_a_gate_if_only_the_new_version_has_them():
    outcome, _ = gate(steady, seldom_hangs, timeout=0.1)
    assert outcome.headline.startswith("FAILED: new fails more often")


def test_failures_at_random_on_both_sides_do_not_fail_it():
    outcome, _ = gate(seldom_hangs, seldom_hangs, timeout=0.1, budget=4)
    assert outcome.exit_code == 0, str(outcome)
    assert "timeout" in set(results("run0")["status"])


@pytest.mark.parametrize(("first_time", "verdict"), [(10, "slower"), (1, "cannot tell")])
def test_a_cache_on_disk_hides_nothing(first_time, verdict):
    outcome, _ = gate(steady, lambda worker, index: 0.01 if index in worker.disk else first_time)
    assert outcome.verdict == verdict
    assert "far slower at its first sight of a puzzle" in in_full(outcome)


def test_a_history_stops_measuring_a_commit_that_hangs_and_finds_a_later_step():
    versions = {
        "c0": steady,
        "c1": lambda worker, index: "timeout",
        "c2": steady,
        "c3": lambda worker, index: 1.3,
    }
    outcome, _ = simulated("run", versions, 0, made_by="history", timeout=1)
    assert outcome.findings.query("kind in ['lost', 'slower']")["solver"].tolist() == ["c1", "c3"]
    assert (results("run")["solver"] == "c1").sum() == 4
