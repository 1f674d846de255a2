"""A problem of any form: a puzzle, with the classic units or others, or a model.

Each has a `form`, a `kind`, its number of `clues` and a `key`, and the methods `as_json`,
`as_model`, `answer_text` and `read_answer`. A grid of either type has its rules as `variant`.
"""

import json
from collections.abc import Mapping
from typing import Any

from solvers.problems.board import Board, Grid, parse_grid
from solvers.problems.grids import Puzzle, Variant
from solvers.problems.model import Model, Values, brief

Problem = Puzzle | Model
Solution = Grid | Values


def problem_of(key: str) -> Problem:
    """The problem that has this `key`."""
    if key.startswith("{"):
        return problem_from_json(_with_tables(json.loads(key))).as_model()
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


def _with_tables(data: dict[str, Any]) -> dict[str, Any]:
    """Put back the tables that a model's key holds apart."""
    if "tables" in data:
        try:
            tables = data.pop("tables")
            data["constraints"] = [
                "".join([tables[piece] if isinstance(piece, int) else piece for piece in text])
                if isinstance(text, list)
                else text
                for text in data["constraints"]
            ]
        except (LookupError, TypeError):
            raise ValueError("the model's tables do not match its constraints") from None
    return data
