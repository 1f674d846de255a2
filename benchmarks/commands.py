"""Whole commands, beside another version of compare: python benchmarks/commands.py OTHER_PYTHON

Commands from the list below may follow, in quotes, to time only those. The two take turns.
Each figure is a median, and the ratio is the median of the turns' ratios.
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from common import scratch

from compare.text import duration

TURNS = {
    "--help": 21,
    "solve --set 17hint --index 1": 9,
    "run --set graded --sample 2": 15,
    "run --set graded --sample 2 --solver dlx": 15,
    "run --set 17hint --all --solver cpsat --solver dlx --solver tuples": 5,
    "run --set 17hint-all --all --solver bitboard": 7,
    "run --set 17hint": 3,
}


def seconds(python: str, command: str) -> float:
    start = time.perf_counter()
    subprocess.run([python, "-m", "compare", *command.split()], check=True, capture_output=True)
    return time.perf_counter() - start


def measure(pythons: list[str], command: str) -> None:
    times: dict[str, list[float]] = {python: [] for python in pythons}
    for turn in range(TURNS[command]):
        order = reversed(pythons) if turn % 2 else pythons  # Neither always goes first.
        for python in order:
            times[python].append(seconds(python, command))
    there, here = times.values()
    ratios = [now / before for before, now in zip(there, here, strict=True)]
    print(
        f"compare {command}: {duration(median(there))} there, {duration(median(here))} here; "
        f"{median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )


if __name__ == "__main__":
    both = [str(Path(sys.argv[1]).absolute()), sys.executable]
    with scratch():
        for each in both:  # so that all is compiled
            seconds(each, "run --set graded --sample 1 --solver all")
        for words in sys.argv[2:] or TURNS:
            measure(both, words)
