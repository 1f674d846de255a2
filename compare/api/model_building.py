"""Has a version of a gate or a history build its models from its own files."""

import ast
import contextlib
import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from compare.api import inspecting
from compare.api.versions import Version, in_environment, scratch_folder
from compare.engine.orders import reordered
from compare.puzzles.choice import Selection
from compare.puzzles.selection import Source, reader_for
from compare.pythons import users_python
from compare.readers import files_in, flatzinc, scripts
from compare.readers.cp_sat.original import PROTO, CpSatOriginal
from compare.readers.entry import Entry
from compare.readers.flatzinc.original import ZincOriginal
from compare.readers.flatzinc.source import code_of
from compare.readers.python_constraint import PythonConstraintOriginal
from compare.readers.streams import suffix_of
from compare.readers.xcsp3.original import Xcsp3Original
from solvers import Original, Problem
from solvers.worker.startup import sitecustomize as startup


class BuiltModel(NamedTuple):
    problem: Problem
    # If two models have the same identity, they are the same work for a solver. They may still
    # differ in their comments, or in an order of constraints that the gate would vary anyway.
    identity: str


class VersionModels(NamedTuple):
    """What one version has built."""

    models: dict[int, BuiltModel]  # by the place of the problem among the gate's entries
    doubts: list[str]  # the reasons to suspect that it used another version's files


class ModelBuilder:
    """Knows which of a gate's problems come from the repository, and builds them for a version.

    The work tree decides which problems there are. A grid is always the work tree's, and so is a
    model from a file that git does not track.
    """

    def __init__(
        self, selection: Selection, sources: list[Source], entries: list[Entry], root: Path
    ) -> None:
        self.selection = selection
        self.entries = entries
        self.root = root
        self.paths = {source.name: source.path for source in sources if source.path}
        matches = [scripts.SPEC.fullmatch(spec) for spec in selection.models]
        self.places = {match["place"] for match in matches if match}

    def origin_of(self, entry: Entry) -> str:
        """The script, module, file or folder that an entry comes from, or "" if it has none."""
        if entry.puzzle.is_grid:
            return ""
        if entry.set in self.paths:
            return self.paths[entry.set]
        return entry.file if entry.file in self.places else ""

    def cases_from(self, files: set[str]) -> list[int]:
        """The problems whose origin is among these files, which are relative to the root."""
        origins = {self.origin_of(entry) for entry in self.entries} - {""}
        tracked = {origin for origin in origins if self.is_among(origin, files)}
        return [case for case, each in enumerate(self.entries) if self.origin_of(each) in tracked]

    def is_among(self, origin: str, files: set[str]) -> bool:
        if origin in self.places and not origin.endswith(".py"):
            module = "/" + origin.replace(".", "/")
            endings = (f"{module}.py", f"{module}/__init__.py")
            return any(f"/{file}".endswith(endings) for file in files)
        paths = [path.resolve() for path in files_in(Path(origin).expanduser())]
        inside = [path for path in paths if path.is_relative_to(self.root)]
        return any(str(path.relative_to(self.root)) in files for path in inside)

    def build(self, version: Version, versions: list[Version], cases: list[int]) -> VersionModels:
        """Build this version's model of each of these problems, where it has one. Raises BadInput
        if a script fails or a file cannot be read.
        """
        assert version.repository
        origins = {self.origin_of(self.entries[case]) for case in cases}
        data = [_own_path(version, path) for path in self.data_files(origins)]
        specs = [
            _spec_for(version, match)
            for match in map(scripts.SPEC.fullmatch, self.selection.models)
            if match and match["place"] in origins
        ]
        with scratch_folder() as scratch:
            log = scratch / "files"
            log.touch()
            with _inside(version, {startup.FILE_LOG: str(log)}):
                found = scripts.read_models(specs, _ignore, data)
            used = inspecting.used_files(log)
        built: dict[str, list[Entry]] = defaultdict(list)
        for entries in found.values():
            for entry in entries:
                built[entry.file].append(entry)
                if isinstance(entry.puzzle, PythonConstraintOriginal):
                    entry.puzzle.environment = dict(version.launch().variables or {})
        for origin in origins - self.places:
            built[version.redirected(origin)] = self.read(version, origin)

        # A data file that a commit lacks is the work tree's for every version, by design.
        given = {Path(version.spec.folder, path).resolve() for path in data}
        used = {path: written for path, written in used.items() if path not in given}
        code = _digest_of_files([*used, *given], version.repository.root)
        by_id: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
        for origin, entries in built.items():
            for entry in entries:
                by_id[origin, entry.formulation, entry.id].append(entry)
        models = {}
        for case in cases:
            entry = self.entries[case]
            alike = by_id[version.redirected(self.origin_of(entry)), entry.formulation, entry.id]
            if len(alike) > 1:
                alike = [each for each in alike if each.index == entry.index]
            if len(alike) == 1:
                models[case] = BuiltModel(alike[0].puzzle, _identity(alike[0].puzzle, code))
        return VersionModels(models, inspecting.doubts_of_files(version, versions, used))

    def data_files(self, origins: set[str]) -> list[Path]:
        """The work tree's data files for scripts."""
        if not origins & self.places:
            return []
        return list(scripts.data_files(self.selection.data).values())

    def read(self, version: Version, origin: str) -> list[Entry]:
        """The problems in this version's copy of a file or a folder."""
        data = []
        if any(suffix_of(file.name) == ".mzn" for file in files_in(Path(origin))):
            data = [_own_path(version, path) for path in flatzinc.data_files(self.selection.data)]
        path = _own_path(version, Path(origin))
        with _inside(version, {}):
            return list(reader_for(self.selection, _ignore, data).read(path))


