"""Checks that each version in a gate ran only its own code, by listing the files that it uses.

Logging the files slows a solver down, so each version is run once more for that purpose, after the
measuring.
"""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path

from compare.api.versions import Version, in_environment, scratch_folder
from compare.engine import machine
from compare.engine.lane import Lane
from compare.engine.worker import Worker
from compare.errors import BadInput
from compare.readers.entry import Entry
from compare.runs.files import RESULTS
from compare.runs.record import Record
from compare.verify.status import Status
from solvers.sources import OURS
from solvers.worker.startup import sitecustomize as startup

# To see which files a version uses, it is run for this long, and on at least one puzzle.
WATCHED_S = 0.3
MOST_NAMED = 3  # the most suspect files that are reported for each version
# Files with these names are ignored, since they are no solver's own code: git's files, a package's
# metadata, and caches of compiled code.
_PASSED_OVER = (".git", "__pycache__", ".egg-info", ".dist-info", ".nbi", ".nbc")

# This maps each file that a version used to the time at which the file was last written. The time
# is 0 for a file that was used without being read.
UsedFiles = dict[Path, float]


def require_own_code(version: Version, files: list[str], warn: Callable[[str], None]) -> None:
    """Raise BadInput if a checkout's solver was loaded from outside the checkout. Every version
    would then run the same code, and the gate would pass any change. For a program, whose code
    cannot be seen, this only warns."""
    if not (version.repository and version.work_tree):
        return
    spec = version.spec
    paths = [Path(spec.folder, file).resolve() for file in files]
    if any(path.is_relative_to(version.repository.root) for path in paths):
        return
    if spec.recipe.kind in ("adapter", "function"):
        source = f", but from {paths[0]}" if paths else ""
        raise BadInput(
            f"{spec.text} is not loaded from this repository{source}, "
            "so every commit would run the same code; install it with `pip install -e`, or to "
            "compare two other solvers, use `compare gate --old SPEC`"
        )
    warn(
        f"{spec.text} names no file of this repository; make sure that it runs the code in its "
        "current folder, or every commit runs the same"
    )


def doubts(
    watched: list[Version],
    versions: list[Version],
    record: Record,
    entries: list[Entry],
    began: float,
    lane: Lane,
) -> dict[str, list[str]]:
    """Run the `watched` versions again while logging the files that they use. Return, by label, the
    reasons to suspect that a version ran another version's code.

    `began` is the time at which measuring began.
    """
    used: dict[str, UsedFiles] = {}
    ended = (record.folder / RESULTS).stat().st_ctime

    def watch(version: Version, log: Path) -> None:
        label = version.spec.label
        puzzles = [entries[case].puzzle for case in _cases_to_watch(record, label)]
        settings = lane.settings
        launch = version.launch(**{startup.FILE_LOG: str(log)})
        log.touch()
        worker = Worker(version.spec, settings.memory, lane.stop, lane.setup.known[label], launch)
        with contextlib.closing(worker):
            worker.solve(puzzles, settings.solutions, settings.timeout, WATCHED_S)
            used[label] = used_files(log, worker.process.mapped() if worker.process else set())

    with scratch_folder() as scratch:
        logs = [scratch / str(place) for place in range(len(watched))]
        lane.side_by_side(machine.cores(), watch, watched, logs)
    origins = _FileOrigins(versions, began, ended)
    return {
        version.spec.label: list(origins.doubts(version, used[version.spec.label]))[:MOST_NAMED]
        for version in watched
    }


def doubts_of_files(version: Version, versions: list[Version], used: UsedFiles) -> list[str]:
    """The reasons to suspect that a version built its models from another version's files."""
    return list(_FileOrigins(versions, 0, 0).doubts(version, used))[:MOST_NAMED]


def _cases_to_watch(record: Record, label: str) -> list[int]:
    """The cases to solve while a version's files are logged. They are those on which it did not
    time out or, if there are none, the first case."""
    results = record.results
    is_quick = (results["solver"] == label) & (results["status"] != Status.TIMEOUT)
    cases = list(dict.fromkeys(record.cases[is_quick.to_numpy()]))[:2000]
    # One puzzle of each kind comes first, since a solver may use other files for each kind.
    firsts = record.puzzles["kind"].take(cases).drop_duplicates().index
    return list(dict.fromkeys([*firsts, *cases])) or [0]


