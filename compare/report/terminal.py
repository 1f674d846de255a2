"""The ranking and the verdict, for a terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from compare.analysis.study import Study
from compare.regression.history import timeline_of
from compare.report import history, tables
from compare.report.cases import broken_parts
from compare.report.checks import aligned
from compare.report.figures import Figure
from compare.report.grids import draw_grid
from compare.report.sheets import Sheet, sheets
from compare.report.verdict import verdict
from compare.runs.record import problem_of_row
from compare.text import one_line, plural
from compare.verify.status import Status
from solvers import Puzzle

# The width that a terminal needs to show each of these columns. The other columns always fit.
NEEDS = {"against #1": 110, "mean": 110, "build": 110, "guesses": 125}
NEEDS |= {"geomean": 150, "p95": 150, "Borda": 150, "memory": 1000}
MAX_ROWS = 40  # A table that follows the ranking is cut after this many rows.
MAX_FAULTS = 20


def print_study(study: Study, console: Console) -> None:
    _print_rankings(study, console)
    _print_faults(study, console)
    console.print()
    timeline = timeline_of(study)
    if timeline is not None:
        console.print(Text(aligned(history.table(timeline)) + "\n"), soft_wrap=True)
    for sentence in verdict(study):
        _say(console, sentence)


def _say(console: Console, text: str, style: str = "") -> None:
    console.print(Text(one_line(text, 5000), style), soft_wrap=True)


def _print_rankings(study: Study, console: Console) -> None:
    rankings = tables.standings(study)
    all_headings: set[str] = set()
    for ranking in rankings:
        width = console.width
        if ranking.group.has_one_puzzle:
            # A ranking on one puzzle has fewer columns, which leaves room for more of the optional
            # ones.
            width += 40
        headings = [name for name in ranking.headings if NEEDS.get(name, 0) <= width]
        all_headings.update(headings)
        console.print()
        _say(console, f"{ranking.group.name}: {ranking.covers}", "bold")
        console.print(_table(ranking, headings))
        for note in ranking.notes:
            _say(console, note, "dim")
        for sheet in sheets(study, ranking.group, brief=True):
            _print_sheet(sheet, console)
    if len(rankings) > 1 and study.compares_pairs:
        console.print()
        _say(console, "Rank by set and kind", "bold")
        console.print(_overview(rankings))
    for sentence in tables.legend(rankings, all_headings):
        _say(console, sentence, "dim")


def _print_sheet(sheet: Sheet, console: Console) -> None:
    note = sheet.note
    if len(sheet.rows) > MAX_ROWS:
        note += " The report has the other rows."
    console.print()
    _say(console, sheet.title, "bold")
    console.print(_sheet(sheet))
    _say(console, note, "dim")


def _print_faults(study: Study, console: Console) -> None:
    faults = tables.first_faults(study)
    if faults:
        console.print()
    for row, text in faults[:MAX_FAULTS]:
        _say(console, text, "red")
        # Users reproduce a wrong answer by running its puzzle alone, so such a run prints the
        # answer.
        if len(study.puzzles) == 1 and row["status"] == Status.WRONG and row["answer"]:
            console.print(_answer(study, row), soft_wrap=True)
    if len(faults) > MAX_FAULTS:
        more = plural(len(faults) - MAX_FAULTS, "more such line")
        _say(console, f"The report has {more}.", "red")


def _plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)


def _overview(rankings: list[tables.Standings]) -> Table:
    """A row for each group, so that it fits however many there are."""
    table = _plain_table()
    table.add_column("ranked on", overflow="fold")
    table.add_column("best first", overflow="fold")
    for ranking in rankings:
        labels = [place.label for place in ranking.places if place.rank]
        order = ", ".join(labels[: tables.MAX_RIVALS])
        if len(labels) > tables.MAX_RIVALS:
            order += ", ..."
        table.add_row(Text(one_line(ranking.group.name)), Text(one_line(order, 5000)))
    return table


def _table(ranking: tables.Standings, headings: list[str]) -> Table:
    table = _plain_table()
    table.add_column("#", justify="right", no_wrap=True)
    table.add_column("solver", overflow="fold")
    table.add_column(ranking.group.verb, justify="right", no_wrap=True)
    table.add_column("failed", overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    for place in ranking.places:
        style = "" if place.rank else "dim"
        table.add_row(
            place.rank,
            Text(one_line(place.label)),
            place.answered,
            place.failures,
            *(place.figures[heading].text for heading in headings),
            style="red" if place.wrong else style,
        )
    return table


def _sheet(sheet: Sheet) -> Table:
    """A sheet as a table. The best cell is in brackets as well as bold, to show without
    colour too.
    """

    def text(cell: Figure) -> Text:
        main = Text(f"[{cell.text}]", "bold") if cell.best else Text(one_line(cell.text))
        return Text.assemble(main, (f" {one_line(cell.spread)}".rstrip(), "dim"))

    table = _plain_table()
    for heading in sheet.headings:
        table.add_column(Text(one_line(heading)), overflow="fold")
    for row in sheet.rows[:MAX_ROWS]:
        table.add_row(*map(text, row))
    return table


def _answer(study: Study, row: Any) -> Text:
    problem = problem_of_row(study.puzzles.loc[row["stated"]])
    if not isinstance(problem, Puzzle):
        return Text(one_line(row["answer"], 5000))
    try:
        grid = problem.read_answer(row["answer"])
    except ValueError:  # a stored answer may have been damaged
        return Text(one_line(row["answer"], 5000))
    marked = broken_parts(problem, row)["marked"]
    cells = [cell for cell in range(len(grid)) if problem.board.cell_name(cell) in marked]
    return draw_grid(problem, grid, cells)
