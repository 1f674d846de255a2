"""A right answer, with an auxiliary variable for each day's work."""

from ortools.sat.python import cp_model

NURSES, DAYS = range(5), range(7)
DAY, NIGHT = SHIFTS = range(2)

model = cp_model.CpModel()
x = {(n, d, s): model.new_bool_var(f"x[{n},{d},{s}]") for n in NURSES for d in DAYS for s in SHIFTS}
for d in DAYS:
    for s in SHIFTS:
        model.add_exactly_one(x[n, d, s] for n in NURSES)
for n in NURSES:
    works = [model.new_bool_var(f"works[{n},{d}]") for d in DAYS]
    for d in DAYS:
        model.add(works[d] == x[n, d, DAY] + x[n, d, NIGHT])
    for d in DAYS[:-1]:
        model.add_implication(x[n, d, NIGHT], ~x[n, d + 1, DAY])
    model.add(sum(works) <= 3)

cp_model.CpSolver().solve(model)
