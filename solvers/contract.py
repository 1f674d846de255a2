"""The contract between the engine and a solver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from solvers.problems.puzzle import Board


@dataclass(slots=True)
class Answer:
    """What a solver says of a problem.

    A solution is any flat sequence of ints: a grid in reading order, or a model's values in
    declared order.
    """

    solutions: Sequence[Sequence[int]]
    exhausted: bool  # True claims that there is no other solution
    counters: Mapping[str, int] = field(default_factory=dict)
    partial: Sequence[int | None] | None = None  # how far a stuck solver got
    note: str = ""  # added to the row's detail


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


class Solver:
    """Base of every adapter.

    The class is imported in the main process, so it imports its library in `__init__`, which
    runs in a worker, off the clock, and gets the options as keyword arguments. An adapter never
    times, verifies or limits itself, and keeps nothing from one puzzle for the next.
    """

    library: ClassVar[Library | None] = None
    options: ClassVar[Mapping[str, Option]] = {}
    # If set, this says in words what other options there are. They reach `__init__` as text,
    # since only the library knows them, and it raises BadOption for one that is wrong.
    other_options: ClassVar[str] = ""
    # Texts for run.json; `__init__` may change them. Beside its times a reader is shown "note",
    # and "note on classic", "note on units" or "note on model" where that form is ranked.
    found: Mapping[str, str] = {}
    boards: ClassVar[str] = "4x4 to 25x25"  # `supports`, in words
    forms: tuple[str, ...] = ("classic",)  # what `solve` is handed; also "units" and "model"
    counts: bool = True  # can look for more than one solution
    complete: bool = True  # given time, never ends stuck
    deterministic: bool = True  # the same puzzle always takes the same guesses

    def supports(self, board: Board) -> bool:
        return True

    def solve(self, puzzle: Any, limit: int) -> Answer:
        """Find up to `limit` solutions of a Puzzle, or of a Model if `forms` asks for those."""
        raise NotImplementedError


class Modeller(Solver):
    """An adapter that first states the problem to a library, and then has it searched.

    The engine times the two steps apart, and reports the first as `build_s`.
    """

    def build(self, problem: Any) -> Any:
        """State the problem in the library's terms."""
        raise NotImplementedError

    def search(self, built: Any, limit: int) -> Answer:
        """Find up to `limit` solutions of what `build` returned."""
        raise NotImplementedError

    def solve(self, puzzle: Any, limit: int) -> Answer:
        return self.search(self.build(puzzle), limit)


class SolverFault(Exception):
    """A solver misbehaved in a way that the message explains without a traceback."""


class BadOption(SolverFault):
    """An adapter refuses an option that the user gave. The message is whole."""
