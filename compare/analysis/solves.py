"""The one table that every figure starts from: a row per solve, of one run or of several.

Beside the columns of results.csv it has:

    run         its name, if there are several
    case        the row of the puzzles table: one orientation of one puzzle
    puzzle      a number that all the shuffles of a puzzle share
    trial       a number for a case and a repeat: each solver has at most one solve of it
    answered    it was solved, or rightly called unsolvable
    wanted      the most solutions asked for
    time_s      the time of an answer, and the limit for anything else: failing is never quick
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from compare.engine.rows import ANSWERED
from compare.runs.record import Record
from compare.text import listing

TICK_S = 1e-9  # no time is less, so that its logarithm exists


def solves_of(record: Record) -> pd.DataFrame:
    originals = record.puzzles.groupby(["set", "index"], sort=False).ngroup().to_numpy()
    results, limit = record.results, record.manifest.settings.timeout
    answered = results["status"].isin(ANSWERED)
    solves = results.assign(
        case=record.cases,
        run="",
        puzzle=originals[record.cases],
        answered=answered,
        wanted=record.manifest.settings.solutions,
        time_s=results["wall_s"].clip(lower=TICK_S).where(answered, limit),
    )
    return _with_trials(solves)


def _with_trials(solves: pd.DataFrame) -> pd.DataFrame:
    return solves.assign(trial=solves.groupby(["case", "repeat"]).ngroup())


def contents(puzzles: pd.DataFrame) -> "pd.Series[Any]":
    """What makes two puzzles of different runs the same one."""
    return puzzles["box"] + " " + puzzles["puzzle"]


def side_by_side(records: Mapping[str, Record]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The puzzles and the solves of several runs, each solver named after its run.

    Puzzles are matched by content. Those that some run lacks, or has not reached, form sets of
    their own, so that the solvers of one set have always had the same puzzles.
    """
    tables = []
    for run, (name, record) in enumerate(records.items()):
        table = record.puzzles.assign(content=contents(record.puzzles), run=run, name=name)
        held = np.isin(np.arange(len(table)), record.cases).astype(object) * 2**run
        tables.append(table.assign(copy=table.groupby("content").cumcount(), held=held))
    every = pd.concat(tables, ignore_index=True)
    every["case"] = every.groupby(["content", "copy"], sort=False).ngroup()
    holders = every["held"].groupby(every["case"]).sum().to_numpy()
    puzzles = every.drop_duplicates("case").reset_index(drop=True)
    originals = puzzles.groupby(["run", "set", "index"], sort=False).ngroup().to_numpy()
    for mask in set(holders) - {0, 2 ** len(records) - 1}:
        names = [name for run, name in enumerate(records) if mask >> run & 1]
        puzzles.loc[holders == mask, "set"] += f" (only in {listing(names)})"
    parts, longest = [], max(record.manifest.settings.timeout for record in records.values())
    for name, record in records.items():
        solves = solves_of(record)
        cases = every["case"][every["name"] == name].to_numpy()[record.cases]
        named = solves.assign(solver=solves["solver"] + f" ({name})", case=cases, run=name)
        failed = ~solves["answered"] & (solves["status"] != "timeout")
        named.loc[failed, "time_s"] = longest  # or the run with the shorter limit would look better
        parts.append(named.assign(puzzle=originals[cases], set=puzzles["set"].to_numpy()[cases]))
    puzzles = puzzles.drop(columns=["content", "run", "name", "copy", "held", "case"])
    return puzzles, _with_trials(pd.concat(parts, ignore_index=True))


def by_solver(solves: pd.DataFrame, **columns: Any) -> tuple[list[str], dict[str, Any]]:
    """The solvers, and each column as a matrix of trials by solvers. NaN is a missing solve."""
    rows, trials = pd.factorize(solves["trial"])
    places, solvers = pd.factorize(solves["solver"])
    matrices = {}
    for name, values in columns.items():
        matrices[name] = np.full((len(trials), len(solvers)), np.nan)
        matrices[name][rows, places] = values
    return list(solvers), matrices


def puzzle_name(row: Any) -> str:
    return f"{row['set']} #{row['index']}" + (
        f" shuffle {row['shuffle']}" if row["shuffle"] else ""
    )
