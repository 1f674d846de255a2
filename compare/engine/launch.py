"""The environment variables that a worker is started with. Those that affect speed are the same on
every host, and in a gate they can direct the worker to an older commit's code.
"""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from solvers.worker.startup import sitecustomize as startup

DEFAULTS = {
    "OPENBLAS_NUM_THREADS": "1",  # Idle BLAS threads would count as CPU time.
    "PYTHONHASHSEED": "0",  # A random hash seed would change a search.
    # PyArrow, which OR-Tools imports by way of pandas, would start a thread for its allocator. A
    # worker with a second thread cannot be copied, and would have to be loaded again instead.
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}
# The variables that match this change a solver's speed. Dask sets some of them in its workers.
_TUNING = re.compile(r"MALLOC_.*|.*_NUM_THREADS|PYTHONHASHSEED")
# Workers do not inherit Dask's variables. Nor do they inherit the terminal's size, since they have
# no terminal.
_NOT_FOR_WORKERS = re.compile(r"_*DASK_.*|COLUMNS|LINES")


def _tuning() -> dict[str, str]:
    return DEFAULTS | {name: text for name, text in os.environ.items() if _TUNING.fullmatch(name)}


@dataclass(frozen=True)
class Launch:
    """The environment variables for a worker."""

    # The variables that affect a solver's speed keep the values that they had on the machine where
    # the command was given.
    tuning: dict[str, str] = field(default_factory=_tuning)
    # In a gate, each version has its own full set of variables, which replaces this host's.
    variables: dict[str, str] | None = None

    def environment(self) -> dict[str, str]:
        return self.tuning | {
            name: text
            for name, text in (self.variables or os.environ).items()
            if not (_TUNING.fullmatch(name) or _NOT_FOR_WORKERS.fullmatch(name))
        }


def with_startup(variables: dict[str, str]) -> dict[str, str]:
    """The same variables, changed so that any Python which has them runs our sitecustomize.py."""
    folders = [str(Path(startup.__file__).parent), variables.get("PYTHONPATH", "")]
    return variables | {"PYTHONPATH": os.pathsep.join(filter(None, folders))}
