"""`compare why` on planted faults, side by side with CPMpy's `mus`.

The sizes rise evenly, on a logarithmic scale, from 1,000 to 20,000 constraints. The two sides of a
pair run on one core, one after the other, and take turns to go first. Each is timed as a whole
process, in which ours also confirms the conflict and finds a set to drop. Each is also timed from
having the model to having a minimal conflict, which is all that `mus` does.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue
from random import Random
from statistics import geometric_mean
from typing import Any, NamedTuple

from common import COMPARE, scratch
from why_models import FAMILIES, Planted

CASES = 50
SMALLEST, LARGEST = 1000, 20_000


class Pair(NamedTuple):
    family: str
    is_named: bool  # whether the conflict is minimal, and has the planted line
    is_confirmed: bool
    has_drop: bool
    ours_s: float
    conflict_s: float
    theirs_s: float
    mus_s: float
    reached_limit: bool  # whether CPMpy was stopped


def timed(command: list[str], core: int) -> tuple[float, str]:
    """The wall time of a command on one core, and its output. That is "" at the limit."""
    began = time.perf_counter()
    pinned = ["taskset", "--cpu-list", str(core), *command]
    done = subprocess.run(pinned, capture_output=True, text=True)
    if not done.stdout and done.returncode != -signal.SIGALRM:
        raise RuntimeError(f"{command} failed: {done.stderr[-500:]}")
    return time.perf_counter() - began, done.stdout


def run_pair(number: int, planted: Planted, core: int, limit: float) -> tuple[Pair, str]:
    Path(f"ours{number}.py").write_text(planted.for_cp_sat())
    Path(f"theirs{number}.py").write_text(planted.for_cpmpy())
    flags = ["--model", f"ours{number}.py", "--format", "json", "--timeout", str(limit)]
    sides = {
        "ours": lambda: timed([*COMPARE, "why", *flags], core),
        "theirs": lambda: timed([sys.executable, f"theirs{number}.py", str(limit)], core),
    }
    results = {side: sides[side]() for side in sorted(sides, reverse=bool(number % 2))}
    (ours_s, printed), (theirs_s, theirs) = results["ours"], results["theirs"]
    found: dict[str, Any] = json.loads(printed)
    lines = [each["line"] for each in found["conflict"]]
    size, mus_s = theirs.split() or ("-", str(limit))
    pair = Pair(
        family=FAMILIES[number % 3].__name__,
        is_named=found["minimal"] and planted.line_number in lines,
        is_confirmed=bool(found["confirmed_by"]),
        has_drop=found["drop_is_smallest"],
        ours_s=ours_s,
        conflict_s=found["conflict_s"] or limit,
        theirs_s=theirs_s,
        mus_s=float(mus_s),
        reached_limit=not theirs,
    )
    members = sum(each["count"] for each in found["conflict"])
    text = (
        f"{'named' if pair.is_named else 'MISSED':6} {found['confirmed_by'] or '-':12}"
        f"{sum(each['count'] for each in found['drop']):4} {members:6} {size:>6} "
        f"{ours_s:6.1f} {theirs_s:6.1f} {pair.conflict_s:6.1f} {pair.mus_s:6.1f}"
    )
    return pair, text


def summarise(pairs: list[Pair], limit: float) -> None:
    count = len(pairs)
    named = sum(pair.is_named for pair in pairs)
    print(f"\nThe planted line is in a minimal conflict in {named} of {count}.")
    print(f"A second engine confirmed {sum(p.is_confirmed for p in pairs)}.")
    print(f"A smallest set to drop was found in {sum(p.has_drop for p in pairs)}.")
    stopped = sum(pair.reached_limit for pair in pairs)
    print(f"CPMpy reached the limit in {stopped}, where `mus` counts as {limit:g} s.")
    print("Geometric means, as ours / CPMpy's = ratio:")
    for family in ["all", *dict.fromkeys(pair.family for pair in pairs)]:
        own = [pair for pair in pairs if family in ("all", pair.family)]
        whole = ratio([pair.ours_s for pair in own], [pair.theirs_s for pair in own])
        conflict = ratio([pair.conflict_s for pair in own], [pair.mus_s for pair in own])
        print(f"{family:8} whole process: {whole}; to the conflict: {conflict}")


def ratio(ours: list[float], theirs: list[float]) -> str:
    one, other = geometric_mean(ours), geometric_mean(theirs)
    return f"{one:.2f} s / {other:.2f} s = {one / other:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1, help="pairs at once, each on its own core")
    parser.add_argument("--limit", type=float, default=15, help="seconds for each side")
    parser.add_argument("--only", type=int, nargs="+", default=range(CASES), help="case numbers")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    cores: Queue[int] = Queue()
    for core in sorted(os.sched_getaffinity(0))[: arguments.jobs]:
        cores.put(core)

    def run(number: int) -> Pair:
        size = round(SMALLEST * (LARGEST / SMALLEST) ** (number / (CASES - 1)))
        family = FAMILIES[number % 3]
        planted = family(size, number // 3 % 3, Random(f"{arguments.seed} {number}"))
        core = cores.get()
        try:
            pair, text = run_pair(number, planted, core, arguments.limit)
        finally:
            cores.put(core)
        print(f"{number:2} {family.__name__:8} {size:6} {planted.fault:24} {text}", flush=True)
        return pair

    with scratch(), ThreadPoolExecutor(arguments.jobs) as pool:
        print(f"{'':11} {'size':>6} {'fault':31} {'confirmed':12}drop", end=" ")
        print("      members whole process  the conflict (each as ours, then CPMpy's)")
        summarise(list(pool.map(run, arguments.only)), arguments.limit)


if __name__ == "__main__":
    main()
