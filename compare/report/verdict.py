"""The verdict on a run, in a few sentences: what was measured, and whether any answer was wrong.

Bad news comes first. The sentences on speed, on objectives and on formulations have modules of
their own.
"""

from collections import Counter
from typing import Any

from compare.analysis.findings import counts, unconfirmed
from compare.analysis.groups import Group
from compare.analysis.solves import puzzle_name, rows_of
from compare.analysis.study import Study
from compare.report import formulations, known, optima, speed, versus
from compare.report.captions import solvers_to_suggest
from compare.report.names import Names
from compare.runs.contenders import contender
from compare.text import listing, plural, some
from compare.verify.status import Status

MAX_NAMED = 3  # A clause names at most this many solvers. If there are more, it counts them.


def verdict(study: Study, names: Names) -> list[str]:
    return known.sentences(study, names) + _on_the_solves(study, names)


def _on_the_solves(study: Study, names: Names) -> list[str]:
    if study.solves.empty:
        return ["Partial run: no solve has finished yet."]
    if not study.by_kind or (study.solves["status"] == Status.UNSUPPORTED).all():
        return [_nothing_supported(study), *solvers_to_suggest(study, study.groups)]
    trouble = _trouble(study, names)
    mistake = formulations.disagreement(study)
    if mistake:
        return mistake if study.first_faults.empty else [*mistake, trouble]

    measured = _measured(study, names)
    if trouble:
        return [trouble, *measured]
    if study.contradictions:  # Some answer may be wrong, so the verdict must not say that none is.
        return [f"{_progress(study)}.", *measured] if study.partial else measured
    if study.partial:
        return [_nothing_wrong(study), *measured]
    return [*measured, _nothing_wrong(study)]


def warnings(study: Study) -> list[str]:
    """The warnings that change the verdict, and so stand beside it."""
    said = [optima.open_problems(group) for group in study.by_kind]
    said += known.warnings(study)
    said += [caution.text for caution in study.cautions if caution.changes_the_verdict]
    return [sentence for sentence in said if sentence]


def _measured(study: Study, names: Names) -> list[str]:
    by_time = [group for group in study.by_kind if not group.optimises]
    # Different numbers of solutions between formulations make a ranking doubtful, so they are
    # reported first.
    counts_differ = formulations.different_counts(study)
    said = [*counts_differ, *_without_an_objective(study, by_time, names)]
    if not counts_differ:
        said.append(_counts(study))
    for group in study.by_kind:
        if group.optimises:
            own = optima.sentences(study, group, names)
            if own and by_time and not group.has_one_puzzle:
                own[0] = f"With an objective, {own[0]}"
            said += own
        if group.has_formulations:
            said.append(formulations.best_for_each(group))
    said += versus.sentences(study, names)
    return [sentence for sentence in said if sentence]


def _without_an_objective(study: Study, groups: list[Group], names: Names) -> list[str]:
    said = []
    if len(groups) == 1:
        said += speed.sentences(study, groups[0], names)
    elif len(study.solvers) > 1:
        said += [speed.leaders(groups, names), speed.doubtful_leads(groups)]
    said = [sentence for sentence in said if sentence]
    # The table already shows how many each solver answered, so that gets a sentence only if the
    # verdict is short.
    if len(said) < 2:
        said.append(_shortfall(study, groups, names))
    return said


def _nothing_supported(study: Study) -> str:
    text = "Nothing was verified: no solver of this run supports these problems"
    reasons = [detail for detail in study.solves["detail"].unique() if detail]
    return f"{text} ({some(reasons)})." if reasons else f"{text}."


def _trouble(study: Study, names: Names) -> str:
    """A sentence on wrong answers, errors or a run without any answer. It is "" if all is well."""
    faults = _clauses(study.wrong, "gave", "wrong answer", names)
    disputed = study.disagreements["puzzle"].nunique() - len(formulations.mistakes(study))
    if disputed:
        faults.append(f"the answers disagree on {plural(disputed, study.noun)}")
    errors = _errors(study, names)
    has_answers = study.solves["merit"].any()

    if faults:
        heading = "Wrong"
        text = "; ".join(faults + errors)
    elif errors:
        rest = "the answers that were given are not wrong"
        heading = "Errors"
        text = "; ".join([*errors, rest if has_answers else "nothing was verified"])
    elif not has_answers:
        heading = "Nothing was verified"
        text = "no solve ended in an answer"
    else:
        return ""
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


def _errors(study: Study, names: Names) -> list[str]:
    errors = Counter(study.solves["solver"][study.solves["status"] == Status.ERROR])
    unloaded = [label for label, (solver, _) in study.solvers.items() if solver.failure]
    raised = {label: count for label, count in errors.items() if label not in unloaded}
    clauses = _clauses(raised, "ended in", "error", names)
    if len(unloaded) > MAX_NAMED:
        clauses.append(f"{len(unloaded)} solvers would not load")
    elif unloaded:
        clauses.append(f"{listing(list(map(names.short, unloaded)))} would not load")
    return clauses


def _clauses(counts: dict[str, int], verb: str, noun: str, names: Names) -> list[str]:
    if len(counts) > MAX_NAMED:
        return [f"{len(counts)} solvers {verb} {noun}s"]
    return [f"{names.short(label)} {verb} {plural(count, noun)}" for label, count in counts.items()]


def _shortfall(study: Study, groups: list[Group], names: Names) -> str:
    """A sentence on the solvers that did not answer all that they are ranked on, if there are any.

    Those that gave a wrong answer have been named already.
    """
    answers: Counter[str] = Counter()
    solves: Counter[str] = Counter()
    for group in groups:
        for row in group.ranking:
            answers[row.solver] += row.answered
            solves[row.solver] += row.solves
    short = [s for s in solves if answers[s] < solves[s] and s not in study.wrong]
    if len(short) > 2:  # Each takes a clause of its own, and three would fill two lines.
        who = f"{len(short)} of the {len(solves)} {study.rivals}s"
        return f"{who} did not answer every {study.noun}."
    clauses = []
    for solver in short:
        count = f"only {answers[solver]:,}" if answers[solver] else "none"
        clauses.append(f"{names.short(solver)} answered {count} of {solves[solver]:,}")
    return f"{', and '.join(clauses)}." if clauses else ""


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
