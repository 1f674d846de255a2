"""One van's shortest tour, with time windows, and parcels to pick up and deliver."""

from math import dist
from random import Random

from ortools.sat.python import cp_model

STOPS, SHIFT, SERVICE, CAPACITY = 24, 1500, 10, 12
chance = Random(4)
PLACE = [(chance.randint(0, 40), chance.randint(0, 40)) for _ in range(STOPS)]
TRAVEL = [[round(dist(a, b)) + 1 for b in PLACE] for a in PLACE]
OPENS = [0, *[chance.randint(60, 400) for _ in range(STOPS - 1)]]
CLOSES = [0, *[chance.randint(1000, 1400) for _ in range(STOPS - 1)]]
PARCELS = [(1, 2, 4), (3, 4, 5), (5, 6, 4), (7, 8, 6), (9, 10, 3)]
CLOSED_ROADS = [(11, 12), (13, 17), (20, 14), (15, 22)]
CHANGE = [0] * STOPS
for pickup, delivery, size in PARCELS:
    CHANGE[pickup], CHANGE[delivery] = size, -size

model = cp_model.CpModel()
roads = [(i, j) for i in range(STOPS) for j in range(STOPS) if i != j]
drives = {(i, j): model.new_bool_var(f"drives_{i}_{j}") for i, j in roads}
arrives = [model.new_int_var(0, SHIFT, f"arrives_{i}") for i in range(STOPS)]
aboard = [model.new_int_var(0, CAPACITY, "") for _ in range(STOPS)]

model.add_circuit([(i, j, drives[i, j]) for i, j in roads])
model.add(arrives[0] == 0)
model.add(aboard[0] == 0)

for (i, j), taken in drives.items():
    if j != 0:
        model.add(arrives[j] >= arrives[i] + SERVICE + TRAVEL[i][j]).only_enforce_if(taken)
        model.add(aboard[j] == aboard[i] + CHANGE[j]).only_enforce_if(taken)

for stop in range(1, STOPS):
    model.add(arrives[stop] >= OPENS[stop])
for customer in range(1, STOPS):
    model.add(arrives[customer] <= CLOSES[customer])

for pickup, delivery, _ in PARCELS:
    model.add(arrives[pickup] <= arrives[delivery])
    model.add(arrives[delivery] - arrives[pickup] <= 600)

for road in CLOSED_ROADS:
    model.add(drives[road] == 0)

model.minimize(sum(TRAVEL[i][j] * drives[i, j] for i, j in roads))
cp_model.CpSolver().solve(model)
