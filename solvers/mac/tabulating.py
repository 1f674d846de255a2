"""Evaluates a small expression for all values of its variables, to state it as a table.

A table's propagator is arc consistent for the whole expression. Separate propagators for the
expression's parts need not be.
"""

from collections.abc import Hashable, Mapping
from math import prod
from typing import NamedTuple

import numpy as np

from solvers.mac.domains import after, high, low
from solvers.mac.native import Ints, entry
from solvers.mac.network import Domain, Network
from solvers.mac.propagators import predicate
from solvers.mac.propagators.predicate import LENGTH, UNDEFINED, VARIABLES, Step, evaluate
from solvers.mac.store import Store
from solvers.problems.expression import Tree, scope

FEW = 2**12  # the most assignments that are tried for one table
FEW_PAIRS = 2**16  # Tables of two columns propagate more quickly, so they have a higher limit.
# Making the tables of one model may use this many steps of the stack machine in predicate.py. That
# takes under a second.
BUDGET = 2**26


class Tabulation(NamedTuple):
    """The rows that an expression allows for its variables."""

    variables: list[int]
    rows: Ints
    # This identifies the rows, which are shared by expressions of the same shape and domains.
    name: Hashable


class Tabulator:
    """Makes the tables of one model, within a budget of work."""

    def __init__(self, network: Network, variables: Mapping[str, int]) -> None:
        self.network, self.variables = network, variables
        self.budget = BUDGET
        self.known: dict[Hashable, tuple[Ints, int]] = {}

    def table(self, tree: Tree, with_value: bool, at_least: int = 0) -> Tabulation | None:
        """Make a table of the assignments for which the tree holds.

        If `with_value` is set, the table has every assignment, with the tree's value in a last
        column. The result is None if there are too many assignments to try, and `at_least` raises
        that limit.
        """
        names = scope(tree)
        xs = [self.variables[name] for name in names]
        domains = [self.network.domains[x] for x in xs]
        most = max(at_least, FEW_PAIRS if len(xs) + with_value == 2 else FEW)
        if not xs or prod(map(len, domains)) > most or not all(map(self.network.is_narrow, xs)):
            return None
        steps = predicate.program(tree, {name: place for place, name in enumerate(names)})
        if (key := (with_value, *steps, *domains)) not in self.known:
            if (work := prod(map(len, domains)) * len(steps)) > self.budget:
                return None
            self.budget -= work
            self.known[key] = _rows(steps, domains, with_value), len(self.known)
        return Tabulation(xs, *self.known[key])


def _rows(steps: list[Step], domains: list[Domain], with_value: bool) -> Ints:
    network = Network()
    p = predicate.post(network, steps, list(map(network.variable, domains)), forward=False)
    rows = np.empty((prod(map(len, domains)), len(domains) + 1), np.int64)
    network.close()
    _fill(network.new_store(found=rows.ravel()), p, len(rows))
    values = rows[:, -1]
    # Any value will do in place of an undefined one, since `Flattening.require_defined` ensures
    # that it is either ruled out or not used.
    values[values == UNDEFINED] = 0
    return rows if with_value else rows[values != 0, :-1]


@entry
def _fill(s: Store, p: int, rows: int) -> None:
    values, length = s.scratch, s.cells[p + LENGTH]
    for place in range(length):
        values[place] = low(s, s.cells[p + VARIABLES + place])
    for row in range(rows):
        for place in range(length):
            s.found[row * (length + 1) + place] = values[place]
        s.found[row * (length + 1) + length] = evaluate(s, p)
        # Step to the next assignment, with the last variable changing fastest.
        for place in range(length - 1, -1, -1):
            x = s.cells[p + VARIABLES + place]
            values[place] = after(s, x, values[place])
            if values[place] <= high(s, x):
                break
            values[place] = low(s, x)
