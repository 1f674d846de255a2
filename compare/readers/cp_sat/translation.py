"""Translating a CP-SAT model into a `Model` that has the same solutions.

The format of a CP-SAT model is defined in OR-Tools' cp_model.proto.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from compare.readers.cp_sat.objective import ProtoObjective
from compare.readers.cp_sat.terms import Task, Terms, negative, runs_of
from compare.verify.originals import Translation
from solvers import Solution
from solvers.interop.importers.lines import SourceLines
from solvers.passes.sums import linear_form
from solvers.problems.building import (
    all_of,
    any_of,
    call,
    choice,
    element,
    negation,
    product,
    relation,
    total,
    truncated,
)
from solvers.problems.declarations import MAX_VARIABLES
from solvers.problems.expression import Node, Tree
from solvers.problems.model import Model

# For a constraint that we refuse, the name by which users know it.
NAMES = {"routes": "add_multiple_circuit"}
IGNORED = {"solution_hint": "hints", "search_strategy": "search strategy"}


def translated(
    proto: Any,
    labels: Sequence[str],
    constants: Mapping[int, int],
    objective: ProtoObjective,
    lines: SourceLines,
) -> Translation:
    """Translate a proto into a model. Raises ValueError if our notation cannot express it."""
    if len(labels) - len(constants) > MAX_VARIABLES:
        raise ValueError(f"{len(labels):,} variables are past our notation's {MAX_VARIABLES:,}")
    reading = ProtoConstraints(proto, labels, constants)
    stated: list[tuple[Tree, str]] = []
    for place, constraint in enumerate(proto.constraints):
        line, kind = lines.of(place), constraint.WhichOneof("constraint")
        if not kind:
            continue
        if not hasattr(reading, kind):
            where = line or f"constraint {place + 1}"
            raise ValueError(f"{where} is {NAMES.get(kind, kind)}, which our notation lacks")
        reading.exemptions = [reading.literal(~each) for each in constraint.enforcement_literal]
        for condition in getattr(reading, kind)(getattr(constraint, kind)):
            stated.append((any_of([*reading.exemptions, condition]), str(line or "")))
    others = [*map(reading.literal, proto.assumptions), *reading.definitions]
    if proto.objective.domain:
        others += reading.linear(proto.objective)
    stated = [pair for pair in stated + [(tree, "") for tree in others] if pair[0] != 1]
    goal: dict[str, Any] = {}
    weights, offset, unit = objective.in_whole_units()
    if objective.sense:
        goal[objective.sense] = reading.weighted(objective.variables, weights, offset)
    fields = {field.name for field, _ in proto.ListFields()}
    notes = [f"without the model's {what}" for field, what in IGNORED.items() if field in fields]
    trees = [tree for tree, _ in stated]
    model = Model(reading.domains, trees, shown=reading.shown, notes=notes + reading.notes, **goal)
    model.lines = [line for _, line in stated]
    places = [place for place in range(len(labels)) if place not in constants]

    def lift(solution: Solution) -> Solution:
        values = iter(solution)  # the variables that we have added come last
        return tuple([constants[p] if p in constants else next(values) for p in range(len(labels))])

    def project(solution: Solution) -> Solution:
        return (*[solution[place] for place in places], *model.known[len(places) :])

    return Translation(model, lift, project, unit)


class ProtoConstraints(Terms):
    """Translates constraints. Each kind has a method with the proto's name for it, which yields the
    conditions that the constraint stands for.
    """

    def __init__(self, proto: Any, labels: Sequence[str], constants: Mapping[int, int]) -> None:
        super().__init__(proto, labels, constants)
        # If any of these conditions holds, the current constraint is not enforced.
        self.exemptions: list[Tree] = []
        self.definitions: list[Tree] = []  # the constraints that define the variables we add
        self.notes: list[str] = []

    def bool_or(self, stated: Any) -> Iterator[Tree]:
        yield any_of(map(self.literal, stated.literals))

    def bool_and(self, stated: Any) -> Iterator[Tree]:
        yield all_of(map(self.literal, stated.literals))

    def at_most_one(self, stated: Any) -> Iterator[Tree]:
        yield relation(total(map(self.literal, stated.literals)), "<=", 1)

    def exactly_one(self, stated: Any) -> Iterator[Tree]:
        yield relation(total(map(self.literal, stated.literals)), "==", 1)

    def bool_xor(self, stated: Any) -> Iterator[Tree]:
        yield relation(Node("%", (total(map(self.literal, stated.literals)), 2)), "==", 1)

    def linear(self, stated: Any) -> Iterator[Tree]:
        yield self.within(self.weighted(stated.vars, stated.coeffs), runs_of(stated.domain))

    def lin_max(self, stated: Any) -> Iterator[Tree]:
        target, items = self.number(stated.target), tuple(self.numbers(stated))
        # CP-SAT stores a minimum as the maximum of the negated values.
        if isinstance(target, Node) and target.op == "neg":
            yield relation(negative(target), "==", Node("min", tuple(map(negative, items))))
        else:
            yield relation(target, "==", Node("max", items))

    def int_prod(self, stated: Any) -> Iterator[Tree]:
        yield relation(
            self.number(stated.target), "==", reduce(product, self.numbers(stated) or [1])
        )

    def int_div(self, stated: Any, op: str = "//") -> Iterator[Tree]:
        a, b = self.numbers(stated)
        yield relation(self.number(stated.target), "==", truncated(op, a, b, self.bounds))

    def int_mod(self, stated: Any) -> Iterator[Tree]:
        return self.int_div(stated, "%")

    def all_diff(self, stated: Any) -> Iterator[Tree]:
        yield Node("all_different", tuple(self.numbers(stated)))

    def element(self, stated: Any) -> Iterator[Tree]:
        if len(stated.vars):
            index, target = self.variable(stated.index), self.variable(stated.target)
        else:
            index, target = self.number(stated.linear_index), self.number(stated.linear_target)
        yield relation(target, "==", element(self.numbers(stated), index))

    def table(self, stated: Any) -> Iterator[Tree]:
        items = self.numbers(stated)
        rows = frozenset(zip(*[iter(stated.values)] * len(items), strict=True))
        allowed = Node("in", tuple(items), rows) if rows else 0
        yield negation(allowed) if stated.negated else allowed

    def automaton(self, stated: Any) -> Iterator[Tree]:
        columns = stated.transition_tail, stated.transition_label, stated.transition_head
        moves, finals = frozenset(zip(*columns, strict=True)), list(stated.final_states)
        yield call("regular", self.numbers(stated), moves, stated.starting_state, finals)

    def inverse(self, stated: Any) -> Iterator[Tree]:
        yield call(
            "inverse", *[map(self.variable, xs) for xs in (stated.f_direct, stated.f_inverse)]
        )

    def circuit(self, stated: Any) -> Iterator[Tree]:
        """Translate a circuit. CP-SAT has a literal for each arc, but our circuit takes each node's
        successor, so each node gets a new variable for its successor.
        """
        nodes = {node: place for place, node in enumerate(sorted({*stated.tails, *stated.heads}))}
        arcs: list[dict[int, list[Tree]]] = [defaultdict(list) for _ in nodes]
        for tail, head, literal in zip(stated.tails, stated.heads, stated.literals, strict=True):
            arcs[nodes[tail]][nodes[head]].append(self.literal(literal))
        if not all(arcs):
            yield 0
            return
        names = [self.new_variable(f"next{node}", sorted(arcs[nodes[node]])) for node in nodes]
        may_skip = any(place in own for place, own in enumerate(arcs))
        yield call("subcircuit" if may_skip else "circuit", names) if names else 1
        for name, own in zip(names, arcs, strict=True):
            for head, literals in own.items():
                yield relation(total(literals), "==", relation(name, "==", head))
            # If the circuit is not enforced, the successor is fixed. Otherwise it would be free,
            # and would multiply the number of solutions.
            idle = relation(name, "==", min(own))
            self.definitions.append(any_of([negation(any_of(self.exemptions)), idle]))

    def reservoir(self, stated: Any) -> Iterator[Tree]:
        self.notes.append("reservoirs stated as a sum for each event")
        times = list(map(self.number, stated.time_exprs))
        active = list(map(self.literal, stated.active_literals)) or [1] * len(times)
        events = list(zip(times, map(self.number, stated.level_changes), active, strict=True))
        for now in times:
            level = total(product(n, all_of([on, relation(t, "<=", now)])) for t, n, on in events)
            yield self.within(level, [(stated.min_level, stated.max_level)])

    def interval(self, stated: Any) -> Iterator[Tree]:
        start, size, end = map(self.number, (stated.start, stated.size, stated.end))
        if linear_form((1, start), (1, size), (-1, end)) != ({}, 0):
            yield relation(total([start, size]), "==", end)
        yield relation(size, ">=", 0) if self.bounds(size)[0] < 0 else 1

    def no_overlap(self, stated: Any) -> Iterator[Tree]:
        return self.apart("no_overlap", stated.intervals)

    def no_overlap_2d(self, stated: Any) -> Iterator[Tree]:
        return self.apart("no_overlap_2d", stated.x_intervals, stated.y_intervals)

    def apart(self, name: str, *intervals: Iterable[int]) -> Iterator[Tree]:
        axes = [list(map(self.task, axis)) for axis in intervals]
        yield call(name, *[[task.start for task in axis] for axis in axes], *map(_lengths, axes))
        # In our constraint, a task of size 0 overlaps nothing. CP-SAT forbids it to lie inside
        # another task, so a second constraint is added if any size can be 0.
        if any(self.least(task.size) < 1 for axis in axes for task in axis):
            finer = list(map(_on_a_finer_scale, axes))
            yield call(
                name, *[[task.start for task in axis] for axis in finer], *map(_lengths, finer)
            )

    def cumulative(self, stated: Any) -> Iterator[Tree]:
        tasks, demands = list(map(self.task, stated.intervals)), map(self.number, stated.demands)
        starts = [task.start for task in tasks]
        yield call("cumulative", starts, _lengths(tasks), demands, self.number(stated.capacity))


def _lengths(tasks: Iterable[Task]) -> list[Tree]:
    return [choice(task.present, task.size, 0) for task in tasks]


def _on_a_finer_scale(tasks: Sequence[Task]) -> list[Task]:
    """Tasks that are never empty, and that overlap exactly when CP-SAT says the given ones do.

    With n tasks, each unit of time becomes n + 1 steps. A task of size 0 occupies one of the first
    n steps of its unit, a different step for each task. Any other task starts after those n steps.
    This avoids stating a condition for each pair of tasks.
    """
    steps, finer = len(tasks) + 1, []
    for place, (start, size, present) in enumerate(tasks):
        is_empty = relation(size, "==", 0)
        fine_start = total([product(steps, start), choice(is_empty, place, steps - 1)])
        fine_size = Node("max", (1, total([product(steps, size), 1 - steps])))
        finer.append(Task(fine_start, fine_size, present))
    return finer
