"""Writing the record of a run. One process at a time holds a folder."""

import contextlib
import csv
import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from io import FileIO
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from compare.engine.rows import Improvement, Row
from compare.errors import BadInput, CannotRun, resume_command
from compare.readers import languages
from compare.readers.entry import Entry
from compare.runs import files
from compare.runs.columns import (
    FORMAT,
    IMPROVEMENT_COLUMNS,
    PUZZLE_COLUMNS,
    RESULT_COLUMNS,
    Column,
    in_format,
)
from compare.runs.files import grid_field, text_field
from compare.runs.manifest import Manifest, write_manifest
from compare.runs.reader import Spelling, read_table, spelling_of, whole_bytes
from compare.runs.record import read_improvements
from compare.text import one_line
from compare.verify import rules
from compare.verify.fault import Fault
from compare.verify.originals import FOLDER, VerifiableOriginal
from solvers import Problem, Puzzle, Solution
from solvers.problems.showing import name_word

SYNC_S = 5.0  # what a power cut can cost


def new_folder(kind: str) -> Path:
    """A folder under reports/ that nothing else has."""
    name = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in count(1):
        folder = Path("reports", name if attempt == 1 else f"{name}-{attempt}")
        try:
            folder.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise CannotRun(f"could not make reports/: {error.strerror}; use --out") from None
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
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
    for name in (files.PUZZLES, files.RESULTS, files.IMPROVEMENTS, files.SUMMARY, files.REPORT):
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
    """Holds the folder's lock, which the system frees however the process ends."""

    def __init__(self, folder: Path | None) -> None:
        self.made_folder = folder is None or not folder.exists()
        self.folder = folder = folder or new_folder("run")
        self.path, self.synced, self.format = folder / files.RESULTS, time.monotonic(), FORMAT
        self.originals: list[Path] = []  # the folders that it has written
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
        files.write_whole(self.folder / files.PUZZLES, _puzzle_lines(entries, manifest.format))
        write_manifest(self.folder, manifest)
        self.file.truncate(0)
        self.continue_in(manifest.format)

    def store_originals(self, entries: Sequence[Entry]) -> None:
        """Each once, however many rows of puzzles.csv name it."""
        originals = {e.puzzle for e in entries if isinstance(e.puzzle, VerifiableOriginal)}
        try:
            for original in originals:
                self.originals.append(self.folder / original.key)
                languages.store(original, self.folder / original.key)
            if originals:  # a folder is named by its digest, so git must leave the line ends alone
                (self.folder / FOLDER / ".gitattributes").write_text("* -text\n")
        except OSError as error:
            raise CannotRun(f"could not write {error.filename}: {error.strerror}") from None

    def continue_in(self, folder_format: int) -> None:
        """Make results.csv ready for further rows, in the format that the folder has."""
        self.format, columns = folder_format, in_format(RESULT_COLUMNS, folder_format)
        if spelling_of(self.path) != Spelling():
            self.respell(columns)
        self.file.truncate(whole := whole_bytes(self.path, columns))
        if not whole:
            self.write(",".join(columns) + "\n")
        elif os.pread(self.file.fileno(), 1, whole - 1) != b"\n":
            self.write("\n")
        if (curves := self.folder / files.IMPROVEMENTS).exists():
            points = read_improvements(self.folder, read_table(self.path, columns))
            _write_table(curves, points.drop(columns="row"), IMPROVEMENT_COLUMNS)

    def respell(self, columns: Mapping[str, Column]) -> None:
        """Replace a file that a spreadsheet has saved by the same rows in our own spelling."""
        _write_table(self.path, read_table(self.path, columns), columns)
        with self.file:
            self.file = self.lock()

    def append(self, rows: Sequence[Row]) -> None:
        if points := [line for row in rows if row.curve for line in _improvement_lines(row)]:
            self.append_points(points)
        self.write("".join([_result_line(row, self.format) for row in rows]))

    def append_points(self, lines: list[str]) -> None:
        """They reach the disk first, so that no row is ever without its curve."""
        path = self.folder / files.IMPROVEMENTS
        try:
            with path.open("a", encoding="utf-8", errors="replace") as stream:
                header = "" if stream.tell() else ",".join(IMPROVEMENT_COLUMNS) + "\n"
                stream.writelines([header, *lines])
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
        """Take back a record to which no row was ever added."""
        for name in (files.MANIFEST, files.PUZZLES, files.RESULTS, files.IMPROVEMENTS):
            (self.folder / name).unlink(missing_ok=True)
        for original in self.originals:
            shutil.rmtree(original, ignore_errors=True)
        if self.made_folder:
            shutil.rmtree(self.folder / FOLDER, ignore_errors=True)
            with contextlib.suppress(OSError):
                self.folder.rmdir()

    def close(self) -> None:
        self.file.close()


def _write_table(path: Path, table: pd.DataFrame, columns: Mapping[str, Column]) -> None:
    for name, column in columns.items():
        if column.kind == "text":
            table[name] = table[name].map(files.inert)
    files.write_whole(path, [table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)])


