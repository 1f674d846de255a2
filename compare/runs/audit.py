"""Checking a loaded run again, since its files may have been edited, and since a solution that came
later may refute an earlier claim.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from compare.runs.record import PROBLEM_COLUMNS, Record, problems_in, texts_of
from compare.verify import claims, rules
from compare.verify.claims import Witness
from compare.verify.fault import Fault, FaultKind
from compare.verify.originals import VerifiableOriginal
from compare.verify.status import FOUND, Status
from solvers import Board, Problem, Solution
from solvers.problems.board import parse_grid
from solvers.problems.objective import sign_of

BATCH = 4096  # the number of rows that are verified at once


def audit(record: Record) -> None:
    """Verify the stored solutions and claims again, and mark the rows that fail as wrong."""
    _audit_solutions(record)
    is_optimised = (record.puzzles["sense"] != "").to_numpy()[record.cases]
    if is_optimised.any():
        keys = record.puzzles["problem"].to_numpy()[record.cases[is_optimised]]
        for key, solves in record.results[is_optimised].groupby(keys):
            _audit_claims(record.results, solves, record.by_key[str(key)])


def _audit_solutions(record: Record) -> None:
    results = record.results
    stated = record.puzzles[PROBLEM_COLUMNS].astype(object)
    has_solution = results["status"].isin([status.value for status in FOUND]).to_numpy()
    wrong: dict[int, dict[str, str]] = {}
    for start in range(0, len(results), BATCH):
        places = np.flatnonzero(has_solution[start : start + BATCH])
        puzzles = stated.take(record.cases[start + places])
        texts = texts_of(results["answer"][start : start + BATCH].take(places))
        if not texts or _are_classic_solutions(puzzles, texts):
            continue
        problems = problems_in(puzzles, record.by_key)
        answers = list(zip(problems, map(_answer, problems, texts), strict=True))
        for place in np.flatnonzero(~np.array(_are_solutions(answers))):
            wrong[start + places[place]] = _marks_of_no_solution(*answers[place])
    _mark(results, wrong)


def _audit_claims(results: pd.DataFrame, solves: pd.DataFrame, problem: Problem) -> None:
    """Check the claims about one problem against the solutions from all of its solves."""
    answers = [(problem, _answer(problem, text)) for text in solves["answer"]]
    # An answer that was stored as invalid stays invalid. Its fault may have been found by an
    # external program, and the audit runs none.
    is_valid = np.array(_are_solutions(answers)) & (solves["fault"] != FaultKind.BAD_SOLUTION.value)
    places = np.flatnonzero(is_valid).tolist()
    found = {solves.index[place]: answers[place][1] for place in places}
    if not found:
        return
    values = dict(zip(found, rules.objective_values(problem, list(found.values())), strict=True))
    claimed = {}
    for row, status, bound in solves[["status", "bound"]].itertuples():
        results.at[row, "objective"] = values.get(row)
        claim = claims.stored_claim(status, problem.sense, values.get(row), bound)
        if claim:
            claimed[row] = claim
    costs = {row: sign_of(problem.sense) * value for row, value in values.items()}
    wrong = {}
    for row, best in claims.refuted_claims(claimed, costs):
        fault = claimed[row].fault(
            problem, Witness(found[best], costs[best], solves["solver"][best])
        )
        witness = problem.answer_text(found[best])
        wrong[row] = {"detail": str(fault), "fault": fault.kind.value, "witness": witness}
    _mark(results, wrong)


def _mark(results: pd.DataFrame, wrong: dict[Any, dict[str, str]]) -> None:
    """Mark some rows of the results as wrong. `wrong` maps each such row to the new values of its
    other fields.
    """
    rows = list(wrong)
    if rows:
        results.loc[rows, "status"] = Status.WRONG.value
        for name in wrong[rows[0]]:
            results.loc[rows, name] = [fields[name] for fields in wrong.values()]


def _are_solutions(answers: Sequence[tuple[Problem, Solution]]) -> list[bool]:
    """Whether each answer is a solution. Opening a folder starts no program, so where an original's
    verifier needs one, we check only that every variable has a value.
    """
    others = [pair for pair in answers if not isinstance(pair[0], VerifiableOriginal)]
    verdicts_on_others = iter(rules.are_solutions(others))
    verdicts = []
    for problem, answer in answers:
        if isinstance(problem, VerifiableOriginal):
            verdicts.append(
                not (problem.missing_value(answer) or rules.stored_faults(problem, answer))
            )
        else:
            verdicts.append(next(verdicts_on_others))
    return verdicts


def _are_classic_solutions(puzzles: pd.DataFrame, texts: list[str]) -> bool:
    """Whether all the puzzles are on one classic board and all the answers are right. This is the
    usual case, and checking it here is quick because no problem is built for each row.
    """
    givens, boxes = texts_of(puzzles["puzzle"]), set(texts_of(puzzles["box"]))
    if any(texts_of(puzzles["problem"])) or len(boxes) > 1:
        return False
    if set(map(len, texts)) != {len(givens[0])}:
        return False
    grids, clues = parse_grid("".join(texts)), parse_grid("".join(givens))
    is_full = len(grids) == len(clues) and 0 not in grids
    return is_full and all(rules.obey(Board.of_box(boxes.pop()), [grids], [clues]))


def _answer(problem: Problem, text: str) -> Solution:
    try:
        return problem.read_answer(text)
    except ValueError:
        return b""


def _marks_of_no_solution(problem: Problem, answer: Solution) -> dict[str, str]:
    fault = Fault((), "it is not a whole answer", FaultKind.BAD_GRID)
    if answer:
        fault = rules.faults(problem, answer)[0]
    return {
        "detail": f"{fault.kind}: stored as solved, but {fault.reason}",
        "fault": fault.kind.value,
        "fault_at": " ".join(rules.names(problem, fault.cells)),
    }
