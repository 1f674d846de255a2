"""`gate` and `history`: versions of one solver, measured live and side by side."""

import contextlib
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from compare.api.arguments import as_list, checking_arguments, fields_of, with_keywords
from compare.api.checking import Check, check_threshold
from compare.api.checkouts import Repository
from compare.api.listener import Listener
from compare.api.loading import Run
from compare.api.measuring import Method, VersionRecording
from compare.api.model_building import ModelBuilder
from compare.api.own_models import ModelComparison, is_library
from compare.api.recording import new_manifest
from compare.api.versions import BuildFailed, Version, scratch_folder
from compare.diagnosis.diff.result import Allow
from compare.engine.plan import Plan
from compare.engine.settings import NOT_FOR_GATES, Settings
from compare.engine.specs import OneSolver, Spec, parse_spec
from compare.errors import BadInput, CannotRun, unknown
from compare.flags import AnyPath, Names, Percent
from compare.puzzles.choice import Selection
from compare.puzzles.selection import select
from compare.regression.judgement import GATE_PAIR, judge
from compare.regression.models import Doubt, OwnModels
from compare.report import history as history_report
from compare.runs.manifest import MadeBy, SolverRecord
from compare.runs.writer import Writer, refuse_if_taken
from compare.verify.originals import VerifiableOriginal

BUDGET_S = 60.0  # the default time budget for each pair of versions
MAX_COMMITS = 200
DEFAULT_SOLVER = "cpsat"  # for models whose language has no solver of its own


