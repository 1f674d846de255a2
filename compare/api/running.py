"""`compare run`: from its arguments to the problems, solvers and settings of a run.

Modules that need pandas are imported where they are used, so that the solvers begin to load first.
"""

import contextlib
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compare.api import pickles
from compare.api.arguments import checking_arguments, fields_of, only_given, with_keywords
from compare.api.comparing import measure_against
from compare.api.config import overridden, read_config
from compare.api.like import specs_like, versus_like
from compare.api.listener import Listener
from compare.api.recording import Recording, new_manifest
from compare.engine import machine, registry
from compare.engine.plan import Plan
from compare.engine.settings import MAX_JOBS, Settings, check_range
from compare.engine.specs import Solvers, Spec, parse_specs
from compare.errors import BadInput
from compare.flags import AnyPath, Names
from compare.puzzles.choice import Selection
from compare.puzzles.selection import Source, select
from compare.readers.entry import Entry
from compare.readers.known import KnownValues, read_known
from compare.runs.writer import Writer, refuse_if_taken

if TYPE_CHECKING:
    from compare.api.loading import Run

# The arguments of `run` that were given, by name.
Given = dict[str, Any]


@checking_arguments
@with_keywords(Settings)
@with_keywords(Selection)
def run(
    sets: Names = (),
    files: Names = (),
    solvers: Solvers = (),
    *,
    jobs: int | None = None,
    out: AnyPath | None = None,
    cluster: str | None = None,
    like: AnyPath | None = None,
    resume: AnyPath | None = None,
    extend: AnyPath | None = None,
    known: AnyPath | None = None,
    versus: str | None = None,
    config: AnyPath | None = None,
    command: str | None = None,
    listener: Listener | None = None,
    **flags: Any,
) -> "Run":
    """Run puzzles through solvers and write a run folder. The arguments are `compare run`'s flags.

    A solver is a spec such as "cpsat", a function or an adapter class; a dict gives them labels.
    `puzzles` are in memory: strings, rows, arrays, a DataFrame, or models: ours, CP-SAT's or
    python-constraint's. `command` is what the report gives as the command; by default, this call.
    """
    listener = listener or Listener()
    what = {"sets": sets, "files": files, "solvers": solvers}
    where = {"jobs": jobs, "out": out, "cluster": cluster}
    earlier_run = {"like": like, "resume": resume, "extend": extend}
    report = {"known": known, "versus": versus, "command": command}
    called = only_given(what | flags | where | earlier_run | report)

    given = dict(called)
    solver_folder = ""  # "" stands for the current folder.
    if config is not None:
        given = overridden(read_config(Path(config), config_keys()), called)
        if "solvers" not in called:
            solver_folder = str(Path(config).parent.resolve())
        called["config"] = config
    given.setdefault("command", as_code(called))
    if "known" in given:
        given["known"] = read_known(Path(given["known"]))

    if "resume" in given:
        return _resume(given, listener)
    if "jobs" in given:
        check_range("jobs", given["jobs"], MAX_JOBS)
    specs = []
    if "solvers" in given:
        specs = parse_specs(given["solvers"], listener.warn, solver_folder)
    if "extend" in given:
        return _extend(given, specs, listener)
    return _new_run(given, specs, listener)


def config_keys() -> dict[str, Any]:
    """The arguments of `run` that a `--config` file may hold, each with its annotation."""
    return {
        name: parameter.annotation
        for name, parameter in inspect.signature(run).parameters.items()
        if name not in ("config", "listener")
    }


@dataclass
class NewRun:
    """What a run that has not begun will do."""

    sources: list[Source]
    entries: list[Entry]
    shuffle: int
    specs: list[Spec]
    settings: Settings
    jobs: int | None  # None means one job for each core.
    # With `--like`, `known` and `versus` are taken from the baseline. Their flags override them.
    known: KnownValues | None = None
    versus: str = ""


