"""Writing MiniZinc, and running its solvers."""

from contextlib import closing
from itertools import combinations
from pathlib import Path
from random import Random

import pytest
from helpers import EASY, cli, needs, results, strays

import compare
from compare.errors import BadInput
from compare.puzzles import rules
from compare.puzzles.classics import queens
from compare.puzzles.generating.random_models import random_model
from compare.puzzles.readers import Reader
from solvers import Model
from solvers.formats.minizinc import to_minizinc
from solvers.minizinc import MiniZinc
from solvers.problems.constraints import GLOBALS
from solvers.rewriting.decomposition import decomposed

pytestmark = needs("minizinc")


def by_gecode(model):
    gecode = MiniZinc()
    answer = gecode.solve(decomposed(model, gecode.takes).model, 10**6)
    assert answer.exhausted
    return sorted(tuple(solution[: len(model.variables)]) for solution in answer.solutions)


def read_back(model):
    Path("m.mzn").write_text(to_minizinc(model))
    (entry,) = Reader(print).read("m.mzn")
    return entry.puzzle


def agree(model):
    solutions = sorted(rules.brute_force(model))
    assert by_gecode(model) == solutions, model.key
    again = read_back(model)
    found = {again.essence(values): values for values in by_gecode(again)}.values()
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
    assert len(found) > 1 and found[-1] == [5, 4]


def test_building_ends_before_the_search_does_and_ignores_the_users_files():
    Path("all_different.mzn").write_text("this is no MiniZinc")
    holes = {f"x{n}": "1..13" for n in range(14)}
    pairs = [f"{a} != {b}" for a, b in combinations(holes, 2)]
    with closing(MiniZinc().build(Model(holes, [*pairs, "all_different(x0, x1, x2)"]))) as built:
        assert "flatTime" in next(built.messages)["statistics"]
        assert built.process.poll() is None
    assert not strays()


def test_its_solvers_are_listed_and_others_refused():
    assert "Found: solver=gecode (Gecode " in cli("solvers").stdout
    with pytest.raises(BadInput, match=r"no solver 'gecod' .* Known: .*gecode"):
        compare.run(puzzles=EASY, solvers="minizinc:solver=gecod", out="run")
