"""One problem's solution, and the deductions that lead to it, for a terminal."""

from collections.abc import Iterator, Sequence
from functools import partial

from rich.text import Text

from compare.engine.reference import Search
from compare.engine.rows import Improvement, Row
from compare.puzzles.deductions import Candidates, Deductions, symbol
from compare.report.grids import draw_candidates, draw_grid, legend
from compare.text import duration, one_line, plural
from compare.verify import rules
from compare.verify.status import Status
from solvers import Model, Problem, Solution
from solvers.problems.board import format_grid

# At most this many undecided variables of a model are listed, and this many values of each.
MOST_LISTED = 30


def solution_lines(problem: Problem, rows: Sequence[Row], truth: Search) -> Iterator[Text]:
    """The answer of each solver that was asked for, or else the reference's."""
    if not rows:
        yield from _answer(problem, truth.solutions[0] if truth.solutions else b"")
    for row in rows:
        yield from _answer(problem, row.answer)
        counters = [f"{name} {count:,}" for name, count in (row.reply.counters or {}).items()]
        facts = ", ".join([f"{row.status} after {duration(row.reply.wall_s)}", *counters])
        yield Text(one_line(f"{row.solver}: {facts}. {row.detail}", 2000))


def _answer(problem: Problem, answer: Solution) -> Iterator[Text]:
    variant = problem.variant
    if variant:
        grid = answer or rules.givens(problem)
        faults = rules.faults(problem, grid, blanks_allowed=True)
        yield draw_grid(problem, grid, {cell for fault in faults for cell in fault.cells})
        notes = legend(variant)
        if notes:
            yield Text(notes)
    if not answer:
        return
    if isinstance(answer, bytes):
        yield Text(format_grid(answer))
    else:
        projected = set(problem.projection(range(len(answer))))
        shown = [value if place in projected else None for place, value in enumerate(answer)]
        yield Text(problem.answer_text(shown))


def how_many(problem: Problem, truth: Search, reference: str, found: Deductions | None) -> str:
    """What is known of the number of solutions. Where there is none, `found` may show why."""
    if len(truth.solutions) > 1:
        one, other = truth.solutions
        projected = problem.projection(range(len(one)))
        cell = next(cell for cell in projected if one[cell] != other[cell])
        name = problem.value_text(cell, one[cell])[0]
        values = [problem.value_text(cell, each[cell])[1] for each in (one, other)]
        grid = problem.variant
        if grid:
            values = [symbol(each[cell], grid.size) for each in (one, other)]
        return f"There is more than one solution: {name} can be {' or '.join(values)}."
    if truth.solutions:
        if truth.all_of_them:
            return "The solution is unique."
        return "Whether there is another solution is not known."
    clash = rules.clash(problem)
    if clash:
        lead = "the givens clash, as " if problem.clues else ""
        return f"There is no solution: {lead}{clash}."
    if found and found.end == "contradiction":
        before = len(found.steps) - 1
        lead = f"after {plural(before, 'step')} (--explain lists them), " if before else ""
        return f"There is no solution: {lead}{found.steps[-1].text}."
    if not truth.all_of_them:
        return one_line(f"How many solutions it has is not known ({truth.failure}).")
    logic = "no single or tuple shows it, but " if found and found.end == "stuck" else ""
    return (
        f"There is no solution: {logic}in an exhaustive search by {reference} every guess ends in "
        "a contradiction."
    )


def pointer_to_why(rows: Sequence[Row], has_none: bool) -> list[Text]:
    """A line that says what `compare why` could add, if it could add anything."""
    if any(row.status == Status.WRONG for row in rows):
        return [Text("`compare why` with the same arguments narrows the fault down.", "dim")]
    if has_none:
        return [Text("`compare why` with the same problem finds what conflicts.", "dim")]
    return []


def improvement_line(point: Improvement) -> Text:
    return Text(f"{duration(point.time_s):>9}  {point.objective}")


