"""One puzzle's solution, and the deductions that lead to it, for a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from compare.engine.reference import Search
from compare.engine.rows import Row
from compare.puzzles import rules
from compare.report.grids import draw_candidates, draw_grid
from compare.text import duration, one_line, plural
from solvers import Puzzle
from solvers.puzzle import MAX_SIZE, SYMBOLS, format_grid


def print_solution(
    puzzle: Puzzle, rows: Sequence[Row], truth: Search, reference: str, console: Console
) -> None:
    """The grid of each solver that was asked for, or else the reference's; then what is true."""
    grids = [row.answer for row in rows] or [truth.solutions[0] if truth.solutions else b""]
    for place, answer in enumerate(grids):
        grid = answer or puzzle.givens
        faults = rules.faults(puzzle, grid, blanks_allowed=True)
        console.print(draw_grid(puzzle, grid, {cell for fault in faults for cell in fault.cells}))
        if answer:
            console.print(Text(format_grid(answer)))
        for row in rows[place : place + 1]:
            counters = [f"{name} {count:,}" for name, count in (row.reply.counters or {}).items()]
            facts = ", ".join([f"{row.status} after {duration(row.reply.wall_s)}", *counters])
            console.print(Text(one_line(f"{row.solver}: {facts}. {row.detail}", 2000)))
    console.print(Text(_truth(puzzle, truth, reference), "bold"))


def _truth(puzzle: Puzzle, truth: Search, reference: str) -> str:
    if truth.failure:
        return one_line(f"How many solutions it has is not known ({truth.failure}).")
    if len(truth.solutions) == 1:
        return "The solution is unique."
    if truth.solutions:
        one, other = truth.solutions
        cell = next(cell for cell in range(len(one)) if one[cell] != other[cell])
        digits = f"{SYMBOLS[one[cell]]} or {SYMBOLS[other[cell]]}"
        return f"There is more than one solution: {puzzle.board.cell_name(cell)} can be {digits}."
    if clash := rules.clash(puzzle):
        return f"There is no solution: the givens clash, as {clash}."
    from compare.puzzles.deductions import deductions  # loads the compiler

    found = deductions(puzzle)
    if not found.contradiction:
        return (
            "There is no solution: no single or tuple shows it, but in an exhaustive search by "
            f"{reference} every guess ends in a contradiction."
        )
    before = len(found.steps) - 1
    lead = f"after {plural(before, 'deduction')} (--explain lists them), " if before else ""
    return f"There is no solution: {lead}{found.contradiction}."


def print_deductions(puzzle: Puzzle, console: Console, max_size: int = MAX_SIZE) -> None:
    from compare.puzzles.deductions import deductions

    found = deductions(puzzle, max_size)
    for number, step in enumerate(found.steps, 1):
        console.print(Text(f"{number:3}. {step}"))
    if found.stuck:
        console.print(Text("Stuck: no single or tuple is left. The remaining candidates:", "bold"))
        console.print(draw_candidates(puzzle.board, found.candidates))
    console.print()
