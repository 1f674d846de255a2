"""Elimination, then plain backtracking in the declared order of the variables."""

from collections.abc import Iterator

from solvers.contract import Answer
from solvers.plain.network import Broken, NoCandidate, PlainConstraint, PlainNetwork, Term, Variable
from solvers.problems.model import Model


def solve(model: Model, limit: int) -> Answer:
    network = PlainNetwork(model)
    try:
        network.start()
        network.eliminate()
    except (NoCandidate, Broken):
        return Answer([], True, {"guesses": 0, "filled": network.deduced})
    solutions, guesses = backtrack(network, limit)
    counters = {"guesses": guesses, "filled": network.deduced}
    return Answer(solutions, len(solutions) < limit, counters)


def backtrack(network: PlainNetwork, limit: int) -> tuple[list[tuple[int, ...]], int]:
    """Search depth first. Returns the solutions and the number of guesses.

    A constraint is checked when its last unknown is guessed.
    """
    values = network.values
    unknowns = [variable for variable, filled in enumerate(network.filled) if not filled]
    checks: dict[Variable, list[PlainConstraint]] = {variable: [] for variable in unknowns}
    terms: dict[Variable, list[Term]] = {variable: [] for variable in unknowns}
    for constraint in network.constraints:
        if len(constraint.unknowns) > 1:
            checks[max(constraint.unknowns)].append(constraint)
    for group in network.groups:
        for term in group.terms:
            if term.unknowns:
                terms[max(term.unknowns)].append(term)

    def guesses_for(variable: Variable) -> Iterator[bool]:
        """Assign in turn each candidate that breaks no constraint, and yield while it is set."""
        for value in network.candidates[variable]:
            values[variable] = value
            claimed = []
            for term in terms[variable]:
                taken = term.group.taken
                outcome = value if term.is_variable else term.value(values)
                if outcome in taken:
                    break
                taken.add(outcome)
                claimed.append((taken, outcome))
            else:
                if all(constraint.holds(values) for constraint in checks[variable]):
                    yield True
            for taken, outcome in claimed:
                taken.remove(outcome)

    solutions: list[tuple[int, ...]] = []
    # We keep our own stack, since a model may have too many variables for recursion.
    stack: list[Iterator[bool]] = []
    guesses = 0
    while True:
        if len(stack) < len(unknowns):
            stack.append(guesses_for(unknowns[len(stack)]))
        else:
            solutions.append(tuple(values))
            if len(solutions) == limit:
                return solutions, guesses
        while stack and not next(stack[-1], False):
            stack.pop()
        if not stack:
            return solutions, guesses
        guesses += 1
