"""The fuzzer's inputs. A trap makes random problems of one sort on which solvers often go wrong,
such as puzzles whose givens clash, or near copies of an earlier puzzle.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from random import Random
from typing import Any, NamedTuple

from compare.puzzles import sets
from compare.puzzles.generating import generator, variant_generator
from compare.puzzles.generating.random_models import random_model
from compare.puzzles.symmetry import shuffled
from solvers import Board, Grid, Problem, Puzzle, Variant

KINDS = ("classic", *variant_generator.KINDS, "model")
# The fuzzer uses this jigsaw to find out whether a solver is told a grid's rules as well as its
# digits. Only such a solver accepts it.
EASY_JIGSAW = Variant.from_json(
    {"puzzle": ".234341221434321", "regions": "aabbaabbcccdcddd"}
).problem()

Maker = Callable[[Random], Puzzle]


class Trap(NamedTuple):
    """An endless source of problems of one sort."""

    name: str
    make: Callable[[Random], Problem]
    # Called with a problem that was solved quickly, so that later ones can be made from it.
    remember: Callable[[Any], None] = lambda problem: None


def by_family(kinds: Sequence[str], sizes: Sequence[int] | None = None) -> dict[str, list[Trap]]:
    """The traps for these kinds, grouped under "classic", "variant" and "model". Without `sizes`,
    the boards are small.
    """
    families = {"classic": [], "variant": _variant_traps(kinds, sizes), "model": []}
    if "classic" in kinds:
        for size in sizes or [9, 4, 6]:
            classic = ClassicTraps(Board.of_size(size))
            families["classic"] += [
                Trap(f"{classic.board.box} {name}", make, classic.earlier.append)
                for name, make in classic.makers.items()
            ]
    if "model" in kinds:
        with_objective = partial(random_model, objective=True)
        families["model"] = [Trap("model", random_model), Trap("objective", with_objective)]
    return families


def _variant_traps(kinds: Sequence[str], sizes: Sequence[int] | None) -> list[Trap]:
    found = []
    for size in sizes or [4, 5, 6, 9]:
        for kind, usual_size in variant_generator.USUAL_SIZES.items():
            is_wanted = kind in kinds and (sizes or size <= usual_size)
            if is_wanted and size in variant_generator.sizes(kind):
                found.append(Trap(f"{kind} {size}", VariantTraps(kind, size).make))
    return found


class VariantTraps:
    """Makes puzzles of one kind of variant. Each starts with exactly one solution, and may then
    have clues added, removed or made wrong.
    """

    def __init__(self, kind: str, size: int) -> None:
        self.kind = kind
        self.size = size
        self.proper: tuple[Variant, Grid] | None = None

    def make(self, rng: Random) -> Problem:
        # A proper puzzle takes longer to make than to solve, so each is used about five times.
        if not self.proper or rng.random() < 0.2:
            self.proper = variant_generator.proper(self.kind, self.size, rng)
        variant, solution = self.proper
        variant = self.filled(variant, solution, rng)
        for change in (self.loosened, self.spoiled):
            if rng.random() < 0.4:
                variant = change(variant, rng)
        return variant.problem()

    def filled(self, variant: Variant, solution: Grid, rng: Random) -> Variant:
        """The variant with some of its blanks filled from the solution."""
        share = rng.choice([0, 0, 0.2, 0.6, 1])
        givens = bytearray(variant.givens)
        for cell, digit in enumerate(solution):
            if not givens[cell] and rng.random() < share:
                givens[cell] = digit
        return replace(variant, givens=bytes(givens))

    def loosened(self, variant: Variant, rng: Random) -> Variant:
        """The variant with only some of its clues. The first cage and the first sign always stay,
        so that its kind does not change.
        """
        share = rng.choice([0.3, 0.7, 0.9])
        return replace(
            variant,
            givens=_some_of(variant.givens, share, rng),
            cages=variant.cages[:1] + tuple(c for c in variant.cages[1:] if rng.random() < share),
            less=variant.less[:1] + tuple(p for p in variant.less[1:] if rng.random() < share),
        )

    def spoiled(self, variant: Variant, rng: Random) -> Variant:
        """The variant with one cage, sign or given changed, which usually leaves no solution."""
        cages = list(variant.cages)
        less = list(variant.less)
        givens = bytearray(variant.givens)
        if cages and rng.random() < 0.7:
            cage = cages.pop(rng.randrange(len(cages)))
            cages.append(cage._replace(value=cage.value + rng.choice([-1, 1, 2])))
        elif less and rng.random() < 0.7:
            lesser, greater = less.pop(rng.randrange(len(less)))
            less.append((greater, lesser))
        else:
            givens[rng.randrange(variant.cells)] = rng.randint(1, variant.size)
        return replace(variant, givens=bytes(givens), cages=tuple(cages), less=tuple(less))


class ClassicTraps:
    """Makes classic puzzles of several sorts on one board.

    `makers` has a function for each sort. Some of them start from a puzzle in `earlier`.
    """

    def __init__(self, board: Board) -> None:
        self.board = board
        self.earlier: deque[Puzzle] = deque(maxlen=50)
        # Puzzles with many givens come first, because even the slowest solver can solve them.
        self.easy_makers: dict[str, Maker] = {
            "dense": self.dense,
            "full": partial(generator.full_grid, board),
            "dense, no solution": lambda rng: self.spoiled(self.dense(rng), rng),
            "full, clash": lambda rng: self.clashing(generator.full_grid(board, rng), rng),
            "dense, clash": lambda rng: self.clashing(self.dense(rng), rng),
        }
        self.makers: dict[str, Maker] = {
            **self.easy_makers,
            "one solution": self.proper,
            "several solutions": lambda rng: generator.with_several(self.proper(rng), rng),
            "symmetry of an earlier one": lambda rng: shuffled(self.recall(rng), rng),
            "an earlier one, changed": self.changed,
            "no solution": lambda rng: self.spoiled(self.proper(rng), rng),
            "empty or nearly": lambda rng: self.thin(rng, rng.choice([0, 0, 0.03, 0.1, 0.2])),
            "clash": lambda rng: self.clashing(self.proper(rng), rng),
        }
        if board.box == "3x3":
            self.makers["17 clues"] = lambda rng: shuffled(rng.choice(_seventeens()), rng)

    def thin(self, rng: Random, share: float) -> Puzzle:
        """A solved grid, of which only about this share is given."""
        grid = generator.full_grid(self.board, rng).givens
        return Puzzle(self.board, _some_of(grid, share, rng))

    def dense(self, rng: Random) -> Puzzle:
        return self.thin(rng, rng.uniform(0.55, 0.97))

    def proper(self, rng: Random) -> Puzzle:
        if self.board.size > 9:  # A minimal puzzle would take too long to make.
            return generator.graded(self.board, "easy", rng)
        return generator.proper(self.board, rng)

    def spoiled(self, puzzle: Puzzle, rng: Random) -> Puzzle:
        return generator.with_none(puzzle, rng) or puzzle

    def clashing(self, puzzle: Puzzle, rng: Random) -> Puzzle:
        return generator.with_clash(puzzle, rng, rng.randrange(3)) if puzzle.clues else puzzle

    def recall(self, rng: Random) -> Puzzle:
        return rng.choice(self.earlier) if self.earlier else self.dense(rng)

    def changed(self, rng: Random) -> Puzzle:
        """An earlier puzzle with one cell changed. A solver with a faulty cache may confuse the two
        puzzles.
        """
        puzzle = self.recall(rng)
        cell = rng.randrange(self.board.cells)
        digits = [0] if puzzle.givens[cell] else puzzle.candidates()[cell]
        return puzzle.with_given(cell, rng.choice(digits or [0]))


def _some_of(grid: Grid, share: float, rng: Random) -> Grid:
    """Keep each digit with this probability, and blank the others."""
    return bytes(digit if rng.random() < share else 0 for digit in grid)


@cache
def _seventeens() -> list[Puzzle]:
    return [Puzzle.parse(line) for line in sets.named("17hint").path.read_text().split()]
