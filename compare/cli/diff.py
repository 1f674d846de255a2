"""The command `diff`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from compare.cli.options import Verbose, option
from compare.text import one_line


class DiffFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


def diff(
    reference: Annotated[
        str,
        typer.Argument(
            metavar="REFERENCE",
            help="A script as for `run --model`, or a file as for `run --file`.",
        ),
    ],
    others: Annotated[
        list[str],
        typer.Argument(metavar="OTHER...", help="The models to compare with it, or globs."),
    ],
    data: Annotated[
        list[str] | None,
        option("A data file, a glob or a folder. The models are compared on each file.", "PATH"),
    ] = None,
    on: Annotated[
        list[str] | None,
        option(
            "Compare only the variables that match; after a !, leave those out. Repeatable. "
            "Default: all that share a name.",
            "GLOB",
        ),
    ] = None,
    allow: Annotated[
        str | None,
        option(
            "Let the other model have fewer solutions, if it keeps a best one, or more.",
            "fewer|more",
        ),
    ] = None,
    strict: Annotated[bool, option("Exit with 2 if it cannot tell.", None, "--strict")] = False,
    timeout: Annotated[
        float | None, option("For one model on one data file. Default: 30.", "SECONDS")
    ] = None,
    out: Annotated[
        Path | None, option("Where witnesses and pages go. Default: a new one in reports/.", "DIR")
    ] = None,
    format: Annotated[DiffFormat, option("Of what is printed. Default: text.")] = DiffFormat.TEXT,
    verbose: Verbose = False,
) -> None:
    """Find out whether models have the same solutions as a reference.

    Exit code 1 is a difference that is not allowed, or a model that does not build.
    """
    from compare.api import diffing
    from compare.cli.console import show
    from compare.cli.status import status_line

    with status_line() as progress:
        result = diffing.diff(
            reference,
            *others,
            data=data or (),
            on=on or (),
            allow=allow,
            strict=strict,
            timeout=diffing.DEFAULT_TIMEOUT if timeout is None else timeout,
            out=out,
            progress=progress,
        )
    if format is DiffFormat.JSON:
        print(result.json())
    elif format is DiffFormat.MARKDOWN:
        print(result.markdown().rstrip())
    else:
        show(result.document, result.report, verbose)
        if result.is_class:
            print(f"A page for each model: {one_line(str(result.folder / diffing.PAGES))}")
    raise typer.Exit(result.exit_code)
