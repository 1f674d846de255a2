"""Runs and puzzles as DataFrames."""

from collections import Counter
from os import PathLike
from pathlib import Path

import pandas as pd

from compare.analysis.study import Study
from compare.errors import BadInput, CannotRun
from compare.puzzles.selection import Selection, select
from compare.report.html import render_html
from compare.report.markdown import render_markdown
from compare.report.verdict import verdict
from compare.runs import files
from compare.runs.record import Record, audit, load_record
from compare.text import one_line, warn
from compare.workflows.listener import Names, as_list
from solvers.puzzle import format_grid


class Run:
    """A stored run, or several side by side. The tables are those of the report."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @property
    def folder(self) -> Path:
        """Of the first run."""
        return next(iter(self.study.records.values())).folder

    @property
    def partial(self) -> bool:
        return any(record.partial for record in self.study.records.values())

    @property
    def puzzles(self) -> pd.DataFrame:
        return self.study.puzzles

    @property
    def results(self) -> pd.DataFrame:
        """One row per solve, with the columns of results.csv."""
        return self.study.solves[list(files.RESULT_COLUMNS)]

    @property
    def summary(self) -> pd.DataFrame:
        """One row per set and solver, best first."""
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
        return " ".join(verdict(self.study))

    @property
    def warnings(self) -> list[str]:
        return self.study.warnings

    @property
    def correct(self) -> bool:
        """No wrong answer, and no disagreement."""
        return not self.summary["wrong"].any() and self.study.disagreements.empty

    def markdown(self) -> str:
        return render_markdown(self.study)

    def write_report(self, out: str | PathLike[str] | None = None) -> Path:
        """Write summary.csv and report.html, by default into the run's own folder."""
        folder = Path(out or self.folder)
        own = len(self.study.records) == 1 and folder.resolve() == self.folder.resolve()
        if not own and (folder / files.MANIFEST).exists():
            raise BadInput(f"{folder} holds a run, whose own report this would replace")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CannotRun(f"could not make {folder}: {error.strerror}") from None
        summary = self.summary.copy()
        for name in ("set", "solver"):
            summary[name] = summary[name].map(lambda text: files.inert(one_line(text)))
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


def audited(folder: str | PathLike[str]) -> Record:
    record = load_record(Path(folder))
    audit(record)
    return record


def load_run(folder: str | PathLike[str], *others: str | PathLike[str]) -> Run:
    """Open a run folder, or set several side by side. The stored solutions are verified again."""
    folders = {Path(each).resolve(): Path(each) for each in (folder, *others)}
    uses = Counter(path.name for path in folders)
    names = {
        (path.name if uses[path.name] == 1 else str(as_given)): as_given
        for path, as_given in folders.items()
    }
    return Run(Study({one_line(name): audited(path) for name, path in names.items()}))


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
) -> pd.DataFrame:
    """Every puzzle of some named sets and files, one a row, each grid as one line."""
    wanted = Selection(
        as_list(sets), as_list(files), level, index, sample, sample is None, seed, 0, box, skip_bad
    )
    return pd.DataFrame(
        {
            "set": entry.set,
            "index": entry.index,
            "level": entry.level,
            "clues": entry.puzzle.clues,
            "box": entry.puzzle.board.box,
            "puzzle": str(entry.puzzle),
            "solution": format_grid(entry.solution or b""),
            "id": entry.id,
            "rating": entry.rating,
            "author": entry.author,
        }
        for entry in select(wanted, warn)[1]
    )
