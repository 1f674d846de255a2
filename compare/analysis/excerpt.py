"""The part of a run that concerns some of its solvers, with no trace of the others."""

import shlex
from collections.abc import Collection
from dataclasses import replace

from compare.runs.record import Record


def excerpt(record: Record, labels: Collection[str]) -> Record:
    solvers = [solver for solver in record.manifest.solvers if solver.label in labels]
    flags = [word for solver in solvers for word in ("--solver", solver.label)]
    command = shlex.join(["compare", "report", record.folder.resolve().name, *flags])
    kept = record.results["solver"].isin(labels).to_numpy()
    results = record.results[kept].reset_index(drop=True)
    # The words of a refuted claim name the solver that refuted it.
    refuted = results[results["witness"] != ""]
    places = (" at " + refuted["fault_at"]).where(refuted["fault_at"] != "", "")
    words = refuted["fault"] + places + ": it misses the solution " + refuted["witness"]
    results.loc[refuted.index, "detail"] = words
    # Without its threshold, a part of a gate or a history claims no verdict on the versions.
    manifest = replace(record.manifest, solvers=solvers, command=command, threshold=None)
    points = record.improvements[record.improvements["solver"].isin(labels)]
    points = points.assign(row=kept.cumsum()[points["row"].to_numpy(int)] - 1)
    cases = record.cases[kept]
    return replace(record, manifest=manifest, results=results, cases=cases, improvements=points)
