"""`mac` beside Gecode, NuCS, python-constraint and CP-SAT. Each part prints as it goes."""

import argparse
import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import pandas as pd
from common import HERE, scratch

import compare
from compare.puzzles.classics import all_different, langford, magic_square, queens
from solvers import Model
from solvers.mac import Mac
from solvers.passes.sums import difference, linear_form
from solvers.problems.expression import Node

EVERY = 1_000_000  # solutions: more than any of these problems has
Flat = dict[str, Any]
Timed = tuple[int, float]  # the count or the optimum, and seconds


def golomb(n: int) -> Model:
    """The shortest ruler with n marks, no two pairs of which are equally far apart."""
    marks = {f"m{i}": range(n * n + 1 if i else 1) for i in range(n)}
    gaps = {f"d{i}_{j}": f"m{j} - m{i}" for i, j in combinations(range(n), 2)}
    rules = [f"{a} < {b}" for a, b in pairwise(marks)] + [f"{a} == {b}" for a, b in gaps.items()]
    rules += [all_different(gaps), f"d0_1 < d{n - 2}_{n - 1}"]
    return Model(marks | dict.fromkeys(gaps, range(1, n * n + 1)), rules, minimize=f"m{n - 1}")


def costas(n: int) -> Model:
    """A permutation in which the differences at each distance all differ."""
    xs = [f"x{i}" for i in range(n)]
    rows = [{f"d{k}_{i}": f"x{i + k} - x{i}" for i in range(n - k)} for k in range(1, n - 1)]
    gaps = {name: gap for row in rows for name, gap in row.items()}
    rules = [*map(all_different, [xs, *rows]), *(f"{a} == {b}" for a, b in gaps.items())]
    return Model(dict.fromkeys(xs, range(n)) | dict.fromkeys(gaps, range(1 - n, n)), rules)


# Each with its size, and a small one for warming up.
CLASSICS: list[tuple[Callable[[int], Model], int, int]] = [
    (queens, 12, 6),
    (golomb, 10, 5),
    (magic_square, 4, 3),
    (langford, 11, 3),
    (costas, 10, 5),
]


def flatten(model: Model) -> Flat:
    """A model of sums and all-different, constraint for constraint, for the peers."""
    places: dict[Any, int] = {name: place for place, name in enumerate(model.variables)}
    flat: Flat = {"distinct": [], "linear": []}
    flat["domains"] = [(values[0], values[-1]) for values in model.variables.values()]
    flat["minimize"] = places[model.objective.tree] if model.objective else None
    for tree in model.trees:
        assert isinstance(tree, Node)
        if tree.op == "all_different":
            forms = [linear_form((1, term)) for term in tree.args]
            xs = [places[name] for (name,), _ in forms]
            flat["distinct"].append((xs, [offset for _, offset in forms]))
        else:
            terms, constant = difference(tree)
            names = sorted(terms, key=lambda name: -terms[name])
            op, total = {"==": ("==", -constant), "<": ("<=", -constant - 1)}[tree.op]
            flat["linear"].append(
                (op, [places[x] for x in names], [terms[x] for x in names], total)
            )
    return flat


def flatzinc(flat: Flat, level: str) -> Iterator[str]:
    def listed(xs: Any) -> str:
        return f"[{', '.join(f'x{x}' for x in xs)}]"

    for x, (low, high) in enumerate(flat["domains"]):
        yield f"var {low}..{high}: x{x}{' :: output_var' * (x == flat['minimize'])};"
    for xs, offsets in flat["distinct"]:
        call = f"offset({offsets}, {listed(xs)})" if any(offsets) else f"int({listed(xs)})"
        yield f"constraint all_different_{call} :: {level};"
    for op, xs, weights, total in flat["linear"]:
        name = "int_lin_eq" if op == "==" else "int_lin_le"
        yield f"constraint {name}({weights}, {listed(xs)}, {total});"
    search = (
        f"int_search({listed(range(len(flat['domains'])))}, input_order, indomain_min, complete)"
    )
    goal = "satisfy" if flat["minimize"] is None else f"minimize x{flat['minimize']}"
    yield f"solve :: {search} {goal};"


def with_gecode(flat: Flat, level: str) -> Timed:
    """Its own figure for the search. That is wall time, so its whole CPU time counts if less."""
    Path("model.fzn").write_text("\n".join(flatzinc(flat, level)))
    before = sum(os.times()[2:4])
    subprocess.run(["fzn-gecode", "-a", "-s", "-o", "out.txt", "model.fzn"], check=True)
    cpu = sum(os.times()[2:4]) - before
    said = Path("out.txt").read_text()
    assert "==========" in said
    answer = re.findall(r"solutions=(\d+)" if flat["minimize"] is None else r"x\d+ = (\d+)", said)
    return int(answer[-1]), min(cpu, float(re.findall(r"solveTime=(\S+)", said)[0]))


