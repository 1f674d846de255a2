"""Finds the installed adapters. Each is an entry point, whether ours or another package's."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from compare.errors import CannotRun
from compare.verify.originals import VerifiableOriginal
from solvers import Library, Problem, Puzzle, Solver

GROUP = "compare.solvers"
DEFAULT_SOLVERS = ("elimination", "tuples", "python-constraint", "cpsat")
# By default an original is run by the solver of its own language, and then by these.
TRANSLATION_SOLVERS = ("cpsat", "mac")


@dataclass(frozen=True)
class Adapter:
    """An installed adapter. Its class has been imported, but its library has not."""

    name: str
    target: str  # module:class
    solver: type[Solver]
    library: Library

    @property
    def root(self) -> str:
        """The folder from which the adapter's package is imported."""
        module_name = self.target.partition(":")[0]
        top = sys.modules[module_name.partition(".")[0]]
        # A package has its folder in `__path__`, and a single module has only its file.
        folders = list(getattr(top, "__path__", []))
        return str(Path(folders[0] if folders else top.__file__ or "").parent)

    @property
    def version(self) -> str | None:
        """The version of its library, or None if that is not installed."""
        return self.library.version()

    @property
    def install(self) -> str:
        """How a user can install its library."""
        return self.library.install


@cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in metadata.entry_points(group=GROUP)}


def names() -> list[str]:
    """The names of all installed adapters: the default solvers, then the rest alphabetically."""
    others = sorted(set(_entry_points()) - set(DEFAULT_SOLVERS))
    return [name for name in DEFAULT_SOLVERS if name in _entry_points()] + others


def module_of(name: str) -> str:
    """The name of an adapter's module. This does not import the module."""
    return _entry_points()[name].module


@cache
def adapter(name: str) -> Adapter:
    point = _entry_points()[name]
    try:
        solver = point.load()
        if not (isinstance(solver, type) and issubclass(solver, Solver)):
            raise TypeError(f"{point.value} is not a subclass of solvers.Solver")
    except (Exception, SystemExit) as error:
        raise CannotRun(f"{name} would not load: {type(error).__name__}: {error}") from None
    assert point.dist is not None
    target = f"{point.module}:{point.attr}"
    return Adapter(name, target, solver, solver.library or Library(point.dist.name))


def default_solvers(problems: Iterable[Problem]) -> list[str]:
    """The solvers that run if none is named: the defaults for each type of problem here."""
    found: dict[str, None] = {}
    one_of_each_type = {type(problem): problem for problem in problems}
    for problem in one_of_each_type.values():
        if not isinstance(problem, VerifiableOriginal):
            found |= dict.fromkeys(DEFAULT_SOLVERS)
            continue
        if problem.own_solver and adapter(problem.own_solver).version:
            found[problem.own_solver] = None
        found |= dict.fromkeys(TRANSLATION_SOLVERS)
    return list(found)


def takers(problem: Problem, solutions: int) -> list[str]:
    """The installed adapters that declare that they take this problem, and can look for this many
    solutions. No adapter is started to find out."""
    found = []
    for name in names():
        # An adapter is left out if it does not load, or if its `supports` needs attributes that
        # only `__init__` sets.
        with suppress(CannotRun, AttributeError):
            solver = adapter(name).solver
            can_count = solver.counts or solutions == 1
            if _takes(solver, problem) and adapter(name).version and can_count:
                found.append(name)
    return found


def _takes(solver: type[Solver], problem: Problem) -> bool:
    takes_models = "model" in solver.forms
    if isinstance(problem, VerifiableOriginal):
        return problem.language in solver.languages or (takes_models and problem.is_translatable())
    if problem.form in solver.forms and isinstance(problem, Puzzle):
        # The instance is made without `__init__`, which would import the library.
        return object.__new__(solver).supports(problem.board)
    return takes_models
