"""Pickling a function or adapter class that the caller gave as an object, for a worker to load."""

import functools
import inspect
import os
import pickle
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

import solvers
from compare.errors import BadInput

MAX_BYTES = 64 << 20  # This limits a pickle's size, because every worker is sent a copy.


def name_of(solver: Any) -> str:
    """The default label of a solver that was given as an object."""
    while isinstance(solver, functools.partial):
        solver = solver.func
    return str(getattr(solver, "__name__", type(solver).__name__)).strip("<>")


def pack(solver: Any, folder: str) -> bytes:
    """Pickle a solver for a worker. The result is two pickles, one after the other.

    The first lists the folders from which the caller imports, relative to `folder`. The worker
    needs them to load the second, which is the pair (class, solver). The class is None unless the
    solver is a method that needs an instance.
    """
    import cloudpickle

    if not (callable(solver) or isinstance(solver, solvers.Solver)):
        raise BadInput(
            "a solver is a name such as 'cpsat', a function or an adapter class, "
            f"not {solver!r:.60}"
        )
    try:
        pickled: bytes = cloudpickle.dumps((_class_of(solver), solver))
    except Exception as error:  # Pickling runs the objects' own code, which may raise anything.
        raise BadInput(
            f"{name_of(solver)} cannot be sent to a worker process, because of something that it "
            f"refers to: {error}"
        ) from None
    if len(pickled) > MAX_BYTES:
        raise BadInput(
            f"{name_of(solver)} refers to {len(pickled) >> 20} MB of data, and the limit is "
            f"{MAX_BYTES >> 20} MB: put it in a file that loads the data itself"
        )
    return pickle.dumps([os.path.relpath(path, folder) for path in _own_folders()]) + pickled


def _class_of(solver: Any) -> type | None:
    """The class that defines a method such as `Sudoku.solve`, or None if this is not such a method.
    The method holds no reference to its class, so the class is looked up by name."""
    if not inspect.isfunction(solver):
        return None
    first, *path = solver.__qualname__.split(".")
    owner = solver.__globals__.get(first)
    for name in path[:-1]:
        owner = getattr(owner, name, None)
    is_method = isinstance(owner, type) and vars(owner).get(solver.__name__) is solver
    return owner if is_method else None


def _own_folders() -> list[Path]:
    """The folders on the caller's import path, except those of Python and installed packages."""
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [
        path
        for path in dict.fromkeys(Path(entry).absolute() for entry in sys.path)
        if path.is_dir() and not any(map(path.is_relative_to, libraries))
    ]
