"""A CP-SAT model as a `Model` with the same solutions. Its format is OR-Tools' cp_model.proto."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations
from typing import Any

from solvers.imported.cp_sat_terms import Task, Terms, negative, runs_of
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
from solvers.problems.expression import Node, Tree
from solvers.problems.model import Model
from solvers.rewriting.sums import linear_form

NAMES = {"routes": "add_multiple_circuit"}  # of what is refused, as users call it
IGNORED = {"solution_hint": "its hints are ignored", "symmetry": "its symmetries are ignored"}


def from_cp_model(model: Any) -> Model:
    if cause := model.validate():
        raise ValueError(f"CP-SAT itself refuses it: {' '.join(cause.split()):.300}")
    proto = model.proto
    reading, trees = Constraints(proto), []
    for number, constraint in enumerate(proto.constraints, 1):
        if not (kind := _kind(constraint)):
            continue
        if not hasattr(reading, kind):
            raise ValueError(f"constraint {number} is {NAMES.get(kind, kind)}, which is not read")
        reading.excuses = [reading.literal(~each) for each in constraint.enforcement_literal]
        conditions = getattr(reading, kind)(getattr(constraint, kind))
        trees += [any_of([*reading.excuses, condition]) for condition in conditions]
    trees += map(reading.literal, proto.assumptions)
    trees += reading.definitions
    goal: dict[str, Any] = {}
    if _has(proto, "floating_point_objective"):
        given = proto.floating_point_objective
        goal = reading.goal(given, 1, given.maximize)
    elif _has(proto, "objective"):  # it is minimised, and shown times its scaling factor
        given = proto.objective
        goal = reading.goal(given, given.scaling_factor or 1, given.scaling_factor < 0)
        trees += reading.linear(given) if len(given.domain) else ()
    notes = [note for field, note in IGNORED.items() if _has(proto, field)]
    notes += ["its search strategy is ignored"] * len(proto.search_strategy)
    notes += ["its assumptions are taken as constraints"] * len(proto.assumptions)
    trees = [tree for tree in trees if tree != 1]
    return Model(reading.domains, trees, shown=reading.shown, notes=notes + reading.notes, **goal)


def _has(message: Any, field: str) -> bool:
    """From 9.15 on, a model holds OR-Tools' own classes, and no longer protobuf's."""
    has_field = getattr(message, "HasField", None)
    return bool(has_field(field) if has_field else getattr(message, f"has_{field}")())


def _kind(constraint: Any) -> str | None:
    if hasattr(constraint, "WhichOneof"):
        return constraint.WhichOneof("constraint")  # type: ignore[no-any-return]
    fields = (name[4:] for name in vars(type(constraint)) if name.startswith("has_"))
    return next((field for field in fields if _has(constraint, field)), None)


class Constraints(Terms):
    """A method for each kind of constraint, under its name in the proto. It yields conditions."""

    def __init__(self, proto: Any) -> None:
        super().__init__(proto)
        self.excuses: list[Tree] = []  # if one holds, the constraint in hand is not enforced
        self.definitions: list[Tree] = []  # of the variables that are added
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
        if isinstance(target, Node) and target.op == "neg":  # that is how it holds a minimum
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
        """CP-SAT has a literal for each arc. Each node gets a new variable, for its successor."""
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
            idle = relation(name, "==", min(own))  # or it would be free, and add to the count
            self.definitions.append(any_of([negation(any_of(self.excuses)), idle]))

    def reservoir(self, stated: Any) -> Iterator[Tree]:
        self.notes.append("its reservoirs are stated as a sum for each event")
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
        # To us a task of size 0 overlaps nothing, but to CP-SAT it may not lie inside another.
        boxes = list(zip(*axes, strict=True))
        thin = [any(self.bounds(task.size)[0] < 1 for task in box) for box in boxes]
        for i, j in combinations(range(len(boxes) * any(thin)), 2):
            if thin[i] or thin[j]:
                pairs = [
                    *zip(boxes[i], boxes[j], strict=True),
                    *zip(boxes[j], boxes[i], strict=True),
                ]
                absent = [negation(task.present) for task, _ in pairs]
                yield any_of([*absent, *[relation(a.end, "<=", b.start) for a, b in pairs]])

    def cumulative(self, stated: Any) -> Iterator[Tree]:
        tasks, demands = list(map(self.task, stated.intervals)), map(self.number, stated.demands)
        starts = [task.start for task in tasks]
        yield call("cumulative", starts, _lengths(tasks), demands, self.number(stated.capacity))


def _lengths(tasks: Iterable[Task]) -> list[Tree]:
    return [choice(task.present, task.size, 0) for task in tasks]
