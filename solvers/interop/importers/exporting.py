"""Turns a library's model into plain data, which can be sent out of the process that built it."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from solvers.interop.importers import library_of
from solvers.interop.importers.cpmpy_lines import is_from_cpmpy, traced_through_cpmpy
from solvers.interop.importers.cpmpy_variables import unconstrained
from solvers.interop.importers.first_solve import SolveCall
from solvers.interop.importers.lines import lines_of
from solvers.interop.importers.python_constraint import Reading, from_problem
from solvers.interop.importers.users_problem import fingerprint
from solvers.problems.model import ABOUT

MAX_VARIABLES = 2_000_000
MAX_CONSTRAINTS = 10_000_000

# These are CP-SAT's parameters for limits, logging, workers and the listing of solutions. The run
# decides them, so a script's own settings of them are dropped.
OUR_PARAMETERS = re.compile(
    r"max_(time_in_seconds|deterministic_time|num_deterministic_batches|number_of_conflicts)"
    r"|max_memory_in_mb|(absolute|relative)_gap_limit|stop_after_\w+|log_\w+|fill_\w+"
    r"|num_(search_)?workers|catch_sigint_signal|enumerate_all_solutions"
)


class Exported(NamedTuple):
    """A model as files and JSON, from which the main process makes its problem."""

    language: str  # "compare" for a model in our own notation
    files: dict[str, bytes]
    about: dict[str, Any]


def export(solve: SolveCall) -> Exported:
    """Export a model. One that is past a limit, or that its library refuses, raises ValueError."""
    model = solve.model
    library = library_of(model)
    if library == "compare":
        return Exported(library, {}, {key: getattr(model, key) for key in ("key", *ABOUT)})
    if library == "python-constraint":
        exported = _python_constraint(model)
    elif library == "cpmpy":
        from cpmpy import SolverLookup

        exported = _cp_sat(SolverLookup.get("ortools", model).ort_model, None)
    else:
        exported = _cp_sat(model, solve.parameters)
    if solve.line:
        note = f"it is the model of the script's first solve, at {solve.line}"
        if solve.wants_all:
            note += ", which lists solutions as --solutions N does"
        exported.about["notes"] = [note]
    return exported


def _check_size(variables: int, constraints: int) -> None:
    if not variables:
        raise ValueError("the model has no variables")
    if variables > MAX_VARIABLES:
        raise ValueError(f"{variables:,} variables are past the limit of {MAX_VARIABLES:,}")
    if constraints > MAX_CONSTRAINTS:
        raise ValueError(f"{constraints:,} constraints are past the limit of {MAX_CONSTRAINTS:,}")


def _cp_sat(model: Any, parameters: Any) -> Exported:
    constraints = len(model.proto.constraints)
    _check_size(len(model.proto.variables), constraints)
    cause = model.Validate()
    if cause:
        raise ValueError(f"CP-SAT itself refuses it: {' '.join(cause.split()):.300}")
    with tempfile.TemporaryDirectory(prefix="compare-") as folder:
        path = Path(folder, "model.pb")
        if not model.ExportToFile(str(path)):
            raise ValueError(f"CP-SAT could not write it to {path}")
        files = {"model.pb": path.read_bytes()}
    lines = traced_through_cpmpy(model, lines_of(model, constraints))
    if lines.lines:
        files["lines.json"] = json.dumps(lines, separators=(",", ":")).encode()
    about: dict[str, Any] = {"parameters": _search_parameters(parameters)}
    domain_lines = lines_of(model, len(model.proto.variables), "domains")
    if is_from_cpmpy(model):
        # CPMpy declares the variables to CP-SAT only when the script solves, so their lines would
        # all be the line of the solve.
        about["unconstrained"] = unconstrained(model.proto.variables)
    elif domain_lines.lines:
        files["domain_lines.json"] = json.dumps(domain_lines, separators=(",", ":")).encode()
    return Exported("cp-sat", files, about)


def _search_parameters(parameters: Any) -> dict[str, str]:
    """The script's search parameters by name, each in protobuf's text format."""
    found: dict[str, str] = {}
    name = ""
    for line in str(parameters or "").splitlines():
        start = re.match(r"\w+", line)
        if start:
            name = start[0]
        if not OUR_PARAMETERS.fullmatch(name):
            found[name] = f"{found.get(name, '')} {line.strip()}".strip()
    return found


def _python_constraint(problem: Any) -> Exported:
    """Export a Problem with its translation, since only this process can call its functions."""
    _check_size(len(problem._variables), len(problem._constraints))
    files = {"variables.json": Reading(problem).variables().key.encode()}
    about = {"fingerprint": fingerprint(problem)}
    try:
        files["translation.json"] = from_problem(problem).key.encode()
    except ValueError as error:
        about["untranslated"] = str(error)
    return Exported("python-constraint", files, about)
