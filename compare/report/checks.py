"""The document of a gate, a history or a check, which is made from its `Judgement` alone."""

import pandas as pd

from compare.analysis.cautions import too_few_cores
from compare.analysis.solves import rows_of
from compare.regression.comparison import Comparison
from compare.regression.findings import SolutionsCompared
from compare.regression.judgement import Judgement
from compare.regression.ratios import CONFIDENCE
from compare.regression.speed import SpeedEstimate
from compare.regression.verdicts import FAULTS, FindingKind, Verdict
from compare.report import captions, history, model_changes
from compare.report.document import (
    Block,
    Cell,
    Document,
    Paragraph,
    Plot,
    Section,
    Table,
    Tone,
    cells,
    note,
)
from compare.report.findings import NOT_TIMED, lines_of, sides_table
from compare.report.headline import headline
from compare.report.plots.verdicts import plots_of
from compare.runs.manifest import SolverRecord
from compare.text import duration, plural, some

# Findings of these kinds are listed even without --verbose. Crashes are not among them, since the
# headline quotes those. Nor are differences, which model_changes.py explains.
_URGENT = (
    *(kind for kind in FAULTS if kind not in (FindingKind.CRASHED, FindingKind.DIFFERENT)),
    FindingKind.LARGER,
    FindingKind.SLOWER_IN,
)
_TONES = {Verdict.SLOWER: Tone.BAD, Verdict.CANNOT_TELL: Tone.DOUBT}


def document_of(judgement: Judgement, strict: bool = False) -> Document:
    tone = _tone(judgement, strict)
    verdict = [Paragraph(headline(judgement, strict), tone)]
    verdict += map(Paragraph, [*model_changes.sentences(judgement), *_explanation(judgement)])
    left_out = lines_of(judgement.of_kind(FindingKind.NOT_COMPARED))
    verdict += [Paragraph(str(line), Tone.DOUBT) for line in left_out]
    solvers = {solver.label: solver for solver in judgement.run.manifest.solvers}
    verdict += [Paragraph(warning, Tone.DOUBT) for warning in too_few_cores(solvers)]
    if tone is Tone.PLAIN and judgement.speeds and not judgement.run.models.has_one_solver:
        verdict.append(note(_could_have_missed(judgement)))
    return Document(
        title=_title(judgement),
        verdict=verdict,
        tone=tone,
        overview=[
            *_tables(judgement),
            *model_changes.evidence(judgement),
            *map(Plot, plots_of(judgement)),
        ],
        sections=_sections(judgement),
    )


def _tone(judgement: Judgement, strict: bool) -> Tone:
    if judgement.verdict is Verdict.CANNOT_TELL:
        return Tone.DOUBT
    if judgement.exit_code(strict):
        return Tone.BAD
    return Tone.PLAIN


def _title(judgement: Judgement) -> str:
    manifest = judgement.run.manifest
    sources = some([source.name for source in manifest.sources])
    if manifest.is_old_against_new:
        return f"New against old on {sources}"
    if manifest.is_series_of_commits:
        return f"{plural(len(manifest.solvers), 'commit')} on {sources}"
    return f"A check on {sources}"


def _explanation(judgement: Judgement) -> list[str]:
    """The sentences that follow the headline, and say what has changed."""
    if judgement.steps:
        return history.sentences(judgement)
    # The table has the ratios of several comparisons, and a sentence for each would be too long.
    if len(judgement.compared) != 1 or not judgement.speeds:
        return []
    (result,) = judgement.speeds
    if result.verdict not in (Verdict.SLOWER, Verdict.FASTER):
        return []
    said = [_change_of_speed(result.estimate, judgement.run.noun)]
    puzzles = [finding.puzzle for finding in judgement.of_kind(FindingKind.SLOWER_ON)]
    if puzzles and result.estimate.puzzle_count > 1:
        said.append(f"The time grew most on {some(puzzles[:3])}.")
    return said


def _change_of_speed(estimate: SpeedEstimate, noun: str) -> str:
    typical, total = estimate.speed.typical, estimate.speed.total
    text = f"The typical {noun} takes {typical.figure} times as long, and the total {total.figure}"
    if estimate.in_long_rounds:
        text += ", in a process that has been running for a while"
    return f"{text}."


