"""The formats that a library decodes: JSON, XML, workbooks, Parquet and Python's own objects."""

import io
import json
import re
import warnings
import zipfile
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple, TextIO
from xml.parsers import expat

from compare.readers import streams
from compare.readers.found import Bad
from compare.readers.libraries import problem_of_object
from compare.readers.streams import MAX_DOCUMENT, Lines, Unreadable
from compare.readers.sudoku.items import MAX_DEPTH, TOO_DEEP, KeyPath, NestedRecord
from compare.readers.sudoku.looks import is_puzzle
from compare.readers.sudoku.names import Role, role_of
from solvers import Puzzle
from solvers.interop.importers import library_of
from solvers.problems.model import brief

MAX_COLUMNS = 1000

_DECODE = json.JSONDecoder().raw_decode
# This matches what may stand between two JSON values: separators, comments and Markdown fences.
_BETWEEN = re.compile(r"(?:[\s,:;]|(?:#|//|```)[^\r\n]*)*+")


def is_json(start: str) -> bool:
    """Whether a file with this start is JSON. Rows printed by Python or NumPy count as text."""
    if '":' in start:
        start = start[_skip(start, 0) :]
    if start.lstrip("[ \t\r\n")[:1].isdigit() and "{" not in start:
        first = start.lstrip().splitlines()[0]
        items = first.count(",") + 1
        is_one_row = first.count("[") == first.count("]") == 1 and items <= 25 and items != 16
        if is_one_row or re.search(r"\d +\d|\d\.[ ,]|,\s*\]", start):
            return False
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*([\[\]{"\d-]|null))', start))


def read_json(text: TextIO, start: str, size: int) -> Iterator[NestedRecord]:
    """Read a JSON file. JSON Lines is read line by line, and other JSON is read all at once."""
    if _is_json_lines(start):
        for line, document in streams.numbered_lines(text, MAX_DOCUMENT):
            yield from _json_values(document, line)
    else:
        yield from _json_values(streams.whole(text, size), 1)


def _is_json_lines(start: str) -> bool:
    lines = start[_skip(start, 0) :].strip().splitlines()
    if len(lines) < 2:
        return False
    try:
        json.loads(lines[0])
    except (ValueError, RecursionError):
        return False
    return True


def _json_values(document: str, line: int) -> Iterator[NestedRecord]:
    """Yield a record for each JSON value in a text. The text begins on `line` of its file."""
    line_breaks = [match.start() for match in re.finditer("\n", document.rstrip())]
    members = cache(partial(_members, document))

    def line_of(offset: int, path: KeyPath) -> int:
        """The line of the value that `path` leads to, starting from the value at `offset`. The json
        module does not report positions, so the path is followed through the text.
        """
        for key in path:
            if line_breaks and document[offset] in "[{":
                offset = members(offset).get(key, offset)
        return line + bisect(line_breaks, offset)

    def without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key, value in pairs:
            if fields.setdefault(key, value) != value and role_of(key) is not Role.REMARK:
                offset = _second_use(document, key) or start
                cause = f"the key {brief(key)} stands twice in one object"
                raise Unreadable(cause, line_of(offset, ()))
        return fields

    decode = json.JSONDecoder(object_pairs_hook=without_repeated_keys).raw_decode
    start = _skip(document, 0)
    while start < len(document):
        try:
            value, end = decode(document, start)
        except json.JSONDecodeError as error:
            raise Unreadable(f"invalid JSON: {error.msg}", line + error.lineno - 1) from None
        except RecursionError:
            raise Unreadable(TOO_DEEP, line) from None
        except ValueError:
            raise Unreadable("a number is far too long", line) from None
        yield NestedRecord(line, value, partial(line_of, start))
        start = _skip(document, end)


def _second_use(document: str, key: str) -> int | None:
    """The offset of a key's second use, if only unnested objects lie between its two uses."""
    name = re.escape(json.dumps(key))
    match = re.search(rf"{name}\s*:(?:[^{{}}]|\{{[^{{}}]*\}})*?{name}\s*:", document)
    return match.end() - 1 if match else None


def _skip(document: str, at: int) -> int:
    return _BETWEEN.match(document, at).end()  # type: ignore[union-attr]


def _members(document: str, at: int) -> dict[str | int, int]:
    """The offset at which each member starts, for the list or object that begins at offset `at`."""
    is_object = document[at] == "{"
    starts: dict[str | int, int] = {}
    at = _skip(document, at + 1)
    while document[at] not in "]}":
        key: str | int = len(starts)
        if is_object:
            key, at = _DECODE(document, at)
            at = _skip(document, at)
        starts[key] = at
        _, end = _DECODE(document, at)
        at = _skip(document, end)
    return starts


def read_xml(document: str) -> Iterator[NestedRecord]:
    """Read XML as one nested record. Each element becomes its text, or a dict of its attributes and
    children.
    """
    parser = expat.ParserCreate("utf-8")  # The text is decoded already, whatever it declares.
    root = _OpenElement((), {}, [])
    opened = [root]
    lines: dict[KeyPath, int] = {}
    body = document.lstrip()  # Leading space is removed, since an XML declaration must come first.
    blank_lines = document.removesuffix(body).count("\n")

    def refuse(cause: str) -> None:
        raise Unreadable(cause, blank_lines + parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, Any]) -> None:
        if len(opened) > MAX_DEPTH:
            refuse(TOO_DEEP)
        if tag == "game" and "data" in attributes:  # OpenSudoku keeps a puzzle in this attribute.
            attributes["puzzle"] = attributes.pop("data")
        parent = opened[-1]
        key = f"{tag} {len(parent.fields) + 1}" if tag in parent.fields else tag
        path = (*parent.path, key)
        lines[path] = blank_lines + parser.CurrentLineNumber
        opened.append(_OpenElement(path, attributes, []))

    def end(tag: str) -> None:
        path, fields, texts = opened.pop()
        text = "".join(texts).strip()
        if fields and text:
            fields[tag] = text
        opened[-1].fields[str(path[-1])] = fields or text

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = lambda text: opened[-1].texts.append(text)
    parser.EntityDeclHandler = lambda *_: refuse("XML entities are not allowed")
    try:
        parser.Parse(body.encode(), True)
    except expat.ExpatError as error:
        cause = f"invalid XML: {expat.ErrorString(error.code)}"
        raise Unreadable(cause, blank_lines + error.lineno) from None
    # An attribute has no entry in `lines`, so it gets the line of its element.
    yield NestedRecord(1, root.fields, lambda path: lines.get(path) or lines.get(path[:-1], 1))


class _OpenElement(NamedTuple):
    """An XML element whose end has not been read yet."""

    path: KeyPath
    fields: dict[str, Any]  # its attributes and its children so far
    texts: list[str]


def read_sheets(stream: BinaryIO) -> Iterator[tuple[str, Lines]]:
    """Yield each sheet of a workbook as lines of CSV, with the words that name it in messages."""
    import openpyxl  # This library is slow to import, and is seldom needed.

    data = stream.read()
    try:
        sizes = {m.filename: m.file_size for m in zipfile.ZipFile(io.BytesIO(data)).infolist()}
        if "xl/workbook.xml" not in sizes:
            raise streams.OtherFile("it is a zip file but no .xlsx workbook; unpack it first")
        streams.check_size(sum(sizes.values()), len(data))
        # openpyxl warns about styles, which we do not need.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            name = f", sheet {sheet.title}" if len(book.worksheets) > 1 else ""
            yield name, iter(list(_csv_lines(sheet)))
    except Unreadable:
        raise
    except Exception as error:  # A damaged file can make openpyxl raise any kind of error.
        raise Unreadable(f"the workbook is damaged: {error}") from None


def _csv_lines(sheet: Any) -> Lines:
    stated = sheet.max_column or 0
    # The size that a file states for a sheet may be too small and so hide rows. It is discarded.
    sheet.reset_dimensions()
    rows = sheet.iter_rows(values_only=True)
    first = list(islice(rows, 200))
    # Short rows are padded to this width, since a grid's rows may end in empty cells.
    width = min(max(stated, 0, *map(len, first)), 30)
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


def read_parquet(stream: BinaryIO) -> Iterator[NestedRecord]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise Unreadable("it is Parquet, which needs pyarrow: pip install pyarrow") from None
    try:
        batches = pyarrow.parquet.ParquetFile(pyarrow.py_buffer(stream.read())).iter_batches(4096)
        rows = chain.from_iterable(batch.to_pylist() for batch in batches)
        for number, row in enumerate(rows, 1):
            yield NestedRecord(number, row)
    except (pyarrow.ArrowException, OSError) as error:
        raise Unreadable(f"the Parquet file is damaged: {error}") from None


def read_objects(puzzles: object) -> Iterator[NestedRecord | Bad]:
    """Read one puzzle or many from Python objects. Every item must hold a puzzle."""
    data = _plain(puzzles, MAX_DEPTH)
    are_many = isinstance(data, list) and not is_puzzle(data)
    for number, item in enumerate(data if are_many else [data], 1):
        fields = item if isinstance(item, dict) else {"puzzle": item}
        try:
            fields |= {key: problem_of_object(v) for key, v in fields.items() if library_of(v)}
        except ValueError as error:
            yield Bad(number, str(error))
        else:
            yield NestedRecord(number, fields, must_hold_puzzle=True)


def _plain(value: Any, depth: int) -> Any:
    """Convert tables, arrays and other collections into plain lists and dicts, down to `depth`."""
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
