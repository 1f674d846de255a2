"""How solutions improve with time, for problems with an objective."""

from typing import Any

import numpy as np

from compare.analysis import quality
from compare.report.breakdowns import MAX_ROWS, middle, name_of
from compare.report.figures import GAP_TARGETS
from compare.report.plots.overlaps import line_chart
from compare.report.plots.view import View
from compare.report.styles import Chart, axis, numbers, time_axis, whole_axis
from compare.verify.fault import FaultKind
from compare.verify.status import FOUND
from solvers.problems.objective import Value

MAX_STEPS = 80  # the most steps that are drawn of one curve
# A bound is not drawn if its distance from the solver's final value is more than this many times
# that value. A first bound may be just the limit of an integer type, which would flatten all the
# curves.
FAR_OFF = 10
_OBJECTIVES = "Objective against time"


def mean_gap(view: View) -> Chart:
    drops = view.study.gap_drops
    limit = view.study.limit
    moments = drops["time_s"][drops["row"].isin(view.leading_solves.index)]
    times = np.geomspace(max(min([limit / 10, *moments]) / 2, 1e-7), limit, 2 * MAX_STEPS)
    data = []
    for solver in view.leading:
        gaps = quality.mean_gap(drops, view.group.by_solver[solver].index, times)
        trace = view.styles.trace(solver, "lines+markers", hovertemplate="%{y:.2%} at %{x}")
        trace["marker"]["maxdisplayed"] = 5
        trace["line"]["shape"] = "hv"
        data.append(trace | {"x": numbers(times), "y": numbers(gaps)})
    target = GAP_TARGETS[view.group.gap_to]
    note = f"How far a solver's value is from {target}, as a mean over the problems. "
    note += f"It is 100% without a solution. Lower and further left is better.{view.cut}"
    y = axis("mean primal gap", tickformat=".0%", range=[-0.03, 1.03])
    return line_chart("Mean gap against time", note, data, time_axis("time", times), y)


def objectives(view: View) -> list[Chart]:
    """A plot for each problem, of which the page shows one at a time."""
    paths = {name: quality.curves(view.study.improvements, name) for name in ("objective", "bound")}
    problems = list(view.leading_solves.groupby("puzzle"))
    note = "Solid steps are verified solutions, and dotted ones the solver's bound. A large mark "
    note += "is a proof, open if unconfirmed."
    if view.trials > len(problems):
        note += " Of repeats, the middle one is drawn."
    if len(problems) > MAX_ROWS:
        note += f" Only the first {MAX_ROWS} problems are here."
    note += view.cut
    charts = []
    for _, own in problems[:MAX_ROWS]:
        solves = {solver: middle(each) for solver, each in own.groupby("solver")}
        drawn = [solves[s] for s in view.leading if s in solves and solves[s].status in FOUND]
        data = [trace for solve in drawn for trace in _traces(view, solve, paths)]
        x = time_axis("time", [time for trace in data for time in trace["x"]])
        data += _known_value(own.iloc[0], [time for trace in data for time in trace["x"]])
        values = [value for trace in data for value in trace["y"]]
        y = _objective_axis(f"objective ({own['sense'].iloc[0]})", values)
        bounds = [paths["bound"].get(solve.name, []) for solve in drawn]
        remark = ""
        if any(_near(solve, path) != path for solve, path in zip(drawn, bounds, strict=True)):
            remark = f" Early bounds that are off by over {FAR_OFF} times the value are left out."
        name = name_of(view.study, own)
        figure = line_chart(f"{_OBJECTIVES}: {name}", note + remark, data, x, y)
        charts.append(figure | {"choice": name, "heading": _OBJECTIVES})
    return charts


def _known_value(solve: Any, times: list[float]) -> list[Chart]:
    """A level line at the published value that the gap is measured to, if there is one."""
    if solve.gap_to == quality.GapTo.REPORT or not times:
        return []
    line = {"color": "#888888", "width": 1, "dash": "dash"}
    points = {"x": [min(times), max(times)], "y": [solve.target] * 2}
    name = str(solve.gap_to)
    return [
        points
        | {"type": "scatter", "mode": "lines", "line": line, "name": name, "showlegend": True}
    ]


def _traces(view: View, solve: Any, paths: dict[str, dict[int, Any]]) -> list[Chart]:
    # The last value is drawn up to the end of the solve, or to the time limit if it proved nothing.
    end = solve.wall_s if solve.answered else view.study.limit

    def steps(points: list[tuple[float, Value]], mode: str, what: str) -> Chart:
        kept = np.unique(np.linspace(0, len(points) - 1, MAX_STEPS).astype(int))
        points = [*(points[i] for i in kept), (max(end, points[-1][0]), points[-1][1])]
        trace = view.styles.trace(solve.solver, mode, hovertemplate=what + " %{y:,} at %{x}")
        trace["line"] |= {"shape": "hv", "dash": "dot" if what == "bound" else "solid"}
        x, y = zip(*points, strict=True)
        return trace | {"x": numbers(x), "y": list(y), "legendgroup": trace["name"]}

    colour, _ = view.styles.look(solve.solver)
    path = quality.incumbent_curve(solve, paths["objective"].get(solve.name, []))
    values = steps(path, "lines+markers", "value")
    values["marker"]["size"] = [7] * (len(values["x"]) - 1) + [14 * int(solve.answered)]
    symbols = [values["marker"]["symbol"]] * len(values["x"])
    if solve.fault == FaultKind.UNCONFIRMED:
        symbols[-1] += "-open"
    values["marker"] |= {"symbol": symbols, "opacity": 1, "line": {"width": 1, "color": colour}}
    bounds = _near(solve, paths["bound"].get(solve.name, []))
    return [values, steps(bounds, "lines", "bound") | {"showlegend": False}] if bounds else [values]


def _near(solve: Any, bounds: quality.Curve) -> quality.Curve:
    """The bounds of a solve that are not FAR_OFF. Its last bound is always kept."""
    if not bounds:
        return []
    _, last = bounds[-1]
    reach = FAR_OFF * max(abs(solve.objective), abs(last), 1)
    return [(time, bound) for time, bound in bounds if abs(bound - solve.objective) <= reach]


def _objective_axis(title: str, values: list[Value]) -> Chart:
    """An axis that covers all these values and bounds."""
    # A browser cannot tell neighbouring integers apart beyond about 1e15.
    if not values or max(map(abs, values)) > 1e15:
        return axis(title, tickformat="~g")
    low, high = min(values), max(values)
    room = (high - low) / 12
    if all(value % 1 == 0 for value in values):
        room = max(1, room)
        return whole_axis(title, low - room, high + room)
    if quality.ties(low, high):
        room = abs(low) / 12 or 1
    return axis(title, tickformat=",.12~r", range=[low - room, high + room])
