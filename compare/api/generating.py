"""`compare sets generate`: fresh puzzles, as the lines of a file."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from compare.engine.settings import check_range
from compare.errors import BadInput, unknown
from compare.puzzles.formats import GeneratedFormat
from compare.puzzles.generating import generator
from compare.puzzles.generating.variant_generator import KINDS, USUAL_SIZES, proper, sizes
from compare.readers.entry import LEVELS, Entry
from compare.text import listing
from solvers import Board, Puzzle

MAX_COUNT = 1_000_000
# The search finds three 17-clue puzzles for each one that it keeps, and only 49,158 exist.
MAX_SEVENTEENS = 10_000
# Each is a share of a variant's clues that the generator tries to remove. The shares are used in
# turn, so that each kind gets both hard and easy puzzles.
EFFORTS = (1, 0.9, 0.8, 0.7, 0.6)
# These are the kinds in the bundled set `variants`.
BUNDLED_KINDS = [kind for kind in KINDS if kind != "adjacent"]


def generate_lines(
    count: int,
    size: int | None,
    level: str | None,
    seed: int,
    format: GeneratedFormat,
    say: Callable[[str], None],
) -> Iterator[str]:
    """Yield each line as soon as its puzzle is made. `say` is told how a slow search is going."""
    check_range("count", count, MAX_SEVENTEENS if level == "17hint" else MAX_COUNT)
    as_csv = format == GeneratedFormat.CSV
    if level == "variants" or level in KINDS:
        if as_csv:
            raise BadInput(
                f"--level {level} writes JSON Lines, which keep the level; drop --format"
            )
        kinds = BUNDLED_KINDS if level == "variants" else [level]
        yield from islice(_variant_lines(kinds, size, seed), count)
        return
    board = generator.board_of(9 if size is None else size)
    entries = _classic_entries(board, level, count, Random(seed), say)
    if as_csv:
        yield "puzzle,level,id\n"
    for entry in islice(entries, count):
        puzzle = entry.puzzle
        assert isinstance(puzzle, Puzzle)
        if as_csv:
            yield f"{puzzle.answer_text(puzzle.givens)},{entry.level},{entry.id}\n"
        else:
            yield f"{puzzle}\n"


def _classic_entries(
    board: Board, level: str | None, count: int, rng: Random, say: Callable[[str], None]
) -> Iterable[Entry]:
    if level is None or level in LEVELS:
        return generator.graded_entries(board, level, rng)
    if level == "edge":
        return generator.edge_entries(board, rng)
    if level != "17hint":
        raise unknown("level", level, [*LEVELS, "edge", "17hint", *KINDS, "variants"])
    if board.size != 9:
        raise BadInput("17-clue puzzles are 9x9")
    # This is imported only here, because the import compiles code that nothing else needs.
    from compare.puzzles.generating.seventeen import seventeens

    def progress(found: int, wanted: int) -> None:
        if found % 250 == 0:
            say(f"found {found:,} of at least {wanted:,}")

    return map(Entry, seventeens(count, rng, progress))


def _variant_lines(kinds: Sequence[str], size: int | None, seed: int) -> Iterator[str]:
    """Yield a JSON line for a new puzzle of each kind in turn. A puzzle depends only on the seed,
    and on its kind, size and number."""
    for kind in kinds:
        if size is not None and size not in sizes(kind):
            allowed = listing([str(each) for each in sizes(kind)], "or")
            raise BadInput(f"--size of a {kind} must be {allowed}")
    for number in range(1, MAX_COUNT + 1):
        effort = EFFORTS[(number - 1) % len(EFFORTS)]
        for kind in kinds:
            rng = Random(f"{seed} {kind} {number}")
            variant, _ = proper(kind, size or USUAL_SIZES[kind], rng, effort)
            record = {"id": f"{kind}-{number}", "level": kind, **variant.as_json()}
            yield json.dumps(record, separators=(",", ":")) + "\n"
