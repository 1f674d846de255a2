"""The solves of a run, handed out in a seeded order and in batches of a useful size.

A *pass* solves each puzzle once, and a run has one pass for each repeat. A *heat* is a group of
solvers that take turns. A run has several heats only if it has too many solvers to keep alive at
once.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice, product
from random import Random

import numpy as np
from numpy.typing import NDArray

from compare.engine.settings import MAX_SOLVES, Settings
from compare.errors import BadInput
from compare.readers.entry import Entry
from solvers.worker.wire import Reply

# A batch should take about this long. That makes the cost of dispatching it small, and the
# machine's speed changes little between one solver's turn and the next.
BATCH_S = 0.25
MAX_BATCH = 2000
HEAT = 12  # the most solvers that take turns, and so the most workers that a lane keeps alive
# A heat solves at least this many puzzles before the next heat's workers are loaded.
HEAT_PUZZLES = 25


@dataclass(slots=True)
class Job:
    """One puzzle for all the solvers that have yet to run it."""

    entry: Entry
    repeat: int
    solvers: Sequence[str]
    replies: dict[str, Reply] = field(default_factory=dict)
    host: str = ""  # where those replies were timed


def count_solves(puzzles: int, solvers: int, settings: Settings) -> int:
    solves = puzzles * solvers * settings.repeat
    if solves > MAX_SOLVES:
        raise BadInput(f"that is {solves:,} solves, and the limit of a run is {MAX_SOLVES:,}")
    return solves


class Plan:
    """The jobs that a run has yet to do. It sizes each batch by how long the earlier ones took."""

    def __init__(
        self,
        entries: Sequence[Entry],
        labels: Sequence[str],
        settings: Settings,
        # This marks the solves that are already done, indexed by repeat, entry and solver.
        done: NDArray[np.bool_] | None = None,
        *,
        # If this is given, only that repeat is planned. Repeats are counted from 1.
        only: int | None = None,
    ) -> None:
        _refuse_to_count_optima(entries, settings)
        repeats = range(1, settings.repeat + 1) if only is None else [only]
        heats = np.array_split(np.arange(len(labels)), math.ceil(len(labels) / HEAT))
        self.total = count_solves(len(entries), len(labels), settings)
        self.missing = self.total  # the number of solves that the run lacks at the start
        # This is the number of jobs that have not been handed out yet.
        self.left = len(entries) * len(repeats) * len(heats)
        if done is not None:
            self.missing -= int(done.sum())
            self.left = sum(int((~done[:, :, heat]).any(2).sum()) for heat in heats)
        self.jobs = _jobs(entries, labels, heats, settings.seed, repeats, done)

        self.size = 1  # the number of jobs in the next batch
        self.max_size = max(1, min(MAX_BATCH, 100_000 // settings.solutions, len(entries)))
        self.batch_s = BATCH_S  # how long a batch should take
        self.job_s = 0.0  # how long a job has lately taken; 0 until that is known

    def take(self, lanes: int) -> list[Job]:
        """Take the next batch. Batches shrink near the end, so that all lanes finish together."""
        size = self.size
        if lanes > 1:
            worth_sending = int(BATCH_S / 20 / (self.job_s or BATCH_S))
            size = min(size, max(self.left // (2 * lanes), worth_sending, 1))
        batch = list(islice(self.jobs, size))
        self.left -= len(batch)
        return batch

    def learn(self, jobs: int, seconds: float) -> None:
        """Record that `jobs` jobs took `seconds`, and choose the next batch's size from that."""
        latest = seconds / jobs + 1e-5
        self.job_s = (self.job_s + latest) / 2 if self.job_s else latest
        self.size = max(1, min(int(self.batch_s / self.job_s), 4 * self.size, self.max_size))


class SinglePass(Plan):
    """The plan for one pass of a gate. The gate sets a size limit for each batch."""

    def __init__(
        self,
        entries: Sequence[Entry],
        labels: Sequence[str],
        settings: Settings,
        repeat: int,
        job_s: float,  # the time of one job, as measured in earlier passes
    ) -> None:
        super().__init__(entries, labels, replace(settings, repeat=1), only=repeat)
        self.job_s = job_s
        self.size_limit = self.max_size

    @property
    def is_done(self) -> bool:
        return not self.left

    @property
    def seconds_left(self) -> float:
        return self.left * self.job_s

    def next_batch(self, size: int, seconds: float, most: int) -> list[Job]:
        """Take a batch of `size` jobs, but at most `most`. From now on, `learn` chooses sizes that
        make a batch last about `seconds`."""
        self.batch_s = seconds
        self.max_size = max(1, min(self.size_limit, most))
        self.size = min(size, self.max_size)
        return self.take(1)


def _refuse_to_count_optima(entries: Sequence[Entry], settings: Settings) -> None:
    if settings.solutions == 1:
        return
    for entry in entries:
        if entry.puzzle.sense:
            name = entry.id or f"problem {entry.index} of {entry.set}"
            raise BadInput(
                f"--solutions {settings.solutions} counts solutions, but {name} has an objective, "
                "and so asks for the best one; leave out the flag or the objective"
            )


def _jobs(
    entries: Sequence[Entry],
    labels: Sequence[str],
    heats: list[NDArray[np.intp]],
    seed: int,
    repeats: Iterable[int],
    done: NDArray[np.bool_] | None,
) -> Iterator[Job]:
    """Yield the jobs that are not `done`, as one shuffled pass over the puzzles for each repeat.

    Within a pass the heats alternate, some puzzles at a time, so that a change in the machine's
    speed affects them all.
    """
    step = max(HEAT_PUZZLES, len(entries) // 8)
    groups = [(heat, [labels[solver] for solver in heat]) for heat in heats]
    for repeat in repeats:
        rng = np.random.default_rng(Random(f"{seed} {repeat}").getrandbits(64))
        order = rng.permutation(len(entries))
        for start, (heat, names) in product(range(0, len(order), step), groups):
            for place in order[start : start + step].tolist():
                wanted = names
                if done is not None:
                    wanted = list(compress(names, ~done[repeat - 1, place, heat]))
                if wanted:
                    yield Job(entries[place], repeat, wanted)
