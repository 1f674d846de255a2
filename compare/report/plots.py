"""Plotly figures, as plain data for the page and for `Run.figures`."""

import math
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis import curves, findings
from compare.analysis.groups import Group
from compare.analysis.ranking import VIRTUAL_BEST
from compare.analysis.study import Study
from compare.puzzles.entry import LEVELS
from compare.report import tables
from compare.report.styles import (
    GREY,
    Chart,
    Styles,
    axis,
    chart,
    error_bars,
    log_axis,
    numbers,
    plain,
    rows_axis,
    time_axis,
)
from compare.report.tables import rows_of
from compare.text import duration, plural

MAX_POINTS = 800  # trials in a scatter
MAX_GUESS_POINTS = 600  # of all solvers; thousands of markers take a second to draw
_MEAN = "time (geometric mean)"
_MARKS = (
    "Answers and timeouts, with a 95% interval where there are five puzzles or more. "
    "An open mark means that the solver failed on some."
)


def by_group(study: Study, styles: Styles) -> Chart:
    """All rankings in one picture."""
    groups, traces = study.ranked, []
    for solver in styles.leading(list(study.solvers)):
        places = [place for place, group in enumerate(groups) if solver in group.times]
        if marks := [_mark(groups[place], solver) for place in places]:
            traces.append(_marks(styles, solver, places, marks, "x") | {"mode": "lines+markers"})
    _dodge(traces, "y", 0.5)
    times = [value for trace in traces for value in trace.pop("extent")]
    y, height = rows_axis([plain(g.kind if g.name != g.set else g.name) for g in groups], 50)
    note = f"{_MARKS} Where lines cross, the order changes.{styles.cut}"
    return chart("Ranking by set and kind", note, traces, time_axis(_MEAN, times), y, height)


def _mark(group: Group, solver: str) -> dict[str, Any]:
    row, own = group.ranking[group.solvers.index(solver)], group.times[solver]
    return {
        "geomean_s": own["geomean_s"],
        "low_s": own["geomean_low_s"],
        "high_s": own["geomean_high_s"],
        "bound": bool(own["at_limit"]),
        "answered": row["answered"],
        "solves": row["solves"],
    }


def _marks(styles: Styles, solver: str, places: list[Any], rows: list[Any], along: str) -> Chart:
    """Geometric means with their intervals. Time runs `along` x or y."""
    means, lows, highs = ([row[key] for row in rows] for key in ("geomean_s", "low_s", "high_s"))
    trace = styles.trace(solver, "markers", hovertemplate="%{hovertext}")
    symbol = trace["marker"]["symbol"]
    symbols = [symbol + "-open" * bool(row["answered"] < row["solves"]) for row in rows]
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
    return "≥ " * bool(mark["bound"]) + duration(mark["geomean_s"])


def _dodge(traces: list[Chart], axis_name: str, room: float) -> None:
    """Move the solvers' marks apart a little, so that no interval hides another."""
    for place, trace in enumerate(traces):
        shift = room * ((place + 0.5) / len(traces) - 0.5)
        trace[axis_name] = [round(value + shift, 3) for value in trace[axis_name]]


