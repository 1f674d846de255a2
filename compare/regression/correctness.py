"""The faults and the doubts in solvers' own answers, before any comparison of two versions."""

from collections.abc import Sequence

import pandas as pd

from compare.analysis.findings import disagreements, unconfirmed
from compare.analysis.solves import across_formulations
from compare.regression import findings
from compare.regression.costs import CostedRun
from compare.regression.findings import Finding, name_of_puzzle
from compare.regression.pairing import dicts_of
from compare.regression.verdicts import FindingKind
from compare.verify.status import Status


def check_answers(run: CostedRun, labels: Sequence[str], must_run: bool) -> list[Finding]:
    """Find the faults and the doubts in these solvers' own answers. With `must_run`, as for a new
    version, a crash on every solve is a fault. Without it, such crashes only mean that nothing was
    verified.
    """
    solves = run.solves[run.solves["solver"].isin(labels)]
    found: list[Finding] = [
        findings.WrongAnswer(solver=row["solver"], puzzle=name_of_puzzle(row), detail=row["detail"])
        for row in dicts_of(solves[solves["status"] == Status.WRONG])
    ]
    found += _conflicts(across_formulations(solves, run.record.puzzles))
    for label in labels:
        found += _unverified(label, solves[solves["solver"] == label], must_run)
    return found + _unfinished(run, labels, solves)


def _conflicts(solves: pd.DataFrame) -> list[Finding]:
    found: list[Finding] = []
    for _, conflicting in disagreements(solves).groupby("puzzle"):
        rows = dicts_of(conflicting.drop_duplicates(["solver", "status", "solutions", "objective"]))
        answers = tuple(
            findings.SolverSays(
                solver=row["solver"],
                status=Status(row["status"]),
                solutions=row["solutions"],
                optimises=bool(row["sense"]),
                objective=row["objective"],
                bound=row["bound"],
            )
            for row in rows
        )
        puzzle = name_of_puzzle(rows[0])
        for label in conflicting["label"].unique():
            found.append(findings.ConflictingAnswers(solver=label, puzzle=puzzle, answers=answers))
    return found


def _unverified(label: str, solves: pd.DataFrame, must_run: bool) -> list[Finding]:
    """Find one solver's claims that nothing confirms, and its solves that left nothing to check."""
    found: list[Finding] = []
    statuses = solves["status"]
    claims = int(unconfirmed(solves).sum())
    if claims:
        found.append(findings.UnconfirmedClaims(solver=label, count=claims))

    errors = solves["detail"][statuses == Status.ERROR].tolist()
    if errors and must_run and statuses.isin([Status.ERROR, Status.UNSUPPORTED]).all():
        return [*found, findings.AlwaysCrashes(solver=label, first_error=errors[0])]
    if errors:
        found.append(findings.SomeCrashes(solver=label, count=len(errors), first_error=errors[0]))

    was_verified = solves["answered"] | statuses.isin([Status.WRONG, Status.FEASIBLE])
    if len(solves) and not was_verified.any():
        found.append(findings.NothingVerified(solver=label))
    return found


def _unfinished(run: CostedRun, labels: Sequence[str], solves: pd.DataFrame) -> list[Finding]:
    manifest = run.manifest
    if manifest.tuning:  # A tuning never means to run every solver on every puzzle.
        return []
    puzzles = manifest.puzzles - run.models.extra_cases
    untried = puzzles * len(labels) - len(solves.drop_duplicates(["case", "solver"]))
    if manifest.compares_versions:
        # A gate or a history stops once its verdict is clear, so it need not finish its last
        # repeat.
        return [findings.UntriedPuzzles(count=untried)] if untried else []
    if run.record.partial:
        kind = FindingKind.CANNOT_TELL if untried else FindingKind.NOT_COMPARED
        return [findings.PartialRun(kind=kind, done=len(run.solves), planned=manifest.solves)]
    return []
