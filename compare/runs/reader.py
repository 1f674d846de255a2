"""Reads a run's CSV files, even after a spreadsheet has saved them. Damage is reported with its
line number.
"""

import io
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compare.errors import BadInput
from compare.runs.columns import Column
from compare.runs.spelling import Spelling, spelling_of, whole_bytes


class _Prefix(io.RawIOBase):
    """A stream that gives only the first `size` bytes of another."""

    def __init__(self, stream: Any, size: int) -> None:
        self.stream, self.left = stream, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self.stream.readinto(memoryview(buffer)[: self.left])
        self.left -= size
        return size


def read_table(path: Path, columns: Mapping[str, Column]) -> pd.DataFrame:
    """Read the complete rows of a CSV file. The table's index is the line number."""
    try:
        spelling = spelling_of(path)
        table = _parse(path, columns, spelling)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except ValueError as error:
        cause = str(error).strip().rpartition("C error: ")[2]
        line = re.search(r" in line (\d+)", cause)
        place = f"{path}, line {line[1]}" if line else path
        raise BadInput(f"{place}: damaged: {re.sub(r' in line [0-9]+', '', cause)}") from None
    header = spelling.skipped + 1
    if missing := [name for name in columns if name not in table]:
        raise BadInput(f"{path}, line {header}: damaged: there is no column {missing[0]!r}")
    if not isinstance(table.index, pd.RangeIndex):
        raise BadInput(f"{path}, line {header + 1}: damaged: it has more fields than the header")
    table.index += header + 1
    table = _without_empty_cells(table, columns)
    for name, column in columns.items():
        if column.is_number:
            table[name] = _numbers(path, table[name], column, spelling)
        elif column.kind == "exact":
            table[name] = _exact(path, table[name], spelling)
        elif column.kind == "text" and any(text.startswith("'") for text in table[name].unique()):
            table[name] = table[name].str.removeprefix("'")
    return table


def _parse(path: Path, columns: Mapping[str, Column], spelling: Spelling) -> pd.DataFrame:
    # Only a file in our own encoding and layout can end in a cut-off row, since we append to no
    # other.
    size = whole_bytes(path, columns) if spelling == Spelling() else path.stat().st_size
    with path.open("rb") as stream, warnings.catch_warnings():
        # A value of the wrong type is reported later, with its line number.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        return pd.read_csv(
            io.BufferedReader(_Prefix(stream, size)) if size else io.StringIO(",".join(columns)),
            sep=spelling.separator,
            skiprows=spelling.skipped,
            dtype={name: str for name, column in columns.items() if not column.is_number},
            keep_default_na=False,
            na_values={name: [""] for name, column in columns.items() if column.is_number},
            skip_blank_lines=False,
            encoding=spelling.encoding.replace("_", "-"),
            encoding_errors="replace",
        )


def _without_empty_cells(table: pd.DataFrame, columns: Mapping[str, Column]) -> pd.DataFrame:
    """Drop the empty rows and columns that a spreadsheet saves once somebody has touched them."""

    def empty(part: pd.DataFrame) -> pd.DataFrame:
        return part.fillna("").map(lambda value: not str(value).strip()).astype(bool)

    unnamed = [name for name in table if name not in columns and str(name).startswith("Unnamed")]
    if unnamed and empty(table[unnamed]).all(axis=None):
        table = table.drop(columns=unnamed)
    if (no_index := table["index"].isna()).any():
        suspects = table[no_index]
        table = table.drop(index=suspects.index[empty(suspects.astype(object)).all(axis=1)])
    return table


def _numbers(
    path: Path, values: "pd.Series[Any]", column: Column, spelling: Spelling
) -> "pd.Series[Any]":
    if spelling.separator != "," and not pd.api.types.is_numeric_dtype(values):
        # A spreadsheet that does not separate fields by commas may write a decimal comma.
        values = values.replace(",", ".", regex=True)
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    good = (numbers >= 0) & (numbers < 2**53)
    if column.kind == "int":
        good &= np.floor(numbers) == numbers
    if column.optional:
        good |= values.isna()
    require(path, good, f"{values.name} is missing, or is not a proper number")
    if column.kind == "int":
        return numbers.astype("Int64" if column.optional else "int64")
    return numbers


def _exact(path: Path, texts: "pd.Series[str]", spelling: Spelling) -> "pd.Series[Any]":
    filled = texts[texts != ""]
    if spelling.separator != ",":
        filled = filled.str.replace(",", ".")
    is_number = filled.str.fullmatch(r"-?\d{1,1000}(\.\d+)?([eE][-+]?\d{1,3})?")
    require(path, is_number, f"{texts.name} is not a number")
    numbers = np.full(len(texts), None)
    numbers[np.asarray(texts != "")] = np.array(list(map(_value, filled)), object)
    return pd.Series(numbers, texts.index, object)


def _value(text: str) -> int | float:
    return int(text) if text.removeprefix("-").isdecimal() else float(text)


def require(path: Path, good: "pd.Series[bool]", cause: str) -> None:
    """Raise BadInput, with the line number and `cause`, for the first row where `good` is false."""
    if len(bad := np.flatnonzero(~np.asarray(good, bool))):
        raise BadInput(f"{path}, line {good.index[bad[0]]}: damaged: {cause}")
