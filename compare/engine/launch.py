"""What a worker is started with: the same environment on every host, and perhaps older code."""

import os
import re
from dataclasses import dataclass, field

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
    # A work tree, and a checkout of another commit that is imported in its place.
    work_tree: str = ""
    checkout: str = ""

    def environment(self) -> dict[str, str]:
        """This host's, with the tuning of the run."""
        return self.tuning | {
            name: text
            for name, text in os.environ.items()
            if not (_TUNING.fullmatch(name) or _NOT_FOR_WORKERS.fullmatch(name))
        }
