"""Checking answers against the rules of any problem, by code that shares nothing with a solver.

A grid is checked against its own rules (`grid_rules`), even if the solvers had it as a model. Any
other model is checked against its constraints (`model_rules`). An original has its own verifier
(`originals`). Only this module chooses between the three.
"""

from collections.abc import Iterable, Sequence
from itertools import compress, product
from math import log
from typing import Any

from compare.verify import grid_rules, model_rules
from compare.verify.claims import filled_cells
from compare.verify.fault import Fault
from compare.verify.grid_rules import Layout, as_grid, stacked
from compare.verify.originals import Unverifiable, VerifiableOriginal
from solvers import Board, Model, Problem, Puzzle, Solution
from solvers.problems.objective import Value

CHUNK = 1024  # the number of grids that numpy checks at once
MODEL_CHUNK = 2_000_000  # Solutions of a model are checked in chunks of about this many values.
# Brute force is used if the number of assignments times the size of the model is below this.
BRUTE_FORCE_WORK = 2_000_000


def givens(problem: Problem) -> Solution:
    """What is known before any solving, as a partial solution."""
    return problem.known


def names(problem: Problem, cells: Iterable[int]) -> list[str]:
    """The names of the cells or variables at these positions."""
    every = problem.names
    return [every[cell] for cell in cells]


def _layout(board: Board) -> Layout:
    return Layout(board.box_rows, board.box_columns, board.rules, board.regions)


def faults(problem: Problem, solution: Solution, blanks_allowed: bool = False) -> list[Fault]:
    """All the faults of one answer. The answer must have an entry for each cell or variable."""
    if isinstance(problem, Puzzle):
        layout, grid = _layout(problem.board), as_grid(solution)
        return list(grid_rules.unit_faults(layout, problem.givens, grid, blanks_allowed))
    if problem.variant:
        return list(grid_rules.variant_faults(problem.variant, as_grid(solution), blanks_allowed))
    if not isinstance(problem, VerifiableOriginal):
        return list(model_rules.model_faults(problem.as_model(), solution, blanks_allowed))
    # An original's verifier takes only complete solutions, so a partial one is not checked.
    if blanks_allowed and problem.missing_value(solution):
        return []
    return list(filter(None, problem.faults_of([solution])))


def stored_faults(problem: Problem, solution: Solution) -> list[Fault]:
    """The faults of a stored answer that can be found without starting a program."""
    if isinstance(problem, VerifiableOriginal) and problem.starts_a_program:
        return []
    try:
        return faults(problem, solution, blanks_allowed=True)
    except Unverifiable:
        return []


def first_faults(problem: Problem, solutions: Sequence[Solution]) -> list[Fault | None]:
    """For each answer, the first thing that is wrong with it, if any."""
    valid = are_solutions([(problem, solution) for solution in solutions])
    return [
        None if is_valid else faults(problem, solution)[0]
        for solution, is_valid in zip(solutions, valid, strict=True)
    ]


def clash(problem: Problem) -> str:
    """Why the givens already break a rule, or "" if they do not."""
    found = faults(problem, givens(problem), blanks_allowed=True)
    return found[0].reason if found else ""


def is_solution(problem: Problem, solution: Solution) -> bool:
    return len(solution) == len(givens(problem)) and not faults(problem, solution)


def are_solutions(
    pairs: Sequence[tuple[Problem, Solution]], blanks_allowed: bool = False
) -> list[bool]:
    """For each pair of a problem and an answer, whether the answer has no faults.

    Answers on one board, or to one model, are checked together by numpy.
    """
    verdicts = [False] * len(pairs)
    groups: dict[str | int, list[int]] = {}  # places in `pairs`, by a board's key or a model's id
    for place, (problem, solution) in enumerate(pairs):
        if isinstance(problem, Puzzle):
            if len(solution) == len(problem.givens) and (blanks_allowed or 0 not in solution):
                groups.setdefault(problem.board.key, []).append(place)
        elif isinstance(problem, VerifiableOriginal):
            verdicts[place] = not faults(problem, solution, blanks_allowed)
        elif len(solution) == len(problem.names):
            groups.setdefault(id(problem), []).append(place)
    for places in groups.values():
        problem, solution = pairs[places[0]]
        step = CHUNK if isinstance(problem, Puzzle) else MODEL_CHUNK // len(solution)
        for start in range(0, len(places), step):
            chunk = places[start : start + step]
            found = _verdicts([pairs[place] for place in chunk], blanks_allowed)
            for place, verdict in zip(chunk, found, strict=True):
                verdicts[place] = verdict
    return verdicts


