"""How plots look: each solver's colour and shape, the axes, and a layout that suits print."""

import html
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from compare.analysis.ranking import VIRTUAL_BEST
from compare.text import one_line

Chart = dict[str, Any]  # a Plotly figure, or a part of one

# The solvers' colours, each with its own shape. Six are from the colour-blind-safe set of Okabe and
# Ito.
LOOKS = (
    ("#0072b2", "circle"), ("#e69f00", "square"), ("#009e73", "diamond"),
    ("#cc79a7", "triangle-up"), ("#56b4e9", "cross"), ("#d55e00", "triangle-down"),
    ("#8060e0", "star"), ("#999933", "triangle-left"), ("#96613d", "triangle-right"),
    ("#e0205a", "hourglass"),
)  # fmt: skip
GREY, INK, LINE = "#8a8a8a", "#1c2127", "#dde2e7"
FONT_PX = 13
MAX_DRAWN = 20  # the most solvers that are drawn in one plot


class Styles:
    """Gives each solver the same colour and shape in every plot."""

    def __init__(self, solvers: Sequence[str]) -> None:
        self.places = {solver: place for place, solver in enumerate(solvers)}

    def look(self, solver: str) -> tuple[str, str]:
        """A solver's colour and shape. When a colour is used again it gets another shape, so that a
        hundred solvers all look different.
        """
        if solver not in self.places:
            return GREY, "circle"
        turn, place = divmod(self.places[solver], len(LOOKS))
        return LOOKS[place][0], LOOKS[(place + turn) % len(LOOKS)][1]

    def trace(self, solver: str, mode: str, **more: Any) -> Chart:
        colour, symbol = self.look(solver)
        dash = "solid"
        if solver == VIRTUAL_BEST:
            dash = "dot"
        elif self.places.get(solver, 0) >= len(LOOKS):  # An earlier solver has the same colour.
            dash = "dash"
        return {
            "name": plain(solver),
            "mode": mode,
            "line": {"color": colour, "dash": dash},
            "marker": {"color": colour, "symbol": symbol, "size": 7},
            "showlegend": True,
            **more,
        }


def cut(solvers: Sequence[str]) -> str:
    """A sentence to append to a plot's note, if some of these solvers are not drawn."""
    return f" Only the best {MAX_DRAWN} solvers are drawn." if len(solvers) > MAX_DRAWN else ""


def plain(text: str, width: int = 24) -> str:
    """A label in up to four lines, escaped so that Plotly finds no tag in it.

    A very long label loses its middle and keeps its end, since the labels of one solver with
    different options differ only in their last words.
    """
    text, lines = one_line(text), [""]
    if len(text) > 3 * width:
        text = f"{text[:width]}…{text[1 - 2 * width :]}"
    for word in re.findall(rf"[^:,/ ]{{1,{width}}}[:,/ ]?|.", text):
        if len(lines[-1] + word) > width + 1:
            lines.append("")
        lines[-1] += word
    return "<br>".join(html.escape(line, quote=False) for line in lines)


def numbers(values: Iterable[Any]) -> list[Any]:
    """The values rounded to four digits. NaN becomes None, since JSON has no NaN."""
    return [None if math.isnan(value) else float(f"{value:.4g}") for value in values]


def error_bars(means: list[Any], lows: list[Any], highs: list[Any], colour: str) -> Chart:
    def lengths(ends: list[Any]) -> list[Any]:
        known = numbers(abs(end - mean) for mean, end in zip(means, ends, strict=True))
        # A missing length is "none", because Plotly would draw a null as an interval of no width.
        return ["none" if length is None else length for length in known]

    return {
        "array": lengths(highs),
        "arrayminus": lengths(lows),
        "color": colour,
        "thickness": 1.2,
        "width": 7,  # The caps are wider than the marker, so that even a short interval shows.
    }


def axis(title: str, **more: Any) -> Chart:
    look = {"gridcolor": LINE, "linecolor": LINE, "zeroline": False, "automargin": True}
    return {"title": {"text": title, "standoff": 8, "font": {"size": FONT_PX}}, **look, **more}


def whole_axis(title: str, low: float, high: float) -> Chart:
    """An axis from `low` to `high` that has ticks only at whole numbers."""
    # A range of up to 10 gets a step of 1. For a longer one, Plotly's own steps are whole numbers,
    # since there are at most 8 ticks. plots.js has the same rule.
    step = 1 if high - low <= 10 else None
    return axis(title, range=[low, high], tickformat=",d", dtick=step, nticks=8)


def log_axis(title: str, values: Iterable[Any], **more: Any) -> Chart:
    known = [value for value in values if value and value > 0] or [1.0]
    low, high = math.log10(min(known)) - 0.2, math.log10(max(known)) + 0.2
    # Plotly places the ticks, so that they follow a zoom. plots.js has the same rule for the step.
    step: int | str | None = None
    if high - low > 2.2:
        step = math.ceil((high - low) / 7)
    elif high - low > 0.9:
        step = "D2"  # Ticks at 1, 2 and 5 times each power of ten.
    ticks = {"dtick": step, "tickformat": "~s"}
    return axis(title, type="log", range=[low, high], **ticks | more)


def log_axis_from_one(title: str, values: Sequence[float]) -> Chart:
    """A logarithmic axis for counts or factors, which are at least 1."""
    if max(values, default=1) < 10:
        values = [1, 10]  # A shorter range would get ticks such as 0.8 and 1.5.
    return log_axis(title, values)


def time_axis(title: str, values: Iterable[Any]) -> Chart:
    # Plotly leaves the unit off the ticks between powers of ten, so we relabel "500m" as "500ms".
    between = [f"{n}{prefix}" for n in (2, 5, 20, 50, 200, 500) for prefix in ("n", "µ", "m", "")]
    aliases = {tick: f"{tick}s" for tick in between}
    return log_axis(title, values, ticksuffix="s", labelalias=aliases, hoverformat=".3~s")


def rows_axis(labels: list[str], least_px: int) -> tuple[Chart, int]:
    """An axis with a row for each label, and the height that the figure needs."""
    lines = max((label.count("<br>") + 1 for label in labels), default=1)
    places = {"tickvals": list(range(len(labels))), "range": [len(labels) - 0.5, -0.5]}
    rows = axis("", ticktext=labels, fixedrange=True, ticklabelstandoff=4, **places)
    return rows, 60 + len(labels) * max(least_px, lines * (FONT_PX + 4))


def chart(
    title: str,
    note: str,
    data: list[Chart],
    x: Chart,
    y: Chart,
    height: int = 340,
    legend: bool = True,
) -> Chart:
    names = [trace["name"] for trace in data if legend and trace.get("showlegend")]
    legend_lines = sum(name.count("<br>") + 1 for name in names) / 2.5
    layout = {
        "xaxis": x,
        "yaxis": y,
        "height": height + 20 * math.ceil(legend_lines),
        "font": {"family": "Helvetica, Arial, sans-serif", "size": FONT_PX, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 64, "r": 20, "t": 10, "b": 46},
        "showlegend": legend,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hoverlabel": {"namelength": -1},
    }
    return {"title": title, "note": note, "data": data, "layout": layout}
