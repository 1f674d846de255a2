"""The files of a MiniZinc problem: a model, those that it includes, and its data."""

import glob
import json
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from compare.errors import BadInput
from compare.readers import streams
from compare.readers.flatzinc import source
from compare.readers.streams import Unreadable, suffix_of, title_of

DATA = (".dzn", ".json")


def data_files(patterns: Sequence[str | Path]) -> list[Path]:
    """The data files that the patterns name. Each pattern is a file, a glob or a folder, and a
    folder stands for the .dzn files in and below it.
    """
    files = []
    for pattern in map(Path, patterns):
        paths = [pattern] if pattern.exists() else map(Path, sorted(glob.glob(str(pattern))))  # noqa: PTH207
        found = []
        for path in paths:
            found += sorted(path.rglob("[!.]*.dzn")) if path.is_dir() else [path]
        if not found:
            cause = "it holds no .dzn file" if pattern.is_dir() else "no such file"
            raise BadInput(f"--data {pattern}: {cause}")
        for file in found:
            if suffix_of(file.name) not in DATA:
                raise BadInput(f"--data {file}: MiniZinc's data is in a .dzn or a .json file")
        files += found
    return list(dict.fromkeys(files))


def text_of(path: Path) -> str:
    """A file's text, in any encoding that we read. MiniZinc takes only UTF-8 without a byte order
    mark, so it is given this text and not the file.
    """
    try:
        with path.open("rb") as stream:
            size = path.stat().st_size
            text = streams.whole(streams.decoded(streams.unpacked(stream, size))[0], size)
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from None
    return checked(text)


def checked(text: str) -> str:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable("it has a NUL character, which is no text", line)
    return text


def with_includes(model: Path, text: str) -> dict[Path, str]:
    """The texts of a model and of all that it includes, by their absolute paths.

    A file that is not found is left to MiniZinc, whose library may have it.
    """
    model = absolute(model)
    texts = {model: text}
    waiting = [model]
    while waiting:
        path = waiting.pop()
        for include in reversed(list(source.includes(texts[path]))):
            candidates = (absolute(each.parent / include.file) for each in (path, model))
            included = next(filter(os.path.isfile, candidates), None)
            if included is None:
                continue
            # The include is rewritten as a relative path. An absolute one would lead out of the run
            # folder.
            relative = os.path.relpath(included, path.parent)
            texts[path] = texts[path][: include.start] + relative + texts[path][include.end :]
            if included not in texts:
                try:
                    texts[included] = text_of(included)
                except Unreadable as error:
                    raise Unreadable(f"it includes {include.file}: {error}") from None
                waiting.append(included)
    return texts


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)


def stored(texts: dict[Path, str]) -> dict[str, bytes]:
    """The files to store, by relative path. The model comes first, and its name ends in .mzn."""
    root = os.path.commonpath([path.parent for path in texts])
    model, *included = texts
    paths = [model.with_name(f"{title_of(model.name)}.mzn"), *included]
    names = [str(path.relative_to(root)) for path in paths]
    return {name: text.encode() for name, text in zip(names, texts.values(), strict=True)}


def fits(data: Path, inputs: Collection[str], model_names: Collection[str]) -> bool:
    """Whether a data file sets all of a model's inputs, and no name that the model lacks."""
    try:
        text = text_of(data)
        if suffix_of(data.name) == ".json":  # MiniZinc ignores unknown keys in JSON, so we do too.
            document = json.loads(text)
            return isinstance(document, dict) and set(inputs) <= set(document)
    except (Unreadable, ValueError, RecursionError):
        return False
    return set(inputs) <= source.assigned_names(text) <= set(model_names)
