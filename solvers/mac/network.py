"""Lays out variables, literals and propagators in the array `cells`, before the search starts."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from solvers.contract import Unsupported
from solvers.mac import store
from solvers.mac.literals import FALSE, TRUE
from solvers.mac.native import Ints
from solvers.mac.store import BOUNDS, CHEAP, DOMAIN, Store

Domain = Sequence[int]  # a range or a tuple of values, in ascending order
Watch = tuple[int, int]  # a variable, and the event that wakes the propagator
Made = TypeVar("Made")

WIDE = 4096  # a domain that spans more values keeps only its bounds
LIMIT = 2**60  # A few numbers of this size can be added without overflowing 64 bits.


def check_size(number: int) -> None:
    if abs(number) > LIMIT:
        raise Unsupported("its numbers could overflow 64 bits")


def as_domain(values: Domain) -> Domain:
    """Store a domain as a range if it has no gaps, or else as a tuple.

    Equal domains then compare equal, so their constraints can share tables.
    """
    if values and values[-1] - values[0] + 1 == len(values):
        return range(values[0], values[-1] + 1)
    return tuple(values)


def has(domain: Domain, value: int) -> bool:
    return domain[0] <= value <= domain[-1] and domain[bisect_left(domain, value)] == value


class Network:
    """The variables and propagators of one model. Each search gets a `Store` made from it."""

    def __init__(self) -> None:
        # The indexes 0 and 1 are reserved: 0 means none, and 1 is the literal TRUE.
        self.cells = array("q", [0, 0])
        self.domains: dict[int, Domain] = {}
        # For each variable and each kind of event, these are the propagators to wake.
        self.watchers: dict[int, tuple[list[int], ...]] = {}
        self.propagators: list[int] = []
        self.made: dict[Hashable, Any] = {}
        self.scratch = 0  # the most scratch space, in cells, that any propagator needs
        self.impossible = False
        # The cells hold a list of each constraint's variables. This is the index of that list for
        # the constraint that is being stated.
        self.scope = self.put([0])

    def put(self, numbers: Iterable[int] | Ints) -> int:
        """Add cells, and give the index of the first."""
        at = len(self.cells)
        if isinstance(numbers, np.ndarray):
            self.cells.frombytes(numbers.tobytes())
        else:
            self.cells.extend(numbers)
        return at

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Call `make` only the first time that a key is seen, and reuse its result after that."""
        made: Made | None = self.made.get(key)
        if made is None:
            made = self.made[key] = make()
        return made

    def variable(self, values: Domain, narrow: bool = False) -> int:
        """Add a variable. Only the bounds of a wide domain are kept, unless `narrow` is set."""
        least, most = values[0], values[-1]
        check_size(max(-least, most))
        words = (most >> 6) - (least >> 6) + 1 if narrow or most - least < WIDE else 0
        x = self.put([0] * (store.BITS + words))
        if words:
            self.cells[x + store.NARROW] = 1
            self.cells[x + store.ORIGIN] = x + store.BITS - (least >> 6)
        self.domains[x] = as_domain(values) if words else range(least, most + 1)
        self.watchers[x] = [], [], []
        return x

    def constant(self, value: int) -> int:
        return self.once(("constant", value), lambda: self.variable((value,)))

    def ends(self, x: int) -> tuple[int, int]:
        return self.domains[x][0], self.domains[x][-1]

    def is_narrow(self, x: int) -> bool:
        return bool(self.cells[x + store.NARROW])

    def restrict(self, x: int, values: Domain) -> None:
        """Shrink a domain to these values, which must be a range if the domain is wide."""
        if values:
            self.domains[x] = as_domain(values)
        else:
            self.impossible = True

    def clip(self, x: int, least: int, most: int) -> None:
        values = self.domains[x]
        self.restrict(x, values[bisect_left(values, least) : bisect_right(values, most)])

    def equals(self, x: int, value: int) -> int:
        """The literal `x == value`."""
        values = self.domains[x]
        if not has(values, value):
            return FALSE
        if value == values[0]:
            return self.at_most(x, value)
        if value == values[-1]:
            return -self.at_most(x, values[-2])
        return self.once((x, "==", value), lambda: self.put([x, value, 1]))

    def at_most(self, x: int, value: int) -> int:
        """The literal `x <= value`."""
        least, most = self.ends(x)
        if not least <= value < most:
            return TRUE if value >= most else FALSE
        return self.once((x, "<=", value), lambda: self.put([x, value, 0]))

    def watch(self, *literals: int) -> list[Watch]:
        """The variables and events to watch in order to learn when these literals are decided."""
        places = [at for at in map(abs, literals) if at != TRUE]
        return [(self.cells[at], DOMAIN if self.cells[at + 2] else BOUNDS) for at in places]

    def add(
        self,
        code: int,
        arguments: Iterable[int],
        watches: Sequence[Watch],
        cost: int = CHEAP,
        *,
        idempotent: bool = False,
        scratch: int = 0,
    ) -> int:
        """Add a propagator. One that has the same variable twice is never treated as idempotent."""
        idempotent = idempotent and len(dict(watches)) == len(watches)
        p = self.put([self.scope, idempotent, cost, code, 1, 0, *arguments]) + store.HEADER
        for x, event in watches:
            self.watchers[x][event].append(p)
        self.propagators.append(p)
        self.scratch = max(self.scratch, scratch)
        return p

    def close(self) -> None:
        """Finish the network by writing each variable's domain and watchers into the cells."""
        cells = self.cells
        for x, values in self.domains.items():
            cells[x + store.LOW], cells[x + store.HIGH] = values[0], values[-1]
            if self.is_narrow(x):
                words, first = _words(values), cells[x + store.ORIGIN] + (values[0] >> 6)
                cells[first : first + len(words)] = words
            for event, watchers in enumerate([*self.watchers[x], []]):
                cells[x + store.WATCHERS + event] = self.put(watchers)
        # This cell is padding, since `window` may read one cell past the last cell of a domain.
        self.put([0])

    def new_store(self, **more: Any) -> Store:
        """A store with a copy of the cells, and with every propagator in the queue."""
        cells = self.cells
        ring = 1 << len(self.propagators).bit_length()
        queue, tails = np.empty((store.COSTS, ring), np.int64), np.zeros(store.COSTS, np.int64)
        for cost in range(store.COSTS):
            waiting = [p for p in self.propagators if cells[p + store.COST] == cost]
            queue[cost, : len(waiting)], tails[cost] = waiting, len(waiting)
        return Store(
            cells=np.array(cells, np.int64),
            scratch=np.empty(self.scratch, np.int64),
            saved_at=np.zeros(len(cells), np.int64),
            queue=queue.ravel(),
            ring=ring,
            heads=np.zeros(store.COSTS, np.int64),
            tails=tails,
            **more,
        )


def _words(values: Domain) -> "array[int]":
    start = values[0] & -64
    length = (values[-1] - start) // 64 + 1
    if isinstance(values, range):
        return array("q", [-1] * length)
    bits = sum(1 << value - start for value in values)
    return array(
        "q", [int(np.uint64(bits >> 64 * n & 2**64 - 1).view(np.int64)) for n in range(length)]
    )
