"""The ranking of each group as a table of texts, which every format of the report shows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare.analysis.findings import unconfirmed
from compare.analysis.groups import Group
from compare.analysis.intervals import Estimate
from compare.analysis.ranking import GivenForm, RankingRow, TimeStatistic
from compare.analysis.solves import puzzle_name
from compare.analysis.study import Study
from compare.readers.entry import LEVELS
from compare.report.caveats import adapter_notes, note_sentences
from compare.report.figures import (
    Figure,
    bound_gap_text,
    interval,
    percent,
    relative_or_unclear,
    time_figure,
)
from compare.text import duration, plural, some
from compare.verify.status import ANSWERED, Status

MAX_RIVALS = 10  # The table of every solver against every other shows only this many solvers.
MAX_NOTES = 8
STUCK = "stopped without an answer"
_FAILURES = [status for status in Status if status not in (*ANSWERED, Status.FEASIBLE)]
_GIVEN = {
    GivenForm.ORIGINAL: "the original model",
    GivenForm.TRANSLATED: "our translation of the model",
    GivenForm.BOTH: "some models in the original and some in our translation",
}


class Place(NamedTuple):
    """One line of a ranking."""

    rank: str  # This is empty for the virtual best solver.
    solver: str
    wrong: bool  # The solver gave a wrong answer, in this group or another.
    answered: str  # This is the number of answers out of the number of solves, as in "131/200".
    each_failure: list[str]  # This has a text for each kind of failure, as in "3 timeout".
    figures: dict[str, Figure]  # the row's cells, by their column's heading
    noted: bool  # The solver has a footnote.

    @property
    def failures(self) -> str:
        return ", ".join(self.each_failure)

    @property
    def label(self) -> str:
        label = f"{self.solver}*" if self.noted else self.solver
        return f"{label} (WRONG)" if self.wrong else label


class Standings(NamedTuple):
    """The ranking of one group."""

    group: Group
    covers: str  # This says what was ranked on, as in "200 puzzles".
    headings: list[str]
    places: list[Place]
    footnotes: list[str]  # These are about the solvers that are marked with a star.
    remarks: list[str]
    main: str  # The heading of the figure to show where there is room for only one.

    @property
    def notes(self) -> list[str]:
        return self.footnotes + self.remarks


def rows_of(table: pd.DataFrame) -> list[Any]:
    """Each row as a dict of plain Python values, with NaN for any that is missing."""
    if table.empty:  # Converting a column takes time even if it has no rows.
        return []
    names = table.columns.tolist()
    columns = [table[name].to_numpy(object, na_value=float("nan")).tolist() for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def level_order(level: str) -> tuple[int, str]:
    """A sort key: the known levels from easy to hard, and then any others by name."""
    return [*LEVELS, level].index(level), level


def failures(statuses: Mapping[Status, int]) -> dict[Status, str]:
    """A text such as "3 timeout" for each kind of failure that occurred."""
    return {status: f"{statuses[status]:,} {status}" for status in _FAILURES if statuses[status]}


def solves_each(group: Group) -> str:
    least = min(row.solves for row in group.ranking)
    most = max(row.solves for row in group.ranking)
    text = f"{plural(most, 'solve')} a solver"
    return f"{least:,} to {text}" if least < most else text


def standings(study: Study) -> list[Standings]:
    return [_standings(study, group) for group in study.ranked]


def _standings(study: Study, group: Group) -> Standings:
    notes = adapter_notes(group)
    rows = list(group.ranking)
    if len(rows) > 1:
        rows.append(group.virtual_best)
    figures = [_figures(study, group, row) for row in rows]
    headings = [heading for heading in figures[0] if any(own[heading].text for own in figures)]
    places = [
        Place(
            rank=str(row.rank or ""),
            solver=row.solver,
            wrong=row.solver in study.wrong,
            answered=f"{row.answered:,}/{row.solves:,}",
            each_failure=list(failures(row.statuses).values()) if row.rank else [],
            figures={heading: own[heading] for heading in headings},
            noted=row.solver in notes,
        )
        for row, own in zip(rows, figures, strict=True)
    ]
    puzzles = group.virtual_best.puzzles
    covers = plural(puzzles, group.noun)
    if any(row.solves != puzzles for row in group.ranking):
        covers += f", {solves_each(group)}"
    main = next(name for name in ("mean gap", "geomean", "time") if name in headings)
    remarks = _remarks(study, group)
    return Standings(group, covers, headings, places, note_sentences(notes), remarks, main)


def _remarks(study: Study, group: Group) -> list[str]:
    remarks = _given_note(group) + _model_notes(study, group)
    doubted = Counter(group.solves["solver"][unconfirmed(group.solves)])
    if doubted:
        claims = [f"{count:,} of {solver}" for solver, count in doubted.items()]
        remarks.append(f"Claims that no second solver has confirmed: {some(claims)}.")
    if group.has_formulations and len(study.refutations):
        remarks.append("Some answers disagree, so these figures may be of different problems.")
    if group.optimises and len(group.solvers) == 1:
        remarks.append("Alone, it is measured against its own best values, however poor.")
    if group.left_out:
        remarks.append(f"Not ranked, for want of support for this kind: {some(group.left_out, 8)}.")
    return remarks


def _given_note(group: Group) -> list[str]:
    """A sentence on which solvers got the original models, and which got our translations."""
    clauses = []
    for given, words in _GIVEN.items():
        solvers = [row.solver for row in group.ranking if row.given is given]
        if solvers:
            clauses.append(f"{some(solvers, 8)} got {words}")
    return ["; ".join(clauses) + "."] if clauses else []


def _model_notes(study: Study, group: Group) -> list[str]:
    """What was changed or ignored when the models were read."""
    if group.noun != "problem":
        return []
    models = {key: model for run in study.records.values() for key, model in run.by_key.items()}
    names_by_note: dict[str, dict[str, None]] = defaultdict(dict)  # Each name once, in order.
    for row in rows_of(study.puzzles.take(np.sort(group.solves["stated"].unique()))):
        for note in models[row["problem"]].notes:
            names_by_note[note][row["formulation"] or puzzle_name(row)] = None
    said = [f"In {some(list(names))}: {note}." for note, names in names_by_note.items()]
    if len(said) > MAX_NOTES:
        said[MAX_NOTES:] = [f"The models have {plural(len(said) - MAX_NOTES, 'more note')}."]
    return said


def _figures(study: Study, group: Group, row: RankingRow) -> dict[str, Figure]:
    """A row's cells by heading. A column whose cells are all empty will be left out."""
    figures = _qualities(group, row) if group.optimises else _speeds(study, group, row)
    return figures | _costs(row)


