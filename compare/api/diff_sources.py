"""The models that `diff` is given: scripts, files, globs of either, and objects in memory."""

import glob
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from compare.diagnosis.parts.models import lines_in_json
from compare.errors import BadInput
from compare.readers import Reader, flatzinc, scripts
from compare.readers.dimacs import DimacsModel
from compare.readers.entry import Entry
from compare.readers.libraries import problem_of_object
from compare.readers.streams import suffix_of
from compare.text import warn
from solvers import Model, Problem
from solvers.interop.importers import library_of


class ModelSource(NamedTuple):
    """One model given to `diff`. It yields one or more problems for each data file."""

    label: str
    script: str = ""  # a script, written as for the flag --model
    file: str = ""
    model: object = None

    @property
    def is_minizinc(self) -> bool:
        return suffix_of(self.file) == ".mzn"

    def entries(self, data: Path | None) -> list[Entry]:
        """Build or read the model's problems for one data file. Raises BadInput if that fails."""
        files = [data] if data else []
        if self.script:
            found = scripts.read_models([self.script], warn, files)
            return [entry for entries in found.values() for entry in entries]
        if self.file:
            reader = Reader(warn, data=flatzinc.data_files(files))
            return list(map(with_lines, reader.read(self.file)))
        try:
            problem = (
                self.model if isinstance(self.model, Problem) else problem_of_object(self.model)
            )
        except ValueError as error:
            raise BadInput(f"{self.label}: {error}") from None
        return [Entry(problem)]


def with_lines(entry: Entry) -> Entry:
    """Record the source line of each constraint in a model that was read from JSON or DIMACS."""
    model = entry.puzzle
    if isinstance(model, Model) and not model.is_grid:
        if isinstance(model, DimacsModel):
            lines: Sequence[int | None] = model.line_numbers
        else:
            lines = lines_in_json(model, entry.file, entry.line)
        model.lines = [f"{entry.file}:{line}" if line else "" for line in lines]
    return entry


def sources_of(given: object, label: str) -> list[ModelSource]:
    """The models that one argument of `diff` names. `label` is the name for a model in memory."""
    if isinstance(given, str | os.PathLike):
        return _named_by(os.fspath(given))
    if isinstance(given, Problem) or library_of(given):
        return [ModelSource(label, model=given)]
    if isinstance(given, Iterable):
        lists = [sources_of(each, f"{label}.{n}") for n, each in enumerate(given, 1)]
        return [source for sources in lists for source in sources]
    raise BadInput(f"{label} must be a script, a file or a model, not {given!r:.60}")


def _named_by(text: str) -> list[ModelSource]:
    match = scripts.SPEC.fullmatch(text)
    is_script = match and (match["function"] or match["place"].endswith(".py"))
    if not (match and is_script) or (Path(text).exists() and not text.endswith(".py")):
        return [ModelSource(path, file=path) for path in _paths(text)]
    place = match["place"]
    rest = text[match.end("place") :]
    paths = _paths(place) if place.endswith(".py") else [place]
    if match["label"] and len(paths) == 1:
        return [ModelSource(match["label"], script=paths[0] + rest)]
    return [ModelSource(path + rest, script=path + rest) for path in paths]


def _paths(pattern: str) -> list[str]:
    if Path(pattern).expanduser().exists():
        return [pattern]
    paths = sorted(glob.glob(str(Path(pattern).expanduser()), recursive=True))  # noqa: PTH207
    if not paths:
        raise BadInput(f"{pattern}: there is no such file")
    return paths


def data_for(sources: list[ModelSource], patterns: list[str]) -> dict[str, Path | None]:
    """Map a short name to each data file that the patterns match. With no patterns, the only entry
    is None, so that each model is built once without data."""
    if not patterns:
        return {"": None}
    for source in sources:
        if not (source.script or source.is_minizinc):
            raise BadInput(
                f"--data is for scripts and MiniZinc models, and {source.label} is neither"
            )
    if sources[0].is_minizinc:
        return dict(scripts.data_files(flatzinc.data_files(patterns)))
    return dict(scripts.data_files(patterns))
