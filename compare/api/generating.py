"""Fresh puzzles, as the lines of a file."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from compare.engine.settings import check_range
from compare.errors import BadInput, unknown
from compare.puzzles.generating import generator
from compare.puzzles.generating.variant_generator import KINDS, USUAL_SIZES, proper, sizes
from compare.readers.entry import LEVELS, Entry
from compare.text import listing
from solvers import Puzzle

MAX_COUNT = 1_000_000
MAX_SEVENTEENS = 10_000  # the search finds three for each that it keeps, and 49,158 exist
EFFORTS = (1, 0.9, 0.8, 0.7, 0.6)  # in turn, so that each kind has hard and easy puzzles
BUNDLED_KINDS = [kind for kind in KINDS if kind != "adjacent"]


def generate_lines(
    count: int,
    size: int | None,
    level: str | None,
    seed: int,
    csv: bool,
    say: Callable[[str], None],
) -> Iterator[str]:
    check_range("count", count, MAX_SEVENTEENS if level == "17hint" else MAX_COUNT)
    if level == "variants" or level in KINDS:
        if csv:
            raise BadInput(
                f"--level {level} writes JSON Lines, which keep the level; drop --format"
            )
        kinds = BUNDLED_KINDS if level == "variants" else [level]
        yield from islice(_variant_lines(kinds, size, seed), count)
        return
    board, rng = generator.board_of(9 if size is None else size), Random(seed)
    entries: Iterable[Entry]
    if level == "17hint":
        from compare.puzzles.generating.seventeen import (
            seventeens,  # compiles code that nothing else needs
        )

        if board.size != 9:
            raise BadInput("17-clue puzzles are 9x9")

        def progress(found: int, wanted: int) -> None:
            if found % 250 == 0:
                say(f"found {found:,} of at least {wanted:,}")

        entries = map(Entry, seventeens(count, rng, progress))
    elif level == "edge":
        entries = generator.edge_entries(board, rng)
    elif level is None or level in LEVELS:
        entries = generator.graded_entries(board, level, rng)
    else:
        raise unknown("level", level, [*LEVELS, "edge", "17hint", *KINDS, "variants"])
    if csv:
        yield "puzzle,level,id\n"
    for entry in islice(entries, count):
        puzzle = entry.puzzle
        assert isinstance(puzzle, Puzzle)
        row = f"{puzzle.answer_text(puzzle.givens)},{entry.level},{entry.id}"
        yield f"{row if csv else puzzle}\n"


def _variant_lines(kinds: Sequence[str], size: int | None, seed: int) -> Iterator[str]:
    """The kinds in turn. A puzzle depends only on the seed, and on its kind, size and number."""
    for kind in kinds:
        if size is not None and size not in sizes(kind):
            raise BadInput(
                f"--size of a {kind} must be {listing(list(map(str, sizes(kind))), 'or')}"
            )
    for number in range(1, MAX_COUNT + 1):
        for kind in kinds:
            rng, effort = Random(f"{seed} {kind} {number}"), EFFORTS[(number - 1) % len(EFFORTS)]
            variant, _ = proper(kind, size or USUAL_SIZES[kind], rng, effort)
            record = {"id": f"{kind}-{number}", "level": kind, **variant.as_json()}
            yield json.dumps(record, separators=(",", ":")) + "\n"
