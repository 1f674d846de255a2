"""Asking for a puzzle at a terminal, row by row."""

import contextlib
import sys
from collections.abc import Sequence
from dataclasses import replace

from compare.errors import BadInput
from compare.readers.sudoku.cells import Misread, parse_field, split_cells, value_of
from compare.text import warn
from compare.verify.rules import clash
from solvers import Board, Grid, Puzzle


def ask_for_puzzle(board: Board, rules: Sequence[str] = ()) -> Puzzle:
    """Ask the user to type a puzzle, row by row. A row whose digits clash with each other or with
    the rows above is refused at once.
    """
    try:
        board = replace(board, rules=tuple(rules))
    except ValueError as error:
        raise BadInput(f"--rules: {error}") from None
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 (importing it gives `input` its line editing)
    size = board.size
    warn(f"Type {size} rows of {size} cells, with 0 . ? or a space for a blank.")
    warn("`back` takes back a row. For another size, start again with --box.")
    rows: list[Grid] = []
    while len(rows) < size:
        line = _read(f"row {len(rows) + 1}: ")
        if line.strip().lower() == "back":
            rows = rows[:-1]
            continue
        try:
            # The user has pasted the whole puzzle.
            if not rows and len(line.strip()) >= board.cells:
                return Puzzle(board, parse_field(line, board).givens)
            row = parse_row(line, size)
            so_far = b"".join([*rows, row]).ljust(board.cells, b"\0")
            cause = clash(Puzzle(board, so_far))
            if cause:
                raise Misread(cause)
            rows.append(row)
        except Misread as error:
            warn(f"{error}; type that row again")
    return Puzzle(board, b"".join(rows))


def parse_row(line: str, size: int) -> Grid:
    """Parse a typed row. It has either one character for each cell, with a space for a blank, or
    cells with separators between them.
    """
    cells = list(line) if len(line) == size else split_cells(line)
    if len(cells) != size:
        # A line of about the right length was most likely meant as a character for each cell.
        typed = len(line) if len(line) < size + 2 else len(cells)
        raise Misread(f"that is {typed} cells, not {size}")
    for cell in cells:
        if value_of(cell) > size:
            raise Misread(f"{cell!r} is not a digit from 1 to {size}, nor a blank")
    return bytes(map(value_of, cells))


def _read(prompt: str) -> str:
    # The prompt goes to standard error, to keep it out of redirected output.
    if not sys.stdout.isatty():
        print(prompt, end="", file=sys.stderr, flush=True)
    try:
        return input(prompt if sys.stdout.isatty() else "")
    except EOFError:
        raise BadInput("the input ended before the last row") from None
