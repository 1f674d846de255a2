"""The verdict on speed, from rounds with known noise."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compare.engine.process import without_queueing
from compare.regression import ratios as speed
from solvers.worker.wire import Reply


def verdict(typical, total=None, threshold=5):
    """Each round has five puzzles, of which the first makes the total."""
    total = typical if total is None else total
    rows = [
        (case, number, 1e9 * whole if case == 0 else most, 1e9 if case == 0 else 1)
        for number, (most, whole) in enumerate(zip(typical, total, strict=True))
        for case in range(5)
    ]
    return speed.verdict(by_rounds(rows), threshold)


def by_rounds(rows):
    return speed.by_rounds(pd.DataFrame(rows, columns=["case", "round", "cost", "cost_old"]))


@pytest.mark.parametrize(
    ("freedom", "tabled"), [(1, 63.657), (2, 9.925), (10, 3.169), (120, 2.617)]
)
def test_students_t_is_the_tables(freedom, tabled):
    assert speed.student(freedom) == pytest.approx(tabled, abs=0.002)


@pytest.mark.parametrize(
    ("heads", "tails", "chance"), [(0, 0, 1), (0, 4, 1), (10, 0, 1 / 1024), (3, 1, 5 / 16)]
)
def test_the_sign_test_counts_the_ways(heads, tails, chance):
    assert speed.sign_test(heads, tails) == pytest.approx(chance)


def test_on_a_shared_core_sleep_counts_and_queueing_does_not():
    assert without_queueing(Reply("", 0.9, 0.25, 0.125)).wall_s == 0.375


def test_the_four_verdicts():
    noise = np.array([0.99, 1.0, 1.01, 1.0, 0.995, 1.005])
    assert [verdict(noise * ratio) for ratio in (1.08, 1.0, 0.9)] == [
        "slower",
        "no change",
        "faster",
    ]
    assert verdict([0.9, 1.1, 1.0]) == verdict(noise * 1.045) == "cannot tell"
    assert verdict(noise * 0.5, noise * 1.2) == "slower"  # most puzzles gain, and the total loses


@pytest.mark.parametrize(("ratio", "change"), [(1.3, "slower"), (1 / 1.3, "faster")])
def test_a_change_that_one_of_many_looks_could_show_by_chance_needs_more_rounds(ratio, change):
    rounds = [ratio * 1.2, ratio / 1.2] * 5
    total = by_rounds([(0, number, each, 1) for number, each in enumerate(rounds)]).total
    assert total.low > 1.05 or total.high < 1 / 1.05
    assert (verdict(rounds), verdict(rounds * 2)) == ("cannot tell", change)


def test_one_odd_pair_of_processes_does_not_decide():
    assert verdict([1.0, 1.01, 0.99] * 3 + [1.19], [1] * 10) == "no change"


def test_the_total_counts_every_solve():
    rows = [(case, number, 1, 1) for number in range(20) for case in range(10)]
    rows[7] = 7, 0, 201, 1
    measured = by_rounds(rows)
    assert (measured.typical.value, measured.total.value) == (1, 2)
    assert speed.verdict(measured, 5) == "cannot tell"


def test_one_unlucky_solve_in_every_round_is_not_yet_a_slowdown():
    def rounds(count, slow):
        trials = [(case, number) for number in range(count) for case in range(15)]
        return by_rounds([(*trial, 300 if slow(*trial) else 1, 1) for trial in trials])

    assert speed.verdict(rounds(3, lambda case, number: case == number), 5) == "cannot tell"
    assert speed.verdict(rounds(12, lambda case, number: case == number), 5) == "slower"
    assert speed.verdict(rounds(3, lambda case, number: case == 0), 5) == "slower"


def test_rounds_that_are_parts_of_a_pass_still_show_one_slower_puzzle():
    rows = [(n % 10, n // 2, 3 if n % 10 == 4 else 1 + n % 3 / 1000, 1) for n in range(34)]
    assert speed.verdict(by_rounds(rows[:20]), 5) == "cannot tell"
    assert speed.verdict(by_rounds(rows), 5) == "slower"


def gated(ratio, noise, rng):
    """As a gate would: looking after every round, up to forty."""
    ratios = ratio * rng.lognormal(0, noise, 40)
    verdicts = (verdict(ratios[:rounds]) for rounds in range(speed.MIN_ROUNDS, 41))
    return next((found for found in verdicts if found != "cannot tell"), "cannot tell")


@pytest.mark.slow
def test_looking_after_every_round_seldom_errs():
    rng = np.random.default_rng(0)
    assert [gated(1.0, 0.03, rng) for _ in range(100)].count("no change") >= 98
    assert [gated(1.08, 0.03, rng) for _ in range(100)].count("slower") >= 98


@given(st.lists(st.floats(0.5, 2), min_size=3, max_size=30), st.floats(1, 50))
def test_changing_sides_mirrors_the_verdict(ratios, threshold):
    mirrored = {"slower": "faster", "faster": "slower"}
    rows = [(0, number, ratio, 1) for number, ratio in enumerate(ratios)]
    back = [(case, number, old, new) for case, number, new, old in rows]
    for pair in zip(by_rounds(rows)[:2], by_rounds(back)[:2], strict=True):  # typical, then total
        there, again = (speed.verdict(speed.Speed(r, r, len(rows)), threshold + 1e-7) for r in pair)
        assert again == mirrored.get(there, there)
