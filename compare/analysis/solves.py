"""The table that every figure starts from. It has a row for each solve, of one run or of several.

Beside the columns of results.csv it has these:

    run         Solvers with the same value here took turns with each other.
    kind        The kind of the problem: classic, killer and so on.
    sense       "minimize" or "maximize", if the problem has an objective.
    case        The row of the puzzles table, which is one shuffle of one puzzle.
    puzzle      A number that all the shuffles of a puzzle share.
    trial       A number for each repeat of each case. A solver has at most one solve of a trial.
    seed        The solver's seed, numbered from 1. It is 0 if the solver was given none.
    wanted      The number of solutions that was asked for.
    answered    The problem was solved, or rightly called unsolvable. With an objective, only a
                proof is an answer.
    timed       It was answered or ran to the time limit, so its `time_s` was really measured.
    time_s      The time of an answer. Anything else counts as the time limit, so that a solver
                gains nothing by failing quickly.

`across_formulations` and `quality.scored` add further columns.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis import quality
from compare.runs.contenders import contender, label_in_run
from compare.runs.record import Record
from compare.text import listing
from compare.verify.status import ANSWERED, Status

MODEL_KINDS = ("model", quality.KIND)  # The kinds of problem that are not grids.
TICK_S = 1e-9  # Shorter times are rounded up to this, so that every time has a logarithm.


def solves_of(record: Record) -> pd.DataFrame:
    """The table of solves of one run."""
    results = record.results
    limit = record.manifest.settings.timeout
    puzzle_of_case = record.puzzles.groupby(["set", "index"], sort=False).ngroup().to_numpy()
    answered = results["status"].isin(ANSWERED)
    timed_out = results["status"] == Status.TIMEOUT
    stopped_at_limit = (results["status"] == Status.FEASIBLE) & (results["wall_s"] > 0.99 * limit)
    solves = results.assign(
        case=record.cases,
        run=results["solver"].map({s.label: s.added for s in record.manifest.solvers}),
        kind=record.puzzles["kind"].array.take(record.cases),
        puzzle=puzzle_of_case[record.cases],
        answered=answered,
        timed=answered | stopped_at_limit | timed_out,
        sense=record.puzzles["sense"].array.take(record.cases),
        seed=pd.factorize(results["solver_seed"])[0] + 1,
        wanted=record.manifest.settings.solutions,
        time_s=results["wall_s"].clip(lower=TICK_S).where(answered, limit),
    )
    return _with_trials(solves)


def _with_trials(solves: pd.DataFrame) -> pd.DataFrame:
    return solves.assign(trial=solves.groupby(["case", "repeat"]).ngroup())


def contents(record: Record) -> "pd.Series[Any]":
    """A text that identifies each puzzle, so that equal puzzles can be matched across runs."""
    puzzles = record.puzzles
    problems = puzzles["problem"]
    if record.by_key:
        content_by_key = {key: problem.content for key, problem in record.by_key.items()}
        problems = problems.map(content_by_key | {"": ""})
    return puzzles["box"] + " " + puzzles["puzzle"] + " " + problems


def restated(one: Record, other: Record) -> list[str]:
    """A warning if two releases of compare made different models from the same source file."""
    if one.manifest.format == other.manifest.format:
        return []
    ours = _models_by_origin(one)
    theirs = _models_by_origin(other)
    changed = [origin for origin in ours.keys() & theirs.keys() if ours[origin] != theirs[origin]]
    if not changed:
        return []
    sets = sorted({set_name for set_name, *_ in changed})
    return [
        f"Some models of {listing(sets)} are not paired, as an earlier release stated them "
        "otherwise (as when it translated what this one keeps); run those again with this one"
    ]


def _models_by_origin(record: Record) -> dict[tuple[Any, ...], str]:
    """The content of each model, keyed by its set, its place in that set, and the digest of its
    source file.
    """
    digests = {source.name: source.sha256 for source in record.manifest.sources if source.path}
    models = record.puzzles.assign(content=contents(record)).query("kind == 'model'")
    rows = models[["set", "index", "shuffle", "id", "content"]].to_numpy()
    return {(name, *place, digests.get(name)): content for name, *place, content in rows}


def side_by_side(records: Mapping[str, Record]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The puzzles and the solves of several runs, with each solver named after its run.

    Puzzles are matched by their content. Those that some run lacks, or has not reached, form sets
    of their own, so that all solvers in one ranking have had the same puzzles.
    """
    every = _matched_puzzles(records)
    puzzles = every.drop_duplicates("case").reset_index(drop=True)
    puzzle_of_case = puzzles.groupby(["run", "set", "index"], sort=False).ngroup().to_numpy()
    runs_of_case = every["run_bit"].groupby(every["case"]).sum().to_numpy()
    all_runs = 2 ** len(records) - 1
    for bits in set(runs_of_case) - {0, all_runs}:
        names = [name for run, name in enumerate(records) if bits & 2**run]
        puzzles.loc[runs_of_case == bits, "set"] += _only_in(names)

    longest_limit = max(record.manifest.settings.timeout for record in records.values())
    parts = []
    for name, record in records.items():
        solves = solves_of(record)
        cases = every["case"][every["name"] == name].to_numpy()[record.cases]
        solves = solves.assign(
            solver=label_in_run(solves["solver"], name),
            run=solves["run"] + f" {name}",
            case=cases,
            puzzle=puzzle_of_case[cases],
            set=puzzles["set"].to_numpy()[cases],
        )
        # A failure other than a timeout counts as the longest time limit of all the runs. Otherwise
        # a shorter limit would be an advantage.
        solves.loc[~solves["timed"], "time_s"] = longest_limit
        parts.append(solves)
    puzzles = puzzles.drop(columns=["content", "run", "name", "copy", "run_bit", "case"])
    return puzzles, _with_trials(pd.concat(parts, ignore_index=True))


