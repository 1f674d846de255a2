"""Checking grids against a puzzle's own rules: its units, cages and signs.

This module works out the units for itself, and does not use `Board.units` or a puzzle's model. The
solvers rely on those, so a mistake there would make the solvers and the verifier wrong in the same
way.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compare.verify.fault import Fault, FaultKind
from solvers import Grid, Solution, Variant

# An array of many grids, indexed by cell and then by grid. numpy is quickest along the last axis.
Digits = NDArray[Any]
Truths = NDArray[np.bool_]  # An array with a truth value for each grid.
NO_DIGIT = 255


class Layout(NamedTuple):
    """The facts that determine a grid's units: its box shape, its rules and its regions."""

    box_rows: int
    box_columns: int
    rules: tuple[str, ...]
    regions: tuple[int, ...]

    @property
    def size(self) -> int:
        return self.box_rows * self.box_columns


def layout_of(variant: Variant) -> Layout:
    return Layout(*variant.box, variant.rules, variant.regions)


def cell_name(cell: int, size: int) -> str:
    return f"r{cell // size + 1}c{cell % size + 1}"


def as_grid(solution: Solution) -> Grid:
    """Convert a solution to a grid of digits, with 0 for a blank."""
    if isinstance(solution, bytes):
        return solution
    try:
        if 0 not in (grid := bytes(solution)):
            return grid
    except (TypeError, ValueError):
        pass
    return bytes(0 if v is None else v if 0 < v < NO_DIGIT else NO_DIGIT for v in solution)


def _units_at(layout: Layout, row: int, column: int) -> Iterator[str]:
    height, width, rules, regions = layout
    size = layout.size
    yield f"row {row + 1}"
    yield f"column {column + 1}"
    if regions:
        yield f"region {regions[row * size + column] + 1}"
    elif "latin" not in rules:
        yield f"box {row // height * height + column // width + 1}"
    if "diagonal" in rules:
        if row == column:
            yield "diagonal 1"
        if row + column == size - 1:
            yield "diagonal 2"
    if "windoku" in rules:
        step = isqrt(size) + 1  # Along each side, gaps of one cell alternate with windows.
        if row % step and column % step:
            yield f"window {row // step * (step - 2) + column // step + 1}"


@lru_cache(64)
def _units_by_cell(layout: Layout) -> list[list[str]]:
    return [list(_units_at(layout, *divmod(cell, layout.size))) for cell in range(layout.size**2)]


@lru_cache(64)
def _cells_by_unit(layout: Layout) -> NDArray[np.intp]:
    units: dict[str, list[int]] = {}
    for cell, names in enumerate(_units_by_cell(layout)):
        for name in names:
            units.setdefault(name, []).append(cell)
    return np.array(list(units.values())).T


def stacked(grids: Sequence[Grid], size: int) -> Digits:
    return np.ascontiguousarray(np.frombuffer(b"".join(grids), np.uint8).reshape(-1, size**2).T)


def obey_units(layout: Layout, digits: Digits, givens: Digits) -> Truths:
    """Whether each grid keeps its givens and has no repeat in a unit and no digit out of range.
    Blank cells are allowed.
    """
    size = layout.size
    good: Truths = ((digits <= size) & ((givens == 0) | (givens == digits))).all(axis=0)
    wide: Any = np.int32 if size <= 25 else np.int64 if size <= 55 else object
    bits = (np.left_shift(1, np.minimum(digits, size).astype(wide)) >> 1)[_cells_by_unit(layout)]
    # Each digit is a bit. The sum of a unit's bits equals their union only if no digit repeats.
    good &= (bits.sum(0, wide) == np.bitwise_or.reduce(bits, 0)).all(axis=0)
    return good


