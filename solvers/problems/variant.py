"""A grid puzzle's own rules as plain data, their JSON, and their statement as a model."""

from __future__ import annotations

import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Any, NamedTuple

from solvers.problems.model import Model, Values, brief
from solvers.problems.puzzle import MAX_SIZE, MIN_SIZE, Board, Grid, Puzzle
from solvers.problems.units import (
    Box,
    Cell,
    Unit,
    canonical,
    cell_name,
    kinds_of_units,
    named_units,
    parse_box,
    usual_box,
)

Pair = tuple[Cell, Cell]

MAX_ORDER = 100
GRID_SYMBOLS = "." + string.digits[1:] + string.ascii_uppercase + string.ascii_lowercase
KEYS = ("id", "puzzle", "size", "box", "rules", "regions", "cages", "less", "adjacent")
NO_DIGIT = 255  # what a symbol that is no digit reads as


class Cage(NamedTuple):
    cells: tuple[Cell, ...]
    value: int
    op: str = ""  # KenKen's + - * or /; "" is a killer cage: that sum, and no digit twice


@dataclass(frozen=True)
class Variant:
    """A square grid to fill with 1 to `size`. A mistake raises ValueError."""

    size: int
    givens: Grid = b""  # by default, none
    box: Box = (0, 0)  # by default the usual one; it is (1, size) where there are no boxes
    rules: tuple[str, ...] = ()
    regions: tuple[int, ...] = ()
    cages: tuple[Cage, ...] = ()
    less: tuple[Pair, ...] = ()  # the first is less than the second
    adjacent: tuple[Pair, ...] | None = None  # if given, just these neighbours differ by 1

    def __post_init__(self) -> None:
        size, box, rules = _size(self.size), self.box, self.rules
        if box == (0, 0):
            box = usual_box(size)
            rules = (*rules, "latin") if box[0] == 1 else rules
        if box[0] < 1 or box[0] * box[1] != size:
            raise ValueError(f"boxes of {box[0]}x{box[1]} do not fit a grid of size {size}")
        box, rules, regions = canonical(box, rules, self.regions)
        cages = [Cage(tuple(sorted(cells)), value, op) for cells, value, op in self.cages]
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
        if (largest := max(self.givens)) > self.size:
            raise ValueError(f"a given is {largest}, in a grid of size {self.size}")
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
        if apart := self.adjacent and set(self.adjacent).difference(self.neighbours()):
            raise ValueError("adjacent: {} and {} share no edge".format(*self.names(min(apart))))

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
            kinds.remove("latin")  # these have no boxes as a rule
        return "+".join(kinds) or "classic"

    def problem(self, id: str = "") -> Puzzle | Model:
        """A `Puzzle` if a board's units say it all, else a `Model`."""
        has_more = self.cages or self.less or self.adjacent is not None
        if has_more or not MIN_SIZE <= self.size <= MAX_SIZE:
            return self.model(id)
        key = Board(*self.box, self.rules, self.regions).key
        return Puzzle(Board.of_key(key), self.givens)  # a shared board builds its tables once

    def model(self, id: str = "") -> Model:
        variables = {
            self.cell_name(cell): range(given or 1, (given or self.size) + 1)
            for cell, given in enumerate(self.givens)
        }
        return Model(variables, self._constraints(), id, variant=self)

    def _constraints(self) -> Iterator[str]:
        for unit in self.units:
            yield f"all_different({', '.join(self.names(unit))})"
        for cells, value, op in self.cages:
            names = self.names(cells)
            if op == "" and len(cells) > 1:
                yield f"all_different({', '.join(names)})"
            if op == "-":
                yield f"abs({names[0]} - {names[1]}) == {value}"
            elif op == "/":
                yield "{0} == {2} * {1} or {1} == {2} * {0}".format(*names, value)
            else:
                yield f" {op or '+'} ".join(names) + f" == {value}"
        for pair in self.less:
            yield " < ".join(self.names(pair))
        if self.adjacent is not None:
            flagged = set(self.adjacent)
            for pair in self.neighbours():
                yield f"abs({' - '.join(self.names(pair))}) {'==' if pair in flagged else '!='} 1"

    def grid_text(self, digits: Sequence[int | None]) -> str:
        """The rows joined by `/`: a symbol a cell, or past order 61 numbers with spaces between."""
        size, fits = self.size, self.size < len(GRID_SYMBOLS)
        symbols = {d: GRID_SYMBOLS[d] if fits else str(d) for d in range(1, size + 1)}
        words = ["." if digit is None else symbols.get(digit, "?") for digit in digits]
        gap = "" if fits else " "
        return "/".join(gap.join(words[i : i + size]) for i in range(0, len(words), size))

    def read_grid(self, text: str) -> Values:
        digits = _digits(text)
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
            data["cages"] = [
                {"cells": self.names(cells), "value": value} | ({"op": op} if op else {})
                for cells, value, op in self.cages
            ]
        if self.less:
            data["less"] = [self.names(pair) for pair in self.less]
        if self.adjacent is not None:
            data["adjacent"] = [self.names(pair) for pair in self.adjacent]
        return data

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> Variant:
        """The reverse of `as_json`. Givens and regions are a line, a flat list, or rows."""
        for key in data:
            if key not in KEYS:
                raise ValueError(f"unknown key {brief(key)}; a grid has {', '.join(KEYS)}")
        if "puzzle" not in data and "size" not in data:
            raise ValueError("a grid needs its givens as 'puzzle', or its 'size'")
        givens = _givens(data["puzzle"]) if "puzzle" in data else b""
        size = _size(data.get("size", isqrt(len(givens))))
        cells = {cell_name(cell, size): cell for cell in range(size**2)}

        def group(names: Any, key: str) -> tuple[Cell, ...]:
            for name in _listed(names, f"the cells in {key}"):
                if not isinstance(name, str) or name.lower() not in cells:
                    last = cell_name(size**2 - 1, size)
                    raise ValueError(f"{key}: {brief(name)} is not a cell from r1c1 to {last}")
            return tuple(cells[name.lower()] for name in names)

        def pairs(key: str) -> tuple[Pair, ...]:
            groups = [group(names, key) for names in _listed(data.get(key, []), key)]
            if any(len(pair) != 2 for pair in groups):
                raise ValueError(f'{key} is a list of pairs, as in [["r1c1", "r1c2"]]')
            return tuple((a, b) for a, b in groups)

        def cage(item: Any) -> Cage:
            if not isinstance(item, Mapping) or set(item) - {"op"} != {"cells", "value"}:
                raise ValueError(f"a cage has cells, a value and perhaps an op, not {brief(item)}")
            if type(item["value"]) is not int:
                raise ValueError(f"a cage's value is a whole number, not {brief(item['value'])}")
            return Cage(group(item["cells"], "cages"), item["value"], str(item.get("op", "")))

        return Variant(
            size,
            givens,
            parse_box(str(data["box"])) if "box" in data else (0, 0),
            tuple(_listed(data.get("rules", []), "rules")),
            _regions(data.get("regions", []), size),
            tuple(map(cage, _listed(data.get("cages", []), "cages"))),
            pairs("less"),
            pairs("adjacent") if "adjacent" in data else None,
        )


