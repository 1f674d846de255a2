"""The part of a run that concerns some of its solvers or levels, with no trace of the others.

A teacher can hand a student the report on that student's solver alone.
"""

import shlex
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from compare.analysis.intervals import Values
from compare.runs.record import Record


def excerpt(record: Record, labels: Collection[str], levels: Collection[str] = ()) -> Record:
    """Keep only the solvers with these labels and the puzzles of these levels. An empty `labels` or
    `levels` keeps them all.
    """
    words = ["compare", "report", record.folder.resolve().name]
    if labels:
        record = _of_solvers(record, labels)
        for label in record.manifest.labels:
            words += ["--solver", label]
    if levels:
        record = _of_levels(record, levels)
        for level in levels:
            words += ["--level", level]
    # An excerpt of a gate or a history must give no verdict on the versions. Removing the threshold
    # from the manifest turns that verdict off.
    manifest = replace(record.manifest, command=shlex.join(words), threshold=None)
    return replace(record, manifest=manifest)


def _of_solvers(record: Record, labels: Collection[str]) -> Record:
    solvers = [solver for solver in record.manifest.solvers if solver.label in labels]
    record = with_results(record, record.results["solver"].isin(labels).to_numpy())
    _hide_who_refuted(record.results)
    return replace(record, manifest=replace(record.manifest, solvers=solvers))


def _hide_who_refuted(results: pd.DataFrame) -> None:
    """Rewrite the `detail` of each refuted claim, so that it no longer names the solver that
    refuted the claim.
    """
    refuted = results[results["witness"] != ""]
    places = (" at " + refuted["fault_at"]).where(refuted["fault_at"] != "", "")
    details = refuted["fault"] + places + ": it misses the solution " + refuted["witness"]
    results.loc[refuted.index, "detail"] = details


def _of_levels(record: Record, levels: Collection[str]) -> Record:
    chosen = record.puzzles["level"].isin(levels).to_numpy()
    record = with_results(record, chosen[record.cases])
    # `in_file` keeps each puzzle's row of puzzles.csv, for the commands that reproduce an answer.
    puzzles = record.puzzles[chosen].reset_index(names="in_file")
    sizes = puzzles.groupby("set")["index"].nunique()
    sources = [
        replace(source, taken=int(sizes[source.name]))
        for source in record.manifest.sources
        if source.name in sizes
    ]
    manifest = replace(record.manifest, puzzles=len(puzzles), sources=sources)
    cases = _new_positions(chosen)[record.cases]
    return replace(record, manifest=manifest, puzzles=puzzles, cases=cases)


def with_results(record: Record, kept: Values) -> Record:
    """The record with only the results that `kept` marks, and only their improvements."""
    rows = record.improvements["row"].to_numpy(int)
    improvements = record.improvements.assign(row=_new_positions(kept)[rows])[kept[rows]]
    results = record.results[kept].reset_index(drop=True)
    return replace(record, results=results, cases=record.cases[kept], improvements=improvements)


def _new_positions(kept: Values) -> Values:
    """Where each row of a table stands once the rows that are not kept have been removed."""
    return np.asarray(kept.cumsum() - 1)
