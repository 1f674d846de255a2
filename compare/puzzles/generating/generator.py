"""Making classic puzzles: those of a given level, and the edge cases that test a solver."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import cycle
from random import Random

from compare.errors import BadInput
from compare.puzzles.symmetry import shuffled
from compare.readers.entry import LEVELS, Entry
from compare.readers.sudoku.cells import SIZES
from compare.verify import rules
from solvers import Board, Grid, Puzzle, Solver
from solvers.bitboard import Bitboard
from solvers.mrv import Mrv
from solvers.tuples import Tuples

ATTEMPTS = 2000  # the most attempts to make a puzzle of a given level
MAX_COUNTED = 10_000  # An edge case must have fewer solutions than this.


def board_of(size: int) -> Board:
    if size not in SIZES:
        raise BadInput(f"--size must be one of {', '.join(map(str, SIZES))}")
    return Board.of_size(size)


@cache
def _searcher(classic_nine: bool) -> Solver:
    return Bitboard() if classic_nine else Mrv()


@cache
def _deducer(level: str) -> Solver:
    """The weakest deducing solver that can solve a puzzle of this level."""
    if level == "hard":
        return Tuples()
    return Tuples(max_size=1 if level == "easy" else 2)


def solutions(puzzle: Puzzle, limit: int) -> list[Grid]:
    solver = _searcher(puzzle.board.key == "3x3")
    return [bytes(grid) for grid in solver.solve(puzzle, limit).solutions]


def level_of(puzzle: Puzzle) -> str:
    """The first of `LEVELS` whose deductions solve the puzzle.

    It does not measure how hard people find it: a hidden single, which they see at a glance, is a
    large tuple for the solver.
    """
    for level in LEVELS[:-1]:
        if _is_deducible(puzzle, level):
            return level
    return "evil"


def _is_deducible(puzzle: Puzzle, level: str) -> bool:
    return bool(_deducer(level).solve(puzzle, 1).solutions)


def full_grid(board: Board, rng: Random) -> Puzzle:
    """Make a random solved grid, by shuffling a grid, blanking part of it and solving it again,
    twelve times over.
    """
    grid = Puzzle(board, board.plain_solution())
    # On a large board, solving with more blanks would take too long.
    blank_share = 0.75 if board.size <= 12 else 0.45
    for _ in range(12):
        givens = bytes(d if rng.random() > blank_share else 0 for d in shuffled(grid, rng).givens)
        grid = Puzzle(board, rng.choice(solutions(Puzzle(board, givens), 20)))
    return shuffled(grid, rng)


def thinned(puzzle: Puzzle, rng: Random, keep: Callable[[Puzzle], object]) -> Puzzle:
    """Try removing each clue, in a random order. A removal stays if `keep` accepts the result."""
    clues = [cell for cell, given in enumerate(puzzle.givens) if given]
    for cell in rng.sample(clues, len(clues)):
        smaller = puzzle.with_given(cell, 0)
        if keep(smaller):
            puzzle = smaller
    return puzzle


def graded(board: Board, level: str, rng: Random) -> Puzzle:
    """Make a puzzle of the given level that has exactly one solution."""
    for _ in range(ATTEMPTS):
        puzzle = full_grid(board, rng)
        if level != "evil":
            puzzle = thinned(puzzle, rng, partial(_is_deducible, level=level))
        elif board.size <= 12:
            puzzle = thinned(puzzle, rng, _is_proper)
        else:
            # A minimal puzzle of this size takes hours to make. So a hard puzzle is made instead,
            # and a few more givens are removed from it.
            puzzle = thinned(puzzle, rng, partial(_is_deducible, level="hard"))
            puzzle = _with_fewer_givens(puzzle, rng)
        if level_of(puzzle) == level:
            return puzzle
    raise BadInput(f"found no {level} {board.size}x{board.size} puzzle; the board may be too small")


def _is_proper(puzzle: Puzzle) -> bool:
    return len(solutions(puzzle, 2)) == 1


def _with_fewer_givens(puzzle: Puzzle, rng: Random) -> Puzzle:
    least = puzzle.clues - (3 if puzzle.board.size <= 16 else 1)
    return thinned(puzzle, rng, lambda smaller: smaller.clues >= least and _is_proper(smaller))


def proper(board: Board, rng: Random) -> Puzzle:
    """A puzzle with one solution, of whatever level it turns out to be."""
    return thinned(full_grid(board, rng), rng, _is_proper)


def with_several(puzzle: Puzzle, rng: Random) -> Puzzle:
    """Remove givens from a puzzle with one solution until it has several."""
    while _is_proper(puzzle):
        puzzle = puzzle.with_given(rng.choice([c for c, d in enumerate(puzzle.givens) if d]), 0)
    return puzzle


def with_none(puzzle: Puzzle, rng: Random) -> Puzzle | None:
    """Add a wrong given to a puzzle with one solution, so that it has none but no givens clash."""
    solution = solutions(puzzle, 1)[0]
    wrong = [
        (cell, digit)
        for cell, digits in enumerate(puzzle.candidates())
        for digit in digits
        if digit != solution[cell]
    ]
    return puzzle.with_given(*rng.choice(wrong)) if wrong else None


def with_clash(puzzle: Puzzle, rng: Random, kind: int) -> Puzzle:
    """Make the givens clash, by repeating one in its row (`kind` 0), its column (1) or its box (2).
    If possible, it clashes in no other unit.
    """
    board = puzzle.board
    changed = [
        puzzle.with_given(other, given)
        for cell, given in enumerate(puzzle.givens)
        for other in board.units[board.units_of[cell][kind]]
        if given and other != cell
    ]
    tried = rng.sample(changed, min(len(changed), 30))
    return min(tried, key=lambda p: len(rules.faults(p, p.givens, blanks_allowed=True)))


def _levels_of(board: Board) -> tuple[str, ...]:
    """The levels that can be made on a board. One smaller than 9x9 may have only easy puzzles."""
    return LEVELS if board.size >= 9 else LEVELS[:1]


def graded_entries(board: Board, level: str | None, rng: Random) -> Iterator[Entry]:
    """Puzzles of one level, or of each level in turn, without end."""
    for name in cycle([level] if level else _levels_of(board)):
        yield Entry(graded(board, name, rng), level=name)


def edge_entries(board: Board, rng: Random) -> Iterator[Entry]:
    """Yield edge cases: an empty grid, a full one, and four whose givens clash. After those,
    puzzles with no solution alternate with puzzles that have several.
    """
    yield Entry(Puzzle(board, bytes(board.cells)), level="empty", id="empty")
    full = full_grid(board, rng)
    yield Entry(full, level="full", id="solutions=1")
    yield Entry(with_clash(full, rng, 2), level="clash", id="solutions=0")
    for kind in range(3):
        yield Entry(with_clash(proper(board, rng), rng, kind), level="clash", id="solutions=0")
    for level in cycle(_levels_of(board)):
        # An unsolvable puzzle is made from each level, since a harder puzzle hides the
        # contradiction more deeply. One that is made from an evil puzzle is kept only if reasoning
        # with tuples does not find the contradiction.
        for _ in range(ATTEMPTS):
            puzzle = graded(board, level, rng)
            broken = with_none(puzzle, rng)
            if broken and (level != "evil" or _deducer("hard").solve(broken, 1).partial):
                yield Entry(broken, level="unsolvable", id="solutions=0")
                break
        several = with_several(puzzle, rng)
        count = len(solutions(several, MAX_COUNTED))
        if count < MAX_COUNTED:
            yield Entry(several, level="several", id=f"solutions={count}")
