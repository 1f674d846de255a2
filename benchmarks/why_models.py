"""The models of why.py: rosters, job shops and packings, each with one planted fault.

Each has a solution by construction until its last constraint line, the fault, is added. The same
text is run with CP-SAT and with CPMpy, under a few lines that name the library's functions.
"""

import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple

CP_SAT = """from ortools.sat.python import cp_model
model = cp_model.CpModel()
boolean, integer, total = model.new_bool_var, model.new_int_var, cp_model.LinearExpr.sum
def one_at_a_time(starts, lengths):
    tasks = [model.new_fixed_size_interval_var(s, n, "") for s, n in zip(starts, lengths)]
    model.add_no_overlap(tasks)
"""
CP_SAT_END = "cp_model.CpSolver().solve(model)\n"
CPMPY = """import signal, sys, time
import cpmpy as cp
from cpmpy.tools.explain import mus
model = cp.Model()
total = cp.sum
def boolean(name): return cp.boolvar(name=name)
def integer(low, high, name): return cp.intvar(low, high, name=name)
def one_at_a_time(starts, lengths):
    model.add(cp.NoOverlap(starts, lengths, [s + n for s, n in zip(starts, lengths)]))
"""
# Like `--timeout`, the limit starts once the model is built. The alarm ends the process.
CPMPY_END = """signal.setitimer(signal.ITIMER_REAL, float(sys.argv[1]))
began = time.perf_counter()
conflict = mus(model.constraints)
print(len(conflict), time.perf_counter() - began)
"""


class Planted(NamedTuple):
    body: str
    fault: str  # what is wrong, in a few words
    line: str  # the line that plants it

    @property
    def line_number(self) -> int:
        """The number of the planted line in the script for CP-SAT."""
        return (CP_SAT + self.body).count("\n") + 1

    def for_cp_sat(self) -> str:
        return f"{CP_SAT}{self.body}{self.line}\n{CP_SAT_END}"

    def for_cpmpy(self) -> str:
        return f"{CPMPY}{self.body}{self.line}\n{CPMPY_END}"


