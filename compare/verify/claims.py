"""Claims, and the evidence for and against them.

A verifier can check a solution, but not a *claim*: "there is no solution", "there are only these",
or "none is better than this". A claim is *refuted* by a *witness*, which is a verified solution
that contradicts it. It is *confirmed* when an independent solver has searched all that the claim
covers, and has found no witness. Until then it is *open*.

Nothing here runs a solver or reads a file, so a live run and a loaded one follow the same rules.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

from compare.verify.fault import Fault, FaultKind
from compare.verify.status import Status
from solvers import Problem, Solution
from solvers.problems.objective import Value, beats, sign_of

Key = TypeVar("Key")


class Prover(Protocol):
    """A solver whose search may confirm another solver's claim."""

    def confirms(self, claimant: Any) -> bool: ...


class Witness(NamedTuple):
    solution: Solution
    cost: Value  # its objective value, negated if that is to be maximised
    finder: str  # a solver's label, or where else the solution came from


class BoundClaim(NamedTuple):
    """The claim that no solution costs less than `dual_bound`.

    A solver may claim a mere bound, an optimum, or that there is no solution. For an optimum, the
    bound is the cost of the solver's best solution. For "there is no solution", it is infinity.
    """

    dual_bound: Value
    incumbent_cost: Value = math.inf  # the cost of the claimant's best solution

    @property
    def is_a_proof(self) -> bool:
        """Whether the claim is of optimality or of no solution, as opposed to a mere bound."""
        return self.dual_bound >= self.incumbent_cost

    def is_refuted_by(self, cost: Value) -> bool:
        """Whether a verified solution of this cost refutes the claim. A claim that there is no
        solution is refuted by any cost.
        """
        return self.dual_bound == math.inf or beats(cost, self.dual_bound)

    def fault(self, problem: Problem, witness: Witness) -> Fault:
        """The fault in this claim, given a witness that refutes it."""
        found = f"{witness.finder} has {problem.answer_text(witness.solution)}"
        if self.dual_bound == math.inf:
            return Fault((), found, FaultKind.FALSE_NONE, witness=witness.solution)
        kind = FaultKind.FALSE_OPTIMUM if self.is_a_proof else FaultKind.FALSE_BOUND
        sign = sign_of(problem.sense)
        reason = f"{sign * witness.cost} beats {sign * self.dual_bound}: {found}"
        return Fault((), reason, kind, witness=witness.solution)


def stored_claim(
    status: str, sense: str, objective: Value | None, bound: Value | None
) -> BoundClaim | None:
    """The claim in a row of results.csv, if it has one that has not been refuted already."""
    if status == Status.UNSOLVABLE:
        return BoundClaim(math.inf)
    if status == Status.SOLVED:
        bound = objective
    if status == Status.WRONG or bound is None:
        return None
    sign = sign_of(sense)
    return BoundClaim(sign * bound, math.inf if objective is None else sign * objective)


def refuted_claims(
    claims: Mapping[Key, BoundClaim], costs: Mapping[Key, Value]
) -> list[tuple[Key, Key]]:
    """Check the claims of one problem's solves against the costs of their verified solutions.

    Returns the key of each refuted claim, with the key of the best solution.
    """
    if not costs:
        return []
    best = min(costs, key=costs.__getitem__)
    return [(key, best) for key, claim in claims.items() if claim.is_refuted_by(costs[best])]


@dataclass
class BoundEvidence:
    """What is known of one problem that has an objective."""

    best: Witness | None = None
    dual_bounds: list[tuple[Prover, Value]] = field(default_factory=list)

    def add_solution(self, witness: Witness) -> None:
        if self.best is None or witness.cost < self.best.cost:
            self.best = witness

    def add_bound(self, prover: Prover, dual_bound: Value) -> None:
        self.dual_bounds.append((prover, dual_bound))

    def witness_against(self, claim: BoundClaim) -> Witness | None:
        if self.best and claim.is_refuted_by(self.best.cost):
            return self.best
        return None

    def confirms(self, claim: BoundClaim, claimant: Prover) -> bool:
        """Whether an independent solver has proved a bound that is at least as tight as the
        claim's, and that no witness refutes.
        """
        for prover, dual_bound in self.dual_bounds:
            is_as_tight = not beats(dual_bound, claim.dual_bound)
            stands = not self.witness_against(BoundClaim(dual_bound))
            if is_as_tight and stands and prover.confirms(claimant):
                return True
        return False

    def is_open(self, claim: BoundClaim, claimant: Prover) -> bool:
        return not (self.witness_against(claim) or self.confirms(claim, claimant))


