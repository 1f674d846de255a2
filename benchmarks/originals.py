"""CP-SAT by itself beside `cpsat` on the same models: the branches, and the time.

    python benchmarks/originals.py FILE.pb|SCRIPT.py ...

A script is run by itself too, with one worker and no limits of its own, up to its first solve. No
code of compare is in that process. Both sides get each of four settings, by turns.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from common import HERE, scratch

import compare

SETTINGS = ("", "cp_model_probing_level=0", "linearization_level=0", "cp_model_presolve=false")
LONG_S = 1.0  # shorter solves are left out of the ratio of times


class Solve(NamedTuple):
    finished: bool
    branches: int
    seconds: float


def by_itself(source: Path, setting: str, timeout: float) -> Solve:
    command = [sys.executable, HERE / "cp_sat_alone.py", source, setting, timeout]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    return Solve(*json.loads(done.stdout.splitlines()[-1]))


def through_compare(source: Path, setting: str, timeout: float) -> Solve:
    is_script = source.suffix == ".py"
    run = compare.run(
        models=[str(source)] if is_script else [],
        files=[] if is_script else [str(source)],
        solvers=f"cpsat:{setting}".removesuffix(":"),
        timeout=timeout,
        jobs=1,
    )
    row = run.results.iloc[0]
    finished = row["status"] in ("solved", "unsolvable")
    return Solve(finished, int(row["guesses"]) if finished else 0, row["wall_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--timeout", type=float, default=20)
    parser.add_argument("--rounds", type=int, default=1, help="for solves of over a second")
    parser.add_argument("--settings", type=int, default=len(SETTINGS), help="only the first N")
    asked = parser.parse_args()
    equal, different, unfinished, ratios = 0, 0, 0, []
    with scratch():
        for source in asked.sources:
            for setting in SETTINGS[: asked.settings]:
                arguments = source, setting, asked.timeout
                pairs = [(by_itself(*arguments), through_compare(*arguments))]
                alone, ours = pairs[0]
                line = f"{shlex.quote(source.name)} {setting or 'defaults'}:"
                if not (alone.finished and ours.finished):
                    unfinished += 1
                    print(line, f"finished alone: {alone.finished}, ours: {ours.finished}")
                    continue
                equal += alone.branches == ours.branches
                different += alone.branches != ours.branches
                line += f" {alone.branches:,} and {ours.branches:,} branches"
                if alone.seconds > LONG_S:
                    for _ in range(asked.rounds - 1):
                        pairs.append((by_itself(*arguments), through_compare(*arguments)))
                    ratios.append(median(b.seconds / a.seconds for a, b in pairs))
                    line += f", {alone.seconds:.2f} s alone, ratio {ratios[-1]:.3f}"
                print(line, flush=True)
    print(f"The same branches in {equal}, others in {different}; {unfinished} did not finish.")
    if ratios:
        spread = f"{min(ratios):.3f} to {max(ratios):.3f}"
        print(f"Our time over CP-SAT's, in {len(ratios)}: {geometric_mean(ratios):.3f} ({spread})")


if __name__ == "__main__":
    main()
