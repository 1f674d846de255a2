"""Variants with known answers: `cpsat` must get each, and no solver may be wrong on any.

Each FILE has its solutions in FILE.solutions, one a line. Tatham's IDs have just one each, and so
do the fresh ones that are made here if Debian's sgt-puzzles is installed.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

from common import scratch

import compare

FRESH = {
    "solo": ["2x3", "3x4", "3x3xdu", "7j", "7jx", "2x3k", "3x3k", "6jk"],
    "keen": ["3de", "6dx", "7dn", "5dem"],
    "unequal": ["5dt", "4de", "7dx", "4adt", "6adk"],
}
OTHERS = ["python-constraint", "elimination", "tuples", "dlx", "mrv", "sat", "smt"]


def fresh_ids(seed: int) -> str:
    ids = ""
    for game, kinds in FRESH.items():
        program = shutil.which(f"sgt-{game}") or shutil.which(f"/usr/games/sgt-{game}")
        for kind in kinds if program else ():
            command = [str(program), "--generate", "2", f"{kind}#{seed}"]
            ids += subprocess.check_output(command, text=True)
    return ids


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--seed", type=int, default=2, help="of the fresh IDs")
    parser.add_argument("--timeout", type=float, default=0.5, help="for all but cpsat")
    options = parser.parse_args()
    files = [file.absolute() for file in options.files]
    with scratch():
        if ids := fresh_ids(options.seed):
            Path("fresh").write_text(ids)
            files.append(Path("fresh"))
        rows = compare.run([], files, "cpsat", solutions=2, timeout=60).results
        others = compare.run([], files, OTHERS, timeout=options.timeout).results
    for file in files:
        own = rows[rows["set"] == file.name].sort_values("index")
        unique = ((own["solutions"] == 1) & (own["status"] == "solved")).sum()
        print(f"{file.name}: {len(own)} puzzles, {unique} proved unique")
        if file.name == "fresh":
            assert unique == len(own) == len(ids.split())
            continue
        recorded = Path(f"{file}.solutions").read_text().split()
        assert own["answer"].str.replace("/", "").tolist() == recorded, file
        assert unique == len(own) or not file.name.startswith(tuple(FRESH)), file
    print("cpsat got every recorded solution")
    print(others.groupby("solver")["status"].value_counts().unstack(fill_value=0))
    assert not {*rows["status"], *others["status"]} & {"wrong", "error"}
    print("no row is wrong or an error")
