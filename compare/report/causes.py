"""The document of `compare why`."""

import shlex
import textwrap
from collections.abc import Iterator

from compare.diagnosis.parts import Parts, Subproblem
from compare.diagnosis.parts.base import Place, Satisfied
from compare.diagnosis.parts.grids import GridParts
from compare.diagnosis.why.bug_report import BugReport
from compare.diagnosis.why.conflicts import Conflict
from compare.diagnosis.why.dropping import Drop
from compare.diagnosis.why.investigation import Evidence
from compare.diagnosis.why.wrong_answers import FaultFindings
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.report.citing import (
    MAX_IN_SENTENCE,
    CitedDomain,
    cited_domains,
    cited_lines,
    in_words,
    listed,
    some_names,
)
from compare.report.commands import solver_words
from compare.report.document import Block, Document, Paragraph, Tone, Verbatim, note
from compare.report.forms.terminal import WIDTH
from compare.report.grids import draw_grid, legend
from compare.text import listing, one_line, plural
from compare.verify.status import ANSWERED, Status

LONGEST_SOLUTION = 600  # the most characters of a solution that are printed
LONGEST_FAULT = 200


def solution_text(parts: Parts, found: Satisfied) -> str:
    if isinstance(parts, GridParts):
        return parts.variant.grid_text(found.solution)
    return found.problem.answer_text(found.solution)


def document_of(evidence: Evidence, writes: bool) -> Document:
    parts = evidence.parts
    if parts and evidence.wrong:
        return _wrong_answer(evidence, parts, evidence.wrong, writes)
    notes: list[Block] = list(map(note, _on_the_solver(evidence.row)))
    if writes:
        notes.append(note("No answer was found to be wrong, so --out has written nothing."))
    if parts and evidence.conflict:
        return _no_solution(evidence, parts, evidence.conflict, notes)
    if parts and evidence.solution:
        verdict = Paragraph(
            "There is a solution, which has been verified. No constraints conflict."
        )
        return Document("Why", [verdict], overview=_solution(parts, evidence.solution), notes=notes)
    cause = "It was interrupted." if evidence.is_interrupted else "A longer --timeout may tell."
    failure = f" ({evidence.failure})" if evidence.failure else ""
    verdict = Paragraph(f"Whether there is a solution is not known{failure}. {cause}", Tone.DOUBT)
    return Document("Why", [verdict], Tone.DOUBT, notes=notes)


def _on_the_solver(row: Row | None) -> list[str]:
    if not row:
        return []
    if row.status not in (*ANSWERED, Status.FEASIBLE):
        return [f"{row.solver} gave no answer to check ({row.status})."]
    if row.fault:
        return [f"Nothing refutes the answer of {row.solver}, but its claim is {row.fault}."]
    return [f"The answer of {row.solver} is right."]


def _solution(parts: Parts, found: Satisfied) -> list[Block]:
    if isinstance(parts, GridParts):
        puzzle = parts.original(Subproblem(found.constraints))
        return [Verbatim(draw_grid(puzzle, found.solution).plain)]
    text = solution_text(parts, found)
    if len(text) > LONGEST_SOLUTION:
        text = f"{text[:LONGEST_SOLUTION].rpartition(' ')[0]} ... (--format json has all of it)"
    return [Paragraph(text)] if text else []


# No solution


def _no_solution(
    evidence: Evidence, parts: Parts, conflict: Conflict, notes: list[Block]
) -> Document:
    lines = cited_lines(parts, conflict.constraints)
    overview: list[Block] = []
    if isinstance(parts, GridParts):
        overview += _marked_grid(parts, conflict)
        cause = _clash(parts, conflict)
    elif lines:
        overview += [Paragraph("The conflict:"), listed(lines)]
        verb = "cannot hold" if len(conflict.constraints) == 1 else "cannot all hold"
        cause = f"{in_words(lines)} {verb}"
    else:
        cause = "the declarations alone contradict each other"
    verdict = [Paragraph(f"There is no solution: {cause}.")]
    verdict += [Paragraph(_domain(each)) for each in cited_domains(parts, evidence.domains)]
    if evidence.drop:
        overview += _dropped(parts, evidence.drop)
    verdict.append(_on_dropping(evidence, parts, conflict))
    verdict += _on_the_evidence(evidence, conflict)
    is_sure = all(each.tone is Tone.PLAIN for each in verdict)
    return Document("Why", verdict, Tone.PLAIN if is_sure else Tone.DOUBT, overview, notes)


