"""`compare solve`: its verdicts, its steps and hints, and its drawings."""

import re
from random import Random

import pytest
from helpers import EASY, EVIL, FAULTY, HARD, cli, cli_here
from hypothesis import given, settings
from hypothesis import strategies as st

import compare
from compare.api.solving import solve
from compare.puzzles.deductions import deductions
from compare.puzzles.generating import variant_generator
from compare.report.grids import draw_grid, legend
from solvers import Cage, Model, Puzzle, Variant
from solvers.tuples import Tuples

LONG_SEARCH = ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4........."


@pytest.mark.parametrize(
    ("puzzle", "unique", "words"),
    [
        ("." * 16, False, "There is more than one solution: r"),
        ("33" + EASY[2:], False, "the givens clash, as r1c1 and r1c2 are both 3 in row 1"),
        ("12345678." + "." * 8 + "9" + "." * 63, False, "no solution: r1c9 has no candidate left"),
        (LONG_SEARCH, False, "There is no solution"),
        (Model({"a": "1..3", "b": "2..9"}, ["a > b"]), True, "The solution is unique."),
    ],
    ids=range(5),
)
def test_it_says_how_many_solutions_or_why_none(puzzle, unique, words):
    solved = solve(puzzle)
    assert (solved.unique, words in solved.verdict) == (unique, True)
    assert str(solved).endswith(solved.verdict)


def test_a_wrong_answer_leads_the_verdict():
    verdict = solve(EASY, solver=lambda rows: [[1] * 9] * 9).verdict
    assert re.fullmatch(r"The answer of .* is wrong \(.*\)\. The solution is unique\.", verdict)


def test_helpers_are_not_shown_and_a_model_has_no_givens_to_blame():
    model = Model({"h": "0..9", "a": "1..2"}, ["h == 2 * a"], helpers=["h"])
    assert re.fullmatch(r"a=\d\n.* more than one solution: a can be .*", str(solve(model)))
    assert "givens" not in solve(Model({"a": "1..2"}, ["1 > 2"])).verdict


def test_it_takes_a_pipe_a_source_and_a_solver():
    piped = cli("solve", stdin=EASY).stdout
    assert "|[3] " in piped and piped.endswith("The solution is unique.\n")
    stuck = solve(sets="graded", index=4, solver="tuples:max_size=1", explain=True)
    assert stuck.tested
    assert "tuples:max_size=1: stuck" in str(stuck) and "remaining candidates" in str(stuck)
    assert [step for step in stuck.steps if not step.startswith("naked single")] == []
    wrong = cli_here("solve", EASY, "--solver", f"{FAULTY}/functions.py:repeats_a_digit", code=1)
    assert "!3!" in wrong.stdout
    for text, cause in ((EASY[1:], "80 cells"), ("hello", "no puzzle")):
        with pytest.raises(compare.BadInput, match=cause):
            solve(text)


