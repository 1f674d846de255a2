"""The document of a run: which parts it has, and in what order."""

from dataclasses import replace

from compare.analysis.ranking import VIRTUAL_BEST
from compare.analysis.study import Study
from compare.regression.history import timeline_of
from compare.regression.judgement import judge
from compare.report import (
    breakdowns,
    cases,
    faults,
    head_to_head,
    history,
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
from compare.report.plots import Figures
from compare.text import plural

MAX_SETS_IN_TITLE = 4


def document_of(study: Study) -> Document:
    figures = Figures(study)
    names = Names(study)
    tables = [*summary.tables(study, names), *threads.tables(study, names)]
    said = [Paragraph(sentence) for sentence in verdict.verdict(study, names)]
    said += [Paragraph(warning, Tone.DOUBT) for warning in verdict.warnings(study)]
    document = Document(
        title=_title(study),
        verdict=said,
        tone=Tone.PLAIN if study.correct and study.first_faults.empty else Tone.BAD,
        overview=[*tables, *map(Plot, figures.leading)],
        notes=_notes(study, names),
        sections=_sections(study, figures),
        marks={label: figures.styles.look(label) for label in [*study.solvers, VIRTUAL_BEST]},
    )
    return _for_versions(study, document, figures) if study.versions else document


def verdict_text(study: Study) -> str:
    """The verdict as one text, with the footnotes of the solvers that it names."""
    if study.versions:
        return " ".join(history.verdict_of(study.versions))
    names = Names(study)
    sentences = verdict.verdict(study, names) + verdict.warnings(study)
    return " ".join(sentences + names.footnotes())


def _for_versions(study: Study, document: Document, figures: Figures) -> Document:
    """A gate or a history has the details of a run, under a verdict of its own."""
    assert study.versions
    overview: list[Block] = list(map(Plot, figures.leading))
    timeline = timeline_of(study)
    if timeline is not None:
        overview.append(history.commits_table(timeline))
    return replace(
        document,
        verdict=list(map(Paragraph, history.verdict_of(study.versions))),
        tone=Tone.BAD if judge(study.versions).failed else Tone.PLAIN,
        overview=overview,
        notes=[],
    )


def _title(study: Study) -> str:
    sets = list(dict.fromkeys(group.set for group in study.groups))
    problems = ", ".join(sets) if len(sets) <= MAX_SETS_IN_TITLE else plural(len(sets), "set")
    noun = "version" if study.versions else study.rivals
    return f"{plural(len(study.solvers), noun)} on {problems or 'nothing yet'}"


def _notes(study: Study, names: Names) -> list[Block]:
    """The footnotes, once the verdict and the summary have named their solvers."""
    said = names.footnotes()
    for group in study.by_kind:
        said += rankings.what_was_ranked(study, group, names)
    said += known.notes(study)
    return [note(sentence) for sentence in dict.fromkeys(said)]


def _sections(study: Study, figures: Figures) -> list[Section]:
    breakdown = [table for group in study.rankings for table in breakdowns.tables(study, group)]
    sections = [
        Section(
            "What went wrong", "faults", known.blocks(study) + faults.blocks(study), is_urgent=True
        ),
        Section("Ranking", "ranking", [*rankings.blocks(study), *values.tables(study), *breakdown]),
        Section("Head to head", "head-to-head", head_to_head.blocks(study)),
        Section("Plots", "plots", [figures.gallery()]),
        Section(f"{study.noun.title()}s", "puzzles", [cases.case_list(study, figures.plotted())]),
        Section("Method", "method", method.blocks(study)),
    ]
    return [section for section in sections if section.blocks]
