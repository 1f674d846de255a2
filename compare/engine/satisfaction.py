"""Judging the solves of problems without an objective, a batch at a time.

First every solution is verified. Then, for each problem on which some solver makes a claim, an
`Inquiry` gathers the evidence: what the other solvers found and, if that does not settle it, what a
reference finds. Last, each reply gets its `Ruling`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from compare.engine.claimants import Claimants
from compare.engine.kinship import Lineage
from compare.engine.plan import Job
from compare.engine.reference import (
    Question,
    Search,
    count_distinct,
    lineage_of_reference,
    references_for,
)
from compare.engine.rows import Row
from compare.text import plural
from compare.verify import rules
from compare.verify.claims import CountEvidence
from compare.verify.fault import Fault, FaultKind
from compare.verify.status import Status
from solvers import Problem, Solution
from solvers.worker.wire import Reply


class Ruling(NamedTuple):
    status: Status
    answer: Solution
    fault: Fault | None = None
    remark: str = ""


@dataclass(slots=True)
class Inquiry:
    """The search for evidence on the claims about one problem."""

    job: Job
    evidence: CountEvidence
    # Whether some claimant got the problem through one of our rewritings, which could have a bug.
    is_rewritten: bool = False
    # The partial solutions that break a rule.
    broken_partials: set[Solution] = field(default_factory=set)
    questions: dict[str, Question] = field(default_factory=dict)  # by the claimant's label
    failures: dict[str, str] = field(default_factory=dict)  # why a reference settled nothing

    def add(self, reference: str, search: Search) -> None:
        for solution in search.solutions:
            self.evidence.add_solution(solution, reference)
        if search.failure:
            self.failures[reference] = search.failure

    def add_with_count(self, reference: str, search: Search) -> None:
        """Add the result of a search of the whole problem, and its count if it was exhaustive."""
        self.add(reference, search)
        if search.all_of_them:
            prover = lineage_of_reference(reference).on(self.evidence.problem)
            self.evidence.add_count(prover, len(search.solutions))


def judge_satisfaction(jobs: Sequence[Job], limit: int, claimants: Claimants) -> list[Row]:
    """Judge jobs without an objective. Each solver was asked for `limit` solutions."""
    batch = Batch(jobs, limit, claimants)
    batch.gather_evidence()
    return batch.rows()


class Batch:
    def __init__(self, jobs: Sequence[Job], limit: int, claimants: Claimants) -> None:
        self.jobs = jobs
        self.limit = limit
        self.claimants = claimants
        self.reference = claimants.reference
        answers = [
            (job.entry.puzzle, solution)
            for job in jobs
            for reply in job.replies.values()
            for solution in reply.solutions
        ]
        verdicts = zip(answers, rules.are_solutions(answers), strict=True)
        self.invalid = {answer for answer, is_valid in verdicts if not is_valid}
        # There is an inquiry for each job in which some solver makes a claim, keyed by the job's
        # index.
        self.inquiries: dict[int, Inquiry] = {}
        for place, job in enumerate(jobs):
            for reply in job.replies.values():
                if reply.partial is not None or (reply.exhausted and self.claims_count(reply)):
                    self.inquiries[place] = self.new_inquiry(job)
                    break

    def claims_count(self, reply: Reply) -> bool:
        """Whether the reply claims that the problem has no solutions other than those it gives."""
        return reply.exhausted and len(reply.solutions) < self.limit

    def new_inquiry(self, job: Job) -> Inquiry:
        """Start an inquiry with the evidence from the solvers' replies and the puzzle's source."""
        problem = job.entry.puzzle
        inquiry = Inquiry(job, CountEvidence(problem))
        for label, reply in job.replies.items():
            for solution in reply.solutions:
                if not self.invalid or (problem, solution) not in self.invalid:
                    inquiry.evidence.add_solution(solution, label)
            counts = self.claims_count(reply)
            if counts or reply.partial is not None:
                lineage = self.claimants.lineage(label)
                prover = lineage.on(problem)
                inquiry.is_rewritten |= prover is not lineage
                if counts and not self.wrong_solutions(problem, reply.solutions):
                    inquiry.evidence.add_count(prover, len(reply.solutions))
        if job.entry.solution:
            inquiry.evidence.add_solution(job.entry.solution, "the puzzle's source")
        return inquiry

    def gather_evidence(self) -> None:
        inquiries = list(self.inquiries.values())
        _check_partials(inquiries)
        rewritten = [inquiry for inquiry in inquiries if inquiry.is_rewritten]
        had_mac = None
        # A reference's failure makes mac available as a further reference. If that happens, the
        # loop runs again, so that mac gets the claims that are still open.
        while had_mac != self.reference.calls_on_mac:
            had_mac = self.reference.calls_on_mac
            self.consult(rewritten, avoid_rewritings=True)
            self.consult(inquiries, avoid_rewritings=False)
        for inquiry in inquiries:
            self.try_own_engines(inquiry)
            self.find_true_count(inquiry)

    def consult(self, inquiries: Iterable[Inquiry], avoid_rewritings: bool) -> None:
        """Put the open claims to references. Equal questions go to a reference together."""
        waiting: dict[Question, list[Inquiry]] = defaultdict(list)
        for inquiry in inquiries:
            for question in self.questions_of(inquiry, avoid_rewritings):
                waiting[question].append(inquiry)
        for (name, limit, timeout), askers in waiting.items():
            problems = [inquiry.evidence.problem for inquiry in askers]
            searches = self.reference.search(name, problems, limit, timeout)
            for inquiry, search in zip(askers, searches, strict=True):
                inquiry.add_with_count(name, search)

    def questions_of(self, inquiry: Inquiry, avoid_rewritings: bool) -> list[Question]:
        """The questions to ask about a problem. Each reference gets at most one, since a single
        search answers all the claims put to it."""
        by_reference: dict[str, Question] = {}
        for label, reply in inquiry.job.replies.items():
            question = self.question(inquiry, label, reply, avoid_rewritings)
            if not question:
                continue
            inquiry.questions[label] = question
            name, limit, timeout = question
            earlier = by_reference.get(name, question)
            by_reference[name] = Question(
                name, max(limit, earlier.limit), max(timeout, earlier.timeout)
            )
        return [each for name, each in by_reference.items() if name not in inquiry.failures]

    def question(
        self, inquiry: Inquiry, label: str, reply: Reply, avoid_rewritings: bool
    ) -> Question | None:
        """The question to ask a reference about one reply's claim, or None if none is needed.

        With `avoid_rewritings`, the reference must not share any rewriting with the claimant. Such
        a reference gets only the shortest time limit. A bug in a rewriting usually shows at once,
        and a reference that shares the rewriting can still be asked afterwards.
        """
        problem = inquiry.evidence.problem
        claimant, took_s = self.claimants.lineage(label), reply.wall_s
        if avoid_rewritings:
            with_rewritings = claimant.on(problem)
            if with_rewritings is claimant:
                return None
            claimant, took_s = with_rewritings, 0.0
        if not self.is_open(inquiry, claimant, reply):
            return None
        limit = len(reply.solutions) + 1 if self.claims_count(reply) else 2
        question = self.reference.question(
            problem, limit, claimant, took_s, inquiry.job.replies, inquiry.failures
        )
        if question or avoid_rewritings or reply.given:
            return question
        # No reference can confirm the claim, but the best one may still refute it. A claim about an
        # original is not asked here, since `try_own_engines` tries to refute that.
        return Question(references_for(problem, limit)[0], limit, self.reference.timeout)

    def try_own_engines(self, inquiry: Inquiry) -> None:
        for label, reply in inquiry.job.replies.items():
            question = self.claimants.second_try(label, reply, reply.wall_s)
            if question and self.is_open(inquiry, self.claimants.lineage(label), reply):
                name, limit, timeout = question
                (search,) = self.reference.search(name, [inquiry.evidence.problem], limit, timeout)
                inquiry.add(name, search)

    def find_true_count(self, inquiry: Inquiry) -> None:
        """If a solver's count is refuted as too low, search on for the true count. One extra
        solution is enough to refute it, but the user will want to know how many there are."""
        evidence = inquiry.evidence
        for label, (name, limit, timeout) in inquiry.questions.items():
            reply = inquiry.job.replies[label]
            is_too_low = 0 < len(reply.solutions) < len(evidence.witnesses)
            if not (is_too_low and self.claims_count(reply) and limit < self.limit):
                continue
            if not evidence.is_complete_for(self.claimants.lineage(label)):
                (search,) = self.reference.search(name, [evidence.problem], self.limit, timeout)
                inquiry.add_with_count(name, search)

    def is_open(self, inquiry: Inquiry, claimant: Lineage, reply: Reply) -> bool:
        """Whether a reply makes a claim that is so far neither refuted nor confirmed."""
        evidence, partial = inquiry.evidence, reply.partial
        if self.claims_count(reply):
            if len(reply.solutions) != len(evidence.witnesses):
                return False
            if self.wrong_solutions(evidence.problem, reply.solutions):
                return False
        elif (
            reply.solutions
            or partial is None
            or partial == evidence.problem.known
            or partial in inquiry.broken_partials
            or evidence.disagreement(partial)
        ):
            return False
        return not evidence.is_complete_for(claimant)

    def rows(self) -> list[Row]:
        rows = []
        for place, job in enumerate(self.jobs):
            for label in job.solvers:
                reply = job.replies[label]
                status, answer, fault, detail = self.ruling(place, label, reply)
                if fault:
                    detail = str(fault)
                if reply.note:
                    detail = f"{detail}; {reply.note}" if detail else reply.note
                if len(reply.solutions) > 1:  # From here on only the number of solutions is needed.
                    reply = reply._replace(solutions=(b"",) * min(len(reply.solutions), self.limit))
                rows.append(
                    Row(
                        job.entry, job.repeat, label, status, answer, detail, reply, job.host, fault
                    )
                )
        return rows

    def ruling(self, place: int, label: str, reply: Reply) -> Ruling:
        if reply.failure:
            return Ruling(Status(reply.failure), b"")
        solutions = reply.solutions
        if self.invalid or len(solutions) > 1:
            wrong = self.wrong_solutions(self.jobs[place].entry.puzzle, solutions)
            if wrong:
                return wrong
        if len(solutions) >= self.limit:
            return Ruling(Status.SOLVED, solutions[0])
        if reply.exhausted:
            return self.ruling_on_count(self.inquiries[place], label, solutions)
        if solutions:
            remark = f"it stopped after {plural(len(solutions), 'solution')}"
            return Ruling(Status.STUCK, solutions[0], remark=remark)
        if reply.partial is None:
            return Ruling(Status.STUCK, b"", remark="it gave up without an answer")
        return self.ruling_on_partial(self.inquiries[place], label, reply.partial)

    def wrong_solutions(self, problem: Problem, solutions: Sequence[Solution]) -> Ruling | None:
        """The ruling "wrong" if one of the solutions is invalid or repeated; otherwise None."""
        if self.invalid:
            for solution in solutions:
                if (problem, solution) in self.invalid:
                    fault = _main_fault(problem, rules.faults(problem, solution))
                    return Ruling(Status.WRONG, solution, fault)
        distinct = count_distinct(problem, solutions)
        if distinct == len(solutions):
            return None
        fault = Fault((), f"only {distinct} of its {len(solutions)} differ", FaultKind.FALSE_COUNT)
        return Ruling(Status.WRONG, solutions[0], fault)

    def ruling_on_count(
        self, inquiry: Inquiry, label: str, solutions: Sequence[Solution]
    ) -> Ruling:
        answer = solutions[0] if solutions else b""
        fault = inquiry.evidence.fault_in_count(solutions, self.claimants.lineage(label))
        if fault:
            return Ruling(Status.WRONG, answer, fault)
        status = Status.SOLVED if solutions else Status.UNSOLVABLE
        return Ruling(status, answer, self.doubt(inquiry, label))

    def ruling_on_partial(self, inquiry: Inquiry, label: str, partial: Solution) -> Ruling:
        evidence, problem = inquiry.evidence, inquiry.evidence.problem
        if partial == problem.known:
            return Ruling(Status.STUCK, partial)
        if partial in inquiry.broken_partials:
            faults = rules.faults(problem, partial, blanks_allowed=True)
            # If the givens clash, any deduction is sound, and only a changed given is a fault.
            if evidence.givens_clash:
                faults = [fault for fault in faults if not fault.rule]
            if faults:
                return Ruling(Status.WRONG, partial, _main_fault(problem, faults))
        fault = evidence.fault_in_deductions(partial)
        if not fault and self.doubt(inquiry, label):
            if self.probe_confirms(inquiry, label, partial):
                return Ruling(Status.STUCK, partial)
            fault = evidence.fault_in_deductions(partial)
        if fault:
            return Ruling(Status.WRONG, partial, fault)
        return Ruling(Status.STUCK, partial, self.doubt(inquiry, label))

    def probe_confirms(self, inquiry: Inquiry, label: str, partial: Solution) -> bool:
        """Whether a reference proves that every solution agrees with this partial solution.

        This is needed if the problem has more solutions than the reference was first asked for. The
        reference now looks only for a solution that differs from the partial one.
        """
        asked = inquiry.questions.get(label)
        if not asked or asked.reference in inquiry.failures:
            return False
        problem = inquiry.evidence.problem
        search = self.reference.probe(asked.reference, problem, partial, asked.timeout)
        inquiry.add(asked.reference, search)
        prover = lineage_of_reference(asked.reference)
        return search.all_of_them and prover.confirms(self.claimants.lineage(label))

    def doubt(self, inquiry: Inquiry, label: str) -> Fault | None:
        """An "unconfirmed" fault with the reason, or None if the claim has been confirmed."""
        if inquiry.evidence.is_complete_for(self.claimants.lineage(label)):
            return None
        reason = "no other solver has searched it all"
        if label in inquiry.questions:
            reason = inquiry.failures.get(inquiry.questions[label].reference, reason)
        return Fault((), reason, FaultKind.UNCONFIRMED)


def _check_partials(inquiries: Sequence[Inquiry]) -> None:
    """Check the givens and all partial solutions against the rules, in one batch."""
    pairs, owners = [], []
    for inquiry in inquiries:
        problem = inquiry.evidence.problem
        replies = inquiry.job.replies.values()
        partials = [reply.partial for reply in replies if reply.partial is not None]
        for partial in (problem.known, *partials):
            pairs.append((problem, partial))
            owners.append(inquiry)
    verdicts = rules.are_solutions(pairs, blanks_allowed=True)
    for inquiry, (problem, partial), obeys in zip(owners, pairs, verdicts, strict=True):
        if not obeys:
            inquiry.broken_partials.add(partial)
            inquiry.evidence.givens_clash |= partial == problem.known


def _main_fault(problem: Problem, faults: list[Fault]) -> Fault:
    """Choose the fault to report: a changed given, else a clash of givens, else the first."""
    for fault in faults:
        if fault.kind is FaultKind.CHANGED_GIVEN:
            return fault
    clashes = rules.faults(problem, problem.known, blanks_allowed=True)
    if clashes:
        return clashes[0]._replace(kind=FaultKind.CLASH_IGNORED)
    return faults[0]
