"""From what the solvers said to what is true: the status of each solve.

The rules can verify a solution, but not a claim: "there is none", "there are only these", or
"these cells are forced". A claim is refuted by a witness, a verified solution that contradicts it.
It is confirmed when another solver has searched the whole problem and found no witness.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from compare.engine.facts import Facts
from compare.engine.kinship import Lineage, lineage_of
from compare.engine.plan import Job
from compare.engine.reference import (
    LEAST_S,
    Reference,
    Search,
    lineage_of_reference,
    references_for,
)
from compare.engine.rows import Row
from compare.engine.specs import Spec
from compare.puzzles import rules
from compare.puzzles.fault import Fault
from compare.text import plural
from solvers import Problem, Solution
from solvers.worker.wire import Reply

Verdict = tuple[str, Solution, Fault | str]  # status, answer, and a fault or a remark
Invalid = set[tuple[Problem, Solution]]  # the answers that are no solutions
PATIENCE = 10  # on a model, a second-best reference gets so many times what the claim took


class Contender(Protocol):
    @property
    def spec(self) -> Spec: ...

    @property
    def facts(self) -> Facts | None: ...


class Question(NamedTuple):
    """What the reference is asked, to settle a claim."""

    reference: str
    limit: int
    timeout: float


@dataclass
class Evidence:
    """What is known of one problem's solutions."""

    witnesses: dict[Solution, str] = field(default_factory=dict)  # verified, and who found it
    counts: list[tuple[Lineage, int]] = field(default_factory=list)  # by whole searches
    givens_clash: bool = False
    broken: set[Solution] = field(default_factory=set)  # the partial solutions that break a rule
    questions: dict[str, Question] = field(default_factory=dict)  # by the claimant's label
    failures: dict[str, str] = field(default_factory=dict)  # why it settled nothing, by reference

    def add(self, reference: str, search: Search) -> None:
        for solution in search.solutions:
            self.witnesses.setdefault(solution, reference)
        if search.failure:
            self.failures[reference] = search.failure

    def is_complete_for(self, claimant: Lineage) -> bool:
        """Whether the witnesses are all the solutions, on better grounds than its own word."""
        return self.givens_clash or any(
            count == len(self.witnesses) and searcher.confirms(claimant)
            for searcher, count in self.counts
        )

    def beyond(self, solutions: Sequence[Solution]) -> Solution | None:
        """A witness that is not among these solutions, which are valid and distinct."""
        if len(solutions) >= len(self.witnesses):
            return None
        known = set(solutions)
        return next(witness for witness in self.witnesses if witness not in known)

    def refutation(
        self, kind: str, problem: Problem, witness: Solution, lead: str = "", *cells: int
    ) -> Fault:
        text = problem.answer_text(witness)  # type: ignore[arg-type]
        line = text if " " in text else text.replace("/", "")
        return Fault(cells, f"{lead}{self.witnesses[witness]} has {line}", kind, witness=witness)


