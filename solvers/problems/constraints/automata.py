"""The regular constraint, which has a finite automaton read a list of values as a word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from solvers.problems.building import choice, member
from solvers.problems.constraints.base import Global, Trees
from solvers.problems.expression import Node, Rows, Tree


class Regular(Global):
    """The automaton, which need not be deterministic, accepts the values of `xs`."""

    signature = "regular([xs], [(state, value, state), ...], start, [finals])"
    constant = ("start", "finals")

    def is_ordinary(self, *args: Any) -> bool:
        """Whether the automaton is deterministic, with every state in some transition.

        Most libraries take no other kind.
        """
        _, rows, start, finals = args
        states = {state for row in rows for state in row[::2]}
        is_deterministic = len({row[:2] for row in rows}) == len(rows)
        return super().is_ordinary(*args) and is_deterministic and states >= {start, *finals}

    def decompose(self, xs: Trees, rows: Rows, start: int, finals: Sequence[int]) -> Iterator[Tree]:
        """Apply the subset construction, one item at a time.

        After each item, a new variable numbers the set of states that can have been reached.
        """
        moves: dict[tuple[int, int], set[int]] = defaultdict(set)
        for state, value, target in rows:
            moves[state, value].add(target)
        alphabet = sorted({value for _, value, _ in rows})
        reached: Tree = 0
        sets = [frozenset([start])]
        for x in xs:
            low, high = self.bounds(x)
            symbols = [value for value in alphabet if low <= value <= high]
            # All the values that have no transition are mapped to one extra symbol.
            if len(symbols) <= high - low:
                other = max(alphabet, default=0) + 1
                x = self.helper(choice(member(x, symbols), x, other), [*symbols, other])
                symbols.append(other)
            numbers: dict[frozenset[int], int] = {}
            steps = set()
            for number, states in enumerate(sets):
                for value in symbols:
                    targets = frozenset().union(*[moves.get((s, value), ()) for s in states])
                    steps.add((number, value, numbers.setdefault(targets, len(numbers))))
            before = reached
            reached = self.context.new_variable(range(len(numbers)))
            self.context.require(Node("in", (before, x, reached), frozenset(steps)))
            sets = list(numbers)
        yield member(reached, [n for n, states in enumerate(sets) if states.intersection(finals)])
