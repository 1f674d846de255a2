"""A lane for trials, with one worker whose options change from solve to solve.

Loading a solver takes about a second, which is longer than many trials take. So the solver is
loaded once, and solves run in a copy of that process. To cut a solve off, only the copy is ended.
"""

import math
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import psutil

from compare.engine.facts import SolverInfo
from compare.engine.judge import Judge
from compare.engine.lane import Lane, Outcome, Setup
from compare.engine.plan import Job
from compare.engine.reference import NoReference
from compare.engine.rows import Row
from compare.engine.specs import Spec
from compare.engine.turn import WATCH_S, Turn
from compare.engine.worker import USER_LOAD_S, Say, Worker
from compare.runs.tuning import Changes
from compare.verify.status import Status
from solvers import Board, Problem
from solvers.worker.serve import NEXT_COPY
from solvers.worker.warm_up import warm_up_problems
from solvers.worker.wire import CHANGE_OPTIONS, EndOfTurn, Loaded, LoadFailed, Reply

CUT_OFF = "cut_off"  # the counter in results.csv that marks a solve that was cut off
# If a new copy of the process takes longer than this to appear, the solver is loaded anew.
NEW_COPY_S = 1.0


@dataclass(slots=True)
class TrialJob(Job):
    """A job for the lane's one solver, with these changes to its options."""

    changes: Changes = field(default_factory=dict)
    timeout: float = 0.0
    asks_references: bool = False


class ConfigurationFailed(Exception):
    """The solver has refused its changed options, or failed in its warm-up with them."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason


class TunedWorker(Worker):
    """A worker whose solver's options can change. The lane sets `changes` before each turn."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.copies = True
        self.changes: Changes = {}
        self.loaded_changes: Changes = {}  # the changes that the present process has applied
        self.changed_facts: dict[str, Any] = {}
        self.seen: set[str] = set()  # the problems that the present process has been given
        self.warm_up_s = math.inf  # the limit of a warm-up with changed options
        self.is_warming_up = False

    @property
    def facts(self) -> SolverInfo | None:
        return self.known.facts and replace(self.known.facts, **self.changed_facts)

    def note_fresh_process(self) -> None:
        super().note_fresh_process()
        self.loaded_changes, self.changed_facts, self.seen = {}, {}, set()

    def start(self) -> None:
        # The changed facts are cleared, since a solver that loads is checked against the facts of
        # the given spec.
        self.changed_facts = {}
        super().start()

    def warm_up(self, board: Board | None, timeout: float) -> None:
        self.is_warming_up = True
        try:
            super().warm_up(board, timeout)
        finally:
            self.is_warming_up = False

    def begin_trial(self, changes: Changes, problem: Problem) -> None:
        """Set the options for the next trial.

        A user's code may remember its answers, which would favour the configuration that comes
        second. So such code gets a fresh copy of the process for each configuration, and whenever a
        problem comes again.
        """
        is_stale = changes != self.loaded_changes or problem.content in self.seen
        if is_stale and self.has_seen_problems and not self.spec.built_in:
            self.forget()
        self.changes = changes

    def prepare(self, boards: set[Board | None], timeout: float) -> None:
        if self.process is None or self.process.guardian.poll() is not None:
            super().prepare(boards, timeout)
        if self.changes != self.loaded_changes:
            self.change_options(self.changes)
        for board in boards - self.warmed - self.known.failed_warm_ups.keys():
            self.warm_up_again(board)

    def change_options(self, changes: Changes) -> None:
        assert self.process is not None
        self.process.resume()
        self.process.send((CHANGE_OPTIONS, changes))
        answer = self.await_message(Loaded | LoadFailed, USER_LOAD_S)
        if isinstance(answer, LoadFailed):
            raise ConfigurationFailed(Status.ERROR, answer.reason)
        if answer is None:
            raise ConfigurationFailed(Status.ERROR, f"it did not load: it {self.close()}")
        self.loaded_changes, self.changed_facts = changes, answer.info
        self.warmed = set()
        self.stream.caveats = ""

    def warm_up_again(self, board: Board | None) -> None:
        """Warm the solver up with its changed options. Unlike a failure of the first warm-up, a
        failure here concerns only this trial.
        """
        self.is_warming_up = True
        try:
            replies = self.take_turn(warm_up_problems(board), 0, self.warm_up_s, math.inf)
        finally:
            self.is_warming_up = False
        if self.process is None:
            last = replies[-1]
            reason = f"its warm-up on an easy puzzle failed ({last.note})"
            raise ConfigurationFailed(last.failure or Status.ERROR, reason)
        self.warmed.add(board)

    def abandon(self, turn: Turn) -> str:
        """Stop a solve. At a timeout, only the copy of the process is ended, and its parent then
        makes a new copy.
        """
        assert self.process is not None
        solving = self.process.solving(self.copied)
        has_only_the_copy = self.copied and len(solving) == 1
        if turn.failure is not Status.TIMEOUT or self.is_warming_up or not has_only_the_copy:
            return self.close()
        with suppress(psutil.Error):
            copy = psutil.Process(solving[0])
            copy.send_signal(NEXT_COPY)
            copy.wait(NEW_COPY_S)
            # If the copy was ended in the middle of a message, no later message can be read, and
            # the worker is closed.
            if self.await_message(EndOfTurn, NEW_COPY_S):
                self.note_fresh_process()
                return ""
        return self.close()

    def await_message(self, kind: Any, seconds: float) -> Any:
        """The next message of this kind, or None if the worker ends or the time is up."""
        assert self.process is not None
        until = time.monotonic() + seconds
        with suppress(EOFError, ValueError, TypeError):
            while time.monotonic() < until:
                self.raise_if_stopped()
                for message in self.process.receive(WATCH_S):
                    if isinstance(message, kind):
                        return message
        return None


