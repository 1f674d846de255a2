"""A board in the form that compiled code takes.

The tables are arguments, so one compiled solver serves every board. They are built by compiled
code too, since each jigsaw has its own and building them is part of its solve.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from solvers.compiled.jit import TABLE, Array, entry, kernel
from solvers.problems.board import Board


class Tables(NamedTuple):
    """A board's units and peers as arrays. A layer is a set of units that do not overlap."""

    units: Array  # the cells of each unit
    units_of: Array  # each cell's unit in each layer; len(units) where it has none
    peers: Array  # each cell's peers; a cell with fewer than others is padded with itself


@lru_cache(maxsize=64)
def tables(board: Board) -> Tables:
    units = np.array(board.units, np.uint16)
    return Tables(units, *_index(units))


@kernel
def layers(units: Array, cells: int) -> Array:
    """Sort the units into layers, in which no two overlap: the rows, the columns, the boxes, and
    as many more as the board needs. There are at least three.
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
