"""The units of a grid, which are its groups of cells that must differ, under each rule."""

from collections import Counter
from collections.abc import Hashable, Iterable
from math import isqrt
from typing import Literal

Cell = int  # counted from 0 in reading order
Unit = tuple[Cell, ...]
Pair = tuple[Cell, Cell]
Box = tuple[int, int]  # rows, columns
UnitKind = Literal["row", "column", "box", "region", "diagonal", "window"]

RULES = ("diagonal", "latin", "windoku")


def usual_box(size: int) -> Box:
    """The box for a size: as square as can be, and no taller than wide."""
    rows = max(r for r in range(1, isqrt(size) + 1) if size % r == 0)
    return rows, size // rows


def parse_box(box: str) -> Box:
    rows, _, columns = box.lower().partition("x")
    if not (rows.isdecimal() and columns.isdecimal()):
        raise ValueError(f"a box is written ROWSxCOLUMNS, such as 2x3, not {box!r}")
    return int(rows), int(columns)


def cell_name(cell: Cell, size: int) -> str:
    return f"r{cell // size + 1}c{cell % size + 1}"


def canonical(
    box: Box, rules: Iterable[str], regions: Iterable[Hashable]
) -> tuple[Box, tuple[str, ...], tuple[int, ...]]:
    """Check a grid's box, rules and regions, and normalise them so that equal grids compare equal.

    Regions are numbered from 0 as they first appear. A grid without boxes has a box of one row.
    """
    size = box[0] * box[1]
    rules = list(rules)
    names = list(regions)
    for rule in rules:
        if rule not in RULES:
            raise ValueError(f"unknown rule {rule!r:.40}; the rules are {', '.join(RULES)}")
    if "windoku" in rules and isqrt(size) ** 2 != size:
        raise ValueError(f"windoku needs a size that is a square, such as 9, not {size}")
    if names and len(names) != size**2:
        raise ValueError(f"regions name {len(names)} cells, and the grid has {size**2}")
    counts = Counter(names)
    for name, count in counts.items():
        if count != size:
            raise ValueError(f"region {name!r:.40} has {count} cells, not {size}")
    numbers = {name: number for number, name in enumerate(counts)}
    if names or "latin" in rules:
        box = (1, size)
    if names:  # regions replace the boxes, so "latin" would say nothing more
        rules = [rule for rule in rules if rule != "latin"]
    return box, tuple(sorted(set(rules))), tuple(numbers[name] for name in names)


def named_units(box: Box, rules: tuple[str, ...], regions: tuple[int, ...]) -> dict[str, Unit]:
    """The rows, the columns, the boxes or regions, the diagonals and the windows, in that order."""
    by_kind = units_by_kind(box, rules, regions)
    return {name: unit for units in by_kind.values() for name, unit in units.items()}


def units_by_kind(
    box: Box, rules: tuple[str, ...], regions: tuple[int, ...]
) -> dict[UnitKind, dict[str, Unit]]:
    """The units of each kind that the grid has, by their names, such as "row 3"."""
    height, width = box
    size = height * width

    def block(top: int, left: int, rows: int, columns: int) -> Unit:
        return tuple((top + r) * size + left + c for r in range(rows) for c in range(columns))

    kinds: dict[UnitKind, list[Unit]] = {
        "row": [block(row, 0, 1, size) for row in range(size)],
        "column": [block(0, column, size, 1) for column in range(size)],
    }
    if regions:
        cells = sorted(range(size**2), key=regions.__getitem__)
        kinds["region"] = [tuple(cells[i : i + size]) for i in range(0, size**2, size)]
    elif "latin" not in rules:
        tops, lefts = range(0, size, height), range(0, size, width)
        kinds["box"] = [block(top, left, height, width) for top in tops for left in lefts]
    if "diagonal" in rules:
        kinds["diagonal"] = [
            tuple(row * size + row for row in range(size)),
            tuple(row * size + size - 1 - row for row in range(size)),
        ]
    if "windoku" in rules:  # The windows are squares with a gap of one cell all round.
        side = isqrt(size)
        starts = range(1, size - side, side + 1)
        kinds["window"] = [block(top, left, side, side) for top in starts for left in starts]
    return {
        kind: {f"{kind} {number}": unit for number, unit in enumerate(units, 1)}
        for kind, units in kinds.items()
    }


def kinds_of_units(rules: tuple[str, ...], regions: tuple[int, ...]) -> list[str]:
    return [*rules, "jigsaw"] if regions else list(rules)
