"""Faulty solvers get the right row, and the run goes on."""

from pathlib import Path

import pytest
from helpers import EASY, FAULTY, HARD, MEDIUM, strays, write_puzzles

import compare
from compare.errors import BadInput

pytestmark = pytest.mark.usefixtures("shared_references")

FOUR = ["3..1.4....4.4..2", "1..4.4....4.4..1", "2..1.4....4.4..3"]
FAULTS = {
    "changes_a_given": ("wrong", "changed given: the given 3 at r1c1 was changed"),
    "repeats_a_digit": ("wrong", "bad grid: r1c1 and r1c2 are both 3 in row 1"),
    "leaves_blanks": ("wrong", "r1c2 is left blank"),
    "says_none": ("wrong", "false none: "),
    "hangs_in_c": ("timeout", "past the limit of 3 s"),
    "segfaults": ("error", "SIGSEGV"),
    "eats_memory": ("memory", "past the limit of 100 MB"),
    "has_a_child_eat_memory": ("memory", "past the limit of 100 MB"),
    "prints": ("solved", ""),
    "raises": ("error", "IndexError: list index out of range (functions.py:"),
    "exits": ("error", "SystemExit: 3"),
    "exits_hard": ("error", "exited with status 0"),
    "reads_input": ("error", "EOFError"),
    "returns_nonsense": ("error", "returned 'solved!'"),
    "leaves_a_daemon": ("timeout", "past the limit"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_costs_one_row(name):
    status, detail = FAULTS[name]
    file = write_puzzles(MEDIUM, EASY, HARD, MEDIUM)
    solver = f"{FAULTY}/functions.py:{name}"
    run = compare.run(files=file, solvers=solver, timeout=3, memory=100, jobs=1, out="run")
    rows = run.results.sort_values("index")
    assert rows["status"].tolist() == ["solved", status, "solved", "solved"]
    assert detail in rows["detail"].iloc[1]
    assert run.correct == (status != "wrong")
    assert not strays()


def test_a_late_answer_is_a_timeout_and_sleep_is_not_cpu_time():
    Path("slow.py").write_text("import time\ndef solve(rows): time.sleep(0.06)")
    file = write_puzzles("11" + "." * 79)
    late = compare.run([], file, "slow.py:solve", timeout=0.05).results.iloc[0]
    assert (late["status"], late["wall_s"]) == ("timeout", 0.05)
    row = compare.run([], file, "slow.py:solve").results.iloc[0]
    assert row["status"] == "unsolvable"
    assert row["cpu_s"] < row["wait_s"] <= row["wall_s"] >= 0.06


def test_a_slow_puzzle_in_a_quick_batch_loses_no_row():
    Path("mostly.py").write_text(
        "import time\ndef solve(rows):\n    if rows[0][2] == 2: time.sleep(100)\n"
    )
    file = write_puzzles(*["11" + "." * 79] * 600, *["112" + "." * 78] * 3)
    run = compare.run([], file, ["mostly.py:solve", "bitboard"], timeout=0.5)
    assert run.results["status"].value_counts().to_dict() == {"unsolvable": 1203, "timeout": 3}


@pytest.mark.slow
def test_repeats_and_shuffles_are_the_same_for_all_and_seeded():
    def go(seed, solvers="mrv", repeat=1):
        return compare.run("graded", [], solvers, sample=4, shuffle=3, repeat=repeat, seed=seed)

    first, again, other = go(1, ["dlx", "mrv"], repeat=2), go(1), go(2)
    assert first.results.groupby(["index", "shuffle"])["answer"].nunique().tolist() == [1] * 12
    assert len(first.results) == 4 * 3 * 2 * 2
    assert set(first.results["shuffle"]) == {1, 2, 3}
    assert first.puzzles["puzzle"].nunique() == 12
    assert first.puzzles.equals(again.puzzles)
    assert set(first.puzzles["index"]) != set(other.puzzles["index"])


def test_unsupported_boards_and_counts():
    solvers = ["bitboard", f"{FAULTY}/sound.py:solve"]
    run = compare.run([], write_puzzles(*FOUR), solvers, solutions=2)
    assert set(run.results["status"]) == {"unsupported"}


@pytest.mark.parametrize(
    "flags",
    [
        {"timeout": 0},
        {"timeout": float("nan")},
        {"solutions": 0},
        {"solutions": 10**9},
        {"repeat": 10**7},
        {"shuffle": 10**9},
        {"jobs": 0},
        {"repeat": 1.5},
        {"memory": -1},
        {"sample": 0},
        {"sample": 5, "all": True},
        {"index": 201},
        {"level": "eazy"},
    ],
    ids=str,
)
def test_bad_settings_are_refused_before_anything_is_written(flags):
    with pytest.raises(BadInput):
        compare.run("graded", **flags)
    assert not Path("reports").exists()
