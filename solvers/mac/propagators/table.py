"""The variables take the values of some row of a table: the compact-table algorithm.

A row is live while all its values are in their domains. A value is removed when no live row has it,
which is arc consistency. The live rows are a set of bits, and so are the rows that support each
value. Words with no live row are swapped to the back, and not looked at again.
"""

from collections.abc import Hashable, Sequence

import numpy as np

from solvers.mac.domains import high, low, size, take_out, window
from solvers.mac.native import Ints, inlined, lowest, propagator
from solvers.mac.network import LIMIT, Domain, Network
from solvers.mac.propagators import arc, element, equal
from solvers.mac.store import DOMAIN, MEDIUM, Store, retire, write

ANY = -2 * LIMIT  # In a row of a table, this is the wildcard, which matches any value.
MAX_CELLS = 2**24  # the most cells that one table's bits may take
# A table of two columns is stated as two arcs if it needs at most this many bits.
MAX_MATRIX = 2**22


def post(network: Network, xs: Sequence[int], rows: Ints, name: Hashable) -> bool:
    """Post a table constraint, or return False if the table does not suit this propagator.

    Tables that have the same `name` must have the same rows.
    """
    key = ("table", name, *[network.domains[x] for x in xs])
    rows = network.once(key, lambda: _possible(rows, [network.domains[x] for x in xs]))
    if not len(rows):
        network.impossible = True
        return True
    if len(xs) == 1 and rows.min() != ANY:
        element.one_of(network, xs[0], np.unique(rows).tolist())
        return True
    xs = list(xs)
    for column, x in enumerate(xs):
        # A wide variable is replaced by a narrow one, which is an index into the column's values.
        if not network.is_narrow(x):
            values, ranks = np.unique(rows[:, column], return_inverse=True)
            if values[0] == ANY:
                return False
            xs[column], rows = element.rank(network, x, values.tolist()), rows.copy()
            rows[:, column], key = ranks, (*key, column)
        elif x in xs[:column]:
            xs[column] = network.variable(network.domains[x])
            equal.post(network, x, xs[column])
    domains, words = [network.domains[x] for x in xs], (len(rows) + 63) // 64
    spans = [values[-1] - values[0] + 1 for values in domains]
    if sum(map(len, domains)) * words > MAX_CELLS:
        return False
    key = (*key, *domains)
    if len(xs) == 2 and spans[0] * spans[1] <= MAX_MATRIX and rows.min() != ANY:
        arc.post(network, xs[0], xs[1], rows, (key, "forth"))
        arc.post(network, xs[1], xs[0], rows[:, ::-1], (key, "back"))
        return True
    indexes = network.once(
        (key, "supports"),
        lambda: [_supports(network, *pair) for pair in zip(rows.T, domains, strict=True)],
    )
    arguments = [len(xs), words, words]
    for x, index in zip(xs, indexes, strict=True):
        arguments += x, 0, index  # The 0 will hold the size of x's domain at the last run.
    arguments += [*range(words), *[-1] * words]
    watches = [(x, DOMAIN) for x in xs]
    network.add(propagate, arguments, watches, MEDIUM, idempotent=True, scratch=max(spans))
    return True


def _possible(rows: Ints, domains: Sequence[Domain]) -> Ints:
    for column, values in enumerate(domains):
        given = rows[:, column]
        if isinstance(values, range):
            rows = rows[(given == ANY) | (given >= values[0]) & (given <= values[-1])]
        else:
            rows = rows[np.isin(given, [ANY, *values])]
    return rows


def _supports(network: Network, column: Ints, values: Domain) -> int:
    """Store the rows that support each value of a column, and return the base of their index.

    The cell at that base plus a value says where the value's entry is. An entry is the number of
    the word that last had a live row, and then a bit for each row.
    """
    numbers = np.arange(len(column))
    bits = np.zeros((len(values) + 1, 1 + (len(column) + 63) // 64), np.int64)
    places = np.where(column == ANY, len(values), np.searchsorted(values, column))
    np.bitwise_or.at(bits, (places, 1 + (numbers >> 6)), 1 << (numbers & 63))
    first = network.put(bits[:-1] | bits[-1])
    index = np.zeros(values[-1] - values[0] + 1, np.int64)
    index[np.array(values) - values[0]] = first + bits.shape[1] * np.arange(len(values))
    return network.put(index) - values[0]


@inlined
def _drop_rows(s: Store, x: int, index: int, order: int, live: int, alive: int) -> int:
    """Drop the live rows whose value x has lost. Return the number of words with live rows."""
    cells, supports, length = s.cells, s.scratch, 0
    start = low(s, x)
    while start <= high(s, x):
        values = window(s, x, start)
        while values:
            supports[length] = cells[index + start + lowest(values)] + 1
            length, values = length + 1, values & values - 1
        start += 64
    for place in range(alive - 1, -1, -1):
        word = cells[order + place]
        lost, value = cells[live + word], 0
        while lost and value < length:
            lost &= ~cells[supports[value] + word]
            value += 1
        if lost:
            write(s, live + word, cells[live + word] ^ lost)
            if not cells[live + word]:
                alive -= 1
                cells[order + place], cells[order + alive] = cells[order + alive], word
    return alive


@inlined
def _is_supported(s: Store, rows: int, order: int, live: int, alive: int) -> bool:
    cells = s.cells
    if cells[rows + 1 + cells[rows]] & cells[live + cells[rows]]:
        return True
    for place in range(alive):
        word = cells[order + place]
        if cells[rows + 1 + word] & cells[live + word]:
            cells[rows] = word
            return True
    return False


@propagator
def propagate(s: Store, p: int) -> bool:
    cells = s.cells
    columns, alive = cells[p], cells[p + 2]
    order = p + 3 + 3 * columns  # the numbers of the words, those with live rows first
    live = order + cells[p + 1]
    changes = changed = 0
    for column in range(columns):
        at = p + 3 + 3 * column
        now = size(s, cells[at])
        if now != cells[at + 1]:
            changes, changed = changes + 1 + (cells[at + 1] == 0), at
            write(s, at + 1, now)
            alive = _drop_rows(s, cells[at], cells[at + 2], order, live, alive)
            if not alive:
                return False
    write(s, p + 2, alive)
    open_columns = 0
    for column in range(columns):
        at = p + 3 + 3 * column
        if cells[at + 1] == 1 or (changes == 1 and at == changed):
            open_columns += cells[at + 1] > 1
            continue  # Every value of this variable still has a live row.
        x = cells[at]
        start = low(s, x)
        while start <= high(s, x):
            values, unsupported = window(s, x, start), 0
            while values:
                rows = cells[cells[at + 2] + start + lowest(values)]
                if not _is_supported(s, rows, order, live, alive):
                    unsupported |= values & -values
                values &= values - 1
            if unsupported:
                # This cannot empty the domain, since the values of a live row are supported.
                take_out(s, x, start, unsupported)
                write(s, at + 1, size(s, x))
            start += 64
        open_columns += cells[at + 1] > 1
    return open_columns > 1 or retire(s, p)
