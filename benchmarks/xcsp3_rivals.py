"""A first solution to each XCSP3 file in FOLDER: ours beside CPMpy's, or beside cpbenchy's.

All three end in CP-SAT on one core.
"""

import argparse
import statistics
import subprocess
from pathlib import Path

import pandas as pd
from common import scratch, seconds_for

import compare

THROUGH_CPMPY = "cpmpy:backend=ortools"


def beside_cpmpy(files: list[Path], timeout: float) -> None:
    run = compare.run([], files, ["cpsat", THROUGH_CPMPY], timeout=timeout, skip_bad=True, jobs=1)
    rows = run.results.merge(run.puzzles[["set", "index", "id"]])
    answered = rows[rows["status"].isin(["solved", "unsolvable"])]
    times = answered.pivot(index="id", columns="solver", values="wall_s")
    both = times.dropna()
    ratios = (both[THROUGH_CPMPY] / both["cpsat"]).sort_values()
    print(
        f"of {rows['id'].nunique()} files, answered within {timeout:g} s: {times.count().to_dict()}"
    )
    print(
        f"on the {len(both)} that both answer, cpsat is {statistics.geometric_mean(ratios):.2f}"
        f" times as fast in the geometric mean, and the faster on {(ratios > 1).sum()}"
    )
    print("  its worst:", ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios[:5].items()))


def beside_cpbenchy(files: list[Path], timeout: float, program: Path) -> None:
    ours = compare.load_puzzles([], files, skip_bad=True)["id"]
    files = [file for file in files if file.name.removesuffix(".xml.lzma") in set(ours)]
    settings = ["--solver", "ortools", "--time-limit", str(timeout), "--executor", "subprocess"]
    subprocess.run([program, "run", *files, *settings, "--out", "theirs"], capture_output=True)
    theirs = pd.read_json("theirs/results.jsonl", lines=True).set_index("instance")
    read = theirs[theirs["status"] != "error"]
    answered = read[read["status"].isin(["feasible", "optimal", "unsat"])]
    for label, rows in (("both read", read), ("cpbenchy also answers", answered)):
        # Its time is that of its runs alone, without the start of its command: in its favour.
        their_s = rows["walltime_s"].sum()
        Path(label).mkdir()
        for file in files:
            if file.name.removesuffix(".xml.lzma") in rows.index:
                Path(label, file.name).symlink_to(file)
        our_s = seconds_for(
            "run", "--file", label, "--solver", "cpsat", "--timeout", timeout, "--jobs", 1
        )
        print(
            f"the {len(rows)} files that {label}: our whole command {our_s:.1f} s,"
            f" cpbenchy {their_s:.1f} s: {their_s / our_s:.2f} times as fast"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cpbenchy", type=Path, help="its program, in an environment with pycsp3")
    parser.add_argument("--timeout", type=float, default=5)
    options = parser.parse_args()
    instances = sorted(options.folder.absolute().glob("*.xml.lzma"))
    rival = options.cpbenchy and options.cpbenchy.absolute()
    with scratch():
        if rival:
            beside_cpbenchy(instances, options.timeout, rival)
        else:
            beside_cpmpy(instances, options.timeout)
