"""The job shop for CP-SAT: end all jobs as early as can be, with one task at a time on a machine.

It reads the standard format, as in JSPLIB. The first line has the numbers of jobs and of machines.
Each further line is a job: the machine and the duration of each of its tasks, in their order.

    python examples/jobshop.py examples/jobshop/three.txt
    compare run --model examples/jobshop.py:build --data 'examples/jobshop/*.txt' \\
                --known examples/jobshop/known.csv
"""

import sys
from collections import defaultdict
from pathlib import Path

from ortools.sat.python import cp_model


def read_jobs(path):
    """Each job as a list of (machine, duration). Lines that begin with # are comments."""
    lines = [line.partition("#")[0].split() for line in Path(path).read_text().splitlines()]
    (job_count, machine_count), *rows = [list(map(int, line)) for line in lines if line]
    if len(rows) != job_count or any(len(row) != 2 * machine_count for row in rows):
        raise ValueError(f"{path} does not have {job_count} jobs of {machine_count} tasks each")
    return [list(zip(row[::2], row[1::2], strict=True)) for row in rows]


def build(path):
    jobs = read_jobs(path)
    horizon = sum(duration for job in jobs for _, duration in job)
    model = cp_model.CpModel()
    makespan = model.new_int_var(0, horizon, "makespan")
    tasks_by_machine = defaultdict(list)
    for j, job in enumerate(jobs):
        previous_end = 0
        for t, (machine, duration) in enumerate(job):
            start = model.new_int_var(0, horizon, f"start[{j},{t}]")
            task = model.new_fixed_size_interval_var(start, duration, f"task[{j},{t}]")
            tasks_by_machine[machine].append(task)
            model.add(start >= previous_end)
            previous_end = start + duration
        model.add(makespan >= previous_end)
    for tasks in tasks_by_machine.values():
        model.add_no_overlap(tasks)
    model.minimize(makespan)
    return model


if __name__ == "__main__":
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    status = solver.solve(build(sys.argv[1]))
    print(
        f"{solver.status_name(status)}: makespan {solver.objective_value:.0f}, "
        f"bound {solver.best_objective_bound:.0f}, {solver.num_branches} branches, "
        f"{solver.wall_time:.3f} s"
    )
