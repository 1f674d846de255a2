"""Making a solver from its recipe, inside a worker."""

import hashlib
import inspect
import pkgutil
from pathlib import Path
from typing import Any, NamedTuple

from solvers.contract import Solver
from solvers.foreign import Foreign
from solvers.function import Function
from solvers.programs import Command, Pipe


class Recipe(NamedTuple):
    """How a worker makes its solver."""

    kind: str  # adapter, function, cmd or pipe
    target: str  # module:class, file.py:function, module:function, or a command
    options: dict[str, Any]
    library: str  # the distribution whose version to report


def make(recipe: Recipe, scratch: str) -> Solver | Foreign:
    if recipe.kind == "cmd":
        return Command(recipe.target, scratch)
    if recipe.kind == "pipe":
        return Pipe(recipe.target)
    if recipe.kind == "function":
        return Function(*recipe.target.rsplit(":", 1))
    solver: Solver = pkgutil.resolve_name(recipe.target)(**recipe.options)
    return solver


def describe(solver: Solver | Foreign, recipe: Recipe) -> dict[str, Any]:
    files = solver.files if isinstance(solver, Foreign) else [inspect.getfile(type(solver))]
    digests = sorted(hashlib.sha256(Path(file).read_bytes()).digest() for file in files)
    version = ""
    if recipe.library:
        from importlib import metadata  # slow to import, and a restart should be quick

        version = f"{recipe.library} {metadata.version(recipe.library)}"
    return {
        "version": version,
        "digest": hashlib.sha256(b"".join(digests)).hexdigest()[:12],
        "files": files,
        "found": dict(getattr(solver, "found", {})),
        "counts": bool(solver.counts),
        "deterministic": bool(solver.deterministic),
    }
