"""`--config`: the arguments of `compare.run`, read from a TOML file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from compare.api.arguments import checked, only_given
from compare.errors import BadInput, unknown
from compare.flags import AnyPath, shared_arguments
from compare.puzzles.choice import Selection
from compare.readers.scripts import from_folder


def read_config(path: Path, annotations: Mapping[str, Any]) -> dict[str, Any]:
    """Read the arguments from a config file. `annotations` has the type of each allowed key.

    The paths in the file are relative to the file's folder, and are converted so that they work
    from the current folder. Solvers' specs are left as they are, since those solvers run in the
    file's folder.
    """
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        for key in table:
            if key not in annotations:
                raise unknown("key", key, annotations)
        stored = {
            key: checked(key, value, annotations[key]) for key, value in only_given(table).items()
        }
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except ValueError as error:  # The file is not TOML or UTF-8, or has a wrong key or value.
        raise BadInput(f"{path}: {error}") from None

    lists_of_paths = [
        argument.name
        for argument in shared_arguments(Selection)
        if argument.flag and argument.flag.holds_paths
    ]
    for key, value in stored.items():
        if key in lists_of_paths:
            stored[key] = [_relative_to_config(path, each) for each in value]
        elif key == "models":
            stored[key] = [from_folder(path.parent, spec) for spec in value]
        elif annotations[key] == AnyPath | None:
            stored[key] = _relative_to_config(path, value)
    return stored


def overridden(stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments from a config file, overridden by those given in the call."""
    kept = dict(stored)
    # `sample` and `all` exclude each other, so either one replaces both.
    if "sample" in given or given.get("all"):
        kept.pop("sample", None)
        kept.pop("all", None)
    return kept | dict(given)


def _relative_to_config(config: Path, path: str) -> str:
    if path == "-":  # standard input
        return path
    return str(config.parent / Path(path).expanduser())
