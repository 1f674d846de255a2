"""Checking a run: alone, against a baseline, or one of its solvers against another."""

import math
from dataclasses import dataclass
from os import PathLike

import pandas as pd

from compare.analysis.checks import FAILURES, SPEED_COLUMNS, Checker, Finding
from compare.errors import BadInput
from compare.report import checks
from compare.workflows.loading import audited

Stored = str | PathLike[str]  # a folder, or a Run


@dataclass
class Check:
    """True if it passed, so a test can say `assert compare.check(...)` and show why not."""

    findings: pd.DataFrame  # kind, solver, puzzle, reason
    speeds: pd.DataFrame  # for each solver compared: new time over old
    solvers: list[str]
    solves: int
    strict: bool = False

    @property
    def exit_code(self) -> int:
        """0; 1 for a wrong answer or lost ground; if strict, 2 for a gap; 3 for a slowdown."""
        codes = FAILURES | ({"not compared": 2} if self.strict else {})
        return min((codes[kind] for kind in set(self.findings["kind"]) if kind in codes), default=0)

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def headline(self) -> str:
        if self.exit_code == 2:
            return "FAILED: some things were not compared, and the check is strict."
        return checks.headline(self.findings, self.solves, not self.speeds.empty)

    def markdown(self) -> str:
        return checks.as_markdown(self.headline, self.findings, self.speeds)

    def junit(self) -> str:
        return checks.as_junit(self.findings, self.speeds, self.solvers, self.strict)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return checks.as_text(self.headline, self.findings, self.speeds)

    def __repr__(self) -> str:
        return f"<Check {self.headline}>"


def check(
    run: Stored,
    baseline: Stored | None = None,
    *,
    threshold: float = 15.0,
    pair: tuple[str, str] | None = None,
    strict: bool = False,
) -> Check:
    """Look for wrong answers and disagreements, and with a baseline or a pair (old, new) of
    the run's own solvers, for lost ground and for slowdowns beyond `threshold` percent.
    With `strict`, anything that could not be compared fails too.
    """
    if not 0 <= threshold < math.inf:
        raise BadInput(f"--threshold is a percentage from 0 up, not {threshold:g}")
    if pair and (baseline is not None or len(pair) != 2):
        raise BadInput("give --baseline or --pair OLD NEW, not both")
    checker = Checker(audited(run), threshold)
    checker.correctness()
    try:
        if pair:
            checker.pair(*pair)
        elif baseline is not None:
            checker.against(audited(baseline))
    except BadInput as error:
        if not any(finding.kind in FAILURES for finding in checker.found):
            raise
        checker.note("not compared", "", str(error))  # a wrong answer is the bigger news
    return Check(
        pd.DataFrame(checker.found, columns=list(Finding._fields)),
        pd.DataFrame(checker.speeds, columns=SPEED_COLUMNS),
        checker.record.manifest.labels,
        len(checker.solves),
        strict,
    )
