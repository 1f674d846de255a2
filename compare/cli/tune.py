"""The command `tune`."""

import json
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from compare.cli import options
from compare.cli.options import FOLDER, SOLVERS, VERDICT, Verbose, option
from compare.engine.settings import NOT_FOR_GATES
from compare.errors import CannotRun, Interrupted


class TuningFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


@options.with_limit_flags(without=NOT_FOR_GATES)
@options.with_problem_flags()
def tune(
    context: typer.Context,
    solver: Annotated[
        str | None,
        option(
            "The solver to start from: a NAME from `compare solvers` or file.py:function, with "
            ":key=value,... for options. Default: cpsat.",
            "SPEC",
            group=SOLVERS,
        ),
    ] = None,
    space: Annotated[
        str | None,
        option(
            "What to try, as in 'order={static,mrv},depth=1..9'. cpsat and mac have a space of "
            "their own, which this replaces.",
            "VALUES",
            group=SOLVERS,
        ),
    ] = None,
    aim: Annotated[
        str | None,
        option(
            "time, or integral for the primal integral. Default: time, unless the given spec "
            "proves fewer than half of its optima.",
            "AIM",
            group=VERDICT,
        ),
    ] = None,
    format: Annotated[
        TuningFormat, option("How to print the verdict. Default: text.", group=VERDICT)
    ] = TuningFormat.TEXT,
    budget: Annotated[
        float | None,
        option(
            "For everything; at least 20 times --timeout. With --resume, from now on. "
            "Default: 300.",
            "SECONDS",
            group=FOLDER,
        ),
    ] = None,
    out: Annotated[
        Path | None, option("The run folder. Default: a new one in reports/.", "DIR", group=FOLDER)
    ] = None,
    jobs: Annotated[
        int | None, option("Solves at once. Default: the physical cores.", "N", group=FOLDER)
    ] = None,
    cluster: Annotated[
        str | None,
        option("A Dask scheduler to run on, or `local` to start one.", "ADDRESS", group=FOLDER),
    ] = None,
    resume: Annotated[
        Path | None, option("Go on with a tuning that was stopped.", "DIR", group=FOLDER)
    ] = None,
    verbose: Verbose = False,
    **flags: Any,
) -> None:
    """Find a solver's best options, and prove the gain on problems that did not choose them."""
    began = time.monotonic()  # The imports below count towards the budget.
    from compare.api import tuning
    from compare.api.loading import Tuning
    from compare.cli.console import TuningProgress, show
    from compare.runs.record import load_record

    progress = TuningProgress()
    arguments = options.given(context.params)
    for name in ("format", "verbose"):
        arguments.pop(name, None)
    try:
        tuned = tuning.tune(
            **arguments, command=options.command_line(), listener=progress, began=began
        )
    except Interrupted as stop:
        progress.warn(str(stop))
        tuned = Tuning(load_record(stop.folder))
        tuned.write_report()

    if format is TuningFormat.JSON:
        print(json.dumps(tuned.as_json(), indent=2))
    elif format is TuningFormat.MARKDOWN:
        print(tuned.markdown(), end="")
    else:
        show(tuned.document, tuned.folder / "report.html", verbose)
    if tuned.partial:
        raise typer.Exit(130)
    if not tuned.tested:
        raise CannotRun("nothing was tested")
    raise typer.Exit(0 if tuned.correct else 1)
