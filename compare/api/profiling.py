"""Where did the time go? Both versions solve the puzzles that got slower, under cProfile."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from compare.api.versions import Version, scratch_folder
from compare.engine.lane import Lane
from compare.engine.plan import Job
from compare.readers.entry import Entry
from compare.runs.manifest import Growth
from solvers.worker.loading import PROGRAMS
from solvers.worker.startup import sitecustomize as startup

MOST, LEAST_SHARE = 5, 0.05  # of the functions that are named
NOISE = 0.02  # of a function's time, between two processes
SLOWED = 20  # the profiler can make a solve take so many times as long

Times = dict[tuple[str, str], tuple[float, int]]  # by file and function: seconds, and its line


def growth(
    versions: list[Version],
    entries: list[Entry],
    like: Lane,
    waits: bool,
    warn: Callable[[str], None],
) -> list[Growth]:
    """The functions whose own time grew most. The two run as they did in the lane `like`.
    Unless the solver `waits`, only CPU time counts, which a busy machine disturbs less.
    """
    if any(version.spec.recipe.kind in PROGRAMS for version in versions):
        warn("--profile needs a Python function or adapter, and this solver is a program")
        return []
    with scratch_folder() as scratch:
        logs = {version.spec.label: scratch / version.spec.label for version in versions}
        clock = {startup.CLOCK: "perf_counter" if waits else "process_time"}
        launches = {
            label: version.launch(**clock, **{startup.PROFILE: str(log)})
            for version, (label, log) in zip(versions, logs.items(), strict=True)
        }
        settings = replace(
            like.settings, repeat=1, timeout=min(like.settings.timeout * SLOWED, 3600)
        )
        with contextlib.closing(
            Lane(replace(like.setup, settings=settings, launches=launches))
        ) as lane:
            lane.at_once = like.at_once
            for label, worker in lane.workers.items():
                worker.cores = like.workers[label].cores
            for entry in entries:
                lane.run([Job(entry, 1, list(logs))])
        old, new = (_times(logs[version.spec.label], version) for version in versions)
    for key in sorted(old.keys() - new.keys()):  # it may have moved to another file
        if twin := next((k for k in new if k[1] == key[1] and k not in old), None):
            old[twin] = old.pop(key)
    added = {key: seconds - old.get(key, (0, 0))[0] for key, (seconds, _) in new.items()}
    total = sum(seconds for seconds in added.values() if seconds > 0)
    most = sorted(added, key=added.__getitem__, reverse=True)[:MOST]
    found = [
        Growth(
            key[1], key[0], new[key][1], new[key][0] - added[key], new[key][0], added[key] / total
        )
        for key in most
        if added[key] > max(LEAST_SHARE * total, NOISE * new[key][0])
    ]
    if sum(s for s, _ in new.values()) <= sum(s for s, _ in old.values()):
        warn("under the profiler the new version was not slower, so no function is named")
        return []
    return found


def _times(log: Path, version: Version) -> Times:
    """A function's line moves as the file is edited, so it is known by its name."""
    root = version.repository.root if version.repository else Path(version.spec.folder)
    times: Times = defaultdict(lambda: (0.0, 0))
    for row in log.read_text().splitlines() if log.exists() else ():
        file, line, function, seconds = json.loads(row)
        if "/solvers/worker/" not in file:
            key = file.removeprefix(f"{root}/"), function
            times[key] = times[key][0] + seconds, times[key][1] or line
    return times
