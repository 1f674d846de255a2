"""From what the solvers said to what is true: the status of each solve.

The rules can verify a solution, but not a claim: "there is none", "there are only these", or
"these cells are forced". A claim is refuted by a witness, a verified solution that contradicts it.
It is confirmed when another solver has searched the whole problem and found no witness.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from compare.engine import originals
from compare.engine.facts import SolverInfo
from compare.engine.kinship import Lineage, lineage_of
from compare.engine.optima import judge_optima
from compare.engine.plan import Job
from compare.engine.reference import (
    LEAST_S,
    Question,
    Reference,
    Search,
    count_distinct,
    lineage_of_reference,
    references_for,
    with_other_settings,
)
from compare.engine.rows import Row
from compare.engine.specs import Spec
from compare.text import plural
from compare.verify import rules
from compare.verify.fault import Fault, FaultKind
from compare.verify.originals import VerifiableOriginal
from solvers import Model, Problem, Solution
from solvers.problems.building import relation
from solvers.worker.wire import ORIGINAL, TRANSLATED, Reply

Verdict = tuple[str, Solution, Fault | str]  # status, answer, and a fault or a remark
FOUND = ("solved", "feasible")
Invalid = set[tuple[Problem, Solution]]  # the answers that are no solutions


class Contender(Protocol):
    @property
    def spec(self) -> Spec: ...

    @property
    def facts(self) -> SolverInfo | None: ...


@dataclass(slots=True)
class Evidence:
    """What is known of one problem's solutions."""

    problem: Problem
    witnesses: dict[Solution, str] = field(default_factory=dict)  # verified, and who found it
    projections: set[Solution] = field(default_factory=set)  # no two witnesses have the same
    counts: list[tuple[Lineage, int]] = field(default_factory=list)  # by whole searches
    givens_clash: bool = False
    rewritten: bool = False  # for some solver that makes a claim
    broken: set[Solution] = field(default_factory=set)  # the partial solutions that break a rule
    questions: dict[str, Question] = field(default_factory=dict)  # by the claimant's label
    failures: dict[str, str] = field(default_factory=dict)  # why it settled nothing, by reference

    def witness(self, solution: Solution, finder: str) -> None:
        if (telling := self.problem.projection(solution)) not in self.projections:
            self.projections.add(telling)
            self.witnesses[solution] = finder

    def add(self, reference: str, search: Search) -> None:
        for solution in search.solutions:
            self.witness(solution, reference)
        if search.failure:
            self.failures[reference] = search.failure

    def is_complete_for(self, claimant: Lineage) -> bool:
        """Whether the witnesses are all the solutions, on better grounds than its own word."""
        for searcher, count in self.counts:
            if count == len(self.witnesses) and searcher.confirms(claimant):
                return True
        return self.givens_clash

    def beyond(self, solutions: Sequence[Solution]) -> Solution | None:
        """A witness that is not among these solutions, which are valid and distinct."""
        if len(solutions) >= len(self.witnesses):
            return None
        known = {self.problem.projection(solution) for solution in solutions}
        return next(w for w in self.witnesses if self.problem.projection(w) not in known)

    def refutation(
        self, kind: FaultKind, problem: Problem, witness: Solution, lead: str = "", *cells: int
    ) -> Fault:
        text = problem.answer_text(witness)
        line = text if " " in text else text.replace("/", "")
        finder = self.witnesses.get(witness, "the reference")
        return Fault(cells, f"{lead}{finder} has {line}", kind, witness=witness)


_NOTHING = Evidence(Model({"a": [0]}, []))  # is needed where there is no claim


