"""Runs and puzzles as DataFrames."""

import csv
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from compare.analysis.excerpt import excerpt
from compare.analysis.study import Study
from compare.api.arguments import checking_arguments
from compare.api.listener import Names, as_list
from compare.errors import BadInput, CannotRun, unknown
from compare.puzzles.selection import Selection, select
from compare.readers.entry import Entry
from compare.report import tables
from compare.report.html import render_for_notebook, render_html
from compare.report.latex import render_latex
from compare.report.plots import Figures
from compare.report.pull_request import render_markdown
from compare.report.verdict import footnotes, verdict
from compare.runs import files
from compare.runs.columns import RESULT_COLUMNS
from compare.runs.record import Record, audit, load_record
from compare.text import one_line, warn
from compare.verify.originals import VerifiableOriginal
from solvers import Problem, Puzzle
from solvers.problems.board import format_grid

BY_SOLVER = "by-solver"  # in a run's folder: the reports on some of its solvers
BY_LEVEL = "by-level"


class Run:
    """A stored run, or several side by side. The tables are those of the report."""

    def __init__(self, study: Study, only: Sequence[str] = (), levels: Sequence[str] = ()) -> None:
        self.study = study
        # The labels and the levels that were asked for, if the others are left out.
        self.only, self.levels = list(only), list(levels)

    @property
    def folder(self) -> Path:
        """Of the first run."""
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
        return " ".join(verdict(self.study) + footnotes(self.study))

    @property
    def warnings(self) -> list[str]:
        return self.study.warnings

    @property
    def correct(self) -> bool:
        """No wrong answer, and no disagreement."""
        return self.study.correct

    @cached_property
    def figures(self) -> dict[str, Any]:
        """The report's plots, as Plotly figures by title."""
        from plotly.graph_objects import Figure

        charts = Figures(self.study, tables.standings(self.study)).by_name()
        return {
            name: Figure(chart["data"], chart["layout"] | {"template": "none"}, skip_invalid=True)
            for name, chart in charts.items()
        }

    def markdown(self) -> str:
        return render_markdown(self.study)

    def latex(self) -> str:
        """The verdict, and tables for the package booktabs."""
        return render_latex(self.study)

    def report_folder(self, out: str | PathLike[str] | None = None) -> Path:
        """Make the folder for a report, unless that would replace a report on more than this."""
        default = self.folder
        for part, names in ((BY_SOLVER, self.only), (BY_LEVEL, self.levels)):
            default = default / part / _folder_name(names) if names else default
        folder = Path(out or default)
        whole = len(self.study.records) == 1 and default == self.folder
        if (folder / files.MANIFEST).exists() and not (whole and folder.samefile(self.folder)):
            raise BadInput(f"{folder} holds a run, whose own report this would replace")
        if self.only and _reported_solvers(folder) > set(map(_cell, self.study.solvers)):
            raise BadInput(f"{folder} holds a report on more solvers, which this would replace")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CannotRun(f"could not make {folder}: {error.strerror}") from None
        return folder

    def write_report(self, out: str | PathLike[str] | None = None) -> Path:
        """Write summary.csv and report.html: by default into the run's own folder, or, for some
        of its solvers, into by-solver/LABEL there, and for some levels into by-level/LEVEL.
        """
        folder, summary = self.report_folder(out), self.summary.copy()
        for name in ("set", "solver", "kind", "formulation"):
            summary[name] = summary[name].map(_cell)
        # Quoted, so that a spreadsheet that splits at semicolons finds no formula in a label.
        quoting = (
            2 if summary[["set", "solver"]].map(lambda text: ";" in text).any(axis=None) else 0
        )
        text = summary.round(12).to_csv(index=False, quoting=quoting)  # type: ignore[call-overload]
        files.write_whole(folder / files.SUMMARY, [text])
        files.write_whole(folder / files.REPORT, [render_html(self.study)])
        return folder / files.REPORT

    def __fspath__(self) -> str:
        """So that a Run can stand wherever its folder can."""
        if len(self.study.records) > 1:
            raise BadInput("these are several runs side by side, where one run is needed")
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<Run {self.folder}: {self.verdict}>"

    def _repr_html_(self) -> str:
        return render_for_notebook(self.study)


