"""Making puzzles of each kind of variant.

Each puzzle starts with clues that give its whole solution. The clues are then removed or weakened
one at a time, in a random order, as long as the puzzle keeps just one solution.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import inf
from random import Random

from compare.verify.variant_search import GaveUp, cage_value, search
from solvers import Cage, Grid, Variant
from solvers.problems.units import usual_box

# The size of each kind in the set `variants`. Some are only 6x6, because plain backtracking takes
# minutes on a 9x9 killer, for example.
USUAL_SIZES = {
    "diagonal": 9,
    "windoku": 9,
    "jigsaw": 9,
    "latin": 9,
    "killer": 6,
    "kenken": 6,
    "futoshiki": 6,
    "adjacent": 6,
}
KINDS = tuple(USUAL_SIZES)
MAX_CAGE = 4  # the most cells in a cage
# A search is limited in steps, not seconds, so that a seed always gives the same puzzle.
STEPS = 300


def sizes(kind: str) -> tuple[int, ...]:
    """The sizes in which a kind can be made."""
    if kind == "windoku":
        return 4, 9
    return (4, 6, 8, 9) if kind in ("diagonal", "killer") else (4, 5, 6, 7, 8, 9)


def solutions(variant: Variant, limit: int) -> list[Grid]:
    return list(islice(search(variant, inf), limit))


def proper(kind: str, size: int, rng: Random, effort: float = 1) -> tuple[Variant, Grid]:
    """A puzzle with one solution, and that solution.

    `effort` is the share of the clues whose removal is tried. A lower effort gives an easier
    puzzle.
    """
    empty, grid = _full_grid(kind, size, rng)
    if kind in ("killer", "kenken"):
        return _caged(empty, grid, kind, rng, effort), grid
    variant = replace(empty, givens=grid)
    pairs = empty.neighbours()
    if kind == "futoshiki":
        less = tuple((a, b) if grid[a] < grid[b] else (b, a) for a, b in pairs)
        variant = replace(variant, less=less)
    elif kind == "adjacent":
        adjacent = tuple((a, b) for a, b in pairs if abs(grid[a] - grid[b]) == 1)
        variant = replace(variant, adjacent=adjacent)
    return _thinned(variant, rng, effort), grid


def _full_grid(kind: str, size: int, rng: Random) -> tuple[Variant, Grid]:
    """A grid with nothing but the kind's units, and one way to fill it."""
    # A search that fails is started afresh. Some jigsaws cannot be filled, and a fresh start is
    # quicker than a long search.
    while True:
        if kind == "jigsaw":
            empty = Variant(size, regions=_regions(size, rng))
        elif kind == "killer":
            empty = Variant(size)
        elif kind in ("diagonal", "windoku"):
            empty = Variant(size, rules=(kind,))
        else:
            empty = Variant(size, rules=("latin",))
        with suppress(GaveUp, StopIteration):
            return empty, next(search(empty, STEPS, rng))


def _regions(size: int, rng: Random) -> tuple[int, ...]:
    """Make the random regions of a jigsaw. They start as the boxes, and then swap cells in ways
    that leave each region in one piece.
    """
    height, width = usual_box(size)
    regions = [r // height * height + c // width for r in range(size) for c in range(size)]
    pairs = Variant(size).neighbours()
    beside: list[list[int]] = [[] for _ in range(size**2)]
    for a, b in pairs:
        beside[a].append(b)
        beside[b].append(a)

    def in_one_piece(start: int) -> bool:
        piece = [start]
        for cell in piece:
            piece += [c for c in beside[cell] if regions[c] == regions[start] and c not in piece]
        return len(piece) == size

    for _ in range(20 * size**2):
        one, other = rng.sample(range(size**2), 2)
        regions[one], regions[other] = regions[other], regions[one]
        if not (in_one_piece(one) and in_one_piece(other)):
            regions[one], regions[other] = regions[other], regions[one]
    return tuple(regions)


def _thinned(variant: Variant, rng: Random, effort: float) -> Variant:
    """Remove givens and signs while the solution stays unique. Most givens are tried before any
    sign, so that mainly signs are left.
    """
    cells = rng.sample(range(variant.cells), variant.cells)
    last: list[int | tuple[int, int]] = [*cells[: variant.size], *variant.less]
    clues = [*cells[variant.size :], *rng.sample(last, len(last))]
    for clue in clues[: round(effort * len(clues))]:
        if isinstance(clue, int):
            givens = variant.givens[:clue] + b"\0" + variant.givens[clue + 1 :]
            weaker = replace(variant, givens=givens)
        else:
            weaker = replace(variant, less=tuple(pair for pair in variant.less if pair != clue))
        if weaker.kind == variant.kind and _is_proper(weaker):  # a futoshiki keeps its last sign
            variant = weaker
    return variant


def _caged(empty: Variant, grid: Grid, kind: str, rng: Random, effort: float) -> Variant:
    """Make a killer or a KenKen whose only solution is `grid`. Each cell starts in a cage of its
    own, and cages that touch are joined while the solution stays unique.
    """

    def cages_on(cells: tuple[int, ...]) -> Iterator[Cage]:
        """Each cage on these cells that the solution satisfies."""
        digits = tuple(grid[cell] for cell in cells)
        if kind == "killer":
            ops = [""] if len(set(digits)) == len(digits) else []
        else:
            ops = list({1: "+", 2: "+-*/"}.get(len(cells), "+*"))
        for op in ops:
            value = cage_value(digits, op)
            if value:
                yield Cage(cells, value, op)

    cages = [cage for cell in range(empty.cells) for cage in cages_on((cell,))]
    pairs = empty.neighbours()
    for a, b in rng.sample(pairs, round(effort * len(pairs))):
        touching = [cage for cage in cages if a in cage.cells or b in cage.cells]
        cells = tuple(cell for cage in touching for cell in cage.cells)
        if len(touching) != 2 or len(cells) > MAX_CAGE:
            continue
        joined = list(cages_on(cells))
        if joined:
            fewer = [*(cage for cage in cages if cage not in touching), rng.choice(joined)]
            if _is_proper(replace(empty, cages=tuple(fewer))):
                cages = fewer
    return replace(empty, cages=tuple(cages))


def _is_proper(variant: Variant) -> bool:
    """Whether a search within the step limit shows that the puzzle has exactly one solution."""
    try:
        return len(list(islice(search(variant, STEPS), 2))) == 1
    except GaveUp:
        return False
