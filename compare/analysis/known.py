"""The published values of a study's problems, and the solves that beat or contradict them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import pandas as pd

from compare.analysis.findings import unconfirmed
from compare.analysis.quality import KnownCosts, cost
from compare.analysis.solves import rows_of
from compare.runs.known import Case, Match, matches
from compare.runs.record import Record
from compare.verify.claims import stored_claim
from compare.verify.status import FOUND
from solvers.problems.objective import beats


@dataclass
class Known:
    """What the files of `--known` say about a study. Problems are identified by their `puzzle`
    number.
    """

    files: list[str] = field(default_factory=list)
    costs: dict[int, KnownCosts] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)  # what the file calls each problem
    unmatched: list[str] = field(default_factory=list)  # the names that fit no problem
    # The problems for which two runs have stored different values. Those of the first run count.
    disputed: set[int] = field(default_factory=set)


class Surprise(IntEnum):
    """How a solve departs from what is published. The most serious has the lowest number."""

    BEATS_THE_BOUND = 0  # The solve has a solution that the published bound rules out.
    DENIES_THE_SOLUTION = 1  # The solve's proof or bound rules out the published solution.
    NEW_BEST = 2  # The solve beats the best known solution, but not the known bound.


class Departure(NamedTuple):
    """A solve that departs from the published values of its problem."""

    surprise: Surprise
    solve: dict[str, Any]

    @property
    def is_contradiction(self) -> bool:
        return self.surprise is not Surprise.NEW_BEST


def cases_of(record: Record) -> list[Case]:
    columns = record.puzzles[["set", "index", "id", "formulation", "sense"]]
    return [Case(*row) for row in columns.itertuples(index=False)]


def known_of(records: Iterable[Record], solves: pd.DataFrame) -> Known:
    """Match the published values that each run has stored to that run's problems. `solves` has the
    runs' rows one after another.
    """
    known = Known()
    names: list[str] = []
    matched = set()
    end = 0
    for record in records:
        start, end = end, end + len(record.results)
        published = record.manifest.known
        if published is None:
            continue
        if published.file not in known.files:
            known.files.append(published.file)
        names += [value.name for value in published.values]
        puzzle_of_case = dict(zip(record.cases, solves["puzzle"].iloc[start:end], strict=True))
        for match in matches(published, cases_of(record)):
            matched.add(match.value.name)
            # A partial run may not have reached a case yet.
            for puzzle in {puzzle_of_case[case] for case in match.cases if case in puzzle_of_case}:
                _add(known, puzzle, match)
    known.unmatched = [name for name in dict.fromkeys(names) if name not in matched]
    return known


def _add(known: Known, puzzle: int, match: Match) -> None:
    known.names.setdefault(puzzle, match.value.name)
    if match.value.bounds == (None, None):
        return
    lower, upper = (None if end is None else cost(end, match.sense) for end in match.value.bounds)
    if match.sense == "maximize":
        costs = KnownCosts(solution=lower, dual_bound=upper)
    else:
        costs = KnownCosts(solution=upper, dual_bound=lower)
    if known.costs.setdefault(puzzle, costs) != costs:
        known.disputed.add(puzzle)


def departures(solves: pd.DataFrame, known: Known) -> list[Departure]:
    """Find the solves that beat or contradict the published values. Only the most serious departure
    on each problem is listed, and the list starts with the most serious.
    """
    if not known.costs:
        return []
    named = solves[solves["puzzle"].isin(known.costs) & (solves["sense"] != "")]
    # If several solves depart in the same way, this order decides which is shown. A better value
    # comes first, then a proof, and then a confirmed claim.
    named = named.assign(is_doubted=unconfirmed(named))
    order = ["case", "gap", "answered", "is_doubted"]
    found = []
    for solve in rows_of(named.sort_values(order, ascending=[True, True, False, True])):
        surprise = _surprise(solve, known.costs[solve["puzzle"]])
        if surprise is not None:
            found.append(Departure(surprise, solve))
    by_puzzle: dict[int, Departure] = {}
    for departure in sorted(found, key=lambda each: each.surprise):
        by_puzzle.setdefault(departure.solve["puzzle"], departure)
    return list(by_puzzle.values())


def _surprise(solve: dict[str, Any], known: KnownCosts) -> Surprise | None:
    value, bound = (None if pd.isna(solve[key]) else solve[key] for key in ("objective", "bound"))
    if solve["status"] in FOUND and value is not None:
        reached = cost(value, solve["sense"])
        if known.dual_bound is not None and beats(reached, known.dual_bound):
            return Surprise.BEATS_THE_BOUND
        if known.solution is not None and beats(reached, known.solution):
            return Surprise.NEW_BEST
    claim = stored_claim(solve["status"], solve["sense"], value, bound)
    if claim is not None and known.solution is not None and claim.is_refuted_by(known.solution):
        return Surprise.DENIES_THE_SOLUTION
    return None
