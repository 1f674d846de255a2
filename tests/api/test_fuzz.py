"""The fuzzer finds bugs, shrinks them, and says how to see them again."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from faulty.broken import BROKEN, BROKEN_ON
from helpers import FAULTY, cli_here

import compare
from compare.api.fuzzer import Fuzzer
from compare.diagnosis.parts import parts_of
from compare.diagnosis.reduction import shrunk
from compare.errors import BadInput
from compare.readers.entry import Entry
from solvers import Model, problem_from_json

pytestmark = pytest.mark.usefixtures("shared_references")


@pytest.fixture
def until_the_first_bug(monkeypatch):
    """So that a test is quick on a quick machine, and has time on a slow one."""
    note = Fuzzer.note

    def note_and_stop(self, *arguments):
        note(self, *arguments)
        self.shrink_s = 0.3
        if self.failures:
            raise KeyboardInterrupt

    monkeypatch.setattr(Fuzzer, "note", note_and_stop)


def exit_code_of(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(command, shell=True, env=os.environ | {"PATH": path}).returncode


def only_failure(solver, **more):
    result = compare.fuzz(f"{FAULTY}/{solver}", seconds=60, out="found", **more)
    (failure,) = result.failures.to_dict("records")
    assert not result
    return failure, result.file


@pytest.mark.slow
@pytest.mark.parametrize("bug", BROKEN)
def test_a_broken_solver_is_caught(bug, until_the_first_bug):
    failure, file = only_failure(f"broken.py:{bug}")
    assert compare.load_puzzles(files=file)["puzzle"].tolist() == [failure["puzzle"]]
    if bug == "no_box_check":
        assert failure["clues"] == 0
    if bug in ("no_box_check", "cache_by_pattern"):  # alone, and only after other puzzles
        assert exit_code_of(failure["command"]) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("bug", "kind"), BROKEN_ON.items())
def test_a_broken_solver_of_variants_is_caught(bug, kind, until_the_first_bug):
    failure, file = only_failure(f"broken.py:{bug}", kinds=list(BROKEN_ON.values()), size=4)
    assert failure["kind"].endswith(f"({kind})")
    assert failure["constraints"] <= 3
    solvers = {name: f"{FAULTY}/broken.py:{name}" for name in (bug, "correct_on_variants")}
    statuses = compare.run(files=file, solvers=solvers).results.set_index("solver")["status"]
    assert statuses[bug] == "wrong"
    assert statuses["correct_on_variants"] in ("solved", "unsolvable")


def test_a_failing_model_is_shrunk_to_one_constraint(until_the_first_bug):
    failure, _ = only_failure("adapters.py:Truncating", kinds="model")
    (constraint,) = problem_from_json(json.loads(failure["puzzle"])).constraints
    assert "//" in constraint
    assert exit_code_of(failure["command"]) == 1


def test_a_false_optimum_is_found_and_shrunk_with_its_objective(until_the_first_bug):
    failure, _ = only_failure("adapters.py:Complacent", kinds="model")
    assert failure["kind"] == "false optimum (model)"
    assert problem_from_json(json.loads(failure["puzzle"])).objective


@pytest.mark.parametrize("message", ["", "rows", "'a: b; c' * 99"])
def test_an_exception_is_known_by_its_type_and_place(message, until_the_first_bug):
    Path("mine.py").write_text(f"def solve(rows):\n    raise KeyError({message})\n")
    result = compare.fuzz("mine.py:solve", seconds=60, kinds="classic", size=4)
    assert result.failures["kind"].tolist() == ["error: KeyError (mine.py:2 in solve)"]


def test_shrinking_keeps_only_what_matters():
    model = Model(dict.fromkeys("abcd", "0..5"), ["a < b", "b < c", "c != 3", "d == a"])

    def holds(smaller):
        return "b < c" in smaller.constraints and 4 in smaller.variables["c"]

    smallest = shrunk(parts_of(Entry(model)), holds)
    assert (smallest.constraints, list(smallest.variables), smallest.clues) == (
        ("b < c",),
        ["b", "c"],
        2,
    )


def test_the_command_groups_failures_and_exits_1():
    solver = f"{FAULTY}/broken.py:no_box_check"
    done = cli_here("fuzz", "--solver", solver, "--seconds", 1, "--out", "found", code=1)
    assert done.stdout.count("\nbad grid: ") == 1
    assert "compare run --file" in done.stdout
    with pytest.raises(BadInput, match="holds failures already"):
        compare.fuzz(solver, out="found")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("solver", "families"),
    [
        ("bitboard", {"classic"}),
        ("tuples", {"classic", "diagonal", "model"}),
        (f"{FAULTY}/broken.py:correct", {"classic"}),
    ],
)
def test_a_right_solver_passes_on_what_it_takes(solver, families):
    result = compare.fuzz(solver, seconds=1)
    assert result
    assert not Path("reports").exists()
    assert result.kinds.keys() <= families or len(families) > 1
    assert result.statuses.keys() & {"solved", "stuck"}


def test_a_function_that_was_just_defined(until_the_first_bug):
    def lazy(rows):
        return None

    (failure,) = compare.fuzz(lazy, seconds=60).failures.to_dict("records")
    assert (failure["kind"], failure["clues"]) == ("false none", 0)
    assert failure["command"].startswith("compare.run(files=")


@pytest.mark.slow
def test_a_timeout_is_reported_but_is_no_bug():
    done = cli_here(
        "fuzz", "--solver", "cmd:sleep 0.2", "--seconds", 0.2, "--timeout", 0.05, code=4
    )
    assert "A timeout is no bug" in done.stdout
    assert "nothing was tested" in done.stdout


def test_a_solver_that_never_answers_has_not_passed():
    Path("idle.py").write_text(
        "from solvers import Answer, Solver\n"
        "class Idle(Solver):\n"
        "    def solve(self, puzzle, limit): return Answer([], False)"
    )
    result = compare.fuzz("idle.py:Idle", seconds=0.05, size=4, kinds="classic")
    assert (bool(result), result.failures.empty, set(result.statuses)) == (False, True, {"stuck"})
    done = cli_here("fuzz", "--solver", "idle.py:Idle", "--seconds", 0.05, "--size", 4, code=4)
    assert "nothing was tested" in done.stdout


def test_a_kind_that_was_named_and_not_tested_is_no_pass():
    result = compare.fuzz(
        f"{FAULTY}/sound.py:solve", seconds=0.1, size=4, kinds=["classic", "killer"]
    )
    assert (bool(result), result.failures.empty, result.untested) == (False, True, ["killer"])


def test_naming_a_kind_holds_a_function_to_its_rules(until_the_first_bug):
    failure, _ = only_failure("sound.py:solve", kinds="diagonal", size=4)
    assert failure["kind"].endswith("(diagonal)")
    assert exit_code_of(failure["command"]) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kinds": "kiler"}, "did you mean 'killer'"),
        ({"kinds": "windoku", "size": 6}, "must be one of 4, 9"),
        ({"kinds": "killer"}, "does not support"),
        ({"seconds": "1"}, "seconds must be a number"),
        ({"seconds": 0}, "--seconds must be above 0"),
    ],
)
def test_misuse(arguments, message):
    with pytest.raises(BadInput, match=message):
        compare.fuzz(f"{FAULTY}/broken.py:correct", **{"size": 4} | arguments)
