"""The languages that an original can be in, and how an original is stored in a folder."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import msgspec

from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.flatzinc.original import FlatZincOriginal, MiniZincOriginal
from compare.readers.python_constraint import PythonConstraintOriginal
from compare.readers.xcsp3.original import Xcsp3Original
from compare.verify.originals import FOLDER, VerifiableOriginal
from solvers.problems.objective import Sense

DESCRIPTION = "original.json"
LANGUAGES: Mapping[str, type[VerifiableOriginal]] = {
    cls.LANGUAGE: cls
    for cls in (
        CpSatOriginal,
        FlatZincOriginal,
        MiniZincOriginal,
        PythonConstraintOriginal,
        Xcsp3Original,
    )
}

# The originals that are still in memory, by key. The report that follows a run reuses them, since
# parsing a large one takes seconds.
_in_memory: WeakValueDictionary[str, VerifiableOriginal] = WeakValueDictionary()


class Description(msgspec.Struct):
    language: str
    sense: Sense
    files: list[str]
    about: dict[str, Any]


def is_stored(path: str) -> bool:
    """Whether this path names a folder in which a run stores an original."""
    return bool(re.search(rf"(^|/){FOLDER}/[0-9a-f]{{16}}$", path))


def store(original: VerifiableOriginal, folder: Path) -> None:
    description = Description(
        original.language, original.sense, list(original.files), original.about
    )
    folder.mkdir(parents=True, exist_ok=True)
    original.write_to(folder)
    (folder / DESCRIPTION).write_text(json.dumps(msgspec.to_builtins(description)))
    original.stored_in, _in_memory[original.key] = folder, original


def load(folder: Path) -> VerifiableOriginal:
    """Load an original that `store` wrote. Raises ValueError if it is damaged."""
    try:
        description = msgspec.json.decode((folder / DESCRIPTION).read_bytes(), type=Description)
        if description.language not in LANGUAGES:
            raise ValueError(f"{folder} has the unknown language {description.language!r:.40}")
        for name in description.files:
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise ValueError(f"{folder} names {name!r:.80}, which lies outside it")
        files = {name: (folder / name).read_bytes() for name in description.files}
    except OSError as error:
        raise ValueError(f"{error.filename}: {error.strerror}") from None
    except msgspec.DecodeError as error:
        raise ValueError(f"{folder / DESCRIPTION}: {error}") from None
    original = LANGUAGES[description.language](files, description.sense, description.about)
    if Path(original.key).name != folder.resolve().name:
        raise ValueError(f"the files in {folder} have been changed since the run stored them")
    original = _in_memory.setdefault(original.key, original)
    original.stored_in = folder
    return original
