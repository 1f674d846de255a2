"""What `run` and `report` print: results on standard output, the rest on standard error."""

import sys
import time
from pathlib import Path

from rich import progress
from rich.console import Console

from compare.analysis.findings import some
from compare.api.listener import Listener
from compare.api.loading import Run
from compare.report.terminal import print_study
from compare.runs.manifest import Manifest
from compare.text import one_line, plural, warn

LOG_EVERY_S = 30  # off a terminal


class ProgressLine(Listener):
    def __init__(self, sampling: bool) -> None:
        self.sampling = sampling  # the puzzles are being chosen now, not taken from a run
        self.bar = progress.Progress(
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("remaining"),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            refresh_per_second=2,  # drawing takes time from a solver's core
            speed_estimate_period=600,
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self.task = self.bar.add_task("starting the solvers")
        self.logged = time.monotonic()

    def planned(self, folder: Path, manifest: Manifest, missing: int) -> None:
        puzzles = some([str(source) for source in manifest.sources])
        seed, done = manifest.settings.seed, manifest.solves - missing
        sampled = any(source.taken < source.available for source in manifest.sources)
        hint = f" (--seed {seed}; --all runs every one)" if sampled and self.sampling else ""
        solves = plural(manifest.solves, "solve") + (
            f", {missing:,} of them missing" if done else ""
        )
        text = f"Running {puzzles}{hint} through {some(manifest.labels, 10)}: {solves}."
        print(one_line(text, 5000), flush=True)
        self.bar.update(self.task, total=manifest.solves, completed=done)
        if not self.bar.disable:
            self.bar.start()

    def advanced(self, solves: int) -> None:
        self.bar.update(self.task, advance=solves, description="solving")
        if self.bar.disable and time.monotonic() > self.logged + LOG_EVERY_S:
            self.logged, task = time.monotonic(), self.bar.tasks[0]
            left = f", about {task.time_remaining:,.0f} s remaining" if task.time_remaining else ""
            self.warn(f"{task.completed:,} of {task.total:,} solves{left}")

    def stopped(self) -> None:
        if not self.bar.disable:
            self.bar.stop()


def show_run(run: Run, report: Path) -> None:
    print_study(run.study, Console(width=None if sys.stdout.isatty() else 200))
    sys.stdout.flush()
    for warning in run.warnings:
        warn(f"warning: {warning}")
    print(f"Report: {one_line(str(report), 5000)}")