class Judge:
    def __init__(self, limit: int, reference: Reference, solvers: Mapping[str, Contender]) -> None:
        """`limit` is the number of solutions that the solvers, by label, were asked for."""
        self.limit, self.reference, self.solvers = limit, reference, solvers
        self.lineages: dict[str, Lineage] = {}

    def rows(self, jobs: Sequence[Job]) -> list[Row]:
        on_originals = [job for job in jobs if isinstance(job.entry.puzzle, VerifiableOriginal)]
        if not on_originals:
            return self.judged(jobs)
        others = [job for job in jobs if not isinstance(job.entry.puzzle, VerifiableOriginal)]
        return self.judged(others) + [row for job in on_originals for row in self.of_original(job)]

    def of_original(self, job: Job) -> list[Row]:
        """If the translation turns out to be misread, nothing that was said of it counts."""
        original, rows = job.entry.puzzle, self.judged([job])
        assert isinstance(original, VerifiableOriginal)
        if not original.has_been_translated:
            return rows
        for row in rows:
            witness = row.fault.witness if row.fault else None
            if row.reply.given == TRANSLATED and witness:
                self.look_for_misreading(original, witness)
            elif row.reply.given == ORIGINAL and row.status in FOUND and not original.is_large:
                originals.hold_translation_to(original, row.answer)
        if not original.misreading:
            return rows
        for label, reply in job.replies.items():
            if reply.given == TRANSLATED:
                job.replies[label] = originals.misread(original, reply)
        return self.judged([job])

    def look_for_misreading(self, original: VerifiableOriginal, witness: Solution) -> None:
        """A solver that had the translation is not to blame for a solution that it lacks."""
        originals.hold_translation_to(original, witness)
        model, _, project, _ = original.translation
        values = project(witness)
        if None in values and not original.misreading:  # its helpers may have no values that fit
            pairs = zip(model.names, values, strict=True)
            fixed = model.restricted(*[relation(n, "==", v) for n, v in pairs if v is not None])
            (search,) = self.reference.search(references_for(fixed)[0], [fixed], 1)
            if search.all_of_them:
                original.misreading = "the translation lacks a solution"

    def retry(self, label: str, reply: Reply, took_s: float) -> Question | None:
        """The claimant's own engine under other settings: it may refute, and cannot confirm."""
        spec = with_other_settings(self.solvers[label].spec) if reply.given == ORIGINAL else ""
        if not spec:
            return None
        timeout = min(self.reference.timeout, max(LEAST_S, took_s))
        return Question(spec, len(reply.solutions) + 1, timeout)

    def judged(self, jobs: Sequence[Job]) -> list[Row]:
        rows = []
        for job in (optimised := [job for job in jobs if job.entry.puzzle.sense]):
            rows += judge_optima(job, self.lineage, self.reference, self.retry)
        jobs = [job for job in jobs if not job.entry.puzzle.sense] if optimised else jobs
        pairs = [
            (job.entry.puzzle, solution)
            for job in jobs
            for reply in job.replies.values()
            for solution in reply.solutions
        ]
        checked = zip(pairs, rules.are_solutions(pairs), strict=True)
        invalid: Invalid = {pair for pair, valid in checked if not valid}
        evidence = self.gather(jobs, invalid)
        for place, job in enumerate(jobs):
            entry, known = job.entry, evidence.get(place, _NOTHING)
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
        rewritten = {place: job for place, job in claimed.items() if evidence[place].rewritten}
        while True:  # once more, if a failure has brought in another reference
            had_mac = self.reference.calls_on_mac
            self.consult(rewritten, evidence, invalid, wary=True)
            self.consult(claimed, evidence, invalid, wary=False)
            if self.reference.calls_on_mac == had_mac:
                break
        for place, job in claimed.items():
            self.try_again(job, evidence[place], invalid)
            self.find_true_count(job, evidence[place])
        return evidence

    def try_again(self, job: Job, known: Evidence, invalid: Invalid) -> None:
        """Put the claims that are still open to their own engines."""
        problem = job.entry.puzzle
        for label, reply in job.replies.items():
            question = self.retry(label, reply, reply.wall_s)
            if question and self.is_open(problem, self.lineage(label), reply, invalid, known):
                name, limit, timeout = question
                known.add(name, self.reference.search(name, [problem], limit, timeout)[0])

    def find_true_count(self, job: Job, known: Evidence) -> None:
        """One more solution refutes a count, but the user will want to know how many there are."""
        for label, (name, limit, timeout) in known.questions.items():
            reply = job.replies[label]
            is_refuted = self.claims_count(reply) and 0 < len(reply.solutions) < len(
                known.witnesses
            )
            if is_refuted and limit < self.limit and not known.is_complete_for(self.lineage(label)):
                (search,) = self.reference.search(name, [known.problem], self.limit, timeout)
                known.add(name, search)
                if search.all_of_them:
                    known.counts.append((lineage_of_reference(name), len(search.solutions)))

    def consult(
        self,
        jobs: Mapping[int, Job],
        evidence: Mapping[int, Evidence],
        invalid: Invalid,
        wary: bool,
    ) -> None:
        """Put the open claims to references. If `wary`, a claim on a rewritten problem is open
        until a solver that did not get the same rewriting has confirmed it.
        """
        batches: dict[Question, list[int]] = defaultdict(list)
        for place, job in jobs.items():
            problem, known = job.entry.puzzle, evidence[place]
            asked: dict[str, Question] = {}  # one search answers all that are put to a reference
            for label, reply in job.replies.items():
                claimant = self.lineage(label).on(problem) if wary else self.lineage(label)
                if wary and claimant is self.lineage(label):
                    continue
                if self.is_open(problem, claimant, reply, invalid, known):
                    limit = len(reply.solutions) + 1 if self.claims_count(reply) else 2
                    took_s = 0.0 if wary else reply.wall_s  # a slip shows soon, or hardly at all
                    question = self.reference.question(
                        problem, limit, claimant, took_s, job.replies, known.failures
                    )
                    # One that cannot confirm it may still refute it. `try_again` does that better.
                    if not (question or wary or reply.given):
                        best = references_for(problem, limit)[0]
                        question = Question(best, limit, self.reference.timeout)
                    if question:
                        known.questions[label] = question
                        if other := asked.get(name := question.reference):
                            most = max(limit, other.limit), max(question.timeout, other.timeout)
                            question = Question(name, *most)
                        asked[name] = question
            for name, question in asked.items():
                if name not in known.failures:
                    batches[question].append(place)
        for (name, limit, timeout), places in batches.items():
            problems = [jobs[place].entry.puzzle for place in places]
            searches = self.reference.search(name, problems, limit, timeout)
            for place, problem, search in zip(places, problems, searches, strict=True):
                evidence[place].add(name, search)
                if search.all_of_them:
                    searcher = lineage_of_reference(name).on(problem)
                    evidence[place].counts.append((searcher, len(search.solutions)))

    def evidence_in(self, job: Job, invalid: Invalid) -> Evidence:
        """What the solvers and the puzzle's source tell, without asking the reference."""
        problem, known = job.entry.puzzle, Evidence(job.entry.puzzle)
        for label, reply in job.replies.items():
            for solution in reply.solutions:
                if not invalid or (problem, solution) not in invalid:
                    known.witness(solution, label)
            if (counted := self.claims_count(reply)) or reply.partial is not None:
                searcher = (plain := self.lineage(label)).on(problem)
                known.rewritten |= searcher is not plain
                if counted and not _fault_in(problem, reply.solutions, invalid):
                    known.counts.append((searcher, len(reply.solutions)))
        if job.entry.solution:
            known.witness(job.entry.solution, "the puzzle's source")
        return known

    def is_open(
        self, problem: Problem, claimant: Lineage, reply: Reply, invalid: Invalid, known: Evidence
    ) -> bool:
        """Whether a reply makes a claim that is so far neither refuted nor confirmed."""
        if self.claims_count(reply):
            stands = len(reply.solutions) == len(known.witnesses)
            stands = stands and not _fault_in(problem, reply.solutions, invalid)
        elif reply.solutions or reply.partial in (None, rules.givens(problem), *known.broken):
            stands = False
        else:
            stands = not rules.disagreement(reply.partial or b"", known.witnesses)
        return stands and not known.is_complete_for(claimant)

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
                kind, lead = FaultKind.FALSE_NONE, ""
                if found:
                    kind, lead = FaultKind.FALSE_COUNT, f"more than {found}, "
                    if known.is_complete_for(self.lineage(label)):
                        lead += f"namely {len(known.witnesses)}, and "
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
                known.refutation(FaultKind.UNSOUND_DEDUCTION, problem, witness, lead, cell),
            )
        return "stuck", partial, unconfirmed

    def unless_confirmed(self, label: str, known: Evidence) -> Fault | str:
        if known.is_complete_for(self.lineage(label)):
            return ""
        asked = known.questions.get(label)
        reason = known.failures.get(asked.reference) if asked else None
        return Fault((), reason or "no other solver has searched it all", FaultKind.UNCONFIRMED)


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
    if (distinct := count_distinct(problem, solutions)) < len(solutions):
        return solutions[0], Fault(
            (), f"only {distinct} of its {len(solutions)} differ", FaultKind.FALSE_COUNT
        )
    return None


def _foremost(problem: Problem, faults: list[Fault]) -> Fault:
    """The fault that best explains the others."""
    if changed := [fault for fault in faults if fault.kind == FaultKind.CHANGED_GIVEN]:
        return changed[0]
    clashes = rules.faults(problem, rules.givens(problem), blanks_allowed=True)
    return clashes[0]._replace(kind=FaultKind.CLASH_IGNORED) if clashes else faults[0]
