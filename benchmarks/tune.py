"""`compare tune` beside cpsat-autotune, on six families of CP-SAT models.

    pip install cpsat-autotune
    python benchmarks/tune.py --jobs 2

For each family, each tuner gets the same budget, one core and one worker. Then the defaults and
both results are timed by turns with OR-Tools alone, on fresh problems that neither tuner has seen.

compare gets 60 problems, and its budget covers building them, verifying answers and the held-out
verdict. cpsat-autotune takes one model and has no budget. So it gets the problem of median time
among nine of those 60, which is found off its clock, and a time limit of three times that time. It
runs with its default parameters and samples until the budget is spent, and its best so far is then
taken, by its own rule. It need not spend any of the budget on a report.
"""

import argparse
import importlib.util
import json
import logging
import multiprocessing
import os
import subprocess
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple
from unittest import mock

from common import COMPARE, HERE, scratch
from ortools.sat.python import cp_model
from tune_families import FAMILIES, models

from compare.engine.specs import split_options
from solvers.cpsat.parameters import as_python

PROBLEMS = 60
FIRST_FRESH = 1000  # the seed of the first fresh problem
LIMIT_S = 5.0  # A fresh problem that is not solved by then counts as this time.


class Result(NamedTuple):
    family: str
    advice: dict[str, Any]  # the JSON of `compare tune`
    tuning_s: float
    theirs: dict[str, Any]  # the parameters that cpsat-autotune has chosen
    their_trials: int
    times: dict[str, list[float]]  # on the fresh problems
    disagreements: int  # the fresh problems on which two proved optima differ

    def gain(self, name: str) -> float:
        return geometric_mean(self.times["defaults"]) / geometric_mean(self.times[name])

    @property
    def held_out_gain(self) -> float:
        """The gain of what is advised, which is 1 if that is to change nothing."""
        return float(self.advice["gain"]) if self.advice["changes"] else 1.0


class BudgetSpent(Exception):
    """This ends cpsat-autotune's search."""


def with_compare(family: str, budget: float, out: Path) -> dict[str, Any]:
    model = f"{HERE.resolve() / 'tune_families.py'}:models:family={family},count={PROBLEMS}"
    words = ["tune", "--model", model, "--solver", "cpsat", "--budget", str(budget), "--jobs", "1"]
    words += ["--format", "json", "--out", str(out / family)]
    done = subprocess.run([*COMPARE, *words], capture_output=True, text=True)
    if not done.stdout:
        raise RuntimeError(done.stderr)
    advice: dict[str, Any] = json.loads(done.stdout)
    return advice


def solver_with(parameters: dict[str, Any]) -> Any:
    """A solver with one worker and cpsat-autotune's parameters.

    It gives an enum as a number, which OR-Tools 9.15 refuses, so that is converted. A number that
    the enum no longer has leaves the default.
    """
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.num_search_workers = 0  # as in the pasted lines, so that equals are equal
    for name, value in parameters.items():
        members = getattr(getattr(solver.parameters, name), "__members__", None)
        if members:
            by_number = {int(member): member for member in members.values()}
            value = by_number.get(value, getattr(solver.parameters, name))
        setattr(solver.parameters, name, value)
    return solver


def timed(solver: Any, model: Any) -> tuple[float, float | None]:
    """The time of a solve, and the optimum if it was proved."""
    solver.parameters.max_time_in_seconds = LIMIT_S
    start = time.perf_counter()
    status = solver.solve(model)
    if status != cp_model.OPTIMAL:
        return LIMIT_S, None
    return time.perf_counter() - start, solver.objective_value


def with_autotune(family: str, budget: float) -> tuple[dict[str, Any], int]:
    """Its best parameters, and how many it has tried.

    It gets a process of its own, since some parameters can make CP-SAT abort. That would break the
    pool, and so lose every family.
    """
    best = Path(f"{family}-autotune.json")
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=autotune, args=(family, budget, best))
    process.start()
    process.join()
    if process.exitcode:
        print(f"{family}: cpsat-autotune crashed, and did not have its whole budget", flush=True)
    parameters, trials = json.loads(best.read_text())
    return parameters, trials


def autotune(family: str, budget: float, best: Path) -> None:
    """Run cpsat-autotune, and keep its best so far in a file."""
    best.write_text(json.dumps([{}, 0]))
    tune: Any = importlib.import_module("cpsat_autotune.tune")
    logging.disable(logging.CRITICAL)
    candidates = [(timed(solver_with({}), model)[0], model) for model in models(family, 9)]
    seconds, model = sorted(candidates, key=lambda pair: pair[0])[4]
    until = time.monotonic() + budget

    class Scorer(tune.CachingScorer):  # type: ignore[misc]
        def _prepare_solver(self, parameters: dict[str, Any]) -> Any:
            if time.monotonic() > until:
                raise BudgetSpent
            return solver_with(parameters)

        def evaluate(self, *arguments: Any, **keywords: Any) -> Any:
            if time.monotonic() > until:  # It may be going through results that it has cached.
                raise BudgetSpent
            try:
                return super().evaluate(*arguments, **keywords)
            finally:
                self.store_best()

        def store_best(self) -> None:
            results = list(self)
            if results:
                leader = min(results, key=lambda result: result.mean())
                best.write_text(json.dumps([leader.params, len(results) - 1]))

    with mock.patch.object(tune, "CachingScorer", Scorer), suppress(BudgetSpent):
        tune.tune_time_to_optimal(model, max_time_in_seconds=3 * seconds, n_trials=1_000_000)


