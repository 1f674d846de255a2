"""The MiniZinc Challenge models, through compare and by a direct call, side by side.

Does Gecode search the same nodes, in the same time, and reach the known optimum? Takes the folder
with OPTIMA.tsv (columns model, data, sense, optimum), and then a time limit in seconds if 5 will
not do.
"""

import csv
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from common import scratch

import compare
from solvers.minizinc.program import MENDED_GECODE, STANDARD_LIBRARY

LONG_S = 1  # times are compared only for longer solves
ROUNDS = 3  # for those, each side has the least of so many times


class Solve(NamedTuple):
    nodes: int | None  # none if it did not finish
    seconds: float


def working_library(files: list[Path]) -> list[str]:
    """What a user must add to the command: nothing, unless Gecode's library fails on the model."""
    for library in ([], MENDED_GECODE):
        words = ["minizinc", "--solver", "gecode", *library, "-c", "--fzn", "a.fzn", "-O-"]
        if subprocess.run([*words, *files], capture_output=True).returncode == 0:
            return library
    return STANDARD_LIBRARY


def direct(files: list[Path], library: list[str], limit: float) -> Solve:
    words = [
        "minizinc",
        "--solver",
        "gecode",
        *library,
        "-s",
        "--time-limit",
        f"{1000 * limit:.0f}",
    ]
    start = time.perf_counter()
    said = subprocess.run([*words, *files], capture_output=True, text=True).stdout
    seconds = time.perf_counter() - start
    nodes = re.search(r"nodes=(\d+)", said)
    if nodes and "\n==========" in said:
        return Solve(int(nodes[1]), seconds)
    return Solve(None, seconds)


def through_compare(files: list[Path], optimum: int, limit: float) -> Solve:
    model, *data = files
    run = compare.run(
        files=model,
        data=data,
        solvers="minizinc",
        timeout=limit,
        jobs=1,
        out=f"run-{time.monotonic_ns()}",
    )
    (row,) = run.results.to_dict("records")
    if row["status"] in ("wrong", "error", "unsolvable", "unsupported"):
        sys.exit(f"{model}: {row['status']}: {row['detail']}")
    nodes = re.search(r"nodes=(\d+)", row["counters"])
    if row["status"] != "solved" or not nodes:
        return Solve(None, row["wall_s"])
    if row["objective"] != optimum:
        sys.exit(f"{model}: it proved {row['objective']}, and the optimum is {optimum}")
    return Solve(int(nodes[1]), row["wall_s"])


def main(folder: Path, limit: float) -> None:
    with (folder / "OPTIMA.tsv").open() as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    print(f"{'':28} {'nodes, direct':>14} {'ours':>10} {'s, direct':>10} {'ours':>6}  ratio")
    finished, equal, ratios = 0, 0, []
    for case in cases:
        files = [folder / case[key] for key in ("model", "data") if case[key]]
        name, library = files[0].parent.name, working_library(files)
        theirs = direct(files, library, limit)
        if theirs.nodes is None:
            print(f"{name:28} the direct call does not finish in {limit:g} s", flush=True)
            continue
        # With time to spare, so that a solve near the limit is compared all the same.
        ours = through_compare(files, int(case["optimum"]), 2 * limit)
        finished += 1
        equal += ours.nodes == theirs.nodes
        their_s, our_s, ratio = theirs.seconds, ours.seconds, ""
        if their_s > LONG_S:
            for _ in range(ROUNDS - 1):
                their_s = min(their_s, direct(files, library, 2 * limit).seconds)
                our_s = min(our_s, through_compare(files, int(case["optimum"]), 2 * limit).seconds)
        if their_s > LONG_S:
            ratios.append(our_s / their_s)
            ratio = f"{ratios[-1]:.2f}"
        if ours.nodes != theirs.nodes:  # Gecode also branches on whatever it is asked to print
            printing = direct(files, [*library, "--output-mode", "json"], 2 * limit)
            ratio += f"  (directly, with --output-mode json: {printing.nodes} nodes)"
        counts = f"{theirs.nodes:14} {ours.nodes!s:>10}"
        print(f"{name:28} {counts} {their_s:10.2f} {our_s:6.2f}  {ratio}", flush=True)
    print(f"The direct call finishes {finished} of {len(cases)}. On {equal} the nodes are equal.")
    if ratios:
        print(
            f"On the {len(ratios)} solves of over {LONG_S} s, our time is "
            f"{statistics.geometric_mean(ratios):.2f} times its own, and at most {max(ratios):.2f}."
        )


if __name__ == "__main__":
    FOLDER = Path(sys.argv[1]).resolve()
    with scratch():
        main(FOLDER, float(sys.argv[2]) if sys.argv[2:] else 5)
