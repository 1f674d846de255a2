"""A job shop with release dates, deadlines, a limit on waiting, and a break on each machine."""

from random import Random

from ortools.sat.python import cp_model

JOBS, MACHINES, HORIZON = 26, 14, 3000
chance = Random(1)
ROUTE = [chance.sample(range(MACHINES), MACHINES) for _ in range(JOBS)]
TIME = [[chance.randint(2, 15) for _ in range(MACHINES)] for _ in range(JOBS)]
RELEASE = [chance.randint(5, 60) for _ in range(JOBS)]
DEADLINE = [chance.randint(2000, 2800) for _ in range(JOBS)]
MAX_WAIT, TRANSPORT = 400, 2
ORDERED = [(0, 1), (4, 7), (10, 3), (20, 21)]

model = cp_model.CpModel()
start = {}
on_machine: list[list[cp_model.IntervalVar]] = [[] for _ in range(MACHINES)]
for j in range(JOBS):
    for k in range(MACHINES):
        start[j, k] = model.new_int_var(0, HORIZON, f"start_{j}_{k}")
        task = model.new_fixed_size_interval_var(start[j, k], TIME[j][k], "task")
        on_machine[ROUTE[j][k]].append(task)
end = {key: begins + TIME[key[0]][key[1]] for key, begins in start.items()}
last = MACHINES - 1

for machine in range(MACHINES):
    pause = model.new_fixed_size_interval_var(500 + 20 * machine, 30, "pause")
    model.add_no_overlap([*on_machine[machine], pause])

for job in range(JOBS):
    for step in range(MACHINES - 1):
        model.add(start[job, step + 1] >= end[job, step] + TRANSPORT)
    for k in range(1, MACHINES):
        model.add(start[job, k] - end[job, k - 1] <= MAX_WAIT)
    model.add(start[job, 0] >= RELEASE[job])
    model.add(end[job, last] <= DEADLINE[job])

for before, after in ORDERED:
    model.add(end[before, last] <= start[after, 0])

makespan = model.new_int_var(0, HORIZON, "makespan")
model.add_max_equality(makespan, [end[j, last] for j in range(JOBS)])
model.minimize(makespan)

cp_model.CpSolver().solve(model)
