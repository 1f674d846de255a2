"""A wrong answer: it demands a whole day off after a night."""

from ortools.sat.python import cp_model

NURSES, DAYS = range(5), range(7)
DAY, NIGHT = SHIFTS = range(2)

model = cp_model.CpModel()
x = {(n, d, s): model.new_bool_var(f"x[{n},{d},{s}]") for n in NURSES for d in DAYS for s in SHIFTS}
for d in DAYS:
    for s in SHIFTS:
        model.add_exactly_one(x[n, d, s] for n in NURSES)
for n in NURSES:
    for d in DAYS:
        model.add(x[n, d, DAY] + x[n, d, NIGHT] <= 1)
    for d in DAYS[:-1]:
        model.add_at_most_one(x[n, d, NIGHT], x[n, d + 1, DAY], x[n, d + 1, NIGHT])
    model.add(sum(x[n, d, s] for d in DAYS for s in SHIFTS) <= 3)

cp_model.CpSolver().solve(model)
