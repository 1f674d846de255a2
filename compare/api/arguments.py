"""Checking the arguments of the public functions against their annotations, with msgspec."""

import functools
import inspect
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, ParamSpec, TypeVar

import msgspec
import numpy as np

from compare.errors import BadInput, unknown
from compare.flags import AnyPath, Names, Percent, add_keywords, shared_arguments

P = ParamSpec("P")
T = TypeVar("T")

# This maps each usual annotation to the type that msgspec converts its values to, and to the words
# that describe that type in an error message.
_USUAL: dict[Any, tuple[Any, str]] = {
    int: (int, "a whole number"),
    float: (float, "a number"),
    Percent: (float, "a percentage, as for --threshold"),
    bool: (bool, "true or false"),
    str: (str, "a text"),
    AnyPath: (str, "a path"),
    Names: (list[str], "a name or a list of names"),
}


def with_keywords(
    owner: type, without: Collection[str] = ()
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Give a function that takes `**flags` a keyword for each field of the dataclass `owner`.

    When the function is called, `flags` holds only the keywords that the caller gave. See
    compare/flags.py.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        keywords = []
        for argument in shared_arguments(owner, without):
            # A caller may give one name in place of a list.
            annotation = Names if argument.type == Sequence[str] else argument.type
            keywords.append((argument.name, annotation, argument.default))
        add_keywords(function, keywords)
        return function

    return decorate


def checking_arguments(function: Callable[P, T]) -> Callable[P, T]:
    """Wrap a public function, so that a wrong name or type of an argument raises BadInput.

    The function gets plain values: a path as a str, and `Names` as a list. An optional argument
    that is given as None takes its default.
    """
    signature = inspect.signature(function)
    title = f"compare.{function.__name__}"

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name in keywords:
            if name not in signature.parameters:
                raise unknown(f"argument of {title}:", name, signature.parameters)
        try:
            bound = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise BadInput(f"{title}: {error}") from None
        for name, value in list(bound.arguments.items()):
            parameter = signature.parameters[name]
            if value is None and parameter.default is not parameter.empty:
                del bound.arguments[name]
            elif parameter.kind == parameter.VAR_POSITIONAL:
                each = f"each of {name}"
                bound.arguments[name] = [checked(each, one, parameter.annotation) for one in value]
            else:
                bound.arguments[name] = checked(name, value, parameter.annotation)
        return function(*bound.args, **bound.kwargs)

    return call


def checked(name: str, value: Any, annotation: Any) -> Any:
    """Convert a value to the type in `annotation`, or raise BadInput if it does not fit."""
    for usual, (target, words) in _USUAL.items():
        if annotation in (usual, usual | None):
            plain = as_list(value) if usual == Names else _plain(value)
            try:
                # 3.0 may stand for 3, and 1 for True, but a text never stands for a number.
                return msgspec.convert(plain, target, strict=isinstance(plain, str))
            except msgspec.ValidationError:
                raise BadInput(f"{name} must be {words}, not {value!r:.60}") from None
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        raise BadInput(f"{name} cannot be {value!r:.60}: {error}") from None
    except TypeError:
        # msgspec has no check for a union such as "a spec or a function". The code that reads such
        # an argument checks it.
        return value


def as_list(names: Names) -> list[str]:
    """One name or several, as a list."""
    if isinstance(names, Iterable) and not isinstance(names, str | bytes | Mapping):
        return [_plain(name) for name in names]
    return [_plain(names)]


def only_given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments without those that are None, an empty text or an empty list."""
    given = {}
    for name, value in arguments.items():
        is_empty = isinstance(value, list | tuple | str) and not value
        # An empty list of puzzles is kept, so that the reader can report it as a mistake.
        if value is not None and (name == "puzzles" or not is_empty):
            given[name] = value
    return given


def fields_of(owner: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the arguments that are fields of the dataclass `owner`."""
    return {field.name: given[field.name] for field in fields(owner) if field.name in given}


def _plain(value: Any) -> Any:
    """Convert a path to a str and a numpy scalar to a Python one, since msgspec takes neither."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    return value
