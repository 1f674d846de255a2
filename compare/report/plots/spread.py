"""How each solver's times are spread, as curves and as boxes."""

from typing import Any

import pandas as pd

from compare.analysis import curves
from compare.analysis.ranking import VIRTUAL_BEST
from compare.analysis.solves import rows_of
from compare.report.figures import times
from compare.report.plots.overlaps import line_chart
from compare.report.plots.view import View
from compare.report.styles import (
    GREY,
    Chart,
    axis,
    chart,
    log_axis_from_one,
    numbers,
    plain,
    rows_axis,
    time_axis,
    whole_axis,
)
from compare.text import duration, plural


def cactus(view: View) -> Chart:
    lines = curves.cactus(view.group.trials)
    data = []
    for solver in [*view.group.solvers, VIRTUAL_BEST]:
        if solver not in lines:
            continue
        ranks, seconds = lines[solver]
        if len(ranks):
            curve = _curve(view, solver, ranks, seconds, "%{x:,} within %{y:.3~s}s")
            data.append(curve | {"x": ranks.tolist()})
    what = "proofs" if view.group.optimises else "answers"
    note = f"Each solver's {what}, quickest first. Lower and further right is better."
    x = whole_axis(what, 0, view.trials * 1.03)
    y = time_axis("time for each", [time for trace in data for time in trace["y"]])
    return line_chart("Cactus", f"{note} {view.steps}{_greyed(view)}", data, x, y)


def profile(view: View) -> Chart | None:
    if len(view.group.solvers) < 2:
        return None
    lines, data = curves.profile(view.group.trials), []
    end = max([10.0, *(1.5 * factors[-1] for factors, _ in lines.values() if len(factors))])
    for solver in view.group.solvers:
        factors, shares = lines[solver]
        if len(factors):  # A last point is added, so that every curve runs to the edge.
            hover = "%{y:.0%} within a factor of %{x:.3~r}"
            data.append(_curve(view, solver, [*factors, end], [*shares, shares[-1]], hover))
            data[-1]["line"]["shape"] = "hv"
    note = "The share answered within a factor of the quickest solver. Higher is better."
    x = log_axis_from_one("factor", [1, end])
    y = axis("answered", tickformat=".0%", range=[0, 1.04])
    return line_chart("Performance profile", f"{note} {view.steps}{_greyed(view)}", data, x, y)


def distribution(view: View) -> Chart:
    table = curves.distribution(view.leading_solves)
    solves = {row.solver: row.solves for row in view.group.ranking}
    data, y, height = _boxes(view, table, duration, "answer", solves)
    x = time_axis("time", [*table["least"], *table["most"]])
    note = "Least, quartiles and most of each solver's answers, in the order of the ranking."
    note += f" A count shows where the box leaves out failures.{view.cut}"
    figure = chart("Distribution", note, data, x, y, max(height, 340), legend=False)
    figure["layout"]["hovermode"] = "y"
    return figure


def orientation(view: View) -> Chart | None:
    if view.group.solves["shuffle"].max() < 2:
        return None
    table = curves.orientation(view.leading_solves)
    puzzles = {row.solver: row.puzzles for row in view.group.ranking}
    data, y, height = _boxes(view, table, times, "puzzle", puzzles)
    note = "A puzzle's slowest shuffle over its fastest, with a timeout at the limit. Near 1, "
    note += "the solver does not care how a puzzle is turned. Timing noise is part of it."
    x = log_axis_from_one("slowest / fastest", [1, *table["most"]])
    figure = chart("Orientation", note, data, x, y, max(height, 340), legend=False)
    figure["layout"]["hovermode"] = "y"
    return figure


def _curve(view: View, solver: str, x: Any, y: Any, hover: str) -> Chart:
    trace = view.styles.trace(solver, "lines+markers", hovertemplate=hover)
    trace["marker"]["maxdisplayed"] = 5
    # The virtual best gets no marks, which would cover those of the best solver.
    if solver == VIRTUAL_BEST:
        trace["mode"] = "lines"
    elif solver not in view.leading:
        trace |= {"line": {"color": GREY, "width": 0.5}, "showlegend": False}
        trace |= {"mode": "lines"} if len(x) > 1 else {"marker": {"color": GREY}}
    return trace | {"x": numbers(x), "y": numbers(y)}


def _greyed(view: View) -> str:
    if len(view.leading) == len(view.group.solvers):
        return ""
    return f" All but the best {len(view.leading)} solvers are grey."


def _boxes(
    view: View, table: pd.DataFrame, spell: Any, noun: str, wholes: dict[str, int]
) -> tuple[list[Chart], Chart, int]:
    """A box plot for each solver. `wholes` gives the solvers' order, and the number of values that
    each would have if it never failed.

    A box of fewer values shows its count, so that a few quick answers do not look the best.
    """
    table = table.loc[[solver for solver in wholes if solver in table.index]]
    keys = {"lowerfence": "least", "q1": "q1", "median": "median", "q3": "q3"}
    data, labels = [], []
    for place, row in enumerate(rows_of(table.reset_index())):
        trace = view.styles.trace(row["solver"], "markers")
        box = {k: numbers([row[name]]) for k, name in (keys | {"upperfence": "most"}).items()}
        box_look = {"type": "box", "orientation": "h", "width": 0.6, "hoverinfo": "skip"}
        data.append(box | box_look | {"y": [place], "marker": {"color": trace["line"]["color"]}})
        # A box would show five hover labels on top of each other, so we put one label on its
        # median.
        text = (
            f"{plural(row['count'], noun)}<br>median {spell(row['median'])}<br>"
            f"quartiles {spell(row['q1'])} to {spell(row['q3'])}<br>"
            f"range {spell(row['least'])} to {spell(row['most'])}<extra></extra>"
        )
        data.append(trace | {"x": box["median"], "y": [place], "hovertemplate": text})
        count, whole = row["count"], wholes[row["solver"]]
        label = plain(row["solver"])
        labels.append(f"{label} ({count:,} of {whole:,})" if count < whole else label)
    return data, *rows_axis(labels, 30)
