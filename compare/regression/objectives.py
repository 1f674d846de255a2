"""On problems with an objective: whether the new version's solutions are as good as the old's."""

from math import comb, inf
from typing import Any

import pandas as pd

from compare.analysis import quality
from compare.regression import findings, ratios
from compare.regression.findings import Finding, name_of_puzzle
from compare.regression.pairing import dicts_of
from compare.regression.verdicts import FindingKind
from compare.verify.status import FOUND, Status
from solvers.problems.objective import Value, beats

# This maps a problem's `content` to the final cost of each of its solves. Less is better, and
# infinity stands for no solution.
Costs = dict[str, list[Value]]


def false_claims(label: str, old: pd.DataFrame, new: pd.DataFrame) -> list[Finding]:
    """The new version's optima and bounds that a solution of the old version refutes."""
    new, old = new[new["sense"] != ""], old[old["sense"] != ""]
    both = pd.concat([new, old], ignore_index=True)
    rows = dicts_of(both)
    refutations = quality.refutations(both.assign(puzzle=both["content"]))
    return [
        findings.RefutedByOldVersion(
            solver=label,
            puzzle=name_of_puzzle(rows[claim]),
            status=Status(rows[claim]["status"]),
            old_value=rows[witness]["objective"],
        )
        for claim, witness in refutations.to_numpy().tolist()
        if claim < len(new) <= witness
    ]


def worse_solutions(
    label: str, old: pd.DataFrame, new: pd.DataFrame, puzzles: pd.DataFrame
) -> list[Finding]:
    """Find where the new version ends at worse values. `puzzles` is the table of
    `pairing.by_puzzle`.
    """
    old_costs, new_costs = _costs(old), _costs(new)
    worse, better = _count_worse_and_better(old_costs, new_costs)
    chance = ratios.sign_test(worse, better)
    is_beyond_chance = chance <= ratios.BEYOND_CHANCE
    always_worse = _always_worse(old_costs, new_costs)

    if not always_worse and chance < ratios.SUSPICIOUS:
        kind = FindingKind.LOST if is_beyond_chance else FindingKind.CANNOT_TELL
        return [findings.WorseMoreOften(kind=kind, solver=label, worse=worse, better=better)]

    found: list[Finding] = []
    for row in dicts_of(puzzles.loc[list(always_worse)].reset_index()):
        if row["always_answered_old"]:
            # The old version settled this problem with a proof, so the problem is already reported
            # as a lost puzzle.
            continue
        content = row["content"]
        is_sure = is_beyond_chance or always_worse[content] <= 1 - ratios.CONFIDENCE
        finding = findings.WorseSolution(
            kind=FindingKind.LOST if is_sure else FindingKind.CANNOT_TELL,
            solver=label,
            puzzle=name_of_puzzle(row),
            failure=None if row["always_answered"] else Status(row["failure"]),
            sense=new["sense"][new["content"] == content].iloc[0],
            old_worst=max(old_costs[content]),
            new_best=min(new_costs[content]),
            tries=len(new_costs[content]),
        )
        found.append(finding)
    return found


def _costs(solves: pd.DataFrame) -> Costs:
    costs: Costs = {}
    is_left_out = solves["status"].isin([Status.WRONG, Status.UNSUPPORTED])
    solve: Any
    for solve in solves[(solves["sense"] != "") & ~is_left_out].sort_values("repeat").itertuples():
        has_value = solve.status in FOUND and solve.objective is not None
        cost = quality.cost(solve.objective, solve.sense) if has_value else inf
        costs.setdefault(solve.content, []).append(cost)
    return costs


def _count_worse_and_better(old: Costs, new: Costs) -> tuple[int, int]:
    """Count the solves in which the new version ended at a worse cost than the old one, and those
    in which it ended at a better cost.
    """
    worse = better = 0
    for content in old.keys() & new.keys():
        for was, now in zip(old[content], new[content], strict=False):
            worse += beats(was, now)
            better += beats(now, was)
    return worse, better


def _always_worse(old: Costs, new: Costs) -> dict[str, float]:
    """The problems on which the new version's best cost is worse than the old version's worst. Each
    maps to a bound on the probability that two identical versions would show this, by chance, on
    any of the shared problems.
    """
    shared = [content for content in new if content in old]
    chances = {}
    for content in shared:
        was, now = old[content], new[content]
        if beats(max(was), min(now)):
            chances[content] = len(shared) / comb(len(was) + len(now), len(now))
    return chances