class Measurement:
    """The steps that a gate and a history have in common: choosing the problems, adding the
    versions, comparing their models, and timing them."""

    def __init__(
        self,
        made_by: MadeBy,
        flags: dict[str, Any],
        threshold: float,
        budget: float | None,
        build: str | None,
        out: AnyPath | None,
        listener: Listener | None,
    ) -> None:
        if budget is not None and not 0 < budget < math.inf:
            raise BadInput(f"--budget is a number of seconds above 0, not {budget!r}")
        self.made_by = made_by
        self.threshold = check_threshold(threshold)
        self.budget = budget
        self.build_command = build
        self.listener = listener or Listener()
        self.folder = Path(out) if out else None
        if self.folder:
            refuse_if_taken(self.folder)
        self.settings = Settings(**fields_of(Settings, flags))
        self.selection = selection = Selection(**fields_of(Selection, flags))
        self.shuffle = selection.shuffle
        self.sources, self.entries = select(selection, self.listener.warn)
        self.records: list[SolverRecord] = []
        self.versions: list[Version] = []
        self.memory_threshold: float | None = None
        self.models: OwnModels | None = None  # This is set if each version has its own models.

    def default_solver(self) -> str:
        """The solver to use if the user names none. It is the solver of the models' own language if
        they all have the same one, and otherwise DEFAULT_SOLVER."""
        problems = [entry.puzzle for entry in self.entries]
        if all(problem.is_grid for problem in problems):
            raise BadInput(f"a {self.made_by} on puzzles needs --solver SPEC")
        own = {each.own_solver if isinstance(each, VerifiableOriginal) else "" for each in problems}
        return own.pop() if len(own) == 1 and "" not in own else DEFAULT_SOLVER

    def add(self, version: Version, **about: str) -> None:
        """Add a version, with the facts in `about` for its record in run.json. If `about` has a
        `failure`, the version did not build and will not be measured."""
        self.records.append(replace(SolverRecord.of(version.spec), **about))  # type: ignore[arg-type]
        if not about.get("failure"):
            self.versions.append(version)

    def build(self, what: str, version: Version) -> None:
        if self.build_command:
            self.listener.warn(f"building {what}")
        version.build(self.build_command)

    def compare_models(self, repository: Repository, on: Names, allow: Allow | None) -> None:
        """If the models are in the repository, have each version build its own, and compare their
        solutions. Afterwards `entries` and `versions` hold only what is left to be timed.
        """
        builder = ModelBuilder(self.selection, self.sources, self.entries, repository.root)
        if not self.versions:
            return  # Every commit failed to build. `measure` reports that.
        spec = self.versions[0].spec
        has_one_solver = is_library(spec, repository.root) and not self.build_command
        oldest_cases = builder.cases_of(self.versions[0])
        if not oldest_cases:
            if has_one_solver and not all(entry.puzzle.is_grid for entry in self.entries):
                raise BadInput(
                    f"the old commit has none of the models' files, and {spec.text} is not loaded "
                    "from this repository, so every commit would do the same work"
                )
            if on or allow:
                raise BadInput("--on and --allow need a model that the old commit has too")
            return
        cases = sorted({*oldest_cases, *builder.tracked_cases(repository.files())})
        self.models = OwnModels(allow, has_one_solver)
        warn = self.listener.warn
        comparison = ModelComparison(builder, self.models, as_list(on), self.settings.timeout, warn)
        comparison.build(self.versions, cases)
        if comparison.failures and self.made_by is MadeBy.GATE:
            self.share_the_work_trees_models(self.models, comparison.failures)
            return
        for record in self.records:
            record.failure = comparison.failures.get(record.label, record.failure)
        if len(comparison.built) < 2:
            gap = next(record for record in self.records if record.failure)
            raise CannotRun(
                f"fewer than two commits can be measured; at {gap.label}: {gap.failure}"
            )

        changed = comparison.changed_cases(cases)
        comparison.compare(changed)
        self.entries = comparison.entries_to_store(changed)
        measured = comparison.built.keys() - self.models.same_as.keys()
        self.versions = [version for version in self.versions if version.spec.label in measured]

    def share_the_work_trees_models(self, models: OwnModels, failures: dict[str, str]) -> None:
        """Go on with a gate whose old model does not build, by giving both sides the work tree's
        models. The solvers can still be compared, but the gate cannot pass."""
        old, new = GATE_PAIR
        if new in failures:
            raise BadInput(f"in the work tree, {failures[new]}")
        models.doubts = [Doubt(failures[old], old)]
        if models.has_one_solver:
            models.same_as[new] = old
            del self.versions[1]

    def is_decided(self) -> bool:
        """Whether comparing the models has settled the verdict, so that nothing need be timed. A
        history still times its commits if one of them has changed the solutions."""
        if self.models is None:
            return False
        if len(self.versions) < 2:
            return True
        if self.made_by is MadeBy.HISTORY:
            return False
        return any(each.is_fault for each in self.models.findings(list(GATE_PAIR), *GATE_PAIR))

    def measure(self, command: str, turns: bool, profile: bool = False) -> Run:
        """Run the versions in rounds, and write the run folder."""
        settings = self.settings
        entries = self.entries
        plan = Plan(entries, [record.label for record in self.records], settings)
        manifest = new_manifest(command, [], settings, self.sources, entries, self.shuffle, 1)
        manifest.solvers = self.records
        manifest.made_by = self.made_by
        manifest.threshold = self.threshold
        manifest.memory_threshold = self.memory_threshold
        manifest.has_own_models = self.models is not None
        if profile and self.models and self.models.problems:
            self.listener.warn("--profile is left out, since the versions have different models")
            profile = False
        budget = self.budget or BUDGET_S * (len(self.versions) - 1)
        method = Method(budget, turns, profile, self.models, self.is_decided())
        with contextlib.closing(Writer(self.folder, self.made_by)) as writer:
            if method.is_decided:
                plan.missing = 0
            recording = VersionRecording(writer, manifest, self.versions, self.listener, method)
            return recording.begin(plan, entries)


@checking_arguments
@with_keywords(Settings, without=NOT_FOR_GATES)
@with_keywords(Selection)
def gate(
    sets: Names = (),
    files: Names = (),
    solver: OneSolver | None = None,
    *,
    against: str | None = None,
    old: OneSolver | None = None,
    on: Names = (),
    allow: str | None = None,
    build: str | None = None,
    turns: bool = False,
    threshold: Percent = 5.0,
    memory_threshold: Percent | None = None,
    profile: bool = False,
    budget: float | None = None,
    strict: bool = False,
    out: AnyPath | None = None,
    command: str = "compare.gate(...)",
    listener: Listener | None = None,
    **flags: Any,
) -> Check:
    """Is `solver` wrong, or slower than it was at the commit `against`, or than the solver `old`?

    With `against`, each side builds the models that are in the repository from its own files, and
    their solutions are compared first. `on` and `allow` are as for `compare.diff`.

    The keywords that choose the puzzles and set the limits are those of `compare.run`.
    """
    if (against is None) == (old is None):
        raise BadInput("a gate needs one of --against REV and --old SPEC")
    if old is not None and (solver is None or on or allow):
        raise BadInput("--old compares two solvers: give --solver SPEC, and no --on or --allow")
    allowed = _allowed(allow)
    flags |= {"sets": sets, "files": files}
    measurement = Measurement(MadeBy.GATE, flags, threshold, budget, build, out, listener)
    if memory_threshold is not None:
        measurement.memory_threshold = check_threshold(memory_threshold, "--memory-threshold")
    new = _side("new", measurement.default_solver() if solver is None else solver)

    with scratch_folder() as scratch:
        if old is not None:
            measurement.add(Version.from_current_files(_side("old", old)))
            now = Version.from_current_files(new)
            measurement.add(now)
        else:
            now = _add_commit_and_work_tree(measurement, new, str(against), scratch)
        measurement.build("the work tree", now)
        if now.repository:
            measurement.compare_models(now.repository, on, allowed)
        run = measurement.measure(command, turns=turns, profile=profile)
    (record,) = run.study.records.values()
    return Check(judge(record), strict)


