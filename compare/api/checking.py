"""Checking a run: alone, against a baseline, or one of its solvers against another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from compare.api.arguments import checking_arguments
from compare.api.loading import audited
from compare.errors import BadInput
from compare.regression.comparison import SPEED_COLUMNS, Comparison, sides
from compare.regression.judgement import Judgement, judge
from compare.regression.verdicts import Verdict
from compare.report import checks
from compare.report.findings import in_words

Stored = str | PathLike[str]  # a folder, or a Run
Pair = tuple[str, str]  # the labels of the old and the new solver
THRESHOLD = 15.0  # in percent, for a run that has none of its own


@dataclass
class Check:
    """True unless it failed, so a test can say `assert compare.check(...)` and show why not.
    "Cannot tell" fails only a strict check.
    """

    findings: pd.DataFrame  # kind, solver, puzzle, reason
    speeds: pd.DataFrame  # for each solver compared: new time over old
    solvers: list[str]
    solves: int
    strict: bool = False
    threshold: float = THRESHOLD
    folder: Path | None = None  # of the run that was checked
    # Of a gate: version, peak_mb, startup_s, guesses.
    sides: pd.DataFrame = field(default_factory=pd.DataFrame)

    @staticmethod
    def of(judgement: Judgement, strict: bool) -> "Check":
        """The verdict of a gate or a history."""
        record, comparisons = judgement.record, judgement.comparisons
        return Check(
            in_words(judgement.findings),
            pd.DataFrame(judgement.speeds, columns=SPEED_COLUMNS),
            [label for comparison in comparisons for label in comparison.judged],
            len(record.results),
            strict,
            judgement.threshold,
            record.folder,
            sides(comparisons[0]) if comparisons else pd.DataFrame(),
        )

    @property
    def exit_code(self) -> int:
        """1 for a wrong answer or lost ground; 3 if slower or larger; if strict, 2 for doubt."""
        return self.verdict.exit_code(self.strict, "not compared" not in set(self.findings["kind"]))

    @property
    def verdict(self) -> Verdict:
        """One of wrong, slower, larger (in memory), cannot tell, faster and no change."""
        return Verdict.of(set(self.findings["kind"]), set(self.speeds["verdict"]))

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def headline(self) -> str:
        if self.exit_code == 2 and self.verdict is not Verdict.CANNOT_TELL:
            return "FAILED: some things were not compared, and the check is strict."
        return checks.headline(self.findings, self.speeds, self.solves, self.threshold)

    def markdown(self) -> str:
        return checks.as_markdown(self.headline, self.findings, self.speeds, self.sides)

    def junit(self) -> str:
        return checks.as_junit(self.findings, self.speeds, self.solvers, self.strict)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return checks.as_text(self.headline, self.findings, self.speeds, self.sides)

    def __repr__(self) -> str:
        return f"<Check {self.headline}>"


@checking_arguments
def check(
    run: Stored,
    baseline: Stored | None = None,
    *,
    threshold: float | None = None,
    pair: Pair | Sequence[Pair] | None = None,
    strict: bool = False,
) -> Check:
    """Look for wrong answers and disagreements, and with a baseline or a pair (old, new) of
    the run's own solvers, for lost ground and for slowdowns beyond `threshold` percent.
    With `strict`, anything that could not be compared or told fails too.

    The folder of a gate or a history gets the verdict that it got when it was made. The default
    threshold is its own, and 15 for any other comparison.
    """
    if threshold is not None:
        threshold = check_threshold(threshold)
    several = isinstance(pair, list | tuple) and not (pair and isinstance(pair[0], str))
    pairs: list[Any] = [] if pair is None else list(pair) if several else [pair]
    if not all(isinstance(each, list | tuple) and len(each) == 2 for each in pairs):
        raise BadInput(f"a pair is two solvers' labels, (old, new), not {pair!r:.60}")
    if pairs and baseline is not None:
        raise BadInput("give --baseline or --pair OLD NEW, not both")
    record = audited(run)
    if record.manifest.made_by != "run" and baseline is None:
        is_the_gates_pair = [tuple(each) for each in pairs] == [("old", "new")]
        if not pairs or (is_the_gates_pair and record.manifest.made_by == "gate"):
            return Check.of(judge(record, threshold), strict)
        if threshold is None:
            threshold = record.manifest.threshold
    if threshold is None:
        threshold = THRESHOLD
    checker = Comparison(record, threshold)
    checker.correctness([str(new) for _, new in pairs])
    try:
        for old, new in pairs:
            checker.pair(str(old), str(new))
        if baseline is not None:
            checker.against(audited(baseline))
    except BadInput as error:
        if not checker.faulty:
            raise
        checker.note("not compared", "", "detail", detail=str(error))  # a fault is the bigger news
    speeds = pd.DataFrame(checker.speeds, columns=SPEED_COLUMNS)
    found, solves = in_words(checker.found), len(checker.solves)
    return Check(
        found, speeds, checker.judged, solves, strict, threshold, record.folder, sides(checker)
    )


def check_threshold(threshold: float, flag: str = "--threshold") -> float:
    if not (isinstance(threshold, Real) and 0 <= threshold < math.inf):
        raise BadInput(f"{flag} is a percentage from 0 up, not {threshold!r}")
    return float(threshold)
