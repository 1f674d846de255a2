"""Writes any problem as an XCSP3 instance with the same solutions.

document.py writes variables and expressions, and constraints.py chooses each constraint's form.
Their comments often name ACE and Choco, the two solvers whose limits the output keeps within.
"""

from solvers.interop.writers.xcsp3.constraints import ConstraintWriter, takes
from solvers.interop.writers.xcsp3.document import DERIVED, RESERVED
from solvers.passes.decomposition import decomposed
from solvers.passes.portable import portable, portable_objective
from solvers.problems.problem import Problem

__all__ = ["DERIVED", "RESERVED", "takes", "to_xcsp3"]


def to_xcsp3(problem: Problem) -> str:
    """Write a problem as XCSP3. If the text would be too large, raise ValueError or Unsupported."""
    model = decomposed(problem.as_model(), takes).model
    writer = ConstraintWriter(model)
    writer.state_all(list(portable(model)))
    objective = ""
    if model.objective:
        objective = writer.objective(model.objective.sense, portable_objective(model))
    return writer.text(objective)
