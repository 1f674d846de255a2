"""The document of a run: which parts it has, and in what order."""

from dataclasses import replace

from compare.analysis.ranking import VIRTUAL_BEST
from compare.analysis.study import Study
from compare.engine.specs import split_options
from compare.regression.judgement import Judgement, judge
from compare.report import (
    breakdowns,
    cases,
    checks,
    faults,
    head_to_head,
    known,
    method,
    rankings,
    summary,
    threads,
    values,
    verdict,
)
from compare.report.document import Block, Document, Paragraph, Plot, Section, Tone, note
from compare.report.names import Names
from compare.report.plots import Plots
from compare.text import plural
from compare.verify.status import Status

MAX_SETS_IN_TITLE = 4


def document_of(study: Study) -> Document:
    if study.versions:
        return _document_of_versions(study, judge(study.versions))
    plots = Plots(study)
    names = Names(study)
    tables = [*summary.tables(study, names), *threads.tables(study, names)]
    said = [Paragraph(sentence) for sentence in verdict.verdict(study, names)]
    said += [Paragraph(warning, Tone.DOUBT) for warning in verdict.warnings(study)]
    return Document(
        title=_title(study),
        verdict=said,
        tone=Tone.PLAIN if study.correct and study.first_faults.empty else Tone.BAD,
        overview=[*tables, *map(Plot, plots.leading)],
        notes=_notes(study, names),
        sections=_sections(study, plots),
        marks=_marks(study, plots),
    )


def verdict_text(study: Study) -> str:
    """The verdict as one text, with the footnotes of the solvers that it names."""
    if study.versions:
        said = checks.document_of(judge(study.versions)).verdict
        return " ".join(paragraph.text for paragraph in said)
    names = Names(study)
    sentences = verdict.verdict(study, names) + verdict.warnings(study)
    return " ".join(sentences + names.footnotes())


def _document_of_versions(study: Study, judgement: Judgement) -> Document:
    """A gate or a history has the document of its judgement, followed by the details of its run."""
    document = checks.document_of(judgement)
    if judgement.run.models.problems or judgement.run.solves.empty:
        # The versions solved different models, or none, so there is nothing to rank them on.
        details = [Section("Method", "method", method.blocks(study))]
        return replace(document, sections=[*document.sections, *details])
    plots = Plots(study, judgement)
    # The judgement has already listed the faults that count, and those of an old version do not. So
    # the run's own list of faults is not marked as urgent.
    details = [
        replace(section, title="Failed solves", is_urgent=False) if section.is_urgent else section
        for section in _sections(study, plots)
    ]
    marks = _marks(study, plots)
    return replace(document, sections=[*document.sections, *details], marks=marks)


def _marks(study: Study, plots: Plots) -> dict[str, tuple[str, str]]:
    return {label: plots.styles.look(label) for label in [*study.solvers, VIRTUAL_BEST]}


def _title(study: Study) -> str:
    sets = list(dict.fromkeys(group.set for group in study.groups))
    problems = ", ".join(sets) if len(sets) <= MAX_SETS_IN_TITLE else plural(len(sets), "set")
    return f"{plural(len(study.solvers), study.rivals)} on {problems or 'nothing yet'}"


def _notes(study: Study, names: Names) -> list[Block]:
    """The notes under the verdict. Call this after the verdict and the summary are made, since only
    the solvers that those name get footnotes.
    """
    said = names.footnotes()
    for group in study.by_kind:
        said += rankings.what_was_ranked(study, group, names)
    said += known.notes(study)
    said += _pointers_to_why(study)
    if _is_a_sweep(study):
        said.append(
            "The best options of a sweep are chosen on the very problems that rank them, which "
            "flatters them. `compare tune` judges its choice on problems that it holds out."
        )
    return [note(sentence) for sentence in dict.fromkeys(said)]


def _is_a_sweep(study: Study) -> bool:
    """Whether some solver is ranked several times, with different options."""
    specs = {solver.spec for solver, _ in study.solvers.values()}
    return len({split_options(spec)[0] for spec in specs}) < len(specs)


def _pointers_to_why(study: Study) -> list[str]:
    """A sentence that suggests `compare why`, if an answer is wrong or a problem has no solution.
    Sets of puzzles often include unsolvable ones on purpose, so those do not count.
    """
    if study.wrong:
        return ["`compare why`, with one problem and --solver, narrows a wrong answer down."]
    may_be_a_mistake = study.noun == "problem" or len(study.puzzles) == 1
    if may_be_a_mistake and (study.solves["status"] == Status.UNSOLVABLE).any():
        return ["`compare why` finds what conflicts in a problem that has no solution."]
    return []


def _sections(study: Study, plots: Plots) -> list[Section]:
    breakdown = [table for group in study.rankings for table in breakdowns.tables(study, group)]
    wrong = known.blocks(study) + faults.blocks(study)
    linked = plots.plotted()
    linked += [each.solve.trial for each in wrong if isinstance(each, Paragraph) and each.solve]
    sections = [
        Section("What went wrong", "faults", wrong, is_urgent=True),
        Section("Ranking", "ranking", [*rankings.blocks(study), *values.tables(study), *breakdown]),
        Section("Head to head", "head-to-head", head_to_head.blocks(study)),
        Section("Plots", "plots", [plots.gallery()]),
        Section(f"{study.noun.title()}s", "puzzles", [cases.case_list(study, linked)]),
        Section("Method", "method", method.blocks(study)),
    ]
    return [section for section in sections if section.blocks]
