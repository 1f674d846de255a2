"""A job shop in which a task may last longer than its work, so each size is a variable from 0."""

import random

from ortools.sat.python import cp_model


def build(jobs=30, machines=10):
    draw, model, horizon = random.Random(1), cp_model.CpModel(), jobs * machines * 100
    tasks, ends = [[] for _ in range(machines)], []
    for job in range(jobs):
        ready = 0
        for machine in draw.sample(range(machines), machines):
            start = model.new_int_var(0, horizon, f"start{job}_{machine}")
            end = model.new_int_var(0, horizon, f"end{job}_{machine}")
            size = model.new_int_var(0, 99, f"size{job}_{machine}")
            model.add(size >= draw.randint(1, 99))
            model.add(start >= ready)
            tasks[machine].append(model.new_interval_var(start, size, end, ""))
            ready = end
        ends.append(ready)
    for on_one_machine in tasks:
        model.add_no_overlap(on_one_machine)
    makespan = model.new_int_var(0, horizon, "makespan")
    model.add_max_equality(makespan, ends)
    model.minimize(makespan)
    return model
