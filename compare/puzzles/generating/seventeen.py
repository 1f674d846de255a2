"""Finding 17-clue puzzles, by walking from a known one through its neighbours."""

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
# The shares of all 49,158 that fall to naked and hidden singles, and to tuples but not to those.
BY_SINGLES, BY_TUPLES_ONLY = 21_905 / 49_158, (34_467 - 21_905) / 49_158
SURPLUS = 3  # neighbours resemble each other, so find more than are kept


def walk(rng: Random) -> Iterator[Puzzle]:
    """Pairwise inequivalent 17-clue puzzles with one solution, without end."""
    board, solver = START.board, Bitboard()
    peers = tables(board).peers
    seen: set[int] = set()
    waiting: deque[Grid] = deque()
    eighteens: deque[Grid] = deque(maxlen=300)  # only the newest: old ground is worked out

    def meet(givens: Grid) -> None:
        if (mark := fingerprint(givens)) not in seen:
            seen.add(mark)
            (waiting if givens.count(0) == 81 - 17 else eighteens).append(givens)

    def pad(puzzle: Puzzle) -> None:
        solution = solver.solve(puzzle, 1).solutions[0]
        for cell in rng.sample([cell for cell in range(81) if not puzzle.givens[cell]], 3):
            eighteens.append(puzzle.with_given(cell, solution[cell]).givens)

    meet(START.givens)
    found: list[Puzzle] = []
    while True:
        if waiting:
            givens = waiting.popleft()
            found.append(Puzzle(board, givens))
            yield found[-1]
            pad(found[-1])
        else:
            if not eighteens:
                pad(rng.choice(found))
            eighteens.rotate(rng.randrange(len(eighteens)))
            givens = eighteens.pop()
        for grids in neighbours(givens, peers):
            for grid in grids:
                meet(grid.tobytes())


def seventeens(count: int, rng: Random, progress: Callable[[int, int], None]) -> list[Puzzle]:
    """`count` of them, as easy and as hard as the full list, each under a random symmetry."""
    singles, tuples = Mrv(), Tuples()
    quotas = [round(count * BY_SINGLES), round(count * BY_TUPLES_ONLY)]
    quotas.append(count - sum(quotas))
    kinds: list[list[Puzzle]] = [[], [], []]
    for found, puzzle in enumerate(walk(rng), 1):
        if singles.solve(puzzle, 1).counters["guesses"] == 0:
            kinds[0].append(puzzle)
        else:
            kinds[1 if tuples.solve(puzzle, 1).solutions else 2].append(puzzle)
        progress(found, SURPLUS * count)
        enough = all(len(kind) >= quota for kind, quota in zip(kinds, quotas, strict=True))
        if enough and found >= SURPLUS * count:
            break
    kept = [p for kind, quota in zip(kinds, quotas, strict=True) for p in rng.sample(kind, quota)]
    rng.shuffle(kept)
    return [shuffled(puzzle, rng) for puzzle in kept]