def _costs(row: RankingRow) -> dict[str, Figure]:
    costs = dict.fromkeys(["guesses", "build", "memory"], Figure(""))
    if not row.rank:
        return costs
    # A figure that is not known is NaN, which fails each of these tests.
    if row.guesses >= 0:
        decimals = 1 if row.guesses < 100 else 0
        costs["guesses"] = Figure(f"{row.guesses:,.{decimals}f}")
    if row.build_s > 0:
        costs["build"] = Figure(duration(row.build_s))
    if row.peak_mb > 0:
        costs["memory"] = Figure(f"{row.peak_mb:,.0f} MB")
    return costs


def _qualities(group: Group, row: RankingRow) -> dict[str, Figure]:
    headings = ["best value", "mean gap", "gap to bound", "integral", "Borda", "XCSP3"]
    figures = dict.fromkeys(headings, Figure(""))
    figures["mean gap"] = _percentage(row.scores.gap)
    if group.has_open_problems:
        figures["gap to bound"] = Figure(bound_gap_text(row))
    # The virtual best gets no integral: it is chosen by its final values, which may have come late.
    if row.rank:
        figures["integral"] = _percentage(row.scores.integral)
    if len(group.solvers) > 1:  # Without a rival, every value of a solver is the best.
        figures["best value"] = Figure(f"{row.scores.best_values:,}/{row.solves:,}")
        if row.rank:
            figures["Borda"] = Figure(f"{row.borda:,.1f}")
            figures["XCSP3"] = Figure(f"{row.scores.xcsp3:,.1f}")
    return figures


def _percentage(share: Estimate) -> Figure:
    spread = interval(share.low, share.high, percent) if share.low != share.high else ""
    return Figure(percent(share.value), spread)