class Plots:
    """The figures of one group."""

    def __init__(self, study: Study, group: Group, styles: Styles, most_points: int) -> None:
        self.study, self.group, self.styles = study, group, styles
        self.trials = len(group.trials.case)
        self.shown = curves.thinned(group.trials, min(MAX_POINTS, most_points))
        self.covers = f"All {tables.solves_each([row['solves'] for row in group.ranking])}"
        thinned = f", thinned for drawing to at most {curves.MAX_STEPS} steps"
        self.steps = self.covers + thinned * (self.trials > curves.MAX_STEPS) + "."
        self.leading = styles.leading(group.solvers)
        self.leading_solves = group.solves
        if self.leading != group.solvers:
            self.leading_solves = group.solves[group.solves["solver"].isin(self.leading)]

    def figures(self) -> list[Chart]:
        made = [
            self.ranking(),
            *self.families(),
            self.cactus(),
            self.profile(),
            self.distribution(),
        ]
        made += [self.scatter(), self.breakdown("level", "level")]
        made += [self.breakdown("clues", "clue count"), self.guesses(), self.orientation()]
        return [figure for figure in made if figure and figure["data"]]

    def sampled(self, count: int) -> str:
        if count == self.trials:
            return f"{self.covers}."
        return f"Thinned for drawing to {count:,} of {self.trials:,} solves, outliers included."

    def ranking(self) -> Chart:
        group, traces, labels = self.group, [], []
        notes = tables.adapter_notes(self.study, group)
        for place, row in enumerate(group.ranking):
            solver = row["solver"]
            flags = "*" * (solver in notes) + " (wrong)" * (solver in self.study.wrong)
            labels.append(f"{row['rank']}. {plain(solver)}{flags}")
            if solver in group.times:
                traces.append(_marks(self.styles, solver, [place], [_mark(group, solver)], "x"))
        times = [value for trace in traces for value in trace.pop("extent")]
        y, height = rows_axis(labels, 30 if len(labels) <= 12 else 16)
        figure = chart("Ranking", "", traces, time_axis(_MEAN, times), y, height, legend=False)
        # The figures stand in a column of their own on the right, where no mark can cover them.
        words = [
            (_typical(_mark(group, r["solver"])) if r["solver"] in group.times else "no time")
            + f" ({r['answered']:,}/{r['solves']:,})" * (r["answered"] < r["solves"])
            for r in group.ranking
        ]
        figure["layout"]["yaxis2"] = y | {"ticktext": words, "overlaying": "y", "side": "right"}
        figure["layout"]["yaxis2"] |= {"showgrid": False, "automargin": True, "matches": "y"}
        figure["data"] += [{"x": [], "y": [], "yaxis": "y2"}] * bool(traces)
        return figure | {"note": " ".join([_MARKS, *tables.note_sentences(notes)])}

    def curve(self, solver: str, x: Any, y: Any, hover: str) -> Chart:
        trace = self.styles.trace(solver, "lines+markers", hovertemplate=hover)
        trace["marker"]["maxdisplayed"] = 5
        if len(x) > 1 and solver not in self.leading:
            trace["mode"] = "lines"
        return trace | {"x": numbers(x), "y": numbers(y)}

    def cactus(self) -> Chart:
        lines = curves.cactus(self.group.trials)
        data = [
            self.curve(solver, ranks, times, "%{x:,} within %{y:.3~s}s") | {"x": ranks.tolist()}
            for solver in [*self.group.solvers, VIRTUAL_BEST]
            if solver in lines
            for ranks, times in [lines[solver]]
            if len(ranks)
        ]
        note = "Each solver's answers, quickest first. Lower and further right is better."
        x = axis("answers", range=[0, self.trials * 1.03], tickformat=",d")
        y = time_axis("time for each", [time for trace in data for time in trace["y"]])
        return chart("Cactus", f"{note} {self.steps}{self.styles.greyed}", data, x, y)

    def profile(self) -> Chart | None:
        if len(self.group.solvers) < 2:
            return None
        lines, data = curves.profile(self.group.trials), []
        end = max([2.0, *(1.5 * factors[-1] for factors, _ in lines.values() if len(factors))])
        for solver in self.group.solvers:
            factors, shares = lines[solver]
            if len(factors):  # every curve runs to the edge
                hover = "%{y:.0%} within a factor of %{x:.3~r}"
                data.append(self.curve(solver, [*factors, end], [*shares, shares[-1]], hover))
                data[-1]["line"]["shape"] = "hv"
        note = "The share answered within a factor of the quickest solver. Higher is better."
        x, y = log_axis("factor", [1, end]), axis("answered", tickformat=".0%", range=[0, 1.04])
        return chart("Performance profile", f"{note} {self.steps}{self.styles.greyed}", data, x, y)

    def boxes(self, table: pd.DataFrame, spell: Any, noun: str) -> tuple[list[Chart], Chart, int]:
        keys = {"lowerfence": "least", "q1": "q1", "median": "median", "q3": "q3"}
        data, labels = [], []
        for place, row in enumerate(rows_of(table.sort_values("median").reset_index())):
            trace = self.styles.trace(row["solver"], "markers")
            box = {k: numbers([row[name]]) for k, name in (keys | {"upperfence": "most"}).items()}
            box_look = {"type": "box", "orientation": "h", "width": 0.6, "hoverinfo": "skip"}
            data.append(
                box | box_look | {"y": [place], "marker": {"color": trace["line"]["color"]}}
            )
            # A box would show five labels at once, on top of each other; its median shows one.
            text = (
                f"{plural(row['count'], noun)}<br>median {spell(row['median'])}<br>"
                f"quartiles {spell(row['q1'])} to {spell(row['q3'])}<br>"
                f"range {spell(row['least'])} to {spell(row['most'])}<extra></extra>"
            )
            data.append(trace | {"x": box["median"], "y": [place], "hovertemplate": text})
            labels.append(plain(row["solver"]))
        return data, *rows_axis(labels, 30)

    def distribution(self) -> Chart:
        table = curves.distribution(self.leading_solves)
        data, y, height = self.boxes(table, duration, "answer")
        x = time_axis("time", [*table["least"], *table["most"]])
        note = f"Least, quartiles and most of each solver's answers.{self.styles.cut}"
        figure = chart("Distribution", note, data, x, y, max(height, 340), legend=False)
        figure["layout"]["hovermode"] = "y"
        return figure

    def orientation(self) -> Chart | None:
        if self.group.solves["shuffle"].max() < 2:
            return None
        table = curves.orientation(self.leading_solves)
        data, y, height = self.boxes(table, tables.times, "puzzle")
        note = "A puzzle's slowest shuffle over its fastest, with a timeout at the limit. Near 1, "
        note += "the solver does not care how a puzzle is turned. Timing noise is part of it."
        x = log_axis("slowest / fastest", [1, *table["most"]])
        figure = chart("Orientation", note, data, x, y, max(height, 340), legend=False)
        figure["layout"]["hovermode"] = "y"
        return figure

    def means(self, title: str, table: pd.DataFrame, x: Chart, room: float = 0) -> Chart:
        """From a `breakdown`, whose bins are places along `x`."""
        rows, data = rows_of(table.sort_values("bin")), []
        for solver in self.leading:
            if own := [row for row in rows if row["solver"] == solver]:
                trace = _marks(self.styles, solver, [row["bin"] for row in own], own, "y")
                data.append(trace | {"mode": "lines+markers"})
        _dodge(data, "x", room)
        y = time_axis(_MEAN, [value for trace in data for value in trace.pop("extent")])
        return chart(title, f"{_MARKS}{self.styles.cut}", data, x, y)

    def breakdown(self, column: str, name: str) -> Chart | None:
        bins = curves.bins(self.leading_solves, column)
        if bins is None or (column == "clues" and self.group.kind == "model"):
            return None
        table, x = curves.breakdown(self.leading_solves, bins), axis(name)
        if column == "level":
            levels = sorted(set(table["bin"]), key=lambda g: ([*LEVELS, g].index(g), g))
            table["bin"] = table["bin"].map(levels.index)
            labels = [plain(level) or "(none)" for level in levels]
            x |= {"tickvals": list(range(len(levels))), "ticktext": labels}
        return self.means(f"By {name}", table, x, 0.4)

    def families(self) -> list[Chart]:
        return [
            self.means(f"Time against size: {family}", table, _size_axis(table["bin"]))
            for family, table in curves.families(self.group, self.study.puzzles).items()
        ]

    def guesses(self) -> Chart:
        trials = self.group.trials
        data: list[Chart] = []
        counted = self.group.solves["guesses"].to_numpy(float, na_value=np.nan)
        guesses = np.where(trials.answered, counted[trials.solve], np.nan)
        rows = [row for row in map(trials.solvers.index, self.leading) if (guesses[row] > 0).any()]
        shown = curves.thinned(trials, MAX_GUESS_POINTS // max(3, len(rows)))
        for row in rows:
            own = shown[guesses[row, shown] >= 0]
            hover = "%{customdata:,} guesses, %{y:.3~s}s"
            trace = self.styles.trace(trials.solvers[row], "markers", hovertemplate=hover)
            trace |= {"x": numbers(guesses[row, own] + 1), "y": numbers(trials.time[row, own])}
            data.append(trace | {"customdata": guesses[row, own].tolist(), "opacity": 0.6})
        note = "Answers of the solvers that count guesses; each counts in its own way."
        x = log_axis("guesses + 1", [value for trace in data for value in trace["x"]])
        note = f"{note} {self.sampled(len(shown))}{self.styles.cut}"
        y = time_axis("time", [value for trace in data for value in trace["y"]])
        return chart("Guesses against time", note, data, x, y)

    def scatter(self) -> Chart | None:
        """The first two solvers against each other. The page can fill it with any other two."""
        if len(self.group.solvers) < 2:
            return None
        trials, pair = self.group.trials, self.group.solvers[:2]
        rows = np.ix_(np.array([trials.solvers.index(solver) for solver in pair]), self.shown)
        answered, both = trials.answered[rows], trials.present[rows].all(axis=0)
        known = trials.time[rows][answered]
        least, edge = (known.min(), 3 * known.max()) if len(known) else (0.1, 1)
        x, y = np.where(answered, trials.time[rows], edge)
        failed = ~answered.all(axis=0)
        data = [
            self.styles.trace(solver, "markers", opacity=0.7)
            | {"x": numbers(x[own]), "y": numbers(y[own])}
            for solver, own in ((pair[0], ~failed & (x <= y)), (pair[1], ~failed & (x > y)))
        ]
        crosses = {"x": numbers(x[failed & both]), "y": numbers(y[failed & both])}
        data.append(
            crosses | {"mode": "markers", "marker": {"color": GREY, "symbol": "x", "size": 7}}
        )
        # In the axes' own units, and far past both ends, so that it holds under any zoom.
        ends, line = [1e-10, 1e8], {"color": GREY, "width": 1}
        data.append({"x": ends, "y": ends, "mode": "lines", "line": line, "hoverinfo": "skip"})
        note = "On the diagonal the times are equal; above it, the solver across is the quicker. "
        note += f"A cross at the far edge is a failure. {self.sampled(len(self.shown))}"
        across, up = (time_axis(plain(solver, 48), [least, edge]) for solver in pair)
        return chart("One against another", note, data, across, up, legend=False) | {"pair": True}

    def plotted_cases(self) -> list[int]:
        return self.group.trials.case[self.shown].tolist() if len(self.group.solvers) > 1 else []

    def points(self) -> dict[str, Any]:
        """What the page needs to plot any two solvers against each other."""
        trials, solves = self.group.trials, self.group.solves
        statuses, paused = solves["status"].array, findings.paused(solves).to_numpy()
        columns = {}
        for solver in self.group.solvers:
            at = trials.solve[row := trials.solvers.index(solver), self.shown]
            answered, times = (
                trials.answered[row, self.shown],
                numbers(trials.time[row, self.shown]),
            )
            outcomes = zip(at, answered, times, statuses.take(at).tolist(), strict=True)
            columns[solver] = {
                "times": [
                    None if i < 0 else time if ok else word for i, ok, time, word in outcomes
                ],
                "paused": np.flatnonzero(paused[at]).tolist(),
            }
        return {"cases": self.plotted_cases(), "solvers": list(columns.items())}


def _size_axis(sizes: "pd.Series[Any]") -> Chart:
    values = sorted(set(sizes))
    ticks = {"tickvals": values[:: math.ceil(len(values) / 12) or 1]}
    spread = values and values[0] > 0 and values[-1] > 8 * values[0]
    return axis("size", type="log" if spread else "linear", **ticks)
