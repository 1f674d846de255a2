"""The options that several commands share."""

from typing import Annotated, Any

import typer


def option(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


SPEC = (
    "NAME, NAME:key=value,..., NAME@VERSION, file.py:function, package.module:function, "
    "cmd:COMMAND or pipe:COMMAND"
)

Sets = Annotated[list[str] | None, option("A named set; see `compare sets`.", "NAME", "--set")]
Files = Annotated[
    list[str] | None,
    option("A file or folder in any layout; - is standard input.", "PATH", "--file"),
]
Level = Annotated[str | None, option("Only the puzzles of this level.", "NAME")]
Index = Annotated[int | None, option("Only the Nth puzzle, from 1, after --level.", "N")]
Box = Annotated[str | None, option("The shape of a box, if it is not the usual one.", "RxC")]
SkipBad = Annotated[
    bool, option("Go on past malformed puzzles, and count them.", None, "--skip-bad")
]
Seed = Annotated[int, option("Seeds every random choice. Default: 0.", "S")]
