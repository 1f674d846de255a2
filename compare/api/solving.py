"""Solving one problem: its solution, whether there is another, and the steps that lead to it."""

import contextlib
import io
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rich.text import Text

from compare.api.arguments import checking_arguments, with_keywords
from compare.engine.curves import trajectory_of
from compare.engine.environments import python_for
from compare.engine.lane import Lane, Setup
from compare.engine.reference import Search, own_solver, references_for
from compare.engine.rows import Improvement, Row
from compare.engine.settings import Settings
from compare.engine.specs import OneSolver, Spec, parse_specs
from compare.errors import BadInput
from compare.puzzles.choice import NOT_FOR_SOLVING, Selection
from compare.puzzles.deductions import Deductions, deductions
from compare.puzzles.selection import Source, narrowed, reader_for, sources
from compare.readers.entry import Entry
from compare.report import solution as words
from compare.text import warn
from compare.verify.originals import VerifiableOriginal
from compare.verify.rules import clash, objective_value
from compare.verify.status import Status
from solvers import Problem, Solution
from solvers.contract import Unsupported
from solvers.problems.board import MAX_SIZE
from solvers.problems.objective import Value, sign_of
from solvers.worker.wire import Point, Reply

DEFAULT_SOLVER = "cpsat"  # the solver for a problem that has no solver or reference of its own

OnImprovement = Callable[[Improvement], None]


@dataclass(frozen=True, repr=False)
class Solved:
    """What `solve` found. Printed, it is the output of `compare solve`."""

    problem: Problem
    # These are up to two verified solutions. For a problem with an objective there is only the best
    # one found, and with `hint` there are none.
    solutions: Sequence[Solution]
    unique: bool | None  # whether it has exactly one solution; None if that is not known
    verdict: str  # the last line of the output
    steps: list[str]  # the deduction steps, if `explain` or `hint` was given
    rows: Sequence[Row]  # the row of the solver that the user named, or of the one that optimised
    lines: Sequence[Text]  # the output
    improvements: Sequence[Improvement] = ()
    optimal: bool = False  # whether the solver proved optimality, and nothing refutes that

    @property
    def objective(self) -> Value | None:
        """The value of the best solution."""
        if not (self.problem.sense and self.solutions):
            return None
        return objective_value(self.problem, self.solutions[0])

    @property
    def answer(self) -> str:
        """The first solution as results.csv would have it, or ""."""
        return self.problem.answer_text(self.solutions[0]) if self.solutions else ""

    @property
    def correct(self) -> bool:
        """False only if the solver that was run gave a wrong answer."""
        return all(row.status != Status.WRONG for row in self.rows)

    @property
    def tested(self) -> bool:
        """False only if the solver that was run refused the problem or ended in an error."""
        return all(row.status not in (Status.UNSUPPORTED, Status.ERROR) for row in self.rows)

    def __str__(self) -> str:
        return "\n".join(line.plain for line in self.lines)

    def __repr__(self) -> str:
        return f"<Solved: {self.verdict}>"


@checking_arguments
@with_keywords(Selection, without=NOT_FOR_SOLVING)
def solve(
    puzzle: Any = None,
    *,
    solver: OneSolver | None = None,
    explain: bool = False,
    hint: bool = False,
    timeout: float = Settings.timeout,
    improved: OnImprovement | None = None,
    **flags: Any,
) -> Solved:
    """Solve one puzzle or model, as `compare solve` does.

    `puzzle` is a file's name, or anything that `run` takes as `puzzles`. Where it has an
    objective, `improved` is called with each better solution's time and value, as they come; the
    printed result then does not list them again.
    """
    if hint and explain:
        raise BadInput("give --hint or --explain, not both")
    specs = parse_specs([solver], warn) if solver else []
    settings = Settings(timeout=timeout)
    entry = one_entry(puzzle, flags)

    steps = None
    if hint or explain:
        steps = _deduce(entry, specs, timeout, hint)
        if hint:
            return _hint(entry.puzzle, steps)
    if entry.puzzle.sense:
        return _best_solution(entry, specs, settings, steps, improved)
    return _any_solution(entry, specs, settings, steps)


def one_entry(puzzle: Any, flags: dict[str, Any]) -> Entry:
    """The problem that an argument of `solve` or `why` names, or that their flags choose."""
    return _first_entry(_selection(puzzle, flags))


def _selection(puzzle: Any, flags: dict[str, Any]) -> Selection:
    named = [name for source in ("sets", "files", "models") for name in flags.get(source, ())]
    wanted = 1 if puzzle is None else 0
    if len(named) != wanted:
        raise BadInput("give one puzzle, or one --set, or one --file, or one --model")
    if isinstance(puzzle, os.PathLike) or (isinstance(puzzle, str) and _is_file(puzzle)):
        return Selection.whole(**flags | {"files": [os.fspath(puzzle)]})
    return Selection.whole(puzzles=puzzle, **flags)


def _is_file(text: str) -> bool:
    return text == "-" or os.path.exists(text)  # noqa: PTH110 (Path raises on a long name)


def _first_entry(selection: Selection) -> Entry:
    given = selection.puzzles
    if isinstance(given, str):  # The text may have any layout that a file may have.
        stream = io.BytesIO(given.encode(errors="replace"))
        entries = reader_for(selection, warn).read_stream(stream, "the argument")
        entries = narrowed(Source("the argument"), entries, selection)
    else:
        _, entries = next(sources(selection, warn))
    first = next(entries, None)
    if first is None:
        raise BadInput(
            f"{given!r:.90} is no puzzle (such as 81 cells in reading order), nor a file"
        )
    if next(entries, None):
        warn("there are several puzzles, and this is the first; --index N picks another")
    return first


