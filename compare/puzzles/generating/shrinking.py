"""Making a problem smaller, for as long as something still holds of it."""

from collections.abc import Callable, Collection
from dataclasses import replace

from solvers import Model, Problem

Part = tuple[str, object]  # what it is, and which one


def parts(problem: Problem) -> list[Part]:
    """All that can be taken away, the weightiest first."""
    if grid := problem.variant:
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
    """None if what is left is no problem, as when a constraint has lost its variable."""
    if grid := problem.variant:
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
    """Take away all its parts, then halves, and so on down to one at a time, until none can go."""
    chunk = len(parts(problem))
    while chunk:
        before, every = problem, parts(problem)
        for start in range(0, len(every), chunk):
            smaller = without(problem, set(every[start : start + chunk]))
            if smaller and smaller != problem and holds(smaller):
                problem = smaller
        chunk = 1 if chunk == 1 and problem != before else chunk // 2
    return problem
