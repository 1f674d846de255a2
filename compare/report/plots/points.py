"""The plots with a point for each solve."""

from typing import Any

import numpy as np

from compare.analysis import curves, findings
from compare.analysis.solves import rows_of
from compare.report.cases import case_name
from compare.report.plots.view import View
from compare.report.styles import (
    GREY,
    Chart,
    chart,
    log_axis_from_one,
    numbers,
    plain,
    time_axis,
)

# The plot of guesses has at most this many points, for all solvers together. Thousands of markers
# would take a second to draw.
MAX_GUESS_POINTS = 600


def guesses(view: View) -> Chart:
    trials = view.group.trials
    data: list[Chart] = []
    guesses = np.where(trials.answered, trials.of("guesses"), np.nan)
    rows = [row for row in map(trials.solvers.index, view.leading) if (guesses[row] > 0).any()]
    for row in rows:
        own = np.flatnonzero(guesses[row] >= 0)
        most = MAX_GUESS_POINTS // max(3, len(rows))
        own = own[curves.sample([guesses[row, own], trials.time[row, own]], most)]
        hover = "%{customdata:,} guesses, %{y:.3~s}s"
        trace = view.styles.trace(trials.solvers[row], "markers", hovertemplate=hover)
        trace |= {"x": numbers(guesses[row, own] + 1), "y": numbers(trials.time[row, own])}
        data.append(trace | {"customdata": guesses[row, own].tolist(), "opacity": 0.75})
    note = "Answers of the solvers that count guesses; each counts in its own way."
    x = log_axis_from_one("guesses + 1", [value for trace in data for value in trace["x"]])
    drawn = sum(len(trace["x"]) for trace in data)
    note = f"{note} {view.sampled(drawn, int((guesses[rows] >= 0).sum()))}{view.cut}"
    y = time_axis("time", [value for trace in data for value in trace["y"]])
    return chart("Guesses against time", note, data, x, y)


def scatter(view: View) -> Chart | None:
    """A scatter plot of the first two solvers' times. The page can redraw it for any other two."""
    if len(view.group.solvers) < 2:
        return None
    trials, pair = view.group.trials, view.group.solvers[:2]
    rows = np.ix_(np.array([trials.solvers.index(solver) for solver in pair]), view.shown)
    answered, both = trials.answered[rows], trials.present[rows].all(axis=0)
    known = trials.time[rows][answered]
    least, edge = (known.min(), 3 * known.max()) if len(known) else (0.1, 1)
    x, y = np.where(answered, trials.time[rows], edge)
    failed = ~answered.all(axis=0)
    data = [
        view.styles.trace(solver, "markers", opacity=0.75, name=f"{plain(solver)} is quicker")
        | {"x": numbers(x[own]), "y": numbers(y[own])}
        for solver, own in ((pair[0], ~failed & (x <= y)), (pair[1], ~failed & (x > y)))
    ]
    crosses: Chart = {"x": numbers(x[failed & both]), "y": numbers(y[failed & both])}
    crosses |= {
        "name": f"{'no proof' if view.group.optimises else 'a failure'}, at the far edge",
        "showlegend": True,
        "mode": "markers",
    }
    data.append(crosses | {"marker": {"color": GREY, "symbol": "x", "size": 7}})
    # The diagonal extends far past both ends of the axes, so that it is there under any zoom.
    ends, line = [1e-10, 1e8], {"color": GREY, "width": 1}
    data.append({"x": ends, "y": ends, "mode": "lines", "line": line, "hoverinfo": "skip"})
    data[-1]["showlegend"] = False
    what = "times to a proof" if view.group.optimises else "times"
    note = f"On the diagonal the {what} are equal; above it, "
    note += "the solver across is the quicker. " + view.sampled(len(view.shown), view.trials)
    across, up = (time_axis(plain(solver, 48), [least, edge]) for solver in pair)
    return chart("One against another", note, data, across, up) | {"pair": True}


def plotted_trials(view: View) -> list[int]:
    """The trials of the scatter plot. A point is one repeat of a puzzle, and opens that repeat."""
    if len(view.group.solvers) < 2:
        return []
    solves = view.group.trials.solve[:, view.shown].max(axis=0)
    return [int(trial) for trial in view.group.solves["trial"].iloc[solves]]


def for_any_pair(view: View) -> dict[str, Any]:
    """What the page needs to plot any two solvers against each other."""
    trials, solves = view.group.trials, view.group.solves
    statuses, paused = solves["status"].array, findings.paused(solves).to_numpy()
    solvers = []
    for solver in view.group.solvers:
        row = trials.solvers.index(solver)
        at = trials.solve[row, view.shown]
        answered = trials.answered[row, view.shown]
        times = numbers(trials.time[row, view.shown])
        outcomes: list[float | str | None] = []  # a time, or else the status, or None if not run
        for position, is_answered, time, status in zip(
            at, answered, times, statuses.take(at).tolist(), strict=True
        ):
            if position < 0:
                outcomes.append(None)
            else:
                outcomes.append(time if is_answered else status)
        column = {
            "label": solver,
            "name": plain(solver, 48),
            "look": view.styles.look(solver),
            "times": outcomes,
            "paused": np.flatnonzero(paused[at]).tolist(),
        }
        solvers.append(column)
    puzzles = view.study.puzzles.loc[trials.case[view.shown]]
    columns = ["set", "index", "shuffle", "kind", "id", "formulation"]
    names = [plain(case_name(row), 48) for row in rows_of(puzzles[columns])]
    return {"trials": plotted_trials(view), "names": names, "solvers": solvers}
