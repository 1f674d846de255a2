"""Reading an answer in what a program has printed."""

import re

from solvers.contract import Answer
from solvers.problems.board import Grid, parse_grid
from solvers.problems.grids import Puzzle

_NONE = r"(no solutions?|unsolvable|not solvable|unsat(isfiable)?|infeasible)"
_IMPOSSIBLE = r"(impossible|not possible)"  # which programs say of much else, too
_BARE_CLAIM = re.compile(
    r"\W*((s|error|solutions?|answer|result|(the |this )?(puzzle|sudoku)( is| has)?|there is)\W+)*"
    rf"({_NONE}|{_IMPOSSIBLE}|none)( found| exists?| possible| to solve| puzzle| sudoku)?\W*"
)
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
    """Does a line claim that there is no solution? After a failure it must say nothing else."""
    return any(
        _BARE_CLAIM.fullmatch(line) or (not failed and _CLAIM.search(line))
        for line in output.lower().splitlines()
        if not _GAVE_UP.search(line)
    )


def read_answer(puzzle: Puzzle, output: str, failed: bool = False) -> Answer | None:
    """The last full grid in a program's output, else its word that there is none, else any grid.

    Programs often print the puzzle before its solution, or before "no solution".
    """
    output = uncoloured(output)
    grids, said_none = _grids(output, puzzle.board.size), says_none(output, failed)
    full = [grid for grid in grids if 0 not in grid and not (said_none and grid == puzzle.givens)]
    if said_none and not full:
        return Answer([], True)
    tried = full or [grid for grid in grids if grid != puzzle.givens]
    return Answer(tried[-1:], False) if tried else None


def _grids(output: str, size: int) -> list[Grid]:
    grids: list[Grid] = []
    rows: list[Grid] = []
    for line in [*output.splitlines(), "the end"]:
        words = _WORD.findall(line)
        # A line may start with a label, and a row with its name.
        prompted = _WORD.findall(re.split("[:>?]", line)[-1])  # input() ends no line
        readings = [_cells(some, size) for some in (words, words[1:], prompted, words[2:])]
        readings += [parse_grid(w) for word in words for w in (word, word.removesuffix("."))]
        whole = [cells for cells in readings if len(cells) == size * size and 255 not in cells]
        row = [cells for cells in readings[:3] if len(cells) == size and 255 not in cells]
        if row and not whole:
            rows.append(row[0])
        elif words:
            tall = size + 1 if len(rows) % size and len(rows) % (size + 1) == 0 else size  # headed
            grids += [b"".join(rows[end - size : end]) for end in range(tall, len(rows) + 1, tall)]
            grids += whole[-1:]
            rows = []
    return grids


def _cells(words: list[str], size: int) -> Grid:
    if len(words) in (size, size * size) and all(re.fullmatch(r"\d\d?", word) for word in words):
        return bytes(map(int, words))
    return parse_grid("".join(words))
