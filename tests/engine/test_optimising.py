"""Problems with an objective, from the solver's reports to the stored and judged rows."""

import contextlib
import sys
import time
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from helpers import FAULTY, cli, rows_on_disk, start, strays, wait_until

import compare
from compare.engine.lane import Lane, Setup
from compare.engine.settings import Settings
from compare.engine.specs import parse_spec
from compare.errors import BadInput
from compare.readers.entry import Entry
from compare.runs.record import load_record
from solvers import Model

KNAPSACK = Model(
    dict.fromkeys("abcd", "0..1"), ["2*a + 3*b + 3*c + 4*d <= 7"], maximize="5*a + 6*b + 7*c + 8*d"
)
# The same, but too large for brute force.
PADDED = Model(
    KNAPSACK.variables | {"e": "0..59", "f": "0..59"},
    [*KNAPSACK.constraints, "e + f == 0"],
    maximize="5*a + 6*b + 7*c + 8*d",
)


def ours(name):
    return f"{FAULTY}/optimisers.py:{name}"


def solve(model, *specs, **settings):
    setup = Setup([parse_spec(spec) for spec in specs], Settings(**settings))
    with contextlib.closing(Lane(setup)) as lane:
        return lane.solve(Entry(model))


def values(row):
    return [point.objective for point in row.curve if point.objective is not None]


@pytest.mark.parametrize(
    ("name", "status", "curve", "detail"),
    [
        ("greedy", "feasible", [11], ""),
        ("proves", "solved", [5, 11, 15], ""),
        ("boasts", "wrong", [11], "false optimum: 15 beats 11: brute force has a=0 b=0 c=1 d=1"),
        ("yields_none", "error", [5], "yielded None, not a value for each variable"),
        ("proves_with_numpy", "solved", [15], ""),
        ("hangs", "feasible", [5, 11], "past the limit of 1 s"),
        ("crashes", "error", [5], "it was killed by SIGABRT"),
        ("cheats", "wrong", [], "bad solution: constraint 1"),
        ("denies", "wrong", [], "false none: brute force has"),
        ("finds_nothing", "stuck", [], ""),
        ("Bounds", "feasible", [5, 11], ""),
        ("FalseBound", "wrong", [5, 11], "false bound: 15 beats 14"),
    ],
)
def test_a_solver_alone_is_judged_on_what_it_reports_and_claims(name, status, curve, detail):
    (row,) = solve(KNAPSACK, ours(name), timeout=1 if name == "hangs" else 10)
    assert (row.status, values(row), row.detail[: len(detail) or None]) == (status, curve, detail)
    assert all(one.time_s <= other.time_s for one, other in pairwise(row.curve))
    if name == "Bounds":
        assert [point.bound for point in row.curve if point.bound] == [99, 17]


def test_a_false_optimum_is_found_by_a_reference_and_a_loop_is_named():
    Path("boast.py").write_text("def solve(problem):\n yield [1, 1, 0, 0, 0, 0]\n return True")
    (row,) = solve(PADDED, "boast.py:solve")
    assert (row.fault.kind, "cpsat has" in row.detail) == ("false optimum", True)
    for row in solve(PADDED, "elimination", "python-constraint"):
        assert (row.status, row.fault, values(row)[-1]) == ("solved", None, 15)
        assert "our loop" in row.reply.caveats


def test_an_adapter_may_decline_one_problem():
    (row,) = solve(KNAPSACK.better_than(None), ours("Bounds"))
    assert (row.status, row.detail) == ("unsupported", "it only optimises")


def test_compiled_code_is_not_loaded_for_models():
    script = (
        "import sys; from solvers import Model, elimination, tuples\n"
        "for solver in elimination.Elimination(), tuples.Tuples():\n"
        "    assert solver.solve(Model({'a': '1..2'}, ['a > 1']), 1).solutions\n"
        "assert 'numba' not in sys.modules"
    )
    cli("-c", script, program=[sys.executable])


def test_a_flood_is_thinned_and_its_best_outlasts_a_kill():
    (row,) = solve(Model({"x": "0..99999"}, [], maximize="x"), ours("floods"), timeout=3)
    assert (row.status, row.answer) == ("feasible", (50_000,))
    assert values(row)[:100] == list(range(100))
    assert len(row.curve) < 400


PROGRAM = """
import signal, sys, time
def finish(*_):
    print("s {verdict}\\nv <instantiation> <list> a b c d </list>")
    print("v <values> {last} </values> </instantiation>")
    sys.exit({status})
signal.signal(signal.SIGTERM, {handler})
if '"d"' in open(sys.argv[1]).read():
    print("\\x1b[92mo 5 \\x1b[0m 0.1\\no 11\\no {best}", flush=True)
    time.sleep({nap})
    finish()
"""
USUAL = {"verdict": "SATISFIABLE", "last": "1 1 0 0", "best": 11, "status": 0, "nap": 0}
PROOF = {"verdict": "OPTIMUM FOUND", "last": "0 0 1 1", "best": 15}


