"""The MiniZinc Challenge models: are they read, and are their optima proved and right?

Takes the folder with OPTIMA.tsv (columns model, data, sense, optimum), and then any solvers.
MiniZinc checks each best solution against the original model.
"""

import csv
import re
import subprocess
import sys
from pathlib import Path

from common import scratch

import compare

SECONDS = 20


def is_accepted(files: list[Path], answer: str, objective: int) -> bool:
    """With our values as constraints, MiniZinc must find a solution, and the same objective."""
    pairs = [pair for pair in answer.split() if not re.match(r"h\d+=|X_INTRODUCED", pair)]
    Path("ours.mzn").write_text("".join(f"constraint {pair};\n" for pair in pairs))
    words = ["minizinc", "-G", "std", "--output-mode", "dzn", "--output-objective", "-t", "60000"]
    said = subprocess.run([*words, *map(str, files), "ours.mzn"], capture_output=True, text=True)
    return f"_objective = {objective};" in said.stdout


def main(folder: Path, solvers: list[str]) -> None:
    with (folder / "OPTIMA.tsv").open() as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    proved, faults = dict.fromkeys(solvers, 0), 0
    for number, case in enumerate(cases):
        model, *data = files = [folder / case[key] for key in ("model", "data") if case[key]]
        run = compare.run(
            files=model, data=data, solvers=solvers, timeout=SECONDS, jobs=1, out=str(number)
        )
        for row in run.results.to_dict("records"):
            verdict = "no solution"
            if row["answer"]:
                accepted = is_accepted(files, row["answer"], row["objective"])
                verdict = "accepted by MiniZinc" if accepted else "NOT ACCEPTED"
                faults += not accepted
            differs = row["status"] == "solved" and row["objective"] != int(case["optimum"])
            faults += differs or row["status"] in ("wrong", "error", "unsolvable")
            proved[row["solver"]] += row["status"] == "solved"
            print(
                f"{model.parent.name:28} {row['solver']:10} {row['status']:9} "
                f"{row['wall_s']:5.1f} s  {row['objective']} "
                f"(optimum {case['optimum']}), {verdict}",
                flush=True,
            )
    for solver, count in proved.items():
        print(f"{solver} proved {count} of {len(cases)} in {SECONDS} s each")
    print(f"{faults} wrong, failed or not accepted")


if __name__ == "__main__":
    FOLDER = Path(sys.argv[1]).resolve()
    with scratch():
        main(FOLDER, sys.argv[2:] or ["cpsat"])