class Judge:
    def __init__(self, limit: int, reference: Reference, solvers: Mapping[str, Contender]) -> None:
        """`limit` is the number of solutions that the solvers, by label, were asked for."""
        self.limit, self.reference, self.solvers = limit, reference, solvers
        self.lineages: dict[str, Lineage] = {}

    def rows(self, jobs: Sequence[Job]) -> list[Row]:
        pairs = [
            (job.entry.puzzle, solution)
            for job in jobs
            for reply in job.replies.values()
            for solution in reply.solutions
        ]
        checked = zip(pairs, rules.are_solutions(pairs), strict=True)
        invalid: Invalid = {pair for pair, valid in checked if not valid}
        evidence, nothing = self.gather(jobs, invalid), Evidence()
        rows = []
        for place, job in enumerate(jobs):
            entry, known = job.entry, evidence.get(place, nothing)
            for label in job.solvers:
                reply = job.replies[label]
                status, answer, said = self.verdict(entry.puzzle, label, reply, invalid, known)
                fault, detail = (None, said) if isinstance(said, str) else (said, str(said))
                if reply.note:
                    detail = f"{detail}; {reply.note}" if detail else reply.note
                if len(reply.solutions) > 1:  # only their number is needed from here on
                    reply = reply._replace(solutions=(b"",) * min(len(reply.solutions), self.limit))
                rows.append(
                    Row(entry, job.repeat, label, status, answer, detail, reply, job.host, fault)
                )
        return rows

    def lineage(self, label: str) -> Lineage:
        if label not in self.lineages:
            solver = self.solvers[label]
            self.lineages[label] = lineage_of(solver.spec, solver.facts)
        return self.lineages[label]

    def claims_count(self, reply: Reply) -> bool:
        return reply.exhausted and len(reply.solutions) < self.limit

    def gather(self, jobs: Sequence[Job], invalid: Invalid) -> dict[int, Evidence]:
        """Evidence on the jobs in which some solver makes a claim, by their place."""
        claimed = {
            place: job
            for place, job in enumerate(jobs)
            for reply in job.replies.values()
            if reply.partial is not None or (reply.exhausted and self.claims_count(reply))
        }
        evidence = {place: self.evidence_in(job, invalid) for place, job in claimed.items()}
        _check_partials(claimed, evidence)
        batches: dict[Question, list[int]] = defaultdict(list)
        for place, job in claimed.items():
            known = evidence[place]
            for label, reply in job.replies.items():
                if self.is_open(job.entry.puzzle, label, reply, invalid, known):
                    known.questions[label] = self.question(job, label, known)
            for name in {question.reference for question in known.questions.values()}:
                if name not in known.failures:  # one search answers all that are put to it
                    asked = [q for q in known.questions.values() if q.reference == name]
                    most = max(q.limit for q in asked), max(q.timeout for q in asked)
                    batches[Question(name, *most)].append(place)
        for (name, limit, timeout), places in batches.items():
            problems = [jobs[place].entry.puzzle for place in places]
            searches = self.reference.search(name, problems, limit, timeout)
            for place, search in zip(places, searches, strict=True):
                evidence[place].add(name, search)
                if search.all_of_them:
                    evidence[place].counts.append(
                        (lineage_of_reference(name), len(search.solutions))
                    )
        return evidence

    def evidence_in(self, job: Job, invalid: Invalid) -> Evidence:
        """What the solvers and the puzzle's source tell, without asking the reference."""
        problem, known = job.entry.puzzle, Evidence()
        for label, reply in job.replies.items():
            for solution in reply.solutions:
                if not invalid or (problem, solution) not in invalid:
                    known.witnesses.setdefault(solution, label)
            if self.claims_count(reply) and not _fault_in(problem, reply.solutions, invalid):
                known.counts.append((self.lineage(label), len(reply.solutions)))
        if job.entry.solution:
            known.witnesses.setdefault(job.entry.solution, "the puzzle's source")
        return known

    def is_open(
        self, problem: Problem, label: str, reply: Reply, invalid: Invalid, known: Evidence
    ) -> bool:
        """Whether a reply makes a claim that is so far neither refuted nor confirmed."""
        if self.claims_count(reply):
            stands = len(reply.solutions) == len(known.witnesses)
            stands = stands and not _fault_in(problem, reply.solutions, invalid)
        elif reply.solutions or reply.partial in (None, rules.givens(problem), *known.broken):
            stands = False
        else:
            stands = not rules.disagreement(reply.partial or b"", known.witnesses)
        return stands and not known.is_complete_for(self.lineage(label))

    def question(self, job: Job, label: str, known: Evidence) -> Question:
        """Whom to ask about a claim: the best reference that is not the claimant in another guise,
        and has not just run out of time on this problem as a rival.
        """
        problem, reply, claimant = job.entry.puzzle, job.replies[label], self.lineage(label)
        limit = len(reply.solutions) + 1 if self.claims_count(reply) else 2
        names = references_for(problem, limit)
        questions = []
        for name in names:
            timeout = self.reference.timeout
            if problem.form == "model" and name != names[0]:  # it often has no chance at all
                timeout = min(timeout, max(LEAST_S, PATIENCE * reply.wall_s))
            if lineage_of_reference(name).confirms(claimant):
                questions.append(Question(name, limit, timeout))
                rival = job.replies.get(name)
                if not (rival and rival.failure == "timeout" and rival.wall_s >= timeout):
                    return questions[-1]
                known.failures[name] = f"{name}: timeout, {rival.note}"
        # Even a solver that cannot confirm the claim may find a witness against it.
        return questions[0] if questions else Question(names[0], limit, self.reference.timeout)

    def verdict(
        self, problem: Problem, label: str, reply: Reply, invalid: Invalid, known: Evidence
    ) -> Verdict:
        if reply.failure:
            return reply.failure, b"", ""
        solutions, found = reply.solutions, len(reply.solutions)
        if (invalid or found > 1) and (wrong := _fault_in(problem, solutions, invalid)):
            return "wrong", *wrong
        first = solutions[0] if found else b""
        if found >= self.limit:
            return "solved", first, ""
        if reply.exhausted:
            if witness := known.beyond(solutions):
                kind, lead = (
                    ("false count", f"more than {found}, ") if found else ("false none", "")
                )
                return "wrong", first, known.refutation(kind, problem, witness, lead)
            return "solved" if found else "unsolvable", first, self.unless_confirmed(label, known)
        if found:
            return "stuck", first, f"it stopped after {plural(found, 'solution')}"
        if reply.partial is None:
            return "stuck", b"", "it gave up without an answer"
        return self.verdict_on_partial(problem, label, reply.partial, known)

    def verdict_on_partial(
        self, problem: Problem, label: str, partial: Solution, known: Evidence
    ) -> Verdict:
        if partial == rules.givens(problem):
            return "stuck", partial, ""
        if partial in known.broken:
            # With no solution any deduction is sound, but it must still keep the givens.
            faults = rules.faults(problem, partial, blanks_allowed=True)
            if faults := [fault for fault in faults if not (fault.rule and known.givens_clash)]:
                return "wrong", partial, _foremost(problem, faults)
        refuted = rules.disagreement(partial, known.witnesses)
        unconfirmed = "" if refuted else self.unless_confirmed(label, known)
        if (
            unconfirmed
            and (asked := known.questions.get(label))
            and asked.reference not in known.failures
        ):
            # The problem has more solutions than the reference was asked for.
            search = self.reference.probe(asked.reference, problem, partial, asked.timeout)
            known.add(asked.reference, search)
            refuted = rules.disagreement(partial, search.solutions)
            independent = lineage_of_reference(asked.reference).confirms(self.lineage(label))
            unconfirmed = (
                "" if search.all_of_them and independent else self.unless_confirmed(label, known)
            )
        if refuted:
            cell, witness = refuted
            lead = f"{rules.names(problem, [cell])[0]} need not be {partial[cell]}, "
            return (
                "wrong",
                partial,
                known.refutation("unsound deduction", problem, witness, lead, cell),
            )
        return "stuck", partial, unconfirmed

    def unless_confirmed(self, label: str, known: Evidence) -> Fault | str:
        if known.is_complete_for(self.lineage(label)):
            return ""
        asked = known.questions.get(label)
        reason = known.failures.get(asked.reference) if asked else None
        return Fault((), reason or "no other solver has searched it all", "unconfirmed")


