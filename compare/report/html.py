"""report.html, which is one file that needs no network, and what a notebook shows."""

import json
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2

from compare.analysis import findings, pairs
from compare.analysis.study import Study
from compare.regression.history import timeline_of
from compare.report import captions, cases, formulations, history, tables
from compare.report.figures import relative
from compare.report.plots import Figures, points
from compare.report.plots.styles import plain
from compare.report.sheets import sheets
from compare.report.verdict import conclusion, flawed, verdict
from compare.text import duration, plural
from solvers.compiled.cache import compiled_folder

PAGE = Path(__file__).with_name("page")
MAX_MISTAKES = 10


class _TemplateCache(jinja2.FileSystemBytecodeCache):
    """Keeps the compiled templates for the next process, if there is a place to write them."""

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=_TemplateCache(str(compiled_folder() / f"jinja{jinja2.__version__}")),
    )
    environment.filters |= {"duration": duration, "plural": plural, "relative": relative}
    return environment


def render_html(study: Study) -> str:
    rankings = tables.standings(study)
    figures = Figures(study, rankings)
    groups = [
        {"name": name, "figures": figures.by_group[name], "points": points.for_any_pair(view)}
        for name, view in zip(figures.by_group, figures.views, strict=True)
    ]
    plotted = [case for view in figures.views for case in points.plotted_cases(view)]
    plotted += [witness["case"] for witness, _ in formulations.mistakes(study)[:MAX_MISTAKES]]
    puzzles = cases.page_cases(study, plotted)
    solvers = [
        {"label": label, "name": plain(label, 48), "look": figures.styles.look(label)}
        | cases.solver_flags(study, label)
        for label in study.solvers
    ]
    data = {"leading": figures.leading, "groups": groups, "solvers": solvers, **puzzles}
    reasons = [reason.word for reason in findings.Notability]
    data |= {"reasons": reasons, "order": figures.best_first, "noun": study.noun}
    scripts = ("drawing.js", "puzzles.js", "plots.js")
    said = conclusion(study)
    timeline = timeline_of(study)
    page = _templates().get_template("page.html")
    return page.render(
        **_summary(study, rankings),
        verdict=said.sentences,
        what_ran=said.footnotes + captions.what_ran(study),
        flawed=flawed(study),
        sheets=sheets,
        passes=captions.passes,
        source_text=captions.source_text,
        optimises=any(group.optimises for group in study.ranked),
        commits=None if timeline is None else history.table(timeline),
        leading=figures.leading,
        overview=tables.rank_by_group(rankings),
        most_rivals=tables.MAX_RIVALS,
        clear=(pairs.SMALLEST_CLEAR, pairs.SMALLEST_CLEAR_ACROSS_RUNS),
        look=figures.styles.look,
        listed=len(puzzles["listed"]),
        data=_script_safe(data),
        css=(PAGE / "page.css").read_text("utf-8"),
        scripts={name: (PAGE / name).read_text("utf-8") for name in scripts},
        plotly=_plotly_js(),
    )


def render_for_notebook(study: Study) -> str:
    template = _templates().get_template("notebook.html")
    return template.render(verdict=verdict(study), **_summary(study, tables.standings(study)))


def _summary(study: Study, rankings: list[tables.Standings]) -> dict[str, Any]:
    headings = {heading for ranking in rankings for heading in ranking.headings}
    return {
        "study": study,
        "rankings": rankings,
        "legend": tables.legend(rankings, headings),
        "faults": formulations.mistakes(study)[:MAX_MISTAKES] + tables.first_faults(study),
    }


def _script_safe(data: Any) -> str:
    """JSON in which nothing can end the script element that holds it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _plotly_js() -> str:
    """The file that Plotly's `get_plotlyjs` reads, without the time it takes to import Plotly."""
    package = find_spec("plotly")
    assert package is not None and package.origin is not None
    return (
        Path(package.origin).with_name("package_data").joinpath("plotly.min.js").read_text("utf-8")
    )
