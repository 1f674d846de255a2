"""The libraries' own examples: each library on the original, beside `cpsat` on our reading.

The folders are checkouts of python-constraint and OR-Tools. This runs their examples, each up to
the first model that it would solve. Times are CPU times, on one core.
"""

import argparse
import contextlib
import io
import re
import runpy
import statistics
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from time import process_time
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import patch

from common import HERE, scratch
from constraint import Problem
from ortools.sat import python as sat
from ortools.sat.python import cp_model

from compare.puzzles import rules
from solvers import Model, problem_of
from solvers.cpsat import CpSat
from solvers.imported import reader_of
from solvers.rewriting.decomposition import decomposed

MOST = 1000  # solutions to count
SOLVING = {
    Problem: ["getSolution", "getSolutions", "getSolutionIter"],
    cp_model.CpSolver: ["solve", "Solve", "SearchForAllSolutions", "SolveWithSolutionCallback"],
}


class Caught(BaseException):
    pass


class Result(NamedTuple):
    answer: int | None  # the count, or the optimum; None if the time ran out
    seconds: float
    search_s: float = 0.0


def models_in(files: list[Path]) -> Iterator[tuple[str, Any]]:
    def catch(self: Any, *arguments: Any, **_: Any) -> None:
        raise Caught(arguments[0] if arguments else self)

    words = sorted(set(re.findall("[a-z]+", (HERE.parent / "README.md").read_text())))
    Path("words").write_text("\n".join(words))
    vars(sat)["visualization"] = SimpleNamespace(RunFromIPython=bool)  # older samples import it
    for file in files:
        arguments = [str(file.with_name("small.mask")), "words"] * (file.stem == "crosswords")
        try:
            with contextlib.ExitStack() as stack:
                for owner, name in [(cls, name) for cls in SOLVING for name in SOLVING[cls]]:
                    stack.enter_context(patch.object(owner, name, catch, create=True))
                stack.enter_context(patch.object(sys, "argv", [str(file), *arguments]))
                stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
                runpy.run_path(str(file), run_name="__main__")
        except Caught as caught:
            yield file.stem, caught.args[0]
        except (Exception, SystemExit) as error:
            print(f"  {file.stem}: does not run with this library: {error!r:.70}")


def by_cp_sat(model: Any, seed: int, limit: float) -> Result:
    class Counter(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
        count = 0

        def on_solution_callback(self) -> None:
            self.count += 1
            if self.count == MOST and not model.has_objective():
                self.stop_search()

    began, solver, counter = process_time(), cp_model.CpSolver(), Counter()
    solver.parameters.num_workers, solver.parameters.random_seed = 1, seed
    solver.parameters.max_time_in_seconds = limit
    solver.parameters.enumerate_all_solutions = not model.has_objective()
    ended = solver.solve(model, counter) in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    seconds = process_time() - began
    if model.has_objective() and counter.count:
        return Result(round(solver.objective_value) if ended else None, seconds)
    return Result(counter.count if ended or counter.count == MOST else None, seconds)


def by_us(model: Model, seed: int, limit: float) -> Result:
    adapter, found = CpSat(random_seed=seed, max_time_in_seconds=limit), list[Any]()
    taken, began = decomposed(model, adapter.takes).model, process_time()
    built, searching = adapter.build(taken), process_time()
    if model.objective:
        answer = adapter.search_best(built, lambda solution=None, *_, **__: found.append(solution))
    else:
        answer = adapter.search(built, MOST)
    ended = process_time()
    found = [tuple(one[: len(model.variables)]) for one in [*found, *answer.solutions] if one]
    assert all(rules.are_solutions([(model, one) for one in found]))
    value = rules.objective_value(model, found[-1]) if model.objective and found else len(found)
    is_known = answer.exhausted or len(answer.solutions) == MOST
    return Result(value if is_known else None, ended - began, ended - searching)


def compare_all(files: list[Path], seeds: int, limit: float) -> None:
    verdicts, whole, search = [], [], []
    for name, original in models_in(files):
        try:
            model = problem_of(reader_of(type(original))(original).key).as_model()  # type: ignore[misc]
        except ValueError as refusal:
            verdicts.append("refused")
            print(f"  {name}: refused: {refusal!s:.170}")
            continue
        theirs, ours, times = list[Result](), list[Result](), ""
        for seed in range(1, seeds + 1):
            if isinstance(original, Problem):
                theirs.append(Result(len(list(islice(original.getSolutionIter(), MOST))), 0))
            else:
                theirs.append(by_cp_sat(original, seed, limit))
            ours.append(by_us(model, seed, limit))
            if theirs[0].answer is None or isinstance(original, Problem):
                break
        answers = [{each.answer for each in side} - {None} for side in (theirs, ours)]
        verdict = "the same" if answers[0] == answers[1] else "DIFFERENT"
        verdict = verdict if answers[1] else "OURS UNFINISHED"
        verdicts.append(verdict if theirs[0].answer is not None else "too hard for the library")
        if theirs[0].seconds and theirs[0].answer is not None:
            their_s = statistics.geometric_mean(each.seconds for each in theirs)
            whole.append(statistics.geometric_mean(each.seconds for each in ours) / their_s)
            search.append(statistics.geometric_mean(each.search_s for each in ours) / their_s)
            times = f"; {their_s * 1e3:.1f} ms, ours x{whole[-1]:.2f}, its search x{search[-1]:.2f}"
        print(
            f"  {name}: {verdicts[-1]}: {theirs[0].answer} and {ours[0].answer}{times}", flush=True
        )
    counts = ", ".join(f"{verdicts.count(each)} {each}" for each in dict.fromkeys(verdicts))
    print(f"of {len(verdicts)} models, {len(verdicts) - verdicts.count('refused')} read: {counts}")
    if whole:
        print(
            f"on the {len(whole)} that CP-SAT finishes in {limit:g} s, building and searching take "
            f"{statistics.geometric_mean(whole):.2f} times as long as its search of the original "
            f"(target: 1.3), and searching alone {statistics.geometric_mean(search):.2f} times"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python_constraint", type=Path)
    parser.add_argument("or_tools", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=4)
    options = parser.parse_args()
    patterns = ("ortools/sat/samples/*.py", "examples/python/*_sat.py")
    examples = sorted(options.python_constraint.absolute().glob("examples/*/[!_]*.py"))
    samples = sorted(file for each in patterns for file in options.or_tools.absolute().glob(each))
    with scratch():
        for title, files in (("python-constraint", examples), ("OR-Tools", samples)):
            print(title)
            compare_all(files, options.seeds, options.timeout)
