"""The full ranking of each kind of problem, with every figure and the notes that explain them."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from compare.analysis.findings import unconfirmed
from compare.analysis.groups import Group
from compare.analysis.quality import GapTo
from compare.analysis.ranking import GivenForm, RankingRow, TimeStatistic
from compare.analysis.solves import puzzle_name, rows_of
from compare.analysis.study import Study
from compare.readers.entry import LEVELS
from compare.report.caveats import adapter_notes, note_sentences
from compare.report.document import Block, Cell, Table, Tone, cells, note
from compare.report.figures import GAP_TARGETS, bound_gap_text, gap_heading, percent_cell, time_cell
from compare.report.names import Names
from compare.text import duration, plural, some
from compare.verify.status import ANSWERED, Status

MAX_RIVALS = 10  # A table with a column for each solver shows only this many solvers.
MAX_NOTES = 8
_FAILURES = [status for status in Status if status not in (*ANSWERED, Status.FEASIBLE)]
_NOUNS = (Status.TIMEOUT, Status.ERROR)  # The other statuses have no plural.
_GIVEN = {
    GivenForm.ORIGINAL: "the original model",
    GivenForm.TRANSLATED: "our translation of the model",
    GivenForm.BOTH: "some models in the original and some in our translation",
}
# The explanation of each column that needs one, by its heading.
_MEANINGS = {
    "typical time": "The typical time is the geometric mean of the answers and timeouts.",
    "PAR-2": "PAR-2 is the mean time, with each failure at twice the time limit.",
    "proved": "A proof shows that a value is optimal, or that there is no solution.",
    "mean gap": "The gap is how far a value is from the best in this report, and 100% without a "
    "solution.",
    "gap to known": "The gap to known is the mean of how far a value is from the published "
    "optimum or best value, and 100% without a solution.",
    "gap to bound": "Where nobody has a proof, the best value may be far from the optimum. The gap "
    "to bound is the mean gap to the best bound or proof, of any solver or of --known, and "
    "100% without one.",
    "integral": "The integral is the mean of the gap over the time limit.",
    "Borda": "Borda gives up to one point for each win over a rival, so more is better.",
    "XCSP3": "XCSP3 is that competition's score, where more is better. The order is by that score, "
    "then by the mean gap, and only then by time.",
    "guesses": "Guesses is the mean for an answer; each solver counts in its own way.",
    "build": "Build is the median time spent stating the model, which is a part of the whole.",
}


def level_order(level: str) -> tuple[int, str]:
    """A sort key: the known levels from easy to hard, and then any others by name."""
    return [*LEVELS, level].index(level), level


def level_noun(group: Group) -> str:
    """What the column `level` holds: puzzles have levels, and other problems have families."""
    return "family" if group.noun == "problem" else "level"


def failures(statuses: Mapping[Status, int]) -> list[str]:
    """A text such as "3 timeouts" for each kind of failure that occurred."""
    texts = []
    for status in _FAILURES:
        count = statuses[status]
        if count:
            texts.append(plural(count, status) if status in _NOUNS else f"{count:,} {status}")
    return texts


def solves_each(group: Group) -> str:
    least = min(row.solves for row in group.ranking)
    most = max(row.solves for row in group.ranking)
    text = f"{plural(most, 'solve')} a solver"
    return f"{least:,} to {text}" if least < most else text


def best_first(groups: list[Group]) -> list[str]:
    """The solvers by their mean rank. Where one is not ranked, it counts as the last."""
    ranks = [{row.solver: rank for rank, row in enumerate(group.ranking)} for group in groups]
    solvers = dict.fromkeys(solver for own in ranks for solver in own)
    return sorted(solvers, key=lambda solver: sum(own.get(solver, len(solvers)) for own in ranks))


def blocks(study: Study) -> list[Block]:
    """A table for each ranking, and then the legend that they share."""
    tables = [_ranking(study, group) for group in study.rankings]
    if not tables:
        return []
    return [*tables, note(" ".join(_legend(study, tables)))]


def _ranking(study: Study, group: Group) -> Table:
    notes = adapter_notes(group)
    rows = list(group.ranking)
    if len(rows) > 1:
        rows.append(group.virtual_best)
    figures = [_figures(group, row) for row in rows]
    headings = [heading for heading in figures[0] if any(own[heading].text for own in figures)]

    lines = []
    for row, own in zip(rows, figures, strict=True):
        line = [_name(study, row, is_noted=row.solver in notes), _answers(row)]
        line += [own[heading] for heading in headings]
        if row.rank and not group.optimises and group.is_flattered(row.solver):
            line[2:] = [cell._replace(tone=Tone.MUTED) for cell in line[2:]]
        if row.rank is None:
            line = [cell._replace(tone=Tone.MUTED) for cell in line]
        lines.append(line)

    puzzles = group.virtual_best.puzzles
    title = f"{group.name}: {plural(puzzles, group.noun)}"
    if any(row.solves != puzzles for row in group.ranking):
        title += f", {solves_each(group)}"
    remarks = note_sentences(notes) + _doubts(study, group)
    if group.optimises and group.gap_to is not GapTo.REPORT:
        remarks.append(f"The gap and the integral are measured to {GAP_TARGETS[group.gap_to]}.")
    if group not in study.by_kind:  # For the other groups, these notes stand under the verdict.
        remarks += what_was_ranked(study, group, Names(study))
    return Table(cells("solver", group.verb, *headings), lines, title, remarks, style="standings")


def _name(study: Study, row: RankingRow, is_noted: bool) -> Cell:
    text = f"{row.rank}. {row.solver}" if row.rank else row.solver
    if is_noted:
        text += "*"
    if row.solver in study.wrong:
        return Cell(f"{text} (WRONG)", "", Tone.BAD, row.solver)
    return Cell(text, solver=row.solver)


def _answers(row: RankingRow) -> Cell:
    failed = ", ".join(failures(row.statuses)) if row.rank else ""
    return Cell(f"{row.answered:,}/{row.solves:,}", failed)


def _doubts(study: Study, group: Group) -> list[str]:
    doubts = []
    doubted = Counter(group.solves["solver"][unconfirmed(group.solves)])
    if doubted:
        claims = [f"{count:,} of {solver}" for solver, count in doubted.items()]
        doubts.append(f"Claims that no second solver has confirmed: {some(claims)}.")
    if group.has_formulations and len(study.refutations):
        doubts.append("Some answers disagree, so these figures may be of different problems.")
    return doubts


def what_was_ranked(study: Study, group: Group, names: Names) -> list[str]:
    """Sentences on how the problems reached each solver, and on the solvers that are left out."""
    said = _given_note(group, names) + _model_notes(study, group)
    if len(group.solvers) == 1 and group.has_open_problems and group.gap_to is GapTo.REPORT:
        said.append("Alone, it is measured against its own best values, however poor.")
    if group.left_out:
        left_out = some(list(map(names.short, group.left_out)), 8)
        said.append(f"Not ranked on {group.name}, for want of support: {left_out}.")
    return said


def _given_note(group: Group, names: Names) -> list[str]:
    """A sentence on which solvers got the original models, and which got our translations."""
    clauses = []
    for given, words in _GIVEN.items():
        solvers = [names.short(row.solver) for row in group.ranking if row.given is given]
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
        for text in models[row["problem"]].notes:
            names_by_note[text][row["formulation"] or puzzle_name(row)] = None
    said = [f"In {some(list(names))}: {text}." for text, names in names_by_note.items()]
    if len(said) > MAX_NOTES:
        said[MAX_NOTES:] = [f"The models have {plural(len(said) - MAX_NOTES, 'more note')}."]
    return said


def _figures(group: Group, row: RankingRow) -> dict[str, Cell]:
    """A row's cells by heading. A column whose cells are all empty will be left out."""
    figures = _qualities(group, row) if group.optimises else _speeds(group, row)
    return figures | _costs(row)


