"""Opening stored runs, and reading problems, as DataFrames."""

import csv
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from compare.analysis.excerpt import excerpt
from compare.analysis.known import cases_of
from compare.analysis.study import Study
from compare.api.arguments import as_list, checking_arguments, with_keywords
from compare.errors import BadInput, unknown
from compare.flags import AnyPath, Names
from compare.puzzles.choice import NOT_FOR_LISTING, Selection
from compare.puzzles.selection import select
from compare.readers.entry import Entry
from compare.readers.known import read_known
from compare.report.contents import document_of, verdict_text
from compare.report.document import Document, Plot
from compare.report.forms.html import render_for_notebook, render_html
from compare.report.forms.latex import render_latex
from compare.report.forms.markdown import render_markdown
from compare.report.forms.terminal import render_terminal
from compare.report.plots import Plots
from compare.runs import files
from compare.runs.audit import audit
from compare.runs.columns import RESULT_COLUMNS
from compare.runs.known import check_known
from compare.runs.record import Record, load_record
from compare.runs.tuning import Stage
from compare.text import one_line, warn
from compare.verify.originals import VerifiableOriginal
from compare.verify.status import Status
from solvers import Problem, Puzzle
from solvers.problems.board import format_grid

if TYPE_CHECKING:
    from compare.tuning.stored import StoredTuning

# The folders, inside a run's own, for reports on some of its solvers or levels.
BY_SOLVER = "by-solver"
BY_LEVEL = "by-level"
TUNING_IS_NO_RUN = (
    "{} holds a tuning, whose solvers had different problems and limits; it can be opened only "
    "alone and whole"
)


class Run:
    """A stored run, or several side by side, with the report's tables as DataFrames."""

    def __init__(self, study: Study, only: Sequence[str] = (), levels: Sequence[str] = ()) -> None:
        self.study = study
        # These are the labels and the levels that the run was narrowed to. An empty list means all.
        self.only = list(only)
        self.levels = list(levels)

    @property
    def folder(self) -> Path:
        """The run's folder. If there are several runs, it is the folder of the first."""
        return next(iter(self.study.records.values())).folder

    @property
    def partial(self) -> bool:
        return bool(self.study.partial)

    @property
    def puzzles(self) -> pd.DataFrame:
        return self.study.puzzles

    @property
    def results(self) -> pd.DataFrame:
        """One row per solve, with the columns of results.csv."""
        return self.study.results[list(RESULT_COLUMNS)]

    @property
    def improvements(self) -> pd.DataFrame:
        """One row per better solution or tighter bound; `row` is its solve's place in `results`."""
        return self.study.improvements

    @property
    def summary(self) -> pd.DataFrame:
        """One row per set, kind and solver, best first."""
        return self.study.summary

    @property
    def virtual_best(self) -> pd.DataFrame:
        return self.study.virtual_best

    @property
    def head_to_head(self) -> pd.DataFrame:
        """How many times as fast each solver is as each rival."""
        return self.study.head_to_head

    @property
    def verdict(self) -> str:
        return verdict_text(self.study)

    @property
    def warnings(self) -> list[str]:
        return [caution.text for caution in self.study.cautions]

    @property
    def correct(self) -> bool:
        """Whether the run has no wrong answer, no disagreement between solvers, and nothing that
        contradicts its known optima and bounds.
        """
        return self.study.correct

    @property
    def tested(self) -> bool:
        """Whether at least one solve was neither unsupported nor an error."""
        return not self.results["status"].isin([Status.UNSUPPORTED, Status.ERROR]).all()

    @cached_property
    def figures(self) -> dict[str, Any]:
        """The report's plots, as Plotly figures by title."""
        from plotly.graph_objects import Figure

        return {
            name: Figure(chart["data"], chart["layout"] | {"template": "none"}, skip_invalid=True)
            for name, chart in self.charts().items()
        }

    def charts(self) -> dict[str, Any]:
        return Plots(self.study).by_name()

    @cached_property
    def document(self) -> Document:
        """The report, before it is rendered in one of its forms."""
        return document_of(self.study)

    def text(self, verbose: bool = False) -> str:
        """What the command prints: the verdict, and with `verbose` every table."""
        return render_terminal(self.document, verbose=verbose).plain

    def markdown(self) -> str:
        return render_markdown(self.document)

    def latex(self) -> str:
        """The verdict and the tables as LaTeX. The tables need the package booktabs."""
        return render_latex(self.document)

    def report_folder(self, out: AnyPath | None = None) -> Path:
        """Make and return the folder for a report. Raises BadInput if the folder holds a report
        that covers more than this one, which would be overwritten."""
        default = self.folder
        if self.only:
            default = default / BY_SOLVER / _folder_name(self.only)
        if self.levels:
            default = default / BY_LEVEL / _folder_name(self.levels)
        folder = Path(out or default)
        is_one_whole_run = len(self.study.records) == 1 and not (self.only or self.levels)
        holds_a_run = (folder / files.MANIFEST).exists()
        if holds_a_run and not (is_one_whole_run and folder.samefile(self.folder)):
            raise BadInput(f"{folder} holds a run, whose own report this would replace")
        if self.only and _reported_solvers(folder) > set(map(_cell, self.study.solvers)):
            raise BadInput(f"{folder} holds a report on more solvers, which this would replace")
        files.make_folder(folder)
        return folder

    def write_report(self, out: AnyPath | None = None) -> Path:
        """Write summary.csv and report.html, by default into the run's own folder. A report on only
        some solvers goes into the subfolder by-solver/LABEL, and one on only some levels into
        by-level/LEVEL.
        """
        folder = self.report_folder(out)
        files.write_whole(folder / files.SUMMARY, [_summary_as_csv(self.summary)])
        files.write_whole(folder / files.REPORT, [render_html(self.document)])
        return folder / files.REPORT

    def __fspath__(self) -> str:
        """This lets a Run be given wherever the path of its folder can."""
        if len(self.study.records) > 1:
            raise BadInput("these are several runs side by side, where one run is needed")
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<Run {self.folder}: {self.verdict}>"

    def _repr_html_(self) -> str:
        return render_for_notebook(self.document)


