"""Sentences on speed: how the first of a ranking compares with its rival, and how sure that is."""

from enum import StrEnum

from compare.analysis.groups import Group
from compare.analysis.intervals import MIN_UNITS
from compare.analysis.pairs import Certainty, Speedup
from compare.analysis.ranking import RankingRow, TimeStatistic
from compare.analysis.study import Study
from compare.report.breakdowns import name_of
from compare.report.figures import interval
from compare.report.names import Names
from compare.text import duration, plural, significant, some


class Measure(StrEnum):
    """Which time two solvers are compared on. The value is the phrase that reports it."""

    ANSWER = "was {} times as fast as"
    PROOF = "reached the proof {} times sooner than"
    BEST_VALUE = "reached the same value {} times sooner than"


def rival_of_the_first(study: Study, group: Group) -> RankingRow:
    """The solver with which a ranking's first is compared. That is the solver of --versus, or else
    the second.
    """
    _, *others = group.trusted
    return next((row for row in others if row.solver == study.versus), others[0])


def sentences(study: Study, group: Group, names: Names) -> list[str]:
    """The verdict on the speeds in one ranking of problems without an objective."""
    if not group.trusted:
        return []
    if len(group.trusted) == 1:
        said = [_time_of_the_only_solver(group, names)]
    else:
        said = _first_and_rival(group, rival_of_the_first(study, group), names)
    if group.has_one_puzzle:
        said[0] = f"On {name_of(study, group.solves)} alone, {said[0]}"
    return said


def _time_of_the_only_solver(group: Group, names: Names) -> str:
    (row,) = group.trusted
    timed = group.timed[row.solver]
    time = duration(timed.geomean.value)
    if TimeStatistic.GEOMEAN in timed.at_limit:
        time = f"at least {time}"
    text = f"{names.starred(group, row.solver)} took {time}"
    if timed.solves != row.solves:
        text += " where it was timed"
    elif not group.has_one_puzzle:
        text += f" on a typical {group.noun}"
    spread = interval(timed.geomean.low, timed.geomean.high, duration)
    return f"{text} (95% interval {spread})." if spread else f"{text}."


def _first_and_rival(group: Group, rival: RankingRow, names: Names) -> list[str]:
    first = group.trusted[0]
    one = names.short(first.solver)
    matchup = group.head_to_head.between(first.solver, rival.solver)
    if not matchup.puzzles:
        text = f"{one} and {names.short(rival.solver)} were timed on no {group.noun} in common"
        return [f"{text}; formulations are paired by id." if group.has_formulations else f"{text}."]
    comparison = compared(group, matchup, Measure.ANSWER, names)
    if first.answered_share > rival.answered_share:
        lead = f"{one} ranks first: it answered {first.answered:,} of {first.solves:,}, and "
        lead += f"{names.short(rival.solver)} only {rival.answered:,} of {rival.solves:,}."
        return [lead, f"Where both were timed, {comparison}"]
    if matchup.ratio < 1:
        return [f"{one} ranks first, but where both were timed, {comparison}"]
    return [lead_of_the_first(group, matchup, Measure.ANSWER, names)]


def lead_of_the_first(group: Group, speedup: Speedup, measure: Measure, names: Names) -> str:
    """A sentence on the first solver of a ranking. It says "ranks first" only for a clear lead."""
    if speedup.certainty is not Certainty.CLEAR or speedup.ratio < 1:
        return compared(group, speedup, measure, names)
    winner = names.starred(group, speedup.solver)
    return f"{winner} ranks first: it {_predicate(group, speedup, measure, names)}"


def compared(group: Group, speedup: Speedup, measure: Measure, names: Names) -> str:
    """A sentence on two solvers, whose subject is the one that measured quicker."""
    if speedup.ratio < 1:
        speedup = speedup.from_the_rivals_side()
    return f"{names.starred(group, speedup.solver)} {_predicate(group, speedup, measure, names)}"


def _predicate(group: Group, speedup: Speedup, measure: Measure, names: Names) -> str:
    ratio = f"{speedup.bound} {significant(speedup.ratio)}".strip()
    measured = f"{measure.format(ratio)} {names.starred(group, speedup.rival)}"
    if speedup.certainty is Certainty.TOO_FEW:
        return f"{measured}, but {too_few(group, speedup.puzzles)}."
    if speedup.certainty is Certainty.WITHIN_NOISE:
        measured += ", which is no clear difference"
    elif speedup.certainty is Certainty.OPEN:
        measured += ", but its timeouts could undo that"
    spread = interval(speedup.low, speedup.high, significant)
    return f"{measured} ({grounds(group, spread, speedup.puzzles)})."


def too_few(group: Group, puzzles: int) -> str:
    """The clause that stands in place of an interval, if there was too little to compute one."""
    text = f"{plural(puzzles, group.noun)} {'is' if puzzles == 1 else 'are'} too few to tell"
    if group.has_few_puzzles:
        text += f" without --repeat {MIN_UNITS}"
    return text


def grounds(group: Group, spread: str, puzzles: int) -> str:
    """The text of an interval. It also says what the interval is computed from, unless that is
    simply all the puzzles.
    """
    text = f"95% interval {spread}"
    if group.has_few_puzzles:
        text += " over the seeds" if group.has_seeds else " over the repeats"
        if not group.has_one_puzzle:
            text += f", for {plural(puzzles, group.noun)} alone"
    elif puzzles < group.virtual_best.puzzles:
        text += f", on {plural(puzzles, group.noun)}"
    return text


def leaders(groups: list[Group], names: Names) -> str:
    """Who ranks first on each kind of problem. Times of different kinds are not pooled."""
    kinds_by_leader: dict[str, list[str]] = {}
    for group in groups:
        if group.trusted:
            kinds_by_leader.setdefault(group.trusted[0].solver, []).append(group.kind)
    clauses: list[str] = []
    for solver, kinds in kinds_by_leader.items():
        verb = "on" if clauses else "ranks first on"
        clauses.append(f"{names.short(solver)} {verb} {some(kinds, 4)}")
    return f"{'; '.join(clauses)}." if clauses else ""


def doubtful_leads(groups: list[Group]) -> str:
    """Sentences on the kinds of problem where the first solver neither answered more than the
    second nor was clearly quicker.
    """
    too_few_on = []
    unclear_on = []
    for group in groups:
        if len(group.trusted) < 2:
            continue
        first, second = group.trusted[:2]
        matchup = group.head_to_head.between(first.solver, second.solver)
        answered_more = first.answered_share > second.answered_share
        if answered_more or matchup.is_clearly_faster:
            continue
        if matchup.certainty is Certainty.TOO_FEW:
            too_few_on.append(group.kind)
        else:
            unclear_on.append(group.kind)
    said = []
    if unclear_on:
        said.append(f"There is no clear lead on {some(unclear_on)}.")
    if too_few_on:
        said.append(f"On {some(too_few_on)} the problems are too few to tell.")
    return " ".join(said)
