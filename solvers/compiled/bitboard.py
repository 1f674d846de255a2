"""A 9x9 solver that applies every rule to every digit at once, with vector instructions.

A band is three rows: 27 cells, so the places left for one digit in one band fit in a 32-bit
lane, in reading order. Four lanes make a digit (its three bands and a spare), a vector holds three
digits (and a spare four lanes), and three vectors are the whole position:

    a: | 1 1 1 . | 2 2 2 . | 3 3 3 . | . . . . |     b: digits 4 to 6     c: digits 7 to 9

One `sweep` applies locked candidates and both kinds of singles to the whole position, without a
branch or a table. When sweeps change nothing, the search guesses in a cell with two candidates. A
cell is *open* while it has more than one candidate.

Masks are written in octal, so each octal digit stands for one *triad*: the three cells that a row
shares with a box.
"""

import numpy as np

from solvers.compiled import vectors as v
from solvers.compiled.jit import GRID, INT, count, entry, kernel, lowest
from solvers.compiled.vectors import Address, Vector

BAND = 0o777_777_777
ROW_STARTS = 0o001_001_001
ROW_ENDS = 0o400_400_400
TRIAD_STARTS = 0o111_111_111
# This mask has a bit for each lane that is not spare. The bits are numbered as in the result of
# `v.equal`.
IN_USE = 0x0777
POSITION = 3 * 64  # the size of one position, in bytes

everywhere = v.constant([BAND if IN_USE >> lane & 1 else 0 for lane in range(16)])
next_band = v.shuffle(lambda lane: lane & 12 | (1, 2, 0, 3)[lane & 3])
last_band = v.shuffle(lambda lane: lane & 12 | (2, 0, 1, 3)[lane & 3])
near_digit = v.shuffle(lambda lane: lane ^ 4)
far_digit = v.shuffle(lambda lane: lane ^ 8)
new_stack = v.scratch(82 * POSITION)


