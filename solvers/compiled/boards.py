"""A board in the form that compiled code takes.

A compiled solver takes these tables as arguments, so it serves every board. The tables are built by
compiled code too, since each jigsaw puzzle has its own, and building them counts as part of its
solve.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from solvers.compiled.jit import TABLE, Array, entry, kernel
from solvers.problems.board import Board


class Tables(NamedTuple):
    """A board's units and peers as arrays. A layer is a set of units that do not overlap."""

    units: Array  # the cells of each unit
    # For each cell and layer, this has the cell's unit, or len(units) if the cell is in none.
    units_of: Array
    peers: Array  # each cell's peers; a short row is padded with the cell itself


@lru_cache(maxsize=64)
def tables(board: Board) -> Tables:
    units = np.array(board.units, np.uint16)
    return Tables(units, *_index(units))


@kernel
def layers(units: Array, cells: int) -> Array:
    """Sort the units into layers, and return each cell's unit in each layer.

    No two units of a layer overlap. There are at least three layers: the rows, the columns and the
    boxes. A board with other units gets as many more as it needs.
    """
    none = len(units)
    units_of = np.full((cells, none), none, np.uint16)
    used = 3
    for unit in range(len(units)):
        layer = place = 0
        while place < units.shape[1]:
            if units_of[units[unit, place], layer] == none:
                place += 1
            else:
                layer, place = layer + 1, 0
        for place in range(units.shape[1]):
            units_of[units[unit, place], layer] = unit
        used = max(used, layer + 1)
    return units_of[:, :used].copy()


@entry(TABLE)
def _index(units: Array) -> tuple[Array, Array]:
    """Compute the fields `units_of` and `peers` of `Tables` from a board's units."""
    size = units.shape[1]
    cells = size * size
    units_of = layers(units, cells)
    peers = np.empty((cells, units_of.shape[1] * size), np.uint16)
    listed_for = np.full(cells, -1, np.int32)
    most = 0
    for cell in range(cells):
        listed_for[cell], found = cell, 0
        for place in range(peers.shape[1]):
            peers[cell, place] = cell
        for layer in range(units_of.shape[1]):
            unit = units_of[cell, layer]
            for place in range(size if unit < len(units) else 0):
                peer = units[unit, place]
                if listed_for[peer] != cell:
                    listed_for[peer], peers[cell, found] = cell, peer
                    found += 1
        most = max(most, found)
    return units_of, peers[:, :most].copy()
