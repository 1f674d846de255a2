"""`--known`: a table of published optima and bounds, as CSV, TSV or JSON."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from compare.errors import BadInput
from compare.readers.streams import MB, Unreadable, decoded, unpacked
from compare.text import one_line
from solvers.problems.objective import Value

NAME_COLUMNS = ("name", "id")
VALUE_COLUMNS = ("optimum", "lower", "upper")
MAX_SIZE = 16 * MB

_COLUMNS_NEEDED = "`id` or `name`, and `optimum`, `lower` or `upper`"
# What spreadsheets, R and pandas write where there is no value, or no bound.
_NO_VALUE = {"", "-", "na", "n/a", "#n/a", "nan", "null", "inf", "-inf", "infinity", "-infinity"}
_NUMBER = re.compile(r"[+-]?(\d{1,100}\.?\d{0,100}|\.\d{1,100})(e[+-]?\d{1,2})?")
# This matches a number with a decimal comma. A comma before exactly three digits is not matched,
# since it may separate thousands.
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,(\d{1,2}|\d{4,})")
# This matches a number such as 1.234. In a table whose delimiter is a semicolon, such a point may
# be a decimal point or may separate thousands.
_THOUSANDS_POINT = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")

Row = tuple[str, dict[str, Any]]  # where a row stands in its file, and its fields by column


@dataclass
class KnownValue:
    """What is published on one problem: its optimum is at least `lower` and at most `upper`. Where
    the optimum itself is known, the two are equal.
    """

    names: list[str]  # its `name`, its `id`, or both
    lower: Value | None
    upper: Value | None

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def bounds(self) -> tuple[Value | None, Value | None]:
        return self.lower, self.upper


@dataclass
class KnownValues:
    """The content of a file of `--known`."""

    file: str  # the file's name, without its folder
    values: list[KnownValue]


def read_known(path: Path) -> KnownValues:
    try:
        text = _text_of(path)
        is_json = text.lstrip().startswith(("[", "{"))
        values = _values(_json_rows(text) if is_json else _table_rows(text))
    except OSError as error:
        raise BadInput(f"--known {path}: {error.strerror}") from None
    except (Unreadable, ValueError, csv.Error, RecursionError) as error:
        raise BadInput(f"--known {path}: {error}") from None
    return KnownValues(one_line(path.name), values)


def _text_of(path: Path) -> str:
    with path.open("rb") as stream:
        text, _ = decoded(unpacked(stream, path.stat().st_size))
        content = text.read(MAX_SIZE + 1)
    if len(content) > MAX_SIZE:
        raise ValueError(f"it is over the limit of {MAX_SIZE // MB} MB")
    return content


def _json_rows(text: str) -> Iterator[Row]:
    try:
        # Numbers are kept as text, so that they are parsed in the same way as those in a table.
        items = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}: it is not JSON: {error.msg}") from None
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError(f"it must be a list of objects, each with {_COLUMNS_NEEDED}")
    for number, item in enumerate(items, 1):
        bounds = item.get("bounds") or {}  # JSPLIB's files keep `lower` and `upper` under this key.
        if not isinstance(bounds, dict):
            raise ValueError(f"item {number}: `bounds` must be an object with `lower` and `upper`")
        fields = [*bounds.items(), *item.items()]
        yield f"item {number}", {_column(key): value for key, value in fields if value is not None}


def _table_rows(text: str) -> Iterator[Row]:
    lines = io.StringIO(text)
    header_line, delimiter, columns = _header(lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for fields in reader:
            place = f"line {header_line + reader.line_num}"
            if any(field.strip() for field in fields[len(columns) :]):
                raise ValueError(f"{place}: it has more fields than the header")
            row = dict(zip(columns, fields, strict=False))
            for number in (row.get(column, "").strip() for column in VALUE_COLUMNS):
                if delimiter == ";" and _THOUSANDS_POINT.fullmatch(number):
                    whole = number.replace(".", "")
                    raise ValueError(f"{place}: {number} is unclear; write {whole} or {number}0")
            # A file that was joined from several repeats its header, and those lines are skipped.
            if list(map(_column, fields)) != columns:
                yield place, row
    except csv.Error as error:
        raise ValueError(f"line {header_line + reader.line_num}: {error}") from None


def _header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """Read up to the header, past any title. Return its line, its delimiter and its columns."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",\t;|":
            fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            columns = list(map(_column, fields))
            if set(columns) & set(NAME_COLUMNS) and set(columns) & set(VALUE_COLUMNS):
                for column in NAME_COLUMNS + VALUE_COLUMNS:
                    if columns.count(column) > 1:
                        raise ValueError(f"line {number}: there are two columns `{column}`")
                return number, delimiter, columns
    raise ValueError(f"no line is a header with {_COLUMNS_NEEDED}")


def _column(heading: str) -> str:
    return heading.strip().lower()


def _values(rows: Iterator[Row]) -> list[KnownValue]:
    """The known values in these rows. A name may appear twice only if both rows agree."""
    found: dict[tuple[str, ...], tuple[str, KnownValue]] = {}
    for place, fields in rows:
        try:
            value = _value(fields)
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
        if value is None:
            continue
        first_place, first = found.setdefault(tuple(value.names), (place, value))
        if first != value:
            raise ValueError(f"{place}: {value.name} has other values than in {first_place}")
    values = [value for _, value in found.values()]
    if all(value.bounds == (None, None) for value in values):
        raise ValueError(f"it holds no value; each row needs {_COLUMNS_NEEDED}")
    return values


def _value(fields: dict[str, Any]) -> KnownValue | None:
    """The known value that one row states, or None if the row is empty."""
    texts = [one_line(str(fields.get(column, ""))) for column in NAME_COLUMNS]
    names = [text for text in texts if text]
    optimum, lower, upper = (_number(column, fields.get(column, "")) for column in VALUE_COLUMNS)
    numbers = [number for number in (lower, optimum, upper) if number is not None]
    if not names:
        if numbers:
            raise ValueError("it has a value, but no `id` or `name`")
        return None
    if numbers != sorted(numbers):
        raise ValueError(f"the values of {names[0]} are not in the order lower ≤ optimum ≤ upper")
    if optimum is not None:
        return KnownValue(names, optimum, optimum)
    return KnownValue(names, lower, upper)


def _number(column: str, field: Any) -> Value | None:
    """Parse a field as a number, or return None if it has no value. A whole number becomes an int,
    which stays exact however large it is.
    """
    text = str(field).strip().lower().replace("\N{MINUS SIGN}", "-")
    if text in _NO_VALUE:
        return None
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text):
        raise ValueError(
            f"`{column}` is {field!r:.40}; write a plain number, such as 1234 or 12.5, "
            "with nothing between the thousands"
        )
    number = Decimal(text)
    return int(number) if number == int(number) else float(number)
