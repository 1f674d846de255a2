"""Finding a *conflict*: some constraints that cannot all hold.

A conflict is *minimal* if the rest of it has a solution whichever member is left out. It is
then also known as a minimal unsatisfiable subset (MUS), or an irreducible infeasible subset (IIS).
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial

from compare.diagnosis.parts.base import Satisfied
from compare.diagnosis.reduction import minimal
from compare.diagnosis.why.oracle import Oracle

# If the solve without some member runs out of time, it is tried again with these multiples of the
# usual time.
EFFORTS = (1, 4, 16, 64)
# The search for a conflict on fewer lines ends when its solves have had this many constraints in
# all.
MAX_WORK = 40_000
# A problem with more constraints is large: MAX_WORK would allow fewer than ten solves of it.
LARGE = MAX_WORK // 10


@dataclass
class Conflict:
    constraints: list[int]
    prover: str  # the solver which claims that they have no solution
    # For each member that is known to be needed, a verified solution of all the others.
    witnesses: dict[int, Satisfied] = field(default_factory=dict)

    @property
    def is_minimal(self) -> bool:
        return self.witnesses.keys() >= set(self.constraints)


class Minimiser:
    """Makes a conflict smaller, in place. The constraints remain a conflict after every step, so
    the work may be stopped at any time.

    `report` is called after each solve.
    """

    def __init__(
        self, conflict: Conflict, oracle: Oracle, report: Callable[[], None] = lambda: None
    ) -> None:
        self.conflict = conflict
        self.oracle = oracle
        self.report = report

    def narrow(self) -> None:
        """Shrink the conflict in large steps, first to CP-SAT's cores and then by whole source
        lines. Afterwards every line of the conflict is needed.
        """
        conflict = self.conflict
        # A core is taken again for as long as that halves the conflict.
        while len(conflict.constraints) > 2:
            size = len(conflict.constraints)
            core = self.oracle.core(conflict.constraints)
            if core is None or len(core) == size:
                break
            is_taken = self.holds(core)
            if not is_taken or 2 * len(core) > size:
                break
        lines = list(self.oracle.parts.by_line(conflict.constraints).values())
        minimal(lines, lambda kept: self.holds([each for line in kept for each in line]))

    def finish(self) -> None:
        """Leave out single constraints, until each that is left is known to be needed."""
        for effort in EFFORTS:
            if not self.conflict.is_minimal:
                minimal(self.conflict.constraints, partial(self.holds, effort=effort))

    def holds(self, fewer: list[int], effort: float = 1) -> bool:
        """Whether these members are a conflict by themselves. If so, they become the conflict."""
        conflict = self.conflict
        gone = set(conflict.constraints).difference(fewer)
        if not gone.isdisjoint(conflict.witnesses):
            return False
        response = self.oracle.ask(sorted(fewer), effort=effort)
        if response.prover:
            conflict.constraints = sorted(fewer)
            conflict.prover = response.prover
        elif response.satisfied and len(gone) == 1:
            conflict.witnesses[gone.pop()] = response.satisfied
        self.report()
        return bool(response.prover)


def on_fewer_lines(first: Conflict, oracle: Oracle) -> Iterator[Conflict]:
    """Yield ever better minimal conflicts. A conflict is better if it is on fewer source lines, or
    on equally many with fewer constraints.

    A conflict on fewer lines must lack some line of the current one. So each of those lines is left
    out of the problem in turn, and any conflict that remains is treated in the same way. In a large
    problem, only the lines of the first conflict are searched, with all their constraints.
    """
    parts = oracle.parts
    lines = parts.by_line(parts.constraints)
    if len(parts.constraints) > LARGE:
        lines = {key: lines[key] for key in parts.by_line(first.constraints)}

    def size(conflict: Conflict) -> tuple[int, int]:
        return len(parts.by_line(conflict.constraints)), len(conflict.constraints)

    best = first
    most_work = oracle.work + MAX_WORK
    tried: set[frozenset[Hashable]] = set()
    # Leaving out any one of these sets of lines gives the problem a solution.
    enough: list[frozenset[Hashable]] = []
    waiting = deque([(frozenset[Hashable](), first)])
    while waiting:
        left_out, conflict = waiting.popleft()
        # The line with the most constraints is left out first, since that gives the smallest
        # problem.
        for line in sorted(parts.by_line(conflict.constraints), key=lambda key: -len(lines[key])):
            if size(best)[0] <= 1 or oracle.work > most_work:
                return
            without = left_out | {line}
            if without in tried or any(each <= without for each in enough):
                continue
            tried.add(without)
            rest = sorted(each for key in lines if key not in without for each in lines[key])
            response = oracle.ask(rest)
            if response.failure:  # We give up, since the other questions are likely to be as hard.
                return
            if response.satisfied:
                enough.append(without)
                continue
            other = Conflict(rest, response.prover)
            minimiser = Minimiser(other, oracle)
            minimiser.narrow()
            waiting.append((without, other))
            if size(other) < size(best):
                minimiser.finish()
                if other.is_minimal:
                    best = other
                    yield best


def domains_in(conflict: Conflict, oracle: Oracle) -> Iterator[int]:
    """Yield the variables whose domains are part of the cause.

    First, as many domains are widened as can be while the constraints remain a conflict. Each
    remaining variable is yielded only if widening its domain too gives a verified solution.
    """
    parts = oracle.parts
    scope = sorted({variable for each in conflict.constraints for variable in parts.scope(each)})
    variables = [each for each in scope or parts.variables if parts.domain(each)]

    def holds(kept: list[int]) -> bool:
        return bool(oracle.ask(conflict.constraints, set(variables).difference(kept)).prover)

    needed = minimal(variables, holds)
    widened = set(variables).difference(needed)
    for variable in needed:
        if oracle.ask(conflict.constraints, widened | {variable}).satisfied:
            yield variable
