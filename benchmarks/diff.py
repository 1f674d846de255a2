"""Does `compare diff` find a planted change quickly, and name its line? Does it prove a harmless
rewrite the same?

A planted change counts as found only if all of this holds:

- the whole comparison, with the building of both models, took at most 10 s;
- OR-Tools, given the two scripts directly, accepts each witness in one and refuses it in the other;
- each witness names a line of the statement that was edited.

So a change that does not really alter the solutions is a miss.
"""

import argparse
import ast
import gc
import runpy
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from common import HERE, scratch
from diff_edits import EDITS, HARMLESS, Edit
from ortools.sat.python import cp_model

import compare
from compare.diagnosis.diff.result import Change, DiffOutcome, DiffWitness

LIMIT_S = 10
FOUND, PROVED = "found", "proved the same"


class Trial(NamedTuple):
    model: str
    number: int
    edit: Edit


def model_of(script: Path) -> Any:
    with mock.patch.object(cp_model.CpSolver, "solve"):
        return runpy.run_path(str(script))["model"]


def accepts(script: Path, solution: dict[str, int | str]) -> bool | None:
    """Whether a script's model has a solution with these values. None means a timeout."""
    model = model_of(script)
    model.clear_objective()
    for place, variable in enumerate(model.proto.variables):
        if variable.name in solution:
            model.add(model.get_int_var_from_proto_index(place) == solution[variable.name])
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = LIMIT_S
    return {cp_model.OPTIMAL: True, cp_model.INFEASIBLE: False}.get(solver.solve(model))


def edited_lines(source: str, old: str) -> range:
    """The lines of the smallest statement that holds the text."""
    line = source[: source.index(old)].count("\n") + 1
    statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    spans = [range(node.lineno, (node.end_lineno or node.lineno) + 1) for node in statements]
    return min((span for span in spans if line in span), key=len)


def judged(witnesses: list[DiffWitness], old: Path, new: Path, lines: range) -> str:
    differences = [witness for witness in witnesses if witness.broken]
    for witness in differences:
        in_new = witness.kind is Change.ADMITS_MORE
        if (accepts(old, witness.solution), accepts(new, witness.solution)) != (not in_new, in_new):
            return "WITNESS NOT CONFIRMED"
    if not differences:
        return "no witness"
    if any(witness.broken and witness.broken.line not in lines for witness in differences):
        return "another line"
    return FOUND


def run(trial: Trial) -> tuple[str, float]:
    source = (HERE / "diff_models" / f"{trial.model}.py").read_text()
    kind, before, after = trial.edit
    assert source.count(before) == 1, trial
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.py"), Path(folder, "new.py")
        old.write_text(source)
        new.write_text(source.replace(before, after))
        start = time.perf_counter()
        (result,) = compare.diff(old, new, timeout=LIMIT_S, out=Path(folder, "out")).models
        seconds = time.perf_counter() - start
        assert not result.error, result.error
        if kind == HARMLESS:
            words = {DiffOutcome.SAME: PROVED, DiffOutcome.DIFFERENT: "CALLED DIFFERENT"}
            return words.get(result.outcome, result.outcome.value), seconds
        verdict = judged(result.witnesses, old, new, edited_lines(source, before))
    if result.outcome is DiffOutcome.SAME:
        return "CALLED THE SAME", seconds
    if verdict == FOUND and seconds > LIMIT_S:
        return "too slow", seconds
    return verdict, seconds


def main() -> None:
    gc.set_threshold(250_000)  # The command does the same.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", action="append", choices=list(EDITS))
    parser.add_argument("--edit", action="append", type=int, help="only the edit of this number")
    parser.add_argument("--jobs", type=int, default=2)
    flags = parser.parse_args()
    models = flags.model or list(EDITS)
    trials = [
        Trial(model, number, edit)
        for model in models
        for number, edit in enumerate(EDITS[model], 1)
        if not flags.edit or number in flags.edit
    ]
    planted: Counter[str] = Counter()
    harmless: Counter[str] = Counter()
    with scratch(), ProcessPoolExecutor(flags.jobs) as pool:
        for model in models:
            proto = model_of(HERE / "diff_models" / f"{model}.py").proto
            print(f"{model}: {len(proto.constraints):,} constraints")
        for trial, (verdict, seconds) in zip(trials, pool.map(run, trials), strict=True):
            (harmless if trial.edit.kind == HARMLESS else planted)[verdict] += 1
            name = f"{trial.model} {trial.number}"
            print(f"{name:14}{trial.edit.kind:18}{seconds:5.1f} s  {verdict}", flush=True)
    for title, counts in (("planted changes", planted), ("harmless rewrites", harmless)):
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        print(f"{counts.total()} {title}: {tally}")


if __name__ == "__main__":
    main()