def _puzzle_lines(entries: Sequence[Entry], folder_format: int) -> Iterator[str]:
    yield ",".join(in_format(PUZZLE_COLUMNS, folder_format)) + "\n"
    for entry in entries:
        problem = entry.puzzle
        box, givens, key = _problem_fields(problem)
        yield (
            f"{text_field(entry.set)},{entry.index},{entry.shuffle},{text_field(entry.level)},"
            f"{problem.clues},{box},{givens},{_answer_field(problem, entry.solution)},"
            f"{text_field(entry.id)},{text_field(entry.rating)},{text_field(entry.author)}"
            f"{f',{problem.kind},{key}' if folder_format > 2 else ''}"
            f"{f',{problem.sense},{text_field(entry.formulation)}' if folder_format > 3 else ''}\n"
        )


def _problem_fields(problem: Problem) -> tuple[str, str, str]:
    """Its box, its givens and its key. For a classic puzzle the first two say it all."""
    if isinstance(problem, Puzzle) and problem.board.form == "classic":
        return problem.board.box, grid_field(problem.givens), ""
    if grid := problem.variant:
        givens = problem.answer_text(problem.known)
        return "{}x{}".format(*grid.box), givens, files.quoted(problem.key)
    return "", "", files.quoted(problem.key)


def _answer_field(problem: Any, answer: Solution | None, quote: bool = False) -> str:
    if not answer:
        return ""
    text = grid_field(answer) if type(answer) is bytes else problem.answer_text(answer)
    return files.quoted(text) if quote else _quoted_if_needed(text)


def _quoted_if_needed(text: str) -> str:
    return files.quoted(text) if "," in text or '"' in text or ";" in text else text


@lru_cache(64)  # many solves in a row have the same
def _steady_fields(
    yardsticks: tuple[float, ...], host: str, build_s: float, peak_mb: float, folder_format: int
) -> tuple[str, str]:
    """The fields from `yardstick_s` up to `counters`, and from there up to `fault`."""
    plain, *later = (f"{seconds:.4g}" if seconds else "" for seconds in yardsticks)
    later += [f"{build_s:.6g}" if build_s else "", f"{peak_mb:.1f}" if peak_mb else ""]
    later = later[: {1: 0, 2: 2}.get(folder_format)]
    return f"{plain},{text_field(host)}", "".join(f",{field}" for field in later)


def _fault_fields(problem: Problem, fault: Fault) -> str:
    # The last field is quoted, so that a row torn inside it can be told from a whole one.
    witness = _answer_field(problem, fault.witness, quote=True)
    names = " ".join(map(name_word, rules.names(problem, fault.cells)))
    return f",{fault.kind},{_quoted_if_needed(names)},{witness}"


def _number(value: float | None) -> str:
    return "" if value is None else str(value)


def _improvement_lines(row: Row) -> Iterator[str]:
    entry = row.entry
    solve = f"{text_field(entry.set)},{entry.index},{entry.shuffle},{row.repeat}"
    for time_s, objective, bound in row.curve:
        point = f"{time_s:.6g},{_number(objective)},{_number(bound)}"
        yield f"{solve},{text_field(row.solver)},{point}\n"


def _curve_fields(curve: Sequence[Improvement]) -> str:
    """`objective`, `bound`, `first_s` and `best_s`."""
    found = [point for point in curve if point.objective is not None]
    bound = next((point.bound for point in reversed(curve) if point.bound is not None), None)
    if not found:
        return f",{_number(bound)},,"
    return f"{found[-1].objective},{_number(bound)},{found[0].time_s:.6g},{found[-1].time_s:.6g}"


@lru_cache(64)
def _last_fields(formulation: str, seed: int | None, caveats: str) -> str:
    caveats = caveats and files.quoted(files.inert(one_line(caveats, 1500)))
    return f"{text_field(formulation)},{_number(seed)},{caveats}"


def _result_line(row: Row, folder_format: int) -> str:
    entry, repeat, solver, status, answer, detail, reply, host, fault, curve, seed = row
    counters, others = reply.counters or {}, ""
    if len(counters) > ("guesses" in counters):
        pairs = [f"{name}={value}" for name, value in counters.items() if name != "guesses"]
        others = text_field(" ".join(pairs))
    guesses, wait = counters.get("guesses", -1), f"{reply.wait_s:.6g}" if reply.wait_s else "0"
    before, after = _steady_fields(
        reply.yardsticks, host, reply.build_s, reply.peak_mb, folder_format
    )
    last = "" if folder_format < 3 else _fault_fields(entry.puzzle, fault) if fault else ",,,"
    if folder_format < 4:
        newest = ""
    elif entry.id or curve or entry.formulation or seed is not None or reply.caveats:
        labels = _last_fields(entry.formulation, seed, reply.caveats)
        newest = f",{text_field(entry.id)},{_curve_fields(curve) if curve else ',,,'},{labels}"
    else:
        newest = ",,,,,,,,"
    if folder_format >= 5:
        newest += f",{reply.given}"
    return (
        f"{text_field(entry.set)},{entry.index},{text_field(entry.level)},{entry.puzzle.clues},"
        f"{entry.shuffle},{repeat},{text_field(solver)},{status},{len(reply.solutions)},"
        f"{reply.wall_s:.6g},{reply.cpu_s:.6g},{guesses if 0 <= guesses < 2**53 else ''},"
        f"{_answer_field(entry.puzzle, answer)},{detail and text_field(detail)},"
        f"{wait},{before},{others}{after}{last}{newest}\n"
    )
