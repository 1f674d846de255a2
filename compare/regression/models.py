"""What a gate or a history knows of the models that its versions have built for themselves.

This knowledge is stored in the run folder as models.json. The models' solutions are compared once,
before anything is timed, and every later verdict on the folder reads the outcome from that file.
"""

from pathlib import Path

import msgspec

from compare.diagnosis.diff.result import Allow, Difference, DiffOutcome, outcome_of
from compare.errors import BadInput
from compare.regression import findings
from compare.regression.findings import Finding
from compare.regression.verdicts import FindingKind
from compare.runs.files import MODELS, write_whole
from compare.runs.record import Record

_KINDS = {
    DiffOutcome.SAME: FindingKind.SOLUTIONS,
    DiffOutcome.ALLOWED: FindingKind.SOLUTIONS,
    DiffOutcome.CANNOT_TELL: FindingKind.CANNOT_TELL,
    DiffOutcome.DIFFERENT: FindingKind.DIFFERENT,
}


class ChangedProblem(msgspec.Struct):
    """A problem whose model is not the same in all versions."""

    case: int  # the row of puzzles.csv that stands for the problem when versions are compared
    cases: dict[str, int]  # for each version's label, the row that has its own model


class ModelChange(msgspec.Struct):
    """How the solutions of one problem differ between a version and the one before it."""

    old: str
    new: str
    problem: str
    difference: Difference


class Doubt(msgspec.Struct):
    """A reason why the solutions of a version's models may have changed unseen."""

    why: str
    version: str = ""  # If this is empty, the doubt is about every version.


class OwnModels(msgspec.Struct):
    """The whole of models.json."""

    allow: Allow | None = None
    # The solver is a library from outside the repository, so only the models can have changed.
    has_one_solver: bool = False
    problems: list[ChangedProblem] = []
    changes: list[ModelChange] = []
    doubts: list[Doubt] = []
    # A version is not run if it has the solver and the models of the one before it. This maps its
    # label to that of the version whose solves stand for it.
    same_as: dict[str, str] = {}

    def measured_as(self, label: str) -> str:
        return self.same_as.get(label, label)

    @property
    def extra_cases(self) -> int:
        """How many rows of puzzles.csv are further models of a problem that has a row already."""
        return sum(len(set(problem.cases.values())) - 1 for problem in self.problems)

    def findings(self, labels: list[str], old: str, new: str) -> list[Finding]:
        """The findings on how the models changed between the versions `old` and `new`, including
        the versions in between. `labels` lists all versions, in order.
        """
        first, last = sorted([labels.index(old), labels.index(new)])
        span = labels[first : last + 1]
        found: list[Finding] = [
            findings.SolutionsCompared(
                kind=_KINDS[outcome_of(change.difference, self.allow)],
                solver=change.new,
                puzzle=change.problem,
                old=change.old,
                difference=change.difference,
                allow=self.allow,
            )
            for change in self.changes
            if change.new in span[1:]
        ]
        for doubt in self.doubts:
            if not doubt.version or doubt.version in span:
                found.append(findings.SolutionsNotCompared(solver=doubt.version, why=doubt.why))
        return found


def write_models(folder: Path, models: OwnModels) -> None:
    text = msgspec.json.format(msgspec.json.encode(models)).decode()
    write_whole(folder / MODELS, [text, "\n"])


def read_models(record: Record) -> OwnModels:
    """The record's models.json. If its versions shared their problems, the result is empty."""
    if not record.manifest.has_own_models:
        return OwnModels()
    path = record.folder / MODELS
    try:
        models = msgspec.json.decode(path.read_bytes(), type=OwnModels)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except msgspec.DecodeError as error:
        raise BadInput(f"{path}: damaged: {error}") from None
    cases = {case for each in models.problems for case in [each.case, *each.cases.values()]}
    labels = {*models.same_as, *models.same_as.values(), *(each.new for each in models.changes)}
    if cases - set(range(len(record.puzzles))) or labels - set(record.manifest.labels):
        raise BadInput(f"{path}: damaged: it names a problem or a version that the run lacks")
    return models
