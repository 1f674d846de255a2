"""Puts into words how the solutions of models differ: for one pair of problems, for one model on
all its data files, and for several models.
"""

import shlex
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from compare.diagnosis.diff.pairing import in_brief
from compare.diagnosis.diff.result import (
    Allow,
    Answer,
    BrokenRule,
    Change,
    DataResult,
    Difference,
    DiffOutcome,
    DiffWitness,
    ModelResult,
    ModelSummary,
    Values,
    outcome_of,
)
from compare.report.document import (
    Block,
    Cell,
    Document,
    Paragraph,
    Section,
    Table,
    Tone,
    Verbatim,
    cells,
    note,
)
from compare.report.figures import value_text
from compare.report.forms.terminal import WIDTH
from compare.report.names import short_labels
from compare.text import listing, one_line, plural
from solvers.problems.showing import name_word, value_word

MAX_VALUES = 12  # A witness is shown with at most this many values.
MAX_WHOLE = 200_000  # The page cuts a solution after this many characters.
INDENT = "    "

TONES = {
    DiffOutcome.SAME: Tone.PLAIN,
    DiffOutcome.ALLOWED: Tone.PLAIN,
    DiffOutcome.CANNOT_TELL: Tone.DOUBT,
    DiffOutcome.DIFFERENT: Tone.BAD,
    DiffOutcome.ERROR: Tone.BAD,
}
_HEADINGS = {
    DiffOutcome.ALLOWED: "Allowed",
    DiffOutcome.CANNOT_TELL: "Cannot tell",
    DiffOutcome.DIFFERENT: "Different",
}


class ModelLabels(NamedTuple):
    """What the two models are called."""

    reference: str
    other: str


# One pair of problems


def verdict(
    difference: Difference, labels: ModelLabels, allow: Allow | None = None
) -> list[Paragraph]:
    """The verdict in a few sentences, of which the first starts with the outcome."""
    outcome = outcome_of(difference, allow)
    reference, other = labels
    if outcome is DiffOutcome.SAME:
        text = f"The same: {other} has the solutions of {reference}"
        if _has_auxiliaries(difference.reference) or _has_auxiliaries(difference.other):
            text += " on the compared variables"
        if difference.reference.sense != difference.other.sense:
            text += ", with opposite objective values"
        elif difference.reference.sense:
            text += ", with the same objective values"
        said = [f"{text}.", f"That was proved by {listing(difference.proved_by)}."]
        if difference.reference.has_solution is False:
            said.append("But neither model has any solution.")
    else:
        said = [f"{_HEADINGS[outcome]}: {_on_solutions(difference, labels)}."]
        said += _on_feasibility(difference, labels) or _on_objectives(difference, labels)
    paragraphs = [Paragraph(" ".join(said))]
    return paragraphs + [Paragraph(sentence, Tone.DOUBT) for sentence in difference.tried]


def evidence(difference: Difference, labels: ModelLabels) -> list[Block]:
    """Which variables were compared, and each witness in brief."""
    blocks: list[Block] = [Paragraph(f"Compared on {in_brief(difference.compared)}.")]
    left_out = [
        f"{_unshared(summary)} in {label}"
        for summary, label in zip((difference.reference, difference.other), labels, strict=True)
        if _has_auxiliaries(summary)
    ]
    if left_out:
        blocks.append(note(f"Treated as auxiliary: {'; '.join(left_out)}."))
    blocks += map(note, difference.notes)
    blocks += map(note, _on_senses(difference, labels))
    for witness in difference.witnesses:
        blocks += _witness(witness, labels)
    return blocks


def blocks_of(
    difference: Difference, labels: ModelLabels, allow: Allow | None = None
) -> list[Block]:
    """The verdict, and then its evidence."""
    return [*verdict(difference, labels, allow), *evidence(difference, labels)]


def _has_auxiliaries(summary: ModelSummary) -> bool:
    return bool(summary.unshared or summary.unnamed)


def _unshared(summary: ModelSummary) -> str:
    parts = [in_brief(summary.unshared)] if summary.unshared else []
    if summary.unnamed:
        parts.append(f"{plural(summary.unnamed, 'variable')} with no unique name")
    return ", and ".join(parts)


def _on_solutions(difference: Difference, labels: ModelLabels) -> str:
    reference, other = labels
    more = f"admits solutions that {reference} forbids"
    fewer = f"loses solutions of {reference}"
    phrases: dict[tuple[Answer, Answer], str] = {
        (True, True): f"{other} {more}, and loses others",
        (True, False): f"{other} {more}, and loses none",
        (True, None): f"{other} {more}",
        (False, True): f"{other} {fewer}, and admits no new one",
        (None, True): f"{other} {fewer}",
        (False, False): f"{other} has the solutions of {reference}",
        (False, None): f"{other} admits no solution that {reference} forbids, but may lose some",
        (None, False): f"{other} loses no solution of {reference}, but may admit more",
        (None, None): f"{other} may or may not have the solutions of {reference}",
    }
    return phrases[difference.admits_more, difference.loses_some]