def _verdicts(pairs: list[tuple[Any, Solution]], blanks_allowed: bool) -> list[bool]:
    """Whether each answer is valid. All must be on the same board, or to the same model."""
    first, solutions = pairs[0][0], [solution for _, solution in pairs]
    if isinstance(first, Puzzle):
        return obey(first.board, solutions, [puzzle.givens for puzzle, _ in pairs])
    return _obey_model(first, solutions, blanks_allowed)


def objective_values(problem: Problem, solutions: Sequence[Solution]) -> list[Value]:
    """The objective value of each of these verified solutions."""
    if isinstance(problem, VerifiableOriginal):
        return problem.objective_values(solutions)
    return list(model_rules.objective_values(problem.as_model(), model_rules.stacked(solutions)))


def objective_value(problem: Problem, solution: Solution) -> Value:
    return objective_values(problem, [solution])[0]


def obey(board: Board, grids: Sequence[Any], givens: Sequence[Any]) -> list[bool]:
    """For each of many grids on one board, whether it keeps its givens and breaks no rule. Blanks
    are allowed.

    An item of `grids` or `givens` may also be several grids joined end to end.
    """
    digits, clues = stacked(grids, board.size), stacked(givens, board.size)
    good: list[bool] = grid_rules.obey_units(_layout(board), digits, clues).tolist()
    return good


def _obey_model(model: Model, solutions: Sequence[Solution], blanks_allowed: bool) -> list[bool]:
    if model.variant:
        digits = stacked([as_grid(solution) for solution in solutions], model.variant.size)
        good = grid_rules.obey_variant(model.variant, digits)
        if not blanks_allowed:
            good &= digits.all(axis=0)
    else:
        good = model_rules.obey_model(model, model_rules.stacked(solutions), blanks_allowed)
    verdicts: list[bool] = good.tolist()
    return verdicts


def is_tiny(model: Model) -> bool:
    """Whether `brute_force` is quicker than starting a solver."""
    assignments = sum(log(len(domain)) for domain in model.variables.values())
    return assignments + log(len(model.key) + len(model.variables)) < log(BRUTE_FORCE_WORK)


def brute_force(model: Model) -> tuple[Solution, ...]:
    """Find all solutions of a model by trying every assignment. Solutions that differ only in
    helpers count as one.
    """
    assignments = list(product(*model.variables.values()))
    solutions = list(compress(assignments, are_solutions([(model, a) for a in assignments])))
    if model.objective and solutions:
        # Of the solutions that share a projection, the last is kept. So they are sorted from worst
        # to best.
        valued = zip(objective_values(model, solutions), solutions, strict=True)
        solutions = [solution for _, solution in sorted(valued, reverse=model.sense == "minimize")]
    return tuple({model.projection(solution): solution for solution in solutions}.values())


def departures(problem: Problem, partial: Solution) -> list[Problem]:
    """Make problems that together have exactly those solutions of `problem` that disagree with a
    partial solution.
    """
    if isinstance(problem, Puzzle):
        candidates = problem.candidates()
        return [
            problem.with_given(cell, digit)
            for cell in filled_cells(partial)
            for digit in candidates[cell]
            if digit != partial[cell]
        ]
    pairs = zip(problem.names, partial, givens(problem), strict=True)
    others = [f"{name} != {value}" for name, value, given in pairs if value != given]
    return [problem.as_model().restricted(" or ".join(others) or "0")]
