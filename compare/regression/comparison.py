"""The findings of a check, as data: on one run, against a baseline, or on a pair within a run."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis import findings
from compare.analysis.intervals import MIN_UNITS
from compare.analysis.solves import across_formulations, contents, restated, solves_of
from compare.engine.lane import round_of
from compare.errors import BadInput, unknown
from compare.regression import long_rounds as rare
from compare.regression import pairing as regression
from compare.regression import ratios as speed
from compare.regression.answers import Ground, records
from compare.regression.verdicts import FAULTS, Verdict
from compare.runs.manifest import SolverRecord
from compare.runs.record import Record

MACHINE_SWING = 1.5  # the most of a slowdown that is put down to the machine
PROFILE_S = 0.5  # of solving, before the profiler slows it down
# The causes of a "cannot tell" that more rounds can remove.
_UNSETTLED = ("wide interval", "untried", "fails more often", "worse", "worse more often")
_UNSETTLED_IN_LONG_ROUNDS = ("rare slow solves", "fails more often")
SPEED_COLUMNS = [
    "solver", "puzzles", "raw_ratio", "ratio", "low", "high", "verdict",
    "total_ratio", "total_low", "total_high", "rounds", "one_in", "longest_life",
]  # fmt: skip


def checked_solves(record: Record) -> pd.DataFrame:
    if record.results.empty:
        raise BadInput(f"{record.folder} has no results, so there is nothing to check")
    repeats, starts = record.results["repeat"], record.manifest.round_starts
    piped = [solver.label for solver in record.manifest.solvers if solver.kind == "pipe"]
    solves = regression.without_handovers(solves_of(record), piped, side_by_side=bool(starts))
    if starts:
        rounds = np.searchsorted(starts, repeats, "right")
    else:
        rounds = round_of(repeats, record.manifest.passes_per_round)
    return regression.with_cost(solves).assign(
        content=contents(record).to_numpy()[record.cases],
        round=rounds,
        long=np.isin(rounds, record.manifest.long_rounds),
    )


class Comparison(Ground):
    def __init__(
        self, record: Record, threshold: float, solves: pd.DataFrame | None = None
    ) -> None:
        super().__init__(record)
        self.threshold = threshold
        self.solves = checked_solves(record) if solves is None else solves
        self.speeds: list[dict[str, Any]] = []
        self.judged: list[str] = []
        self.doubted = False  # that each version of the pair ran its own code
        self.to_profile: list[int] = []  # the cases that account for a slowdown
        self.lacks_rounds = False  # there are too few to show the noise between processes
        self.lacks_solves = False  # there are too few for a rare slow one to have shown

    def of(self, label: str) -> pd.DataFrame:
        return self.solves[self.solves["solver"] == label]

    @property
    def faulty(self) -> bool:
        return any(finding.kind in FAULTS for finding in self.found)

    @property
    def needs_more_rounds(self) -> bool:
        return self.lacks_rounds or any(finding.cause in _UNSETTLED for finding in self.found)

    @property
    def needs_long_rounds(self) -> bool:
        causes = {finding.cause for finding in self.found}
        is_open = self.lacks_solves or not causes.isdisjoint(_UNSETTLED_IN_LONG_ROUNDS)
        return is_open and not self.faulty

    def correctness(self, new: Collection[str] = ()) -> None:
        """Of every solver; but in a gate or a history, only of the `new` ones."""
        manifest = self.record.manifest
        is_gate = bool(new) and manifest.made_by != "run"
        labels = self.judged = list(new) if is_gate else manifest.labels
        solves = self.solves[self.solves["solver"].isin(labels)]
        for row in records(solves[solves["status"] == "wrong"]):
            self.note("wrong", row["solver"], "detail", row)
        split = findings.disagreements(across_formulations(solves, self.record.puzzles))
        for _, rows in split.groupby("puzzle"):
            claims = records(rows.drop_duplicates(["solver", "status", "solutions", "objective"]))
            for solver in rows["label"].unique():
                self.note("disagreement", solver, "claims", claims[0], claims=claims)
        unconfirmed = findings.unconfirmed(solves)
        for label in labels:
            own = solves[solves["solver"] == label]
            if count := int(unconfirmed[own.index].sum()):
                self.note("cannot tell", label, "unconfirmed", count=count)
            if len(crashes := own[own["status"] == "error"]):
                first = records(crashes[:1])[0]
                if is_gate and own["status"].isin(["error", "unsupported"]).all():
                    self.note("crashed", label, "always", **first)
                    continue
                self.note("errors", label, "crashed", count=len(crashes), **first)
            if len(own) and not (own["answered"] | own["status"].isin(["wrong", "feasible"])).any():
                self.note("cannot tell", label, "nothing verified")
        untried = manifest.puzzles * len(labels) - len(solves.drop_duplicates(["case", "solver"]))
        if untried and manifest.made_by != "run":
            self.note("cannot tell", "", "untried", count=untried)
        elif self.record.partial and manifest.made_by == "run":
            kind = "cannot tell" if untried else "not compared"
            self.note(kind, "", "partial", done=len(self.solves), planned=manifest.solves)

    def against(self, baseline: Record) -> None:
        old, new, before = baseline.manifest, self.record.manifest, checked_solves(baseline)
        if old.settings.solutions != new.settings.solutions:
            raise BadInput(
                f"nothing in common: the baseline has --solutions {old.settings.solutions} and the "
                f"run {new.settings.solutions}, which is other work"
            )
        for name in ("timeout", "memory"):
            if (was := getattr(old.settings, name)) != (now := getattr(new.settings, name)):
                self.note("not compared", "", "other limits", name=name, was=was, now=now)
        margin = speed.BETWEEN_RUNS
        machines = [*old.resumed_on, new.machine, *new.resumed_on]
        if other := next((m for m in machines if not old.machine.is_like(m)), None):
            margin = speed.BETWEEN_MACHINES
            self.note("cannot tell", "", "another machine", was=old.machine, now=other)
        for label in dict.fromkeys(old.labels + new.labels):
            if label in old.labels and label in new.labels:
                sides = regression.at_the_speed_of(
                    before[before["solver"] == label], self.of(label)
                )
                if len(both := self.ground(label, *sides, old.settings.memory)):
                    self.judge_speed(label, *sides, both, margin, paired=False)
            else:
                side = "run" if label in old.labels else "baseline"
                self.note("not compared", label, "missing solver", side=side)
        for reason in (reasons := restated(baseline, self.record)):
            self.note("not compared", "", "detail", detail=reason)
        if not self.compared:
            what = "puzzle" if set(old.labels) & set(new.labels) else "solver"
            lack = f"nothing in common: {baseline.folder} has no row for a {what} of this run"
            raise BadInput(". ".join([lack, *reasons]))

    def pair(self, old: str, new: str) -> None:
        """They met the same machine, so the yardsticks would only add their own noise."""
        manifest = self.record.manifest
        for label in (old, new):
            if label not in manifest.labels:
                raise unknown("solver of this run:", label, manifest.labels)
        if old == new:
            raise BadInput("--pair takes two different solvers")
        before, after = self.of(old), self.of(new)
        live = bool(manifest.round_starts)
        if (both := self.ground(new, before, after, manifest.settings.memory, live)).empty:
            raise BadInput(f"nothing in common: {old} and {new} have run no puzzle both")
        sides = [next(s for s in manifest.solvers if s.label == label) for label in (old, new)]
        for side in sides:
            for doubt in side.doubts:
                self.note("cannot tell", side.label, "detail", detail=doubt)
        self.doubted = any(side.doubts for side in sides)
        if sides[0].added != sides[1].added:
            self.note("cannot tell", new, "no turns", old=old)
            self.judge_speed(new, before, after, both, speed.BETWEEN_MACHINES, paired=False)
        else:
            self.judge_speed(new, before, after, both, speed.BETWEEN_PROCESSES, paired=True)
        if manifest.made_by == "gate":
            self.gate_only(*sides)

    def gate_only(self, old: SolverRecord, new: SolverRecord) -> None:
        manifest = self.record.manifest
        if old.commit and old.commit == new.commit:
            self.note("unchanged", "", "unchanged", commit=old.commit[:7])
        if (most := manifest.memory_threshold) is not None and not self.faulty:
            if not (old.peak_mb and new.peak_mb):
                self.note("cannot tell", new.label, "no memory")
            elif new.peak_mb > old.peak_mb * (1 + most / 100):
                self.note("larger", new.label, "memory", was=old.peak_mb, now=new.peak_mb)
        for growth in manifest.profile if self.has("slower", new.label) else ():
            self.note("slower in", new.label, "function", **vars(growth))

    def judge_speed(
        self,
        label: str,
        old: pd.DataFrame,
        new: pd.DataFrame,
        both: pd.DataFrame,
        margin: float,
        paired: bool,
    ) -> None:
        """`paired` is true if the two sides met the same machine, and so have rounds."""
        long_rounds = rare.LongRounds(old, new) if paired else None
        if old["long"].any() or new["long"].any():
            old, new = old[~old["long"]], new[~new["long"]]
            both = regression.matched(old, new)
        sides = {"old": old, "new": new}
        if cached := [side for side in sides if regression.remembers(sides[side])]:
            old, new = old[regression.first_sight(old)], new[regression.first_sight(new)]
            both = regression.matched(old, new)
        timed = regression.comparable(both)
        if timed.empty:
            self.speeds.append({"solver": label, "puzzles": 0, "verdict": "not timed"})
            if (new["status"] == "feasible").any() and (old["status"] == "feasible").any():
                self.note("noise", label, "at the limit")
            elif not self.has("crashed", label):
                self.note("cannot tell", label, "not timed")
            return
        pairs = regression.timed_pairs(regression.paired(old, new)) if paired else None
        rounds = 0 if pairs is None else pairs["round"].nunique()
        if pairs is not None and rounds >= speed.MIN_ROUNDS:
            measured = speed.by_rounds(pairs)
        else:
            measured = speed.coarse(timed, margin, rounds)
        verdict = speed.verdict(measured, self.threshold)
        self.lacks_rounds = rounds < speed.MIN_ROUNDS and not cached
        coverage, cause = rare.coverage(new), "ratio"
        if long_rounds and not cached and verdict is not Verdict.SLOWER:
            coverage = long_rounds.coverage
            long_verdict, long_speed = long_rounds.judge(measured, self.threshold)
            if long_verdict is Verdict.SLOWER:
                verdict, measured, cause = long_verdict, long_speed, "ratio in long rounds"
                timed = regression.comparable(regression.matched(long_rounds.old, long_rounds.new))
            elif long_verdict is Verdict.CANNOT_TELL:
                self.note("cannot tell", label, "rare slow solves", speed=long_speed)
            self.lacks_solves = verdict is not Verdict.SLOWER and not coverage.is_enough
        raw = float(np.exp(np.log(timed["wall"] / timed["wall_old"]).mean()))
        raws = [raw, timed["measured"].sum() / timed["measured_old"].sum()]
        obstacle = self.obstacle(measured, raws, verdict, paired) if cause == "ratio" else ""
        is_sparse = paired and rounds < speed.MIN_ROUNDS and timed["solves"].sum() < MIN_UNITS
        if is_sparse and verdict in ("slower", "faster") and not self.is_deterministic(label):
            obstacle = "within the noise"  # a randomised solver's next solve may be quite another
        if cached:
            kind = "noise" if verdict == "slower" and not obstacle else "cannot tell"
            self.note(kind, label, "remembers", sides=cached)
        elif obstacle:
            self.note("cannot tell", label, obstacle, speed=measured, raw=raw)
        causes = {
            f.cause for f in self.found if f.kind == "cannot tell" and f.solver in (label, "")
        }
        unsure = causes & {"flips", "another machine", "remembers", "rare slow solves"}
        if obstacle or ((unsure or self.doubted) and verdict != "slower"):
            verdict = Verdict.CANNOT_TELL
        if verdict in ("slower", "faster"):
            kind = "slower" if verdict == "slower" else "improved"
            self.note(kind, label, cause, speed=measured, raw=raw, corrected=not paired)
        if verdict == "slower":
            for row in records(regression.slowest_growth(timed)):
                self.note("slower on", label, "growth", row)
            slow = regression.slowest_growth(timed[timed["finished"]], len(timed))
            before = slow["measured"].cumsum() - slow["measured"]
            self.to_profile = slow["case"][before < PROFILE_S].tolist()
        cells = [label, timed["puzzle"].nunique(), raw, *measured.typical, verdict.value]
        cells += [*measured.total, measured.rounds, coverage.one_in, coverage.longest_life]
        self.speeds.append(dict(zip(SPEED_COLUMNS, cells, strict=True)))

    def obstacle(self, measured: speed.Speed, raws: list[float], verdict: str, paired: bool) -> str:
        """Why the verdict on the figures proves nothing, if it does not. `raws` are the typical
        and the total ratio without any correction for the machine.
        """
        most = 1 + self.threshold / 100
        if measured.rounds >= speed.MIN_ROUNDS:
            return "wide interval" if verdict == "cannot tell" else ""
        if verdict == "slower" and self.record.manifest.round_starts and paired:
            # A total may be one unlucky solve, and a gate that had its rounds could tell.
            typical = measured.typical
            return "" if typical.value > most and typical.low > 1 else "within the noise"
        if verdict == "slower":
            return "" if paired or max(raws) > most else "raw disagrees"
        if raws[0] > max(MACHINE_SWING, most):
            return "raw ratio"
        if verdict == "faster" and not paired and min(raws) > 1 / most:
            return "raw disagrees"
        if round(most, 6) < speed.BETWEEN_RUNS:
            return "fine threshold"
        return "within the noise" if verdict == "cannot tell" else ""


def compare_versions(
    record: Record, threshold: float, solves: pd.DataFrame, old: str, new: str
) -> Comparison:
    """One comparison, of a gate or a history. The old version's faults do not count in it."""
    checker = Comparison(record, threshold, solves)
    checker.correctness([new])
    try:
        checker.pair(old, new)
    except BadInput as error:  # it was interrupted before both had run
        checker.note("cannot tell", "", "detail", detail=str(error))
    return checker


def sides(checker: Comparison) -> pd.DataFrame:
    """What each version of a gate costs besides time. Guesses are those of one pass."""
    manifest, rows = checker.record.manifest, []
    for solver in manifest.solvers if manifest.made_by == "gate" else ():
        own = checker.of(solver.label)
        own = own[~own["long"]]
        guesses = own["guesses"].astype(float).groupby(own["case"]).mean().sum(min_count=1)
        startup = solver.loaded.startup_s if solver.loaded else np.nan
        rows.append([solver.label, solver.peak_mb or own["peak_mb"].max(), startup, guesses])
    return pd.DataFrame(rows, columns=["version", "peak_mb", "startup_s", "guesses"])
