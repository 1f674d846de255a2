"""The contract between the engine and a wrapper around a user's function or program."""

from collections.abc import Mapping
from typing import Any

from solvers.contract import Answer
from solvers.problems.board import Board
from solvers.problems.grids import Puzzle


class Foreign:
    """Base of the wrappers around code that knows nothing of `Puzzle` and `Answer`.

    Translating is our work and not the solver's, so only `call` is on the clock.
    """

    forms: tuple[str, ...] = ("classic",)
    counts = False
    deterministic = False
    found: Mapping[str, str] = {}  # what it has learned of the solver, for the run's record

    def supports(self, board: Board) -> bool:
        return True

    def rehearse(self, puzzle: Puzzle) -> None:
        """Learn how to call the solver, from an easy puzzle and off the clock."""

    def pose(self, puzzle: Any) -> Any:
        raise NotImplementedError

    def call(self, question: Any, limit: int) -> Any:
        raise NotImplementedError

    def interpret(self, puzzle: Any, question: Any, reply: Any) -> Answer:
        raise NotImplementedError
