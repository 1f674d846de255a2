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
    """The start of a problem that is no grid, in words."""

    variables: list[tuple[str, str]]  # names and domains
    constraints: list[str]
    goal: str
    counts: tuple[int, int]  # of all its variables, and all its constraints


class Problem:
    """The engine, the run folder and the report know a problem through these methods alone."""

    __slots__ = ()

    @property
    def form(self) -> str:
        """What a solver must take: "classic", "units", "model", or an original's language."""
        raise NotImplementedError

    @property
    def kind(self) -> str:
        """What it is ranked with, such as "classic", "killer" or "model"."""
        raise NotImplementedError

    @property
    def key(self) -> str:
        """What stands for it in puzzles.csv. Equal problems have the same."""
        raise NotImplementedError

    @property
    def content(self) -> str:
        """What pairs it with the same problem in another run, however that one spelled it."""
        return self.key

    @property
    def sense(self) -> Sense:
        return ""

    @property
    def is_grid(self) -> bool:
        return self.variant is not None

    @property
    def variant(self) -> Variant | None:
        """The rules of a grid."""
        return None

    @property
    def notes(self) -> tuple[str, ...]:
        """Phrases that say what was changed or ignored in reading it."""
        return ()

    @property
    def names(self) -> Sequence[str]:
        """Of the cells or variables, in the order of a solution."""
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
        """With at most so many of each."""
        return self.as_model().outline(variables, constraints)

    def projection(self, solution: Any) -> Solution:
        """What tells a solution from others."""
        return solution  # type: ignore[no-any-return]

    def answer_text(self, solution: Any) -> str:
        """A solution as results.csv has it."""
        raise NotImplementedError

    def read_answer(self, text: str) -> Solution:
        """The reverse of `answer_text`. A text that is no answer raises ValueError."""
        raise NotImplementedError

    def value_text(self, place: int, value: Any) -> tuple[str, str]:
        """The name of a cell or variable, and one of its values, as the user wrote them."""
        return self.names[place], str(value)
