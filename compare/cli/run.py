"""The command `run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from compare.cli import options
from compare.cli.options import FOLDER, SOLVERS, SPEC, Known, Verbose, Versus, option
from compare.errors import CannotRun, Interrupted


@options.with_limit_flags()
@options.with_problem_flags()
def run(
    context: typer.Context,
    solvers: Annotated[
        list[str] | None,
        option(
            f"{SPEC}; or all. LABEL=SPEC names it. In quotes, a glob in the file's place runs "
            "each file, and key={a,b} tries each value. Give it once for each solver. "
            "Default: elimination, tuples, python-constraint and cpsat; for a model in another "
            "language, that language's solver, cpsat and mac.",
            "SPEC",
            "--solver",
            group=SOLVERS,
        ),
    ] = None,
    out: Annotated[
        Path | None, option("The run folder. Default: a new one in reports/.", "DIR", group=FOLDER)
    ] = None,
    jobs: Annotated[
        int | None,
        option(
            "Solves at once; fewer if solvers have several threads. Default: the physical cores.",
            "N",
            group=FOLDER,
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        option("A Dask scheduler to run on, or `local` to start one.", "ADDRESS", group=FOLDER),
    ] = None,
    config: Annotated[
        Path | None,
        option("Take all of these from a TOML file; flags override it.", "FILE", group=FOLDER),
    ] = None,
    like: Annotated[
        Path | None,
        option("Repeat this run's puzzles, settings and adapters.", "BASELINE", group=FOLDER),
    ] = None,
    resume: Annotated[
        Path | None, option("Do the solves that this run lacks.", "DIR", group=FOLDER)
    ] = None,
    extend: Annotated[
        Path | None, option("Add the solvers to this finished run.", "DIR", group=FOLDER)
    ] = None,
    known: Known = None,
    versus: Versus = None,
    verbose: Verbose = False,
    **flags: Any,
) -> None:
    """Run puzzles or models through solvers, and write a report."""
    from compare.api import running
    from compare.cli.console import ProgressLine, show

    progress = ProgressLine(sampling=not (like or resume or extend))
    arguments = options.given(context.params)
    arguments.pop("verbose", None)
    try:
        finished = running.run(**arguments, command=options.command_line(), listener=progress)
    except Interrupted as stop:
        from compare.api.loading import load_run

        progress.warn(str(stop))
        partial = load_run(stop.folder)
        show(partial.document, partial.write_report(), verbose)
        raise typer.Exit(130) from None
    show(finished.document, finished.folder / "report.html", verbose)
    if not finished.tested:
        raise CannotRun("nothing was tested: every solve was unsupported or ended in an error")
    raise typer.Exit(0 if finished.correct else 1)
