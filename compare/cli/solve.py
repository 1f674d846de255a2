import io
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from compare.cli.options import SPEC, Box, Files, Index, Level, Sets, SkipBad, option
from compare.errors import BadInput
from compare.text import warn

if TYPE_CHECKING:
    from compare.puzzles.entry import Entry


def solve(
    puzzle: Annotated[
        str | None,
        typer.Argument(
            metavar="PUZZLE",
            help="Its cells in reading order. With no puzzle and no source, it is read from a pipe "
            "or asked for.",
        ),
    ] = None,
    sets: Sets = None,
    files: Files = None,
    level: Level = None,
    index: Index = None,
    solver: Annotated[str | None, option(f"{SPEC}. Default: the reference solver.", "SPEC")] = None,
    explain: Annotated[
        bool, option("Print the tuple solver's deductions.", None, "--explain")
    ] = False,
    timeout: Annotated[float, option("Default: 10.", "SECONDS")] = 10,
    box: Box = None,
    skip_bad: SkipBad = False,
) -> None:
    """Solve one puzzle, and say whether its solution is unique."""
    from rich.console import Console

    from compare.engine.settings import Settings
    from compare.engine.specs import parse_specs
    from compare.report.solution import print_deductions, print_solution
    from compare.workflows import solving

    specs, settings = parse_specs([solver], warn) if solver else [], Settings(timeout=timeout)
    entry = _one_puzzle(puzzle, sets or [], files or [], level, index, box, skip_bad)
    solved, console = solving.solve(entry, specs, settings, warn), Console(soft_wrap=True)
    if explain:
        options = next((spec.recipe.options for spec in specs if spec.name == "tuples"), {})
        print_deductions(entry.puzzle, console, **options)
    print_solution(entry.puzzle, solved.rows, solved.truth, solved.reference, console)
    raise typer.Exit(int(any(row.status == "wrong" for row in solved.rows)))


def _one_puzzle(
    text: str | None,
    sets: list[str],
    files: list[str],
    level: str | None,
    index: int | None,
    box: str | None,
    skip_bad: bool,
) -> "Entry":
    import os

    from compare.cli.prompt import ask_for_puzzle
    from compare.puzzles.entry import Entry
    from compare.puzzles.readers import Reader
    from compare.puzzles.selection import Selection, parse_box, sources
    from solvers import Board

    if len(sets) + len(files) + (text is not None) > 1:
        raise BadInput("give one puzzle, or one --set, or one --file")
    if text == "-" or (text and os.path.exists(text)):  # noqa: PTH110 (Path raises on a long name)
        files, text = [text], None
    if text is not None:
        stream = io.BytesIO(text.encode(errors="replace"))
        entries = Reader(warn, parse_box(box)).read_stream(stream, "the argument")
    elif sets or files or not sys.stdin.isatty():
        files = files or ([] if sets else ["-"])
        wanted = Selection(sets, files, level, index, all=True, box=box, skip_bad=skip_bad)
        _, entries = next(sources(wanted, warn))
    else:
        return Entry(ask_for_puzzle(parse_box(box) or Board.of_size(9)))
    if (first := next(entries, None)) is None:
        raise BadInput(f"{text!r:.90} is no puzzle (such as 81 cells in reading order), nor a file")
    if next(entries, None):
        warn("there are several puzzles, and this is the first; --index N picks another")
    return first
