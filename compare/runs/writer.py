"""Writing the record of a run. Only one process at a time may write to a folder."""

import contextlib
import csv
import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Mapping, Sequence
from io import FileIO
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from compare.engine.rows import Row
from compare.errors import BadInput, CannotRun, resume_command
from compare.readers import languages
from compare.readers.entry import Entry
from compare.runs import files
from compare.runs.columns import (
    IMPROVEMENT_COLUMNS,
    PUZZLE_COLUMNS,
    RESULT_COLUMNS,
    Column,
    in_format,
)
from compare.runs.fields import CurvePoint
from compare.runs.lines import header, lines_of
from compare.runs.manifest import Manifest, write_manifest
from compare.runs.spelling import Spelling, spelling_of, whole_bytes
from compare.verify.originals import FOLDER, VerifiableOriginal
from solvers import Puzzle

# pandas is imported only where a table is read, so that a new run can start without it.
if TYPE_CHECKING:
    import pandas as pd

# The longest interval between syncs while rows are being written. It limits what a power cut loses.
SYNC_S = 5.0
REPORTS = Path("reports")  # New folders go here, unless --out names one.


def new_folder(kind: str) -> Path:
    """Make a new folder under reports/, named after `kind` and the time."""
    name = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in count(1):
        folder = REPORTS / (name if attempt == 1 else f"{name}-{attempt}")
        try:
            folder.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise CannotRun(f"could not make reports/: {error.strerror}; use --out") from None
        with contextlib.suppress(FileExistsError):
            # `parents` is set because another run, on being refused, may just have removed
            # reports/.
            folder.mkdir(parents=True)
            break
    return folder


def refuse_if_taken(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"--out: {folder} is a file, not a folder")
    if (folder / files.MANIFEST).exists():
        raise BadInput(
            f"{folder} already holds a run; choose another --out, or finish that run with "
            f"`{resume_command(folder)}`"
        )
    for name in (*files.RECORD, files.SUMMARY, files.REPORT):
        if (folder / name).exists() and (folder / name).stat().st_size:
            raise BadInput(f"{folder} already holds a {name}; choose another --out")


def digest_of(entries: Sequence[Entry]) -> str:
    total = hashlib.sha256()
    for entry in entries:
        problem = entry.puzzle
        if isinstance(problem, Puzzle) and problem.board.form == "classic":
            total.update(problem.givens)
        else:
            total.update(problem.key.encode())
    return total.hexdigest()


class Writer:
    """Writes a run folder. It holds the folder's lock, which the system frees when we exit."""

    def __init__(self, folder: Path | None, kind: str = "run") -> None:
        """Lock the run folder. If `folder` is None, make a new one that is named after `kind`."""
        self.made_folder = folder is None or not folder.exists()
        self.made_reports = folder is None and not REPORTS.exists()
        self.folder = folder = folder or new_folder(kind)
        self.path = folder / files.RESULTS
        self.columns = RESULT_COLUMNS  # the columns of the folder's format
        self.synced = time.monotonic()
        self.originals: list[Path] = []  # the folders of the originals that have been stored
        self.file = self.lock()

    def lock(self) -> FileIO:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            file = self.path.open("a+b", buffering=0)
        except OSError as error:
            raise CannotRun(f"could not write {error.filename}: {error.strerror}") from None
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise BadInput(f"{self.folder} is in use: another compare is writing to it") from None
        return file

    def begin(self, manifest: Manifest, entries: Sequence[Entry]) -> None:
        self.store_originals(entries)
        columns = in_format(PUZZLE_COLUMNS, manifest.format)
        lines = chain([header(columns)], lines_of(entries, columns))
        files.write_whole(self.folder / files.PUZZLES, lines)
        write_manifest(self.folder, manifest)
        self.file.truncate(0)
        self.continue_in(manifest.format)

    def store_originals(self, entries: Sequence[Entry]) -> None:
        """Copy each original into the run folder once, however many rows of puzzles.csv name it."""
        originals = {e.puzzle for e in entries if isinstance(e.puzzle, VerifiableOriginal)}
        try:
            for original in originals:
                self.originals.append(self.folder / original.key)
                languages.store(original, self.folder / original.key)
            # An original's folder is named by a digest of its files, so git must not change their
            # line endings.
            if originals:
                (self.folder / FOLDER / ".gitattributes").write_text("* -text\n")
        except OSError as error:
            raise CannotRun(f"could not write {error.filename}: {error.strerror}") from None

    def continue_in(self, folder_format: int) -> None:
        """Make results.csv ready for further rows, in the format that the folder has."""
        self.columns = columns = in_format(RESULT_COLUMNS, folder_format)
        if spelling_of(self.path) != Spelling():
            self.respell(columns)
        whole = whole_bytes(self.path, columns)
        self.file.truncate(whole)
        if not whole:
            self.write(header(columns))
        elif os.pread(self.file.fileno(), 1, whole - 1) != b"\n":
            self.write("\n")
        curves = self.folder / files.IMPROVEMENTS
        # The file is written again, since it may end in the curve of a solve that has no row.
        if curves.exists():
            from compare.runs.reader import read_table
            from compare.runs.record import read_improvements

            points = read_improvements(self.folder, read_table(self.path, columns))
            _write_table(curves, points.drop(columns="row"), IMPROVEMENT_COLUMNS)

    def respell(self, columns: Mapping[str, Column]) -> None:
        """Rewrite a results file that a spreadsheet has saved, in our own encoding and layout."""
        from compare.runs.reader import read_table

        _write_table(self.path, read_table(self.path, columns), columns)
        with self.file:
            self.file = self.lock()

    def append(self, rows: Sequence[Row]) -> None:
        points = [CurvePoint(row, improvement) for row in rows for improvement in row.curve]
        if points:
            self.append_points(points)
        self.write("".join(lines_of(rows, self.columns)))

    def append_points(self, points: Sequence[CurvePoint]) -> None:
        """Write points to improvements.csv and sync it, so that no row is ever without
        its curve.
        """
        path = self.folder / files.IMPROVEMENTS
        try:
            with path.open("a", encoding="utf-8", errors="replace") as stream:
                if not stream.tell():
                    stream.write(header(IMPROVEMENT_COLUMNS))
                stream.writelines(lines_of(points, IMPROVEMENT_COLUMNS))
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise CannotRun(f"could not write {path}: {error.strerror}") from None

    def write(self, text: str) -> None:
        data = text.encode(errors="replace")
        try:
            while data:
                data = data[self.file.write(data) :]
            if time.monotonic() > self.synced + SYNC_S:
                os.fsync(self.file.fileno())
                self.synced = time.monotonic()
        except OSError as error:
            raise CannotRun(f"could not write {self.path}: {error.strerror}") from None

    def discard(self) -> None:
        """Delete the files of a run to which no row was ever added."""
        for name in files.RECORD:
            (self.folder / name).unlink(missing_ok=True)
        for original in self.originals:
            shutil.rmtree(original, ignore_errors=True)
        if self.made_folder:
            shutil.rmtree(self.folder / FOLDER, ignore_errors=True)
            with contextlib.suppress(OSError):
                self.folder.rmdir()
                if self.made_reports:
                    REPORTS.rmdir()

    def close(self) -> None:
        self.file.close()


def _write_table(path: Path, table: "pd.DataFrame", columns: Mapping[str, Column]) -> None:
    for name, column in columns.items():
        if column.kind == "text":
            table[name] = table[name].map(files.inert)
    files.write_whole(path, [table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)])
