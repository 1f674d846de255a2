"""The table for a paper: each solver's value, bound, gap and times on each problem."""

from statistics import fmean, median
from typing import Any

import pandas as pd

from compare.analysis.findings import unconfirmed
from compare.analysis.groups import Group
from compare.analysis.quality import KnownCosts, cost
from compare.analysis.solves import rows_of
from compare.analysis.study import Study
from compare.report.breakdowns import MAX_ROWS, name_of, objective_cell, omissions, value_range
from compare.report.document import Cell, Table, Tone, cells
from compare.report.figures import GAP_TARGETS, NOTHING, percent, value_text
from compare.report.names import short_labels
from compare.report.rankings import MAX_RIVALS
from compare.text import duration
from compare.verify.fault import FaultKind
from compare.verify.status import FOUND, Status

_BLANK = Cell("")
_SENSES = {"minimize": "minimised", "maximize": "maximised"}


def tables(study: Study) -> list[Table]:
    return [_table(study, group) for group in study.rankings if group.optimises]


def _table(study: Study, group: Group) -> Table:
    """A table with a row for each problem and solver, so that more solvers do not widen it."""
    short = short_labels(list(study.solvers))
    has_both_senses = group.solves["sense"].nunique() > 1
    problems = list(group.solves.groupby("puzzle"))
    rows = []
    for _, own in problems[:MAX_ROWS]:
        solves = rows_of(own)
        about = _about_the_problem(study, own, has_both_senses)
        for solver in group.solvers[:MAX_RIVALS]:
            figures = _figures([solve for solve in solves if solve["solver"] == solver])
            if len(group.solvers) == 1:  # Without a rival, every value is the best.
                figures["value"] = figures["value"]._replace(tone=Tone.PLAIN)
            rows.append(about | {"solver": Cell(short[solver])} | figures)
            about = dict.fromkeys(about, _BLANK)

    headings = [key for key in rows[0] if any(row[key] not in (NOTHING, _BLANK) for row in rows)]
    title = "Values"
    if len(group.solvers) == 1:
        headings.remove("solver")
        title += f" of {group.solvers[0]}"
    if len(study.rankings) > 1:
        title = f"{group.name}: {title}"
    note = " ".join(_explanation(study, group, headings)) + omissions(group, len(problems))
    words = [place for place, key in enumerate(headings) if key in ("problem", "solver")]
    lines = [[row[key] for key in headings] for row in rows]
    return Table(cells(*headings), lines, title, [note], words, "breakdown")


def _about_the_problem(study: Study, solves: pd.DataFrame, with_sense: bool) -> dict[str, Cell]:
    first = solves.iloc[int(solves["stated"].argmin())]  # a solve of the first formulation
    name = study.known.names.get(first["puzzle"]) or name_of(study, solves)
    if with_sense:
        name += f" ({first['sense'][:3]})"
    known = study.known.costs.get(first["puzzle"], KnownCosts())
    return {"problem": Cell(name), "known": _known_cell(known, first["sense"])}


def _known_cell(known: KnownCosts, sense: str) -> Cell:
    # Negating is its own inverse, so `cost` also turns a cost back into a value.
    lower = None if known.dual_bound is None else cost(known.dual_bound, sense)
    upper = None if known.solution is None else cost(known.solution, sense)
    if sense == "maximize":
        lower, upper = upper, lower
    if lower is None:
        return NOTHING if upper is None else Cell(f"≤ {value_text(upper)}")
    if upper is None:
        return Cell(f"≥ {value_text(lower)}")
    return Cell(value_range([lower, upper]))


def _figures(solves: list[Any]) -> dict[str, Cell]:
    """One solver's figures on one problem, over all its repeats and seeds."""
    bounds = []
    for solve in solves:
        bound = solve["objective"] if solve["status"] == Status.SOLVED else solve["bound"]
        if not pd.isna(bound) and solve["status"] != Status.WRONG:
            bounds.append(bound)
    found = [solve for solve in solves if solve["status"] in FOUND]
    # If a solver reported no solutions while it ran, it counts as reaching its value at its end.
    reached_s = [each["wall_s"] if pd.isna(each["best_s"]) else each["best_s"] for each in found]
    return {
        "value": objective_cell(solves),
        "bound": Cell(value_range(bounds)) if bounds else NOTHING,
        "gap": Cell(percent(fmean(solve["gap"] for solve in solves))) if solves else NOTHING,
        "time to value": Cell(duration(median(reached_s))) if found else NOTHING,
        "time to proof": _proof_cell(solves),
    }


def _proof_cell(solves: list[Any]) -> Cell:
    proofs = [solve for solve in solves if solve["answered"]]
    if not proofs:
        return NOTHING
    text = duration(median(solve["wall_s"] for solve in proofs))
    if all(solve["fault"] == FaultKind.UNCONFIRMED for solve in proofs):
        text = f"({text})"
    share = f"{len(proofs)} of {len(solves)}" if len(proofs) < len(solves) else ""
    return Cell(text, share)


def _explanation(study: Study, group: Group, headings: list[str]) -> list[str]:
    said = []
    senses = group.solves["sense"].unique()
    if len(senses) == 1:
        said.append(f"The objective is {_SENSES[senses[0]]}.")
    if "known" in headings:
        said.append("Known is the published optimum, or the bounds on it.")
    said.append("Value is that of the solver's best verified solution.")
    if len(group.solvers) > 1:
        said.append("The best value in this report is marked.")
    if "bound" in headings:
        said.append("Bound is the solver's own claim that no solution is better.")
    target = GAP_TARGETS[group.gap_to]
    said.append(f"The gap is the distance to {target}, divided by the larger of the two values.")
    said.append("Times are from the start of the solve.")
    if (group.solves["answered"] & unconfirmed(group.solves)).any():
        said.append("A time in parentheses is of a proof that no second solver has confirmed.")
    limits = {record.manifest.settings.timeout for record in study.records.values()}
    if len(limits) == 1:
        said.append(f"The time limit is {study.limit:g} s.")
    if any(row.solves > row.puzzles for row in group.ranking):
        said.append("Of several solves, the gap is the mean and each time the median.")
    return said
