"""A roster for a ward: who works which shift on each day of four weeks."""

from ortools.sat.python import cp_model

NURSES, DAYS, SHIFTS = 18, 28, 3
EARLY, LATE, NIGHT = range(SHIFTS)
NEEDED = [3, 3, 2]
SENIORS = range(8)
LEAVE = [(1, 3), (4, 10), (9, 17), (12, 20), (15, 6), (17, 27)]
APART = [(8, 9), (10, 14), (11, 16)]

model = cp_model.CpModel()
x = {
    (n, d, s): model.new_bool_var(f"x[{n},{d},{s}]")
    for n in range(NURSES)
    for d in range(DAYS)
    for s in range(SHIFTS)
}
works = {(n, d): model.new_bool_var("") for n in range(NURSES) for d in range(DAYS)}

for n in range(NURSES):
    for d in range(DAYS):
        model.add(sum(x[n, d, s] for s in range(SHIFTS)) == works[n, d])

for day in range(DAYS):
    for shift in range(SHIFTS):
        staff = sum(x[n, day, shift] for n in range(NURSES))
        model.add(staff >= NEEDED[shift])
        model.add(staff <= NEEDED[shift] + 2)
    model.add_bool_or(x[n, day, EARLY] for n in SENIORS)

for n in range(NURSES):
    for today in range(DAYS - 1):
        model.add_implication(x[n, today, NIGHT], ~x[n, today + 1, EARLY])
        model.add(x[n, today, NIGHT] + x[n, today + 1, LATE] <= 1)
    for first in range(DAYS - 5):
        model.add(sum(works[n, first + k] for k in range(6)) <= 5)
    model.add(sum(x[n, d, NIGHT] for d in range(DAYS)) <= 7)
    model.add_linear_constraint(sum(works[n, d] for d in range(DAYS)), 10, 20)
    for saturday in range(5, DAYS, 7):
        model.add(works[n, saturday] == works[n, saturday + 1])

for nurse, away in LEAVE:
    model.add(works[nurse, away] == 0)

for a, b in APART:
    for night in range(DAYS):
        model.add_at_most_one(x[a, night, NIGHT], x[b, night, NIGHT])

cp_model.CpSolver().solve(model)
