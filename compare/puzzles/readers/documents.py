"""The formats that a library decodes: JSON, XML, workbooks, Parquet and Python's own objects."""

import csv
import io
import json
import re
import warnings
import zipfile
from bisect import bisect
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, BinaryIO, TextIO
from xml.parsers import expat

from compare.puzzles.readers.cells import Bad, Notice
from compare.puzzles.readers.records import MAX_DEPTH, Item, Path, Record, is_puzzle
from compare.puzzles.readers.streams import (
    MB,
    OtherFile,
    Unreadable,
    check_size,
    numbered_lines,
    plain,
)
from compare.puzzles.readers.text import read_text
from solvers import Board, Model, Puzzle

MAX_DOCUMENT = 512 * MB  # of JSON or XML, which is held in memory
MAX_COLUMNS = 1000
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH}"

_DECODE = json.JSONDecoder().raw_decode
_NEXT_VALUE = re.compile(r"[^\s,:]|\Z")


def is_json(start: str) -> bool:
    """Rows in brackets as Python or numpy print them are not: they are read as text."""
    if re.match(r"\s*\[[\s\[]*\d", start) and "{" not in start:
        first = start.lstrip().partition("\n")[0].strip()
        is_row = re.fullmatch(r"\[[^\[\]]*\],?", first) and first.count(",") in {*range(25)} - {15}
        return not (is_row or re.search(r"\d +\d|\d\.[ ,]|,\s*\]", start))
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*([\[\]{"\d-]|null))', start))


def read_json(text: TextIO, start: str, size: int) -> Iterator[Record]:
    """One document, or one a line."""
    try:
        json.loads(start.lstrip().splitlines()[0])
        documents = (
            numbered_lines(text, MAX_DOCUMENT)
            if size <= MAX_DOCUMENT or "\n" in start.strip()
            else None
        )
    except (ValueError, RecursionError):
        documents = None
    for line, document in documents or [(1, _whole(text, size))]:
        at = _skip(document, 0)
        while at < len(document):
            try:
                value, end = _DECODE(document, at)
            except json.JSONDecodeError as error:
                raise Unreadable(f"invalid JSON: {error.msg}", line + error.lineno - 1) from None
            except RecursionError:
                raise Unreadable(TOO_DEEP, line) from None
            except ValueError:
                raise Unreadable("a number is far too long", line) from None
            yield Record(line, value, line_of=partial(_json_line, document, line, at))
            at = _skip(document, end)


def _whole(text: TextIO, size: int) -> str:
    parts = (
        []
        if size > MAX_DOCUMENT
        else list(islice(iter(lambda: text.read(MB), ""), MAX_DOCUMENT // MB + 1))
    )
    if max(size, sum(map(len, parts))) > MAX_DOCUMENT:
        raise Unreadable(
            f"the document is over the limit of {MAX_DOCUMENT // MB} MB; use JSON Lines or CSV"
        )
    return "".join(parts)


def _skip(document: str, at: int) -> int:
    return _NEXT_VALUE.search(document, at).start()  # type: ignore[union-attr]


def _json_line(document: str, first_line: int, at: int, path: Path) -> int:
    """The line of a part of the value that starts `at`, which the json module does not tell."""
    if not (breaks := _line_breaks(document)):
        return first_line
    for key in path:
        at = _members(document, at)[key]
    return first_line + bisect(breaks, at)


@lru_cache(1)
def _line_breaks(document: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", document)]


@lru_cache(MAX_DEPTH)
def _members(document: str, at: int) -> dict[str | int, int]:
    """Where each member of a list or object starts."""
    is_object, starts = document[at] == "{", {}
    while document[at := _skip(document, at + (not starts))] not in "]}":
        key, at = _DECODE(document, at) if is_object else (len(starts), at)
        starts[key] = at = _skip(document, at)
        at = _DECODE(document, at)[1]
    return starts


def read_xml(text: TextIO, size: int) -> Iterator[Record]:
    """An element becomes its text, or a dict of its attributes and children."""
    parser = expat.ParserCreate("utf-8")  # the text is decoded already, whatever it declares
    opened: list[tuple[dict[str, Any], list[str], int]] = [({}, [], 0)]
    lines: dict[int, int] = {}  # by the identity of an element's value

    def refuse(cause: str) -> None:
        raise Unreadable(cause, parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, Any]) -> None:
        if len(opened) > MAX_DEPTH:
            refuse(TOO_DEEP)
        if tag == "game" and "data" in attributes:  # OpenSudoku
            attributes["puzzle"] = attributes.pop("data")
        opened.append((attributes, [], parser.CurrentLineNumber))

    def end(tag: str) -> None:
        fields, texts, line = opened.pop()
        content, parent = "".join(texts).strip(), opened[-1][0]
        value = (fields | {tag: content} if content else fields) if fields else content
        lines[id(value)] = line
        if tag in parent and not isinstance(parent[tag], list):
            parent[tag] = [parent[tag]]
        if tag in parent:
            parent[tag].append(value)
        else:
            parent[tag] = value

    def line_of(path: Path) -> int:
        value, line = opened[0][0], 1
        for key in path:
            line = lines.get(id(value := value[key]), line)  # type: ignore[index]
        return line

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda more: opened[-1][1].append(more)
    parser.EntityDeclHandler = lambda *_: refuse("XML entities are not allowed")
    try:
        parser.Parse(_whole(text, size).lstrip().encode(), True)
    except expat.ExpatError as error:
        raise Unreadable(f"invalid XML: {expat.ErrorString(error.code)}", error.lineno) from None
    yield Record(1, opened[0][0], line_of=line_of)


def read_workbook(stream: BinaryIO, box: Board | None) -> Iterator[Item]:
    """Each sheet is read as the CSV that a spreadsheet would save."""
    import openpyxl  # slow to import, and seldom needed

    data = stream.read()
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if not any(member.filename == "xl/workbook.xml" for member in members):
            raise OtherFile("it is a zip file but no .xlsx workbook; unpack it first")
        check_size(sum(member.file_size for member in members), len(data))
        with warnings.catch_warnings(action="ignore"):  # about styles that we do not need
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            place = f" (in sheet {sheet.title})" if len(book.worksheets) > 1 else ""
            for item in read_text(_sheet_lines(sheet), box):
                if isinstance(item, Bad | Notice):
                    item = type(item)(item.line, item[1] + place)
                yield item._replace(place=place) if isinstance(item, Record) else item
    except Unreadable:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged file sets off
        raise Unreadable(f"the workbook is damaged: {error}") from None


def _sheet_lines(sheet: Any) -> Iterator[tuple[int, str]]:
    stated = sheet.max_column or 0
    sheet.reset_dimensions()  # what a file states is not always true, and must not hide rows
    rows = sheet.iter_rows(values_only=True)
    first = list(islice(rows, 200))
    width = min(max(stated, 0, *map(len, first)), 30)  # a grid's rows may end in empty cells
    for number, row in enumerate(chain(first, rows), 1):
        fields = list(map(_sheet_field, row))
        while len(fields) > width and not fields[-1]:
            fields.pop()
        if len(fields) > MAX_COLUMNS:
            raise Unreadable(f"the row is wider than the limit of {MAX_COLUMNS:,} columns", number)
        csv.writer(line := io.StringIO()).writerow(fields + [""] * (width - len(fields)))
        yield number, line.getvalue().rstrip("\r\n").replace('""', "", fields == [""])


def _sheet_field(value: object) -> str:
    if isinstance(value, int | float) and abs(value) >= 1e15:  # only 15 digits are kept
        return f"{float(value):.1E}"
    if isinstance(value, float) and value % 1 == 0:
        return str(int(value))
    return "" if value is None else plain(" ".join(str(value).splitlines()))


def read_parquet(stream: BinaryIO) -> Iterator[Record]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise Unreadable("reading Parquet needs pyarrow: pip install pyarrow") from None
    try:
        batches = pyarrow.parquet.ParquetFile(pyarrow.py_buffer(stream.read())).iter_batches(4096)
        rows = chain.from_iterable(batch.to_pylist() for batch in batches)
        yield from map(Record, range(1, 1 << 62), rows)
    except (pyarrow.ArrowException, OSError) as error:
        raise Unreadable(f"the Parquet file is damaged: {error}") from None


def read_objects(puzzles: object) -> Iterator[Record]:
    """One puzzle or many. Nothing stands beside them, so each item must be one."""
    data = plain_data(puzzles)
    for number, item in enumerate(
        data if isinstance(data, list) and not is_puzzle(data) else [data], 1
    ):
        yield Record(number, item if isinstance(item, dict) else {"puzzle": item})


def plain_data(value: Any, depth: int = 0) -> Any:
    """Python's tables, arrays and other collections as lists and dicts."""
    if depth > MAX_DEPTH:
        raise Unreadable(TOO_DEEP)
    if isinstance(value, str | int | float | Puzzle | Model | range) or value is None:
        return value
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a DataFrame
        is_grid = (
            value.shape[0] == value.shape[1] > 3 and value.map(str).map(len).max(axis=None) <= 4
        )
        value = value.astype(object).where(value.notna(), None)
        value = value.to_numpy() if is_grid or value.shape[1] >= 81 else value.to_dict("records")
    if hasattr(value, "tolist"):
        return plain_data(value.tolist(), depth + 1)
    if isinstance(value, Mapping):
        return {str(key): plain_data(item, depth + 1) for key, item in value.items()}
    try:
        return [plain_data(item, depth + 1) for item in value]
    except TypeError:
        return value
