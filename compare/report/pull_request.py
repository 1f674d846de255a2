"""The verdict and the ranking as Markdown, for a pull request."""

from compare.analysis.study import Study
from compare.regression.history import timeline_of
from compare.report import captions, history, tables
from compare.report.markdown import escape, sheet_text, table
from compare.report.sheets import sheets
from compare.report.verdict import verdict


def render_markdown(study: Study) -> str:
    parts, rankings = [escape(" ".join(verdict(study)))], tables.standings(study)
    if (timeline := timeline_of(study)) is not None:
        headings, *commits = history.table(timeline)
        parts.append(table(headings, commits, len(headings)))
    for ranking in rankings:
        rows = [
            [
                *(place.rank, place.label, place.answered, place.failures),
                *(figure.text for figure in place.figures.values()),
                place.figures[ranking.main].spread,
            ]
            for place in ranking.places
        ]
        headings = ["#", "solver", ranking.group.verb, "failed", *ranking.headings]
        headings.append(f"{ranking.main}, 95% interval")
        parts += [f"### {escape(ranking.group.name)}: {ranking.covers}", table(headings, rows, 2)]
        parts += map(escape, ranking.notes)
        parts += map(sheet_text, sheets(study, ranking.group))
    notes = tables.legend(rankings, {heading for r in rankings for heading in r.headings})
    notes += [text for _, text in tables.first_faults(study)]
    notes += captions.what_ran(study) + study.warnings
    return "\n\n".join([*parts, "\n".join(f"- {escape(note)}" for note in notes)]) + "\n"
