"""The formats that a library decodes: JSON, XML, workbooks, Parquet and Python's own objects."""

import io
import json
import re
import warnings
import zipfile
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import chain, count, islice
from typing import Any, BinaryIO, TextIO
from xml.parsers import expat

from compare.readers import streams
from compare.readers.found import Bad
from compare.readers.libraries import problem_of_object
from compare.readers.streams import MAX_DOCUMENT, Lines, Unreadable
from compare.readers.sudoku.looks import is_puzzle
from compare.readers.sudoku.names import role_of
from compare.readers.sudoku.records import MAX_DEPTH, TOO_DEEP, FileRecord, Path
from solvers import Puzzle
from solvers.interop.importers import library_of
from solvers.problems.model import brief

MAX_COLUMNS = 1000

_DECODE = json.JSONDecoder().raw_decode
_BETWEEN = re.compile(r"(?:[\s,:;]|(?:#|//|```)[^\r\n]*)*+")  # values: comments and fences too


def is_json(start: str) -> bool:
    """Rows in brackets as Python or numpy print them are not: they are read as text."""
    start = start[_skip(start, 0) :] if '":' in start else start
    if start.lstrip("[ \t\r\n")[:1].isdigit() and "{" not in start:
        first = start.lstrip().splitlines()[0]
        is_row = first.count("[") == first.count("]") == 1 and first.count(",") < 25
        if (is_row and first.count(",") != 15) or re.search(r"\d +\d|\d\.[ ,]|,\s*\]", start):
            return False
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*([\[\]{"\d-]|null))', start))


def read_json(text: TextIO, start: str, size: int) -> Iterator[FileRecord]:
    """One document, or one a line."""
    try:
        first, _, *_ = start[_skip(start, 0) :].strip().splitlines()
        json.loads(first)
        documents: Iterable[tuple[int, str]] = streams.numbered_lines(text, MAX_DOCUMENT)
    except (ValueError, RecursionError):
        documents = [(1, streams.whole(text, size))]
    for line, document in documents:
        yield from _json_values(document, line)


def _json_values(document: str, line: int) -> Iterator[FileRecord]:
    breaks = [match.start() for match in re.finditer("\n", document.rstrip())]
    members, end = cache(partial(_members, document)), 0

    def line_of(at: int, path: Path) -> int:  # which the json module does not tell
        for key in path if breaks else ():
            at = members(at).get(key, at) if document[at] in "[{" else at
        return line + bisect(breaks, at)

    def as_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key, value in pairs:
            if fields.setdefault(key, value) != value and role_of(key) != "remark":
                name = re.escape(json.dumps(key))  # twice, with at most flat objects between
                again = re.search(rf"{name}\s*:(?:[^{{}}]|\{{[^{{}}]*\}})*?{name}\s*:", document)
                at = line_of(again.end() - 1 if again else start, ())
                raise Unreadable(f"the key {brief(key)} stands twice in one object", at)
        return fields

    decode = json.JSONDecoder(object_pairs_hook=as_dict).raw_decode
    while (start := _skip(document, end)) < len(document):
        try:
            value, end = decode(document, start)
        except json.JSONDecodeError as error:
            raise Unreadable(f"invalid JSON: {error.msg}", line + error.lineno - 1) from None
        except (RecursionError, ValueError) as error:
            cause = "a number is far too long" if isinstance(error, ValueError) else TOO_DEEP
            raise Unreadable(cause, line) from None
        yield FileRecord(line, value, partial(line_of, start))


def _skip(document: str, at: int) -> int:
    return _BETWEEN.match(document, at).end()  # type: ignore[union-attr]


def _members(document: str, at: int) -> dict[str | int, int]:
    """Where each member of a list or object starts."""
    is_object = document[at] == "{"
    starts: dict[str | int, int] = {}
    while document[at := _skip(document, at + (not starts))] not in "]}":
        key, at = _DECODE(document, at) if is_object else (len(starts), at)
        starts[key] = at = _skip(document, at)
        at = _DECODE(document, at)[1]
    return starts


def read_xml(document: str) -> Iterator[FileRecord]:
    """An element becomes its text, or a dict of its attributes and children."""
    parser = expat.ParserCreate("utf-8")  # the text is decoded already, whatever it declares
    opened: list[tuple[Path, dict[str, Any], list[str]]] = [((), {}, [])]
    lines: dict[Path, int] = {}

    def refuse(cause: str) -> None:
        raise Unreadable(cause, parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, Any]) -> None:
        if len(opened) > MAX_DEPTH:
            refuse(TOO_DEEP)
        if tag == "game" and "data" in attributes:  # OpenSudoku
            attributes["puzzle"] = attributes.pop("data")
        path, siblings, _ = opened[-1]
        path += (f"{tag} {len(siblings) + 1}" if tag in siblings else tag,)
        lines[path] = parser.CurrentLineNumber
        opened.append((path, attributes, []))

    def end(tag: str) -> None:
        path, fields, texts = opened.pop()
        text = "".join(texts).strip()
        opened[-1][1][str(path[-1])] = fields | {tag: text} if fields and text else fields or text

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda more: opened[-1][2].append(more)
    parser.EntityDeclHandler = lambda *_: refuse("XML entities are not allowed")
    try:
        parser.Parse(document.lstrip().encode(), True)
    except expat.ExpatError as error:
        raise Unreadable(f"invalid XML: {expat.ErrorString(error.code)}", error.lineno) from None
    yield FileRecord(1, opened[0][1], lambda path: lines.get(path) or lines.get(path[:-1], 1))


def read_sheets(stream: BinaryIO) -> Iterator[tuple[str, Lines]]:
    """Each sheet of a workbook: what messages call it, and the CSV that it would be saved as."""
    import openpyxl  # slow to import, and seldom needed

    data = stream.read()
    try:
        sizes = {m.filename: m.file_size for m in zipfile.ZipFile(io.BytesIO(data)).infolist()}
        if "xl/workbook.xml" not in sizes:
            raise streams.OtherFile("it is a zip file but no .xlsx workbook; unpack it first")
        streams.check_size(sum(sizes.values()), len(data))
        with warnings.catch_warnings(action="ignore"):  # about styles that we do not need
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            yield f", sheet {sheet.title}" * (len(book.worksheets) > 1), iter([*_csv_lines(sheet)])
    except Unreadable:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged file sets off
        raise Unreadable(f"the workbook is damaged: {error}") from None


def _csv_lines(sheet: Any) -> Lines:
    stated = sheet.max_column or 0
    sheet.reset_dimensions()  # what a file states is not always true, and must not hide rows
    first = list(islice(rows := sheet.iter_rows(values_only=True), 200))
    width = min(max(stated, 0, *map(len, first)), 30)  # a grid's rows may end in empty cells
    for number, row in enumerate(chain(first, rows), 1):
        fields = list(map(_csv_field, row))
        while len(fields) > width and not fields[-1]:
            fields.pop()
        if len(fields) > MAX_COLUMNS:
            raise Unreadable(f"the row is wider than the limit of {MAX_COLUMNS:,} columns", number)
        yield number, ",".join(fields + [""] * (width - len(fields)))


def _csv_field(value: object) -> str:
    if isinstance(value, int | float):  # a spreadsheet keeps only 15 digits
        return f"{value:.15g}"
    text = "" if value is None else streams.plain(" ".join(str(value).splitlines()))
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def read_parquet(stream: BinaryIO) -> Iterator[FileRecord]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise Unreadable("it is Parquet, which needs pyarrow: pip install pyarrow") from None
    try:
        batches = pyarrow.parquet.ParquetFile(pyarrow.py_buffer(stream.read())).iter_batches(4096)
        yield from map(FileRecord, count(1), chain.from_iterable(b.to_pylist() for b in batches))
    except (pyarrow.ArrowException, OSError) as error:
        raise Unreadable(f"the Parquet file is damaged: {error}") from None


def read_objects(puzzles: object) -> Iterator[FileRecord | Bad]:
    """One puzzle or many. Nothing stands beside them, so each item must be one."""
    data = _plain(puzzles, MAX_DEPTH)
    are_many = isinstance(data, list) and not is_puzzle(data)
    for number, item in enumerate(data if are_many else [data], 1):
        fields = item if isinstance(item, dict) else {"puzzle": item}
        try:
            fields |= {key: problem_of_object(v) for key, v in fields.items() if library_of(v)}
        except ValueError as error:
            yield Bad(number, str(error))
        else:
            yield FileRecord(number, fields, promised=True)


def _plain(value: Any, depth: int) -> Any:
    """Python's tables, arrays and other collections as lists and dicts."""
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a DataFrame
        value = value.astype(object).where(value.notna(), None)
        has_cells = is_puzzle(value.head(64).to_numpy().tolist()) or len(value.columns) == 81
        value = value.to_numpy() if has_cells else value.to_dict("records")
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str | bytes | Puzzle) or not isinstance(value, Iterable) or not depth:
        return value
    if isinstance(value, Mapping):
        return {str(k): v if k == "variables" else _plain(v, depth - 1) for k, v in value.items()}
    return [_plain(item, depth - 1) for item in value]
