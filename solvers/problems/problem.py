"""What every problem offers, whether it is a grid, a model in our notation or an original."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from solvers.problems.objective import Sense

if TYPE_CHECKING:
    from solvers.problems.grids import Variant
    from solvers.problems.model import Model

# A value for each cell or variable. A `Puzzle` has bytes, with 0 for a blank, and any other problem
# has a tuple, with None for a blank.
Solution = bytes | tuple[Any, ...]


class Outline(NamedTuple):
    """The first variables and constraints of a problem that is no grid, as text for a report."""

    variables: list[tuple[str, str]]  # names and domains
    constraints: list[str]
    goal: str
    counts: tuple[int, int]  # the total numbers of its variables and its constraints


class Problem:
    """The base class of all problems. The engine, runs and reports use only these methods."""

    __slots__ = ()

    @property
    def form(self) -> str:
        """The form in which solvers get this problem: "classic", "units", "model" or a language."""
        raise NotImplementedError

    @property
    def kind(self) -> str:
        """The group in which the problem is ranked, such as "classic", "killer" or "model"."""
        raise NotImplementedError

    @property
    def key(self) -> str:
        """The text that identifies the problem in puzzles.csv. Equal problems have equal keys."""
        raise NotImplementedError

    @property
    def content(self) -> str:
        """A text that is equal for the same problem in two runs, even if their keys differ."""
        return self.key

    @property
    def sense(self) -> Sense:
        """Whether the objective is minimised or maximised. This is empty if there is none."""
        return ""

    @property
    def is_grid(self) -> bool:
        return self.variant is not None

    @property
    def variant(self) -> Variant | None:
        """The problem's rules if it is a grid, and otherwise None."""
        return None

    @property
    def notes(self) -> tuple[str, ...]:
        """Phrases that say what was changed or ignored when the problem was read."""
        return ()

    @property
    def names(self) -> Sequence[str]:
        """The names of the problem's cells or variables, in the order of a solution."""
        raise NotImplementedError

    @property
    def known(self) -> Solution:
        """What is given before any solving, as a partial solution."""
        raise NotImplementedError

    @property
    def clues(self) -> int:
        """The number of cells or variables whose value is given."""
        raise NotImplementedError

    def as_model(self) -> Model:
        """The problem in our notation. An original that has no translation raises Unsupported."""
        raise NotImplementedError

    def as_json(self) -> dict[str, Any]:
        raise NotImplementedError

    def outline(self, variables: int, constraints: int) -> Outline:
        """An outline with at most this many variables and constraints."""
        return self.as_model().outline(variables, constraints)

    def projection(self, solution: Any) -> Solution:
        """The part of a solution that distinguishes it from others when solutions are counted."""
        return solution  # type: ignore[no-any-return]

    def answer_text(self, solution: Any) -> str:
        """A solution as it is written in results.csv."""
        raise NotImplementedError

    def read_answer(self, text: str) -> Solution:
        """The reverse of `answer_text`. A text that is no answer raises ValueError."""
        raise NotImplementedError

    def value_text(self, place: int, value: Any) -> tuple[str, str]:
        """The name of a cell or variable, and one of its values, as the user wrote them."""
        return self.names[place], str(value)
