"""`compare run`: from its arguments to the puzzles, solvers and settings of a recording."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from compare.api import pickles, resuming
from compare.api.arguments import checked, checking_arguments, fields_of, with_config
from compare.api.like import specs_like
from compare.api.listener import Listener, Names
from compare.api.loading import Run
from compare.api.recording import Recording, new_manifest
from compare.engine import machine, registry
from compare.engine.plan import Plan
from compare.engine.settings import MAX_JOBS, Settings, check_range
from compare.engine.specs import Solvers, Spec, parse_specs
from compare.errors import BadInput
from compare.puzzles.selection import Selection, select
from compare.runs.record import load_record
from compare.runs.writer import Writer, refuse_if_taken


@checking_arguments
def run(
    sets: Names = (),
    files: Names = (),
    solvers: Solvers = (),
    *,
    puzzles: Any = None,
    data: Names = (),
    models: Names = (),
    rules: Names = (),
    level: str | None = None,
    index: int | None = None,
    sample: int | None = None,
    all: bool | None = None,
    box: str | None = None,
    skip_bad: bool | None = None,
    shuffle: int | None = None,
    seed: int | None = None,
    solutions: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    repeat: int | None = None,
    solver_seeds: int | None = None,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
    cluster: str | None = None,
    like: str | PathLike[str] | None = None,
    extend: str | PathLike[str] | None = None,
    config: str | PathLike[str] | None = None,
    command: str | None = None,
    listener: Listener | None = None,
) -> Run:
    """Run puzzles through solvers and write a run folder. The arguments are `compare run`'s flags.

    A solver is a spec such as "cpsat", a function or an adapter class; a dict gives them labels.
    `puzzles` are in memory: strings, rows, arrays, a DataFrame, or models: ours, CP-SAT's or
    python-constraint's. `command` is what the report gives as the command; by default, this call.
    """
    arguments = dict(locals())
    for name in ("config", "listener"):
        del arguments[name]
    called = checked(arguments)
    given, home = (called, "") if config is None else with_config(called, config)
    listener = listener or Listener()
    if "jobs" in given:
        check_range("jobs", given["jobs"], MAX_JOBS)
    specs = parse_specs(given["solvers"], listener.warn, home) if "solvers" in given else []
    if "extend" in given:
        return _extension(given, specs, listener)
    given.setdefault("command", _call(called | ({"config": str(config)} if config else {})))
    return _new_run(given, specs, listener)


def _new_run(given: dict[str, Any], specs: list[Spec], listener: Listener) -> Run:
    folder, jobs = Path(given["out"]) if "out" in given else None, given.get("jobs")
    if folder:
        refuse_if_taken(folder)
    limits, choice = fields_of(Settings, given), fields_of(Selection, given)
    if "like" not in given:
        settings, selection = Settings().changed(**limits), Selection(**choice)
        sources, entries = select(selection, listener.warn)
        shuffle = selection.shuffle
        defaults = registry.default_solvers(entry.puzzle for entry in entries) if not specs else []
        specs = specs or parse_specs(defaults, listener.warn)
    elif _chosen(choice).keys() - {"skip_bad"}:
        raise BadInput("--like takes its puzzles and seed from the baseline, so do not choose any")
    else:
        record = load_record(Path(given["like"]))
        baseline, entries = record.manifest, record.entries()
        del record
        settings = baseline.settings.changed(**limits)
        specs = specs_like(baseline, specs, listener.warn)
        sources = [replace(source, path="", sha256="") for source in baseline.sources]
        shuffle, jobs = baseline.shuffle, jobs or max(1, min(baseline.jobs, machine.cores()))

    plan = Plan(entries, [spec.label for spec in specs], settings)
    manifest = new_manifest(given["command"], specs, settings, sources, entries, shuffle, jobs)
    with contextlib.closing(Writer(folder)) as writer:
        refuse_if_taken(writer.folder)  # again, now that nobody else can take it
        with pickles.stored(writer, specs):
            recording = Recording(writer, manifest, specs, listener, given.get("cluster"))
            return recording.begin(plan, entries)


def _extension(given: dict[str, Any], specs: list[Spec], listener: Listener) -> Run:
    if others := _chosen(given).keys() - {"extend", "solvers", "jobs", "cluster", "command"}:
        raise BadInput(
            "--extend keeps the run's puzzles and settings: only --solver, --jobs and --cluster "
            f"go with it, not {', '.join(sorted(others))}"
        )
    if not specs:
        raise BadInput("--extend adds solvers to a run: name them with --solver")
    folder = Path(given["extend"])
    return resuming.extend(folder, specs, given.get("jobs"), given.get("cluster"), listener)


def _chosen(given: dict[str, Any]) -> dict[str, Any]:
    """Without the switches that are off."""
    switches = ("all", "skip_bad", "shuffle")
    return {name: value for name, value in given.items() if name not in switches or value}


def _call(arguments: dict[str, Any]) -> str:
    def written(value: Any) -> str:
        if isinstance(value, Mapping):
            return f"{{{', '.join(f'{key!r}: {written(one)}' for key, one in value.items())}}}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(written, value))}]"
        plain = isinstance(value, str | int | float | PathLike)
        return repr(value) if plain else getattr(value, "__name__", "...")

    shown = (
        f"{name}={'...' if name == 'puzzles' else written(value)}"
        for name, value in arguments.items()
    )
    return f"compare.run({', '.join(shown)})"
