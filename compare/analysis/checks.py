"""The findings of a check, as data: on one run, against a baseline, or on a pair within a run."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare.analysis import findings, regression, speed
from compare.analysis.solves import contents, puzzle_name, solves_of
from compare.engine.lane import round_of
from compare.errors import BadInput, unknown
from compare.runs.record import Record

MACHINE_SWING = 1.5  # the most of a slowdown that is put down to the machine
FAULTS = ("wrong", "disagreement", "lost")
SPEED_COLUMNS = [
    "solver", "puzzles", "raw_ratio", "ratio", "low", "high", "verdict",
    "total_ratio", "total_low", "total_high", "rounds",
]  # fmt: skip


class Finding(NamedTuple):
    # One of FAULTS, or: slower, slower on, cannot tell, not compared, errors, improved, guesses,
    # noise.
    kind: str
    solver: str
    puzzle: str
    cause: str  # report/checks.py has a sentence for each
    facts: dict[str, Any]


def checked_solves(record: Record) -> pd.DataFrame:
    if record.results.empty:
        raise BadInput(f"{record.folder} has no results, so there is nothing to check")
    return regression.with_cost(solves_of(record)).assign(
        content=contents(record.puzzles).to_numpy()[record.cases],
        round=round_of(record.results["repeat"], record.manifest.passes_per_round),
    )


class Checker:
    def __init__(
        self, record: Record, threshold: float, solves: pd.DataFrame | None = None
    ) -> None:
        self.record, self.threshold = record, threshold
        self.solves = checked_solves(record) if solves is None else solves
        self.found: list[Finding] = []
        self.speeds: list[dict[str, Any]] = []
        self.judged: list[str] = []
        self.compared = 0

    def note(self, kind: str, solver: str, cause: str, on: Any = None, /, **facts: Any) -> None:
        puzzle = puzzle_name(on) if on else ""
        self.found.append(Finding(kind, solver, puzzle, cause, (on or {}) | facts))

    def of(self, label: str) -> pd.DataFrame:
        return self.solves[self.solves["solver"] == label]

    @property
    def faulty(self) -> bool:
        return any(finding.kind in FAULTS for finding in self.found)

    @property
    def needs_more_rounds(self) -> bool:
        early = any(row.get("rounds", np.inf) < speed.MIN_ROUNDS for row in self.speeds)
        return early or any(finding.cause == "wide interval" for finding in self.found)

    def correctness(self, new: Collection[str] = ()) -> None:
        """Of every solver; but in a gate or a history, only of the `new` ones."""
        manifest = self.record.manifest
        labels = self.judged = list(new) if new and manifest.made_by != "run" else manifest.labels
        solves = self.solves[self.solves["solver"].isin(labels)]
        for row in _rows(solves[solves["status"] == "wrong"]):
            self.note("wrong", row["solver"], "detail", row)
        for _, rows in findings.disagreements(solves).groupby("puzzle"):
            claims = _rows(rows.drop_duplicates(["solver", "status", "solutions"]))
            for solver in rows["solver"].unique():
                self.note("disagreement", solver, "claims", claims[0], claims=claims)
        unconfirmed = findings.unconfirmed(solves)
        for label in labels:
            own = solves[solves["solver"] == label]
            if count := int(unconfirmed[own.index].sum()):
                self.note("cannot tell", label, "unconfirmed", count=count)
            if len(crashes := own[own["status"] == "error"]):
                self.note("errors", label, "crashed", count=len(crashes), **_rows(crashes[:1])[0])
            if len(own) and not (own["answered"] | (own["status"] == "wrong")).any():
                self.note("cannot tell", label, "nothing verified")
        untried = manifest.puzzles * len(labels) - len(solves.drop_duplicates(["case", "solver"]))
        if untried or (self.record.partial and manifest.made_by == "run"):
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
                if (timed := self.ground(label, *sides, old.settings.memory)) is not None:
                    self.judge_speed(label, timed, margin, None)
            else:
                side = "run" if label in old.labels else "baseline"
                self.note("not compared", label, "missing solver", side=side)
        if not self.compared:
            what = "puzzle" if set(old.labels) & set(new.labels) else "solver"
            raise BadInput(
                f"nothing in common: {baseline.folder} has no row for a {what} of this run"
            )

    def pair(self, old: str, new: str) -> None:
        """They took turns on one machine, so the yardsticks would only add their own noise."""
        manifest = self.record.manifest
        for label in (old, new):
            if label not in manifest.labels:
                raise unknown("solver of this run:", label, manifest.labels)
        if old == new:
            raise BadInput("--pair takes two different solvers")
        before, after = self.of(old), self.of(new)
        if (timed := self.ground(new, before, after, manifest.settings.memory)) is None:
            raise BadInput(f"nothing in common: {old} and {new} have run no puzzle both")
        if len({solver.added for solver in manifest.solvers if solver.label in (old, new)}) > 1:
            self.note("cannot tell", new, "no turns", old=old)
            self.judge_speed(new, timed, speed.BETWEEN_MACHINES, None)
        else:
            self.judge_speed(new, timed, speed.BETWEEN_PROCESSES, speed.round_ratios(before, after))

    def ground(
        self, label: str, old: pd.DataFrame, new: pd.DataFrame, old_memory: int
    ) -> pd.DataFrame | None:
        """Note what is answered differently now. Returns the puzzles whose times can be compared,
        or None if the two have no puzzle in common.
        """
        both, settings = regression.matched(old, new), self.record.manifest.settings
        self.compared += len(both)
        for side, solves in (("run", old), ("baseline", new)):
            if extra := solves["content"].nunique() - len(both):
                self.note("not compared", label, "other puzzles", side=side, count=extra)
        if both.empty:
            return None
        machine = new["yardstick_s"].median() / old["yardstick_s"].median()
        gone, flipped = regression.lost(both, settings.timeout, machine)
        for row in _rows(gone):
            squeezed = row["failure"] == "memory" and settings.memory < old_memory
            self.note("cannot tell" if squeezed else "lost", label, "lost", row)
        gained = int((both["answered"] & ~both["answered_old"]).sum())
        if flipped:
            self.note("cannot tell" if flipped > gained else "noise", label, "flips", count=flipped)
        if gained:
            self.note("improved", label, "gained", count=gained)
        answered = both[both["answered"] & both["answered_old"]]
        for row in _rows(answered[answered["solutions"] != answered["solutions_old"]]):
            self.note("disagreement", label, "other count", row)
        loaded = next(s.loaded for s in self.record.manifest.solvers if s.label == label)
        counted = answered.dropna(subset=["guesses", "guesses_old"])
        changed = int((counted["guesses"] != counted["guesses_old"]).sum())
        if changed and loaded and loaded.deterministic:
            was, now = counted["guesses_old"].sum(), counted["guesses"].sum()
            self.note("guesses", label, "guesses", count=changed, was=was, now=now)
        return regression.comparable(both)

    def judge_speed(
        self, label: str, timed: pd.DataFrame, margin: float, ratios: pd.DataFrame | None
    ) -> None:
        """`ratios` are by round, if the two sides took turns."""
        if timed.empty:
            self.speeds.append({"solver": label, "puzzles": 0, "verdict": "not timed"})
            self.note("cannot tell", label, "not timed")
            return
        rounds = 0 if ratios is None else len(ratios)
        if ratios is not None and rounds >= speed.MIN_ROUNDS:
            measured = speed.by_rounds(ratios)
        else:
            measured = speed.coarse(timed, margin, rounds)
        verdict = speed.verdict(measured, self.threshold)
        raw = float(np.exp(np.log(timed["wall"] / timed["wall_old"]).mean()))
        if verdict != "slower":
            if obstacle := self.obstacle(measured, raw, verdict):
                self.note("cannot tell", label, obstacle, speed=measured, raw=raw)
            unsure = {("cannot tell", label, "flips"), ("cannot tell", "", "another machine")}
            if obstacle or unsure & {(f.kind, f.solver, f.cause) for f in self.found}:
                verdict = "cannot tell"
        if verdict in ("slower", "faster"):
            self.note(
                "slower" if verdict == "slower" else "improved", label, "ratio", speed=measured
            )
        if verdict == "slower":
            for row in _rows(regression.slowest_growth(timed)):
                self.note("slower on", label, "growth", row)
        cells = [label, timed["puzzle"].nunique(), raw, *measured.typical, verdict]
        self.speeds.append(dict(zip(SPEED_COLUMNS, [*cells, *measured.total, rounds], strict=True)))

    def obstacle(self, measured: speed.Speed, raw: float, verdict: str) -> str:
        """Why the lack of a clear slowdown proves nothing, if it does not."""
        if measured.rounds >= speed.MIN_ROUNDS:
            return "wide interval" if verdict == "cannot tell" else ""
        if raw > max(MACHINE_SWING, 1 + self.threshold / 100):
            return "raw ratio"
        if round(1 + self.threshold / 100, 6) < speed.BETWEEN_RUNS:
            return "fine threshold"
        return "within the noise" if verdict == "cannot tell" else ""


def check_gate(record: Record) -> Checker:
    checker = Checker(record, record.manifest.threshold or 0)
    checker.correctness(["new"])
    checker.pair("old", "new")
    return checker


def _rows(table: pd.DataFrame) -> list[Any]:
    return table.to_dict("records")
