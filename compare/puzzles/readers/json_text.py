"""JSON and JSON Lines, decoded a piece at a time and with line numbers."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from compare.puzzles.entry import Entry
from compare.puzzles.readers.cells import Found
from compare.puzzles.readers.json_values import MAX_DEPTH, Path, walk
from compare.puzzles.readers.streams import MAX_LINE, MB, Unreadable, numbered_lines
from solvers import Board

MAX_DOCUMENT = 512 * MB
WINDOW = 1 << 15  # a longer value is taken apart rather than decoded whole, to spare memory

_DECODE = json.JSONDecoder().raw_decode
_SPACE = re.compile(r"\s*")
_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_DEPTH}"


def is_json(start: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*([\[\]{"\d-]|null))', start))


def read_json(text: TextIO, start: str, box: Board | None) -> Iterator[Found]:
    first, newline, _ = start.lstrip().replace("\r", "\n").partition("\n")
    if newline and _is_value(first):
        for number, line in numbered_lines(text):
            yield from _Document(line, number, box).read()
        return
    document = ""
    while part := text.read(MAX_LINE):
        document += part
        if len(document) > MAX_DOCUMENT:
            raise Unreadable(
                f"the JSON is over the limit of {MAX_DOCUMENT // MB} MB; use JSON Lines"
            )
    yield from _Document(document, 1, box).read()


def is_source_code(start: str) -> bool:
    """Bracketed rows, as Python or numpy print them, which the text reader takes."""
    if not re.match(r"\s*\[[\s\[]*\d", start) or "{" in start:
        return False
    first = start.lstrip().partition("\n")[0].strip()
    commas = first.count(",")
    one_row = re.fullmatch(r"\[[^\[\]]*\],?", first) and commas < 25 and commas != 15
    return bool(one_row or re.search(r"\d +\d|\d\.[ ,]|,\s*\]", start))


def _is_value(line: str) -> bool:
    try:
        return _DECODE(line)[1] == len(line.rstrip())
    except (ValueError, RecursionError):
        return False


class _Document:
    def __init__(self, text: str, first_line: int, box: Board | None) -> None:
        self.text, self.box = text, box
        self.at = 0
        self.counted, self.line = 0, first_line  # the line at position `counted`

    def read(self) -> Iterator[Found]:
        try:
            while self.skip_space() < len(self.text):
                yield from self.read_value(())
        except json.JSONDecodeError as error:
            raise Unreadable(f"invalid JSON: {error.msg}", self.line_at(error.pos)) from None
        except RecursionError:
            raise Unreadable(_TOO_DEEP, self.line_at(self.at)) from None
        except ValueError:
            raise Unreadable("a number is far too long", self.line_at(self.at)) from None

    def skip_space(self) -> int:
        self.at = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
        return self.at

    def line_at(self, position: int) -> int:
        self.line += self.text.count("\n", self.counted, position)
        self.counted = max(position, self.counted)
        return self.line

    def members(self) -> Iterator[str | int]:
        """Step into a list or object. The caller moves past each member that this stops at."""
        closer = "]" if self.text[self.at] == "[" else "}"
        self.at += 1
        count = 0
        while not self.text.startswith(closer, self.skip_space()):
            if count:
                self.expect(",")
            key: str | int = count
            if closer == "}":
                key, self.at = _DECODE(self.text, self.at)
                self.expect(":")
            yield key
            count += 1
        self.at += 1

    def expect(self, mark: str) -> None:
        if not self.text.startswith(mark, self.skip_space()):
            raise json.JSONDecodeError(f"expected {mark!r}", self.text, self.at)
        self.at += 1
        self.skip_space()

    def read_value(self, path: Path) -> Iterator[Found]:
        start = self.at
        if len(path) > MAX_DEPTH:
            raise RecursionError
        if not self.text.startswith(("[", "{"), start):
            value, self.at = _DECODE(self.text, start)
        else:
            try:
                value, length = _DECODE(self.text[start : start + WINDOW])
                self.at += length
            except json.JSONDecodeError:
                for key in self.members():
                    yield from self.read_value((*path, key))
                return
        end = self.at
        for inner, item in walk(value, path, self.box):
            if isinstance(item, Entry):
                item.line = self.line_at(start)
                yield item
            else:
                place = "".join(f"[{k}]" if isinstance(k, int) else f".{k}" for k in inner)
                words = f"{item[1]} (at {place.lstrip('.')})" if place else item[1]
                yield type(item)(self.line_of(start, inner[len(path) :]), words)
        self.at = end

    def line_of(self, start: int, path: Path) -> int:
        line, self.at = self.line_at(start), start
        for step in path:
            for key in self.members():
                if key == step:
                    break
                self.at = _DECODE(self.text, self.at)[1]
            else:
                break
        return line + self.text.count("\n", start, self.at)
