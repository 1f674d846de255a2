"""Writing MiniZinc, and running its solvers."""

import json
import re
import subprocess
from contextlib import closing
from itertools import combinations
from pathlib import Path
from random import Random

import pytest
from helpers import EASY, cli, cli_here, needs, results, strays

import compare
from compare.errors import BadInput
from compare.puzzles.classics import queens
from compare.puzzles.generating.random_models import random_model
from compare.readers import Reader
from compare.verify import rules
from solvers import Model
from solvers.interop.writers.minizinc import to_minizinc
from solvers.minizinc import MiniZinc
from solvers.minizinc.program import MENDED_GECODE
from solvers.passes.decomposition import decomposed
from solvers.problems.constraints import GLOBALS

pytestmark = needs("minizinc")


def by_gecode(model):
    gecode = MiniZinc()
    answer = gecode.solve(decomposed(model, gecode.takes).model, 10**6)
    assert answer.exhausted
    return sorted(tuple(solution[: len(model.variables)]) for solution in answer.solutions)


def read_back(model):
    Path("m.mzn").write_text(to_minizinc(model))
    (entry,) = Reader(print).read("m.mzn")
    return entry.puzzle.as_model()


def agree(model):
    solutions = sorted(rules.brute_force(model))
    assert by_gecode(model) == solutions, model.key
    again = read_back(model)
    found = {again.projection(values): values for values in by_gecode(again)}.values()
    named = [dict(zip(again.variables, values, strict=True)) for values in found]
    assert sorted(tuple(map(each.get, model.variables)) for each in named) == solutions, model.key


@pytest.mark.slow
@pytest.mark.parametrize("name", ["", *GLOBALS])
def test_random_models_keep_their_solutions_out_and_back(name):
    for seed in range(2):
        agree(random_model(Random(f"{name}{seed}"), with_global=name))


@pytest.mark.parametrize(
    "constraint",
    [
        "a // (b - 2) == c - 3 or a % -2 == -1 and not (b, c) in [(0, 1), (2, 2)]",
        "cumulative([a, a, c], [b, 2, b], [3, 2, 1], c)",
    ],
)
def test_where_the_languages_differ(constraint):
    agree(Model({"a": "-3..1", "b": "0..3", "c": "0..3"}, [constraint]))


def test_a_written_model_has_its_globals_names_helpers_and_objective():
    variables = dict.fromkeys(["a", "var", "domain", "é", "h"], "0..3")
    model = Model(
        variables, ["circuit([a, var, domain, é])", "h <= a"], helpers=["h"], maximize="a"
    )
    assert "constraint circuit(from0([a, v1_var, v2_domain, v3_]));" in to_minizinc(model)
    again = read_back(model)
    assert again.globals == {"circuit"} and again.objective.maximize
    assert len(rules.brute_force(again)) == 6


def test_gecode_solves_and_counts():
    huge = Model({"a": "0..99999", "b": "0..99999"}, ["a * b == 3000000000"])
    puzzles, spec = [queens(12), huge, EASY], "minizinc:solver=gecode"
    run = compare.run(puzzles=puzzles, solvers=spec, solutions=2, jobs=1, out="run")
    counted, refused, sudoku = results("run").to_dict("records")
    assert (sudoku["status"], sudoku["solutions"], counted["solutions"]) == ("solved", 1, 2)
    assert 0 < float(sudoku["build_s"]) < float(sudoku["wall_s"]) and "nodes=" in sudoku["counters"]
    assert refused["status"] == "unsupported" and "integers past" in refused["detail"]
    assert "with Gecode " in Path("run/run.json").read_text()
    assert run.correct and not strays()


def test_gecode_streams_improvements():
    rising, found = Model({"a": "0..5", "b": "0..5"}, ["a != b"], maximize="2 * a + b"), []
    assert MiniZinc().optimise(rising, found.append).exhausted
    assert len(found) > 1 and found[-1] == (5, 4)


def test_building_ends_before_the_search_does_and_ignores_the_users_files():
    Path("all_different.mzn").write_text("this is no MiniZinc")
    holes = {f"x{n}": "1..13" for n in range(14)}
    pairs = [f"{a} != {b}" for a, b in combinations(holes, 2)]
    with closing(MiniZinc().build(Model(holes, [*pairs, "all_different(x0, x1, x2)"]))) as built:
        report = next(m for m in built.process.messages if m["type"] == "statistics")
        assert "flatTime" in report["statistics"]
        assert built.process.popen.poll() is None
    assert not strays()


def test_its_solvers_are_listed_and_others_refused():
    assert "Found: solver=gecode (Gecode " in cli("solvers").stdout
    with pytest.raises(BadInput, match=r"no solver 'gecod' .* Known: .*gecode"):
        compare.run(puzzles=EASY, solvers="minizinc:solver=gecod", out="run")


