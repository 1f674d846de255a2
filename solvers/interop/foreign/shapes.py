"""The shapes in which people's functions take a grid, and give one back."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from solvers.problems.board import Grid, format_grid, parse_grid
from solvers.problems.grids import Puzzle


def _rows(cells: Any, size: int) -> list[Any]:
    return [cells[start : start + size] for start in range(0, size * size, size)]


def _array(givens: Grid, size: int) -> Any:
    import numpy

    return numpy.array(list(givens)).reshape(size, size)


# The values of `takes=`, in the order in which they are tried.
SHAPES: dict[str, Callable[[Grid, int], Any]] = {
    "rows": lambda givens, size: _rows(list(givens), size),
    "strings": lambda givens, size: _rows(list(format_grid(givens)), size),
    "line": lambda givens, size: format_grid(givens),
    "zeros": lambda givens, size: format_grid(givens).replace(".", "0"),
    "array": _array,
    "lines": lambda givens, size: _rows(format_grid(givens), size),
    "flat": lambda givens, size: list(givens),
}
# Patterns of the type hints that suggest a shape.
_ANNOTATIONS = {
    "array": r".*(ndarray|NDArray).*",
    "strings": r".*\[.*\[str\]\]",
    "lines": r"[\w.]+\[str\]",
    "line": r"str|<class 'str'>",
    "flat": r"[\w.]+\[int\]",
}


def annotated_shape(annotation: object) -> str:
    """The shape that a parameter's type hint suggests, or rows."""
    fitting = (name for name, hint in _ANNOTATIONS.items() if re.fullmatch(hint, str(annotation)))
    return next(fitting, "rows")


def read_grid(value: Any, size: int) -> Sequence[Any] | None:
    """A copy of the cells in reading order, or None if this is no grid of that size."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    cells: Any
    try:
        if isinstance(value, str):
            cells = _words(value, size * size)
        elif isinstance(value, Mapping):
            cells = [value[name] for name in sorted(value, key=_position)]
        elif len(value) == size:
            rows = [_words(row, size) if isinstance(row, str) else row for row in value]
            cells = [cell for row in rows if len(row) == size for cell in row]
        else:
            cells = list(value) if len(value) == size * size else []
    except TypeError:
        return None
    if len(cells) != size * size:
        return None
    try:
        return bytes(cells)
    except (TypeError, ValueError):
        return [_digit(cell, size) for cell in cells]


def read_values(value: Any, names: Collection[str]) -> list[Any] | None:
    """A model's values from a dict by name or a list in declared order, or else None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return [value[name] for name in names] if all(name in value for name in names) else None
    plain = isinstance(value, list | tuple) and not any(hasattr(v, "__len__") for v in value)
    return list(value) if plain and len(value) == len(names) else None


def score(puzzle: Puzzle, cells: Sequence[Any] | None) -> float:
    """Score an answer: 1 for a solution, and otherwise up to 0.5 for the blanks that it fills."""
    if not isinstance(cells, Sequence) or not all(isinstance(c, int | float) for c in cells):
        return 0
    pairs = list(zip(puzzle.givens, cells, strict=True))
    digits = set(range(1, puzzle.board.size + 1))
    if all(given in (0, cell) for given, cell in pairs) and all(
        {cells[cell] for cell in unit} == digits for unit in puzzle.board.units
    ):
        return 1
    return sum(not given and cell in digits for given, cell in pairs) / len(cells) / 2


def _words(text: str, count: int) -> list[str]:
    """The cells in a text: its words if there are `count` of them, and else its characters."""
    words = re.findall(r"[0-9A-Za-z.]+", text)
    return words if len(words) == count else list("".join(words))


def _position(name: object) -> list[Any]:
    """A sort key that puts names such as A1, r1c1, (0, 0) or 0 into reading order."""
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", str(name))]


def _digit(cell: Any, size: int) -> Any:
    """Convert a cell that is a text, or a collection of one candidate, to an int.

    Any other value is returned as it is, for the worker to check.
    """
    if isinstance(cell, set | frozenset | list) and len(cell) == 1:
        (cell,) = cell
    if not isinstance(cell, str):
        return cell
    if len(cell) == 1:
        return parse_grid(cell)[0]
    if size > 9 and cell.isdecimal():
        return int(cell)
    return 0  # the text lists several candidates, so the cell is still blank
