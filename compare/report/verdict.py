"""The verdict: was anything wrong, who solved what, and who is fastest.

Counts of solutions, objectives and formulations add sentences of their own.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from compare.analysis.findings import counts, unconfirmed
from compare.analysis.groups import Group
from compare.analysis.pairs import RatioBound
from compare.analysis.ranking import RankingRow, TimeStatistic
from compare.analysis.solves import contender, puzzle_name
from compare.analysis.study import Study
from compare.regression.judgement import judge
from compare.report import formulations, history, optima
from compare.report.captions import solvers_to_suggest
from compare.report.caveats import Footnotes
from compare.report.figures import basis, interval, ratio_text
from compare.report.sheets import name_of
from compare.report.tables import STUCK, failures, rows_of
from compare.text import duration, listing, plural, some
from compare.verify.status import Status

MAX_NAMED = 3  # A clause names at most this many solvers. If there are more, it counts them.


class Conclusion(NamedTuple):
    sentences: list[str]
    footnotes: list[str]  # These are about the solvers that the sentences mark with a star.


def conclusion(study: Study) -> Conclusion:
    if study.versions:
        return Conclusion(history.verdict_of(study.versions), [])
    notes = Footnotes(study.by_kind)
    sentences = _sentences(study, notes)
    return Conclusion(sentences, notes.sentences())


def verdict(study: Study) -> list[str]:
    return conclusion(study).sentences


def footnotes(study: Study) -> list[str]:
    """The verdict's footnotes, for where it is shown without the tables that have them."""
    return conclusion(study).footnotes


def flawed(study: Study) -> bool:
    """Whether the verdict is bad news."""
    if study.versions:
        return judge(study.versions).failed
    return not (study.first_faults.empty and study.correct)


def _sentences(study: Study, notes: Footnotes) -> list[str]:
    if study.solves.empty:
        return ["Partial run: no solve has finished yet."]
    if not study.by_kind or (study.solves["status"] == Status.UNSUPPORTED).all():
        return [_nothing_supported(study), *solvers_to_suggest(study, study.groups)]
    mistake = formulations.disagreement(study)
    if mistake:
        return mistake if study.first_faults.empty else [*mistake, _correctness(study)]

    said = [_correctness(study)]
    ranked_by_time = [group for group in study.by_kind if not group.optimises]
    if ranked_by_time:
        said.append(_coverage(study, ranked_by_time))
        if len(ranked_by_time) == 1:
            said.append(_speed(study, ranked_by_time[0], notes))
        else:
            said.append(_leaders(study, ranked_by_time))
        said.append(_counts(study))
    for group in study.by_kind:
        if group.optimises:
            said += optima.sentences(study, group, notes)
        if group.has_formulations:
            said += formulations.best_for_each(group)
    return [sentence for sentence in said if sentence]


def _nothing_supported(study: Study) -> str:
    text = "Nothing was verified: no solver of this run supports these problems"
    reasons = [detail for detail in study.solves["detail"].unique() if detail]
    return f"{text} ({some(reasons)})." if reasons else f"{text}."


def _correctness(study: Study) -> str:
    solves = study.solves
    faults = _clauses(study.wrong, "gave", "wrong answer")
    disputed = study.disagreements["puzzle"].nunique() - len(formulations.mistakes(study))
    if disputed:
        faults.append(f"the answers disagree on {plural(disputed, study.noun)}")
    errors = _errors(study)
    has_answers = solves["merit"].any()

    if faults:
        heading = "Wrong"
        text = listing(faults + errors)
    elif errors:
        rest = "the answers that were given are not wrong"
        heading = "Errors"
        text = f"{listing(errors)}; {rest if has_answers else 'nothing was verified'}"
    elif not has_answers:
        heading = "Nothing was verified"
        text = "no solve ended in an answer"
    else:
        return _nothing_wrong(study)
    return f"{_progress(study) if study.partial else heading}: {text}."


def _nothing_wrong(study: Study) -> str:
    if study.partial:
        text = f"{_progress(study)}: none wrong"
    else:
        attempts = int((study.solves["status"] != Status.UNSUPPORTED).sum())
        text = f"No answer was wrong in {plural(attempts, 'solve')}"
    doubted = int(unconfirmed(study.solves).sum())
    if doubted:
        text += f", but {plural(doubted, 'claim')} could not be confirmed"
    return f"{text}."


def _progress(study: Study) -> str:
    done = len(study.solves)
    missing = sum(run.manifest.solves - len(run.results) for run in study.partial.values())
    return f"Partial run, {done:,} of {done + missing:,} solves"


def _errors(study: Study) -> list[str]:
    errors = Counter(study.solves["solver"][study.solves["status"] == Status.ERROR])
    unloaded = [label for label, (solver, _) in study.solvers.items() if solver.failure]
    raised = {label: count for label, count in errors.items() if label not in unloaded}
    clauses = _clauses(raised, "ended in", "error")
    if unloaded:
        clauses.append(f"{_who(unloaded)} would not load")
    return clauses


