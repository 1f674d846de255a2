"""Grid puzzles: a `Puzzle` on a board, and a `Variant`, which has any grid's rules as data."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Any, NamedTuple

from solvers.problems.board import MAX_SIZE, MIN_SIZE, Board, Grid, format_grid, parse_grid
from solvers.problems.grid_json import GRID_SYMBOLS, checked_size, digits_of, variant_fields
from solvers.problems.model import Model, Values, brief
from solvers.problems.objective import Sense
from solvers.problems.problem import Problem
from solvers.problems.units import (
    Box,
    Cell,
    Pair,
    Unit,
    canonical,
    cell_name,
    kinds_of_units,
    named_units,
    usual_box,
)


class _BoardAndGivens(NamedTuple):
    """The fields of `Puzzle`, in their own class since a NamedTuple can have no other base."""

    board: Board
    givens: Grid


class Puzzle(_BoardAndGivens, Problem):
    """A board and its givens. It is a tuple, since a run may hold millions."""

    __slots__ = ()
    is_grid = True
    sense: Sense = ""
    objective = None

    @staticmethod
    def parse(line: str) -> Puzzle:
        """The puzzle that `str` wrote, on the usual board of its size."""
        givens = parse_grid(line)
        board = Board.of_size(isqrt(len(givens)) or 1)
        if len(givens) != board.cells or max(givens) > board.size:
            raise ValueError(f"not a puzzle: {line!r}")
        return Puzzle(board, givens)

    def __str__(self) -> str:
        return format_grid(self.givens)

    @property
    def clues(self) -> int:
        return len(self.givens) - self.givens.count(0)

    @property
    def form(self) -> str:
        return self.board.form

    @property
    def kind(self) -> str:
        return self.board.kind

    @property
    def key(self) -> str:
        return f"{self.board.key} {self}"

    @property
    def variant(self) -> Variant:
        board = self.board
        box = board.box_rows, board.box_columns
        return Variant(board.size, self.givens, box, board.rules, board.regions)

    @property
    def names(self) -> list[str]:
        return list(map(self.board.cell_name, range(self.board.cells)))

    @property
    def known(self) -> Grid:
        return self.givens

    def as_json(self) -> dict[str, Any]:
        return self.variant.as_json()

    def as_model(self) -> Model:
        return self.variant.model()

    def answer_text(self, solution: Grid) -> str:
        """Write a solution as its rows, joined by `/`."""
        line, size = format_grid(solution), self.board.size
        return "/".join([line[start : start + size] for start in range(0, len(line), size)])

    def read_answer(self, text: str) -> Grid:
        grid = parse_grid(text)
        if len(grid) != len(self.givens):
            raise ValueError(f"the answer has {len(grid)} cells, not {len(self.givens)}")
        return grid

    def with_given(self, cell: Cell, digit: int) -> Puzzle:
        """A copy with one cell changed; 0 takes a clue away."""
        return Puzzle(self.board, self.givens[:cell] + bytes([digit]) + self.givens[cell + 1 :])

    def candidates(self) -> list[list[int]]:
        """For each cell, its given, or else the digits that no given peer holds."""
        board, givens = self
        taken = [{givens[cell] for cell in unit} for unit in board.units]
        digits = set(range(1, board.size + 1))
        return [
            [given] if given else sorted(digits.difference(*[taken[unit] for unit in units]))
            for given, units in zip(givens, board.units_of, strict=True)
        ]


class Cage(NamedTuple):
    """Cells whose digits must combine to a value, as in killer Sudoku and KenKen."""

    cells: tuple[Cell, ...]
    value: int
    # `op` is one of KenKen's + - * /. It is "" for a killer cage, whose digits differ and add up to
    # the value.
    op: str = ""


@dataclass(frozen=True)
class Variant:
    """The givens and rules of any square grid that is to be filled with 1 to `size`.

    The fields are brought into a canonical form, so that equal puzzles compare equal. A mistake
    raises ValueError.
    """

    size: int
    givens: Grid = b""  # By default there are no givens.
    box: Box = (0, 0)  # (0, 0) asks for the usual box. A grid without boxes has (1, size).
    rules: tuple[str, ...] = ()
    regions: tuple[int, ...] = ()
    cages: tuple[Cage, ...] = ()
    less: tuple[Pair, ...] = ()  # in each pair, the first cell is less than the second
    adjacent: tuple[Pair, ...] | None = None  # these neighbours differ by 1, and no others do

    def __post_init__(self) -> None:
        size = checked_size(self.size)
        box, rules = self.box, self.rules
        if box == (0, 0):
            box = usual_box(size)
            if box[0] == 1:  # a prime size has no boxes
                rules = (*rules, "latin")
        if box[0] < 1 or box[0] * box[1] != size:
            raise ValueError(f"boxes of {box[0]}x{box[1]} do not fit a grid of size {size}")
        box, rules, regions = canonical(box, rules, self.regions)
        cages = [Cage(tuple(sorted(cells)), value, op) for cells, value, op in self.cages]
        # The class is frozen, so its fields cannot be assigned in the usual way.
        vars(self).update(
            givens=bytes(self.givens or self.cells),
            box=box,
            rules=rules,
            regions=regions,
            cages=tuple(sorted(cages)),
            less=tuple(sorted({(a, b) for a, b in self.less})),
        )
        if self.adjacent is not None:
            vars(self)["adjacent"] = tuple(sorted({(min(p), max(p)) for p in self.adjacent}))
        self._check()

    def _check(self) -> None:
        if len(self.givens) != self.cells:
            raise ValueError(f"the puzzle has {len(self.givens)} cells, not {self.cells}")
        if max(self.givens) > self.size:
            raise ValueError(f"a given is {max(self.givens)}, in a grid of size {self.size}")
        for group in [*(cage.cells for cage in self.cages), *self.less, *(self.adjacent or ())]:
            if not group or not all(0 <= cell < self.cells for cell in group):
                raise ValueError("a cage or a sign has no cells, or cells outside the grid")
            if len(set(group)) < len(group):
                raise ValueError(f"a cell stands twice in {' '.join(self.names(group))}")
        for cells, value, op in self.cages:
            cage = f"the cage at {self.cell_name(cells[0])}"
            if op not in ("", "+", "-", "*", "/"):
                raise ValueError(f"{cage} has the op {brief(op)}, not one of + - * /")
            if type(value) is not int or value < 0:
                raise ValueError(f"{cage} has the value {brief(value)}, not a whole number")
            if op in ("-", "/") and len(cells) != 2:
                raise ValueError(f"{cage} has {len(cells)} cells, and {op} needs two")
        if self.adjacent:
            apart = set(self.adjacent).difference(self.neighbours())
            if apart:
                first, second = self.names(min(apart))
                raise ValueError(f"adjacent: {first} and {second} share no edge")

    @property
    def cells(self) -> int:
        return self.size**2

    @cached_property
    def named_units(self) -> dict[str, Unit]:
        return named_units(self.box, self.rules, self.regions)

    @property
    def units(self) -> tuple[Unit, ...]:
        return tuple(self.named_units.values())

    def unit_name(self, position: int) -> str:
        return list(self.named_units)[position]

    def cell_name(self, cell: Cell) -> str:
        return cell_name(cell, self.size)

    def names(self, cells: Sequence[Cell]) -> list[str]:
        return [cell_name(cell, self.size) for cell in cells]

    def neighbours(self) -> list[Pair]:
        """The pairs of cells that share an edge."""
        across = [(cell, cell + 1) for cell in range(self.cells) if (cell + 1) % self.size]
        return across + [(cell, cell + self.size) for cell in range(self.cells - self.size)]

    @cached_property
    def kind(self) -> str:
        has = {
            "killer": any(not cage.op for cage in self.cages),
            "kenken": any(cage.op for cage in self.cages),
            "futoshiki": bool(self.less),
            "adjacent": self.adjacent is not None,
        }
        kinds = kinds_of_units(self.rules, self.regions) + [kind for kind in has if has[kind]]
        if "latin" in kinds and {"kenken", "futoshiki", "adjacent"} & set(kinds):
            # These kinds usually have no boxes, so "latin" is left out of the name.
            kinds.remove("latin")
        return "+".join(kinds) or "classic"

    def problem(self, id: str = "") -> Puzzle | Model:
        """A `Puzzle` if all its rules are groups of cells that must differ, and else a `Model`."""
        has_more = self.cages or self.less or self.adjacent is not None
        if has_more or not MIN_SIZE <= self.size <= MAX_SIZE:
            return self.model(id)
        key = Board(*self.box, self.rules, self.regions).key
        # `of_key` returns a shared board, so that the board's tables are built only once.
        return Puzzle(Board.of_key(key), self.givens)

    def model(self, id: str = "") -> Model:
        return GridModel(self, id)

    def constraints(self) -> Iterator[str]:
        """Yield the variant's rules as constraints in the notation of models."""
        for unit in self.units:
            yield f"all_different({', '.join(self.names(unit))})"
        for cells, value, op in self.cages:
            names = self.names(cells)
            if op == "" and len(cells) > 1:
                yield f"all_different({', '.join(names)})"
            if op == "-":
                yield f"abs({names[0]} - {names[1]}) == {value}"
            elif op == "/":
                a, b = names
                yield f"{a} == {value} * {b} or {b} == {value} * {a}"
            else:
                yield f" {op or '+'} ".join(names) + f" == {value}"
        for pair in self.less:
            yield " < ".join(self.names(pair))
        if self.adjacent is not None:
            flagged = set(self.adjacent)
            for pair in self.neighbours():
                a, b = self.names(pair)
                sign = "==" if pair in flagged else "!="
                yield f"abs({a} - {b}) {sign} 1"

    def grid_text(self, digits: Sequence[int | None]) -> str:
        """Write a grid as its rows joined by `/`.

        Each cell is one symbol. If the grid is too large for the symbols, each is a number.
        """
        size = self.size
        if size < len(GRID_SYMBOLS):
            gap = ""
            symbols = {digit: GRID_SYMBOLS[digit] for digit in range(1, size + 1)}
        else:
            gap = " "
            symbols = {digit: str(digit) for digit in range(1, size + 1)}
        words = ["." if digit is None else symbols.get(digit, "?") for digit in digits]
        return "/".join(gap.join(words[i : i + size]) for i in range(0, len(words), size))

    def read_grid(self, text: str) -> Values:
        digits = digits_of(text)
        if len(digits) != self.cells:
            raise ValueError(f"the answer has {len(digits)} cells, not {self.cells}")
        return tuple(digit or None for digit in digits)

    def as_json(self) -> dict[str, Any]:
        size = self.size
        data: dict[str, Any] = {"size": size}
        if any(self.givens) or not (self.cages or self.less):
            text = self.grid_text([digit or None for digit in self.givens])
            data = {"puzzle": text if " " in text else text.replace("/", "")}
        has_boxes = not self.regions and "latin" not in self.rules
        if has_boxes and (self.box != usual_box(size) or self.box[0] == 1):
            data["box"] = "{}x{}".format(*self.box)
        if self.rules:
            data["rules"] = list(self.rules)
        if self.regions:
            data["regions"] = [list(self.regions[i : i + size]) for i in range(0, size**2, size)]
        if self.cages:
            data["cages"] = [self._cage_json(cage) for cage in self.cages]
        if self.less:
            data["less"] = [self.names(pair) for pair in self.less]
        if self.adjacent is not None:
            data["adjacent"] = [self.names(pair) for pair in self.adjacent]
        return data

    def _cage_json(self, cage: Cage) -> dict[str, Any]:
        data = {"cells": self.names(cage.cells), "value": cage.value}
        if cage.op:
            data["op"] = cage.op
        return data

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> Variant:
        return Variant(*variant_fields(data))


class GridModel(Model):
    """A variant stated as a model.

    It is stored as the variant, and answers are verified by the variant's own rules, so that a
    fault in these constraints would be noticed.
    """

    variant: Variant

    def __init__(self, variant: Variant, id: str = "") -> None:
        variables = {
            variant.cell_name(cell): range(given or 1, (given or variant.size) + 1)
            for cell, given in enumerate(variant.givens)
        }
        super().__init__(variables, variant.constraints(), id)
        self.variant = variant
        self.kind = variant.kind

    @cached_property
    def key(self) -> str:
        return json.dumps(self.variant.as_json(), separators=(",", ":"))

    @property
    def content(self) -> str:
        return self.key

    def as_json(self) -> dict[str, Any]:
        if self.id:
            return {"id": self.id} | self.variant.as_json()
        return self.variant.as_json()

    def answer_text(self, solution: Sequence[int | None]) -> str:
        return self.variant.grid_text(solution)

    def read_answer(self, text: str) -> Values:
        return self.variant.read_grid(text)