def _domain(cited: CitedDomain) -> str:
    declared = f", declared at {Place(cited.file, cited.line)}," if cited.file else ""
    names = some_names(cited.variables)
    return f"The domain {cited.domain} of {names}{declared} is part of the cause."


def _marked_grid(parts: GridParts, conflict: Conflict) -> list[Block]:
    """The grid, with marks on the conflict's givens and on the cells of its cages and signs."""
    clues = [each for each in conflict.constraints if each not in parts.rules]
    cells = {cell for each in clues for cell in parts.scope(each)}
    blocks: list[Block] = [Verbatim(draw_grid(parts.problem, parts.variant.givens, cells).plain)]
    marks = "The cells of the clash are marked with !." if cells else ""
    notes = f"{legend(parts.variant)} {marks}".strip()
    return [*blocks, note(notes)] if notes else blocks


def _clash(parts: GridParts, conflict: Conflict) -> str:
    clues = [parts.text(each) for each in conflict.constraints if each not in parts.rules]
    rules = [parts.text(each) for each in conflict.constraints if each in parts.rules]
    if not clues:
        return f"the rules for {listing(rules)} cannot all hold"
    if not rules:
        return f"{listing(clues)} {'cannot hold' if len(clues) == 1 else 'clash'}"
    verb = "clashes" if len(clues) == 1 else "clash"
    noun = "rule" if len(rules) == 1 else "rules"
    return f"{listing(clues)} {verb}, by the {noun} for {listing(rules)}"


def _dropped(parts: Parts, drop: Drop) -> list[Block]:
    if isinstance(parts, GridParts):
        names = listing(list(map(parts.text, drop.constraints)))
        return [
            Verbatim(" "),
            Paragraph(f"A solution without {names}:"),
            *_solution(parts, drop.rest),
        ]
    blocks: list[Block] = [Verbatim(" "), Paragraph("To drop:")]
    blocks.append(listed(cited_lines(parts, drop.constraints)))
    solution = _solution(parts, drop.rest)
    if solution:
        blocks += [Verbatim(" "), Paragraph("A verified solution of the rest:"), *solution]
    return blocks


def _on_dropping(evidence: Evidence, parts: Parts, conflict: Conflict) -> Paragraph:
    drop = evidence.drop
    if not drop and parts.rules.issuperset(conflict.constraints):
        return Paragraph("No constraint can be dropped to give it a solution.")
    if not drop:
        return Paragraph(f"No set to drop was found{_before_the_end(evidence)}.", Tone.DOUBT)
    lines = cited_lines(parts, drop.constraints)
    dropped = f"the {plural(len(drop.constraints), 'constraint')} listed to drop"
    if len(lines) <= MAX_IN_SENTENCE and all(line.line for line in lines):
        dropped = in_words(lines)
    elif len(lines) <= MAX_IN_SENTENCE and all(len(line.text) < WIDTH / 2 for line in lines):
        dropped = listing([line.text for line in lines])
    said = f"Without {dropped}, the rest has a verified solution."
    if not drop.is_smallest:
        return Paragraph(f"{said} A smaller set may do as well.", Tone.DOUBT)
    if len(drop.constraints) > 1:
        return Paragraph(f"{said} By a proof of cpsat, no smaller set will do.")
    return Paragraph(said)


def _before_the_end(evidence: Evidence) -> str:
    return " before it was interrupted" if evidence.is_interrupted else " in the time allowed"


def _on_the_evidence(evidence: Evidence, conflict: Conflict) -> Iterator[Paragraph]:
    size, needed = len(conflict.constraints), len(conflict.witnesses)
    if not conflict.is_minimal:
        yield Paragraph(
            f"This is the smallest conflict that was found{_before_the_end(evidence)}, and it may "
            f"not be minimal: {needed:,} of its {size:,} constraints are known to be needed.",
            Tone.DOUBT,
        )
    elif size:
        yield Paragraph(
            "The conflict is minimal: without any one member, the others have a verified solution."
        )
    if conflict.is_minimal and not evidence.has_tried_domains:
        yield Paragraph(f"Not all domains were tried{_before_the_end(evidence)}.", Tone.DOUBT)
    confirmation = evidence.confirmation
    prover = confirmation.prover if confirmation else conflict.prover
    if confirmation and confirmation.confirmed_by:
        yield Paragraph(
            f"{prover} proved the conflict, and {confirmation.confirmed_by} confirms it."
        )
        return
    reason = f" ({confirmation.doubt})" if confirmation else _before_the_end(evidence)
    yield Paragraph(
        f"The conflict is unconfirmed: {prover} proved it, but no second engine did{reason}.",
        Tone.DOUBT,
    )