def _clauses(counts: dict[str, int], verb: str, noun: str) -> list[str]:
    if len(counts) > MAX_NAMED:
        return [f"{len(counts)} solvers {verb} {noun}s"]
    return [f"{solver} {verb} {plural(count, noun)}" for solver, count in counts.items()]


def _who(solvers: list[str], noun: str = "solver") -> str:
    return listing(solvers) if len(solvers) <= MAX_NAMED else f"{len(solvers)} {noun}s"


@dataclass
class SolverTotals:
    """The counts of one solver, added up over several rankings."""

    puzzles: int = 0
    solves: int = 0
    answered: int = 0
    statuses: Counter[Status] = field(default_factory=Counter)

    def add(self, row: RankingRow) -> None:
        self.puzzles += row.puzzles
        self.solves += row.solves
        self.answered += row.answered
        self.statuses += row.statuses


def _coverage(study: Study, groups: list[Group]) -> str:
    """Who answered how many of the problems that have no objective."""
    totals: dict[str, SolverTotals] = {}
    for group in groups:
        for row in group.ranking:
            totals.setdefault(row.solver, SolverTotals()).add(row)
    any_unsolvable = any(own.statuses[Status.UNSOLVABLE] for own in totals.values())
    verb = "answered" if any_unsolvable else "solved"
    noun = "problem" if any(group.noun == "problem" for group in groups) else "puzzle"
    puzzles = sum(max(row.puzzles for row in group.ranking) for group in groups)
    complete = [
        solver
        for solver, own in totals.items()
        if own.answered == own.solves and own.puzzles == puzzles
    ]
    opening = "Where there is no objective, " if len(groups) < len(study.by_kind) else ""

    clauses = []
    if complete:
        who = _who(complete, study.rivals)
        if len(complete) == len(totals) > 2:
            who = f"{'all' if opening else 'All'} {len(totals)} {study.rivals}s"
        whole = f"all {puzzles:,} {noun}s" if puzzles > 1 else f"the one {noun}"
        clauses.append(f"{who} {verb} {whole}")
    others = {solver: own for solver, own in totals.items() if solver not in complete}
    clauses += _shortfalls(study, others, bool(complete), verb, noun)
    ending = ", of those run so far." if study.partial else "."
    return opening + "; ".join(clauses) + ending


