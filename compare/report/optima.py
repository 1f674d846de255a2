"""The verdict on problems with an objective. It says who proved the optima, who found the best
values, and who reached the same value sooner.
"""

import math

import pandas as pd

from compare.analysis.findings import unconfirmed
from compare.analysis.groups import Group
from compare.analysis.intervals import Estimate
from compare.analysis.quality import gap
from compare.analysis.ranking import RankingRow
from compare.analysis.study import Study
from compare.report.caveats import Footnotes
from compare.report.figures import basis, interval, percent, times, value_text
from compare.report.sheets import name_of
from compare.text import listing, plural, some
from compare.verify.status import Status

MAX_NAMED = 4  # A sentence names at most this many solvers.


def sentences(study: Study, group: Group, notes: Footnotes) -> list[str]:
    if group.has_one_puzzle:
        said = [_single_problem(study, group)]
    else:
        said = [_proofs(group), _unproved(group)]
    if len(group.trusted) > 1:
        first, second = group.trusted[:2]
        said.append(_gaps(group, first, second, notes))
        said.append(_sooner(group, first.solver, second.solver))
    return [sentence for sentence in said if sentence]


def _single_problem(study: Study, group: Group) -> str:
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
        return f"On {name}, {some(list(proofs['solver'].unique()))} proved that {claim} ({doubt})."
    name += _faults_aside(solves)
    if best is None:
        return f"On {name}, no solver found a solution, or proved that there is none."
    finders = some(list(solves["solver"][solves["is_best"] > 0].unique()))
    text = f"On {name}, the best value found is {value_text(best)}, by {finders}; "
    bound = solves["best_bound"].iloc[0]
    if bound is None:
        return text + "it is not proved optimal, and no solver has a bound."
    distance = f"its gap to the best bound, {value_text(bound)}, is {percent(gap(best, bound))}"
    return text + f"it is not proved optimal, and {distance}."


def _faults_aside(solves: pd.DataFrame) -> str:
    """A qualifying phrase if some solve was wrong or crashed. Such a solve gets no credit, even if
    it had found the best solution.
    """
    if solves["status"].isin([Status.WRONG, Status.ERROR]).any():
        return ", wrong answers and errors aside"
    return ""


def _proofs(group: Group) -> str:
    problems = group.virtual_best.puzzles
    named = sorted(group.ranking, key=lambda row: -row.answered)[:MAX_NAMED]
    clauses: list[str] = []
    for row in named:
        own = group.by_solver[row.solver]
        count = f"{row.answered:,}" if row.answered else "none"
        if row.solves != problems:
            count += f" of {plural(row.solves, 'attempt')}"
        doubted = int((unconfirmed(own) & own["answered"]).sum())
        if doubted:
            count += f" ({doubted:,} unconfirmed)"
        clauses.append(f"{row.solver} {count}" if clauses else f"{row.solver} proved {count}")
    unnamed = len(group.ranking) - len(named)
    if unnamed:
        clauses.append(f"{plural(unnamed, 'other')} {'no more' if named[-1].answered else 'none'}")
    return f"Of {plural(problems, 'problem')} with an objective, {listing(clauses)}."


def _unproved(group: Group) -> str:
    """Who had the best values on the problems that nobody proved."""
    solves = group.solves
    unproved = solves[~solves.groupby("puzzle")["answered"].transform("any")]
    if unproved.empty:
        return ""
    best = unproved[unproved["is_best"] > 0]
    clauses = [] if best.empty else [_best_values(group, best)]
    count = unproved["puzzle"].nunique()
    unsolved = count - best["puzzle"].nunique()
    if unsolved:
        clauses.append(f"on {unsolved:,} nobody found a solution")
    return f"Of the {count:,} that nobody proved{_faults_aside(unproved)}, {'; '.join(clauses)}."


def _best_values(group: Group, best: pd.DataFrame) -> str:
    counts = best.groupby("solver")["puzzle"].nunique().sort_values(ascending=False, kind="stable")
    what = "had the best value" if len(group.solvers) > 1 else "found a solution"
    clauses: list[str] = []
    for solver, count in counts[:MAX_NAMED].items():
        clauses.append(f"{solver} on {count:,}" if clauses else f"{solver} {what} on {count:,}")
    tied = int((best.groupby("puzzle")["solver"].nunique() > 1).sum())
    return f"{listing(clauses)} ({tied:,} tied)" if tied else listing(clauses)


def _gaps(group: Group, first: RankingRow, second: RankingRow, notes: Footnotes) -> str:
    """The mean gaps of the first two solvers."""
    one = notes.name(group, first.solver)
    other = notes.name(group, second.solver)
    own_gap = first.scores.gap
    other_gap = second.scores.gap
    if own_gap.value == other_gap.value == 0:
        if first.answered * second.solves == second.answered * first.solves:
            return f"{one} ranks first on time alone: the results of {other} are as good."
        return f"{one} ranks first, though {other} found values as good."
    link = "but with" if own_gap.value > other_gap.value else "with"
    text = f"{one} ranks first, {link} a mean gap of {_gap_text(own_gap)} from the best values, "
    text += f"against {_gap_text(other_gap)} for {other}"
    difference = group.head_to_head.difference(first.solver, second.solver, "gap")
    if math.isnan(difference.low):
        text += "; too few to tell"
    elif difference.low <= 0 <= difference.high:
        text += "; the difference is not clear"
    return f"{text}."


def _gap_text(mean_gap: Estimate) -> str:
    spread = interval(mean_gap.low, mean_gap.high, percent)
    if spread and mean_gap.value > 0:
        return f"{percent(mean_gap.value)} (95% interval {spread})"
    return percent(mean_gap.value)


def _sooner(group: Group, first: str, second: str) -> str:
    speedup = group.head_to_head.to_the_same_value(first, second)
    if not speedup.puzzles:
        return ""
    if speedup.ratio < 1:
        speedup = group.head_to_head.to_the_same_value(second, first)
    ratio = times(speedup.ratio)
    if speedup.beyond_noise:
        claim = f"{speedup.solver} got there {ratio} as soon as {speedup.rival}"
    else:
        claim = f"neither was clearly sooner: {speedup.solver} measured {ratio} as soon"
    return f"Where both ended at the same value, {claim} ({basis(group, speedup)})."
