"""Repositories and puzzles for the tests of `gate` and `history`."""

import subprocess
from pathlib import Path
from random import Random

import pytest
from helpers import FAULTY, write_puzzles

import compare
from compare.engine.lane import Lane
from compare.puzzles.symmetry import shuffled
from solvers import Board, Puzzle

NINE = Board.of_size(9)
REGRESSIONS = f"{FAULTY}/regressions.py"


@pytest.fixture
def few_blanks(own_folder, monkeypatch):
    """Fifty with one blank each, of which one starts with 1 and 2. Rounds are short and few."""
    monkeypatch.setattr("compare.api.rounds.ROUND_S", 0.02)
    monkeypatch.setattr("compare.regression.long_rounds.ENOUGH_SOLVES", 0)
    first = Puzzle(NINE, NINE.plain_solution())
    others = (shuffled(first, Random(seed)) for seed in range(99))
    grids = [first, *(grid for grid in others if grid.givens[:2] != b"\1\2")][:50]
    write_puzzles(*(grid.with_given(40, 0) for grid in grids))


@pytest.fixture
def made_up_times(monkeypatch):
    """Solves are real, but each is recorded as taking 1 ms, or what its counter `cost_ms` says.
    It counts as parallel if it has the counter `cores`.
    This holds for runs in the process of the test itself.
    """
    make_up_times(monkeypatch)


def make_up_times(monkeypatch):
    run = Lane.run

    def with_made_up_time(row):
        counters = row.reply.counters or {}
        seconds = counters.get("cost_ms", 1) / 1000
        times = {"wall_s": seconds, "cpu_s": seconds, "wait_s": 0.0, "yardsticks": (1e-4,) * 3}
        return row._replace(reply=row.reply._replace(parallel="cores" in counters, **times))

    def run_with_made_up_times(lane, jobs):
        outcome = run(lane, jobs)
        return outcome._replace(rows=[with_made_up_time(row) for row in outcome.rows])

    monkeypatch.setattr(Lane, "run", run_with_made_up_times)


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    local = ["-c", "protocol.file.allow=always", "-c", "init.defaultBranch=main"]
    return subprocess.check_output(["git", *identity, *local, *words], text=True).strip()


def commit(subject, **files):
    if not Path(".git").exists():
        git("init", "-q")
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    git("add", *files or ["-u"])
    git("commit", "-q", "--allow-empty", "-m", subject)
    return git("rev-parse", "--short", "HEAD")


def solver_doing(units, answer="fill(rows)"):
    source = Path(REGRESSIONS).read_text()
    return f"{source}\ndef solve(rows):\n    work({units})\n    return {answer}\n"


def solver_costing(milliseconds, answer="fill(rows)"):
    """For the fixture made_up_times."""
    body = f"counters['cost_ms'] = {milliseconds}\n    return {answer}"
    return f"{Path(REGRESSIONS).read_text()}\ndef solve(rows, counters):\n    {body}\n"


def gate(solver="mine.py:solve", **flags):
    """Strict, with a threshold that no noise reaches, and a budget that is never spent."""
    if "old" not in flags:
        flags.setdefault("against", "HEAD")
    flags = {"files": "puzzles.txt", "threshold": 200, "budget": 10**6, "strict": True} | flags
    return compare.gate(solver=solver, **flags)
