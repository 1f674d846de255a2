"""The report's warnings. Each function lists reasons to trust the figures less."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from compare.analysis.findings import pauses, unconfirmed
from compare.analysis.pairs import SMALLEST_CLEAR_ACROSS_RUNS
from compare.analysis.solves import contents, restated
from compare.runs.manifest import SolverRecord
from compare.runs.record import Record
from compare.text import plural, some

FEW_PUZZLES = 30
# The machine is busy if the solvers waited for a processor for more than this share of their time,
# and for longer than BUSY_S in all.
BUSY_SHARE = 0.10
BUSY_S = 0.02
# A solver has used several cores if its CPU time is more than this many times its wall time, and
# exceeds it by more than PARALLEL_S in all.
PARALLEL = 1.3
PARALLEL_S = 1.0
# The yardstick is a fixed piece of work that is timed beside the solves. The machine's speed varied
# if the 90th percentile of its times is more than this many times the 10th.
DRIFT = 1.5
# Repeats are unstable if, on the median puzzle, the slowest takes this many times the fastest.
UNSTABLE = 1.5

# These settings should be equal in runs that are compared. Each maps to the words that end the
# warning if they differ.
_SETTINGS = {
    "timeout": ": a failure that is no timeout counts as the longest limit",
    "memory": "",
    "solutions": "",
    "repeat": ": ratios and Borda scores use the repeats that both solvers have",
}


class Caution(NamedTuple):
    """A warning, as a sentence."""

    text: str
    # If this is true, the warning may change who wins, so it is shown beside the verdict. Other
    # warnings only say that the figures are rough, or repeat what the verdict says.
    changes_the_verdict: bool = False


def _serious(sentences: list[str]) -> list[Caution]:
    return [Caution(sentence, changes_the_verdict=True) for sentence in sentences]


def about_run(name: str, record: Record, is_partial: bool) -> list[Caution]:
    manifest = record.manifest
    found = []
    if manifest.jobs > manifest.machine.cores and not manifest.cluster:
        found.append(f"{name} ran {manifest.jobs} jobs on {manifest.machine.cores} cores.")
    found += _undeclared_threads(record)
    for machine in manifest.resumed_on:
        found.append(f"{name} was resumed on another machine: {machine}.")
    for version in manifest.resumed_with:
        found.append(f"{name} began with compare {manifest.compare}, and went on with {version}.")
    upgraded = [solver.label for solver in manifest.solvers if solver.upgraded]
    if upgraded:
        found.append(
            f"compare was upgraded during {name}, with the code of {some(upgraded)}, "
            "whose earlier and later solves may differ in speed."
        )
    if not is_partial:
        return _serious(found)
    partial = f"Partial run: {name} has {len(record.results):,} of its {manifest.solves:,} solves."
    return [Caution(partial), *_serious(found)]


def _undeclared_threads(record: Record) -> list[str]:
    """A sentence on the solvers that were seen to use more cores than the run had left for them."""
    manifest = record.manifest
    if manifest.jobs == 1 or manifest.cluster:
        return []
    cores_for_a_solve = max(1, manifest.machine.cores / manifest.jobs)
    totals = record.results.groupby("solver")[["cpu_s", "wall_s"]].sum()
    is_parallel = totals["cpu_s"] > PARALLEL * cores_for_a_solve * totals["wall_s"]
    is_parallel &= totals["cpu_s"] > totals["wall_s"] + PARALLEL_S
    labels = [label for label in totals.index[is_parallel] if manifest.solver(label).threads == 1]
    if not labels:
        return []
    return [
        f"Undeclared threads: {some(labels)} used several cores while other solves were running. "
        "Declare them with threads=N, or run with --jobs 1."
    ]


def about_separate_runs(records: list[Record], noun: str) -> list[Caution]:
    first, *others = records
    found = [
        "These are separate runs, and a machine's speed drifts between runs by more than the "
        "intervals show; `compare gate` times two solvers side by side."
    ]
    if any(other.manifest.machine != first.manifest.machine for other in others):
        found.append("The machines differ, so the ratios compare machines as well as solvers.")
    if any(set(contents(other)) != set(contents(first)) for other in others):
        found.append(f"The {noun}s differ: those that some run lacks are ranked apart.")
        found += [f"{reason}." for other in others for reason in restated(first, other)]
    for setting, effect in _SETTINGS.items():
        if len({getattr(record.manifest.settings, setting) for record in records}) > 1:
            found.append(f"The runs differ in --{setting}{effect}.")
    return _serious(found)


def about_solvers(solvers: Mapping[str, SolverRecord], noun: str) -> list[Caution]:
    found = too_few_cores(solvers)
    added = [label for label, solver in solvers.items() if solver.added]
    if added:
        found.append(
            f"Added later: {some(added)} did not take turns with the others, so a ratio "
            f"against those is clear only from {SMALLEST_CLEAR_ACROSS_RUNS}, "
            "as between separate runs."
        )
    programs = [label for label, solver in solvers.items() if solver.kind in ("cmd", "xcsp3")]
    if programs:
        found.append(
            f"A process is started for each {noun}, so the times of {some(programs)} "
            "include process start-up."
        )
    return _serious(found)


def too_few_cores(solvers: Mapping[str, SolverRecord]) -> list[str]:
    """A sentence on the solvers that had more threads than their machine has cores, if any did."""
    crowded = {label: solver for label, solver in solvers.items() if solver.lacks_cores}
    if not crowded:
        return []
    threads = {solver.threads for solver in crowded.values()}
    asked = f"{max(threads)} threads"
    if len(threads) > 1:
        asked = f"up to {asked}"
    cores = plural(min(solver.cores for solver in crowded.values()), "core")
    return [
        f"Too few cores: {some(list(crowded))} asked for {asked} on a machine with {cores}. "
        "The times would differ on a machine with enough."
    ]


def about_solves(solves: pd.DataFrame, noun: str = "puzzle") -> list[Caution]:
    times = ["wall_s", "cpu_s", "wait_s", "time_s", "yardstick_s"]
    answers = solves[["solver", "host", "case", "seed", "repeat", *times]][solves["answered"]]
    return [
        *_small_rankings(solves, noun),
        *_busy_machine(answers),
        *_drifting_speed(answers),
        *_unstable_repeats(answers, noun),
        *_unconfirmed_claims(solves),
    ]


def _small_rankings(solves: pd.DataFrame, noun: str) -> list[Caution]:
    sizes = solves.groupby("kind")["puzzle"].nunique()
    small = [f"{size} of the kind {name}" for name, size in sizes.items() if size < FEW_PUZZLES]
    # The verdict on a single problem says that it holds for that problem alone.
    if not small or sizes.sum() == 1:
        return []
    return [Caution(f"Too few {noun}s for more than rough figures: {some(small)}.")]


def _busy_machine(answers: pd.DataFrame) -> list[Caution]:
    waited_s = pauses(answers).sum()
    total_s = answers["wall_s"].sum()
    if waited_s <= max(BUSY_SHARE * total_s, BUSY_S):
        return []
    share = waited_s / total_s
    return _serious(
        [f"A busy machine: the solvers waited for a processor {share:.0%} of the time."]
    )


def _drifting_speed(answers: pd.DataFrame) -> list[Caution]:
    yardsticks = answers.groupby(["solver", "host"])["yardstick_s"]
    drift = (yardsticks.quantile(0.9) / yardsticks.quantile(0.1)).median()
    if drift > DRIFT:
        return [Caution(f"The machine's speed varied {drift:.1f}-fold during the run.")]
    return []


def _unstable_repeats(answers: pd.DataFrame, noun: str) -> list[Caution]:
    if not (answers["repeat"] > 1).any():
        return []
    repeats = answers.groupby(["solver", "case", "seed"])["time_s"]
    spreads = (repeats.max() / repeats.min()).groupby("solver").median()
    spreads = spreads[spreads > UNSTABLE].sort_values(ascending=False)
    if spreads.empty:
        return []
    text = f"Unstable repeats: the time of {some(list(spreads.index))} typically varies "
    return [Caution(f"{text}up to {spreads.max():.1f}-fold on a {noun}.")]


def _unconfirmed_claims(solves: pd.DataFrame) -> list[Caution]:
    count = int(unconfirmed(solves).sum())
    if not count:
        return []
    return [
        Caution(f"Unconfirmed claims: {count:,}, which no second solver has checked to the end.")
    ]