RULER = """include "{}.mzn";
array[1..6] of var 0..25: m;
constraint m[1] = 0 /\\ forall(i in 1..5)(m[i] < m[i + 1]);
constraint all_different([m[j] - m[i] | i, j in 1..6 where i < j]);
solve :: int_search(m, input_order, indomain_max) minimize m[6];
output [show(m[6])];
"""


def nodes_in(text):
    return int(re.search(r"nodes=(\d+)", text)[1])


@pytest.mark.parametrize(
    "included", [pytest.param("all_different", marks=pytest.mark.slow), "globals"]
)
def test_gecode_searches_an_original_as_it_does_by_itself(included):
    Path("m.mzn").write_text(RULER.format(included))
    compare.run(files="m.mzn", solvers=["minizinc", "fzn:fzn-gecode"], out="run")
    by_command, by_adapter = results("run").to_dict("records")
    library = MENDED_GECODE if "mended" in by_adapter["caveats"] else []
    for row, options in (by_adapter, library), (by_command, ["-G", "std"]):
        words = ["minizinc", "--solver", "gecode", "-s", *options, "m.mzn"]
        said = subprocess.run(words, capture_output=True, text=True, check=True).stdout
        assert (row["objective"], nodes_in(row["counters"])) == (17, nodes_in(said))


def test_the_mended_library_keeps_gecodes_own_globals():
    Path("m.mzn").write_text(
        'include "globals.mzn"; array[1..3] of var 1..3: x; var 1..3: y;'
        "constraint all_different(x) /\\ nvalue(inverse(x) ++ [y]) = 3;"
    )
    words = ["minizinc", "--solver", "gecode", *MENDED_GECODE, "-c", "m.mzn"]
    subprocess.run(words, capture_output=True, check=True)
    called = " ".join(re.findall(r"constraint (\w+)", Path("m.fzn").read_text()))
    assert all(name in called for name in ("all_different_int", "inverse", "nvalue"))


def script(name, body):
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)


def test_a_solver_from_its_msc_file_with_free_search():
    script("mine", f'echo "$@" >> {Path.cwd()}/flags; exec fzn-gecode "$@"')
    about = {"id": "my.mine", "name": "Mine", "version": "1", "executable": "./mine"}
    Path("mine.msc").write_text(json.dumps(about | {"stdFlags": ["-a", "-f"]}))
    Path("m.mzn").write_text(RULER.format("globals"))
    compare.run(files="m.mzn", solvers="minizinc:solver=mine.msc,free=true", out="run")
    assert results("run")["objective"][0] == 17
    assert all("-f" in line.split() for line in Path("flags").read_text().splitlines())
    with pytest.raises(BadInput, match=r"cannot read none\.msc"):
        compare.run(puzzles=EASY, solvers="minizinc:solver=none.msc", out="none")


def test_a_flatzinc_solver_takes_any_problem_and_need_not_know_statistics():
    script("young", 'case " $* " in *" -s "*) exit 2;; esac; exec fzn-gecode "$@"')
    compare.run(puzzles=[queens(6), EASY], solvers="fzn:./young", solutions=9, out="run")
    assert results("run")[["status", "solutions"]].to_numpy().tolist() == [
        ["solved", 4],
        ["solved", 1],
    ]
    assert not strays()


@pytest.mark.parametrize("suffix", ["mzn", pytest.param("fzn", marks=pytest.mark.slow)])
def test_flatzinc_solvers_that_misbehave(suffix):
    bodies = {
        "wrong": "printf 'x = 1;\\n----------\\n'",
        "denies": "echo =====UNSATISFIABLE=====",
        "mute": "printf -- '----------\\n'",
        "fails": "echo out of cheese >&2; exit 3",
    }
    for name, body in bodies.items():
        script(name, body)
    Path("m.mzn").write_text("var 1..3: x; var 1..1: y; constraint x * x > 3;")
    Path("m.fzn").write_text("var 1..3: x :: output_var; constraint int_lt(1, x); solve satisfy;")
    compare.run(files=f"m.{suffix}", solvers=[f"fzn:./{name}" for name in bodies], out="run")
    rows = {row["solver"].removeprefix("fzn:./"): row for row in results("run").to_dict("records")}
    assert [rows[name]["status"] for name in bodies] == ["wrong", "wrong", "error", "error"]
    assert "exited with status 3: out of cheese" in rows["fails"]["detail"]


@pytest.mark.slow
def test_a_flatzinc_solver_in_fuzz_and_gate():
    script("denies", "echo =====UNSATISFIABLE=====")
    Path("m.mzn").write_text(RULER.format("globals"))
    cli_here(
        "gate", "--solver", "fzn:./denies", "--old", "fzn:fzn-gecode", "--file", "m.mzn", code=1
    )
    cli_here("fuzz", "--solver", "fzn:./denies", "--seconds", 1, code=1)
    cli_here("fuzz", "--solver", "fzn:fzn-gecode", "--seconds", 2, "--timeout", 10)
