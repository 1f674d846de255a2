"""Reading the JSON of a grid and its rules."""

import string
from collections.abc import Mapping, Sequence
from math import isqrt
from typing import Any

from solvers.problems.board import Grid
from solvers.problems.model import brief
from solvers.problems.units import Cell, Pair, cell_name, parse_box

MAX_ORDER = 100
GRID_SYMBOLS = "." + string.digits[1:] + string.ascii_uppercase + string.ascii_lowercase
KEYS = ("id", "puzzle", "size", "box", "rules", "regions", "cages", "less", "adjacent")
NO_DIGIT = 255  # A symbol that is not a digit is read as this value.


def variant_fields(data: Mapping[str, Any]) -> tuple[Any, ...]:
    """The arguments for `Variant`, in order. Givens and regions may be a line, a list or rows."""
    for key in data:
        if key not in KEYS:
            raise ValueError(f"unknown key {brief(key)}; a grid has {', '.join(KEYS)}")
    if "puzzle" not in data and "size" not in data:
        raise ValueError("a grid needs its givens as 'puzzle', or its 'size'")
    givens = _givens(data["puzzle"]) if "puzzle" in data else b""
    size = checked_size(data.get("size", isqrt(len(givens))))
    cells = {cell_name(cell, size): cell for cell in range(size**2)}

    def group(names: Any, key: str) -> tuple[Cell, ...]:
        for name in _listed(names, f"the cells in {key}"):
            if not isinstance(name, str) or name.lower() not in cells:
                last = cell_name(size**2 - 1, size)
                raise ValueError(f"{key}: {brief(name)} is not a cell from r1c1 to {last}")
        return tuple(cells[name.lower()] for name in names)

    def pairs(key: str) -> tuple[Pair, ...]:
        groups = [group(names, key) for names in _listed(data.get(key, []), key)]
        if any(len(pair) != 2 for pair in groups):
            raise ValueError(f'{key} is a list of pairs, as in [["r1c1", "r1c2"]]')
        return tuple((a, b) for a, b in groups)

    def cage(item: Any) -> tuple[tuple[Cell, ...], int, str]:
        if not isinstance(item, Mapping) or set(item) - {"op"} != {"cells", "value"}:
            raise ValueError(f"a cage has cells, a value and perhaps an op, not {brief(item)}")
        if type(item["value"]) is not int:
            raise ValueError(f"a cage's value is a whole number, not {brief(item['value'])}")
        return group(item["cells"], "cages"), item["value"], str(item.get("op", ""))

    return (
        size,
        givens,
        parse_box(str(data["box"])) if "box" in data else (0, 0),
        tuple(_listed(data.get("rules", []), "rules")),
        _regions(data.get("regions", []), size),
        tuple(map(cage, _listed(data.get("cages", []), "cages"))),
        pairs("less"),
        pairs("adjacent") if "adjacent" in data else None,
    )


def checked_size(size: Any) -> int:
    if type(size) is not int or not 2 <= size <= MAX_ORDER:
        raise ValueError(f"a grid's size is from 2 to {MAX_ORDER}, not {brief(size)}")
    return size


def _listed(value: Any, what: str) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise ValueError(f"{what} must be a list, not {brief(value)}")
    return value


def digits_of(text: str) -> list[int]:
    """The reverse of `Variant.grid_text`, with 0 for a blank."""
    if " " in text:
        words = text.replace("/", " ").replace(".", "0").split()
        return [int(word) if word.isdecimal() and len(word) < 4 else NO_DIGIT for word in words]
    return [GRID_SYMBOLS.find(symbol) % 256 for symbol in text.replace("/", "").replace("0", ".")]


def _givens(value: Any) -> Grid:
    digits: list[Any] = []
    for row in [value] if isinstance(value, str) else _listed(value, "puzzle"):
        if isinstance(row, str):
            digits += digits_of(row)
        elif isinstance(row, list | tuple):
            digits += row
        else:
            digits.append(row)
    for number, digit in enumerate(digits, 1):
        if digit is not None and not (type(digit) is int and 0 <= digit < NO_DIGIT):
            raise ValueError(f"cell {number} of the puzzle is neither a digit nor a blank")
    if not digits or isqrt(len(digits)) ** 2 != len(digits):
        raise ValueError(f"the puzzle has {len(digits)} cells, which make no square")
    return bytes(digit or 0 for digit in digits)


def _regions(value: Any, size: int) -> tuple[Any, ...]:
    names = list(value if isinstance(value, str) else _listed(value, "regions"))
    if len(names) == size and all(isinstance(row, str | list | tuple) for row in names):
        if any(len(row) != size for row in names):
            raise ValueError(f"each row of regions must name {size} cells")
        names = [name for row in names for name in row]
    if not all(isinstance(name, str | int) for name in names):
        raise ValueError(f"regions are {size} rows or a flat list, of numbers or texts")
    return tuple(names)