def test_a_solver_that_gives_no_answer_exits_with_4():
    unsupported = cli_here("solve", "." * 16, "--solver", "bitboard", code=4)
    assert "bitboard: unsupported" in unsupported.stdout
    assert "the solver gave no answer" in unsupported.stderr
    crashed = solve(EASY, solver=lambda rows: 1 // (len(rows) - 9))
    assert ([row.status for row in crashed.rows], crashed.tested) == (["error"], False)


def test_a_mistyped_flag_is_no_puzzle_and_a_puzzle_of_dashes_is_no_flag():
    assert "did you mean '--explain'" in cli_here("solve", "--explian", code=2).stderr
    assert "unknown flag '--hnt'" in cli_here("solve", EASY, "--hnt", code=2).stderr
    hint = cli_here("solve", "--12-----------3", "--rules", "diagonal", "--hint").stdout
    assert "on a diagonal" in hint and hint.endswith("r2c4 can only be 4.\n")


def test_a_puzzle_that_falls_to_singles_is_explained_by_singles():
    solved = solve(HARD, explain=True)
    assert Tuples().solve(Puzzle.parse(HARD), 1).counters["tuples"] > 0
    assert len(solved.steps) < 30
    assert all(re.match("(naked|hidden) single", step) for step in solved.steps)
    placed = digits_placed(solved.steps)
    assert placed == {cell: d for cell, d in enumerate(solved.solutions[0]) if HARD[cell] == "."}


def digits_placed(steps, size=9):
    text = "\n".join(step for step in steps if "single" in step.partition(":")[0])
    found = re.findall(r"r(\d)c(\d)(?:=| can only be )(\d)", text)
    found += [(r, c, d) for d, r, c in re.findall(r"(\d) can only go in r(\d)c(\d)", text)]
    return {(int(r) - 1) * size + int(c) - 1: int(digit) for r, c, digit in found}


def test_a_tuple_is_said_the_shorter_way_and_shown_with_the_candidates():
    steps = deductions(Puzzle.parse(EVIL), 25, 60).steps
    (step,) = [step for step in steps if step.text.startswith("hidden pair")]
    assert "in row 6, 1 and 9 can only go in r6c4 and r6c7" in step.text
    assert [c for c in range(45, 54) if {1, 9} & set(step.before[c])] == list(step.cells)


@settings(max_examples=40)
@given(
    st.integers(0, 2**32).map(Random),
    st.sampled_from([kind for kind in variant_generator.KINDS if kind != "windoku"]),
    st.sampled_from([1, 2, 25]),
)
def test_the_steps_are_true_and_end_where_the_solver_ends(rng, kind, max_size):
    variant, grid = variant_generator.proper(kind, rng.choice([4, 4, 6]), rng)
    problem = variant.problem()
    found, answer = deductions(problem, max_size, 60), Tuples(max_size).solve(problem, 1)
    assert found.end == ("solved" if answer.solutions else "stuck")
    reached = [digit or None for digit in answer.partial or answer.solutions[0]]
    assert [left[0] if len(left) == 1 else None for left in found.candidates] == reached
    assert all(digit in left for digit, left in zip(grid, found.candidates, strict=True))
    placed = digits_placed([step.text for step in found.steps], variant.size)
    assert all(grid[cell] == digit for cell, digit in placed.items())


def test_the_steps_of_a_model():
    def last(variables, *constraints):
        return deductions(Model(variables, constraints), 25, 60).steps[-1].text

    assert last({"a": [3], "b": "0..9"}, "a + b == 7") == "a + b == 7 with a=3, so b can only be 4"
    assert last({"a": [3], "b": "0..9"}, "a + b == 70") == "b has no candidate left"
    assert "too few for 3" in last(dict.fromkeys("abc", "1..2"), "all_different(a, b, c)")
    assert deductions(Puzzle.parse(HARD), 25, 0).end == "unfinished"


def test_a_hint_is_one_step_and_gives_no_solution_away():
    hinted = solve(HARD, hint=True)
    assert hinted.steps == ["naked single: r1c1 can only be 4"]
    assert "|(.)[8][9]|" in str(hinted) and not hinted.solutions
    assert "a guess" in solve("." * 16, hint=True).verdict
    assert "nothing left" in solve("1234341221434321", hint=True).verdict
    assert "the givens clash" in solve("11" + "." * 14, hint=True).verdict


def test_a_drawing_shows_regions_cages_and_signs():
    def drawn(**rules):
        variant = Variant(4, **rules)
        return draw_grid(variant.problem(), variant.givens).plain.splitlines(), legend(variant)

    assert drawn(regions=tuple("aaabcabbccdbcddd"))[0][:4] == [
        "+-----------+---+",
        "| .   .   . | . |",
        "+---+   +---+   |",
        "| . | . | .   . |",
    ]
    lines, notes = drawn(rules=("latin",), less=((0, 1), (4, 0), (0, 15)))
    assert [line[:8] for line in lines[1:3]] == ["| . < . ", "| v     "]
    assert notes.endswith("Not drawn: r1c1 < r4c4.")
    lines, notes = drawn(cages=(Cage((1, 2), 7), Cage((4, 15), 3)))
    assert lines[:2] == ["+===+7 =+===+===+", "# . | . : . | . #"]
    assert notes.endswith("Not drawn: the cage 3 of r2c1 r4c4.")
