"""What a worker is started with: the same environment on every host, and perhaps older code."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from solvers.worker.startup import sitecustomize as startup

# Idle BLAS threads would count as CPU time, and a random hash seed would change a search.
DEFAULTS = {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
# These change a solver's speed, and Dask sets some of them in its workers.
_TUNING = re.compile(r"MALLOC_.*|.*_NUM_THREADS|PYTHONHASHSEED")
# Dask's own, and the size of a terminal, which a worker does not have.
_NOT_FOR_WORKERS = re.compile(r"_*DASK_.*|COLUMNS|LINES")


def _tuning() -> dict[str, str]:
    return DEFAULTS | {name: text for name, text in os.environ.items() if _TUNING.fullmatch(name)}


@dataclass(frozen=True)
class Launch:
    tuning: dict[str, str] = field(default_factory=_tuning)  # as where the command was given
    variables: dict[str, str] | None = None  # of a version in a gate, in place of this host's

    def environment(self) -> dict[str, str]:
        """This host's, with the tuning of the run."""
        return self.tuning | {
            name: text
            for name, text in (self.variables or os.environ).items()
            if not (_TUNING.fullmatch(name) or _NOT_FOR_WORKERS.fullmatch(name))
        }


def with_startup(variables: dict[str, str]) -> dict[str, str]:
    """So that every Python below a worker runs our sitecustomize.py."""
    folders = [str(Path(startup.__file__).parent), variables.get("PYTHONPATH", "")]
    return variables | {"PYTHONPATH": os.pathsep.join(filter(None, folders))}
