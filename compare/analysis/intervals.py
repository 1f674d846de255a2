"""95% intervals. The unit of chance is the puzzle: its repeats and shuffles go together.

Where there are too few puzzles, the unit is one trial of each. Solvers' seeds are drawn as well.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
MAX_GROUPS = 1000  # more puzzles are pooled at random, which leaves a mean's variance as it is
MIN_UNITS = 5  # fewer get no interval
Z = 1.96
NO_INTERVAL = (np.nan, np.nan)

Values = NDArray[Any]
Estimate = tuple[float, float, float]  # a figure, and the ends of its interval


@lru_cache(8)
def _draws(groups: int) -> Values:
    """How often each resample draws each group. Seeded, so a report can be rebuilt exactly."""
    chances = np.full(groups, 1 / groups)
    return np.random.default_rng(0).multinomial(groups, chances, RESAMPLES).astype(float)


def _numbered(labels: Values) -> tuple[Values, int]:
    """From 0, without gaps, and how many there are."""
    present = np.bincount(labels) > 0
    return (np.cumsum(present) - 1)[labels], int(present.sum())


def mean_interval(
    values: Values, units: Values, seeds: Values | None = None
) -> tuple[float, float]:
    """The percentile bootstrap of a mean, drawing whole units, and apart from them whole seeds."""
    groups, count = _numbered(units)
    if count < MIN_UNITS:
        return NO_INTERVAL
    if seeds is None or count == len(values):  # then drawing a unit draws its seed
        seeds = np.zeros_like(units)
    if count > MAX_GROUPS:
        groups, count = np.random.default_rng(0).permutation(count)[groups] % MAX_GROUPS, MAX_GROUPS
    seeds, width = _numbered(seeds)

    def totals(weights: Values | None) -> Values:
        cells = np.bincount(groups * width + seeds, weights, count * width).reshape(count, width)
        # Backwards, or as many seeds as units would be drawn in step with them.
        return np.asarray((_draws(count) @ cells * _draws(width)[::-1]).sum(axis=1))

    sizes = totals(None)
    low, high = np.quantile(totals(values)[sizes > 0] / sizes[sizes > 0], [0.025, 0.975])
    return float(low), float(high)


def arithmetic(values: Values, units: Values, seeds: Values | None = None) -> Estimate:
    """The mean, and its interval."""
    if not len(values):
        return np.nan, np.nan, np.nan
    return float(values.mean()), *mean_interval(values, units, seeds)


def geometric(values: Values, units: Values, seeds: Values | None = None) -> Estimate:
    mean, low, high = np.exp(arithmetic(np.log(values), units, seeds)).tolist()
    return mean, low, high


def quantile_interval(values: Values, share: float, puzzles: int) -> tuple[float, float]:
    """From the order statistics, counting each puzzle once however often it ran."""
    if puzzles < MIN_UNITS:
        return NO_INTERVAL
    spread = Z * (share * (1 - share) / puzzles) ** 0.5
    low = np.quantile(values, max(0, share - spread), method="lower")
    high = np.quantile(values, min(1, share + spread), method="higher")
    return float(low), float(high)
