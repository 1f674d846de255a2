"""The contract between the engine and a solver."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, Protocol

from solvers.problems.board import Board
from solvers.problems.expression import Node


@dataclass(slots=True)
class Answer:
    """What a solver says of a problem.

    A solution is any flat sequence of ints: a grid in reading order, or a model's values in
    declared order.
    """

    solutions: Sequence[Sequence[Any]]
    exhausted: bool  # True claims that there is no other solution; if optimising, no better one
    counters: Mapping[str, int] = field(default_factory=dict)
    partial: Sequence[int | None] | None = None  # how far a stuck solver got
    note: str = ""  # added to the row's detail


class Report(Protocol):
    """What an optimising solver calls, from any thread, the moment that it knows more."""

    def __call__(
        self,
        solution: Sequence[Any] | None = None,
        bound: float | None = None,
        objective: float | None = None,
    ) -> None:
        """`solution` is better than its last. `bound` claims that none is better than this.

        `objective` is for a program that prints a value now, and its solution only at the end.
        It may also come with a solution of an original.
        """


@dataclass(frozen=True)
class Option:
    """A setting given as `NAME:key=value`. Its type is that of its default."""

    default: str | int | float | bool
    help: str
    choices: tuple[str, ...] = ()
    minimum: int = 0


@dataclass(frozen=True)
class Library:
    """The distribution whose version is reported, and which `NAME@VERSION` pins."""

    name: str
    extra: str = ""  # the extra of `compare` that installs it
    former_names: Mapping[str, str] = field(default_factory=dict)  # by major version

    def name_at(self, version: str) -> str:
        return self.former_names.get(version.partition(".")[0], self.name)

    def version(self) -> str | None:
        """None if it is not installed."""
        from importlib import metadata  # slow to import, and a worker's restart should be quick

        try:
            return metadata.version(self.name)
        except metadata.PackageNotFoundError:
            return None

    @property
    def install(self) -> str:
        return f"pip install {self.name}" + (f" (the extra [{self.extra}])" if self.extra else "")

    def offers(self) -> list[str]:
        """Lines for `compare solvers`, on what this installation has."""
        return []


class Pass(StrEnum):
    """A rewriting of problems that adapters share. Each is a module of `solvers.passes`."""

    DECOMPOSITION = "decomposition"
    GUARDS = "guards"
    LISTING = "listing"
    PLACEMENTS = "placements"
    PORTABLE = "portable"
    SUMS = "sums"


class Solver:
    """Base of every adapter.

    The class is imported in the main process, so it imports its library in `__init__`, which
    runs in a worker, off the clock, and gets the options as keyword arguments. An adapter never
    times, verifies or limits itself, and keeps nothing from one puzzle for the next.
    """

    library: Library | None = None
    options: ClassVar[Mapping[str, Option]] = {}
    # If set, this says in words what other options there are. They reach `__init__` as text,
    # since only the library knows them, and it raises BadOption for one that is wrong.
    other_options: ClassVar[str] = ""
    # What does the searching, such as "ortools" or "choco", if that is not the adapter's own code.
    # Solvers with the same engine do not confirm each other's claims. `__init__` may change it.
    engine: str = ""
    # The passes that it uses, directly or through a writer or another pass. A fault in a pass would
    # mislead all its users alike, so this limits which solvers can confirm its claims. A built-in
    # adapter that lists none is taken to use them all.
    passes: ClassVar[Collection[Pass]] = tuple(Pass)
    found: Mapping[str, str] = {}  # facts for run.json, such as the version of a back end
    boards: ClassVar[str] = "4x4 to 25x25"  # `supports`, in words
    forms: tuple[str, ...] = ("classic",)  # what `solve` is handed; also "units" and "model"
    # The originals that it takes as they are, such as "minizinc". It gets any other translated, and
    # also one on which it raises Unsupported.
    languages: tuple[str, ...] = ()
    # Options that send its engine down another path. Where no other engine settles its claim about
    # an original, it is tried with the first of these that it does not have already.
    other_settings: ClassVar[tuple[str, ...]] = ()
    # The global constraints that it takes, such as "circuit". It gets the others decomposed.
    globals: Collection[str] = ()
    counts: bool = True  # can look for more than one solution
    optimises: bool = False  # by its own means; if not, `solve` is asked for better and better
    complete: bool = True  # given time, never ends stuck
    deterministic: bool = True  # the same puzzle always takes the same guesses
    takes_seed: bool = False  # it heeds `solver_seed`
    solver_seed: int | None = None  # set before a solve, in a run with --solver-seeds

    def supports(self, board: Board) -> bool:
        return True

    def caveats(self, problem: Any) -> Iterable[str]:
        """What is tuned or rewritten for this problem, in phrases for the ranking's footnote.

        It is asked off the clock, before each solve.
        """
        return ()

    def takes(self, constraint: Node) -> bool:
        """Whether the adapter wants this global constraint whole, and not decomposed.

        Override it if the answer depends on more than the constraint's name.
        """
        return constraint.op in self.globals

    def rehearse(self, puzzle: Any) -> None:
        """Learn how to call the code behind the adapter, once, from an easy puzzle."""

    def before_solve(self, problem: Any) -> Any:
        """What `solve` is handed. This is off the clock, so it is only for work that is not the
        solver's, such as writing the file that a program reads.
        """
        return problem

    def after_solve(self, problem: Any, result: Any) -> Any:
        """Make an Answer of what `solve` returned; off the clock likewise."""
        return result

    def solve(self, puzzle: Any, limit: int) -> Answer:
        """Find up to `limit` solutions of a Puzzle, or of a Model if `forms` asks for those."""
        raise NotImplementedError

    def optimise(self, model: Any, report: Report) -> Answer:
        """Report better and better solutions of a model that has an objective.

        Solutions in the answer count as reported last. `exhausted` claims that the best is
        optimal or, if there was none, that the model has no solution.
        """
        raise NotImplementedError


class Modeller(Solver):
    """An adapter that first states the problem to a library, and then has it searched.

    The engine times the two steps apart, and reports the first as `build_s`.
    """

    def build(self, problem: Any) -> Any:
        """State the problem in the library's terms."""
        raise NotImplementedError

    def build_for(self, problem: Any, limit: int) -> Any:
        """The same, for a library that must know by then how many solutions are wanted."""
        return self.build(problem)

    def search(self, built: Any, limit: int) -> Answer:
        """Find up to `limit` solutions of what `build` returned."""
        raise NotImplementedError

    def search_best(self, built: Any, report: Report) -> Answer:
        """Optimise what `build` returned."""
        raise NotImplementedError

    def solve(self, puzzle: Any, limit: int) -> Answer:
        return self.search(self.build_for(puzzle, limit), limit)

    def optimise(self, model: Any, report: Report) -> Answer:
        return self.search_best(self.build(model), report)


class SolverFault(Exception):
    """A solver misbehaved in a way that the message explains without a traceback."""


class Unsupported(SolverFault):
    """An adapter declines one problem, such as one past its range of integers, and says why."""


class BadOption(SolverFault):
    """An adapter refuses an option that the user gave. The message is whole."""
