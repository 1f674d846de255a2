"""Making a run, and finishing one."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

from compare.engine import machine
from compare.engine.cluster import Cluster
from compare.engine.dispatch import Here, Place, execute
from compare.engine.environments import python_for
from compare.engine.lane import Lanes, Setup
from compare.engine.plan import Plan
from compare.engine.settings import MAX_JOBS, Settings, check_range
from compare.engine.specs import Spec, is_adapter, labelled, parse_specs
from compare.errors import BadInput, CannotRun, CompareError, Interrupted, resume_command
from compare.puzzles.entry import Entry
from compare.puzzles.selection import Selection, select
from compare.runs import files
from compare.runs.manifest import FORMAT, Manifest, SolverRecord, read_manifest, write_manifest
from compare.runs.record import load_record
from compare.runs.tables import whole_bytes
from compare.runs.writer import Writer, digest_of, refuse_if_taken
from compare.workflows.listener import Listener, Names, as_list
from compare.workflows.loading import Run, load_run
from solvers import Board, __version__


def run(
    sets: Names = (),
    files: Names = (),
    solvers: Names = (),
    *,
    level: str | None = None,
    index: int | None = None,
    sample: int | None = None,
    all: bool = False,
    box: str | None = None,
    skip_bad: bool = False,
    shuffle: int = 0,
    seed: int | None = None,
    solutions: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    repeat: int | None = None,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
    cluster: str | None = None,
    like: str | PathLike[str] | None = None,
    command: str | None = None,
    listener: Listener | None = None,
) -> Run:
    """Run puzzles through solvers and write a run folder. The arguments are `compare run`'s flags.

    `command` is what the report gives as the command; by default, this call.
    """
    arguments = {name: value for name, value in locals().items() if name != "listener"}
    given = {name: value for name, value in arguments.items() if value not in (None, ())}
    given = {
        name: value for name, value in given.items() if value or name in ("index", "sample", "seed")
    }
    listener, folder = listener or Listener(), None if out is None else Path(out)
    limits = {"solutions": solutions, "timeout": timeout, "memory": memory, "repeat": repeat}
    chosen = {name: value for name, value in (limits | {"seed": seed}).items() if value is not None}
    jobs = None if jobs is None else check_range("jobs", jobs, MAX_JOBS)
    if folder:
        refuse_if_taken(folder)
    if like is None:
        settings = Settings(**chosen)  # type: ignore[arg-type]
        wanted = Selection(
            as_list(sets),
            as_list(files),
            level,
            index,
            sample,
            all,
            settings.seed,
            shuffle,
            box,
            skip_bad,
        )
        specs = parse_specs(as_list(solvers), listener.warn)
        sources, entries = select(wanted, listener.warn)
    elif given.keys() & {
        "sets",
        "files",
        "level",
        "index",
        "sample",
        "all",
        "box",
        "shuffle",
        "seed",
    }:
        raise BadInput("--like takes its puzzles and seed from the baseline, so do not choose any")
    else:
        record = load_record(Path(like))
        baseline, entries = record.manifest, record.entries()
        del record
        settings = replace(baseline.settings, **chosen)  # type: ignore[arg-type]
        specs = _specs_like(baseline, as_list(solvers), listener)
        sources = [replace(source, path="", sha256="") for source in baseline.sources]
        shuffle, jobs = baseline.shuffle, jobs or max(1, min(baseline.jobs, machine.cores()))

    plan = Plan(entries, [spec.label for spec in specs], settings)
    manifest = Manifest(
        format=FORMAT,
        compare=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        command=command or f"compare.run({', '.join(f'{k}={v!r}' for k, v in given.items())})",
        settings=settings,
        shuffle=int(shuffle),
        jobs=jobs or machine.cores(),
        cluster=bool(cluster),
        sources=sources,
        puzzles=len(entries),
        puzzles_sha256=digest_of(entries),
        solvers=[
            SolverRecord(s.label, s.text, s.recipe.kind, s.defaults | s.recipe.options, s.folder)  # type: ignore[arg-type]
            for s in specs
        ],
        machine=machine.Machine.this(),
    )
    with contextlib.closing(Writer(folder)) as writer:
        refuse_if_taken(writer.folder)  # again, now that nobody else can take it
        return _Sitting(writer, manifest, specs, listener, cluster).carry_out(plan, entries, True)


def resume(
    folder: str | PathLike[str],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    listener: Listener | None = None,
) -> Run:
    """Do the solves that a run folder lacks. This runs the solvers that the folder names."""
    folder = Path(folder)
    jobs = None if jobs is None else check_range("jobs", jobs, MAX_JOBS)
    read_manifest(folder)  # before the lock, which would leave a file in any folder
    if not (folder / files.RESULTS).is_file():
        raise BadInput(f"{folder} is damaged: it has no {files.RESULTS}")
    with contextlib.closing(Writer(folder)) as writer:
        record = load_record(folder)
        if list(record.results) != list(files.RESULT_COLUMNS):
            raise BadInput(f"cannot resume: the columns of {writer.path} have been changed")
        manifest, entries = record.manifest, record.entries()
        plan = Plan(entries, manifest.labels, manifest.settings, record.done())
        del record
        _refuse_changes(folder, manifest, entries)
        specs = [
            labelled(s.label, s.spec, s.folder if Path(s.folder).is_dir() else "")
            for s in manifest.solvers
        ]
        here = machine.Machine.this()
        if here not in [manifest.machine, *manifest.resumed_on] and plan.missing:
            manifest.resumed_on.append(here)
        manifest.jobs = jobs or (max(1, manifest.jobs) if here == manifest.machine else here.cores)
        manifest.cluster |= bool(cluster)
        sitting = _Sitting(writer, manifest, specs, listener or Listener(), cluster)
        return sitting.carry_out(plan, entries, False)


def _specs_like(baseline: Manifest, texts: list[str], listener: Listener) -> list[Spec]:
    """The baseline's adapters, and the solvers given now. No stored code or command is run."""
    given = {spec.label: spec for spec in parse_specs(texts, listener.warn)} if texts else {}
    specs = {}
    for solver in baseline.solvers:
        if solver.label in given or is_adapter(solver.spec):
            specs[solver.label] = given.get(solver.label) or labelled(solver.label, solver.spec)
        else:
            listener.warn(
                f"{solver.label} is not run: --like takes such a solver from --solver only"
            )
    if not specs and not given:
        raise BadInput("the baseline has only its user's own solvers; name them with --solver")
    return list((specs | given).values())


