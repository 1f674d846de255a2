"""Plotly figures for one set, as plain data. The page adds the theme."""

import html
import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from compare.analysis import curves
from compare.analysis.ranking import VIRTUAL_BEST
from compare.puzzles.entry import LEVELS
from compare.report.tables import rows_of, solves_each
from compare.text import duration, one_line, plural

Figure = dict[str, Any]

# The colour-blind-safe set of Okabe and Ito, less the two that vanish on white or black, and four
# of Paul Tol's. Dashes and symbols differ too, so colour is never the only sign.
COLOURS = "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #999933 #aa4499 #44aa99 #cc6677".split()  # noqa: SIM905
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star")
DASHES = ("solid", "dash", "dashdot")
GREY = "#8a8a8a"
MAX_GUESS_POINTS = 300  # for each solver; thousands of markers take a second to draw


def styles(solvers: Iterable[str]) -> dict[str, dict[str, str]]:
    found = {
        solver: {
            "name": plain(solver),
            "color": COLOURS[i % len(COLOURS)],
            "symbol": SYMBOLS[i % len(SYMBOLS)],
            "dash": DASHES[i // 6 % len(DASHES)],
        }
        for i, solver in enumerate(solvers)
    }
    return {VIRTUAL_BEST: {"name": VIRTUAL_BEST, "color": GREY, "dash": "dot"}} | found


def plain(text: str) -> str:
    """Plotly reads tags in any text, and has no room for a long one."""
    text = one_line(text)
    return html.escape(text if len(text) <= 34 else f"{text[:16]}…{text[-17:]}", quote=False)


def numbers(values: Iterable[Any]) -> list[float | None]:
    return [None if pd.isna(value) else float(f"{value:.4g}") for value in values]


def time_axis(title: str, values: Iterable[Any]) -> Figure:
    known = [value for value in values if value > 0] or [1.0]
    low, high = math.log10(min(known)), math.log10(max(known))
    steps = (1,) if high - low > 2 else (1, 2, 5) if high - low > 0.7 else (1, 1.5, 2, 3, 5, 7)
    ticks = [s * 10.0**e for e in range(math.floor(low) - 1, math.ceil(high) + 1) for s in steps]
    text = [duration(tick).replace(".00 ", " ").replace(".0 ", " ") for tick in ticks]
    axis = {"title": {"text": title}, "type": "log", "tickvals": ticks, "ticktext": text}
    return axis | {"range": [low - 0.2, high + 0.2]}


def axis(title: str, **more: Any) -> Figure:
    return {"title": {"text": title}, **more}


class Plots:
    def __init__(self, solves: pd.DataFrame, style: Mapping[str, Any], most_points: int) -> None:
        self.solves, self.style, self.most_points = solves, style, most_points
        self.trials = solves["trial"].nunique()
        self.covers = f"All {solves_each(solves['solver'].value_counts().tolist())}"
        thinned = f", thinned for drawing to at most {curves.MAX_STEPS} steps"
        self.steps = self.covers + (thinned if self.trials > curves.MAX_STEPS else "") + "."

    def figures(self) -> list[Figure]:
        made = [self.cactus(), self.profile(), self.distribution()]
        made += [self.breakdown("level", "level"), self.breakdown("clues", "clue count")]
        return [figure for figure in [*made, self.guesses(), self.orientation()] if figure["data"]]

    def sample(self, most: int) -> tuple[pd.DataFrame, str]:
        """The solves of at most so many trials, and a sentence on what they cover."""
        thinned = f"Thinned for drawing: a random {most:,} of {self.trials:,} solves."
        note = thinned if self.trials > most else f"{self.covers}."
        return curves.points(self.solves, most), note

    def trace(self, solver: Any, x: Any, y: Any, mode: str, hover: str, **more: Any) -> Figure:
        style = self.style[solver]
        return {
            "name": style["name"],
            "x": numbers(x),
            "y": numbers(y),
            "mode": "markers" if len(x) == 1 else mode,
            "line": {"color": style["color"], "dash": style["dash"], **more.pop("line", {})},
            "marker": {"color": style["color"], "symbol": style.get("symbol", "x"), "size": 6},
            "hovertemplate": hover,
            **more,
        }

    def cactus(self) -> Figure:
        table = curves.cactus(self.solves)
        data = [
            self.trace(solver, own["rank"], own["value"], "lines", "%{x:,} within %{y:.3~s}s")
            | {"x": own["rank"].tolist()}
            for solver, own in table.groupby("solver", sort=False)
        ]
        note = "Each solver's answers, quickest first. Lower and further right is better."
        x = axis("answers", range=[0, self.trials * 1.03], tickformat=",d")
        y = time_axis("time for each", table["value"])
        return _figure("Cactus", f"{note} {self.steps}", data, x, y)

    def profile(self) -> Figure:
        table, hover = curves.profile(self.solves), "%{y:.0%} within a factor of %{x:.3~r}"
        data = [
            self.trace(s, own["value"], own["share"], "lines", hover, line={"shape": "hv"})
            for s, own in table.groupby("solver")
        ]
        end = max(2.0, 1.5 * table["value"].max())
        for trace in data:  # so that every curve runs to the edge
            trace.update(x=[*trace["x"], end], y=[*trace["y"], trace["y"][-1]], mode="lines")
        note = "The share answered within a factor of the quickest solver. Higher is better."
        x = axis("factor", type="log", dtick=1 if end > 100 else "D2")
        y = axis("answered", tickformat=".0%", range=[0, 1.04])
        return _figure("Performance profile", f"{note} {self.steps}", data, x, y)

    def boxes(self, title: str, note: str, table: pd.DataFrame, x: Figure, of: str) -> Figure:
        keys = {"lowerfence": "least", "q1": "q1", "median": "median", "q3": "q3"}
        data, labels = [], []
        for place, row in enumerate(rows_of(table.sort_values("median").reset_index())):
            style = self.style[row["solver"]]
            box = {
                key: numbers([row[name]]) for key, name in (keys | {"upperfence": "most"}).items()
            }
            look = {"marker": {"color": style["color"]}, "orientation": "h", "width": 0.5}
            data.append(box | look | {"type": "box", "y": [place], "hoverinfo": "x"})
            labels.append(f"{style['name']} <br>{plural(row['count'], of)} ")
        y = {"tickvals": list(range(len(labels))), "ticktext": labels, "autorange": "reversed"}
        return _figure(title, note, data, x, y | {"showgrid": False, "zeroline": False})

    def distribution(self) -> Figure:
        table = curves.distribution(self.solves)
        x = time_axis("time", [*table["least"], *table["most"]]) | {"hoverformat": ".3~s"}
        note = "Least, quartiles and most. It covers each solver's answers only, not its failures."
        return self.boxes("Distribution", note, table, x, "answer")

    def orientation(self) -> Figure:
        if self.solves["shuffle"].max() < 2:
            return {"data": []}
        note = "A puzzle's slowest shuffle over its fastest, with a timeout at the limit. Near 1, "
        note += "the solver does not care how a puzzle is turned. Timing noise is part of it."
        x = axis("slowest / fastest", type="log", hoverformat=".3~r")
        return self.boxes("Orientation", note, curves.orientation(self.solves), x, "puzzle")

    def breakdown(self, column: str, name: str) -> Figure:
        table = curves.breakdown(self.solves, column)
        groups = sorted(set(table["group"]), key=lambda g: ([*LEVELS, g].index(g), g))
        x, places = axis(name), {group: group for group in groups}
        if column == "level":
            places = {group: place for place, group in enumerate(groups)}
            labels = [plain(group) or "(none)" for group in groups]
            x |= {"tickvals": list(places.values()), "ticktext": labels, "zeroline": False}
        data = []
        for solver, rows in table.groupby("solver"):
            own = rows.assign(x=rows["group"].map(places)).sort_values("x")
            mean, hover = own["geomean_s"], "%{y:.3~s}s, %{text}"
            trace = self.trace(solver, own["x"], mean, "lines+markers", hover)
            trace["text"] = [
                f"{r['answered']:.0%} of {r['puzzles']:,} answered" for r in rows_of(own)
            ]
            symbol = trace["marker"]["symbol"]
            symbols = [symbol if share == 1 else f"{symbol}-open" for share in own["answered"]]
            trace["marker"] |= {"symbol": symbols, "size": 9}
            bars = {
                "array": numbers(own["high_s"] - mean),
                "arrayminus": numbers(mean - own["low_s"]),
            }
            data.append(trace | {"error_y": bars | {"thickness": 1, "width": 3}})
        note = "Geometric mean with its 95% interval. An open mark is a lower bound, with failures "
        y = time_axis("time", [*table["geomean_s"], *table["low_s"], *table["high_s"]])
        return _figure(f"By {name}", f"{note}at the limit. {self.covers}.", data, x, y)

    def guesses(self) -> Figure:
        points, covers = self.sample(min(self.most_points, MAX_GUESS_POINTS))
        table = points[points["answered"]].dropna(subset="guesses")
        hover = "%{customdata:,} guesses, %{y:.3~s}s"
        data = [
            self.trace(s, own["guesses"] + 1, own["time_s"], "markers", hover, opacity=0.6)
            | {"customdata": own["guesses"].tolist()}
            for s, own in table.groupby("solver")
            if own["guesses"].any()
        ]
        note = "Answers of the solvers that count guesses; each counts in its own way."
        x, y = axis("guesses + 1", type="log"), time_axis("time", table["time_s"])
        return _figure("Guesses against time", f"{note} {covers}", data, x, y)

    def scatter(self, solvers: list[str]) -> Figure:
        """What the page needs to plot any two solvers against each other."""
        points, covers = self.sample(self.most_points)
        points = points.assign(time=points["time_s"].where(points["answered"]))
        table = points.pivot(index="trial", columns="solver", values=["time", "status"])
        firsts = points.drop_duplicates("trial").set_index("trial").loc[table.index]
        return {
            "note": covers,
            "puzzles": firsts["index"].tolist(),
            "solvers": [
                self.style[solver]
                | {"label": solver, "times": numbers(table["time", solver])}
                | {"failures": _failures(table["status", solver], table["time", solver])}
                for solver in solvers
                if ("time", solver) in table
            ],
        }


def _failures(statuses: Iterable[Any], times: Iterable[Any]) -> dict[int, str]:
    rows = enumerate(zip(statuses, times, strict=True))
    return {i: status for i, (status, time) in rows if pd.isna(time) and not pd.isna(status)}


def _figure(title: str, note: str, data: list[Figure], x: Figure, y: Figure) -> Figure:
    return {"title": title, "note": note, "data": data, "layout": {"xaxis": x, "yaxis": y}}