@dataclass(slots=True)
class CountEvidence:
    """What is known of the solutions of one problem without an objective.

    This evidence settles two kinds of claim. One is "there are only these solutions", which
    includes "there is none". The other is "these cells have these values in every solution".
    """

    problem: Problem
    # Each verified solution, with the name of whoever found it.
    witnesses: dict[Solution, str] = field(default_factory=dict)
    # The witnesses' projections. Two solutions with the same projection count as one.
    projections: set[Solution] = field(default_factory=set)
    # Each solver that has finished its search, with the number of solutions that it found.
    counts: list[tuple[Prover, int]] = field(default_factory=list)
    givens_clash: bool = False  # If the givens clash, no search is needed to rule out a solution.

    def add_solution(self, solution: Solution, finder: str) -> None:
        projection = self.problem.projection(solution)
        if projection not in self.projections:
            self.projections.add(projection)
            self.witnesses[solution] = finder

    def add_count(self, prover: Prover, count: int) -> None:
        self.counts.append((prover, count))

    def is_complete_for(self, claimant: Prover) -> bool:
        """Whether the witnesses are known to be all the solutions, without trusting the
        claimant.
        """
        for prover, count in self.counts:
            if count == len(self.witnesses) and prover.confirms(claimant):
                return True
        return self.givens_clash

    def fault_in_count(self, solutions: Sequence[Solution], claimant: Prover) -> Fault | None:
        """The fault, if any, in a claim that these valid and distinct solutions are the
        only ones.
        """
        if len(solutions) >= len(self.witnesses):
            return None
        listed = set(map(self.problem.projection, solutions))
        witness = next(w for w in self.witnesses if self.problem.projection(w) not in listed)
        if not solutions:
            return Fault((), self.finding(witness), FaultKind.FALSE_NONE, witness=witness)
        reason = f"more than {len(solutions)}, "
        if self.is_complete_for(claimant):
            reason += f"namely {len(self.witnesses)}, and "
        return Fault((), reason + self.finding(witness), FaultKind.FALSE_COUNT, witness=witness)

    def disagreement(self, partial: Solution) -> tuple[int, Solution] | None:
        """A cell that a partial solution has filled, and a witness with another value there."""
        filled = filled_cells(partial)
        values = [partial[cell] for cell in filled]
        for witness in self.witnesses:
            if [witness[cell] for cell in filled] != values:
                return next(cell for cell in filled if witness[cell] != partial[cell]), witness
        return None

    def fault_in_deductions(self, partial: Solution) -> Fault | None:
        """The fault, if any, in a claim that every solution agrees with this partial solution."""
        disagreement = self.disagreement(partial)
        if not disagreement:
            return None
        cell, witness = disagreement
        reason = f"{self.problem.names[cell]} need not be {partial[cell]}, {self.finding(witness)}"
        return Fault((cell,), reason, FaultKind.UNSOUND_DEDUCTION, witness=witness)

    def finding(self, witness: Solution) -> str:
        """A phrase that gives a witness and its finder. A grid is written without separators
        between its rows, so that the user can paste it.
        """
        text = self.problem.answer_text(witness)
        if " " not in text:
            text = text.replace("/", "")
        return f"{self.witnesses[witness]} has {text}"


def filled_cells(partial: Solution) -> list[int]:
    blank = 0 if isinstance(partial, bytes) else None
    return [cell for cell, value in enumerate(partial) if value != blank]
