"""Follows one turn of a worker, receiving its replies and enforcing its limits."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from compare.engine.process import Process, Usage, without_queueing
from compare.engine.stream import Stream
from compare.verify.status import Status
from solvers import Problem
from solvers.worker.wire import Caveats, Clock, EndOfTurn, HeldPoint, Point, Reply

WATCH_S = 0.02  # the time between two checks of the worker's limits
# The time limit for work that is not the solver's, such as reading a model or a million solutions.
OFF_THE_CLOCK_S = 120
# The engine waits this long past the time limit, to allow for the worker's own work between solves.
# An answer that took longer than the limit is still a timeout.
GRACE_S = 0.1
# After SIGTERM a program has this long to print its best solution, as in the competitions.
SIGTERM_GRACE_S = 1.0


class Limits(NamedTuple):
    timeout: float
    # The memory allowed on top of what the loaded solver holds. It is infinite if there is no
    # limit.
    memory_mb: float
    loaded: Usage  # what the solver used before its first problem
    loaded_memory: int  # the loaded solver's bytes, with each shared page counted once
    # Whether another solver runs on the same core. If so, time spent waiting for the core counts
    # neither in the solver's time nor towards its limit.
    shares_core: bool
    # If true, the solver's programs are asked for their best solution at the time limit.
    asks_for_best_at_limit: bool

    @property
    def memory_bytes(self) -> float:
        return self.memory_mb * 2**20


class UsageSample(NamedTuple):
    """What a worker had used at some time."""

    time: float
    usage: Usage


class Turn:
    """One turn of a worker at some problems. Call `listen` until `is_over` is true.

    The turn ends with the worker's `EndOfTurn`, or with a `failure`, after which the worker must be
    replaced.
    """

    def __init__(
        self, process: Process, stream: Stream, problems: Sequence[Problem], limits: Limits
    ) -> None:
        self.process = process
        self.stream = stream
        self.problems = problems
        self.limits = limits
        self.has_objectives = any(problem.sense for problem in problems)
        self.replies: list[Reply] = []
        self.end: EndOfTurn | None = None
        self.failure: Status | None = None
        # After a failure, this says whether the current problem still needs a reply.
        self.is_unanswered = True
        self.began = self.sampled_at = time.monotonic()

        # The following attributes describe the current solve since the worker's last message.
        self.last_message_at = self.began
        self.max_silence_s = limits.timeout + GRACE_S  # the longest that the worker may stay silent
        self.is_on_the_clock = True
        self.was_asked_to_stop = False
        self.first_sample: UsageSample | None = None
        self.queued_s = 0.0  # the time spent waiting for the core since `first_sample`
        self.most_resident = 0

    @property
    def is_over(self) -> bool:
        return bool(self.end or self.failure)

    def listen(self) -> None:
        """Wait a moment for messages, and then see whether the worker is within its limits."""
        now = time.monotonic()
        try:
            messages = self.process.receive(WATCH_S)
        # The worker has ended, or the solver has written garbage to the worker's pipe.
        except (EOFError, ValueError):
            self.failure = Status.ERROR
            return
        has_moved_on = False  # whether the worker has begun another solve, or another part of one
        for message in messages:
            if isinstance(message, Reply):
                self.take_reply(message)
            elif isinstance(message, Caveats | Point | HeldPoint):
                self.stream.add(message)
                continue
            elif isinstance(message, Clock):
                self.set_clock(message)
            elif isinstance(message, EndOfTurn):
                self.end = message
            if self.end or self.failure:
                return
            has_moved_on = True
        if has_moved_on:
            self.restart_timer(now)
        else:
            self.watch_time(now)
            if now > self.sampled_at + WATCH_S / 2:
                self.most_resident = max(self.most_resident, self.watch_memory(now).largest)

    def set_clock(self, clock: Clock) -> None:
        self.is_on_the_clock = clock is Clock.ON
        self.max_silence_s = (
            self.limits.timeout + GRACE_S if self.is_on_the_clock else OFF_THE_CLOCK_S
        )

    def restart_timer(self, now: float) -> None:
        """Start timing afresh, since the worker has begun another solve or another part of one."""
        self.last_message_at = time.monotonic()
        self.first_sample = None
        self.queued_s = 0.0
        # A quick solve reports its own peak memory, so during a series of quick solves we rarely
        # measure the memory ourselves.
        if now > self.sampled_at + 10 * WATCH_S:
            self.watch_memory(now)
            self.most_resident = 0
        # Waking up for every reply would slow the worker, so we sleep briefly: for half the
        # expected rest of the turn, and at most for half of WATCH_S.
        if self.replies and not self.failure:
            each_s = (self.last_message_at - self.began) / len(self.replies)
            left_s = each_s * (len(self.problems) - len(self.replies))
            self.process.sleep(min(left_s, WATCH_S) / 2)

    def take_reply(self, reply: Reply) -> None:
        limits, elapsed_s = self.limits, reply.wall_s
        if not self.is_on_the_clock or self.was_asked_to_stop:
            self.set_clock(Clock.ON)
        has_objective = self.has_objectives and self.problems[len(self.replies)].sense
        # The solutions that the solver returns count as reported at the end of the solve.
        if has_objective:
            self.stream.points += [Point(elapsed_s, solution) for solution in reply.solutions]
        if limits.shares_core:
            reply = without_queueing(reply)
        pace = reply.wall_s / elapsed_s if has_objective and elapsed_s else 1.0
        if reply.wall_s > limits.timeout or self.was_asked_to_stop:
            reply = self.cut_off(Status.TIMEOUT, reply.wall_s, _cpu_share(reply))
        elif (
            reply.failure == Status.MEMORY
            or reply.peak_bytes > limits.loaded.largest + limits.memory_bytes
        ):
            reply = self.cut_off(Status.MEMORY, reply.wall_s, _cpu_share(reply))
            # The turn ends, since memory that the worker still holds would count against the next
            # problem.
            self.failure, self.is_unanswered = Status.MEMORY, False
        if has_objective:
            reply = self.stream.end(reply, limits.timeout, pace, self.was_asked_to_stop)
            self.was_asked_to_stop = False
        if self.most_resident and not self.failure:
            reply = reply._replace(peak_mb=reply.peak_mb or self.most_resident / 2**20)
            self.most_resident = 0
        self.replies.append(reply)

    def watch_time(self, now: float) -> None:
        silent_s = now - self.last_message_at - self.queued_s
        if (
            silent_s > self.limits.timeout
            and self.may_ask_to_stop()
            and self.process.stop_programs()
        ):
            self.was_asked_to_stop = True
            self.max_silence_s = silent_s + SIGTERM_GRACE_S + GRACE_S
        elif silent_s > self.max_silence_s:
            self.failure = Status.TIMEOUT

    def may_ask_to_stop(self) -> bool:
        if self.was_asked_to_stop or not (
            self.is_on_the_clock and self.limits.asks_for_best_at_limit
        ):
            return False
        left = self.problems[len(self.replies) :]
        return bool(left and left[0].sense)

    def watch_memory(self, now: float) -> Usage:
        limits, usage = self.limits, self.process.usage()
        self.sampled_at = now
        self.first_sample = self.first_sample or UsageSample(now, usage)
        if limits.shares_core:
            self.queued_s = usage.queued_since(
                self.first_sample.usage, now - self.first_sample.time
            )
        # Resident memory is quick to read, but counts a shared page once for each process. So an
        # excess is confirmed by the slower, exact measurement.
        is_suspect = usage.resident > limits.loaded.resident + limits.memory_bytes
        if is_suspect and self.process.memory() > limits.loaded_memory + limits.memory_bytes:
            self.failure = Status.MEMORY
        return usage

    def reply_at_failure(self) -> Reply:
        """The reply for the problem on which the worker failed. Call this before ending the
        worker."""
        assert self.failure
        now = time.monotonic() - self.queued_s
        cpu_share = 1.0
        if self.first_sample and self.failure is not Status.ERROR:
            cpu_s = max(0.0, self.process.usage().cpu_s - self.first_sample.usage.cpu_s)
            cpu_share = cpu_s / (now - self.first_sample.time)
        reply = self.cut_off(self.failure, now - self.last_message_at, cpu_share)
        return reply._replace(peak_mb=self.most_resident / 2**20)

    def with_points(self, reply: Reply) -> Reply:
        """Add to a failed solve's reply the points that the solver reported before it was ended."""
        pace = (
            1 - self.queued_s / (time.monotonic() - self.last_message_at) if self.queued_s else 1.0
        )
        return self.stream.end(reply, self.limits.timeout, pace, self.was_asked_to_stop)

    def cut_off(self, failure: Status, wall_s: float, cpu_share: float) -> Reply:
        """The reply of a solve that has met a limit."""
        wall_s = min(wall_s, self.limits.timeout)
        # If the solver used under 10% of the CPU, the rest of its time counts as sleep. If it used
        # more, it may only have been waiting for the core, so no sleep is counted.
        wait_s = wall_s * (1 - cpu_share) if cpu_share < 0.1 else 0.0
        limit = f"{self.limits.memory_mb} MB"
        if failure is Status.TIMEOUT:
            limit = f"{self.limits.timeout:g} s"
        note, caveats = f"past the limit of {limit}", self.stream.caveats
        return Reply(failure, wall_s, wall_s * cpu_share, wait_s, note=note, caveats=caveats)


def _cpu_share(reply: Reply) -> float:
    return reply.cpu_s / reply.wall_s if reply.wall_s else 1.0
