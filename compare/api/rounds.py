"""The stopping rules of a gate or a history: round after round, until the verdict is clear.

A *pass* solves each puzzle once. A *round* loads each version in a fresh process, and lasts for
many passes of a quick solver, or for part of a pass of a slow one. Each pass normally runs in a
fresh copy of that process. A *long round* keeps one process for all its passes, in order to catch
rare slow solves.

This module only decides what to measure next. A RoundRunner does the solving, a RoundFolder keeps
the rows and judges them, and the clock is handed in, so that tests can make up solves and time.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from compare.engine.lane import Outcome
from compare.engine.plan import HEAT, Job, SinglePass
from compare.engine.rows import Row
from compare.engine.settings import MAX_SOLVES, Settings
from compare.readers.entry import Entry
from compare.regression import long_rounds
from compare.regression.judgement import WorkLeft, judge
from compare.regression.ratios import MIN_ROUNDS
from compare.runs.manifest import Manifest, write_manifest
from compare.runs.record import load_record
from compare.verify.status import ANSWERED, Status

# TURN_S, AT_ONCE_S and ROUND_S are in seconds for each version.
TURN_S = 0.004  # A turn is kept this short so that all versions meet the machine at the same speed.
# A batch can be longer if the versions run at once, since the kernel then alternates them.
AT_ONCE_S = 0.05
ROUND_S = 0.25  # A round lasts at least this long, so that loading the versions is worth its cost.

# A model's time depends on the order of its constraints, and it takes many orders to average that
# out. So a round that compares only models solves for at least this many times as long as the
# versions took to load.
SOLVING_PER_LOADING = 2
TURNS = 10  # the least number of turns in a pass
# While ordinary rounds are still needed, a long round may take at most this share of the budget.
LONG_ROUND_SHARE = 1 / 3
# While measuring goes on, run.json states this many more passes than have begun. It then need not
# be rewritten for each pass, which can take longer than the pass itself.
REPEATS_AHEAD = 100


class RoundRunner(Protocol):
    """The interface through which `Rounds` runs the versions. Tests supply a fake one."""

    @property
    def at_once(self) -> bool:
        """Whether the versions run at the same time on one core, and not in turns."""

    def begin_round(self, number: int, is_long: bool) -> None:
        """Prepare for a round. Rounds are numbered from 1. In a long round, each version keeps one
        process for all the passes.
        """

    def restart(self, labels: Sequence[str], repeat: int, copies: bool) -> None:
        """End every process, and load these versions for the pass `repeat`. With `copies`, each
        pass gets a fork of the loaded process. Otherwise each pass loads the version again."""

    def run(self, jobs: list[Job], after_first_pass: bool) -> Outcome:
        """Solve a batch, or the first part of it."""

    def note_memory(self) -> None:
        """Record the processes' peak memory now, since they may be about to end."""


@dataclass
class RoundFolder:
    """The run folder of a gate or a history, while it is being written."""

    path: Path
    manifest: Manifest
    store: Callable[[list[Row]], None]
    # This is the `repeat` that run.json states. It is kept ahead of the passes in the rows, so that
    # the folder can still be opened if the gate is killed.
    stored_repeat: int = 0

    def begin_round(self, first_repeat: int, is_long: bool) -> None:
        self.manifest.round_starts.append(first_repeat)
        if is_long:
            self.manifest.long_rounds.append(len(self.manifest.round_starts))
        self.write_manifest(first_repeat)

    def begin_repeat(self, repeat: int) -> None:
        self.manifest.settings = replace(self.manifest.settings, repeat=repeat)
        if repeat > self.stored_repeat:
            self.write_manifest(repeat)

    def write_manifest(self, repeat: int) -> None:
        self.stored_repeat = repeat + REPEATS_AHEAD
        settings = replace(self.manifest.settings, repeat=self.stored_repeat)
        write_manifest(self.path, replace(self.manifest, settings=settings))

    def work_left(self) -> WorkLeft:
        """Judge the rows so far, and return what remains to be measured. The rows are read back
        from the folder, so that the verdict is that of the stored run."""
        return judge(load_record(self.path)).work_left()


