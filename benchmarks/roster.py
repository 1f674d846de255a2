"""A roster with costs, as a CP-SAT script: each person has at most one shift a day."""

import sys
import time
from random import Random

from ortools.sat.python import cp_model

DAYS, SHIFTS = range(90), range(5)


def build(people: int) -> cp_model.CpModel:
    draw, model, staff = Random(1), cp_model.CpModel(), range(people)
    works = {
        (person, day, shift): model.new_bool_var(f"works[{person},{day},{shift}]")
        for person in staff
        for day in DAYS
        for shift in SHIFTS
    }
    for person in staff:
        for day in DAYS:
            model.add_at_most_one(works[person, day, shift] for shift in SHIFTS)
        for day in DAYS[1:]:  # no early shift follows a night
            model.add_implication(works[person, day - 1, 4], ~works[person, day, 0])
        for monday in DAYS[::7]:
            week = [works[person, day, s] for day in DAYS[monday : monday + 7] for s in SHIFTS]
            model.add(sum(week) <= 5)
    for day in DAYS:
        for shift in SHIFTS:
            model.add(sum(works[person, day, shift] for person in staff) >= people // 10)
    model.minimize(sum(draw.randint(1, 9) * variable for variable in works.values()))
    return model


if __name__ == "__main__":
    start = time.perf_counter()
    roster = build(int(sys.argv[1]))
    print(time.perf_counter() - start, flush=True)
    if sys.argv[2:] != ["unsolved"]:
        cp_model.CpSolver().solve(roster)
