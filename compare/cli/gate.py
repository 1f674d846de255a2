"""The commands `gate` and `history`, which share most of their flags."""

from pathlib import Path
from typing import Annotated, Any

import typer

from compare.cli import options
from compare.cli.check import CheckFormat, Junit, Printed, Strict, show
from compare.cli.options import FOLDER, SPEC, VERDICT, VERSIONS, Verbose, option
from compare.engine.settings import NOT_FOR_GATES

Solver = Annotated[
    str | None, option(f"{SPEC}. Default: a model's own solver.", "SPEC", group=VERSIONS)
]
On = Annotated[
    list[str] | None,
    option("Compare the models' solutions on these variables only.", "GLOB", group=VERDICT),
]
Allow = Annotated[
    str | None,
    option("Let the new model have fewer, or more, solutions.", "fewer|more", group=VERDICT),
]
Build = Annotated[
    str | None, option("A shell command that builds each version.", "COMMAND", group=VERSIONS)
]
Turns = Annotated[
    bool,
    option("Never run two at once, as when they share a file.", None, "--turns", group=VERSIONS),
]
Threshold = Annotated[
    float, option("The change that counts. Default: 5.", "PERCENT", group=VERDICT)
]
Out = Annotated[
    Path | None, option("The run folder. Default: a new one in reports/.", "DIR", group=FOLDER)
]


@options.with_limit_flags(without=NOT_FOR_GATES)
@options.with_problem_flags()
def gate(
    context: typer.Context,
    solver: Solver = None,
    against: Annotated[
        str | None, option("The old version is this git revision.", "REV", group=VERSIONS)
    ] = None,
    old: Annotated[
        str | None, option("The old version is this other solver.", "SPEC", group=VERSIONS)
    ] = None,
    build: Build = None,
    turns: Turns = False,
    on: On = None,
    allow: Allow = None,
    threshold: Threshold = 5,
    memory_threshold: Annotated[
        float | None, option("Also fail on so much more memory.", "PERCENT", group=VERDICT)
    ] = None,
    profile: Annotated[
        bool,
        option("If it is slower, name the functions that are.", None, "--profile", group=VERDICT),
    ] = False,
    budget: Annotated[
        float | None, option("For measuring, builds apart. Default: 60.", "SECONDS", group=VERDICT)
    ] = None,
    strict: Strict = False,
    junit: Junit = None,
    format: Printed = CheckFormat.TEXT,
    verbose: Verbose = False,
    out: Out = None,
    **flags: Any,
) -> None:
    """Run two versions side by side: is the new one wrong, or slower?

    Exit code 1 is a wrong answer, a problem that is no longer answered, or a model whose solutions
    have changed; 3 is correct, but slower or larger.
    """
    from compare.api import gating
    from compare.runs.files import REPORT

    outcome = gating.gate(**_arguments(context))
    show(outcome, format, junit, verbose, outcome.folder / REPORT)


@options.with_limit_flags(without=NOT_FOR_GATES)
@options.with_problem_flags()
def history(
    context: typer.Context,
    revisions: Annotated[str, option("A, and each commit up to B.", "A..B", group=VERSIONS)],
    solver: Solver = None,
    build: Build = None,
    turns: Turns = False,
    on: On = None,
    allow: Allow = None,
    threshold: Threshold = 5,
    budget: Annotated[
        float | None,
        option("For all measuring. Default: 60 for each step.", "SECONDS", group=VERDICT),
    ] = None,
    strict: Strict = False,
    junit: Junit = None,
    format: Printed = CheckFormat.TEXT,
    verbose: Verbose = False,
    out: Out = None,
    **flags: Any,
) -> None:
    """Measure a solver at each commit, and name those where it changed.

    Exit code 1 is a commit with a wrong answer, one that no longer answers a problem, or one that
    changes a model's solutions; 3 is one that is slower.
    """
    from compare.api import gating
    from compare.runs.files import REPORT

    outcome = gating.history(**_arguments(context))
    show(outcome, format, junit, verbose, outcome.folder / REPORT)


def _arguments(context: typer.Context) -> dict[str, Any]:
    """The arguments for `gating.gate` or `gating.history`. The flags that control the output are
    left out, since the command handles those itself."""
    from compare.cli.console import RoundLog

    arguments = options.given(context.params)
    for name in ("format", "junit", "verbose"):
        arguments.pop(name, None)
    return arguments | {"command": options.command_line(), "listener": RoundLog()}
