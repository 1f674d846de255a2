"""The tables that break a ranking down: by seed, by source and by family."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis import curves, seeds
from compare.analysis.groups import Group
from compare.analysis.ranking import TimeStatistic, summarise
from compare.analysis.solves import puzzle_name
from compare.analysis.study import Study
from compare.report.document import Cell, Table, Tone, cells
from compare.report.figures import (
    GAP_TARGETS,
    NOTHING,
    bound_gap_text,
    percent,
    time_cell,
    times,
    value_text,
)
from compare.report.rankings import MAX_RIVALS, level_noun, level_order
from compare.text import duration
from compare.verify.status import FOUND, Status
from solvers.problems.objective import Value, beats

MAX_ROWS = 200


def tables(study: Study, group: Group) -> list[Table]:
    """The tables that apply to this group."""
    made = [
        _seeds(study, group),
        _parts(group, "set", "source"),
        _parts(group, "level", level_noun(group)),
        _separating_puzzles(study, group),
    ]
    found = [table for table in made if table and table.rows]
    if len(study.rankings) > 1:
        found = [replace(table, title=f"{group.name}: {table.title}") for table in found]
    return found


def _table(title: str, headings: list[str], rows: list[list[Cell]], note: str) -> Table:
    return Table(cells(*headings), rows, title, [note], range(len(headings)), "breakdown")


def _marked(cell: Cell, is_best: bool) -> Cell:
    return cell._replace(tone=Tone.BEST) if is_best else cell


def omissions(group: Group, rows: int = 0) -> str:
    """The end of a note, which says what a large table leaves out."""
    text = ""
    if len(group.solvers) > MAX_RIVALS:
        text += f" Only the first {MAX_RIVALS} solvers are shown."
    if rows > MAX_ROWS:
        text += f" These are the first {MAX_ROWS} of {rows:,} rows."
    return text


def name_of(study: Study, solves: pd.DataFrame) -> str:
    """The name of the puzzle that these solves share, without the number of a shuffle."""
    return puzzle_name(study.puzzles.loc[solves["case"].iloc[0]].to_dict() | {"shuffle": 0})


def value_range(values: list[Value]) -> str:
    """The least and the greatest of some values, or just one if they tie."""
    least, most = min(values), max(values)
    ends = [least, most] if beats(least, most) else [least]
    return " to ".join(map(value_text, ends))


def objective_cell(solves: list[Any]) -> Cell:
    """A cell with one solver's objective values on one problem, over all its repeats and seeds."""
    if not solves:
        return NOTHING
    found = [solve for solve in solves if solve["status"] in FOUND]
    words = []
    if found:
        words.append(value_range([solve["objective"] for solve in found]))
    others = {solve["status"] for solve in solves} - set(FOUND)
    words += sorted("no solution" if status == Status.UNSOLVABLE else status for status in others)
    is_best = all(solve["is_best"] for solve in solves)
    return _marked(Cell(" or ".join(words)), is_best)


def _parts(group: Group, column: str, word: str) -> Table | None:
    """The solvers' figures on each part of a group, as this column of the solves divides it."""
    parts = dict(iter(group.solves.groupby(column)))
    if len(parts) < 2 or group.has_one_puzzle:
        return None
    solvers = group.solvers[:MAX_RIVALS]
    rows = []
    for name in sorted(map(str, parts), key=level_order)[:MAX_ROWS]:
        solves = parts[name]
        part = Group(name, solves[solves["solver"].isin(solvers)], group.wrong)
        figures = [_in_part(part, s) if s in part.by_solver else NOTHING for s in solvers]
        rows.append([Cell(name or "(none)", f"{solves['puzzle'].nunique():,}"), *figures])
    what = f"mean gap to {GAP_TARGETS[group.gap_to]}" if group.optimises else "typical time"
    note = f"The {what}; with each {word} is its number of {group.noun}s. The solver that ranks "
    note += f"first there is marked, however small its lead.{omissions(group, len(parts))}"
    return _table(f"By {word}", [word, *solvers], rows, note)


def _in_part(part: Group, solver: str) -> Cell:
    row = part.row_of(solver)
    share = f"{row.answered:,}/{row.solves:,}"
    is_first = row in part.trusted[:1]
    if part.optimises:
        small_print = f"{share} proved"
        if part.has_open_problems:
            small_print += f", gap to bound {bound_gap_text(row)}"
        return _marked(Cell(percent(row.scores.gap.value), small_print), is_first)
    time = time_cell(part.timed.get(solver), TimeStatistic.GEOMEAN)
    small_print = f"{share} answered" if row.answered < row.solves else ""
    return _marked(Cell(time.text, small_print), is_first)