def unit_faults(layout: Layout, givens: Grid, grid: Grid, blanks_allowed: bool) -> Iterator[Fault]:
    """A fault for each rule that one grid breaks, including blanks unless they are allowed."""
    size = layout.size
    seen: dict[tuple[str, int], int] = {}
    for cell, (given, digit, units) in enumerate(
        zip(givens, grid, _units_by_cell(layout), strict=True)
    ):
        name = cell_name(cell, size)
        if given and digit != given:
            yield Fault(
                (cell,), f"the given {given} at {name} was changed", FaultKind.CHANGED_GIVEN
            )
        if digit > size:
            yield Fault((cell,), f"{name} holds no digit from 1 to {size}", FaultKind.BAD_GRID)
        elif digit:
            for unit in units:
                if (first := seen.setdefault((unit, digit), cell)) != cell:
                    reason = f"{cell_name(first, size)} and {name} are both {digit} in {unit}"
                    yield Fault((first, cell), reason, FaultKind.BAD_GRID, unit)
        elif not (given or blanks_allowed):
            yield Fault((cell,), f"{name} is left blank", FaultKind.BAD_GRID)


class Clue(NamedTuple):
    """A cage or a sign."""

    name: str
    cells: tuple[int, ...]
    test: str  # a key of DEMANDS
    value: int = 0


DEMANDS = {
    "differ": "must all differ",
    "+": "must add up to {}",
    "*": "must multiply to {}",
    "-": "must differ by {}",
    "/": "must have the quotient {}",
    "<": "must have the first less than the second",
    "apart": "must not differ by {}",
}


def _clues(variant: Variant) -> Iterator[Clue]:
    for number, (cells, value, op) in enumerate(variant.cages, 1):
        if not op:
            yield Clue(f"cage {number}", cells, "differ")
        yield Clue(f"cage {number}", cells, op or "+", value)
    for number, pair in enumerate(variant.less, 1):
        yield Clue(f"sign {number}", pair, "<")
    if variant.adjacent is not None:
        size, bars = variant.size, {pair: n for n, pair in enumerate(variant.adjacent, 1)}
        for cell in range(size**2):
            row, column = divmod(cell, size)
            neighbours = [cell + 1] if column < size - 1 else []
            if row < size - 1:
                neighbours.append(cell + size)
            for other in neighbours:
                if (cell, other) in bars:
                    yield Clue(f"bar {bars[cell, other]}", (cell, other), "-", 1)
                else:
                    yield Clue("no bar", (cell, other), "apart", 1)


def _keep(clue: Clue, digits: Digits) -> Truths:
    """Whether each grid satisfies a cage or a sign. A clue that covers a blank cell counts as
    satisfied, unless its digits must differ and one of them is repeated.
    """
    held, value = digits[list(clue.cells)].astype(np.int64), clue.value
    kept: Any
    match clue.test:
        case "differ":
            held.sort(axis=0)
            kept = ((held[1:] != held[:-1]) | (held[1:] == 0)).all(axis=0)
            return np.asarray(kept)
        case "+":
            kept = held.sum(0) == value
        case "*":
            kept = (held if len(held) < 8 else held.astype(object)).prod(0) == value
        case "-":
            kept = abs(held[0] - held[1]) == value
        case "/":
            quotient, rest = np.divmod(held.max(0), np.maximum(held.min(0), 1))
            kept = (quotient == value) & (rest == 0)
        case "<":
            kept = held[0] < held[1]
        case "apart":
            kept = abs(held[0] - held[1]) != value
    return np.asarray(kept | (held == 0).any(axis=0))


def obey_variant(variant: Variant, digits: Digits) -> Truths:
    good = obey_units(layout_of(variant), digits, stacked([variant.givens], variant.size))
    for clue in _clues(variant):
        good &= _keep(clue, digits)
    return good


def variant_faults(variant: Variant, grid: Grid, blanks_allowed: bool) -> Iterator[Fault]:
    yield from unit_faults(layout_of(variant), variant.givens, grid, blanks_allowed)
    digits = stacked([grid], variant.size)
    for clue in _clues(variant):
        if not _keep(clue, digits)[0]:
            held = " ".join(f"{cell_name(c, variant.size)}={grid[c] or '.'}" for c in clue.cells)
            reason = f"{held} {DEMANDS[clue.test].format(clue.value)} ({clue.name})"
            yield Fault(clue.cells, reason, FaultKind.BAD_GRID, clue.name)
