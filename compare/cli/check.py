from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from compare.cli.options import GroupedCommand, option
from compare.errors import BadInput

if TYPE_CHECKING:
    from compare.api.checking import Check

VERDICT = "The verdict"
_SIDES = ("baseline", "solver", "against", "old", "revisions")


class CheckFormat(StrEnum):
    text = "text"
    markdown = "markdown"


Strict = Annotated[
    bool,
    option("Exit with 2 if it cannot tell, or could not compare.", None, "--strict", group=VERDICT),
]
Junit = Annotated[Path | None, option("Also write JUnit XML here.", "FILE", group=VERDICT)]
Printed = Annotated[CheckFormat, option("Of what is printed. Default: text.", group=VERDICT)]


class Comparing(GroupedCommand):
    """No side of a comparison is silently replaced by a second one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = Counter(word.partition("=")[0] for word in args)
        for name in _SIDES:
            if given[f"--{name}"] > 1:
                raise BadInput(f"give --{name} once")
        # Typer has no list of pairs, so each half gets a flag of its own.
        for place in reversed(range(len(args))):
            if args[place].partition("=")[0] == "--pair":
                args.insert(place + (1 if "=" in args[place] else 2), "--pair")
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
    format: Printed = CheckFormat.text,
) -> None:
    """Check a stored run for wrong answers, and coarsely for slowdowns.

    Exit code 1 is a wrong answer, a disagreement or lost ground; 3 is correct, but slower. For a
    fine comparison of two versions, see `compare gate`.
    """
    from compare.api import checking

    pairs = list(zip(pair[::2], pair[1::2], strict=False)) if pair else None
    show(
        checking.check(run, baseline, threshold=threshold, pair=pairs, strict=strict), format, junit
    )


def show(outcome: "Check", format: CheckFormat, junit: Path | None) -> None:
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_text(outcome.junit(), "utf-8")
    print(outcome.markdown().rstrip() if format is CheckFormat.markdown else outcome)
    raise typer.Exit(outcome.exit_code)
