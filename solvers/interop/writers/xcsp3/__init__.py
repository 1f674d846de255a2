"""Any problem as an XCSP3 instance with the same solutions.

`document` has the variables and the expressions, and `constraints` finds each constraint's form.
"""

from solvers.interop.writers.xcsp3.constraints import ConstraintWriter, takes
from solvers.interop.writers.xcsp3.document import DERIVED, RESERVED
from solvers.passes.decomposition import decomposed
from solvers.passes.portable import portable, portable_objective
from solvers.problems.problem import Problem

__all__ = ["DERIVED", "RESERVED", "takes", "to_xcsp3"]


def to_xcsp3(problem: Problem) -> str:
    """The whole document. ValueError or Unsupported if it would be too large."""
    model = decomposed(problem.as_model(), takes).model
    writer = ConstraintWriter(model)
    writer.state_all(list(portable(model)))
    goal = model.objective and writer.objective(model.objective.sense, portable_objective(model))
    return writer.text(goal or "")