class Tuning(Run):
    """The folder of a tuning, with its advice.

    `results` and `improvements` have every trial. The rankings have only the held-out pairs.
    """

    def __init__(self, record: Record) -> None:
        from compare.report.tuning import TuningReport

        self.stored = stored_tuning(record)
        self.report = TuningReport(self.stored)
        super().__init__(Study({record.folder.name: self.stored.held_out_record()}))

    @property
    def spec(self) -> str:
        """The spec to use. It is the given one, unless another is clearly better."""
        return self.stored.solvers[self.stored.conclusion.advised].spec

    @property
    def changes(self) -> dict[str, str]:
        """The options in which the advised spec differs from the one that the user gave."""
        return dict(self.stored.conclusion.advised)

    @property
    def gain(self) -> float:
        """The winning configuration's gain on the held-out pairs, whether or not it is advised. The
        gain is NaN if there are no such pairs."""
        return self.stored.conclusion.gain.value

    @property
    def gain_low(self) -> float:
        return self.stored.conclusion.gain.low

    @property
    def gain_high(self) -> float:
        return self.stored.conclusion.gain.high

    @property
    def held_out(self) -> list[str]:
        """The names of the problems that were kept from the search, to measure the gain on."""
        return self.report.held_out_problems()

    @property
    def rejected(self) -> list[dict[str, str]]:
        """Each configuration that was wrong or crashed: its spec, status, problem and detail."""
        return self.report.rejected()

    def as_json(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return self.report.as_json()

    @property
    def results(self) -> pd.DataFrame:
        return self.stored.record.results[list(RESULT_COLUMNS)]

    @property
    def improvements(self) -> pd.DataFrame:
        return self.stored.record.improvements

    @property
    def partial(self) -> bool:
        return self.stored.state.stage is not Stage.DONE

    @property
    def correct(self) -> bool:
        """Whether the solver gave no wrong answer with the spec that the user gave."""
        return not self.stored.ledger.given_is_wrong

    @property
    def tested(self) -> bool:
        return self.stored.conclusion.is_a_test

    @property
    def verdict(self) -> str:
        return " ".join(paragraph.text for paragraph in self.report.verdict())

    @property
    def warnings(self) -> list[str]:
        return self.report.warnings()

    @cached_property
    def document(self) -> Document:
        return self.report.document()

    def charts(self) -> dict[str, Any]:
        plots = [block for block in self.document.blocks() if isinstance(block, Plot)]
        return {plot.chart["title"]: plot.chart for plot in plots}


def stored_tuning(record: Record) -> "StoredTuning":
    # This is imported late because it imports SciPy, which an ordinary run does not need.
    from compare.tuning.stored import StoredTuning

    return StoredTuning(record)


def _summary_as_csv(summary: pd.DataFrame) -> str:
    table = summary.round(12)
    for name in ("set", "solver", "kind", "formulation"):
        table[name] = table[name].map(_cell)
    # Some spreadsheets split lines at semicolons, and could then find a formula inside a label. So
    # if a label has a semicolon, all texts are quoted.
    if table[["set", "solver"]].map(lambda text: ";" in text).any(axis=None):
        return table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)
    return table.to_csv(index=False)


def _folder_name(labels: list[str]) -> str:
    """A folder name for these labels. One plain label is used as it is, and anything else gets a
    digest to make it unique.
    """
    text = "+".join(labels)
    if len(labels) == 1 and re.fullmatch(r"\w[\w.-]{0,59}", text):
        return text
    digest = hashlib.sha256(repr(labels).encode()).hexdigest()[:8]
    words = re.findall(r"\w+", text)
    return "-".join([*words, digest])[-60:].lstrip("-")


