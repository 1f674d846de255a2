"""The answer in three sentences: was anything wrong, who solved what, and who is fastest.
Counts of solutions, objectives and formulations add sentences of their own.
"""

import re
from collections import Counter
from typing import Any

from compare.analysis.findings import counts, some, unconfirmed
from compare.analysis.groups import Group
from compare.analysis.solves import contender, puzzle_name
from compare.analysis.study import Study
from compare.regression.judgement import judge
from compare.report import formulations, history, optima
from compare.report.captions import who_would
from compare.report.sheets import name_of
from compare.report.tables import (
    STUCK,
    adapter_notes,
    basis,
    failures,
    interval,
    note_sentences,
    ratio_text,
    rows_of,
    starred,
)
from compare.text import duration, listing, plural
from compare.verify.status import STATUSES

MAX_NAMED = 3  # solvers in one clause; more are counted


def verdict(study: Study) -> list[str]:
    if study.solves.empty:
        return ["Partial run: no solve has finished yet."]
    if study.versions:
        return history.verdict_of(study.versions)
    if not (kinds := study.by_kind) or (study.solves["status"] == "unsupported").all():
        why = some(list(filter(None, study.solves["detail"].unique())))
        text = "Nothing was verified: no solver of this run supports these problems"
        return [text + f" ({why})" * bool(why) + ".", *who_would(study, study.groups)]
    if mistake := formulations.disagreement(study):
        return mistake + [_correctness(study)] * bool(len(study.first_faults))
    said = [_correctness(study)]
    if timed := [group for group in kinds if not group.optimises]:
        speed = _speed(study, timed[0]) if len(timed) == 1 else _leaders(study, timed)
        coverage = _coverage(study, timed)
        if len(timed) < len(kinds):
            coverage = "Where there is no objective, " + re.sub("^All ", "all ", coverage)
        said += [coverage, speed, _counts(study)]
    for group in kinds:
        said += optima.sentences(study, group) if group.optimises else []
        said += formulations.best_for_each(group) if group.formulated else []
    return list(filter(None, said))


def flawed(study: Study) -> bool:
    """Is the verdict bad news?"""
    if study.versions:
        return judge(study.versions).failed
    return bool(len(study.first_faults)) or not study.correct


def footnotes(study: Study) -> list[str]:
    """The notes of the solvers that the verdict marks with a star, for where no table has them."""
    if study.versions:
        return []
    text = " ".join(verdict(study))
    notes = [adapter_notes(group) for group in study.by_kind]
    marked = {solver: own[solver] for own in notes for solver in own if f"{solver}*" in text}
    return note_sentences(marked)


def _correctness(study: Study) -> str:
    solves, wrong = study.solves, study.wrong
    errors = Counter(solves["solver"][solves["status"] == "error"])
    unloaded = [label for label, (solver, _) in study.solvers.items() if solver.failure]
    raised = {label: count for label, count in errors.items() if label not in unloaded}
    faults = _clauses(wrong, "gave", "wrong answer")
    if split := study.disagreements["puzzle"].nunique() - len(formulations.mistakes(study)):
        faults.append(f"the answers disagree on {plural(split, study.noun)}")
    troubles = _clauses(raised, "ended in", "error")
    troubles += [f"{_who(unloaded)} would not load"] * bool(unloaded)
    answers, doubted = solves["merit"].any(), int(unconfirmed(solves).sum())

    if faults:
        head, text = "Wrong", listing(faults + troubles)
    elif troubles:
        rest = "the answers that were given are not wrong" if answers else "nothing was verified"
        head, text = "Errors", f"{listing(troubles)}; {rest}"
    elif not answers:
        head, text = "Nothing was verified", "no solve ended in an answer"
    else:
        head, text = "", f", but {plural(doubted, 'claim')} could not be confirmed" * bool(doubted)
    if study.partial:
        done = len(solves)
        planned = done + sum(r.manifest.solves - len(r.results) for r in study.partial.values())
        return f"Partial run, {done:,} of {planned:,} solves: {'none wrong' * (not head)}{text}."
    tried = int((solves["status"] != "unsupported").sum())
    return f"{head}: {text}." if head else f"No answer was wrong in {plural(tried, 'solve')}{text}."


