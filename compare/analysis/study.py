"""One run, or several side by side, with every table that the reports draw on."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import combinations

import pandas as pd

from compare.analysis import findings, pairs, quality, ranking
from compare.analysis.findings import some
from compare.analysis.groups import COLUMNS, Group
from compare.analysis.solves import (
    MODELS,
    across_formulations,
    contender,
    contents,
    restated,
    side_by_side,
    solves_of,
)
from compare.runs.manifest import SolverRecord
from compare.runs.record import Record


class Study:
    def __init__(self, records: Mapping[str, Record]) -> None:
        self.records = dict(records)  # by name
        first = next(iter(records.values()))
        if len(records) == 1:
            self.puzzles, self.results = first.puzzles, solves_of(first)
        else:
            self.puzzles, self.results = side_by_side(records)
        self.solves = across_formulations(self.results, self.puzzles)
        self.solves["merit"] = self.solves["answered"].astype(float)
        self.limit = max(record.manifest.settings.timeout for record in records.values())
        self.noun = "problem" if self.puzzles["kind"].isin(MODELS).any() else "puzzle"
        self.rivals = "contender" if (self.solves["formulation"] != "").any() else "solver"
        self.refutations = quality.refutations(self.solves)
        if (self.solves["sense"] != "").any():
            # A claim that another run refutes is no proof. One that another formulation refutes is.
            claims, witnesses = (self.solves.loc[rows] for _, rows in self.refutations.items())
            false = claims.index[claims["stated"].to_numpy() == witnesses["stated"].to_numpy()]
            self.solves.loc[false, ["answered", "timed"]] = False
            self.solves.loc[false, "time_s"] = self.limit
            self.solves, self.falls = quality.scored(self.solves, self.improvements, self.limit)
        # Each solver by its name in `solves`, with the run that it is from.
        formulations = list(self.puzzles["formulation"].unique())
        self.solvers: dict[str, tuple[SolverRecord, Record]] = {
            contender(label, formulation) if formulation else label: (solver, record)
            for name, record in records.items()
            for solver in record.manifest.solvers
            for label in [solver.label + f" ({name})" * (len(records) > 1)]
            for formulation in (formulations if len({*formulations} - {""}) > 1 else [""])
        }

    @cached_property
    def improvements(self) -> pd.DataFrame:
        """Of all runs, each with its `row` of `solves`."""
        parts, start = [], 0
        for record in self.records.values():
            parts.append(record.improvements.assign(row=record.improvements["row"] + start))
            start += len(record.results)
        return pd.concat(parts, ignore_index=True)

    @property
    def partial(self) -> dict[str, Record]:
        """The runs that lack solves. A gate or a history stops by design once it has its answer."""
        return {
            name: record
            for name, record in self.records.items()
            if record.partial and record.manifest.made_by == "run"
        }

    @property
    def versions(self) -> Record | None:
        """The record, if this is one gate or one history, which has a verdict of its own."""
        record, *others = self.records.values()
        judged = record.manifest.threshold is not None and len(record.results) and not others
        return record if judged else None

    @cached_property
    def wrong(self) -> dict[str, int]:
        """How many wrong answers each solver gave, if any."""
        return dict(Counter(self.solves["solver"][self.solves["status"] == "wrong"]))

    @cached_property
    def groups(self) -> list[Group]:
        """By set, and within a set in the order of its kinds."""
        kinds = [*self.puzzles["kind"].unique(), quality.KIND]
        columns = [name for name in COLUMNS + quality.COLUMNS if name in self.solves]
        parts = dict(iter(self.solves[columns].groupby(["set", "kind"])))
        sets = Counter(name for name, _ in parts)
        return [
            Group(f"{name}: {kind}" if sets[name] > 1 else str(name), solves, set(self.wrong))
            for (name, kind), solves in sorted(
                parts.items(), key=lambda part: (part[0][0], kinds.index(part[0][1]))
            )
        ]

    @cached_property
    def ranked(self) -> list[Group]:
        """The groups that some solver supports."""
        return [group for group in self.groups if group.by_solver]

    @cached_property
    def by_kind(self) -> list[Group]:
        """For the verdict: a group for each kind, with its sets taken as one.

        Runs side by side, and formulations, are judged on the sets that all have, if there is one.
        """
        kinds: dict[tuple[str, bool], list[Group]] = {}
        for formulated in (False, True):
            groups = [group for group in self.groups if group.formulated == formulated]
            everyone = {solver for g in groups for solver in [*g.by_solver, *g.left_out]}
            shared = [g for g in groups if len(g.by_solver) + len(g.left_out) == len(everyone)]
            for group in shared or groups:
                if group.by_solver:
                    kinds.setdefault((group.kind, formulated), []).append(group)
        return [
            Group(kind, pd.concat([g.solves for g in groups]), set(self.wrong))
            if len(groups) > 1
            else groups[0]
            for (kind, _), groups in kinds.items()
        ]

    @cached_property
    def summary(self) -> pd.DataFrame:
        rows = [row for group in self.ranked for row in group.ranking]
        return pd.DataFrame(rows, columns=ranking.COLUMNS)

    @cached_property
    def virtual_best(self) -> pd.DataFrame:
        return pd.DataFrame([group.virtual_best for group in self.ranked], columns=ranking.COLUMNS)

    @cached_property
    def head_to_head(self) -> pd.DataFrame:
        rows = [
            group.duels.between(*ordered) | {"set": group.set, "kind": group.kind}
            for group in self.ranked
            for pair in combinations(group.trials.solvers, 2)
            for ordered in (pair, pair[::-1])
        ]
        return pd.DataFrame(rows, columns=pairs.COLUMNS)

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        return findings.disagreements(self.solves)

    @property
    def correct(self) -> bool:
        return not self.wrong and self.disagreements.empty

    @cached_property
    def first_faults(self) -> pd.DataFrame:
        """Each solver's first wrong answer and its first error, wrong answers first."""
        faults = self.solves[self.solves["status"].isin(["wrong", "error"])]
        faults = faults.sort_values(["status", "case", "repeat"], ascending=[False, True, True])
        return faults.drop_duplicates(["solver", "status"])

    @cached_property
    def warnings(self) -> list[str]:
        found = []
        for name, record in self.records.items():
            manifest, done = record.manifest, len(record.results)
            if name in self.partial:
                found.append(f"Partial run: {name} has {done:,} of its {manifest.solves:,} solves.")
            if manifest.jobs > manifest.machine.cores and not manifest.cluster:
                found.append(f"{name} ran {manifest.jobs} jobs on {manifest.machine.cores} cores.")
            for machine in manifest.resumed_on:
                found.append(f"{name} was resumed on another machine: {machine}.")
            for version in manifest.resumed_with:
                found.append(
                    f"{name} began with compare {manifest.compare}, and went on with {version}."
                )
            if upgraded := [solver.label for solver in manifest.solvers if solver.upgraded]:
                found.append(
                    f"compare was upgraded during {name}, with the code of {some(upgraded)}, "
                    "whose earlier and later solves may differ in speed."
                )
        if len(self.records) > 1:
            found += self.differences()
        solvers = {label: solver for label, (solver, _) in self.solvers.items()}
        if added := [label for label, solver in solvers.items() if solver.added]:
            found.append(
                f"Added later: {some(added)} did not take turns with the others, so a ratio "
                f"against those is clear only from {pairs.SMALLEST_CLEAR_ACROSS_RUNS}, "
                "as between separate runs."
            )
        if started := [label for label, s in solvers.items() if s.kind in ("cmd", "xcsp3")]:
            found.append(
                f"A process is started for each {self.noun}, so the times of {some(started)} "
                "include process start-up."
            )
        return found + findings.warning_signs(self.solves, self.noun)

    def differences(self) -> list[str]:
        first, *others = self.records.values()
        found = [
            "These are separate runs, and a machine's speed drifts between runs by more than the "
            "intervals show; `compare gate` times two solvers side by side."
        ]
        if any(other.manifest.machine != first.manifest.machine for other in others):
            found.append("The machines differ, so the ratios compare machines as well as solvers.")
        if any(set(contents(other)) != set(contents(first)) for other in others):
            found.append(f"The {self.noun}s differ: those that some run lacks are ranked apart.")
            found += [f"{reason}." for other in others for reason in restated(first, other)]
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
