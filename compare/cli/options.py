"""What the commands share: how they declare their flags, and how help groups them."""

import shlex
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

from compare.engine.settings import Settings
from compare.flags import Flag, add_keywords, shared_arguments
from compare.puzzles.choice import Selection

Command = TypeVar("Command", bound=Callable[..., None])

# The headings under which help lists the flags, and their order.
VERSIONS = "Which versions"
PUZZLES = "Which puzzles"
SOLVERS = "Which solvers"
LIMITS = "Each solve"
VERDICT = "The verdict"
FOLDER = "The run"
HEADINGS = ("Arguments", VERSIONS, PUZZLES, SOLVERS, LIMITS, VERDICT, FOLDER, "Options")

SPEC = (
    "A NAME from `compare solvers`, NAME@VERSION, file.py:function, file.py:Class.method, "
    "file.py:AdapterClass or package.module:function, each with :key=value,... for options; or a "
    "program, as cmd:COMMAND, pipe:COMMAND, xcsp3:COMMAND or fzn:COMMAND"
)


def option(help: str, metavar: str | None = None, *names: str, group: str | None = None) -> Any:
    """Declare a flag, for use in a parameter's annotation. `group` is one of `HEADINGS`."""
    return typer.Option(
        *names, help=help, metavar=metavar, show_default=False, rich_help_panel=group
    )


Verbose = Annotated[bool, option("Print every table, as in the report.", None, "--verbose")]
Known = Annotated[
    Path | None,
    option(
        "Published optima or bounds, which the gap is then measured to: CSV, TSV or JSON with id "
        "or name, and optimum, or lower and upper.",
        "FILE",
        group=VERDICT,
    ),
]
Versus = Annotated[
    str | None,
    option("Set every solver against this one. Default: the best.", "LABEL", group=VERDICT),
]
Seed = Annotated[int, option("Seeds every random choice. Default: 0.", "S")]


def with_problem_flags(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command that takes `**flags` the flags that `Selection` declares."""
    return lambda command: _add_flags(command, Selection, without, PUZZLES)


def with_limit_flags(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command that takes `**flags` the flags that `Settings` declares."""
    return lambda command: _add_flags(command, Settings, without, LIMITS)


def _add_flags(command: Command, owner: type, without: Collection[str], group: str) -> Command:
    # Each default is None, so that a flag which was not given overrides no key of --config.
    keywords = [
        (name, _annotation(name, field_type, flag, group), None)
        for name, field_type, _, flag in shared_arguments(owner, without)
        if flag is not None
    ]
    add_keywords(command, keywords)
    return command


@cache
def _annotation(name: str, field_type: Any, flag: Flag, group: str) -> Any:
    """The annotation that makes Typer treat a dataclass field as a flag. It is cached because
    several commands have the same flags, and each start of the program builds them all.
    """
    spelling = flag.spelling or "--" + name.replace("_", "-")
    typer_type = list[str] if field_type == Sequence[str] else field_type
    return Annotated[typer_type | None, option(flag.help, flag.metavar, spelling, group=group)]


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that have a value. Those that are None, False or an empty tuple are left out."""
    return {
        name: value
        for name, value in flags.items()
        if value is not False and value not in (None, ())
    }


def command_line() -> str:
    """The command as it was typed, for the report."""
    return shlex.join(["compare", *sys.argv[1:]])


class GroupedCommand(TyperCommand):
    """A command whose help lists its flags under headings.

    Typer's own way to do that needs the library rich, which is slow to import.
    """

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {heading: [] for heading in HEADINGS}
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx)
            if record:
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                groups[getattr(parameter, "rich_help_panel", None) or usual].append(record)
        for heading, records in groups.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
