"""False alarms and catches of `compare gate`: python benchmarks/gate.py --help

Each kind of solver is gated against its last commit: unchanged and with 3% more work, at
`--threshold 2`, and with 8% more at the default of 5. Every other trial runs beside two busy
processes. Each trial is printed as it ends, and all that are done are summed up, also after Ctrl-C.
"""

import argparse
import contextlib
import subprocess
import time
from itertools import product
from pathlib import Path

import burdened
import pandas as pd
from common import COMPARE, busy_processes, scratch
from versions import BUILD, KINDS, Kind, commit, extra_for

import compare

THRESHOLDS = {0: 2, 3: 2, 8: 5}  # by the percentage of added work


def trial(kind: Kind, change: int, busy: bool, out: str, turns: bool) -> dict[str, object]:
    burdened.write(Path("repository"), extra_for(kind, change / 100) if change else 0)
    words = ["gate", "--set", kind.set, "--sample", str(kind.sample), "--against", "HEAD"]
    words += ["--solver", kind.spec.format("."), "--threshold", str(THRESHOLDS[change])]
    words += [
        "--out",
        f"../{out}",
        *["--build", BUILD] * ("pipe" in kind.spec),
        *["--turns"] * turns,
    ]
    with busy_processes(2) if busy else contextlib.nullcontext():
        start = time.perf_counter()
        done = subprocess.run([*COMPARE, *words], cwd="repository", capture_output=True, text=True)
        seconds = time.perf_counter() - start
    outcome = compare.check(out, pair=("old", "new"), threshold=THRESHOLDS[change])
    assert done.returncode == outcome.exit_code, done.stderr
    speed = outcome.speeds.iloc[0][["ratio", "total_ratio", "rounds"]].astype(float).round(3)
    return {"verdict": outcome.verdict, "seconds": round(seconds, 1), **speed.to_dict()}  # type: ignore[dict-item]


def summarise(table: pd.DataFrame) -> None:
    groups = table.groupby(["change", "solver"])
    medians = groups[["ratio", "total_ratio", "rounds", "seconds"]].median().round(3)
    print(groups["verdict"].value_counts().unstack(fill_value=0).join(medians).to_string())
    for change, own in table.groupby("change"):
        print(
            f"{change}% more work: {len(own)} trials, {own['busy'].sum()} of them busy: "
            f"{own['verdict'].value_counts().to_dict()}; ratios {own['ratio'].min()} to "
            f"{own['ratio'].max()}; median {own['seconds'].median():.1f} s, longest "
            f"{own['seconds'].max()} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=12, help="of each kind and change")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--changes", nargs="+", type=int, choices=THRESHOLDS, default=[0, 3, 8])
    parser.add_argument("--minutes", type=float, default=1e9, help="then no further trial begins")
    parser.add_argument("--turns", action="store_true", help="to compare with running at once")
    asked, began = parser.parse_args(), time.monotonic()
    rows: list[dict[str, object]] = []
    with scratch(), contextlib.suppress(KeyboardInterrupt):
        burdened.write(Path("repository"), 0)
        commit(Path("repository"), "The solvers")
        for number, change, name in product(range(asked.trials), asked.changes, asked.kinds):
            if time.monotonic() > began + 60 * asked.minutes:
                break
            busy = (number + list(KINDS).index(name)) % 2 == 1
            found = trial(KINDS[name], change, busy, f"gate{len(rows)}", asked.turns)
            rows.append({"solver": name, "change": change, "busy": busy} | found)
            print(*(f"{key}={value}" for key, value in rows[-1].items()), flush=True)
    if rows:
        summarise(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
