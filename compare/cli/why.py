"""The command `why`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from compare.cli import options, solve
from compare.cli.options import SPEC, option
from compare.errors import CannotRun
from compare.puzzles.choice import NOT_FOR_SOLVING


class WhyFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


@options.with_problem_flags(without=NOT_FOR_SOLVING)
def why(
    context: typer.Context,
    words: solve.PuzzleArgument = None,
    solver: Annotated[
        str | None, option(f"Check this solver's answer first. {SPEC}.", "SPEC")
    ] = None,
    solutions: Annotated[
        int | None, option("Ask --solver for up to N. Default: 1, and then 1,000.", "N")
    ] = None,
    out: Annotated[
        Path | None,
        option(
            "After a wrong answer, write a small problem without your names here, beside a "
            "witness and a script that shows the fault.",
            "FILE",
        ),
    ] = None,
    timeout: Annotated[float, option("For the whole search. Default: 60.", "SECONDS")] = 60,
    format: Annotated[WhyFormat, option("Of what is printed. Default: text.")] = WhyFormat.TEXT,
    **flags: Any,
) -> None:
    """Find the constraints that leave a problem without a solution, or why a solver is wrong.

    Exit code 1 is a wrong answer.
    """
    puzzle = solve.puzzle_of(words, context, flags)

    from compare.api import explaining
    from compare.cli.console import show
    from compare.cli.status import status_line

    with status_line() as progress:
        result = explaining.why(
            puzzle,
            solver=solver,
            solutions=solutions,
            out=out,
            timeout=timeout,
            progress=progress,
            **options.given(flags),
        )
    if format is WhyFormat.JSON:
        print(json.dumps(result.as_json(), indent=2))
    else:
        show(result.document)
    if result.interrupted:
        raise KeyboardInterrupt
    if not result.correct:
        raise typer.Exit(1)
    if result.has_solution is None:
        raise typer.Exit(CannotRun.exit_code)
