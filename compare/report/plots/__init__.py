"""Plotly figures, as plain data for the page and for `Run.figures`."""

from compare.analysis.groups import Group
from compare.analysis.solves import ONLY_IN
from compare.analysis.study import Study
from compare.regression.history import timeline_of
from compare.report import cases, tables
from compare.report.plots import means, points, progress, spread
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
        if (timeline := timeline_of(study)) is not None:
            leading = [by_commit(timeline)]
        else:
            leading = self.take_leading(study.ranked)
        self.leading = [figure for figure in leading if figure["data"]]

    def take_leading(self, groups: list[Group]) -> list[Chart]:
        """One plot for all the rankings by time, if there are several, and the others' first."""
        groups = [g for g in groups if not (g.formulated and ONLY_IN in g.name)]
        timed = [group for group in groups if not group.optimises and not group.formulated]
        pooled = timed if len(timed) > 1 else []
        leading = [means.by_group(pooled, self.styles, self.best_first)] if pooled else []
        for group in groups:
            if group not in pooled and self.by_group[group.name]:
                first = self.by_group[group.name].pop(0)
                leading.append(first | {"title": self.prefix(group.name) + first["title"]})
        return leading

    def prefix(self, name: str) -> str:
        return f"{name}: " * (len(self.by_group) > 1)

    def by_name(self) -> dict[str, Chart]:
        named = {figure["title"]: figure for figure in self.leading}
        for name, figures in self.by_group.items():
            named |= {self.prefix(name) + figure["title"]: figure for figure in figures}
        return named


def _of_group(view: View) -> list[Chart]:
    """The first is the one that says most."""
    made: list[Chart | None]
    if view.group.optimises:
        made = [progress.mean_gap(view), *progress.objectives(view), *means.families(view)]
        made += [spread.cactus(view), points.scatter(view)]
    else:
        made = [means.ranking(view)]
        families = means.families(view)
        made = [*families, *made] if view.group.formulated else [*made, *families]
        made += [
            spread.cactus(view),
            spread.profile(view),
            spread.distribution(view),
            points.scatter(view),
            means.breakdown(view, "level", "family" if view.group.noun == "problem" else "level"),
            means.breakdown(view, "clues", "clue count"),
            points.guesses(view),
            spread.orientation(view),
        ]
    return [figure for figure in made if figure and figure["data"]]
