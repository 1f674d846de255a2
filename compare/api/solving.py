"""Solving one problem: its solution, whether there is another, and the steps that lead to it."""

import contextlib
import io
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text

from compare.api.arguments import checking_arguments
from compare.api.listener import Names, as_list
from compare.engine.curves import course_of
from compare.engine.environments import python_for
from compare.engine.lane import Lane, Setup
from compare.engine.reference import Search, own_solver, references_for
from compare.engine.rows import Improvement, Row
from compare.engine.settings import Settings
from compare.engine.specs import Spec, parse_specs
from compare.errors import BadInput
from compare.puzzles.deductions import Deductions, deductions
from compare.puzzles.selection import Selection, Source, narrowed, parse_box, sources
from compare.readers import Reader
from compare.readers.entry import Entry
from compare.report import solution as words
from compare.text import warn
from compare.verify.originals import VerifiableOriginal
from compare.verify.rules import clash, objective_value
from solvers import Problem, Solution
from solvers.contract import Unsupported
from solvers.problems.board import MAX_SIZE
from solvers.problems.objective import Value, sign_of
from solvers.worker.wire import Point, Reply

OPTIMISER = "cpsat"  # where no solver is named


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
    # Where there is an objective, `solutions` holds the best that was found.
    improvements: Sequence[Improvement] = ()
    optimal: bool = False  # the solver has proved it, and nothing refutes that

    @property
    def objective(self) -> Value | None:
        """The value of the best solution."""
        is_valued = self.problem.sense and self.solutions
        return objective_value(self.problem, self.solutions[0]) if is_valued else None

    @property
    def answer(self) -> str:
        """The first solution as results.csv would have it, or ""."""
        return self.problem.answer_text(self.solutions[0]) if self.solutions else ""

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
    data: Names = (),
    models: Names = (),
    level: str | None = None,
    index: int | None = None,
    solver: str | None = None,
    explain: bool = False,
    hint: bool = False,
    timeout: float = Settings.timeout,
    box: str | None = None,
    rules: Sequence[str] = (),
    skip_bad: bool = False,
    improved: Callable[[Improvement], None] | None = None,
) -> Solved:
    """Solve one puzzle or model, as `compare solve` does.

    `puzzle` is a file's name, or anything that `run` takes as `puzzles`. Where it has an
    objective, `improved` is called with each better solution's time and value, as they come; the
    printed result then does not list them again.
    """
    if hint and explain:
        raise BadInput("give --hint or --explain, not both")
    specs, settings = parse_specs([solver], warn) if solver else [], Settings(timeout=timeout)
    sets, files, models = as_list(sets), as_list(files), as_list(models)
    if len(sets) + len(files) + len(models) + (puzzle is not None) != 1:
        raise BadInput("give one puzzle, or one --set, or one --file, or one --model")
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
            models=models,
            data=as_list(data),
        )
    )
    problem = entry.puzzle
    if hint or explain:
        try:
            problem.as_model()
        except Unsupported as refusal:
            raise BadInput(f"{entry.id} cannot be explained: {refusal}") from None
    options = next((spec.recipe.options for spec in specs if spec.name == "tuples"), {})
    max_size = options.get("max_size", MAX_SIZE)
    if hint:
        next_step = deductions(problem, max_size, timeout, hint=True)
        lines, steps = list(words.hint_lines(problem, next_step)), _texts(next_step)[:1]
        return Solved(problem, (), None, words.hint_text(next_step), steps, (), lines)

    shown = deductions(problem, max_size, timeout) if explain else None
    if problem.sense:
        specs = specs or parse_specs(own_solver(problem) or [OPTIMISER], warn)
        row = _optimise(entry, specs[0], settings, improved)
        found = [point for point in row.curve if point.objective is not None]
        verdict = words.how_good(row)
        lines = [
            *(words.deduction_lines(problem, shown) if shown else ()),
            *map(words.improvement_line, () if improved else found),
            *words.solution_lines(problem, [row], Search((), False)),
            Text(verdict, "bold"),
        ]
        best, optimal = [row.answer] * bool(found), row.status == "solved"
        return Solved(problem, best, None, verdict, _texts(shown), [row], lines, found, optimal)

    rows, truth, reference = _search(entry, specs, settings)
    why_none = shown
    if not (truth.solutions or shown) and _has_model(problem):
        why_none = deductions(problem, MAX_SIZE, timeout)
    verdict = words.how_many(problem, truth, reference, why_none)
    for row in rows:
        if row.status == "wrong":
            verdict = f"{words.how_good(row)} {verdict}"
    lines = [
        *(words.deduction_lines(problem, shown) if shown else ()),
        *words.solution_lines(problem, rows, truth),
        Text(verdict, "bold"),
    ]
    known = truth.all_of_them or len(truth.solutions) > 1
    unique = len(truth.solutions) == 1 if known else None
    return Solved(problem, truth.solutions, unique, verdict, _texts(shown), rows, lines)


def _has_model(problem: Problem) -> bool:
    if isinstance(problem, VerifiableOriginal):
        return not (problem.is_large or problem.misreading) and problem.is_translatable()
    return True


def _is_file(text: str) -> bool:
    return text == "-" or os.path.exists(text)  # noqa: PTH110 (Path raises on a long name)


def _first(selection: Selection) -> Entry:
    if isinstance(given := selection.puzzles, str):
        stream = io.BytesIO(given.encode(errors="replace"))
        reader = Reader(warn, parse_box(selection.box), selection.skip_bad, selection.rules)
        entries = reader.read_stream(stream, "the argument")
        if selection.level or selection.index:
            entries = narrowed(Source("the argument"), entries, selection)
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
        reference = (own_solver(entry.puzzle) or references_for(entry.puzzle) or [OPTIMISER])[0]
        rows = lane.solve(entry)
        if clash(entry.puzzle):
            return rows, Search((), True), "the rules"
        return rows, lane.reference.search(reference, [entry.puzzle], 2)[0], reference


def _optimise(
    entry: Entry, spec: Spec, settings: Settings, improved: Callable[[Improvement], None] | None
) -> Row:
    problem, sign = entry.puzzle, sign_of(entry.puzzle.sense)
    told = math.inf  # the least cost that has been passed on

    def tell(curve: Sequence[Improvement]) -> None:
        nonlocal told
        for point in curve:
            if improved and point.objective is not None and sign * point.objective < told:
                told = sign * point.objective
                improved(point)

    def hear(point: Point) -> None:
        if improved and point.time_s <= settings.timeout and is_checked_at_once():
            tell(course_of(problem, Reply("", 0, 0, points=(point,))).curve)

    def is_checked_at_once() -> bool:
        """Solutions of a translation, and those that a program must verify, wait for the end."""
        if not isinstance(problem, VerifiableOriginal):
            return True
        facts = lane.workers[spec.label].facts
        return bool(facts and problem.language in facts.languages and not problem.starts_a_program)

    python_for(spec, warn)
    with contextlib.closing(Lane(Setup([spec], settings))) as lane:
        lane.workers[spec.label].stream.listener = hear
        (row,) = lane.solve(entry)
    tell(row.curve)  # what was returned, or verified only at the end
    return row


def _texts(found: Deductions | None) -> list[str]:
    return [step.text for step in found.steps] if found else []
