"""Reading and shrinking domains. A function that shrinks one returns False if it becomes empty.

A narrow domain is stored as its bounds and a bit for each value; bits outside the bounds mean
nothing. A wide domain is stored as its bounds alone, so removing a value between them does nothing.
A propagator must therefore not count on a removal, and must reject a wrong assignment once its
variables are fixed.
"""

from solvers.mac.native import ALL, ONE, compiled, count, highest, inlined, lowest, shifted_down
from solvers.mac.store import BOUNDS, DOMAIN, FIXED, HIGH, LOW, NARROW, ORIGIN, Store, wake, write


@inlined
def low(s: Store, x: int) -> int:
    return int(s.cells[x + LOW])


@inlined
def high(s: Store, x: int) -> int:
    return int(s.cells[x + HIGH])


@inlined
def fixed(s: Store, x: int) -> bool:
    return low(s, x) == high(s, x)


@inlined
def contains(s: Store, x: int, value: int) -> bool:
    if value < low(s, x) or value > high(s, x):
        return False
    cells = s.cells
    return not cells[x + NARROW] or bool(
        cells[cells[x + ORIGIN] + (value >> 6)] >> (value & 63) & 1
    )


@inlined
def window(s: Store, x: int, start: int) -> int:
    """The 64 values from `start` on: bit i is set if start + i is in the domain."""
    first, last = low(s, x) - start, high(s, x) - start
    if last < 0 or first > 63:
        return 0
    bits = ALL << max(first, 0) & ~(ALL << 1 << min(last, 63))
    if s.cells[x + NARROW]:
        cell, shift = s.cells[x + ORIGIN] + (start >> 6), start & 63
        bits &= shifted_down(s.cells[cell], shift) | s.cells[cell + 1] << 1 << 63 - shift
    return bits


@inlined
def size(s: Store, x: int) -> int:
    start, last = low(s, x), high(s, x)
    if not s.cells[x + NARROW]:
        return last - start + 1
    total = 0
    while start <= last:
        total += count(window(s, x, start))
        start += 64
    return total


@inlined
def after(s: Store, x: int, value: int) -> int:
    """The least value in the domain above `value`, or a number past its end if there is none."""
    value += 1
    while value <= high(s, x):
        bits = window(s, x, value)
        if bits:
            return value + lowest(bits)
        value += 64
    return value


@compiled
def _move_bounds(s: Store, x: int, least: int, most: int) -> bool:
    """Move the bounds inwards to the nearest values that are left, and wake the watchers."""
    cells = s.cells
    if least > most:
        return False
    if cells[x + NARROW]:
        origin = cells[x + ORIGIN]
        bits = cells[origin + (least >> 6)] >> (least & 63)
        while not bits:
            least = (least | 63) + 1
            if least > most:
                return False
            bits = cells[origin + (least >> 6)]
        least += lowest(bits)
        if least > most:
            return False
        bits = cells[origin + (most >> 6)] << 63 - (most & 63)
        while not bits:
            most = (most & -64) - 1
            bits = cells[origin + (most >> 6)]
        most -= 63 - highest(bits)
    if least != low(s, x) or most != high(s, x):
        write(s, x + LOW, least)
        write(s, x + HIGH, most)
        wake(s, x, FIXED if least == most else BOUNDS)
    elif cells[x + NARROW]:
        wake(s, x, DOMAIN)
    return True


@inlined
def within(s: Store, x: int, least: int, most: int) -> bool:
    """Remove the values outside `least` to `most`."""
    if least <= low(s, x) and most >= high(s, x):
        return True
    return _move_bounds(s, x, max(least, low(s, x)), min(most, high(s, x)))


@inlined
def at_least(s: Store, x: int, value: int) -> bool:
    return value <= low(s, x) or _move_bounds(s, x, value, high(s, x))


@inlined
def at_most(s: Store, x: int, value: int) -> bool:
    return value >= high(s, x) or _move_bounds(s, x, low(s, x), value)


@compiled
def take_out(s: Store, x: int, start: int, bits: int) -> bool:
    """Remove start + i for each bit i that is set in `bits`. These values must be in the domain."""
    cells, least, most = s.cells, low(s, x), high(s, x)
    if cells[x + NARROW]:
        cell, shift = cells[x + ORIGIN] + (start >> 6), start & 63
        part = bits << shift
        if part:
            write(s, cell, cells[cell] & ~part)
        part = shifted_down(shifted_down(bits, 1), 63 - shift)
        if part:
            write(s, cell + 1, cells[cell + 1] & ~part)
    else:
        while 0 <= least - start < 64 and bits >> least - start & 1:
            least += 1
        while 0 <= most - start < 64 and bits >> most - start & 1:
            most -= 1
    return _move_bounds(s, x, least, most)


@inlined
def remove(s: Store, x: int, value: int) -> bool:
    return not contains(s, x, value) or take_out(s, x, value, ONE)


@inlined
def keep(s: Store, x: int, start: int, bits: int) -> bool:
    """Of the 64 values from `start` on, keep only those in `bits`."""
    others = window(s, x, start) & ~bits
    return not others or take_out(s, x, start, others)
