"""Finds a Sudoku program's answer in what it has printed."""

import re

from solvers.contract import Answer
from solvers.problems.board import Grid, parse_grid
from solvers.problems.grids import Puzzle

_NONE = r"(no solutions?|unsolvable|not solvable|unsat(isfiable)?|infeasible)"
# Programs use these words for other things too, so they mean "no solution" only in certain phrases.
_IMPOSSIBLE = r"(impossible|not possible)"
# This matches a line that says that there is no solution, and nothing else.
_BARE_CLAIM = re.compile(
    r"\W*((s|error|solutions?|answer|result|(the |this )?(puzzle|sudoku)( is| has)?|there is)\W+)*"
    rf"({_NONE}|{_IMPOSSIBLE}|none)( found| exists?| possible| to solve| puzzle| sudoku)?\W*"
)
# This matches a claim that there is no solution anywhere within a line.
_CLAIM = re.compile(
    rf"\b{_NONE}\b(?! (file|folder|director))"
    rf"|\b{_IMPOSSIBLE} (to (solve|complete|fill)|puzzle|sudoku|grid|board)\b"
    rf"|\b(puzzle|sudoku|grid|board|solution|solving)( #?\d+)?\W+(is )?{_IMPOSSIBLE}\b(?! to )"
    rf"|^[\W\d]*{_IMPOSSIBLE}\s*[(,:;.!]"
)
_WORD = re.compile(r"[0-9A-Za-z.]+")
_GAVE_UP = re.compile(r"time[d -]*out|\blimit\b|g[ai]v\w+ up")


def uncoloured(output: str) -> str:
    return re.sub(r"\x1b(\[[0-9;?]*[A-Za-z]|\(B)", "", output)


def says_none(output: str, failed: bool = False) -> bool:
    """Whether a line claims that there is no solution.

    If the program has `failed`, the line must say nothing else, since it may be an error message.
    """
    return any(
        _BARE_CLAIM.fullmatch(line) or (not failed and _CLAIM.search(line))
        for line in output.lower().splitlines()
        if not _GAVE_UP.search(line)
    )


def read_answer(puzzle: Puzzle, output: str, failed: bool = False) -> Answer | None:
    """The answer in a program's output, or None if there is none.

    The answer is the last full grid, or else a claim that there is no solution, or else the last
    partial grid. Programs often print the puzzle before its solution, or before "no solution".
    """
    output = uncoloured(output)
    grids = _grids(output, puzzle.board.size)
    said_none = says_none(output, failed)
    full = [grid for grid in grids if 0 not in grid and not (said_none and grid == puzzle.givens)]
    if said_none and not full:
        return Answer([], True)
    tried = full or [grid for grid in grids if grid != puzzle.givens]
    return Answer(tried[-1:], False) if tried else None


def _grids(output: str, size: int) -> list[Grid]:
    """Every grid in the output, whether it is on one line or drawn with a line for each row."""
    grids: list[Grid] = []
    rows: list[Grid] = []
    for line in [*output.splitlines(), "the end"]:
        words = _WORD.findall(line)
        # Each line is read in several ways, because its cells may follow a label or a row's name.
        # They may also follow a prompt from input(), which has no newline.
        prompted = _WORD.findall(re.split("[:>?]", line)[-1])
        readings = [_cells(some, size) for some in (words, words[1:], prompted, words[2:])]
        readings += [parse_grid(w) for word in words for w in (word, word.removesuffix("."))]
        whole = [cells for cells in readings if len(cells) == size * size and 255 not in cells]
        row = [cells for cells in readings[:3] if len(cells) == size and 255 not in cells]
        if row and not whole:
            rows.append(row[0])
        elif words:
            grids += _stacked(rows, size)
            grids += whole[-1:]
            rows = []
    return grids


def _stacked(rows: list[Grid], size: int) -> list[Grid]:
    """Split a block of rows into grids. A grid may start with an extra row of column numbers."""
    has_headings = len(rows) % size != 0 and len(rows) % (size + 1) == 0
    height = size + 1 if has_headings else size
    return [b"".join(rows[end - size : end]) for end in range(height, len(rows) + 1, height)]


def _cells(words: list[str], size: int) -> Grid:
    """The cells in a line's words: a number in each word, or else a symbol in each character."""
    if len(words) in (size, size * size) and all(re.fullmatch(r"\d\d?", word) for word in words):
        return bytes(map(int, words))
    return parse_grid("".join(words))
