"""How good the solutions of problems with an objective are, and how soon they came.

`scored` adds these columns to the table of solves. "Best" always means the best in that table.

    best        The best objective value of the solve's problem, or None.
    is_best     The solve ended at that value, or proved that there is no solution.
    merit       Orders the solves of a problem. It is 2 for a proof, 1 for the best value, 1/2 for
                the second best and so on, and 0 without a solution.
    gap         The primal gap at the end of the solve: see `gap`.
    target      The value that the gap is to. It is the one that --known gives, unless there is none
                or a solve has beaten it. Then it is the best value.
    gap_to      Which of those the target is: see `GapTo`.
    best_bound  The problem's tightest dual bound, of a solver or of --known, that no solution
                refutes. It is None if there is none.
    bound_gap   The gap to that bound, or NaN without one. The gap to the optimum is no larger.
    integral    The primal integral, which is the mean of the gap over the time limit.
    xcsp3       The solve's points by the rules of the XCSP3 competition.

A *cost* is an objective value, negated if it is to be maximised, so that less is always better.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare.analysis.intervals import Values
from compare.verify.claims import BoundClaim, refuted_claims, stored_claim
from compare.verify.status import FOUND, Status
from solvers.problems.objective import Value, beats, sign_of

KIND = "optimisation"  # Problems with an objective are ranked apart, as a kind of their own.
COLUMNS = [
    "sense", "objective", "bound", "best", "is_best", "gap", "integral", "xcsp3", "best_s",
    "best_bound", "bound_gap", "target", "gap_to",
]  # fmt: skip

Curve = list[tuple[float, Value]]  # The times at which a value changed, each with the new value.


class GapTo(StrEnum):
    """What a gap is measured to. The values are those of the column `gap_to` in summary.csv."""

    OPTIMUM = "known optimum"
    BEST_KNOWN = "best known"  # a published solution, which may not be optimal
    REPORT = "best in report"
    MIXED = "mixed"  # The gap is a mean over problems, of which only some have a known value.

    @staticmethod
    def of_all(kinds: "set[GapTo]") -> "GapTo":
        """What a mean of gaps of these kinds is measured to."""
        if len(kinds) == 1:
            return GapTo(next(iter(kinds)))
        return GapTo.MIXED if GapTo.REPORT in kinds else GapTo.BEST_KNOWN


class KnownCosts(NamedTuple):
    """The published solution and bound of a problem, as costs."""

    solution: Value | None = None  # the cost of the best published solution
    dual_bound: Value | None = None  # the published bound, which no solution should beat

    @property
    def is_optimum(self) -> bool:
        return self.solution is not None and self.solution == self.dual_bound


class SolveScores(NamedTuple):
    """One solve's scores, which the docstring of this module defines."""

    best: Value | None
    best_bound: Value | None
    target: Value | None
    gap_to: GapTo
    is_best: bool
    merit: float
    gap: float
    bound_gap: float
    integral: float
    xcsp3: float


@dataclass
class BestKnown:
    """What all the solves of one problem have shown between them."""

    # The distinct costs of the problem's solutions, best first.
    costs: list[Value] = field(default_factory=list)
    dual_bound: Value | None = None  # This is the tightest unrefuted bound, as a cost.
    is_proved: bool = False
    target: Value | None = None  # the cost that gaps are measured to
    gap_to: GapTo = GapTo.REPORT


def ties(value: Value, other: Value) -> bool:
    return not (beats(value, other) or beats(other, value))


def cost(value: Value, sense: str) -> Value:
    """Turn an objective value into a cost, or a cost into an objective value. Integers are not made
    floats, because large ones would lose digits.
    """
    return sign_of(sense) * value


def gap(value: Value | None, best: Value | None) -> float:
    """The primal gap: the relative distance from a value to the best one, between 0 and 1."""
    if value is None or best is None:
        return 1.0
    if ties(value, best):
        return 0.0
    if value * best < 0:
        return 1.0
    return abs(best - value) / max(abs(best), abs(value))


