"""False alarms and catches of `compare gate`: python benchmarks/gate.py --help

Each kind of solver is gated against its last commit: unchanged and with 3% more work, at
`--threshold 2`, and with 8% more at the default of 5. Every other trial runs beside two busy
processes. Each trial is printed as it ends, and all that are done are summed up, also after Ctrl-C.

With --rare, the trials are instead of slowdowns that few solves show, on 12 easy puzzles at the
default budget and threshold: 20 of a version that does 200 times the work on one solve in 100, 20
of one that pauses on every 60th call, and 60 of the same code, half of them randomised.
"""

import argparse
import contextlib
import itertools
import os
import queue
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import burdened
import pandas as pd
from common import COMPARE, busy_processes, scratch
from versions import BUILD, KINDS, Kind, commit, extra_for

import compare

THRESHOLDS = {0: 2, 3: 2, 8: 5}  # by the percentage of added work
SLOWDOWNS = ["rarely_slow", "pauses"]  # functions of burdened.py, each gated against `function`
UNCHANGED = ["function", "rarely_slow", "pauses", "randomised"]  # each gated against itself


def trial(kind: Kind, change: int, busy: bool, out: str, turns: bool) -> dict[str, object]:
    burdened.write(Path("repository"), extra_for(kind, change / 100) if change else 0)
    words = ["gate", "--set", kind.set, "--sample", str(kind.sample), "--against", "HEAD"]
    words += ["--solver", kind.spec.format("."), "--threshold", str(THRESHOLDS[change])]
    words += ["--out", f"../{out}"]
    if "pipe" in kind.spec:
        words += ["--build", BUILD]
    if turns:
        words.append("--turns")
    with busy_processes(2) if busy else contextlib.nullcontext():
        start = time.perf_counter()
        done = subprocess.run([*COMPARE, *words], cwd="repository", capture_output=True, text=True)
        seconds = time.perf_counter() - start
    outcome = compare.check(out)
    assert done.returncode == outcome.exit_code, done.stderr
    speed = outcome.speeds.iloc[0][["ratio", "total_ratio", "rounds"]].astype(float).round(3)
    return {"verdict": outcome.verdict.value, "seconds": round(seconds, 1), **speed.to_dict()}  # type: ignore[dict-item]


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


def rare_trial(old: str, new: str, out: str, free_cores: queue.Queue[int]) -> dict[str, object]:
    words = ["gate", "--set", "graded", "--level", "easy", "--sample", "12", "--out", out]
    words += ["--old", f"mine/mine.py:{old}", "--solver", f"mine/mine.py:{new}"]
    core = free_cores.get()
    try:
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, {core})  # of this thread, and so of the gate that it starts
        start = time.perf_counter()
        done = subprocess.run([*COMPARE, *words], capture_output=True, text=True)
        seconds = time.perf_counter() - start
        outcome = compare.check(out)
    finally:
        free_cores.put(core)
    assert done.returncode == outcome.exit_code, done.stderr
    total = round(float(outcome.speeds["total_ratio"].iloc[0]), 3)
    found = {"verdict": outcome.verdict.value, "total_ratio": total, "seconds": round(seconds, 1)}
    return {"old": old, "new": new, **found}


def rare_slowdowns(trials: int, jobs: int) -> None:
    """So many trials of each slowdown, and three times as many of the same code."""
    unchanged = itertools.cycle(UNCHANGED)
    pairs = []
    for _ in range(trials):
        pairs += [("function", new) for new in SLOWDOWNS]
        pairs += [(name, name) for name in itertools.islice(unchanged, 3)]
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else range(jobs)
    free_cores: queue.Queue[int] = queue.Queue()
    for core in cores[:jobs]:
        free_cores.put(core)
    rows = []
    with scratch(), ThreadPoolExecutor(free_cores.qsize()) as pool:
        burdened.write(Path("mine"), 0)
        started = [
            pool.submit(rare_trial, old, new, f"gate{number}", free_cores)
            for number, (old, new) in enumerate(pairs)
        ]
        try:
            with contextlib.suppress(KeyboardInterrupt):
                for finished in as_completed(started):
                    rows.append(finished.result())
                    cells = [f"{key}={value}" for key, value in rows[-1].items()]
                    print(f"{len(rows)}/{len(pairs)}", *cells, flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
    summarise_rare(rows)


def summarise_rare(rows: list[dict[str, object]]) -> None:
    """A "cannot tell" exits with 0 unless the gate is strict, so it is counted as a pass."""
    for name in SLOWDOWNS:
        verdicts = Counter(row["verdict"] for row in rows if row["old"] != row["new"] == name)
        passes = verdicts["no change"] + verdicts["faster"] + verdicts["cannot tell"]
        print(f"{name}: passed {passes} of {verdicts.total()} trials: {dict(verdicts)}")
    same = [row for row in rows if row["old"] == row["new"]]
    alarms = sum(row["verdict"] == "slower" for row in same)
    print(f"the same code: called slower in {alarms} of {len(same)} trials")
    for name in UNCHANGED:
        print(f"  {name}: {dict(Counter(row['verdict'] for row in same if row['new'] == name))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, help="of each change; 12, or with --rare 20")
    parser.add_argument("--rare", action="store_true", help="the slowdowns that few solves show")
    parser.add_argument("--jobs", type=int, default=2, help="with --rare: at once, a core each")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--changes", nargs="+", type=int, choices=THRESHOLDS, default=[0, 3, 8])
    parser.add_argument("--minutes", type=float, default=1e9, help="then no further trial begins")
    parser.add_argument("--turns", action="store_true", help="to compare with running at once")
    asked, began = parser.parse_args(), time.monotonic()
    if asked.rare:
        rare_slowdowns(asked.trials or 20, asked.jobs)
        return
    rows: list[dict[str, object]] = []
    with scratch(), contextlib.suppress(KeyboardInterrupt):
        burdened.write(Path("repository"), 0)
        commit(Path("repository"), "The solvers")
        for number, change, name in itertools.product(
            range(asked.trials or 12), asked.changes, asked.kinds
        ):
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