@pytest.mark.parametrize(
    ("how", "status", "curve"),
    [
        (PROOF, "solved", [5, 11, 15]),
        ({"verdict": "OPTIMUM FOUND"}, "wrong", [5, 11]),
        (PROOF | {"last": "<lost/>"}, "error", []),
        ({"best": 99}, "feasible", [5, 11]),
        ({"last": "0 1 0 0"}, "feasible", [6]),
        ({"nap": 60, "status": 143}, "feasible", [5, 11]),
        ({"nap": 60, "handler": "signal.SIG_IGN"}, "timeout", []),
    ],
    ids=["proof", "false", "garbled", "never shown", "other values", "stopped", "deaf"],
)
def test_a_programs_values_count_as_far_as_its_solution_bears_them_out(how, status, curve):
    Path("program.py").write_text(PROGRAM.format(**{"handler": "finish"} | USUAL | how))
    spec = f"xcsp3:{sys.executable} -S program.py {{file}}"
    (row,) = solve(KNAPSACK, spec, timeout=1 if "nap" in how else 10)
    assert (row.status, values(row)) == (status, curve)
    assert "nap" not in how or all(point.time_s < 1 for point in row.curve)


def test_solutions_that_differ_only_in_helpers_are_one():
    model = Model({"a": "0..4", "h": "0..9", "b": "0..1"}, ["h >= a"], helpers=["h"])
    for limit, found in ((3, 3), (11, 10)):
        for row in solve(model, "elimination", "python-constraint", solutions=limit):
            assert (row.status, row.fault, len(row.reply.solutions)) == ("solved", None, found)


def test_a_function_gets_globals_decomposed_unless_it_names_them():
    source = """
def tour(problem):
    assert ("circuit" in str(problem["constraints"])) == hasattr(tour, "globals")
    return {"a": 1, "b": 2, "c": 0}
"""
    Path("plain.py").write_text(source)
    Path("whole.py").write_text(f"{source}tour.globals = ['circuit']")
    model = Model(dict.fromkeys("abc", "0..2"), ["circuit([a, b, c])"], minimize="a")
    plain, whole = solve(model, "plain.py:tour", "whole.py:tour")
    assert (plain.status, plain.reply.caveats) == ("feasible", "circuit decomposed")
    assert (whole.status, whole.reply.caveats) == ("feasible", "")


def test_a_run_keeps_curves_and_a_later_solver_refutes_an_earlier_one(monkeypatch):
    with pytest.raises(BadInput, match=r"--solutions 2 counts solutions, but .* has an objective"):
        compare.run(puzzles=[KNAPSACK], solvers=ours("greedy"), solutions=2)
    with monkeypatch.context() as patch:
        patch.setattr("compare.engine.reference.references_for", lambda *_: [])
        first = compare.run(puzzles=[KNAPSACK], solvers=ours("boasts"), out="run")
    assert first.results[["status", "fault"]].to_numpy().tolist() == [["solved", "unconfirmed"]]
    run = compare.run(extend="run", solvers=ours("proves"))
    assert run.results[["status", "objective", "bound", "fault"]].to_numpy().tolist() == [
        ["wrong", 11, 11, "false optimum"],
        ["solved", 15, 15, ""],
    ]
    assert not run.correct
    assert load_record(Path("run")).improvements["objective"].dropna().tolist() == [11, 5, 11, 15]


def test_solve_prints_improvements_and_whether_the_best_is_proved():
    Path("knapsack.json").write_text(KNAPSACK.key)
    lines = cli("solve", "knapsack.json", "--solver", ours("proves")).stdout.splitlines()
    assert [line.split()[-1] for line in lines[:3]] == ["5", "11", "15"]
    assert (lines[3], lines[-1][:18]) == ("a=0 b=0 c=1 d=1", "The optimum is 15,")
    heard = []
    solved = compare.solve(KNAPSACK, solver=ours("greedy"), improved=heard.append)
    assert (solved.objective, solved.optimal, solved.improvements) == (11, False, heard)
    assert not compare.solve(KNAPSACK, solver=ours("boasts")).correct


@pytest.mark.slow
@pytest.mark.parametrize("where", [[], ["--cluster", "local"]], ids=["here", "cluster"])
def test_kills_at_random_moments_leave_one_curve_for_each_solve(where):
    Path("steps.py").write_text(
        "import time\ndef solve(problem):\n for x in range(5):\n  yield [x]\n  time.sleep(0.02)"
    )
    models = [Model({"x": f"0..{top}"}, [], maximize="x").key for top in range(5, 35)]
    Path("many.jsonl").write_text("\n".join(models))
    rng, command = Random(0), ["--file", "many.jsonl", "--solver", "steps.py:solve", "--out", "run"]
    for _ in range(1 if where else 3):
        before, process = max(0, rows_on_disk("run")), start("run", *command, *where)
        wait_until(lambda: rows_on_disk("run") > before or process.poll() is not None)  # noqa: B023
        time.sleep(rng.uniform(0, 0.2))
        process.kill()
        process.communicate()
        wait_until(lambda: not strays(), 30)
        command = ["--resume", "run"]
    # As a kill between the two files would leave it, with a torn line.
    rows = Path("run/results.csv").read_text().splitlines(keepends=True)
    Path("run/results.csv").write_text("".join(rows[:-1]))
    with Path("run/improvements.csv").open("a") as points:
        points.write("many.jsonl,1")
    cli("run", "--resume", "run", *where)
    curves = load_record(Path("run")).improvements.groupby("row")["objective"].agg(list)
    assert curves.tolist() == [[0, 1, 2, 3, 4]] * len(models)
    assert Path("run/improvements.csv").read_text().count("\n") == 1 + 5 * len(models)
