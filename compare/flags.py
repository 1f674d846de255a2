"""Declaring an argument once, for the command line, the Python functions and `--config`.

Arguments that several commands share are the fields of a dataclass: `Selection` for the choice of
problems, and `Settings` for the limits. A field's name, type and default make a keyword of the
Python functions. If it is annotated with a `Flag`, it is also a flag of the commands.

`compare --help` imports this module and those dataclasses, so they must import no heavy library.
"""

import inspect
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, fields
from os import PathLike
from typing import Annotated, Any, NamedTuple, get_args, get_origin

# What a caller may give for a path, and for a flag that can be repeated.
AnyPath = str | PathLike[str]
Names = AnyPath | Iterable[AnyPath]
Percent = Annotated[float, "percent"]


@dataclass(frozen=True)
class Flag:
    """How a field appears on the command line."""

    help: str
    metavar: str | None = None  # what stands for its value in the help; None for a switch
    spelling: str = ""  # by default, the field's name with - for _
    holds_paths: bool = False  # in a `--config` file, these start at that file's folder


class SharedArgument(NamedTuple):
    """One field of such a dataclass."""

    name: str
    type: Any
    default: Any
    flag: Flag | None  # None if only Python can give it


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


def add_keyword(function: Callable[..., Any], name: str, annotation: Any, default: Any) -> None:
    """Put a keyword in the signature of a function that takes `**flags`, unless it has that name.

    The function still receives it in `flags`. But Typer, `help()` and our check of arguments all
    go by the signature, and there `**flags` gives way to the keywords that have been added.
    """
    signature = inspect.signature(function)
    if name in signature.parameters:
        return
    named = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    keyword = inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
    vars(function)["__signature__"] = signature.replace(parameters=[*named, keyword])