def _ignore(warning: str) -> None:
    """The same warnings were given when the work tree was read."""


def _own_path(version: Version, path: Path) -> Path:
    """A path that leads, from the version's folder, to its own copy of a file. If the version has
    no such file, it leads to the work tree's.
    """
    if not (version.repository and version.work_tree):
        return path
    moved = startup.moved(str(path), str(version.work_tree), str(version.repository.root))
    if moved == str(path):
        return path.absolute()
    # A problem may be named after the path of its data, so that stays as it is where possible.
    is_the_same = Path(version.spec.folder, path).resolve() == Path(moved).resolve()
    return path if is_the_same else Path(moved)


def _spec_for(version: Version, match: re.Match[str]) -> str:
    """The text of --model for a version. A checkout has no environment, so that of the work tree is
    named by its whole path.
    """
    spec = match[0]
    if match["python"]:
        python = Path(users_python(match["python"], str(Path.cwd()))).absolute()
        spec = f"{spec[: match.start('python')]}{python}{spec[match.end('python') :]}"
    place = version.redirected(match["place"])
    return f"{spec[: match.start('place')]}{place}{spec[match.end('place') :]}"


@contextlib.contextmanager
def _inside(version: Version, more: dict[str, str]) -> Iterator[None]:
    """Within this block, a reader has the version's folder and its environment variables."""
    ours = dict(os.environ)
    theirs = version.launch(**more).variables or {}
    try:
        os.environ.clear()
        os.environ.update(theirs)
        with contextlib.chdir(version.spec.folder or Path.cwd()):
            yield
    finally:
        os.environ.clear()
        os.environ.update(ours)


def _digest_of_files(paths: Iterable[Path], root: Path) -> str:
    """A digest of those files that are in a repository, without the comments of Python code."""
    total = hashlib.sha256()
    for path in sorted(paths):
        if path.is_relative_to(root) and not in_environment(path):
            content = path.read_bytes()
            if path.suffix == ".py":
                with contextlib.suppress(SyntaxError, ValueError):
                    content = ast.dump(ast.parse(content)).encode()
            total.update(hashlib.sha256(content).digest())
    return total.hexdigest()


def _identity(problem: Problem, code: str) -> str:
    """See `BuiltModel.identity`. `code` is a digest of the files that the scripts have used."""
    parts: list[object]
    if isinstance(problem, CpSatOriginal):
        in_order = reordered(problem, seed="").problem
        assert isinstance(in_order, Original)
        parts = [in_order.files[PROTO].hex(), problem.about.get("parameters")]
    elif isinstance(problem, PythonConstraintOriginal):
        parts = [problem.content, code]  # Its constraints are functions, which the solver calls.
    elif isinstance(problem, ZincOriginal):
        texts = [content.decode(errors="replace") for content in problem.files.values()]
        parts = list(map(code_of, texts))
    elif isinstance(problem, Xcsp3Original):
        texts = [content.decode() for content in problem.files.values()]
        parts = [ElementTree.canonicalize(text, strip_text=True) for text in texts]
    else:
        parts = [reordered(problem, seed="").problem.key]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
