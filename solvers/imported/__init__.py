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


def reader_of(value: object) -> Callable[[Any], Model] | None:
    """What makes a Model of it, or raises ValueError. None if it is no model of any kind."""
    kinds = [(cls.__module__.partition(".")[0], cls.__name__) for cls in type(value).__mro__]
    return next((_READERS[kind] for kind in kinds if kind in _READERS), None)
