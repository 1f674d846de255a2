"""The comparison of two versions of a solver, which `gate`, `history` and `check` all use."""

from dataclasses import dataclass, field

import pandas as pd

from compare.diagnosis.diff.result import Allow
from compare.regression import answers, findings, pairing, ratios
from compare.regression.correctness import check_answers
from compare.regression.costs import CostedRun, VersionSolves
from compare.regression.findings import Finding
from compare.regression.models import OwnModels
from compare.regression.speed import Conditions, CountedSolves, SpeedResult, judge_speed
from compare.regression.verdicts import FindingKind


@dataclass
class Comparison:
    """How a new version differs from an old one."""

    old: str  # `old` and `new` are the labels of the two versions.
    new: str
    shared_puzzles: int  # If there are none, nothing was compared.
    findings: list[Finding]
    speed: SpeedResult | None = None  # None if no puzzle was timed on both sides
    to_retry: list[int] = field(default_factory=list)  # cases whose failure may be chance
    # The two versions have the same solver and the same models, so there was nothing to compare.
    is_unchanged: bool = False

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_fault]

    @property
    def needs_rounds(self) -> bool:
        if self.speed and self.speed.lacks_rounds:
            return True
        return any(finding.needs_rounds for finding in self.findings)

    @property
    def needs_long_rounds(self) -> bool:
        if self.faults:
            return False
        if self.speed and self.speed.lacks_solves:
            return True
        return any(finding.needs_long_rounds for finding in self.findings)

    @property
    def nothing_in_common(self) -> str:
        """The message for two solvers of one run that have no puzzle in common."""
        return f"nothing in common: {self.old} and {self.new} have run no puzzle both"


def compare_solves(
    old: VersionSolves,
    new: VersionSolves,
    conditions: Conditions,
    threshold: float,
    known: list[Finding],
) -> Comparison:
    """Compare the answers, and then the times.

    `known` has the earlier findings about the run and about each solver's own answers. The
    comparison takes them into account, but does not repeat them in its own findings.
    """
    puzzles = pairing.by_puzzle(old.solves, new.solves)
    found = answers.missing_puzzles(old, new, len(puzzles))
    comparison = Comparison(old.label, new.label, len(puzzles), found)
    if puzzles.empty:
        return comparison
    if any(each.solver == new.label for each in findings.of_kind(known, FindingKind.CRASHED)):
        found += conditions.doubts
        return comparison

    changes = answers.compare_answers(old, new, puzzles, can_retry=conditions.in_rounds)
    comparison.to_retry = changes.to_retry
    found += _not_explained_by(conditions.models, changes.findings, puzzles)
    found += conditions.doubts

    counted = CountedSolves(old.solves, new.solves, puzzles, conditions.models)
    if counted.puzzles.empty:
        found.append(counted.why_nothing_is_timed(new.label))
    else:
        comparison.speed = judge_speed(old, new, counted, conditions, threshold, known + found)
        found += comparison.speed.findings
    return comparison


def _not_explained_by(
    models: OwnModels, found: list[Finding], puzzles: pd.DataFrame
) -> list[Finding]:
    """Remove the findings of a changed number of solutions that a change of the model can explain.

    Two models with the same solutions may count them differently, because of their auxiliary
    variables. But a change in whether there is any solution is explained only if a model gains its
    first solutions under --allow more.
    """
    if not models.problems:
        return found
    changed = puzzles[puzzles["case"].isin([problem.case for problem in models.problems])]
    names = set(map(findings.name_of_puzzle, pairing.dicts_of(changed)))

    def is_explained(finding: Finding) -> bool:
        if not (isinstance(finding, findings.OtherCount) and finding.puzzle in names):
            return False
        return finding.now > 0 and (finding.was > 0 or models.allow is Allow.MORE)

    return [finding for finding in found if not is_explained(finding)]


def compare_pair(
    run: CostedRun, old_label: str, new_label: str, threshold: float, known: list[Finding]
) -> Comparison:
    """Compare two solvers of one run. They ran on the same machine, so their times are not
    corrected by the yardsticks, which would only add noise.
    """
    old, new = run.version(old_label), run.version(new_label)
    conditions = _conditions_of_pair(old, new)
    conditions = conditions._replace(models=run.models, has_fixed_order=run.has_fixed_order)
    comparison = compare_solves(old, new, conditions, threshold, known)
    if not comparison.shared_puzzles:
        return comparison

    found = comparison.findings
    if old.solver.commit and old.solver.commit == new.solver.commit:
        found.append(findings.SameCommit(commit=old.solver.commit))
    memory_threshold = run.manifest.memory_threshold
    if memory_threshold is not None and not any(each.is_fault for each in known + found):
        found += _compare_memory(old, new, memory_threshold)
    if comparison.speed and comparison.speed.is_slower:
        for growth in run.manifest.profile:
            found.append(findings.SlowerInFunction(solver=new_label, growth=growth))
    return comparison


def compare_versions(run: CostedRun, old: str, new: str, threshold: float) -> Comparison:
    """Compare two versions, for a gate or for one step of a history. The findings include the
    faults in the new version's own answers, but not the faults in the old version's.
    """
    of_models = run.models.findings(run.manifest.labels, old, new)
    if run.models.measured_as(old) == run.models.measured_as(new):
        return Comparison(old, new, 0, of_models, is_unchanged=True)
    if run.solves.empty and any(finding.is_fault for finding in of_models):
        # A gate does not time a model that has already failed the comparison of solutions.
        return Comparison(old, new, 0, of_models)

    measured_old, measured_new = run.models.measured_as(old), run.models.measured_as(new)
    own = check_answers(run, [measured_new], must_run=True)
    comparison = compare_pair(run, measured_old, measured_new, threshold, own)
    comparison.old, comparison.new = old, new
    comparison.findings = of_models + answers.merge_findings(own, comparison.findings)
    if not comparison.shared_puzzles:  # The run was interrupted before both versions had run.
        why = comparison.nothing_in_common
        comparison.findings.append(findings.NotComparable(kind=FindingKind.CANNOT_TELL, why=why))
    return comparison


def _conditions_of_pair(old: VersionSolves, new: VersionSolves) -> Conditions:
    doubts: list[Finding] = [
        findings.NotItsOwnCode(solver=version.label, why=why)
        for version in (old, new)
        for why in version.solver.doubts
    ]
    took_turns = old.solver.added == new.solver.added
    if not took_turns:
        doubts.append(findings.TookNoTurns(solver=new.label, other=old.label))
    return Conditions(
        margin=ratios.BETWEEN_PROCESSES if took_turns else ratios.BETWEEN_MACHINES,
        took_turns=took_turns,
        in_rounds=bool(new.record.manifest.round_starts),
        doubts=doubts,
    )


def _compare_memory(old: VersionSolves, new: VersionSolves, threshold: float) -> list[Finding]:
    old_mb, new_mb = old.solver.peak_mb, new.solver.peak_mb
    if not (old_mb and new_mb):
        return [findings.MemoryNotMeasured(solver=new.label)]
    if new_mb > old_mb * (1 + threshold / 100):
        return [findings.MoreMemory(solver=new.label, old_mb=old_mb, new_mb=new_mb)]
    return []
