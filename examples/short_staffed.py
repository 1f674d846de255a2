"""A roster that has no solution, for `compare why`."""

from ortools.sat.python import cp_model

NURSES, DAYS = ["ann", "bo", "cy"], ["mon", "tue", "wed"]
model = cp_model.CpModel()
works = {(nurse, day): model.new_bool_var(f"{nurse}_{day}") for nurse in NURSES for day in DAYS}
for day in DAYS:
    model.add(sum(works[nurse, day] for nurse in NURSES) >= 2)
for nurse in NURSES:
    model.add(sum(works[nurse, day] for day in DAYS) <= 3)
for nurse, day in [("ann", "mon"), ("bo", "tue"), ("cy", "tue")]:
    model.add(works[nurse, day] == 0)
print(cp_model.CpSolver().solve(model))