def pasted(spec: str) -> Any:
    """A solver that has been given the lines which `compare tune` prints."""
    solver = cp_model.CpSolver()
    exec("\n".join(as_python(split_options(spec)[1])), {"solver": solver})
    return solver


def measure(family: str, budget: float, fresh: int, out: Path) -> Result:
    start = time.monotonic()
    advice = with_compare(family, budget, out)
    tuning_s = time.monotonic() - start
    print(f"{family}: compare is done, with {advice['spec']}", flush=True)
    theirs, their_trials = with_autotune(family, budget)
    print(f"{family}: cpsat-autotune is done, with {theirs}", flush=True)

    times: dict[str, list[float]] = {"defaults": [], "compare": [], "autotune": []}
    disagreements = 0
    for number, model in enumerate(models(family, fresh, FIRST_FRESH)):
        solvers = [
            ("defaults", solver_with({})),
            ("compare", pasted(advice["spec"])),
            ("autotune", solver_with(theirs)),
        ]
        optima = set()
        # Equal parameters are timed only once, so that noise cannot break their tie.
        by_parameters: dict[str, tuple[float, float | None]] = {}
        for name, solver in solvers[number % 3 :] + solvers[: number % 3]:
            parameters = str(solver.parameters)
            if parameters not in by_parameters:
                by_parameters[parameters] = timed(solver, model)
            seconds, optimum = by_parameters[parameters]
            times[name].append(seconds)
            optima.add(optimum)
        disagreements += len(optima - {None}) > 1
    return Result(family, advice, tuning_s, theirs, their_trials, times, disagreements)


def show(result: Result) -> None:
    advice = result.advice
    held_out = "none"
    if advice["gain_low"] is not None:
        held_out = f"{advice['gain']:.2f} ({advice['gain_low']:.2f} to {advice['gain_high']:.2f})"
    timeouts = {name: times.count(LIMIT_S) for name, times in result.times.items()}
    lines = [
        f"== {result.family}: the defaults take {geometric_mean(result.times['defaults']):.3f} s",
        f"   compare, held out: {held_out} on {len(advice['held_out'])} problems; "
        f"{advice['advice']}; {len(advice['rejected'])} rejected; {result.tuning_s:.0f} s",
        f"   compare, fresh:    {result.gain('compare'):.2f}  {advice['changes']}",
        f"   autotune, fresh:   {result.gain('autotune'):.2f}  {result.theirs}, "
        f"the best of {result.their_trials}",
        f"   timeouts {timeouts}; {result.disagreements} optima differ",
    ]
    print("\n".join(lines), flush=True)


def sum_up(results: list[Result]) -> None:
    print("\n| family | compare, held out | compare, fresh | cpsat-autotune, fresh |")
    print("|---|---|---|---|")
    rows = {r.family: (r.held_out_gain, r.gain("compare"), r.gain("autotune")) for r in results}
    rows["geometric mean"] = tuple(map(geometric_mean, zip(*rows.values(), strict=True)))  # type: ignore[assignment]
    for name, gains in rows.items():
        print(f"| {name} | " + " | ".join(f"{gain:.2f}" for gain in gains) + " |")
    on_fresh = sum(result.gain("compare") >= result.gain("autotune") for result in results)
    held_out = sum(result.held_out_gain >= result.gain("autotune") for result in results)
    print(f"\nOf {len(results)} families, compare's gain is at least cpsat-autotune's fresh one in")
    print(f"{held_out} by its held-out figure, and in {on_fresh} on the same fresh problems.")
    ties = sum(result.times["compare"] == result.times["autotune"] for result in results)
    print(f"In {ties} the two chose the same parameters, which is a tie.")


def keep_to_a_core(cores: Any) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {cores.get()})


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--families", nargs="+", choices=list(FAMILIES), default=list(FAMILIES))
    parser.add_argument("--budget", type=float, default=300, help="seconds for each search")
    parser.add_argument("--jobs", type=int, default=1, help="families at once, each on a core")
    parser.add_argument("--fresh", type=int, default=30, help="the number of fresh problems")
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the tunings")
    flags = parser.parse_args()
    if importlib.util.find_spec("cpsat_autotune") is None:
        sys.exit("this needs cpsat-autotune: pip install cpsat-autotune")
    out = flags.out.resolve() if flags.out else Path()
    if flags.out and out.exists():
        sys.exit(f"{out} exists already")

    context = multiprocessing.get_context("spawn")
    cores = context.Queue()
    usable = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else [0]
    for job in range(flags.jobs):
        cores.put(usable[job % len(usable)])
    results = []
    with scratch(), ProcessPoolExecutor(flags.jobs, context, keep_to_a_core, (cores,)) as pool:
        futures = [pool.submit(measure, f, flags.budget, flags.fresh, out) for f in flags.families]
        for future in as_completed(futures):
            try:
                results.append(future.result())
            except Exception:  # The other families are still worth having.
                traceback.print_exc()
            else:
                show(results[-1])
    if results:
        sum_up(sorted(results, key=lambda result: flags.families.index(result.family)))
    sys.exit(len(results) < len(flags.families))


if __name__ == "__main__":
    main()
