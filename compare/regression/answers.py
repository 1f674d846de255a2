"""How the new version's answers differ from the old one's: what is lost, gained or changed."""

from typing import NamedTuple

import pandas as pd

from compare.analysis.findings import unconfirmed
from compare.regression import findings, objectives, pairing, ratios
from compare.regression.costs import VersionSolves
from compare.regression.findings import Finding, name_of_puzzle
from compare.regression.pairing import dicts_of
from compare.regression.verdicts import FindingKind
from compare.verify.status import Status

# In a gate, a puzzle counts as lost if the new version fails it this many times and the old one
# never does.
TRIES = 4
# A busy machine can triple a wall time, so a solve that takes this share of the limit may time out.
NEAR_THE_LIMIT = 1 / 3
_AT_THE_LIMIT = (Status.TIMEOUT, Status.FEASIBLE)


class AnswerChanges(NamedTuple):
    findings: list[Finding]
    to_retry: list[int]  # the cases whose failure may be chance, which a gate must try again


def compare_answers(
    old: VersionSolves, new: VersionSolves, puzzles: pd.DataFrame, can_retry: bool
) -> AnswerChanges:
    """Find how the new version's answers differ from the old one's. `puzzles` is the table of
    `pairing.by_puzzle`.

    With `can_retry`, as in a gate, a puzzle counts as lost only after repeated failures. A stored
    run cannot try again, so there a single failure counts.
    """
    found: list[Finding] = []
    to_retry: list[int] = []
    is_failed = ~puzzles["always_answered"] & (puzzles["failure"] != Status.WRONG)
    failed = puzzles[puzzles["always_answered_old"] & is_failed]
    was_answered = puzzles["always_answered_old"]
    if can_retry:
        failed, (found, to_retry) = _rule_out_chance(old, new, failed)
        was_answered = puzzles["ever_answered_old"]
    gained = int((puzzles["always_answered"] & ~was_answered).sum())
    found += _lost_and_gained(old, new, failed, gained)

    answered = puzzles[puzzles["ever_answered"] & puzzles["ever_answered_old"]]
    found += _other_counts(new.label, answered)
    found += _shared_claims(new, answered)
    if old.label != new.label:
        found += _shared_claims(old, answered)
    if (new.solves["sense"] != "").any():
        found += objectives.false_claims(new.label, old.solves, new.solves)
        found += objectives.worse_solutions(new.label, old.solves, new.solves, puzzles)
    if new.is_deterministic:
        found += _changed_guesses(new.label, answered)
    return AnswerChanges(found, to_retry)


def missing_puzzles(old: VersionSolves, new: VersionSolves, shared: int) -> list[Finding]:
    """The findings that count the puzzles that only one of the two versions has tried."""
    found: list[Finding] = []
    for version, other_side in ((old, "run"), (new, "baseline")):
        count = version.solves["content"].nunique() - shared
        if count:
            found.append(
                findings.MissingPuzzles(solver=new.label, missing_from=other_side, count=count)
            )
    return found


def _rule_out_chance(
    old: VersionSolves, new: VersionSolves, failed: pd.DataFrame
) -> tuple[pd.DataFrame, AnswerChanges]:
    """Separate real losses from chance, since either version of a randomised solver may fail now
    and then. Return the `failed` puzzles that are really lost, together with the findings on the
    other failures and the cases to try again.
    """
    if new.solves["answered"].all():
        return failed, AnswerChanges([], [])
    trials = pairing.by_trial(old.solves, new.solves)
    only_new, only_old = _failures_of_one_side(trials, new.record.manifest.settings.timeout)
    chance = ratios.sign_test(len(only_new), only_old)
    lost = failed[~failed["ever_answered"]]

    if chance > ratios.BEYOND_CHANCE:
        to_retry = lost["case"][lost["solves"] < TRIES].tolist()
        lost = lost[lost["solves"] >= TRIES]
        if to_retry:
            waiting = findings.NotTriedAgain(solver=new.label, count=len(to_retry))
            return lost, AnswerChanges([waiting], to_retry)
    if only_new.empty or not lost.empty:
        return lost, AnswerChanges([], [])

    finding_type: type[findings.FailureCounts]
    if chance <= ratios.BEYOND_CHANCE:
        finding_type, kind = findings.FailsMoreOften, FindingKind.LOST
    elif chance < ratios.SUSPICIOUS:
        finding_type, kind = findings.FailsMoreOften, FindingKind.CANNOT_TELL
    else:
        finding_type, kind = findings.FailsByChance, FindingKind.NOISE
    counts = finding_type(
        kind=kind,
        solver=new.label,
        trials=len(trials),
        only_new=len(only_new),
        only_old=only_old,
        failure=Status(only_new["status"].iloc[0]),
        detail=only_new["detail"].iloc[0],
    )
    return lost, AnswerChanges([counts], [])


