"""Our XCSP3 against published answers, the format's own tools, and other readers. It needs Java.

FOLDER has xcsp3/ with instances and COUNTS.tsv, and xcsp3-cop/ with instances and OPTIMA.tsv.

counts    every count that `cpsat` finishes is the published one
defaults  `cpsat` answers as many as `cpsat:tuned=false`, also of rosters and packings
ace       ACE's time to count on the files that we write, against the originals
reading   the time to read the files, against another checkout (--release)
optima    proved optima are the published ones, and the official checker accepts our solutions
cpmpy     how many optima CP-SAT proves through CPMpy's own reader, to set beside `optima`
"""

import argparse
import importlib.util
import itertools
import lzma
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from statistics import geometric_mean
from typing import Any
from xml.etree import ElementTree

import pandas as pd
from common import HERE, scratch

import compare
from compare.readers import Reader
from solvers import Model
from solvers.interop.writers.xcsp3 import to_xcsp3

FINISHED = ["solved", "unsolvable"]
JOBS = 2
BATCH = 20  # files in one run, so that results come as it goes
GLOBALS = (
    "allDifferent|allEqual|lex|count|nValues|cardinality|minimum|maximum|element|channel|circuit"
    "|regular|noOverlap|cumulative|binPacking|extension"
)
READ = """
import sys, time, compare
load = compare.load_puzzles
start = time.perf_counter()
names = load([], sys.argv[1:], skip_bad=True)["id"]
print(time.perf_counter() - start, *names)
"""
THROUGH_CPMPY = """
import lzma, sys, time
file, seconds, sys.argv[1:] = sys.argv[1], float(sys.argv[2]), ["-nocompile"]
import cpmpy
from cpmpy.tools.io.xcsp3 import load_xcsp3
model = load_xcsp3(file, open=lambda path, *_, **__: lzma.open(path, "rt"))
start = time.perf_counter()  # as for us, reading is free, and stating the model is not
solver = cpmpy.SolverLookup.get("ortools", model)
solver.solve(time_limit=max(0.01, seconds - time.perf_counter() + start), num_search_workers=1)
print("outcome", solver.status().exitstatus.name, solver.objective_value(), flush=True)
"""


def java() -> list[str]:
    """The start of a command that runs a class of ACE's jar, which comes with pycsp3."""
    spec = importlib.util.find_spec("pycsp3")  # importing it would change built-in types
    assert spec and spec.origin, "pycsp3 is not installed"
    (jar,) = Path(spec.origin).parent.glob("solvers/ace/*.jar")
    return ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", str(jar)]


def published(table: Path) -> dict[str, tuple[Path, int]]:
    """Each instance's file and its known answer."""
    rows = pd.read_csv(table, sep="\t")[:: options.every]
    answers = rows["optimum" if "optimum" in rows else "solutions"]
    pairs = zip(rows["file"], answers, strict=True)
    return {file.removesuffix(".xml.lzma"): (table.with_name(file), n) for file, n in pairs}


def solved(known: dict[str, tuple[Path, int]], solvers: Any, **settings: Any) -> pd.DataFrame:
    files, parts = [file for file, _ in known.values()], []
    for start in range(0, len(files), BATCH):
        parts.append(run(files=files[start : start + BATCH], solvers=solvers, **settings))
    rows = pd.concat(parts)
    print(f"read {rows['id'].nunique()} of {len(known)} files")
    print(rows.groupby("solver")["status"].value_counts().unstack(fill_value=0))
    return rows.assign(known=[known[name][1] for name in rows["id"]])


def run(**settings: Any) -> pd.DataFrame:
    rows = compare.run(timeout=options.timeout, jobs=JOBS, **settings).results
    for solver, mine in rows.groupby("solver"):
        rest = mine[~mine["status"].isin(FINISHED)]
        said = "".join(f"; {name} {status}" for name, status in rest[["id", "status"]].values)
        print(f"  {solver} finishes {len(mine) - len(rest)} of {len(mine)}{said}", flush=True)
    for row in rows[rows["status"].isin(["wrong", "error", "unsupported"])].itertuples():
        print(f"  {row.solver} on {row.id}: {row.detail}")
    return rows


def none(what: str, names: Any) -> bool:
    print(f"{what}: {' '.join(names) or 'none'}", flush=True)
    return not len(names)


def counts() -> bool:
    rows = solved(published(COUNTS), "cpsat", solutions=1_000_000)
    finished = rows[rows["status"].isin(FINISHED)]
    differing = finished["id"][finished["solutions"] != finished["known"]]
    wrong = rows["id"][rows["status"] == "wrong"]
    return none("counts that differ from COUNTS.tsv", differing) & none("wrong rows", wrong)


