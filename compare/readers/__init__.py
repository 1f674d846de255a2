"""Reading problems from files, folders, standard input and Python's objects.

The module `streams` unpacks a file and decodes its text. `Reader.records` then picks the reader for
the file's format, by its content where possible and otherwise by its ending. Each reader yields the
types that are defined in `found`. A file that is in no modelling language goes to `sudoku`, which
reads grids in their many layouts.
"""

import io
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from compare.errors import BadInput
from compare.flags import FILE_FORMATS
from compare.readers import cp_sat, dimacs, flatzinc, languages, streams, xcsp3
from compare.readers.entry import Entry
from compare.readers.found import Bad, Notice
from compare.readers.sudoku import documents, notations, text
from compare.readers.sudoku.items import Item
from compare.readers.sudoku.sequence import RecordReader
from compare.text import plural
from solvers import Board, sources

MAX_WARNINGS = 10  # the most warnings that are shown for one source
# Puzzles that are given in memory have no file, so messages use this name, and give an item's
# number in place of a line's.
IN_MEMORY = "puzzles"


def place(file: str, line: int) -> str:
    """How a message names a line of a file. Line 0 stands for the whole file."""
    if not line:
        return file
    unit = "item" if file == IN_MEMORY else "line"
    return f"{file}, {unit} {line}"


def files_in(path: Path) -> list[Path]:
    """The path itself if it is no folder, or else all the unhidden files in and below it."""
    if not path.is_dir():
        return [path]
    files = sorted(filter(Path.is_file, path.rglob("*")))
    return [file for file in files if not _is_hidden(file.relative_to(path))]


def _is_hidden(path: Path) -> bool:
    # The names of Excel's lock files start with ~$.
    return any(part.startswith((".", "~$")) for part in path.parts)


def _builds_a_model(script: Path) -> bool:
    imported = {name.strip(".").partition(".")[0] for _, name in sources.imports_in(script)}
    return not imported.isdisjoint({"ortools", "constraint", "cpmpy", "pyjobshop", "solvers"})


