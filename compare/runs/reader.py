"""Reading a run's CSV files, with the file, line and cause of any damage."""

import io
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compare.errors import BadInput

NUMBERS = {"int", "seconds", "count", "yardstick"}


def whole_bytes(path: Path) -> int:
    """How much of a file is whole lines. A kill or a full disk can tear the last."""
    with path.open("rb") as stream:
        end = stream.seek(0, io.SEEK_END)
        while end:
            start = stream.seek(max(0, end - (1 << 16)))
            if (last := stream.read(end - start).rfind(b"\n")) >= 0:
                return start + last + 1
            end = start
    return 0


class _Start(io.RawIOBase):
    """The first so many bytes of a stream."""

    def __init__(self, stream: Any, size: int) -> None:
        self.stream, self.left = stream, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self.stream.readinto(memoryview(buffer)[: self.left])
        self.left -= size
        return size


def read_table(path: Path, columns: Mapping[str, str]) -> pd.DataFrame:
    """The whole lines of a file. A row's label is its line number less 2."""
    try:
        with path.open("rb") as stream, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # we name the line instead
            size = whole_bytes(path)
            table = pd.read_csv(
                io.BufferedReader(_Start(stream, size)) if size else io.StringIO(",".join(columns)),
                dtype={name: str for name, kind in columns.items() if kind not in NUMBERS},
                keep_default_na=False,
                na_values={name: [""] for name, kind in columns.items() if kind in NUMBERS},
                skip_blank_lines=False,
                encoding_errors="replace",
            )
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except ValueError as error:
        cause = str(error).strip().rpartition("C error: ")[2]
        line = re.search(r" in line (\d+)", cause)
        place = f"{path}, line {line[1]}" if line else path
        raise BadInput(f"{place}: damaged: {re.sub(r' in line [0-9]+', '', cause)}") from None
    if missing := [name for name in columns if name not in table]:
        raise BadInput(f"{path}, line 1: damaged: there is no column {missing[0]!r}")
    if not isinstance(table.index, pd.RangeIndex):
        raise BadInput(f"{path}, line 2: damaged: it has more fields than the header")
    for name, kind in columns.items():
        if kind in NUMBERS:
            table[name] = _numbers(path, table[name], kind)
        elif kind == "text" and any(text.startswith("'") for text in table[name].unique()):
            table[name] = table[name].str.removeprefix("'")
    return table


def _numbers(path: Path, column: "pd.Series[Any]", kind: str) -> "pd.Series[Any]":
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    good = (numbers >= 0) & (numbers < 2**53)
    if kind in ("int", "count"):
        good &= numbers % 1 == 0
    if kind in ("count", "yardstick"):
        good |= column.isna()
    require(path, good, f"{column.name} is missing, or is not a proper number")
    return numbers.astype("int64" if kind == "int" else "Int64" if kind == "count" else "float64")


def require(path: Path, good: Any, cause: str) -> None:
    """Complain of the first row that is not good."""
    if len(bad := np.flatnonzero(~np.asarray(good, bool))):
        raise BadInput(f"{path}, line {bad[0] + 2}: damaged: {cause}")
