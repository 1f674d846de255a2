from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from compare.cli.options import option


class Format(StrEnum):
    text = "text"
    markdown = "markdown"


def check(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    baseline: Annotated[Path | None, option("An earlier run to compare with.", "RUN")] = None,
    pair: Annotated[
        tuple[str, str] | None, option("Compare two solvers of this one run.", "OLD NEW")
    ] = None,
    threshold: Annotated[float, option("The slowdown that counts. Default: 15.", "PERCENT")] = 15,
    strict: Annotated[
        bool, option("Exit with 2 if anything could not be compared.", None, "--strict")
    ] = False,
    junit: Annotated[Path | None, option("Also write JUnit XML here.", "FILE")] = None,
    format: Annotated[Format, option("Of what is printed. Default: text.")] = Format.text,
) -> None:
    """Fail on wrong answers, lost ground or slowdowns.

    Exit code 1 is a wrong answer, a disagreement or lost ground; 3 is correct, but slower.
    """
    from compare.workflows import checking

    outcome = checking.check(run, baseline, threshold=threshold, pair=pair, strict=strict)
    print(outcome.markdown().rstrip() if format is Format.markdown else outcome)
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_text(outcome.junit(), "utf-8")
    raise typer.Exit(outcome.exit_code)
