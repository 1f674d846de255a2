"""False alarms and catches of `check --baseline`: python benchmarks/noise.py [TRIALS [KIND...]]

Each trial makes three separate runs: a baseline, the same again, and one with 30% more work. In a
third of the trials, busy processes run beside the baseline, beside the other two, or beside all.
"""

import contextlib
import shutil
import sys

import pandas as pd
from common import busy_processes, scratch
from versions import KINDS, Kind, extra_for, version

import compare


def run(kind: Kind, folder: str, out: str, busy: bool) -> None:
    shutil.rmtree(out, ignore_errors=True)
    with busy_processes() if busy else contextlib.nullcontext():
        compare.run(kind.set, [], {"mine": kind.spec.format(folder)}, out=out)


def measure(trials: int, name: str) -> None:
    kind, rows = KINDS[name], []
    version("burdened", extra_for(kind, 0.3))
    for number in range(trials):
        busy = {0: (True, False), 3: (False, True), 6: (True, True)}.get(number % 9, (False, False))
        run(kind, "./plain", "baseline", busy[0])
        for change, folder in (("the same", "./plain"), ("30% more work", "./burdened")):
            run(kind, folder, "new", busy[1])
            rows.append(compare.check("new", "baseline").speeds.assign(change=change))
    for what, own in pd.concat(rows).groupby("change"):
        raw, ratio = own["raw_ratio"], own["ratio"]
        print(
            f"{name}, {what}: {own['verdict'].value_counts().to_dict()}; raw ratio {raw.min():.2f} "
            f"to {raw.max():.2f}; corrected {ratio.min():.2f} to {ratio.max():.2f}"
        )


if __name__ == "__main__":
    with scratch():
        for kind_name in sys.argv[2:] or ["bitboard", "cpsat"]:
            measure(int(sys.argv[1]) if sys.argv[1:] else 27, kind_name)