# A wrong answer


def _wrong_answer(evidence: Evidence, parts: Parts, wrong: FaultFindings, writes: bool) -> Document:
    fault = textwrap.shorten(one_line(str(wrong.fault)), LONGEST_FAULT, placeholder=" ...")
    verdict = [Paragraph(f"The answer of {wrong.spec.label} is wrong ({fault}).", Tone.BAD)]
    if not evidence.is_wrong_on_the_whole:
        verdict.append(
            Paragraph(
                f"That is on {plural(len(wrong.start.constraints), 'constraint')} of the problem. "
                "Whether the whole has a solution is not known.",
                Tone.DOUBT,
            )
        )
    if wrong.is_repeatable is False:
        said = "It is not wrong each time, so no switch was tried and nothing was shrunk."
        verdict.append(Paragraph(said, Tone.DOUBT))
    else:
        verdict += _on_switches(wrong)
        verdict.append(_on_shrinking(evidence, parts, wrong))
    overview: list[Block] = []
    if wrong.smallest and isinstance(parts, GridParts):
        grid = draw_grid(parts.original(wrong.smallest), parts.original(wrong.smallest).known)
        overview = [Paragraph("The smallest puzzle that shows the fault:"), Verbatim(grid.plain)]
    elif wrong.smallest and wrong.smallest.constraints:
        lines = cited_lines(parts, wrong.smallest.constraints)
        overview = [Paragraph("The constraints that show the fault:"), listed(lines)]
    return Document(
        "Why", verdict, Tone.BAD, overview, _on_files(evidence.bug_report, wrong, writes)
    )


def _on_switches(wrong: FaultFindings) -> Iterator[Paragraph]:
    if wrong.blamed:
        which = "this switch" if len(wrong.blamed) == 1 else "each of these switches"
        yield Paragraph(f"The fault goes away with {which}: {', '.join(wrong.blamed)}.")
    elif wrong.tried:
        yield Paragraph(f"The fault stays with each of the switches tried ({len(wrong.tried)}).")
    elif wrong.is_repeatable and not wrong.undecided:
        yield Paragraph(f"{wrong.spec.label} has no switches to try.")
    if wrong.undecided:
        said = f"No answer came with {', '.join(wrong.undecided)}."
        yield Paragraph(said, Tone.DOUBT)


def _on_shrinking(evidence: Evidence, parts: Parts, wrong: FaultFindings) -> Paragraph:
    if not wrong.smallest and wrong.is_minimal:
        return Paragraph("No smaller problem was found that shows the fault.")
    if not wrong.smallest:
        said = f"No smaller problem that shows the fault was found{_before_the_end(evidence)}."
        return Paragraph(said, Tone.DOUBT)
    left = len(set(wrong.smallest.constraints) - parts.rules)
    noun = "clue" if isinstance(parts, GridParts) else "constraint"
    total = len(parts.constraints) - len(parts.rules)
    said = f"It is still wrong on {left:,} of the {plural(total, noun)}."
    if wrong.is_minimal:
        return Paragraph(said)
    return Paragraph(
        f"{said} That is the smallest found{_before_the_end(evidence)}, and may not be minimal.",
        Tone.DOUBT,
    )


def _on_files(report: BugReport | None, wrong: FaultFindings, writes: bool) -> list[Block]:
    if not writes:
        return [note("--out FILE writes the small problem for a bug report, without your names.")]
    if not report:
        return [Paragraph("Nothing was written, since that did not finish.", Tone.DOUBT)]
    if report.failure:
        return [Paragraph(f"--out has failed: {report.failure}.", Tone.DOUBT)]
    if not report.problem:
        said = "Nothing was written: the fault did not show again without your names."
        return [Paragraph(said, Tone.DOUBT)]
    files = listing([str(path) for path in (report.problem, report.witness, *report.others)])
    notes: list[Block] = [Paragraph(f"Wrote {files}. They have your numbers, but not your names.")]
    if report.script:
        command = shlex.join(["python", str(report.script)])
        return [
            *notes,
            Paragraph("This shows the fault without compare:"),
            Verbatim(f"  {command}"),
        ]
    flag = "--model" if report.problem.suffix == ".py" else "--file"
    settings = Settings(solutions=wrong.solutions)
    words = [
        "compare",
        "run",
        flag,
        str(report.problem),
        *solver_words([wrong.spec.text], settings),
    ]
    said = "No script could be written that shows the fault without compare. This shows it:"
    return [*notes, Paragraph(said), Verbatim(f"  {shlex.join(words)}")]
