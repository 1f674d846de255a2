"""report.html, which is one file that needs no network, and what a notebook shows."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from compare.analysis import findings, pairs
from compare.analysis.study import Study
from compare.report import cases, plots, tables
from compare.report.styles import Chart, Styles, plain
from compare.report.verdict import footnotes, verdict
from compare.text import duration, plural

PAGE = Path(__file__).with_name("page")


class Figures:
    """All plots of a study: the one that leads the page, and those of each group."""

    def __init__(self, study: Study, rankings: list[tables.Standings]) -> None:
        self.best_first = list(tables.rank_by_group(rankings))
        self.styles = Styles(list(study.solvers), self.best_first)
        most = max(30, cases.room_for_cases(study) // max(1, len(rankings)))
        self.plots = [plots.Plots(study, group, self.styles, most) for group in study.ranked]
        self.by_group = {each.group.name: each.figures() for each in self.plots}
        self.leading: list[Chart] = []
        if len(rankings) > 1:
            self.leading.append(plots.by_group(study, self.styles))
        else:
            self.leading += [figures.pop(0) for figures in self.by_group.values() if figures]
        self.leading = [figure for figure in self.leading if figure["data"]]

    def by_name(self) -> dict[str, Chart]:
        named = {figure["title"]: figure for figure in self.leading}
        for name, figures in self.by_group.items():
            prefix = f"{name}: " * (len(self.by_group) > 1)
            named |= {prefix + figure["title"]: figure for figure in figures}
        return named


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"duration": duration, "plural": plural, "relative": tables.relative}
    return environment


def render_html(study: Study) -> str:
    rankings = tables.standings(study)
    figures = Figures(study, rankings)
    groups = [
        {"name": name, "figures": figures.by_group[name], "points": each.points()}
        for name, each in zip(figures.by_group, figures.plots, strict=True)
    ]
    plotted = [case for each in figures.plots for case in each.plotted_cases()]
    puzzles = cases.page_cases(study, plotted)
    solvers = [
        {"label": label, "name": plain(label, 48), "look": figures.styles.look(label)}
        | cases.solver_flags(study, label)
        for label in study.solvers
    ]
    data = {"leading": figures.leading, "groups": groups, "solvers": solvers, **puzzles}
    data |= {"reasons": findings.REASONS, "order": figures.best_first}
    scripts = ("drawing.js", "puzzles.js", "plots.js")
    page = _templates().get_template("page.html")
    return page.render(
        **_summary(study, rankings),
        what_ran=footnotes(study) + tables.what_ran(study),
        flawed=bool(len(study.first_faults) or not study.correct),
        leading=figures.leading,
        overview=tables.rank_by_group(rankings),
        most_rivals=tables.MAX_RIVALS,
        clear=(pairs.SMALLEST_CLEAR, pairs.SMALLEST_CLEAR_ACROSS_RUNS),
        look=figures.styles.look,
        listed=len(puzzles["listed"]),
        data=_script_safe(data),
        css=(PAGE / "page.css").read_text("utf-8"),
        scripts={name: (PAGE / name).read_text("utf-8") for name in scripts},
        plotly=get_plotlyjs(),
    )


def render_for_notebook(study: Study) -> str:
    template = _templates().get_template("notebook.html")
    return template.render(**_summary(study, tables.standings(study)))


def _summary(study: Study, rankings: list[tables.Standings]) -> dict[str, Any]:
    headings = {heading for ranking in rankings for heading in ranking.headings}
    return {
        "study": study,
        "verdict": verdict(study),
        "rankings": rankings,
        "legend": tables.legend(rankings, headings),
        "faults": tables.first_faults(study),
    }


def _script_safe(data: Any) -> str:
    """JSON in which nothing can end the script element that holds it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
