"""The findings of `compare check`: on one run, against a baseline, or on a pair within a run."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from compare.analysis import findings, regression
from compare.analysis.solves import contents, puzzle_name, solves_of
from compare.errors import BadInput, unknown
from compare.runs.record import Record
from compare.text import duration, plural

FAILURES = {"wrong": 1, "disagreement": 1, "lost": 1, "slower": 3}  # with their exit codes
SPEED_COLUMNS = ["solver", "puzzles", "raw_ratio", "ratio", "low", "high", "verdict"]


class Finding(NamedTuple):
    kind: str  # one of FAILURES, or: errors, improved, guesses, noise, not compared
    solver: str
    puzzle: str
    reason: str


@dataclass
class Checker:
    record: Record
    threshold: float
    found: list[Finding] = field(default_factory=list)
    speeds: list[dict[str, Any]] = field(default_factory=list)
    compared: int = 0

    def __post_init__(self) -> None:
        if self.record.results.empty:
            raise BadInput(f"{self.record.folder} has no results, so there is nothing to check")
        self.solves = _with_contents(self.record)

    def note(self, kind: str, solver: str, reason: str) -> None:
        self.found.append(Finding(kind, solver, "", reason))

    def correctness(self) -> None:
        for row in _rows(self.solves[self.solves["status"] == "wrong"]):
            self.found.append(Finding("wrong", row["solver"], puzzle_name(row), row["detail"]))
        for _, rows in findings.disagreements(self.solves).groupby("puzzle"):
            claims = _rows(rows.drop_duplicates(["solver", "status", "solutions"]))
            reason = ", ".join(f"{row['solver']} says {_claim(row)}" for row in claims)
            for solver in rows["solver"].unique():
                self.found.append(Finding("disagreement", solver, puzzle_name(claims[0]), reason))
        for label, count in (
            self.solves["solver"][findings.unconfirmed(self.solves)].value_counts().items()
        ):
            self.note("not compared", str(label), f"nothing confirms {plural(count, 'claim')}")
        for label, count in (
            self.solves["solver"][self.solves["status"] == "error"].value_counts().items()
        ):
            self.note("errors", str(label), f"it crashed on {plural(count, 'solve')}")
        if self.record.partial:
            done, planned = len(self.solves), self.record.manifest.solves
            self.note("not compared", "", f"the run is partial: {done:,} of {planned:,} solves")

    def against(self, baseline: Record) -> None:
        old, new, before = baseline.manifest, self.record.manifest, _with_contents(baseline)
        if old.settings.solutions != new.settings.solutions:
            raise BadInput(
                f"nothing in common: the baseline has --solutions {old.settings.solutions} and the "
                f"run {new.settings.solutions}, which is other work"
            )
        for name in ("timeout", "memory"):
            if (was := getattr(old.settings, name)) != (now := getattr(new.settings, name)):
                self.note("not compared", "", f"other limits: --{name} was {was:g}, and is {now:g}")
        noise = regression.NOISE_BETWEEN_RUNS
        if not all(old.machine.is_like(machine) for machine in [new.machine, *new.resumed_on]):
            noise = regression.NOISE_BETWEEN_MACHINES
            reason = f"another machine ({old.machine}; now {new.machine})"
            self.note("not compared", "", f"{reason}: only a {noise:g}-fold slowdown counts")
        for label in dict.fromkeys(old.labels + new.labels):
            if label in old.labels and label in new.labels:
                smaller = new.settings.memory < old.settings.memory
                self.solver(label, before[before["solver"] == label], noise, True, smaller)
            else:
                side = "run" if label in old.labels else "baseline"
                self.note("not compared", label, f"this solver is missing from the {side}")
        if not self.compared:
            what = "puzzle" if set(old.labels) & set(new.labels) else "solver"
            raise BadInput(
                f"nothing in common: {baseline.folder} has no row for a {what} of this run"
            )

    def pair(self, old: str, new: str) -> None:
        for label in (old, new):
            if label not in self.record.manifest.labels:
                raise unknown("solver of this run:", label, self.record.manifest.labels)
        if old == new:
            raise BadInput("--pair takes two different solvers")
        # They took turns on one machine, so the yardstick would only add its own noise.
        before = self.solves[self.solves["solver"] == old]
        self.solver(new, before, regression.NOISE_WITHIN_A_RUN, corrected=False)
        if not self.compared:
            raise BadInput(f"nothing in common: {old} and {new} have run no puzzle both")

    def solver(
        self,
        label: str,
        old: pd.DataFrame,
        noise: float,
        corrected: bool,
        less_memory: bool = False,
    ) -> None:
        new = self.solves[self.solves["solver"] == label]
        both, doubt = regression.matched(old, new, corrected)
        self.compared += len(both)
        for side, solves in (("run", old), ("baseline", new)):
            if extra := solves["content"].nunique() - len(both):
                reason = f"other puzzles: the {side} lacks {plural(extra, 'puzzle')}"
                self.note("not compared", label, reason)
        if both.empty:
            return
        machine = new["yardstick_s"].median() / old["yardstick_s"].median()
        gone, flipped = regression.lost(both, self.record.manifest.settings.timeout, machine)
        for row in _rows(gone):
            kind = "not compared" if less_memory and row["failure"] == "memory" else "lost"
            now = row["failure"] + (f" ({row['detail']})" if row["detail"] else "")
            reason = f"was answered in {duration(row['raw_old'])}, now {now}"
            self.found.append(Finding(kind, label, puzzle_name(row), reason))
        if flipped:
            self.note("noise", label, f"{plural(flipped, 'puzzle')} near the limit now past it")
        if gained := int((both["answered"] & ~both["answered_old"]).sum()):
            self.note("improved", label, f"now answers {plural(gained, 'more puzzle')}")
        answered = both[both["answered"] & both["answered_old"]]
        self.guesses(label, answered)
        for row in _rows(answered[answered["solutions"] != answered["solutions_old"]]):
            reason = (
                f"it finds {plural(row['solutions'], 'solution')}, and found {row['solutions_old']}"
            )
            self.found.append(Finding("disagreement", label, puzzle_name(row), reason))

        speed = regression.speed(both, noise, doubt, self.threshold)
        self.speeds.append({"solver": label} | speed)
        if speed["verdict"] in ("slower", "faster"):
            self.note(
                "slower" if speed["verdict"] == "slower" else "improved",
                label,
                "takes {ratio:.2f} times as long (95% interval {low:.2f} to {high:.2f}; "
                "raw {raw_ratio:.2f})".format(**speed),
            )
        elif not speed["puzzles"]:
            self.note("not compared", label, "its speed: no puzzle was timed both times")

    def guesses(self, label: str, both: pd.DataFrame) -> None:
        loaded = next(s.loaded for s in self.record.manifest.solvers if s.label == label)
        counted = both.dropna(subset=["guesses", "guesses_old"])
        changed = int((counted["guesses"] != counted["guesses_old"]).sum())
        if changed and loaded and loaded.deterministic:
            totals = f"{counted['guesses_old'].sum():,.0f} to {counted['guesses'].sum():,.0f}"
            reason = f"guess counts changed on {plural(changed, 'puzzle')}: in all, from {totals}"
            self.note("guesses", label, reason)


def _with_contents(record: Record) -> pd.DataFrame:
    return solves_of(record).assign(content=contents(record.puzzles).to_numpy()[record.cases])


def _rows(table: pd.DataFrame) -> list[Any]:
    return table.to_dict("records")


def _claim(row: Any) -> str:
    return plural(row["solutions"], "solution") if row["status"] == "solved" else "none"
