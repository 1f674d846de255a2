"""Making a run, and finishing one."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from compare.engine import machine
from compare.engine.plan import Plan
from compare.engine.settings import MAX_JOBS, Settings, check_range
from compare.engine.specs import Spec, is_adapter, labelled, parse_specs
from compare.errors import BadInput
from compare.puzzles.entry import Entry
from compare.puzzles.selection import Selection, select
from compare.runs import files
from compare.runs.manifest import Manifest, read_manifest
from compare.runs.record import load_record
from compare.runs.writer import Writer, digest_of, refuse_if_taken
from compare.workflows.listener import Listener, Names, as_list
from compare.workflows.loading import Run
from compare.workflows.recording import Recording, new_manifest
from solvers import __version__


def run(
    sets: Names = (),
    files: Names = (),
    solvers: Names = (),
    *,
    level: str | None = None,
    index: int | None = None,
    sample: int | None = None,
    all: bool = False,
    box: str | None = None,
    skip_bad: bool = False,
    shuffle: int = 0,
    seed: int | None = None,
    solutions: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    repeat: int | None = None,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
    cluster: str | None = None,
    like: str | PathLike[str] | None = None,
    command: str | None = None,
    listener: Listener | None = None,
) -> Run:
    """Run puzzles through solvers and write a run folder. The arguments are `compare run`'s flags.

    `command` is what the report gives as the command; by default, this call.
    """
    arguments = {name: value for name, value in locals().items() if name != "listener"}
    given = {name: value for name, value in arguments.items() if value not in (None, ())}
    given = {
        name: value for name, value in given.items() if value or name in ("index", "sample", "seed")
    }
    listener, folder = listener or Listener(), None if out is None else Path(out)
    limits = {"solutions": solutions, "timeout": timeout, "memory": memory, "repeat": repeat}
    chosen = {name: value for name, value in (limits | {"seed": seed}).items() if value is not None}
    jobs = None if jobs is None else check_range("jobs", jobs, MAX_JOBS)
    if folder:
        refuse_if_taken(folder)
    if like is None:
        settings = Settings(**chosen)  # type: ignore[arg-type]
        wanted = Selection(
            as_list(sets),
            as_list(files),
            level,
            index,
            sample,
            all,
            settings.seed,
            shuffle,
            box,
            skip_bad,
        )
        specs = parse_specs(as_list(solvers), listener.warn)
        sources, entries = select(wanted, listener.warn)
    elif given.keys() & {
        "sets",
        "files",
        "level",
        "index",
        "sample",
        "all",
        "box",
        "shuffle",
        "seed",
    }:
        raise BadInput("--like takes its puzzles and seed from the baseline, so do not choose any")
    else:
        record = load_record(Path(like))
        baseline, entries = record.manifest, record.entries()
        del record
        settings = replace(baseline.settings, **chosen)  # type: ignore[arg-type]
        specs = _specs_like(baseline, as_list(solvers), listener)
        sources = [replace(source, path="", sha256="") for source in baseline.sources]
        shuffle, jobs = baseline.shuffle, jobs or max(1, min(baseline.jobs, machine.cores()))

    plan = Plan(entries, [spec.label for spec in specs], settings)
    command = command or f"compare.run({', '.join(f'{k}={v!r}' for k, v in given.items())})"
    manifest = new_manifest(command, specs, settings, sources, entries, shuffle, jobs)
    with contextlib.closing(Writer(folder)) as writer:
        return Recording(writer, manifest, specs, listener, cluster).begin(plan, entries)


def resume(
    folder: str | PathLike[str],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    listener: Listener | None = None,
) -> Run:
    """Do the solves that a run folder lacks. This runs the solvers that the folder names."""
    folder = Path(folder)
    jobs = None if jobs is None else check_range("jobs", jobs, MAX_JOBS)
    read_manifest(folder)  # before the lock, which would leave a file in any folder
    if not (folder / files.RESULTS).is_file():
        raise BadInput(f"{folder} is damaged: it has no {files.RESULTS}")
    with contextlib.closing(Writer(folder)) as writer:
        record = load_record(folder)
        if list(record.results) != list(files.RESULT_COLUMNS):
            raise BadInput(f"cannot resume: the columns of {writer.path} have been changed")
        manifest, entries = record.manifest, record.entries()
        plan = Plan(entries, manifest.labels, manifest.settings, record.done())
        del record
        _refuse_changes(folder, manifest, entries)
        specs = [
            labelled(s.label, s.spec, s.folder if Path(s.folder).is_dir() else "")
            for s in manifest.solvers
        ]
        here = machine.Machine.this()
        if here not in [manifest.machine, *manifest.resumed_on] and plan.missing:
            manifest.resumed_on.append(here)
        manifest.jobs = jobs or (max(1, manifest.jobs) if here == manifest.machine else here.cores)
        recording = Recording(writer, manifest, specs, listener or Listener(), cluster)
        return recording.finish(plan, entries)


def _specs_like(baseline: Manifest, texts: list[str], listener: Listener) -> list[Spec]:
    """The baseline's adapters, and the solvers given now. No stored code or command is run."""
    given = {spec.label: spec for spec in parse_specs(texts, listener.warn)} if texts else {}
    specs = {}
    for solver in baseline.solvers:
        if solver.label in given or is_adapter(solver.spec):
            specs[solver.label] = given.get(solver.label) or labelled(solver.label, solver.spec)
        else:
            listener.warn(
                f"{solver.label} is not run: --like takes such a solver from --solver only"
            )
    if not specs and not given:
        raise BadInput("the baseline has only its user's own solvers; name them with --solver")
    return list((specs | given).values())


def _refuse_changes(folder: Path, manifest: Manifest, entries: Sequence[Entry]) -> None:
    if manifest.compare != __version__:
        raise BadInput(
            f"cannot resume: compare {manifest.compare} began it, and this is {__version__}"
        )
    if digest_of(entries) != manifest.puzzles_sha256:
        raise BadInput(f"cannot resume: the puzzles in {folder / files.PUZZLES} have changed")
    for source in manifest.sources:
        if source.sha256 and source.digest() not in ("", source.sha256):
            raise BadInput(f"cannot resume: the source {source.path or source.name} has changed")
