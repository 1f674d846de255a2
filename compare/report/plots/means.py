"""Geometric means with their intervals: the ranking, and by kind, level, clues and size."""

import math
from collections import defaultdict
from typing import Any

import pandas as pd

from compare.analysis import curves
from compare.analysis.groups import Group
from compare.analysis.ranking import RankingRow
from compare.analysis.solves import rows_of
from compare.report import rankings
from compare.report.caveats import adapter_notes, note_sentences
from compare.report.names import Names
from compare.report.plots.overlaps import line_chart
from compare.report.plots.view import View
from compare.report.styles import (
    MAX_DRAWN,
    Chart,
    Styles,
    axis,
    chart,
    cut,
    error_bars,
    log_axis_from_one,
    numbers,
    plain,
    rows_axis,
    time_axis,
    whole_axis,
)
from compare.text import duration

_MEAN = "typical time (geometric mean)"
# A solver with no time gets this mark, whose NaNs leave a gap in the plotted line.
_NO_TIME = defaultdict[str, float](lambda: math.nan)
_OPEN_MARK = "An open mark means that the solver failed on some."
_MARKS = f"Answers and timeouts, with a 95% interval where there is enough for one. {_OPEN_MARK}"
_NO_MARK = "A solver has no mark if it was wrong, or if its time would hide its failures."


def by_group(groups: list[Group], styles: Styles, best_first: list[str]) -> Chart:
    """One plot with the rankings of all these groups."""
    traces = []
    for solver in best_first[:MAX_DRAWN]:
        marks = [_mark(g, solver) if _has_a_mark(g, solver) else _NO_TIME for g in groups]
        if any(mark is not _NO_TIME for mark in marks):
            traces.append(_marks(styles, solver, list(range(len(groups))), marks, "x"))
    _dodge(traces, "y", 0.6)
    times = [value for trace in traces for value in trace.pop("extent")]
    labels = [group.kind for group in groups]
    if len(set(labels)) < len(groups):
        labels = [group.name for group in groups]
    y, height = rows_axis(list(map(plain, labels)), 36)
    note = _note(groups) + cut(best_first)
    return chart("Ranking by kind", note, traces, time_axis(_MEAN, times), y, height)


def ranking(view: View) -> Chart:
    group = view.group
    notes = adapter_notes(group)
    names = Names(view.study)
    traces = []
    labels = []
    reasons = []
    for place, row in enumerate(group.ranking):
        labels.append(f"{row.rank}. {plain(names.short(row.solver))}")
        if row.solver in notes:
            labels[-1] += "*"
        if _has_a_mark(group, row.solver):
            traces.append(_marks(view.styles, row.solver, [place], [_mark(group, row.solver)], "x"))
        else:
            reasons.append(_in_place_of_a_mark(group, row, place))
    times = [value for trace in traces for value in trace.pop("extent")]
    y, height = rows_axis(labels, 30 if len(labels) <= 12 else 16)
    x = time_axis(_MEAN, times)
    # A long ranking needs scrolling, so its axis goes on top.
    x["side"] = "top" if len(labels) > 30 else "bottom"
    figure = chart("Ranking", _note([group]), traces, x, y, height, legend=False)
    figure["layout"]["annotations"] = reasons
    # The times stand in a column of their own on the right, where no mark can cover them.
    words = [_figures_beside(group, row) for row in group.ranking]
    figure["layout"]["yaxis2"] = y | {"ticktext": words, "overlaying": "y", "side": "right"}
    figure["layout"]["yaxis2"] |= {"showgrid": False, "automargin": True, "matches": "y"}
    if traces:  # Plotly draws an axis only if some trace uses it.
        figure["data"].append({"x": [], "y": [], "yaxis": "y2"})
    # The page has these footnotes below its overview, but a saved plot must take them along.
    starred = {names.short(solver): text for solver, text in notes.items()}
    return figure | {"footnotes": note_sentences(starred)}


def _has_a_mark(group: Group, solver: str) -> bool:
    return solver in group.timed and not group.is_flattered(solver)


def _note(groups: list[Group]) -> str:
    """The note under a plot of rankings. It explains only the kinds of mark that the plot has."""
    note = "Further left is quicker. A bar is a 95% interval."
    rows = [(row, _has_a_mark(group, row.solver)) for group in groups for row in group.ranking]
    if any(has_a_mark and row.answered < row.solves for row, has_a_mark in rows):
        note += f" {_OPEN_MARK}"
    if not all(has_a_mark for _, has_a_mark in rows):
        note += f" {_NO_MARK}"
    return note


def _in_place_of_a_mark(group: Group, row: RankingRow, place: int) -> Chart:
    """Words at the slow end of a solver's row, which say why it ranks where it does."""
    text = f"answered only {row.answered:,} of {row.solves:,}"
    if row.solver in group.wrong:
        text = "gave a wrong answer"
    at_the_right = {"xref": "paper", "x": 1, "xanchor": "right", "y": place}
    return {"text": text, "showarrow": False, "bgcolor": "white", **at_the_right}


def _figures_beside(group: Group, row: RankingRow) -> str:
    if not _has_a_mark(group, row.solver):
        return ""
    text = _typical(_mark(group, row.solver))
    if row.answered < row.solves:
        text += f" ({row.answered:,}/{row.solves:,})"
    return text


