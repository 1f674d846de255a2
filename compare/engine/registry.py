"""The adapters that are installed, ours and other packages' alike."""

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
TRANSLATION_SOLVERS = ("cpsat", "mac")  # these run an original by default, after its own solver


@dataclass(frozen=True)
class Adapter:
    name: str
    target: str  # module:class
    solver: type[Solver]
    library: Library

    @property
    def root(self) -> str:
        """The folder from which the adapter's package is imported."""
        top = sys.modules[self.target.partition(":")[0].partition(".")[0]]
        return str(Path(next(iter(getattr(top, "__path__", [])), top.__file__ or "")).parent)

    @property
    def version(self) -> str | None:
        """Of its library, if that is installed."""
        return self.library.version()

    @property
    def install(self) -> str:
        return self.library.install


@cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in metadata.entry_points(group=GROUP)}


def names() -> list[str]:
    others = sorted(set(_entry_points()) - set(DEFAULT_SOLVERS))
    return [name for name in DEFAULT_SOLVERS if name in _entry_points()] + others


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
    """Those of each kind of problem that is among these."""
    found: dict[str, None] = {}
    for problem in {type(problem): problem for problem in problems}.values():
        if not isinstance(problem, VerifiableOriginal):
            found |= dict.fromkeys(DEFAULT_SOLVERS)
            continue
        if problem.own_solver and adapter(problem.own_solver).version:
            found[problem.own_solver] = None
        found |= dict.fromkeys(TRANSLATION_SOLVERS)
    return list(found)


def takers(problem: Problem, solutions: int) -> list[str]:
    """The installed adapters that say they take this problem. None is started to ask it."""
    found = []
    for name in names():
        with suppress(CannotRun, AttributeError):  # it does not load, or knows only once started
            solver = adapter(name).solver
            takes = "model" in solver.forms
            if isinstance(problem, VerifiableOriginal):
                takes = problem.language in solver.languages or (
                    takes and problem.is_translatable()
                )
            elif problem.form in solver.forms and isinstance(problem, Puzzle):
                takes = object.__new__(solver).supports(problem.board)
            if takes and adapter(name).version and (solver.counts or solutions == 1):
                found.append(name)
    return found
