"""What the commands print about a run: results on standard output, the rest on standard error."""

import sys
import time
from pathlib import Path

from rich import progress
from rich.console import Console

from compare.api.listener import Listener
from compare.report.document import Document
from compare.report.forms.terminal import WIDTH, render_terminal, wrapped
from compare.runs.manifest import Manifest
from compare.runs.tuning import Stage, TuningState
from compare.text import LONGEST_TEXT, one_line, plural, some, warn

# Progress is logged this often when standard error is not a terminal, and so cannot show a bar.
LOG_SOLVES_EVERY_S = 30
LOG_ROUNDS_EVERY_S = 10


class ProgressLine(Listener):
    """Says what a run will do, and then shows how far it has come."""

    def __init__(self, sampling: bool) -> None:
        # This is true if the puzzles are chosen now, and false if they come from an earlier run.
        self.sampling = sampling
        self.bar = progress.Progress(
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("remaining"),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            refresh_per_second=2,  # Drawing the bar more often would take time from the solvers.
            speed_estimate_period=600,
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self.task = self.bar.add_task("starting the solvers")
        self.logged = time.monotonic()

    def planned(self, folder: Path, manifest: Manifest, missing: int) -> None:
        sources = manifest.sources
        puzzles = some([str(source) for source in sources])
        if len(sources) > 2:
            count = plural(sum(source.taken for source in sources), sources[0].noun)
            puzzles = f"{count} of {len(sources)} sources"
        if self.sampling and any(source.taken < source.available for source in sources):
            puzzles += " (--all runs every one)"
        done = manifest.solves - missing
        solves = plural(manifest.solves, "solve")
        if done:
            solves = f"the {missing:,} missing of {solves}"
        print(*wrapped(f"Running {solves} on {puzzles}."), "", sep="\n", flush=True)
        self.bar.update(self.task, total=manifest.solves, completed=done)
        if not self.bar.disable:
            self.bar.start()

    def advanced(self, solves: int) -> None:
        self.bar.update(self.task, advance=solves, description="solving")
        if self.bar.disable and time.monotonic() > self.logged + LOG_SOLVES_EVERY_S:
            self.logged = time.monotonic()
            task = self.bar.tasks[0]
            text = f"{task.completed:,} of {task.total:,} solves"
            if task.time_remaining:
                text += f", about {task.time_remaining:,.0f} s remaining"
            self.warn(text)

    def stopped(self) -> None:
        if not self.bar.disable:
            self.bar.stop()


class RoundLog(Listener):
    """Logs the progress of a gate or a history.

    The log goes to standard error, so that standard output holds only the verdict.
    """

    def __init__(self) -> None:
        self.logged = time.monotonic()

    def planned(self, folder: Path, manifest: Manifest, missing: int) -> None:
        if not missing:
            return
        puzzles = ", ".join(map(str, manifest.sources))
        warn(f"Running {puzzles} through {len(manifest.solvers)} versions, in rounds.")

    def rounded(self, rounds: int) -> None:
        if time.monotonic() > self.logged + LOG_ROUNDS_EVERY_S:
            self.logged = time.monotonic()
            warn(f"not yet clear after {plural(rounds, 'round')}")


class TuningProgress(Listener):
    """The progress of a tuning, on standard error: a bar on a terminal, and otherwise a log."""

    def __init__(self) -> None:
        self.bar = progress.Progress(
            progress.BarColumn(16),
            progress.TextColumn("{task.description}"),
            console=Console(stderr=True),
            refresh_per_second=2,
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self.task = self.bar.add_task("starting the solver")
        self.logged = time.monotonic()

    def planned(self, folder: Path, manifest: Manifest, missing: int) -> None:
        assert manifest.tuning is not None
        state, problems = manifest.tuning, some([str(source) for source in manifest.sources])
        what = f"{plural(len(state.space), 'option')} of {manifest.solvers[0].spec}"
        for line in wrapped(f"Tuning {what} on {problems}, within {state.budget:,.0f} s."):
            warn(line)
        if not self.bar.disable:
            self.bar.start()

    def searched(self, state: TuningState, gain: float) -> None:
        doing = "running the held-out pairs"
        if state.stage is Stage.SEARCH:
            tried = plural(len(state.configurations) - 1, "configuration")
            doing = f"{tried} tried, best gain so far {gain:.2f}"
        elif state.stage is not Stage.HELD_OUT:
            doing = "confirming claims"
        text = f"{state.spent_s:,.0f} of {state.budget:,.0f} s: {doing}"
        self.bar.update(self.task, total=state.budget, completed=state.spent_s, description=text)
        if self.bar.disable and time.monotonic() > self.logged + LOG_ROUNDS_EVERY_S:
            self.logged = time.monotonic()
            warn(text)

    def stopped(self) -> None:
        if not self.bar.disable:
            self.bar.stop()


def show(document: Document, report: Path | None = None, verbose: bool = False) -> None:
    """Print a document, followed by the path of its HTML report if there is one."""
    console = Console(width=None if sys.stdout.isatty() else WIDTH)
    console.print(render_terminal(document, console.width, verbose), soft_wrap=True)
    if report:
        print(f"Report: {one_line(str(report), LONGEST_TEXT)}")