def used_files(log: Path, mapped: Collection[str] = ()) -> UsedFiles:
    """Gather the files that a worker logged, and those that were `mapped` into its memory."""
    lines = [line.partition(" ") for line in os.fsdecode(log.read_bytes()).split("\0")[:-1]]
    files = [(name, float(written)) for written, _, name in lines]
    files += [(name, 0.0) for name in sorted(mapped)]
    used: UsedFiles = {}
    for name, written in files:
        # A bytecode file is counted as its source file. For any other file, `source_from_cache`
        # raises ValueError, and the name is kept.
        with contextlib.suppress(ValueError):
            name = source_from_cache(name)
            written = 0.0
        path = Path(name).resolve()
        if path.is_file() and not _is_ignored(path) and "/compare/compiled/" not in name:
            used[path] = max(used.get(path, 0), written)
    return used


def _is_ignored(path: Path) -> bool:
    is_the_kernels = path.parts[1] in ("proc", "sys", "dev") and path.parts[2] != "shm"
    return is_the_kernels or any(part.endswith(_PASSED_OVER) for part in path.parts)


@dataclass(frozen=True)
class _TrackedFile:
    """A file that git tracks, in the work tree or in a checkout."""

    root: Path
    name: str  # relative to the root


class _FileOrigins:
    """Finds the files that a version used but that may belong to another version. `began` and
    `ended` are the times at which the measuring began and ended."""

    def __init__(self, versions: list[Version], began: float, ended: float) -> None:
        self.began, self.ended = began, ended
        self.last_build_ended = versions[-1].build_ended
        repositories = [version.repository for version in versions if version.repository]
        self.roots = {repository.root for repository in repositories}
        self.roots |= {version.work_tree for version in versions if version.work_tree}
        self.content = cache(lambda path: hash(path.read_bytes()) if path.is_file() else None)
        self.tracked: dict[str, list[_TrackedFile]] = defaultdict(list)  # by the name's last part
        for repository in repositories:
            for name in repository.files():
                self.tracked[name.rpartition("/")[2]].append(_TrackedFile(repository.root, name))

    def doubts(self, version: Version, used: UsedFiles) -> Iterator[str]:
        for path, written in used.items():
            if self.began < written <= self.ended:
                yield (
                    f"it read {path}, which was written while the versions were measured, so one "
                    "solve may have had the work of another"
                )
            elif version.repository:
                yield from self.doubts_of_file(version, version.repository.root, path)

    def doubts_of_file(self, version: Version, own_root: Path, path: Path) -> Iterator[str]:
        root = self.root_of(path)
        names = {file.name for file in self.tracked[path.name]}
        is_tracked = root is not None and str(path.relative_to(root)) in names
        if path.is_relative_to(OURS) and not is_tracked:
            return  # Compare's own files, such as the worker's, are not part of the solver.
        if root is None:
            yield from self.doubts_of_outside_file(version, own_root, path)
        elif root != own_root:
            if self.content(path) != self.content(own_root / path.relative_to(root)):
                owner = "the work tree" if root == version.work_tree else "another commit"
                yield f"it used {path}, which is not its own, but of {owner}"
        elif not (version.work_tree or is_tracked):
            yield from self.doubts_of_untracked_file(version, root, path)

    def root_of(self, path: Path) -> Path | None:
        """The work tree or the checkout that the file belongs to, if any."""
        roots = [root for root in self.roots if path.is_relative_to(root)]
        if not roots or in_environment(path):
            return None
        return max(roots)  # Of nested roots, the innermost sorts last.

    def doubts_of_outside_file(self, version: Version, own_root: Path, path: Path) -> Iterator[str]:
        """Check a file that is in no repository, such as an installed package, which all versions
        share.
        """
        if version.build_ended < path.stat().st_ctime <= self.last_build_ended:
            yield (
                f"it used {path}, which the build of a later version wrote; each build must keep "
                "to its own folder, as `pip install -e .` does"
            )
            return
        # An empty file equals every other empty file, so a match would prove nothing.
        if not path.stat().st_size:
            return
        for file in self.tracked[path.name]:
            theirs, ours = file.root / file.name, own_root / file.name
            is_a_copy = self.content(path) == self.content(theirs) and not in_environment(theirs)
            if is_a_copy and self.content(path) != self.content(ours):
                yield f"it used {path}, which is a copy of {file.name} as another version has it"
                return

    def doubts_of_untracked_file(self, version: Version, root: Path, path: Path) -> Iterator[str]:
        file = path.relative_to(root)
        is_built = version.build_began < path.stat().st_ctime <= version.build_ended
        if not (is_built or any((other / file).exists() for other in self.roots - {root})):
            yield (
                f"it used {file}, which git does not track and the old version lacks, so the two "
                "differ in more than the change; add it to git, remove it, or make it with --build"
            )
