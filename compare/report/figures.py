"""Single figures as text and as cells: times, ratios, percentages, values and intervals."""

import math
from collections.abc import Callable

from compare.analysis.intervals import Estimate
from compare.analysis.pairs import Certainty, Speedup
from compare.analysis.quality import GapTo
from compare.analysis.ranking import RankingRow, TimeStatistic
from compare.report.document import Cell, Tone
from compare.text import duration, significant
from solvers.problems.objective import Value

NOTHING = Cell("-")  # This stands where there is no figure to show.

# What a gap is measured to, in the words of a sentence.
GAP_TARGETS = {
    GapTo.OPTIMUM: "the known optimum",
    GapTo.BEST_KNOWN: "the best known value",
    GapTo.REPORT: "the best value in this report",
    GapTo.MIXED: "the best value, known or found",
}

_DOUBTS = {
    Certainty.TOO_FEW: "too few to tell",
    Certainty.WITHIN_NOISE: "no clear difference",
    Certainty.OPEN: "left open by timeouts",
}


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


def percent_cell(share: Estimate) -> Cell:
    spread = interval(share.low, share.high, percent) if share.low != share.high else ""
    return Cell(percent(share.value), spread)


def time_cell(row: RankingRow | None, statistic: TimeStatistic) -> Cell:
    if row is None:
        return NOTHING
    cell = duration_cell(row.times[statistic])
    if statistic in row.at_limit:
        return cell._replace(text=f"≥ {cell.text}")
    return cell


def duration_cell(time: Estimate) -> Cell:
    return Cell(duration(time.value), _time_interval(time.low, time.high))


def _time_interval(low: float, high: float) -> str:
    """An interval of times, as in "1.00 to 2.00 ms". A unit that both ends share is given once."""
    if math.isnan(low) or low == high:
        return ""
    low_number, low_unit = duration(low).split()
    if duration(high).split()[1] == low_unit:
        return f"{low_number} to {duration(high)}"
    return interval(low, high, duration)


def gap_heading(gap_to: GapTo) -> str:
    return "mean gap" if gap_to is GapTo.REPORT else "gap to known"


def bound_gap_text(row: RankingRow) -> str:
    gap = row.scores.bound_gap
    return "unknown" if math.isnan(gap) else percent(gap)


def speed_cell(speedup: Speedup) -> Cell:
    """A cell with a solver's speed against a rival's, as in "543x slower", with a ratio of 1 or
    more.

    Only a clear difference gets a colour. For an unclear one, the small print gives the reason.
    """
    if not speedup.puzzles:
        return NOTHING
    tone = Tone.FASTER
    if speedup.ratio < 1:
        speedup = speedup.from_the_rivals_side()
        tone = Tone.SLOWER
    text = f"{speedup.bound} {times(speedup.ratio)} {tone}".strip()
    spread = interval(speedup.low, speedup.high, significant)
    if speedup.certainty is Certainty.CLEAR:
        return Cell(text, spread, tone)
    return Cell(text, "; ".join(filter(None, [spread, _DOUBTS[speedup.certainty]])))
