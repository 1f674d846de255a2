"""Has a version of a gate or a history build its models from its own files."""

import ast
import contextlib
import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from compare.api import inspecting
from compare.api.diff_sources import with_lines
from compare.api.own_files import OwnFiles
from compare.api.versions import Version, in_environment, scratch_folder
from compare.engine.orders import reordered
from compare.puzzles.choice import Selection
from compare.puzzles.selection import Source, reader_for
from compare.pythons import users_python
from compare.readers import files_in, flatzinc, scripts
from compare.readers.cp_sat.original import PROTO, CpSatOriginal
from compare.readers.entry import Entry
from compare.readers.flatzinc.files import absolute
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

    The work tree decides which problems there are. Every version gets the work tree's grid puzzles.
    The same goes for a model whose file git does not track and the oldest version lacks.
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
        # These are the problems that a version may have its own model of.
        self.candidates = [case for case, entry in enumerate(entries) if self.origin_of(entry)]
        self.own_files: dict[str, OwnFiles] = {}  # by the label of the version

    def origin_of(self, entry: Entry) -> str:
        """The script, module, file or folder that an entry comes from, or "" if it has none."""
        if entry.puzzle.is_grid:
            return ""
        if entry.set in self.paths:
            return self.paths[entry.set]
        return entry.file if entry.file in self.places else ""

    def module_of(self, entry: Entry) -> str:
        """The dotted name of the module that makes an entry, or "" if a file is named instead."""
        return entry.file if entry.file in self.places and not entry.file.endswith(".py") else ""

    def files_of(self, version: Version) -> OwnFiles:
        label = version.spec.label
        if label not in self.own_files:
            models = {_path_of(self.entries[case]) for case in self.candidates}
            data = scripts.data_files(self.selection.data).values()
            self.own_files[label] = OwnFiles(version, [*models, *data])
        return self.own_files[label]

    def tracked_cases(self, tracked: set[str]) -> list[int]:
        """The problems that come from a file in `tracked`, whose paths are relative to the root."""

        @cache
        def is_tracked(path: Path) -> bool:
            forms = [form for file in files_in(path) for form in (absolute(file), file.resolve())]
            return any(os.path.relpath(form, self.root) in tracked for form in forms)

        return self.cases_where(is_tracked, tracked)

    def cases_of(self, version: Version) -> list[int]:
        """The problems whose file this version has."""
        files = self.files_of(version)
        return self.cases_where(cache(lambda path: bool(files.find(path))), files.tracked)

    def cases_where(self, has_file: Callable[[Path], bool], tracked: set[str]) -> list[int]:
        """The problems for whose file `has_file` is true, or whose module is among `tracked`."""
        cases = []
        for case in self.candidates:
            entry = self.entries[case]
            module = self.module_of(entry)
            if _has_module(tracked, module) if module else has_file(_path_of(entry)):
                cases.append(case)
        return cases

    def build(self, version: Version, versions: list[Version], cases: list[int]) -> VersionModels:
        """Build this version's model of each of these problems, where it has one. Raises BadInput
        if a script fails or a file cannot be read.
        """
        files = self.files_of(version)
        wanted = {case: self.entries[case] for case in cases}
        # The name under which the version knows the script, module or file of each problem.
        own_names = {entry.file: self.own_name(files, entry) for entry in wanted.values()}
        origins = {self.origin_of(entry) for entry in wanted.values()}
        data = [files.path_to(path) for path in self.data_files(origins)]
        specs = [
            _spec_for(match, own_names[match["place"]])
            for match in map(scripts.SPEC.fullmatch, self.selection.models)
            if match and match["place"] in origins
        ]
        with scratch_folder() as scratch:
            log = scratch / "files"
            log.touch()
            with _inside(version, {startup.FILE_LOG: str(log)}):
                found = scripts.read_models(specs, _ignore, data)
            used = inspecting.used_files(log)
        built = [entry for entries in found.values() for entry in entries]
        for entry in built:
            if isinstance(entry.puzzle, PythonConstraintOriginal):
                entry.puzzle.environment = dict(version.launch().variables or {})
        for origin in sorted(origins - self.places):
            inside = [entry for entry in wanted.values() if self.origin_of(entry) == origin]
            built += self.read(version, Path(origin), inside)

        # The data files are not suspect. If a commit lacks one, it is given the work tree's on
        # purpose.
        given = {(files.folder / path).resolve() for path in data}
        used = {path: written for path, written in used.items() if path not in given}
        code = _digest_of_files([*used, *given], files.root)

        def key(entry: Entry, file: str) -> tuple[Path, str, str]:
            return absolute(files.folder / file), entry.formulation, files.with_new_names(entry.id)

        by_key: dict[tuple[Path, str, str], dict[int, Problem]] = defaultdict(dict)
        for entry in built:
            by_key[key(entry, entry.file)][entry.position] = entry.puzzle
        models = {}
        for case, entry in wanted.items():
            problem = _counterpart(entry, by_key[key(entry, own_names[entry.file])])
            if problem is not None:
                models[case] = BuiltModel(problem, _identity(problem, code))
        return VersionModels(models, inspecting.doubts_of_files(version, versions, used))

    def own_name(self, files: OwnFiles, entry: Entry) -> str:
        return self.module_of(entry) or str(files.path_to(_path_of(entry)))

    def data_files(self, origins: set[str]) -> list[Path]:
        """The work tree's files of `--data`, or none if no origin is a script."""
        if not origins & self.places:
            return []
        return list(scripts.data_files(self.selection.data).values())

    def read(self, version: Version, origin: Path, wanted: list[Entry]) -> list[Entry]:
        """The problems in this version's copy of a file or a folder. If the folder has been moved,
        its copy is the one that holds the files of the wanted problems.
        """
        files = self.files_of(version)
        data = []
        if any(suffix_of(file.name) == ".mzn" for file in files_in(origin)):
            data = [files.path_to(path) for path in flatzinc.data_files(self.selection.data)]
        own = files.find(origin)
        copies = list(filter(None, (files.find(_path_of(entry)) for entry in wanted)))
        if own is None or not any(copy.is_relative_to(own) for copy in copies):
            own = Path(os.path.commonpath([copy.parent for copy in copies]))
        with _inside(version, {}):
            reader = reader_for(self.selection, _ignore, data)
            return list(map(with_lines, reader.read(files.relative(own))))


