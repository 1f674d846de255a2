"""Turns entries or rows into the lines of a CSV file, following the tables of `columns.py`.

No field contains a line break, so a row that was cut short when compare was killed is easy to find.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

from compare.runs.columns import Column
from compare.runs.files import quoted, text_field

BATCH = 4096  # the number of lines that are made at once


def header(columns: Mapping[str, Column]) -> str:
    return ",".join(columns) + "\n"


def lines_of(things: Sequence[Any], columns: Mapping[str, Column]) -> Iterator[str]:
    """The CSV lines for `things`, a batch at a time. They are built column by column for speed."""
    *_, last = columns.values()
    for start in range(0, len(things), BATCH):
        batch = things[start : start + BATCH]
        table = [_fields(column, list(map(column.value, batch))) for column in columns.values()]
        if last.is_quoted_if_last:
            table[-1] = [each if each[:1] in ("", '"') else quoted(each) for each in table[-1]]
        yield "\n".join(map(",".join, zip(*table, strict=True))) + "\n"


def _fields(column: Column, values: list[Any]) -> list[str]:
    first = values[0]
    # Most columns have the same value throughout a batch, so it is formatted once. Objective values
    # are excluded, because 1 equals 1.0 but is written differently.
    is_exact_number = column.kind == "exact" and first is not None
    if len(values) > 1 and not is_exact_number and values.count(first) == len(values):
        return _fields(column, [first]) * len(values)
    if column.kind == "text":
        return list(map(text_field, values))
    if column.kind == "code":
        needs_quotes = _needs_quotes("".join(values))
        return [quoted(v) if _needs_quotes(v) else v for v in values] if needs_quotes else values
    digits = column.digits if column.kind == "float" else ""
    if None not in values:
        return list(map(format, values, repeat(digits)))
    return ["" if value is None else format(value, digits) for value in values]


def _needs_quotes(text: str) -> bool:
    """Whether a field must be quoted. Semicolons count, since some spreadsheets split at them."""
    return "," in text or '"' in text or ";" in text