class Rounds:
    """Measures versions of a solver, round after round. The time budget starts when this object is
    made, so make it before the versions are first loaded."""

    def __init__(
        self,
        runner: RoundRunner,
        folder: RoundFolder,
        entries: list[Entry],
        settings: Settings,
        budget: float,
        clock: Callable[[], float],
        compares_only_models: bool = False,
    ) -> None:
        """`compares_only_models` says that all the versions have the same solver. The runner then
        keeps its processes for a whole round."""
        self.compares_only_models = compares_only_models
        self.runner = runner
        self.folder = folder
        self.entries = entries
        self.settings = settings
        self.budget = budget
        self.clock = clock
        self.began = clock()
        self.deadline = self.began + budget

        self.labels: list[str] = []  # the versions that still get turns
        # This is what remained to be done when the rows were last judged.
        self.work_left = WorkLeft()
        # This says whether a solve has gone unanswered since the rows were last judged.
        self.has_new_failures = False

        self.round = 0
        self.is_long = False
        self.copies = True  # whether each pass of this round gets a fork of the loaded process
        self.repeat = 0  # Each pass, or part of a pass, has a number of its own in the rows.
        self.whole_passes = 0  # the passes completed in ordinary rounds
        self.rows = 0
        self.batch_size = 1
        self.current: SinglePass | None = None  # the pass that the last batch came from

        self.load_s = 0.0  # how long it last took to load the versions
        self.ordinary_s = 0.0  # the seconds spent on ordinary rounds
        self.long_s = 0.0  # the seconds spent on long rounds

    @property
    def job_s(self) -> float:
        """The seconds that all the versions together take for one puzzle."""
        return self.current.job_s if self.current else 0.0

    @property
    def can_compare(self) -> bool:
        return len(self.labels) > 1

    def measure(self, labels: Sequence[str], on_round: Callable[[int], None]) -> None:
        """Measure these versions, which are loaded, until the verdict is clear or the budget is
        spent. `on_round` is told the number of each round after which another is needed.
        """
        self.labels = list(labels)
        self.load_s = self.clock() - self.began
        batches = self.batches()
        next_look = MIN_ROUNDS
        while True:
            began = self.clock()
            is_long = self.is_time_for_a_long_round()
            if is_long:
                self.run_long_rounds()
                self.long_s += self.clock() - began
            else:
                self.run_ordinary_round(batches)
                self.ordinary_s += self.clock() - began

            is_over = self.clock() + self.load_s > self.deadline or self.rows > MAX_SOLVES / 2
            is_due = self.whole_passes > 0 and self.round >= next_look
            if self.has_new_failures or is_over or is_due or is_long or self.work_left.is_clear:
                self.look()
                # Judging reads all the rows, so it is done less often as the rounds go on.
                next_look = max(next_look, self.round + 1 + self.round // 8)
            if is_over or not self.can_compare or self.work_left.is_clear:
                return
            on_round(self.round)

    def is_time_for_a_long_round(self) -> bool:
        """Whether the next round should be a long one. While both kinds are needed, they share the
        time.
        """
        is_early = not self.whole_passes or self.round < MIN_ROUNDS
        if is_early or not self.work_left.needs_long_rounds:
            return False
        if not self.work_left.needs_rounds:
            return True
        expected_s = long_rounds.ENOUGH_SOLVES * self.job_s
        return self.long_s < self.ordinary_s and expected_s < LONG_ROUND_SHARE * self.budget

    def run_ordinary_round(self, batches: Iterator[tuple[SinglePass, list[Job]]]) -> None:
        self.begin_round(self.labels[:HEAT], is_long=False)
        began = self.clock()
        self.next_repeat()
        for current, jobs in batches:
            self.run(current, jobs)
            is_over = self.is_round_over(current, began)
            if current.is_done:
                self.whole_passes += 1
            if current.is_done or is_over:
                self.runner.note_memory()
            if is_over:
                return
            if current.is_done:
                self.next_repeat()

    def is_round_over(self, current: SinglePass, began: float) -> bool:
        now = self.clock()
        least_s = ROUND_S * len(self.labels)
        if now > self.deadline or not self.can_compare:
            return True
        if current.is_done and self.compares_only_models:
            return now > began + max(least_s, SOLVING_PER_LOADING * self.load_s)
        if current.is_done:
            return now > began + least_s or not self.copies
        # A round may end in the middle of a pass, if enough of the pass is left for another round.
        # If there are more versions than one heat holds, a round ends only when a pass does.
        most_s = max(least_s, self.load_s) if len(self.labels) <= HEAT else math.inf
        return now > began + most_s and current.seconds_left > least_s / 2

    def run_long_rounds(self) -> None:
        """Run one long round for all the versions. If there are too many to keep alive at once, run
        one for each group of versions. Each group includes the first version and the last version
        of the previous group, so that every version can be compared with the first and with its
        neighbour.
        """
        first, *later = self.labels
        for start in range(0, max(1, len(later) - 1), HEAT - 2):
            if self.clock() < self.deadline and self.can_compare:
                self.run_long_round([first, *later[start : start + HEAT - 1]])

    def run_long_round(self, labels: list[str]) -> None:
        self.begin_round(labels, is_long=True)
        earliest_end = self.clock() + ROUND_S * len(labels)
        solves = 0
        self.next_repeat()
        for current, jobs in self.batches(labels):
            self.run(current, jobs)
            solves += len(jobs)
            is_done = solves >= long_rounds.ENOUGH_SOLVES and self.clock() > earliest_end
            if is_done or self.clock() > self.deadline or not self.can_compare:
                break
            if current.is_done:
                self.next_repeat()
        self.runner.note_memory()

    def begin_round(self, labels: Sequence[str], is_long: bool) -> None:
        self.round += 1
        self.is_long = is_long
        self.runner.begin_round(self.round, is_long)
        if self.round > 1:  # The first round uses the processes that are already loaded.
            self.restart(labels)
        self.folder.begin_round(self.repeat + 1, is_long)

    def restart(self, labels: Sequence[str]) -> None:
        began = self.clock()
        # Each fork of a worker must warm up again, so forks are used only if a round has time for
        # several passes.
        is_quick = self.job_s * len(self.entries) < ROUND_S * len(self.labels)
        self.copies = is_quick and not self.is_long
        self.runner.restart(labels, self.repeat + 1, self.copies)
        self.load_s = self.clock() - began

    def next_repeat(self) -> None:
        self.repeat += 1
        self.folder.begin_repeat(self.repeat)

    def batches(self, labels: Sequence[str] = ()) -> Iterator[tuple[SinglePass, list[Job]]]:
        """Yield batches without end, each with the pass that it belongs to. They are for the
        versions in `labels`, or by default for all that are still being measured.
        """
        while True:
            current = SinglePass(
                self.entries, labels or self.labels, self.settings, self.repeat, self.job_s
            )
            while not current.is_done:
                versions = min(HEAT, len(self.labels))
                if self.runner.at_once:
                    seconds, most = AT_ONCE_S * versions, len(self.entries)
                else:
                    seconds, most = TURN_S * versions, len(self.entries) // TURNS
                yield current, current.next_batch(self.batch_size, seconds, most)

    def run(self, current: SinglePass, jobs: list[Job], is_retry: bool = False) -> None:
        """Run a batch of the pass `current` to its end, and store its rows."""
        self.current = current
        while jobs and self.can_compare:
            for job in jobs:
                job.repeat = self.repeat
                job.solvers = [label for label in job.solvers if label in self.labels]
            rows, unfinished = self.runner.run(jobs, after_first_pass=self.whole_passes > 0)
            self.folder.store(rows)
            self.rows += len(rows)
            if rows:
                current.learn(len(jobs) - len(unfinished), sum(row.reply.wall_s for row in rows))
            self.batch_size = current.size
            self.has_new_failures |= any(row.status not in ANSWERED for row in rows)
            jobs = unfinished
            # After a timeout, judge the rows at once, since waiting for many more timeouts would
            # tell us nothing new.
            if not is_retry and any(row.reply.failure == Status.TIMEOUT for row in rows):
                self.look()
                if self.clock() > self.deadline:
                    return

    def look(self) -> None:
        """Judge the rows so far, drop the versions that failed, and repeat the solves that may have
        failed by chance."""
        has_retried = False
        while True:
            self.work_left = self.folder.work_left()
            self.labels = [label for label in self.labels if label not in self.work_left.failed]
            if not (self.work_left.to_retry and self.can_compare):
                break
            self.retry(self.work_left.to_retry)
            has_retried = True
        if has_retried:
            self.next_repeat()
        self.has_new_failures = False

    def retry(self, cases: Sequence[int]) -> None:
        assert self.current is not None
        # The solvers are reloaded, because a fork would draw the same random numbers again.
        self.restart(self.labels[:HEAT])
        self.next_repeat()
        for start in range(0, len(self.labels), HEAT):
            heat = self.labels[start : start + HEAT]
            jobs = [Job(self.entries[case], self.repeat, heat) for case in cases]
            self.run(self.current, jobs, is_retry=True)
