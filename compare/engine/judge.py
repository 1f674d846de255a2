"""From what the solvers said to what is true: the status of each solve."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from compare.engine.plan import Job
from compare.engine.reference import Finding, Reference, reference_for
from compare.engine.rows import Row
from compare.puzzles import rules
from compare.text import plural
from solvers import Grid, Puzzle
from solvers.puzzle import format_grid
from solvers.worker.wire import Reply

Verdict = tuple[str, Grid, str]  # status, answer, detail


@dataclass
class Evidence:
    """What is known of one puzzle's solutions."""

    witnesses: dict[Grid, str] = field(default_factory=dict)  # verified, and who found it
    all_of_them: bool = False
    gap: str = ""  # why the reference did not settle it
    reference: str = ""

    def add(self, finding: Finding) -> None:
        for grid in finding.solutions:
            self.witnesses.setdefault(grid, self.reference)
        self.gap = finding.failure

    def beyond(self, solutions: Sequence[Grid]) -> Grid | None:
        known = set(solutions)
        return next((grid for grid in self.witnesses if grid not in known), None)

    def against(self, partial: Grid) -> tuple[int, Grid] | None:
        """A filled cell, and a solution that has something else there."""
        for grid in self.witnesses:
            for cell, digit in enumerate(partial):
                if digit and digit != grid[cell]:
                    return cell, grid
        return None

    def cite(self, grid: Grid) -> str:
        return f"{self.witnesses[grid]} has {format_grid(grid)}"


