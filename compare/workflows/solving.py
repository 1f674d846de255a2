"""Solving one problem: its solution, whether there is another, and the steps that lead to it."""

import contextlib
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from compare.engine.environments import python_for
from compare.engine.lane import Lane, Setup
from compare.engine.reference import Search, references_for
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import Spec, parse_specs
from compare.errors import BadInput
from compare.puzzles.deductions import Deductions, deductions
from compare.puzzles.entry import Entry
from compare.puzzles.readers import Reader
from compare.puzzles.rules import clash
from compare.puzzles.selection import Selection, parse_box, sources
from compare.report import solution as words
from compare.text import warn
from compare.workflows.arguments import checking_arguments
from compare.workflows.listener import Names, as_list
from solvers import Problem, Solution
from solvers.problems.board import MAX_SIZE


@dataclass(frozen=True, repr=False)
class Solved:
    """What `solve` found. Printed, it is the output of `compare solve`."""

    problem: Problem
    solutions: Sequence[Solution]  # up to two, verified; none are looked for with `hint`
    unique: bool | None  # has it exactly one? None if that is not known
    verdict: str  # the last line of the output
    steps: list[str]  # with `explain` or `hint`
    rows: Sequence[Row]  # of the solver that was asked for
    lines: Sequence[Text]

    @property
    def answer(self) -> str:
        """The first solution as results.csv would have it, or ""."""
        return self.problem.answer_text(self.solutions[0]) if self.solutions else ""  # type: ignore[arg-type]

    @property
    def correct(self) -> bool:
        """The solver that was asked for, if any, was not wrong."""
        return all(row.status != "wrong" for row in self.rows)

    def __str__(self) -> str:
        return "\n".join(line.plain for line in self.lines)

    def __repr__(self) -> str:
        return f"<Solved: {self.verdict}>"


@checking_arguments
def solve(
    puzzle: object = None,
    *,
    sets: Names = (),
    files: Names = (),
    level: str | None = None,
    index: int | None = None,
    solver: str | None = None,
    explain: bool = False,
    hint: bool = False,
    timeout: float = Settings.timeout,
    box: str | None = None,
    rules: Sequence[str] = (),
    skip_bad: bool = False,
) -> Solved:
    """Solve one puzzle or model, as `compare solve` does.

    `puzzle` is a file's name, or anything that `run` takes as `puzzles`.
    """
    if hint and explain:
        raise BadInput("give --hint or --explain, not both")
    specs, settings = parse_specs([solver], warn) if solver else [], Settings(timeout=timeout)
    sets, files = as_list(sets), as_list(files)
    if len(sets) + len(files) + (puzzle is not None) != 1:
        raise BadInput("give one puzzle, or one --set, or one --file")
    if isinstance(puzzle, os.PathLike) or (isinstance(puzzle, str) and _is_file(puzzle)):
        files, puzzle = [os.fspath(puzzle)], None
    entry = _first(
        Selection(
            sets,
            files,
            level,
            index,
            all=True,
            box=box,
            skip_bad=skip_bad,
            rules=rules,
            puzzles=puzzle,
        )
    )
    problem = entry.puzzle
    options = next((spec.recipe.options for spec in specs if spec.name == "tuples"), {})
    max_size = options.get("max_size", MAX_SIZE)
    if hint:
        next_step = deductions(problem, max_size, timeout, hint=True)
        lines, steps = list(words.hint_lines(problem, next_step)), _texts(next_step)[:1]
        return Solved(problem, (), None, words.hint_text(next_step), steps, (), lines)

    rows, truth, reference = _search(entry, specs, settings)
    shown = deductions(problem, max_size, timeout) if explain else None
    why_none = None if truth.solutions else shown or deductions(problem, MAX_SIZE, timeout)
    verdict = words.how_many(problem, truth, reference, why_none)
    lines = [
        *(words.deduction_lines(problem, shown) if shown else ()),
        *words.solution_lines(problem, rows, truth),
        Text(verdict, "bold"),
    ]
    known = truth.all_of_them or len(truth.solutions) > 1
    unique = len(truth.solutions) == 1 if known else None
    return Solved(problem, truth.solutions, unique, verdict, _texts(shown), rows, lines)


def _is_file(text: str) -> bool:
    return text == "-" or os.path.exists(text)  # noqa: PTH110 (Path raises on a long name)


def _first(selection: Selection) -> Entry:
    if isinstance(given := selection.puzzles, str):
        stream = io.BytesIO(given.encode(errors="replace"))
        reader = Reader(warn, parse_box(selection.box), rules=selection.rules)
        entries = reader.read_stream(stream, "the argument")
    else:
        _, entries = next(sources(selection, warn))
    if (first := next(entries, None)) is None:
        raise BadInput(
            f"{given!r:.90} is no puzzle (such as 81 cells in reading order), nor a file"
        )
    if next(entries, None):
        warn("there are several puzzles, and this is the first; --index N picks another")
    return first


def _search(entry: Entry, specs: list[Spec], settings: Settings) -> tuple[list[Row], Search, str]:
    """The rows of the solvers asked for, up to two solutions from a reference, and its name."""
    for spec in specs:
        python_for(spec, warn)
    with contextlib.closing(Lane(Setup(specs, settings))) as lane:
        reference, rows = references_for(entry.puzzle)[0], lane.solve(entry)
        if clash(entry.puzzle):
            return rows, Search((), True), "the rules"
        return rows, lane.reference.search(reference, [entry.puzzle], 2)[0], reference


def _texts(found: Deductions | None) -> list[str]:
    return [step.text for step in found.steps] if found else []
