from pathlib import Path
from typing import Annotated

import typer

from compare.cli import options
from compare.cli.options import FOLDER, LIMITS, PUZZLES, SOLVERS, SPEC, option
from compare.errors import BadInput, CannotRun, Interrupted


def run(
    context: typer.Context,
    sets: options.Sets = None,
    files: options.Files = None,
    data: options.Data = None,
    models: options.Models = None,
    level: options.Level = None,
    index: options.Index = None,
    sample: options.Sample = None,
    all: options.All = False,
    seed: Annotated[
        int | None, option("Seeds sample, shuffles and order. Default: 0.", "S", group=PUZZLES)
    ] = None,
    shuffle: options.Shuffle = None,
    rules: options.Rules = None,
    box: options.Box = None,
    skip_bad: options.SkipBad = False,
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
    solutions: options.Solutions = None,
    timeout: options.Timeout = None,
    memory: options.Memory = None,
    repeat: Annotated[
        int | None, option("Solve each puzzle N times. Default: 1.", "N", group=LIMITS)
    ] = None,
    solver_seeds: Annotated[
        int | None,
        option("Run each solver that takes a seed with the seeds 1 to N.", "N", group=LIMITS),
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
) -> None:
    """Run puzzles or models through solvers, and write a report."""
    import shlex
    import sys

    from compare.api import resuming, running
    from compare.api.loading import load_run
    from compare.cli.console import ProgressLine, show_run

    given = context.params.items()
    flags = {key: value for key, value in given if value is not False and value not in (None, ())}
    progress = ProgressLine(sampling=not (like or resume or extend))
    try:
        if resume:
            if flags.keys() - {"resume", "jobs", "cluster"}:
                raise BadInput(
                    "--resume keeps the run's settings: only --jobs and --cluster go with it"
                )
            finished = resuming.resume(resume, jobs=jobs, cluster=cluster, listener=progress)
        else:
            command = shlex.join(["compare", *sys.argv[1:]])
            finished = running.run(**flags, command=command, listener=progress)
    except Interrupted as stop:
        progress.warn(str(stop))
        partial = load_run(stop.folder)
        show_run(partial, partial.write_report())
        raise typer.Exit(130) from None
    show_run(finished, finished.folder / "report.html")
    if finished.results["status"].isin(["unsupported", "error"]).all():
        raise CannotRun("nothing was tested: every solve was unsupported or ended in an error")
    raise typer.Exit(0 if finished.correct else 1)