def _on_feasibility(difference: Difference, labels: ModelLabels) -> list[str]:
    pairs = zip((difference.reference, difference.other), labels, strict=True)
    empty = [label for summary, label in pairs if summary.has_solution is False]
    return [f"{label} has no solution at all." for label in empty]


def _on_senses(difference: Difference, labels: ModelLabels) -> list[str]:
    if {difference.reference.sense, difference.other.sense} != {"minimize", "maximize"}:
        return []
    first, second = labels if difference.reference.sense == "minimize" else labels[::-1]
    return [f"{first} minimises its objective, and {second} maximises its own."]


def _on_objectives(difference: Difference, labels: ModelLabels) -> list[str]:
    ours, theirs = difference.reference, difference.other
    if bool(ours.sense) != bool(theirs.sense):
        return [f"Only {labels.reference if ours.sense else labels.other} has an objective."]
    said = []
    if difference.objective_differs and ours.sense != theirs.sense:
        said.append("The one objective is not the negation of the other.")
    elif difference.objective_differs:
        said.append("A solution of both has another objective value.")
    has_equal_optima = difference.optimum_differs is False and ours.best is not None
    # The optima are compared as costs, so under opposite senses equal ones have opposite signs.
    if difference.optimum_differs or (has_equal_optima and ours.sense != theirs.sense):
        said.append(
            f"The optimum is {_optimum(ours)} in {labels.reference}, and {_optimum(theirs)} in "
            f"{labels.other}."
        )
    elif has_equal_optima:
        assert ours.best is not None
        said.append(f"The optimum is still {value_text(ours.best)}.")
    return said


def _optimum(summary: ModelSummary) -> str:
    assert summary.best is not None
    text = value_text(summary.best)
    return text if summary.is_optimal else f"{text} or better"


def _witness(witness: DiffWitness, labels: ModelLabels) -> list[Block]:
    solution = _values(witness.solution)
    if witness.broken is None:
        assert witness.reference_value is not None and witness.other_value is not None
        text = (
            f"This solution has the value {value_text(witness.reference_value)} in "
            f"{labels.reference}, and {value_text(witness.other_value)} in {labels.other}:"
        )
        return [Paragraph(text, Tone.BAD), solution]
    holder, forbidder = labels
    if witness.kind is Change.ADMITS_MORE:
        holder, forbidder = forbidder, holder
    rule = witness.broken
    blocks: list[Block] = [Paragraph(f"{holder} allows this solution:", Tone.BAD), solution]
    blocks += [Paragraph(f"It breaks {_place(rule, forbidder)}:"), _indented(rule.text)]
    if rule.values and rule.values != witness.solution:
        blocks += [Paragraph("There it has:"), _values(rule.values)]
    if witness.repaired_by:
        flag = shlex.quote(f"!{witness.repaired_by}")
        text = (
            f"With other values for {witness.repaired_by} it fits both models. If that is only an "
            f"auxiliary variable, leave it out with --on {flag}."
        )
        blocks.append(note(text))
    return blocks


def _place(rule: BrokenRule, model: str) -> str:
    what = f"the domain of {rule.outside_domain}" if rule.outside_domain else "this constraint"
    if not rule.line:
        return f"{what} in {model}"
    place = f"{rule.file}:{rule.line}"
    if rule.outside_domain:
        place = f"{what}, at {place}"
    return place if rule.file in model else f"{place}, in {model}"


def _values(values: Values) -> Verbatim:
    """A few of the values. If a long list has many zeros, as an array of Booleans does, only the
    other values are shown.
    """
    shown = list(values.items())
    zeros = sum(1 for _, value in shown if value == 0)
    hides_zeros = len(shown) > MAX_VALUES and 3 * zeros > len(shown)
    if hides_zeros:
        shown = [(name, value) for name, value in shown if value != 0]
    words = [f"{name_word(name)}={value_word(str(value))}" for name, value in shown[:MAX_VALUES]]
    if len(shown) > MAX_VALUES:
        words.append(f"and {len(shown) - MAX_VALUES:,} more")
    if hides_zeros:
        words.append(f"(the other {zeros:,} are 0)" if shown else f"0 for all {zeros:,} variables")
    return _indented(" ".join(words))


def _indented(text: str, longest: int = 1000) -> Verbatim:
    lines = textwrap.wrap(
        one_line(text, longest),
        WIDTH,
        initial_indent=INDENT,
        subsequent_indent=INDENT,
        break_on_hyphens=False,
    )
    return Verbatim("\n".join(lines))


# One model, on all the data files


