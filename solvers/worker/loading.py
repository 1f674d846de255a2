"""Makes a solver from its recipe, inside a worker. Each kind of recipe imports only the modules
that it needs."""

import inspect
import os
import pkgutil
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, cast

from solvers import sources
from solvers.contract import BadOption, Library, Solver, SolverFault
from solvers.options import read_options

PROGRAMS = ("cmd", "pipe", "xcsp3", "fzn")  # the kinds whose target is a command
_STARTED_FOR_EACH = {
    "cmd": "solvers.interop.foreign.programs:Command",
    "xcsp3": "solvers.interop.foreign.competition:Competitor",
    "fzn": "solvers.minizinc.flatzinc_program:FlatZincProgram",
}


class Recipe(NamedTuple):
    """How a worker makes its solver."""

    # This is "adapter" for an installed one, "function" for any code in a file or module, "object",
    # or one of PROGRAMS.
    kind: str
    target: str  # module:class, file.py:name, module:name, an object's name, or a command
    # These are the solver's options. A pickled object has no options, so its recipe uses this field
    # for the repairs that a pickle from an older run folder needs.
    options: dict[str, Any]
    library: str  # the distribution whose version to report
    pickled: bytes = b""  # the pickle, if the solver was given as an object


def make(recipe: Recipe, scratch: str, changes: Mapping[str, str] | None = None) -> Solver:
    """Make the solver that a recipe describes.

    `changes` are options as text, which override the recipe's. They are given only when this
    process has made the solver before, and now makes it again.
    """
    if changes is None:
        _loaded.clear()
        changes = {}
    if recipe.kind in PROGRAMS:
        return _program(recipe.kind, recipe.target, scratch)
    if recipe.kind == "adapter":
        # A program that is killed at a limit then leaves its files in the scratch folder, which is
        # deleted.
        os.environ["TMPDIR"] = scratch
        adapter = pkgutil.resolve_name(recipe.target)
        options = recipe.options | read_options(adapter, adapter.__name__.lower(), changes)
        solver: Any = adapter(**options)
        files = _files_of(type(solver).__module__)
    else:
        solver, files = _users_code(recipe, changes)
    solver._source_files = list(map(str, files))
    return cast(Solver, solver)


def describe(solver: Solver, recipe: Recipe) -> dict[str, Any]:
    """Describe a solver by the fields of the engine's `SolverInfo`. The list of files starts with
    those that the spec names."""
    files = getattr(solver, "files" if recipe.kind in PROGRAMS else "_source_files")
    library = solver.library
    if recipe.library and not (library and library.name == recipe.library):
        library = Library(recipe.library)
    version = f"{library.name} {library.version()}" if library else ""
    return {
        "version": version,
        "digest": sources.digest(files, recipe.pickled),
        "files": files,
        "found": dict(solver.found),
        "engine": str(solver.engine),
        "switches": _declared_switches(solver),
        "counts": bool(solver.counts),
        "deterministic": bool(solver.deterministic),
        "takes_seed": solver.takes_seed is True,
        "threads": _declared_threads(solver),
        "whole_digest": True,
    }


def describe_options(solver: Solver) -> dict[str, Any]:
    """Those fields of `SolverInfo` that matter to the engine when a solver's options change."""
    return {"engine": str(solver.engine), "threads": _declared_threads(solver)}


def _declared_threads(solver: Solver) -> int:
    """The solver's `threads`, or 1 if a user's code uses that name for something else."""
    threads = solver.threads
    if type(threads) is int and threads >= 0:
        return threads
    return 1


def _program(kind: str, command: str, scratch: str) -> Solver:
    if kind == "pipe":
        return cast(Solver, pkgutil.resolve_name("solvers.interop.foreign.programs:Pipe")(command))
    return cast(Solver, pkgutil.resolve_name(_STARTED_FOR_EACH[kind])(command, scratch))


def _declared_switches(solver: Solver) -> list[str]:
    """The solver's `switches`, or none if a user's code uses that name for something else."""
    if not isinstance(solver.switches, tuple | list):
        return []
    return [switch for switch in solver.switches if isinstance(switch, str) and "=" in switch]


@cache
def _files_of(module_name: str) -> list[Path]:
    return sources.files_of(sys.modules[module_name])


# A user's code is loaded only once in a process, however often its options change. Loading it again
# would repeat whatever it builds or compiles.
_loaded: dict[str, tuple[Any, list[Path]]] = {}


def _users_code(recipe: Recipe, changes: Mapping[str, str]) -> tuple[Solver, list[Path]]:
    # These are imported before the user's code, which may have its own module named `solvers`.
    from solvers.interop.foreign.function import Function
    from solvers.interop.foreign.importing import import_place, unpickle

    place, _, name = recipe.target.rpartition(":")
    if recipe.kind == "object":
        if recipe.target not in _loaded:
            _loaded[recipe.target] = unpickle(recipe.pickled, **recipe.options)
        (owner, code), files = _loaded[recipe.target]
        options = dict(changes)
    else:
        if recipe.target not in _loaded:
            _loaded[recipe.target] = import_place(place)
        module, files = _loaded[recipe.target]
        owner, code = _look_up(module, place, name)
        options = recipe.options | dict(changes)
    # Static and class methods need no instance.
    plain = inspect.getattr_static(owner, name.rpartition(".")[2], None) is code
    cls = owner if isinstance(owner, type) and plain else None
    try:
        adapter = _adapter(code, name, options)
        return adapter or Function(name, code, options, cls), files
    except SolverFault as unfit:
        # The caller already holds this object, so it is reported as bad input, and not as a failure
        # to load.
        if recipe.kind == "object":
            raise BadOption(str(unfit)) from None
        raise


def _adapter(code: Any, name: str, options: dict[str, Any]) -> Solver | None:
    if isinstance(code, Solver) and not options:
        return code
    if isinstance(code, type) and issubclass(code, Solver):
        return code(**read_options(code, name, options))
    if isinstance(code, type):
        methods = [f"{name}.{key}" for key in vars(code) if "solve" in key.lower()]
        raise SolverFault(
            f"{name} is a class but no adapter: name a method, as in "
            f"{methods[0] if methods else f'{name}.solve'}"
        )
    return None


def _look_up(module: ModuleType, place: str, name: str) -> tuple[Any, Any]:
    """Look up a dotted name. Returns its owner, such as a class, and the object itself."""
    # Among students' submissions, some have a function and others a method of the same name. So a
    # bare name also matches a method, if there is only one.
    methods = [known for known in _names(module) if known.endswith(f".{name}")]
    path = methods[0] if len(methods) == 1 and not hasattr(module, name) else name
    owner: Any = None
    code: Any = module
    for part in path.split("."):
        owner, code = code, getattr(code, part, None)
    if not callable(code) and not isinstance(code, Solver):
        raise SolverFault(
            f"{place} has no function {name}; it has {', '.join(_names(module)) or 'none'}"
        )
    return owner, code


def _names(module: ModuleType) -> Iterator[str]:
    for name, value in vars(module).items():
        if inspect.isfunction(value):
            yield name
        elif isinstance(value, type) and value.__module__ == module.__name__:
            methods = [key for key, held in vars(value).items() if callable(held) and key[0] != "_"]
            yield from (f"{name}.{method}" for method in methods)
