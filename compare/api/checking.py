"""Checking a run: alone, against a baseline, or one of its solvers against another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from compare.api.arguments import checking_arguments
from compare.api.loading import TUNING_IS_NO_RUN, audited, stored_tuning
from compare.errors import BadInput
from compare.regression.findings import NotComparable
from compare.regression.judgement import (
    GATE_PAIR,
    Judgement,
    add_baseline,
    add_pairs,
    judge,
    judge_answers,
)
from compare.regression.verdicts import FindingKind, Verdict
from compare.report import checks
from compare.report.document import Document
from compare.report.findings import findings_table, sides_table, speeds_table
from compare.report.forms.html import render_for_notebook
from compare.report.forms.latex import render_latex
from compare.report.forms.markdown import render_markdown
from compare.report.forms.terminal import render_terminal
from compare.report.headline import headline
from compare.report.junit import as_junit
from compare.runs.manifest import Manifest

Stored = str | PathLike[str]  # a folder, or a Run
Pair = tuple[str, str]  # the labels of the old and the new solver
THRESHOLD = 15.0  # the default in percent, for a run that has no threshold of its own


@dataclass
class Check:
    """The outcome of a check or a gate.

    The object is true unless the check failed, so a test can say `assert compare.check(...)`. The
    verdict "cannot tell" fails only a strict check.
    """

    judgement: Judgement
    strict: bool = False

    @property
    def verdict(self) -> Verdict:
        """One of wrong, slower, larger (in memory), cannot tell, faster and no change."""
        return self.judgement.verdict

    @property
    def exit_code(self) -> int:
        """The command's exit code, which is 0 if the check passed.

        It is 1 if the verdict is "wrong", which includes a puzzle that is no longer answered, and 3
        if the verdict is "slower" or "larger". A strict check gives 2 if it cannot tell, or has
        left something uncompared.
        """
        return self.judgement.exit_code(self.strict)

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def headline(self) -> str:
        return headline(self.judgement, self.strict)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """A row for each finding, with its kind, solver, puzzle and reason."""
        return findings_table(self.judgement)

    @cached_property
    def speeds(self) -> pd.DataFrame:
        """A row for each solver that was compared, with its new time divided by its old time."""
        return speeds_table(self.judgement)

    @cached_property
    def sides(self) -> pd.DataFrame:
        """A row for each version of a gate, with its peak_mb, startup_s and guesses."""
        return sides_table(self.judgement)

    @property
    def solvers(self) -> list[str]:
        """The labels of the solvers whose answers were checked."""
        return self.judgement.solvers

    @property
    def solves(self) -> int:
        return len(self.judgement.run.solves)

    @property
    def threshold(self) -> float:
        return self.judgement.threshold

    @property
    def folder(self) -> Path:
        """The folder of the run that was checked."""
        return self.judgement.run.record.folder

    @cached_property
    def document(self) -> Document:
        """The verdict and the findings, before they are rendered in one of the report's forms."""
        return checks.document_of(self.judgement, self.strict)

    def markdown(self) -> str:
        return render_markdown(self.document)

    def latex(self) -> str:
        return render_latex(self.document)

    def junit(self) -> str:
        return as_junit(self.judgement, self.strict)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return render_terminal(self.document).plain

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.headline}>"

    def _repr_html_(self) -> str:
        return render_for_notebook(self.document)


@checking_arguments
def check(
    run: Stored,
    baseline: Stored | None = None,
    *,
    threshold: float | None = None,
    pair: Pair | Sequence[Pair] | None = None,
    strict: bool = False,
) -> Check:
    """Look for wrong answers and disagreements in a run. Given a baseline, or a pair (old, new) of
    the run's own solvers, also look for puzzles that are no longer answered, for worse solutions,
    and for slowdowns beyond `threshold` percent. With `strict`, the check also fails if something
    could not be compared, or if the verdict is "cannot tell".

    The folder of a gate or a history gets the verdict that it got when it was made. The default
    threshold is its own, and 15 for any other comparison.
    """
    if threshold is not None:
        threshold = check_threshold(threshold)
    pairs = _as_pairs(pair)
    if pairs and baseline is not None:
        raise BadInput("give --baseline or --pair OLD NEW, not both")
    record = audited(run)
    if record.manifest.tuning and (pairs or baseline is not None):
        raise BadInput(TUNING_IS_NO_RUN.format(record.folder))
    if record.manifest.tuning:
        record = stored_tuning(record).record_to_check()
    if baseline is None and _asks_for_its_own_verdict(record.manifest, pairs):
        return Check(judge(record, threshold), strict)
    if threshold is None and baseline is None:
        threshold = record.manifest.threshold
    if threshold is None:
        threshold = THRESHOLD

    judgement = judge_answers(record, threshold, [new for _, new in pairs])
    try:
        add_pairs(judgement, pairs)
        if baseline is not None:
            earlier = audited(baseline)
            if earlier.manifest.tuning:
                raise BadInput(TUNING_IS_NO_RUN.format(earlier.folder))
            add_baseline(judgement, earlier)
    except BadInput as error:
        if judgement.verdict is not Verdict.WRONG:
            raise
        # A wrong answer matters more than a comparison that could not be made. So the error becomes
        # one more finding, and the wrong answer is still reported.
        judgement.findings.append(NotComparable(kind=FindingKind.NOT_COMPARED, why=str(error)))
    return Check(judgement, strict)


def _as_pairs(given: Any) -> list[Pair]:
    """Convert the argument `pair`, which is None, one pair or several, to a list of pairs."""
    if given is None:
        return []
    is_a_list = isinstance(given, list | tuple) and not (given and isinstance(given[0], str))
    pairs = given if is_a_list else [given]
    if not all(isinstance(each, list | tuple) and len(each) == 2 for each in pairs):
        raise BadInput(f"a pair is two solvers' labels, (old, new), not {given!r:.60}")
    return [(str(old), str(new)) for old, new in pairs]


def _asks_for_its_own_verdict(manifest: Manifest, pairs: list[Pair]) -> bool:
    if not manifest.compares_versions:
        return False
    if manifest.is_series_of_commits:
        return not pairs
    return pairs in ([], [GATE_PAIR])


def check_threshold(threshold: float, flag: str = "--threshold") -> float:
    if not (isinstance(threshold, Real) and 0 <= threshold < math.inf):
        raise BadInput(f"{flag} is a percentage from 0 up, not {threshold!r}")
    return float(threshold)
