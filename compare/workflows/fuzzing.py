"""Hunting for a solver's bugs, and shrinking each to a small puzzle."""

import contextlib
import math
import re
import shlex
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from random import Random

import pandas as pd

from compare.engine.environments import python_for
from compare.engine.lane import Lane, Setup
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import Spec, parse_spec
from compare.errors import BadInput
from compare.puzzles.entry import Entry
from compare.puzzles.generator import board_of
from compare.puzzles.traps import Traps
from compare.report.cases import reproduce, run_words
from compare.runs.files import grid_field, text_field, write_whole
from compare.runs.writer import new_folder
from compare.workflows.listener import Listener
from solvers import Board, Puzzle

FAILURES_FILE = "failures.csv"
MAX_KINDS = 20
ROUND_S = 0.05  # a kind of puzzle sits out a round for each so long that its last one took


@dataclass
class Failure:
    kind: str
    puzzle: Puzzle
    detail: str
    settings: Settings
    history: list[Puzzle]  # the calls before it, if it does not fail alone
    count: int = 1


@dataclass
class Hunt:
    """What `fuzz` found."""

    failures: pd.DataFrame  # kind, count, puzzle, clues, detail, command
    statuses: Counter[str]
    slow: Puzzle | None  # the first that timed out, which is no bug
    file: Path | None  # the failures, for --file

    def __bool__(self) -> bool:
        """True if it passed, like a `Check`."""
        return self.failures.empty


def fuzz(
    solver: str,
    *,
    seconds: float = 20.0,
    seed: int = 0,
    size: int | None = None,
    timeout: float = 1.0,
    out: str | PathLike[str] | None = None,
    listener: Listener | None = None,
) -> Hunt:
    """Try a solver on odd puzzles for so many seconds, and save what it fails on."""
    if not 0 < seconds < math.inf:
        raise BadInput("--seconds must be above 0")
    if out and (Path(out).is_file() or Path(out, FAILURES_FILE).exists()):
        raise BadInput(f"{out} is a file or holds failures already; choose another --out")
    spec, listener = parse_spec(solver), listener or Listener()
    # Most functions and programs are written for 9x9 alone, and have no way to say so.
    boards = [
        board_of(n) for n in ([size] if size is not None else [9, 4, 6] if spec.name else [9])
    ]
    settings = Settings(timeout=timeout, seed=seed)
    python_for(spec, listener.warn)
    with contextlib.closing(Lane(Setup([spec], settings))) as lane:
        hunter = Hunter(lane, settings, max(2.0, seconds / 6))
        counts = lane.start(boards[0])[spec.label].counts
        try:
            hunter.hunt(boards, (1, 2, 10) if counts else (1,), time.monotonic() + seconds)
        except KeyboardInterrupt:
            if not hunter.failures:
                raise
    if set(hunter.statuses) == {"unsupported"}:
        raise BadInput(f"{spec.label} does not support this board, so nothing was tested")
    failures = list(hunter.failures.values())
    folder = (Path(out) if out else new_folder("fuzz")) if failures else None
    table = pd.DataFrame(
        _saved(failures, spec, folder) if folder else [],
        columns=["kind", "count", "puzzle", "clues", "detail", "command"],
    )
    return Hunt(table, hunter.statuses, hunter.slow, folder and folder / FAILURES_FILE)