def _could_have_missed(judgement: Judgement) -> str:
    """A sentence on the slowdowns that a passing verdict could have missed, given how many solves
    were measured.
    """
    one_in = min(speed.coverage.one_in for speed in judgement.speeds)
    life = min(speed.coverage.longest_life for speed in judgement.speeds)
    rare = f"fewer than 1 solve in {one_in:,}" if one_in > 1 else "only some solves"
    late = "in a process that has been running for a while"
    if life:
        late = f"after {plural(life, 'solve')} in one process"
    return f"It could have missed a slowdown on {rare}, or one that only comes {late}."


def _tables(judgement: Judgement) -> list[Block]:
    if judgement.steps:
        return [history.commits_table(judgement)]
    tables: list[Block] = []
    if judgement.compared:
        tables.append(_speeds(judgement))
    else:
        tables += map(note, _which_versions(judgement))
    if judgement.run.manifest.memory_threshold is not None:
        tables += _sides(judgement)
    return tables


def _speeds(judgement: Judgement) -> Table:
    """A row for each comparison, with the two ratios that its verdict on speed rests on."""
    headings = cells("solver", "verdict", f"typical {judgement.run.noun}", "total")
    title = f"New time over old, with {CONFIDENCE:.0%} intervals"
    is_coarse = any(result.estimate.speed.is_coarse for result in judgement.speeds)
    if is_coarse:
        title = "New time over old, with the margins of a coarse comparison"
        headings.append(Cell("raw ratio"))
    rows = [_speed_cells(comparison)[: len(headings)] for comparison in judgement.compared]
    notes = [*_which_versions(judgement), _what_was_timed(judgement)]
    notes += model_changes.how_luck_was_varied(judgement)
    return Table(headings, rows, title, notes, text_columns=(0, 1), style="summary")


def _speed_cells(comparison: Comparison) -> list[Cell]:
    if comparison.speed is None:
        return cells(comparison.new, NOT_TIMED, "-", "-", "-")
    verdict, estimate = comparison.speed.verdict, comparison.speed.estimate
    return [
        Cell(comparison.new),
        Cell(verdict.value, tone=_TONES.get(verdict, Tone.PLAIN)),
        Cell(str(estimate.speed.typical)),
        Cell(str(estimate.speed.total)),
        Cell(f"{estimate.raw_ratio:.2f}"),
    ]


def _which_versions(judgement: Judgement) -> list[str]:
    manifest = judgement.run.manifest
    if not manifest.is_old_against_new:
        return []
    old, new = manifest.solvers
    return [f"Old is {_origin(old)}, and new is {_origin(new)}."]


def _origin(version: SolverRecord) -> str:
    return version.revision or version.spec


def _what_was_timed(judgement: Judgement) -> str:
    text = f"The threshold is {judgement.threshold:g}%."
    if not judgement.speeds:
        return text
    run = judgement.run
    count = max(result.estimate.puzzle_count for result in judgement.speeds)
    timed = plural(count, run.noun)
    if run.manifest.round_starts:
        timed += f" in {captions.rounds(run.manifest)}"
    return f"Timed on {timed}. {text}"


def _sides(judgement: Judgement) -> list[Table]:
    """The memory, start-up time and guesses of a gate's two versions. Any other run has none."""
    formats = {"peak_mb": "{:,.1f} MB".format, "startup_s": duration, "guesses": "{:,.0f}".format}
    rows = []
    for side in rows_of(sides_table(judgement)):
        figures = [formats[name](side[name]) if pd.notna(side[name]) else "-" for name in formats]
        rows.append(cells(side["version"], *figures))
    if not rows:
        return []
    return [Table(cells("version", "peak memory", "start-up", "guesses"), rows, style="summary")]


def _sections(judgement: Judgement) -> list[Section]:
    urgent = [Paragraph(str(line)) for line in lines_of(judgement.of_kind(*_URGENT))]
    said_elsewhere = (
        *_URGENT,
        FindingKind.CRASHED,
        FindingKind.UNCHANGED,
        FindingKind.NOT_COMPARED,
    )
    others = [
        finding
        for finding in judgement.findings
        if finding.kind not in said_elsewhere and not isinstance(finding, SolutionsCompared)
    ]
    details: list[Block] = [Paragraph(str(line)) for line in lines_of(others)]
    if judgement.run.manifest.memory_threshold is None:
        details += _sides(judgement)
    sections = [
        Section("What went wrong", "failures", urgent, is_urgent=True),
        Section("Findings", "findings", details),
        Section("Solutions", "solutions", model_changes.details(judgement)),
    ]
    return [section for section in sections if section.blocks]
