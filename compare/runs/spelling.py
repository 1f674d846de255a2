"""Detects the encoding and the separator of a run's CSV file, and finds where its last complete row
ends.
"""

import io
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from compare.runs.columns import RESULT_COLUMNS, Column

BLOCK = 1 << 16
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# In format 2 the last field is a small fraction of a second. This pattern matches such a field if
# it was not cut short.
_FRACTION = re.compile(r"|0\.\d*[1-9]|[\d.]+[eE]-\d\d")


class Spelling(NamedTuple):
    """How a CSV file is written. The defaults are what compare itself writes."""

    encoding: str = "utf_8"
    separator: str = ","
    skipped: int = 0  # lines above the header


def spelling_of(path: Path) -> Spelling:
    encoding = _encoding_of(path)
    with path.open(encoding=encoding, errors="replace") as lines:
        for skipped, line in enumerate(lines):
            if header := re.search(r'\w"?([,;\t])"?\w', line):
                return Spelling(encoding, header[1], skipped)
    return Spelling(encoding)


def _encoding_of(path: Path) -> str:
    with path.open("rb") as stream:
        # ASCII fits every encoding, so the library gets the first block that has anything else.
        blocks = iter(lambda: stream.read(BLOCK) + stream.readline(BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
    if not sample:
        return ENCODINGS[0]
    from charset_normalizer import from_bytes

    # The last character may have been cut short, so any non-ASCII bytes at the end are dropped. The
    # sample is then padded to an even length, which UTF-16 needs.
    sample = sample.rstrip(bytes(range(128, 256)))
    sample += b"\0" * (len(sample) % 2)
    # The threshold is infinite, because the library would otherwise reject a text that does not
    # look like prose.
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=math.inf)
    fitting = {name for match in matches for name in match.could_be_from_charset}
    return next((name for name in ENCODINGS if name in fitting), ENCODINGS[0])


def whole_bytes(path: Path, columns: Mapping[str, Column] = RESULT_COLUMNS) -> int:
    """The number of bytes at the start of a file that are complete rows. The last row may have been
    cut short by a killed run or a full disk. If it only lacks its newline, as an editor may leave
    it, it counts as complete.
    """
    with path.open("rb") as stream:
        size = start = stream.seek(0, io.SEEK_END)
        while start:
            end, start = start, stream.seek(max(0, start - BLOCK))
            block = stream.read(end - start)
            if (newline := max(block.rfind(b"\n"), block.rfind(b"\r"))) >= 0:
                start += newline + 1
                break
        stream.seek(start)
        return size if _is_whole(stream.read().decode(errors="replace"), columns) else start


def _is_whole(line: str, columns: Mapping[str, Column]) -> bool:
    # Quoted fields are removed by a regex, since they may be too long for the csv module.
    fields = re.sub(r'"[^"]*"', "", line).split(",")
    if len(fields) < len(columns) or '"' in fields[-1] or fields[-1] == "-":
        return False
    name, last = list(columns.items())[-1]
    if fields[0] == next(iter(columns)) and fields[1] == "index":  # the header
        return fields[-1] == name
    if len(fields) > len(columns) or not last.is_number:
        return True
    if line.endswith(","):
        return last.optional
    return last.is_quoted_if_last or bool(_FRACTION.fullmatch(fields[-1]))
