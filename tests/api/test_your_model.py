"""`--model`, formulations, seeds and the textbook's form, as a user meets them."""

import gzip
import io
import json
import subprocess
import sys
from pathlib import Path

import constraint
import pytest
from helpers import EASY, ROOT, results, strays, wait_until

import compare
from compare.errors import BadInput, CannotRun
from compare.readers import builder
from compare.readers.scripts import read_models
from solvers import Model

QUEENS = ROOT / "examples" / "queens.py"
TEXTBOOK = f"{ROOT}/examples/forward_checking.py:solve"
SCRIPT = """
import os, subprocess, sys, time
from solvers import Model
print("it talks")
top = Model({"a": "0..3"}, ["a > 2"])
def below(n): return Model({"a": "0..9"}, [f"a < {n}"], maximize="a"), "and more"
def slip(n): return Model({"a": "0..9"}, [f"a <= {n}"], maximize="a")
def several(): return [top, top]
def nothing(): pass
def typo(): return Model({"a": "0..3"}, ["a < b"])
def best(): return slip(3)
def words(): return Model({name: "0..1" for name in {"a", "b", "c", "d", "e", "f", "g"}}, [])
def crash(): os._exit(7)
def endless(): subprocess.Popen(["sleep", "600"], start_new_session=True); time.sleep(600)
def greedy(): held = b"x" * 2**29; time.sleep(600)
"""
SEEDED = """
def solve(variables, domains, constraints, counters, seed=99):
    counters["seen"] = seed
    return {"a": 3}
"""


@pytest.fixture(autouse=True)
def script(own_folder):
    Path("m.py").write_text(SCRIPT)
    Path("seeded.py").write_text(SEEDED)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("m.py:absent", "m.py has no function absent"),
        ("m.mzn", "not in Python goes with --file"),
        ("m.py:nothing", "it gave None, and must return or solve a Model"),
        ("m.py:typo", "m.py, line 10: ValueError: constraint 1"),
        ("m.py:below:m=1", r"below\(n\): missing"),
        ("m.py:crash", "ended, with status 7"),
    ],
)
def test_a_mistake_gets_its_cause(spec, cause):
    with pytest.raises(BadInput, match=cause):
        compare.solve(models=spec)


def test_a_model_from_a_module_is_named_after_all_of_it():
    found = read_models(["compare.puzzles.classics:pigeonhole:n=2"], print)
    ((entry,),) = found.values()
    assert entry.id == "compare.puzzles.classics pigeonhole n=2"


@pytest.mark.parametrize(
    ("name", "limit", "value"), [("endless", "MAX_SECONDS", 1), ("greedy", "MAX_GB", 0.25)]
)
def test_a_script_is_held_to_its_limits(name, limit, value, monkeypatch):
    monkeypatch.setattr(builder, limit, value)
    with pytest.raises(BadInput, match=f"the limit of {value}"):
        compare.solve(models=f"m.py:{name}")
    wait_until(lambda: not strays())


