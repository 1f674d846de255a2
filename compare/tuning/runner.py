"""Runs a tuner's trials in the lanes of an executor, and stores their rows in the run folder."""

import math
import queue
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from compare.engine.dispatch import Executor, Pending
from compare.engine.plan import Job
from compare.engine.rows import Row
from compare.engine.specs import Spec
from compare.readers.entry import Entry
from compare.runs.manifest import Manifest, SolverRecord, write_manifest
from compare.runs.writer import Writer
from compare.tuning.holdout import CONFIRMING_SEED
from compare.tuning.lane import TrialJob
from compare.tuning.ledger import Configuration, Ledger, Trial, configuration_of
from compare.tuning.space import spec_with
from compare.tuning.stored import result_of_row
from compare.tuning.tuner import Steps

TICK_S = 0.1
# The time spent is saved this often, so that a killed tuning forgets little of it.
SAVE_EVERY_S = 2.0
# The end of the budget is set aside to stop the workers and write the report. That takes a fixed
# time, a share of the budget, and a time for each MB of results, which the report reads again.
REPORT_S = 2.0
REPORT_SHARE = 0.01
REPORT_S_PER_MB = 0.1


@dataclass
class RunningBatch:
    trials: list[Trial]
    jobs: list[Job]
    began: float
    waiting: list[Steps]  # the work that continues when the batch's results are in


class LaneTrialRunner:
    """The tuner's `TrialRunner`. The budget counts from `began`, by `time.monotonic`."""

    def __init__(
        self,
        executor: Executor,
        writer: Writer,
        manifest: Manifest,
        spec: Spec,
        entries: Sequence[Entry],
        ledger: Ledger,
        began: float,
        store: Callable[[list[Row]], None],
        tick: Callable[[], None],
    ) -> None:
        assert manifest.tuning is not None
        self.executor = executor
        self.writer = writer
        self.manifest = manifest
        self.state = manifest.tuning
        self.spec = spec
        self.entries = entries
        self.ledger = ledger
        self.began = began
        self.store = store
        self.tick = tick
        configurations = map(configuration_of, self.state.configurations)
        self.labels = dict(zip(configurations, manifest.labels, strict=True))
        self.overheads_s: deque[float] = deque(maxlen=50)
        self.running: dict[Pending, RunningBatch] = {}
        self.finished: queue.SimpleQueue[Pending] = queue.SimpleQueue()

    def now(self) -> float:
        return time.monotonic() - self.began

    def end(self) -> float:
        megabytes = self.writer.path.stat().st_size / 1e6
        return (1 - REPORT_SHARE) * self.state.budget - REPORT_S - REPORT_S_PER_MB * megabytes

    def lanes(self) -> int:
        return max(1, self.executor.lanes(math.inf))

    def overhead_s(self) -> float:
        return median(self.overheads_s or [0.0])

    def save(self) -> None:
        self.state.spent_s = self.now()
        write_manifest(self.writer.folder, self.manifest)

    def run(
        self, next_steps: Callable[[], Steps | None], until: Callable[[], float], wait: bool = True
    ) -> None:
        ready: deque[Steps] = deque()
        while self.now() < (self.end() if wait else until()):
            while len(self.running) < self.lanes() and self.now() < until():
                steps = ready.popleft() if ready else next_steps()
                if steps is None:
                    break
                self.advance(steps)
            if not self.running:
                return
            ready += self.collect()
            self.tick()
            if self.now() > self.state.spent_s + SAVE_EVERY_S:
                self.save()

    def advance(self, steps: Steps) -> None:
        """Submit the next trials of a piece of work, if it has any more."""
        trials = next(steps, None)
        if trials is None:
            return
        wanted = {(trial.configuration, trial.instance) for trial in trials}
        for batch in self.running.values():
            # Two races can need the same solve of the leader, which must be done only once.
            if any((trial.configuration, trial.instance) in wanted for trial in batch.trials):
                batch.waiting.append(steps)
                return
        jobs = list(map(self.job_of, trials))
        pending = self.executor.submit(jobs)
        self.running[pending] = RunningBatch(trials, jobs, self.now(), [steps])
        pending.add_done_callback(self.finished.put)

    def job_of(self, trial: Trial) -> Job:
        case, seed = trial.instance
        return TrialJob(
            self.entries[case],
            repeat=seed,
            solvers=[self.label_of(trial.configuration)],
            changes=dict(trial.configuration),
            timeout=trial.timeout,
            asks_references=seed == CONFIRMING_SEED,
        )

    def label_of(self, configuration: Configuration) -> str:
        """A configuration's label. A new configuration is first added to the solvers of run.json,
        so that it is there before any of its rows.
        """
        if configuration not in self.labels:
            given, changes = self.manifest.solvers[0], dict(configuration)
            label = self.labels[configuration] = f"{given.label} #{len(self.labels)}"
            text, options = spec_with(self.spec, changes), given.options | changes
            self.manifest.solvers.append(
                SolverRecord(label, text, given.kind, options, given.folder)
            )
            self.state.configurations.append(changes)
            self.save()
        return self.labels[configuration]

    def collect(self) -> list[Steps]:
        """Wait a moment for a batch to finish. Returns the work that can go on."""
        try:
            pending = self.finished.get(timeout=TICK_S)
        except queue.Empty:
            return []
        batch = self.running.pop(pending)
        rows, _ = self.executor.outcome(pending, batch.jobs)
        # A batch that a cluster has lost has no rows, and its trials are then asked for again.
        if rows:
            self.store(rows)
            solving_s = sum(row.reply.wall_s for row in rows)
            self.overheads_s.append((self.now() - batch.began - solving_s) / len(rows))
        wanted = self.manifest.settings.solutions
        for trial, row in zip(batch.trials, rows, strict=False):
            self.ledger.add(result_of_row(row, trial.configuration, trial.instance.case, wanted))
        return batch.waiting
