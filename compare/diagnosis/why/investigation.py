"""The steps of `compare why`, and how they share its time."""

import math
import threading
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from compare.diagnosis.parts import Parts, Subproblem, parts_of
from compare.diagnosis.parts.base import Satisfied
from compare.diagnosis.why import wrong_answers
from compare.diagnosis.why.bug_report import BugReport, write_report
from compare.diagnosis.why.confirming import Confirmation, confirmation
from compare.diagnosis.why.conflicts import Conflict, Minimiser, domains_in, on_fewer_lines
from compare.diagnosis.why.dropping import Drop, DropSearch
from compare.diagnosis.why.oracle import Oracle
from compare.diagnosis.why.time_limit import TimeLimit
from compare.diagnosis.why.wrong_answers import FaultFindings
from compare.engine.reference import BRUTE_FORCE, LEAST_S, Reference
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import Spec, labelled
from compare.engine.worker import Say
from compare.errors import CannotRun, CompareError
from compare.readers.entry import Entry
from compare.verify.status import FOUND, Status
from solvers import Problem

# Unless the user gives a number, a solver that has found one solution is asked for this many.
MANY_SOLUTIONS = 1000
WRITING_S = 60  # The files of `--out` get this long, on top of the time limit.


@dataclass
class Evidence:
    """What is known so far. Each step adds to it as it goes, so it can be printed at any time."""

    parts: Parts | None = None
    row: Row | None = None  # the answer of the solver that was named, if that is not wrong
    solution: Satisfied | None = None  # a solution of the whole problem
    failure: str = ""  # why it is not known whether there is a solution
    conflict: Conflict | None = None
    conflict_s: float | None = None  # the time until the first minimal conflict
    domains: list[int] = field(default_factory=list)  # the variables whose domains matter
    has_tried_domains: bool = False
    confirmation: Confirmation | None = None
    drop: Drop | None = None
    wrong: FaultFindings | None = None
    bug_report: BugReport | None = None
    is_interrupted: bool = False

    @property
    def is_wrong_on_the_whole(self) -> bool:
        """Whether a solver is wrong on all the constraints, and not just on a supposed conflict."""
        if not (self.parts and self.wrong):
            return False
        return len(self.wrong.start.constraints) == len(self.parts.constraints)

    def forget_solutions(self) -> None:
        """Discard the findings that rest on a solution. The conflict stays, but is no longer known
        to be minimal.
        """
        self.solution = self.drop = self.conflict_s = None
        if self.conflict:
            self.conflict.witnesses.clear()


