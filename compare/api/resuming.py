"""`--resume` and `--extend`: doing the solves that a run lacks, or those of further solvers."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from compare.api import pickles
from compare.api.arguments import checking_arguments
from compare.api.comparing import measure_against
from compare.api.listener import Listener
from compare.api.loading import Run
from compare.api.recording import Recording
from compare.engine import machine
from compare.engine.plan import Plan
from compare.engine.settings import MAX_JOBS, check_range
from compare.engine.specs import Spec, labelled
from compare.errors import BadInput, Interrupted, resume_command
from compare.flags import AnyPath
from compare.readers.entry import Entry
from compare.readers.known import KnownValues
from compare.runs import files
from compare.runs.columns import RESULT_COLUMNS
from compare.runs.manifest import Manifest, SolverRecord, read_manifest
from compare.runs.record import Record, load_record
from compare.runs.writer import Writer, digest_of
from compare.text import listing
from solvers import __version__


@checking_arguments
def resume(
    folder: AnyPath,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    listener: Listener | None = None,
) -> Run:
    """Do the solves that a run folder lacks. This runs the solvers that the folder names."""
    with opened(Path(folder), "resume") as writer:
        record = record_of(writer, "resume")
        manifest = record.manifest
        check_sources(manifest)
        missing_by_solver = (~record.done()).sum(axis=(0, 1))
        specs = [
            stored_spec(writer.folder, manifest, place)
            for place, missing in enumerate(missing_by_solver)
            if missing
        ]
        plan, entries = _plan(record, jobs, "resume")
        del record  # The record's tables can be large, and are not needed while the solvers run.
        recording = Recording(writer, manifest, specs, listener or Listener(), cluster)
        return recording.finish(plan, entries)


def extend(
    folder: Path,
    specs: list[Spec],
    jobs: int | None,
    cluster: str | None,
    listener: Listener,
    known: KnownValues | None,
    versus: str | None,
) -> Run:
    """Add solvers to a finished run. Its earlier solvers are not loaded, so they may be gone.

    run.json names the new solvers once they have loaded, and from then on the folder is a partial
    run like any other.
    """
    with opened(folder, "extend") as writer:
        record = record_of(writer, "extend")
        if record.partial:
            raise BadInput(f"{folder} is not finished; first do `{resume_command(folder)}`")
        manifest = record.manifest
        specs = _new(specs, manifest, listener)
        first = len(manifest.solvers)  # the place of the first new solver
        now = datetime.now(UTC).isoformat(timespec="seconds")
        manifest.solvers += [replace(SolverRecord.of(spec), added=now) for spec in specs]
        plan, entries = _plan(record, jobs, "extend")
        measure_against(manifest, entries, known, versus)
        del record  # The record's tables can be large, and are not needed while the solvers run.
        try:
            with pickles.stored(writer, specs, first):
                return Recording(writer, manifest, specs, listener, cluster).finish(plan, entries)
        except Interrupted:
            # If the new solvers had not loaded yet, there is nothing to resume.
            if len(read_manifest(folder).solvers) == first:
                raise KeyboardInterrupt from None
            raise


@contextlib.contextmanager
def opened(folder: Path, verb: str, command: str = "run") -> Iterator[Writer]:
    """Lock a run folder and yield its writer. Raises BadInput unless `command` made the folder."""
    # Locking makes a file, so first make sure that this is a run folder.
    its_command = "tune" if read_manifest(folder).tuning else "run"
    if its_command != command:
        advice = resume_command(folder, its_command)
        raise BadInput(f"cannot {verb}: {folder} is not from `compare {command}`; try `{advice}`")
    if not (folder / files.RESULTS).is_file():
        raise BadInput(f"cannot {verb}: {folder} is damaged: it has no {files.RESULTS}")
    with contextlib.closing(Writer(folder)) as writer:
        yield writer


def record_of(writer: Writer, verb: str) -> Record:
    record = load_record(writer.folder)
    if list(record.results) != list(RESULT_COLUMNS):
        raise BadInput(f"cannot {verb}: the columns of {writer.path} have been changed")
    return record


def check_sources(manifest: Manifest) -> None:
    """Raise BadInput if one of the user's files of problems has changed since the run began.

    Named sets are not checked. They have no path, and may change from one release to the next.
    """
    for source in manifest.sources:
        if source.path and source.sha256 and source.digest() not in ("", source.sha256):
            raise BadInput(f"cannot resume: the source {source.path} has changed")


def _plan(record: Record, jobs: int | None, verb: str) -> tuple[Plan, list[Entry]]:
    """Plan the solves that are left, and return the plan with the run's entries. This also notes
    the machine, compare's version and the number of jobs in the manifest."""
    manifest = record.manifest
    entries = unchanged_entries(record, verb)
    plan = Plan(entries, manifest.labels, manifest.settings, record.done())
    note_resumption(manifest, jobs, has_work=plan.missing > 0)
    return plan, entries


def unchanged_entries(record: Record, verb: str) -> list[Entry]:
    manifest = record.manifest
    entries = record.entries(with_code=True)
    for original in record.with_code.values():
        try:
            original.check_unchanged()
        except ValueError as error:
            raise BadInput(f"cannot {verb}: {error}") from None
    if digest_of(entries) != manifest.puzzles_sha256:
        path = record.folder / files.PUZZLES
        raise BadInput(f"cannot {verb}: the puzzles in {path} have changed")
    return entries


def note_resumption(manifest: Manifest, jobs: int | None, has_work: bool) -> None:
    here = machine.Machine.this()
    if here not in [manifest.machine, *manifest.resumed_on] and has_work:
        manifest.resumed_on.append(here)
    if __version__ not in [manifest.compare, *manifest.resumed_with] and has_work:
        manifest.resumed_with.append(__version__)
    if jobs is not None:
        manifest.jobs = check_range("jobs", jobs, MAX_JOBS)
    elif here == manifest.machine:
        manifest.jobs = max(1, manifest.jobs)
    else:
        manifest.jobs = here.cores


def stored_spec(folder: Path, manifest: Manifest, place: int) -> Spec:
    """Rebuild the spec of the solver at index `place` of run.json, as it was when the run began."""
    solver = manifest.solvers[place]
    home = solver.folder if Path(solver.folder).is_dir() else str(Path.cwd())
    if solver.commit and home != solver.folder:
        raise BadInput(f"cannot resume with {solver.label}: its checkout is gone")
    if solver.kind == "object":
        return pickles.stored_spec(folder, manifest, place, home)
    spec = labelled(solver.label, solver.spec, home)
    # If an option's default has changed since the run began, the option keeps its old value.
    kept = {
        key: value
        for key, value in solver.options.items()
        if spec.defaults.get(key, value) != value
    }
    recipe = spec.recipe._replace(options=spec.recipe.options | kept)
    return replace(spec, recipe=recipe, may_fail=solver.may_fail)


def _new(specs: Sequence[Spec], manifest: Manifest, listener: Listener) -> list[Spec]:
    """The solvers that the run does not have yet.

    A glob may also match solvers that the run already has, as when a teacher repeats it to add one
    late submission. Such solvers are left out.
    """
    old = {solver.label: solver.spec for solver in manifest.solvers}
    again = [spec.label for spec in specs if spec.may_fail and old.get(spec.label) == spec.text]
    new = [spec for spec in specs if spec.label not in again]
    taken = [spec.label for spec in new if spec.label in old] if new else again
    if taken:
        raise BadInput(f"the run already has {listing(taken)}; name a new solver with LABEL=SPEC")
    if again:
        listener.warn(f"{len(again):,} of these solvers are in the run already, and not run again")
    return new
