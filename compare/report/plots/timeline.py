"""A history's times in commit order."""

import math
from typing import Any

import pandas as pd

from compare.regression.ratios import CONFIDENCE
from compare.report import history
from compare.report.plots.styles import GREY, Chart, axis, chart, error_bars, numbers, plain
from compare.report.tables import rows_of
from compare.text import one_line

MAX_TICKS = 25
_LINES = {"typical puzzle": ("", "#0072b2", "circle"), "total": ("total_", GREY, "square")}
_EVENTS = {
    "slower": ("slower", "#d55e00", "triangle-up"),
    "faster": ("faster", "#009e73", "triangle-down"),
    "broke": ("answers broke", "#e0205a", "x"),
    "still broken": ("still broken", "#e0205a", "x-open"),
    "gap": ("does not build or load", GREY, "circle-open"),
}


def by_commit(timeline: pd.DataFrame) -> Chart:
    """A commit that has no time breaks the line. What happened is marked in a row above it."""
    rows, places = rows_of(timeline), list(range(len(timeline)))
    hovers = [_hover(row) for row in rows]
    data, known = [], [1.0]
    for shift, (name, (prefix, colour, symbol)) in zip((0, 0.12), _LINES.items(), strict=True):
        ratios, lows, highs = ([row[prefix + n] for row in rows] for n in ("ratio", "low", "high"))
        known += [value for value in ratios + lows + highs if value > 0]
        trace = _trace(name, [place + shift for place in places], numbers(ratios), hovers)
        data.append(
            trace
            | {"mode": "lines+markers", "marker": {"color": colour, "symbol": symbol, "size": 6}}
            | {"line": {"color": colour, "width": 1, "dash": "dot" if prefix else "solid"}}
            | {"error_y": error_bars(ratios, lows, highs, colour) | {"width": 3}}
        )
    low, high = math.log10(min(known) / 1.05), math.log10(max(known) * 1.05)
    room, guides = (high - low) / 10, []
    for state, (name, colour, symbol) in _EVENTS.items():
        if at := [place for place in places if rows[place]["state"] == state]:
            trace = _trace(name, at, [10 ** (high + room)] * len(at), [hovers[i] for i in at])
            data.append(trace | {"marker": {"color": colour, "symbol": symbol, "size": 12}})
            guides += [_guide(place, colour) for place in at]

    ticks = _ticks(rows)
    x = axis("commit, oldest first", range=[-0.5, len(rows) - 0.5], showgrid=False, tickangle=-60)
    x |= {"tickvals": ticks, "ticktext": [plain(rows[place]["commit"]) for place in ticks]}
    y = axis("time, over the first commit's", type="log", range=[low, high + 2 * room])
    y |= {"tickformat": ".3~r", "ticksuffix": "\N{MULTIPLICATION SIGN}"}
    note = f"Lower is faster. Bars are {CONFIDENCE:.0%} intervals. A mark at the top is a change "
    note += "from the commit measured before, or a commit that could not be measured."
    figure = chart("History", note, data, x, y, 400)
    figure["layout"]["shapes"] = guides
    return figure


def _trace(name: str, x: list[Any], y: list[Any], hovers: list[str]) -> Chart:
    hover = {"hovertext": hovers, "hoverinfo": "text"}
    return {"name": name, "x": x, "y": y, "mode": "markers", "showlegend": True, **hover}


def _guide(place: int, colour: str) -> Chart:
    band = {"type": "rect", "x0": place - 0.4, "x1": place + 0.4, "y0": 0, "y1": 1, "yref": "paper"}
    return band | {"fillcolor": colour, "opacity": 0.12, "line": {"width": 0}, "layer": "below"}


def _hover(row: Any) -> str:
    commit, state, since_first, step, subject = history.cells(row)
    lines = [f"{commit}: {state}", one_line(subject, 120)]
    lines += [f"over the first: {since_first}"] * bool(since_first)
    lines += [f"over the one before: {step}"] * bool(step)
    return "<br>".join(plain(line, 44) for line in lines)


def _ticks(rows: list[Any]) -> list[int]:
    """Of a long history, only as many commits as fit are named: first those with an event."""
    apart, ticks = math.ceil(len(rows) / MAX_TICKS), list[int]()
    for place in sorted(range(len(rows)), key=lambda place: rows[place]["state"] not in _EVENTS):
        if all(abs(place - tick) >= apart for tick in ticks):
            ticks.append(place)
    return sorted(ticks)
