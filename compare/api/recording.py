"""Carrying out a run: open its folder, load the solvers, store the rows, write the report."""

import contextlib
import importlib
import math
import signal
import threading
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from compare.api.listener import Listener
from compare.engine import machine
from compare.engine.dispatch import Executor, LocalExecutor, execute, responsive_threads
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
from compare.text import plural
from solvers import Board, Original, __version__
from solvers.contract import EVERY_CORE
from solvers.worker.warm_up import practice_board

if TYPE_CHECKING:
    from compare.api.loading import Run

# A run has at most this many rounds, because each round loads the solvers afresh, which can take a
# second. If --repeat is larger, each round has several passes.
MAX_ROUNDS = 12


def new_manifest(
    command: str,
    specs: Sequence[Spec],
    settings: Settings,
    sources: list[Source],
    entries: Sequence[Entry],
    shuffle: int,
    jobs: int | None,
) -> Manifest:
    """What run.json says of a run that starts now."""
    return Manifest(
        format=FORMAT,
        compare=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        command=command,
        settings=settings,
        shuffle=shuffle,
        jobs=jobs or machine.cores(),
        cluster=False,
        sources=sources,
        puzzles=len(entries),
        puzzles_sha256=digest_of(entries),
        solvers=[SolverRecord.of(spec) for spec in specs],
        machine=machine.Machine.this(),
        passes_per_round=math.ceil(settings.repeat / MAX_ROUNDS),
    )


def _import_the_report() -> None:
    """Import pandas and the code of the report. That takes about as long as loading a solver, so a
    run does it on a spare core while its last solvers load, and before any solve is timed.
    """
    with _interrupts_delayed(), responsive_threads():
        importlib.import_module("compare.api.loading")


@contextlib.contextmanager
def _interrupts_delayed() -> Iterator[None]:
    """Put off a KeyboardInterrupt until the block has ended. An interrupted run still gets a
    report, and an import of pandas that was cut short cannot be done again.
    """
    numbers = []
    if threading.current_thread() is threading.main_thread():  # No other thread gets signals.
        numbers = [n for n in signal.Signals if signal.getsignal(n) is signal.default_int_handler]
    received = []
    try:
        for number in numbers:
            signal.signal(number, lambda number, frame: received.append(number))
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.default_int_handler)
    if received:
        raise KeyboardInterrupt


