"""Plotly figures, as plain data for the page and for `Run.figures`."""

from compare.analysis.groups import Group
from compare.analysis.study import Study
from compare.regression.judgement import Judgement, judge
from compare.report import cases, rankings
from compare.report.document import Gallery
from compare.report.plots import means, points, progress, spread
from compare.report.plots.verdicts import plots_of
from compare.report.plots.view import View
from compare.report.styles import Chart, Styles


class Plots:
    """All plots of a study: the one that leads the page, and those of each group."""

    def __init__(self, study: Study, judgement: Judgement | None = None) -> None:
        """Pass the `judgement` of a gate or a history if you have it, to save making it again."""
        self.best_first = rankings.best_first(study.rankings)
        self.styles = Styles(list(study.solvers))
        most = max(30, cases.room_for_cases(study) // max(1, len(study.rankings)))
        self.views = [View(study, group, self.styles, most) for group in study.rankings]
        self.by_group = {view.group.name: _of_group(view) for view in self.views}
        if study.versions:
            leading = plots_of(judgement or judge(study.versions))
        else:
            leading = self.take_leading(study.rankings)
        self.leading = [figure for figure in leading if figure["data"]]

    def take_leading(self, groups: list[Group]) -> list[Chart]:
        """Choose the plots for the top of the page, and remove them from `by_group`.

        If several groups are ranked by time, they share one plot. For every other group, its first
        plot is taken.
        """
        groups = [group for group in groups if not group.lacks_a_formulation]
        timed = [group for group in groups if not group.optimises and not group.has_formulations]
        pooled = timed if len(timed) > 1 else []
        leading = [means.by_group(pooled, self.styles, self.best_first)] if pooled else []
        for group in groups:
            if group not in pooled and self.by_group[group.name]:
                first = self.by_group[group.name].pop(0)
                leading.append(first | {"title": self.prefix(group.name) + first["title"]})
        return leading

    def gallery(self) -> Gallery:
        """The plots that do not lead the page."""
        groups = [
            {"name": name, "figures": self.by_group[name], "points": points.for_any_pair(view)}
            for name, view in zip(self.by_group, self.views, strict=True)
        ]
        return Gallery(groups)

    def plotted(self) -> list[int]:
        """The trials that a point of some plot opens."""
        return [trial for view in self.views for trial in points.plotted_trials(view)]

    def prefix(self, name: str) -> str:
        return f"{name}: " if len(self.by_group) > 1 else ""

    def by_name(self) -> dict[str, Chart]:
        named = {figure["title"]: figure for figure in self.leading}
        for name, figures in self.by_group.items():
            named |= {self.prefix(name) + figure["title"]: figure for figure in figures}
        return named


def _of_group(view: View) -> list[Chart]:
    """The plots of one group, with the most informative first."""
    made: list[Chart | None]
    if view.group.optimises:
        made = [progress.mean_gap(view), *progress.objectives(view), *means.families(view)]
        made += [spread.cactus(view), points.scatter(view)]
    else:
        made = [means.ranking(view)]
        families = means.families(view)
        made = [*families, *made] if view.group.has_formulations else [*made, *families]
        made += [
            spread.cactus(view),
            spread.profile(view),
            spread.distribution(view),
            points.scatter(view),
            means.breakdown(view, "level", rankings.level_noun(view.group)),
            means.breakdown(view, "clues", "clue count"),
            points.guesses(view),
            spread.orientation(view),
        ]
    return [figure for figure in made if figure and figure["data"]]
