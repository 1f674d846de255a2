"""The first half of a gate or a history whose models are in the repository.

Each version builds its own models. Their solutions are compared, and that shows which problems are
left to be timed.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from compare.api.model_building import BuiltModel, ModelBuilder
from compare.api.versions import Version, in_environment
from compare.diagnosis.diff.comparing import DEFAULT_TIMEOUT, compare_solutions
from compare.diagnosis.diff.decider import Decider
from compare.diagnosis.diff.pairing import NothingShared
from compare.engine.specs import Spec
from compare.errors import BadInput
from compare.readers.entry import Entry
from compare.regression.models import ChangedProblem, Doubt, ModelChange, OwnModels
from compare.text import some
from solvers.sources import OURS


def is_library(spec: Spec, root: Path) -> bool:
    """Whether a solver is a built-in adapter that takes nothing from the repository at `root`."""
    ours = Path(OURS).resolve()
    are_we_inside = ours.is_relative_to(root) and not in_environment(ours)
    names_a_file = any(Path(str(value)).is_file() for value in spec.recipe.options.values())
    return spec.built_in and not (are_we_inside or names_a_file)


@dataclass
class ModelComparison:
    """Builds and compares the models of some versions, oldest first, and fills in `models`."""

    builder: ModelBuilder
    models: OwnModels
    on: Sequence[str]
    timeout: float  # the gate's limit for a solve
    warn: Callable[[str], None]

    def __post_init__(self) -> None:
        self.entries = self.builder.entries
        self.built: dict[str, dict[int, BuiltModel]] = {}  # by label and case
        self.failures: dict[str, str] = {}  # why a version's models do not build, by label

    def build(self, versions: list[Version], cases: list[int]) -> None:
        """Have each version build its model of these problems."""
        for version in versions:
            label = version.spec.label
            own = sorted(set(cases) & set(self.builder.cases_of(version)))
            if not own:
                self.failures[label] = "it has none of the files of the models"
                continue
            for now, before in self.builder.files_of(version).moves.items():
                self.warn(f"in {label}, {now} is {before}")
            try:
                self.built[label], doubts = self.builder.build(version, versions, own)
            except BadInput as error:
                self.failures[label] = f"its model does not build: {error}"
            else:
                self.models.doubts += [Doubt(why, label) for why in doubts]

    def changed_cases(self, cases: list[int]) -> list[int]:
        """The problems whose model is not the same in all versions.

        If some version lacks a problem, every version gets the work tree's model of it, and a doubt
        is recorded.
        """
        shared = [case for case in cases if all(case in own for own in self.built.values())]
        for label, own in self.built.items():
            lacking = [self.name(case) for case in cases if case not in own]
            if lacking:
                why = f"{label} has no model of {some(lacking)}, so its solutions were not compared"
                self.models.doubts.append(Doubt(why))
        identities = {case: {own[case].identity for own in self.built.values()} for case in shared}
        return [case for case in shared if len(identities[case]) > 1]

    def name(self, case: int) -> str:
        entry = self.entries[case]
        name = entry.id or f"{entry.set} #{entry.index}"
        return f"{name} as {entry.formulation}" if entry.formulation else name

    def compare(self, changed: list[int]) -> None:
        """Compare the solutions of each version's models with those of the version before it."""
        with closing(Decider(self.warn)) as decider:
            for old, new in pairwise(self.built):
                before, after = self.built[old], self.built[new]
                cases = [case for case in changed if before[case].identity != after[case].identity]
                if self.models.has_one_solver and not cases:
                    self.models.same_as[new] = self.models.measured_as(old)
                for case in cases:
                    self.compare_one(old, new, case, decider)

    def compare_one(self, old: str, new: str, case: int, decider: Decider) -> None:
        name = self.name(case)
        self.warn(f"comparing the solutions of {name} in {old} and {new}")
        try:
            difference = compare_solutions(
                self.built[old][case].problem,
                self.built[new][case].problem,
                on=self.on,
                allow=self.models.allow,
                timeout=max(DEFAULT_TIMEOUT, self.timeout),
                decider=decider,
            )
        except NothingShared as refusal:
            self.models.doubts.append(Doubt(f"{name}: {refusal}", new))
        else:
            self.models.changes.append(ModelChange(old, new, name, difference))

    def entries_to_store(self, changed: list[int]) -> list[Entry]:
        """The rows of puzzles.csv. First comes each problem as the last version has it. Then come
        the earlier models of the problems that have changed.

        If all versions use one solver, an unchanged problem cannot have become slower, and is left
        out.
        """
        *_, last = self.built.values()
        kept = list(range(len(self.entries)))
        if self.models.has_one_solver and changed:
            kept = changed
        stored = [self.entries[case] for case in kept]
        for row, case in enumerate(kept):
            if all(case in own for own in self.built.values()):
                stored[row] = replace(stored[row], puzzle=last[case].problem)
            if case not in changed:
                continue
            rows = {last[case].identity: row}
            for label, own in self.built.items():
                if own[case].identity not in rows:
                    rows[own[case].identity] = len(stored)
                    name = f"{stored[row].set} at {label}"
                    stored.append(
                        replace(stored[row], puzzle=own[case].problem, set=name, solution=None)
                    )
            cases = {label: rows[own[case].identity] for label, own in self.built.items()}
            self.models.problems.append(ChangedProblem(row, cases))
        return stored
