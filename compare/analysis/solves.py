"""The one table that every figure starts from: a row per solve, of one run or of several.

Beside the columns of results.csv it has:

    run         solvers with the same value here took turns with each other
    kind        of the problem: classic, killer and so on
    case        the row of the puzzles table: one orientation of one puzzle
    puzzle      a number that all the shuffles of a puzzle share
    trial       a number for a case and a repeat: each solver has at most one solve of it
    answered    it was solved, or rightly called unsolvable
    timed       it was answered or ran to the time limit, so `time_s` really passed
    sense       of the problem's objective, if it has one
    seed        a number for `solver_seed`
    wanted      the most solutions asked for
    time_s      the time of an answer, and the limit for anything else: failing is never quick

With an objective only a proof is an answer; quality.py scores the rest.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from compare.analysis import quality
from compare.runs.record import Record
from compare.text import listing
from compare.verify.status import ANSWERED

MODELS = ("model", quality.KIND)  # the kinds that are no grid
ONLY_IN = " (only in "  # in the name of a set that some run or formulation lacks
TICK_S = 1e-9  # no time is less, so that its logarithm exists


def solves_of(record: Record) -> pd.DataFrame:
    originals = record.puzzles.groupby(["set", "index"], sort=False).ngroup().to_numpy()
    results, limit = record.results, record.manifest.settings.timeout
    answered = results["status"].isin(ANSWERED)
    stopped = (results["status"] == "feasible") & (results["wall_s"] > 0.99 * limit)
    solves = results.assign(
        case=record.cases,
        run=results["solver"].map({s.label: s.added for s in record.manifest.solvers}),
        kind=record.puzzles["kind"].array.take(record.cases),
        puzzle=originals[record.cases],
        answered=answered,
        timed=answered | stopped | (results["status"] == "timeout"),
        sense=record.puzzles["sense"].array.take(record.cases),
        seed=pd.factorize(results["solver_seed"])[0] + 1,
        wanted=record.manifest.settings.solutions,
        time_s=results["wall_s"].clip(lower=TICK_S).where(answered, limit),
    )
    return _with_trials(solves)


def _with_trials(solves: pd.DataFrame) -> pd.DataFrame:
    return solves.assign(trial=solves.groupby(["case", "repeat"]).ngroup())


def contents(record: Record) -> "pd.Series[Any]":
    """What makes two puzzles of different runs the same one."""
    puzzles = record.puzzles
    by_key = {key: problem.content for key, problem in record.by_key.items()}
    keys = puzzles["problem"].map(by_key | {"": ""}) if by_key else puzzles["problem"]
    return puzzles["box"] + " " + puzzles["puzzle"] + " " + keys


def restated(one: Record, other: Record) -> list[str]:
    """A sentence on the models that two releases made differently of one source, if any."""

    def models(record: Record) -> dict[tuple[Any, ...], str]:
        digests = {s.name: s.sha256 for s in record.manifest.sources if s.path}
        table = record.puzzles.assign(content=contents(record)).query("kind == 'model'")
        rows = table[["set", "index", "shuffle", "id", "content"]].to_numpy()
        return {(*place, digests.get(place[0])): content for *place, content in rows}

    if one.manifest.format == other.manifest.format:
        return []
    ours, theirs = models(one), models(other)
    sets = sorted({place[0] for place in ours if theirs.get(place, ours[place]) != ours[place]})
    return [
        f"Some models of {listing(sets)} are not paired, as an earlier release stated them "
        "otherwise (as when it translated what this one keeps); run those again with this one"
    ] * bool(sets)


def side_by_side(records: Mapping[str, Record]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The puzzles and the solves of several runs, each solver named after its run.

    Puzzles are matched by content. Those that some run lacks, or has not reached, form sets of
    their own, so that the solvers of one set have always had the same puzzles.
    """
    tables = []
    for run, (name, record) in enumerate(records.items()):
        table = record.puzzles.assign(content=contents(record), run=run, name=name)
        held = np.isin(np.arange(len(table)), record.cases).astype(object) * 2**run
        tables.append(table.assign(copy=table.groupby("content").cumcount(), held=held))
    every = pd.concat(tables, ignore_index=True)
    every["case"] = every.groupby(["content", "copy"], sort=False).ngroup()
    holders = every["held"].groupby(every["case"]).sum().to_numpy()
    puzzles = every.drop_duplicates("case").reset_index(drop=True)
    originals = puzzles.groupby(["run", "set", "index"], sort=False).ngroup().to_numpy()
    for mask in set(holders) - {0, 2 ** len(records) - 1}:
        names = [name for run, name in enumerate(records) if mask >> run & 1]
        puzzles.loc[holders == mask, "set"] += f"{ONLY_IN}{listing(names)})"
    parts, longest = [], max(record.manifest.settings.timeout for record in records.values())
    for name, record in records.items():
        solves = solves_of(record)
        cases = every["case"][every["name"] == name].to_numpy()[record.cases]
        named = solves.assign(solver=solves["solver"] + f" ({name})", case=cases)
        named["run"] += f" {name}"
        # Or the run with the shorter limit would look better.
        named.loc[~solves["timed"], "time_s"] = longest
        parts.append(named.assign(puzzle=originals[cases], set=puzzles["set"].to_numpy()[cases]))
    puzzles = puzzles.drop(columns=["content", "run", "name", "copy", "held", "case"])
    return puzzles, _with_trials(pd.concat(parts, ignore_index=True))


