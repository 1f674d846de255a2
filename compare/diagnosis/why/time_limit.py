"""One time limit for a job of several steps."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

LEAST_S = 0.01  # No solve is started with less time than this.


class OutOfTime(Exception):
    """The present step has used up its share of the time."""


class TimeLimit:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self.end - time.monotonic()

    def check(self) -> None:
        if self.left < LEAST_S:
            raise OutOfTime

    def up_to(self, seconds: float) -> float:
        """The time limit for one solve: `seconds`, or the time left if that is less. Raises
        OutOfTime if no time is left.
        """
        self.check()
        return max(LEAST_S, min(seconds, self.left))

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Give a step this fraction of the time that is left. The block ends when that is up."""
        end = self.end
        self.end -= (1 - fraction) * self.left
        try:
            with suppress(OutOfTime):
                yield
        finally:
            self.end = end