def test_a_script_that_goes_through_a_set_gives_the_same_model_each_time(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    one, other = (read_models(["m.py:words"], print) for _ in range(2))
    assert one == other


def test_problems_are_named_and_paired_by_their_options(capsys, monkeypatch):
    specs = ["x=m.py:below:n={2,3}", "y=m.py:slip:n=2", "m.py:several"]
    text = compare.sets.show(models=specs)
    shown = [json.loads(line) for line in text.splitlines()]
    assert [(one["id"], one.get("formulation"), one.get("rating")) for one in shown] == [
        *[("m n=2", "x", "2"), ("m n=3", "x", "3"), ("m n=2", "y", "2")],
        *[("m several #1", None, None), ("m several #2", None, None)],
    ]
    assert "only one formulation states m n=3" in capsys.readouterr().err
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert compare.sets.show(files="-") == text


def test_a_formulation_that_lacks_the_objective_is_warned_of():
    said = []
    read_models(["x=m.py:top", "y=m.py:best"], said.append)
    assert said == ["only some formulations of m have an objective, so they are ranked apart"]


def test_a_planted_mistake_is_caught_and_the_run_needs_no_script():
    models = ["right=m.py:below:n={2,3}", "slip=m.py:slip:n={2,3}"]
    run = compare.run(models=models, solvers="elimination", out="run", jobs=1)
    assert not run.correct
    assert "modelling mistake" in run.verdict.lower()
    Path("m.py").unlink()
    assert not compare.run(like="run", out="again").correct


def test_objects_are_read_and_shown_as_written():
    problem = constraint.Problem()
    problem.addVariables([("x", 1), "b"], ["dark red", 0.5])
    problem.addConstraint(constraint.AllDifferentConstraint())
    problem.addConstraint(lambda b: b != 0.5, ["b"])
    given = {"puzzle": problem, "formulation": "f", "id": "one"}
    run = compare.run(puzzles=[given], solvers=[TEXTBOOK], solutions=5, out="run")
    assert run.results[["status", "solutions", "formulation", "answer"]].to_numpy().tolist() == [
        ["solved", 1, "f", '''"('x', 1)"=0.5 b="dark red"''']
    ]
    assert run.results["given"].tolist() == ["translated"]
    assert "turned into tables" in Path("run/report.html").read_text()


def test_seeds_reach_the_solvers_also_in_a_resumed_or_extended_run():
    solvers = {"f": "seeded.py:solve", "fixed": "seeded.py:solve:seed=7"}
    compare.run(models="m.py:top", solvers=solvers, solver_seeds=2, repeat=2, out="run", jobs=1)
    lines = Path("run/results.csv").read_text().splitlines(keepends=True)
    Path("run/results.csv").write_text("".join(lines[:-3]))
    compare.resume("run")
    compare.run(extend="run", solvers={"late": "seeded.py:solve"})
    seen = results("run").groupby("solver")[["solver_seed", "counters"]].agg(list)
    expected = [["1", "2", "1", "2"], ["seen=1", "seen=2", "seen=1", "seen=2"]]
    assert seen.loc["f"].tolist() == seen.loc["late"].tolist() == expected
    assert seen.loc["fixed"].tolist() == [[""] * 4, ["seen=7"] * 4]


@pytest.mark.slow
def test_a_command_gets_its_seed():
    """It says "no solution" with seed 2 alone."""
    Path("p.sh").write_text(
        'while read -r line; do [ "$1" = 2 ] && echo no solution || echo "$line"; done'
    )
    full = compare.solve(EASY).answer.replace("/", "")
    solvers = ["cmd:sh p.sh {seed}", "pipe:sh p.sh {seed}"]
    rows = compare.run(puzzles=[full], solvers=solvers, solver_seeds=3, jobs=1).results
    pairs = sorted(zip(rows["solver_seed"], rows["status"], strict=True))
    assert pairs == [(1, "solved")] * 2 + [(2, "wrong")] * 2 + [(3, "solved")] * 2


@pytest.mark.slow
def test_queens_in_three_formulations_through_two_solvers_with_three_seeds():
    models = [f"{f}={QUEENS}:{f}:n={{4,5,6,7,8}}" for f in ("pairs", "squares", "lines")]
    solvers = ["cpsat=cpsat:permute_variable_randomly=true", "python-constraint"]
    run = compare.run(models=models, solvers=solvers, solver_seeds=3)
    rows = run.results
    assert run.correct and len(rows) == 90 and set(rows["status"]) == {"solved"}
    largest = rows[(rows["solver"] == "cpsat") & (rows["id"] == "queens n=8")]
    assert sorted(largest["solver_seed"]) == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert len(set(zip(largest["formulation"], largest["guesses"], strict=True))) > 3


@pytest.mark.slow
def test_exported_files_are_read():
    export = f"import runpy; m = runpy.run_path({str(QUEENS)!r})['squares'](4)\n"
    export += "m.export_to_file('q.pb'); m.export_to_file('q.pb.txt')"
    subprocess.run([sys.executable, "-c", export], check=True)
    Path("renamed").write_bytes(gzip.compress(Path("q.pb.txt").read_bytes()))
    table = compare.load_puzzles([], ["q.pb", "q.pb.txt", "renamed"])
    assert list(table["id"]) == ["q", "q", "renamed"] and table["problem"].nunique() == 1
    Path("q.pb").write_bytes(Path("q.pb").read_bytes()[:-3])
    with pytest.raises(BadInput, match=r"q\.pb: it cannot be read as a CP-SAT"):
        compare.solve("q.pb")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("m.add_multiple_circuit([(0, 1, b), (1, 0, b)])", "cp.py:3 is add_multiple_circuit"),
        ("m.minimize(3.141592653589793 * b)", "which is no short decimal"),
        ("m.new_int_var(0, 2**40, 'wide')", "the variable wide has"),
        ("m.new_int_var(3, 2, 'empty')", "CP-SAT itself refuses it"),
    ],
)
def test_what_is_not_translated_of_cp_sat_is_named(statement, said):
    start = "from ortools.sat.python.cp_model import *\nm = CpModel(); b = m.new_bool_var('b')\n"
    Path("cp.py").write_text(start + statement)
    with pytest.raises(BadInput, match=said):
        compare.sets.show(models="cp.py:m")


@pytest.mark.slow
def test_a_32_bit_bound_is_read_and_unsupported_where_values_are_listed():
    Path("cp.py").write_text(
        "from ortools.sat.python.cp_model import *\nm = CpModel()\n"
        "x = m.new_int_var(INT32_MIN, INT32_MAX, 'x'); m.add(3 * x >= 10**9); m.minimize(x)"
    )
    listers = ["python-constraint", "elimination", TEXTBOOK]
    rows = compare.run(models="cp.py:m", solvers=["cpsat", *listers], jobs=1).results
    assert rows["objective"].dropna().tolist() == [333_333_334]
    assert sorted(rows["status"]) == ["solved", *["unsupported"] * 3]


def test_the_textbooks_form_counts_optimises_and_takes_puzzles():
    tour = Model(dict.fromkeys("abcd", "0..3"), ["circuit([a, b, c, d])"])
    best = Model(dict.fromkeys("ab", "0..9"), ["a + b < 8"], maximize="a * b")
    rows = compare.run(puzzles=[tour, EASY], solvers=[TEXTBOOK], solutions=9, jobs=1).results
    assert sorted(zip(rows["status"], rows["solutions"], strict=True)) == [
        *[("solved", 1), ("solved", 6)]
    ]
    (row,) = compare.solve(best, solver=TEXTBOOK).rows
    assert (row.status, row.curve[-1].objective or row.curve[-2].objective) == ("solved", 12)


def test_a_signature_that_cannot_be_used_gets_those_that_can():
    Path("odd.py").write_text("def solve(things, rules): pass")
    with pytest.raises(CannotRun, match=r"solve\(variables, domains, constraints\)"):
        compare.solve(EASY, solver="odd.py:solve")
