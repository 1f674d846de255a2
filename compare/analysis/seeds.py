"""What a solver's seed changes, told apart from timing noise.

Two solves differ in time even if they do the very same work. So a difference is put down to the
seed only where something else shows it: what the solver counted, what it found, or repeats.
"""

from collections import defaultdict
from enum import Enum
from typing import NamedTuple

import pandas as pd

from compare.analysis import quality
from compare.analysis.pairs import SMALLEST_CLEAR_ACROSS_RUNS
from solvers.problems.objective import Value
from solvers.worker.progress import FLOOD

FEWEST_REPEATS = 3  # of each seed, for times alone to show its effect
FAR_FROM_LIMIT = 0.2  # noise does not turn an answer within this share of the limit into a timeout


class Effect(Enum):
    CHANGED = "changed"
    NONE = "none"
    UNKNOWN = "unknown"


class SeededSolve(NamedTuple):
    time_s: float
    finished: bool  # it ended by itself, so the clock had no say in what it did
    result: tuple[str, str]  # its status and its answer
    work: tuple[int | None, str]  # its guesses and its other counters
    values: list[Value]  # of its first solutions, in order


def effects(solves: pd.DataFrame, improvements: pd.DataFrame, limit: float) -> dict[int, Effect]:
    """For each puzzle of one solver's solves, what the seed did."""
    steps = quality.curves(improvements[improvements["row"].isin(solves.index)], "objective")
    cases: dict[tuple[int, int], dict[int, list[SeededSolve]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for index, row in zip(solves.index, solves.to_dict("records"), strict=True):
        stopped = row["timed"] and not row["answered"]
        guesses = None if pd.isna(row["guesses"]) else row["guesses"]
        solve = SeededSolve(
            time_s=row["wall_s"],
            finished=not stopped and row["status"] not in ("error", "memory", "unsupported"),
            result=(row["status"], row["answer"]),
            work=(guesses, row["counters"]),
            values=[value for _, value in steps.get(index, [])[:FLOOD]],
        )
        cases[row["puzzle"], row["case"]][row["seed"]].append(solve)

    by_shuffle: dict[int, set[Effect]] = defaultdict(set)
    for (puzzle, _), by_seed in cases.items():
        by_shuffle[puzzle].add(_effect(list(by_seed.values()), limit))
    precedence = [Effect.CHANGED, Effect.UNKNOWN, Effect.NONE]
    return {puzzle: min(found, key=precedence.index) for puzzle, found in by_shuffle.items()}


def _effect(seeds: list[list[SeededSolve]], limit: float) -> Effect:
    """`seeds` has the repeats of each seed on one puzzle."""
    if len(seeds) < 2:
        return Effect.UNKNOWN
    solves = [solve for repeats in seeds for solve in repeats]
    # If repeats of one seed search differently, as with threads, then counts show nothing.
    if not any(_searches_differ(repeats, limit) for repeats in seeds):
        if _searches_differ(solves, limit):
            return Effect.CHANGED
        if all(solve.finished and solve.work != (None, "") for solve in solves):
            return Effect.NONE
    if min(map(len, seeds)) >= FEWEST_REPEATS:
        slowest = max(min(solve.time_s for solve in repeats) for repeats in seeds)
        fastest = min(max(solve.time_s for solve in repeats) for repeats in seeds)
        if slowest > SMALLEST_CLEAR_ACROSS_RUNS * fastest:
            return Effect.CHANGED
    return Effect.UNKNOWN


def _searches_differ(solves: list[SeededSolve], limit: float) -> bool:
    finished = [solve for solve in solves if solve.finished]
    if len({(solve.result, solve.work) for solve in finished}) > 1:
        return True
    # A search that was stopped is the same as another if it has gone a part of the same way.
    longest = max((solve.values for solve in solves), key=len)
    if any(solve.values != longest[: len(solve.values)] for solve in solves):
        return True
    some_quick = any(solve.time_s < FAR_FROM_LIMIT * limit for solve in finished)
    return some_quick and len(finished) < len(solves)