def _clauses(counts: dict[str, int], verb: str, noun: str) -> list[str]:
    if len(counts) > MAX_NAMED:
        return [f"{len(counts)} solvers {verb} {noun}s"]
    return [f"{solver} {verb} {plural(count, noun)}" for solver, count in counts.items()]


def _who(solvers: list[str], noun: str = "solver") -> str:
    return listing(solvers) if len(solvers) <= MAX_NAMED else f"{len(solvers)} {noun}s"


def _coverage(study: Study, kinds: list[Group]) -> str:
    totals: dict[str, Counter[str]] = {}
    for group in kinds:
        for row in group.ranking:
            own = {name: row[name] for name in (*STATUSES, "puzzles", "solves", "answered")}
            totals.setdefault(row["solver"], Counter()).update(own)
    verb = "answered" if any(row["unsolvable"] for row in totals.values()) else "solved"
    puzzles = sum(max(row["puzzles"] for row in group.ranking) for group in kinds)
    noun = "problem" if any(group.noun == "problem" for group in kinds) else "puzzle"
    complete = [
        solver
        for solver, row in totals.items()
        if row["answered"] == row["solves"] and row["puzzles"] == puzzles
    ]
    parts = []
    if complete:
        whole = f"all {puzzles:,} {noun}s" if puzzles > 1 else f"the one {noun}"
        everyone = f"All {len(totals)} {study.rivals}s"
        who = everyone if len(complete) == len(totals) > 2 else _who(complete, study.rivals)
        parts.append(f"{who} {verb} {whole}")
    others = {solver: row for solver, row in totals.items() if solver not in complete}
    named = list(others)
    if len(others) > MAX_NAMED - bool(complete):
        named = [] if complete else [max(others, key=lambda solver: others[solver]["answered"])]
    stuck = next((solver for solver in named if others[solver]["stuck"]), None)
    for solver in named:
        row = others.pop(solver)
        unit = noun if row["solves"] == row["puzzles"] else "attempt"
        why = failures(row)
        if solver == stuck:
            why = why.replace("stuck", f"stuck: it {STUCK}")
        if any(solver in group.left_out for group in study.groups):
            why = "; ".join(filter(None, [why, "the rest unsupported"]))
        tried = f"{row['answered']:,} of {plural(row['solves'], unit)}"
        parts.append(f"{solver} {verb} {tried}" + f" ({why})" * bool(why))
    if shares := sorted(100 * row["answered"] // row["solves"] for row in others.values()):
        span = f"{shares[0]}% to " * (shares[0] < shares[-1]) + f"{shares[-1]}%"
        parts.append(f"the other {len(others)} {verb} {span} of what they were given")
    return "; ".join(parts) + (", of those run so far." if study.partial else ".")


def _counts(study: Study) -> str:
    """Asking for two solutions tests uniqueness, and asking for more is counting."""
    if study.solves["wanted"].max() <= 2 or (found := counts(study.solves)).empty:
        return ""
    if len(found) <= MAX_NAMED:
        return "; ".join(_count(study, row) for row in rows_of(found)) + "."
    whole, doubted = int(found["whole"].sum()), int(found["unconfirmed"].sum())
    text = f"The solutions of {plural(whole, study.noun)} were counted in full"
    text += f" ({doubted:,} unconfirmed)" * bool(doubted)
    more = len(found) - whole
    return text + f", and {more:,} had as many as were asked for" * bool(more) + "."


def _count(study: Study, row: Any) -> str:
    name = study.puzzles["id"][row["case"]] or puzzle_name(row)
    name = contender(name, row["formulation"]) if row["formulation"] else name
    if not row["whole"]:
        return f"{name} has at least {plural(row['solutions'], 'solution')}"
    doubt = "unconfirmed" if row["unconfirmed"] else "confirmed"
    return f"{name} has {plural(row['solutions'], 'solution')} ({doubt})"


def _leaders(study: Study, kinds: list[Group]) -> str:
    """Who ranks first on each kind of problem. Times of different kinds are not pooled."""
    leaders: dict[str, list[str]] = {}
    close = []
    for group in kinds:
        if trusted := group.trusted:
            first = trusted[0]
            leaders.setdefault(first["solver"], []).append(group.kind)
            for second in trusted[1:2]:
                level = second["answered"] / second["solves"] == first["answered"] / first["solves"]
                if level and not group.duels.between(first["solver"], second["solver"])["clear"]:
                    close.append(group.kind)
    if not leaders or len(study.solvers) == 1:
        return ""
    parts = [
        f"{solver} {'ranks first ' * (place == 0)}on {some(own, 4)}"
        for place, (solver, own) in enumerate(leaders.items())
    ]
    return "; ".join(parts) + f" (with no clear lead on {some(close)})" * bool(close) + "."


def _speed(study: Study, group: Group) -> str:
    if not group.trusted:
        return ""
    text = _first_two(group)
    if group.alone:  # it says nothing of any other problem
        return f"On {name_of(study, group.solves)} alone, {text.replace('There is', 'there is', 1)}"
    return text


def _first_two(group: Group) -> str:
    trusted = group.trusted
    leader, name = trusted[0]["solver"], starred(group)

    if len(trusted) == 1:
        own = group.times[leader]
        spread = interval(own["geomean_low_s"], own["geomean_high_s"], duration)
        typical = "at least " * bool(own["at_limit"]) + duration(own["geomean_s"])
        where = f" a {group.noun}" * (not group.alone)
        where = where if own["solves"] == trusted[0]["solves"] else " where it was timed"
        spread = f"; 95% interval {spread}" if spread else ""
        return f"{name[leader]} took {typical}{where} (geometric mean{spread})."

    rival = trusted[1]["solver"]
    duel = group.duels.between(leader, rival)
    if not duel["puzzles"]:
        return f"{leader} and {rival} were timed on no {group.noun} in common."
    if duel["ratio"] < 1:
        duel = group.duels.between(rival, leader)
    grounds = basis(group, duel)
    if duel["apart"] and not duel["clear"]:
        text = f"{name[leader]} ranks first, but timeouts leave the speeds open: "
        text += (
            f"{duel['solver']} measured {ratio_text(duel)} as fast as {duel['rival']} ({grounds})"
        )
    elif not duel["clear"]:
        both = "the first two, " * (len(group.solvers) > 2) + f"{name[leader]} and {name[rival]}"
        text = f"There is no clear difference in speed between {both}: "
        text += f"{duel['solver']} measured {ratio_text(duel)} as fast ({grounds})"
    elif duel["solver"] != leader:
        quicker = f"{name[rival]} is quicker where both were timed, {ratio_text(duel)} as fast"
        return f"{name[leader]} ranks first, but {quicker} ({grounds})."
    else:
        claim = _claim(group, leader, trusted[1])
        text = f"{name[leader]} {claim}, {ratio_text(duel)} as fast as {name[rival]} ({grounds})"

    # A solver that ranks lower for its failures may be quicker on the part that it manages.
    duels = [group.duels.between(row["solver"], leader) for row in trusted[2:]]
    if quicker_duels := [d for d in duels if d["clear"] and d["ratio"] > 1]:
        best = max(quicker_duels, key=lambda d: d["ratio"])
        text += (
            f"; {name[best['solver']]} is {ratio_text(best)} as fast as {leader} where it answers"
        )
    return f"{text}."


def _claim(group: Group, leader: str, second: Any) -> str:
    duels = [group.duels.between(leader, rival) for rival in group.solvers if rival != leader]
    if all(not duel["ratio"] < 1 and duel["bound"] in ("", "at least") for duel in duels):
        return "is fastest"
    if second["answered"] == second["solves"]:
        return "is the fastest of those that answered all"
    return "ranks first"
