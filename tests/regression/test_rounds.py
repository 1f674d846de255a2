"""When a gate stops, and what it then says, on simulated solves."""

import re

import pytest
from simulation import simulated


def steady(worker, index):
    return 1


def rarely_slow(worker, index):
    return 200 if worker.random.random() < 0.01 else 1


def pauses(worker, index):
    return 60 if worker.calls % 60 == 0 else 1


def randomised(worker, index):
    return worker.random.lognormvariate(0, 1)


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
    assert "in a process that has been running for a while" in str(outcome)


@pytest.mark.parametrize("solver", [steady, pauses])
def test_a_pass_has_had_enough_solves_and_says_what_it_could_have_missed(solver):
    outcome, seconds = gate(solver, solver)
    assert (outcome.verdict, seconds < 30) == ("no change", True)
    said = re.search(r"fewer than 1 solve in (\d+), .* after (\d+) solves", outcome.headline)
    assert int(said[1]) >= 100 and int(said[2]) >= 500


def test_a_slow_solver_passes_only_once_the_budget_is_spent():
    outcome, seconds = gate(steady, steady, usual_s=0.1)
    assert (outcome.verdict, 59 < seconds < 62) == ("no change", True)
    assert 10 < int(re.search(r"fewer than 1 solve in (\d+)", outcome.headline)[1]) < 100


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
def test_a_long_history_gives_every_commit_a_long_round():
    versions = {f"c{number}": pauses if number >= 12 else steady for number in range(14)}
    outcome, _ = simulated("run", versions, 0, budget=780, made_by="history")
    assert outcome.speeds["solver"][outcome.speeds["verdict"] != "no change"].tolist() == ["c12"]
