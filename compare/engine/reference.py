"""The solvers that settle claims which the rules cannot: "none", "only these", "this is forced"."""

import threading
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from compare.engine.settings import Settings
from compare.engine.specs import parse_spec
from compare.engine.worker import Worker
from compare.errors import CannotRun
from compare.puzzles import rules
from solvers import Board, Grid, Puzzle
from solvers.worker.wire import Reply

LEAST_S = 2.0  # a short limit is meant for the contenders


class Search(NamedTuple):
    solutions: tuple[Grid, ...]  # verified
    all_of_them: bool
    failure: str = ""


def reference_for(board: Board, claimants: Collection[str] = ()) -> str:
    """The best complete solver for a board. One never vouches for itself alone."""
    if board.box == "3x3":
        first, second = "bitboard", "dlx"
    else:
        first, second = ("dlx", "cpsat") if board.size <= 9 else ("cpsat", "dlx")
    return second if set(claimants) == {first} else first


class Reference:
    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        self.timeout = max(settings.timeout, LEAST_S)
        self.memory, self.stop = max(settings.memory, Settings.memory), stop
        self.workers: dict[str, Worker] = {}
        self.broken: dict[str, str] = {}

    def search(self, name: str, puzzles: Sequence[Puzzle], limit: int) -> list[Search]:
        replies: list[Reply] = []
        while len(replies) < len(puzzles):
            replies += self.ask(name, puzzles[len(replies) :], limit)
        asked = list(zip(puzzles, replies, strict=True))
        valid = iter(rules.are_solutions([(p, g) for p, reply in asked for g in reply.solutions]))
        findings = []
        for reply in replies:
            if reply.failure:
                findings.append(Search((), False, f"{name}: {reply.failure}, {reply.note}"))
            elif not all([next(valid) for _ in reply.solutions]):  # noqa: C419 (take them all)
                findings.append(Search((), False, f"{name} gave a bad grid"))
            else:
                finished = reply.exhausted and len(reply.solutions) < limit
                findings.append(Search(reply.solutions, finished))
        return findings

    def probe(self, name: str, puzzle: Puzzle, partial: Grid) -> Search:
        """Look for a solution that differs from a partial grid, all within one time limit."""
        others = [
            puzzle.with_given(cell, digit)
            for cell, digits in enumerate(puzzle.candidates())
            for digit in digits
            if partial[cell] not in (0, digit)
        ]
        until = time.monotonic() + self.timeout
        while others and time.monotonic() < until:
            replies = self.ask(name, others, 1)
            for reply in replies:
                if reply.failure:
                    return Search((), False, f"{name}: {reply.failure}, {reply.note}")
                if reply.solutions and rules.is_solution(puzzle, reply.solutions[0]):
                    return Search(reply.solutions, False)
            others = others[len(replies) :]
        return Search((), not others, f"{name} ran out of time" if others else "")

    def ask(self, name: str, puzzles: Sequence[Puzzle], limit: int) -> list[Reply]:
        if name not in self.broken:
            try:
                if name not in self.workers:
                    self.workers[name] = Worker(parse_spec(name), self.memory, self.stop)
                return self.workers[name].solve(puzzles, limit, self.timeout, LEAST_S / 4)
            except CannotRun as error:
                self.broken[name] = str(error)
        return [Reply("error", 0, 0, note=self.broken[name])] * len(puzzles)

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()
