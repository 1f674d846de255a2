"""Finding the fewest constraints without which a problem has a solution.

Such a set is known as a minimum correction set. It must be a *hitting set* of the conflicts, which
means that it has a member of each. A first set is grown greedily from the conflicts that turn up.
Then CP-SAT is asked again and again for a smaller hitting set of the known conflicts. Dropping that
set either gives a solution, and so a better answer, or reveals a new conflict. When there is no
smaller hitting set, the last answer is a smallest one.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from compare.diagnosis.parts import Subproblem
from compare.diagnosis.parts.base import Relaxation, Satisfied
from compare.diagnosis.why.conflicts import Conflict, Minimiser
from compare.diagnosis.why.oracle import Oracle
from solvers.cpsat.loading import parse

# CP-SAT puts constraints with selectors into its linear relaxation only at this level.
PARAMETERS = {"linearization_level": "2"}
# A solve of the constraints that are not dropped gets this many times the usual time, since the
# search cannot go on without its answer.
EFFORT = 100


class Drop(NamedTuple):
    constraints: list[int]
    rest: Satisfied  # a verified solution of all the other constraints, on all the variables
    is_smallest: bool


class Undecided(Exception):
    """A solve has failed, so the search cannot go on."""


class DropSearch:
    def __init__(self, first: Conflict, oracle: Oracle) -> None:
        self.oracle = oracle
        self.parts = oracle.parts
        # These are the known conflicts, without the problem's rules, which cannot be dropped.
        self.conflicts: list[list[int]] = []
        self.first = first
        self.line_sizes = {
            constraint: len(line)
            for line in self.parts.by_line(self.parts.constraints).values()
            for constraint in line
        }

    def drops(self) -> Iterator[Drop]:
        """Yield ever smaller sets of constraints to drop. Nothing is yielded if the problem's rules
        alone have no solution.
        """
        try:
            self.add(self.first)
            dropped: list[int] = []
            rest = None
            while rest is None:
                dropped.append(self.likeliest(self.conflicts[-1]))
                rest = self.solution_without(dropped)
            while len(dropped) > 1:
                yield Drop(sorted(dropped), rest, is_smallest=False)
                smaller = self.smaller_than(len(dropped))
                if smaller is None:
                    break
                dropped, rest = smaller
            yield Drop(sorted(dropped), rest, is_smallest=True)
        except Undecided:
            return

    def add(self, conflict: Conflict) -> None:
        members = [each for each in conflict.constraints if each not in self.parts.rules]
        if not members:
            raise Undecided
        self.conflicts.append(members)

    def likeliest(self, members: list[int]) -> int:
        """The member that is in the most conflicts. Of those, we prefer a simple constraint to a
        global one, and then one whose line states few constraints, since a special case is more
        often the mistake than a general rule.
        """
        counts = Counter(each for conflict in self.conflicts for each in conflict)

        def likelihood(member: int) -> tuple[int, ...]:
            is_simple = self.parts.relaxes_exactly(member)
            return counts[member], is_simple, -self.line_sizes[member], member

        return max(members, key=likelihood)

    def solution_without(self, dropped: list[int]) -> Satisfied | None:
        """A solution of the other constraints. If there is none, their conflict is added."""
        gone = set(dropped)
        rest = [each for each in self.parts.constraints if each not in gone]
        if 2 * len(rest) > len(self.parts.constraints):
            response = self.oracle.ask(rest, effort=EFFORT)
        else:  # `ask` would leave out the unused variables.
            response = self.oracle.solve(Subproblem(rest, self.parts.variables), EFFORT)
        if response.failure:
            raise Undecided
        if response.prover:
            conflict = Conflict(rest, response.prover)
            minimiser = Minimiser(conflict, self.oracle)
            minimiser.narrow()
            # This conflict is not shown, so it need not be minimal. It is minimised only if it is
            # large, since a large conflict rules out few candidates.
            if len(conflict.constraints) > 2 * len(self.first.constraints):
                minimiser.finish()
            self.add(conflict)
        return response.satisfied

    def smaller_than(self, size: int) -> tuple[list[int], Satisfied] | None:
        """A smaller set to drop, with a solution of the rest, or None if there is no such set."""
        while True:
            candidate = self.candidate(size - 1)
            if candidate is None:
                return None
            rest = self.solution_without(candidate)
            if rest:
                return candidate, rest

    def candidate(self, most: int) -> list[int] | None:
        """A hitting set of the known conflicts with at most this many constraints, if one exists.

        The constraints that take a selector must also hold unless they are dropped, so few
        candidates turn out to be wrong. The constraints that take none are ignored, which cannot
        rule out a valid set.
        """
        exact = [each for each in self.parts.constraints if self.parts.relaxes_exactly(each)]
        relaxation = self.parts.relaxation(exact) if exact else None
        proto, selectors = relaxation or Relaxation(parse(b""), {})
        for constraint in {each for conflict in self.conflicts for each in conflict}:
            if constraint not in selectors:
                selectors[constraint] = len(proto.variables)
                proto.variables.add(domain=(0, 1))
        for rule in self.parts.rules.intersection(selectors):
            proto.constraints.add().bool_or.literals.append(selectors.pop(rule))
        for conflict in self.conflicts:
            proto.constraints.add().bool_or.literals.extend([~selectors[each] for each in conflict])
        # A selector may be a negated literal, which a sum cannot hold. So each selector gets a
        # plain variable that is 1 if the selector is false.
        drops = {}
        for constraint, selector in selectors.items():
            drops[constraint] = len(proto.variables)
            proto.variables.add(domain=(0, 1))
            proto.constraints.add().exactly_one.literals.extend([selector, drops[constraint]])
        count = proto.constraints.add().linear
        count.vars.extend(drops.values())
        count.coeffs.extend([1] * len(drops))
        count.domain.extend([0, most])

        oracle = self.oracle
        reply = oracle.solve_proto(oracle.solvers[0], proto, PARAMETERS, oracle.limit.left)
        if reply.solutions:
            return [constraint for constraint, drop in drops.items() if reply.solutions[0][drop]]
        if not reply.exhausted:
            raise Undecided
        return None
