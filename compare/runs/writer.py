"""Writing the record of a run. One process at a time holds a folder."""

import contextlib
import fcntl
import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path

from compare.engine.rows import Row
from compare.errors import BadInput, CannotRun, resume_command
from compare.puzzles.entry import Entry
from compare.runs import files
from compare.runs.files import grid_field, text_field
from compare.runs.manifest import FORMAT, Manifest, write_manifest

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
    for name in (files.PUZZLES, files.RESULTS, files.SUMMARY, files.REPORT):
        if (folder / name).exists() and (folder / name).stat().st_size:
            raise BadInput(f"{folder} already holds a {name}; choose another --out")


def digest_of(entries: Sequence[Entry]) -> str:
    total = hashlib.sha256()
    for entry in entries:
        total.update(entry.puzzle.givens)
    return total.hexdigest()


class Writer:
    """Holds the folder's lock, which the system frees however the process ends."""

    def __init__(self, folder: Path | None) -> None:
        self.made_folder = folder is None or not folder.exists()
        self.folder = folder = folder or new_folder("run")
        self.path, self.synced, self.format = folder / files.RESULTS, time.monotonic(), FORMAT
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.file = self.path.open("a+b", buffering=0)
        except OSError as error:
            raise CannotRun(f"could not write {error.filename}: {error.strerror}") from None
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.file.close()
            raise BadInput(f"{folder} is in use: another compare is writing to it") from None

    def begin(self, manifest: Manifest, entries: Sequence[Entry]) -> None:
        files.write_whole(self.folder / files.PUZZLES, _puzzle_lines(entries))
        write_manifest(self.folder, manifest)
        self.mend(0, manifest.format)

    def mend(self, whole: int, folder_format: int) -> None:
        """Keep the first `whole` bytes, which end with a row: what follows is a torn one.
        Further rows are in the format that the folder has.
        """
        self.format = folder_format
        self.file.truncate(whole)
        if not whole:
            self.write(",".join(files.result_columns(folder_format)) + "\n")

    def append(self, rows: Sequence[Row]) -> None:
        self.write("".join([_result_line(row, self.format) for row in rows]))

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
        for name in (files.MANIFEST, files.PUZZLES, files.RESULTS):
            (self.folder / name).unlink(missing_ok=True)
        if self.made_folder:
            with contextlib.suppress(OSError):
                self.folder.rmdir()

    def close(self) -> None:
        self.file.close()


def _puzzle_lines(entries: Sequence[Entry]) -> Iterator[str]:
    yield ",".join(files.PUZZLE_COLUMNS) + "\n"
    for entry in entries:
        puzzle = entry.puzzle
        yield (
            f"{text_field(entry.set)},{entry.index},{entry.shuffle},{text_field(entry.level)},"
            f"{puzzle.clues},{puzzle.board.box},{grid_field(puzzle.givens)},"
            f"{grid_field(entry.solution)},{text_field(entry.id)},{text_field(entry.rating)},"
            f"{text_field(entry.author)}\n"
        )


@lru_cache(64)  # many solves in a row have the same
def _yardstick_fields(yardsticks: tuple[float, ...]) -> list[str]:
    return [f"{seconds:.4g}" if seconds else "" for seconds in yardsticks]


def _result_line(row: Row, folder_format: int) -> str:
    entry, repeat, solver, status, answer, detail, reply, host = row
    counters, others = reply.counters or {}, ""
    if len(counters) > ("guesses" in counters):
        pairs = [f"{name}={value}" for name, value in counters.items() if name != "guesses"]
        others = text_field(" ".join(pairs))
    guesses = counters.get("guesses", -1)
    plain, cold, warm = _yardstick_fields(reply.yardsticks)
    last = f",{cold},{warm}" if folder_format > 1 else ""
    return (
        f"{text_field(entry.set)},{entry.index},{text_field(entry.level)},{entry.puzzle.clues},"
        f"{entry.shuffle},{repeat},{text_field(solver)},{status},{len(reply.solutions)},"
        f"{reply.wall_s:.6g},{reply.cpu_s:.6g},{guesses if 0 <= guesses < 2**53 else ''},"
        f"{grid_field(answer)},{text_field(detail)},{reply.wait_s:.6g},{plain},"
        f"{text_field(host)},{others}{last}\n"
    )
