"""Exact cover by dancing links (Knuth's Algorithm X).

The items to cover are "this cell is filled" and "this unit has this digit". An option is a digit
in a cell, and covers the cell's item and one for each of its units. Node 0 is the root, then come
the items' headers, and then the nodes of each option, linked in a ring by LEFT and RIGHT.
"""

import numpy as np

from solvers.compiled.jit import GRID, INT, TABLE, Array, entry, kernel
from solvers.compiled.singles import start

UP, DOWN, ITEM, LEFT, RIGHT, SIZE, CELL, DIGIT = range(8)


@kernel
def build(grid: Array, candidates: Array, units_of: Array, units: int, size: int) -> Array:
    """Build the linked lists, as an array with a row for each node."""
    items = len(grid) + units * size
    node, layers = items + 1, units_of.shape[1]
    links = np.empty((node + (layers + 1) * len(grid) * size, 8), np.uint32)
    for item in range(items + 1):
        links[item, UP] = links[item, DOWN] = item
        links[item, LEFT], links[item, RIGHT] = (item - 1) % (items + 1), (item + 1) % (items + 1)
        links[item, SIZE] = 0
    for cell in range(len(grid)):
        for digit in range(1, size + 1):
            if digit != grid[cell] and not candidates[cell] >> digit & 1:
                continue
            first = node
            for layer in range(layers + 1):
                if layer == layers:
                    item = cell + 1
                elif units_of[cell, layer] < units:
                    item = len(grid) + units_of[cell, layer] * size + digit
                else:
                    continue
                links[node, LEFT], links[node, RIGHT] = node - 1, node + 1
                links[node, ITEM], links[node, CELL], links[node, DIGIT] = item, cell, digit
                links[node, UP], links[node, DOWN] = links[item, UP], item
                links[links[item, UP], DOWN] = node
                links[item, UP] = node
                links[item, SIZE] += 1
                node += 1
            links[first, LEFT], links[node - 1, RIGHT] = node - 1, first
    return links


@kernel
def cover(links: Array, item: int) -> None:
    """Unlink an item from the list of items, and unlink its options from all other items."""
    links[links[item, LEFT], RIGHT] = links[item, RIGHT]
    links[links[item, RIGHT], LEFT] = links[item, LEFT]
    option = links[item, DOWN]
    while option != item:
        node = links[option, RIGHT]
        while node != option:
            links[links[node, UP], DOWN] = links[node, DOWN]
            links[links[node, DOWN], UP] = links[node, UP]
            links[links[node, ITEM], SIZE] -= 1
            node = links[node, RIGHT]
        option = links[option, DOWN]


@kernel
def uncover(links: Array, item: int) -> None:
    """Undo `cover`. This works because an unlinked node still points at its old neighbours."""
    option = links[item, UP]
    while option != item:
        node = links[option, LEFT]
        while node != option:
            links[links[node, UP], DOWN] = links[links[node, DOWN], UP] = node
            links[links[node, ITEM], SIZE] += 1
            node = links[node, LEFT]
        option = links[option, UP]
    links[links[item, LEFT], RIGHT] = links[links[item, RIGHT], LEFT] = item


@kernel
def fewest_options(links: Array) -> int:
    """The uncovered item with the fewest options, or 0 if all are covered."""
    best = item = links[0, RIGHT]
    while item != 0 and links[best, SIZE] > 1:
        if links[item, SIZE] < links[best, SIZE]:
            best = item
        item = links[item, RIGHT]
    return best  # type: ignore[no-any-return]


@entry(GRID, TABLE, TABLE, TABLE, INT)
def solve(
    givens: bytes, units: Array, units_of: Array, peers: Array, limit: int
) -> tuple[Array, int]:
    """Solve a puzzle. Return up to `limit` solutions, and the number of guesses."""
    solutions = np.empty((limit, len(givens)), np.uint8)
    grid, candidates, clash = start(givens, peers, units.shape[1])
    if clash:
        return solutions[:0], 0
    links = build(grid, candidates, units_of, len(units), units.shape[1])
    chosen = np.empty(len(grid), np.uint32)
    found = guesses = depth = 0
    while True:
        item = fewest_options(links)
        if item == 0:  # everything is covered
            for node in chosen:
                solutions[found, links[node, CELL]] = links[node, DIGIT]
            found += 1
            option = item
        else:
            cover(links, item)
            option = links[item, DOWN]
        while option == item:  # This item has no option left, so backtrack to an earlier item.
            if depth == 0 or found == limit:
                return solutions[:found], guesses
            if item != 0:
                uncover(links, item)
            depth -= 1
            node = links[chosen[depth], LEFT]
            while node != chosen[depth]:
                uncover(links, links[node, ITEM])
                node = links[node, LEFT]
            item, option = links[chosen[depth], ITEM], links[chosen[depth], DOWN]
        guesses += links[option, DOWN] != item
        chosen[depth] = option
        depth += 1
        node = links[option, RIGHT]
        while node != option:
            cover(links, links[node, ITEM])
            node = links[node, RIGHT]