def _matched_puzzles(records: Mapping[str, Record]) -> pd.DataFrame:
    """The puzzles of all runs in one table, in which equal puzzles have the same `case`.

    If a run has a puzzle twice, its second `copy` matches the second copy in another run.

    `run_bit` is 2**run if the run has a solve of the puzzle, and otherwise 0. So the bits of its
    sum over a case say which runs have a solve of that case.
    """
    tables = []
    for run, (name, record) in enumerate(records.items()):
        table = record.puzzles.assign(content=contents(record), run=run, name=name)
        reached = np.isin(np.arange(len(table)), record.cases)
        run_bits = reached.astype(object) * 2**run  # Python's integers allow any number of runs.
        tables.append(table.assign(copy=table.groupby("content").cumcount(), run_bit=run_bits))
    every = pd.concat(tables, ignore_index=True)
    every["case"] = every.groupby(["content", "copy"], sort=False).ngroup()
    return every


def _only_in(names: list[str]) -> str:
    """The suffix for the name of a set that only the named runs or formulations have."""
    return f" (only in {listing(names)})"


def across_formulations(solves: pd.DataFrame, puzzles: pd.DataFrame) -> pd.DataFrame:
    """Prepare the solves for comparing formulations, which are different models of one problem.

    Each solver on each formulation becomes a solver of its own, called a contender, and models with
    the same id become one case. These columns are added:

        label                   The solver's own name.
        stated                  The row of the puzzles table that the solver was really given.
        lacks_a_formulation     Some formulation has no model of this problem. Such problems form
                                sets of their own.
    """
    solves = solves.assign(label=solves["solver"], stated=solves["case"], lacks_a_formulation=False)
    models = puzzles[puzzles["formulation"] != ""]
    formulation_count = models["formulation"].nunique()
    if formulation_count < 2:
        return solves.assign(formulation="")

    copies = models.groupby(["formulation", "id", "shuffle"]).cumcount()
    models = models.assign(case=models.index, copy=copies)
    same_case = models.groupby(["id", "copy", "shuffle"])
    common_set = models["set"].iloc[0] if models["set"].nunique() == 1 else "formulations"

    def set_name(formulations: "pd.Series[str]") -> str:
        if len(formulations) < formulation_count:
            return f"{common_set}{_only_in(list(formulations))}"
        return str(common_set)

    new_values = {
        "case": same_case["case"].transform("first"),
        "puzzle": models.groupby(["id", "copy"], sort=False).ngroup() + len(puzzles),
        "set": same_case["formulation"].transform(set_name),
        "lacks_a_formulation": same_case["case"].transform("size") < formulation_count,
    }
    stated = solves["stated"][solves["formulation"] != ""]
    for column, by_model in new_values.items():
        solves.loc[stated.index, column] = stated.map(by_model)
    solves["level"] = puzzles["level"].array.take(solves["case"].to_numpy())
    contenders = contender(solves["solver"], solves["formulation"])
    solves.loc[stated.index, "solver"] = contenders[stated.index]
    return _with_trials(solves)


def puzzle_name(row: Any) -> str:
    """The name of a problem in a report. A model is named by its id. A grid is named by its place
    in its set, since its id seldom says much.
    """
    if row.get("kind") in MODEL_KINDS and row["id"]:
        return str(row["id"])
    return place_in_set(row)


def place_in_set(row: Any) -> str:
    """A puzzle's place in its set, as in "graded #3 shuffle 2"."""
    place = f"{row['set']} #{row['index']}"
    if row["shuffle"]:
        place += f" shuffle {row['shuffle']}"
    return place


def rows_of(table: pd.DataFrame) -> list[Any]:
    """Each row as a dict of plain Python values, with NaN for any that is missing."""
    if table.empty:  # Converting a column takes time even if it has no rows.
        return []
    names = table.columns.tolist()
    columns = [table[name].to_numpy(object, na_value=float("nan")).tolist() for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