def scored(
    solves: pd.DataFrame,
    improvements: pd.DataFrame,
    limit: float,
    published: Mapping[int, KnownCosts],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The solves with their scores, and a table of the moments at which their gaps dropped.

    That table has the solve's `row`, the `time_s`, and the size of the `drop`.
    """
    optimising = solves[solves["sense"] != ""]
    by_puzzle: dict[int, list[Any]] = {}
    solve: Any
    for solve in optimising.itertuples():
        by_puzzle.setdefault(solve.puzzle, []).append(solve)
    known = {
        puzzle: _best_known(own, published.get(puzzle, KnownCosts()))
        for puzzle, own in by_puzzle.items()
    }
    values = curves(improvements, "objective")

    scores = []
    drops = []
    for solve in optimising.itertuples():
        gaps = _gap_curve(solve, values.get(solve.Index, []), known[solve.puzzle])
        scores.append(_scores(solve, gaps, known[solve.puzzle], limit))
        drops += [(solve.Index, min(time_s, limit), drop) for time_s, drop in _drops(gaps)]

    # The objective values stay Python's objects, so that large integers remain exact.
    objects = ("best", "best_bound", "target", "gap_to")
    floats = [name for name in SolveScores._fields if name not in objects]
    table = pd.DataFrame(scores, optimising.index, list(SolveScores._fields), object)
    solves = solves.assign(**table.astype(dict.fromkeys(floats, float)).reindex(solves.index))
    solves["merit"] = solves["merit"].fillna(solves["answered"].astype(float))
    solves.loc[optimising.index, "kind"] = KIND
    return solves, pd.DataFrame(drops, columns=["row", "time_s", "drop"])


def _has_value(solve: Any) -> bool:
    return solve.status in FOUND and not pd.isna(solve.objective)


def _best_known(solves: list[Any], published: KnownCosts) -> BestKnown:
    known = BestKnown(is_proved=any(solve.answered for solve in solves))
    for each in sorted(cost(solve.objective, solve.sense) for solve in solves if _has_value(solve)):
        if not known.costs or beats(known.costs[-1], each):
            known.costs.append(each)

    known.target = min(known.costs, default=None)
    # The published value becomes the target only if it beats the best value found. In a tie the
    # value found stays the target, so that its gap is exactly 0.
    if published.solution is not None:
        if known.target is None or beats(published.solution, known.target):
            known.target = published.solution
        if ties(known.target, published.solution):
            known.gap_to = GapTo.OPTIMUM if published.is_optimum else GapTo.BEST_KNOWN

    bounds = [] if published.dual_bound is None else [published.dual_bound]
    for solve in solves:
        claimed = solve.objective if solve.status == Status.SOLVED else solve.bound
        if claimed is not None and solve.status != Status.WRONG:
            bounds.append(cost(claimed, solve.sense))
    if known.target is not None:
        bounds = [bound for bound in bounds if not beats(known.target, bound)]
    known.dual_bound = max(bounds, default=None)
    return known


def _place(solve: Any, known: BestKnown) -> int:
    """How many different values of its problem are better than the one that a solve ended at."""
    return bisect_right(known.costs, cost(solve.objective, solve.sense)) - 1


def _gap_curve(solve: Any, values: Curve, known: BestKnown) -> Curve:
    """A solve's gap over time. Before the curve's first point, the gap is 1."""
    if known.target is None:
        # No solution is known, so an answer is a proof that there is none.
        return [(solve.wall_s, 0.0)] if solve.answered else []
    if _has_value(solve):
        target = cost(known.target, solve.sense)
        # Values that tie are replaced by the same one, so that their gaps are exactly equal.
        final = cost(known.costs[_place(solve, known)], solve.sense)
        incumbents = incumbent_curve(solve._replace(objective=final), values)
        return [(time_s, gap(value, target)) for time_s, value in incumbents]
    return []


def _drops(gaps: Curve) -> Curve:
    """For each time in a curve of gaps, the amount by which the gap fell at that time."""
    drops = []
    before = 1.0
    for time_s, now in gaps:
        drops.append((time_s, before - now))
        before = now
    return drops


def _scores(solve: Any, gaps: Curve, known: BestKnown, limit: float) -> SolveScores:
    final_gap = gaps[-1][1] if gaps else 1.0
    integral = 1.0
    for time_s, drop in _drops(gaps):
        integral -= drop * max(0, 1 - time_s / limit)

    if _has_value(solve):
        value = solve.objective
        is_best = _place(solve, known) == 0
        merit = 1 / (1 + _place(solve, known))
    else:
        value = None
        is_best = solve.answered and not known.costs
        merit = 0

    best_bound = None if known.dual_bound is None else cost(known.dual_bound, solve.sense)
    # If a solver has a proof and the target is the best value found, then the target is the
    # optimum, and the gap to the bound equals the final gap.
    if known.is_proved and known.gap_to is GapTo.REPORT:
        bound_gap = final_gap
    elif best_bound is None:
        bound_gap = np.nan
    else:
        bound_gap = gap(value, best_bound)

    return SolveScores(
        best=cost(known.costs[0], solve.sense) if known.costs else None,
        best_bound=best_bound,
        target=None if known.target is None else cost(known.target, solve.sense),
        gap_to=known.gap_to,
        is_best=is_best,
        merit=2 if solve.answered else merit,
        gap=final_gap,
        bound_gap=bound_gap,
        integral=integral,
        xcsp3=_xcsp3_points(solve.answered, is_best, known.is_proved),
    )


def _xcsp3_points(has_proof: bool, is_best: bool, anyone_has_proof: bool) -> float:
    if has_proof:
        return 1
    if not is_best:
        return 0
    return 0.5 if anyone_has_proof else 1


def curves(improvements: pd.DataFrame, column: str) -> dict[int, Curve]:
    """The curve of each solve's `objective` or `bound`, by the solve's row."""
    found: dict[int, Curve] = {}
    for row, time_s, value in improvements[["row", "time_s", column]].itertuples(index=False):
        if value is not None:
            found.setdefault(row, []).append((time_s, value))
    return found


def incumbent_curve(solve: Any, values: Curve) -> Curve:
    """The best objective value over time, for a solve that found a solution. The curve ends at the
    solve's final, verified value.
    """
    final_cost = cost(solve.objective, solve.sense)
    reached_s = solve.wall_s if pd.isna(solve.best_s) else solve.best_s
    earlier = [
        (time_s, value)
        for time_s, value in values
        if time_s <= reached_s and beats(final_cost, cost(value, solve.sense))
    ]
    return [*earlier, (reached_s, solve.objective)]


def mean_gap(gap_drops: pd.DataFrame, rows: "pd.Index[int]", times: Values) -> Values:
    """The mean gap of the solves in these rows, at each of the times."""
    own = gap_drops[gap_drops["row"].isin(rows)].sort_values("time_s")
    dropped = np.concatenate([[0], own["drop"].to_numpy(float).cumsum()])
    drops_so_far = np.searchsorted(own["time_s"].to_numpy(float), times, side="right")
    gaps: Values = (1 - dropped[drops_so_far] / len(rows)).round(12).clip(min=0)
    return gaps


def refutations(solves: pd.DataFrame) -> pd.DataFrame:
    """Find the claims that another solve's solution refutes. The table has the row of each such
    `claim`, and the row of the solve that is its `witness`.

    Each run has already been checked on its own, one model at a time. So what is found here lies
    between formulations, or between runs.
    """
    claims: dict[int, dict[int, BoundClaim]] = defaultdict(dict)  # By puzzle, and then by row.
    costs: dict[int, dict[int, Value]] = defaultdict(dict)
    comparable = (solves["sense"] != "") | (solves["formulation"] != "")
    columns = ["puzzle", "status", "sense", "objective", "bound"]
    for row, puzzle, status, sense, objective, bound in solves[columns][comparable].itertuples():
        claim = stored_claim(status, sense, objective, bound)
        if claim is not None:
            claims[puzzle][row] = claim
        if status in FOUND:
            costs[puzzle][row] = inf if objective is None else cost(objective, sense)
    pairs = [pair for puzzle in claims for pair in refuted_claims(claims[puzzle], costs[puzzle])]
    return pd.DataFrame(sorted(pairs), columns=["claim", "witness"], dtype=int)