def _allowed(allow: str | None) -> Allow | None:
    if allow is not None and allow not in list(Allow):
        raise unknown("--allow", allow, Allow)
    return Allow(allow) if allow else None


def _side(label: str, solver: OneSolver) -> Spec:
    """The spec of a gate's old or new solver. It is marked so that a failure to load stops the
    gate.
    """
    return replace(parse_spec(solver), label=label, may_fail=False)


def _add_commit_and_work_tree(
    measurement: Measurement, new: Spec, against: str, scratch: Path
) -> Version:
    """Add two versions of the solver, as of the commit `against` and as it is in the work tree.
    Return the work tree's version."""
    _require_a_spec("--against", new)
    repository = Repository.here("--against")
    commit = repository.commit(against)
    before = Version.at(commit, replace(new, label="old"), repository, scratch)
    try:
        measurement.build(f"the old version, {commit.short}", before)
    except BuildFailed as error:
        raise CannotRun(f"at {commit.short}, {error}") from None
    measurement.add(before, commit=commit.id, subject=commit.subject)
    now = Version.from_current_files(new, repository)
    measurement.add(now, commit=repository.work_tree())
    return now


class History(Check):
    """What `history` found. Like any `Check`, it is true unless a commit was wrong or slower."""

    def __init__(self, run: Run, strict: bool) -> None:
        (record,) = run.study.records.values()
        super().__init__(judge(record), strict)
        self.run = run

    @property
    def timeline(self) -> pd.DataFrame:
        """A row for each commit."""
        return self.judgement.timeline

    @property
    def sentences(self) -> list[str]:
        """A sentence for each commit at which something happened, or else the headline."""
        return history_report.sentences(self.judgement) or [self.headline]


@checking_arguments
@with_keywords(Settings, without=NOT_FOR_GATES)
@with_keywords(Selection)
def history(
    sets: Names = (),
    files: Names = (),
    solver: OneSolver | None = None,
    *,
    revisions: str | None = None,
    on: Names = (),
    allow: str | None = None,
    build: str | None = None,
    turns: bool = False,
    threshold: Percent = 5.0,
    budget: float | None = None,
    strict: bool = False,
    out: AnyPath | None = None,
    command: str = "compare.history(...)",
    listener: Listener | None = None,
    **flags: Any,
) -> History:
    """Measure `solver` at each commit of `revisions`, "A..B", and find where it changed.

    Each commit builds the models that are in the repository from its own files, as in `gate`.

    The keywords that choose the puzzles and set the limits are those of `compare.run`.
    """
    if revisions is None:
        raise BadInput("a history needs --revisions A..B")
    allowed = _allowed(allow)
    repository = Repository.here("--revisions")
    span = repository.span(revisions)
    if len(span) > MAX_COMMITS:
        raise BadInput(f"--revisions has {len(span):,} commits, and the limit is {MAX_COMMITS}")
    flags |= {"sets": sets, "files": files}
    measurement = Measurement(MadeBy.HISTORY, flags, threshold, budget, build, out, listener)
    wanted = parse_spec(measurement.default_solver() if solver is None else solver)
    _require_a_spec("--revisions", wanted)

    with scratch_folder() as scratch:
        for commit in span:
            version = Version.at(commit, replace(wanted, label=commit.short), repository, scratch)
            version.spec = replace(version.spec, may_fail=True)
            about = {"commit": commit.id, "subject": commit.subject}
            try:
                measurement.build(commit.short, version)
            except BuildFailed as error:
                about["failure"] = str(error)
            measurement.add(version, **about)
        measurement.compare_models(repository, on, allowed)
        run = measurement.measure(command, turns=turns)
    return History(run, strict)


def _require_a_spec(flag: str, spec: Spec) -> None:
    if spec.recipe.pickled:
        raise BadInput(f"{flag} needs the solver as a spec, such as file.py:function")
