"""What it costs `cpsat` to report every solution and bound, against a script that hears none.

Both build the same model and search it on one core, so they do the same search. They take turns,
each in a process of its own. With an argument, this file is that bare script.
"""

import contextlib
import gc
import sys
import time
from itertools import combinations
from random import Random
from statistics import geometric_mean, median
from subprocess import PIPE, Popen

from solvers import Model, problem_of
from solvers.cpsat import CpSat

SECONDS = 70  # in all


def knapsack(items: int, limits: int) -> Model:
    rng, names = Random(0), [f"x{item}" for item in range(items)]

    def weighed() -> str:
        return " + ".join(f"{rng.randint(1, 99)}*{name}" for name in names)

    rows = [f"{weighed()} <= {20 * items}" for _ in range(limits)]
    return Model(dict.fromkeys(names, "0..1"), rows, f"knapsack-{items}", maximize=weighed())


def ruler(marks: int) -> Model:
    names = [f"m{mark}" for mark in range(marks)]
    gaps = ", ".join(f"{later} - {earlier}" for earlier, later in combinations(names, 2))
    rules = [" < ".join(names), "m0 == 0", f"all_different({gaps})"]
    return Model(
        dict.fromkeys(names, f"0..{marks**2}"), rules, f"ruler-{marks}", minimize=names[-1]
    )


def job_shop(size: int) -> Model:
    rng, rules, ends = Random(0), [], []
    tasks: list[list[tuple[str, int]]] = [[] for _ in range(size)]
    for job in range(size):
        end = "0"
        for machine in rng.sample(range(size), size):
            start, length = f"s{job}_{machine}", rng.randint(1, 99)
            rules.append(f"{start} >= {end}")
            tasks[machine].append((start, length))
            end = f"{start} + {length}"
        ends.append(end)
    rules += [f"no_overlap([{', '.join(dict(on))}], {list(dict(on).values())})" for on in tasks]
    starts = {start: f"0..{50 * size**2}" for on in tasks for start, _ in on}
    return Model(starts, rules, f"job-shop-{size}", minimize=f"max({', '.join(ends)})")


def bare_script() -> None:
    adapter = CpSat()
    gc.freeze()
    for key in sys.stdin:
        model = problem_of(key)
        start = time.perf_counter()
        solver = adapter.new_solver()
        solver.solve(adapter.build(model)[0])
        print(time.perf_counter() - start, solver.num_branches, flush=True)


def side_by_side() -> None:
    from common import scratch

    from compare.engine.lane import Lane, Setup
    from compare.engine.launch import Launch
    from compare.engine.settings import Settings
    from compare.engine.specs import parse_spec

    # A report costs the same in any search, so each kind comes in a brief and a longer size.
    models = [knapsack(60, 3), knapsack(80, 5), ruler(7), ruler(8), job_shop(8), job_shop(10)]
    ratios: dict[str, list[float]] = {model.id: [] for model in models}
    notes, command = {}, [sys.executable, __file__, "bare"]
    with (
        Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=Launch().environment()) as bare,
        scratch(),
        contextlib.closing(Lane(Setup([parse_spec("cpsat")], Settings()))) as lane,
    ):
        assert bare.stdin and bare.stdout
        until = time.monotonic() + SECONDS
        while time.monotonic() < until:
            for model in models:
                print(model.key, file=bare.stdin, flush=True)
                seconds, branches = bare.stdout.readline().split()
                (reply,) = lane.workers["cpsat"].solve([model], 1, 30)
                assert reply.exhausted and reply.counters, reply.note
                ratios[model.id].append(reply.wall_s / float(seconds))
                same = "the same" if reply.counters["guesses"] == int(branches) else "ANOTHER"
                notes[model.id] = f"{float(seconds):.2f} s, {len(reply.points)} reports, {same}"
    for name, each in ratios.items():
        print(
            f"{name} ({notes[name]} search): {median(each) - 1:+.1%}, the median of {len(each)} "
            f"pairs, from {min(each) - 1:+.1%} to {max(each) - 1:+.1%}"
        )
    print(f"streaming costs {geometric_mean(map(median, ratios.values())) - 1:+.1%}")


if __name__ == "__main__":
    bare_script() if sys.argv[1:] else side_by_side()
