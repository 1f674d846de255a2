"""The table of solves from which two versions are compared. Each solve has a cost in seconds.

Beside most columns of analysis/solves.py, the table has:

    cost        the wall time, less any time spent waiting for a processor; NaN if it says nothing
    corrected   the cost, corrected for the machine's speed where two runs are compared
    finished    it ended by itself, with an answer or with a heuristic's solution
    content     a text that is the same for the same puzzle in any run
    round       solves with the same number here shared the loading of their solver
    long        it belongs to a long round: see long_rounds.py
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from compare.analysis.intervals import MIN_UNITS
from compare.analysis.solves import MODEL_KINDS, TICK_S, contents, solves_of
from compare.engine.lane import round_of
from compare.engine.orders import can_be_reordered
from compare.errors import BadInput
from compare.regression.models import OwnModels, read_models
from compare.regression.ratios import sign_test
from compare.runs.manifest import SolverRecord
from compare.runs.record import Record
from compare.verify.status import Status
from solvers.worker.wire import TRANSLATED

YARDSTICKS = ["yardstick_s", "cold_yardstick_s", "warm_yardstick_s"]
# Only these columns of analysis/solves.py are kept, since every further column slows down the
# selection of rows.
_KEPT = [
    "set", "index", "shuffle", "id", "kind", "formulation", "sense", "case", "puzzle", "trial",
    "repeat", "solver", "given", "status", "fault", "detail", "answered", "timed", "solutions",
    "wanted", "objective", "bound", "guesses", "peak_mb", "wall_s", "cpu_s", "wait_s", *YARDSTICKS,
]  # fmt: skip
# If a puzzle is solved this many times as fast the next time, we take the answer to be cached.
CACHE_SPEEDUP = 3

# A wait counts as short if its length is between these two values. The upper value is a few ticks
# of the kernel's scheduler.
NOTICEABLE_WAIT_S = 1e-4
SHORT_WAIT_S = 0.02
# A piped program's short waits are blamed on the program, and not on the kernel, in two cases: if
# at least COMMON_WAITS of its solves have a wait, or if the versions' numbers of short waits differ
# so much that the probability of that by chance is below UNEVEN_WAITS.
COMMON_WAITS = 0.1
UNEVEN_WAITS = 0.005


@dataclass(frozen=True)
class VersionSolves:
    """One side of a comparison: the solves of one solver, and the run that they come from."""

    label: str
    record: Record
    solves: pd.DataFrame

    @property
    def solver(self) -> SolverRecord:
        return self.record.manifest.solver(self.label)

    @property
    def is_deterministic(self) -> bool:
        loaded = self.solver.loaded
        return loaded is not None and loaded.deterministic

    def without(self, contents: set[str]) -> "VersionSolves":
        return replace(self, solves=self.solves[~self.solves["content"].isin(contents)])


class CostedRun:
    """A run, with a table of its solves that gives the cost of each in seconds."""

    def __init__(self, record: Record) -> None:
        if record.results.empty and not record.manifest.has_own_models:
            raise BadInput(f"{record.folder} has no results, so there is nothing to check")
        self.record = record
        self.manifest = manifest = record.manifest
        self.models = read_models(record)
        self.has_fixed_order = _has_fixed_order(record, self.models)
        repeats = record.results["repeat"]
        if manifest.round_starts:
            rounds = np.searchsorted(manifest.round_starts, repeats, "right")
        else:
            rounds = round_of(repeats, manifest.passes_per_round)
        piped = [solver.label for solver in manifest.solvers if solver.kind == "pipe"]
        solves = _paired_across_models(solves_of(record), record, self.models)
        solves = _without_kernel_waits(solves, piped, bool(manifest.round_starts))
        solves = _with_cost(solves[_KEPT]).assign(
            content=contents(record).to_numpy()[solves["case"].to_numpy()],
            round=rounds,
            long=np.isin(rounds, manifest.long_rounds),
        )
        # The text columns are converted to objects, because pandas selects rows much faster from
        # one block of objects than from many columns of texts.
        texts = solves.select_dtypes(["object", "string"]).columns
        self.solves = solves.astype(dict.fromkeys(texts, object)).copy()
        self._versions: dict[str, VersionSolves] = {}

    @property
    def noun(self) -> str:
        """The report's word for the things that were solved."""
        return "problem" if self.record.puzzles["kind"].isin(MODEL_KINDS).any() else "puzzle"

    def version(self, label: str) -> VersionSolves:
        if label not in self._versions:
            solves = self.solves[self.solves["solver"] == label]
            self._versions[label] = VersionSolves(label, self.record, solves)
        return self._versions[label]