def _deduce(entry: Entry, specs: list[Spec], timeout: float, hint: bool) -> Deductions:
    """Find the deduction steps that a person would take. The user can limit the size of their
    tuples with `--solver tuples:max_size=N`."""
    try:
        entry.puzzle.as_model()
    except Unsupported as refusal:
        raise BadInput(f"{entry.id} cannot be explained: {refusal}") from None
    options = next((spec.recipe.options for spec in specs if spec.name == "tuples"), {})
    return deductions(entry.puzzle, options.get("max_size", MAX_SIZE), timeout, hint)


def _hint(problem: Problem, steps: Deductions) -> Solved:
    return Solved(
        problem,
        solutions=(),
        unique=None,
        verdict=words.hint_text(steps),
        steps=_texts(steps)[:1],
        rows=(),
        lines=list(words.hint_lines(problem, steps)),
    )


def _any_solution(
    entry: Entry, specs: list[Spec], settings: Settings, steps: Deductions | None
) -> Solved:
    """Solve a problem without an objective, and find out whether it has a second solution."""
    problem = entry.puzzle
    rows, truth, reference = _search(entry, specs, settings)
    why_none = steps
    if not (truth.solutions or steps) and _has_model(problem):
        why_none = deductions(problem, MAX_SIZE, settings.timeout)
    verdict = words.how_many(problem, truth, reference, why_none)
    for row in rows:
        if row.status == Status.WRONG:
            verdict = f"{words.how_good(row)} {verdict}"

    unique = None
    if truth.all_of_them or len(truth.solutions) > 1:
        unique = len(truth.solutions) == 1
    lines = _step_lines(problem, steps)
    lines += words.solution_lines(problem, rows, truth)
    lines += words.pointer_to_why(rows, has_none=truth.all_of_them and not truth.solutions)
    lines.append(Text(verdict, "bold"))
    return Solved(problem, truth.solutions, unique, verdict, _texts(steps), rows, lines)


def _search(entry: Entry, specs: list[Spec], settings: Settings) -> tuple[list[Row], Search, str]:
    """Run the solvers in `specs`, and have a reference look for up to two solutions. Return the
    solvers' rows, the reference's search, and the reference's name."""
    problem = entry.puzzle
    for spec in specs:
        python_for(spec, warn)
    with contextlib.closing(Lane(Setup(specs, settings))) as lane:
        reference = (own_solver(problem) or references_for(problem) or [DEFAULT_SOLVER])[0]
        rows = lane.solve(entry)
        if clash(problem):
            return rows, Search((), True), "the rules"
        return rows, lane.reference.search(reference, [problem], 2)[0], reference


def _has_model(problem: Problem) -> bool:
    """Whether deductions can work on a problem. An original needs a small, trusted translation."""
    if isinstance(problem, VerifiableOriginal):
        return not (problem.is_large or problem.misreading) and problem.is_translatable()
    return True


def _best_solution(
    entry: Entry,
    specs: list[Spec],
    settings: Settings,
    steps: Deductions | None,
    improved: OnImprovement | None,
) -> Solved:
    """Solve a problem with an objective."""
    problem = entry.puzzle
    specs = specs or parse_specs(own_solver(problem) or [DEFAULT_SOLVER], warn)
    row = _optimise(entry, specs[0], settings, improved)
    improvements = [point for point in row.curve if point.objective is not None]
    verdict = words.how_good(row)

    lines = _step_lines(problem, steps)
    if not improved:  # With a callback, the caller has seen the improvements already.
        lines += map(words.improvement_line, improvements)
    lines += words.solution_lines(problem, [row], Search((), False))
    lines += words.pointer_to_why([row], has_none=row.status == Status.UNSOLVABLE)
    lines.append(Text(verdict, "bold"))
    return Solved(
        problem,
        solutions=[row.answer] if improvements else [],
        unique=None,
        verdict=verdict,
        steps=_texts(steps),
        rows=[row],
        lines=lines,
        improvements=improvements,
        optimal=row.status == Status.SOLVED,
    )


def _optimise(entry: Entry, spec: Spec, settings: Settings, improved: OnImprovement | None) -> Row:
    """Run the solver, and call `improved` with each better solution as soon as it is verified."""
    problem = entry.puzzle
    sign = sign_of(problem.sense)
    least_cost = math.inf  # the least cost that has been passed to `improved`

    def report(curve: Sequence[Improvement]) -> None:
        nonlocal least_cost
        for point in curve:
            if improved and point.objective is not None and sign * point.objective < least_cost:
                least_cost = sign * point.objective
                improved(point)

    def on_point(point: Point) -> None:
        if improved and point.time_s <= settings.timeout and can_verify_at_once():
            report(trajectory_of(problem, Reply("", 0, 0, points=(point,))).curve)

    def can_verify_at_once() -> bool:
        """Whether solutions can be verified as they come. Those of a translation, and those that
        need an external program, are verified at the end.
        """
        if not isinstance(problem, VerifiableOriginal):
            return True
        facts = lane.workers[spec.label].facts
        return bool(facts and problem.language in facts.languages and not problem.starts_a_program)

    python_for(spec, warn)
    with contextlib.closing(Lane(Setup([spec], settings))) as lane:
        lane.workers[spec.label].stream.listener = on_point
        (row,) = lane.solve(entry)
    report(row.curve)  # Some solutions arrive, or are verified, only at the end.
    return row


def _step_lines(problem: Problem, steps: Deductions | None) -> list[Text]:
    return list(words.deduction_lines(problem, steps)) if steps else []


def _texts(found: Deductions | None) -> list[str]:
    return [step.text for step in found.steps] if found else []
