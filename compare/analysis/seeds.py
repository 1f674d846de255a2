"""Whether a solver's seed changes its search, or its times differ only by noise.

Two solves differ in time even if they do the very same work. So a difference is put down to the
seed only if there is further evidence: the solver's counters differ, its solutions differ, or the
difference shows in every repeat.
"""

from collections import defaultdict
from enum import Enum
from typing import Any, NamedTuple

import pandas as pd

from compare.analysis import quality
from compare.analysis.pairs import SMALLEST_CLEAR_ACROSS_RUNS
from compare.verify.status import Status
from solvers.problems.objective import Value
from solvers.worker.thinning import FLOOD

FEWEST_REPEATS = 3  # With this many repeats of each seed, times alone can show the seed's effect.
# If one solve ends within this share of the time limit and another times out, the difference is too
# large to be timing noise.
FAR_FROM_LIMIT = 0.2
_ABORTED = (Status.ERROR, Status.MEMORY, Status.UNSUPPORTED)


class Effect(Enum):
    """Whether the seed changed a solver's search on one puzzle."""

    CHANGED = "changed"
    NONE = "none"
    UNKNOWN = "unknown"


class SeededSolve(NamedTuple):
    """The facts about a solve that can show whether two solves searched differently."""

    time_s: float
    finished: bool  # The solve ended by itself, so its search did not depend on the clock.
    reached_limit: bool
    status: str
    answer: str
    guesses: int | None
    counters: str
    values: list[Value]  # The objective values of its first solutions, in order.

    @property
    def counted_its_work(self) -> bool:
        return self.guesses is not None or self.counters != ""


def effects(solves: pd.DataFrame, improvements: pd.DataFrame, limit: float) -> dict[int, Effect]:
    """What the seed did on each puzzle. The solves are those of one solver."""
    curves = quality.curves(improvements[improvements["row"].isin(solves.index)], "objective")
    by_case: dict[tuple[int, int], dict[int, list[SeededSolve]]] = defaultdict(dict)
    for index, row in zip(solves.index, solves.to_dict("records"), strict=True):
        by_seed = by_case[row["puzzle"], row["case"]]
        by_seed.setdefault(row["seed"], []).append(_seeded_solve(row, curves.get(index, [])))

    # The shuffles of a puzzle may show different effects. The seed counts as having changed the
    # search if it did so on any of them.
    by_puzzle: dict[int, set[Effect]] = defaultdict(set)
    for (puzzle, _), by_seed in by_case.items():
        by_puzzle[puzzle].add(_effect(list(by_seed.values()), limit))
    precedence = [Effect.CHANGED, Effect.UNKNOWN, Effect.NONE]
    return {puzzle: min(found, key=precedence.index) for puzzle, found in by_puzzle.items()}


def _seeded_solve(row: Any, curve: quality.Curve) -> SeededSolve:
    reached_limit = row["timed"] and not row["answered"]
    return SeededSolve(
        time_s=row["wall_s"],
        finished=not reached_limit and row["status"] not in _ABORTED,
        reached_limit=reached_limit,
        status=row["status"],
        answer=row["answer"],
        guesses=None if pd.isna(row["guesses"]) else row["guesses"],
        counters=row["counters"],
        # Only the first FLOOD solutions are compared, because which later ones a worker reports
        # depends on timing.
        values=[value for _, value in curve[:FLOOD]],
    )


def _effect(seeds: list[list[SeededSolve]], limit: float) -> Effect:
    """The effect of the seed on one case. `seeds` has a list of repeats for each seed."""
    if len(seeds) < 2:
        return Effect.UNKNOWN
    solves = [solve for repeats in seeds for solve in repeats]
    # If even the repeats of one seed search differently, as they may with threads, then a
    # difference between the searches of two seeds cannot be put down to the seed.
    if not any(_searches_differ(repeats, limit) for repeats in seeds):
        if _searches_differ(solves, limit):
            return Effect.CHANGED
        if all(solve.finished and solve.counted_its_work for solve in solves):
            return Effect.NONE
    if min(map(len, seeds)) >= FEWEST_REPEATS:
        # Every repeat of one seed must be clearly slower than every repeat of another.
        slowest = max(min(solve.time_s for solve in repeats) for repeats in seeds)
        fastest = min(max(solve.time_s for solve in repeats) for repeats in seeds)
        if slowest > SMALLEST_CLEAR_ACROSS_RUNS * fastest:
            return Effect.CHANGED
    return Effect.UNKNOWN


def _searches_differ(solves: list[SeededSolve], limit: float) -> bool:
    finished = [solve for solve in solves if solve.finished]
    if len({(solve.status, solve.answer, solve.guesses, solve.counters) for solve in finished}) > 1:
        return True
    # A search that was stopped early matches a longer one if the longer one begins with the same
    # solutions.
    longest = max((solve.values for solve in solves), key=len)
    if any(solve.values != longest[: len(solve.values)] for solve in solves):
        return True
    some_quick = any(solve.time_s < FAR_FROM_LIMIT * limit for solve in finished)
    return some_quick and any(solve.reached_limit for solve in solves)
