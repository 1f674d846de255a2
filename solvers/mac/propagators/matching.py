"""The thorough part of all different: Régin's algorithm, on sets of values held as bits.

First each open term is matched with a value of its own. If that cannot be done, there is no
solution. A term can take a second term's value only if the second can take a third's, and so on.
The chain must end at an unmatched value, or at the value that the first term gave up. Removing
every value that has no such chain gives arc consistency.

So the terms fall into groups, and each group keeps only its own values. One group has the terms
that can reach an unmatched value. The other groups are the strongly connected components of the
remaining terms.
"""

from collections.abc import Sequence

from solvers.mac.domains import keep, window
from solvers.mac.native import ONE, count, inlined, lowest, propagator
from solvers.mac.network import WIDE, Network
from solvers.mac.propagators import distinct
from solvers.mac.propagators.distinct import DONE, LENGTH, TERM, TERMS
from solvers.mac.store import COSTLY, DOMAIN, Store

# The scratch holds three sets of values, a row for each open term, and two numbers for each value.
TAKEN, GROUP, AHEAD, SETS = 0, 1, 2, 3
# A term's row holds the index of the term's cells, its matched value, and its domain.
AT, VALUE, DOMAIN_BITS = 0, 1, 2


def post(network: Network, terms: Sequence[tuple[int, int]]) -> None:
    """Post an all-different constraint: always `distinct`, and this propagator where it helps."""
    cheap = distinct.post(network, terms)
    ends = [end + offset for x, offset in terms for end in network.ends(x)]
    words = (max(ends) - min(ends)) // 64 + 1
    if len(terms) > 2 and 64 * words <= WIDE:
        scratch = (SETS + 128) * words + len(terms) * (words + 4) + 2
        watches = [(x, DOMAIN) for x, _ in terms]
        narrow = all(network.is_narrow(x) for x, _ in terms)
        arguments = [cheap, min(ends), words]
        network.add(propagate, arguments, watches, COSTLY, idempotent=narrow, scratch=scratch)


@inlined
def _has(s: Store, values: int, value: int) -> bool:
    return bool(s.scratch[values + (value >> 6)] >> (value & 63) & 1)


@inlined
def _add(s: Store, values: int, value: int) -> None:
    s.scratch[values + (value >> 6)] |= ONE << (value & 63)


@inlined
def _augment(s: Store, row: int, words: int, owners: int, queue: int) -> bool:
    """Match one more term, by a breadth-first search for an augmenting path."""
    work, seen, reached_from = s.scratch, GROUP * words, owners + 64 * words
    for word in range(words):
        work[seen + word] = 0
    work[queue], end = row, queue + 1
    while queue < end:
        row, queue = work[queue], queue + 1
        for word in range(words):
            new = work[row + DOMAIN_BITS + word] & ~work[seen + word]
            free = new & ~work[TAKEN * words + word]
            if free:
                value = 64 * word + lowest(free)
                _add(s, TAKEN * words, value)
                while True:
                    work[owners + value] = row
                    value, work[row + VALUE] = work[row + VALUE], value
                    if value < 0:
                        return True
                    row = work[reached_from + value]
            work[seen + word] |= new
            while new:
                value, new = 64 * word + lowest(new), new & new - 1
                work[reached_from + value], work[end] = row, work[owners + value]
                end += 1
    return False


@inlined
def _grow(s: Store, first: int, end: int, words: int, group: int, ahead: int) -> None:
    """Extend the sets of values `group` and `ahead` until neither grows.

    A term's matched value joins `group` if the term could take a value in `group`. If a term's
    matched value is in `ahead`, its whole domain joins `ahead`. If `ahead` is 0, only `group`
    grows.
    """
    work, growing = s.scratch, True
    while growing:
        growing, row = False, first
        while row < end:
            value, meets, more = work[row + VALUE], 0, 0
            is_ahead = ahead != 0 and _has(s, ahead, value)
            for word in range(words):
                bits = work[row + DOMAIN_BITS + word]
                meets |= bits & work[group + word]
                if is_ahead:
                    more |= bits & ~work[ahead + word]
                    work[ahead + word] |= bits
            joins = (meets != 0) & (not _has(s, group, value))
            work[group + (value >> 6)] |= ONE * joins << (value & 63)
            growing |= joins | (more != 0)
            row += DOMAIN_BITS + words


@inlined
def _filter(s: Store, cheap: int, base: int, words: int) -> bool:
    cells, work = s.cells, s.scratch
    terms, stride = cells[cheap + LENGTH] - cells[cheap + DONE], DOMAIN_BITS + words
    first, taken, group, ahead = SETS * words, TAKEN * words, GROUP * words, AHEAD * words
    end = owners = first + terms * stride
    queue = owners + 128 * words

    # Nothing can be removed unless, for some k, there are k terms with at most k values each.
    for size in range(terms + 1):
        work[queue + size] = 0
    for term in range(terms):
        at, row, size = (
            cheap + TERMS + TERM * (cells[cheap + DONE] + term),
            first + term * stride,
            0,
        )
        for word in range(words):
            bits = window(s, cells[at], base + 64 * word - cells[at + 1])
            work[row + DOMAIN_BITS + word] = bits
            size += count(bits)
        work[row + AT] = at
        work[queue + min(size, terms)] += 1
    small, crowded = 0, False
    for size in range(1, terms):
        small += work[queue + size]
        crowded |= small >= size
    if not crowded:
        return True

    for word in range(words):
        work[taken + word] = 0
    for term in range(terms):  # Start from the previous matching, most of which still holds.
        row = first + term * stride
        value = cells[work[row + AT] + 2]
        if _has(s, row + DOMAIN_BITS, value) and not _has(s, taken, value):
            _add(s, taken, value)
            work[row + VALUE], work[owners + value] = value, row
        else:
            work[row + VALUE] = -1
    for term in range(terms):
        row = first + term * stride
        if work[row + VALUE] < 0 and not _augment(s, row, words, owners, queue):
            return False

    for word in range(words):
        work[group + word] = ~work[taken + word]
    seed = -1
    while True:
        _grow(s, first, end, words, group, ahead if seed >= 0 else 0)
        if seed >= 0:
            for word in range(words):
                work[group + word] &= work[ahead + word]
        left, row = first, first
        # Prune the terms of this group, and move the rows of the remaining terms to the front.
        while row < end:
            at = work[row + AT]
            if _has(s, group, work[row + VALUE]):
                cells[at + 2] = work[row + VALUE]
                for word in range(words):
                    start, bits = base + 64 * word - cells[at + 1], work[group + word]
                    if work[row + DOMAIN_BITS + word] & ~bits and not keep(
                        s, cells[at], start, bits
                    ):
                        return False
            else:
                for cell in range(stride):
                    work[left + cell] = work[row + cell]
                left += stride
            row += stride
        end = left
        if end == first:
            return True
        for word in range(words):
            work[group + word] = work[ahead + word] = 0
        seed = work[first + VALUE]
        _add(s, group, seed)
        _add(s, ahead, seed)


@propagator
def propagate(s: Store, p: int) -> bool:
    cheap, base, words = s.cells[p], s.cells[p + 1], s.cells[p + 2]
    # Usually one word is enough. Passing the constant 1 lets the compiler make a copy of `_filter`
    # without the loops over words.
    return _filter(s, cheap, base, 1) if words == 1 else _filter(s, cheap, base, words)