@dataclass
class Hunter:
    lane: Lane
    settings: Settings
    shrink_s: float
    failures: dict[str, Failure] = field(default_factory=dict)
    statuses: Counter[str] = field(default_factory=Counter)
    history: deque[Puzzle] = field(default_factory=lambda: deque(maxlen=200))
    slow: Puzzle | None = None

    def hunt(self, boards: Sequence[Board], limits: Sequence[int], until: float) -> None:
        kinds = [
            (traps, make, Random(f"{self.settings.seed} {traps.board.box} {name}"))
            for traps in map(Traps, boards)
            for name, make in traps.makers.items()
        ]
        rests = [0] * len(kinds)
        while True:
            for kind, (traps, make, rng) in enumerate(kinds):
                rests[kind] -= 1
                if rests[kind] < 0:
                    settings = replace(self.settings, solutions=rng.choice(limits))
                    row = self.attempt(puzzle := make(rng), settings)
                    self.note(row, settings)
                    rests[kind] = int(row.reply.wall_s / ROUND_S)
                    if not rests[kind]:
                        traps.earlier.append(puzzle)
                    if time.monotonic() > until:
                        return

    def attempt(self, puzzle: Puzzle, settings: Settings, afresh: bool = False) -> Row:
        if afresh:
            for worker in self.lane.workers.values():
                worker.close()
        self.lane.settings = settings
        return self.lane.solve(Entry(puzzle))[0]

    def note(self, row: Row, settings: Settings) -> None:
        puzzle, kind = row.entry.puzzle, kind_of(row)
        self.statuses[row.status] += 1
        self.history.append(puzzle)
        if row.status == "timeout":
            self.slow = self.slow or puzzle
        if kind in self.failures:
            self.failures[kind].count += 1
        elif kind and len(self.failures) < MAX_KINDS:
            failure = Failure(kind, puzzle, row.detail, settings, list(self.history))
            self.failures[kind] = failure
            if kind_of(self.attempt(puzzle, settings, afresh=True)) == kind:
                failure.history = []
                self.shrink(failure, min(settings.timeout, 0.05 + 4 * row.reply.wall_s))
            self.history.clear()

    def shrink(self, failure: Failure, timeout: float) -> None:
        quick = replace(failure.settings, timeout=timeout)
        # If the quick way leans on what earlier calls left behind, restart the solver for each try.
        for afresh in (False, True):
            puzzle, until = failure.puzzle, time.monotonic() + self.shrink_s
            chunk = max(1, puzzle.clues)
            while chunk and time.monotonic() < until:
                before = puzzle
                for cells in _chunks([c for c, given in enumerate(puzzle.givens) if given], chunk):
                    givens = bytes(0 if c in cells else d for c, d in enumerate(puzzle.givens))
                    smaller = Puzzle(puzzle.board, givens)
                    if time.monotonic() > until:
                        break
                    if kind_of(self.attempt(smaller, quick, afresh)) == failure.kind:
                        puzzle = smaller
                chunk = 1 if chunk == 1 and puzzle != before else chunk // 2
            if kind_of(row := self.attempt(puzzle, failure.settings, afresh=True)) == failure.kind:
                failure.puzzle, failure.detail = puzzle, row.detail
                return


def kind_of(row: Row) -> str:
    """What failures that are likely one bug have in common; "" if the row shows no bug."""
    if row.status == "error":
        cause = re.split("[:;]", row.detail)[0]
        place = re.search(r"\(\S+:\d+ in \S+\)$", row.detail)
        return (
            f"error: {cause} {place[0]}" if place else f"error: {re.sub(r'[0-9]+', 'N', cause):.60}"
        )
    return row.detail.partition(":")[0] if row.status == "wrong" else ""


def _chunks(cells: list[int], size: int) -> Iterator[list[int]]:
    return (cells[start : start + size] for start in range(0, len(cells), size))


def _saved(failures: list[Failure], spec: Spec, folder: Path) -> Iterator[tuple[object, ...]]:
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / FAILURES_FILE, [(failure.puzzle, failure.kind) for failure in failures])
    for number, failure in enumerate(failures, 1):
        puzzle, detail = failure.puzzle, failure.detail
        command = reproduce(puzzle, [spec.text], failure.settings)
        if failure.history:
            path = folder / f"history-{number}.csv"
            _write(path, [(earlier, "history") for earlier in failure.history])
            more = ["--jobs", "1", "--repeat", "3"]
            command = shlex.join(run_words(str(path), [spec.text], failure.settings, more))
            detail += "; only after earlier puzzles, so state may be kept between calls"
        yield failure.kind, failure.count, str(puzzle), puzzle.clues, detail, command


def _write(path: Path, puzzles: list[tuple[Puzzle, str]]) -> None:
    # In this order no reader takes one for the torn end, or the solution, of the one before.
    puzzles.sort(key=lambda pair: (pair[0].board.size, -pair[0].clues))
    lines = [f"{grid_field(puzzle.givens)},{text_field(kind)}\n" for puzzle, kind in puzzles]
    write_whole(path, ["puzzle,level\n", *lines])
