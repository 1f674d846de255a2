"""`gate` and `history`, which share most of their options."""

import shlex
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from compare.cli import options
from compare.cli.check import VERDICT, CheckFormat, Junit, Printed, Strict, show
from compare.cli.options import FOLDER, SPEC, option
from compare.text import plural, warn

if TYPE_CHECKING:
    from compare.runs.manifest import Manifest

VERSIONS = "Which versions"
LOG_EVERY_S = 10

Solver = Annotated[str, option(f"{SPEC}.", "SPEC", group=VERSIONS)]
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


def gate(
    context: typer.Context,
    solver: Solver,
    against: Annotated[
        str | None, option("The old version is this git revision.", "REV", group=VERSIONS)
    ] = None,
    old: Annotated[
        str | None, option("The old version is this other solver.", "SPEC", group=VERSIONS)
    ] = None,
    build: Build = None,
    turns: Turns = False,
    sets: options.Sets = None,
    files: options.Files = None,
    data: options.Data = None,
    models: options.Models = None,
    level: options.Level = None,
    index: options.Index = None,
    sample: options.Sample = None,
    all: options.All = False,
    shuffle: options.Shuffle = None,
    rules: options.Rules = None,
    box: options.Box = None,
    skip_bad: options.SkipBad = False,
    solutions: options.Solutions = None,
    timeout: options.Timeout = None,
    memory: options.Memory = None,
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
    format: Printed = CheckFormat.text,
    out: Out = None,
    seed: options.Seed = 0,
) -> None:
    """Run two versions side by side: is the new one wrong, or slower?

    Exit code 1 is a wrong answer or lost ground; 3 is correct, but slower or larger.
    """
    from compare.api import gating

    flags = _flags(context)
    del flags["format"]
    flags.pop("junit", None)
    outcome = gating.gate(**flags)
    warn(f"Report: {outcome.folder}/report.html")
    show(outcome, format, junit)


def history(
    context: typer.Context,
    solver: Solver,
    revisions: Annotated[str, option("A, and each commit up to B.", "A..B", group=VERSIONS)],
    build: Build = None,
    turns: Turns = False,
    sets: options.Sets = None,
    files: options.Files = None,
    data: options.Data = None,
    models: options.Models = None,
    level: options.Level = None,
    index: options.Index = None,
    sample: options.Sample = None,
    all: options.All = False,
    shuffle: options.Shuffle = None,
    rules: options.Rules = None,
    box: options.Box = None,
    skip_bad: options.SkipBad = False,
    solutions: options.Solutions = None,
    timeout: options.Timeout = None,
    memory: options.Memory = None,
    threshold: Threshold = 5,
    budget: Annotated[
        float | None,
        option("For all measuring. Default: 60 for each step.", "SECONDS", group=VERDICT),
    ] = None,
    strict: Strict = False,
    out: Out = None,
    seed: options.Seed = 0,
) -> None:
    """Measure a solver at each commit, and name those where it changed.

    Exit code 1 is a commit with a wrong answer or lost ground; 3 is one that is slower.
    """
    from compare.api import gating

    outcome = gating.history(**_flags(context))
    print(f"{outcome}\nReport: {outcome.run.folder}/report.html")
    raise typer.Exit(outcome.exit_code)


def _flags(context: typer.Context) -> dict[str, Any]:
    from compare.api.listener import Listener

    class Told(Listener):
        """On standard error, so that the verdict can go to a file alone."""

        logged = time.monotonic()

        def planned(self, folder: Path, manifest: "Manifest", missing: int) -> None:
            puzzles = ", ".join(map(str, manifest.sources))
            warn(f"Running {puzzles} through {len(manifest.solvers)} versions, in rounds.")

        def rounded(self, rounds: int) -> None:
            if time.monotonic() > self.logged + LOG_EVERY_S:
                self.logged = time.monotonic()
                warn(f"not yet clear after {plural(rounds, 'round')}")

    given = {name: value for name, value in context.params.items() if value not in (None, ())}
    return given | {"command": shlex.join(["compare", *sys.argv[1:]]), "listener": Told()}
