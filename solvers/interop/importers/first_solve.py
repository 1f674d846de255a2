"""Stops a user's code where it first asks CP-SAT or python-constraint to solve.

The libraries are patched as they are imported, so a script pays only for those that it uses.
"""

import functools
import importlib.abc
import importlib.machinery
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NamedTuple

from solvers.interop.importers.cpmpy_lines import watch_cpmpy
from solvers.interop.importers.cpmpy_variables import watch_declarations
from solvers.interop.importers.lines import SourceLine, logged, source_line, users_frame
from solvers.interop.importers.randomness import seed_numpy

_ADDS_CONSTRAINTS = re.compile(r"add(?!_hint|_assumption|_decision)\w*|new_\w*interval_var")
_DECLARES_A_DOMAIN = re.compile(r"new_int_var(_from_domain)?")


class SolveCall(NamedTuple):
    """What a script has asked its library to do."""

    model: Any
    parameters: Any = None  # CP-SAT's search parameters, if there are any
    wants_all: bool = False  # whether the script asked for all solutions
    line: SourceLine | None = None


_listeners: list[Callable[[SolveCall], None]] = []


@contextmanager
def listening(listener: Callable[[SolveCall], None]) -> Iterator[None]:
    """Within this block, `listener` is called before each solve. It may end the script."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


def _tell(solve: SolveCall) -> None:
    if _listeners:
        frame = users_frame()
        line = source_line(frame.f_code.co_filename, frame.f_lineno) if frame else None
        _listeners[-1](solve._replace(line=line))


def _patch_cp_sat(cp_model: ModuleType) -> None:
    def announced(solve: Callable[..., Any]) -> Any:
        @functools.wraps(solve)
        def call(solver: Any, model: Any, *arguments: Any, **keywords: Any) -> Any:
            _tell(SolveCall(model, solver.parameters, solver.parameters.enumerate_all_solutions))
            return solve(solver, model, *arguments, **keywords)

        return call

    def count(model: Any) -> int:
        return len(model.proto.constraints)

    def count_variables(model: Any) -> int:
        return len(model.proto.variables)

    # Each method is patched under its modern name and under its older name in CamelCase. In some
    # versions of OR-Tools, the older name is an alias of the same function.
    solver, model = cp_model.CpSolver, cp_model.CpModel
    for name in vars(solver).keys() & {"solve", "Solve"}:
        setattr(solver, name, announced(getattr(solver, name)))
    if not hasattr(model, "proto"):
        model.proto = property(model.Proto)
    for name, method in list(vars(model).items()):
        modern_name = re.sub("(?<=.)(?=[A-Z])", "_", name).lower()
        if _ADDS_CONSTRAINTS.fullmatch(modern_name):
            setattr(model, name, logged(method, count))
        elif _DECLARES_A_DOMAIN.fullmatch(modern_name):
            setattr(model, name, logged(method, count_variables, "domains"))


def _patch_python_constraint(constraint: ModuleType) -> None:
    def announced(solve: Callable[..., Any], wants_all: bool) -> Any:
        @functools.wraps(solve)
        def call(problem: Any, *arguments: Any, **keywords: Any) -> Any:
            _tell(SolveCall(problem, wants_all=wants_all))
            return solve(problem, *arguments, **keywords)

        return call

    problem = getattr(constraint, "Problem", None)
    # A module without the library's `Problem` class is a user's own constraint.py, so it is not
    # patched.
    if not hasattr(problem, "getSolutionIter"):
        return
    for name in ("getSolution", "getSolutions", "getSolutionIter"):
        setattr(problem, name, announced(getattr(problem, name), name != "getSolution"))
    add = logged(constraint.Problem.addConstraint, lambda each: len(each._constraints))
    constraint.Problem.addConstraint = logged(add, lambda each: len(texts_of(each)), "texts")


def texts_of(problem: Any) -> list[str]:
    """The constraints that were given as text. Version 1 of python-constraint has none."""
    return list(getattr(problem, "_str_constraints", ()))


def _patch_cpmpy(cpmpy: ModuleType) -> None:
    watch_cpmpy(cpmpy)
    watch_declarations(cpmpy)


_PATCHES = {
    "ortools.sat.python.cp_model": _patch_cp_sat,
    "constraint": _patch_python_constraint,
    "cpmpy": _patch_cpmpy,
    "numpy.random": seed_numpy,
}


class _PatchOnImport(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in _PATCHES:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                _PATCHES[name](module)

            spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec


@functools.cache
def watch_libraries() -> None:
    """Patch the libraries that are imported already, and arrange to patch the others on import."""
    for name, patch in _PATCHES.items():
        if name in sys.modules:
            patch(sys.modules[name])
    sys.meta_path.insert(0, _PatchOnImport())