class Judge:
    def __init__(self, limit: int, reference: Reference, adapters: Mapping[str, str]) -> None:
        self.limit, self.reference = limit, reference
        self.adapters = adapters  # by label

    def rows(self, jobs: Sequence[Job]) -> list[Row]:
        pairs = [
            (job.entry.puzzle, grid)
            for job in jobs
            for reply in job.replies.values()
            for grid in reply.solutions
        ]
        checked = zip(pairs, rules.are_solutions(pairs), strict=True)
        bad = {pair for pair, valid in checked if not valid}
        evidence, nothing = self.gather(jobs, bad), Evidence()
        rows = []
        for place, job in enumerate(jobs):
            puzzle, known = job.entry.puzzle, evidence.get(place, nothing)
            for label in job.solvers:
                reply = job.replies[label]
                status, answer, detail = self.verdict(puzzle, reply, bad, known)
                if reply.note:
                    detail = f"{detail}; {reply.note}" if detail else reply.note
                if len(reply.solutions) > 1:  # only their number is needed from here on
                    reply = reply._replace(solutions=(b"",) * min(len(reply.solutions), self.limit))
                rows.append(
                    Row(job.entry, job.repeat, label, status, answer, detail, reply, job.host)
                )
        return rows

    def claims_count(self, reply: Reply) -> bool:
        return reply.exhausted and len(reply.solutions) < self.limit

    def gather(self, jobs: Sequence[Job], bad: set[tuple[Puzzle, Grid]]) -> dict[int, Evidence]:
        """Evidence on the jobs where some solver claims more than the rules can check."""
        evidence: dict[int, Evidence] = {}
        questions: dict[tuple[str, int], list[int]] = defaultdict(list)
        for place, job in enumerate(jobs):
            claims = [
                (label, reply)
                for label, reply in job.replies.items()
                if reply.partial is not None or self.claims_count(reply)
            ]
            if not claims:
                continue
            puzzle, known = job.entry.puzzle, _at_hand(job, bad)
            evidence[place] = known
            # How many solutions the reference must look for, for each claim that still stands.
            needs = {
                label: len(reply.solutions) + 1 if self.claims_count(reply) else 2
                for label, reply in claims
                if self.stands(puzzle, reply, known)
            }
            if needs and not known.all_of_them:
                known.reference = reference_for(puzzle.board, [self.adapters[key] for key in needs])
                questions[known.reference, max(needs.values())].append(place)
        for (name, limit), places in questions.items():
            findings = self.reference.search(name, [jobs[p].entry.puzzle for p in places], limit)
            for place, finding in zip(places, findings, strict=True):
                known = evidence[place]
                known.add(finding)
                known.all_of_them = finding.all_of_them and not known.beyond(finding.solutions)
        return evidence

    def stands(self, puzzle: Puzzle, reply: Reply, known: Evidence) -> bool:
        if self.claims_count(reply):
            return known.beyond(reply.solutions) is None
        return reply.partial not in (None, puzzle.givens) and not known.against(
            reply.partial or b""
        )

    def verdict(
        self, puzzle: Puzzle, reply: Reply, bad: set[tuple[Puzzle, Grid]], known: Evidence
    ) -> Verdict:
        if reply.failure:
            return reply.failure, b"", ""
        solutions, found = reply.solutions, len(reply.solutions)
        for grid in solutions if bad else ():
            if (puzzle, grid) in bad:
                return "wrong", grid, _bad_grid(puzzle, grid, rules.faults(puzzle, grid))
        first = solutions[0] if found else b""
        if found > 1 and len(set(solutions)) < found:
            return "wrong", first, f"false count: only {len(set(solutions))} of its {found} differ"
        if found >= self.limit:
            return "solved", first, ""
        if reply.exhausted:
            if witness := known.beyond(solutions):
                claim = f"false count: more than {found}," if found else "false none:"
                return "wrong", first, f"{claim} {known.cite(witness)}"
            return "solved" if found else "unsolvable", first, _doubt(known.all_of_them, known)
        if found:
            return "stuck", first, f"it stopped after {plural(found, 'solution')}"
        if reply.partial is None:
            return "stuck", b"", "it gave up without an answer"
        return self.verdict_on_partial(puzzle, reply.partial, known)

    def verdict_on_partial(self, puzzle: Puzzle, partial: Grid, known: Evidence) -> Verdict:
        if partial == puzzle.givens:
            return "stuck", partial, ""
        # With no solution, any deduction is sound, but it must still make a grid.
        faults = rules.faults(puzzle, partial, blanks_allowed=True)
        if faults := [f for f in faults if len(f.cells) == 1 or not rules.clash(puzzle)]:
            return "wrong", partial, _bad_grid(puzzle, partial, faults)
        settled = known.all_of_them
        if not (settled or known.gap or known.against(partial)):  # it has many solutions
            finding = self.reference.probe(known.reference, puzzle, partial)
            known.add(finding)
            settled = finding.all_of_them
        if refuted := known.against(partial):
            cell, witness = refuted
            deduction = f"{puzzle.board.cell_name(cell)} need not be {partial[cell]}"
            return "wrong", partial, f"unsound deduction: {deduction}, {known.cite(witness)}"
        return "stuck", partial, _doubt(settled, known)


def _at_hand(job: Job, bad: set[tuple[Puzzle, Grid]]) -> Evidence:
    puzzle, known = job.entry.puzzle, Evidence()
    for label, reply in job.replies.items():
        for grid in reply.solutions:
            if not bad or (puzzle, grid) not in bad:
                known.witnesses.setdefault(grid, label)
    if job.entry.solution:
        known.witnesses.setdefault(job.entry.solution, "the puzzle's source")
    known.all_of_them = not known.witnesses and bool(rules.clash(puzzle))
    return known


def _bad_grid(puzzle: Puzzle, grid: Grid, faults: list[rules.Fault]) -> str:
    for fault in faults:
        cell = fault.cells[0]
        if len(fault.cells) == 1 and puzzle.givens[cell] not in (0, grid[cell]):
            return f"changed given: {fault.reason}"
    clash = rules.clash(puzzle)
    return f"clash ignored: {clash}" if clash else f"bad grid: {faults[0].reason}"


def _doubt(settled: bool, known: Evidence) -> str:
    return "" if settled else f"unconfirmed ({known.gap or 'the reference disagrees with itself'})"
