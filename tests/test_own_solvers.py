"""Bring your own solver: functions, programs, adapters and other versions."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import (
    EASY,
    FAULTY,
    MEDIUM,
    ROOT,
    cli,
    installs,
    needs,
    results,
    strays,
    write_puzzles,
)

import compare
from compare.engine.specs import parse_spec, parse_specs
from compare.errors import BadInput
from solvers import Puzzle
from solvers.printed import read_answer
from solvers.puzzle import format_grid

CLASH = "33" + EASY[2:]
SOLVED = "1234341221434321"


def statuses(solver, *puzzles, **flags):
    run = compare.run([], write_puzzles(*puzzles), solver, jobs=1, **flags)
    return run.results.sort_values("index")["status"].tolist()


def test_a_tutorial_solver_runs_beside_cpsat_in_one_command():
    mine = f"{ROOT}/examples/backtracking.py:solve"
    words = ["--set", "graded", "--level", "easy", "--sample", 3, "--timeout", 60]
    cli("run", *words, "--solver", f"mine={mine}", "--solver", "cpsat", "--out", "run")
    assert results("run")["status"].tolist() == ["solved"] * 6
    assert "mine" in Path("run/report.html").read_text()


@pytest.mark.parametrize("spec", ["solvers.py:solve", "solvers:solve", "pack.inner:solve"])
def test_a_users_solvers_py_and_its_siblings_do_not_disturb(spec):
    shutil.copy(FAULTY / "sound.py", ".")
    Path("solvers.py").write_text(
        "import numpy, sound\nprint('loading')\n"
        "def solve(rows): return numpy.array(sound.solve(rows))"
        "\nif __name__ == '__main__': raise SystemExit(9)"
    )
    Path("pack").mkdir()
    Path("pack/inner.py").write_text("from solvers import solve")
    cli("run", "--file", write_puzzles(EASY), "--solver", spec, "--solver", "mrv", "--out", "run")
    assert results("run")["status"].tolist() == ["solved"] * 2


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def solve(:", "SyntaxError"),
        ("import nowhere", "No module named 'nowhere' (mine.py:1"),
        ("import sys; sys.exit(1)", "SystemExit"),
        ("import os; os.abort()", "SIGABRT"),
        ("def other(rows): pass", "has no function solve; it has other"),
        ("def solve(rows, r, c): pass", "must take one argument"),
    ],
)
def test_a_function_that_will_not_load_stops_the_run(source, reason):
    Path("mine.py").write_text(source)
    done = cli("run", "--set", "graded", "--solver", "mine.py:solve", "--out", "run", code=4)
    assert reason in done.stderr
    assert not Path("run").exists()


@needs("cc")
def test_the_c_example_as_a_command_and_on_a_pipe():
    subprocess.run(["cc", "-O2", "-o", "fewest", ROOT / "examples/fewest.c"], check=True)
    for solver in ("cmd:./fewest", "pipe:./fewest"):
        assert statuses(solver, EASY, CLASH, MEDIUM) == ["solved", "unsolvable", "solved"]
    run = compare.run([], write_puzzles(EASY), "cmd:./fewest")
    assert any("process start-up" in warning for warning in run.warnings)
    assert not strays()


@needs("qqwing")
@pytest.mark.parametrize(
    "solver",
    ["cmd:qqwing --solve", "cmd:qqwing --solve --puzzle --csv", "pipe:qqwing --solve --one-line"],
)
def test_qqwing(solver):
    assert statuses(solver, EASY, CLASH, MEDIUM) == ["solved", "unsolvable", "solved"]


def test_a_command_gets_the_puzzle_as_an_argument_or_a_file_and_no_shell():
    assert statuses("cmd:echo {puzzle} ; touch shell", SOLVED) == ["solved"]
    assert statuses("cmd:cat {file}", SOLVED) == ["solved"]
    assert statuses("cmd:false", SOLVED) == ["error"]
    assert not Path("shell").exists()


@pytest.mark.parametrize("kind", ["cmd", "pipe"])
def test_cpu_time_covers_the_whole_tree(kind):
    Path("burn.py").write_text("import time\nwhile time.process_time() < 0.2: pass")
    Path("wrap.sh").write_text(f"while read line; do {sys.executable} burn.py; echo none; done")
    run = compare.run([], write_puzzles(CLASH), f"{kind}:sh wrap.sh")
    assert run.results["cpu_s"][0] >= 0.15


@pytest.mark.parametrize("kind", ["cmd", "pipe"])
def test_no_child_of_a_program_outlives_its_limit(kind):
    Path("wrap.sh").write_text(
        "while read line; do case $line in 33*) sleep 999 & sleep 999;; esac; echo none; done"
    )
    assert statuses(f"{kind}:sh wrap.sh", CLASH, "11" + "." * 79, timeout=1) == [
        "timeout",
        "unsolvable",
    ]
    assert not strays()


@pytest.mark.parametrize(
    "output",
    [
        "1234341221434321",
        "Puzzle:\n1...............\nSolution: 1234341221434321 (0.3 ms)",
        "1 2 | 3 4\n3 4 | 1 2\n----+----\n2 1 | 4 3\n4 3 | 2 1\n",
        "Solution: [[1, 2, 3, 4], [3, 4, 1, 2], [2, 1, 4, 3], [4, 3, 2, 1]]",
        "Solved: 1234341221434321.",
        "  1 2 3 4\nA 1 2 3 4\nB 3 4 1 2\nC 2 1 4 3\nD 4 3 2 1\n",
        "1...\n....\n....\n....\n\n1234\n3412\n2143\n4321\nSymmetry: none",
    ],
)
def test_a_programs_output_is_read_as_a_line_or_a_grid(output):
    (grid,) = read_answer(Puzzle.parse("1" + "." * 15), output).solutions
    assert format_grid(grid) == SOLVED


@pytest.mark.parametrize(
    ("text", "label", "kind"),
    [
        ("cpsat:model=alldiff", "cpsat:model=alldiff", "adapter"),
        ("old=cpsat@9.12.4544:workers=2", "old", "adapter"),
        ("a=b=dlx", "a=b", "adapter"),
        ("=1+1=dlx", "=1+1", "adapter"),
        ("cmd:prog --level=dlx", "cmd:prog --level=dlx", "cmd"),
        ("c=pipe:prog --x=1", "c", "pipe"),
        ("mine=some/where.py:go", "mine", "function"),
        ("package.module:go", "package.module:go", "function"),
    ],
)
def test_specs(text, label, kind):
    spec = parse_spec(text)
    assert (spec.label, spec.recipe.kind) == (label, kind)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["cpstat"], "did you mean 'cpsat'"),
        (["x=cpstat:model=alldiff"], "did you mean 'cpsat'"),
        (["cpsat:modle=alldiff"], "did you mean 'model'"),
        (["cpsat:model=aldiff"], "did you mean 'alldiff'"),
        (["cpsat:workers=many"], "whole number"),
        (["cpsat:workers"], "give a value"),
        (["tuples:max_size=0"], "from 1 up"),
        (["cpsat@--index-url=x"], "not a version"),
        (["mine.py"], "mine.py:solve"),
        (["cmd:"], "empty"),
        (["cmd:a 'b"], "quotation"),
        (["dlx", "dlx"], "LABEL=SPEC"),
    ],
)
def test_bad_specs(texts, message):
    with pytest.raises(BadInput, match=message):
        parse_specs(texts, print)


@pytest.mark.parametrize(
    "words", [["17hint", "--sample", 3], ["edge", "--solutions", 2], ["16x16", "--sample", 2]]
)
def test_every_solver_in_one_run(words):
    cli("run", "--set", *words, "--solver", "all", "--timeout", 2, "--out", "run")
    rows = results("run")
    assert {"mip", "cpsat", "smt", "sat"} <= set(rows["solver"])
    assert not rows["status"].isin(["wrong", "error"]).any()


def test_the_example_adapter_installs_and_passes_the_importable_suite(monkeypatch):
    shutil.copytree(ROOT / "examples/adapter", "package")
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "-q", "--target", "site", "./package"], check=True)
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))
    assert "depth-first (depth-first 1.0)" in cli("solvers").stdout
    suite = [sys.executable, "-m", "pytest", "-q", "package/test_depth_first.py"]
    assert " passed" in cli(program=suite).stdout


@installs
def test_two_versions_of_a_library_in_one_run():
    solvers = ["--solver", "python-constraint@1.4.0", "--solver", "python-constraint"]
    first = cli("run", "--set", "graded", "--sample", 3, *solvers, "--out", "run")
    assert results("run")["status"].tolist() == ["solved"] * 6
    old, new = (
        s["loaded"]["version"] for s in json.loads(Path("run/run.json").read_text())["solvers"]
    )
    assert (old, new[:20]) == ("python-constraint 1.4.0", "python-constraint2 2")
    assert "installing" in first.stderr
    assert "installing" not in cli("run", "--set", "graded", "--sample", 1, *solvers).stderr
    assert "could not install" in cli("solve", EASY, "--solver", "sat@0.0.0.1", code=4).stderr


@pytest.mark.parametrize("script", ["echo 'TypeError: x is None'; exit 1", "cat; exit 1", "cat"])
def test_a_program_that_gives_no_answer_is_an_error_and_not_wrong(script):
    Path("crash.sh").write_text(script)
    assert statuses("cmd:sh crash.sh", EASY) == ["error"]
