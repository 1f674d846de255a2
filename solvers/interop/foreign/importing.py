"""Loads a user's code inside a worker, from a file, a module or a pickle."""

import importlib.machinery
import importlib.util
import io
import os
import pkgutil
import shlex
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from solvers import Model, sources
from solvers.contract import SolverFault


class IsAProgram(SolverFault):
    """A file that was to be imported wants input or arguments, and so must be run."""

    def __init__(self, place: str, reads_input: bool) -> None:
        wanted = "input" if reads_input else "arguments"
        self.cause = f"{place} reads its {wanted} as it is imported"
        script = shlex.quote(place) if place.endswith(".py") else f"-m {place}"
        spec = f"cmd:python3 {script}" if reads_input else f"cmd:python3 {script} {{puzzle}}"
        super().__init__(
            f"{self.cause}, so it is a program: run it with --solver {shlex.quote(spec)}, "
            'or put that part under `if __name__ == "__main__":`'
        )


def import_place(place: str) -> tuple[ModuleType, list[Path]]:
    """The module that `file.py` or `package.module` names, and its source files."""
    sys.dont_write_bytecode = True
    sys.argv = [place]
    watch = _EmptyInput()
    stdin, sys.stdin = sys.stdin, io.TextIOWrapper(io.BufferedReader(watch))
    try:
        if place.endswith(".py"):
            path = Path(place).expanduser().absolute()
            module = _import_file(path)
            return module, sources.files_of(module, path.parent)
        search_first(Path.cwd())
        module = importlib.import_module(place)
        return module, sources.files_of(module, Path.cwd())
    except BaseException as error:
        lines = " ".join(frame.line or "" for frame in traceback.extract_tb(error.__traceback__))
        wants_argument = "argv[" in lines or "parse_args(" in lines
        if not (watch.was_read or wants_argument):
            raise
        raise IsAProgram(place, reads_input=watch.was_read) from None
    finally:
        if getattr(getattr(sys.stdin, "buffer", None), "raw", None) is watch:
            sys.stdin = stdin


def unpickle(
    pickled: bytes,
    modules: Mapping[str, str] | None = None,
    model_defaults: Mapping[str, Any] | None = None,
) -> tuple[Any, list[Path]]:
    """Load a solver that the engine pickled. Also return the user's source files that it needs.

    For a pickle from an older run folder, `modules` has the present names of the modules that it
    may name, and `model_defaults` the attributes that a Model in it may lack.
    """
    import pickle

    for old, new in (modules or {}).items():
        sys.modules[old] = importlib.import_module(new)
        setattr(sys.modules["solvers"], old.removeprefix("solvers."), sys.modules[old])
    for attribute, value in (model_defaults or {}).items():
        setattr(Model, attribute, value)
    sys.dont_write_bytecode = True
    stream, before = io.BytesIO(pickled), set(sys.modules)
    folders = [Path(os.path.normpath(Path.cwd() / folder)) for folder in pickle.load(stream)]
    sys.path[:0] = map(str, folders)
    solver = pickle.load(stream)
    files: list[Path] = []
    for name in sorted(set(sys.modules) - before):
        file = Path(getattr(sys.modules[name], "__file__", None) or "/")
        top = name.partition(".")[0]
        homes = [folder / home for folder in folders for home in (top, f"{top}.py")]
        if top not in ("solvers", "compare") and any(map(file.is_relative_to, homes)):
            files += sources.with_imports(file, folders)
    # The paths are made relative, because these files are sent to a cluster.
    return solver, [Path(os.path.relpath(file)) for file in dict.fromkeys(files)]


class _EmptyInput(io.RawIOBase):
    """An empty standard input that records any read, to detect a script that reads on import."""

    was_read = False

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        self.was_read = True
        return 0


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise SolverFault(f"there is no file {path}")
    name, home = path.stem.replace(".", "_"), path.parent
    while (home / "__init__.py").is_file() and home.name.isidentifier():
        # A file inside a package is imported under its full name, so that its relative imports
        # work.
        name, home = f"{home.name}.{name}", home.parent
    search_first(path.parent, home)
    name = name if name not in sys.modules else f"{name}_of_user"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)  # The files beside it may import it by its bare name.
    spec.loader.exec_module(module)
    return module


def search_first(*folders: Path) -> None:
    """Put these folders first on the import path.

    If the user has a module named `solvers`, ours is taken out of `sys.modules`, so that theirs can
    be imported.
    """
    sys.path[:0] = dict.fromkeys(map(str, folders))
    theirs = importlib.machinery.PathFinder.find_spec("solvers")
    if theirs and theirs.origin != str(sources.OURS / "__init__.py"):
        inside = pkgutil.iter_modules(theirs.submodule_search_locations or [])
        for name in ["solvers", *(f"solvers.{module.name}" for module in inside)]:
            # Only names that clash are removed, so our other modules can still import one another.
            sys.modules.pop(name, None)
