"""How a job reports its progress to the caller."""

from pathlib import Path

from compare.runs.manifest import Manifest
from compare.runs.tuning import TuningState
from compare.text import warn


class Listener:
    """A job calls these methods as it goes on. This base class prints warnings and nothing else.

    The command line has a subclass that draws a progress bar.
    """

    def warn(self, text: str) -> None:
        warn(text)

    def planned(self, folder: Path, manifest: Manifest, missing: int) -> None:
        """The run folder exists, `missing` solves are to be done, and the solvers load next."""

    def advanced(self, solves: int) -> None:
        """The rows of this many more solves have been written."""

    def rounded(self, rounds: int) -> None:
        """A gate or a history has done this many rounds, and needs more."""

    def searched(self, state: TuningState, gain: float) -> None:
        """A tuning goes on. `gain` is what its leader has shown in the search so far."""

    def stopped(self) -> None:
        """No solver is running any more."""
