"""Folders as `gate` and `history` leave them, with chosen times."""

from dataclasses import replace
from pathlib import Path

from stored import stored

import compare
from compare.report.forms.terminal import render_terminal
from compare.runs.manifest import SolverRecord, read_manifest, write_manifest

QUICK, SLOW = [1e-3, 2e-3, 5e-3] * 2, [3e-3, 6e-3, 15e-3] * 2
COMMITS = {"c1": QUICK, "c2": QUICK, "c3": SLOW, "c4": None, "c5": SLOW, "c6": ["wrong"] * 6}


def stored_versions(folder, made_by, versions):
    """Five rounds of the six that were begun. A version that is None did not build."""
    stored(folder, {label: times for label, times in versions.items() if times}, repeat=5)
    manifest = read_manifest(Path(folder))
    built = {solver.label: solver for solver in manifest.solvers}
    manifest.solvers = [
        built.get(label) or SolverRecord(label, "mrv", "adapter", failure="no build")
        for label in versions
    ]
    for solver in manifest.solvers:
        solver.commit, solver.subject = solver.label * 2, f"<b>{solver.label}</b>"
    manifest.made_by, manifest.threshold, manifest.passes_per_round = made_by, 5.0, 1
    manifest.settings = replace(manifest.settings, repeat=6)
    write_manifest(Path(folder), manifest)
    return compare.load_run(folder)


def in_full(outcome):
    """All that --verbose prints of a check, with no line wrapped."""
    return render_terminal(outcome.document, width=10_000, verbose=True).plain


def stored_history(folder):
    return stored_versions(folder, "history", COMMITS)
