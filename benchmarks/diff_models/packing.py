"""Packing items into as few containers as possible, by weight and by volume, with conflicts."""

from itertools import combinations
from random import Random

from ortools.sat.python import cp_model

ITEMS, BINS = 50, 20
MAX_WEIGHT, MAX_VOLUME, MAX_ITEMS = 100, 90, 5
chance = Random(2)
WEIGHT = [chance.randint(5, 40) for _ in range(ITEMS)]
VOLUME = [chance.randint(5, 35) for _ in range(ITEMS)]
CONFLICTS = chance.sample(list(combinations(range(10, ITEMS), 2)), 45)
TOGETHER = [(0, 1), (2, 3), (4, 5)]
FRAGILE = range(6, 14)
CHILLED, COOLED_BINS = [14, 15, 16, 17], 6

model = cp_model.CpModel()
put = [[model.new_bool_var(f"put_{i}_{b}") for b in range(BINS)] for i in range(ITEMS)]
used = [model.new_bool_var("used") for _ in range(BINS)]

for item in range(ITEMS):
    model.add_exactly_one(put[item])

for b in range(BINS):
    load = model.new_int_var(0, MAX_WEIGHT, "load")
    model.add(load == sum(WEIGHT[i] * put[i][b] for i in range(ITEMS)))
    model.add(sum(VOLUME[i] * put[i][b] for i in range(ITEMS)) <= MAX_VOLUME)
    model.add(sum(put[i][b] for i in range(ITEMS)) <= MAX_ITEMS)
    model.add(sum(put[i][b] for i in FRAGILE) <= 2)
    model.add_max_equality(used[b], [put[i][b] for i in range(ITEMS)])
    model.add(load >= 20).only_enforce_if(used[b])

for one, other in CONFLICTS:
    for container in range(BINS):
        model.add_bool_or(~put[one][container], ~put[other][container])

for one, partner in TOGETHER:
    for b in range(BINS):
        model.add(put[one][b] == put[partner][b])

for chilled in CHILLED:
    for warm in range(COOLED_BINS, BINS):
        model.add(put[chilled][warm] == 0)

for earlier in range(BINS - 1):
    model.add_implication(used[earlier + 1], used[earlier])

model.minimize(sum(used))
cp_model.CpSolver().solve(model)
