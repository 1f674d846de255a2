"""What went wrong in a run: each solver's first wrong answer and its first error."""

from typing import Any

from compare.analysis.solves import puzzle_name, rows_of
from compare.analysis.study import Study
from compare.report import formulations
from compare.report.cases import broken_parts
from compare.report.document import Block, Paragraph, SolveLink, Tone, Verbatim
from compare.report.grids import draw_grid
from compare.runs.record import problem_of_row
from compare.text import LONGEST_TEXT, one_line
from compare.verify.status import Status
from solvers import Puzzle


def blocks(study: Study) -> list[Block]:
    made: list[Block] = []
    for witness, text in formulations.mistakes(study)[: formulations.MAX_MISTAKES]:
        made.append(_fault(witness, text))
    for solve in _disputes(study):
        made.append(_fault(solve, f"The answers disagree on {puzzle_name(solve)}."))
    for solve in rows_of(study.first_faults):
        made.append(_fault(solve, _sentence(study, solve)))
        # Users reproduce a wrong answer by running its puzzle alone, so a run of one puzzle shows
        # the answer itself.
        if len(study.puzzles) == 1 and solve["status"] == Status.WRONG and solve["answer"]:
            made.append(_answer(study, solve))
    return made


def _disputes(study: Study) -> list[Any]:
    """A solve of each of the first few problems on which answers disagree, apart from those where
    a formulation is to blame.
    """
    mistaken = [witness["puzzle"] for witness, _ in formulations.mistakes(study)]
    disputed = study.disagreements[~study.disagreements["puzzle"].isin(mistaken)]
    return rows_of(disputed.drop_duplicates("puzzle").head(formulations.MAX_MISTAKES))


def _fault(solve: Any, text: str) -> Paragraph:
    return Paragraph(text, Tone.BAD, SolveLink(solve["trial"], solve["solver"]))


def _sentence(study: Study, solve: Any) -> str:
    solver, _ = study.solvers[solve["solver"]]
    if solver.failure:
        return f"{solve['solver']} would not load: {solver.failure}"
    what = "wrong answer" if solve["status"] == Status.WRONG else "error"
    text = f"{solve['solver']}, first {what}, on {puzzle_name(solve)}"
    return f"{text}: {solve['detail']}" if solve["detail"] else text


def _answer(study: Study, solve: Any) -> Block:
    """A wrong grid with its faults marked, or any other wrong answer as it was stored."""
    as_stored = Paragraph(one_line(solve["answer"], LONGEST_TEXT))
    problem = problem_of_row(study.puzzles.loc[solve["stated"]])
    if not isinstance(problem, Puzzle):
        return as_stored
    try:
        grid = problem.read_answer(solve["answer"])
    except ValueError:  # a stored answer may have been damaged
        return as_stored
    marked = broken_parts(problem, solve)["marked"]
    cells = [cell for cell in range(len(grid)) if problem.board.cell_name(cell) in marked]
    return Verbatim(draw_grid(problem, grid, cells).plain)
