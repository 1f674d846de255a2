"""Judging the solves of a problem that has an objective. `curves.py` explains costs and floors.

A floor is refuted by any verified solution below it. It is confirmed when another solver has a
floor that is as high, or when a reference finds no solution below it.
"""

import math
from collections.abc import Callable

from compare.engine.curves import Course, course_of, refuted
from compare.engine.kinship import Lineage
from compare.engine.plan import Job
from compare.engine.reference import Question, Reference, lineage_of_reference
from compare.engine.rows import Row
from compare.verify import rules
from compare.verify.fault import Fault, FaultKind
from solvers import Solution
from solvers.problems.objective import beats, sign_of
from solvers.worker.wire import Reply

AT_A_LIMIT = ("timeout", "memory", "unsupported")  # the loop's next demand can be the last

Retry = Callable[[str, Reply, float], Question | None]  # from a label, its reply and its time


def judge_optima(
    job: Job, lineage: Callable[[str], Lineage], reference: Reference, retry: Retry
) -> list[Row]:
    trial = Trial(job, lineage, reference, retry)
    # The highest first, since what confirms it confirms the others.
    for label in sorted(job.solvers, key=lambda label: -trial.courses[label].floor):
        trial.examine(label)
    return [trial.row(label) for label in job.solvers]


class Trial:
    def __init__(
        self, job: Job, lineage: Callable[[str], Lineage], reference: Reference, retry: Retry
    ) -> None:
        self.job, self.lineage, self.reference, self.retry = job, lineage, reference, retry
        self.problem = problem = job.entry.puzzle
        self.courses = {label: course_of(problem, job.replies[label]) for label in job.solvers}
        self.witness: Solution = b""  # the best solution that is known
        self.least, self.finder = math.inf, ""  # its cost, and who found it
        self.floors: list[tuple[Lineage, float]] = []
        self.failures: dict[float, dict[str, str]] = {}  # why it settled nothing, by reference
        for label, course in self.courses.items():
            self.add(course.best, label)
            if course.invalid is None and course.floor > -math.inf:
                self.floors.append((lineage(label).on(problem), course.floor))
        self.add(job.entry.solution or b"", "the puzzle's source")

    def add(self, solution: Solution, finder: str) -> None:
        if solution:
            cost = sign_of(self.problem.sense) * rules.objective_value(self.problem, solution)
            if cost < self.least:
                self.least, self.witness, self.finder = cost, solution, finder

    def is_open(self, floor: float, claimant: Lineage) -> bool:
        """Whether a claim is so far neither refuted nor confirmed."""
        if floor == -math.inf or beats(self.least, floor):
            return False
        return not any(
            searcher.confirms(claimant) and not (beats(other, floor) or beats(self.least, other))
            for searcher, other in self.floors
        )

    def examine(self, label: str) -> None:
        """Ask for a solution below its floor; first of one that shares no rewriting with it."""
        problem, course, replies = self.problem, self.courses[label], self.job.replies
        floor, failures = course.floor, self.failures.setdefault(course.floor, {})
        if course.invalid is not None or floor == -math.inf:
            return
        # A bound is as far as a solver got in all its time, and that is not spent a second time.
        took_s = replies[label].wall_s if floor >= course.cost else 0.0
        plain = self.lineage(label)
        for claimant in (plain.on(problem), plain, plain):  # a failure may bring in mac
            if not self.is_open(floor, claimant):
                continue
            patience = took_s if claimant is plain else 0.0
            question = self.reference.question(problem, 1, claimant, patience, replies, failures)
            if question and question.reference not in failures:
                self.ask(question, floor)
        question = self.retry(label, replies[label], took_s)
        if not question or question.reference in failures or not self.is_open(floor, plain):
            return
        # Only a solution refutes a bound, so there must be time to find one.
        found_s = [point.time_s for point in course.curve if point.objective is not None]
        if replies[label].exhausted or min(found_s, default=math.inf) < question.timeout:
            self.ask(question, floor)
            failures.setdefault(question.reference, f"{question.reference} found nothing better")

    def ask(self, question: Question, floor: float) -> None:
        name = question.reference
        search = self.reference.search_below(name, self.problem, floor, question.timeout)
        for solution in search.solutions:
            self.add(solution, name)
        if search.all_of_them:
            self.floors.append((lineage_of_reference(name).on(self.problem), floor))
        elif not beats(self.least, floor):
            self.failures[floor][name] = search.failure or f"{name} found nothing clearly better"

    def row(self, label: str) -> Row:
        job, course, reply = self.job, self.courses[label], self.job.replies[label]
        status, answer, fault = self.verdict(label, course)
        detail = "; ".join(str(said) for said in (fault, reply.note) if said)
        reply = reply._replace(solutions=(b"",) * bool(answer), points=())
        curve = course.curve if course.invalid is None else ()
        return Row(
            job.entry, job.repeat, label, status, answer, detail, reply, job.host, fault, curve
        )

    def verdict(self, label: str, course: Course) -> tuple[str, Solution, Fault | None]:
        _, best, cost, floor, invalid = course
        failure, fault = self.job.replies[label].failure, None
        if invalid is not None:
            return "wrong", invalid, rules.faults(self.problem, invalid)[0]
        if beats(self.least, floor):
            return "wrong", best, refuted(self.problem, floor, cost, self.witness, self.finder)
        if self.is_open(floor, self.lineage(label)):
            reasons = "; ".join(self.failures[floor].values()) or "no other solver has shown it"
            fault = Fault(
                (), reasons if floor == cost else f"its bound; {reasons}", FaultKind.UNCONFIRMED
            )
        if failure and not (best and failure in AT_A_LIMIT):
            return failure, best, fault
        if floor >= cost and not failure:
            return "solved" if best else "unsolvable", best, fault
        return "feasible" if best else "stuck", best, fault
