"""All that a run costs beside the solve, for a roster of 200 people and one of 2,000."""

import argparse
import subprocess
import sys
import time

import pandas as pd
from common import HERE, scratch, watched

SCRIPT = HERE / "roster.py"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--timeout", type=float, default=30)
    parser.add_argument("--solver", default="cpsat")
    asked = parser.parse_args()
    with scratch():
        for people in asked.people:
            start = time.perf_counter()
            said = subprocess.check_output([sys.executable, SCRIPT, str(people), "unsolved"])
            script_s, build_s = time.perf_counter() - start, float(said)
            whole_s, samples = watched(
                "run", "--model", f"{SCRIPT} {people}", "--solver", asked.solver,
                "--timeout", asked.timeout, "--memory", 16_000, "--out", people,
            )  # fmt: skip
            row = pd.read_csv(f"{people}/results.csv").iloc[0]
            rest_s = whole_s - row["wall_s"]
            print(
                f"{people:,} people: built in {build_s:.1f} s ({script_s:.1f} s with imports); "
                f"{row['status']} in {row['wall_s']:.1f} s; all else {rest_s:.1f} s, "
                f"against {2 * build_s + 5:.1f} s; peak {max(mb for _, mb in samples):,.0f} MB, "
                f"of which the solver {row['peak_mb']:,.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
