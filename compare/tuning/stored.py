"""Turns rows into the ledger's results. Live rows and stored rows both go through the columns of
results.csv, so they give the same results.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from compare.analysis.excerpt import with_results
from compare.analysis.quality import Curve, cost, curves
from compare.engine.rows import Row
from compare.errors import BadInput
from compare.runs import files
from compare.runs.columns import RESULT_COLUMNS
from compare.runs.record import Record
from compare.runs.tuning import TuningState
from compare.tuning.conclusion import conclude
from compare.tuning.holdout import SeededCase
from compare.tuning.lane import CUT_OFF
from compare.tuning.ledger import (
    GIVEN,
    Configuration,
    Ledger,
    Rejection,
    TrialResult,
    configuration_of,
)
from compare.verify import rules
from compare.verify.claims import BoundClaim, stored_claim
from compare.verify.fault import FaultKind
from compare.verify.status import ANSWERED, Status
from solvers import Problem

COLUMNS = [
    "repeat", "status", "solutions", "wall_s", "counters", "fault", "witness", "objective", "bound",
    "detail",
]  # fmt: skip


def result_of_row(row: Row, configuration: Configuration, case: int, wanted: int) -> TrialResult:
    """The result of a trial, from its row. `wanted` is the number of solutions that the solver was
    asked for.
    """
    fields = {name: RESULT_COLUMNS[name].value(row) for name in COLUMNS}
    curve = [(point.time_s, point.objective) for point in row.curve if point.objective is not None]
    return _result(fields, curve, row.entry.puzzle, configuration, case, wanted)


def _result(
    fields: Mapping[str, Any],
    curve: Curve,
    problem: Problem,
    configuration: Configuration,
    case: int,
    wanted: int,
) -> TrialResult:
    status, sense, count = Status(fields["status"]), problem.sense, fields["solutions"]
    values: list[Any] = [math.inf]
    claim = None
    if sense:
        claim = stored_claim(status, sense, fields["objective"], fields["bound"])
        if fields["objective"] is not None:
            values.append(cost(fields["objective"], sense))
        if fields["witness"]:
            witness = problem.read_answer(fields["witness"])
            values.append(cost(rules.objective_value(problem, witness), sense))
    else:
        if status in ANSWERED and count < wanted:
            claim = BoundClaim(-count, -count)
        if status in (Status.SOLVED, Status.STUCK):
            values.append(-count)
        if fields["fault"] in (FaultKind.FALSE_NONE, FaultKind.FALSE_COUNT) and fields["witness"]:
            values.append(-count - 1)
    return TrialResult(
        configuration,
        SeededCase(case, fields["repeat"]),
        status,
        fields["wall_s"],
        is_cut_off=fields["counters"] == f"{CUT_OFF}=1",
        value=min(values),
        claim=claim,
        is_unconfirmed=fields["fault"] == FaultKind.UNCONFIRMED,
        has_objective=bool(sense),
        curve=[(time_s, cost(value, sense)) for time_s, value in curve],
        detail=fields["detail"],
    )


class StoredTuning:
    """The folder of a tuning, loaded."""

    def __init__(self, record: Record) -> None:
        manifest = record.manifest
        assert manifest.tuning is not None
        self.record = record
        self.state = manifest.tuning
        _check_state(self.state, record)
        configurations = map(configuration_of, self.state.configurations)
        self.solvers = dict(zip(configurations, manifest.solvers, strict=True))
        by_label = {solver.label: each for each, solver in self.solvers.items()}

        self.ledger = Ledger(manifest.settings.timeout)
        self.results: list[TrialResult] = []  # one for each row of results.csv
        problems = record.problems(range(len(record.puzzles)))
        curve_of_row = curves(record.improvements, "objective")
        rows: Any = record.results[[*COLUMNS, "solver"]].to_dict("records")
        for row, (fields, case) in enumerate(zip(rows, record.cases.tolist(), strict=True)):
            about = problems[case], by_label[fields["solver"]], case, manifest.settings.solutions
            try:
                self.results.append(_result(fields, curve_of_row.get(row, []), *about))
            except ValueError as error:
                raise BadInput(f"{record.folder / files.RESULTS}: damaged: {error}") from None
            self.ledger.add(self.results[-1])
        self.conclusion = conclude(self.state, self.ledger)

    def held_out_record(self) -> Record:
        """A record of the held-out pairs alone, which make a fair run of two solvers."""
        kept = [result.instance.is_held_out for result in self.results]
        return self._part(kept, {GIVEN, configuration_of(self.state.winner)})

    def record_to_check(self) -> Record:
        """A record of all solves of the given spec and the winner, and of the solves for which any
        other configuration is rejected.
        """
        whole = {GIVEN, configuration_of(self.state.winner)}
        rejections = list(map(self.ledger.rejection_of, self.results))
        for row, rejection in enumerate(rejections):
            if rejection and rejection.refuted_by:
                marks = [Status.WRONG.value, self.reason(rejection)]
                self.record.results.loc[row, ["status", "detail"]] = marks
        kept = [
            result.configuration in whole or rejection is not None
            for result, rejection in zip(self.results, rejections, strict=True)
        ]
        return self._part(kept, whole | self.ledger.rejections.keys())

    def _part(self, kept: list[bool], configurations: set[Configuration]) -> Record:
        record = with_results(self.record, np.array(kept, bool))
        solvers = [solver for each, solver in self.solvers.items() if each in configurations]
        return replace(record, manifest=replace(record.manifest, solvers=solvers))

    def reason(self, rejection: Rejection) -> str:
        """What is wrong with a trial, in the words of the column `detail`."""
        result, better = rejection
        if better is None:
            return result.detail
        assert result.claim is not None
        finder = self.solvers[better.configuration].label
        # The value of a wrong trial comes from the witness against it.
        if better.status == Status.WRONG:
            finder = "a reference"
        if result.status == Status.UNSOLVABLE:
            return f"{FaultKind.FALSE_NONE}: {finder} has a solution"
        if not result.has_objective:
            return f"{FaultKind.FALSE_COUNT}: {finder} has more than {-result.claim.dual_bound}"
        kind = FaultKind.FALSE_OPTIMUM if result.claim.is_a_proof else FaultKind.FALSE_BOUND
        sense = self.record.problem(result.instance.case).sense
        found, claimed = cost(better.value, sense), cost(result.claim.dual_bound, sense)
        return f"{kind}: {finder} has {found}, which beats {claimed}"


def _check_state(state: TuningState, record: Record) -> None:
    split, cases = state.split, range(len(record.puzzles))
    distinct = set(map(configuration_of, state.configurations))
    named = map(configuration_of, [{}, state.winner, *state.leaders])
    is_sound = (
        len(distinct) == len(state.configurations) == len(record.manifest.solvers)
        and distinct.issuperset(named)
        and len(split.problem_of_case) == len(cases)
        and split.search
        and split.held_out
        and all(case in cases for case in split.search + split.held_out)
    )
    if not is_sound:
        path = record.folder / files.MANIFEST
        raise BadInput(f"{path}: damaged: its tuning does not fit its solvers and puzzles")
