"""Excel workbooks: each sheet becomes lines of CSV, for the text reader."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

from compare.puzzles.readers.cells import Bad, Found, Notice
from compare.puzzles.readers.streams import NotText, Unreadable, check_size, plain
from compare.puzzles.readers.text import TextReader
from solvers import Board

MAX_COLUMNS = 1000


def read_workbook(stream: BinaryIO, box: Board | None) -> Iterator[Found]:
    import openpyxl  # slow to import, and seldom needed

    data = stream.read()
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if not any(member.filename == "xl/workbook.xml" for member in members):
            raise NotText("it is a zip file but no .xlsx workbook; unpack it first")
        check_size(sum(member.file_size for member in members), len(data))
        with warnings.catch_warnings(action="ignore"):  # about styles that we do not need
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            for item in TextReader(box).read(_lines(sheet)):
                if isinstance(item, Bad | Notice) and len(book.worksheets) > 1:
                    item = type(item)(item.line, f"{item[1]} (in sheet {sheet.title})")
                yield item
    except Unreadable:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged file sets off
        raise Unreadable(f"the workbook is damaged: {error}") from None


def _lines(sheet: Any) -> Iterator[tuple[int, str]]:
    stated = sheet.max_column or 0
    sheet.reset_dimensions()  # what a file states is not always true, and must not hide rows
    rows = sheet.iter_rows(values_only=True)
    first = list(islice(rows, 200))
    width = min(max(stated, 0, *map(len, first)), 30)  # a grid's rows may end in empty cells
    for number, row in enumerate(chain(first, rows), 1):
        fields = [_field(value) for value in row]
        while len(fields) > width and not fields[-1]:
            fields.pop()
        if len(fields) > MAX_COLUMNS:
            raise Unreadable(f"the row is wider than the limit of {MAX_COLUMNS:,} columns", number)
        yield number, ",".join(fields + [""] * (width - len(fields)))


def _field(value: object) -> str:
    if isinstance(value, int | float) and abs(value) >= 1e15:  # only 15 digits are kept
        return f"{float(value):.1E}"
    if isinstance(value, float) and value % 1 == 0:
        return str(int(value))
    text = "" if value is None else plain(" ".join(str(value).splitlines()))
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text
