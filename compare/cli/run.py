from pathlib import Path
from typing import Annotated

import typer

from compare.cli.options import SPEC, Box, Files, Index, Level, Sets, SkipBad, option
from compare.errors import BadInput, Interrupted


def run(
    context: typer.Context,
    sets: Sets = None,
    files: Files = None,
    solvers: Annotated[
        list[str] | None,
        option(
            f"{SPEC}; or all. LABEL=SPEC names it. Give it once for each solver. "
            "Default: elimination, tuples, python-constraint, cpsat.",
            "SPEC",
            "--solver",
        ),
    ] = None,
    level: Level = None,
    index: Index = None,
    sample: Annotated[
        int | None, option("A seeded sample. Default: 200 of a named set, all of a file.", "N")
    ] = None,
    all: Annotated[bool, option("The whole of a named set.", None, "--all")] = False,
    seed: Annotated[
        int | None, option("Seeds sample, shuffles and order. Default: 0.", "S")
    ] = None,
    solutions: Annotated[
        int | None, option("Look for up to N; 2 proves uniqueness. Default: 1.", "N")
    ] = None,
    timeout: Annotated[float | None, option("For each solve. Default: 10.", "SECONDS")] = None,
    memory: Annotated[
        int | None, option("For each solve, beyond the loaded solver. Default: 2048.", "MB")
    ] = None,
    repeat: Annotated[int | None, option("Solve each puzzle N times. Default: 1.", "N")] = None,
    shuffle: Annotated[int, option("Run N equivalents of each puzzle in its place.", "N")] = 0,
    jobs: Annotated[int | None, option("Solves at once. Default: the physical cores.", "N")] = None,
    out: Annotated[
        Path | None, option("The run folder. Default: a new one in reports/.", "DIR")
    ] = None,
    cluster: Annotated[
        str | None, option("A Dask scheduler to run on, or `local` to start one.", "ADDRESS")
    ] = None,
    like: Annotated[
        Path | None, option("Repeat this run's puzzles, settings and adapters.", "BASELINE")
    ] = None,
    resume: Annotated[Path | None, option("Do the solves that this run lacks.", "DIR")] = None,
    box: Box = None,
    skip_bad: SkipBad = False,
) -> None:
    """Run puzzles through solvers, and write a report."""
    import shlex
    import sys

    from compare.cli.console import Progress, show_run
    from compare.workflows import running
    from compare.workflows.loading import load_run

    flags = {key: value for key, value in context.params.items() if value not in (None, ())}
    progress = Progress(sampling=not (like or resume))
    try:
        if resume:
            for name in flags.keys() - {"resume", "jobs", "cluster"}:
                if flags[name] or name == "seed":
                    raise BadInput(
                        "--resume keeps the run's settings: only --jobs and --cluster go with it"
                    )
            finished = running.resume(resume, jobs=jobs, cluster=cluster, listener=progress)
        else:
            command = shlex.join(["compare", *sys.argv[1:]])
            finished = running.run(**flags, command=command, listener=progress)
    except Interrupted as stop:
        progress.warn(str(stop))
        partial = load_run(stop.folder)
        show_run(partial, partial.write_report())
        raise typer.Exit(130) from None
    show_run(finished, finished.folder / "report.html")
    raise typer.Exit(0 if finished.correct else 1)
