"""Rebuilds a problem from its key, as a run folder stores it, or from its JSON."""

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
        if key.startswith('{"variables":{'):
            # The model keeps the key as it was stored, even if this release would write another.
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
    """Convert the JSON of a key that a run folder of format 3 stored to today's notation.

    Format 3 has its tables as a list of texts. A constraint that uses a table is a list of pieces,
    in which a number stands for the table. Format 3 also allows comments that are refused today, so
    comments are removed. That is the only change to a key of a later format.
    """

    def converted(constraint: Any) -> Any:
        if isinstance(constraint, list):
            pieces = [f"t{piece}" if isinstance(piece, int) else piece for piece in constraint]
            constraint = "".join(pieces)
        if isinstance(constraint, str) and "#" in constraint:
            return re.sub("#.*", "", constraint)
        return constraint

    tables = data.get("tables")
    try:
        if isinstance(tables, list):
            data["tables"] = {f"t{n}": ast.literal_eval(table) for n, table in enumerate(tables)}
        if isinstance(data.get("constraints"), list):
            data["constraints"] = list(map(converted, data["constraints"]))
    except (SyntaxError, TypeError):
        raise ValueError("the model's tables do not match its constraints") from None
    return data
