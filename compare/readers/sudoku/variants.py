"""The problem that some givens make with the rules that are stated beside them."""

import json
import re
from math import isqrt
from typing import Any

from compare.readers.sudoku.cells import Misread, digits_of, parse_field, usual_digits
from compare.readers.sudoku.fields import puzzle_fields
from compare.readers.sudoku.names import KINDS, KNOWN, SHAPES, Fields, role_of
from compare.readers.sudoku.notations import read_notation
from solvers import Board, Model, Problem, Puzzle, Solution, Variant
from solvers.problems.board import MAX_SIZE, MIN_SIZE
from solvers.problems.model import brief
from solvers.problems.units import RULES

_NINE = Board.of_size(9)
_STATED = {"rules", "box", "size", *SHAPES}
_CAGE_KEYS = {"sum": "value", "target": "value", "operation": "op", "operator": "op"}
_LABELS = ("id", "name", "color", "colour")
_OPS = {"x": "*", "\u00d7": "*", "\u00f7": "/", "\u2212": "-"}


def is_model(fields: Fields) -> bool:
    """Only keys and types tell, since a model's texts and tables may look like any grid."""
    if isinstance(fields.get("variables"), dict):
        return "puzzle" not in map(role_of, puzzle_fields(fields))
    has_texts = isinstance(texts := fields.get("constraints"), list) and str in map(type, texts)
    holds_more = "size" in fields or any(name.startswith("puzzle") for name in fields)
    return has_texts and not (holds_more or puzzle_fields(fields))


def problem_from(value: Any, about: Fields, box: Board | None) -> Problem:
    """`value` is the givens, a whole problem in some notation, a model's JSON, or None."""
    if not box and _STATED.isdisjoint(about) and (digits := usual_digits(value)):
        return Puzzle(_NINE, digits)
    if isinstance(value, (dict, Variant)):
        value = Model.from_json(value) if isinstance(value, dict) else value.problem()
    whole = value if isinstance(value, Problem) else read_notation(value)
    if _STATED.isdisjoint(about):
        return whole or parse_field(value, box)
    named, size = about.get("rules", []), about.get("size", "").removesuffix(".0")
    if unknown := [name for name in named if name not in KNOWN]:
        raise Misread(f"the rule {brief(unknown[0])} is not supported (see docs/variants.md)")
    grid = {key: _unquoted(key, about[key]) for key in SHAPES if key in about}
    added = [name for name in named if name in RULES]
    if whole and not whole.is_grid:
        if added or grid:
            raise Misread(f"{[*added, *grid][0]} is for grids, and this is a model")
        return whole
    if whole:
        grid = whole.as_json() | grid
    else:
        if re.fullmatch(r"\d+x\d+", about.get("box", "")):
            box = box or Board.of_box(about["box"])
        if value and not (named or grid):
            return _sized(parse_field(value, box), size)
        side = (size or about.get("sizes", "")).partition("x")[0]
        grid |= {"puzzle": _givens(value)} if value else {}
        grid |= {"size": int(side) if side.isdecimal() else side} if side and not value else {}
        grid |= {"box": box.box} if box else {}
        added += ["latin"] * any(name in ("kenken", "futoshiki") for name in named)
    grid["rules"] = [*grid.get("rules", []), *added]
    problem = _sized(Variant.from_json(_with_our_cages(grid)).problem(), size)
    if lacking := [name for name in named if name in KINDS and name not in problem.kind]:
        raise Misread(f"a {lacking[0]} puzzle needs its {KINDS[lacking[0]]!r}, and this has none")
    return problem


def _sized(problem: Problem, size: str) -> Problem:
    """A size may count the rows, the cells, or the rows of a box."""
    grid = problem.variant if (side := size.partition("x")[0]).isdecimal() else None
    if grid and float(side) not in (grid.size, grid.cells, *grid.box):
        raise Misread(f"the size is given as {size}, but the grid has {grid.cells} cells")
    return problem


def _with_our_cages(grid: Fields) -> Fields:
    """Cages as most programs write them: with a sum or a target, and cells as [row, column]."""
    given = grid["cages"] if type(grid.get("cages")) is list else []
    if not given or not all(type(c) is dict and type(c.get("cells")) is list for c in given):
        return grid
    cages = [{_CAGE_KEYS.get(k, k): c[k] for k in c if k not in _LABELS} for c in given]
    cells = [cell for cage in cages for cell in cage["cells"]]
    if cells and all(type(cell) is list and [*map(type, cell)] == [int, int] for cell in cells):
        if "puzzle" not in grid and isqrt(len(cells)) ** 2 == len(cells):
            grid.setdefault("size", isqrt(len(cells)))  # they cover the grid
        size = Variant.from_json({key: grid[key] for key in grid.keys() & {"puzzle", "size"}}).size
        if (from_0 := any(0 in cell for cell in cells)) == any(size in cell for cell in cells):
            raise Misread("the cages do not show if rows count from 0 or 1; write cells as r1c2")
        for cage in cages:
            cage["cells"] = [f"r{row + from_0}c{column + from_0}" for row, column in cage["cells"]]
    if cages != given and any(cage.get("op") for cage in cages):  # another program's KenKen
        grid["rules"] += ["latin"] * ("box" not in grid)
        for cage in cages:
            cage["op"] = _OPS.get(op := str(cage.get("op")), op) if cage["cells"][1:] else "+"
    return grid | {"cages": cages}


def solution_from(value: Any, problem: Problem) -> Solution:
    if isinstance(problem, Puzzle):
        return digits_of(value)
    if isinstance(value, dict):
        value = " ".join(f"{name}={number}" for name, number in value.items())
    if problem.variant and not isinstance(value, str):
        return tuple(digits_of(value))
    return problem.read_answer(str(value))


def _givens(value: Any) -> Any:
    """A grid that is no Sudoku's size has symbols of its own, which `Variant` reads."""
    if isinstance(value, str) and value.replace(".", "0").replace("/", "0").isalnum():
        if not MIN_SIZE**2 <= len(value.replace("/", "")) <= MAX_SIZE**2:
            return value
    elif isinstance(value, list) and len(value) in (2, 3, 9) and len(str(value)) < 40:
        return value
    return list(digits_of(value))


def _unquoted(key: str, value: Any) -> Any:
    """A table's cell holds a list as its JSON."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith("[") else value
    except (ValueError, RecursionError):
        raise Misread(f"the {key} are not valid JSON") from None
