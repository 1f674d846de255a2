"""How a command, such as a run, reports its progress to the caller."""

from pathlib import Path

from compare.runs.manifest import Manifest
from compare.runs.tuning import TuningState
from compare.text import warn


class Listener:
    """A command calls these methods as it works. This base class only prints warnings.

    The command line has a subclass that draws a progress bar.
    """

    def warn(self, text: str) -> None:
        warn(text)

    def planned(self, folder: Path, manifest: Manifest, missing: int) -> None:
        """Called once the run folder exists, before the solvers load. `missing` is the number of
        solves to do."""

    def advanced(self, solves: int) -> None:
        """Called when rows have been written. `solves` is the number of new rows."""

    def rounded(self, rounds: int) -> None:
        """Called when a gate or a history has done this many rounds, and needs more."""

    def searched(self, state: TuningState, gain: float) -> None:
        """Called as a tuning goes on. `gain` is the estimated gain of its best configuration."""

    def stopped(self) -> None:
        """Called when all the solvers have stopped."""
