"""Our XCSP3 against the format's own tools: published counts, the official checker, and ACE.

FOLDER holds instances and COUNTS.tsv, with the columns `file` and `solutions`. Java is needed.
"""

import argparse
import importlib.util
import itertools
import lzma
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd
from common import scratch

import compare

PARTS = ("counts", "checker", "ace")
FINISHED = ("solved", "unsolvable")
LIMIT = 1_000_000

Limits = dict[str, Any]  # timeout and jobs


def java() -> list[str]:
    """The start of a command that runs a class of ACE's jar, which comes with pycsp3."""
    spec = importlib.util.find_spec("pycsp3")  # importing it would change built-in types
    assert spec and spec.origin, "pycsp3 is not installed"
    (jar,) = Path(spec.origin).parent.glob("solvers/ace/*.jar")
    return ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", str(jar)]


def instantiation(document: str, answer: str) -> str:
    """Our `answer` with the file's own names and symbols, undoing what docs/xcsp3.md describes."""
    ours = dict(pair.split("=") for pair in answer.split())
    symbols: list[str] = []
    theirs = {}
    for declared in ElementTree.fromstring(document).findall("variables/*"):
        symbolic = declared.get("type") == "symbolic"
        if symbolic:
            symbols = list(dict.fromkeys(symbols + " ".join(declared.itertext()).split()))
        sizes = map(int, re.findall(r"\d+", declared.get("size", "")))
        for indexes in itertools.product(*map(range, sizes)):
            name = "_".join([declared.attrib["id"], *map(str, indexes)])
            if value := ours.pop(name, None) or ours.pop(f"{name}_", None):
                cell = declared.attrib["id"] + "".join(f"[{index}]" for index in indexes)
                theirs[cell] = symbols[int(value)] if symbolic else value
    assert not ours, ours
    parts = f"<list>{' '.join(theirs)}</list><values>{' '.join(theirs.values())}</values>"
    return f"<instantiation>{parts}</instantiation>"


def accepted(file: Path, answer: str) -> bool:
    """The checker exits with 0 whatever it finds, so its words decide."""
    plain = Path(file.stem)
    plain.write_bytes(lzma.decompress(file.read_bytes()))
    said = subprocess.run(
        [*java(), "org.xcsp.parser.callbacks.SolutionChecker", plain],
        input=instantiation(plain.read_text(), answer),
        capture_output=True,
        text=True,
    ).stdout
    return "OK" in said.split() and "INVALID" not in said


def solve(folder: Path, solvers: list[str], **settings: Any) -> compare.Run:
    return compare.run([], sorted(folder.glob("*.xml.lzma")), solvers, skip_bad=True, **settings)


def by_id(run: compare.Run) -> pd.DataFrame:
    return run.results.merge(run.puzzles[["set", "index", "id"]]).set_index("id")


def counts(folder: Path, solvers: list[str], limits: Limits) -> bool:
    published = pd.read_csv(folder / "COUNTS.tsv", sep="\t")
    known = published.set_index(published["file"].str.removesuffix(".xml.lzma"))["solutions"]
    run = solve(folder, solvers, solutions=LIMIT, **limits)
    rows = by_id(run)
    print(f"read {rows.index.nunique()} of {len(known)} files")
    finished = rows[rows["status"].isin(FINISHED)]
    differing = finished[finished["solutions"] != finished.index.map(known.to_dict())]
    for solver, mine in rows.groupby("solver"):
        rest = mine[~mine["status"].isin(FINISHED)]
        print(f"{solver} finishes {len(mine) - len(rest)} counts within {limits['timeout']:g} s")
        for status, some in rest.groupby("status"):
            print(f"  {status}: {' '.join(some.index)}")
    unconfirmed = finished["detail"].fillna("").str.contains("unconfirmed")
    print(f"of all finished counts, {unconfirmed.sum()} are not confirmed by a second solver")
    slowest = finished.nlargest(8, "wall_s")["wall_s"]
    print("the slowest:", ", ".join(f"{name} {seconds:.1f} s" for name, seconds in slowest.items()))
    print(f"counts that differ from COUNTS.tsv: {' '.join(differing.index) or 'none'}")
    return differing.empty and not rows["status"].eq("wrong").any()


def checker(folder: Path, limits: Limits) -> bool:
    rows = by_id(solve(folder, ["cpsat"], **limits))
    answers = rows.loc[rows["status"] == "solved", "answer"]
    with ThreadPoolExecutor(limits["jobs"]) as pool:
        verdicts = pool.map(accepted, [folder / f"{n}.xml.lzma" for n in answers.index], answers)
    refused = [name for name, good in zip(answers.index, verdicts, strict=True) if not good]
    print(
        f"the checker accepts {len(answers) - len(refused)} of {len(answers)} solutions", *refused
    )
    return not refused


def ace(limits: Limits, most: int = 20_000) -> bool:
    command = f"xcsp3:{' '.join(java())} main.Head {{file}} -s={{limit}} -xe"
    solvers = {"ace": command, "cpsat": "cpsat"}
    rows = by_id(compare.run("classics", [], solvers, solutions=most, **limits))
    found = rows[rows["status"].isin(FINISHED)].pivot(columns="solver", values="solutions")
    both = found.dropna()
    differing = both.index[both["ace"] != both["cpsat"]]
    whole = (both["ace"] < most).sum()
    print(f"classics: of {rows.index.nunique()} problems, ACE and cpsat both count {whole} in full")
    print(
        f"and {len(both) - whole} up to {most:,}; they differ on: {' '.join(differing) or 'none'}"
    )
    return differing.empty and not rows["status"].isin(["wrong", "error"]).any()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("--part", choices=PARTS, action="append", help="by default, all")
    parser.add_argument("--solver", action="append", help="for the counts; by default, cpsat")
    parser.add_argument("--timeout", type=float, default=20)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    limits = {"timeout": options.timeout, "jobs": options.jobs}
    parts = {
        "counts": lambda: counts(options.folder, options.solver or ["cpsat"], limits),
        "checker": lambda: checker(options.folder, limits),
        "ace": lambda: ace(limits),
    }
    with scratch():
        agreed = [parts[name]() for name in options.part or PARTS]
    sys.exit(not all(agreed))
