"""The first sentence of a gate, a history or a check: its verdict, and the main reason for it."""

from compare.regression.findings import Finding, SpeedFinding
from compare.regression.judgement import Judgement
from compare.regression.verdicts import FindingKind, Verdict
from compare.report.findings import LONGEST_LINE, lines_of
from compare.text import listing, one_line, plural, some


def headline(judgement: Judgement, strict: bool = False) -> str:
    if judgement.failed:
        outcome = f"FAILED: {_why_it_failed(judgement)}"
    elif judgement.verdict is Verdict.CANNOT_TELL:
        outcome = f"CANNOT TELL: {_why_it_cannot_tell(judgement)}"
    elif judgement.exit_code(strict):
        return "FAILED: some things were not compared, and the check is strict."
    else:
        outcome = f"Passed: {_why_it_passed(judgement)}"
    unchanged = [finding.reason() for finding in judgement.of_kind(FindingKind.UNCHANGED)]
    return f"{'; '.join([outcome, *unchanged])}."


def _why_it_failed(judgement: Judgement) -> str:
    # A disagreement is listed for each of its sides, and is counted once.
    conflicts = judgement.of_kind(FindingKind.DISAGREEMENT)
    lost = judgement.of_kind(FindingKind.LOST)
    counts = {
        "wrong answer": len(judgement.of_kind(FindingKind.WRONG)),
        "disagreement": len({(finding.puzzle, finding.reason()) for finding in conflicts}),
        "lost puzzle": sum(1 for finding in lost if finding.puzzle),
    }
    clauses = [plural(count, noun) for noun, count in counts.items() if count]
    clauses += [f"{finding.solver} fails more often" for finding in lost if not finding.puzzle]
    different = judgement.of_kind(FindingKind.DIFFERENT)
    if different:
        clauses.insert(0, _what_differs(judgement, different))
    changes = {FindingKind.SLOWER: "got slower", FindingKind.LARGER: "takes more memory"}
    for kind, words in changes.items():
        solvers = [finding.solver for finding in judgement.of_kind(kind)]
        if solvers:
            clauses.append(f"{listing(solvers)} {words}")
    for finding in judgement.of_kind(FindingKind.CRASHED):
        clauses.append(f"{finding.solver} crashed {finding.reason()}")
    return listing(clauses)


def _what_differs(judgement: Judgement, different: list[Finding]) -> str:
    if judgement.steps:
        commits = list(dict.fromkeys(finding.solver for finding in different))
        return f"the solutions changed at {some(commits)}"
    if len(different) == 1:
        return f"on {different[0].puzzle}, {different[0].reason()}"
    return f"the solutions of {plural(len(different), 'problem')} changed"


def _why_it_cannot_tell(judgement: Judgement) -> str:
    doubts = judgement.of_kind(FindingKind.CANNOT_TELL)
    first, *others = lines_of(doubts)
    text = first.text
    if isinstance(doubts[0], SpeedFinding) and len(judgement.comparisons) == 1:
        text = doubts[0].reason()  # There is only one ratio, so its solver needs no naming.
    text = one_line(text, LONGEST_LINE)
    if others:
        text += f" (and {plural(len(others), 'more reason')})"
    return text


def _why_it_passed(judgement: Judgement) -> str:
    if judgement.comparisons and all(each.is_unchanged for each in judgement.comparisons):
        return "no model has changed, so there was nothing to time"
    if judgement.compared:
        clauses = ["no wrong answer", "no lost ground"]
    else:
        clauses = [
            f"no wrong answer or disagreement in {plural(len(judgement.run.solves), 'solve')}"
        ]
    if judgement.speeds:
        clauses.append(f"no slowdown beyond {judgement.threshold:g}%")
    text = listing(clauses)
    faster = [
        comparison.new
        for comparison in judgement.compared
        if comparison.speed and comparison.speed.verdict is Verdict.FASTER
    ]
    if faster:
        text += f"; {listing(faster)} got faster"
    if judgement.of_kind(FindingKind.UNCONFIRMED):
        text += "; some claims are unconfirmed, but both versions make them"
    if judgement.of_kind(FindingKind.NOT_COMPARED):
        text += "; some things were not compared"
    return text
