"""Reading puzzles from any file. The layout is found by content, never by the file's name.

A file's way through this package:

1. `streams` unpacks it, and turns its bytes into text.
2. Its format gives plain records: `documents` for JSON, XML, workbooks and Parquet, and `text` for
   lines and CSV, which leaves drawn grids to `grids`.
3. `records` decides what in a record is puzzle, solution, metadata or rule, by `names` and looks.
4. `problems` builds the problem, from `cells` or from one of the `notations`.
"""

import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO

from compare.errors import BadInput
from compare.puzzles.entry import Entry
from compare.puzzles.readers import documents, streams, text, xcsp3
from compare.puzzles.readers.cells import Bad
from compare.puzzles.readers.records import Item, RecordReader
from compare.text import plural
from solvers import Board

MAX_WARNINGS = 10  # of one kind, for one source
LAYOUTS = (
    "compare reads one puzzle a line, drawn grids, CSV, .xlsx, Parquet, JSON, OpenSudoku's XML, "
    "Tatham's IDs, killer lines, .pls and XCSP3 (see docs/puzzles.md)"
)
IN_MEMORY = "puzzles"  # stands for the file's name, and its lines are the items of a list


def place(file: str, line: int) -> str:
    return f"{file}, {'item' if file == IN_MEMORY else 'line'} {line}" if line else file


def files_in(path: Path) -> list[Path]:
    """A file, or all the files in and below a folder that are not hidden."""
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.is_file()
        and not any(p.startswith((".", "~$")) for p in file.relative_to(path).parts)
    )


@dataclass
class Reader:
    """Reads one source."""

    warn: Callable[[str], None]
    box: Board | None = None
    skip_bad: bool = False
    rules: Sequence[str] = ()
    skipped: int = 0
    notices: int = 0

    def read(self, source: str | Path) -> Iterator[Entry]:
        """The puzzles of a file, a folder, or "-" for standard input, numbered from 1."""
        if str(source) == "-":
            name = "standard input"
            return self.numbered(self.read_stream(sys.stdin.buffer, name), name, LAYOUTS)
        return self.numbered(self.read_files(Path(source)), str(source), LAYOUTS)

    def read_objects(self, puzzles: object) -> Iterator[Entry]:
        """The same for one puzzle or many that are given in memory."""
        hint = "give strings, rows, arrays, a DataFrame, Puzzles, Models or dicts; a path goes in files"
        if isinstance(puzzles, str):
            entries = self.read_stream(io.BytesIO(puzzles.encode(errors="replace")), "the text")
        else:
            entries = self.entries(documents.read_objects(puzzles), IN_MEMORY)
        return self.numbered(entries, IN_MEMORY, hint)

    def numbered(self, entries: Iterable[Entry], name: str, hint: str) -> Iterator[Entry]:
        index = 0
        for index, entry in enumerate(entries, 1):
            entry.index = index
            yield entry
        if self.skipped:
            self.warn(f"{name}: skipped {plural(self.skipped, 'bad puzzle')}")
        if not index:
            raise BadInput(f"{name}: found no puzzle{'' if self.skipped else f'; {hint}'}")

    def read_files(self, source: Path) -> Iterator[Entry]:
        for file in files_in(source):
            entry, skipped = None, self.skipped
            try:
                with file.open("rb") as stream:
                    size = file.stat().st_size
                    for entry in self.read_stream(stream, str(file), size, file != source):
                        yield entry
            except OSError as error:
                raise BadInput(f"{file}: {error.strerror or error}") from None
            if file != source and not entry and skipped == self.skipped:
                self.warn(f"{file}: found no puzzle")

    def read_stream(
        self, stream: BinaryIO, name: str, size: int = 0, in_folder: bool = False
    ) -> Iterator[Entry]:
        return self.entries(self.by_format(stream, name, size, in_folder), name)

    def by_format(self, stream: BinaryIO, name: str, size: int, in_folder: bool) -> Iterator[Item]:
        try:
            streams.check_size(size, size)
            data = streams.unpacked(stream)
            if data.peek().startswith(b"PK\x03\x04"):
                items = documents.read_workbook(data, self.box)
            elif data.peek().startswith(b"PAR1"):
                items = documents.read_parquet(data)
            elif data.peek().startswith(b"\xd0\xcf\x11\xe0"):
                raise streams.OtherFile("save this .xls as .xlsx or CSV")
            else:
                items = self.by_text(*streams.decoded(data), name, size)
            yield from items
        except streams.OtherFile:
            if not in_folder:
                raise

    def by_text(self, content: TextIO, start: str, name: str, size: int) -> Iterator[Item]:
        if xcsp3.is_xcsp3(start):
            return xcsp3.read_xcsp3(content, name)
        if start.lstrip().startswith("<"):
            return documents.read_xml(content, size)
        if documents.is_json(start):
            return documents.read_json(content, start, size)
        if text.is_pls(start):
            return text.read_squares(streams.numbered_lines(content))
        return text.read_text(streams.numbered_lines(content), self.box)

    def entries(self, items: Iterable[Item], name: str) -> Iterator[Entry]:
        """Give out the puzzles, and report the rest."""
        try:
            for item in RecordReader(self.box, self.rules).read(items):
                if isinstance(item, Entry):
                    item.file = name
                    yield item
                elif isinstance(item, Bad) and not self.skip_bad:
                    raise BadInput(f"{place(name, item.line)}: {item.cause}")
                else:
                    self.skipped += isinstance(item, Bad)
                    self.notices += 1
                    if self.notices <= MAX_WARNINGS:
                        self.warn(f"{place(name, item.line)}: {item[1]}")
        except streams.Unreadable as error:
            raise BadInput(f"{place(name, error.line)}: {error}") from None