def _separating_puzzles(study: Study, group: Group) -> Table | None:
    if group.has_one_puzzle or not study.compares_pairs:
        return None

    def lead(solver: str, rival: str) -> Cell:
        puzzle = group.head_to_head.furthest_ahead(solver, rival)
        if puzzle is None:
            return NOTHING
        trials = group.trials
        positions = trials.solve[np.ix_(trials.rows(solver, rival), trials.puzzle == puzzle)]
        own, other = (group.solves.iloc[each[each >= 0]] for each in positions)
        return Cell(name_of(study, own), f"{_typical(own)} against {_typical(other)}")

    rows = [
        [Cell(solver, f"against {rival}"), lead(solver, rival), lead(rival, solver)]
        for solver, rival in combinations(group.solvers[:MAX_RIVALS], 2)
    ]
    headings = ["solver", "leads most on", "trails most on"]
    measure = "gap, and then the time to a proof" if group.optimises else "ratio of the times"
    note = f"By the {measure}, with a failure at the time limit. The leader's result is first. "
    note += "An extreme may be noise."
    return _table(
        f"The {group.noun}s that most separate each pair", headings, rows, note + omissions(group)
    )


def middle(solves: pd.DataFrame) -> Any:
    """The median solve among a solver's repeats and seeds on one problem."""
    order = np.lexsort((solves["wall_s"], -solves["merit"]))
    return solves.iloc[int(order[len(order) // 2])]


def _typical(solves: pd.DataFrame) -> str:
    solve = middle(solves)
    if solve.status == Status.FEASIBLE:
        return f"{value_text(solve.objective)} unproved"
    if not solve.answered:
        return str(solve.status)
    value = getattr(solve, "objective", None)
    if value is None:
        return duration(solve.wall_s)
    return f"{value_text(value)} in {duration(solve.wall_s)}"


def _seeds(study: Study, group: Group) -> Table | None:
    if not group.has_seeds:
        return None
    seeded = [solver for solver in group.solvers if group.by_solver[solver]["seed"].nunique() > 1]
    headings = ["solver", "seeds", "best seed", "worst seed", "median swing", "widest swing"]
    what = "mean gap" if group.optimises else "geometric mean, with each failure at the time limit"
    note = (
        "The seed changed the search where the guesses, other counters or solutions differ, or "
        f"where {seeds.FEWEST_REPEATS} repeats of each seed set the times apart. The figures cover "
        f"those {group.noun}s alone, as any other difference may be timing noise. The best and the "
        f"worst seed have their {what}. A swing is the time of the slowest seed over the fastest "
        f"on one {group.noun}; noise is in it, but not in the swing of the guesses."
    )
    rows = [_seed_row(study, group, solver) for solver in seeded]
    return _table("How far the seed moves each solver", [*headings, "search changed"], rows, note)


def _seed_row(study: Study, group: Group, solver: str) -> list[Cell]:
    own = group.by_solver[solver]
    effects = seeds.effects(study.solves.loc[own.index], study.improvements, study.limit)
    changed = [puzzle for puzzle, effect in effects.items() if effect is seeds.Effect.CHANGED]
    unknown = list(effects.values()).count(seeds.Effect.UNKNOWN)
    summary = f"on {len(changed):,} of {len(effects):,}"
    if unknown == len(effects):
        summary = "cannot tell from timing noise"
    elif unknown:
        summary += f"; cannot tell on {unknown:,}"
    elif not changed:
        summary = "never: the seed did nothing"
    moved = [NOTHING] * 4
    if changed:
        solves = own[own["puzzle"].isin(changed)]
        moved = [*_best_and_worst_seed(group, solves), *_swings(study, solves)]
    return [Cell(solver), Cell(str(own["seed"].nunique())), *moved, Cell(summary)]


def _best_and_worst_seed(group: Group, solves: pd.DataFrame) -> list[Cell]:
    rows = [summarise(str(seed), own) for seed, own in solves.groupby("seed")]
    if group.optimises:
        gaps = [row.scores.gap.value for row in rows]
        return [Cell(percent(min(gaps))), Cell(percent(max(gaps)))]
    means = [row.geomean.value for row in rows]
    return [Cell(duration(min(means))), Cell(duration(max(means)))]


def _swings(study: Study, solves: pd.DataFrame) -> list[Cell]:
    """Two cells for how much a solver's times vary between seeds. The first is for the median
    puzzle, and the second for the puzzle on which they vary most.
    """
    swings = curves.swings(solves, "seed").droplevel("solver")
    if swings.empty:
        return [NOTHING] * 2
    guesses = solves[solves["answered"]].dropna(subset="guesses").groupby("puzzle")["guesses"]
    in_guesses = (guesses.max().clip(lower=1) / guesses.min().clip(lower=1))[guesses.size() > 1]
    median = f"{times(in_guesses.median())} in guesses" if len(in_guesses) else ""
    puzzle: Any = swings.idxmax()
    widest = name_of(study, solves[solves["puzzle"] == puzzle])
    if puzzle in in_guesses.index:
        widest += f", {times(in_guesses[puzzle])} in guesses"
    return [Cell(times(swings.median()), median), Cell(times(swings.max()), widest)]