def model_document(model: ModelResult, reference: str, allow: Allow | None) -> Document:
    """The document of one model. It names no other model but the reference."""
    labels = ModelLabels(reference, model.label)
    outcomes = [_outcome(instance, allow) for instance in model.instances]
    worst = model.instances[outcomes.index(model.outcome)]
    said = _verdict_on(worst, labels, allow)
    overview = evidence(worst.difference, labels) if worst.difference else []
    sections = []
    if len(model.instances) > 1:
        rows = [_row(each.data, ModelResult.of("", [each], allow)) for each in model.instances]
        overview = [_table("data", rows), Paragraph(f"On {worst.data}:"), *overview]
        count = f"{outcomes.count(model.outcome):,} of {plural(len(outcomes), 'problem')}"
        said.insert(1, Paragraph(f"That is the outcome on {count}."))
        for number, instance in enumerate(model.instances, 1):
            blocks: list[Block] = list(_verdict_on(instance, labels, allow))
            if instance.difference:
                blocks += evidence(instance.difference, labels)
            sections.append(Section(instance.data, f"data-{number}", blocks))
    if model.witnesses:
        sections.append(Section("The witnesses in full", "witnesses", _in_full(model, labels)))
    title = f"{model.label} against {reference}"
    return Document(title, said, TONES[model.outcome], overview, sections=sections)


def _outcome(instance: DataResult, allow: Allow | None) -> DiffOutcome:
    return outcome_of(instance.difference, allow) if instance.difference else DiffOutcome.ERROR


def _verdict_on(instance: DataResult, labels: ModelLabels, allow: Allow | None) -> list[Paragraph]:
    if instance.difference:
        return verdict(instance.difference, labels, allow)
    return [Paragraph(f"Not compared: {instance.error}")]


def _in_full(model: ModelResult, labels: ModelLabels) -> list[Block]:
    subjects = {
        Change.ADMITS_MORE: f"The solution that only {labels.other} allows",
        Change.LOSES_SOME: f"The solution that only {labels.reference} allows",
        Change.OBJECTIVE: "The solution whose objective value differs",
    }
    blocks: list[Block] = []
    for witness in model.witnesses:
        data = f", on {witness.data}" if witness.data else ""
        blocks += [
            Paragraph(f"{subjects[witness.kind]}{data}:"),
            _indented(witness.whole, MAX_WHOLE),
        ]
    return blocks


def _row(name: str, model: ModelResult) -> list[Cell]:
    row = [Cell(name), Cell(model.outcome.value, tone=TONES[model.outcome])]
    words = {True: "yes", False: "no", None: "-" if model.error else "?"}
    answers = (model.admits_more, model.loses_some, model.objective_differs)
    return row + [Cell(words[answer]) for answer in answers]


def _table(subject: str, rows: Sequence[Sequence[Cell]]) -> Table:
    headings = cells(subject, "outcome", "admits more", "loses some", "objective differs")
    return Table(headings, rows, text_columns=range(len(headings)))


# Several models


def class_document(models: Sequence[ModelResult], reference: str, allow: Allow | None) -> Document:
    """A row for each model, and the details of each in a section."""
    short = short_labels([model.label for model in models])
    counts = Counter(model.outcome for model in models)
    phrases = {
        DiffOutcome.SAME: "the same",
        DiffOutcome.ALLOWED: "different as allowed",
        DiffOutcome.DIFFERENT: "different",
        DiffOutcome.CANNOT_TELL: "undecided",
        DiffOutcome.ERROR: "not compared",
    }
    tally = [
        f"{counts[outcome]:,} {words}" for outcome, words in phrases.items() if counts[outcome]
    ]
    said = Paragraph(f"{plural(len(models), 'model')} against {reference}: {listing(tally)}.")
    overview: list[Block] = [_table("model", [_row(short[each.label], each) for each in models])]
    overview += _compared_on(models, short)
    sections = []
    for number, model in enumerate(models, 1):
        if model.error:
            overview.append(note(one_line(f"{short[model.label]}: {model.error}", 300)))
        own = model_document(model, reference, allow)
        sections.append(Section(model.label, f"model-{number}", [*own.verdict, *own.overview]))
    worst = max(counts, key=list(DiffOutcome).index)
    title = f"{plural(len(models), 'model')} against {reference}"
    return Document(title, [said], TONES[worst], overview, sections=sections)


def _compared_on(models: Sequence[ModelResult], short: dict[str, str]) -> list[Block]:
    """The variables on which most models were compared, and each model for which those differ."""
    variables = {}
    for model in models:
        first = model.instances[0].difference
        if first:
            variables[short[model.label]] = in_brief(first.compared)
    if not variables:
        return []
    ((usual, _),) = Counter(variables.values()).most_common(1)
    blocks: list[Block] = [Paragraph(f"Compared on {usual}.")]
    for label, names in variables.items():
        if names != usual:
            blocks.append(Paragraph(f"But {label} was compared on {names}.", Tone.DOUBT))
    return blocks
