"""Shows what a long command is working on, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from compare.text import one_line, warn

LOG_EVERY_S = 10  # Progress is logged this often when standard error is not a terminal.


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows a phrase for the current step, as a status line or in a log."""
    if sys.stderr.isatty():
        with Console(stderr=True).status("", refresh_per_second=2) as status:
            yield lambda text: status.update(Text(one_line(text)))
        return
    logged = time.monotonic()

    def log(text: str) -> None:
        nonlocal logged
        if time.monotonic() > logged + LOG_EVERY_S:
            logged = time.monotonic()
            warn(text)

    yield log
