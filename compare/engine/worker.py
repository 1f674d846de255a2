"""A solver under hard limits: when it breaks one or dies, its process is replaced."""

import math
import threading
import time
from collections.abc import Sequence

from compare.engine import registry
from compare.engine.environments import python_for
from compare.engine.facts import Facts
from compare.engine.process import Process
from compare.engine.specs import Spec
from compare.errors import CannotRun
from solvers import Board, Puzzle
from solvers.worker.wire import Reply

LOAD_S = 300  # for imports and compilation
WARM_UP_S = 5  # at least, since a user's solver may compile on its first call
GRACE_S = 0.1  # for the worker's own work between solves; a late answer is a timeout all the same
WATCH_S = 0.02  # between two looks at the memory


class Stopped(Exception):
    """The run is being shut down."""


class Worker:
    def __init__(
        self, spec: Spec, memory: int, stop: threading.Event, facts: Facts | None = None
    ) -> None:
        """With `facts`, any solver but that very one is refused."""
        self.spec, self.memory, self.stop, self.facts = spec, memory, stop, facts
        self.process: Process | None = None
        self.resting = 0  # bytes that the loaded solver holds
        self.warmed: set[Board] = set()
        self.cannot_warm: set[Board] = set()

    def start(self) -> Facts:
        self.close()
        spec, began = self.spec, time.monotonic()
        root = registry.adapter(spec.name).root if spec.name else ""
        try:
            self.process = process = Process(python_for(spec), root, spec.folder)
        except OSError as error:
            raise CannotRun(f"{spec.label} would not start: {error}") from None
        process.send(tuple(spec.recipe))
        try:
            while not (messages := process.receive(WATCH_S)):
                self.heed_stop()
                if time.monotonic() > began + LOAD_S:
                    raise CannotRun(f"{spec.label} would not load within {LOAD_S} s")
        except EOFError:
            raise CannotRun(f"{spec.label} would not load: it {self.close()}") from None
        outcome, said = messages[0]
        if outcome != "ready":
            raise CannotRun(f"{spec.label} would not load: {said}")
        facts = Facts(**said, startup_s=time.monotonic() - began)
        if self.facts and (change := facts.change_from(self.facts)):
            raise CannotRun(f"{spec.label} is not the solver that this run began with: {change}")
        self.facts, self.resting, self.warmed = facts, process.usage()[0], set()
        return facts

    def prepare(self, boards: set[Board], timeout: float) -> None:
        """Have a live worker that has solved easy puzzles on each board."""
        while True:
            if self.process is None or self.process.guardian.poll() is not None:
                self.start()
            if not (cold := boards - self.warmed - self.cannot_warm):
                return
            board = cold.pop()
            self.exchange(warm_up_puzzles(board), 0, max(timeout, WARM_UP_S), math.inf)
            # If that killed it, the real puzzles will show why.
            (self.warmed if self.process else self.cannot_warm).add(board)

    def solve(
        self, puzzles: Sequence[Puzzle], limit: int, timeout: float, seconds: float = math.inf
    ) -> list[Reply]:
        """Replies to the first puzzles: at least one, and all unless `seconds` pass or it dies."""
        boxes = {puzzle.board.box for puzzle in puzzles}
        self.prepare({Board.of_box(box) for box in boxes}, timeout)
        return self.exchange(puzzles, limit, timeout, seconds)

    def exchange(
        self, puzzles: Sequence[Puzzle], limit: int, timeout: float, seconds: float
    ) -> list[Reply]:
        process = self.process
        replies: list[Reply] = []
        assert process is not None
        process.send((limit, seconds, [(board.box, givens) for board, givens in puzzles]))
        room = self.resting + (self.memory << 20)
        patience = timeout + GRACE_S + 2e-5 * limit  # many solutions take time to send
        began = heard = watched = time.monotonic()
        first_look: tuple[float, float] | None = None  # during this solve: when, and CPU so far
        failure = ""
        while not failure:
            try:
                now, messages = time.monotonic(), process.receive(WATCH_S)
            except (EOFError, ValueError):  # gone, or it has scribbled on its pipe
                failure = "error"
                break
            for message in messages:
                if message is None:
                    return replies
                reply = Reply(*message)
                if reply.wall_s > timeout or reply.peak_bytes > room or reply.failure == "memory":
                    kind = "timeout" if reply.wall_s > timeout else "memory"
                    reply = self.cut_off(kind, timeout, reply.wall_s, reply.cpu_s / reply.wall_s)
                    if kind == "memory":  # what it still holds is not the next puzzle's doing
                        self.close()
                        return [*replies, reply]
                replies.append(reply)
            self.heed_stop()
            if messages:
                heard, first_look = time.monotonic(), None
            elif now > heard + patience:
                failure = "timeout"
            # A quick solve reports its own peak, so then a rarer look will do.
            if now > watched + WATCH_S * (10 if messages else 0.5):
                watched, (memory, cpu) = now, process.usage()
                first_look = first_look or (now, cpu)
                failure = "memory" if memory > room else failure
            if messages and not failure:  # waking us for each reply would slow the worker
                expected = (len(puzzles) - len(replies)) * (heard - began) / len(replies)
                process.nap(min(expected / 2, WATCH_S / 2))

        now, share = time.monotonic(), 1.0
        if first_look and failure != "error":
            share = max(0.0, process.usage()[1] - first_look[1]) / (now - first_look[0])
        ending = self.close()
        if len(replies) < len(puzzles):
            last = self.cut_off(failure, timeout, now - heard, share)
            replies.append(last._replace(note=f"it {ending}") if failure == "error" else last)
        return replies

    def cut_off(self, failure: str, timeout: float, wall: float, cpu_share: float) -> Reply:
        wall = min(wall, timeout)
        wait = wall * (1 - cpu_share) if cpu_share < 0.1 else 0.0  # asleep, not crowded out
        limit = f"{timeout:g} s" if failure == "timeout" else f"{self.memory} MB"
        return Reply(failure, wall, wall * cpu_share, wait, note=f"past the limit of {limit}")

    def heed_stop(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def close(self) -> str:
        process, self.process = self.process, None
        return process.end() if process else ""


def easy_puzzle(board: Board) -> Puzzle:
    """A full grid without its 1s and the cells of a diagonal: any method solves it at once."""
    digits = enumerate(board.plain_solution())
    return Puzzle(board, bytes(d if d > 1 and c % (board.size + 1) else 0 for c, d in digits))


def warm_up_puzzles(board: Board) -> list[Puzzle]:
    """On a small board, also one that takes a guess or two, so that the search is warm as well."""
    ambiguous = Puzzle(board, bytes(digit * (digit > 3) for digit in board.plain_solution()))
    return [easy_puzzle(board), ambiguous] if board.size <= 9 else [easy_puzzle(board)]
