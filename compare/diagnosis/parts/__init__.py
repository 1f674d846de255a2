"""Splits a problem into the parts that its user stated, and rebuilds it from some of them.

`base` has the interface, and each other module has the parts of one language.
"""

from compare.diagnosis.parts.base import Parts, Subproblem
from compare.diagnosis.parts.cp_sat import CpSatParts
from compare.diagnosis.parts.grids import GridParts
from compare.diagnosis.parts.minizinc import FlatZincParts, MiniZincParts
from compare.diagnosis.parts.models import DimacsParts, ModelParts, lines_in_json
from compare.diagnosis.parts.python_constraint import PythonConstraintParts
from compare.diagnosis.parts.xcsp3 import Xcsp3Parts
from compare.errors import BadInput
from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.dimacs import DimacsModel
from compare.readers.entry import Entry
from compare.readers.flatzinc.original import FlatZincOriginal, MiniZincOriginal
from compare.readers.python_constraint import PythonConstraintOriginal
from compare.readers.xcsp3.original import Xcsp3Original
from solvers.contract import Unsupported

__all__ = ["Parts", "Subproblem", "parts_of"]


def parts_of(entry: Entry, unrolls: bool = True) -> Parts:
    """The parts of a problem. With `unrolls`, each iteration of a MiniZinc loop is a part."""
    problem, file = entry.puzzle, entry.file
    if problem.variant:
        return GridParts(problem, file)
    if isinstance(problem, CpSatOriginal):
        return CpSatParts(problem, file)
    if isinstance(problem, MiniZincOriginal):
        return MiniZincParts(problem, file, unrolls)
    if isinstance(problem, FlatZincOriginal):
        return FlatZincParts(problem, file)
    if isinstance(problem, Xcsp3Original):
        return Xcsp3Parts(problem, file)
    if isinstance(problem, PythonConstraintOriginal) and problem.has_code:
        return PythonConstraintParts(problem, file)
    if isinstance(problem, DimacsModel):
        return DimacsParts(problem, file)
    try:
        model = problem.as_model()
    except Unsupported as refusal:
        raise BadInput(f"{file} cannot be taken apart without its script: {refusal}") from None
    return ModelParts(model, file, lines=lines_in_json(model, file, entry.line))
