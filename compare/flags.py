"""Declaring an argument once, for the command line, the Python functions and `--config`.

Arguments that several commands share are the fields of a dataclass: `Selection` for the choice of
problems, and `Settings` for the limits. A field's name, type and default make a keyword of the
Python functions. If it is annotated with a `Flag`, it is also a flag of the commands.

`compare --help` imports this module and those dataclasses, so they must import no heavy library.
"""

import inspect
from collections.abc import Callable, Collection, Iterable
from dataclasses import fields
from os import PathLike
from typing import Annotated, Any, NamedTuple, get_args, get_origin

# What a caller may give for a path, and for a flag that can be repeated.
AnyPath = str | PathLike[str]
Names = AnyPath | Iterable[AnyPath]
Percent = Annotated[float, "percent"]

# The help of --file and the message for a file without a problem both list these formats. The list
# is not kept with the readers, so that parsing the command line does not import them.
FILE_FORMATS = (
    "one puzzle a line, drawn grids, CSV, .xlsx, Parquet, JSON, OpenSudoku's XML, Tatham's IDs, "
    "killer lines, .pls, XCSP3, .mzn, .fzn, DIMACS or CP-SAT's .pb"
)


class Flag(NamedTuple):
    """How a field appears on the command line."""

    help: str
    metavar: str | None = None  # what stands for its value in the help; None for a switch
    spelling: str = ""  # the flag's name; by default, the field's name with hyphens for underscores
    # If true, relative paths in a `--config` file are taken from that file's folder.
    holds_paths: bool = False


class SharedArgument(NamedTuple):
    """One field of a dataclass whose arguments several commands share, such as `Selection`."""

    name: str
    type: Any
    default: Any
    flag: Flag | None  # None if the argument has no command-line flag


def shared_arguments(owner: Any, without: Collection[str] = ()) -> list[SharedArgument]:
    """The fields of the dataclass `owner`, except those named in `without`."""
    found = []
    for field in fields(owner):
        annotation, flag = field.type, None
        if get_origin(annotation) is Annotated:
            annotation, flag = get_args(annotation)
        if field.name not in without:
            found.append(SharedArgument(field.name, annotation, field.default, flag))
    return found


def add_keywords(function: Callable[..., Any], keywords: Iterable[tuple[str, Any, Any]]) -> None:
    """Put keywords in the signature of a function that takes `**flags`.

    Each keyword is a name, an annotation and a default. One that is already a parameter of the
    function is skipped. Only the signature changes, so the function still receives the new keywords
    in `flags`. Typer, `help()` and our check of arguments all read the signature, and so they see
    the keywords in place of `**flags`.
    """
    signature = inspect.signature(function)
    parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    for name, annotation, default in keywords:
        if name not in signature.parameters:
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters.append(inspect.Parameter(name, kind, default=default, annotation=annotation))
    vars(function)["__signature__"] = signature.replace(parameters=parameters)
