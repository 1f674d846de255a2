"""Single figures as text: ratios, percentages, objective values and intervals."""

import math
from collections.abc import Callable
from typing import NamedTuple

from compare.analysis.groups import Group
from compare.analysis.intervals import MIN_UNITS
from compare.analysis.pairs import Matchup, Speedup
from compare.analysis.ranking import RankingRow, TimeStatistic
from compare.text import duration, plural, significant
from solvers.problems.objective import Value


class Figure(NamedTuple):
    """One cell of a table."""

    text: str
    spread: str = ""  # This is the figure's 95% interval, or other small print.
    best: bool = False  # The figure is the best of its row.
    at_limit: bool = False  # The figure is a time that a timeout has turned into a lower bound.
    unclear: bool = False  # The figure is a ratio that does not show a clear difference.


def times(ratio: float) -> str:
    return f"{significant(ratio)}\N{MULTIPLICATION SIGN}"


def percent(share: float) -> str:
    return f"{significant(100 * share)}%" if share else "0%"


def value_text(value: Value) -> str:
    """An objective's value: all digits of an integer, and a fraction without its rounding error."""
    if isinstance(value, float):
        rounded = float(f"{value:.12g}") + 0  # Adding 0 turns -0 into 0.
        return f"{rounded:,}".removesuffix(".0")
    return f"{value:,}"


def interval(low: float, high: float, spell: Callable[[float], str]) -> str:
    """An interval as "low to high", or "" if there is none."""
    return "" if math.isnan(low) else f"{spell(low)} to {spell(high)}"


def time_figure(row: RankingRow | None, statistic: TimeStatistic) -> Figure:
    if row is None:
        return Figure("-")
    value, low, high = row.times[statistic]
    at_limit = statistic in row.at_limit
    text = f"≥ {duration(value)}" if at_limit else duration(value)
    return Figure(text, _time_interval(low, high), at_limit=at_limit)


def _time_interval(low: float, high: float) -> str:
    """An interval of times, as in "1.00 to 2.00 ms". A unit that both ends share is given once."""
    if math.isnan(low) or low == high:
        return ""
    low_number, low_unit = duration(low).split()
    if duration(high).split()[1] == low_unit:
        return f"{low_number} to {duration(high)}"
    return interval(low, high, duration)


def bound_gap_text(row: RankingRow) -> str:
    gap = row.scores.bound_gap
    return "unknown" if math.isnan(gap) else percent(gap)


def ratio_text(matchup: Matchup) -> str:
    """A ratio in words, as in "at least 3.00x"."""
    return f"{matchup.bound} {times(matchup.ratio)}".strip()


def relative(matchup: Matchup) -> Figure:
    """A solver's speed against a rival's, as in "543x slower". The ratio is never below 1."""
    if not matchup.puzzles:
        return Figure("-")
    word = "faster"
    if matchup.ratio < 1:
        matchup = matchup.from_the_rivals_side()
        word = "slower"
    spread = interval(matchup.low, matchup.high, significant)
    return Figure(f"{ratio_text(matchup)} {word}", spread)


def relative_or_unclear(matchup: Matchup) -> Figure:
    """The `relative` speed, marked if the difference is not clear."""
    figure = relative(matchup)
    if matchup.puzzles and not matchup.clear:
        return figure._replace(text=f"{figure.text} (unclear)", unclear=True)
    return figure


def basis(group: Group, speedup: Speedup) -> str:
    """What a ratio rests on: its interval, and its number of puzzles where that matters."""
    spread = interval(speedup.low, speedup.high, times)
    puzzles = plural(speedup.puzzles, group.noun)
    if group.has_few_puzzles:
        return _basis_in_repeats(group, spread, puzzles)
    if not spread:
        return f"{puzzles}; too few to tell"
    if speedup.puzzles < group.virtual_best.puzzles:
        return f"{puzzles}; 95% interval {spread}"
    return f"95% interval {spread}"


def _basis_in_repeats(group: Group, spread: str, puzzles: str) -> str:
    if not spread:
        advice = f"too few to tell: --repeat {MIN_UNITS} would"
        return advice if group.has_one_puzzle else f"{puzzles}; {advice}"
    source = "seeds" if group.has_seeds else "repeats"
    if group.has_one_puzzle:
        return f"95% interval {spread}, from its {source}"
    return f"95% interval {spread}, from {source}, so for {puzzles} alone"
