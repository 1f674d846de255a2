import re
import sys
from math import isqrt
from typing import Annotated

import typer

from compare.cli.options import (
    SPEC,
    Box,
    Data,
    Files,
    Index,
    Level,
    Models,
    Rules,
    Sets,
    SkipBad,
    option,
)
from compare.errors import BadInput, unknown


def solve(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PUZZLE]",
            help="Its cells in reading order, any other form that a file may have, or a file. "
            "With no puzzle and no source, it is read from a pipe or asked for.",
            show_default=False,
        ),
    ] = None,
    sets: Sets = None,
    files: Files = None,
    data: Data = None,
    models: Models = None,
    level: Level = None,
    index: Index = None,
    rules: Rules = None,
    solver: Annotated[
        str | None, option(f"{SPEC}. Default: a quick, complete one.", "SPEC")
    ] = None,
    explain: Annotated[
        bool, option("Show the deductions, step by step.", None, "--explain")
    ] = False,
    hint: Annotated[bool, option("Show the next step, and no solution.", None, "--hint")] = False,
    timeout: Annotated[float, option("Default: 10.", "SECONDS")] = 10,
    box: Box = None,
    skip_bad: SkipBad = False,
) -> None:
    """Solve one puzzle or model, and say whether its solution is unique, or the best."""
    from rich.console import Console

    from compare.api import solving
    from compare.cli.prompt import ask_for_puzzle
    from compare.puzzles.selection import parse_box
    from compare.report.solution import improvement_line
    from solvers import Board

    puzzle: object = _argument(words or [], context)
    if puzzle is None and not (sets or files or models):
        if sys.stdin.isatty():
            puzzle = ask_for_puzzle(parse_box(box) or Board.of_size(9), rules or [])
        else:
            puzzle = "-"
    console = Console(soft_wrap=True)
    solved = solving.solve(
        puzzle,
        sets=sets or [],
        files=files or [],
        data=data or [],
        models=models or [],
        level=level,
        index=index,
        solver=solver,
        explain=explain,
        hint=hint,
        timeout=timeout,
        box=box,
        rules=rules or [],
        skip_bad=skip_bad,
        improved=lambda point: console.print(improvement_line(point)),
    )
    console.print(*solved.lines, sep="\n")
    raise typer.Exit(0 if solved.correct else 1)


def _argument(words: list[str], context: typer.Context) -> str | None:
    """Unknown flags arrive here too, because a puzzle may start with - for a blank."""
    for word in words:
        name = word.partition("=")[0]
        fills_a_grid = len(name) >= 16 and isqrt(len(name)) ** 2 == len(name)
        if re.fullmatch(r"--?[a-z]+([-_][a-z]+)*", name, re.IGNORECASE) and not fills_a_grid:
            flags = [flag for each in context.command.params for flag in each.opts]
            raise unknown("flag", name, [flag for flag in flags if flag.startswith("--")])
    if len(words) > 1:
        raise BadInput("give one puzzle, in quotes if it has spaces")
    return words[0] if words else None