class Recording:
    """Carries out a run in its folder: loads the solvers, stores the rows, and writes the report.

    `specs` are the solvers that have solves to do.
    """

    resumable = True
    command = "run"  # the command that resumes an interrupted run of this class

    def __init__(
        self,
        writer: Writer,
        manifest: Manifest,
        specs: list[Spec],
        listener: Listener,
        cluster: str | None = None,
    ) -> None:
        self.writer = writer
        self.manifest = manifest
        self.listener = listener
        self.cluster = cluster
        setup = Setup(specs, manifest.settings, manifest.passes_per_round)
        self.lanes = Lanes(setup, listener.warn)
        self.rows = 0  # the number of rows that this process has stored
        manifest.cluster |= bool(cluster)

    def begin(self, plan: Plan, entries: list[Entry]) -> "Run":
        """Make a new run. If it fails before its first row, it leaves nothing behind."""
        writer = self.writer
        # The writer holds the folder's lock, so no other run can take the folder after this check.
        refuse_if_taken(writer.folder)
        try:
            writer.begin(self.manifest, entries)
            return self.finish(plan, entries)
        except KeyboardInterrupt:
            if not (writer.folder / files.MANIFEST).exists():
                writer.discard()
            elif self.resumable:
                raise Interrupted(writer.folder, self.command) from None
            raise
        except CompareError:
            if not self.rows:
                writer.discard()
            raise

    def finish(self, plan: Plan, entries: list[Entry]) -> "Run":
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
                # Free the problems, since the report needs the memory. The originals are kept
                # alive until the run is loaded, so that they need not be parsed again.
                originals = [e.puzzle for e in entries if isinstance(e.puzzle, Original)]
                entries.clear()
            finished = self.reopen()
            del originals
            finished.write_report()
            return finished
        except KeyboardInterrupt:
            if not self.resumable:
                raise
            raise Interrupted(folder, self.command) from None
        except CompareError as error:
            if not (self.rows and self.resumable):
                raise
            advice = f"what is done is kept; to go on: {resume_command(folder, self.command)}"
            raise CannotRun(f"{error}; {advice}") from None

    def load(self, board: Board | None) -> None:
        """Start the solvers, warmed up on this board, and store what they say of themselves."""
        for spec in self.lanes.setup.specs:
            python_for(spec, self.listener.warn)
        self.lanes.start(board, meanwhile=_import_the_report)
        records = {solver.label: solver for solver in self.manifest.solvers}
        for spec in self.lanes.setup.specs:
            self._note_loaded(spec, records[spec.label])
        if self.cluster in (None, "local"):  # Any other cluster asks its hosts for their cores.
            self._leave_room_for_threads()
        write_manifest(self.writer.folder, self.manifest)
        self.writer.continue_in(self.manifest.format)

    def _leave_room_for_threads(self) -> None:
        """Run fewer solves at once, if the solvers' threads would not all have a core here."""
        threads = self.lanes.setup.threads
        if threads == 1:
            return
        cores = machine.cores()
        self._note_cores(cores)
        jobs = machine.jobs_that_fit(self.manifest.jobs, threads, cores)
        if jobs < self.manifest.jobs:
            self.manifest.jobs = jobs
            wanted = "every core" if threads == EVERY_CORE else f"{threads} threads"
            self.listener.warn(
                f"A solver uses {wanted}, so with {plural(cores, 'core')} "
                f"this runs {plural(jobs, 'solve')} at a time."
            )

    def _note_cores(self, cores: int) -> None:
        """Record, for each solver with several threads, the fewest cores of any machine that it
        runs on. `cores` is the number that one such machine has."""
        for spec in self.lanes.setup.specs:
            solver = self.manifest.solver(spec.label)
            if solver.loaded and solver.loaded.threads != 1:
                solver.cores = min(solver.cores or cores, cores)

    def _store_cores_of_host(self, cores: int) -> None:
        self._note_cores(cores)
        write_manifest(self.writer.folder, self.manifest)

    def _note_loaded(self, spec: Spec, solver: SolverRecord) -> None:
        """Store in a solver's record what its loading has shown. Raises BadInput if the run is
        being resumed and the solver has changed in the meantime."""
        from compare.runs import migration

        known = self.lanes.setup.known[spec.label]
        change = ""
        if solver.failure and not known.failure:
            change = "it now loads"
        elif solver.loaded and known.failure and not solver.failure:
            change = f"it would not load: {known.failure}"
        elif solver.loaded and known.facts:
            change = migration.change_since(
                solver.loaded, known.facts, spec.label, spec.folder, self.listener.warn
            )
            if known.facts.is_built_in() and known.facts.digest != solver.loaded.digest:
                solver.upgraded = True
        if change:
            raise BadInput(f"cannot resume with {solver.label}: {change}")
        solver.loaded = solver.loaded or known.facts
        if solver.loaded and known.facts:  # A folder of an older format has no count of threads.
            solver.loaded.threads = known.facts.threads
        solver.failure = known.failure

    def solve(self, plan: Plan) -> None:
        with contextlib.closing(self.executor(has_work=plan.missing > 0)) as executor:
            for rows in execute(plan, executor):
                self.store(rows)

    def executor(self, has_work: bool) -> Executor:
        jobs = self.manifest.jobs
        executor: Executor = LocalExecutor(self.lanes, jobs)
        if self.cluster and has_work:
            # This is imported late because it imports asyncio, which is slow.
            from compare.engine.cluster import Cluster

            executor.close()  # the local workers were needed only to see that the solvers load
            executor = Cluster(
                self.cluster, self.lanes.setup, jobs, self.listener.warn, self._store_cores_of_host
            )
        return executor

    def reopen(self) -> "Run":
        """Load the run from its folder, once its solves are done."""
        from compare.api.loading import load_run

        return load_run(self.writer.folder)

    def store(self, rows: list[Row]) -> None:
        self.rows += len(rows)
        self.writer.append(rows)
        self.listener.advanced(len(rows))
