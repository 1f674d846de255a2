"""Finds the folder for compiled code. This module needs no numba, so any process may import it."""

import os
from pathlib import Path

# A process writes this to its standard error when it finds that it has to compile.
COMPILING = "compiling, once for all later runs"


def compiled_folder() -> Path:
    if numbas := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(numbas)
    if ours := os.environ.get("COMPARE_CACHE_DIR"):
        return Path(ours, "compiled")
    users = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(users, "compare", "compiled")
