"""The options that several commands share, and the groups in which help lists them."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

PUZZLES, SOLVERS, LIMITS, FOLDER = "Which puzzles", "Which solvers", "Each solve", "The run"


def option(help: str, metavar: str | None = None, *names: str, group: str | None = None) -> Any:
    return typer.Option(
        *names, help=help, metavar=metavar, show_default=False, rich_help_panel=group
    )


class GroupedCommand(TyperCommand):
    """Lists options under their groups. Typer would need rich for that, which is slow to load."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                group = getattr(parameter, "rich_help_panel", None) or usual
                groups.setdefault(group, []).append(record)
        for group, records in groups.items():
            with formatter.section(group):
                formatter.write_dl(records)


SPEC = (
    "A NAME from `compare solvers`, NAME@VERSION, file.py:function, file.py:Class.method, "
    "file.py:AdapterClass or package.module:function, each with :key=value,... for options; or a "
    "program, as cmd:COMMAND, pipe:COMMAND, xcsp3:COMMAND or fzn:COMMAND"
)

Sets = Annotated[
    list[str] | None, option("A named set; see `compare sets`.", "NAME", "--set", group=PUZZLES)
]
Files = Annotated[
    list[str] | None,
    option(
        "Sudoku in any layout, or a model: our JSON, MiniZinc, XCSP3, DIMACS or CP-SAT's .pb. A "
        "file, a folder, or - for standard input.",
        "PATH",
        "--file",
        group=PUZZLES,
    ),
]
Data = Annotated[
    list[str] | None,
    option(
        "Data for a script or a MiniZinc model: a file, a glob or a folder. Each file makes a "
        "problem.",
        "PATH",
        "--data",
        group=PUZZLES,
    ),
]
Models = Annotated[
    list[str] | None,
    option(
        "A script for CP-SAT, CPMpy or python-constraint, which is stopped at its first solve: "
        "file.py, 'file.py ARGUMENT...' or file.py:function, with @ENV for its own environment. "
        "In quotes, :n={8,10} calls it with each value. LABEL=SPEC makes it one formulation of a "
        "problem.",
        "SPEC",
        "--model",
        group=PUZZLES,
    ),
]
Level = Annotated[str | None, option("Only this level, or family.", "NAME", group=PUZZLES)]
Index = Annotated[
    int | None, option("Only the Nth puzzle, from 1, after --level.", "N", group=PUZZLES)
]
Sample = Annotated[
    int | None,
    option("A seeded sample. Default: 200 of a named set, all of a file.", "N", group=PUZZLES),
]
All = Annotated[bool, option("The whole of a named set.", None, "--all", group=PUZZLES)]
Shuffle = Annotated[
    int | None,
    option(
        "In each puzzle's place, run N copies with digits, rows and columns rearranged.",
        "N",
        group=PUZZLES,
    ),
]
Box = Annotated[
    str | None, option("The shape of a box, if it is not the usual one.", "RxC", group=PUZZLES)
]
Rules = Annotated[
    list[str] | None,
    option(
        "A rule that the file does not name: diagonal, windoku or latin.",
        "NAME",
        "--rules",
        group=PUZZLES,
    ),
]
SkipBad = Annotated[
    bool,
    option(
        "Go on past malformed puzzles, and take grids whose files say more than was understood.",
        None,
        "--skip-bad",
        group=PUZZLES,
    ),
]
Seed = Annotated[int, option("Seeds every random choice. Default: 0.", "S")]
Solutions = Annotated[
    int | None, option("Count up to N; 2 proves uniqueness. Default: 1.", "N", group=LIMITS)
]
Timeout = Annotated[float | None, option("Wall time. Default: 10.", "SECONDS", group=LIMITS)]
Memory = Annotated[
    int | None, option("Beyond what the loaded solver holds. Default: 2048.", "MB", group=LIMITS)
]
