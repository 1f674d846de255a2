"""report.html: one file that needs no network."""

import json
from pathlib import Path
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from compare.analysis import pairs
from compare.analysis.curves import MAX_POINTS
from compare.analysis.study import Study
from compare.report import plots, tables
from compare.report.cases import notable_cases
from compare.report.verdict import verdict
from compare.text import duration, plural

PAGE = Path(__file__).with_name("page")
POINT_BUDGET = 40_000  # over all sets and solvers


def render_html(study: Study) -> str:
    rankings, style = tables.ranking_tables(study), plots.styles(study.solvers)
    most = max(50, min(MAX_POINTS, POINT_BUDGET // max(1, len(study.summary))))
    sets = []
    for ranking in rankings:
        made = plots.Plots(study.solves[study.solves["set"] == ranking.name], style, most)
        ranked = [line.solver for line in ranking.lines if line.rank]
        sets.append({"figures": made.figures(), "scatter": made.scatter(ranked)})
    cases = notable_cases(study) if len(study.solves) else []
    solvers = [{"label": label, "color": style[label]["color"]} for label in study.solvers]

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"duration": duration, "plural": plural, "times": tables.times}
    return environment.get_template("page.html").render(
        study=study,
        verdict=verdict(study),
        flawed=bool(study.summary["wrong"].sum() or len(study.disagreements)),
        what_ran=tables.what_ran(study),
        rankings=rankings,
        clear=(pairs.SMALLEST_CLEAR, pairs.SMALLEST_CLEAR_ACROSS_RUNS),
        wrong={line.solver for table in rankings for line in table.lines if line.wrong},
        duels={(d["set"], d["solver"], d["rival"]): d for d in tables.rows_of(study.head_to_head)},
        style=style,
        listed=len(cases),
        data=_script_safe({"sets": sets, "cases": cases, "solvers": solvers}),
        css=(PAGE / "page.css").read_text("utf-8"),
        scripts=[(PAGE / name).read_text("utf-8") for name in ("puzzles.js", "plots.js")],
        plotly=get_plotlyjs(),
    )


def _script_safe(data: Any) -> str:
    """JSON in which nothing can end the script element that holds it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
