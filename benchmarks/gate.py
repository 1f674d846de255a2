"""False alarms and catches of `compare gate`: python benchmarks/gate.py [TRIALS [KIND...]]

Each kind of solver is gated against its last commit, at the defaults: unchanged, and with 8% more
work. Every other trial runs beside two busy processes.
"""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import burdened
import pandas as pd
from common import COMPARE, busy_processes, scratch
from versions import BUILD, KINDS, Kind, commit, extra_for

import compare


def trial(kind: Kind, extra: int, busy: bool, out: str) -> dict[str, object]:
    burdened.write(Path("repository"), extra)
    words = ["gate", "--set", kind.set, "--solver", kind.spec.format("."), "--against", "HEAD"]
    words += ["--out", f"../{out}", *(["--build", BUILD] if "pipe" in kind.spec else [])]
    with busy_processes(2) if busy else contextlib.nullcontext():
        start = time.perf_counter()
        done = subprocess.run([*COMPARE, *words], cwd="repository", capture_output=True, text=True)
        seconds = time.perf_counter() - start
    outcome = compare.check(out, pair=("old", "new"), threshold=5)
    assert done.returncode == outcome.exit_code, done.stderr
    speed = outcome.speeds.iloc[0][["ratio", "total_ratio", "rounds"]].to_dict()
    return {"busy": busy, "verdict": outcome.verdict, "seconds": seconds, **speed}  # type: ignore[dict-item]


def measure(trials: int, names: list[str]) -> None:
    burdened.write(Path("repository"), 0)
    commit(Path("repository"), "The solvers")
    extras = {name: extra_for(KINDS[name], 0.08) for name in names}
    rows: list[dict[str, object]] = []
    for number in range(trials):
        for place, name in enumerate(names):
            for change, extra in (("the same", 0), ("8% more work", extras[name])):
                found = trial(KINDS[name], extra, (number + place) % 2 == 1, f"gate{len(rows)}")
                rows.append({"solver": name, "change": change} | found)
                print(*rows[-1].values(), file=sys.stderr, flush=True)
    table = pd.DataFrame(rows)
    groups = table.groupby(["change", "solver"])
    medians = groups[["ratio", "total_ratio", "rounds", "seconds"]].median().round(3)
    print(groups["verdict"].value_counts().unstack(fill_value=0).join(medians).to_string())
    print(table.groupby(["change", "busy"])["verdict"].value_counts().to_string())
    print(f"median {table['seconds'].median():.1f} s, longest {table['seconds'].max():.1f} s")


if __name__ == "__main__":
    with scratch():
        measure(int(sys.argv[1]) if sys.argv[1:] else 15, sys.argv[2:] or list(KINDS))
