"""Code that gets only the givens is held to the rules that it shows or says that it knows."""

import sys

import pytest
from helpers import FAULTY, ROOT

import compare
from solvers import Board, Puzzle
from solvers.contract import BadOption, Unsupported
from solvers.dlx import Dlx
from solvers.interop.foreign.function import Function
from solvers.interop.foreign.probing import PROBES, probes
from solvers.tuples import Tuples

KINDS = ["classic", "latin", *PROBES]
SCRIPT = f"{sys.executable} {ROOT}/examples/submissions/script/sudoku.py"


def board_of(kind):
    return Board(3, 3, tuple(rule for rule in kind.split("+") if rule != "classic"))


def written_for(board, **settings):
    def solve(cells):
        return next(iter(Dlx().solve(Puzzle(board, bytes(cells)), 1).solutions), None)

    return Function("solve", solve, {"takes": "flat", **settings})


@pytest.mark.parametrize("own", KINDS)
@pytest.mark.parametrize("kind", KINDS[1:])
def test_a_function_gets_only_the_variant_that_it_solves(own, kind):
    function = written_for(board_of(own))
    if own == kind:
        assert function.supports(board_of(kind))
    else:
        with pytest.raises(Unsupported, match="say knows="):
            function.supports(board_of(kind))


@pytest.mark.parametrize("kind", KINDS[1:])
def test_naked_singles_solve_every_probe(kind):
    assert all(Tuples(1).solve(probe, 1).solutions for probe in probes(board_of(kind)))


def test_boxes_of_an_unusual_shape_are_rules_too():
    usual, turned = Board(2, 3), Board(3, 2)
    assert written_for(turned).supports(turned)
    assert written_for(usual, knows="classic").supports(turned)
    with pytest.raises(Unsupported, match="3x2 boxes"):
        written_for(usual).supports(turned)


def test_an_unknown_rule_is_refused():
    with pytest.raises(BadOption, match="knows is one of"):
        written_for(board_of("classic"), knows="killer")


def test_classic_code_is_unsupported_on_variants_unless_it_claims_them():
    solvers = {
        "function": f"{ROOT}/examples/backtracking.py:solve",
        "program": f"cmd:{SCRIPT}",
        "claims": f"{FAULTY}/sound.py:solve:knows=diagonal",
        "program claims": f"cmd:knows=diagonal {SCRIPT}",
    }
    puzzles = [probes(board_of(kind))[0] for kind in ("diagonal", "windoku", "latin")]
    rows = compare.run(puzzles=puzzles, solvers=solvers).results
    taken = rows[rows["status"] != "unsupported"]
    assert sorted(taken[["solver", "index", "status"]].to_numpy().tolist()) == [
        ["claims", 1, "wrong"],
        ["program claims", 1, "wrong"],
    ]
