"""Functions for the knapsack of test_optimising.py, whose optimum is 15, and for one variable."""

import itertools
import os
import time

from solvers import Answer, Solver
from solvers.contract import Unsupported

POOR, FAIR, BEST, OVERFULL = [1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [1, 1, 1, 1]


def greedy(problem):
    return dict(zip("abcd", FAIR, strict=True))


def proves(problem):
    yield from (POOR, FAIR, POOR, BEST)
    return True


def yields_none(problem):
    yield from (POOR, None)


def proves_with_numpy(problem):
    import numpy as np

    yield np.array(BEST)
    return np.True_


def boasts(problem):
    yield FAIR
    return True


def hangs(problem):
    yield from (POOR, FAIR)
    time.sleep(60)


def crashes(problem):
    yield POOR
    os.abort()


def cheats(problem):
    yield from (POOR, OVERFULL, BEST)


def denies(problem):
    return None


def finds_nothing(problem):
    yield from ()


def floods(problem):
    """Every value of `x` up to 50,000, then worse ones, and then it never ends."""
    yield from ([x] for x in itertools.chain(range(50_001), range(1000)))
    time.sleep(60)


class Bounds(Solver):
    forms, optimises, bound = ("model",), True, 16.5

    def solve(self, model, limit):
        raise Unsupported("it only optimises")

    def optimise(self, model, report):
        report(bound=float("inf"))
        report(POOR, bound=99)
        report(bound=self.bound)
        return Answer([FAIR], False)


class FalseBound(Bounds):
    bound = 14
