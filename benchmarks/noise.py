"""False alarms and catches of `compare check`: python benchmarks/noise.py [PAIRS [SOLVER...]]

Each round makes three separate runs of the solvers on 17hint's default sample: a baseline, the
same again, and one with 30% more work. In a third of the rounds, busy processes run beside the
baseline, beside the other two, or beside all three.
"""

import contextlib
import shutil
import sys

import pandas as pd
from common import HERE, busy_processes, scratch

import compare


def run(names: list[str], suffix: str, out: str, busy: bool) -> None:
    shutil.rmtree(out, ignore_errors=True)
    solvers = [f"{name}={HERE}/burdened.py:{name}{suffix}" for name in names]
    with busy_processes() if busy else contextlib.nullcontext():
        compare.run("17hint", [], solvers, out=out)


def measure(pairs: int, names: list[str]) -> None:
    rows = []
    for number in range(pairs):
        busy = {0: (True, False), 3: (False, True), 6: (True, True)}.get(number % 9, (False, False))
        run(names, "", "baseline", busy[0])
        for kind, suffix in (("the same", ""), ("30% more work", "_slower")):
            run(names, suffix, "new", busy[1])
            rows.append(compare.check("new", "baseline").speeds.assign(kind=kind, busy=any(busy)))
    for (solver, what), own in pd.concat(rows).groupby(["solver", "kind"]):
        raw, ratio, slower = own["raw_ratio"], own["ratio"], own["verdict"] == "slower"
        print(
            f"{solver}, {what}: called slower in {slower.sum()} of {len(own)} "
            f"({own['busy'].sum()} busy); raw ratio {raw.min():.2f} to {raw.max():.2f}; "
            f"corrected {ratio.min():.2f} to {ratio.max():.2f}, median {ratio.median():.2f}"
        )


if __name__ == "__main__":
    with scratch():
        measure(int(sys.argv[1]) if sys.argv[1:] else 100, sys.argv[2:] or ["bitboard", "cpsat"])
