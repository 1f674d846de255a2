"""Did each version run its own code, and nothing more? The files that it uses will tell.

Listing them slows a solver, so that is done in one more process each, after the measuring.
"""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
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
from solvers.sources import OURS
from solvers.worker.startup import sitecustomize as startup

WATCHED_S = 0.3  # of solving; at least one puzzle
MOST = 3  # files that are named for a version
# Of no solver's own: the kernel's, git's, a package's description, and compiled code that is kept.
_PASSED_OVER = (".git", "__pycache__", ".egg-info", ".dist-info", ".nbi", ".nbc")

Used = dict[Path, float]  # each file, and if it was read, when it had been written


def require_own_code(version: Version, files: list[str], warn: Callable[[str], None]) -> None:
    """Comparing the work tree with itself would pass whatever had changed."""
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
    """By label, the reasons to withhold a pass. The measuring `began` at that time."""
    used: dict[str, Used] = {}
    ended = (record.folder / RESULTS).stat().st_ctime

    def watch(version: Version, log: Path) -> None:
        label, settings = version.spec.label, lane.settings
        quick = (record.results["solver"] == label) & (record.results["status"] != "timeout")
        cases = list(dict.fromkeys(record.cases[quick.to_numpy()]))[:2000]
        # The first of each kind comes first, as each may have code of its own.
        firsts = record.puzzles["kind"].take(cases).drop_duplicates().index
        puzzles = [entries[case].puzzle for case in dict.fromkeys([*firsts, *cases])]
        launch = version.launch(**{startup.FILE_LOG: str(log)})
        log.touch()
        worker = Worker(version.spec, settings.memory, lane.stop, lane.setup.known[label], launch)
        with contextlib.closing(worker):
            worker.solve(
                puzzles or [entries[0].puzzle], settings.solutions, settings.timeout, WATCHED_S
            )
            used[label] = _read(log, worker.process.mapped() if worker.process else set())

    with scratch_folder() as scratch:
        logs = (scratch / str(place) for place in range(len(watched)))
        lane.side_by_side(machine.cores(), watch, watched, logs)
    witness = _Witness(versions, (began, ended))
    return {v.spec.label: list(witness.doubts(v, used[v.spec.label]))[:MOST] for v in watched}


def _read(log: Path, mapped: set[str]) -> Used:
    lines = [line.partition(" ") for line in os.fsdecode(log.read_bytes()).split("\0")[:-1]]
    used: Used = {}
    for written, _, name in [*lines, *(("0", "", name) for name in sorted(mapped))]:
        with contextlib.suppress(ValueError):  # unless it is the bytecode of a source file
            name, written = source_from_cache(name), "0"
        path = Path(name).resolve()
        passed_over = any(part.endswith(_PASSED_OVER) for part in path.parts) or (
            path.parts[1] in ("proc", "sys", "dev") and path.parts[2] != "shm"
        )
        if path.is_file() and not passed_over and "/compare/compiled/" not in name:
            used[path] = max(used.get(path, 0), float(written))
    return used


class _Witness:
    def __init__(self, versions: list[Version], measured: tuple[float, float]) -> None:
        self.versions, self.measured = versions, measured
        self.roots = {v.repository.root for v in versions if v.repository}
        self.roots |= {v.work_tree for v in versions if v.work_tree}
        self.bytes_of = cache(lambda path: hash(path.read_bytes()) if path.is_file() else None)
        self.tracked: dict[str, list[tuple[Path, str]]] = defaultdict(list)  # by the last name
        for repository in (version.repository for version in versions if version.repository):
            for file in repository.files():
                self.tracked[file.rpartition("/")[2]].append((repository.root, file))

    def doubts(self, version: Version, used: Used) -> Iterator[str]:
        for path, written in used.items():
            homes = [root for root in self.roots if path.is_relative_to(root)]
            home = max(homes) if homes and not in_environment(path) else None
            names = {file for _, file in self.tracked.get(path.name, ())}
            is_tracked = home is not None and str(path.relative_to(home)) in names
            if self.measured[0] < written <= self.measured[1]:
                yield (
                    f"it read {path}, which was written while the versions were measured, so one "
                    "solve may have had the work of another"
                )
            elif version.repository is None or (path.is_relative_to(OURS) and not is_tracked):
                continue  # the worker around a solver is not part of it
            elif home is None:
                yield from self.of_a_shared_file(version, version.repository.root, path)
            elif home != version.repository.root:
                if self.bytes_of(path) != self.bytes_of(
                    version.repository.root / path.relative_to(home)
                ):
                    yield f"it used {path}, which is not its own, but of {_name(version, home)}"
            elif not (version.work_tree or is_tracked):
                yield from self.of_the_work_tree(version, home, path)

    def of_a_shared_file(self, version: Version, root: Path, path: Path) -> Iterator[str]:
        if version.build_ended < path.stat().st_ctime <= self.versions[-1].build_ended:
            yield (
                f"it used {path}, which the build of a later version wrote; each build must keep "
                "to its own folder, as `pip install -e .` does"
            )
            return
        for other, file in self.tracked.get(path.name, ()) if path.stat().st_size else ():
            if self.bytes_of(other / file) == self.bytes_of(path) != self.bytes_of(
                root / file
            ) and not in_environment(other / file):
                yield f"it used {path}, which is a copy of {file} as another version has it"
                return

    def of_the_work_tree(self, version: Version, root: Path, path: Path) -> Iterator[str]:
        file = path.relative_to(root)
        is_built = version.build_began < path.stat().st_ctime <= version.build_ended
        if not (is_built or any((old / file).exists() for old in self.roots - {root})):
            yield (
                f"it used {file}, which git does not track and the old version lacks, so the two "
                "differ in more than the change; add it to git, remove it, or make it with --build"
            )


def _name(version: Version, root: Path) -> str:
    return "the work tree" if root == version.work_tree else "another commit"
