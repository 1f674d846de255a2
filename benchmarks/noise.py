"""False alarms and catches of `compare check`: python benchmarks/noise.py [PAIRS]

Each round makes three separate runs of 17hint's default sample: a baseline, the same again, and
one with 30% more work. In a third of the rounds, busy processes run beside the baseline, beside
the other two, or beside all three.
"""

import contextlib
import shutil
import sys

import pandas as pd
from common import HERE, busy_processes, scratch

import compare


def run(solver: str, function: str, out: str, busy: bool) -> None:
    shutil.rmtree(out, ignore_errors=True)
    with busy_processes() if busy else contextlib.nullcontext():
        compare.run("17hint", [], f"{solver}={HERE}/burdened.py:{function}", out=out)


def measure(solver: str, pairs: int) -> None:
    rows = []
    for number in range(pairs):
        before, after = {0: (True, False), 3: (False, True), 6: (True, True)}.get(
            number % 9, (False, False)
        )
        run(solver, solver, "baseline", before)
        for kind, function in (("same", solver), ("slower", f"{solver}_slower")):
            run(solver, function, kind, after)
            outcome = compare.check(kind, "baseline")
            rows.append(outcome.speeds.assign(kind=kind, flagged=not outcome, busy=before or after))
    for name, own in pd.concat(rows).groupby("kind"):
        raw, ratio = own["raw_ratio"], own["ratio"]
        print(
            f"{solver}, {name}: flagged {own['flagged'].sum()} of {len(own)} "
            f"({own['busy'].sum()} busy); raw ratio {raw.min():.2f} to {raw.max():.2f}; "
            f"corrected {ratio.min():.2f} to {ratio.max():.2f}, median {ratio.median():.2f}",
            flush=True,
        )


if __name__ == "__main__":
    with scratch():
        for name in ("bitboard", "cpsat"):
            measure(name, int(sys.argv[1]) if sys.argv[1:] else 100)
