"""The libraries' own examples: each library on the original, beside `cpsat` on our reading.

The folders are checkouts of python-constraint and OR-Tools. This runs their examples, each up to
the first model that it would solve. Times are CPU times, on one core.
"""

import argparse
import contextlib
import gc
import io
import re
import runpy
import sys
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import geometric_mean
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
    build_s: float
    search_s: float


WAYS: dict[str, Callable[[Result, Result], float]] = {
    "stating and searching": lambda a, b: (a.build_s + a.search_s) / (b.build_s + b.search_s),
    "searching alone": lambda a, b: a.search_s / b.search_s,
    "with stating counted for us alone": lambda a, b: (a.build_s + a.search_s) / b.search_s,
}


def model_in(file: Path) -> tuple[Any, float]:
    """Or None if it solves none; and the time from making the CpModel to solving it."""
    make, made = cp_model.CpModel.__init__, [0.0]

    def begin(self: Any) -> None:
        made.append(process_time())
        make(self)

    def catch(self: Any, *arguments: Any, **_: Any) -> None:
        raise Caught(arguments[0] if arguments else self, process_time() - made[-1])

    arguments = [str(file.with_name("small.mask")), "words"] * (file.stem == "crosswords")
    gc.freeze()  # as in a worker, so that no collection walks all that has been imported
    with contextlib.ExitStack() as stack:
        for owner, name in [(cls, name) for cls in SOLVING for name in SOLVING[cls]]:
            stack.enter_context(patch.object(owner, name, catch, create=True))
        stack.enter_context(patch.object(cp_model.CpModel, "__init__", begin))
        stack.enter_context(patch.object(sys, "argv", [str(file), *arguments]))
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        try:
            runpy.run_path(str(file), run_name="__main__")
        except Caught as caught:
            return caught.args[0], caught.args[1]
    return None, 0


def by_cp_sat(model: Any, build_s: float, seed: int, limit: float) -> Result:
    class Listener(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
        count = 0

        def on_solution_callback(self) -> None:
            self.count += 1
            if self.count == MOST and not model.has_objective():
                self.stop_search()

    began, solver, counter = process_time(), cp_model.CpSolver(), Listener()
    solver.parameters.num_workers, solver.parameters.random_seed = 1, seed
    solver.parameters.max_time_in_seconds = limit
    solver.parameters.enumerate_all_solutions = not model.has_objective()
    ended = solver.solve(model, counter) in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    seconds = process_time() - began
    if model.has_objective() and counter.count:
        return Result(round(solver.objective_value) if ended else None, build_s, seconds)
    return Result(counter.count if ended or counter.count == MOST else None, build_s, seconds)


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
    return Result(value if is_known else None, searching - began, ended - searching)


def compare_one(file: Path, seeds: int, limit: float) -> tuple[str, list[float]]:
    """A verdict, and our time over theirs in each of the WAYS."""
    try:
        original, _ = model_in(file)
    except (Exception, SystemExit) as error:
        print(f"  {file.stem}: does not run with this library: {error!r:.70}")
        return "", []
    if not (read := reader_of(type(original))):
        return "", []
    try:
        model = problem_of(read(original).key).as_model()
    except ValueError as refusal:
        print(f"  {file.stem}: refused: {refusal!s:.170}")
        return "refused", []
    pairs: list[tuple[Result, Result]] = []
    if isinstance(original, Problem):
        count = len(list(islice(original.getSolutionIter(), MOST)))
        pairs.append((by_us(model, 1, 60), Result(count, 0, 0)))
    for seed in range(1, seeds + 1) if not pairs else ():
        if (theirs := by_cp_sat(*model_in(file), seed, limit)).answer is None:
            print(f"  {file.stem}: too hard for the library")
            return "too hard for the library", []
        pairs.append((by_us(model, seed, 5 * limit), theirs))
    our_answers, their_answers = ({one.answer for one in side} for side in zip(*pairs, strict=True))
    verdict = "the same" if our_answers == their_answers else "DIFFERENT OR UNFINISHED"
    ratios = [
        geometric_mean(way(*pair) for pair in pairs)
        for way in WAYS.values()
        if pairs[0][1].search_s
    ]
    times = f"{pairs[0][1].search_s * 1e3:.1f} ms, " + " ".join(f"x{r:.2f}" for r in ratios)
    print(f"  {file.stem}: {verdict}: {their_answers} {our_answers} {times * bool(ratios)}")
    return verdict, ratios


def compare_all(files: list[Path], seeds: int, limit: float) -> None:
    found = [compare_one(file, seeds, limit) for file in files]
    verdicts = Counter(verdict for verdict, _ in found if verdict)
    read = verdicts.total() - verdicts["refused"]
    print(f"of {verdicts.total()} models, {read} are read: {dict(verdicts)}")
    timed = [ratios for _, ratios in found if ratios]
    for way, ratios in zip(WAYS, zip(*timed, strict=True), strict=False):
        print(f"on {len(timed)}, {way}: {geometric_mean(ratios):.2f} times as long")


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
    vars(sat)["visualization"] = SimpleNamespace(RunFromIPython=bool)  # older samples import it
    words = sorted(set(re.findall("[a-z]+", (HERE.parent / "README.md").read_text())))
    with scratch():
        Path("words").write_text("\n".join(words))  # for the crossword
        for title, files in (("python-constraint", examples), ("OR-Tools", samples)):
            print(title)
            compare_all(files, options.seeds, options.timeout)
