"""From a problem's key, or its JSON, to the problem."""

import ast
import json
import re
from collections.abc import Mapping
from typing import Any

from solvers.problems.board import Board, parse_grid
from solvers.problems.grids import Puzzle, Variant
from solvers.problems.model import Model, brief
from solvers.problems.problem import Problem


def problem_of(key: str) -> Problem:
    """The problem that has this `key`."""
    if key.startswith("{"):
        model = problem_from_json(_in_todays_notation(json.loads(key))).as_model()
        if key.startswith('{"variables":{'):  # as stored, whichever release wrote it
            vars(model)["key"] = key
        return model
    name, _, line = key.partition(" ")
    board, givens = Board.of_key(name), parse_grid(line)
    if len(givens) != board.cells or max(givens) > board.size:
        raise ValueError(f"not a puzzle: {brief(key)}")
    return Puzzle(board, givens)


def problem_from_json(data: Mapping[str, Any]) -> Problem:
    """A model or a grid puzzle, from its JSON object. A mistake raises ValueError."""
    if not isinstance(data, Mapping):
        raise ValueError(f"a problem is a JSON object, not {brief(data)}")
    if "variables" in data or "constraints" in data:
        return Model.from_json(data)
    return Variant.from_json(data).problem(data.get("id", ""))


def _in_todays_notation(data: dict[str, Any]) -> dict[str, Any]:
    """A key of format 3 may have any comment, and numbers its tables, which are text."""

    def text(pieces: Any) -> Any:
        if isinstance(pieces, list):
            pieces = "".join(f"t{piece}" if isinstance(piece, int) else piece for piece in pieces)
        return re.sub("#.*", "", pieces) if isinstance(pieces, str) and "#" in pieces else pieces

    try:
        if isinstance(tables := data.get("tables"), list):
            data["tables"] = {f"t{n}": ast.literal_eval(table) for n, table in enumerate(tables)}
        if isinstance(data.get("constraints"), list):
            data["constraints"] = list(map(text, data["constraints"]))
    except (SyntaxError, TypeError):
        raise ValueError("the model's tables do not match its constraints") from None
    return data
