"""Reading puzzles from any file. The layout is found by content, never by the file's name."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from compare.errors import BadInput
from compare.puzzles import rules
from compare.puzzles.entry import Entry
from compare.puzzles.readers import json_text, streams
from compare.puzzles.readers.cells import Bad, Found, Notice
from compare.puzzles.readers.text import TextReader
from compare.puzzles.readers.workbook import read_workbook
from compare.puzzles.readers.xml_text import read_xml
from compare.text import plural
from solvers import Board

MAX_WARNINGS = 10  # of one kind, for one source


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
    skipped: int = 0
    notices: int = 0

    def read(self, source: str | Path) -> Iterator[Entry]:
        """The puzzles of a file, a folder, or "-" for standard input, numbered from 1."""
        name = "standard input" if str(source) == "-" else str(source)
        index = 0
        for index, entry in enumerate(self.read_files(source), 1):
            entry.index = index
            yield entry
        if self.skipped:
            self.warn(f"{name}: skipped {plural(self.skipped, 'bad puzzle')}")
        if not index:
            raise BadInput(f"{name}: found no puzzle")

    def read_files(self, source: str | Path) -> Iterator[Entry]:
        if str(source) == "-":
            yield from self.read_stream(sys.stdin.buffer, "standard input")
            return
        for file in files_in(Path(source)):
            in_folder, found = file != Path(source), False
            try:
                with file.open("rb") as stream:
                    for entry in self.read_stream(
                        stream, str(file), file.stat().st_size, in_folder
                    ):
                        found = True
                        yield entry
            except OSError as error:
                raise BadInput(f"{file}: {error.strerror or error}") from None
            if in_folder and not found:
                self.warn(f"{file}: found no puzzle")

    def read_stream(
        self, stream: BinaryIO, name: str, size: int = 0, in_folder: bool = False
    ) -> Iterator[Entry]:
        try:
            streams.check_size(size, size)
            yield from self.settle(self.by_layout(stream), name)
        except streams.Unreadable as error:
            if not (in_folder and isinstance(error, streams.NotText)):
                place = f"{name}, line {error.line}" if error.line else name
                raise BadInput(f"{place}: {error}") from None

    def by_layout(self, stream: BinaryIO) -> Iterable[Found]:
        data = streams.unpacked(stream)
        if data.peek(4).startswith(b"PK\x03\x04"):
            return read_workbook(data, self.box)
        text, start = streams.decoded(data)
        if start.lstrip().startswith("<"):
            return read_xml(text, self.box)
        if json_text.is_json(start) and not json_text.is_source_code(start):
            return json_text.read_json(text, start, self.box)
        return TextReader(self.box).read(streams.numbered_lines(text))

    def settle(self, items: Iterable[Found], name: str) -> Iterator[Entry]:
        """Report what is bad, and weigh each puzzle against the one before it."""
        held: Entry | None = None
        for item in items:
            if isinstance(item, Entry) and held:
                item = self.compare_with(held, item)
            if isinstance(item, Entry):
                if held:
                    yield held
                held, item.file = item, name
            elif isinstance(item, Bad) and not self.skip_bad:
                raise BadInput(f"{name}, line {item.line}: {item.cause}")
            else:
                self.skipped += isinstance(item, Bad)
                self.notices += 1
                if self.notices <= MAX_WARNINGS:
                    self.warn(f"{name}, line {item.line}: {item[1]}")
        if held:
            yield held

    def compare_with(self, before: Entry, entry: Entry) -> Found:
        old, new = before.puzzle, entry.puzzle
        if new.board.size < old.board.size and (clash := rules.clash(new)):
            cause = f"{new.board.cells} cells after puzzles of {old.board.cells}, and {clash}"
            return Bad(entry.line, f"{cause}: is it cut short?")
        may_be_solved = 0 not in new.givens and 0 in old.givens and before.solution is None
        if may_be_solved and old.clues >= old.board.size and rules.is_solution(old, new.givens):
            before.solution = new.givens
            return Notice(
                entry.line, "this full grid is taken as the solution of the puzzle before"
            )
        return entry
