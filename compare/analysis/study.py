"""A study is one run, or several side by side, with every table that the reports draw on."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import combinations
from typing import Any

import pandas as pd

from compare.analysis import cautions, findings, pairs, quality, ranking
from compare.analysis.cautions import Caution
from compare.analysis.groups import COLUMNS, Group
from compare.analysis.known import Departure, departures, known_of
from compare.analysis.ranking import RankingRow
from compare.analysis.solves import MODEL_KINDS, across_formulations, side_by_side, solves_of
from compare.runs.contenders import Contender, contenders_of, the_one_meant_by
from compare.runs.manifest import SolverRecord
from compare.runs.record import Record
from compare.verify.status import Status


class Study:
    """The analysis of one or more runs, each of which has a name. Most tables are computed when
    first used.

    `results` has the solves as they were stored. `solves` has the same rows, prepared for ranking:
    with formulations as contenders, and with the scores of objective values.

    Every solver is compared with the one that `versus` names. If `versus` is "", they are compared
    with the best solver. If it is None, the --versus that is stored with the runs applies.
    """

    def __init__(self, records: Mapping[str, Record], versus: str | None = None) -> None:
        self.records = dict(records)
        if len(records) == 1:
            (record,) = records.values()
            self.puzzles = record.puzzles
            self.results = solves_of(record)
        else:
            self.puzzles, self.results = side_by_side(records)
        self.limit = max(record.manifest.settings.timeout for record in records.values())
        self.solves = across_formulations(self.results, self.puzzles)
        self.solves["merit"] = self.solves["answered"].astype(float)
        # `noun` is the report's word for the things solved, and `rivals` its word for those ranked.
        self.noun = "problem" if self.puzzles["kind"].isin(MODEL_KINDS).any() else "puzzle"
        self.rivals = "contender" if (self.solves["formulation"] != "").any() else "solver"
        self.versus = self._name_of_the_default(versus)
        self.known = known_of(self.records.values(), self.solves)
        self.refutations = quality.refutations(self.solves)
        if (self.solves["sense"] != "").any():
            self._withdraw_refuted_proofs()
            self.solves, self.gap_drops = quality.scored(
                self.solves, self.improvements, self.limit, self.known.costs
            )

    def _withdraw_refuted_proofs(self) -> None:
        """Count a proof as a failure if another run has a better solution of the same model.

        A better solution of another formulation does not count against the proof, since the two
        models may differ.
        """
        claims = self.solves.loc[self.refutations["claim"]]
        witnesses = self.solves.loc[self.refutations["witness"]]
        refuted = claims.index[claims["stated"].to_numpy() == witnesses["stated"].to_numpy()]
        self.solves.loc[refuted, ["answered", "timed"]] = False
        self.solves.loc[refuted, "time_s"] = self.limit

    def _contenders(self, run_name: str) -> list[Contender]:
        """The contenders of one of the runs, on every formulation of the study."""
        labels = self.records[run_name].manifest.labels
        found = contenders_of(labels, self.puzzles["formulation"].unique())
        if len(self.records) > 1:
            found = [each._replace(run=run_name) for each in found]
        return found

    @cached_property
    def solvers(self) -> dict[str, tuple[SolverRecord, Record]]:
        """Each solver by its name in `solves`, with the run that it is from."""
        return {
            each.name: (record.manifest.solver(each.label), record)
            for run_name, record in self.records.items()
            for each in self._contenders(run_name)
        }

    def _name_of_the_default(self, versus: str | None) -> str:
        """The name in `solves` of the solver with which all others are compared, or "" if none was
        chosen.
        """
        if versus == "":
            return ""
        everyone = []
        for run_name, record in self.records.items():
            formulations = {"", *record.puzzles["formulation"].unique()}
            own = [each for each in self._contenders(run_name) if each.formulation in formulations]
            for each in own:
                if versus is None and record.manifest.versus in (each.name_in_its_run, each.label):
                    return each.name
            everyone += own
        return "" if versus is None else the_one_meant_by(versus, everyone)

    @cached_property
    def improvements(self) -> pd.DataFrame:
        """The improving solutions and bounds of all runs, each with its `row` of `solves`."""
        parts = []
        first_row = 0
        for record in self.records.values():
            parts.append(record.improvements.assign(row=record.improvements["row"] + first_row))
            first_row += len(record.results)
        return pd.concat(parts, ignore_index=True)

    @property
    def partial(self) -> dict[str, Record]:
        """The unfinished runs. A gate or a history is never listed, since it stops by design once
        its verdict is clear.
        """
        return {
            name: record
            for name, record in self.records.items()
            if record.partial and not record.manifest.compares_versions
        }

    @property
    def versions(self) -> Record | None:
        """The run's record if the study is of a single gate or history, and otherwise None. Those
        runs compare versions of a solver, and get their verdict from `compare.regression`.
        """
        record, *others = self.records.values()
        # An excerpt of a gate or a history has no threshold, and so gets no such verdict.
        if others or record.manifest.threshold is None:
            return None
        # A gate of models can have its verdict without a single solve.
        if record.results.empty and not record.manifest.has_own_models:
            return None
        return record

    @property
    def compares_pairs(self) -> bool:
        """Whether the report compares the solvers with each other, two at a time.

        It does not for a gate or a history. Their versions have been compared by a more precise
        method, and a second, rougher ratio would only confuse.
        """
        return self.versions is None

    @cached_property
    def wrong(self) -> dict[str, int]:
        """The solvers that gave wrong answers, and how many each gave."""
        return dict(Counter(self.solves["solver"][self.solves["status"] == Status.WRONG]))

    @cached_property
    def _by_set_and_kind(self) -> dict[Any, pd.DataFrame]:
        columns = [name for name in COLUMNS + quality.COLUMNS if name in self.solves]
        return dict(iter(self.solves[columns].groupby(["set", "kind"])))

    @cached_property
    def groups(self) -> list[Group]:
        """A group for each set and kind. Sets are in order of name, and kinds as they appear."""
        kinds = [*self.puzzles["kind"].unique(), quality.KIND]
        parts = self._by_set_and_kind
        kinds_in_set = Counter(set_name for set_name, _ in parts)
        groups = []
        for set_name, kind in sorted(parts, key=lambda key: (key[0], kinds.index(key[1]))):
            name = f"{set_name}: {kind}" if kinds_in_set[set_name] > 1 else str(set_name)
            groups.append(Group(name, parts[set_name, kind], set(self.wrong)))
        return groups

    @cached_property
    def ranked(self) -> list[Group]:
        """The groups that some solver supports. Each has its rows in summary.csv."""
        return [group for group in self.groups if group.by_solver]

    @cached_property
    def _pooled(self) -> list[Group]:
        """The groups whose solves go into the overall ranking of their kind of problem."""
        plain = [group for group in self.groups if not group.has_formulations]
        formulated = [group for group in self.groups if group.has_formulations]
        shared = _given_to_all(plain) + _given_to_all(formulated)
        return [group for group in shared if group.by_solver]

    @cached_property
    def by_kind(self) -> list[Group]:
        """The groups on which the verdict is based. There is one for each kind of problem, in which
        the sets of that kind are merged.
        """
        to_merge: dict[tuple[str, bool], list[Group]] = {}
        for group in self._pooled:
            to_merge.setdefault((group.kind, group.has_formulations), []).append(group)
        return [self._merged(groups) for groups in to_merge.values()]

    def _merged(self, groups: list[Group]) -> Group:
        first, *others = groups
        if not others:
            return first
        # A solver that supports only some of the sets must fail on the others. So the solves are
        # not taken from the groups, which leave such a solver out.
        solves = pd.concat([self._by_set_and_kind[group.set, group.kind] for group in groups])
        name = f"{first.kind}, in formulations" if first.has_formulations else first.kind
        return Group(name, solves, first.wrong)

    @cached_property
    def rankings(self) -> list[Group]:
        """All the groups that a report ranks: one for each kind of problem, and then the sets that
        only some solvers were given.
        """
        return self.by_kind + [group for group in self.ranked if group not in self._pooled]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """All rankings in one table, as in summary.csv."""
        return _summary_table([(group, row) for group in self.ranked for row in group.ranking])

    @cached_property
    def virtual_best(self) -> pd.DataFrame:
        return _summary_table([(group, group.virtual_best) for group in self.ranked])

    @cached_property
    def head_to_head(self) -> pd.DataFrame:
        """A row for each group, solver and rival."""
        rows = []
        for group in self.ranked:
            for one, other in combinations(group.trials.solvers, 2):
                for solver, rival in ((one, other), (other, one)):
                    matchup = group.head_to_head.between(solver, rival)
                    rows.append({"set": group.set, "kind": group.kind} | matchup.as_columns())
        return pd.DataFrame(rows, columns=pairs.COLUMNS)

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        return findings.disagreements(self.solves)

    @cached_property
    def departures(self) -> list[Departure]:
        """For each problem, a solve that beats or contradicts its known values, if there is one."""
        return departures(self.solves, self.known)

    @property
    def contradictions(self) -> list[Departure]:
        """The solves that contradict the known values. They count against no solver, since the
        mistake may be in the file of known values or in the model.
        """
        return [each for each in self.departures if each.is_contradiction]

    @property
    def correct(self) -> bool:
        return not self.wrong and self.disagreements.empty and not self.contradictions

    @cached_property
    def first_faults(self) -> pd.DataFrame:
        """Each solver's first wrong answer and its first error, wrong answers first."""
        faults = self.solves[self.solves["status"].isin([Status.WRONG, Status.ERROR])]
        faults = faults.sort_values(["status", "case", "repeat"], ascending=[False, True, True])
        return faults.drop_duplicates(["solver", "status"])

    @cached_property
    def cautions(self) -> list[Caution]:
        """The reasons to trust the figures less."""
        found = []
        for name, record in self.records.items():
            found += cautions.about_run(name, record, is_partial=name in self.partial)
        if len(self.records) > 1:
            found += cautions.about_separate_runs(list(self.records.values()), self.noun)
        solvers = {label: solver for label, (solver, _) in self.solvers.items()}
        found += cautions.about_solvers(solvers, self.noun)
        found += cautions.about_solves(self.solves, self.noun)
        return found


def _given_to_all(groups: list[Group]) -> list[Group]:
    """The groups that every solver was given, or all groups if there is no such group.

    A solver can be missing from a group when several runs are compared, or when a formulation lacks
    some problems.
    """
    everyone = {solver for group in groups for solver in [*group.by_solver, *group.left_out]}
    shared = [group for group in groups if {*group.by_solver, *group.left_out} == everyone]
    return shared or groups


def _summary_table(rows: list[tuple[Group, RankingRow]]) -> pd.DataFrame:
    records = [{"set": group.set, "kind": group.kind} | row.as_columns() for group, row in rows]
    return pd.DataFrame(records, columns=ranking.COLUMNS)
