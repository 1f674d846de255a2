"""Checking a solution against CP-SAT's proto, by code that shares nothing with OR-Tools' solver.

Nearly all constraints of a large model are sums of variables or of literals. These sums are
gathered once, so that numpy can evaluate them all together. The results are exact, because CP-SAT
has checked that no sum exceeds 64 bits while the variables are in their domains, and we check the
domains first.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compare.verify import cp_sat_definitions as definitions
from compare.verify.cp_sat_definitions import Span, within

Integers = NDArray[np.int64]
HUGE = 2**63 - 1


class Sums:
    """Many weighted sums that are evaluated together. The index of a sum is called its *row*."""

    def __init__(self) -> None:
        self.references: list[int] = []
        self.weights: list[int] = []
        self.offsets: list[int] = []
        self.starts = [0]

    def add(self, references: Sequence[int], weights: Iterable[int], offset: int = 0) -> int:
        self.references += references
        self.weights += weights
        self.offsets.append(offset)
        self.starts.append(len(self.references))
        return len(self.offsets) - 1

    @cached_property
    def arrays(self) -> list[Integers]:
        parts = self.references, self.weights, self.offsets, self.starts
        return [np.array(part, np.int64) for part in parts]

    def evaluate(self, values: Integers, opposites: Integers) -> Integers:
        """The value of every sum. The proto writes the negation of variable v as -v - 1, so the
        negated values are appended in reverse, where a negative index finds them.
        """
        references, weights, offsets, starts = self.arrays
        terms = np.concatenate([values, opposites[::-1]])[references] * weights
        # The running total may overflow, but the differences between totals are still right.
        totals = np.concatenate([np.zeros(1, np.int64), terms.cumsum()])
        sums: Integers = np.diff(totals[starts]) + offsets
        return sums


class Ranges:
    """Bounds that some of the sums must lie between, each with the constraint that demands it."""

    def __init__(self) -> None:
        self.entries: list[tuple[int, int, int, int]] = []  # constraint, row, least and most

    @cached_property
    def columns(self) -> Integers:
        return np.array(self.entries, np.int64).reshape(-1, 4).T

    def broken(self, rows: Integers) -> Integers:
        constraints, places, least, most = self.columns
        found: Integers = constraints[(rows[places] < least) | (rows[places] > most)]
        return found


class State(NamedTuple):
    """The values of all the sums under one solution."""

    numbers: list[int]
    truths: list[int]  # how many of a row's literals are true
    enforced: list[bool]  # whether each constraint is enforced


Test = Callable[[State], bool]


class ProtoChecker:
    """Checks solutions against a proto, with one method for each kind of constraint. A method
    either adds a range for a sum, or returns a function that tests the constraint.
    """

    def __init__(self, proto: Any) -> None:
        domains = [variable.domain[:] for variable in proto.variables]
        self.least = np.array([domain[0] for domain in domains], np.int64)
        self.most = np.array([domain[-1] for domain in domains], np.int64)
        self.with_gaps = {place: each for place, each in enumerate(domains) if len(each) > 2}
        self.numbers, self.truths = Sums(), Sums()
        self.number_ranges, self.truth_ranges, self.enforcements = Ranges(), Ranges(), Ranges()
        self.tests: dict[int, Test] = {}
        self.intervals: dict[int, tuple[int, int]] = {}  # the rows of the start and the end
        self.place = 0  # the index of the constraint that is being added
        for self.place, constraint in enumerate(proto.constraints):
            if literals := constraint.enforcement_literal[:]:
                self.count_between(literals, len(literals), HUGE, self.enforcements)
            if kind := constraint.WhichOneof("constraint"):
                self.add_test(getattr(self, kind)(getattr(constraint, kind)))
        # The assumptions and the objective's domain are treated as two further constraints.
        self.assumptions = self.place = len(proto.constraints)
        self.count_between(proto.assumptions[:], len(proto.assumptions), HUGE)
        self.objective_domain = self.place = self.assumptions + 1
        if proto.objective.domain:
            self.add_test(self.linear(proto.objective))

    def outside_its_domain(self, solution: Sequence[int]) -> int | None:
        """The index of the first variable whose value is outside its domain, or None."""
        try:
            values = np.array(solution, np.int64)
        except OverflowError:
            return next(place for place, value in enumerate(solution) if abs(value) > HUGE)
        outside = np.flatnonzero((values < self.least) | (values > self.most))[:1].tolist()
        outside += [v for v, domain in self.with_gaps.items() if not within(solution[v], domain)]
        return min(outside, default=None)

    def first_broken(self, solution: Sequence[int]) -> int | None:
        return min(self.broken(solution), default=None)

    def broken(self, solution: Sequence[int]) -> list[int]:
        """The indexes of the broken constraints. The values must be in their domains."""
        values = np.array(solution, np.int64)
        numbers = self.numbers.evaluate(values, -values)
        truths = self.truths.evaluate(values, 1 - values)
        enforced = np.ones(self.objective_domain + 1, bool)
        enforced[self.enforcements.broken(truths)] = False
        outside = [self.number_ranges.broken(numbers), self.truth_ranges.broken(truths)]
        broken = np.concatenate(outside)
        found: list[int] = broken[enforced[broken]].tolist()
        if self.tests:
            state = State(numbers.tolist(), truths.tolist(), enforced.tolist())
            tests = self.tests.items()
            found += [place for place, test in tests if state.enforced[place] and not test(state)]
        return sorted(found)

    def add_test(self, test: Test | None) -> None:
        if test:
            self.tests[self.place] = test

    def count(self, literals: Sequence[int]) -> int:
        return self.truths.add(literals, [1] * len(literals))

    def count_between(
        self, literals: Sequence[int], least: int, most: int, ranges: Ranges | None = None
    ) -> None:
        (ranges or self.truth_ranges).entries.append(
            (self.place, self.count(literals), least, most)
        )

    def each_literal(self, literals: Iterable[int]) -> slice:
        first = len(self.truths.offsets)
        for literal in literals:
            self.count([literal])
        return slice(first, len(self.truths.offsets))

    def expression(self, stated: Any) -> int:
        return self.numbers.add(stated.vars[:], stated.coeffs[:], stated.offset)

    def each_number(self, expressions: Iterable[Any] = (), variables: Iterable[int] = ()) -> slice:
        """Add a sum for each expression or variable, and return their rows. Older models have
        variables where newer ones have expressions.
        """
        first = len(self.numbers.offsets)
        for expression in expressions:
            self.expression(expression)
        for variable in variables:
            self.numbers.add([variable], [1])
        return slice(first, len(self.numbers.offsets))

    def span(self, state: State, interval: int) -> Span:
        start, end = self.intervals[interval]
        return state.numbers[start], state.numbers[end]

    def bool_or(self, stated: Any) -> None:
        self.count_between(stated.literals[:], 1, HUGE)

    def bool_and(self, stated: Any) -> None:
        self.count_between(stated.literals[:], len(stated.literals), HUGE)

    def at_most_one(self, stated: Any) -> None:
        self.count_between(stated.literals[:], 0, 1)

    def exactly_one(self, stated: Any) -> None:
        self.count_between(stated.literals[:], 1, 1)

    def bool_xor(self, stated: Any) -> Test:
        row = self.count(stated.literals[:])
        return lambda state: state.truths[row] % 2 == 1

    def linear(self, stated: Any) -> Test | None:
        row, domain = self.numbers.add(stated.vars[:], stated.coeffs[:]), stated.domain[:]
        if len(domain) == 2:
            self.number_ranges.entries.append((self.place, row, domain[0], domain[1]))
            return None
        return lambda state: within(state.numbers[row], domain)

    def function(self, stated: Any, holds: Callable[[int, Sequence[int]], bool]) -> Test:
        target, rows = self.expression(stated.target), self.each_number(stated.exprs)
        return lambda state: holds(state.numbers[target], state.numbers[rows])

    def int_div(self, stated: Any) -> Test:
        return self.function(stated, definitions.int_div)

    def int_mod(self, stated: Any) -> Test:
        return self.function(stated, definitions.int_mod)

    def int_prod(self, stated: Any) -> Test:
        return self.function(stated, definitions.int_prod)

    def lin_max(self, stated: Any) -> Test:
        return self.function(stated, definitions.lin_max)

    def all_diff(self, stated: Any) -> Test:
        rows = self.each_number(stated.exprs)
        return lambda state: definitions.all_diff(state.numbers[rows])

    def element(self, stated: Any) -> Test:
        if stated.vars:
            index = self.each_number(variables=[stated.index, stated.target]).start
        else:
            index = self.each_number([stated.linear_index, stated.linear_target]).start
        rows = self.each_number(stated.exprs, stated.vars)
        return lambda state: definitions.element(
            state.numbers[index], state.numbers[index + 1], state.numbers[rows]
        )

    def table(self, stated: Any) -> Test | None:
        rows, negated = self.each_number(stated.exprs, stated.vars), stated.negated
        if rows.start == rows.stop:  # CP-SAT ignores a table that has no variables.
            return None
        tuples = set(zip(*[iter(stated.values)] * (rows.stop - rows.start), strict=True))
        return lambda state: (tuple(state.numbers[rows]) in tuples) != negated

    def automaton(self, stated: Any) -> Test:
        rows = self.each_number(stated.exprs, stated.vars)
        arrows = zip(stated.transition_tail, stated.transition_label, strict=True)
        moves = dict(zip(arrows, stated.transition_head, strict=True))
        start, finals = stated.starting_state, set(stated.final_states)
        return lambda state: definitions.automaton(state.numbers[rows], start, moves, finals)

    def inverse(self, stated: Any) -> Test:
        direct = self.each_number(variables=stated.f_direct)
        back = self.each_number(variables=stated.f_inverse)
        return lambda state: definitions.inverse(state.numbers[direct], state.numbers[back])

    def graph(self, stated: Any, holds: Callable[[set[int], list[Any]], bool]) -> Test:
        arcs = list(zip(stated.tails, stated.heads, strict=True))
        nodes, rows = {*stated.tails, *stated.heads}, self.each_literal(stated.literals)

        def test(state: State) -> bool:
            return holds(
                nodes, [arc for arc, on in zip(arcs, state.truths[rows], strict=True) if on]
            )

        return test

    def circuit(self, stated: Any) -> Test:
        return self.graph(stated, definitions.circuit)

    def routes(self, stated: Any) -> Test:
        return self.graph(stated, definitions.routes)

    def reservoir(self, stated: Any) -> Test:
        times, changes = self.each_number(stated.time_exprs), self.each_number(stated.level_changes)
        active, levels = (
            self.each_literal(stated.active_literals),
            (stated.min_level, stated.max_level),
        )

        def test(state: State) -> bool:
            events = list(zip(state.numbers[times], state.numbers[changes], strict=True))
            if flags := state.truths[active]:
                events = [
                    event for event, is_active in zip(events, flags, strict=True) if is_active
                ]
            return definitions.reservoir(events, *levels)

        return test

    def interval(self, stated: Any) -> Test:
        start, size, end = map(self.expression, (stated.start, stated.size, stated.end))
        self.intervals[self.place] = start, end
        return lambda state: 0 <= state.numbers[size] == state.numbers[end] - state.numbers[start]

    def no_overlap(self, stated: Any) -> Test:
        intervals = stated.intervals[:]
        return lambda state: definitions.no_overlap(
            self.span(state, interval) for interval in intervals if state.enforced[interval]
        )

    def no_overlap_2d(self, stated: Any) -> Test:
        boxes = list(zip(stated.x_intervals, stated.y_intervals, strict=True))
        return lambda state: definitions.no_overlap_2d(
            (self.span(state, across), self.span(state, up))
            for across, up in boxes
            if state.enforced[across] and state.enforced[up]
        )

    def cumulative(self, stated: Any) -> Test:
        intervals, demands = stated.intervals[:], self.each_number(stated.demands)
        capacity = self.expression(stated.capacity)

        def test(state: State) -> bool:
            tasks = [
                (self.span(state, interval), demand)
                for interval, demand in zip(intervals, state.numbers[demands], strict=True)
                if state.enforced[interval]
            ]
            return definitions.cumulative(tasks, state.numbers[capacity])

        return test