# CELLS[cell] has that cell's bit set for every digit. DIGITS[digit] has every cell set in that
# digit's lanes of a position.
CELLS = np.array(
    [[(lane & 3 == cell // 27) << cell % 27 for lane in range(16)] for cell in range(81)], np.uint32
)
DIGITS = np.array(
    [[BAND * (lane // 4 == d + d // 3) for lane in range(48)] for d in range(9)], np.uint32
)
# PEERS[cell] holds the cell's peers as two bit masks: one for cells 0 to 53, one for 54 to 80.
_UNITS = [{cell // 9, 9 + cell % 9, 18 + cell // 27 * 3 + cell % 9 // 3} for cell in range(81)]
_PEERS = [[c for c in range(81) if 0 < len(units & _UNITS[c]) < 3] for units in _UNITS]
PEERS = np.array([divmod(sum(1 << peer for peer in peers), 1 << 54)[::-1] for peers in _PEERS])


@kernel
def lock_rows(x: Vector) -> Vector:
    """Apply locked candidates along a band, and return the cells that the digit may keep.

    In a band, a digit takes one triad of each row and of each box. So a triad stays only if the
    other two rows can take the other two boxes, one way round or the other.
    """
    triads = (x | x >> 1 | x >> 2) & TRIAD_STARTS
    next_box = triads >> 3 & 0o011_011_011 | triads << 6 & 0o100_100_100
    last_box = triads >> 6 & 0o001_001_001 | triads << 3 & 0o110_110_110
    one_way = (next_box >> 9 | next_box << 18) & (last_box >> 18 | last_box << 9)
    other_way = (last_box >> 9 | last_box << 18) & (next_box >> 18 | next_box << 9)
    kept = one_way | other_way
    return (kept << 3) - kept


@kernel
def lock_columns(x: Vector) -> Vector:
    """Apply locked candidates down a stack, and return the cells that the digit may keep.

    A digit may stay in a column of a box only if, in the other two bands, it can take the other two
    columns.
    """
    columns = x | x >> 9 | x >> 18
    next_column = columns >> 1 & 0o333 | columns << 2 & 0o444
    last_column = columns >> 2 & 0o111 | columns << 1 & 0o666
    kept = next_band(next_column) & last_band(last_column)
    kept |= next_band(last_column) & last_band(next_column)
    return kept | kept << 9 | kept << 18


@kernel
def rows_of(x: Vector) -> Vector:
    """Set all the bits of each row that has any bit set.

    The addition carries into a row's last bit if one of the earlier bits is set.
    """
    ends = ((x & 0o377_377_377) + 0o377_377_377 | x) & ROW_ENDS
    return (ends << 1) - (ends >> 8)


@kernel
def alone_in_row(x: Vector) -> Vector:
    """Find hidden singles: the cells that are a digit's only place in their row.

    Rows are enough, because after locked candidates a digit's only place in a box or a column is
    also its only place in that row.
    """
    return x & ~rows_of(x & (x - ROW_STARTS))


@kernel
def in_any_digit(x: Vector) -> Vector:
    x |= near_digit(x)
    return x | far_digit(x)


@kernel
def tally(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector, Vector]:
    """Return three masks: the cells with at least one, at least two and at least three candidates.

    Each mask is repeated in the lanes of every digit.
    """
    one, two, three = a | b | c, a & b | c & (a | b), a & b & c
    one, two, three = add(one, two, three, near_digit(one), near_digit(two), near_digit(three))
    return add(one, two, three, far_digit(one), far_digit(two), far_digit(three))


@kernel
def add(
    x1: Vector, x2: Vector, x3: Vector, y1: Vector, y2: Vector, y3: Vector
) -> tuple[Vector, Vector, Vector]:
    """Add two results of `tally`, which count each cell's candidates up to three."""
    return x1 | y1, x2 | y2 | x1 & y1, x3 | y3 | x2 & y1 | x1 & y2


@kernel
def claim_rows(x: Vector, open_cells: Vector) -> Vector:
    """Where a digit is a cell's only candidate, remove it from the open cells of that row."""
    return x & ~(rows_of(x & ~open_cells) & open_cells)


@kernel
def lock(x: Vector) -> Vector:
    x &= lock_columns(x)
    return x & lock_rows(x)


@kernel
def sweep(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """Apply each rule once. Return the new position, and the cells that have a hidden single."""
    _, open_cells, _ = tally(a, b, c)
    a, b, c = claim_rows(a, open_cells), claim_rows(b, open_cells), claim_rows(c, open_cells)
    a, b, c = lock(a), lock(b), lock(c)
    in_a, in_b, in_c = alone_in_row(a), alone_in_row(b), alone_in_row(c)
    taken = in_any_digit(in_a | in_b | in_c)
    return a & ~taken | in_a, b & ~taken | in_b, c & ~taken | in_c, taken


@kernel
def propagate(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector, Vector, bool]:
    """Sweep until nothing changes. The last result is False if there is a contradiction."""
    while True:
        old_a, old_b, old_c = a, b, c
        a, b, c, taken = sweep(a, b, c)
        filled, open_cells, _ = tally(a, b, c)
        # It is a contradiction if a digit has no place in a band, if a cell has no candidate, or if
        # two digits need the same cell.
        broken = v.equal(a, 0) | v.equal(b, 0) | v.equal(c, 0)
        broken |= ~v.equal(filled & ~(taken & open_cells), BAND)
        if broken & IN_USE:
            return a, b, c, False
        if v.equal(a ^ old_a | b ^ old_b | c ^ old_c, 0) == 0xFFFF:
            # Nothing has changed, so every cell with one candidate should be a hidden single too.
            # If one is not, its row has that digit twice, which is a contradiction.
            return a, b, c, ~v.equal(taken | open_cells, BAND) & IN_USE == 0


@kernel
def as_ints(cells: Vector) -> tuple[int, int]:
    return v.lane(cells, 0) | v.lane(cells, 1) << 27, v.lane(cells, 2)


@kernel
def choose_cell(open_cells: Vector, pairs: Vector) -> int:
    """Choose the cell with the most open peers, so that a guess in it propagates far.

    The choice is among `pairs`, the cells with two candidates, or if there are none, among all open
    cells.
    """
    upper, lower = as_ints(pairs if v.equal(pairs, 0) != 0xFFFF else open_cells)
    open_upper, open_lower = as_ints(open_cells)
    best = 0
    for first, cells in ((0, upper), (54, lower)):
        while cells:
            cell = first + lowest(cells)
            cells &= cells - 1
            score = count(PEERS[cell, 0] & open_upper) + count(PEERS[cell, 1] & open_lower)
            best = max(best, score << 7 | cell)
    return best & 127


@kernel
def lowest_digit(a: Vector, b: Vector, c: Vector, cell: Vector) -> int:
    """The first candidate of a cell, counted from 0."""
    absent = v.equal(a & cell, 0) & 0xFFF | (v.equal(b & cell, 0) & 0xFFF) << 12
    return lowest(~(absent | v.equal(c & cell, 0) << 24)) // 4


@kernel
def put(at: Address, a: Vector, b: Vector, c: Vector) -> None:
    v.store(at, a)
    v.store(at + 64, b)
    v.store(at + 128, c)


@kernel
def get(at: Address) -> tuple[Vector, Vector, Vector]:
    return v.load(at), v.load(at + 64), v.load(at + 128)


@kernel
def read_digits(givens: Address, first: int) -> Vector:
    """A vector of the cells in which the digits `first` to `first + 2` are given."""
    x = everywhere()
    for digit in range(3):
        for band in range(3):
            x = v.with_lane(x, 4 * digit + band, v.find(givens + 27 * band, first + digit))
    return x


@kernel
def write_grid(grid: Address, a: Vector, b: Vector, c: Vector) -> None:
    for band in range(3):
        d1, d2, d3 = v.lane(a, band), v.lane(a, band + 4), v.lane(a, band + 8)
        d4, d5, d6 = v.lane(b, band), v.lane(b, band + 4), v.lane(b, band + 8)
        d7, d8, d9 = v.lane(c, band), v.lane(c, band + 4), v.lane(c, band + 8)
        ones, twos, fours = d1 | d3 | d5 | d7 | d9, d2 | d3 | d6 | d7, d4 | d5 | d6 | d7
        v.spell(grid + 27 * band, ones, twos, fours, d8 | d9)


@kernel
def search(givens: Address, limit: int, solutions: Address) -> tuple[int, int]:
    """Write up to `limit` solutions, 81 bytes each. Return the counts of solutions and guesses."""
    a, b, c = read_digits(givens, 1), read_digits(givens, 4), read_digits(givens, 7)
    blanks = everywhere() & ~in_any_digit(a | b | c)
    a, b, c = a | blanks, b | blanks, c | blanks
    stack = top = new_stack()
    found = guesses = 0
    while True:
        a, b, c, sound = propagate(a, b, c)
        if sound:
            _, open_cells, many = tally(a, b, c)
            if v.equal(open_cells, 0) != 0xFFFF:
                choice = choose_cell(open_cells, open_cells & ~many)
                cell = v.load(v.address_of(CELLS[choice]))
                in_a, in_b, in_c = get(v.address_of(DIGITS[lowest_digit(a, b, c, cell)]))
                # Guess the digit. The position in which the cell loses that digit is saved on the
                # stack, for backtracking.
                put(top, a & ~(cell & in_a), b & ~(cell & in_b), c & ~(cell & in_c))
                top += POSITION
                a, b, c = a & (in_a | ~cell), b & (in_b | ~cell), c & (in_c | ~cell)
                guesses += 1
                continue
            write_grid(solutions + 81 * found, a, b, c)
            found += 1
        if top == stack or found == limit:
            return found, guesses
        top -= POSITION
        a, b, c = get(top)


@entry(GRID, INT, INT)
def solve(givens: bytes, limit: int, solutions: Address) -> tuple[int, int]:
    return search(v.address_of(givens), limit, solutions)