class Investigation:
    def __init__(self, entry: Entry, seconds: float, progress: Say, say: Say) -> None:
        self.entry = entry
        self.limit = TimeLimit(seconds)
        self.progress = progress  # This is called with what is being done now.
        self.say = say  # This is called with what the user should see in any case.
        self.evidence = Evidence()

    def run(self, spec: Spec | None, solutions: int | None, out: Path | None) -> Evidence:
        evidence = self.evidence
        try:
            with self.limit.share(1):
                if spec:
                    self.check_solver(spec, solutions)
                if not (evidence.wrong or evidence.solution):
                    self.explain(spec)
                if evidence.wrong:
                    self.examine(evidence.wrong)
        except KeyboardInterrupt:
            evidence.is_interrupted = True
        try:
            self.verify_by_the_original()
        except KeyboardInterrupt:
            evidence.is_interrupted = True
            evidence.forget_solutions()
        if out and evidence.wrong:
            self.write(evidence.wrong, out)
        return evidence

    # A problem without a solution

    def explain(self, named: Spec | None) -> None:
        evidence = self.evidence
        self.progress("looking for a solution")
        parts = evidence.parts = parts_of(self.entry)
        with closing(Reference(Settings(), threading.Event(), self.say)) as reference:
            oracle = Oracle(parts, reference, self.limit)
            response = oracle.ask(parts.constraints, effort=math.inf)
            evidence.solution, evidence.failure = response.satisfied, response.failure
            if response.prover:
                self.find_conflict(Conflict(list(parts.constraints), response.prover), oracle)
        row, confirmed = evidence.row, evidence.confirmation
        if confirmed and confirmed.refuted_by:
            self.turn_to_solver(labelled("", confirmed.prover), confirmed.refuted_by)
        elif named and row and row.status == Status.UNSOLVABLE and evidence.solution:
            self.turn_to_solver(named, oracle.solvers[0])

    def find_conflict(self, conflict: Conflict, oracle: Oracle) -> None:
        evidence, limit = self.evidence, self.limit
        evidence.conflict = conflict

        def report() -> None:
            size, needed = len(conflict.constraints), len(conflict.witnesses)
            self.progress(f"the conflict has {size:,} constraints, of which {needed:,} are needed")

        report()
        with limit.share(0.8):
            minimiser = Minimiser(conflict, oracle, report)
            minimiser.narrow()
            minimiser.finish()
        if conflict.is_minimal:
            evidence.conflict_s = limit.seconds - limit.left
            self.progress("looking for a conflict on fewer lines")
            with limit.share(0.25):
                for better in on_fewer_lines(conflict, oracle):
                    evidence.conflict = better
            conflict = evidence.conflict
        self.progress("asking a second engine")
        with limit.share(0.6):
            evidence.confirmation = confirmation(conflict, oracle)
        if evidence.confirmation and evidence.confirmation.refuted_by:
            return
        if conflict.is_minimal:
            self.progress("widening the domains")
            with limit.share(0.4):
                for variable in domains_in(conflict, oracle):
                    evidence.domains.append(variable)
                evidence.has_tried_domains = True
        self.progress("looking for the fewest constraints to drop")
        with limit.share(1):
            for drop in DropSearch(conflict, oracle).drops():
                evidence.drop = drop
                self.progress(f"dropping {len(drop.constraints):,} will do; looking for fewer")

    def verify_by_the_original(self) -> None:
        """Verify each solution that the output rests on against the original's own rules."""
        evidence = self.evidence
        found = list(evidence.conflict.witnesses.values()) if evidence.conflict else []
        if evidence.solution:
            found.append(evidence.solution)
        if evidence.drop:
            found.append(evidence.drop.rest)
        if found and evidence.parts and not all(evidence.parts.are_valid(found)):
            raise CannotRun(
                "two verifiers disagree, so compare has misread the problem: its translation "
                "allows what the original does not"
            )

    # A solver that is wrong

    def check_solver(self, spec: Spec, solutions: int | None) -> None:
        """Have a solver solve the problem, and judge its answer as a run would."""
        self.progress(f"running {spec.label}")
        problem = self.entry.puzzle
        settings = Settings(solutions=solutions or 1, timeout=self.limit.up_to(self.limit.left / 3))
        with wrong_answers.lane_of([spec], settings, has_references=True, say=self.say) as lane:
            (row,) = lane.solve(self.entry)
            facts = lane.workers[spec.label].facts
            assert facts
            if row.status == Status.SOLVED and facts.counts and not (solutions or problem.sense):
                timeout = self.limit.up_to(max(LEAST_S, 2 * row.reply.wall_s))
                lane.settings = replace(settings, solutions=MANY_SOLUTIONS, timeout=timeout)
                (counted,) = lane.solve(self.entry)
                if counted.status in (Status.WRONG, Status.SOLVED):
                    row, settings = counted, lane.settings
        if row.status in (Status.UNSUPPORTED, Status.ERROR):
            raise CannotRun(f"{spec.label} gave no answer ({row.status}): {row.detail}")
        evidence = self.evidence
        parts = evidence.parts = parts_of(self.entry, unrolls=False)
        if row.status == Status.WRONG:
            evidence.wrong = FaultFindings(spec, facts, row, settings.solutions, parts.whole)
            return
        evidence.row = row
        if row.status in FOUND:
            evidence.solution = Satisfied(parts.constraints, problem, row.answer)

    def turn_to_solver(self, spec: Spec, refuter: str) -> None:
        """Reproduce a solver's false claim of "no solution", which `refuter` has refuted. The whole
        problem is tried first, and then the solver's conflict.
        """
        evidence = self.evidence
        parts, conflict = evidence.parts, evidence.conflict
        assert parts
        # These findings are discarded, since they rest on the false claim.
        evidence.conflict = evidence.conflict_s = evidence.confirmation = evidence.row = None
        control = None if refuter == BRUTE_FORCE else labelled(f"{refuter} (a check)", refuter)
        problems: list[tuple[Subproblem, Problem]] = [(parts.whole, parts.problem)]
        starts = [replace(parts.whole, extras=())]
        if conflict:
            starts.append(Subproblem(conflict.constraints))
        problems += [(start, parts.original(start)) for start in starts]
        settings = Settings(timeout=max(LEAST_S, self.limit.left / 10))
        specs = [spec, control] if control else [spec]
        with wrong_answers.lane_of(specs, settings, has_references=True, say=self.say) as lane:
            for start, problem in problems:
                row = wrong_answers.solve(lane, problem)
                facts = lane.workers[spec.label].facts
                if row.status == Status.WRONG and facts:
                    evidence.wrong = FaultFindings(spec, facts, row, 1, start, control=control)
                    return
        raise CannotRun(
            f"{spec.label} said that some constraints have no solution, and {refuter} has a "
            "verified one; but the fault did not show a second time"
        )

    def examine(self, wrong: FaultFindings) -> None:
        assert self.evidence.parts
        with self.limit.share(0.6):
            wrong_answers.try_switches(wrong, self.limit, self.progress)
        if wrong.is_repeatable:
            wrong_answers.shrink(wrong, self.evidence.parts, self.limit, self.progress)

    def write(self, wrong: FaultFindings, out: Path) -> None:
        parts = self.evidence.parts
        assert parts
        self.progress("writing the files")
        problem = parts.original(wrong.smallest) if wrong.smallest else wrong.problem
        limit = TimeLimit(WRITING_S + 3 * wrong.settings.timeout)
        try:
            with limit.share(1):
                self.evidence.bug_report = write_report(wrong, problem, out, limit)
        except KeyboardInterrupt:
            self.evidence.is_interrupted = True
        except (CompareError, OSError) as error:  # What has been found is still worth printing.
            self.evidence.bug_report = BugReport(failure=str(error))