def roster(size: int, kind: int, rng: Random) -> Planted:
    """Nurse n could work shift n % 3 on each day d with (n + d) % 7 < 5, which meets all rules."""
    weeks = max(2, round(math.sqrt(size) / 14))
    days = 7 * weeks
    nurses = round(size / (2 * days + weeks + 1))

    def works(nurse: int, day: int) -> bool:
        return (nurse + day) % 7 < 5

    demand = [
        [max(1, sum(works(n, d) for n in range(s, nurses, 3)) * 3 // 4) for s in range(3)]
        for d in range(days)
    ]
    leave = [(n, rng.choice([d for d in range(days) if not works(n, d)])) for n in range(nurses)]
    nights = [
        (n, rng.choice([d for d in range(days - 1) if works(n, d)])) for n in range(2, nurses, 3)
    ]
    body = f"""N, D, S = range({nurses}), range({days}), range(3)
demand, leave, nights = {demand}, {leave}, {nights}
x = {{(n, d, s): boolean(f"x_{{n}}_{{d}}_{{s}}") for n in N for d in D for s in S}}
for d in D:
    for s in S:
        model.add(total([x[n, d, s] for n in N]) >= demand[d][s])
for n in N:
    for d in D:
        model.add(total([x[n, d, s] for s in S]) <= 1)
    for d in D[1:]:
        model.add(x[n, d - 1, 2] + x[n, d, 0] <= 1)
    for week in D[::7]:
        model.add(total([x[n, d, s] for d in D[week : week + 7] for s in S]) <= 5)
for n, d in leave:
    model.add(total([x[n, d, s] for s in S]) == 0)
for n, d in nights:
    model.add(x[n, d, 2] == 1)
"""
    nurse, day = rng.choice(nights)
    away = sorted(rng.sample(range(nurses), nurses - sum(demand[day]) + 1))
    faults = [
        (
            "too many on a course",
            f"for n in {away}: model.add(total([x[n, {day}, s] for s in S]) == 0)",
        ),
        ("a morning after a night", f"model.add(x[{nurse}, {day + 1}, 0] == 1)"),
        (
            "too many shifts",
            f"model.add(total([x[{nurse}, d, s] for d in D for s in S]) > {5 * weeks})",
        ),
    ]
    return Planted(body, *faults[kind])


def job_shop(size: int, kind: int, rng: Random) -> Planted:
    """Each job is released a little after the one before. It could run with the times in `ends`,
    and is due somewhat later than that.
    """
    machines = max(5, round(math.sqrt(size) / 3))
    count = round(size / (2 * machines + 1))
    jobs = [
        [(machine, rng.randint(5, 20)) for machine in rng.sample(range(machines), machines)]
        for _ in range(count)
    ]
    release = [30 * job for job in range(count)]
    free, ends = [0] * machines, []
    for time, job in zip(release, jobs, strict=True):
        for machine, length in job:
            time = free[machine] = max(time, free[machine]) + length
        ends.append(time)
    due = [end + 100 for end in ends]
    body = f"""jobs, release, due = {jobs}, {release}, {due}
J, K = range(len(jobs)), range({machines})
start = {{(j, k): integer(0, max(due), f"start_{{j}}_{{k}}") for j in J for k in K}}
for j in J:
    model.add(start[j, 0] >= release[j])
    for k in K[1:]:
        model.add(start[j, k] >= start[j, k - 1] + jobs[j][k - 1][1])
    model.add(start[j, K[-1]] + jobs[j][-1][1] <= due[j])
for machine in K:
    tasks = [(j, k) for j in J for k in K if jobs[j][k][0] == machine]
    one_at_a_time([start[task] for task in tasks], [jobs[j][k][1] for j, k in tasks])
"""
    one, other = sorted(rng.sample(range(count), 2))
    earliest = release[one] + sum(length for _, length in jobs[one][:-1])
    machine = rng.randrange(machines)
    step = [[each for each, _ in job].index(machine) for job in jobs]
    same_time = f"model.add(start[{one}, {step[one]}] == start[{one + 1}, {step[one + 1]}])"
    wait = due[one] - release[other]
    faults = [
        ("a deadline too early", f"model.add(start[{one}, K[-1]] < {earliest})"),
        ("two tasks at once", same_time),
        ("a wait too long", f"model.add(start[{one}, 0] >= start[{other}, 0] + {wait})"),
    ]
    return Planted(body, *faults[kind])


def packing(size: int, kind: int, rng: Random) -> Planted:
    """Item i could go into bin i % bins. No two that may not share a bin are together then."""
    bins = max(5, round(math.sqrt(size) / 4))
    items = 5 * bins
    weights = [rng.randint(10, 30) for _ in range(items)]
    capacity = max(sum(weights[place::bins]) for place in range(bins)) + 10
    pairs = [(a, b) for a in range(items) for b in range(a) if (a - b) % bins]
    apart = sorted(rng.sample(pairs, (size - items - bins) // bins))
    body = f"""weights, apart, B = {weights}, {apart}, range({bins})
I = range(len(weights))
x = {{(i, b): boolean(f"x_{{i}}_{{b}}") for i in I for b in B}}
for i in I:
    model.add(total([x[i, b] for b in B]) == 1)
for b in B:
    model.add(total([weights[i] * x[i, b] for i in I]) <= {capacity})
for i, j in apart:
    for b in B:
        model.add(x[i, b] + x[j, b] <= 1)
"""
    one, other = rng.choice(apart)
    heavy: list[int] = []
    for item in sorted(range(items), key=lambda item: -weights[item]):
        if sum(weights[each] for each in heavy) <= capacity:
            heavy.append(item)
    place = rng.randrange(bins)
    faults = [
        ("together and apart", f"for b in B: model.add(x[{one}, b] == x[{other}, b])"),
        ("a bin overfilled", f"for i in {heavy}: model.add(x[i, {place}] == 1)"),
        ("no bin allowed", f"for b in B: model.add(x[{one}, b] == 0)"),
    ]
    return Planted(body, *faults[kind])


FAMILIES: list[Callable[[int, int, Random], Planted]] = [roster, job_shop, packing]
