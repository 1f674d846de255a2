"""Depth-first search: guess `x = v` and propagate, and on backtracking take `x != v` instead.

Optimisation is by branch and bound: after each solution, the search goes on with the objective held
below that solution's value.

With restarts, the search returns to the root at intervals, which are counted in failures and keep
growing. It keeps the variables' weights, and tries the best solution's values first. After a guess
fails, it guesses the same variable again (the last-conflict heuristic). When it counts solutions,
it stops restarting at the first one, so that none is found twice.
"""

from solvers.mac.domains import at_least, at_most, high, low, remove, within
from solvers.mac.native import entry, inlined
from solvers.mac.ordering import WDEG, first_values, next_choice, raise_weights
from solvers.mac.store import FIXED, GUESSED, Store, fixpoint, undo, wake, write

# These are the indexes into `Store.tally`, and TALLIES is their number.
GUESSES, FAILURES, FOUND, BOUND, TALLIES = range(5)
PAUSED, FINISHED, TRAIL_FULL = range(3)  # why `search` returns
START, DESCEND, BACKTRACK = range(3)  # the next step
# These are the fields of a guess in `Store.path`, and GUESS is their number. MARK is the top of the
# trail before the guess.
MARK, PLACE, LEAST, MOST, GUESS = range(5)


@inlined
def _guess(s: Store, place: int) -> None:
    x, at = s.choices[place], GUESS * s.depth
    least, most = first_values(s, x)
    s.path[at + MARK], s.path[at + PLACE] = s.trail_top, place
    s.path[at + LEAST], s.path[at + MOST] = least, most
    s.depth += 1
    s.node += 1
    s.tally[GUESSES] += 1
    within(s, x, least, most)
    if s.guesses_all:
        write(s, x + GUESSED, 1)
        wake(s, x, FIXED)


@inlined
def _backtrack(s: Store) -> bool:
    """Undo the last guess, and rule it out. Return False if its variable has no other value."""
    s.depth -= 1
    at = GUESS * s.depth
    undo(s, s.path[at + MARK])
    x, least, most = s.choices[s.path[at + PLACE]], s.path[at + LEAST], s.path[at + MOST]
    if least == low(s, x):
        return at_least(s, x, most + 1)
    return at_most(s, x, least - 1) if most == high(s, x) else remove(s, x, least)


@inlined
def _restart(s: Store) -> None:
    undo(s, s.path[MARK])
    s.depth = 0
    s.restart_interval += s.restart_interval // 2
    s.restart_at = s.tally[FAILURES] + s.restart_interval


@inlined
def _note_solution(s: Store) -> None:
    for place in range(s.choice_count):
        s.found[s.tally[FOUND] * s.choice_count + place] = low(s, s.declared[place])
    s.tally[FOUND] += 1
    if not s.objective:
        s.restart_at = 0
    # Drop the guesses of auxiliary variables, whose other values would repeat this solution.
    while s.depth and s.path[GUESS * (s.depth - 1) + PLACE] >= s.projected:
        s.depth -= 1


@entry
def search(s: Store, wanted: int, guesses: int, ceiling: int) -> int:
    """Search until `wanted` solutions are in `found`, or the count of guesses reaches `guesses`.

    Only solutions whose objective is at most `ceiling` count. A later call resumes the search.
    """
    # The ceiling may have come down during the pause, so propagate again before guessing.
    if s.step == DESCEND:
        s.step = START
    while s.tally[FOUND] < wanted and s.tally[GUESSES] < guesses:
        if s.trail_top > s.trail_limit:
            return TRAIL_FULL
        s.node += 1
        guessed = -1
        if s.step == DESCEND:
            guessed = next_choice(s)
            if guessed < 0:
                _note_solution(s)
                s.step = BACKTRACK
                continue
            _guess(s, guessed)
        elif s.step == BACKTRACK:
            if not s.depth:
                return FINISHED
            if s.depth > 1 and 0 < s.restart_at <= s.tally[FAILURES]:
                _restart(s)
            elif not _backtrack(s):
                continue
        s.step = BACKTRACK
        if s.objective and not at_most(s, s.objective, ceiling):
            s.tally[FAILURES] += 1
            continue
        failed = fixpoint(s)
        if failed:
            s.tally[FAILURES] += 1
            if s.order == WDEG:
                raise_weights(s, failed)
            if s.restart_interval and guessed >= 0:
                s.last_conflict = guessed
        else:
            s.step = DESCEND
            if guessed == s.last_conflict:
                s.last_conflict = -1
            if s.objective and not s.depth:  # at the root, the bound holds for the whole search
                s.tally[BOUND] = low(s, s.objective)
    return PAUSED
