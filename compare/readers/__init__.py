"""Reading puzzles from any file. The layout is found by content; only a few kinds go by a name.

A file's way through this package:

1. `streams` unpacks it, and turns its bytes into text.
2. Its format gives plain records: `documents` for JSON, XML, workbooks and Parquet, and `text` for
   lines and CSV, which leaves drawn grids to `grids`.
3. `records` finds the puzzles in them, and `fields` sorts out what stands beside each.
4. `cells` turns a Sudoku's symbols into digits, and `variants` builds any other problem.
5. `leftovers` refuses a grid that is not whole without what could not be placed.
"""

import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from compare.errors import BadInput
from compare.readers import cp_sat, dimacs, flatzinc, languages, streams, xcsp3
from compare.readers.entry import Entry
from compare.readers.found import Bad, Notice
from compare.readers.sudoku import documents, notations, text
from compare.readers.sudoku.records import Item, RecordReader
from compare.text import plural
from solvers import Board, sources

MAX_WARNINGS = 10  # of one kind, for one source
IN_MEMORY = "puzzles"  # stands for the file's name, and its lines are the items of a list
LAYOUTS = (
    "in a layout that compare reads: one puzzle a line, drawn grids, CSV, .xlsx, Parquet, JSON, "
    "OpenSudoku's XML, Tatham's IDs, killer lines, .pls, XCSP3, .mzn, .fzn, DIMACS or "
    "CP-SAT's .pb (see docs/puzzles.md). A Python script goes with --model FILE.py"
)


def place(file: str, line: int) -> str:
    return f"{file}, {'item' if file == IN_MEMORY else 'line'} {line}" if line else file


def files_in(path: Path) -> list[Path]:
    """A file, or all the files in and below a folder that are not hidden."""
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    hidden, depth = (".", "~$"), len(path.parts)
    return [file for file in files if not any(p.startswith(hidden) for p in file.parts[depth:])]


def _builds_a_model(script: Path) -> bool:
    imported = {name.strip(".").partition(".")[0] for _, name in sources.imports_in(script)}
    return not imported.isdisjoint({"ortools", "constraint", "cpmpy", "pyjobshop", "solvers"})


@dataclass
class Reader:
    """Reads one source."""

    warn: Callable[[str], None]
    box: Board | None = None
    skip_bad: bool = False
    rules: Sequence[str] = ()
    data: Sequence[Path] = ()  # for MiniZinc models
    own_data: Sequence[Path] = ()  # what a folder has for the model that is being read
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
        """The same for puzzles that are given in memory. One string is read as a file's text."""
        if isinstance(puzzles, str):
            stream = io.BytesIO(puzzles.encode(errors="replace"))
            return self.numbered(self.read_stream(stream, "the text"), "the text")
        return self.numbered(self.entries(documents.read_objects(puzzles), IN_MEMORY), IN_MEMORY)

    def numbered(self, entries: Iterable[Entry], name: str) -> Iterator[Entry]:
        index = 0
        for index, entry in enumerate(entries, 1):
            entry.index = index
            yield entry
        if self.skipped:
            self.warn(f"{name}: skipped {plural(self.skipped, 'bad puzzle')}")
        elif not index:
            raise BadInput(f"{name}: found no puzzle {LAYOUTS}")

    def read_stored(self, folder: Path) -> Iterator[Entry]:
        """An original from a run folder."""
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
            if suite.models and flatzinc.suffix_of(file.name) not in (".mzn", ".fzn"):
                entries = self.whole_or_not_at_all(entries)
            yield from entries

    def whole_or_not_at_all(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        """Beside MiniZinc models, a file that cannot be read may just be about them."""
        try:
            yield from list(entries)
        except BadInput as refusal:
            self.warn(f"passed over, as it is no model and no puzzle: {refusal}")

    def read_file(self, file: Path, in_folder: bool) -> Iterator[Entry]:
        if file.suffix == ".py" and file.is_file() and not in_folder and _builds_a_model(file):
            raise BadInput(f"{file} is a script, and --file runs none: give --model {file}")
        entry, skipped = None, self.skipped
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
        if data.peek().startswith(b"PAR1"):
            return documents.read_parquet(data)
        if cp_sat.is_cp_sat(data.peek(), name):
            return cp_sat.read_cp_sat(data, name)
        content, start = streams.decoded(data)
        if (suffix := flatzinc.suffix_of(name)) == ".mzn":
            return flatzinc.read_minizinc(content, name, self.data or self.own_data)
        if suffix == ".fzn":
            return flatzinc.read_flatzinc(content, name)
        if suffix == ".wcnf":
            return dimacs.read_weighted()
        if suffix in (".cnf", ".col") or dimacs.is_dimacs(start):
            return dimacs.read_dimacs(streams.numbered_lines(content), flatzinc.title_of(name))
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
            if isinstance(item, Bad) and not self.skip_bad:
                raise BadInput(f"{place(name, item.line)}: {item.cause}")
            self.skipped += isinstance(item, Bad)
            self.notices += 1
            if self.notices <= MAX_WARNINGS:
                self.warn(f"{place(name, item.line)}: {item[1]}")

        return RecordReader(name, self.box, self.rules, self.skip_bad, report).read(items)
