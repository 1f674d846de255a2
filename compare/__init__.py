"""Run the same constraint problems through different solvers, verify every answer, and time them.

Each command is a function here. `run` ranks solvers, and `solve` solves one problem. `gate`,
`history` and `check` look for regressions. `diff` compares the solutions of models, `why` finds the
cause of "no solution" or of a wrong answer, `tune` searches for a solver's best options, and `fuzz`
looks for its bugs.

>>> import compare
>>> compare.run(sets=["17hint"], solvers=["dlx", "mrv"], sample=50).summary  # doctest: +SKIP
"""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any


def _import_our_solvers() -> None:
    """Import the package `solvers` that lies beside this one.

    A plain import would find a user's solvers.py, if the current folder has one.
    """
    spec = importlib.machinery.PathFinder.find_spec("solvers", [str(Path(__file__).parents[1])])
    assert spec is not None and spec.loader is not None
    if getattr(sys.modules.get("solvers"), "__file__", None) != spec.origin:
        sys.modules["solvers"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["solvers"])


_import_our_solvers()

from compare.errors import BadInput, CannotRun, CompareError, Interrupted, refuse_windows  # noqa: E402
from solvers import __version__  # noqa: E402

if TYPE_CHECKING:
    from compare.api import sets as sets
    from compare.api.checking import Check, check
    from compare.api.describing import solvers as solvers
    from compare.api.diffing import Diff, diff
    from compare.api.explaining import Why, why
    from compare.api.fuzzing import fuzz
    from compare.api.gating import History, gate, history
    from compare.api.loading import Run, Tuning, load_puzzles, load_run
    from compare.api.resuming import resume
    from compare.api.running import run
    from compare.api.solving import Solved, solve
    from compare.api.tuning import tune

# The public names, by their module in compare/api. Each is imported when it is first used, so that
# `compare --help` does not wait for pandas.
_MODULES = {
    "checking": ("Check", "check"),
    "describing": ("solvers",),
    "diffing": ("Diff", "diff"),
    "explaining": ("Why", "why"),
    "fuzzing": ("fuzz",),
    "gating": ("History", "gate", "history"),
    "loading": ("Run", "Tuning", "load_puzzles", "load_run"),
    "resuming": ("resume",),
    "running": ("run",),
    "solving": ("Solved", "solve"),
    "tuning": ("tune",),
}
# The names `sets` and `solvers` are left out of this list, so that `from compare import *` does not
# hide the package `solvers`.
__all__ = [
    "BadInput",
    "CannotRun",
    "Check",
    "CompareError",
    "Diff",
    "History",
    "Interrupted",
    "Run",
    "Solved",
    "Tuning",
    "Why",
    "__version__",
    "check",
    "diff",
    "fuzz",
    "gate",
    "history",
    "load_puzzles",
    "load_run",
    "resume",
    "run",
    "solve",
    "tune",
    "why",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "sets":  # `sets` is a module and not a function, since its command has subcommands.
        refuse_windows()
        return importlib.import_module("compare.api.sets")
    for module, names in _MODULES.items():
        if name in names:
            refuse_windows()
            return getattr(importlib.import_module(f"compare.api.{module}"), name)
    raise AttributeError(f"module 'compare' has no attribute {name!r}")
