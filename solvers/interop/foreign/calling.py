"""Reads the signature of a user's code, to find where the puzzle goes and what else it takes."""

import inspect
import re
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

from solvers.contract import SolverFault

Arguments = tuple[tuple[Any, ...], dict[str, Any]]

GRID_NAMES = ("board", "grid", "puzzle", "rows", "sudoku")
TEXTBOOK = re.compile(r"(var\w*|x) (dom\w*|d) (con\w*|c)", re.IGNORECASE)
SIGNATURES = (
    "These can be called: solve(grid), solve(problem) and solve(variables, domains, constraints), "
    "each perhaps with seed and counters"
)


class Callee:
    """A user's function, method or constructor, and how to call it.

    `options` holds those of the user's settings that the code has parameters for. `grid_parameter`
    is the parameter that gets the puzzle, or None if the code gets no puzzle.
    """

    def __init__(
        self, function: Callable[..., Any], settings: Mapping[str, str], method: bool = False
    ) -> None:
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):  # A compiled function may have no signature to inspect.
            parameters = [Parameter("grid", Parameter.POSITIONAL_ONLY)]
        if method and parameters and parameters[0].kind != Parameter.VAR_POSITIONAL:
            del parameters[0]
        self.is_textbook = bool(TEXTBOOK.fullmatch(" ".join(p.name for p in parameters[:3])))
        # Variables, domains and constraints together count as one argument, the problem.
        if self.is_textbook:
            del parameters[1:3]
        self.named = {p.name: p for p in parameters if p.kind != Parameter.VAR_KEYWORD}
        self.takes_any = len(self.named) < len(parameters)
        self.options = {
            key: _value(text, self.named.get(key))
            for key, text in settings.items()
            if key in self.named or self.takes_any
        }
        self.takes_seed = "seed" in list(self.named)[1:] and "seed" not in self.options
        filled = [*self.options, "counters"]
        if self.takes_seed:
            filled.append("seed")
        free = [p for name, p in self.named.items() if name not in filled]
        self.required = [
            p.name for p in free if p.default is p.empty and p.kind != p.VAR_POSITIONAL
        ]
        grid = _grid_parameter(free, self.required)
        self.grid_parameter = grid
        self.by_position = grid is not None and grid is parameters[0]
        self.needs_grid = grid is not None and grid.name in self.required

    def check(self, name: str) -> None:
        """Refuse code that has a required parameter for which there is no argument."""
        grid = self.grid_parameter.name if self.grid_parameter else ""
        missing = [key for key in self.required if key not in (grid, "problem")]
        if missing:
            raise SolverFault(
                f"{name} must take one argument, the puzzle, but it also needs "
                f"{', '.join(missing)}: give options, as in {name}:{missing[0]}=VALUE. "
                f"{SIGNATURES}"
            )

    def arguments(self, grid: Any, extras: Mapping[str, Any], seed: int | None) -> Arguments:
        """The arguments of one call. `extras` are passed only to code that names them."""
        keywords = self.options | {key: value for key, value in extras.items() if key in self.named}
        if self.takes_seed and (seed is not None or self.named["seed"].default is Parameter.empty):
            keywords["seed"] = seed or 0
        if self.is_textbook:
            return grid, keywords
        if self.grid_parameter is None:
            return (), keywords
        keywords.pop(self.grid_parameter.name, None)
        if self.by_position:
            return (grid,), keywords
        return (), keywords | {self.grid_parameter.name: grid}


def _grid_parameter(free: list[Parameter], required: list[str]) -> Parameter | None:
    """Choose which of the `free` parameters gets the grid. It is usually the first."""
    candidates = [p for p in free if p.kind != p.KEYWORD_ONLY]
    if candidates and candidates[0].name == "problem" and set(required) - {"problem"}:
        del candidates[0]  # as in solve(problem, grid)
    if not candidates:
        return None
    if candidates[0].name not in required:  # as in Sudoku(size=9, board=None)
        for parameter in candidates:
            if parameter.name in GRID_NAMES:
                return parameter
    return candidates[0]


def _value(text: str, parameter: Parameter | None) -> Any:
    """Read an option's text as a Python literal, unless it is not one or a str is expected."""
    import ast

    if parameter and (isinstance(parameter.default, str) or parameter.annotation in (str, "str")):
        return text
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError, TypeError):
        return text
