"""The command `sets`, and its subcommands `show`, `fetch` and `generate`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from compare.cli import options
from compare.cli.options import GroupedCommand, Seed, option
from compare.puzzles.choice import NOT_FOR_LISTING, Selection
from compare.puzzles.formats import GeneratedFormat, ShownFormat
from compare.text import warn

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def sets(context: typer.Context) -> None:
    """List the named sets; or show, fetch or generate puzzles."""
    from compare.puzzles.sets import catalogue

    if context.invoked_subcommand is not None:
        return
    print(f"{'name':14} {'puzzles':>7}  {'here':10}  what, and its source")
    for known in catalogue().values():
        if not known.origins:
            here = "bundled"
        elif known.path.is_file():
            here = "downloaded"
        else:
            here = "no"
        print(f"{known.name:14} {known.puzzles:7}  {here:10}  {known.about} ({known.credit})")


@app.command(cls=GroupedCommand)
@options.with_problem_flags(without=NOT_FOR_LISTING)
def show(
    # --sample has its own help text here, since this command takes no sample by default.
    sample: Annotated[int | None, option("A seeded sample, as `run` takes it.", "N")] = None,
    format: Annotated[
        ShownFormat,
        option(
            "lines: a classic puzzle's cells, and JSON for any other. json: all in JSON, with "
            "their levels and solutions. xcsp3 or minizinc: one problem, for other solvers. "
            "Default: lines."
        ),
    ] = ShownFormat.LINES,
    **flags: Any,
) -> None:
    """Print the problems of a source as they were read, or convert one."""
    import shutil
    import tempfile

    from compare.puzzles.writing import selection_as_text

    selection = Selection.whole(sample=sample, **options.given(flags))
    # Nothing is printed until all is read, so that a bad line gives an error and not half a list.
    with tempfile.SpooledTemporaryFile(1 << 24, "w+") as held_back:
        for text in selection_as_text(selection, format, warn):
            held_back.write(text)
        held_back.seek(0)
        shutil.copyfileobj(held_back, sys.stdout)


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
    ] = GeneratedFormat.LINES,
    out: Annotated[Path | None, option("A new file. Default: standard output.", "FILE")] = None,
) -> None:
    """Make fresh puzzles."""
    from compare.api import generating
    from compare.api import sets as api

    if out:
        api.generate(count=count, size=size, level=level, seed=seed, format=format, out=out)
    else:  # Each puzzle is printed as soon as it is made.
        sys.stdout.writelines(generating.generate_lines(count, size, level, seed, format, warn))
