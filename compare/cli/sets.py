import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from compare.cli.options import (
    Box,
    Data,
    Files,
    Index,
    Level,
    Models,
    Rules,
    Seed,
    Sets,
    SkipBad,
    option,
)
from compare.errors import BadInput
from compare.text import warn

app = typer.Typer(rich_markup_mode=None)


class GeneratedFormat(StrEnum):
    lines = "lines"
    csv = "csv"


class ShownFormat(StrEnum):
    lines = "lines"
    json = "json"
    xcsp3 = "xcsp3"
    minizinc = "minizinc"


@app.callback(invoke_without_command=True)
def sets(context: typer.Context) -> None:
    """List the named sets; or show, fetch or generate puzzles."""
    from compare.puzzles.sets import catalogue

    if context.invoked_subcommand is None:
        print(f"{'name':14} {'puzzles':>7}  {'here':10}  what, and its source")
        for known in catalogue().values():
            here = (
                "bundled" if not known.origins else "downloaded" if known.path.is_file() else "no"
            )
            print(f"{known.name:14} {known.puzzles:7}  {here:10}  {known.about} ({known.credit})")


@app.command()
def show(
    sets: Sets = None,
    files: Files = None,
    data: Data = None,
    models: Models = None,
    level: Level = None,
    index: Index = None,
    sample: Annotated[int | None, option("A seeded sample, as `run` takes it.", "N")] = None,
    seed: Seed = 0,
    box: Box = None,
    rules: Rules = None,
    skip_bad: SkipBad = False,
    format: Annotated[
        ShownFormat,
        option(
            "lines: a classic puzzle's cells, and JSON for any other. json: all in JSON, with "
            "their levels and solutions. xcsp3 or minizinc: one problem, for other solvers. "
            "Default: lines."
        ),
    ] = ShownFormat.lines,
) -> None:
    """Print the problems of a source as they were read, or convert one."""
    import shutil
    import tempfile

    from compare.puzzles.selection import Selection, sources, translated
    from compare.puzzles.writing import write

    wanted = Selection(
        sets or [], files or [], level, index, sample, sample is None, seed, 0, box, skip_bad,
        rules or [], models=models or [], data=data or [],
    )  # fmt: skip
    entries = (entry for _, chosen in sources(wanted, warn) for entry in chosen)
    # Held back, so that a bad line far down prints an error and not half a list.
    with tempfile.SpooledTemporaryFile(1 << 24, "w+") as lines:
        for text in write(map(translated, entries), format, warn):
            lines.write(text)
        lines.seek(0)
        shutil.copyfileobj(lines, sys.stdout)


@app.command()
def fetch(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME", help="Public sets; see `compare sets`.")
    ],
) -> None:
    """Download sets now, and print where they are."""
    from compare.puzzles.sets import named

    for known in [named(name) for name in names]:
        print(known.fetch(warn))


@app.command()
def generate(
    count: Annotated[int, option("How many. Default: 10.", "N")] = 10,
    size: Annotated[
        int | None,
        option("Of the board. Default: 9, but 6 for killer, kenken, futoshiki and adjacent.", "N"),
    ] = None,
    level: Annotated[
        str | None,
        option(
            "easy, medium, hard or evil, for the solver tuples. Default: each in turn. Also edge "
            "(odd cases), 17hint (17 clues; slow), or a kind: diagonal, windoku, jigsaw, latin, "
            "killer, kenken, futoshiki, adjacent, or variants for several in turn.",
            "NAME",
        ),
    ] = None,
    seed: Seed = 0,
    format: Annotated[
        GeneratedFormat, option("csv keeps each puzzle's level. Default: lines.")
    ] = GeneratedFormat.lines,
    out: Annotated[Path | None, option("A new file. Default: standard output.", "FILE")] = None,
) -> None:
    """Make fresh puzzles."""
    from compare.api.generating import generate_lines

    if out and out.exists():
        raise BadInput(f"{out} exists already; choose another --out")
    lines = generate_lines(count, size, level, seed, format is GeneratedFormat.csv, warn)
    if out:
        out.write_text("".join(lines))
    else:
        sys.stdout.writelines(lines)