def _shortfalls(
    study: Study, totals: dict[str, SolverTotals], follows_a_clause: bool, verb: str, noun: str
) -> list[str]:
    """The clauses on the solvers that did not answer everything. Many solvers share one clause."""
    named = list(totals)
    if follows_a_clause and len(totals) >= MAX_NAMED:
        named = []
    elif len(totals) > MAX_NAMED:
        named = [max(totals, key=lambda solver: totals[solver].answered)]
    first_stuck = next((s for s in named if totals[s].statuses[Status.STUCK]), None)

    clauses = []
    for solver in named:
        own = totals[solver]
        failed = failures(own.statuses)
        if solver == first_stuck:
            failed[Status.STUCK] += f": it {STUCK}"
        reasons = [", ".join(failed.values())] if failed else []
        if any(solver in group.left_out for group in study.groups):
            reasons.append("the rest unsupported")
        unit = noun if own.solves == own.puzzles else "attempt"
        clause = f"{solver} {verb} {own.answered:,} of {plural(own.solves, unit)}"
        clauses.append(f"{clause} ({'; '.join(reasons)})" if reasons else clause)

    shares = [100 * own.answered // own.solves for s, own in totals.items() if s not in named]
    if shares:
        span = f"{max(shares)}%"
        if min(shares) < max(shares):
            span = f"{min(shares)}% to {span}"
        clauses.append(f"the other {len(shares)} {verb} {span} of what they were given")
    return clauses


def _counts(study: Study) -> str:
    """A sentence on the numbers of solutions. It is "" if the run asked for at most two, which only
    tests uniqueness.
    """
    if study.solves["wanted"].max() <= 2:
        return ""
    found = counts(study.solves)
    if found.empty:
        return ""
    if len(found) <= MAX_NAMED:
        return "; ".join(_count(study, row) for row in rows_of(found)) + "."
    whole = int(found["whole"].sum())
    doubted = int(found["unconfirmed"].sum())
    text = f"The solutions of {plural(whole, study.noun)} were counted in full"
    if doubted:
        text += f" ({doubted:,} unconfirmed)"
    if whole < len(found):
        text += f", and {len(found) - whole:,} had as many as were asked for"
    return f"{text}."


def _count(study: Study, row: Any) -> str:
    name = study.puzzles["id"][row["case"]] or puzzle_name(row)
    if row["formulation"]:
        name = contender(name, row["formulation"])
    if not row["whole"]:
        return f"{name} has at least {plural(row['solutions'], 'solution')}"
    doubt = "unconfirmed" if row["unconfirmed"] else "confirmed"
    return f"{name} has {plural(row['solutions'], 'solution')} ({doubt})"


def _leaders(study: Study, groups: list[Group]) -> str:
    """Who ranks first on each kind of problem. Times of different kinds are not pooled."""
    kinds_by_leader: dict[str, list[str]] = {}
    for group in groups:
        if group.trusted:
            kinds_by_leader.setdefault(group.trusted[0].solver, []).append(group.kind)
    if not kinds_by_leader or len(study.solvers) == 1:
        return ""
    clauses: list[str] = []
    for solver, kinds in kinds_by_leader.items():
        verb = "on" if clauses else "ranks first on"
        clauses.append(f"{solver} {verb} {some(kinds, 4)}")
    text = "; ".join(clauses)
    close = [group.kind for group in groups if _is_close(group)]
    if close:
        text += f" (with no clear lead on {some(close)})"
    return f"{text}."


def _is_close(group: Group) -> bool:
    """Whether the first two answered equal shares, and the first is not clearly the quicker."""
    if len(group.trusted) < 2:
        return False
    first, second = group.trusted[:2]
    if first.answered / first.solves != second.answered / second.solves:
        return False
    matchup = group.head_to_head.between(first.solver, second.solver)
    return not (matchup.clear and matchup.ratio > 1)


def _speed(study: Study, group: Group, notes: Footnotes) -> str:
    if not group.trusted:
        return ""
    opening = f"On {name_of(study, group.solves)} alone, " if group.has_one_puzzle else ""
    if len(group.trusted) == 1:
        return opening + _only_solver(group, notes)
    return opening + _first_two(group, notes, starts_sentence=not opening)


def _only_solver(group: Group, notes: Footnotes) -> str:
    (row,) = group.trusted
    timed = group.timed[row.solver]
    time = duration(timed.geomean.value)
    if TimeStatistic.GEOMEAN in timed.at_limit:
        time = f"at least {time}"
    if timed.solves != row.solves:
        time += " where it was timed"
    elif not group.has_one_puzzle:
        time += f" a {group.noun}"
    grounds = "geometric mean"
    spread = interval(timed.geomean.low, timed.geomean.high, duration)
    if spread:
        grounds += f"; 95% interval {spread}"
    return f"{notes.name(group, row.solver)} took {time} ({grounds})."


def _first_two(group: Group, notes: Footnotes, starts_sentence: bool) -> str:
    first, second = group.trusted[:2]
    matchup = group.head_to_head.between(first.solver, second.solver)
    if not matchup.puzzles:
        return f"{first.solver} and {second.solver} were timed on no {group.noun} in common."
    if matchup.ratio < 1:
        matchup = group.head_to_head.between(second.solver, first.solver)
    leader = notes.name(group, first.solver)
    as_fast = f"{ratio_text(matchup)} as fast"
    grounds = basis(group, matchup)

    if matchup.beyond_noise and not matchup.clear:
        text = f"{leader} ranks first, but timeouts leave the speeds open: "
        text += f"{matchup.solver} measured {as_fast} as {matchup.rival} ({grounds})"
        return f"{text}{_quicker_on_a_part(group, notes)}."
    rival = notes.name(group, second.solver)
    if not matchup.clear:
        both = f"{leader} and {rival}"
        if len(group.solvers) > 2:
            both = f"the first two, {both}"
        text = "There" if starts_sentence else "there"
        text += f" is no clear difference in speed between {both}: "
        text += f"{matchup.solver} measured {as_fast} ({grounds})"
    elif matchup.solver == first.solver:
        text = f"{leader} {_lead(group)}, {as_fast} as {rival} ({grounds})"
    else:
        quicker = f"{rival} is quicker where both were timed, {as_fast}"
        return f"{leader} ranks first, but {quicker} ({grounds})."
    return f"{text}{_quicker_on_a_part(group, notes)}."


def _quicker_on_a_part(group: Group, notes: Footnotes) -> str:
    """A clause on a lower-ranked solver that is clearly quicker than the leader on the puzzles that
    it does answer, or "" if there is none.
    """
    leader = group.trusted[0].solver
    matchups = [group.head_to_head.between(row.solver, leader) for row in group.trusted[2:]]
    quicker = [matchup for matchup in matchups if matchup.clear and matchup.ratio > 1]
    if not quicker:
        return ""
    best = max(quicker, key=lambda matchup: matchup.ratio)
    name = notes.name(group, best.solver)
    return f"; {name} is {ratio_text(best)} as fast as {leader} where it answers"


def _lead(group: Group) -> str:
    """The strongest true phrase, such as "is fastest", for a first-ranked solver that is clearly
    quicker than the second.
    """
    first, second = group.trusted[:2]
    rivals = [solver for solver in group.solvers if solver != first.solver]
    matchups = [group.head_to_head.between(first.solver, rival) for rival in rivals]
    is_ever_slower = any(matchup.ratio < 1 for matchup in matchups)
    timed_out = any(m.bound in (RatioBound.AT_MOST, RatioBound.ROUGHLY) for m in matchups)
    if not (is_ever_slower or timed_out):
        return "is fastest"
    if second.answered == second.solves:
        return "is the fastest of those that answered all"
    return "ranks first"
