"""A solver that deduces with singles, pairs and larger tuples, and never guesses.

A tuple is n cells of a unit whose candidates together number n. Those cells use up those digits, so
the rest of the unit loses them. A cell's *place* is its position in the unit, and a set of cells is
stored as a bit mask of places.
"""

import numpy as np

from solvers.compiled.jit import GRID, INT, TABLE, Array, count, entry, kernel, lowest
from solvers.compiled.singles import fill_singles, start

NONE = 99  # This stands for the size of the smallest tuple when a unit has no tuple.


@kernel
def find_pair(unit: Array, size: int) -> tuple[int, int]:
    """Find two cells with the same two candidates, where a third cell has one of those digits.

    Returns masks of the two places and of the two digits, or zeros if there is no such pair.
    """
    twos = 0
    for place in range(size):
        twos |= (count(unit[place]) == 2) << place
    while twos & (twos - 1):
        first = lowest(twos)
        twos &= twos - 1
        same = touched = 0
        for place in range(size):
            same |= (unit[place] == unit[first]) << place
            touched += unit[place] & unit[first] != 0
        if same & twos and touched > 2:
            return 1 << first | 1 << lowest(same & twos), unit[first]
    return 0, 0


@kernel
def match(unit: Array, size: int, owner: Array, via: Array, held: Array) -> tuple[int, int]:
    """Match each empty cell with a digit of its own: `owner[digit]` is the place that gets it.

    On success, this returns 0 and a mask of the matched digits. If there is no matching, it returns
    masks of some places and of their candidates, with fewer candidates than places.
    """
    taken = 0
    for newcomer in range(size):
        if unit[newcomer] == 0:
            continue
        # Search for a digit that has no owner yet. If all of a cell's candidates are taken, go on
        # to the cells that own them.
        place, places, seen, waiting = newcomer, 1 << newcomer, 0, 0
        while unit[place] & ~taken == 0:
            fresh = unit[place] & ~seen
            seen |= fresh
            waiting |= fresh
            while fresh:
                via[lowest(fresh)] = place
                fresh &= fresh - 1
            if waiting == 0:
                return places, seen
            place = owner[lowest(waiting)]
            places |= 1 << place
            waiting &= waiting - 1
        digit = lowest(unit[place] & ~taken)
        taken |= 1 << digit
        # Walk back along the path of the search. Each cell takes the digit that is now free, and so
        # frees its old digit for the previous cell on the path.
        while place != newcomer:
            owner[digit] = place
            held[place], digit = digit, held[place]
            place = via[digit]
        owner[digit], held[place] = place, digit
    return 0, taken


@kernel
def find_tuple(unit: Array, size: int, owner: Array, via: Array, held: Array) -> tuple[int, int]:
    """Find the smallest tuple that removes a candidate. Return masks of its places and digits.

    Trying every subset is hopeless on a large board. Instead, once each cell owns a digit, a
    tuple that holds a cell also holds the owners of that cell's candidates, and theirs in turn.
    So the smallest tuple around each cell is found by following owners.
    """
    crowded, digits = match(unit, size, owner, via, held)
    if crowded:
        return crowded, digits
    best_places, best_digits, all_digits = 0, digits, digits
    # These are the digits whose smallest tuple is the whole unit. A cell that has one of them as a
    # candidate can be skipped.
    spanning = 0
    for seed in range(size):
        if unit[seed] == 0 or unit[seed] & spanning:
            continue
        places, digits, followed = 1 << seed, unit[seed], 1 << held[seed]
        while digits != followed and digits != all_digits:
            digit = lowest(digits & ~followed)
            followed |= 1 << digit
            places |= 1 << owner[digit]
            digits |= unit[owner[digit]]
        if digits == all_digits:
            spanning |= 1 << held[seed]
        elif count(digits) < count(best_digits):
            touched = 0
            for place in range(size):
                touched += unit[place] & digits != 0
            if touched > count(digits):
                best_places, best_digits = places, digits
    return best_places, best_digits


@entry(GRID, TABLE, TABLE, INT)
def deduce(
    givens: bytes, units: Array, peers: Array, max_size: int
) -> tuple[Array, bool, int, int, int]:
    """Deduce as much as possible, with tuples of up to `max_size` cells.

    Returns the grid, whether there is a contradiction, and how many singles, pairs and larger
    tuples were used.
    """
    size = units.shape[1]
    grid, candidates, failed = start(givens, peers, size)
    unit = np.empty(size, np.int32)
    owner, via = np.empty(size + 1, np.uint8), np.empty(size + 1, np.uint8)
    held = np.empty(size, np.uint8)
    # Each unit's smallest tuple is cached with the sum of the unit's candidate masks. That sum
    # falls whenever a candidate is removed, which shows that the cached tuple is out of date.
    known = np.full((2, len(units), 4), -1, np.int64)
    singles = pairs = larger = 0
    while not failed:
        filled, dead_end = fill_singles(grid, candidates, peers)
        singles += filled
        if dead_end >= 0:
            failed = True
            break

        best, smallest, places, digits = -1, NONE, 0, 0
        # Look for pairs first, and for larger tuples only if there is no pair.
        for strategy in range(min(max_size - 1, 2)):
            for u in range(len(units)):
                total = 0
                for place in range(size):
                    unit[place] = candidates[units[u, place]]
                    total += unit[place]
                if total != known[strategy, u, 0]:
                    if strategy == 0:
                        these, theirs = find_pair(unit, size)
                    else:
                        these, theirs = find_tuple(unit, size, owner, via, held)
                    known[strategy, u, 0] = total
                    known[strategy, u, 1] = count(theirs) if these else NONE
                    known[strategy, u, 2], known[strategy, u, 3] = these, theirs
                if known[strategy, u, 1] < smallest:
                    best, smallest = u, known[strategy, u, 1]
                    places, digits = known[strategy, u, 2], known[strategy, u, 3]
                    if smallest <= strategy + 2:  # nothing smaller can turn up
                        break
            if best >= 0:
                break
        if best < 0 or smallest > max_size:
            break
        if count(places) > count(digits):
            failed = True
            break

        pairs += smallest == 2
        larger += smallest > 2
        for place in range(size):
            if not places >> place & 1:
                candidates[units[best, place]] &= ~digits
    return grid, failed, singles, pairs, larger
