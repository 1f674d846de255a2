"""Solvers with faults that only the conformance suite or a random model brings out."""

import functools
import itertools
import time

import sound

from solvers import Answer, Solver
from solvers.plain import backtracking
from solvers.problems.expression import Node, checker


class Truncating(Solver):
    """Tries every assignment of a model, but divides as C does."""

    forms = ("model",)

    def solve(self, model, limit):
        tests = [checker(truncated(tree)) for tree in model.trees]
        found = [
            values
            for values in itertools.product(*model.variables.values())
            if all(test(dict(zip(model.variables, values, strict=True))) for test in tests)
        ]
        return Answer(found[:limit], len(found) < limit)


def truncated(tree):
    if not isinstance(tree, Node):
        return tree
    tree = tree._replace(args=tuple(map(truncated, tree.args)))
    if tree.op != "//":
        return tree
    size = Node("//", tuple(Node("abs", (arg,)) for arg in tree.args))
    return Node("if", (Node("<", (Node("*", tree.args), 0)), Node("neg", (size,)), size))


def hangs_on_sparse_puzzles(rows):
    if sum(row.count(0) for row in rows) > 60:
        time.sleep(1000)
    return sound.solve(rows)


@functools.cache
def _solve_once(rows):
    return sound.solve(list(map(list, rows)))


def remembers(rows):
    """The counter is for the fixture made_up_times."""
    hits = _solve_once.cache_info().hits
    grid = _solve_once(tuple(map(tuple, rows)))
    was_cached = _solve_once.cache_info().hits > hits
    return grid, {"cost_ms": 1 if was_cached else 100}


_calls = itertools.count()


def never_resets_its_counter(rows):
    return sound.solve(rows), {"calls": next(_calls)}


def counts_at_random(rows):
    return sound.solve(rows), {"nanoseconds": time.perf_counter_ns()}


class Complacent(Solver):
    """Takes its first solution for the best."""

    forms, optimises = ("model",), True

    def solve(self, model, limit):
        return backtracking.solve(model, limit)

    def optimise(self, model, report):
        return Answer(self.solve(model.better_than(None), 1).solutions, True)
