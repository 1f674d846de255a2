"""Starts the compiled search, and collects what it finds.

No order of variables suits every model, so by default two searches race. They take turns, each with
its own store, and the first to finish gives the answer. One uses `wdeg` with restarts. The other
uses plain `mrv`, which keeps to the model's order where domains tie. When they optimise, they share
the best objective value.
"""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from solvers.contract import Answer, Report
from solvers.mac import search
from solvers.mac.native import Ints
from solvers.mac.network import LIMIT
from solvers.mac.ordering import MRV, ORDERS, WDEG
from solvers.mac.stating import Checks, NetworkBuilder, Propagators
from solvers.mac.store import FAVOURITE, WEIGHT
from solvers.passes.sums import linear_form
from solvers.problems.expression import Node, Tree, evaluator
from solvers.problems.model import Model

FIRST_RESTART = 100  # the number of failures before the first restart
TURN = 2000  # the guesses that one search makes before the other has its turn
BATCH = 2**16  # Solutions are collected in batches of about this many values.


class Runner:
    """One search, which can be paused."""

    def __init__(
        self, stated: NetworkBuilder, helpers: set[str], order: int, restarts: bool
    ) -> None:
        variables, self.restarts = stated.variables, restarts
        choices = [variables[name] for name in sorted(variables, key=helpers.__contains__)]
        self.batch = np.empty((BATCH // len(variables) + 1, len(variables)), np.int64)
        self.tally = np.zeros(search.TALLIES, np.int64)
        self.tally[search.BOUND] = -LIMIT
        self.store = s = stated.network.new_store(
            choices=np.array(choices, np.int64),
            projected=len(choices) - len(helpers),
            choice_count=len(choices),
            first_open=stated.first_open,
            declared=np.array(list(variables.values()), np.int64),
            objective=stated.objective,
            guesses_all=isinstance(stated, Checks),
            order=order,
            restart_at=FIRST_RESTART * restarts,
            restart_interval=FIRST_RESTART * restarts,
            last_conflict=-1,
            # A wide domain is halved at each guess, so one variable can take up to 64 guesses.
            path=np.empty(search.GUESS * 64 * len(choices), np.int64),
            found=self.batch.ravel(),
            tally=self.tally,
            trail=np.empty(0, np.int64),
        )
        s.cells[s.declared + FAVOURITE] = -LIMIT
        s.cells[s.declared + WEIGHT] = np.maximum(1, s.cells[s.declared + WEIGHT])
        self.finished = stated.network.impossible
        self.solutions: list[Ints] = []  # an array of solutions for each batch
        self.count = 0
        self.lengthen_trail()

    def lengthen_trail(self) -> None:
        """Double the trail, with spare room for one search node, which may save every cell."""
        old, node = self.store.trail, 2 * len(self.store.cells) + 8
        limit = max(BATCH, 2 * len(old))
        trail = np.empty(limit + node, np.int64)
        trail[: len(old)] = old
        self.store.put(trail=trail, trail_limit=limit)

    def favour(self, values: Sequence[int]) -> None:
        """Have the search try these values first. A search that never restarts ignores them."""
        if self.restarts:
            self.store.cells[self.store.declared + FAVOURITE] = values

    def advance(self, wanted: int, guesses: int, ceiling: int = LIMIT) -> Ints:
        """Search for up to `wanted` more solutions, but pause at this count of guesses."""
        self.tally[search.FOUND], wanted = 0, min(wanted, len(self.batch))
        while not self.finished:
            outcome = search.search(self.store, wanted, guesses, ceiling)
            self.finished = outcome == search.FINISHED
            if outcome != search.TRAIL_FULL:
                break
            self.lengthen_trail()
        return self.batch[: self.tally[search.FOUND]].copy()


class MacSolve:
    """The solving of one model: its network of propagators, and the searches that run on it."""

    def __init__(self, model: Model, inference: str, order: str) -> None:
        self.model, self.order = model, order
        self.sign = -1 if model.objective and model.objective.maximize else 1
        goal: Tree | None = model.objective.tree if model.objective else None
        self.goal = goal = Node("neg", (goal,)) if goal is not None and self.sign < 0 else goal
        is_arc, forward = inference == "arc", inference == "forward"
        self.stated = Propagators(model, goal) if is_arc else Checks(model, goal, forward)
        self.stated.network.close()
        self.helpers = set() if model.objective else set(model.helpers)
        self.runners = [Runner(self.stated, self.helpers, ORDERS.get(order, WDEG), order == "race")]

    def turns(self) -> Iterator[tuple[Runner, int]]:
        """Which search runs next, and up to what count of guesses.

        The second search is created only after the first search has had one turn, since most models
        are solved within that turn.
        """
        for guesses in count(TURN, TURN):
            for runner in self.runners:
                while runner.tally[search.GUESSES] < guesses:
                    yield runner, guesses
            if self.order == "race" and len(self.runners) == 1:
                self.runners.append(Runner(self.stated, self.helpers, MRV, restarts=False))

    def answer(self, solutions: list[Sequence[int]], exhausted: bool) -> Answer:
        tally = np.sum([runner.tally for runner in self.runners], axis=0).tolist()
        counters = {"guesses": tally[search.GUESSES], "failures": tally[search.FAILURES]}
        return Answer(solutions, exhausted, counters)

    def solve(self, limit: int) -> Answer:
        for runner, guesses in self.turns():
            runner.solutions.append(found := runner.advance(limit - runner.count, guesses))
            runner.count += len(found)
            if runner.finished or runner.count == limit:
                break
        solutions = [row for batch in runner.solutions for row in batch.tolist()]
        return self.answer(solutions, runner.finished)

    def optimise(self, report: Report) -> Answer:
        assert self.goal is not None
        names, first, ceiling = self.model.variables, self.runners[0], LIMIT
        cost = evaluator(self.goal, {name: place for place, name in enumerate(names)})
        # Each variable is first tried at the bound that makes the cost lower.
        weights, _ = linear_form((1, self.goal))
        first.favour([LIMIT if weights.get(name, 0) < 0 else -LIMIT for name in names])
        for runner, guesses in self.turns():
            for solution in runner.advance(1, guesses, ceiling).tolist():
                bound = max(int(each.tally[search.BOUND]) for each in self.runners)
                report(solution, self.sign * bound)
                ceiling = cost(solution) - 1
                first.favour(solution)
            if runner.finished:
                break
        return self.answer([], True)
