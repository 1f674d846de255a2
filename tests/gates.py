"""Repositories and puzzles for the tests of `gate` and `history`."""

import subprocess
from pathlib import Path
from random import Random

import pytest
from helpers import FAULTY, write_puzzles

import compare
from compare.puzzles.symmetry import shuffled
from solvers import Board, Puzzle

NINE = Board.of_size(9)
REGRESSIONS = f"{FAULTY}/regressions.py"


@pytest.fixture
def few_blanks(own_folder, monkeypatch):
    """Fifty with one blank each, of which one starts with 1 and 2. Rounds are short and few."""
    monkeypatch.setattr("compare.api.measuring.ROUND_S", 0.02)
    monkeypatch.setattr("compare.regression.long_rounds.ENOUGH_SOLVES", 0)
    first = Puzzle(NINE, NINE.plain_solution())
    others = (shuffled(first, Random(seed)) for seed in range(99))
    grids = [first, *(grid for grid in others if grid.givens[:2] != b"\1\2")][:50]
    write_puzzles(*(grid.with_given(40, 0) for grid in grids))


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


def gate(solver="mine.py:solve", **flags):
    """Strict, and with a threshold that no noise reaches."""
    if "old" not in flags:
        flags.setdefault("against", "HEAD")
    flags = {"files": "puzzles.txt", "threshold": 200, "strict": True} | flags
    return compare.gate(solver=solver, **flags)