def _costs(row: RankingRow) -> dict[str, Cell]:
    costs = dict.fromkeys(["guesses", "build", "memory"], Cell(""))
    if not row.rank:
        return costs
    # A figure that is not known is NaN, which fails each of these tests.
    if row.guesses >= 0:
        decimals = 1 if row.guesses < 100 else 0
        costs["guesses"] = Cell(f"{row.guesses:,.{decimals}f}")
    if row.build_s > 0:
        costs["build"] = Cell(duration(row.build_s))
    if row.peak_mb > 0:
        costs["memory"] = Cell(f"{row.peak_mb:,.0f} MB")
    return costs


def _qualities(group: Group, row: RankingRow) -> dict[str, Cell]:
    gap = gap_heading(group.gap_to)
    headings = ["best value", gap, "gap to bound", "integral", "Borda", "XCSP3"]
    figures = dict.fromkeys(headings, Cell(""))
    figures[gap] = percent_cell(row.scores.gap)
    if group.has_open_problems:
        figures["gap to bound"] = Cell(bound_gap_text(row))
    # The virtual best gets no integral: it is chosen by its final values, which may have come late.
    if row.rank:
        figures["integral"] = percent_cell(row.scores.integral)
    if len(group.solvers) > 1:  # Without a rival, every value of a solver is the best.
        figures["best value"] = Cell(f"{row.scores.best_values:,}/{row.solves:,}")
        if row.rank:
            figures["Borda"] = Cell(f"{row.borda:,.1f}")
            figures["XCSP3"] = Cell(f"{row.scores.xcsp3:,.1f}")
    return figures