def _speeds(study: Study, group: Group, row: RankingRow) -> dict[str, Figure]:
    timed = group.timed.get(row.solver) if row.rank else group.timed_virtual_best
    against = Figure("")
    if study.compares_pairs and row.rank and row.rank > 1:
        against = relative_or_unclear(group.head_to_head.between(row.solver, group.solvers[0]))
    # With one puzzle, the other statistics would only repeat the ones below.
    if group.has_one_puzzle:
        has_repeats = len(group.trials.case) > 1
        return {
            "time": time_figure(timed, TimeStatistic.GEOMEAN),
            "against #1": against,
            "worst": time_figure(timed, TimeStatistic.WORST) if has_repeats else Figure(""),
        }
    attempted_any = row.statuses[Status.UNSUPPORTED] < row.solves
    return {
        "median": time_figure(timed, TimeStatistic.MEDIAN),
        "against #1": against,
        "geomean": time_figure(timed, TimeStatistic.GEOMEAN),
        "mean": time_figure(timed, TimeStatistic.MEAN),
        "p95": time_figure(timed, TimeStatistic.P95),
        "worst": time_figure(timed, TimeStatistic.WORST),
        "PAR-2": time_figure(row if attempted_any else None, TimeStatistic.PAR2),
        "Borda": Figure(f"{row.borda:,.1f}" if row.rank else ""),
    }


def legend(tables: list[Standings], headings: Collection[str]) -> list[str]:
    """What a reader needs to be told about these tables, with these columns."""
    places = [place for table in tables for place in table.places]
    shown = {heading for table in tables for heading in table.headings if heading in headings}
    sentences = []
    if any(row.statuses[Status.STUCK] for table in tables for row in table.group.ranking):
        sentences.append(f"Stuck: it {STUCK}, as pure deduction may.")
    if any(place.failures for t in tables if not t.group.optimises for place in t.places):
        sentence = "Times are those of answers and timeouts; every failure lowers the rank"
        if "PAR-2" in shown:
            sentence += ", and PAR-2 counts each as twice the time limit"
        sentences.append(f"{sentence}.")
    if any(figure.at_limit for place in places for figure in place.figures.values()):
        sentences.append("≥ marks a lower bound: a timeout counts as the time limit.")
    if "time" in shown and "worst" in shown:
        sentences.append("Time is the geometric mean of the repeats.")
    if "mean gap" in shown:
        sentences.append(
            "Proved: an optimum, or that there is no solution. The gap is how far a value is from "
            "the best in this report, and 100% without a solution; the integral is its mean over "
            "the time limit."
        )
    if "gap to bound" in shown:
        sentences.append(
            "Where nobody has a proof, the best value may be far from the optimum. The gap to "
            "bound is the mean gap to the best bound or proof of any solver, and 100% without one."
        )
    if "XCSP3" in shown:
        if "Borda" in shown:
            sentences.append("Borda gives up to one point for each problem and rival.")
        sentences.append(
            "XCSP3 is that competition's score, where more is better. The order is by XCSP3 "
            "score, then mean gap, and only then time."
        )
    if "guesses" in shown:
        sentences.append("Guesses is the mean for an answer; each solver counts in its own way.")
    if "build" in shown:
        sentences.append("Build is the median time spent stating the model, a part of the whole.")
    return sentences


def rank_by_group(tables: list[Standings]) -> dict[str, list[Place | None]]:
    """Each solver's place in each group, with the solvers that rank best on average first."""
    groups = [{place.solver: place for place in table.places if place.rank} for table in tables]
    solvers = dict.fromkeys(solver for group in groups for solver in group)
    places = {solver: [group.get(solver) for group in groups] for solver in solvers}

    def total_rank(solver: str) -> int:
        """Where a solver is not ranked, it counts as the last."""
        return sum(int(place.rank) if place else len(solvers) for place in places[solver])

    return {solver: places[solver] for solver in sorted(solvers, key=total_rank)}


def first_faults(study: Study) -> list[tuple[Any, str]]:
    """Each solver's first wrong answer and first error: the solve, and a sentence."""
    found = []
    for row in rows_of(study.first_faults):
        solver, _ = study.solvers[row["solver"]]
        what = "wrong answer" if row["status"] == Status.WRONG else "error"
        text = f"{row['solver']}, first {what}, on {puzzle_name(row)}"
        if solver.failure:
            text = f"{row['solver']} would not load: {solver.failure}"
        elif row["detail"]:
            text += f": {row['detail']}"
        found.append((row, text))
    return found
