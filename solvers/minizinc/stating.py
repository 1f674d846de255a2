"""How each kind of problem is handed to MiniZinc or to a FlatZinc solver."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from solvers import Model
from solvers.contract import Unsupported
from solvers.interop.writers.minizinc import ModelWriter
from solvers.minizinc import outputs
from solvers.minizinc.program import FIXED_SEED
from solvers.minizinc.running import SolutionReader
from solvers.problems.original import Original

ENGINES = {
    "or-?tools|cp-?sat": "ortools",
    "gecode": "gecode",
    "chuffed": "chuffed",
    "choco": "choco",
    "highs": "highs",
}
# The largest integer that each of these engines can hold.
SMALL_INTEGERS = {"gecode": 2**31 - 2, "chuffed": 500_000_000}


class MiniZincInput(NamedTuple):
    arguments: list[str]  # the files, and the options that go with them
    text: str  # MiniZinc code, which is given on standard input
    read_solution: SolutionReader


def engine_in(description: str) -> str:
    """The engine that a solver's name or command shows it to be, if it is one that we know."""
    for pattern, engine in ENGINES.items():
        if re.search(pattern, description, re.IGNORECASE):
            return engine
    return ""


def state_model(model: Model, engine: str) -> MiniZincInput:
    if engine in SMALL_INTEGERS and model.magnitude > SMALL_INTEGERS[engine]:
        raise Unsupported(f"{engine} has no integers past {SMALL_INTEGERS[engine]:,}")
    names = {name: f"v{place}" for place, name in enumerate(model.variables)}

    def read_solution(printed: Mapping[str, Any]) -> tuple[int, ...]:
        values = printed["json"]
        return tuple([values[name] for name in names.values()])

    text = ModelWriter(model, names).document(set(names))
    return MiniZincInput(["--output-mode", "json"], text, read_solution)


def state_original(original: Original) -> MiniZincInput:
    """The input for an original: the user's files, with a request to print solutions in full."""
    folder, about = Path(original.write()), original.about
    files = [str(folder / name) for name in about["given"]]
    if original.language == "minizinc":
        item = outputs.output_item(outputs.outputs_of(about), bool(original.sense))
        seed = FIXED_SEED if about["is_random"] else []
        return MiniZincInput([*seed, *files], item, outputs.read_section)
    if about["unprinted"]:
        flatzinc = original.files[about["given"][0]].decode()
        copy = folder / f"printing-{about['given'][0]}"
        copy.write_text(outputs.with_outputs(flatzinc, about["unprinted"]), "utf-8")
        files = [str(copy)]
    return MiniZincInput(files, "", outputs.AssignmentReader(about))