def _check_partials(jobs: Mapping[int, Job], evidence: Mapping[int, Evidence]) -> None:
    """Hold the givens and the partial solutions to the rules, all at once."""
    pairs, owners = [], []
    for place, job in jobs.items():
        problem = job.entry.puzzle
        partials = [reply.partial for reply in job.replies.values() if reply.partial is not None]
        for partial in (rules.givens(problem), *partials):
            pairs.append((problem, partial))
            owners.append(evidence[place])
    obeying = rules.are_solutions(pairs, blanks_allowed=True)
    for known, (problem, partial), obeys in zip(owners, pairs, obeying, strict=True):
        if not obeys:
            known.broken.add(partial)
            known.givens_clash |= partial == rules.givens(problem)


def _fault_in(
    problem: Problem, solutions: Sequence[Solution], invalid: Invalid
) -> tuple[Solution, Fault] | None:
    """The first of a reply's solutions that is none, or that they are not all distinct."""
    for solution in solutions if invalid else ():
        if (problem, solution) in invalid:
            return solution, _foremost(problem, rules.faults(problem, solution))
    if (distinct := len(set(solutions))) < len(solutions):
        return solutions[0], Fault(
            (), f"only {distinct} of its {len(solutions)} differ", "false count"
        )
    return None


def _foremost(problem: Problem, faults: list[Fault]) -> Fault:
    """The fault that best explains the others."""
    if changed := [fault for fault in faults if fault.kind == "changed given"]:
        return changed[0]
    clashes = rules.faults(problem, rules.givens(problem), blanks_allowed=True)
    return clashes[0]._replace(kind="clash ignored") if clashes else faults[0]