def _new_run(given: Given, specs: list[Spec], listener: Listener) -> "Run":
    folder = None
    if "out" in given:
        folder = Path(given["out"])
        refuse_if_taken(folder)
    if "like" in given:
        new = _like_the_baseline(given, specs, listener)
    else:
        new = _from_the_flags(given, specs, listener)

    plan = Plan(new.entries, [spec.label for spec in new.specs], new.settings)
    manifest = new_manifest(
        given["command"], new.specs, new.settings, new.sources, new.entries, new.shuffle, new.jobs
    )
    manifest.known = new.known
    manifest.versus = new.versus
    measure_against(manifest, new.entries, given.get("known"), given.get("versus"))
    with contextlib.closing(Writer(folder)) as writer:
        refuse_if_taken(writer.folder)  # Check again, now that the folder is locked.
        with pickles.stored(writer, new.specs):
            recording = Recording(writer, manifest, new.specs, listener, given.get("cluster"))
            return recording.begin(plan, new.entries)


def _from_the_flags(given: Given, specs: list[Spec], listener: Listener) -> NewRun:
    settings = Settings().changed(**fields_of(Settings, given))
    selection = Selection(**fields_of(Selection, given))
    sources, entries = select(selection, listener.warn)
    if not specs:
        defaults = registry.default_solvers(entry.puzzle for entry in entries)
        specs = parse_specs(defaults, listener.warn)
    return NewRun(sources, entries, selection.shuffle, specs, settings, given.get("jobs"))


def _like_the_baseline(given: Given, specs: list[Spec], listener: Listener) -> NewRun:
    """The problems and settings of the run that `--like` names. Flags may change the limits."""
    from compare.runs.record import load_record

    if _in_effect(fields_of(Selection, given)) - {"skip_bad"}:
        raise BadInput("--like takes its puzzles and seed from the baseline, so do not choose any")
    record = load_record(Path(given["like"]))
    baseline = record.manifest
    if baseline.tuning:
        raise BadInput(f"--like repeats a run, and {record.folder} holds a tuning")
    entries = record.entries()
    specs = specs_like(baseline, specs, listener.warn)
    return NewRun(
        # The problems come from the baseline's folder, so this run depends on no source file.
        sources=[replace(source, path="", sha256="") for source in baseline.sources],
        entries=entries,
        shuffle=baseline.shuffle,
        settings=baseline.settings.changed(**fields_of(Settings, given)),
        specs=specs,
        jobs=given.get("jobs") or max(1, min(baseline.jobs, machine.cores())),
        known=baseline.known,
        versus="" if "versus" in given else versus_like(baseline, specs, entries, listener.warn),
    )


def _resume(given: Given, listener: Listener) -> "Run":
    from compare.api import resuming

    if _in_effect(given) - {"resume", "jobs", "cluster", "command"}:
        raise BadInput("--resume keeps the run's settings: only --jobs and --cluster go with it")
    return resuming.resume(
        given["resume"], jobs=given.get("jobs"), cluster=given.get("cluster"), listener=listener
    )


def _extend(given: Given, specs: list[Spec], listener: Listener) -> "Run":
    from compare.api import resuming

    others = _in_effect(given) - {
        "extend",
        "solvers",
        "jobs",
        "cluster",
        "known",
        "versus",
        "command",
    }
    if others:
        raise BadInput(
            "--extend keeps the run's puzzles and settings: only --solver, --jobs, --cluster, "
            f"--known and --versus go with it, not {', '.join(sorted(others))}"
        )
    if not specs:
        raise BadInput("--extend adds solvers to a run: name them with --solver")
    folder = Path(given["extend"])
    return resuming.extend(
        folder,
        specs,
        given.get("jobs"),
        given.get("cluster"),
        listener,
        given.get("known"),
        given.get("versus"),
    )


def _in_effect(given: Given) -> set[str]:
    """The names of the arguments that have an effect. A switch that is False has none, and nor has
    `shuffle=0`.
    """
    names = {name for name, value in given.items() if value is not False}
    if given.get("shuffle") == 0:
        names.remove("shuffle")
    return names


def as_code(arguments: Given, function: str = "run") -> str:
    """Write the arguments as a Python call, for the report to show. Problems in memory can be
    large, so they are shown as "..."."""
    shown = []
    for name, value in arguments.items():
        text = "..." if name == "puzzles" else _value_as_code(value)
        shown.append(f"{name}={text}")
    return f"compare.{function}({', '.join(shown)})"


def _value_as_code(value: Any) -> str:
    if isinstance(value, Mapping):
        items = ", ".join(f"{key!r}: {_value_as_code(each)}" for key, each in value.items())
        return "{" + items + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value_as_code, value))}]"
    if isinstance(value, str | int | float | PathLike):
        return repr(value)
    return str(getattr(value, "__name__", "..."))
