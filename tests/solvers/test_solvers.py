"""What is particular to each hand-written solver."""

import os
import subprocess
import sys
from itertools import combinations
from random import Random

import pytest
from helpers import EASY, EVIL, HARD, MEDIUM
from hypothesis import assume, given
from hypothesis import strategies as st

from compare.conformance import HARD_CASES
from compare.puzzles.deductions import deductions
from compare.puzzles.generating.traps import ClassicTraps
from compare.verify import rules
from solvers import Board, Puzzle
from solvers.bitboard import Bitboard
from solvers.dlx import Dlx
from solvers.elimination import Elimination
from solvers.mrv import Mrv
from solvers.tuples import Tuples

NINE = Board.of_size(9)
seeds = st.integers(0, 10**9).map(Random)


@given(seeds)
def test_elimination_finds_the_smallest_solution_first(rng):
    puzzle = ClassicTraps(Board.of_size(6)).thin(rng, 0.3)
    every = Dlx().solve(puzzle, 10_000)
    assume(every.exhausted)
    assert Elimination().solve(puzzle, 3).solutions == sorted(every.solutions)[:3]


def test_elimination_counts_its_two_phases():
    easy = Puzzle.parse(EASY)
    assert Elimination().solve(easy, 1).counters == {"guesses": 0, "filled": 81 - easy.clues}
    assert Elimination().solve(Puzzle.parse(EVIL), 1).counters["guesses"] > 0


@pytest.mark.parametrize(
    ("line", "least"), [(EASY, 1), (MEDIUM, 2), (HARD, 3), (EVIL, None)], ids=range(4)
)
def test_tuples_stops_at_its_max_size(line, least):
    puzzle = Puzzle.parse(line)
    solved = [bool(Tuples(size).solve(puzzle, 1).solutions) for size in (1, 2, 25)]
    assert solved == [least is not None and size >= least for size in (1, 2, 3)]
    counters = Tuples().solve(puzzle, 1).counters
    if least:
        assert (counters["pairs"] + counters["tuples"] > 0) == (least > 1)
        assert (counters["tuples"] > 0) == (least > 2)


def by_brute_force(puzzle, max_size):
    """The fixpoint of tuples, by trying every subset of every unit."""
    size = puzzle.board.size
    left = [{given} if given else set(range(1, size + 1)) for given in puzzle.givens]
    before = None
    while before != (before := sum(map(len, left))):
        for unit in puzzle.board.units:
            for n in range(1, min(max_size, size - 1) + 1):
                for cells in combinations(unit, n):
                    digits = set().union(*(left[cell] for cell in cells))
                    for other in set(unit) - set(cells) if len(digits) == n else ():
                        left[other] -= digits
    return [sorted(digits) for digits in left]


@given(seeds, st.sampled_from([1, 2, 3, 25]))
def test_tuples_reaches_the_one_fixpoint(rng, max_size):
    puzzle = ClassicTraps(Board.of_size(6)).thin(rng, rng.uniform(0.2, 0.45))
    assert list(map(list, deductions(puzzle, max_size, 60).candidates)) == by_brute_force(
        puzzle, max_size
    )


@given(seeds)
def test_the_complete_solvers_find_the_same_solutions(rng):
    traps = ClassicTraps(NINE)
    kinds = ["dense", "no solution", "several solutions", "clash", "full", "17 clues"]
    puzzle = traps.makers[rng.choice(kinds)](rng)
    answers = [solver.solve(puzzle, 20_000) for solver in (Bitboard(), Dlx(), Mrv())]
    assert len({len(answer.solutions) for answer in answers}) == 1
    if answers[0].exhausted:
        assert len({frozenset(answer.solutions) for answer in answers}) == 1
    assert all(rules.are_solutions([(puzzle, grid) for grid in answers[0].solutions]))


@pytest.mark.parametrize("line", HARD_CASES, ids=range(5))
def test_the_reference_counts_the_hard_cases(line):
    answer = Bitboard().solve(Puzzle.parse(line), 20_000)
    assert (len(answer.solutions), answer.exhausted) == (HARD_CASES[line], True)


@pytest.mark.slow
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="it names an x86 processor")
def test_bitboard_needs_no_vector_instructions_beyond_the_baseline(tmp_path):
    script = (
        "from solvers import Puzzle; from solvers.bitboard import Bitboard;"
        f"print(len(Bitboard().solve(Puzzle.parse({list(HARD_CASES)[3]!r}), 20000).solutions))"
    )
    env = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=env) == b"10106\n"


@given(seeds, st.sampled_from(["2x2", "2x3", "3x2", "3x3", "3x4"]))
def test_the_two_verifiers_agree(rng, box):
    traps = ClassicTraps(Board.of_box(box))
    full = traps.thin(rng, 1)
    puzzle = Puzzle(full.board, bytes(digit * (rng.random() < 0.3) for digit in full.givens))
    cell, digit = rng.randrange(full.board.cells), rng.choice([0, 1, 2, 3, 4, 26, 255])
    grid = full.with_given(cell, digit).givens
    assert rules.are_solutions([(puzzle, grid)]) == [grid == full.givens]
    assert rules.is_solution(puzzle, grid) == (grid == full.givens)


def test_a_latin_square_is_not_a_solution():
    square = bytes((row + column) % 9 + 1 for row in range(9) for column in range(9))
    assert rules.are_solutions([(Puzzle(NINE, bytes(81)), square)]) == [False]
