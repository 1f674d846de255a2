"""Grids drawn for a terminal, with their regions, cages and signs."""

from collections.abc import Collection, Sequence

from rich.text import Text

from compare.puzzles.deductions import Candidates, symbol
from compare.text import listing
from solvers import Cage, Problem, Variant
from solvers.problems.units import Pair, units_by_kind

STARRED = {"diagonal": "on a diagonal", "windoku": "in a window"}


def draw_grid(
    problem: Problem,
    grid: Sequence[int | None],
    marked: Collection[int] = (),
    mark: str = "!{}!",
    style: str = "bold red",
) -> Text:
    """Draw a grid. Givens are in brackets as well as bold, so that they show without colour too."""
    variant = problem.variant
    assert variant is not None, "only a grid can be drawn"

    def cell_text(cell: int) -> Text:
        word = symbol(grid[cell] or None, variant.size)
        if cell in marked:
            return Text(mark.format(word), style)
        return Text(f"[{word}]", "bold") if variant.givens[cell] else Text(f" {word} ", "cyan")

    return Drawing(variant).around([cell_text(cell) for cell in range(variant.cells)])


def draw_candidates(variant: Variant, candidates: Candidates, marked: Collection[int] = ()) -> Text:
    def cell_text(cell: int) -> Text:
        symbols = [symbol(digit, variant.size) for digit in candidates[cell]]
        word = ("," if len(symbol(variant.size, variant.size)) > 1 else "").join(symbols)
        if cell in marked:
            return Text(f"({word})", "bold yellow")
        return Text(f" {word} ", "bold" if len(symbols) == 1 else "cyan")

    return Drawing(variant).around([cell_text(cell) for cell in range(variant.cells)])


class Drawing:
    """Draws the walls, signs and cage labels between and around the cells of a grid."""

    def __init__(self, variant: Variant) -> None:
        self.variant, self.size = variant, variant.size
        self.block_of: dict[int, str] = {}  # each cell's box or region
        self.starred: set[int] = set()
        for kind, units in units_by_kind(variant.box, variant.rules, variant.regions).items():
            for name, cells in units.items():
                if kind in ("box", "region"):
                    self.block_of |= dict.fromkeys(cells, name)
                elif kind in ("diagonal", "window"):
                    self.starred.update(cells)
        self.cage_of: dict[int, Cage] = {}
        self.undrawn: list[str] = []  # the rules that the drawing cannot show
        neighbours = set(variant.neighbours())
        for cage in variant.cages:
            if _is_one_piece(cage, neighbours) and self.cage_of.keys().isdisjoint(cage.cells):
                self.cage_of |= dict.fromkeys(cage.cells, cage)
            else:
                self.undrawn.append(
                    f"the cage {_label(cage)}of {' '.join(variant.names(cage.cells))}"
                )
        self.signs: dict[Pair, str] = dict.fromkeys(variant.adjacent or (), "oo")
        for less, more in variant.less:
            pair = min(less, more), max(less, more)
            if pair in neighbours and pair not in self.signs:
                self.signs[pair] = "<^" if less < more else ">v"
            else:
                self.undrawn.append(" < ".join(variant.names((less, more))))

    def wall(self, one: int | None, other: int | None) -> str:
        """The wall between two cells, as its vertical and its horizontal character.

        A cell that is None lies outside the grid.
        """
        has_both = self.cage_of and self.block_of
        if one is None or other is None:
            return "#=" if has_both else "|-"
        blocks = self.block_of.get(one) != self.block_of.get(other)
        cages = self.cage_of.get(one) != self.cage_of.get(other)
        if has_both and blocks:
            return "#=" if cages else ":."
        return "|-" if blocks or cages else "  "

    def cell(self, row: int, column: int) -> int | None:
        is_inside = 0 <= row < self.size and 0 <= column < self.size
        return row * self.size + column if is_inside else None

    def left_of(self, row: int, column: int) -> str:
        one, other = self.cell(row, column - 1), self.cell(row, column)
        return " " if one == other else self.wall(one, other)[0]

    def above(self, row: int, column: int) -> str:
        one, other = self.cell(row - 1, column), self.cell(row, column)
        return " " if one == other else self.wall(one, other)[1]

    def corner(self, row: int, column: int) -> str:
        """The character at the top left corner of a cell."""
        upright = (self.left_of(row - 1, column) + self.left_of(row, column)).strip()
        flat = (self.above(row, column - 1) + self.above(row, column)).strip()
        return "+" if len(set(upright + flat)) > 1 else (upright + flat + " ")[0]

    def around(self, texts: list[Text]) -> Text:
        size, lines = self.size, range(self.size + 1)
        for cell, text in enumerate(texts if self.starred else []):
            text.append("*" if cell in self.starred else " ", "not bold magenta")
        labels = {cage.cells[0]: _label(cage) for cage in self.cage_of.values()}
        width = max(*map(len, texts), *(len(label) + 1 for label in labels.values()))
        # Only the lines that hold something are drawn, so that a classic grid stays small.
        rows = [r for r in lines if self.signs or any(self.above(r, c) != " " for c in lines)]
        columns = [c for c in lines if self.signs or any(self.left_of(r, c) != " " for r in lines)]
        drawn = []
        for row in lines:
            border, line = Text(), Text()
            for column in lines:
                cell = row * size + column
                if column in columns:
                    border.append(self.corner(row, column))
                    line.append(self.signs.get((cell - 1, cell), self.left_of(row, column))[0])
                if column < size:
                    wall = self.above(row, column)
                    sign = self.signs.get((cell - size, cell), wall * 2)[1]
                    label = labels.get(cell, wall)
                    border.append(label, "yellow" if cell in labels else "")
                    border.append(sign.ljust(width - len(label), wall))
                if column < size and row < size:
                    line.append(texts[cell]).append(" " * (width - len(texts[cell])))
            if row in rows:
                drawn.append(border)
            if row < size:
                drawn.append(line)
        return Text("\n").join(drawn)


def legend(variant: Variant) -> str:
    """What the drawing's marks mean, and the rules that it cannot show. "" for a plain grid."""
    drawing, notes = Drawing(variant), []
    places = [STARRED[rule] for rule in variant.rules if rule in STARRED]
    if places:
        notes.append(f"A cell with * is {listing(places, 'or')}.")
    if drawing.cage_of:
        notes.append("A cage's value stands above its first cell.")
        if drawing.block_of:
            block = "region" if variant.regions else "box"
            notes.append(f"The edge of a {block} is # or =, and dotted where a cage crosses it.")
    if variant.less:
        notes.append("A sign points at the smaller digit.")
    if variant.adjacent is not None:
        notes.append("Neighbours differ by 1 just where there is an o.")
    if drawing.undrawn:
        notes.append(f"Not drawn: {'; '.join(drawing.undrawn)}.")
    return " ".join(notes)


def _label(cage: Cage) -> str:
    """A cage's label. It ends in a space, so that a minus sign does not merge with the wall."""
    return f"{cage.value}{cage.op if len(cage.cells) > 1 else ''} "


def _is_one_piece(cage: Cage, neighbours: set[Pair]) -> bool:
    piece = [cage.cells[0]]
    for cell in piece:
        piece += [
            other
            for other in cage.cells
            if other not in piece and (min(cell, other), max(cell, other)) in neighbours
        ]
    return len(piece) == len(cage.cells)
