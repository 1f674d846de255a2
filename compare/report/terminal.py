"""The ranking and the verdict, for a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from compare.analysis.study import Study
from compare.report import tables
from compare.report.verdict import verdict
from compare.text import one_line

NARROW = 110  # columns; a narrower terminal gets the main figures only


def print_study(study: Study, console: Console) -> None:
    headings = ["median", "mean", "p95", "worst", "PAR-2", "geomean", "Borda"]
    if console.width < NARROW:
        headings = ["median", "mean", "worst", "geomean"]
    rankings = tables.ranking_tables(study)
    for ranking in rankings:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        table.add_column("#", justify="right")
        table.add_column("solver", overflow="fold")
        table.add_column("answered", justify="right", no_wrap=True)
        table.add_column("failed", overflow="fold")
        for heading in headings:
            table.add_column(heading, justify="right", no_wrap=True)
        for line in ranking.lines:
            label = Text(one_line(line.solver) + (" (WRONG)" if line.wrong else ""))
            answered = f"{line.row['answered']:,}/{line.row['solves']:,}"
            figures = [line.cells[heading].text for heading in headings]
            style = "red" if line.wrong else "" if line.rank else "dim"
            table.add_row(
                line.rank, label, answered, tables.failures(line.row), *figures, style=style
            )
        console.print(Text(f"\n{one_line(ranking.name)}: {ranking.covers}", "bold"))
        console.print(table)
    if tables.has_bounds(rankings):
        console.print(Text(tables.BOUND_NOTE, "dim"), soft_wrap=True)
    console.print()
    for sentence in verdict(study):
        console.print(Text(one_line(sentence, 5000)), soft_wrap=True)