def rosters_and_packings() -> Iterator[Model]:
    for nurses, days, needed, most in ((12, 10, 5, 4), (12, 10, 5, 5), (30, 28, 11, 10)):
        works = [[f"n{nurse}d{day}" for day in range(days)] for nurse in range(nurses)]
        rules = [f"{' + '.join(day)} == {needed}" for day in zip(*works, strict=True)]
        rules += [f"{' + '.join(nurse)} <= {most}" for nurse in works]
        variables = dict.fromkeys(itertools.chain(*works), "0..1")
        yield Model(variables, rules, f"roster-{nurses}-{days}-{needed}-{most}")
    for items, spare in itertools.product((20, 40), (-1, 0)):
        sizes = Random(items).choices(range(10, 50), k=items)
        bins = -(-sum(sizes) // 100) + spare  # as few as the sizes allow, or one too few
        loads, places = [f"load{n}" for n in range(bins)], [f"bin{n}" for n in range(items)]
        variables = dict.fromkeys(places, f"0..{bins - 1}") | dict.fromkeys(loads, "0..100")
        rule = f"bin_packing([{', '.join(places)}], {sizes}, [{', '.join(loads)}])"
        yield Model(variables, [rule], f"packing-{items}-in-{bins}")


def defaults() -> bool:
    solvers = ["cpsat", "cpsat:tuned=false"]
    files = solved(published(COUNTS), solvers)
    rows = pd.concat([files, run(puzzles=list(rosters_and_packings()), solvers=solvers)])
    answered = rows["status"].isin(FINISHED).groupby(rows["solver"]).sum()
    print(f"of {rows['id'].nunique()} problems, answered: {answered.to_dict()}")
    return bool(answered[solvers[0]] >= answered[solvers[1]])


def ace_counts(file: Path) -> tuple[float, str]:
    """The CPU time of the whole program, and its count, or why it has none."""
    words = [*java(), "main.Head", str(file), "-s=all", f"-t={options.timeout * 1000:.0f}", "-v=0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as program:
        assert program.stdout
        said, usage = program.stdout.read(), os.wait4(program.pid, 0)[2]
    found = re.search(r"FOUND SOLUTIONS\S*\s+([\d,]+)", said)
    count = found[1].replace(",", "") if found else "0"
    failure = "timeout" if "d INCOMPLETE" in said else "error"
    return usage.ru_utime + usage.ru_stime, count if "d COMPLETE" in said else failure


def ace() -> bool:
    ratios, both_finish, lost, differing = [], [], [], []
    sides = Path("original.xml"), Path("ours.xml")
    for name, (file, known) in published(COUNTS).items():
        (entry,) = Reader(print).read(file)
        texts = lzma.decompress(file.read_bytes()).decode(), to_xcsp3(entry.puzzle)
        for side, text in zip(sides, texts, strict=True):
            side.write_text(text)
        before, after = (set(re.findall(f"<({GLOBALS})[ >]", text)) for text in texts)
        lost += [f"{name}:{tag}" for tag in before - after]
        with ThreadPoolExecutor(JOBS) as pool:
            (their_s, theirs), (our_s, ours) = pool.map(ace_counts, sides)
        ratios.append(our_s / their_s)
        both_finish += ratios[-1:] * (ours.isdigit() and theirs.isdigit())
        differing += [name] * (ours not in (str(known), "timeout"))
        print(f"  {name}: {our_s:.2f} s ({ours}) against {their_s:.2f} s ({theirs})", flush=True)
    for label, some in (("in all", ratios), ("that both finish", both_finish)):
        mean = f"{geometric_mean(some):.2f} times as long in the geometric mean"
        print(f"on the {len(some)} files {label}, ours take {mean}, and at worst {max(some):.2f}")
    return none("globals lost", lost) & none("wrong counts or errors", differing)


def reading() -> bool:
    def timed(checkout: Path, names: Any) -> tuple[float, list[str]]:
        words = [sys.executable, "-c", READ, *(str(known[name][0]) for name in names)]
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        said = subprocess.check_output(words, env=environment, text=True, stderr=subprocess.DEVNULL)
        return float(said.split()[0]), said.split()[1:]

    known, ratios = published(COUNTS), []
    _, both = timed(options.release, known)
    for _ in range(3):
        (old, _), (new, read) = (timed(tree, both) for tree in (options.release, HERE.parent))
        assert read == both
        ratios.append(new / old)
        print(
            f"  the {len(both)} files that both read: {new:.2f} s against {old:.2f} s", flush=True
        )
    print(f"reading takes {geometric_mean(ratios):.2f} times as long as in the release")
    return True


def accepted(file: Path, answer: str, cost: int) -> bool:
    """Whether the checker takes our answer, under the file's own names, and finds the same cost."""
    plain, theirs = Path(file.stem), {}
    plain.write_bytes(lzma.decompress(file.read_bytes()))
    ours = dict(pair.split("=") for pair in answer.split())
    for declared in ElementTree.parse(plain).findall("variables/*"):
        sizes = map(int, re.findall(r"\d+", declared.get("size", "")))
        for indexes in itertools.product(*map(range, sizes)):
            name = "_".join([declared.attrib["id"], *map(str, indexes)])
            if value := ours.pop(name, None) or ours.pop(f"{name}_", None):
                theirs[declared.attrib["id"] + "".join(f"[{i}]" for i in indexes)] = value
    parts = f"<list>{' '.join(theirs)}</list><values>{' '.join(theirs.values())}</values>"
    words = [*java(), "org.xcsp.parser.callbacks.SolutionChecker", str(plain)]
    solution = f"<instantiation>{parts}</instantiation>"
    said = subprocess.run(words, input=solution, capture_output=True, text=True).stdout
    # It exits with 0 whatever it finds, so its words decide.
    return not ours and re.findall(r"OK\s+(-?\d+)", said) == [str(cost)] and "INVALID" not in said


def optima() -> bool:
    known = published(OPTIMA)
    rows = solved(known, {"cpsat": "cpsat", "ace": f"xcsp3:{' '.join(java())} main.Head {{file}}"})
    senses = pd.read_csv(OPTIMA, sep="\t", index_col="file")["sense"]
    found = rows[rows["status"].isin(["solved", "feasible"])]
    signs = [1 if senses[known[name][0].name] == "min" else -1 for name in found["id"]]
    found = found.assign(excess=(found["objective"] - found["known"]) * signs)
    differing = found["id"][(found["status"] == "solved") & (found["excess"] != 0)]
    best = found.sort_values(["excess", "solver"], ascending=[True, False]).drop_duplicates("id")
    with ThreadPoolExecutor(JOBS) as pool:
        files = [known[name][0] for name in best["id"]]
        verdicts = list(pool.map(accepted, files, best["answer"], best["objective"]))
    print(
        f"the checker accepts {sum(verdicts)} of our {len(best)} best solutions, with their costs"
    )
    return (
        none("solutions that it refuses", best["id"][[not good for good in verdicts]])
        & none("proved optima that differ from OPTIMA.tsv", differing)
        & none("values better than it", found["id"][found["excess"] < 0])
        & none("wrong rows", rows["id"][rows["status"].isin(["wrong", "unsolvable"])])
    )


def cpmpy() -> bool:
    def outcome(name: str) -> str:
        words = [sys.executable, "-c", THROUGH_CPMPY, str(known[name][0]), str(options.timeout)]
        try:
            done = subprocess.run(
                words, capture_output=True, text=True, timeout=options.timeout + 60
            )
        except subprocess.TimeoutExpired:
            return "still reading or stating it"
        said = re.search(r"outcome (.*)", done.stdout)
        return said[1] if said else f"fails: {(done.stderr or done.stdout).strip()[-80:]!r}"

    known, proved = published(OPTIMA), 0
    with ThreadPoolExecutor(JOBS) as pool:
        for name, said in zip(known, pool.map(outcome, known), strict=True):
            proved += (is_proved := said == f"OPTIMAL {known[name][1]}")
            if not is_proved:
                print(f"  {name}: {said}, where the optimum is {known[name][1]}", flush=True)
    print(f"through CPMpy's reader, CP-SAT proves {proved} of {len(known)}")
    return True


if __name__ == "__main__":
    parts = {part.__name__: part for part in (counts, defaults, ace, reading, optima, cpmpy)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("--part", choices=parts, action="append", help="by default, all")
    parser.add_argument("--release", type=lambda text: Path(text).absolute(), metavar="CHECKOUT")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth file")
    options = parser.parse_args()
    COUNTS, OPTIMA = options.folder / "xcsp3/COUNTS.tsv", options.folder / "xcsp3-cop/OPTIMA.tsv"
    chosen = options.part or [name for name in parts if name != "reading" or options.release]
    if "reading" in chosen and not options.release:
        parser.error("reading needs --release")
    with scratch():
        agreed = []
        for name in chosen:
            print(f"\n{name}, with a limit of {options.timeout:g} s", flush=True)
            agreed.append(parts[name]())
    sys.exit(not all(agreed))