def _folder_name(labels: list[str]) -> str:
    """A plain label as it is; anything else with a digest, so that no two share a folder."""
    text = "+".join(labels)
    if len(labels) == 1 and re.fullmatch(r"\w[\w.-]{0,59}", text):
        return text
    digest = hashlib.sha256(repr(labels).encode()).hexdigest()[:8]
    words = re.findall(r"\w+", text)
    return "-".join([*words, digest])[-60:].lstrip("-")


def _reported_solvers(folder: Path) -> set[str]:
    try:
        with (folder / files.SUMMARY).open(encoding="utf-8", errors="replace", newline="") as table:
            return {row.get("solver", "") for row in csv.DictReader(table)}
    except (OSError, csv.Error):
        return set()


def _cell(text: str) -> str:
    return files.inert(one_line(text))


def audited(folder: str | PathLike[str]) -> Record:
    record = load_record(Path(folder))
    audit(record)
    return record


@checking_arguments
def load_run(
    folder: str | PathLike[str],
    *others: str | PathLike[str],
    solvers: Names = (),
    levels: Names = (),
) -> Run:
    """Open a run folder, or set several side by side. The stored solutions are verified again.

    With `solvers`, one label or several, nothing of any other solver is kept. With `levels`, only
    the problems of those levels or families are.
    """
    folders = {Path(each).resolve(): Path(each) for each in (folder, *others)}
    uses = Counter(path.name for path in folders)
    names = {
        (path.name if uses[path.name] == 1 else str(as_given)): as_given
        for path, as_given in folders.items()
    }
    records = {one_line(name): audited(path) for name, path in names.items()}
    labels = [label for record in records.values() for label in record.manifest.labels]
    labels = _known("solver of this run:", solvers, labels)
    present = [level for r in records.values() for level in r.puzzles["level"].unique() if level]
    levels = _known("level of this run:", levels, present)
    if labels or levels:
        records = {name: excerpt(record, labels, levels) for name, record in records.items()}
        records = {name: record for name, record in records.items() if record.manifest.solves}
        if not records:
            raise BadInput("no run has both those solvers and those levels")
    return Run(Study(records), labels, levels)


def _known(what: str, asked: Names, known: list[str]) -> list[str]:
    for name in as_list(asked):
        if name not in known:
            raise unknown(what, name, known)
    return list(dict.fromkeys(as_list(asked)))


@checking_arguments
def load_puzzles(
    sets: Names = (),
    files: Names = (),
    *,
    level: str | None = None,
    index: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    box: str | None = None,
    skip_bad: bool = False,
    rules: Names = (),
    data: Names = (),
    models: Names = (),
) -> pd.DataFrame:
    """Every puzzle of some named sets and files, one a row, each grid as one line.

    `problem` is the whole of any problem but a classic puzzle, as `solvers.problem_of` reads it.
    For an original it is the translation, and empty if there is none.
    """
    wanted = Selection(
        as_list(sets), as_list(files), level, index, sample, sample is None, seed,
        box=box, skip_bad=skip_bad, rules=as_list(rules), data=as_list(data),
        models=as_list(models),
    )  # fmt: skip
    return pd.DataFrame(map(_puzzle_row, select(wanted, warn)[1]))


def _puzzle_row(entry: Entry) -> dict[str, Any]:
    problem, box, givens, solution = entry.puzzle, "", "", ""
    if isinstance(problem, Puzzle):
        box, givens = problem.board.box, str(problem)
        solution = format_grid(entry.solution) if isinstance(entry.solution, bytes) else ""
    else:
        if variant := problem.variant:
            box = "{}x{}".format(*variant.box)
            givens = variant.grid_text([digit or None for digit in variant.givens])
        solution = problem.answer_text(entry.solution) if entry.solution else ""
        if " " not in givens:  # or else numbers would run together
            givens, solution = givens.replace("/", ""), solution.replace("/", "")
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