def _size(size: Any) -> int:
    if type(size) is not int or not 2 <= size <= MAX_ORDER:
        raise ValueError(f"a grid's size is from 2 to {MAX_ORDER}, not {brief(size)}")
    return size


def _listed(value: Any, what: str) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise ValueError(f"{what} must be a list, not {brief(value)}")
    return value


def _digits(text: str) -> list[int]:
    """The reverse of `grid_text`, with 0 for a blank."""
    if " " in text:
        words = text.replace("/", " ").replace(".", "0").split()
        return [int(word) if word.isdecimal() and len(word) < 4 else NO_DIGIT for word in words]
    return [GRID_SYMBOLS.find(symbol) % 256 for symbol in text.replace("/", "").replace("0", ".")]


def _givens(value: Any) -> Grid:
    digits: list[Any] = []
    for row in [value] if isinstance(value, str) else _listed(value, "puzzle"):
        if isinstance(row, str):
            digits += _digits(row)
        else:
            digits += row if isinstance(row, list | tuple) else [row]
    for number, digit in enumerate(digits, 1):
        if digit is not None and not (type(digit) is int and 0 <= digit < NO_DIGIT):
            raise ValueError(f"cell {number} of the puzzle is neither a digit nor a blank")
    if not digits or isqrt(len(digits)) ** 2 != len(digits):
        raise ValueError(f"the puzzle has {len(digits)} cells, which make no square")
    return bytes(digit or 0 for digit in digits)


def _regions(value: Any, size: int) -> tuple[Any, ...]:
    names = list(value if isinstance(value, str) else _listed(value, "regions"))
    if len(names) == size and all(isinstance(row, str | list | tuple) for row in names):
        if any(len(row) != size for row in names):
            raise ValueError(f"each row of regions must name {size} cells")
        names = [name for row in names for name in row]
    if not all(isinstance(name, str | int) for name in names):
        raise ValueError(f"regions are {size} rows or a flat list, of numbers or texts")
    return tuple(names)
