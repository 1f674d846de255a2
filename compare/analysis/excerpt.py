"""The part of a run that concerns some of its solvers or levels, with no trace of the others."""

import shlex
from collections.abc import Collection
from dataclasses import replace

from compare.runs.record import Record


def excerpt(record: Record, labels: Collection[str], levels: Collection[str] = ()) -> Record:
    """Where no label or no level is given, all are kept."""
    solvers = [s for s in record.manifest.solvers if s.label in labels or not labels]
    flags = [word for s in solvers if labels for word in ("--solver", s.label)]
    flags += [word for level in levels for word in ("--level", level)]
    command = shlex.join(["compare", "report", record.folder.resolve().name, *flags])
    chosen = record.puzzles["level"].isin(levels).to_numpy() | (not levels)
    kept = record.results["solver"].isin([s.label for s in solvers]).to_numpy()
    kept = kept & chosen[record.cases]
    results = record.results[kept].reset_index(drop=True)
    if labels:  # the words of a refuted claim name the solver that refuted it
        refuted = results[results["witness"] != ""]
        places = (" at " + refuted["fault_at"]).where(refuted["fault_at"] != "", "")
        words = refuted["fault"] + places + ": it misses the solution " + refuted["witness"]
        results.loc[refuted.index, "detail"] = words
    puzzles = record.puzzles[chosen].reset_index(names="in_file", drop=not levels)
    sizes = puzzles.groupby("set")["index"].nunique()
    sources = [
        replace(s, taken=int(sizes[s.name])) for s in record.manifest.sources if s.name in sizes
    ]
    # Without its threshold, a part of a gate or a history claims no verdict on the versions.
    manifest = replace(record.manifest, solvers=solvers, command=command, threshold=None)
    manifest = replace(manifest, puzzles=len(puzzles), sources=sources) if levels else manifest
    points = record.improvements[kept[record.improvements["row"].to_numpy(int)]]
    points = points.assign(row=kept.cumsum()[points["row"].to_numpy(int)] - 1)
    cases = chosen.cumsum()[record.cases[kept]] - 1
    parts = {"puzzles": puzzles, "results": results, "cases": cases, "improvements": points}
    return replace(record, manifest=manifest, **parts)
