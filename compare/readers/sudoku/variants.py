"""Building a problem from some givens and the rules that are stated beside them."""

import json
import re
from math import isqrt
from typing import Any

from compare.readers.sudoku.cells import Misread, digits_of, parse_field, usual_digits
from compare.readers.sudoku.fields import PuzzleContext
from compare.readers.sudoku.names import DATA_OF_KIND, KNOWN_RULES, RULE_DATA, Fields
from compare.readers.sudoku.notations import read_notation
from solvers import Board, Model, Problem, Puzzle, Solution, Variant
from solvers.problems.board import MAX_SIZE, MIN_SIZE
from solvers.problems.model import brief
from solvers.problems.units import RULES

CLASSIC_BOARD = Board.of_size(9)
# These tables are for reading cages as other programs write them. They give our name for each key,
# the keys that only label a cage, and our sign for each operator.
_CAGE_KEYS = {"sum": "value", "target": "value", "operation": "op", "operator": "op"}
_CAGE_LABELS = ("id", "name", "color", "colour")
_OPERATORS = {"x": "*", "\u00d7": "*", "\u00f7": "/", "\u2212": "-"}


def problem_from(value: Any, context: PuzzleContext, box: Board | None) -> Problem:
    """Build a problem from a value and the rules in its context.

    `value` is the givens, a whole problem in some notation, a model's JSON, or None.
    """
    if not (box or context.rules or context.stated):
        digits = usual_digits(value)
        if digits:
            return Puzzle(CLASSIC_BOARD, digits)
    whole = _whole_problem(value)
    for name in context.rules:
        if name not in KNOWN_RULES:
            raise Misread(f"the rule {brief(name)} is not supported (see docs/variants.md)")
    stated = context.stated
    rules = [name for name in context.rules if name in RULES]
    rule_data = {key: _decoded(key, stated[key]) for key in RULE_DATA if key in stated}

    if whole and not whole.is_grid:
        if rules or rule_data:
            raise Misread(f"{[*rules, *rule_data][0]} is for grids, and this is a model")
        return whole
    if not box and re.fullmatch(r"\d+x\d+", stated.get("box", "")) and not whole:
        box = Board.of_box(stated["box"])
    if not (context.rules or rule_data) and (whole or value or not stated):
        problem = whole or parse_field(value, box)
    else:
        grid = whole.as_json() if whole else _bare_grid(value, context, box)
        grid["rules"] = [*grid.get("rules", []), *rules]
        problem = Variant.from_json(_with_our_cages(grid | rule_data)).problem()

    _check_size(problem, stated.get("size", "").removesuffix(".0"))
    for name in context.rules:
        if name in DATA_OF_KIND and name not in problem.kind:
            raise Misread(f"a {name} puzzle needs its {DATA_OF_KIND[name]!r}, and this has none")
    return problem


def _whole_problem(value: Any) -> Problem | None:
    """The problem that a value states by itself, or None if the value is only givens."""
    if isinstance(value, dict):
        return Model.from_json(value)
    if isinstance(value, Variant):
        return value.problem()
    if isinstance(value, Problem):
        return value
    return read_notation(value)


def _bare_grid(givens: Any, context: PuzzleContext, box: Board | None) -> Fields:
    """The JSON of a grid before its stated rules are added: its givens or size, and its boxes."""
    grid: Fields = {}
    size = context.stated.get("size") or context.stated.get("default size", "")
    side = size.removesuffix(".0").partition("x")[0]
    if givens:
        grid["puzzle"] = _givens(givens)
    elif side:
        grid["size"] = int(side) if side.isdecimal() else side
    if box:
        grid["box"] = box.box
    if "kenken" in context.rules or "futoshiki" in context.rules:
        grid["rules"] = ["latin"]
    return grid


def _check_size(problem: Problem, size: str) -> None:
    """Check a stated size against the grid. The size may be the number of rows, the number of
    cells, or the length of a box's side.
    """
    side = size.partition("x")[0]
    grid = problem.variant if side.isdecimal() else None
    if grid and float(side) not in (grid.size, grid.cells, *grid.box):
        raise Misread(f"the size is given as {size}, but the grid has {grid.cells} cells")


def _with_our_cages(grid: Fields) -> Fields:
    """Rewrite cages as most programs write them, with a sum or a target, into our own form."""
    given = grid.get("cages")
    if not (given and type(given) is list and all(map(_has_cells, given))):
        return grid
    cages = [
        {_CAGE_KEYS.get(key, key): cage[key] for key in cage if key not in _CAGE_LABELS}
        for cage in given
    ]
    _name_cells(cages, grid)
    is_foreign_kenken = cages != given and any(cage.get("op") for cage in cages)
    if is_foreign_kenken:
        if "box" not in grid:
            grid["rules"].append("latin")
        for cage in cages:
            operator = str(cage.get("op")) if len(cage["cells"]) > 1 else "+"
            cage["op"] = _OPERATORS.get(operator, operator)
    return grid | {"cages": cages}


def _has_cells(cage: Any) -> bool:
    return type(cage) is dict and type(cage.get("cells")) is list


def _name_cells(cages: list[Fields], grid: Fields) -> None:
    """Replace cells that are written as [row, column] by their names."""
    cells = [cell for cage in cages for cell in cage["cells"]]
    are_pairs = all(type(cell) is list and list(map(type, cell)) == [int, int] for cell in cells)
    if not (cells and are_pairs):
        return
    if "puzzle" not in grid and isqrt(len(cells)) ** 2 == len(cells):
        # The cages are taken to cover the whole grid, so their cells give its size.
        grid.setdefault("size", isqrt(len(cells)))
    size = Variant.from_json({key: grid[key] for key in ("puzzle", "size") if key in grid}).size
    counts_from_0 = any(0 in cell for cell in cells)
    counts_from_1 = any(size in cell for cell in cells)
    if counts_from_0 == counts_from_1:
        raise Misread("the cages do not show if rows count from 0 or 1; write cells as r1c2")
    offset = int(counts_from_0)
    for cage in cages:
        cage["cells"] = [f"r{row + offset}c{column + offset}" for row, column in cage["cells"]]


def solution_from(value: Any, problem: Problem) -> Solution:
    """A supplied answer, in the form that the problem's verifier takes."""
    if isinstance(problem, Puzzle):
        return digits_of(value)
    if isinstance(value, dict):
        value = " ".join(f"{name}={number}" for name, number in value.items())
    if problem.variant and not isinstance(value, str):
        return tuple(digits_of(value))
    return problem.read_answer(str(value))


def _givens(value: Any) -> Any:
    """The givens as a list of digits. A grid that is smaller or larger than any Sudoku is returned
    unchanged, for `Variant` to read.
    """
    if isinstance(value, str) and value.replace(".", "0").replace("/", "0").isalnum():
        if not MIN_SIZE**2 <= len(value.replace("/", "")) <= MAX_SIZE**2:
            return value
    elif isinstance(value, list) and len(value) in (2, 3, 9) and len(str(value)) < 40:
        return value
    return list(digits_of(value))


def _decoded(key: str, value: Any) -> Any:
    """Decode a list that a table's cell holds as JSON text. Other values are returned unchanged."""
    if not (isinstance(value, str) and value.startswith("[")):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise Misread(f"the {key} are not valid JSON") from None