def breakdown(view: View, column: str, name: str) -> Chart | None:
    bins = curves.bins(view.leading_solves, column)
    if bins is None or (column == "clues" and view.group.kind == "model"):
        return None
    table = curves.breakdown(view.leading_solves, bins)
    if column == "level":
        levels = sorted(set(table["bin"]), key=rankings.level_order)
        table["bin"] = table["bin"].map(levels.index)
        labels = [plain(level) or "(none)" for level in levels]
        x = axis(name, tickvals=list(range(len(levels))), ticktext=labels)
    else:
        room = max(0.5, (bins.max() - bins.min()) / 25)
        x = whole_axis(name, float(bins.min() - room), float(bins.max() + room))
    return _means(view, f"By {name}", _MARKS, table, x, 0.4)


def families(view: View) -> list[Chart]:
    note = "Where lines cross, another solver becomes the quicker. An open mark reached the "
    note += "time limit. A size at which a solver ended otherwise has no mark."
    title = "Time to a proof" if view.group.optimises else "Time"
    charts = []
    for family, table in curves.families(view.group, view.study).items():
        rest = f" against size: {family}" if family else " against size"
        x = _size_axis(table["bin"])
        charts.append(_means(view, title + rest, note, table, x))
        if (table["guesses"] > 0).any():
            charts.append(_guesses(view, "Guesses" + rest, table.sort_values("bin"), x))
    return charts


def _guesses(view: View, title: str, table: pd.DataFrame, x: Chart) -> Chart:
    data = []
    for solver in view.leading:
        own = table[(table["solver"] == solver) & table["guesses"].notna()]
        if not own.empty:
            hover = "%{customdata:,} guesses"
            trace = view.styles.trace(solver, "lines+markers", hovertemplate=hover)
            trace |= {"x": own["bin"].tolist(), "y": numbers(own["guesses"] + 1)}
            data.append(trace | {"customdata": own["guesses"].round().tolist()})
    y = log_axis_from_one("guesses + 1", [value for trace in data for value in trace["y"]])
    note = "Each solver counts in its own way. A size that it did not always answer has no mark."
    return line_chart(title, note + view.cut, data, x, y)


def _means(
    view: View, title: str, note: str, table: pd.DataFrame, x: Chart, room: float = 0
) -> Chart:
    """A plot of mean times from a table made by `breakdown`, whose bins are positions along `x`."""
    rows, data = rows_of(table.sort_values("bin")), []
    for solver in view.leading:
        own = [row for row in rows if row["solver"] == solver]
        if own:
            trace = _marks(view.styles, solver, [row["bin"] for row in own], own, "y")
            data.append(trace | {"mode": "lines+markers"})
    _dodge(data, "x", room)
    y = time_axis(_MEAN, [value for trace in data for value in trace.pop("extent")])
    return line_chart(title, note + view.cut, data, x, y)


def _mark(group: Group, solver: str) -> dict[str, Any]:
    """A solver's figures in the form of a row of `curves.breakdown`."""
    row = group.row_of(solver)
    timed = group.timed[solver]
    return {
        "geomean_s": timed.geomean.value,
        "low_s": timed.geomean.low,
        "high_s": timed.geomean.high,
        "bound": bool(timed.at_limit),
        "answered": row.answered,
        "solves": row.solves,
    }


def _marks(styles: Styles, solver: str, places: list[Any], rows: list[Any], along: str) -> Chart:
    """A trace of one solver's geometric means with their intervals. `along` is the axis for time,
    "x" or "y".
    """
    means, lows, highs = ([row[key] for row in rows] for key in ("geomean_s", "low_s", "high_s"))
    trace = styles.trace(solver, "markers", hovertemplate="%{hovertext}")
    symbol = trace["marker"]["symbol"]
    symbols = [f"{symbol}-open" if row["answered"] < row["solves"] else symbol for row in rows]
    trace["marker"] |= {"symbol": symbols, "size": 9, "line": {"width": 0}}
    trace["line"]["width"] = 1
    return trace | {
        along: numbers(means),
        "y" if along == "x" else "x": places,
        f"error_{along}": error_bars(means, lows, highs, trace["line"]["color"]),
        "hovertext": [
            f"{_typical(r)}; {r['answered']:,} of {r['solves']:,} answered" for r in rows
        ],
        "extent": means + lows + highs,
    }


def _typical(mark: Any) -> str:
    time = duration(mark["geomean_s"])
    return f"≥ {time}" if mark["bound"] else time


def _dodge(traces: list[Chart], axis_name: str, room: float) -> None:
    """Move the solvers' marks apart a little, so that no interval hides another."""
    for place, trace in enumerate(traces):
        shift = room * ((place + 0.5) / len(traces) - 0.5)
        trace[axis_name] = [round(value + shift, 3) for value in trace[axis_name]]


def _size_axis(sizes: "pd.Series[Any]") -> Chart:
    values = sorted(set(sizes))
    ticks = {"tickvals": values[:: math.ceil(len(values) / 12) or 1]}
    spread = values and values[0] > 0 and values[-1] > 8 * values[0]
    return axis("size", type="log" if spread else "linear", **ticks)
