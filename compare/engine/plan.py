"""The solves of a run, handed out in a seeded order and in batches of a useful size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice, product
from random import Random

import numpy as np
from numpy.typing import NDArray

from compare.engine.settings import MAX_SOLVES, Settings
from compare.errors import BadInput
from compare.readers.entry import Entry
from solvers.worker.wire import Reply

BATCH_S = 0.25  # long enough to hide the dispatch, short enough to share the machine's drift
MAX_BATCH = 2000
HEAT = 12  # the most solvers that take turns, and so the most workers that a lane keeps alive
HEAT_PUZZLES = 25  # at least, before the next heat's workers are loaded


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
        *,
        only: int | None = None,  # one repeat, counted from 1, in place of all
        batch_s: float = BATCH_S,
    ) -> None:
        if settings.solutions > 1 and (found := [e for e in entries if e.puzzle.sense]):
            name = found[0].id or f"problem {found[0].index} of {found[0].set}"
            raise BadInput(
                f"--solutions {settings.solutions} counts solutions, but {name} has an objective, "
                "and so asks for the best one; leave out the flag or the objective"
            )
        self.total = count_solves(len(entries), len(labels), settings)
        self.missing = self.total - (0 if done is None else int(done.sum()))
        repeats = range(1, settings.repeat + 1) if only is None else [only]
        heats = np.array_split(np.arange(len(labels)), -(-len(labels) // HEAT))
        self.left = len(entries) * len(repeats) * len(heats)
        if done is not None:
            self.left = sum(int((~done[:, :, heat]).any(2).sum()) for heat in heats)
        self.jobs = _jobs(entries, labels, heats, settings.seed, repeats, done)
        self.most = max(1, min(MAX_BATCH, 100_000 // settings.solutions, len(entries)))
        self.size, self.job_s, self.batch_s = 1, 0.0, batch_s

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
        self.size = max(1, min(int(self.batch_s / self.job_s), 4 * self.size, self.most))


def _jobs(
    entries: Sequence[Entry],
    labels: Sequence[str],
    heats: list[NDArray[np.intp]],
    seed: int,
    repeats: Iterable[int],
    done: NDArray[np.bool_] | None,
) -> Iterator[Job]:
    """A pass over all puzzles for each repeat. Heats alternate within it, some puzzles at a time,
    so that a change in the machine's speed reaches them all.
    """
    step = max(HEAT_PUZZLES, len(entries) // 8)
    groups = [(heat, [labels[solver] for solver in heat]) for heat in heats]
    for repeat in repeats:
        rng = np.random.default_rng(Random(f"{seed} {repeat}").getrandbits(64))
        order = rng.permutation(len(entries))
        for start, (heat, names) in product(range(0, len(order), step), groups):
            for place in order[start : start + step].tolist():
                wanted = (
                    names if done is None else list(compress(names, ~done[repeat - 1, place, heat]))
                )
                if wanted:
                    yield Job(entries[place], repeat, wanted)
