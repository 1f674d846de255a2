"""Making a solver from its recipe, inside a worker. Each kind imports only what it needs."""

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

    kind: str  # adapter (installed), function (any code in a file or module), object, or a program
    target: str  # module:class, file.py:name, module:name, an object's name, or a command
    # The solver's options. A pickled object has none, so for one this holds the repairs that an old
    # pickle needs.
    options: dict[str, Any]
    library: str  # the distribution whose version to report
    pickled: bytes = b""  # the pickle, if the solver was given as an object


def make(recipe: Recipe, scratch: str, changes: Mapping[str, str] | None = None) -> Solver:
    """`changes` are options as text, which go on top of the recipe's. They are given only to
    make the solver again, in a process that has made it before.
    """
    if changes is None:
        _loaded.clear()
        changes = {}
    if recipe.kind in PROGRAMS:
        return _program(recipe.kind, recipe.target, scratch)
    if recipe.kind == "adapter":
        os.environ["TMPDIR"] = scratch  # a program that is killed at a limit leaves its files there
        adapter = pkgutil.resolve_name(recipe.target)
        options = recipe.options | read_options(adapter, adapter.__name__.lower(), changes)
        solver: Any = adapter(**options)
        files = _files_of(type(solver).__module__)
    else:
        solver, files = _users_code(recipe, changes)
    solver._source_files = list(map(str, files))
    return cast(Solver, solver)


def describe(solver: Solver, recipe: Recipe) -> dict[str, Any]:
    """The fields of the engine's `SolverInfo`. Its files start with those that the spec names."""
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
    """A user's code may keep something else under the name `threads`, which declares nothing."""
    threads = solver.threads
    if type(threads) is int and threads >= 0:
        return threads
    return 1


def _program(kind: str, command: str, scratch: str) -> Solver:
    if kind == "pipe":
        return cast(Solver, pkgutil.resolve_name("solvers.interop.foreign.programs:Pipe")(command))
    return cast(Solver, pkgutil.resolve_name(_STARTED_FOR_EACH[kind])(command, scratch))


def _declared_switches(solver: Solver) -> list[str]:
    """A user's code may keep something else under the name `switches`, which declares nothing."""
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
    # These are imported before the user's code, which may have a `solvers` of its own.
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
        # The object did load in the caller's process, so this is bad input and no failure to load.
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
