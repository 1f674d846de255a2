"""The small table that comes with the verdict. It fits 80 columns."""

from compare.analysis.groups import Group
from compare.analysis.pairs import Certainty, Speedup
from compare.analysis.ranking import RankingRow, TimeStatistic
from compare.analysis.solves import rows_of
from compare.analysis.study import Study
from compare.report.breakdowns import objective_cell
from compare.report.document import Cell, Table, Tone, cells
from compare.report.figures import (
    NOTHING,
    duration_cell,
    gap_heading,
    percent_cell,
    speed_cell,
    time_cell,
)
from compare.report.names import Names
from compare.report.rankings import failures
from compare.report.speed import rival_of_the_first
from compare.text import plural

MAX_TABLES = 2  # With more kinds of problem than this, one table has a row for each kind.


def tables(study: Study, names: Names) -> list[Table]:
    groups = study.by_kind
    if len(groups) > MAX_TABLES:
        return [_by_kind(study, names)]
    return [_Summary(study, group, names).table(is_titled=len(groups) > 1) for group in groups]


class _Summary:
    """The table of one ranking, in which each solver is set against a baseline. That is the solver
    of --versus, or else the first.
    """

    def __init__(self, study: Study, group: Group, names: Names) -> None:
        self.group = group
        self.names = names
        self.best = group.ranking[0]
        self.baseline = self.best
        self.against = "against the best"
        if study.versus in group.solvers and study.versus not in group.wrong:
            self.baseline = group.row_of(study.versus)
            self.against = f"against {names.short(study.versus)}"
        # With an objective, the ranking goes by the time to a proof as long as there are proofs.
        self.is_timed_to_answers = not group.optimises or self.best.answered > 0

    def table(self, is_titled: bool) -> Table:
        group = self.group
        headings = [self.rivals, group.verb]
        if group.optimises:
            headings.append("value" if group.has_one_puzzle else gap_heading(group.gap_to))
        headings.append(self.time_heading)
        text_columns = [0]
        if len(group.ranking) > 1:
            text_columns.append(len(headings))
            headings.append(self.against)
        rows = [self.row(row)[: len(headings)] for row in group.ranking]
        title = group.name if is_titled else ""
        return Table(cells(*headings), rows, title, text_columns=text_columns, style="summary")

    @property
    def rivals(self) -> str:
        return "contender" if self.group.has_formulations else "solver"

    @property
    def time_heading(self) -> str:
        if not self.group.optimises:
            return "typical time"
        return "time to proof" if self.is_timed_to_answers else "time to best value"

    def row(self, row: RankingRow) -> list[Cell]:
        group = self.group
        tone = Tone.BAD if row.solver in group.wrong else Tone.PLAIN
        name = f"{row.rank}. {self.names.starred(group, row.solver)}"
        made = [Cell(name, "", tone, row.solver), Cell(f"{row.answered:,}/{row.solves:,}")]
        if group.optimises and group.has_one_puzzle:
            made.append(Cell(objective_cell(rows_of(group.by_solver[row.solver])).text))
        elif group.optimises:
            made.append(percent_cell(row.scores.gap))
        return [*made, self.time(row), self.comparison(row)]

    def time(self, row: RankingRow) -> Cell:
        """The cell with a solver's time. The time is left out where it would make a solver that did
        worse look like the winner.
        """
        if self.group.is_flattered(row.solver):
            return NOTHING
        if self.is_timed_to_answers:
            return time_cell(self.group.timed.get(row.solver), TimeStatistic.GEOMEAN)
        time = self.group.time_to_best_value(row.solver)
        return NOTHING if time is None else duration_cell(time)

    def speedup(self, row: RankingRow, other: RankingRow) -> Speedup:
        if self.is_timed_to_answers:
            return self.group.head_to_head.between(row.solver, other.solver)
        return self.group.head_to_head.to_the_same_value(row.solver, other.solver)

    def is_worse_beyond_a_ratio(self, row: RankingRow, other: RankingRow) -> bool:
        """Whether `row` did worse than `other` in a way that a ratio of times would hide. With an
        objective, that is so whenever its results are worse.
        """
        if self.group.optimises:
            return row.result_key() > other.result_key()
        return self.group.is_flattered(row.solver, other.solver)

    def comparison(self, row: RankingRow) -> Cell:
        if row.solver in self.group.wrong:
            return Cell("gave a wrong answer", tone=Tone.BAD)
        if row is self.baseline:
            return Cell("")
        if self.is_worse_beyond_a_ratio(row, self.baseline):
            return Cell(self.shortfall(row), tone=Tone.SLOWER)
        if self.is_worse_beyond_a_ratio(self.baseline, row):
            return Cell(self.advantage(row), tone=Tone.FASTER)
        return marked_speed(self.speedup(row, self.baseline))

    def shortfall(self, row: RankingRow) -> str:
        if not self.group.optimises:
            return ", ".join(failures(row.statuses))
        if row.answered_share < self.baseline.answered_share:
            return "fewer proofs" if row.answered else "no proof"
        return "worse values"

    def advantage(self, row: RankingRow) -> str:
        if row.answered_share <= self.baseline.answered_share:
            return "better values"
        return "more proofs" if self.group.optimises else "more answers"


def marked_speed(speedup: Speedup) -> Cell:
    """A cell with a speed ratio, whose main text says if the ratio is doubtful. The small print is
    not enough, since a terminal leaves it out.
    """
    cell = speed_cell(speedup)
    if not speedup.puzzles or speedup.certainty is Certainty.CLEAR:
        return cell
    if speedup.certainty is Certainty.TOO_FEW:
        return Cell(f"{cell.text} (too few)")
    return cell._replace(text=f"{cell.text} (unclear)")


def _by_kind(study: Study, names: Names) -> Table:
    """A row for each kind of problem, with the first solver and its closest rival."""
    rows = []
    for group in study.by_kind:
        summary = _Summary(study, group, names)
        size = plural(group.virtual_best.puzzles, group.noun)
        row = [Cell(group.kind, size), NOTHING, NOTHING, NOTHING, NOTHING]
        if group.trusted:
            first = group.trusted[0]
            row[1] = Cell(names.short(first.solver), solver=first.solver)
            row[2] = Cell(f"{first.answered:,}/{first.solves:,}")
            row[3] = NOTHING if group.optimises else summary.time(first)
        if len(group.trusted) > 1:
            summary.baseline = group.trusted[0]
            rival = rival_of_the_first(study, group)
            cell = summary.comparison(rival)
            row[4] = cell._replace(text=f"{names.short(rival.solver)}: {cell.text}")
        rows.append(row)
    headings = cells("kind", "first", "answered", "typical time", "its rival")
    return Table(headings, rows, text_columns=(0, 1, 4), style="summary")