def contender(solver: Any, formulation: Any) -> Any:
    return solver + " on " + formulation


def across_formulations(solves: pd.DataFrame, puzzles: pd.DataFrame) -> pd.DataFrame:
    """Make each solver on each formulation a solver of its own, and one problem of those that
    share an id. Problems that some formulation lacks form sets of their own.

    `label` keeps the solver, and `stated` the row of the puzzles table that it was given.
    """
    solves = solves.assign(label=solves["solver"], stated=solves["case"])
    own = puzzles[puzzles["formulation"] != ""]
    every = list(own["formulation"].unique())
    if len(every) < 2:
        return solves.assign(formulation="")
    own = own.assign(case=own.index, copy=own.groupby(["formulation", "id", "shuffle"]).cumcount())
    same = own.groupby(["id", "copy", "shuffle"])
    name = own["set"].iloc[0] if own["set"].nunique() == 1 else "formulations"
    sets = same["formulation"].transform(
        lambda has: name + f"{ONLY_IN}{listing(list(has))})" * (len(has) < len(every))
    )
    stated = solves["stated"][solves["formulation"] != ""]
    originals = own.groupby(["id", "copy"], sort=False).ngroup() + len(puzzles)
    for column, values in (
        ("case", same["case"].transform("first")),
        ("puzzle", originals),
        ("set", sets),
    ):
        solves.loc[stated.index, column] = stated.map(values)
    solves["level"] = puzzles["level"].array.take(solves["case"].to_numpy())
    named = contender(solves["solver"], solves["formulation"])
    solves.loc[stated.index, "solver"] = named[stated.index]
    return _with_trials(solves)


class Trials:
    """Solves as matrices, with a row for each solver and a column for each trial."""

    def __init__(self, solves: pd.DataFrame) -> None:
        columns, trials = pd.factorize(solves["trial"], sort=True)
        rows, solvers = pd.factorize(solves["solver"])
        self.solvers: list[str] = list(solvers)

        def matrix(values: Any, missing: Any) -> NDArray[Any]:
            filled = np.full((len(solvers), len(trials)), missing)
            filled[rows, columns] = values
            return filled

        self.solve = matrix(np.arange(len(solves)), -1)  # the position in `solves`
        self.present = self.solve >= 0
        self.time = matrix(solves["time_s"], 1.0)
        self.answered = matrix(solves["answered"], False)
        self.timed = matrix(solves["timed"], False)
        self.merit = matrix(solves["merit"], 0.0)
        self.seed = matrix(solves["seed"], 0)
        self.solves = solves
        some_solve = self.solve.max(axis=0)
        self.case = solves["case"].to_numpy()[some_solve]
        self.puzzle = pd.factorize(solves["puzzle"].to_numpy()[some_solve], sort=True)[0]
        self.runs: list[str] = solves["run"].iloc[self.solve.max(axis=1)].tolist()
        self.unit = solves["unit"].to_numpy()[some_solve]

    def of(self, column: str) -> NDArray[np.float64]:
        """The matrix of any other column of numbers, with NaN where there is none."""
        values = self.solves[column].to_numpy(float, na_value=np.nan)
        return np.where(self.present, values[self.solve], np.nan)


def puzzle_name(row: Any) -> str:
    """A model goes by its id. A grid's is seldom a name."""
    return row["id"] if row.get("kind") in MODELS and row["id"] else place_in_set(row)


def place_in_set(row: Any) -> str:
    shuffle = f" shuffle {row['shuffle']}" if row["shuffle"] else ""
    return f"{row['set']} #{row['index']}{shuffle}"
