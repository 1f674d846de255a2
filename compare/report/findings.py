"""Turns a `Judgement` into DataFrames for users: its findings, its ratios of time, and the memory,
start-up time and guesses of a gate's two versions.
"""

import numpy as np
import pandas as pd

from compare.regression.comparison import Comparison
from compare.regression.judgement import Judgement
from compare.runs.manifest import MadeBy

FINDING_COLUMNS = ["kind", "solver", "puzzle", "reason"]
SPEED_COLUMNS = [
    "solver", "puzzles", "raw_ratio", "ratio", "low", "high", "verdict",
    "total_ratio", "total_low", "total_high", "rounds", "one_in", "longest_life",
]  # fmt: skip
SIDE_COLUMNS = ["version", "peak_mb", "startup_s", "guesses"]
NOT_TIMED = "not timed"  # This is shown in place of a verdict on speed.


def findings_table(judgement: Judgement) -> pd.DataFrame:
    rows = [
        (finding.kind.value, finding.solver, finding.puzzle, finding.reason())
        for finding in judgement.findings
    ]
    return pd.DataFrame(rows, columns=FINDING_COLUMNS)


def speeds_table(judgement: Judgement) -> pd.DataFrame:
    """A row for each solver that was compared, with its new time divided by its old time."""
    return pd.DataFrame([_speed_row(each) for each in judgement.compared], columns=SPEED_COLUMNS)


def _speed_row(comparison: Comparison) -> dict[str, object]:
    result = comparison.speed
    if result is None:
        return {"solver": comparison.new, "puzzles": 0, "verdict": NOT_TIMED}
    return {
        "solver": comparison.new,
        "puzzles": result.estimate.puzzle_count,
        "raw_ratio": result.estimate.raw_ratio,
        "verdict": result.verdict.value,
        "rounds": result.estimate.speed.rounds,
        "one_in": result.coverage.one_in,
        "longest_life": result.coverage.longest_life,
        **result.estimate.speed.as_columns(),
    }


def sides_table(judgement: Judgement) -> pd.DataFrame:
    """A row for each version of a gate, with its peak memory, its start-up time, and the number of
    guesses that it makes in one pass through the puzzles.
    """
    run = judgement.run
    if run.manifest.made_by != MadeBy.GATE:
        return pd.DataFrame([], columns=SIDE_COLUMNS)
    rows = []
    for solver in run.manifest.solvers:
        solves = run.version(solver.label).solves
        solves = solves[~solves["long"]]
        peak_mb = solver.peak_mb or solves["peak_mb"].max()
        startup_s = solver.loaded.startup_s if solver.loaded else np.nan
        guesses = solves["guesses"].astype(float).groupby(solves["case"]).mean().sum(min_count=1)
        rows.append([solver.label, peak_mb, startup_s, guesses])
    return pd.DataFrame(rows, columns=SIDE_COLUMNS)
