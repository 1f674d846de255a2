"""The effect of more threads: the speed-up and the CPU time of solvers that differ only in their
number of threads.
"""

import re

from compare.analysis.groups import Group
from compare.analysis.study import Study
from compare.report.document import Cell, Table, cells
from compare.report.figures import NOTHING
from compare.report.names import Names
from compare.report.summary import marked_speed
from compare.text import duration

# The part of a spec that sets the threads, as in `workers=8`, `threads=8` and FlatZinc's `-p 8`.
_THREADS = re.compile(r"\b\w*(workers|threads)=\d+|(?<= )-p ?\d+")


def tables(study: Study, names: Names) -> list[Table]:
    """A table for each kind of problem on which some solver ran with several numbers of threads."""
    made = []
    for group in study.by_kind:
        sweeps = _sweeps(study, group)
        if sweeps:
            made.append(_table(study, group, sweeps, names))
    return made


def _sweeps(study: Study, group: Group) -> list[list[str]]:
    """The lists of solvers that differ only in their threads, each with the fewest threads first.

    A solver that gave a wrong answer is left out, since its speed means nothing.
    """
    alike: dict[tuple[str, ...], list[str]] = {}
    for label, solves in group.by_solver.items():
        if label not in study.wrong:
            solver, _ = study.solvers[label]
            other_words = sorted(re.findall(r"[^:, ]+", _THREADS.sub("", solver.spec)))
            key = (solves["formulation"].iloc[0], solver.version, *other_words)
            alike.setdefault(key, []).append(label)

    def threads(label: str) -> int:
        return study.solvers[label][0].threads

    sweeps = [labels for labels in alike.values() if len(set(map(threads, labels))) > 1]
    return [sorted(labels, key=threads) for labels in sweeps]


def _table(study: Study, group: Group, sweeps: list[list[str]], names: Names) -> Table:
    rows = []
    for sweep in sweeps:
        for label in sweep:
            solver, _ = study.solvers[label]
            threads = str(solver.threads)
            if solver.lacks_cores:
                threads += " (too many)"
            name = Cell(names.short(label), solver=label)
            rows.append(
                [name, Cell(threads), _speedup(group, label, sweep[0]), *_cpu(group, label)]
            )
    title = "Threads"
    if len(study.by_kind) > 1:
        title += f": {group.name}"
    goal = "the proof" if group.optimises else "an answer"
    note = (
        f"The speed-up is in the time to {goal}, against the fewest threads. CPU time is the mean "
        "for one solve, added up over its threads. Busy cores is CPU time divided by wall time."
    )
    headings = cells(study.rivals, "threads", "speed-up", "CPU time", "busy cores")
    return Table(headings, rows, title, [note])


def _speedup(group: Group, solver: str, baseline: str) -> Cell:
    if solver == baseline:
        return Cell("baseline")
    return marked_speed(group.head_to_head.between(solver, baseline))


def _cpu(group: Group, solver: str) -> list[Cell]:
    """The mean CPU time and the busy cores, of the solves that answered or ran to the limit."""
    solves = group.by_solver[solver]
    timed = solves[solves["timed"]]
    if not timed["wall_s"].sum():
        return [NOTHING, NOTHING]
    cpu_time = duration(timed["cpu_s"].mean())
    if not timed["answered"].all():
        cpu_time = f"≥ {cpu_time}"
    return cells(cpu_time, f"{timed['cpu_s'].sum() / timed['wall_s'].sum():.1f}")
