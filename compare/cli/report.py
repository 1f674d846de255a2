from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from compare.cli.options import option


class Format(StrEnum):
    html = "html"
    markdown = "markdown"


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Run folders.")],
    out: Annotated[
        Path | None, option("Default: the run's folder; for several, a new one in reports/.", "DIR")
    ] = None,
    format: Annotated[
        Format, option("html (the default) writes files; markdown prints the verdict and ranking.")
    ] = Format.html,
) -> None:
    """Rebuild a run's report, or set several runs side by side."""
    from compare.cli.console import show_run
    from compare.runs.files import write_whole
    from compare.runs.writer import new_folder
    from compare.workflows.loading import load_run

    loaded = load_run(*runs)
    if format is Format.markdown:
        print(loaded.markdown(), end="")
        if out:
            out.mkdir(parents=True, exist_ok=True)
            write_whole(out / "report.md", [loaded.markdown()])
    else:
        several = len(loaded.study.records) > 1
        show_run(loaded, loaded.write_report(out or (new_folder("report") if several else None)))
    raise typer.Exit(0 if loaded.correct else 1)
