"""Kill runs at random moments and resume them: python benchmarks/kills.py [KILLS]"""

import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path
from random import Random

import psutil
from common import COMPARE, scratch, seconds_for

import compare

PLAN = ["run", "--set", "17hint", "--all", "--solver", "cpsat", "--solver", "tuples"]
SIGNALS = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]


def outcomes(folder: str) -> object:
    columns = ["index", "solver", "status", "solutions", "answer"]
    return sorted(compare.load_run(folder).results[columns].to_numpy().tolist())


def strays(mark: str) -> int:
    found = psutil.process_iter(["environ"])
    return sum((process.info["environ"] or {}).get("KILLS_MARK") == mark for process in found)


def main(wanted: int) -> None:
    whole_s, rng, mark = seconds_for(*PLAN, "--out", "whole"), Random(0), uuid.uuid4().hex
    kills = runs = same = left = 0
    slowest = 0.0
    while kills < wanted:
        runs, folder, finished = runs + 1, f"run{runs}", False
        while not finished:
            began = Path(folder, "run.json").exists()  # before that there is nothing to resume
            words = ["run", "--resume", folder] if began else [*PLAN, "--out", folder]
            env, quiet = os.environ | {"KILLS_MARK": mark}, subprocess.DEVNULL
            process = subprocess.Popen([*COMPARE, *words], env=env, stdout=quiet, stderr=quiet)
            try:
                assert process.wait(rng.uniform(0, 0.7 * whole_s) if kills < wanted else None) == 0
                finished = True
            except subprocess.TimeoutExpired:
                process.send_signal(rng.choice(SIGNALS))
                kills, start = kills + 1, time.perf_counter()
                process.wait()
                slowest = max(slowest, time.perf_counter() - start)
                time.sleep(0.3)
            left += strays(mark)
        same += outcomes(folder) == outcomes("whole")
    print(f"{kills} kills in {runs} runs, of which {same} ended as the uninterrupted one did")
    print(f"{left} stray processes 0.3 s after; the slowest exit, report included, {slowest:.2f} s")
    sys.exit(same < runs or left > 0)


if __name__ == "__main__":
    with scratch():
        main(int(sys.argv[1]) if sys.argv[1:] else 50)
