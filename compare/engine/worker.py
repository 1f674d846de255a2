"""Runs a solver under hard limits. This is the engine's side of a worker.

A `Worker` loads its solver in a process of its own, warms it up, and gives it turns. When the
solver breaks a limit or dies, the process is replaced.
"""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from compare.engine import originals, registry
from compare.engine.environments import python_for
from compare.engine.facts import SolverInfo
from compare.engine.launch import Launch
from compare.engine.orders import Reordered, reordered
from compare.engine.process import Process, Usage
from compare.engine.specs import Spec
from compare.engine.stream import Stream
from compare.engine.turn import WATCH_S, Limits, Turn
from compare.errors import BadInput, CannotRun
from compare.verify.originals import VerifiableOriginal
from compare.verify.status import Status
from solvers import Board, Problem
from solvers.compiled.cache import COMPILING
from solvers.contract import BadOption, Unsupported
from solvers.worker.loading import PROGRAMS
from solvers.worker.warm_up import practice_board, warm_up_problems
from solvers.worker.wire import (
    COPY,
    TRANSLATED,
    EndOfTurn,
    Loaded,
    LoadFailed,
    Message,
    Reply,
    Request,
    pack_problem,
)

LOAD_S = 300  # the time limit for an installed adapter's imports and compilation
USER_LOAD_S = 60  # the time limit for loading a user's own code
# The time limit for a warm-up is at least this, since a user's solver may compile on its first
# call.
WARM_UP_S = 20
SILENT_S = 5  # After waiting this long, we tell the user what we are waiting for.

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
class SolverState:
    """What the lanes of a run have learned of one solver."""

    # Once this is set, a worker that loads a different version of the solver is refused.
    facts: SolverInfo | None = None
    failure: str = ""  # why the solver would not load, if the run goes on without it
    has_warmed_up: bool = False
    # This says what went wrong in each failed warm-up, by board.
    failed_warm_ups: dict[Board | None, str] = field(default_factory=dict)
    notices: set[str] = field(default_factory=set)  # the messages that the user has already seen


