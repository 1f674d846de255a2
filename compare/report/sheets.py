"""The tables beside the ranking, as text, the same for every format."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare.analysis import curves
from compare.analysis.groups import Group
from compare.analysis.quality import FOUND
from compare.analysis.ranking import figures
from compare.analysis.solves import puzzle_name
from compare.analysis.study import Study
from compare.report.tables import MAX_RIVALS, Figure, level_order, percent, rows_of, times
from compare.text import duration

MAX_ROWS = 200


class Sheet(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[Figure]]  # each starts with its name
    note: str


def sheets(study: Study, group: Group, brief: bool = False) -> list[Sheet]:
    made = [_values(study, group), _seeds(study, group)]
    made += [] if brief else [_families(group), _apart(study, group)]
    return [sheet for sheet in made if sheet and sheet.rows]


def _cut(group: Group, rows: int = 0) -> str:
    solvers = f" Only the first {MAX_RIVALS} solvers are shown." * (len(group.solvers) > MAX_RIVALS)
    return solvers + f" These are the first {MAX_ROWS} of {rows:,} rows." * (rows > MAX_ROWS)


def name_of(study: Study, solves: pd.DataFrame) -> str:
    """Of the puzzle of these solves, whichever shuffles they are."""
    return puzzle_name(study.puzzles.loc[solves["case"].iloc[0]].to_dict() | {"shuffle": 0})


def outcome(solves: list[Any]) -> Figure:
    """What one solver made of one problem with an objective, over its repeats and seeds."""
    if not solves:
        return Figure("-")
    found = [solve for solve in solves if solve["status"] in FOUND]
    values = sorted({solve["objective"] for solve in found})
    words = [" to ".join(f"{value:,}" for value in values[:1] + values[1:][-1:])] * bool(values)
    others = {solve["status"] for solve in solves} - set(FOUND)
    words += sorted("no solution" if status == "unsolvable" else status for status in others)
    proofs, proof = [solve for solve in solves if solve["answered"]], ""
    if proofs:
        proof = "proved" + f" {len(proofs)} of {len(solves)}" * (len(proofs) < len(solves))
        proof += ", unconfirmed" * all(solve["fault"] == "unconfirmed" for solve in proofs)
    return Figure(" or ".join(words), proof, all(solve["is_best"] for solve in solves))


def _values(study: Study, group: Group) -> Sheet | None:
    if not group.optimises:
        return None
    solvers, rows = group.solvers[:MAX_RIVALS], []
    problems = group.solves.groupby("puzzle")
    for _, own in list(problems)[:MAX_ROWS]:
        solves = rows_of(own)
        cells = [outcome([s for s in solves if s["solver"] == solver]) for solver in solvers]
        rows.append([Figure(name_of(study, own), solves[0]["sense"][:3]), *cells])
    note = "Each solver's best verified value, with the best in this report marked. A value "
    note += f"without the word 'proved' may not be the optimum.{_cut(group, len(problems))}"
    return Sheet("Values", ["problem", *solvers], rows, note)


def _families(group: Group) -> Sheet | None:
    levels = dict(iter(group.solves.groupby("level")))
    if len(levels) < 2 or group.alone:
        return None
    solvers, rows = group.solvers[:MAX_RIVALS], []
    for level in sorted(map(str, levels), key=level_order)[:MAX_ROWS]:
        solves = levels[level]
        family = Group(level, solves[solves["solver"].isin(solvers)], group.wrong)
        ranks = {row["solver"]: row for row in family.ranking} if family.by_solver else {}
        cells = [_in_family(family, ranks[s]) if s in ranks else Figure("-") for s in solvers]
        rows.append([Figure(level or "(none)", f"{solves['puzzle'].nunique():,}"), *cells])
    word = "family" if group.noun == "problem" else "level"
    what = "mean gap" if group.optimises else "geometric mean of the answers and timeouts"
    note = f"The {what}; with each {word} is its number of {group.noun}s. The solver that ranks "
    note += f"first there is marked, however small its lead.{_cut(group, len(levels))}"
    return Sheet(f"By {word}", [word, *solvers], rows, note)


def _in_family(family: Group, row: Any) -> Figure:
    share, first = f"{row['answered']:,}/{row['solves']:,}", row in family.trusted[:1]
    if family.optimises:
        return Figure(percent(row["gap"]), f"{share} proved", first)
    timed = family.times.get(row["solver"])
    text = "≥ " * bool(timed["at_limit"]) + duration(timed["geomean_s"]) if timed else "-"
    return Figure(text, f"{share} answered" * (row["answered"] < row["solves"]), first)


def _apart(study: Study, group: Group) -> Sheet | None:
    if group.alone or study.versions:
        return None

    def lead(solver: str, rival: str) -> Figure:
        if (puzzle := group.duels.furthest_ahead(solver, rival)) is None:
            return Figure("-")
        trials = group.trials
        at = trials.solve[np.ix_(group.duels.rows(solver, rival), trials.puzzle == puzzle)]
        own, other = (group.solves.iloc[each[each >= 0]] for each in at)
        return Figure(name_of(study, own), f"{_typical(own)} against {_typical(other)}")

    rows = [
        [Figure(solver, f"against {rival}"), lead(solver, rival), lead(rival, solver)]
        for solver, rival in combinations(group.solvers[:MAX_RIVALS], 2)
    ]
    headings = ["solver", "leads most on", "trails most on"]
    measure = "gap, and then the time to a proof" if group.optimises else "ratio of the times"
    note = f"By the {measure}, with a failure at the time limit. The leader's result is first. "
    note += "An extreme may be noise."
    return Sheet(
        f"The {group.noun}s that most separate each pair", headings, rows, note + _cut(group)
    )


def middle(solves: pd.DataFrame) -> Any:
    """Of a solver's repeats and seeds on one problem, the one that went neither best nor worst."""
    order = np.lexsort((solves["wall_s"], -solves["merit"]))
    return solves.iloc[int(order[len(order) // 2])]


def _typical(solves: pd.DataFrame) -> str:
    solve = middle(solves)
    if solve.status == "feasible":
        return f"{solve.objective:,} unproved"
    if not solve.answered:
        return str(solve.status)
    value = getattr(solve, "objective", None)
    return duration(solve.wall_s) if value is None else f"{value:,} in {duration(solve.wall_s)}"


def _seeds(study: Study, group: Group) -> Sheet | None:
    if not group.seeded:
        return None
    swings, rows = curves.swings(group.solves, "seed"), []
    for solver in group.solvers:
        own = group.by_solver[solver]
        if (count := own["seed"].nunique()) < 2:
            continue
        spell = percent if group.optimises else duration
        means = [
            figures(each)["gap" if group.optimises else "geomean_s"]
            for _, each in own.groupby("seed")
        ]
        row = [Figure(text) for text in (solver, str(count), spell(min(means)), spell(max(means)))]
        row += [Figure("-")] * 2
        if solver in swings.index:
            moved: Any = swings[solver]
            where = name_of(study, own[own["puzzle"] == moved.idxmax()])
            row[-2:] = Figure(times(moved.median())), Figure(times(moved.max()), where)
        rows.append(row)
    headings = ["solver", "seeds", "best seed", "worst seed", "median swing", "widest swing"]
    what = "mean gap" if group.optimises else "geometric mean, with each failure at the time limit"
    note = f"The best and the worst seed have their {what}. A swing is the time of the slowest "
    note += f"seed over the fastest on one {group.noun}. Timing noise is part of it."
    return Sheet("How far the seed moves each solver", headings, rows, note)