def _speeds(group: Group, row: RankingRow) -> dict[str, Cell]:
    timed = group.timed.get(row.solver) if row.rank else group.timed_virtual_best
    figures = {"typical time": time_cell(timed, TimeStatistic.GEOMEAN)}
    # With one puzzle, the other statistics would only repeat the typical time.
    if group.has_one_puzzle:
        has_repeats = len(group.trials.case) > 1
        figures["worst"] = time_cell(timed, TimeStatistic.WORST) if has_repeats else Cell("")
        return figures
    attempted_any = row.statuses[Status.UNSUPPORTED] < row.solves
    return figures | {
        "median": time_cell(timed, TimeStatistic.MEDIAN),
        "mean": time_cell(timed, TimeStatistic.MEAN),
        "p95": time_cell(timed, TimeStatistic.P95),
        "worst": time_cell(timed, TimeStatistic.WORST),
        "PAR-2": time_cell(row if attempted_any else None, TimeStatistic.PAR2),
        "Borda": Cell(f"{row.borda:,.1f}" if row.rank else ""),
    }


def _legend(study: Study, tables: list[Table]) -> list[str]:
    """The sentences that explain the columns and marks which these rankings have."""
    headings = {heading.text for table in tables for heading in table.headings}
    sentences = [meaning for heading, meaning in _MEANINGS.items() if heading in headings]
    by_time = [group for group in study.rankings if not group.optimises]
    if by_time:
        sentences.append(
            "Without an objective, solvers with no wrong answer come first, then those with more "
            "answers, and then the quicker, with each failure counted as the time limit."
        )
    if any(row.at_limit for group in by_time for row in group.timed.values()):
        sentences.append("≥ marks a lower bound: a timeout counts as the time limit.")
    if any(group.is_flattered(solver) for group in by_time for solver in group.solvers):
        sentences.append("The times of a solver that failed more often may hide those failures.")
    if any(row.statuses[Status.STUCK] for group in study.rankings for row in group.ranking):
        sentences.append("A solver is stuck if it stops without an answer, as pure deduction may.")
    if any(len(group.ranking) > 1 for group in study.rankings):
        sentences.append(f"The virtual best takes the best solve of each {study.noun}.")
    return [*sentences, "Small print is the 95% interval."]
