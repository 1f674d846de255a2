"""The contract between the engine and a solver.

An adapter is a class that fits one solver to the engine. It subclasses `Solver` or `Modeller`, says
in its attributes which problems it takes, and returns an `Answer` for each.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, Protocol

from solvers.problems.board import Board
from solvers.problems.expression import Node

EVERY_CORE = 0  # A solver with this number of `threads` uses all the cores that it finds.


@dataclass(slots=True)
class Answer:
    """What a solver says of a problem. The engine verifies all of it.

    A solution is any flat sequence of ints: a grid in reading order, or a model's values in
    declared order.
    """

    solutions: Sequence[Sequence[Any]]
    # True claims that there is no other solution or, when optimising, no better one.
    exhausted: bool
    # Counts of the solver's own work, such as "guesses".
    counters: Mapping[str, int] = field(default_factory=dict)
    # The values that a solver had deduced when it got stuck.
    partial: Sequence[int | None] | None = None
    # This is added to the `detail` column of the results.
    note: str = ""
    # If a model with assumptions has no solution, this is a subset of its assumptions that cannot
    # all hold.
    core: Sequence[int] = ()


class Report(Protocol):
    """The callback with which an optimising solver reports progress. Any thread may call it."""

    def __call__(
        self,
        solution: Sequence[Any] | None = None,
        bound: float | None = None,
        objective: float | None = None,
    ) -> None:
        """Report a better solution, a better bound, or both.

        `bound` claims that no solution has a better objective value than this. `objective` is for a
        program that prints each value when it finds it, but only its last solution. `objective` may
        also be passed together with a solution of an original.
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
    """The distribution that an adapter drives. A run records its version.

    The spec `NAME@VERSION` installs another version of it.
    """

    name: str
    extra: str = ""  # the optional extra of `compare` that installs the library
    # the library's former names, by major version
    former_names: Mapping[str, str] = field(default_factory=dict)
    is_a_program: ClassVar[bool] = False  # This is true for a program, which pip cannot install.

    def name_at(self, version: str) -> str:
        """The distribution's name at a version, since some have been renamed."""
        return self.former_names.get(version.partition(".")[0], self.name)

    def version(self) -> str | None:
        """The installed version, or None if it is not installed."""
        from importlib import metadata  # slow to import, and a worker's restart should be quick

        try:
            return metadata.version(self.name)
        except metadata.PackageNotFoundError:
            return None

    @property
    def install(self) -> str:
        """The command that installs the library, to be quoted in a message."""
        command = f"pip install {self.name}"
        if self.extra:
            command += f" (the extra [{self.extra}])"
        return command

    def offers(self) -> list[str]:
        """Lines for `compare solvers` that say what this installation has, such as back ends."""
        return []


@dataclass(frozen=True)
class TuningSpace:
    """What `compare tune` may try. Every value is a text, as it is written in a spec."""

    # For each option, these are the values to try in place of its current value. The options that
    # are likely to matter most come first.
    values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Combinations of options that are known to work well together, and so are tried first.
    first_guesses: Sequence[Mapping[str, str]] = ()


class Pass(StrEnum):
    """A rewriting of problems that adapters share. Each is a module of `solvers.passes`."""

    DECOMPOSITION = "decomposition"
    GUARDS = "guards"
    LISTING = "listing"
    PLACEMENTS = "placements"
    PORTABLE = "portable"
    SUMS = "sums"


