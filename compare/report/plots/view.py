"""What the plots of one group share."""

from compare.analysis import curves
from compare.analysis.groups import Group
from compare.analysis.study import Study
from compare.report import tables
from compare.report.plots.styles import MAX_DRAWN, Styles, cut

MAX_POINTS = 800  # trials in a scatter


class View:
    def __init__(self, study: Study, group: Group, styles: Styles, most_points: int) -> None:
        self.study, self.group, self.styles = study, group, styles
        self.trials = len(group.trials.case)
        self.shown = curves.thinned(group.trials, min(MAX_POINTS, most_points))
        self.covers = f"It covers {tables.solves_each([row['solves'] for row in group.ranking])}"
        thinned = f", thinned for drawing to at most {curves.MAX_STEPS} steps"
        self.steps = self.covers + thinned * (self.trials > curves.MAX_STEPS) + "."
        self.leading = group.solvers[:MAX_DRAWN]
        self.cut = cut(group.solvers)
        self.leading_solves = group.solves
        if self.leading != group.solvers:
            self.leading_solves = group.solves[group.solves["solver"].isin(self.leading)]

    def sampled(self, count: int, whole: int) -> str:
        if count == whole:
            return f"{self.covers}."
        return f"Thinned for drawing to {count:,} of {whole:,} solves, outliers included."
