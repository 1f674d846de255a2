"""From the fields that a record gives a puzzle to its `Problem`, with no rule dropped."""

import json
from typing import Any

from compare.puzzles.readers.cells import Misread, digits_of, parse_field
from compare.puzzles.readers.names import KINDS, RULES, role_of
from compare.puzzles.readers.notations import read_notation
from solvers import Board, Model, Problem, Puzzle, Solution, Variant
from solvers.puzzle import MAX_SIZE, MIN_SIZE

_SHAPES = ("regions", "cages", "less", "adjacent")
_VARIANT_KEYS = {"rules", "box", *_SHAPES}


def problem_from(value: Any, about: dict[str, Any], box: Board | None) -> Problem:
    """`value` is the givens, a whole problem in some notation, a model's JSON, or None."""
    if isinstance(value, Misread):
        raise value
    if isinstance(value, dict):
        value = Model.from_json(value)
    whole = value if isinstance(value, Puzzle | Model) else read_notation(value)
    if _VARIANT_KEYS.isdisjoint(about):
        return whole or parse_field(value, box)
    named = about.get("rules", [])
    for name in named:
        if name not in RULES and name not in KINDS:
            raise Misread(
                f"the rule {name[:40]!r} is not supported; those by name are {', '.join(RULES)}"
            )
    grid = {key: _unquoted(key, about[key]) for key in _SHAPES if key in about}
    added = [name for name in named if name in RULES]
    if isinstance(whole, Model) and not whole.variant:
        if added or grid:
            raise Misread(f"{[*added, *grid][0]} is for grids, and this is a model")
        return whole
    if whole:
        grid = whole.as_json() | grid
    else:
        if "x" in about.get("box", "").lower():
            box = box or Board.of_box(about["box"])
        if not (named or grid):
            return parse_field(value, box)
        grid |= {"size": about.get("size")} if value is None else {"puzzle": _givens(value)}
        grid |= {"box": box.box} if box else {}
        added += ["latin"] * any(name in ("kenken", "futoshiki") for name in named)
    problem = Variant.from_json(grid | {"rules": [*grid.get("rules", []), *added]}).problem()
    for name in named:
        if name in KINDS and name not in problem.kind.split("+"):
            raise Misread(f"a {name} puzzle needs its {KINDS[name]!r}, and this one has none")
    return problem


def is_empty_grid(fields: dict[str, Any]) -> bool:
    """Do these fields give a grid's rules, and no givens?"""
    roles = set(map(role_of, fields))
    return (
        "shape" in roles
        or ("size" in fields and "puzzle" not in roles and bool(roles & {"rules", "box"}))
        or fields.keys() == {"size"}
    )


def solution_from(value: Any, problem: Problem) -> Solution:
    if isinstance(problem, Puzzle):
        return digits_of(value)
    if isinstance(value, dict):
        value = " ".join(f"{name}={number}" for name, number in value.items())
    if problem.variant and not isinstance(givens := _givens(value), str):
        return tuple(givens)
    return problem.read_answer(str(value))


def _givens(value: Any) -> str | list[int]:
    """A line for a grid that is no Sudoku's size has symbols of its own, which `Variant` reads."""
    is_line = isinstance(value, str) and value.replace(".", "0").replace("/", "0").isalnum()
    if is_line and not MIN_SIZE**2 <= len(value.replace("/", "")) <= MAX_SIZE**2:
        return str(value)
    return list(digits_of(value))


def _unquoted(key: str, value: Any) -> Any:
    """A table's cell holds a list as its JSON."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith("[") else value
    except (ValueError, RecursionError):
        raise Misread(f"the {key} are not valid JSON") from None
