"""The command `solve`."""

import re
import sys
from math import isqrt
from typing import Annotated, Any

import typer

from compare.cli import options
from compare.cli.options import SPEC, option
from compare.errors import BadInput, CannotRun, unknown
from compare.puzzles.choice import NOT_FOR_SOLVING, parse_box

PuzzleArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[PUZZLE]",
        help="Its cells in reading order, any other form that a file may have, or a file. "
        "With no puzzle and no source, it is read from a pipe or asked for.",
        show_default=False,
    ),
]


@options.with_problem_flags(without=NOT_FOR_SOLVING)
def solve(
    context: typer.Context,
    words: PuzzleArgument = None,
    solver: Annotated[
        str | None, option(f"{SPEC}. Default: a quick, complete one.", "SPEC")
    ] = None,
    explain: Annotated[
        bool, option("Show the deductions, step by step.", None, "--explain")
    ] = False,
    hint: Annotated[bool, option("Show the next step, and no solution.", None, "--hint")] = False,
    timeout: Annotated[float, option("Default: 10.", "SECONDS")] = 10,
    **flags: Any,
) -> None:
    """Solve one puzzle or model, and say whether its solution is unique, or the best."""
    # This comes before the slow imports, so that a mistyped flag is reported at once.
    puzzle = puzzle_of(words, context, flags)

    from rich.console import Console

    from compare.api import solving
    from compare.report.solution import improvement_line

    console = Console(soft_wrap=True)
    solved = solving.solve(
        puzzle,
        solver=solver,
        explain=explain,
        hint=hint,
        timeout=timeout,
        improved=lambda point: console.print(improvement_line(point)),
        **options.given(flags),
    )
    console.print(*solved.lines, sep="\n")
    if not solved.correct:
        raise typer.Exit(1)
    if not solved.tested:
        raise CannotRun("the solver gave no answer: its solve was unsupported or ended in an error")


def puzzle_of(words: list[str] | None, context: typer.Context, flags: dict[str, Any]) -> object:
    """The puzzle in the argument, or on standard input. It is None if a flag names a source."""
    puzzle = _argument(words or [], context)
    if puzzle is None and not (flags["sets"] or flags["files"] or flags["models"]):
        return _from_standard_input(flags["box"], flags["rules"] or [])
    return puzzle


def _from_standard_input(box: str | None, rules: list[str]) -> object:
    """Ask for a puzzle at the terminal. If standard input is a pipe, return the file name "-"."""
    from compare.cli.prompt import ask_for_puzzle
    from solvers import Board

    if not sys.stdin.isatty():
        return "-"
    return ask_for_puzzle(parse_box(box) or Board.of_size(9), rules)


def _argument(words: list[str], context: typer.Context) -> str | None:
    """The puzzle on the command line, if there is one. Raises BadInput for an unknown flag.

    A puzzle may start with "-" for a blank, so Typer leaves unknown flags among the `words`.
    """
    for word in words:
        name = word.partition("=")[0]
        fills_a_grid = len(name) >= 16 and isqrt(len(name)) ** 2 == len(name)
        if re.fullmatch(r"--?[a-z]+([-_][a-z]+)*", name, re.IGNORECASE) and not fills_a_grid:
            flags = [flag for each in context.command.params for flag in each.opts]
            raise unknown("flag", name, [flag for flag in flags if flag.startswith("--")])
    if len(words) > 1:
        raise BadInput("give one puzzle, in quotes if it has spaces")
    return words[0] if words else None
