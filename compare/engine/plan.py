"""The solves of a run, handed out in a seeded order and in batches of a useful size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from random import Random

import numpy as np
from numpy.typing import NDArray

from compare.engine.settings import MAX_SOLVES, Settings
from compare.errors import BadInput
from compare.puzzles.entry import Entry
from solvers.worker.wire import Reply

BATCH_S = 0.25  # long enough to hide the dispatch, short enough to share the machine's drift
MAX_BATCH = 2000


@dataclass(slots=True)
class Job:
    """One puzzle for all the solvers that have yet to run it."""

    entry: Entry
    repeat: int
    solvers: Sequence[str]
    replies: dict[str, Reply] = field(default_factory=dict)
    host: str = ""  # where those replies were timed


def count_solves(puzzles: int, solvers: int, settings: Settings) -> int:
    if (solves := puzzles * solvers * settings.repeat) > MAX_SOLVES:
        raise BadInput(f"that is {solves:,} solves, and the limit of a run is {MAX_SOLVES:,}")
    return solves


class Plan:
    def __init__(
        self,
        entries: Sequence[Entry],
        labels: Sequence[str],
        settings: Settings,
        done: NDArray[np.bool_] | None = None,  # by repeat, entry and solver
    ) -> None:
        self.total = count_solves(len(entries), len(labels), settings)
        self.missing = self.total - (0 if done is None else int(done.sum()))
        self.left = len(entries) * settings.repeat if done is None else int((~done).any(2).sum())
        self.jobs = _jobs(entries, labels, settings, done)
        self.size, self.most = 1, max(1, min(MAX_BATCH, 100_000 // settings.solutions))
        self.job_s = 0.0

    def take(self, lanes: int) -> list[Job]:
        """The next batch. Near the end they get smaller, so that all lanes finish together."""
        share = max(self.left // (2 * lanes), int(BATCH_S / 20 / (self.job_s or BATCH_S)), 1)
        batch = list(islice(self.jobs, min(self.size, share) if lanes > 1 else self.size))
        self.left -= len(batch)
        return batch

    def learn(self, jobs: int, seconds: float) -> None:
        """So many jobs took so long."""
        latest = seconds / jobs + 1e-5
        self.job_s = (self.job_s + latest) / 2 if self.job_s else latest
        self.size = max(1, min(int(BATCH_S / self.job_s), 4 * self.size, self.most))


def _jobs(
    entries: Sequence[Entry],
    labels: Sequence[str],
    settings: Settings,
    done: NDArray[np.bool_] | None,
) -> Iterator[Job]:
    rng = np.random.default_rng(Random(settings.seed).getrandbits(64))
    # A pass over all puzzles for each repeat, so that a puzzle's repeats lie far apart in time.
    for repeat in range(settings.repeat):
        for place in rng.permutation(len(entries)):
            wanted = labels if done is None else list(compress(labels, ~done[repeat, place]))
            if wanted:
                yield Job(entries[place], repeat + 1, wanted)