def _path_of(entry: Entry) -> Path:
    return Path(entry.file).expanduser()


def _has_module(files: set[str], name: str) -> bool:
    module = "/" + name.replace(".", "/")
    endings = (f"{module}.py", f"{module}/__init__.py")
    return any(f"/{file}".endswith(endings) for file in files)


def _counterpart(entry: Entry, alike: dict[int, Problem]) -> Problem | None:
    """Choose the problem in `alike` that corresponds to an entry of the work tree.

    `alike` holds a version's problems that have the entry's file and name, by their positions in
    the file. If the name does not pick out one problem, the position does.
    """
    if entry.id and len(alike) == 1:
        return next(iter(alike.values()))
    return alike.get(entry.position)


def _ignore(warning: str) -> None:
    """Drop a warning, since the same warnings were given when the work tree was read."""


def _spec_for(match: re.Match[str], place: str) -> str:
    """Rewrite a `--model` spec for a version that has its script at `place`.

    If the spec names a Python, its path is made absolute, because a checkout has no virtual
    environment of its own.
    """
    spec = match[0]
    if match["python"]:
        python = Path(users_python(match["python"], str(Path.cwd()))).absolute()
        spec = f"{spec[: match.start('python')]}{python}{spec[match.end('python') :]}"
    return f"{spec[: match.start('place')]}{place}{spec[match.end('place') :]}"


@contextlib.contextmanager
def _inside(version: Version, more: dict[str, str]) -> Iterator[None]:
    """Within the `with` block, use the version's folder as the current one, and use its environment
    variables together with those in `more`."""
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
    """A digest of the contents of those `paths` that are under `root`. Comments in Python code do
    not affect it."""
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
    """A digest that two models share if they are the same work for a solver. `code` is a digest of
    the files that the scripts have used."""
    parts: list[object]
    if isinstance(problem, CpSatOriginal):
        in_order = reordered(problem, seed="").problem
        assert isinstance(in_order, Original)
        parts = [in_order.files[PROTO].hex(), problem.about.get("parameters")]
    elif isinstance(problem, PythonConstraintOriginal):
        # `code` is included because the constraints are Python functions, which the solver calls.
        parts = [problem.content, code]
    elif isinstance(problem, ZincOriginal):
        texts = [content.decode(errors="replace") for content in problem.files.values()]
        parts = list(map(code_of, texts))
    elif isinstance(problem, Xcsp3Original):
        texts = [content.decode() for content in problem.files.values()]
        parts = [ElementTree.canonicalize(text, strip_text=True) for text in texts]
    else:
        parts = [reordered(problem, seed="").problem.key]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
