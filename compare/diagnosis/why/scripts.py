"""The text of a short script that shows a solver's fault without compare.

A script has three parts. `START` loads the witness. The part for the language defines `solve`,
which returns the solutions, the bound on the objective, and whether the search has finished. If
`solve` is given a solution, it checks only that one, and returns its objective value as the bound.
The last part calls `solve` with and without the witness, and compares the results.
"""

import shlex

from compare.engine import registry
from compare.engine.specs import Spec
from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.flatzinc.original import MiniZincOriginal
from compare.readers.python_constraint import PythonConstraintOriginal
from compare.readers.xcsp3.original import Xcsp3Original
from compare.verify.fault import FaultKind
from solvers import Problem
from solvers.minizinc.outputs import output_item

SHOWN = "The fault is there."  # A script prints this as its last line if the fault shows.

START = '''"""Shows a solver's fault: a {kind}. It exits with 1 if the fault is there."""

import json
from pathlib import Path

MODEL = Path(__file__).with_name({model!r})
WITNESS = json.loads(Path(__file__).with_name({witness!r}).read_text())
LIMIT = {limit}  # the number of solutions to look for
'''

CP_SAT = """
from google.protobuf import text_format
from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model

PARAMETERS = {parameters!r}


def merge(message, text):
    if hasattr(message, "merge_text_format"):  # from OR-Tools 9.15 on
        message.merge_text_format(text)
    else:
        text_format.Merge(text, message)


def solve(fixed=None):
    proto = {load}
    model, solver, found = cp_model.CpModel(), cp_model.CpSolver(), []
    merge(model.proto, str(proto))
    merge(solver.parameters, "cp_model_presolve: false" if fixed else PARAMETERS)
    variables = [model.get_int_var_from_proto_index(i) for i in range(len(proto.variables))]
    for variable in variables if fixed else []:
        model.add(variable == fixed[variable.name])

    class Collector(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.append({{variable.name: self.value(variable) for variable in variables}})
            if 1 < LIMIT <= len(found):
                self.stop_search()

    status = solver.solve(model, Collector())
    print("CP-SAT, given one solution:" if fixed else "CP-SAT:", solver.status_name(status))
    return found, solver.best_objective_bound, status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
"""
LOAD_TEXT = "text_format.Parse(MODEL.read_text(), cp_model_pb2.CpModelProto())"
LOAD_BINARY = "cp_model_pb2.CpModelProto.FromString(MODEL.read_bytes())"

MINIZINC = r"""
import re
import subprocess
import tempfile

FLAGS = {flags!r}
PROGRAM = {program!r}  # the command of a FlatZinc solver that MiniZinc does not know
OUTPUT = {output!r}


def solve(fixed=None):
    text = OUTPUT
    for name, value in (fixed or {{}}).items():
        name = re.sub(r"(.*){{(.*)}}", r"(\2 in \1)", name)  # a member of a set
        text += f"constraint {{name}} = {{value}};\n"
    with tempfile.NamedTemporaryFile("w", suffix=".msc") as solver:
        json.dump({{"id": "it", "name": "it", "version": "1", "executable": PROGRAM,
                   "stdFlags": ["-a"]}}, solver)
        solver.flush()
        flags = ["--solver", solver.name, *FLAGS] if PROGRAM else FLAGS
        if fixed:
            flags = ["--solver", "cp", "-G", "std"]
        command = ["minizinc", *flags, "--json-stream", "--input-from-stdin", MODEL]
        lines = subprocess.run(command, input=text, capture_output=True, text=True).stdout
    found, status = [], ""
    for message in [json.loads(line) for line in lines.splitlines() if line.startswith("{{")]:
        status = message.get("status", status)
        if message["type"] == "solution":
            words = message["output"]["compare"].split()
            values = [json.loads(each) if each[-1].isdigit() and each[0] != "v" else each
                      for each in words]
            found.append(dict(zip(WITNESS, values)))
    print("MiniZinc, given one solution:" if fixed else "MiniZinc:", status or len(found))
    finished = status in ("OPTIMAL_SOLUTION", "ALL_SOLUTIONS", "UNSATISFIABLE")
    return found, found[-1].get("_objective") if found else None, finished
"""

XCSP3 = r"""
import re
import subprocess
import tempfile

COMMAND = {command!r}


def solve(fixed=None):
    text = MODEL.read_text()
    if fixed:
        values = " ".join(map(str, fixed.values()))
        fixing = f"<instantiation><list>{{' '.join(fixed)}}</list><values>{{values}}</values>"
        text = text.replace("<constraints />", "<constraints></constraints>")
        text = text.replace("</constraints>", f"{{fixing}}</instantiation></constraints>")
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as file:
        file.write(text)
        file.flush()
        words = [word.replace("{{file}}", file.name) for word in COMMAND]
        output = subprocess.run(words, capture_output=True, text=True).stdout
    output = re.sub(r"\x1b\[[\d;]*m", "", output)
    status = "".join(re.findall(r"(?m)^s (.*)", output)[-1:]).strip()
    values = re.findall(r"(?m)^o +(-?\d+)", output)
    print("The solver, given one solution:" if fixed else "The solver:", status)
    found = re.findall(r"<values>.*?</values>", output, re.DOTALL)
    return found, int(values[-1]) if values else None, status in ("UNSATISFIABLE", "OPTIMUM FOUND")
"""

