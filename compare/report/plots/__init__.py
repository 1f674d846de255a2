"""Plotly figures, as plain data for the page and for `Run.figures`."""

from compare.analysis.study import Study
from compare.report import cases, tables
from compare.report.plots import means, points, spread
from compare.report.plots.styles import Chart, Styles
from compare.report.plots.timeline import by_commit
from compare.report.plots.view import View


class Figures:
    """All plots of a study: the one that leads the page, and those of each group."""

    def __init__(self, study: Study, rankings: list[tables.Standings]) -> None:
        self.best_first = list(tables.rank_by_group(rankings))
        self.styles = Styles(list(study.solvers))
        most = max(30, cases.room_for_cases(study) // max(1, len(rankings)))
        self.views = [View(study, group, self.styles, most) for group in study.ranked]
        self.by_group = {view.group.name: _of_group(view) for view in self.views}
        if study.timeline is not None:
            leading = [by_commit(study.timeline)]
        elif len(rankings) > 1:
            leading = [means.by_group(study, self.styles, self.best_first)]
        else:
            leading = [figures.pop(0) for figures in self.by_group.values() if figures]
        self.leading = [figure for figure in leading if figure["data"]]

    def by_name(self) -> dict[str, Chart]:
        named = {figure["title"]: figure for figure in self.leading}
        for name, figures in self.by_group.items():
            prefix = f"{name}: " * (len(self.by_group) > 1)
            named |= {prefix + figure["title"]: figure for figure in figures}
        return named


def _of_group(view: View) -> list[Chart]:
    made = [
        means.ranking(view),
        *means.families(view),
        spread.cactus(view),
        spread.profile(view),
        spread.distribution(view),
        points.scatter(view),
        means.breakdown(view, "level", "level"),
        means.breakdown(view, "clues", "clue count"),
        points.guesses(view),
        spread.orientation(view),
    ]
    return [figure for figure in made if figure and figure["data"]]
