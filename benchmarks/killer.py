"""`cpsat` on the 9x9 killers of a file, beside CP-SAT models written by hand for them.

How long a search takes is much a matter of luck, so each puzzle is solved in several symmetric
forms. `longest` is how far the hand-written model takes the rule of 45; the best setting counts.
"""

import argparse
import statistics
from pathlib import Path

from common import HERE, scratch

import compare
from compare.text import duration

BY_HAND = {
    f"by hand, longest={n}": f"{HERE}/killer_by_hand.py:ByHand:longest={n}" for n in (0, 4, 6)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="such as tarek's 42 hard killers")
    parser.add_argument("--shuffle", type=int, default=4, help="forms of each puzzle")
    options = parser.parse_args()
    file, solvers = options.file.absolute(), {"cpsat": "cpsat", **BY_HAND}
    with scratch():
        rows = compare.run([], file, solvers, shuffle=options.shuffle, timeout=60, jobs=1).results
    assert set(rows["status"]) == {"solved"}, rows["status"].value_counts()
    print(f"{rows['index'].nunique()} puzzles in {options.shuffle} forms each")
    times = {solver: rows[rows["solver"] == solver] for solver in solvers}
    for solver, own in times.items():
        print(f"  {solver}: mean {duration(own['wall_s'].mean())}, of which", end=" ")
        print(f"{duration(own['build_s'].mean())} is stating the model")
    for name, average in (("mean", statistics.mean), ("geometric mean", statistics.geometric_mean)):
        ours, *others = (average(own["wall_s"]) for own in times.values())
        print(
            f"{name}: cpsat {duration(ours)}, the best by hand {duration(min(others))}:"
            f" {ours / min(others):.2f} times as long"
        )
