"""The verdict on problems with an objective. It says who proved the optima, who found the best
values, and who got there sooner.
"""

import math

import pandas as pd

from compare.analysis.findings import unconfirmed
from compare.analysis.groups import Group
from compare.analysis.quality import GapTo, gap
from compare.analysis.ranking import RankingRow
from compare.analysis.study import Study
from compare.report import speed
from compare.report.breakdowns import name_of
from compare.report.figures import GAP_TARGETS, interval, percent, value_text
from compare.report.names import Names
from compare.report.speed import Measure
from compare.text import plural, some
from compare.verify.status import Status


def sentences(study: Study, group: Group, names: Names) -> list[str]:
    said = []
    if group.has_one_puzzle:
        said.append(_single_problem(study, group, names))
    if len(group.trusted) > 1:
        said += _first_and_rival(group, speed.rival_of_the_first(study, group), names)
    elif group.trusted and not group.has_one_puzzle:
        (row,) = group.trusted
        said.append(f"{names.starred(group, row.solver)} proved {_share(row, row.answered)}.")
    if group.trusted and group.gap_to is not GapTo.REPORT:
        said += _against_the_known(study, group, names)
    return said


def _against_the_known(study: Study, group: Group, names: Names) -> list[str]:
    """How far the first solver is from the published values, if no other sentence says that."""
    if group.has_one_puzzle:
        return _against_the_known_value(study, group)
    first = group.trusted[0]
    if len(group.trusted) > 1 and _differ_in_gap(first, speed.rival_of_the_first(study, group)):
        return []
    mean = percent(first.scores.gap.value)
    target = GAP_TARGETS[group.gap_to]
    return [f"The mean gap to {target} was {mean} for {names.short(first.solver)}."]


def _against_the_known_value(study: Study, group: Group) -> list[str]:
    puzzle, best, known = group.solves[["puzzle", "best", "target"]].iloc[0]
    if best is None or any(each.solve["puzzle"] == puzzle for each in study.departures):
        return []
    target = GAP_TARGETS[group.gap_to]
    if not gap(best, known):
        return [f"{value_text(best)} is {target}."]
    return [f"The gap to {target}, {value_text(known)}, is {percent(gap(best, known))}."]


def _differ_in_gap(first: RankingRow, rival: RankingRow) -> bool:
    is_tie = first.result_key() == rival.result_key()
    return not is_tie and first.scores.gap.value != rival.scores.gap.value


def _single_problem(study: Study, group: Group, names: Names) -> str:
    solves = group.solves
    name = name_of(study, solves)
    best = solves["best"].iloc[0]
    proofs = solves[solves["answered"]]
    if len(proofs):
        claim = "there is no solution"
        if best is not None:
            proved = proofs["objective"][proofs["is_best"] > 0]
            claim = f"the optimum is {value_text(next(iter(proved), best))}"
        doubt = "unconfirmed" if unconfirmed(proofs).all() else "confirmed"
        return f"On {name}, {_who(proofs, names)} proved that {claim} ({doubt})."
    name += _faults_aside(solves)
    if best is None:
        return f"On {name}, no solver found a solution, or proved that there is none."
    finders = _who(solves[solves["is_best"] > 0], names)
    text = f"On {name}, the best value found is {value_text(best)}, by {finders}; "
    bound = solves["best_bound"].iloc[0]
    if group.gap_to is GapTo.OPTIMUM:
        return text + "no solver proved it optimal."
    if bound is None:
        return text + "it is not proved optimal, and no solver has a bound."
    distance = f"its gap to the best bound, {value_text(bound)}, is {percent(gap(best, bound))}"
    return text + f"it is not proved optimal, and {distance}."


def _who(solves: pd.DataFrame, names: Names) -> str:
    return some([names.short(solver) for solver in solves["solver"].unique()])


