"""The plot of a history: each commit's time over that of the first, in commit order."""

import math
from typing import Any, NamedTuple

import pandas as pd

from compare.analysis.solves import rows_of
from compare.regression.ratios import CONFIDENCE
from compare.regression.verdicts import CommitState
from compare.report import history
from compare.report.styles import GREY, Chart, axis, chart, error_bars, numbers, plain
from compare.text import one_line

MAX_TICKS = 25


class RatioLine(NamedTuple):
    """How one of the two ratios is drawn."""

    name: str
    columns: tuple[str, str, str]  # the timeline's columns for the ratio and its interval
    colour: str
    symbol: str
    dash: str
    # The line is moved this far to the right, so that the two lines' error bars do not overlap.
    shift: float


class EventMark(NamedTuple):
    """How a commit at which something happened is marked."""

    name: str
    colour: str
    symbol: str


_LINES = [
    RatioLine("typical puzzle", ("ratio", "low", "high"), "#0072b2", "circle", "solid", 0),
    RatioLine("total", ("total_ratio", "total_low", "total_high"), GREY, "square", "dot", 0.12),
]
_MARKS = {
    CommitState.SLOWER: EventMark("slower", "#d55e00", "triangle-up"),
    CommitState.FASTER: EventMark("faster", "#009e73", "triangle-down"),
    CommitState.BROKE: EventMark("answers broke", "#e0205a", "x"),
    CommitState.STILL_BROKEN: EventMark("still broken", "#e0205a", "x-open"),
    CommitState.GAP: EventMark("does not build or load", GREY, "circle-open"),
}
_NOTE = (
    f"Lower is faster. Bars are {CONFIDENCE:.0%} intervals. A mark at the top is a change from the "
    "commit measured before, or a commit that could not be measured."
)


def by_commit(timeline: pd.DataFrame) -> Chart:
    """A plot of time against commit. A commit without a time leaves a gap in the line, and events
    are marked in a row above it.
    """
    rows = rows_of(timeline)
    hovers = [_hover(row) for row in rows]
    traces = [_line(line, rows, hovers) for line in _LINES]

    # The range of a logarithmic axis is given in powers of ten.
    figures = [row[column] for row in rows for line in _LINES for column in line.columns]
    known = [1.0, *(figure for figure in figures if figure > 0)]
    low = math.log10(min(known) / 1.05)
    high = math.log10(max(known) * 1.05)
    room = (high - low) / 10

    bands = []
    for state, mark in _MARKS.items():
        places = [place for place, row in enumerate(rows) if row["state"] == state]
        if places:
            heights = [10 ** (high + room)] * len(places)
            trace = _trace(mark.name, places, heights, [hovers[place] for place in places])
            trace["marker"] = {"color": mark.colour, "symbol": mark.symbol, "size": 12}
            traces.append(trace)
            bands += [_band(place, mark.colour) for place in places]

    ticks = _ticks(rows)
    x = axis("commit, oldest first", range=[-0.5, len(rows) - 0.5], showgrid=False, tickangle=-60)
    x |= {"tickvals": ticks, "ticktext": [plain(rows[place]["commit"]) for place in ticks]}
    y = axis("time, over the first commit's", type="log", range=[low, high + 2 * room])
    y |= {"tickformat": ".3~r", "ticksuffix": "\N{MULTIPLICATION SIGN}"}
    figure = chart("History", _NOTE, traces, x, y, 400)
    figure["layout"]["shapes"] = bands
    return figure


def _line(line: RatioLine, rows: list[Any], hovers: list[str]) -> Chart:
    ratios, lows, highs = ([row[column] for row in rows] for column in line.columns)
    places = [place + line.shift for place in range(len(rows))]
    return _trace(line.name, places, numbers(ratios), hovers) | {
        "mode": "lines+markers",
        "marker": {"color": line.colour, "symbol": line.symbol, "size": 6},
        "line": {"color": line.colour, "width": 1, "dash": line.dash},
        "error_y": error_bars(ratios, lows, highs, line.colour) | {"width": 3},
    }


def _trace(name: str, x: list[Any], y: list[Any], hovers: list[str]) -> Chart:
    hover = {"hovertext": hovers, "hoverinfo": "text"}
    return {"name": name, "x": x, "y": y, "mode": "markers", "showlegend": True, **hover}


def _band(place: int, colour: str) -> Chart:
    """A pale stripe that leads the eye from a mark down to its commit."""
    band = {"type": "rect", "x0": place - 0.4, "x1": place + 0.4, "y0": 0, "y1": 1, "yref": "paper"}
    return band | {"fillcolor": colour, "opacity": 0.12, "line": {"width": 0}, "layer": "below"}


def _hover(row: Any) -> str:
    commit, state, since_first, step, subject = history.cells_of(row)
    lines = [f"{commit.text}: {state.text}", one_line(subject.text, 120)]
    for name, ratio in (("over the first", since_first), ("over the one before", step)):
        if ratio.text:
            lines.append(f"{name}: {ratio.text} ({ratio.small_print})")
    return "<br>".join(plain(line, 44) for line in lines)


def _ticks(rows: list[Any]) -> list[int]:
    """The positions of the commits that are named on the x axis. If not all fit, commits that have
    a mark are chosen first.
    """
    apart = math.ceil(len(rows) / MAX_TICKS)
    ticks: list[int] = []
    for place in sorted(range(len(rows)), key=lambda place: rows[place]["state"] not in _MARKS):
        if all(abs(place - tick) >= apart for tick in ticks):
            ticks.append(place)
    return sorted(ticks)
