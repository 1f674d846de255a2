"""Finding 17-clue puzzles by local search, starting from a known one.

The search moves among proper puzzles of 17 and 18 clues. A puzzle's neighbours differ from it in a
few clues; solvers/compiled/neighbours.py finds them.
"""

from collections import deque
from collections.abc import Callable, Iterator
from random import Random

from compare.puzzles.symmetry import fingerprint, shuffled
from solvers import Grid, Puzzle
from solvers.bitboard import Bitboard
from solvers.compiled.boards import tables
from solvers.compiled.neighbours import neighbours
from solvers.mrv import Mrv
from solvers.tuples import Tuples

# The first entry of Gordon Royle's catalogue.
START = Puzzle.parse(
    ".......1.4.........2...........5.4.7..8...3....1.9....3..4..2...5.1........8.6..."
)
# Of the 49,158 known 17-clue puzzles, these are the share that naked and hidden singles solve, and
# the share that tuples solve but singles do not.
BY_SINGLES = 21_905 / 49_158
BY_TUPLES_ONLY = (34_467 - 21_905) / 49_158
# Puzzles found in succession resemble each other, so this many are found for each that is kept.
SURPLUS = 3


def walk(rng: Random) -> Iterator[Puzzle]:
    """Yield 17-clue puzzles without end. Each has one solution, and no two are equivalent."""
    board = START.board
    solver = Bitboard()
    peers = tables(board).peers
    seen: set[int] = set()
    waiting: deque[Grid] = deque()  # the 17-clue puzzles that have not been yielded yet
    # Only the newest 18-clue puzzles are kept, since old ones' neighbours have mostly been seen.
    eighteens: deque[Grid] = deque(maxlen=300)

    def enqueue_if_new(givens: Grid) -> None:
        mark = fingerprint(givens)
        if mark not in seen:
            seen.add(mark)
            queue = waiting if givens.count(0) == 81 - 17 else eighteens
            queue.append(givens)

    def enqueue_with_another_clue(puzzle: Puzzle) -> None:
        solution = solver.solve(puzzle, 1).solutions[0]
        for cell in rng.sample([cell for cell in range(81) if not puzzle.givens[cell]], 3):
            eighteens.append(puzzle.with_given(cell, solution[cell]).givens)

    enqueue_if_new(START.givens)
    found: list[Puzzle] = []
    while True:
        if waiting:
            givens = waiting.popleft()
            found.append(Puzzle(board, givens))
            yield found[-1]
            enqueue_with_another_clue(found[-1])
        else:
            if not eighteens:
                enqueue_with_another_clue(rng.choice(found))
            eighteens.rotate(rng.randrange(len(eighteens)))
            givens = eighteens.pop()
        for grids in neighbours(givens, peers):
            for grid in grids:
                enqueue_if_new(grid.tobytes())


def seventeens(count: int, rng: Random, progress: Callable[[int, int], None]) -> list[Puzzle]:
    """`count` shuffled 17-clue puzzles, with the same mix of easy and hard as the full list."""
    singles = Mrv()
    tuples = Tuples()
    # The three kinds of puzzle are those that singles solve, those that need tuples, and the rest.
    quotas = [round(count * BY_SINGLES), round(count * BY_TUPLES_ONLY)]
    quotas.append(count - sum(quotas))
    kinds: list[list[Puzzle]] = [[], [], []]
    for found, puzzle in enumerate(walk(rng), 1):
        if singles.solve(puzzle, 1).counters["guesses"] == 0:
            kinds[0].append(puzzle)
        elif tuples.solve(puzzle, 1).solutions:
            kinds[1].append(puzzle)
        else:
            kinds[2].append(puzzle)
        progress(found, SURPLUS * count)
        enough = all(len(kind) >= quota for kind, quota in zip(kinds, quotas, strict=True))
        if enough and found >= SURPLUS * count:
            break
    kept = [p for kind, quota in zip(kinds, quotas, strict=True) for p in rng.sample(kind, quota)]
    rng.shuffle(kept)
    return [shuffled(puzzle, rng) for puzzle in kept]
