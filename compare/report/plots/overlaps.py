"""Plots of several lines, in which no line hides another.

Solvers often do the same: they make the same guesses, or end at the same value. A line that others
would cover is drawn wider and with larger marks, so that it shows on both sides of them. No point
is moved.
"""

import numpy as np

from compare.analysis.intervals import Values
from compare.report.styles import Chart, chart

SAMPLES = 64  # Lines are compared at this many places along the x axis.
TOUCHING = 0.01  # Two lines touch where they are within this share of the plot's height.
HIDDEN = 0.6  # A line is hidden if others cover more than this share of its length.
USUAL_WIDTH_PX = 2
STEP_PX = 4  # A line is this much wider than those that cover it.
MOST_ADDED_PX = 14  # Where many lines coincide, the steps shrink to stay within this.


def line_chart(title: str, note: str, data: list[Chart], x: Chart, y: Chart) -> Chart:
    """A chart in which a line that others cover is drawn wider. The x values of each trace must not
    decrease. Later traces are drawn on top.
    """
    # A trace without a name in the key is background, such as the grey line of a minor solver.
    lines = [trace for trace in data if trace["showlegend"] or "legendgroup" in trace]
    depths = _depths(lines, x, y)
    if any(depths):
        step = min(STEP_PX, MOST_ADDED_PX / max(depths))
        for line, depth in zip(lines, depths, strict=True):
            _widen(line, round(step * depth, 1))
        note += " Where lines coincide, the one beneath is drawn wider."
    return chart(title, note, data, x, y)


def _depths(lines: list[Chart], x: Chart, y: Chart) -> list[int]:
    """For each line, how many steps wider it must be so as to show from under the later ones."""
    depths = np.zeros(len(lines), int)
    if len(lines) < 2:
        return depths.tolist()
    ends = _heights(lines, x, y)
    # Each line is cut into pieces, from one sample to the next. Its first piece is a single point.
    starts = np.roll(ends, 1, axis=1)
    starts[:, 0] = np.nan
    starts = np.where(np.isnan(starts), ends, starts)
    lengths = np.nan_to_num(np.hypot(1 / SAMPLES, ends - starts))
    is_solid = np.array([line["line"]["dash"] == "solid" for line in lines])
    for own in reversed(range(len(lines) - 1)):
        later = slice(own + 1, None)
        apart = np.maximum(abs(starts[later] - starts[own]), abs(ends[later] - ends[own]))
        covers = apart <= TOUCHING
        if is_solid[own]:
            covers[~is_solid[later]] = False  # A solid line shows between dots and dashes.
        most = HIDDEN * lengths[own].sum()
        while lengths[own, covers[depths[later] >= depths[own]].any(axis=0)].sum() > most:
            depths[own] += 1
    return depths.tolist()


def _heights(lines: list[Chart], x: Chart, y: Chart) -> Values:
    """A row for each line, with its height at each sample as a share of the plot's height. It is
    NaN where the line does not reach.
    """
    across = [_as_drawn(line["x"], x) for line in lines]
    samples = np.linspace(min(map(min, across)), max(map(max, across)), SAMPLES)
    heights = np.full((len(lines), SAMPLES), np.nan)
    for row, (line, xs) in enumerate(zip(lines, across, strict=True)):
        ys = _as_drawn(line["y"], y)
        # Even a line of one point gets a sample.
        first, last = np.searchsorted(samples, [xs[0], xs[-1]])
        own = slice(first, last + 1)
        if line["line"].get("shape") == "hv":  # The line is a staircase.
            heights[row, own] = ys[np.searchsorted(xs, samples[own], side="right") - 1]
        else:
            heights[row, own] = np.interp(samples[own], xs, ys)
    low, high = y.get("range", (np.nanmin(heights), np.nanmax(heights)))
    return np.asarray((heights - low) / (high - low or 1))


def _as_drawn(values: list[float], axis: Chart) -> Values:
    array = np.array(values, float)
    return np.log10(array.clip(min=1e-12)) if axis.get("type") == "log" else array


def _widen(line: Chart, pixels: float) -> None:
    if not pixels:
        return
    line["line"]["width"] = line["line"].get("width", USUAL_WIDTH_PX) + pixels
    sizes = np.array(line["marker"]["size"])  # This is one size, or a size for each point.
    line["marker"]["size"] = np.where(sizes > 0, sizes + 1.5 * pixels, 0).tolist()
