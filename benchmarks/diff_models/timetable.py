"""A school's timetable: a period and a room for each lesson of a week."""

from itertools import combinations
from random import Random

from ortools.sat.python import cp_model

CLASSES, PER_CLASS, TEACHERS, ROOMS = 5, 8, 7, 6
DAYS, HOURS = 5, 6
LESSONS = CLASSES * PER_CLASS
chance = Random(3)
TEACHER = [lesson % TEACHERS for lesson in range(LESSONS)]
ABSENT = [chance.sample(range(DAYS * HOURS), 3) for _ in range(TEACHERS)]
SCIENCE, LABS = [3, 11, 19, 27, 35], 2
SPORT = [5, 13, 21, 29, 37]

model = cp_model.CpModel()
period = [model.new_int_var(0, DAYS * HOURS - 1, f"period{n}") for n in range(LESSONS)]
room = [model.new_int_var(0, ROOMS - 1, f"room{n}") for n in range(LESSONS)]
day = [model.new_int_var(0, DAYS - 1, "") for _ in range(LESSONS)]
hour = [model.new_int_var(0, HOURS - 1, "") for _ in range(LESSONS)]
for n in range(LESSONS):
    model.add_division_equality(day[n], period[n], HOURS)
    model.add(hour[n] == period[n] - HOURS * day[n])

for group in range(CLASSES):
    own = range(group * PER_CLASS, (group + 1) * PER_CLASS)
    model.add_all_different(period[n] for n in own)
    model.add(day[own[0]] < day[own[1]])
    model.add(period[own[7]] == period[own[6]] + 1)
    for weekday in range(DAYS):
        today = [model.new_bool_var("today") for _ in own]
        for n, flag in zip(own, today, strict=True):
            model.add(day[n] == weekday).only_enforce_if(flag)
            model.add(day[n] != weekday).only_enforce_if(~flag)
        model.add(sum(today) <= 3)

for teacher in range(TEACHERS):
    taught = [n for n in range(LESSONS) if TEACHER[n] == teacher]
    model.add_all_different([period[n] for n in taught])
    for lesson in taught:
        for absence in ABSENT[teacher]:
            model.add(period[lesson] != absence)

for a, b in combinations(range(LESSONS), 2):
    if a // PER_CLASS != b // PER_CLASS:
        model.add(ROOMS * period[a] + room[a] != ROOMS * period[b] + room[b])

for experiment in SCIENCE:
    model.add(room[experiment] < LABS)
for game in SPORT:
    model.add(hour[game] >= 3)

cp_model.CpSolver().solve(model)
