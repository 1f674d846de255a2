"""Fits a table into a width, for the terminal and for LaTeX. Widths are counted in characters."""

from collections.abc import Callable

from compare.report.document import Cell, Table

# A column of words is not made narrower than this to save room.
LEAST_TEXT_WIDTH = 18

Widths = dict[int, int]  # the width of each column that is shown, by its place in the table


def fit(table: Table, room: int, gap: int, length: Callable[[Cell], int]) -> list[Widths]:
    """Split the columns into parts that each fit the room, with `gap` between two columns.

    Headings and words are wrapped before the table is split. Figures are never wrapped.
    """
    least: Widths = {}
    natural: Widths = {}
    for column, heading in enumerate(table.headings):
        longest_cell = max((length(row[column]) for row in table.rows), default=0)
        natural[column] = max(longest_cell, length(heading), 1)
        if column in table.text_columns:
            least[column] = min(natural[column], LEAST_TEXT_WIDTH)
        else:
            longest_word = max(map(len, heading.text.split()), default=1)
            least[column] = max(longest_cell, min(longest_word, LEAST_TEXT_WIDTH))

    parts = [{0: least[0]}]
    for column in range(1, len(table.headings)):
        is_full = _width(parts[-1], gap) + gap + least[column] > room
        if is_full and len(parts[-1]) > 1:
            parts.append({0: least[0]})
        parts[-1][column] = least[column]
    for part in parts:
        _widen(part, natural, room - _width(part, gap))
    return parts


def _width(part: Widths, gap: int) -> int:
    return sum(part.values()) + gap * (len(part) - 1)


def _widen(part: Widths, natural: Widths, spare: int) -> None:
    """Hand out the spare room, first to the columns that need the least of it to stop wrapping."""
    for column in sorted(part, key=lambda column: natural[column] - part[column]):
        extra = max(0, min(spare, natural[column] - part[column]))
        part[column] += extra
        spare -= extra
