"""Reading a signature: where the puzzle goes, and which keywords a user's code takes."""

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
    """A function, a method or a constructor, with the user's options for it."""

    def __init__(
        self, function: Callable[..., Any], settings: Mapping[str, str], method: bool = False
    ) -> None:
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):  # compiled code may not say
            parameters = [Parameter("grid", Parameter.POSITIONAL_ONLY)]
        if method and parameters and parameters[0].kind != Parameter.VAR_POSITIONAL:
            del parameters[0]
        self.is_textbook = bool(TEXTBOOK.fullmatch(" ".join(p.name for p in parameters[:3])))
        if self.is_textbook:  # those three are one argument, the problem
            del parameters[1:3]
        self.named = {p.name: p for p in parameters if p.kind != Parameter.VAR_KEYWORD}
        self.takes_any = len(self.named) < len(parameters)
        self.options = {
            key: _value(text, self.named.get(key))
            for key, text in settings.items()
            if key in self.named or self.takes_any
        }
        self.takes_seed = "seed" in list(self.named)[1:] and "seed" not in self.options
        filled = (*self.options, "counters", *["seed"] * self.takes_seed)
        free = [p for name, p in self.named.items() if name not in filled]
        self.required = [
            p.name for p in free if p.default is p.empty and p.kind != p.VAR_POSITIONAL
        ]
        free = [p for p in free if p.kind != p.KEYWORD_ONLY]
        # The grid goes to the first free parameter. `problem` is that only if it stands alone.
        if free and free[0].name == "problem" and set(self.required) - {"problem"}:
            del free[0]
        if free and free[0].name not in self.required:  # as in Sudoku(size=9, board=None)
            free.sort(key=lambda parameter: parameter.name not in GRID_NAMES)
        self.slot = free[0] if free else None
        self.by_position = self.slot is not None and self.slot is parameters[0]
        self.needs_grid = self.slot is not None and self.slot.name in self.required

    def check(self, name: str) -> None:
        grid = self.slot.name if self.slot else ""
        if missing := [key for key in self.required if key not in (grid, "problem")]:
            raise SolverFault(
                f"{name} must take one argument, the puzzle, but it also needs "
                f"{', '.join(missing)}: give options, as in {name}:{missing[0]}=VALUE. "
                f"{SIGNATURES}"
            )

    def arguments(self, grid: Any, extras: Mapping[str, Any], seed: int | None) -> Arguments:
        """`extras` are the problem and the counters, for code that names them."""
        keywords = self.options | {key: value for key, value in extras.items() if key in self.named}
        if self.takes_seed and (seed is not None or self.named["seed"].default is Parameter.empty):
            keywords["seed"] = seed or 0
        if self.is_textbook:
            return grid, keywords
        if self.slot is None:
            return (), keywords
        keywords.pop(self.slot.name, None)
        return ((grid,), keywords) if self.by_position else ((), keywords | {self.slot.name: grid})


def _value(text: str, parameter: Parameter | None) -> Any:
    """A Python literal, true or false, or else the text; always the text where one is expected."""
    import ast

    if parameter and (isinstance(parameter.default, str) or parameter.annotation in (str, "str")):
        return text
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError, TypeError):
        return text
