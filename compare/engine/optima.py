"""Judging the solves of one problem that has an objective.

An optimum, a bound and "there is no solution" are all a `BoundClaim`. Where the other solvers do
not settle one, a reference is asked for a solution that beats it.
"""

import math
from collections import defaultdict

from compare.engine.claimants import Claimants
from compare.engine.curves import trajectory_of
from compare.engine.plan import Job
from compare.engine.reference import Question, lineage_of_reference
from compare.engine.rows import Row
from compare.engine.satisfaction import Ruling
from compare.verify import rules
from compare.verify.claims import BoundClaim, BoundEvidence, Witness
from compare.verify.fault import Fault, FaultKind
from compare.verify.status import Status
from solvers import Solution
from solvers.problems.objective import Value, sign_of

# A solve that ends with one of these statuses keeps the solutions that it found. `unsupported` is
# among them because a solver that our loop optimises may refuse a later demand for a better
# solution.
KEEPS_ITS_SOLUTIONS = (Status.TIMEOUT, Status.MEMORY, Status.UNSUPPORTED)


def judge_optima(job: Job, claimants: Claimants) -> list[Row]:
    inquiry = OptimumInquiry(job, claimants)
    # The tightest bound is checked first, since evidence that confirms it confirms the others too.
    for label in sorted(inquiry.claims, key=lambda label: -inquiry.claims[label].dual_bound):
        inquiry.ask_references(label)
        inquiry.try_own_engine(label)
    return [inquiry.row(label) for label in job.solvers]


class OptimumInquiry:
    """The claims on one problem, and the evidence that has been gathered on them."""

    def __init__(self, job: Job, claimants: Claimants) -> None:
        self.job = job
        self.problem = job.entry.puzzle
        self.claimants = claimants
        self.trajectories = {
            label: trajectory_of(self.problem, job.replies[label]) for label in job.solvers
        }
        self.evidence = BoundEvidence()
        # This has the claims only of those solvers whose solutions are all valid.
        self.claims: dict[str, BoundClaim] = {}
        # For each claimed bound, this maps each reference that failed to settle it to the reason.
        self.failures: dict[Value, dict[str, str]] = defaultdict(dict)
        for label, trajectory in self.trajectories.items():
            if trajectory.incumbent:
                self.evidence.add_solution(Witness(trajectory.incumbent, trajectory.cost, label))
            if trajectory.claim and trajectory.invalid is None:
                self.claims[label] = trajectory.claim
                prover = claimants.lineage(label).on(self.problem)
                self.evidence.add_bound(prover, trajectory.claim.dual_bound)
        if job.entry.solution:
            self.add_solution(job.entry.solution, "the puzzle's source")

    def add_solution(self, solution: Solution, finder: str) -> None:
        cost = sign_of(self.problem.sense) * rules.objective_value(self.problem, solution)
        self.evidence.add_solution(Witness(solution, cost, finder))

    def time_taken(self, label: str) -> float:
        """The seconds that a solver took to prove its claim, which set a reference's time limit.

        For a mere bound this is 0. The solver used its whole time limit to reach that bound, and
        spending as much again would be too slow.
        """
        return self.job.replies[label].wall_s if self.claims[label].is_a_proof else 0.0

    def ask_references(self, label: str) -> None:
        claim, lineage = self.claims[label], self.claimants.lineage(label)
        failures = self.failures[claim.dual_bound]
        # Up to three references are asked. The first must not share any rewriting with the
        # claimant. The second may. The third attempt can reach mac, which becomes available only
        # once another reference has failed.
        for claimant in (lineage.on(self.problem), lineage, lineage):
            if not self.evidence.is_open(claim, claimant):
                continue
            took_s = self.time_taken(label) if claimant is lineage else 0.0
            question = self.claimants.reference.question(
                self.problem, 1, claimant, took_s, self.job.replies, failures
            )
            if question and question.reference not in failures:
                self.ask(question, claim)

    def try_own_engine(self, label: str) -> None:
        claim, reply = self.claims[label], self.job.replies[label]
        failures = self.failures[claim.dual_bound]
        question = self.claimants.second_try(label, reply, self.time_taken(label))
        if not question or question.reference in failures:
            return
        if not self.evidence.is_open(claim, self.claimants.lineage(label)):
            return
        # A second try can refute a bound only by finding a solution. So it is skipped unless the
        # solver finished its search, or found its first solution within the time of the second try.
        curve = self.trajectories[label].curve
        first_s = min((p.time_s for p in curve if p.objective is not None), default=math.inf)
        if reply.exhausted or first_s < question.timeout:
            self.ask(question, claim)
            failures.setdefault(question.reference, f"{question.reference} found nothing better")

    def ask(self, question: Question, claim: BoundClaim) -> None:
        name, _, timeout = question
        search = self.claimants.reference.search_below(name, self.problem, claim, timeout)
        for solution in search.solutions:
            self.add_solution(solution, name)
        if search.all_of_them:
            self.evidence.add_bound(lineage_of_reference(name).on(self.problem), claim.dual_bound)
        elif not self.evidence.witness_against(claim):
            reason = search.failure or f"{name} found nothing clearly better"
            self.failures[claim.dual_bound][name] = reason

    def row(self, label: str) -> Row:
        job, trajectory, reply = self.job, self.trajectories[label], self.job.replies[label]
        status, answer, fault, _ = self.ruling(label)
        detail = "; ".join(str(said) for said in (fault, reply.note) if said)
        # From here on only the number of solutions is needed.
        reply = reply._replace(solutions=(b"",) if answer else (), points=())
        curve = trajectory.curve if trajectory.invalid is None else ()
        return Row(
            job.entry, job.repeat, label, status, answer, detail, reply, job.host, fault, curve
        )

    def ruling(self, label: str) -> Ruling:
        _, incumbent, _, claim, invalid = self.trajectories[label]
        if invalid is not None:
            return Ruling(Status.WRONG, invalid, rules.faults(self.problem, invalid)[0])
        doubt = None
        if claim:
            witness = self.evidence.witness_against(claim)
            if witness:
                return Ruling(Status.WRONG, incumbent, claim.fault(self.problem, witness))
            doubt = self.doubt(label, claim)
        failure = self.job.replies[label].failure
        if failure and not (incumbent and failure in KEEPS_ITS_SOLUTIONS):
            status = Status(failure)
        elif claim and claim.is_a_proof and not failure:
            status = Status.SOLVED if incumbent else Status.UNSOLVABLE
        else:
            status = Status.FEASIBLE if incumbent else Status.STUCK
        return Ruling(status, incumbent, doubt)

    def doubt(self, label: str, claim: BoundClaim) -> Fault | None:
        """An "unconfirmed" fault with the reason, or None if the claim has been confirmed."""
        if self.evidence.confirms(claim, self.claimants.lineage(label)):
            return None
        reason = "; ".join(self.failures[claim.dual_bound].values())
        reason = reason or "no other solver has shown it"
        if not claim.is_a_proof:
            reason = f"its bound; {reason}"
        return Fault((), reason, FaultKind.UNCONFIRMED)