class Worker:
    def __init__(
        self,
        spec: Spec,
        memory: int,
        stop: threading.Event,
        known: SolverState | None = None,
        launch: Launch | None = None,
        say: Say = lambda text: None,
    ) -> None:
        self.spec = spec
        self.memory = memory  # the limit, in MB
        self.stop = stop
        self.known = known or SolverState()
        self.launch = launch or Launch()
        self.say = say
        self.stream = Stream()

        # The caller sets the next five attributes before a turn.
        # If `copies` is true, problems are solved in a fork of the loaded worker, so that the next
        # pass need not load the solver again.
        self.copies = False
        self.cores: set[int] | None = None  # the cores that the worker is to run on
        self.shares_core = False  # whether another solver runs on that core at the same time
        self.pass_seed: int | None = None  # the seed for this pass, used if the solver takes one
        # If set, this seeds a shuffle of each model's variables and constraints.
        self.order_seed = ""

        # The following attributes describe the current process.
        self.process: Process | None = None
        self.loaded_usage = Usage(0, 0, 0)
        self.loaded_memory = 0
        self.warmed: set[Board | None] = set()
        self.pinned: set[int] | None = None
        self.copied = False
        self.has_seen_problems = False
        # Whether the solver has left threads or processes running. A fork would not have them.
        self.has_background_work = False

    @property
    def facts(self) -> SolverInfo | None:
        return self.known.facts

    @property
    def takes_seed(self) -> bool:
        return self.facts is not None and self.facts.takes_seed

    def solve(
        self, problems: Sequence[Problem], limit: int, timeout: float, seconds: float = math.inf
    ) -> list[Reply]:
        """Solve problems from the start of the list, and return their replies.

        At least one is solved. The turn ends early when `seconds` have passed, when the worker
        dies, or when an original is next, since an original always has a turn of its own.
        """
        for place, problem in enumerate(problems):
            if isinstance(problem, VerifiableOriginal):
                if place == 0:
                    return [self.solve_original(problem, limit, timeout)]
                return self.solve_directly(problems[:place], limit, timeout, seconds)
        return self.solve_directly(problems, limit, timeout, seconds)

    def solve_original(self, original: VerifiableOriginal, limit: int, timeout: float) -> Reply:
        """Solve an original. A solver that does not take its language gets the translation."""
        self.prepare({None}, timeout)
        refusals = []
        if self.known.failure or (self.facts and original.language in self.facts.languages):
            (reply,) = self.solve_directly([original], limit, timeout)
            if reply.failure != Status.UNSUPPORTED:
                return originals.checked(original, reply)
            refusals.append(reply.note)
        if original.misreading:
            return originals.misread(original, Reply("", 0, 0, given=TRANSLATED))
        try:
            model = original.as_model()
        except Unsupported as refusal:
            return Reply(Status.UNSUPPORTED, 0, 0, note="; ".join([*refusals, str(refusal)]))
        (reply,) = self.solve_directly([model], limit, timeout)
        if reply.note and reply.note not in refusals:
            refusals.append(reply.note)
        return originals.lifted(original, reply._replace(note="; ".join(refusals)))

    def solve_directly(
        self, problems: Sequence[Problem], limit: int, timeout: float, seconds: float = math.inf
    ) -> list[Reply]:
        self.prepare(set(map(practice_board, problems)), timeout)
        if self.known.failure:
            note = f"it would not load: {self.known.failure}"
            return [Reply(Status.ERROR, 0, 0, note=note)] * len(problems)
        if self.pass_seed and not self.takes_seed:
            self.say_once(f"{self.spec.label} takes no seed from --solver-seeds, and is repeated")
        self.has_seen_problems = True
        if self.order_seed:
            given = [reordered(problem, self.order_seed) for problem in problems]
            replies = self.take_turn([each.problem for each in given], limit, timeout, seconds)
            replies = list(map(Reordered.restored, given, replies))
        else:
            replies = self.take_turn(problems, limit, timeout, seconds)
        last, board = replies[-1], practice_board(problems[len(replies) - 1])
        if last.failure == Status.TIMEOUT and board in self.known.failed_warm_ups:
            replies[-1] = last._replace(note=f"{last.note}; {self.known.failed_warm_ups[board]}")
        return replies

    def prepare(self, boards: set[Board | None], timeout: float) -> None:
        """Make sure that the worker has a live process, warmed up on each of these boards.

        Raises WouldNotLoad if the solver does not load, unless the run is to go on without it.
        """
        try:
            while not self.known.failure:
                cold = boards - self.warmed - self.known.failed_warm_ups.keys()
                if self.process is None or self.process.guardian.poll() is not None:
                    self.start()
                elif cold:
                    self.warm_up(cold.pop(), max(timeout, WARM_UP_S))
                elif self.needs_a_copy():
                    self.copy()
                else:
                    return
        except WouldNotLoad as error:
            self.close()
            if not self.spec.may_fail:
                raise
            self.known.failure = error.reason

    def needs_a_copy(self) -> bool:
        is_clean = not (self.has_seen_problems or self.has_background_work)
        return self.copies and not self.copied and is_clean

    def start(self) -> None:
        self.close()
        spec, began = self.spec, time.monotonic()
        root = registry.adapter(spec.name).root if spec.name else ""
        try:
            self.process = Process(python_for(spec), root, spec.folder, self.launch)
        except OSError as error:
            raise WouldNotLoad(spec.label, str(error)) from None
        self.process.send(tuple(spec.recipe))
        outcome = self.wait_for("loading", LOAD_S if spec.name else USER_LOAD_S)
        if isinstance(outcome, LoadFailed):
            if outcome.error_type == BadOption.__name__:
                raise BadInput(f"--solver {spec.text}: {outcome.reason}")
            raise WouldNotLoad(spec.label, outcome.reason)
        assert isinstance(outcome, Loaded)
        facts = SolverInfo(**outcome.info, startup_s=time.monotonic() - began)
        change = facts.change_from(self.facts) if self.facts else ""
        if change:
            raise CannotRun(f"{spec.label} is not the solver that this run began with: {change}")
        self.known.facts = self.facts or facts
        self.note_fresh_process()

    def copy(self) -> None:
        """Switch to a fresh fork of the worker as it was before its first problem."""
        assert self.process is not None
        self.process.send(COPY)
        self.wait_for("being copied", USER_LOAD_S)
        self.copied = True
        self.note_fresh_process()

    def note_fresh_process(self) -> None:
        self.measure_loaded_solver()
        self.warmed = set()
        self.pinned = None
        self.has_seen_problems = False
        self.stream.caveats = ""

    def measure_loaded_solver(self) -> None:
        """Measure what the loaded solver uses. The memory limit applies to growth beyond that."""
        assert self.process is not None
        self.loaded_usage = self.process.usage()
        self.loaded_memory = self.process.memory()

    def forget(self) -> None:
        """Before a new pass, replace or end any process that has seen a problem."""
        if self.process and self.copied and not self.has_background_work:
            self.copy()
        elif self.has_seen_problems:
            self.close()

    def wait_for(self, doing: str, seconds: float) -> Message:
        assert self.process is not None
        began = time.monotonic()
        while True:
            try:
                messages = self.process.receive(WATCH_S)
            except (EOFError, ValueError):
                raise WouldNotLoad(self.spec.label, f"it {self.close()}") from None
            if messages:
                return messages[0]
            self.raise_if_stopped()
            self.report_long_wait(doing, began, seconds)
            if time.monotonic() > began + seconds:
                raise WouldNotLoad(self.spec.label, f"it was still {doing} after {seconds} s")

    def warm_up(self, board: Board | None, timeout: float) -> None:
        began = time.monotonic()
        is_first = not self.known.has_warmed_up
        # A built-in solver may load or compile its code only now, so it gets the limit for loading.
        if self.spec.built_in:
            timeout = max(timeout, LOAD_S)
        replies = self.take_turn(warm_up_problems(board), 0, timeout, math.inf)
        if is_first and self.facts:
            self.known.has_warmed_up = True
            self.facts.startup_s += time.monotonic() - began
        if self.process:
            self.warmed.add(board)
            if self.spec.built_in:
                self.measure_loaded_solver()
        else:
            cause = replies[-1].note if replies else "?"
            ended = f"its warm-up on an easy puzzle failed ({cause})"
            self.known.failed_warm_ups[board] = ended
            self.say_once(f"{self.spec.label}: {ended}; its first solves include any start-up")

    def take_turn(
        self, problems: Sequence[Problem], limit: int, timeout: float, seconds: float
    ) -> list[Reply]:
        """Send the problems to the worker, and return its replies once its turn is over. If the
        worker breaks a limit or dies, its process is ended."""
        process = self.process
        assert process is not None
        if self.cores and self.cores != self.pinned:
            process.pin(self.cores)
            self.pinned = self.cores
        process.resume()
        seed = self.pass_seed if self.takes_seed else None
        packed = list(map(pack_problem, problems))
        process.send(tuple(Request(limit, seconds, packed, timeout, seed)))
        turn = Turn(process, self.stream, problems, self.limits(timeout, is_warm_up=limit == 0))
        turn.listen()
        while not turn.is_over:
            self.raise_if_stopped()
            if limit == 0:
                self.report_long_wait("warming up", turn.last_message_at, timeout)
            turn.listen()
        if turn.end:
            self.end_turn(process, turn.end)
        elif turn.is_unanswered and len(turn.replies) < len(problems):
            last = turn.reply_at_failure()
            ending = self.abandon(turn)
            if turn.failure is Status.ERROR:
                last = last._replace(note=f"it {ending}")
            turn.replies.append(turn.with_points(last))
        else:
            self.close()
        return turn.replies

    def abandon(self, turn: Turn) -> str:
        """End a solve that has failed, and say how its process ended."""
        return self.close()

    def limits(self, timeout: float, is_warm_up: bool) -> Limits:
        memory = math.inf if is_warm_up and self.spec.built_in else self.memory
        # A program may print its best solution when it is stopped at the time limit. The child
        # processes of a user's function are not asked for one.
        asks_for_best_at_limit = self.spec.recipe.kind in (*PROGRAMS, "adapter")
        return Limits(
            timeout,
            memory,
            self.loaded_usage,
            self.loaded_memory,
            self.shares_core,
            asks_for_best_at_limit,
        )

    def end_turn(self, process: Process, end: EndOfTurn) -> None:
        assert self.facts is not None
        self.facts.found = self.facts.found | end.found
        self.facts.counts = end.counts
        self.has_background_work = end.has_background_work
        # Background work is paused, because it would slow the other solvers during their turns.
        if end.has_background_work:
            process.pause()

    def report_long_wait(self, doing: str, since: float, seconds: float) -> None:
        if time.monotonic() > since + SILENT_S:
            if self.process and COMPILING.encode() in self.process.stderr_tail:
                doing = "being compiled (once, for all later runs)"
            self.say_once(f"{self.spec.label} is still {doing}; it has up to {seconds:g} s")

    def say_once(self, text: str) -> None:
        if text not in self.known.notices:
            self.known.notices.add(text)
            self.say(text)

    def raise_if_stopped(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def close(self) -> str:
        """End the process, if there is one, and say how it ended."""
        process, self.process = self.process, None
        self.has_background_work = self.copied = self.has_seen_problems = False
        return process.end() if process else ""
