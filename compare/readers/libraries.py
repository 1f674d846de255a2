"""Turning the models of CP-SAT, CPMpy and python-constraint into problems."""

from contextlib import suppress
from typing import Any

from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.python_constraint import PythonConstraintOriginal
from solvers import Model, Problem, problem_of
from solvers.contract import SolverFault
from solvers.interop.importers.exporting import Exported, export
from solvers.interop.importers.first_solve import SolveCall
from solvers.interop.importers.users_problem import PICKLE


def problem_of_exported(exported: Exported) -> Problem:
    """The problem for a model that a library has exported. Raises ValueError if it is
    unreadable.
    """
    language, files, about = exported
    if language == PythonConstraintOriginal.LANGUAGE:
        return PythonConstraintOriginal(files, "", about)
    if language == CpSatOriginal.LANGUAGE:
        try:
            return CpSatOriginal.of(files, about)
        except SolverFault as fault:
            raise ValueError(str(fault)) from None
    model = problem_of(about["key"]).as_model()
    model.id, model.level, model.rating = about["id"], about["level"], about["rating"]
    return model


def problem_of_object(model: Any) -> Problem:
    """The problem for a model object that the caller has in memory."""
    if isinstance(model, Model):
        return model
    exported = export(SolveCall(model))
    if exported.language == PythonConstraintOriginal.LANGUAGE:
        import cloudpickle

        # Pickling runs the user's code, which may raise anything. If it fails, all solvers get the
        # translation.
        with suppress(Exception):
            exported.files[PICKLE] = cloudpickle.dumps(model)
    return problem_of_exported(exported)
