"""The life of a run: open its record, load the solvers, store the rows, write the report."""

import contextlib
from collections.abc import Sequence
from datetime import UTC, datetime

from compare.api.listener import Listener
from compare.api.loading import Run, load_run
from compare.engine import machine
from compare.engine.cluster import Cluster
from compare.engine.dispatch import Executor, Here, execute
from compare.engine.environments import python_for
from compare.engine.lane import Lanes, Setup
from compare.engine.plan import Plan
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import Spec
from compare.errors import BadInput, CannotRun, CompareError, Interrupted, resume_command
from compare.puzzles.selection import Source
from compare.readers.entry import Entry
from compare.runs import files
from compare.runs.columns import FORMAT
from compare.runs.manifest import Manifest, SolverRecord, write_manifest
from compare.runs.writer import Writer, digest_of, refuse_if_taken
from solvers import Board, Original, __version__
from solvers.worker.warm_up import practice_board

MAX_ROUNDS = 12  # loading can take a second, so a larger --repeat shares it between passes


def new_manifest(
    command: str,
    specs: Sequence[Spec],
    settings: Settings,
    sources: list[Source],
    entries: Sequence[Entry],
    shuffle: int,
    jobs: int | None,
) -> Manifest:
    return Manifest(
        format=FORMAT,
        compare=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        command=command,
        settings=settings,
        shuffle=int(shuffle),
        jobs=jobs or machine.cores(),
        cluster=False,
        sources=sources,
        puzzles=len(entries),
        puzzles_sha256=digest_of(entries),
        solvers=[SolverRecord.of(spec) for spec in specs],
        machine=machine.Machine.this(),
        passes_per_round=-(-settings.repeat // MAX_ROUNDS),
    )


class Recording:
    """One process's work on a run folder. `specs` are the solvers that have solves to do."""

    resumable = True

    def __init__(
        self,
        writer: Writer,
        manifest: Manifest,
        specs: list[Spec],
        listener: Listener,
        cluster: str | None = None,
    ) -> None:
        self.writer, self.manifest = writer, manifest
        self.listener, self.cluster = listener, cluster
        setup = Setup(specs, manifest.settings, manifest.passes_per_round)
        self.lanes = Lanes(setup, listener.warn)
        self.rows = 0  # that this process has stored
        manifest.cluster |= bool(cluster)

    def begin(self, plan: Plan, entries: list[Entry]) -> Run:
        """Make a new run. If it fails before its first row, it leaves nothing behind."""
        writer = self.writer
        refuse_if_taken(writer.folder)  # now that nobody else can take it
        try:
            writer.begin(self.manifest, entries)
            return self.finish(plan, entries)
        except KeyboardInterrupt:
            if not (writer.folder / files.MANIFEST).exists():
                writer.discard()
            elif self.resumable:
                raise Interrupted(writer.folder) from None
            raise
        except CompareError:
            if not self.rows:
                writer.discard()
            raise

    def finish(self, plan: Plan, entries: list[Entry]) -> Run:
        """Do the solves of the plan, and write the report. The manifest is stored only once the
        solvers have loaded.
        """
        folder = self.writer.folder
        try:
            try:
                self.listener.planned(folder, self.manifest, plan.missing)
                self.load(practice_board(entries[0].puzzle))
                self.solve(plan)
            finally:
                self.lanes.close()
                self.listener.stopped()
                # The report needs the memory, but it should not have to parse an original again.
                originals = [e.puzzle for e in entries if isinstance(e.puzzle, Original)]
                entries.clear()
            finished = load_run(folder)
            del originals
            finished.write_report()
            return finished
        except KeyboardInterrupt:
            if not self.resumable:
                raise
            raise Interrupted(folder) from None
        except CompareError as error:
            if not (self.rows and self.resumable):
                raise
            advice = f"what is done is kept; to go on: {resume_command(folder)}"
            raise CannotRun(f"{error}; {advice}") from None

    def load(self, board: Board | None) -> None:
        for spec in self.lanes.setup.specs:
            python_for(spec, self.listener.warn)
        self.lanes.start(board)
        records = {solver.label: solver for solver in self.manifest.solvers}
        for spec in self.lanes.setup.specs:
            solver, known = records[spec.label], self.lanes.setup.known[spec.label]
            change = ""
            if bool(solver.failure) != bool(known.failure) and (solver.failure or solver.loaded):
                change = f"it would not load: {known.failure}" if known.failure else "it now loads"
            elif solver.loaded and known.facts:
                change = known.facts.change_since(solver.loaded, spec, self.listener.warn)
                if known.facts.is_built_in() and known.facts.digest != solver.loaded.digest:
                    solver.upgraded = True
            if change:
                raise BadInput(f"cannot resume with {solver.label}: {change}")
            solver.loaded, solver.failure = solver.loaded or known.facts, known.failure
        write_manifest(self.writer.folder, self.manifest)
        self.writer.continue_in(self.manifest.format)

    def solve(self, plan: Plan) -> None:
        jobs = self.manifest.jobs
        place: Executor = Here(self.lanes, jobs)
        if self.cluster and plan.missing:
            place.close()
            place = Cluster(self.cluster, self.lanes.setup, jobs, self.listener.warn)
        with contextlib.closing(place):
            for rows in execute(plan, place):
                self.store(rows)

    def store(self, rows: list[Row]) -> None:
        self.rows += len(rows)
        self.writer.append(rows)
        self.listener.advanced(len(rows))