PYTHON_CONSTRAINT = """
import runpy

import constraint


def solve(fixed=None):
    problem = runpy.run_path(str(MODEL))["problem"]
    if fixed:  # The constraints are called on the solution, with no search.
        holds = [each(scope, problem._variables, fixed) for each, scope in problem._constraints]
        holds += [eval(text, dict(fixed)) for text in getattr(problem, "_str_constraints", [])]
        return [fixed] if all(holds) else [], None, True
    {set_solver}found = problem.getSolutions() if LIMIT > 1 else [problem.getSolution()]
    return [each for each in found if each], None, True
"""

REFUTED = """

solutions, bound, is_finished = solve()
print(f"It has found {{len(solutions)}} solutions. Has it finished?", is_finished)
accepted, value, _ = solve(fixed=WITNESS)
print("Is the witness a solution?", bool(accepted))
{test}
"""
TESTS = {
    FaultKind.FALSE_NONE: "is_wrong = accepted and is_finished and not solutions",
    FaultKind.FALSE_COUNT: """is_missed = accepted and is_finished and WITNESS not in solutions
is_wrong = is_missed or len(set(map(str, solutions))) < len(solutions)""",
    FaultKind.FALSE_OPTIMUM: """print("Its optimum is", bound, "and the witness has", value)
is_wrong = accepted and is_finished and solutions and value {beats} bound""",
    FaultKind.BAD_SOLUTION: """is_wrong = WITNESS in solutions and not accepted""",
}
END = f"""print({SHOWN!r} if is_wrong else "The fault does not show.")
raise SystemExit(1 if is_wrong else 0)
"""


def script_text(
    problem: Problem, spec: Spec, kind: FaultKind, limit: int, model: str, witness: str
) -> str:
    """The script for a solver that takes this problem as it is, or "" if we can write none.
    `model` and `witness` are the names of the files beside it.
    """
    solving = _solving(problem, spec, limit, model)
    # The script for XCSP3 does not read the values of a solution.
    needs_values = kind in (FaultKind.FALSE_COUNT, FaultKind.BAD_SOLUTION)
    if not solving or kind not in TESTS or (needs_values and isinstance(problem, Xcsp3Original)):
        return ""
    start = START.format(kind=kind, model=model, witness=witness, limit=limit)
    test = TESTS[kind].format(beats="<" if problem.sense == "minimize" else ">")
    return start + solving + REFUTED.format(test=test) + END


def _solving(problem: Problem, spec: Spec, limit: int, model: str) -> str:
    options, kind = spec.recipe.options, spec.recipe.kind
    if isinstance(problem, CpSatOriginal) and spec.name == "cpsat":
        load = LOAD_BINARY if model.endswith(".pb") else LOAD_TEXT
        return CP_SAT.format(parameters=_cp_sat_parameters(problem, spec, limit), load=load)
    if isinstance(problem, MiniZincOriginal) and (spec.name == "minizinc" or kind == "fzn"):
        program = shlex.split(spec.recipe.target) if kind == "fzn" else []
        flags = [] if program else ["--solver", options.get("solver", "gecode")]
        if options.get("decompose"):
            flags += ["-G", "std"]
        if options.get("free"):
            flags.append("-f")
        if limit > 1:
            flags.append("-a")
        output = output_item(problem.outputs, bool(problem.sense))
        return MINIZINC.format(flags=flags, program=program, output=output)
    if isinstance(problem, Xcsp3Original) and kind == "xcsp3":
        command = spec.recipe.target.replace("{limit}", str(2**31 - 1 if problem.sense else limit))
        return XCSP3.format(command=shlex.split(command.replace("{seed}", "0")))
    if isinstance(problem, PythonConstraintOriginal) and spec.name == "python-constraint":
        set_solver = ""
        if "solver" in options:
            set_solver = f"problem.setSolver(constraint.{_solver_class(spec)}())\n    "
        return PYTHON_CONSTRAINT.format(set_solver=set_solver)
    return ""


def _solver_class(spec: Spec) -> str:
    """The class that python-constraint's option `solver` names, in full or by its first word."""
    choices = registry.adapter(spec.name).solver.options["solver"].choices
    start = spec.recipe.options["solver"].lower()
    return next(
        each for each in choices if each.endswith("Solver") and each.lower().startswith(start)
    )


def _cp_sat_parameters(problem: CpSatOriginal, spec: Spec, limit: int) -> str:
    """The parameters that the adapter sets, in protobuf's text format."""
    options = {
        key.replace("num_search_workers", "num_workers"): value
        for key, value in spec.recipe.options.items()
        if key not in spec.defaults
    }
    options.setdefault("num_workers", spec.recipe.options.get("workers", 1))
    if limit > 1:
        options |= {"num_workers": 1, "enumerate_all_solutions": "true"}
    settings = [text for key, text in problem.about["parameters"].items() if key not in options]
    return " ".join([*settings, *(f"{key}: {value}" for key, value in options.items())])