def _failures_of_one_side(trials: pd.DataFrame, limit: float) -> tuple[pd.DataFrame, int]:
    """The trials that only the new version failed, and how many only the old one did."""

    def failed(side: str, other: str) -> "pd.Series[bool]":
        status = trials[f"status{side}"]
        is_near = status.isin(_AT_THE_LIMIT) & (trials[f"cost{other}"] > NEAR_THE_LIMIT * limit)
        is_alone = trials[f"answered{other}"] & ~trials[f"answered{side}"]
        return is_alone & (status != Status.WRONG) & ~is_near

    # If the old version never answers a puzzle, its failures there do not offset the new version's
    # failures elsewhere.
    old_can_answer = trials.groupby("case")["answered_old"].transform("any")
    return trials[failed("", "_old")], int((failed("_old", "") & old_can_answer).sum())


def _lost_and_gained(
    old: VersionSolves, new: VersionSolves, failed: pd.DataFrame, gained: int
) -> list[Finding]:
    if failed.empty and not gained:
        return []
    settings = new.record.manifest.settings
    slower_machine = new.solves["yardstick_s"].median() / old.solves["yardstick_s"].median()
    was_near = failed["slowest_old"] * max(1.0, slower_machine) > NEAR_THE_LIMIT * settings.timeout
    is_borderline = was_near & failed["failure"].isin(_AT_THE_LIMIT)
    has_less_memory = settings.memory < old.record.manifest.settings.memory

    found: list[Finding] = []
    for row in dicts_of(failed[~is_borderline]):
        is_explained = has_less_memory and row["failure"] == Status.MEMORY
        lost = findings.LostPuzzle(
            kind=FindingKind.CANNOT_TELL if is_explained else FindingKind.LOST,
            solver=new.label,
            puzzle=name_of_puzzle(row),
            failure=Status(row["failure"]),
            old_s=row["wall_old"],
            detail=row["detail"],
        )
        found.append(lost)
    borderline = int(is_borderline.sum())
    if borderline:
        kind = FindingKind.CANNOT_TELL if borderline > gained else FindingKind.NOISE
        found.append(findings.TimeoutsNearTheLimit(kind=kind, solver=new.label, count=borderline))
    if gained:
        found.append(findings.GainedPuzzles(solver=new.label, count=gained))
    return found


def _other_counts(label: str, answered: pd.DataFrame) -> list[Finding]:
    return [
        findings.OtherCount(
            solver=label, puzzle=name_of_puzzle(row), was=row["solutions_old"], now=row["solutions"]
        )
        for row in dicts_of(answered[answered["solutions"] != answered["solutions_old"]])
    ]


def _shared_claims(version: VersionSolves, answered: pd.DataFrame) -> list[Finding]:
    """A finding that the other version makes all of `version`'s unconfirmed claims too, if
    it does.
    """
    is_same = answered["solutions"] == answered["solutions_old"]
    is_same &= answered["objective"].fillna(0) == answered["objective_old"].fillna(0)
    claims = version.solves["content"][unconfirmed(version.solves)]
    if len(claims) and claims.isin(answered.index[is_same]).all():
        return [findings.SharedClaims(solver=version.label, count=claims.nunique())]
    return []


def merge_findings(earlier: list[Finding], compared: list[Finding]) -> list[Finding]:
    """Add a comparison's findings to the earlier ones. SharedClaims takes the place of that
    solver's UnconfirmedClaims, and is left out if there is no such finding to replace.
    """
    merged = list(earlier)
    unconfirmed_of = {
        each.solver: each for each in earlier if isinstance(each, findings.UnconfirmedClaims)
    }
    for finding in compared:
        if not isinstance(finding, findings.SharedClaims):
            merged.append(finding)
        elif finding.solver in unconfirmed_of:
            merged.remove(unconfirmed_of[finding.solver])
            merged.append(finding)
    return merged


def _changed_guesses(label: str, answered: pd.DataFrame) -> list[Finding]:
    counted = answered.dropna(subset=["guesses", "guesses_old"])
    was, now = counted["guesses_old"], counted["guesses"]
    changed = int((now != was).sum())
    if not changed:
        return []
    return [findings.GuessesChanged(solver=label, count=changed, was=was.sum(), now=now.sum())]
