"""Solvers declare their threads, and a run leaves room for them."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import EASY, FAULTY, MEDIUM, cli_here, needs

import compare
from compare.engine import machine
from compare.engine.cluster import Host, places_for
from compare.engine.specs import parse_spec
from compare.errors import BadInput
from solvers.contract import EVERY_CORE, BadOption
from solvers.interop.foreign.function import Function
from solvers.worker.loading import describe, make

# This solver fails if another solve is running, in any process.
ALONE = """
import os, time, sound
def solve(rows):
    os.mkdir({lock!r})
    time.sleep(0.05)
    os.rmdir({lock!r})
    return sound.solve(rows)
"""


@pytest.fixture
def alone():
    shutil.copy(FAULTY / "sound.py", ".")
    Path("alone.py").write_text(ALONE.format(lock=str(Path("busy").absolute())))
    return "alone.py:solve"


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(machine, "cores", lambda: 2)


@pytest.mark.parametrize(
    ("jobs", "threads", "cores", "fit"),
    [
        (16, 4, 16, 4),
        (2, 4, 16, 2),
        (8, 3, 8, 2),
        (2, 8, 2, 1),
        (8, EVERY_CORE, 8, 1),
        (4, 1, 2, 4),
    ],
)
def test_jobs_leave_a_core_for_each_thread(jobs, threads, cores, fit):
    assert machine.jobs_that_fit(jobs, threads, cores) == fit


def test_workers_on_one_host_share_its_cores():
    slots = {"a1": 1, "a2": 1, "a3": 1, "b": 8, "c": 2, "just joined": 4}
    hosts = dict.fromkeys(["a1", "a2", "a3"], Host("a", 8))
    hosts |= {"b": Host("b", 12), "c": Host("c", 2), "gone": Host("d", 64)}
    assert +places_for(4, slots, hosts) == {"a1": 1, "a2": 1, "b": 3, "c": 1}
    assert +places_for(EVERY_CORE, slots, hosts) == {"a1": 1, "b": 1, "c": 1}


def test_how_a_function_declares_its_threads():
    def plain(grid): ...

    def marked(grid): ...

    def parallel(grid, threads=4): ...

    marked.threads = 3
    assert Function("f", plain, {}).threads == 1
    assert Function("f", plain, {"threads": "0"}).threads == EVERY_CORE
    assert Function("f", marked, {}).threads == 3
    assert Function("f", parallel, {}).threads == 4
    given = Function("f", parallel, {"threads": "2"})
    assert (given.threads, given.callee.options) == (2, {"threads": 2})
    with pytest.raises(BadOption, match="threads is a whole number from 0 up, not 'many'"):
        Function("f", plain, {"threads": "many"})


@pytest.mark.parametrize(
    ("spec", "threads", "words"),
    [
        ("cmd:echo threads=4", 1, ["echo", "threads=4"]),
        ("cmd:threads=4 knows=diagonal echo -j{threads}", 4, ["echo", "-j4"]),
        ("xcsp3:threads=0 echo {file}", EVERY_CORE, ["echo", "{file}"]),
        ("fzn:echo -p 6", 6, ["echo", "-p", "6"]),
    ],
)
def test_how_a_program_declares_its_threads(spec, threads, words, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))  # The adapter changes it, so it is put back.
    recipe = parse_spec(spec).recipe
    program = make(recipe, ".")
    assert (describe(program, recipe)["threads"], program.filled()) == (threads, words)


def test_a_run_makes_room_and_says_that_cores_are_lacking(two_cores, alone):
    solvers = ["--solver", f"{alone}:threads=2", "--solver", "cpsat:num_search_workers=3"]
    problems = ["--set", "graded", "--sample", 12]
    done = cli_here("run", *problems, *solvers, "--jobs", 2, "--out", "run")
    assert "with 2 cores this runs 1 solve at a time" in done.stderr
    assert json.loads(Path("run/run.json").read_text())["jobs"] == 1
    assert set(compare.load_run("run").results["status"]) == {"solved"}
    warning = "cpsat:num_search_workers=3 asked for 3 threads on a machine with 2 cores"
    for output in (done.stdout, cli_here("report", "run").stdout):
        assert warning in " ".join(output.split())


def test_a_gate_never_pins_a_solver_that_declares_threads(two_cores, alone):
    solver = f"{alone}:threads=3"
    outcome = compare.gate(solver=solver, old=solver, puzzles=[EASY, MEDIUM], budget=3, out="run")
    manifest = json.loads(Path("run/run.json").read_text())
    assert (manifest["pinned"], manifest["at_once"]) == (False, False)
    assert "Too few cores: old and new asked for 3 threads" in " ".join(str(outcome).split())


@pytest.mark.slow
@needs("minizinc")
def test_minizinc_searches_with_the_threads_that_it_declares():
    run = compare.run(puzzles=[EASY], solvers="minizinc:threads=2", out="run")
    assert set(run.results["status"]) == {"solved"}
    assert json.loads(Path("run/run.json").read_text())["solvers"][0]["loaded"]["threads"] == 2
    with pytest.raises(BadInput, match="from 1 up"):
        parse_spec("minizinc:threads=0")