def _reported_solvers(folder: Path) -> set[str]:
    """The solvers of the report that is in a folder, if there is one."""
    try:
        with (folder / files.SUMMARY).open(encoding="utf-8", errors="replace", newline="") as table:
            return {row.get("solver", "") for row in csv.DictReader(table)}
    except (OSError, csv.Error):
        return set()


def _cell(text: str) -> str:
    """A user's text, in a form that no spreadsheet takes for a formula."""
    return files.inert(one_line(text))


def audited(folder: AnyPath) -> Record:
    """The record of a run folder, with its stored answers verified again."""
    record = load_record(Path(folder))
    audit(record)
    return record


@checking_arguments
def load_run(
    folder: AnyPath,
    *others: AnyPath,
    solvers: Names = (),
    levels: Names = (),
    known: AnyPath | None = None,
    versus: str | None = None,
) -> Run:
    """Open a run folder, or set several side by side. The stored solutions are verified again.

    With `solvers`, one label or several, nothing of any other solver is kept. With `levels`, only
    the problems of those levels or families are. `known` and `versus` take the place of those that
    are stored with the runs, which stay as they are.
    """
    records = {name: audited(path) for name, path in _by_name([folder, *others]).items()}
    for record in records.values():
        if record.manifest.tuning and (len(records) > 1 or solvers or levels or known or versus):
            raise BadInput(TUNING_IS_NO_RUN.format(record.folder))
        if record.manifest.tuning:
            return Tuning(record)
    if known is not None:
        records = _with_known(records, Path(known))
    all_labels: list[str] = []
    all_levels: list[str] = []
    for record in records.values():
        all_labels += record.manifest.labels
        all_levels += [level for level in record.puzzles["level"].unique() if level]
    labels = _among("solver of this run:", solvers, all_labels)
    levels = _among("level of this run:", levels, all_levels)
    if labels or levels:
        records = {name: excerpt(record, labels, levels) for name, record in records.items()}
        records = {name: record for name, record in records.items() if record.manifest.solves}
        if not records:
            raise BadInput("no run has both those solvers and those levels")
    study = Study(records, versus)
    if study.versions and (known or versus):
        raise BadInput("--known and --versus are not for the folder of a gate or a history")
    return Run(study, labels, levels)


def _with_known(records: dict[str, Record], path: Path) -> dict[str, Record]:
    known = read_known(path)
    check_known(known, map(cases_of, records.values()))
    return {
        name: replace(record, manifest=replace(record.manifest, known=known))
        for name, record in records.items()
    }


def _by_name(folders: list[AnyPath]) -> dict[str, Path]:
    """Map a name to each distinct folder. The name is the last part of the folder's path, or the
    whole path as given if two folders would share a name.
    """
    by_real_path = {Path(each).resolve(): Path(each) for each in folders}
    name_counts = Counter(path.name for path in by_real_path)
    named = {}
    for path, as_given in by_real_path.items():
        name = path.name if name_counts[path.name] == 1 else str(as_given)
        named[one_line(name)] = as_given
    return named


def _among(what: str, asked: Names, known: list[str]) -> list[str]:
    """Return the `asked` names without repeats. Raises BadInput for one that is not in `known`."""
    names = list(dict.fromkeys(as_list(asked)))
    for name in names:
        if name not in known:
            raise unknown(what, name, known)
    return names


@checking_arguments
@with_keywords(Selection, without=NOT_FOR_LISTING)
def load_puzzles(sets: Names = (), files: Names = (), **flags: Any) -> pd.DataFrame:
    """Every puzzle of some named sets and files, one a row, each grid as one line.

    The column `problem` holds the full text of the problem, which `solvers.problem_of` can read,
    and is empty for a classic puzzle. For a model in another language it holds our translation, and
    is empty if there is none.
    """
    _, entries = select(Selection.whole(sets=sets, files=files, **flags), warn)
    return pd.DataFrame(map(_puzzle_row, entries))


def _puzzle_row(entry: Entry) -> dict[str, Any]:
    problem = entry.puzzle
    box = givens = solution = ""
    if isinstance(problem, Puzzle):
        box = problem.board.box
        givens = str(problem)
        if isinstance(entry.solution, bytes):
            solution = format_grid(entry.solution)
    else:
        variant = problem.variant
        if variant:
            box = "{}x{}".format(*variant.box)
            givens = variant.grid_text([digit or None for digit in variant.givens])
        if entry.solution:
            solution = problem.answer_text(entry.solution)
        # Where each cell is one character, the rows need no / between them.
        if " " not in givens:
            givens = givens.replace("/", "")
            solution = solution.replace("/", "")
    return {
        "set": entry.set,
        "index": entry.index,
        "level": entry.level,
        "clues": problem.clues,
        "box": box,
        "puzzle": givens,
        "solution": solution,
        "id": entry.id,
        "rating": entry.rating,
        "author": entry.author,
        "kind": problem.kind,
        "problem": _key(problem),
    }


def _key(problem: Problem) -> str:
    if isinstance(problem, VerifiableOriginal):
        return problem.as_model().key if problem.is_translatable() else ""
    return "" if problem.form == "classic" else problem.key