def how_good(row: Row) -> str:
    """What is known of the best value, from one solve."""
    values = [point.objective for point in row.curve if point.objective is not None]
    bounds = [point.bound for point in row.curve if point.bound is not None]
    doubt = ", which no other solver has confirmed" if row.fault else ""
    if row.status == Status.WRONG and row.fault:
        return f"The answer of {row.solver} is wrong ({row.fault.kind})."
    if row.status == Status.UNSOLVABLE:
        return f"There is no solution, by a proof of {row.solver}{doubt}."
    if not values:
        return "No solution was found, and whether there is one is not known."
    if row.status == Status.SOLVED:
        return f"The optimum is {values[-1]}, by a proof of {row.solver}{doubt}."
    bound = f" By its bound{doubt}, none is better than {bounds[-1]}." if bounds else ""
    return f"The best value found is {values[-1]}; it is not proved optimal.{bound}"


def deduction_lines(problem: Problem, found: Deductions) -> Iterator[Text]:
    """The lines that show the deduction steps. A step that uses a naked or hidden tuple is preceded
    by a grid of the candidates, unless the step before it used one too.
    """
    variant, drawn = problem.variant, False
    if variant:
        yield draw_grid(problem, variant.givens)
    for number, step in enumerate(found.steps, 1):
        if variant and step.before and not drawn:
            yield Text(f"No single is left. The candidates, with those of step {number} in ( ):")
            yield draw_candidates(variant, step.before, step.cells)
        drawn = bool(step.before)
        yield Text(f"{number:3}. {step.text}")
    if found.end == "stuck":
        yield Text("Stuck: no single or tuple is left. The remaining candidates:", "bold")
        yield from _candidates(problem, found.candidates)
    elif found.end == "unfinished":
        yield Text("The time is up; a longer --timeout gives more steps.", "bold")
    yield Text()


def hint_lines(problem: Problem, found: Deductions) -> Iterator[Text]:
    """The next step, with a drawing that gives nothing else away."""
    step = found.steps[0] if found.steps else None
    variant = problem.variant
    if step and variant and step.before:
        yield draw_candidates(variant, step.before, step.cells)
    elif found.end == "stuck" and not step:
        yield from _candidates(problem, found.candidates)
    elif variant:
        yield draw_grid(problem, variant.givens, step.cells if step else (), "({})", "bold yellow")
    notes = legend(variant) if variant else ""
    if notes:
        yield Text(notes)
    yield Text(hint_text(found), "bold")


def hint_text(found: Deductions) -> str:
    if found.end == "contradiction":
        return f"There is no solution: {found.steps[-1].text}."
    if found.steps:
        return f"Next, {found.steps[0].text}."
    return {
        "solved": "There is nothing left to fill.",
        "stuck": "No single or tuple gives a next step; it takes a guess, or deeper logic.",
        "unfinished": "No step was found in time; try a longer --timeout.",
    }[found.end]


def _candidates(problem: Problem, candidates: Candidates) -> Iterator[Text]:
    """The candidates that remain when the deductions are stuck."""
    variant = problem.variant
    if variant:
        yield draw_candidates(variant, candidates)
        if variant.cages or variant.less or variant.adjacent is not None:
            yield Text("These steps use a cage or a sign only once it has one open cell.")
        return
    # The candidates of any variables added after the model's own are left out.
    pairs = zip(problem.as_model().variables, candidates, strict=False)
    lines = [_values(problem.as_model(), name, left) for name, left in pairs if len(left) > 1]
    yield from map(Text, lines[:MOST_LISTED])
    if len(lines) > MOST_LISTED:
        yield Text(f"and {len(lines) - MOST_LISTED:,} more")


def _values(model: Model, variable: str, values: Sequence[int]) -> str:
    name, word = model.shown.name(variable), partial(model.shown.value, variable)
    if len(values) > MOST_LISTED:
        return f"{name}: {len(values):,} values from {word(values[0])} to {word(values[-1])}"
    return f"{name}: {' '.join(map(word, values))}"
