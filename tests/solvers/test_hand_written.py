"""The hand-written solvers on other units and on models, and the cache of their compiled code."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random

import pytest
from helpers import EASY, EVIL, HARD, MEDIUM, ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from compare.puzzles.generating import generator, variant_generator
from solvers import Board, Model, Puzzle
from solvers.bitboard import Bitboard
from solvers.compiled import boards
from solvers.dlx import Dlx
from solvers.elimination import Elimination
from solvers.mrv import Mrv
from solvers.tuples import Tuples

seeds = st.integers(0, 2**32).map(Random)

# NFS refuses an exclusive lock on a file that is not open for writing.
ON_NFS = """
import errno, fcntl, os
def flock(file, how, real=fcntl.flock):
    if fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
        raise SystemExit(os.strerror(errno.EBADF))
    real(file, how)
fcntl.flock = flock
from solvers.compiled.outer import outer
print(outer(1), "loaded" if outer.stats.cache_hits else "compiled")
"""


@pytest.mark.slow
def test_compiled_code_is_shared_by_checkouts_until_any_of_its_sources_changes(tmp_path):
    def run(checkout, step, cache=tmp_path / "user"):
        compiled = Path(checkout, "solvers", "compiled")
        if not compiled.exists():
            shutil.copytree(ROOT / "solvers", compiled.parent, ignore=caches)
        start = "from solvers.compiled.jit import INT, entry, kernel\n"
        (compiled / "inner.py").write_text(f"{start}@kernel\ndef inner(x): return x + {step}")
        outer = "from .inner import inner\n@entry(INT)\ndef outer(x): return inner(x)"
        (compiled / "outer.py").write_text(start + outer)
        env = os.environ | {"XDG_CACHE_HOME": str(cache)}
        env.pop("NUMBA_CACHE_DIR", None)
        env.pop("COMPARE_CACHE_DIR")
        command = [sys.executable, "-c", ON_NFS]
        return subprocess.check_output(command, cwd=checkout, env=env, text=True).strip()

    caches = shutil.ignore_patterns("__pycache__")
    assert run("one", 1) == "2 compiled"
    assert run("two", 1) == "2 loaded"
    assert run("one", 20) == "21 compiled"
    assert run("one", 20, cache=os.devnull) == "21 compiled"
    assert list(Path("one/solvers/compiled/__pycache__").rglob("*.nbc"))


@pytest.mark.parametrize(
    ("board", "count"),
    [
        (Board(2, 2), 288),
        (Board(2, 2, ("latin",)), 576),
        (Board(2, 2, ("diagonal",)), 48),
        (Board(2, 2, ("windoku",)), 168),
        (Board(1, 5, ("diagonal", "latin")), 960),
    ],
    ids=lambda value: getattr(value, "key", value),
)
def test_the_known_counts_of_empty_boards(board, count):
    empty = Puzzle(board, bytes(board.cells))
    expected = sorted(variant_generator.solutions(empty.variant, 1000))
    assert len(expected) == count
    for solver in (Dlx(), Mrv(), Elimination()):
        assert sorted(solver.solve(empty, 1000).solutions) == expected


def test_six_units_to_a_cell():
    board = Board(3, 3, ("diagonal", "windoku"))
    full = Dlx().solve(Puzzle(board, bytes(81)), 1).solutions[0]
    puzzle = Puzzle(board, full[:27] + bytes(36) + full[63:])
    expected = sorted(variant_generator.solutions(puzzle.variant, 500))
    assert 0 < len(expected) < 500
    for solver in (Dlx(), Mrv(), Elimination()):
        assert sorted(solver.solve(puzzle, 500).solutions) == expected
    assert not Bitboard().supports(board)


@settings(max_examples=30)
@given(seeds, st.sampled_from(["diagonal", "jigsaw", "latin"]), st.sampled_from([1, 2, 25]))
def test_on_a_model_each_solver_reaches_what_its_compiled_twin_does(rng, kind, max_size):
    puzzle = variant_generator.proper(kind, rng.choice([4, 6]), rng)[0].problem()
    tuples = Tuples(max_size)
    compiled, plain = tuples.solve(puzzle, 1), tuples.solve(puzzle.as_model(), 1)
    assert bytes(compiled.partial or compiled.solutions[0]) == bytes(
        digit or 0 for digit in plain.partial or plain.solutions[0]
    )
    changed = puzzle.with_given(rng.randrange(puzzle.board.cells), rng.randrange(5))
    compiled, plain = (Elimination().solve(each, 3) for each in (changed, changed.as_model()))
    assert compiled.solutions == list(map(bytes, plain.solutions))
    assert compiled.counters["guesses"] == plain.counters["guesses"]
    assert sorted(Dlx().solve(changed, 999).solutions) == sorted(
        Mrv().solve(changed, 999).solutions
    )


def test_the_levels_of_classic_puzzles_hold_for_their_models():
    for line in (EASY, MEDIUM, HARD, EVIL):
        puzzle = Puzzle.parse(line)
        solved = [bool(Tuples(n).solve(puzzle.as_model(), 1).solutions) for n in (1, 2, 25)]
        assert ("evil", "hard", "medium", "easy")[sum(solved)] == generator.level_of(puzzle)


def test_many_jigsaws_do_not_fill_the_memory():
    for swap in range(100):
        regions = [cell // 10 for cell in range(100)]
        regions[0], regions[swap] = regions[swap], regions[0]
        boards.tables(Board(1, 10, regions=tuple(regions)))
    assert boards.tables.cache_info().currsize <= 64


TERMS = ["{}", "{}", "{}", "{} + 1", "abs({})", "{} - {}", "2 // {}", "[3, 0][{}]", "1"]
RULES = ["{} < {}", "{} + {} == {}", "{} != {} or {} == 1", "{} == 2", "{} % {} == 0"]


@given(seeds)
def test_models_against_trying_everything(rng):
    def term():
        return rng.choice(TERMS).format(*rng.choices(list(domains), k=2))

    for _ in range(10):
        domains = {name: sorted(rng.sample(range(-1, 3), rng.randint(1, 3))) for name in "abcde"}
        texts = [f"all_different({', '.join(rng.sample(list(domains), rng.randint(2, 4)))})"]
        texts += [f"all_different({term()}, {term()}, {term()})"] * rng.randrange(2)
        texts += [rng.choice(RULES).format(term(), term(), term())] * rng.randrange(2)
        model = Model(domains, texts)
        expected = [v for v in product(*domains.values()) if holds(texts, domains, v)]
        answer = Elimination().solve(model, 1000)
        assert (answer.solutions, answer.exhausted) == (expected, True), model.as_json()
        answer = Tuples().solve(model, 1)
        if answer.exhausted:
            assert list(map(tuple, answer.solutions)) == expected, model.as_json()
        for solution in expected if answer.partial else []:
            assert all(x in (None, y) for x, y in zip(answer.partial, solution, strict=True))


def holds(texts, names, values):
    scope = dict(zip(names, values, strict=True))
    scope["all_different"] = lambda *terms: len(set(terms)) == len(terms)
    try:
        return all(eval(text.replace("[3, 0]", "{0: 3, 1: 0}"), scope) for text in texts)
    except (ZeroDivisionError, KeyError):
        return False


def test_tuples_uses_a_constraint_only_at_its_last_unknown_and_finds_pairs_of_terms():
    stuck = Tuples().solve(Model({"a": "1..2", "b": "1..2"}, ["a < b"]), 1)
    assert (stuck.partial, stuck.exhausted) == ([None, None], False)
    model = Model(
        {"a": "1..2", "b": "0..1", "c": "1..3"}, ["all_different(a, b + 1, c)", "a < c - 1"]
    )
    answer = Tuples().solve(model, 1)
    assert (answer.solutions, answer.counters["pairs"]) == ([[1, 1, 3]], 1)
    assert Tuples(1).solve(model, 1).partial
    crowded = Model(dict.fromkeys("abcd", "1..3"), ["all_different(a, b, c, d)"])
    assert (Tuples().solve(crowded, 1).exhausted, Tuples(2).solve(crowded, 1).exhausted) == (1, 0)


def test_a_model_deeper_than_pythons_stack():
    model = Model(
        {f"x{i}": "0..1" for i in range(3000)}, [f"x{i} != x{i + 1}" for i in range(2999)]
    )
    assert len(Elimination().solve(model, 5).solutions) == 2


@pytest.mark.parametrize("kind", ["killer", "kenken", "futoshiki", "adjacent"])
def test_cages_and_signs_give_the_solutions_that_the_generator_counts(kind):
    for seed in range(8):
        variant, grid = variant_generator.proper(kind, 4, Random(seed))
        assert Elimination().solve(variant.problem(), 2).solutions == [tuple(grid)]
        looser = replace(variant, givens=b"", cages=variant.cages[2:])
        found = Elimination().solve(looser.model(), 600).solutions
        assert list(map(bytes, found)) == sorted(variant_generator.solutions(looser, 600))
