"""Six families of CP-SAT models, as their users would write them, for benchmarks/tune.py.

They are the usual uses of CP-SAT: two kinds of scheduling, routing, rostering, packing and
location. Each function makes one model from a seed. The sizes are those at which the defaults, with
one worker, take about 0.1 to 1 s.
"""

import math
from collections.abc import Callable
from itertools import pairwise, permutations
from random import Random
from typing import Any

from ortools.sat.python import cp_model


def job_shop(rng: Random, jobs: int = 10, machines: int = 8) -> Any:
    """Each job visits every machine, in an order of its own. The last should end early."""
    model = cp_model.CpModel()
    lengths = [[rng.randint(1, 99) for _ in range(machines)] for _ in range(jobs)]
    horizon = sum(map(sum, lengths))
    makespan = model.new_int_var(0, horizon, "makespan")
    on_machine: list[list[Any]] = [[] for _ in range(machines)]
    for job in range(jobs):
        ready = 0
        for machine in rng.sample(range(machines), machines):
            start, length = model.new_int_var(0, horizon, ""), lengths[job][machine]
            on_machine[machine].append(model.new_fixed_size_interval_var(start, length, ""))
            model.add(start >= ready)
            ready = start + length
        model.add(makespan >= ready)
    for intervals in on_machine:
        model.add_no_overlap(intervals)
    model.minimize(makespan)
    return model


def flexible_shop(rng: Random, jobs: int = 7, steps: int = 5, machines: int = 5) -> Any:
    """A job shop in which each step can be done on either of two machines, at different speeds."""
    model = cp_model.CpModel()
    horizon = 20 * jobs * steps
    makespan = model.new_int_var(0, horizon, "makespan")
    on_machine: list[list[Any]] = [[] for _ in range(machines)]
    for _ in range(jobs):
        ready = 0
        for _ in range(steps):
            start, end = model.new_int_var(0, horizon, ""), model.new_int_var(0, horizon, "")
            choices = []
            for machine in rng.sample(range(machines), 2):
                chosen, length = model.new_bool_var(""), rng.randint(1, 20)
                interval = model.new_optional_interval_var(start, length, end, chosen, "")
                on_machine[machine].append(interval)
                choices.append(chosen)
            model.add_exactly_one(choices)
            model.add(start >= ready)
            ready = end
        model.add(makespan >= ready)
    for intervals in on_machine:
        model.add_no_overlap(intervals)
    model.minimize(makespan)
    return model


def salesman(rng: Random, towns: int = 20) -> Any:
    """The shortest round trip through points in a square."""
    model = cp_model.CpModel()
    places = [(rng.random(), rng.random()) for _ in range(towns)]
    arcs = [(a, b, model.new_bool_var("")) for a, b in permutations(range(towns), 2)]
    model.add_circuit(arcs)
    model.minimize(sum(round(1000 * math.dist(places[a], places[b])) * arc for a, b, arc in arcs))
    return model


def roster(rng: Random, nurses: int = 12, days: int = 28) -> Any:
    """Early, late and night shifts are covered fairly, with as many wishes granted as can be."""
    model = cp_model.CpModel()
    cover = (3, 2, 1)
    works = [[[model.new_bool_var("") for _ in cover] for _ in range(days)] for _ in range(nurses)]
    for day in range(days):
        for shift, needed in enumerate(cover):
            model.add(sum(nurse[day][shift] for nurse in works) == needed)
    fair = sum(cover) * days // nurses
    for nurse in works:
        for shifts in nurse:
            model.add_at_most_one(shifts)
        model.add_linear_constraint(sum(map(sum, nurse)), fair, fair + 1)
        for today, tomorrow in pairwise(nurse):
            for late, early in ((1, 0), (2, 0), (2, 1)):
                model.add_implication(today[late], ~tomorrow[early])
        for first in range(days - 4):
            model.add(sum(map(sum, nurse[first : first + 5])) <= 4)
    every_shift = [shift for nurse in works for shifts in nurse for shift in shifts]
    model.maximize(sum(rng.choice((0, 0, 1, 2, 3)) * shift for shift in every_shift))
    return model


def knapsack(rng: Random, items: int = 50, dimensions: int = 5) -> Any:
    """The most value within several capacities. Heavier items tend to be worth more."""
    model = cp_model.CpModel()
    taken = [model.new_bool_var("") for _ in range(items)]
    weights = [[rng.randint(1, 100) for _ in range(items)] for _ in range(dimensions)]
    for row in weights:
        model.add(cp_model.LinearExpr.weighted_sum(taken, row) <= sum(row) // 2)
    values = [sum(each) // dimensions + rng.randint(1, 50) for each in zip(*weights, strict=True)]
    model.maximize(cp_model.LinearExpr.weighted_sum(taken, values))
    return model


def facilities(rng: Random, sites: int = 10, customers: int = 30) -> Any:
    """Open some warehouses of limited capacity, and serve each customer from one, at least cost."""
    model = cp_model.CpModel()
    places = [(rng.random(), rng.random()) for _ in range(sites)]
    is_open = [model.new_bool_var("") for _ in range(sites)]
    costs = [rng.randint(200, 400) * each for each in is_open]
    demands = [rng.randint(5, 35) for _ in range(customers)]
    serves = [[model.new_bool_var("") for _ in range(sites)] for _ in range(customers)]
    for sources in serves:
        home = rng.random(), rng.random()
        model.add_exactly_one(sources)
        for site, source in enumerate(sources):
            model.add_implication(source, is_open[site])
            costs.append(round(200 * math.dist(home, places[site])) * source)
    for site in range(sites):
        load = cp_model.LinearExpr.weighted_sum([sources[site] for sources in serves], demands)
        model.add(load <= 3 * sum(demands) // sites * is_open[site])
    model.minimize(sum(costs))
    return model


FAMILIES: dict[str, Callable[[Random], Any]] = {
    each.__name__: each
    for each in (job_shop, flexible_shop, salesman, roster, knapsack, facilities)
}


def models(family: str, count: int, first: int = 0) -> list[Any]:
    """The models of a family with the seeds from `first` on."""
    return [FAMILIES[family](Random(f"{family} {seed}")) for seed in range(first, first + count)]