class TuningLane(Lane):
    def __init__(
        self, setup: Setup, stop: threading.Event | None = None, say: Say = lambda text: None
    ) -> None:
        super().__init__(setup, stop, say)
        (spec,) = setup.specs
        known = setup.known[spec.label]
        launch = setup.launch
        self.worker = TunedWorker(spec, self.settings.memory, self.stop, known, launch, say)
        self.worker.warm_up_s = max(self.settings.timeout, NEW_COPY_S)
        self.workers = {spec.label: self.worker}
        # The same few optima are claimed in hundreds of trials. So the ledger checks the trials
        # against each other, and references are asked only once, at the end.
        self.no_reference = NoReference(self.settings, self.stop)

    def run(self, jobs: list[Job]) -> Outcome:
        """Solve and judge the jobs. Each job gets one row, under the label of its configuration."""
        trials = [job for job in jobs if isinstance(job, TrialJob)]
        # All trials are solved before any is judged, so that the two solves of a pair are close in
        # time.
        replies = [(self.solve_trial(job), self.worker.facts) for job in trials]
        return Outcome(
            [self.judge(job, *each) for job, each in zip(trials, replies, strict=True)], []
        )

    def solve_trial(self, job: TrialJob) -> Reply:
        worker, problem = self.worker, job.entry.puzzle
        worker.begin_trial(job.changes, problem)
        worker.pass_seed = job.repeat if worker.takes_seed else None
        try:
            (reply,) = worker.solve([problem], self.settings.solutions, job.timeout)
        except ConfigurationFailed as failure:
            return Reply(failure.status, 0, 0, note=failure.reason)
        if worker.has_seen_problems:
            worker.seen.add(problem.content)
        if reply.failure == Status.TIMEOUT and job.timeout < self.settings.timeout:
            return reply._replace(counters={CUT_OFF: 1}, note="cut off, far behind the leader")
        return reply

    def judge(self, job: TrialJob, reply: Reply, facts: SolverInfo | None) -> Row:
        (label,) = job.solvers
        job.replies, job.host = {label: reply}, self.host
        reference = self.reference if job.asks_references else self.no_reference
        claimant = TrialClaimant(self.worker.spec, facts)
        (row,) = Judge(self.settings.solutions, reference, {label: claimant}).rows([job])
        return row._replace(solver_seed=job.repeat) if self.worker.takes_seed else row


@dataclass
class TrialClaimant:
    spec: Spec
    facts: SolverInfo | None
