"""What the plots of one group share."""

from compare.analysis import curves
from compare.analysis.groups import Group
from compare.analysis.study import Study
from compare.report import rankings
from compare.report.styles import MAX_DRAWN, Styles, cut

MAX_POINTS = 800  # A scatter plot shows at most this many trials.


class View:
    """A group as its plots show it: its best solvers, a sample of its trials, and the notes that
    say what is left out.
    """

    def __init__(self, study: Study, group: Group, styles: Styles, most_points: int) -> None:
        self.study = study
        self.group = group
        self.styles = styles
        self.trials = len(group.trials.case)
        self.shown = curves.thinned(group.trials, min(MAX_POINTS, most_points))
        self.covers = f"It covers {rankings.solves_each(group)}"
        self.steps = f"{self.covers}."
        if self.trials > curves.MAX_STEPS:
            self.steps = f"{self.covers}, thinned for drawing to at most {curves.MAX_STEPS} steps."
        self.leading = group.solvers[:MAX_DRAWN]
        self.cut = cut(group.solvers)
        self.leading_solves = group.solves
        if self.leading != group.solvers:
            self.leading_solves = group.solves[group.solves["solver"].isin(self.leading)]

    def sampled(self, count: int, whole: int) -> str:
        if count == whole:
            return f"{self.covers}."
        return f"Thinned for drawing to {count:,} of {whole:,} solves, outliers included."
