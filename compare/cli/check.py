"""The command `check`, and what it shares with `gate` and `history`."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from compare.cli.options import VERDICT, GroupedCommand, Verbose, option
from compare.errors import BadInput
from compare.text import warn

if TYPE_CHECKING:
    from compare.api.checking import Check

# The flags that name what is compared.
_SIDES = ("--baseline", "--solver", "--against", "--old", "--revisions")


class CheckFormat(StrEnum):
    """How a verdict is printed."""

    TEXT = "text"
    MARKDOWN = "markdown"


Strict = Annotated[
    bool,
    option("Exit with 2 if it cannot tell, or could not compare.", None, "--strict", group=VERDICT),
]
Junit = Annotated[Path | None, option("Also write JUnit XML here.", "FILE", group=VERDICT)]
Printed = Annotated[CheckFormat, option("Of what is printed. Default: text.", group=VERDICT)]


class Comparing(GroupedCommand):
    """A command that compares two sides, such as an old and a new version."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # Refuse a repeated flag, since Typer would silently use only its last value.
        given = Counter(word.partition("=")[0] for word in args)
        for flag in _SIDES:
            if given[flag] > 1:
                raise BadInput(f"give {flag} once")
        # Typer has no list of pairs, so `--pair OLD NEW` becomes `--pair OLD --pair NEW`.
        for place in reversed(range(len(args))):
            if args[place] == "--pair":
                args.insert(place + 2, "--pair")
            elif args[place].startswith("--pair="):
                args.insert(place + 1, "--pair")
        return super().parse_args(ctx, args)


def check(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    baseline: Annotated[
        Path | None, option("An earlier run to compare with.", "RUN", group=VERDICT)
    ] = None,
    pair: Annotated[
        list[str] | None,
        option("Compare two solvers of this run; can be given again.", "OLD NEW", group=VERDICT),
    ] = None,
    threshold: Annotated[
        float | None,
        option("The slowdown that counts. Default: 15, or a gate's own.", "PERCENT", group=VERDICT),
    ] = None,
    strict: Strict = False,
    junit: Junit = None,
    format: Printed = CheckFormat.TEXT,
    verbose: Verbose = False,
) -> None:
    """Check a stored run for wrong answers, and coarsely for slowdowns.

    Exit code 1 is a wrong answer, a disagreement or a problem that is no longer answered; 3 is
    correct, but slower. For a fine comparison of two versions, see `compare gate`.
    """
    from compare.api import checking

    pairs = list(zip(pair[::2], pair[1::2], strict=False)) if pair else None
    outcome = checking.check(run, baseline, threshold=threshold, pair=pairs, strict=strict)
    show(outcome, format, junit, verbose)


def show(
    outcome: "Check",
    format: CheckFormat,
    junit: Path | None,
    verbose: bool,
    report: Path | None = None,
) -> None:
    """Print a verdict and the path of its report, and exit with the verdict's exit code."""
    from compare.cli import console

    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_text(outcome.junit(), "utf-8")
    if format is CheckFormat.TEXT:
        console.show(outcome.document, report, verbose)
    else:
        print(outcome.markdown(), end="")
        if report:  # The path goes to standard error, so that the output is pure Markdown.
            warn(f"Report: {report}")
    raise typer.Exit(outcome.exit_code)
