"""A solver under hard limits: when it breaks one or dies, its process is replaced."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from compare.engine import originals, registry
from compare.engine.environments import python_for
from compare.engine.facts import SolverInfo
from compare.engine.launch import Launch
from compare.engine.process import Process, Usage, without_queueing
from compare.engine.specs import Spec
from compare.engine.stream import LAST_WORD_S, Stream
from compare.errors import BadInput, CannotRun
from compare.verify.originals import VerifiableOriginal
from solvers import Board, Problem
from solvers.compiled.cache import COMPILING
from solvers.contract import Unsupported
from solvers.worker.loading import PROGRAMS
from solvers.worker.warm_up import practice_board, warm_up_problems
from solvers.worker.wire import COPY, OFF_THE_CLOCK, TRANSLATED, Point, Reply, pack_problem

LOAD_S = 300  # for an installed adapter's imports and compilation
USER_LOAD_S = 60  # for a user's own code
WARM_UP_S = 20  # at least, since a user's solver may compile on its first call
SILENT_S = 5  # after so long, the user is told what is being waited for
OFF_THE_CLOCK_S = 120  # for reading a large model, or a million solutions
GRACE_S = 0.1  # for the worker's own work between solves; a late answer is a timeout all the same
WATCH_S = 0.02  # between two looks at the memory

Say = Callable[[str], None]


class Stopped(Exception):
    """The run is being shut down."""


class WouldNotLoad(CannotRun):
    def __init__(self, label: str, reason: str) -> None:
        super().__init__(label, reason)
        self.label, self.reason = label, reason

    def __str__(self) -> str:
        return f"{self.label} would not load: {self.reason}"


@dataclass
class Known:
    """What the lanes of a run have learned of one solver."""

    facts: SolverInfo | None = None  # once it has them, any solver but that very one is refused
    failure: str = ""  # why it would not load, if it may fail
    cannot_warm: dict[Board | None, str] = field(default_factory=dict)  # and what happened
    said: set[str] = field(default_factory=set)


class Worker:
    def __init__(
        self,
        spec: Spec,
        memory: int,
        stop: threading.Event,
        known: Known | None = None,
        launch: Launch | None = None,
        say: Say = lambda text: None,
    ) -> None:
        self.spec, self.memory, self.stop, self.say = spec, memory, stop, say
        self.known, self.launch = known or Known(), launch or Launch()
        self.process: Process | None = None
        self.resting, self.resting_memory = Usage(0, 0, 0), 0  # of the loaded solver
        self.warmed: set[Board | None] = set()
        self.company = False  # it keeps threads or processes of its own
        self.copies = False  # puzzles go to a copy, so that the next pass need not load it again
        self.copied = self.used = False
        self.stream = Stream()
        self.cores: set[int] | None = None  # that it is to run on
        self.pinned: set[int] | None = None
        self.shares_core = False  # with a rival; then queueing is no part of a time or a limit
        self.pass_seed: int | None = None  # for its solver, if that takes one

    @property
    def takes_seed(self) -> bool:
        return self.facts is not None and self.facts.takes_seed

    @property
    def facts(self) -> SolverInfo | None:
        return self.known.facts

    def start(self) -> None:
        self.close()
        spec, began = self.spec, time.monotonic()
        root = registry.adapter(spec.name).root if spec.name else ""
        try:
            self.process = process = Process(python_for(spec), root, spec.folder, self.launch)
        except OSError as error:
            raise WouldNotLoad(spec.label, str(error)) from None
        process.send(tuple(spec.recipe))
        outcome, said, *error_type = self.wait_for("loading", LOAD_S if spec.name else USER_LOAD_S)
        if error_type == ["BadOption"]:
            raise BadInput(f"--solver {spec.text}: {said}")
        if outcome != "ready":
            raise WouldNotLoad(spec.label, said)
        facts = SolverInfo(**said, startup_s=time.monotonic() - began)
        if self.facts and (change := facts.change_from(self.facts)):
            raise CannotRun(f"{spec.label} is not the solver that this run began with: {change}")
        self.known.facts = self.facts or facts
        self.rest()

    def copy(self) -> None:
        """Go on in a fresh copy of the worker as it was before its first puzzle."""
        assert self.process is not None
        self.process.send(COPY)
        self.wait_for("being copied", USER_LOAD_S)
        self.copied = True
        self.rest()

    def rest(self) -> None:
        assert self.process is not None
        self.resting, self.resting_memory = self.process.usage(), self.process.memory()
        self.warmed, self.used, self.pinned, self.stream.caveats = set(), False, None, ""

    def forget(self) -> None:
        """Before a new pass: leave nothing that has seen a puzzle."""
        if self.process and self.copied and not self.company:
            self.copy()
        elif self.used:
            self.close()

    def wait_for(self, doing: str, seconds: float) -> Any:
        assert self.process is not None
        began = time.monotonic()
        try:
            while not (messages := self.process.receive(WATCH_S)):
                self.heed_stop()
                self.break_silence(doing, began, seconds)
                if time.monotonic() > began + seconds:
                    raise WouldNotLoad(self.spec.label, f"it was still {doing} after {seconds} s")
        except EOFError:
            raise WouldNotLoad(self.spec.label, f"it {self.close()}") from None
        return messages[0]

    def prepare(self, boards: set[Board | None], timeout: float) -> None:
        """Have a live worker that has solved easy problems on each board, unless it may fail."""
        try:
            while not self.known.failure:
                if self.process is None or self.process.guardian.poll() is not None:
                    self.start()
                elif cold := boards - self.warmed - self.known.cannot_warm.keys():
                    self.warm_up(cold.pop(), max(timeout, WARM_UP_S))
                elif self.copies and not (self.copied or self.used or self.company):
                    self.copy()
                else:
                    return
        except WouldNotLoad as error:
            self.close()
            if not self.spec.may_fail:
                raise
            self.known.failure = error.reason

    def warm_up(self, board: Board | None, timeout: float) -> None:
        began, first = time.monotonic(), "warmed" not in self.known.said
        # Ours load their compiled code only now, if at all, and loading is held to no run's limits.
        timeout = max(timeout, LOAD_S) if self.spec.built_in else timeout
        replies = self.exchange(warm_up_problems(board), 0, timeout, math.inf)
        if first and self.facts:
            self.known.said.add("warmed")
            self.facts.startup_s += time.monotonic() - began
        if self.process:
            self.warmed.add(board)
            if self.spec.built_in:
                self.resting, self.resting_memory = self.process.usage(), self.process.memory()
        else:
            ended = f"its warm-up on an easy puzzle failed ({replies[-1].note if replies else '?'})"
            self.known.cannot_warm[board] = ended
            self.say_once(f"{self.spec.label}: {ended}; its first solves include any start-up")

    def solve(
        self, problems: Sequence[Problem], limit: int, timeout: float, seconds: float = math.inf
    ) -> list[Reply]:
        """Replies to the first problems: at least one, and more until `seconds` pass, the worker
        dies, or an original comes. That one goes alone.
        """
        if isinstance(problems[0], VerifiableOriginal):
            return [self.solve_original(problems[0], limit, timeout)]
        plain = list(takewhile(lambda each: not isinstance(each, VerifiableOriginal), problems))
        return self.solve_as_they_are(plain, limit, timeout, seconds)

    def solve_original(self, original: VerifiableOriginal, limit: int, timeout: float) -> Reply:
        """The solver gets the original if it takes it, and otherwise the translation."""
        self.prepare({None}, timeout)
        refusals = []
        if self.known.failure or (self.facts and original.language in self.facts.languages):
            (reply,) = self.solve_as_they_are([original], limit, timeout)
            if reply.failure != "unsupported":
                return originals.checked(original, reply)
            refusals.append(reply.note)
        if original.misreading:
            return originals.misread(original, Reply("", 0, 0, given=TRANSLATED))
        try:
            model = original.as_model()
        except Unsupported as refusal:
            return Reply("unsupported", 0, 0, note="; ".join([*refusals, str(refusal)]))
        (reply,) = self.solve_as_they_are([model], limit, timeout)
        note = "; ".join(dict.fromkeys(filter(None, [*refusals, reply.note])))
        return originals.lifted(original, reply._replace(note=note))

    def solve_as_they_are(
        self, problems: Sequence[Problem], limit: int, timeout: float, seconds: float = math.inf
    ) -> list[Reply]:
        boards = set(map(practice_board, problems))
        self.prepare(boards, timeout)
        if self.known.failure:
            note = f"it would not load: {self.known.failure}"
            return [Reply("error", 0, 0, note=note)] * len(problems)
        if self.pass_seed and not self.takes_seed:
            self.say_once(f"{self.spec.label} takes no seed from --solver-seeds, and is repeated")
        self.used = True
        replies = self.exchange(problems, limit, timeout, seconds)
        if replies[-1].failure == "timeout":
            last = replies[-1]
            if ended := self.known.cannot_warm.get(practice_board(problems[len(replies) - 1])):
                replies[-1] = last._replace(note=f"{last.note}; {ended}")
        return replies

    def exchange(
        self, problems: Sequence[Problem], limit: int, timeout: float, seconds: float
    ) -> list[Reply]:
        process, stream = self.process, self.stream
        replies: list[Reply] = []
        assert process is not None
        if self.cores != self.pinned and self.cores:
            process.pin(self.cores)
            self.pinned = self.cores
        process.resume()
        streams = any(problem.sense for problem in problems)
        seed = self.takes_seed and self.pass_seed
        more = [timeout, seed] if seed else [timeout] * streams
        process.send((limit, seconds, list(map(pack_problem, problems)), *more))
        room = self.memory << 20 if limit or not self.spec.built_in else math.inf
        patience = usual_patience = timeout + GRACE_S
        began = heard = watched = time.monotonic()
        first_look: tuple[float, Usage] | None = None  # during this solve
        queued = 0.0  # since then
        failure, most_seen = "", 0
        while not failure:
            try:
                now, messages = time.monotonic(), process.receive(WATCH_S)
            except (EOFError, ValueError):  # gone, or it has scribbled on its pipe
                failure = "error"
                break
            moved_on = False  # to another solve, or to another part of one
            for message in messages:
                if type(message) is list:
                    stream.hear(*message)
                    continue
                moved_on = True
                if type(message) is not tuple:
                    if type(message) is dict:
                        self.end_turn(process, **message)
                        return replies
                    patience = OFF_THE_CLOCK_S if message == OFF_THE_CLOCK else usual_patience
                    continue
                reply, patience = Reply(*message), usual_patience
                if optimised := streams and problems[len(replies)].sense:
                    stream.points += [Point(reply.wall_s, found) for found in reply.solutions]
                elapsed = reply.wall_s
                if self.shares_core:
                    reply = without_queueing(reply)
                pace = reply.wall_s / elapsed if optimised and elapsed else 1.0
                too_large = reply.peak_bytes > self.resting.largest + room
                late = reply.wall_s > timeout or stream.asked_to_stop
                if late or too_large or reply.failure == "memory":
                    kind = "timeout" if late else "memory"
                    share = reply.cpu_s / reply.wall_s if reply.wall_s else 1.0
                    reply = self.cut_off(kind, timeout, reply.wall_s, share)
                if optimised:
                    reply = stream.end(reply, timeout, pace)
                if reply.failure == "memory":  # what it still holds is not the next puzzle's doing
                    self.close()
                    return [*replies, reply]
                if most_seen:
                    reply, most_seen = reply._replace(peak_mb=reply.peak_mb or most_seen / 2**20), 0
                replies.append(reply)
            self.heed_stop()
            if moved_on:
                heard, first_look, queued = time.monotonic(), None, 0.0
            elif (
                now > heard + timeout + queued
                and patience == usual_patience
                and self.gets_last_word(problems[len(replies) :])
                and stream.ask_to_stop(process)
            ):
                patience = now - heard - queued + LAST_WORD_S + GRACE_S
            elif now > heard + patience + queued:
                failure = "timeout"
            elif not limit:
                self.break_silence("warming up", heard, timeout)
            # A quick solve reports its own peak, so then a rarer look will do.
            if now > watched + WATCH_S * (10 if moved_on else 0.5):
                watched, usage = now, process.usage()
                first_look = first_look or (now, usage)
                if self.shares_core:
                    queued = usage.queued_since(first_look[1], now - first_look[0])
                most_seen = 0 if moved_on else max(most_seen, usage.largest)
                # The quick figure counts a shared page many times, so it can only raise suspicion.
                suspect = usage.resident > self.resting.resident + room
                if suspect and process.memory() > self.resting_memory + room:
                    failure = "memory"
            if moved_on and replies and not failure:  # waking for each reply would slow the worker
                expected = (len(problems) - len(replies)) * (heard - began) / len(replies)
                process.nap(min(expected / 2, WATCH_S / 2))

        now, share = time.monotonic() - queued, 1.0
        if first_look and failure != "error":
            share = max(0.0, process.usage().cpu_s - first_look[1].cpu_s) / (now - first_look[0])
        ending = self.close()
        if len(replies) < len(problems):
            last = self.cut_off(failure, timeout, now - heard, share)
            pace = (now - heard) / (now - heard + queued)
            last = stream.end(last._replace(peak_mb=most_seen / 2**20), timeout, pace)
            replies.append(last._replace(note=f"it {ending}") if failure == "error" else last)
        return replies

    def gets_last_word(self, left: Sequence[Problem]) -> bool:
        """A program that optimises does. A function's processes have nothing to print."""
        return bool(left and left[0].sense) and self.spec.recipe.kind in (*PROGRAMS, "adapter")

    def end_turn(
        self, process: Process, company: bool, found: dict[str, str], counts: bool
    ) -> None:
        assert self.facts is not None
        self.company, self.facts.found = company, self.facts.found | found
        self.facts.counts = counts
        if company:  # or whatever it left busy would slow its rivals' turns
            process.pause()

    def cut_off(self, failure: str, timeout: float, wall: float, cpu_share: float) -> Reply:
        wall = min(wall, timeout)
        wait = wall * (1 - cpu_share) if cpu_share < 0.1 else 0.0  # asleep, not crowded out
        limit = f"{timeout:g} s" if failure == "timeout" else f"{self.memory} MB"
        note = f"past the limit of {limit}"
        return Reply(failure, wall, wall * cpu_share, wait, note=note, caveats=self.stream.caveats)

    def break_silence(self, doing: str, since: float, seconds: float) -> None:
        if time.monotonic() > since + SILENT_S:
            if self.process and COMPILING.encode() in self.process.last_words:
                doing = "being compiled (once, for all later runs)"
            self.say_once(f"{self.spec.label} is still {doing}; it has up to {seconds:g} s")

    def say_once(self, text: str) -> None:
        if text not in self.known.said:
            self.known.said.add(text)
            self.say(text)

    def heed_stop(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def close(self) -> str:
        process, self.process = self.process, None
        self.company = self.copied = self.used = False
        return process.end() if process else ""
