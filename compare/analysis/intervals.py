"""95% confidence intervals.

The sampling unit is the puzzle: its repeats and shuffles are not independent, so they are resampled
together. A group with too few puzzles uses its repeats as the units instead (see `Group`).

Every report needs these intervals, so they use NumPy alone. Importing `scipy.stats` takes longer
than a small run does, and its bootstrap cannot resample puzzles and seeds separately.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
# If there are more sampling units than this, they are merged at random into this many. That saves
# time and does not change the variance of a mean.
MAX_UNITS = 1000
MIN_UNITS = 5  # With fewer units, no interval is given.
Z = 1.96  # 95% of a normal distribution lies within this many standard deviations of its mean.
NO_INTERVAL = (np.nan, np.nan)

Values = NDArray[Any]


class Estimate(NamedTuple):
    """A figure and the ends of its confidence interval, which are NaN if it has none."""

    value: float
    low: float = np.nan
    high: float = np.nan


def arithmetic_mean(values: Values, units: Values, seeds: Values | None = None) -> Estimate:
    if not len(values):
        return Estimate(np.nan)
    return Estimate(float(values.mean()), *mean_interval(values, units, seeds))


def geometric_mean(values: Values, units: Values, seeds: Values | None = None) -> Estimate:
    of_logarithms = arithmetic_mean(np.log(values), units, seeds)
    return Estimate(*np.exp(of_logarithms).tolist())


def quantile(values: Values, share: float, unit_count: int) -> Estimate:
    return Estimate(np.quantile(values, share), *quantile_interval(values, share, unit_count))


def median(values: Values, unit_count: int) -> Estimate:
    return Estimate(np.median(values), *quantile_interval(values, 0.5, unit_count))


def mean_interval(
    values: Values, units: Values, seeds: Values | None = None
) -> tuple[float, float]:
    """The percentile bootstrap interval of a mean.

    `units` and `seeds` hold the sampling unit and the solver's seed of each value. A resample draws
    units with replacement, draws seeds in the same way, and takes the values that have both.
    """
    units, unit_count = _renumbered(units)
    if unit_count < MIN_UNITS:
        return NO_INTERVAL
    if seeds is None or unit_count == len(values):
        # If each unit has only one value, the seeds need no resampling of their own.
        seeds = np.zeros_like(units)
    if unit_count > MAX_UNITS:
        units = np.random.default_rng(0).permutation(unit_count)[units] % MAX_UNITS
        unit_count = MAX_UNITS
    seeds, seed_count = _renumbered(seeds)
    unit_draws = _draws(unit_count)
    # The draws of seeds are reversed. Otherwise, with as many seeds as units, both would get the
    # very same draws.
    seed_draws = _draws(seed_count)[::-1]

    def resampled_sums(weights: Values | None) -> Values:
        sums = np.bincount(units * seed_count + seeds, weights, unit_count * seed_count)
        by_unit_and_seed = sums.reshape(unit_count, seed_count)
        return np.asarray((unit_draws @ by_unit_and_seed * seed_draws).sum(axis=1))

    sizes = resampled_sums(None)
    means = resampled_sums(values)[sizes > 0] / sizes[sizes > 0]
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)


def quantile_interval(values: Values, share: float, puzzles: int) -> tuple[float, float]:
    """The interval of a quantile, from the normal approximation of its rank.

    The sample size is the number of puzzles, however often each was solved.
    """
    if puzzles < MIN_UNITS:
        return NO_INTERVAL
    margin = Z * (share * (1 - share) / puzzles) ** 0.5
    low = np.quantile(values, max(0, share - margin), method="lower")
    high = np.quantile(values, min(1, share + margin), method="higher")
    return float(low), float(high)


@lru_cache(8)
def _draws(count: int) -> Values:
    """A matrix that says how often each bootstrap resample (a row) draws each of `count` items (a
    column).

    The generator is seeded, so that rebuilding a report gives the same intervals.
    """
    chances = np.full(count, 1 / count)
    return np.random.default_rng(0).multinomial(count, chances, RESAMPLES).astype(float)


def _renumbered(labels: Values) -> tuple[Values, int]:
    """The labels numbered from 0 without gaps, and how many different ones there are."""
    present = np.bincount(labels) > 0
    return (np.cumsum(present) - 1)[labels], int(present.sum())
