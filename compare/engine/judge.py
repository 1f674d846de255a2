"""From what the solvers said to what is true: the status of each solve."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from compare.engine.plan import Job
from compare.engine.reference import Reference, Search, reference_for
from compare.engine.rows import Row
from compare.puzzles import rules
from compare.puzzles.rules import Fault
from compare.text import plural
from solvers import Grid, Puzzle
from solvers.puzzle import format_grid
from solvers.worker.wire import Reply

Verdict = tuple[str, Grid, str | Fault]  # status, answer, and a fault or a remark
_FILLED = b"\0".ljust(256, b"\xff")  # for bytes.translate


@dataclass
class Evidence:
    """What is known of one puzzle's solutions."""

    witnesses: dict[Grid, str] = field(default_factory=dict)  # verified, and who found it
    all_of_them: bool = False
    gap: str = ""  # why the reference did not settle it
    reference: str = ""
    unruly: set[Grid] = field(default_factory=set)  # the givens and partial grids that break a rule

    def add(self, finding: Search) -> None:
        for grid in finding.solutions:
            self.witnesses.setdefault(grid, self.reference)
        self.gap = finding.failure

    def beyond(self, solutions: Sequence[Grid]) -> Grid | None:
        known = set(solutions)
        return next((grid for grid in self.witnesses if grid not in known), None)

    def against(self, partial: Grid) -> tuple[int, Grid] | None:
        """A filled cell, and a solution that has something else there."""
        filled, digits = int.from_bytes(partial.translate(_FILLED)), int.from_bytes(partial)
        for grid in self.witnesses:
            if int.from_bytes(grid) & filled != digits:
                return next(c for c, d in enumerate(partial) if d not in (0, grid[c])), grid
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
                fault = None
                if isinstance(detail, Fault):
                    fault, mark = detail, "" if detail.kind == "unconfirmed" else ":"
                    detail = f"{fault.kind}{mark} {fault.reason}"
                if reply.note:
                    detail = f"{detail}; {reply.note}" if detail else reply.note
                if len(reply.solutions) > 1:  # only their number is needed from here on
                    reply = reply._replace(solutions=(b"",) * min(len(reply.solutions), self.limit))
                rows.append(
                    Row(
                        job.entry, job.repeat, label, status, answer, detail, reply, job.host, fault
                    )
                )
        return rows

    def claims_count(self, reply: Reply) -> bool:
        return reply.exhausted and len(reply.solutions) < self.limit

    def gather(self, jobs: Sequence[Job], bad: set[tuple[Puzzle, Grid]]) -> dict[int, Evidence]:
        """Evidence on the jobs where some solver claims more than the rules can check."""
        claims: dict[int, dict[str, Reply]] = defaultdict(dict)
        for place, job in enumerate(jobs):
            for label, reply in job.replies.items():
                if reply.partial is not None or (reply.exhausted and self.claims_count(reply)):
                    claims[place][label] = reply
        evidence = _at_hand({place: jobs[place] for place in claims}, bad)
        questions: dict[tuple[str, int], list[int]] = defaultdict(list)
        for place, known in evidence.items():
            puzzle = jobs[place].entry.puzzle
            # How many solutions the reference must look for, for each claim that still stands.
            needs = {
                label: len(reply.solutions) + 1 if self.claims_count(reply) else 2
                for label, reply in claims[place].items()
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
            return (
                "wrong",
                first,
                Fault((), f"only {len(set(solutions))} of its {found} differ", "false count"),
            )
        if found >= self.limit:
            return "solved", first, ""
        if reply.exhausted:
            if witness := known.beyond(solutions):
                kind, more = (
                    ("false count", f"more than {found}, ") if found else ("false none", "")
                )
                return "wrong", first, Fault((), more + known.cite(witness), kind, witness)
            return "solved" if found else "unsolvable", first, _doubt(known.all_of_them, known)
        if found:
            return "stuck", first, f"it stopped after {plural(found, 'solution')}"
        if reply.partial is None:
            return "stuck", b"", "it gave up without an answer"
        return self.verdict_on_partial(puzzle, reply.partial, known)

    def verdict_on_partial(self, puzzle: Puzzle, partial: Grid, known: Evidence) -> Verdict:
        if partial == puzzle.givens:
            return "stuck", partial, ""
        if partial in known.unruly:
            # With no solution any deduction is sound, but it must still keep the givens.
            faults = rules.faults(puzzle, partial, blanks_allowed=True)
            if faults := [
                f for f in faults if len(f.cells) == 1 or puzzle.givens not in known.unruly
            ]:
                return "wrong", partial, _bad_grid(puzzle, partial, faults)
        settled = known.all_of_them
        if not (settled or known.gap or known.against(partial)):  # it has many solutions
            finding = self.reference.probe(known.reference, puzzle, partial)
            known.add(finding)
            settled = finding.all_of_them
        if refuted := known.against(partial):
            cell, witness = refuted
            deduction = f"{puzzle.board.cell_name(cell)} need not be {partial[cell]}"
            return (
                "wrong",
                partial,
                Fault((cell,), f"{deduction}, {known.cite(witness)}", "unsound deduction", witness),
            )
        return "stuck", partial, _doubt(settled, known)


def _at_hand(jobs: Mapping[int, Job], bad: set[tuple[Puzzle, Grid]]) -> dict[int, Evidence]:
    """What the rules, the solvers and the source tell, without asking the reference."""
    evidence, unfinished = {}, []
    for place, job in jobs.items():
        puzzle, known = job.entry.puzzle, Evidence()
        evidence[place] = known
        unfinished.append((known, puzzle, puzzle.givens))
        for label, reply in job.replies.items():
            if reply.partial is not None:
                unfinished.append((known, puzzle, reply.partial))
            for grid in reply.solutions:
                if not bad or (puzzle, grid) not in bad:
                    known.witnesses.setdefault(grid, label)
        if job.entry.solution:
            known.witnesses.setdefault(job.entry.solution, "the puzzle's source")
    obeying = rules.are_solutions([item[1:] for item in unfinished], blanks_allowed=True)
    for (known, puzzle, grid), obeys in zip(unfinished, obeying, strict=True):
        if not obeys:
            known.unruly.add(grid)
            known.all_of_them |= grid == puzzle.givens  # they clash, so there is no solution
    return evidence


def _bad_grid(puzzle: Puzzle, grid: Grid, faults: list[Fault]) -> Fault:
    for fault in faults:
        cell = fault.cells[0]
        if len(fault.cells) == 1 and puzzle.givens[cell] not in (0, grid[cell]):
            return fault
    clashes = rules.faults(puzzle, puzzle.givens, blanks_allowed=True)
    return clashes[0]._replace(kind="clash ignored") if clashes else faults[0]


def _doubt(settled: bool, known: Evidence) -> str | Fault:
    return (
        ""
        if settled
        else Fault((), f"({known.gap or 'the reference disagrees with itself'})", "unconfirmed")
    )