class Solver:
    """The base class of every adapter.

    The class is imported in the main process, so it must import its library only in `__init__`.
    `__init__` runs in a worker process, is not timed, and gets the options as keyword arguments.

    An adapter never times, verifies or limits itself, and keeps nothing from one problem for the
    next. A user's adapter may define any of the attributes and methods below, just as a built-in
    one may. The engine uses whatever a subclass defines under one of these names.
    """

    library: Library | None = None
    options: ClassVar[Mapping[str, Option]] = {}
    # If the adapter takes options beyond those in `options`, this describes them in words. Only the
    # library knows them, so they reach `__init__` as text, and `__init__` raises BadOption for a
    # wrong one.
    other_options: ClassVar[str] = ""
    # The name of the library that does the searching, such as "ortools" or "choco". It may be left
    # empty if the adapter's own code searches. Solvers with the same engine do not confirm each
    # other's claims. `__init__` may change this name.
    engine: str = ""
    # The passes that the adapter uses, directly or through a writer or another pass. A fault in a
    # pass would mislead every adapter that uses it, so this list limits which solvers can confirm
    # the adapter's claims. A built-in adapter that does not set it is taken to use all the passes.
    # For a user's adapter, they are worked out from its imports.
    passes: ClassVar[Collection[Pass]] = tuple(Pass)
    # These are facts that the adapter learns on loading, such as the version of a back end. They go
    # into run.json.
    found: Mapping[str, str] = {}
    # The boards that `supports` accepts, in words for `compare solvers`.
    boards: ClassVar[str] = "4x4 to 25x25"
    # The forms of problem that `solve` takes: "classic" for a plain Sudoku `Puzzle`, "units" for
    # one with other groups of cells that must differ, and "model" for a `Model`.
    forms: tuple[str, ...] = ("classic",)
    # The languages whose originals the adapter takes untranslated, such as "minizinc". It gets a
    # translation of any other original, and also of an original on which it raises Unsupported.
    languages: tuple[str, ...] = ()
    # Options that make the adapter's engine search differently. If no other engine can check the
    # adapter's claim about an original, the adapter is run again with the first of these options
    # that it does not have already.
    other_settings: ClassVar[tuple[str, ...]] = ()
    # Options that each turn one of the solver's techniques off or on. After a wrong answer,
    # `compare why` tries them one at a time, and names those with which the answer is right.
    switches: ClassVar[tuple[str, ...]] = ()
    # The global constraints that the solver takes, such as "circuit". The rest are decomposed.
    globals: Collection[str] = ()
    # Whether the solver can look for more than one solution.
    counts: bool = True
    # Whether the adapter has its own `optimise`. If not, `solve` is called repeatedly, each time
    # for a better solution than the last.
    optimises: bool = False
    # Whether the solver, given enough time, always finds a solution or proves that there is none.
    complete: bool = True
    # Whether the solver always makes the same guesses on the same problem.
    deterministic: bool = True
    # How many threads or processes the solver keeps busy during a solve, or EVERY_CORE. A run
    # leaves that many cores free for it. `__init__` sets this if it depends on an option.
    threads: int = 1
    # Whether the solver uses `solver_seed`. A run with --solver-seeds sets that attribute before
    # each solve.
    takes_seed: bool = False
    solver_seed: int | None = None

    @classmethod
    def tuning_space(cls, problems: Sequence[Any], options: Mapping[str, str]) -> TuningSpace:
        """The option values that `compare tune` tries on these problems, if it has no `--space`.

        `options` are those of the spec, in lower case. No value may make the answers inexact. This
        is called in the main process, and only for an installed adapter.
        """
        return TuningSpace()

    def supports(self, board: Board) -> bool:
        """Whether the solver takes puzzles on this board."""
        return True

    def caveats(self, problem: Any) -> Iterable[str]:
        """Phrases for the ranking's footnote, on what is tuned or rewritten for this problem.

        This is called before each solve, and is not timed.
        """
        return ()

    def takes(self, constraint: Node) -> bool:
        """Whether the solver wants this global constraint whole, and not decomposed.

        Override this if the answer depends on more than the constraint's name.
        """
        return constraint.op in self.globals

    def rehearse(self, puzzle: Any) -> None:
        """Find out how to call the code behind the adapter, by trying it on an easy puzzle.

        This is called once, before any solve, and is not timed.
        """

    def before_solve(self, problem: Any) -> Any:
        """Turn a problem into the argument of `solve`.

        This is not timed, so it is only for work that is not the solver's, such as writing the
        file that a program reads.
        """
        return problem

    def after_solve(self, problem: Any, result: Any) -> Any:
        """Turn what `solve` returned into an `Answer`. This is not timed."""
        return result

    def solve(self, puzzle: Any, limit: int) -> Answer:
        """Find up to `limit` solutions of a `Puzzle`, or of a `Model` if `forms` asks for those."""
        raise NotImplementedError

    def optimise(self, model: Any, report: Report) -> Answer:
        """Report better and better solutions of a model that has an objective.

        Any solutions in the answer count as the last ones reported. `exhausted` claims that the
        best is optimal or, if there was none, that the model has no solution.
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
        """Override this in place of `build` if the library needs the limit before its search."""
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
    """An adapter refuses an option that the user gave. The user sees the message as it is."""
