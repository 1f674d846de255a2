"""The verdict and the ranking as Markdown, for a pull request."""

from compare.analysis.study import Study
from compare.regression.history import timeline_of
from compare.report import captions, history, tables
from compare.report.markdown import escape, sheet_text, table
from compare.report.sheets import sheets
from compare.report.verdict import verdict


def render_markdown(study: Study) -> str:
    parts = [escape(" ".join(verdict(study)))]
    timeline = timeline_of(study)
    if timeline is not None:
        headings, *commits = history.table(timeline)
        parts.append(table(headings, commits, len(headings)))

    rankings = tables.standings(study)
    for ranking in rankings:
        parts.append(f"### {escape(ranking.group.name)}: {ranking.covers}")
        parts.append(_ranking_table(ranking))
        parts += map(escape, ranking.notes)
        parts += map(sheet_text, sheets(study, ranking.group))

    notes = tables.legend(rankings, {heading for each in rankings for heading in each.headings})
    notes += [text for _, text in tables.first_faults(study)]
    notes += captions.what_ran(study) + study.warnings
    parts.append("\n".join(f"- {escape(note)}" for note in notes))
    return "\n\n".join(parts) + "\n"


def _ranking_table(ranking: tables.Standings) -> str:
    headings = ["#", "solver", ranking.group.verb, "failed", *ranking.headings]
    headings.append(f"{ranking.main}, 95% interval")
    rows = []
    for place in ranking.places:
        figures = [figure.text for figure in place.figures.values()]
        interval = place.figures[ranking.main].spread
        rows.append([place.rank, place.label, place.answered, place.failures, *figures, interval])
    return table(headings, rows, 2)