@dataclass
class Reader:
    """Reads one source of problems, and counts the bad ones and the warnings."""

    warn: Callable[[str], None]
    box: Board | None = None
    skip_bad: bool = False
    rules: Sequence[str] = ()
    data: Sequence[Path] = ()  # the data files that were given for MiniZinc models
    own_data: Sequence[Path] = ()  # the data files found in a folder for the current model
    # If true, a check is stored in `Entry.deferred_check` instead of being run at once.
    defers_checks: bool = False
    skipped: int = 0
    notices: int = 0

    def read(self, source: str | Path) -> Iterator[Entry]:
        """The puzzles of a file, a folder, or "-" for standard input, numbered from 1."""
        if str(source) == "-":
            name = "standard input"
            return self.numbered(self.read_stream(sys.stdin.buffer, name), name)
        if (Path(source) / languages.DESCRIPTION).is_file():
            return self.numbered(self.read_stored(Path(source)), str(source))
        return self.numbered(self.read_files(Path(source)), str(source))

    def read_objects(self, puzzles: object) -> Iterator[Entry]:
        """Like `read`, for puzzles given in memory. A single string is read as a file's text."""
        if isinstance(puzzles, str):
            stream = io.BytesIO(puzzles.encode(errors="backslashreplace"))
            yield from self.numbered(self.read_stream(stream, "the text"), "the text")
        else:
            items = documents.read_objects(puzzles)
            yield from self.numbered(self.entries(items, IN_MEMORY), IN_MEMORY)

    def numbered(self, entries: Iterable[Entry], name: str) -> Iterator[Entry]:
        index = 0
        counts: dict[str, int] = defaultdict(int)  # the number of entries so far in each file
        for index, entry in enumerate(entries, 1):
            counts[entry.file] += 1
            entry.index, entry.position = index, counts[entry.file]
            yield entry
        if self.notices > MAX_WARNINGS:
            self.warn(f"{name}: {plural(self.notices - MAX_WARNINGS, 'more warning')} not shown")
        if self.skipped:
            self.warn(f"{name}: skipped {plural(self.skipped, 'bad puzzle')}")
        elif not index:
            raise BadInput(
                f"{name}: found no puzzle in a layout that compare reads: {FILE_FORMATS} "
                "(see docs/puzzles.md). A Python script goes with --model FILE.py"
            )

    def read_stored(self, folder: Path) -> Iterator[Entry]:
        """Yield the original that a run has stored in this folder."""
        try:
            yield Entry(languages.load(folder).as_data(), file=str(folder))
        except ValueError as error:
            raise BadInput(str(error)) from None

    def read_files(self, source: Path) -> Iterator[Entry]:
        files = files_in(source)
        suite = flatzinc.Suite(files if source.is_dir() else [], finds_data=not self.data)
        for file in files:
            if file in suite.parts:
                continue
            self.own_data = suite.data.get(file, ())
            entries = self.read_file(file, in_folder=file != source)
            if suite.models and streams.suffix_of(file.name) not in (".mzn", ".fzn"):
                entries = self.all_or_none(entries)
            yield from entries

    def all_or_none(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        """Yield all of a file's entries or, if the file is bad, warn and yield none. This is used
        for files beside MiniZinc models, since such a file may only describe a model.
        """
        try:
            yield from list(entries)
        except BadInput as refusal:
            self.warn(f"passed over, as it is no model and no puzzle: {refusal}")

    def read_file(self, file: Path, in_folder: bool) -> Iterator[Entry]:
        if file.suffix == ".py" and file.is_file() and not in_folder and _builds_a_model(file):
            raise BadInput(f"{file} is a script, and --file runs none: give --model {file}")
        entry = None
        skipped = self.skipped
        try:
            with file.open("rb") as stream:
                size = file.stat().st_size
                for entry in self.read_stream(stream, str(file), size, in_folder):
                    yield entry
        except OSError as error:
            raise BadInput(f"{file}: {error.strerror or error}") from None
        if in_folder and not entry and skipped == self.skipped:
            self.warn(f"{file}: found no puzzle")

    def read_stream(
        self, stream: BinaryIO, name: str, size: int = 0, in_folder: bool = False
    ) -> Iterator[Entry]:
        try:
            data = streams.unpacked(stream, size)
            if data.peek().startswith(b"PK\x03\x04"):
                for sheet, lines in documents.read_sheets(data):
                    yield from self.entries(text.read_text(lines, self.box), name + sheet)
            else:
                yield from self.entries(self.records(data, name, size), name)
        except streams.Unreadable as error:
            if not (in_folder and isinstance(error, streams.OtherFile)):
                raise BadInput(f"{place(name, error.line)}: {error}") from None

    def records(self, data: streams.Bytes, name: str, size: int) -> Iterator[Item]:
        """Find the format of a file, and hand it to the reader of that format."""
        if data.peek().startswith(b"PAR1"):
            return documents.read_parquet(data)
        if cp_sat.is_cp_sat(data.peek(), name):
            return cp_sat.read_cp_sat(data, name)
        content, start = streams.decoded(data)
        suffix = streams.suffix_of(name)
        if suffix == ".mzn":
            return flatzinc.read_minizinc(content, name, self.data or self.own_data)
        if suffix == ".fzn":
            return flatzinc.read_flatzinc(content, name)
        if suffix == ".wcnf":
            return dimacs.read_weighted()
        if suffix in (".cnf", ".col") or dimacs.is_dimacs(start):
            return dimacs.read_dimacs(streams.numbered_lines(content), streams.title_of(name))
        if xcsp3.is_xcsp3(start):
            return xcsp3.read_xcsp3(content, name)
        if start.lstrip().startswith("<"):
            return documents.read_xml(streams.whole(content, size))
        if documents.is_json(start):
            return documents.read_json(content, start, size)
        if notations.is_pls(start):
            return notations.read_pls(streams.numbered_lines(content), self.rules)
        return text.read_text(streams.numbered_lines(content), self.box)

    def entries(self, items: Iterable[Item], name: str) -> Iterator[Entry]:
        def report(item: Bad | Notice) -> None:
            message = item.cause if isinstance(item, Bad) else item.text
            message = f"{place(name, item.line)}: {message}"
            if isinstance(item, Bad):
                if not self.skip_bad:
                    raise BadInput(message)
                self.skipped += 1
            self.notices += 1
            if self.notices <= MAX_WARNINGS:
                self.warn(message)

        reader = RecordReader(name, self.box, self.rules, self.skip_bad, report, self.defers_checks)
        return reader.read(items)
