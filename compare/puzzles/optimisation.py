"""The set `optimisation`: textbook problems with an objective. Where a problem needs random data,
its size is the seed.

`python -m compare.puzzles.optimisation` writes the set's file again.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from math import dist
from random import Random

from compare.puzzles.classics import Families, all_different, family_lines
from compare.puzzles.sets import DATA
from solvers import Model


def listed(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def knapsack(n: int) -> Model:
    """Choose from n items to get the most value into a bag that holds half their total weight."""
    rng = Random(n)
    weights = [rng.randint(10, 60) for _ in range(n)]
    values = [weight + rng.randint(1, 20) for weight in weights]
    taken = [f"take{item}" for item in range(n)]
    weight, value = (
        " + ".join(f"{number} * {name}" for number, name in zip(numbers, taken, strict=True))
        for numbers in (weights, values)
    )
    fits = f"{weight} <= {sum(weights) // 2}"
    return Model(dict.fromkeys(taken, range(2)), [fits], maximize=value)


def job_shop_of(jobs: list[list[tuple[int, int]]]) -> Model:
    """A job shop that minimises the makespan. Each job is a list of steps, and each step is a
    machine and a duration.
    """
    horizon = sum(length for job in jobs for _, length in job)
    starts, order, ends = {}, [], []
    machines: dict[int, dict[str, int]] = {}
    for number, job in enumerate(jobs):
        steps = [(f"job{number}_step{step}", length) for step, (_, length) in enumerate(job)]
        for (name, length), (machine, _) in zip(steps, job, strict=True):
            starts[name] = range(horizon - length + 1)
            machines.setdefault(machine, {})[name] = length
        order += [f"{a} + {length} <= {b}" for (a, length), (b, _) in pairwise(steps)]
        ends.append("{} + {}".format(*steps[-1]))
    shared = [f"no_overlap({listed(on)}, {listed(on.values())})" for on in machines.values()]
    return Model(starts, [*order, *shared], minimize=f"max({listed(ends)})")


def job_shop(n: int) -> Model:
    """A random job shop with n jobs, each of which needs each of n machines once."""
    rng = Random(n)
    return job_shop_of(
        [[(m, rng.randint(1, 5)) for m in rng.sample(range(n), n)] for _ in range(n)]
    )


def salesman(n: int) -> Model:
    """The shortest round trip through n towns. next3 is the town after town 3."""
    rng = Random(n)
    towns = [(rng.randrange(100), rng.randrange(100)) for _ in range(n)]
    successors = [f"next{town}" for town in range(n)]
    legs = [
        f"{listed(round(dist(town, other)) for other in towns)}[{successor}]"
        for town, successor in zip(towns, successors, strict=True)
    ]
    tour = f"circuit({listed(successors)})"
    return Model(dict.fromkeys(successors, range(n)), [tour], minimize=" + ".join(legs))


def golomb(n: int) -> Model:
    """The shortest ruler with n marks, no two pairs of which are equally far apart."""
    marks = [f"mark{number}" for number in range(n)]
    constraints = [
        *(f"{a} < {b}" for a, b in pairwise(marks)),
        all_different(f"{b} - {a}" for a, b in combinations(marks, 2)),
        f"{marks[1]} < {marks[-1]} - {marks[-2]}",  # This rules out a ruler's mirror image.
    ]
    places = {mark: range(n * n if number else 1) for number, mark in enumerate(marks)}
    return Model(places, constraints, minimize=marks[-1])


def bin_packing(n: int) -> Model:
    """Pack n items into the fewest bins of size 20.

    The bins are interchangeable, so item i is allowed only the bins 0 to i.
    """
    rng = Random(n)
    sizes = sorted((rng.randint(4, 13) for _ in range(n)), reverse=True)
    bins = {f"bin{item}": range(item + 1) for item in range(n)}
    loads = {f"load{number}": range(21) for number in range(n)}
    packed = f"bin_packing({listed(bins)}, {sizes}, {listed(loads)})"
    return Model(bins | loads, [packed], minimize=f"max({listed(bins)}) + 1")


def fewest_colours(n: int) -> Model:
    """Colour the Mycielski graph of order n with the fewest colours. It has no triangle, and yet
    needs n colours.
    """
    nodes, edges = 2, [(0, 1)]
    # Each step gives every node a twin with the same neighbours, and joins one new node to all the
    # twins.
    for _ in range(n - 2):
        twins = [(a, nodes + b) for edge in edges for a, b in (edge, edge[::-1])]
        edges += twins + [(nodes + node, 2 * nodes) for node in range(nodes)]
        nodes = 2 * nodes + 1
    colours = {f"node{node}": range(min(node, n + 1) + 1) for node in range(nodes)}
    differ = [f"node{a} != node{b}" for a, b in edges]
    return Model(colours, differ, minimize=f"n_values({listed(colours)})")


# The sizes are chosen so that only a few are too hard for the plain default solvers. A run of the
# set then takes about a minute.
FAMILIES: Families = {
    "knapsack": (knapsack, (6, 10, 14, 24)),
    "job-shop": (job_shop, (2, 3, 6)),
    "salesman": (salesman, (4, 6, 7, 12)),
    "golomb": (golomb, (4, 5, 8)),
    "bin-packing": (bin_packing, (3, 5, 7)),
    "fewest-colours": (fewest_colours, (2, 3, 4)),
}


def lines() -> Iterator[str]:
    return family_lines(FAMILIES)


if __name__ == "__main__":
    (DATA / "optimisation.jsonl").write_text("".join(lines()))
