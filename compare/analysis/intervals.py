"""95% intervals. The unit of chance is the puzzle: its repeats and shuffles go together."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
MAX_GROUPS = 1000  # more puzzles are pooled at random, which leaves a mean's variance as it is
MIN_PUZZLES = 5  # fewer get no interval
Z = 1.96
NO_INTERVAL = (np.nan, np.nan)

Values = NDArray[Any]


@lru_cache(4)
def _draws(groups: int) -> Values:
    """How often each resample draws each group. Seeded, so a report can be rebuilt exactly."""
    chances = np.full(groups, 1 / groups)
    return np.random.default_rng(0).multinomial(groups, chances, RESAMPLES).astype(float)


def mean_interval(values: Values, puzzles: Values) -> tuple[float, float]:
    """The percentile bootstrap of a mean, drawing whole puzzles."""
    present = np.bincount(puzzles) > 0
    count = int(present.sum())
    if count < MIN_PUZZLES:
        return NO_INTERVAL
    groups = (np.cumsum(present) - 1)[puzzles]
    if count > MAX_GROUPS:
        groups = np.random.default_rng(0).permutation(count)[groups] % MAX_GROUPS
    draws = _draws(min(count, MAX_GROUPS))
    means = draws @ np.bincount(groups, values) / (draws @ np.bincount(groups))
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)


def geometric(values: Values, puzzles: Values) -> tuple[float, float, float]:
    """The geometric mean, and its interval."""
    if not len(values):
        return np.nan, np.nan, np.nan
    logs = np.log(values)
    mean, low, high = np.exp([logs.mean(), *mean_interval(logs, puzzles)])
    return float(mean), float(low), float(high)


def quantile_interval(values: Values, share: float, puzzles: int) -> tuple[float, float]:
    """From the order statistics, counting each puzzle once however often it ran."""
    if puzzles < MIN_PUZZLES:
        return NO_INTERVAL
    spread = Z * (share * (1 - share) / puzzles) ** 0.5
    low = np.quantile(values, max(0, share - spread), method="lower")
    high = np.quantile(values, min(1, share + spread), method="higher")
    return float(low), float(high)
