"""`gate` and `history`: versions of one solver, measured live and side by side."""

import contextlib
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from compare.api.arguments import checking_arguments, fields_of, with_keywords
from compare.api.checking import Check, check_threshold
from compare.api.checkouts import Repository
from compare.api.listener import Listener
from compare.api.loading import Run
from compare.api.measuring import Method, VersionRecording
from compare.api.recording import new_manifest
from compare.api.versions import BuildFailed, Version, scratch_folder
from compare.engine.plan import Plan
from compare.engine.settings import NOT_FOR_GATES, Settings
from compare.engine.specs import OneSolver, Spec, parse_spec
from compare.errors import BadInput, CannotRun
from compare.flags import AnyPath, Names, Percent
from compare.puzzles.choice import Selection
from compare.puzzles.selection import select
from compare.regression.judgement import judge
from compare.report import history as history_report
from compare.runs.manifest import MadeBy, SolverRecord
from compare.runs.writer import Writer, new_folder, refuse_if_taken

BUDGET_S = 60.0  # the default time budget for each pair of versions
MAX_COMMITS = 200


class Measurement:
    """What a gate and a history share: the puzzles, the versions, and the run that they make."""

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
        selection = Selection(**fields_of(Selection, flags))
        self.shuffle = selection.shuffle
        self.sources, self.entries = select(selection, self.listener.warn)
        self.records: list[SolverRecord] = []
        self.versions: list[Version] = []
        self.memory_threshold: float | None = None

    def add(self, version: Version, **about: str) -> None:
        """Record a version. One with a `failure` did not build, and is not measured."""
        self.records.append(replace(SolverRecord.of(version.spec), **about))  # type: ignore[arg-type]
        if not about.get("failure"):
            self.versions.append(version)

    def build(self, what: str, version: Version) -> None:
        if self.build_command:
            self.listener.warn(f"building {what}")
        version.build(self.build_command)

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
        method = Method(self.budget or BUDGET_S * (len(self.versions) - 1), turns, profile)
        with contextlib.closing(Writer(self.folder or new_folder(self.made_by))) as writer:
            writer.made_folder |= not self.folder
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

    The keywords that choose the puzzles and set the limits are those of `compare.run`.
    """
    if solver is None or (against is None) == (old is None):
        raise BadInput("a gate needs --solver SPEC, and one of --against REV and --old SPEC")
    new = _side("new", solver)
    flags |= {"sets": sets, "files": files}
    measurement = Measurement(MadeBy.GATE, flags, threshold, budget, build, out, listener)
    if memory_threshold is not None:
        measurement.memory_threshold = check_threshold(memory_threshold, "--memory-threshold")

    with scratch_folder() as scratch:
        if old is not None:
            measurement.add(Version.from_current_files(_side("old", old)))
            now = Version.from_current_files(new)
            measurement.add(now)
        else:
            now = _add_commit_and_work_tree(measurement, new, str(against), scratch)
        measurement.build("the work tree", now)
        run = measurement.measure(command, turns=turns, profile=profile)
    (record,) = run.study.records.values()
    return Check(judge(record), strict)


def _side(label: str, solver: OneSolver) -> Spec:
    """The spec of a gate's old or new solver. It is marked so that a failure to load stops the
    gate.
    """
    return replace(parse_spec(solver), label=label, may_fail=False)


def _add_commit_and_work_tree(
    measurement: Measurement, new: Spec, against: str, scratch: Path
) -> Version:
    """Add two versions: the solver as built from a commit, and as it is now. Returns the second."""
    repository = _repository("--against", new)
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

    The keywords that choose the puzzles and set the limits are those of `compare.run`.
    """
    if solver is None or revisions is None:
        raise BadInput("a history needs --solver SPEC and --revisions A..B")
    wanted = parse_spec(solver)
    repository = _repository("--revisions", wanted)
    span = repository.span(revisions)
    if len(span) > MAX_COMMITS:
        raise BadInput(f"--revisions has {len(span):,} commits, and the limit is {MAX_COMMITS}")
    flags |= {"sets": sets, "files": files}
    measurement = Measurement(MadeBy.HISTORY, flags, threshold, budget, build, out, listener)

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
        run = measurement.measure(command, turns=turns)
    return History(run, strict)


def _repository(flag: str, spec: Spec) -> Repository:
    if spec.recipe.pickled:
        raise BadInput(f"{flag} needs the solver as a spec, such as file.py:function")
    return Repository.here(flag)
