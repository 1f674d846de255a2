"""Programs as solvers: `cmd:` and `pipe:`."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from helpers import EASY, MEDIUM, ROOT, needs, strays, write_puzzles

import compare
from compare.engine.lane import Lane, Setup
from compare.engine.settings import Settings
from compare.engine.specs import parse_spec
from compare.readers.entry import Entry
from solvers import Board, Puzzle
from solvers.contract import SolverFault
from solvers.interop.foreign.printed import read_answer
from solvers.interop.foreign.programs import Command, Pipe
from solvers.problems.board import format_grid

CLASH = "33" + EASY[2:]
SOLVED = "1234341221434321"
OTHER = "2143432112343412"


def rows_of(solvers, *puzzles, **flags):
    run = compare.run([], write_puzzles(*puzzles), solvers, jobs=1, **flags)
    return run, run.results.sort_values("index").groupby("solver", observed=True)


def ask(program, line):
    """What a program answers: a grid, "none", or the error."""
    puzzle = Puzzle.parse(line)
    question = program.before_solve(puzzle)
    try:
        answer = program.after_solve(puzzle, program.solve(question, 1))
    except SolverFault as fault:
        return str(fault)
    return format_grid(answer.solutions[0]) if answer.solutions else "none"


def script(text):
    Path("run.sh").write_text(text)
    return "sh run.sh"


@needs("cc")
@needs("qqwing")
def test_real_programs_as_commands_and_on_pipes():
    subprocess.run(["cc", "-O1", "-o", "fewest", ROOT / "examples/fewest.c"], check=True)
    solvers = ["cmd:./fewest", "pipe:./fewest", "cmd:qqwing --solve"]
    solvers += ["cmd:qqwing --solve --puzzle --csv", "pipe:qqwing --solve --one-line"]
    run, by_solver = rows_of(solvers, EASY, CLASH, MEDIUM)
    assert [list(rows["status"]) for _, rows in by_solver] == [
        ["solved", "unsolvable", "solved"]
    ] * 5
    assert any("process start-up" in warning for warning in run.warnings)
    assert not strays()


def test_a_command_gets_the_puzzle_as_an_argument_or_a_file_and_no_shell():
    assert ask(Command("echo {puzzle} ; touch shell", "."), SOLVED) == SOLVED
    program = Command("cat {file}", ".")
    program.rehearse(Puzzle.parse(EASY))  # which it solves in no layout
    assert program.before_solve(Puzzle.parse(EASY)) == EASY
    assert ask(program, SOLVED) == SOLVED
    assert "exited with status 1" in ask(Command("false", "."), SOLVED)
    assert not Path("shell").exists()


@pytest.mark.parametrize(
    ("reads", "layout"),
    [
        ("[int(c.replace('.', '0')) for c in input('Puzzle? ')]", "line"),
        ("[int(c) for c in input()]", "zeros"),
        ("[int(n) for r in range(4) for n in input(f'Row {r}: ').split()]", "rows"),
        ("[int(c) for _ in range(4) for c in input('> ')]", "lines of zeros"),
        ("['.1234'.index(c) for _ in range(4) for c in input()]", "lines"),
    ],
)
def test_a_script_gets_its_puzzle_as_it_reads_it(reads, layout):
    Path("ask.py").write_text(
        f"cells = {reads}\n"
        "for row in zip(*[iter(cells)] * 4): print(*[n or 10 - sum(row) for n in row])"
    )
    program = Command(f"{sys.executable} -S ask.py", ".")
    program.rehearse(Puzzle.parse("." + OTHER[1:]))
    assert program.found == {"takes": layout}
    assert ask(program, ".2343.1221.3432.") == SOLVED


def test_a_program_gets_the_boards_whose_rules_it_knows_and_no_jigsaw():
    program = Command("knows=diagonal cat", ".")
    assert program.forms == ("classic", "units")
    assert program.supports(Board(3, 3, ("diagonal",)))
    assert not program.supports(Board(2, 2, regions=tuple(map(int, "0001011122232333"))))


def test_cpu_time_covers_the_whole_tree():
    Path("burn.py").write_text("import time\nwhile time.process_time() < 0.2: pass")
    burn = f"case $line in 33*) {sys.executable} burn.py;; esac"
    command = script(f"while read line; do {burn}; echo none; done")
    run, _ = rows_of([f"cmd:{command}", f"pipe:{command}"], CLASH)
    assert (run.results["cpu_s"] >= 0.15).tolist() == [True, True]


@pytest.mark.parametrize("kind", ["cmd", "pipe"])
def test_no_child_of_a_program_outlives_its_limit(kind):
    command = script(
        "while read line; do case $line in 33*) sleep 999 & sleep 999;; esac; echo none; done"
    )
    with closing(Lane(Setup([parse_spec(f"{kind}:{command}")], Settings(timeout=1)))) as lane:
        (hung,) = lane.solve(Entry(Puzzle.parse(CLASH)))
        lane.settings = Settings(timeout=60)  # Only the solve that never ends has a short limit.
        (later,) = lane.solve(Entry(Puzzle.parse("11" + "." * 79)))
    assert (hung.status, later.status) == ("timeout", "unsolvable")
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
    ("output", "code"),
    [
        (r"\033[1;31munsat\033[0m", 0),
        ("s UNSATISFIABLE", 20),
        ("Puzzle is not possible.", 0),
        ("It is impossible to solve this one", 1),
        ("Sorry, no solution was found in 3 ms", 1),
        ("Impossible (3 ms)", 0),
        ("Solution: None", 0),
        ("Error: no solution", 2),
        ("The puzzle has no solution.", 255),
    ],
)
def test_a_claim_of_no_solution(output, code):
    assert ask(Command(script(f"printf '{output}\\n'; exit {code}"), "."), EASY) == "none"


@pytest.mark.parametrize(
    ("output", "code"),
    [
        *(("Error: not possible to open config.ini", code) for code in (0, 1, 2)),
        ("reading the file is impossible", 1),
        ("java.lang.UnsatisfiedLinkError: libsolve.so", 1),
        ("usage: solve FILE (prints a grid, or no solution)", 2),
        ("no solution file given", 1),
        ("no solution within the time limit", 0),
        ("TypeError: x is None", 1),
        (EASY, 1),
        (EASY, 0),
    ],
)
def test_a_program_that_gives_no_answer_is_an_error_and_no_claim(output, code):
    said = ask(Command(script(f"echo '{output}'; exit {code}"), "."), EASY)
    assert said == f"exited with status {code} without an answer; it said: {output}"


def test_a_pipe_that_prints_a_line_between_two_puzzles_is_started_again():
    os.mkfifo("go")
    program = Pipe(script("read line; echo $line; read signal < go; echo $line; read line"))
    assert ask(program, SOLVED) == SOLVED
    Path("go").write_text("now\n")
    assert program.has_more(60)
    assert ask(program, OTHER) == OTHER
    program.stop(kill=True)
    assert "out of step" in program.note


@pytest.mark.parametrize(
    "twice",
    [
        "printf '%s\\n' $line $line",
        "echo $line; read next; echo $line; echo $next",
        "echo $line; read next; echo took 3 ms; echo $next",
        "echo none; echo none",
    ],
)
def test_a_pipe_that_prints_two_lines_is_out_of_step_and_right_on_the_rest(twice, monkeypatch):
    # Wherever the pipe waits for a second line, one comes, however busy the machine is.
    monkeypatch.setattr("solvers.interop.foreign.programs.SECOND_LINE_S", 60)
    program = Pipe(
        script(f"while read line; do case $line in 1*) {twice};; *) echo $line;; esac; done")
    )
    answers = [ask(program, SOLVED), ask(program, OTHER)]
    notes = [text for text in (*answers, program.note) if text not in (SOLVED, OTHER, "")]
    answers += [ask(program, OTHER), ask(program, OTHER)]
    program.stop(kill=True)
    assert SOLVED not in answers[1:]
    assert answers[2:] == [OTHER, OTHER]
    assert ["out of step" in note for note in notes] == [True]