def _has_fixed_order(record: Record, models: OwnModels) -> bool:
    """Whether some model that has changed reached the solver in the same order in every solve."""
    if not models.problems:
        return False
    changed = {case for problem in models.problems for case in problem.cases.values()}
    untranslated = record.cases[(record.results["given"] != TRANSLATED).to_numpy()]
    cases = sorted(changed.intersection(untranslated.tolist()))
    return not all(map(can_be_reordered, record.problems(cases)))


def _paired_across_models(solves: pd.DataFrame, record: Record, models: OwnModels) -> pd.DataFrame:
    """Give all the models of one problem the same case, so that the versions' solves of that
    problem can be paired.
    """
    if not models.problems:
        return solves
    shared = np.arange(len(record.puzzles))
    for problem in models.problems:
        shared[list(problem.cases.values())] = problem.case
    cases = shared[record.cases]
    solves = solves.assign(case=cases, puzzle=cases, set=record.puzzles["set"].array.take(cases))
    return solves.assign(trial=solves.groupby(["case", "repeat"]).ngroup())


def _without_kernel_waits(
    solves: pd.DataFrame, piped: list[str], side_by_side: bool
) -> pd.DataFrame:
    """Set to zero the short waits of `pipe:` programs that the kernel probably caused.

    Such a program's answer passes through a thread of the kernel, and when that thread waits for a
    processor, the program seems to sleep. So short waits are kept only if they are common, or if
    versions that ran `side_by_side`, under the same load, have very different numbers of them.
    """
    is_short = solves["wait_s"].between(NOTICEABLE_WAIT_S, SHORT_WAIT_S)
    if side_by_side and piped:
        shared = solves.groupby("trial")["solver"].transform("size") > 1
        counts = is_short[shared].groupby(solves["solver"]).sum().reindex(piped).dropna()
        if len(counts) > 1 and sign_test(int(counts.max()), int(counts.min())) < UNEVEN_WAITS:
            return solves
    for label in piped:
        own = solves["solver"] == label
        if (solves["wait_s"][own] > NOTICEABLE_WAIT_S).mean() < COMMON_WAITS:
            solves.loc[own & is_short, "wait_s"] = 0.0
    return solves


def _with_cost(solves: pd.DataFrame) -> pd.DataFrame:
    """Add each solve's cost in seconds: its CPU time plus its sleep, but at most its wall time. A
    timeout costs the time that it ran for.
    """
    finished = solves["answered"] | ((solves["status"] == Status.FEASIBLE) & ~solves["timed"])
    wall = solves["wall_s"]
    cost = (solves["cpu_s"] + solves["wait_s"]).clip(upper=wall)
    # A virtual machine's CPU clock can stand still, so a cost of 0 is replaced by the wall time.
    cost = cost.where(cost > 0, wall).clip(lower=TICK_S)
    cost = cost.where(finished | solves["timed"])
    return solves.assign(cost=cost, corrected=cost, finished=finished)


def corrected_for_the_machine(
    old: VersionSolves, new: VersionSolves
) -> tuple[VersionSolves, VersionSolves]:
    """Fill the column `corrected` with what each solve would have cost at the usual speed of the
    old run's machine. The yardsticks measure that speed.
    """
    shared = [
        name for name in YARDSTICKS if (old.solves[name] > 0).any() and (new.solves[name] > 0).any()
    ]

    def log_yardstick(solves: pd.DataFrame) -> "pd.Series[float]":
        return solves[shared].map(np.log).mean(axis=1)

    usual = log_yardstick(old.solves).median()

    def corrected(version: VersionSolves) -> VersionSolves:
        solves = version.solves
        own = log_yardstick(solves)
        factor = np.exp((usual - own.fillna(own.median())).fillna(0))
        # Sleep takes as long on any machine, so it is not corrected.
        asleep = solves["wait_s"].clip(upper=solves["cost"])
        solves = solves.assign(corrected=asleep + (solves["cost"] - asleep) * factor)
        return VersionSolves(version.label, version.record, solves)

    return corrected(old), corrected(new)


def is_first_solve(solves: pd.DataFrame) -> "pd.Series[bool]":
    """Which solves are the first of their puzzle."""
    return solves["repeat"] == solves.groupby("case")["repeat"].transform("min")


def remembers_puzzles(solves: pd.DataFrame) -> bool:
    """Whether the solver seems to cache its answers: on the median puzzle, the first solve was far
    slower than nine in ten of the later solves.
    """
    solves = solves.loc[solves["finished"], ["case", "repeat", "cost"]]
    first = is_first_solve(solves)
    later = solves[~first].groupby("case")["cost"].quantile(0.9)
    speedups = (solves[first].set_index("case")["cost"] / later).dropna()
    enough_puzzles = min(MIN_UNITS, max(1, first.sum()))
    return bool(len(speedups) >= enough_puzzles and speedups.median() > CACHE_SPEEDUP)
