"""Models that were written for another library, as ours.

They are read through their attributes, so that nothing here but `script` imports a library.
"""

from collections.abc import Callable
from typing import Any

from solvers.imported.cp_sat import from_cp_model
from solvers.imported.python_constraint import from_problem
from solvers.problems.model import Model

_READERS: dict[tuple[str, str], Callable[[Any], Model]] = {  # by package and class
    ("solvers", "Model"): lambda model: model,
    ("constraint", "Problem"): from_problem,
    ("ortools", "CpModel"): from_cp_model,
}


def reader_of(kind: type) -> Callable[[Any], Model] | None:
    """What makes a Model of such an object, or raises ValueError. None if it is no model."""
    names = [(cls.__module__.partition(".")[0], cls.__name__) for cls in kind.__mro__]
    return next((_READERS[name] for name in names if name in _READERS), None)