def with_mac(model: Model) -> Timed:
    """Stating the model is included."""
    solver, found = Mac(order="static"), list[Any]()
    start = time.process_time()
    if model.objective:
        solver.optimise(
            model, lambda solution=None, bound=None, objective=None: found.append(solution)
        )
        answer = found[-1][flatten(model)["minimize"]]
    else:
        answer = len(solver.solve(model, EVERY).solutions)
    return answer, time.process_time() - start


def peers(options: argparse.Namespace) -> None:
    """The same models, variables in declared order, least value first. Gecode is given each of
    its three strengths of all-different, and judged by the quickest.
    """
    command = [options.nucs.absolute(), HERE / "mac_nucs.py"]
    pipe, ratios = subprocess.PIPE, []
    with scratch(), subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as nucs:

        def with_nucs(flat: Flat) -> Timed:
            assert nucs.stdin and nucs.stdout
            print(json.dumps(flat), file=nucs.stdin, flush=True)
            answer, seconds = json.loads(nucs.stdout.readline())
            return answer, seconds

        for make, size, small in CLASSICS:
            with_nucs(flatten(make(small)))
            with_mac(make(small))
            flat, rounds = flatten(model := make(size)), []
            for _ in range(options.repeat):
                gecode = {f"Gecode {x}": with_gecode(flat, x) for x in ("val", "bounds", "domain")}
                rounds.append({"mac": with_mac(model), "NuCS": with_nucs(flat), **gecode})
            (answer,) = {answer for one in rounds for answer, _ in one.values()}
            times = {name: median(one[name][1] for one in rounds) for name in rounds[0]}
            ours, theirs, *levels = times.values()
            ratios.append((ours / theirs, ours / min(levels)))
            each = ", ".join(f"{name} {seconds:.3f} s" for name, seconds in times.items())
            print(f"{make.__name__} {size} ({answer:,}): {each}", flush=True)
    for name, own in zip(("NuCS", "Gecode's best"), zip(*ratios, strict=True), strict=True):
        each = ", ".join(f"{ratio:.2f}" for ratio in own)
        print(f"mac's time over {name}: {geometric_mean(own):.2f} in the geometric mean ({each})")


def classics(options: argparse.Namespace) -> None:
    """Counting the set `classics`, beside python-constraint."""
    solvers = ["mac", "python-constraint"]
    with scratch():
        run = compare.run("classics", [], solvers, solutions=EVERY, timeout=options.timeout, jobs=2)
    rows = run.results
    assert run.correct
    done = rows[rows["status"].isin(["solved", "unsolvable"])]
    times = done.pivot(index="id", columns="solver", values="wall_s")
    slow = times[times["python-constraint"] > 0.1]
    ratios = slow["python-constraint"] / slow["mac"].fillna(options.timeout)
    print(", ".join(f"{name} {ratio:.0f}" for name, ratio in ratios.items()))
    print(f"on the {len(slow)} that python-constraint counts in over 0.1 s, mac is", end=" ")
    print(f"{geometric_mean(ratios):.0f} times as fast in the geometric mean")
    print(f"finished, of {rows['id'].nunique()}: {times.count().to_dict()}")


def public(options: argparse.Namespace) -> None:
    """A folder of XCSP3 files with COUNTS.tsv or OPTIMA.tsv, which has the right answers."""
    folder = options.folder.absolute()
    counting = (folder / "COUNTS.tsv").exists()
    record = pd.read_csv(folder / ("COUNTS.tsv" if counting else "OPTIMA.tsv"), sep="\t")
    known = record.set_index(record["file"].str.removesuffix(".xml.lzma"))
    files = [folder / name for name in record["file"]]
    for solver in options.solver or ["mac"]:
        with scratch():
            limits = {"solutions": EVERY if counting else 1, "timeout": options.timeout}
            rows = compare.run([], files, [solver], jobs=2, **limits).results.set_index("id")
        done = rows[rows["status"].isin(["solved", "unsolvable"])]
        answers = done["solutions" if counting else "objective"]
        differ = answers != known["solutions" if counting else "optimum"][done.index]
        print(f"{solver}: finished {len(done)} of {len(files)} within {options.timeout:g} s")
        print(f"  not equal to the record: {list(done.index[differ])}")
        print(f"  unconfirmed: {list(done.index[done['fault'] == 'unconfirmed'])}")
        print(f"  the others: {rows.drop(done.index)['status'].to_dict()}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    subparsers, parts = parser.add_subparsers(required=True), {}
    for part in (peers, classics, public):
        parts[part] = subparsers.add_parser(part.__name__, help=part.__doc__)
        parts[part].set_defaults(part=part)
    parts[peers].add_argument("nucs", type=Path, help="a Python that has NuCS 19")
    parts[peers].add_argument("--repeat", type=int, default=3)
    parts[classics].add_argument("--timeout", type=float, default=10)
    parts[public].add_argument("folder", type=Path)
    parts[public].add_argument("--solver", action="append", help="any spec; default: mac")
    parts[public].add_argument("--timeout", type=float, default=10)
    arguments = parser.parse_args()
    Mac()  # so that it is compiled before any part starts
    arguments.part(arguments)
