"""One run, or several side by side, with every table that the reports draw on."""

from collections.abc import Mapping
from functools import cached_property

import pandas as pd

from compare.analysis import findings, pairs, ranking
from compare.analysis.solves import contents, side_by_side, solves_of
from compare.runs.manifest import SolverRecord
from compare.runs.record import Record


class Study:
    def __init__(self, records: Mapping[str, Record]) -> None:
        self.records = dict(records)  # by name
        first = next(iter(records.values()))
        if len(records) == 1:
            self.puzzles, self.solves = first.puzzles, solves_of(first)
        else:
            self.puzzles, self.solves = side_by_side(records)
        # Each solver by its label in `solves`, with the run that it is from.
        self.solvers: dict[str, tuple[SolverRecord, Record]] = {
            f"{solver.label} ({name})" if len(records) > 1 else solver.label: (solver, record)
            for name, record in records.items()
            for solver in record.manifest.solvers
        }

    @cached_property
    def summary(self) -> pd.DataFrame:
        return ranking.ranking(self.solves)

    @cached_property
    def virtual_best(self) -> pd.DataFrame:
        return ranking.virtual_best(self.solves)

    @cached_property
    def head_to_head(self) -> pd.DataFrame:
        return pairs.head_to_head(self.solves)

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        return findings.disagreements(self.solves)

    @cached_property
    def overall(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The ranking and the head to head of all sets as one, for the verdict.

        Runs side by side are judged on the sets that all of them have, if there is one.
        """
        solvers = self.summary.groupby("set")["solver"].size()
        sets = solvers.index[solvers == self.summary["solver"].nunique()]
        if len(sets) == 1:
            summary, duels = self.summary, self.head_to_head
            return summary[summary["set"] == sets[0]], duels[duels["set"] == sets[0]]
        pooled = self.solves[self.solves["set"].isin(sets)] if len(sets) else self.solves
        pooled = pooled.assign(set="")
        return ranking.ranking(pooled), pairs.head_to_head(pooled)

    @cached_property
    def warnings(self) -> list[str]:
        found = []
        for name, record in self.records.items():
            manifest, done = record.manifest, len(record.results)
            if record.partial:
                found.append(f"Partial run: {name} has {done:,} of its {manifest.solves:,} solves.")
            if manifest.jobs > manifest.machine.cores and not manifest.cluster:
                found.append(f"{name} ran {manifest.jobs} jobs on {manifest.machine.cores} cores.")
            for machine in manifest.resumed_on:
                found.append(f"{name} was resumed on another machine: {machine}.")
        if len(self.records) > 1:
            found += self.differences()
        found += [
            f"{label} is started for each puzzle, so its times include process start-up."
            for label, (solver, _) in self.solvers.items()
            if solver.kind == "cmd"
        ]
        return found + findings.doubts(self.solves)

    def differences(self) -> list[str]:
        first, *others = self.records.values()
        found = [
            "These are separate runs, and a machine's speed drifts between runs by more than the "
            "intervals show; `compare check` corrects for that."
        ]
        if any(other.manifest.machine != first.manifest.machine for other in others):
            found.append("The machines differ, so the ratios compare machines as well as solvers.")
        if any(set(contents(other.puzzles)) != set(contents(first.puzzles)) for other in others):
            found.append("The puzzles differ: those that some run lacks are ranked apart.")
        effects = {
            "timeout": ": a failure that is no timeout counts as the longest limit",
            "memory": "",
            "solutions": "",
            "repeat": ": ratios and Borda scores use the repeats that both solvers have",
        }
        for name, effect in effects.items():
            if len({getattr(r.manifest.settings, name) for r in self.records.values()}) > 1:
                found.append(f"The runs differ in --{name}{effect}.")
        return found
