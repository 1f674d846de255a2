"""`gate` and `history`: versions of one solver, measured live and side by side."""

import contextlib
import math
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from compare.api.arguments import checked, checking_arguments, fields_of
from compare.api.checking import Check, check_threshold
from compare.api.checkouts import Repository
from compare.api.listener import Listener, Names
from compare.api.loading import Run
from compare.api.measuring import Method, VersionRecording
from compare.api.recording import new_manifest
from compare.api.versions import BuildFailed, Version, scratch_folder
from compare.engine.plan import Plan
from compare.engine.settings import Settings
from compare.engine.specs import OneSolver, Spec, parse_spec
from compare.errors import BadInput, CannotRun, unknown
from compare.puzzles.selection import Selection, select
from compare.regression import history as commits
from compare.regression.judgement import judge
from compare.regression.verdicts import Verdict
from compare.report import history as history_report
from compare.runs.manifest import MadeBy, SolverRecord
from compare.runs.writer import Writer, new_folder, refuse_if_taken

BUDGET_S = 60.0  # for each pair of versions
MAX_COMMITS = 200
_FLAGS = {field.name for cls in (Selection, Settings) for field in fields(cls)}
_FLAGS -= {"repeat", "solver_seeds"}


class Measurement:
    """What a gate and a history share: the puzzles, the versions, and the run that they make."""

    def __init__(
        self,
        made_by: str,
        flags: dict[str, Any],
        threshold: float,
        budget: float | None,
        build: str | None,
        out: str | PathLike[str] | None,
        listener: Listener | None,
    ) -> None:
        for name in flags.keys() - _FLAGS:
            raise unknown(f"argument of {made_by}:", name, sorted(_FLAGS))
        if budget is not None and not (isinstance(budget, int | float) and 0 < budget < math.inf):
            raise BadInput(f"--budget is a number of seconds above 0, not {budget!r}")
        given = checked(flags | {"out": out})
        self.made_by, self.threshold = made_by, check_threshold(threshold)
        self.budget, self.build_command = budget, build
        self.folder, self.listener = Path(out) if out else None, listener or Listener()
        if self.folder:
            refuse_if_taken(self.folder)
        self.settings, selection = (
            Settings(**fields_of(Settings, given)),
            Selection(**fields_of(Selection, given)),
        )
        self.shuffle = selection.shuffle
        self.sources, self.entries = select(selection, self.listener.warn)
        self.records: list[SolverRecord] = []
        self.versions: list[Version] = []
        self.memory_threshold: float | None = None

    def add(self, version: Version, **about: str) -> None:
        self.records.append(replace(SolverRecord.of(version.spec), **about))  # type: ignore[arg-type]
        if not about.get("failure"):
            self.versions.append(version)

    def build(self, what: str, version: Version) -> None:
        if self.build_command:
            self.listener.warn(f"building {what}")
        version.build(self.build_command)

    def measure(self, command: str, turns: bool, profile: bool = False) -> Run:
        settings, entries = self.settings, self.entries
        plan = Plan(entries, [record.label for record in self.records], settings)
        manifest = new_manifest(command, [], settings, self.sources, entries, self.shuffle, 1)
        manifest.solvers, manifest.made_by = self.records, MadeBy(self.made_by)
        manifest.threshold, manifest.memory_threshold = self.threshold, self.memory_threshold
        method = Method(self.budget or BUDGET_S * (len(self.versions) - 1), turns, profile)
        with contextlib.closing(Writer(self.folder or new_folder(self.made_by))) as writer:
            writer.made_folder |= not self.folder
            recording = VersionRecording(writer, manifest, self.versions, self.listener, method)
            return recording.begin(plan, entries)


@checking_arguments
def gate(
    sets: Names = (),
    files: Names = (),
    solver: OneSolver | None = None,
    *,
    against: str | None = None,
    old: OneSolver | None = None,
    build: str | None = None,
    turns: bool = False,
    threshold: float = 5.0,
    memory_threshold: float | None = None,
    profile: bool = False,
    budget: float | None = None,
    strict: bool = False,
    out: str | PathLike[str] | None = None,
    command: str = "compare.gate(...)",
    listener: Listener | None = None,
    **flags: Any,
) -> Check:
    """Is `solver` wrong, or slower than it was at the commit `against`, or than the solver `old`?

    Further keywords choose the puzzles and the limits, as in `compare.run`.
    """
    if solver is None or (against is None) == (old is None):
        raise BadInput("a gate needs --solver SPEC, and one of --against REV and --old SPEC")
    new = replace(parse_spec(solver), label="new", may_fail=False)
    flags |= {"sets": sets, "files": files}
    measurement = Measurement("gate", flags, threshold, budget, build, out, listener)
    if memory_threshold is not None:
        measurement.memory_threshold = check_threshold(memory_threshold, "--memory-threshold")

    with scratch_folder() as scratch:
        if old is not None:
            measurement.add(
                Version.as_it_stands(replace(parse_spec(old), label="old", may_fail=False))
            )
            measurement.add(ours := Version.as_it_stands(new))
        else:
            repository = _repository("--against", new)
            commit = repository.commit(str(against))
            before = Version.at(commit, replace(new, label="old"), repository, scratch)
            try:
                measurement.build(f"the old version, {commit.short}", before)
            except BuildFailed as error:
                raise CannotRun(f"at {commit.short}, {error}") from None
            measurement.add(before, commit=commit.id, subject=commit.subject)
            measurement.add(
                ours := Version.as_it_stands(new, repository), commit=repository.work_tree()
            )
        measurement.build("the work tree", ours)
        run = measurement.measure(command, turns=turns, profile=profile)
    (record,) = run.study.records.values()
    return Check.of(judge(record), strict)


@dataclass
class History:
    """True unless a commit was wrong or slower, like a `Check`."""

    timeline: pd.DataFrame  # a row for each commit
    sentences: list[str]
    exit_code: int
    run: Run
    verdict: Verdict

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __str__(self) -> str:
        return history_report.as_text(self.timeline, self.sentences)

    def __repr__(self) -> str:
        return f"<History {' '.join(self.sentences)}>"


@checking_arguments
def history(
    sets: Names = (),
    files: Names = (),
    solver: OneSolver | None = None,
    *,
    revisions: str | None = None,
    build: str | None = None,
    turns: bool = False,
    threshold: float = 5.0,
    budget: float | None = None,
    strict: bool = False,
    out: str | PathLike[str] | None = None,
    command: str = "compare.history(...)",
    listener: Listener | None = None,
    **flags: Any,
) -> History:
    """Measure `solver` at each commit of `revisions`, "A..B", and find where it changed.

    Further keywords choose the puzzles and the limits, as in `compare.run`.
    """
    if solver is None or revisions is None:
        raise BadInput("a history needs --solver SPEC and --revisions A..B")
    wanted = parse_spec(solver)
    repository = _repository("--revisions", wanted)
    if len(span := repository.span(str(revisions))) > MAX_COMMITS:
        raise BadInput(f"--revisions has {len(span):,} commits, and the limit is {MAX_COMMITS}")
    flags |= {"sets": sets, "files": files}
    measurement = Measurement("history", flags, threshold, budget, build, out, listener)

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
    (record,) = run.study.records.values()
    judgement = judge(record)
    timeline, said = commits.timeline(record, judgement.steps), history_report.sentences(judgement)
    return History(timeline, said, judgement.exit_code(strict), run, judgement.verdict)


def _repository(flag: str, spec: Spec) -> Repository:
    if spec.recipe.pickled:
        raise BadInput(f"{flag} needs the solver as a spec, such as file.py:function")
    return Repository.here(flag)
