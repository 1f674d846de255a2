"""The arguments of compare's functions, from a call or a TOML file, with their types checked."""

import functools
import inspect
import os
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from compare.api.listener import Listener
from compare.errors import BadInput, unknown
from compare.readers.scripts import from_folder

P = ParamSpec("P")
T = TypeVar("T")

# The arguments of `compare.run` that a file may give. One of no kind is checked as it is read.
KINDS = {
    "sets": "names", "files": "names", "rules": "names", "models": "names", "data": "names",
    "puzzles": "", "solvers": "",
    "level": "text", "box": "text", "cluster": "text", "command": "text",
    "index": "whole", "sample": "whole", "shuffle": "whole", "seed": "whole", "solutions": "whole",
    "memory": "whole", "repeat": "whole", "jobs": "whole", "solver_seeds": "whole",
    "timeout": "number",
    "all": "flag", "skip_bad": "flag", "out": "path", "like": "path", "extend": "path",
}  # fmt: skip
# With the other arguments of all the public functions.
_ALL_KINDS = KINDS | {
    "kinds": "names", "against": "text", "revisions": "text", "build": "text", "size": "whole",
    "strict": "flag", "explain": "flag", "hint": "flag", "listener": "listener",
    "config": "path", "folder": "path", "run": "path", "baseline": "path",
}  # fmt: skip
_WANTED = {
    "names": "a name or a list of names",
    "text": "a text",
    "whole": "a whole number",
    "number": "a number",
    "flag": "true or false",
    "path": "a path",
    "listener": "a Listener",
}


def checking_arguments(function: Callable[P, T]) -> Callable[P, T]:
    """The same public function, but misuse raises BadInput. None stands for the default."""
    signature, title = inspect.signature(function), f"compare.{function.__name__}"
    parameters = signature.parameters
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name in () if takes_any else keywords.keys() - parameters:
            raise unknown(f"argument of {title}:", name, parameters)
        try:
            bound = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise BadInput(f"{title}: {error}") from None
        for name, value in list(bound.arguments.items()):
            if value is None and parameters[name].default is not inspect.Parameter.empty:
                del bound.arguments[name]
            elif parameters[name].kind == inspect.Parameter.VAR_POSITIONAL:
                for folder in value:
                    _plain("folder", folder)
            elif kind := _ALL_KINDS.get(name):
                plain = _plain(name, value)
                bound.arguments[name] = value if kind == "path" else plain  # it may be a Run
        return function(*bound.args, **bound.kwargs)

    return call


def checked(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given, as plain values. None, and an empty list of names, are not given."""
    given = {}
    for name, value in arguments.items():
        if name not in KINDS:
            raise unknown("key", name, KINDS)
        if value is not None and not (name != "puzzles" and _is_empty(value)):
            given[name] = _plain(name, value) if KINDS[name] else value
    return given


def fields_of(cls: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The arguments that are fields of a dataclass."""
    return {field.name: given[field.name] for field in fields(cls) if field.name in given}


def with_config(given: dict[str, Any], path: Any) -> tuple[dict[str, Any], str]:
    """The given arguments over the file's, and the folder in which the solvers' paths start."""
    path = Path(_plain("config", path))
    try:
        stored = checked(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except ValueError as error:  # not TOML, not UTF-8, or a wrong key or value
        raise BadInput(f"{path}: {error}") from None
    for key in stored.keys() & {"files", "data"}:
        stored[key] = [_beside(path, file) for file in stored[key]]
    if "models" in stored:
        stored["models"] = [from_folder(path.parent, spec) for spec in stored["models"]]
    stored |= {key: _beside(path, stored[key]) for key in stored if KINDS[key] == "path"}
    if "sample" in given or given.get("all"):  # either replaces both
        stored = {key: value for key, value in stored.items() if key not in ("sample", "all")}
    return stored | given, "" if "solvers" in given else str(path.parent.resolve())


def _beside(config: Path, path: str) -> str:
    return path if path == "-" else str(config.parent / Path(path).expanduser())


def _is_empty(value: Any) -> bool:
    return isinstance(value, list | tuple | str) and not value


def _plain(name: str, value: Any) -> Any:
    kind = _ALL_KINDS[name]
    number = isinstance(value, Real) and not isinstance(value, bool)
    if kind == "names":
        several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
        names = list(value) if several else [value]
        if all(isinstance(each, str | PathLike) for each in names):
            return list(map(os.fspath, names))
    elif (kind in ("text", "path") and isinstance(value, str)) or (
        kind == "path" and isinstance(value, PathLike)
    ):
        return os.fspath(value)
    elif kind == "listener" and isinstance(value, Listener):
        return value
    elif kind == "number" and number:
        return float(value)
    elif kind == "whole" and (number or value is True or value is False) and value % 1 == 0:
        return int(value)
    elif kind == "flag" and getattr(value, "ndim", 0) == 0 and value in (True, False):
        return bool(value)
    raise BadInput(f"{name} must be {_WANTED[kind]}, not {value!r:.60}")