def _faults_aside(solves: pd.DataFrame) -> str:
    """A qualifying phrase if some solve was wrong or crashed. Such a solve gets no credit, even if
    it had found the best solution.
    """
    if solves["status"].isin([Status.WRONG, Status.ERROR]).any():
        return ", wrong answers and errors aside"
    return ""


def _share(row: RankingRow, count: int) -> str:
    """A text such as "3 of 5 solves", or "3 of 5 problems" if the solver had each only once."""
    return f"{count:,} of {plural(row.solves, 'problem' if row.solves == row.puzzles else 'solve')}"


def _first_and_rival(group: Group, rival: RankingRow, names: Names) -> list[str]:
    first = group.trusted[0]
    same_value = group.head_to_head.to_the_same_value(first.solver, rival.solver)
    if first.result_key() != rival.result_key():
        said = [_better_results(group, first, rival, names)]
        if _differ_in_gap(first, rival):
            said.append(_gaps(group, first, rival, names))
        elif same_value.puzzles:
            said.append(speed.compared(group, same_value, Measure.BEST_VALUE, names))
        # On a single solve each, the sentence on the problem has already said who did better.
        return said[1:] if first.solves == rival.solves == 1 else said

    proofs = group.head_to_head.between(first.solver, rival.solver)
    if proofs.puzzles:
        return [speed.lead_of_the_first(group, proofs, Measure.PROOF, names)]
    if same_value.puzzles:
        return [speed.lead_of_the_first(group, same_value, Measure.BEST_VALUE, names)]
    return [f"Nothing tells {names.short(first.solver)} and {names.short(rival.solver)} apart."]


def _better_results(group: Group, first: RankingRow, rival: RankingRow, names: Names) -> str:
    opening = f"{names.starred(group, first.solver)} ranks first: it"
    other = names.starred(group, rival.solver)
    if first.answered_share > rival.answered_share:
        return f"{opening} proved {_share(first, first.answered)}, and {other} {rival.answered:,}."
    best_values = _share(first, first.scores.best_values)
    text = f"{opening} had the best value on {best_values}"
    if group.gap_to is not GapTo.REPORT:  # "The best" could be taken for the published value.
        text = f"{opening} had this report's best value on {best_values}"
    return f"{text}, and {other} on {rival.scores.best_values:,}."


def _gaps(group: Group, first: RankingRow, rival: RankingRow, names: Names) -> str:
    target = "the best values" if group.gap_to is GapTo.REPORT else GAP_TARGETS[group.gap_to]
    text = f"The mean gap to {target} was {percent(first.scores.gap.value)} for "
    text += f"{names.short(first.solver)} and {percent(rival.scores.gap.value)} for "
    text += names.short(rival.solver)
    better, worse = sorted([first, rival], key=lambda row: row.scores.gap.value)
    difference = group.head_to_head.difference(worse.solver, better.solver, "gap")
    puzzles = min(first.puzzles, rival.puzzles)
    if math.isnan(difference.low):
        return f"{text}, but {speed.too_few(group, puzzles)}."
    if difference.low <= 0:
        return f"{text}, which is no clear difference."
    spread = interval(difference.low, difference.high, percent)
    return f"{text} (the difference has the {speed.grounds(group, spread, puzzles)})."


def open_problems(group: Group) -> str:
    """A warning on the problems that no solver proved. It is "" for a single problem, whose verdict
    already says so.
    """
    if group.has_one_puzzle or not group.has_open_problems:
        return ""
    solves = group.solves
    unproved = solves[~solves.groupby("puzzle")["answered"].transform("any")]
    count = unproved["puzzle"].nunique()
    unsolved = count - unproved["puzzle"][unproved["is_best"] > 0].nunique()
    text = f"There is no proof for {count:,} of the {group.virtual_best.puzzles:,} problems"
    text += _faults_aside(unproved)
    if unsolved:
        return f"{text}, and on {unsolved:,} nobody found a solution."
    return f"{text}, so the best values may not be optimal."
