"""The solver's memory, with the trail that undoes changes and the queue of propagators.

Everything lives in one array of integers, `cells`. A variable is the index of its first cell, and
so is a propagator, whose arguments start there:

    a variable x     LOW HIGH ... then a bit for each value, unless it is wide
    a propagator p   ... CODE QUEUED RETIRED | p: its arguments

A domain is *narrow* if it has those bits, and *wide* if it is so large that only its bounds are
kept. A variable is *fixed* when it has one value left, and *open* until then.

Guessing copies nothing. `write` notes a cell's old value on the trail, and `undo` puts it back.
"""

from solvers.mac.native import Ints, Struct, compiled, inlined, run

# These are the offsets of a variable's cells from its first.
LOW, HIGH = 0, 1
NARROW = 2  # 1 if the domain has a bit for each value, and so can have holes
ORIGIN = 3  # the value v has bit v % 64 of cell ORIGIN + v // 64
# This is 1 once the search has assigned the variable. Only plain backtracking and forward checking
# use it.
GUESSED = 4
WEIGHT = 5  # The variable's weight for dom/wdeg grows when one of its constraints fails.
FAVOURITE = 6  # the value to try first
# Four cells say where the variable's watchers start for each event, and where they all end.
WATCHERS = 7
BITS = 11

# The events that wake a propagator: a variable is fixed, a bound moves, or any value is removed.
# Each is a special case of those after it, so it wakes their watchers too.
FIXED, BOUNDS, DOMAIN = 0, 1, 2

# These are the offsets of a propagator's own cells, which come before its arguments.
RETIRED = -1  # 1 while the propagator's constraint is sure to hold
QUEUED = -2
CODE = -3  # the compiled function to run
COST = -4  # which queue the propagator waits in; cheaper propagators run first
IDEMPOTENT = -5  # 1 if a second run would remove nothing, so that it need not wake itself
SCOPE = -6  # the index of the list of the model's variables in the propagator's constraint
HEADER = 6

CHEAP, MEDIUM, COSTLY = 0, 1, 2
COSTS = 3


class Store(Struct):
    """The whole state of one search. Compiled functions take it as their first argument, `s`."""

    cells: Ints
    scratch: Ints  # working memory for the propagator that is running

    trail: Ints  # pairs of a cell and its old value
    trail_top: int
    # Once the trail's top is past this, the changes of one more search node might not fit.
    trail_limit: int
    saved_at: Ints  # for each cell, the search node at which it last went on the trail
    node: int

    queue: Ints  # a ring buffer for each cost
    ring: int  # the size of each buffer, a power of 2
    heads: Ints
    tails: Ints

    # The remaining fields are the state of the search in search.py.
    choices: Ints  # the variables to guess
    # The first `projected` choices tell solutions apart. The rest are auxiliary variables.
    projected: int
    choice_count: int  # the length of `choices`
    # This is the index of a cell that counts the leading `choices` that need no guess.
    first_open: int
    declared: Ints  # the variables of `choices`, in the order in which a solution lists them
    objective: int  # the variable to minimise
    guesses_all: int  # 1 if a variable with one value left must still be guessed
    order: int
    restart_at: int  # the count of failures at which to restart next, or 0 for never
    restart_interval: int  # the number of failures between restarts
    # This is the place in `choices` of the last variable whose guess failed in propagation, or -1.
    last_conflict: int
    step: int  # what the search does next: START, DESCEND or BACKTRACK
    depth: int
    path: Ints  # the guesses in force
    found: Ints  # solutions, for Python to collect
    tally: Ints  # the counters of guesses, failures and solutions, and the objective's bound


@inlined
def write(s: Store, cell: int, value: int) -> None:
    """Set a cell, and save its old value on the trail, at most once for each search node."""
    top = s.trail_top
    s.trail[top], s.trail[top + 1] = cell, s.cells[cell]
    # The entry is kept only if the cell has not been saved at this node. Multiplying is quicker
    # than an `if`.
    s.trail_top = top + 2 * (s.saved_at[cell] != s.node)
    s.saved_at[cell] = s.node
    s.cells[cell] = value


@inlined
def undo(s: Store, mark: int) -> None:
    """Restore the cells that have been written since the trail's top was at `mark`."""
    cells, trail, top = s.cells, s.trail, s.trail_top
    while top > mark:
        top -= 2
        cells[trail[top]] = trail[top + 1]
    s.trail_top = mark


@inlined
def retire(s: Store, p: int) -> bool:
    """Put a propagator to sleep until the search backtracks, since its constraint is entailed."""
    write(s, p + RETIRED, 1)
    return True


@compiled
def wake(s: Store, x: int, event: int) -> None:
    """Queue the propagators that watch a variable for this event."""
    cells = s.cells
    for watcher in range(cells[x + WATCHERS + event], cells[x + WATCHERS + 3]):
        p = cells[watcher]
        if not cells[p + QUEUED] | cells[p + RETIRED]:
            cells[p + QUEUED] = 1
            cost = cells[p + COST]
            s.queue[cost * s.ring + (s.tails[cost] & s.ring - 1)] = p
            s.tails[cost] += 1


@inlined
def _next_in_queue(s: Store) -> int:
    """Take the cheapest queued propagator, or 0 if there is none."""
    for cost in range(COSTS):
        head = s.heads[cost]
        if head < s.tails[cost]:
            s.heads[cost] = head + 1
            return int(s.queue[cost * s.ring + (head & s.ring - 1)])
    return 0


@inlined
def fixpoint(s: Store) -> int:
    """Run propagators until the queue is empty. Returns the one that failed, or else 0."""
    cells, failed = s.cells, 0
    while True:
        p = _next_in_queue(s)
        if not p:
            return failed
        if failed or cells[p + RETIRED]:
            cells[p + QUEUED] = 0
            continue
        idempotent = cells[p + IDEMPOTENT]
        # An idempotent propagator stays marked as queued while it runs, so it cannot wake itself.
        cells[p + QUEUED] = idempotent
        if not run(cells[p + CODE], s, p):
            failed = p
        if idempotent:
            cells[p + QUEUED] = 0
