"""A small search that fills a grid or counts its solutions, for the generator and the readers.

It is not one of the solvers under test, and shares no code with them. It suits small cages only,
since it lists every way to fill each one.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations, product
from math import prod
from random import Random

from solvers import Grid, Variant

Masks = list[int]  # Each cell's candidates, with bit d set if the digit d is possible.
Rows = list[tuple[int, ...]]  # the ways to fill some cells, with each digit as its bit
Table = tuple[tuple[int, ...], Rows]  # the cells of a cage or a sign, and their rows


class GaveUp(Exception):
    """The search took more steps than it was allowed."""


def search(variant: Variant, steps: float, rng: Random | None = None) -> Iterator[Grid]:
    """Yield the solutions by depth-first search, in a random order if `rng` is given."""
    every_digit = (2 << variant.size) - 2
    units = variant.units
    masks = [1 << given if given else every_digit for given in variant.givens]
    stack = [(masks, _tables(variant))]
    while stack:
        steps -= 1
        if steps < 0:
            raise GaveUp
        masks, tables = stack.pop()
        before = None
        while masks != before and all(masks):
            before = masks.copy()
            _use_units(masks, units, every_digit)
            tables = [_use_table(masks, table) for table in tables]
        if not all(masks):
            continue
        open_cells = [cell for cell, mask in enumerate(masks) if mask.bit_count() > 1]
        if not open_cells:
            yield bytes(mask.bit_length() - 1 for mask in masks)
            continue
        cell = min(open_cells, key=lambda cell: masks[cell].bit_count())
        bits = [1 << digit for digit in range(variant.size + 1) if masks[cell] >> digit & 1]
        if rng:
            bits = rng.sample(bits, len(bits))
        for bit in bits:
            stack.append(([*masks[:cell], bit, *masks[cell + 1 :]], tables))


def _use_units(masks: Masks, units: tuple[tuple[int, ...], ...], every_digit: int) -> None:
    """Place naked and hidden singles. A contradiction leaves some cell without a candidate."""
    for unit in units:
        once = twice = 0  # the digits that at least one cell, and at least two, can take
        # The digits that are the only candidate of at least one cell, and of at least two.
        placed = repeated = 0
        for cell in unit:
            mask = masks[cell]
            twice |= once & mask
            once |= mask
            if mask.bit_count() <= 1:
                repeated |= placed & mask
                placed |= mask
        if repeated or once != every_digit:
            masks[unit[0]] = 0
            return
        for cell in unit:
            mask = masks[cell]
            if mask.bit_count() > 1:
                hidden_single = mask & ~twice
                masks[cell] = hidden_single or mask & ~placed


def _use_table(masks: Masks, table: Table) -> Table:
    """Keep the rows that fit the candidates, and the candidates that are in some row."""
    cells, rows = table
    for place, cell in enumerate(cells):
        mask = masks[cell]
        rows = [row for row in rows if row[place] & mask]
    for place, cell in enumerate(cells):
        masks[cell] = sum({row[place] for row in rows})
    return cells, rows


def _tables(variant: Variant) -> list[Table]:
    size = variant.size
    tables = [(cells, _rows(size, len(cells), op, value)) for cells, value, op in variant.cages]
    tables += [(pair, _rows(size, 2, "<", 0)) for pair in variant.less]
    if variant.adjacent is not None:
        for pair in variant.neighbours():
            op = "-" if pair in variant.adjacent else "apart"
            tables.append((pair, _rows(size, 2, op, 1)))
    return tables


@lru_cache(maxsize=4096)
def _rows(size: int, cells: int, op: str, value: int) -> Rows:
    """Every way to fill this many cells so that they satisfy `op` with `value`. `op` is a cage's
    operator, "<" for a sign, or "apart" for digits that must not differ by `value`.
    """

    def fits(row: tuple[int, ...]) -> bool:
        match op:
            case "<":
                return row[0] < row[1]
            case "apart":
                return max(row) - min(row) != value
        return cage_value(row, op) == value

    digits = range(1, size + 1)
    rows = product(digits, repeat=cells) if op else permutations(digits, cells)
    return [tuple(1 << digit for digit in row) for row in rows if fits(row)]


def cage_value(digits: tuple[int, ...], op: str) -> int | None:
    """The value of a cage that holds these digits, or None if a division leaves a remainder."""
    match op:
        case "*":
            return prod(digits)
        case "-":
            return max(digits) - min(digits)
        case "/":
            return None if max(digits) % min(digits) else max(digits) // min(digits)
    return sum(digits)
