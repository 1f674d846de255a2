"""The command `report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from compare.cli.options import Known, Verbose, Versus, option


class ReportFormat(StrEnum):
    """How a report is written."""

    HTML = "html"
    MARKDOWN = "markdown"
    LATEX = "latex"


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Run folders.")],
    solvers: Annotated[
        list[str] | None,
        option(
            "Show this solver and no other, in RUN/by-solver/LABEL. Give it once for each.",
            "LABEL",
            "--solver",
        ),
    ] = None,
    levels: Annotated[
        list[str] | None,
        option(
            "Show this level or family alone, in RUN/by-level/LEVEL. Give it once for each.",
            "LEVEL",
            "--level",
        ),
    ] = None,
    out: Annotated[
        Path | None, option("Default: the run's folder; for several, a new one in reports/.", "DIR")
    ] = None,
    format: Annotated[
        ReportFormat,
        option(
            "html (the default) writes files; markdown and latex print the verdict and the tables."
        ),
    ] = ReportFormat.HTML,
    known: Known = None,
    versus: Versus = None,
    verbose: Verbose = False,
) -> None:
    """Rebuild a run's report, or set several runs side by side."""
    from compare.api.loading import load_run
    from compare.cli.console import show
    from compare.regression.judgement import judge
    from compare.runs.files import write_whole
    from compare.runs.writer import new_folder

    loaded = load_run(*runs, solvers=solvers or (), levels=levels or (), known=known, versus=versus)
    if format is ReportFormat.HTML:
        if not out and len(loaded.study.records) > 1:
            out = new_folder("report")
        show(loaded.document, loaded.write_report(out), verbose)
    else:
        if format is ReportFormat.LATEX:
            name, text = "report.tex", loaded.latex()
        else:
            name, text = "report.md", loaded.markdown()
        if out:
            write_whole(loaded.report_folder(out) / name, [text])
        print(text, end="")
    if loaded.study.versions:
        raise typer.Exit(judge(loaded.study.versions).exit_code())
    raise typer.Exit(0 if loaded.correct else 1)