def _refuse_changes(folder: Path, manifest: Manifest, entries: Sequence[Entry]) -> None:
    if manifest.compare != __version__:
        raise BadInput(
            f"cannot resume: compare {manifest.compare} began it, and this is {__version__}"
        )
    if digest_of(entries) != manifest.puzzles_sha256:
        raise BadInput(f"cannot resume: the puzzles in {folder / files.PUZZLES} have changed")
    for source in manifest.sources:
        if source.sha256 and source.digest() not in ("", source.sha256):
            raise BadInput(f"cannot resume: the source {source.path or source.name} has changed")


class _Sitting:
    """One process's work on a run folder."""

    def __init__(
        self,
        writer: Writer,
        manifest: Manifest,
        specs: list[Spec],
        listener: Listener,
        cluster: str | None,
    ) -> None:
        self.writer, self.manifest, self.listener, self.cluster = (
            writer,
            manifest,
            listener,
            cluster,
        )
        self.lanes = Lanes(Setup(specs, manifest.settings))
        self.rows = 0

    def carry_out(self, plan: Plan, entries: list[Entry], fresh: bool) -> Run:
        writer = self.writer
        try:
            try:
                if fresh:
                    writer.begin(self.manifest, entries)
                self.listener.planned(writer.folder, self.manifest, plan.missing)
                self.solve(plan, entries[0].puzzle.board)
            finally:
                self.lanes.close()
                self.listener.stopped()
                entries.clear()  # the report needs the memory
            finished = load_run(writer.folder)
            finished.write_report()
            return finished
        except KeyboardInterrupt:
            if not (writer.folder / files.MANIFEST).exists():
                writer.discard()
                raise
            raise Interrupted(writer.folder) from None
        except CompareError as error:
            if fresh and not self.rows:
                writer.discard()
            elif self.rows:
                advice = f"what is done is kept; to go on: {resume_command(writer.folder)}"
                raise CannotRun(f"{error}; {advice}") from None
            raise

    def solve(self, plan: Plan, board: Board) -> None:
        manifest, writer, setup = self.manifest, self.writer, self.lanes.setup
        for spec in setup.specs:
            python_for(spec, self.listener.warn)
        facts = self.lanes.start(board)
        for solver in manifest.solvers:
            if solver.loaded and (change := facts[solver.label].change_from(solver.loaded)):
                raise BadInput(f"cannot resume with {solver.label}: {change}")
            solver.loaded = solver.loaded or facts[solver.label]
        write_manifest(writer.folder, manifest)
        writer.mend(whole_bytes(writer.path), manifest.format)

        place: Place = Here(self.lanes, manifest.jobs)
        if self.cluster and plan.missing:
            place.close()
            place = Cluster(self.cluster, setup, manifest.jobs, self.listener.warn)
        with contextlib.closing(place):
            for rows in execute(plan, place):
                self.rows += len(rows)
                writer.append(rows)
                self.listener.advanced(len(rows))
