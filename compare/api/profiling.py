"""Finds where the time went: both versions solve the puzzles that got slower, under cProfile."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from compare.api.versions import Version, scratch_folder
from compare.engine.lane import Lane
from compare.engine.plan import Job
from compare.readers.entry import Entry
from compare.runs.manifest import Growth
from solvers.worker.loading import PROGRAMS
from solvers.worker.startup import sitecustomize as startup

MOST_NAMED = 5  # the most functions that are reported
LEAST_SHARE = 0.05  # A function is named only if it has this share of the added time.
NOISE = 0.02  # A function's time may differ by this share from process to process by chance.
SLOWED = 20  # The profiler can slow a solve down by this factor.


class FunctionName(NamedTuple):
    """Identifies a function by its file and name, since its line number changes with edits."""

    file: str
    function: str


class OwnTime(NamedTuple):
    """The seconds spent in a function itself, and the line at which it is defined."""

    seconds: float
    line: int


FunctionTimes = dict[FunctionName, OwnTime]


def slower_functions(
    versions: list[Version],
    entries: list[Entry],
    like: Lane,
    waits: bool,
    warn: Callable[[str], None],
) -> list[Growth]:
    """Profile the old and the new version, and return the functions whose time grew most. The
    versions run as they did in the lane `like`. Unless the solver `waits`, only CPU time is
    counted, which a busy machine disturbs less.
    """
    if any(version.spec.recipe.kind in PROGRAMS for version in versions):
        warn("--profile needs a Python function or adapter, and this solver is a program")
        return []
    old, new = _profile(versions, entries, like, "perf_counter" if waits else "process_time")
    if _total(new) <= _total(old):
        warn("under the profiler the new version was not slower, so no function is named")
        return []
    return most_grown(old, new)


def most_grown(old: FunctionTimes, new: FunctionTimes) -> list[Growth]:
    """The functions whose own time grew most."""
    old = _following_moves(old, new)
    old_s = {name: old[name].seconds if name in old else 0.0 for name in new}
    added = {name: new[name].seconds - old_s[name] for name in new}
    total = sum(seconds for seconds in added.values() if seconds > 0)
    found = []
    for name in sorted(added, key=lambda name: added[name], reverse=True)[:MOST_NAMED]:
        seconds, line = new[name]
        if added[name] > max(LEAST_SHARE * total, NOISE * seconds):
            share = added[name] / total
            found.append(Growth(name.function, name.file, line, old_s[name], seconds, share))
    return found


def _following_moves(old: FunctionTimes, new: FunctionTimes) -> FunctionTimes:
    """Return the old times, with each function that has moved listed under its new file."""
    old = dict(old)
    for gone in sorted(old.keys() - new.keys()):
        moved = [name for name in new if name.function == gone.function and name not in old]
        if moved:
            old[moved[0]] = old.pop(gone)
    return old


def _total(times: FunctionTimes) -> float:
    return sum(time.seconds for time in times.values())


def _profile(
    versions: list[Version], entries: list[Entry], like: Lane, clock: str
) -> list[FunctionTimes]:
    with scratch_folder() as scratch:
        launches = {}
        for version in versions:
            log = scratch / version.spec.label
            variables = {startup.CLOCK: clock, startup.PROFILE: str(log)}
            launches[version.spec.label] = version.launch(**variables)
        timeout = min(like.settings.timeout * SLOWED, 3600)
        settings = replace(like.settings, repeat=1, timeout=timeout)
        setup = replace(like.setup, settings=settings, launches=launches)
        with contextlib.closing(Lane(setup)) as lane:
            lane.at_once = like.at_once
            for label, worker in lane.workers.items():
                worker.cores = like.workers[label].cores
            for entry in entries:
                lane.run([Job(entry, 1, list(launches))])
        return [read_times(scratch / version.spec.label, version) for version in versions]


def read_times(log: Path, version: Version) -> FunctionTimes:
    """Add up what a version's processes have logged, without the worker's own functions."""
    if not log.exists():
        return {}
    root = version.repository.root if version.repository else Path(version.spec.folder)
    times: FunctionTimes = {}
    for row in log.read_text().splitlines():
        file, line, function, seconds = json.loads(row)
        if "/solvers/worker/" not in file:
            name = FunctionName(file.removeprefix(f"{root}/"), function)
            earlier = times.get(name, OwnTime(0.0, 0))
            times[name] = OwnTime(earlier.seconds + seconds, earlier.line or line)
    return times
