"""Does `compare history` find one step? python benchmarks/history.py [KIND...]

Of ten commits of a solver, the sixth adds 10% of work, and the ninth does not build.
"""

import subprocess
import sys
import time
from pathlib import Path

import burdened
from common import COMPARE, scratch
from versions import BUILD, KINDS, commit, extra_for


def measure(name: str) -> None:
    kind, folder = KINDS[name], Path(name)
    extra, commits = extra_for(kind, 0.1), []
    for number in range(1, 11):
        burdened.write(folder, extra if number >= 6 else 0)
        if number == 9:
            (folder / "mine.c").write_text("This is not C.")
        commits.append(commit(folder, f"Change {number}"))
    words = ["history", "--set", kind.set, "--solver", kind.spec.format("."), "--build", BUILD]
    words += ["--sample", str(kind.sample)]
    start = time.perf_counter()
    subprocess.run([*COMPARE, *words, "--revisions", f"{commits[0]}..HEAD"], cwd=folder)
    print(f"{name}: {time.perf_counter() - start:.0f} s\n", flush=True)


if __name__ == "__main__":
    with scratch():
        for kind_name in sys.argv[1:] or [name for name in KINDS if name != "slow"]:
            measure(kind_name)
