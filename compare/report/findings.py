"""The findings of a `Judgement` as lines of text, and its facts as DataFrames for users."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from compare.regression.comparison import Comparison
from compare.regression.findings import Finding
from compare.regression.judgement import Judgement
from compare.regression.verdicts import FAULTS, SLOWDOWN, FindingKind
from compare.text import one_line

FINDING_COLUMNS = ["kind", "solver", "puzzle", "reason"]
SPEED_COLUMNS = [
    "solver", "puzzles", "raw_ratio", "ratio", "low", "high", "verdict",
    "total_ratio", "total_low", "total_high", "rounds", "one_in", "longest_life",
]  # fmt: skip
SIDE_COLUMNS = ["version", "peak_mb", "startup_s", "guesses"]
NOT_TIMED = "not timed"  # This is shown in place of a verdict on speed.

SHOWN = 20  # the most findings of one kind that are listed for one solver
LONGEST_LINE = 2000  # characters
_LISTED_FIRST = (*FAULTS, *SLOWDOWN, FindingKind.LARGER, FindingKind.CANNOT_TELL)


class FindingLine(NamedTuple):
    """One line of the list of findings."""

    kind: FindingKind
    text: str

    def __str__(self) -> str:
        return one_line(": ".join(filter(None, [self.kind, self.text])), LONGEST_LINE)


def lines_of(findings: Sequence[Finding]) -> list[FindingLine]:
    """The lines that list these findings, with failures and doubts first. A fault that comes back
    in every repeat gets one line.
    """
    groups: dict[tuple[FindingKind, str], list[str]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: finding.kind not in _LISTED_FIRST):
        subject = " on ".join(filter(None, [finding.solver, finding.puzzle]))
        text = ": ".join(filter(None, [subject, finding.reason()]))
        groups[finding.kind, finding.solver].append(text)
    lines = []
    for (kind, solver), texts in groups.items():
        distinct = list(dict.fromkeys(texts))
        lines += [FindingLine(kind, text) for text in distinct[:SHOWN]]
        if len(distinct) > SHOWN:
            lines.append(FindingLine(kind, f"{solver}: and {len(distinct) - SHOWN:,} more"))
    return lines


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
    if not run.manifest.is_old_against_new or run.solves.empty:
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
