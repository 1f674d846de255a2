"""The fuzzer finds bugs, shrinks them, and says how to see them again."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from faulty.broken import BROKEN
from helpers import FAULTY, cli

import compare
from compare.workflows.fuzzing import Hunter


@pytest.fixture
def until_the_first_bug(monkeypatch):
    """So that a test is quick on a quick machine, and has time on a slow one."""
    note = Hunter.note

    def note_and_stop(self, *arguments):
        note(self, *arguments)
        if self.failures:
            raise KeyboardInterrupt

    monkeypatch.setattr(Hunter, "note", note_and_stop)


def exit_code_of(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(command, shell=True, env=os.environ | {"PATH": path}).returncode


@pytest.mark.parametrize("bug", BROKEN)
def test_a_broken_solver_is_caught(bug, until_the_first_bug):
    hunt = compare.fuzz(f"{FAULTY}/broken.py:{bug}", seconds=25, out="found")
    (failure,) = hunt.failures.to_dict("records")
    assert compare.load_puzzles(files=hunt.file)["puzzle"].tolist() == [failure["puzzle"]]
    if bug == "no_box_check":
        assert failure["clues"] == 0
    if bug != "crashes_when_full":
        assert exit_code_of(failure["command"]) == 1


def test_the_command_groups_failures_and_exits_1():
    solver = f"{FAULTY}/broken.py:no_box_check"
    done = cli("fuzz", "--solver", solver, "--seconds", 6, "--out", "found", code=1)
    assert done.stdout.count("\nbad grid: ") == 1
    assert "compare run --file" in done.stdout
    cli("fuzz", "--solver", solver, "--out", "found", code=2)


@pytest.mark.parametrize("solver", ["bitboard", "tuples", f"{FAULTY}/broken.py:correct"])
def test_a_right_solver_passes(solver):
    assert "No bug found" in cli("fuzz", "--solver", solver, "--seconds", 2).stdout
    assert not Path("reports").exists()


def test_a_timeout_is_reported_but_is_no_bug():
    done = cli("fuzz", "--solver", "cmd:sleep 0.2", "--seconds", 1, "--timeout", 0.05)
    assert "A timeout is no bug" in done.stdout
