"""Starting the compiled search, and collecting what it finds."""

from collections.abc import Sequence

import numpy as np

from solvers.contract import Answer, Report
from solvers.mac import search
from solvers.mac.network import LIMIT
from solvers.mac.ordering import ORDERS
from solvers.mac.stating import Checks, Propagators
from solvers.mac.store import FAVOURITE, WEIGHT
from solvers.problems.expression import Node, Tree, evaluator
from solvers.problems.model import Model
from solvers.rewriting.sums import linear_form

PATIENCE = 100  # failures before the first restart
BATCH = 2**16  # values of solutions that are collected at a time


class Run:
    """One search of one model."""

    def __init__(self, model: Model, inference: str, order: str, restarts: bool) -> None:
        self.model, self.sign = model, -1 if model.objective and model.objective.maximize else 1
        goal: Tree | None = model.objective.tree if model.objective else None
        self.goal = goal = Node("neg", (goal,)) if goal is not None and self.sign < 0 else goal
        is_arc, restarts = inference == "arc", restarts and order == "wdeg"
        stated = Propagators(model, goal) if is_arc else Checks(model, goal, inference == "forward")
        network, variables = stated.network, stated.variables

        helpers = set() if model.objective else set(model.helpers)
        telling = [x for name, x in variables.items() if name not in helpers]
        choices = telling + [x for name, x in variables.items() if name in helpers]
        for x in choices:
            network.cells[x + FAVOURITE] = -LIMIT
            network.cells[x + WEIGHT] = max(1, network.cells[x + WEIGHT])
        if restarts and goal is not None:  # begin at the end that suits the objective
            for term, weight in linear_form((1, goal))[0].items():
                if isinstance(term, str) and weight < 0:
                    network.cells[variables[term] + FAVOURITE] = LIMIT

        self.impossible = network.impossible
        self.batch = np.empty((BATCH // len(variables) + 1, len(variables)), np.int64)
        self.tally = np.zeros(search.TALLIES, np.int64)
        self.tally[search.BOUND] = -LIMIT
        self.store = network.finish(
            choices=np.array(choices, np.int64),
            telling=len(telling),
            choosable=len(choices),
            first_open=network.put([0]),
            shown=np.array(list(variables.values()), np.int64),
            width=len(variables),
            objective=stated.objective,
            guesses_all=not is_arc,
            order=ORDERS[order],
            restart_at=PATIENCE * restarts,
            patience=PATIENCE * restarts,
            culprit=-1,
            path=np.empty(search.GUESS * 64 * len(choices), np.int64),  # halving takes many
            found=self.batch.ravel(),
            tally=self.tally,
            trail=np.empty(0, np.int64),
        )
        self.lengthen_trail()

    def lengthen_trail(self) -> None:
        """A node saves each cell at most twice: while it chooses, and then after its guess."""
        old, node = self.store.trail, 2 * len(self.store.cells) + 8
        limit = max(BATCH, 2 * len(old))
        trail = np.empty(limit + node, np.int64)
        trail[: len(old)] = old
        self.store.put(trail=trail, trail_limit=limit)

    def next_solutions(self, wanted: int, ceiling: int = LIMIT) -> list[Sequence[int]]:
        """Fewer than are wanted only if there are no more."""
        self.tally[search.FOUND] = 0
        while (
            not self.impossible and search.search(self.store, wanted, ceiling) == search.TRAIL_FULL
        ):
            self.lengthen_trail()
        solutions: list[Sequence[int]] = self.batch[: self.tally[search.FOUND]].tolist()
        return solutions

    def answer(self, solutions: list[Sequence[int]], exhausted: bool) -> Answer:
        counters = {"guesses": search.GUESSES, "failures": search.FAILURES}
        return Answer(solutions, exhausted, {k: int(self.tally[at]) for k, at in counters.items()})

    def solve(self, limit: int) -> Answer:
        solutions: list[Sequence[int]] = []
        while wanted := min(limit - len(solutions), len(self.batch)):
            solutions += (more := self.next_solutions(wanted))
            if len(more) < wanted:
                break
        return self.answer(solutions, len(solutions) < limit)

    def optimise(self, report: Report) -> Answer:
        assert self.goal is not None
        cost = evaluator(self.goal, {name: at for at, name in enumerate(self.model.variables)})
        ceiling = LIMIT
        while found := self.next_solutions(1, ceiling):
            ceiling = cost(found[0]) - 1
            report(found[0], self.sign * int(self.tally[search.BOUND]))
        return self.answer([], True)
