"""Fresh puzzles, as the lines of a file."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from random import Random

from compare.engine.settings import check_range
from compare.errors import BadInput, unknown
from compare.puzzles import generator
from compare.puzzles.entry import LEVELS, Entry
from compare.runs.files import grid_field

MAX_COUNT = 1_000_000
MAX_SEVENTEENS = 10_000  # the search finds three for each that it keeps, and 49,158 exist


def generate_lines(
    count: int, size: int, level: str | None, seed: int, csv: bool, say: Callable[[str], None]
) -> Iterator[str]:
    check_range("count", count, MAX_SEVENTEENS if level == "17hint" else MAX_COUNT)
    board, rng = generator.board_of(size), Random(seed)
    entries: Iterable[Entry]
    if level == "17hint":
        from compare.puzzles.seventeen import seventeens  # compiles code that nothing else needs

        if size != 9:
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
        raise unknown("level", level, [*LEVELS, "edge", "17hint"])
    if csv:
        yield "puzzle,level,id\n"
    for entry in islice(entries, count):
        puzzle = entry.puzzle
        yield f"{grid_field(puzzle.givens)},{entry.level},{entry.id}\n" if csv else f"{puzzle}\n"
