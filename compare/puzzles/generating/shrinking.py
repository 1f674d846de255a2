"""Shrinking: making a problem as small as it can be while a solver still fails on it."""

from collections.abc import Callable, Collection
from dataclasses import replace

from solvers import Model, Problem

# Something that can be removed from a problem, as its kind and its identity: ("given", 17).
Part = tuple[str, object]


def parts(problem: Problem) -> list[Part]:
    """The parts that can be removed from a problem. Those that simplify it most come first."""
    grid = problem.variant
    if grid:
        return [
            *(("given", cell) for cell, given in enumerate(grid.givens) if given),
            *(("cage", cage) for cage in grid.cages),
            *(("sign", pair) for pair in grid.less),
        ]
    model = problem.as_model()
    return [
        *(("constraint", text) for text in model.constraints),
        *(("variable", name) for name in model.variables),
        *(("value", (name, value)) for name in model.variables for value in model.variables[name]),
    ]


def without(problem: Problem, gone: Collection[Part]) -> Problem | None:
    """The problem without some parts. None if it is invalid, as with a variable that is missing."""
    grid = problem.variant
    if grid:
        return replace(
            grid,
            givens=bytes(0 if ("given", c) in gone else d for c, d in enumerate(grid.givens)),
            cages=tuple(cage for cage in grid.cages if ("cage", cage) not in gone),
            less=tuple(pair for pair in grid.less if ("sign", pair) not in gone),
        ).problem()
    model = problem.as_model()
    variables = {
        name: [value for value in domain if ("value", (name, value)) not in gone]
        for name, domain in model.variables.items()
        if ("variable", name) not in gone
    }
    constraints = [text for text in model.constraints if ("constraint", text) not in gone]
    try:
        return Model.from_json(
            model.as_json() | {"variables": variables, "constraints": constraints}
        )
    except ValueError:
        return None


def shrunk(problem: Problem, holds: Callable[[Problem], bool]) -> Problem:
    """A smaller problem of which `holds` is still true.

    It tries to remove all parts at once, then each half, each quarter and so on, and in the end one
    part at a time until no more can go.
    """
    chunk = len(parts(problem))
    while chunk:
        before = problem
        every = parts(problem)
        for start in range(0, len(every), chunk):
            smaller = without(problem, set(every[start : start + chunk]))
            if smaller and smaller != problem and holds(smaller):
                problem = smaller
        if chunk > 1 or problem == before:
            chunk //= 2
    return problem
