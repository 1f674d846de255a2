"""Unpacking a file and turning its bytes into lines of text, within the limits on size."""

import gzip
import io
import lzma
import re
import unicodedata
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO, TypeAlias

MB = 1 << 20
MAX_BYTES = 2048 * MB  # the limit on a file's size, after decompression
MAX_DOCUMENT = 512 * MB  # the limit for JSON or XML, which is held in memory
SAMPLE = 1 << 16  # the number of bytes that are examined to find a file's encoding and format
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
Bytes: TypeAlias = "io.BufferedReader[Any]"
Lines = Iterator[tuple[int, str]]

_PACKINGS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"\x5d\x00\x00": lzma, b"\xfd7zXZ": lzma}
# This maps the special characters of word processors and box drawing to plain ASCII.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u00b7\u2022\u22c5\u2219\u25a1", ".")
    | dict.fromkeys("\u2018\u2019\u201c\u201d", '"')
    | dict.fromkeys(map(chr, range(0x2500, 0x2580)), "+")
    | dict.fromkeys("\u2502\u2503\u2506\u250a\u2551\u00a6", "|")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f", "")
)


class Unreadable(Exception):
    """The rest of a file cannot be read."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


class OtherFile(Unreadable):
    """A file is of a kind that holds no puzzles. Such a file is skipped if it is in a folder."""


def suffix_of(name: str) -> str:
    """A file's ending once it is unpacked, in lower case: ".mzn" for "Queens.MZN.gz"."""
    return _unpacked_name(name).suffix.lower()


def title_of(name: str) -> str:
    """A file's name without its folder and its endings: "Queens" for "Queens.MZN.gz"."""
    return _unpacked_name(name).stem


def _unpacked_name(name: str) -> Path:
    return Path(re.sub(r"\.(gz|xz|lzma)$", "", name))


def check_size(unpacked: int, packed: int) -> None:
    if unpacked > MAX_BYTES:
        raise Unreadable(f"it holds more than the limit of {MAX_BYTES // MB:,} MB")
    if unpacked > 256 * MB and unpacked > 100 * packed:
        raise Unreadable("it unpacks to over 256 MB and 100 times its size, which is the limit")


class _Counted(io.RawIOBase):
    """A stream that counts its bytes, and stops at the limits on size.

    Each read fills its whole buffer, so even on a pipe, one peek shows how the file starts.
    """

    def __init__(self, stream: Any, packed: "_Counted | None" = None) -> None:
        self.stream = stream
        self.packed = packed  # the compressed stream, if this one decompresses another
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self.stream.read(len(buffer))
        except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
            raise Unreadable(f"the packed data is damaged: {error}") from None
        buffer[: len(data)] = data
        self.count += len(data)
        check_size(self.count, (self.packed or self).count)
        return len(data)


def unpacked(stream: BinaryIO, size: int) -> Bytes:
    """A file's content, decompressed if necessary. `size` is the file's size, or 0 for a pipe."""
    check_size(size, size)
    counted = _Counted(stream)
    data = io.BufferedReader(counted, SAMPLE)
    for mark, library in _PACKINGS.items():
        if data.peek().startswith(mark):
            return io.BufferedReader(_Counted(library.open(data), counted), SAMPLE)
    return data


def decoded(data: Bytes) -> tuple[TextIO, str]:
    """The file as a text stream, and the first part of its text."""
    # This library is imported here so that commands which read no file start faster.
    from charset_normalizer import from_bytes

    sample = data.peek()
    if sample.startswith(b"\xd0\xcf\x11\xe0"):
        raise OtherFile("save this .xls as .xlsx or CSV")
    # Cut the sample at a character boundary, whichever of the encodings it has.
    if len(sample) == SAMPLE:
        end = next((at for at in range(SAMPLE - 4, 0, -4) if sample[at] < 128), 0)
        sample = sample[:end]
    # The library rejects text that looks garbled, as puzzles do, so its threshold is set high.
    match = from_bytes(sample, cp_isolation=ENCODINGS, threshold=100).best()
    if match is None or "\0" in str(match).rstrip("\0"):
        raise OtherFile("it is not a text file in UTF-8, Windows-1252, or UTF-16 or 32 with a BOM")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return io.TextIOWrapper(data, encoding, "replace"), str(match)


def whole(text: TextIO, size: int) -> str:
    """Read a whole document, or raise Unreadable if it is too large. If the file's `size` already
    shows that, nothing is read.
    """
    parts: list[str] = []
    length = 0
    while max(size, length) <= MAX_DOCUMENT:
        part = text.read(MB)
        if not part:
            return "".join(parts)
        parts.append(part)
        length += len(part)
    raise Unreadable(f"it is over the limit of {MAX_DOCUMENT // MB} MB; use JSON Lines or CSV")


def numbered_lines(text: TextIO, longest: int = MB) -> Lines:
    """Each line with its number, in plain characters and without its ending."""
    for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
        if len(line) > longest:
            raise Unreadable(f"the line is longer than the limit of {longest // MB} MB", number)
        if not line.isascii():
            line = plain(line)
        yield number, line.rstrip("\n\x1a\x00")


def plain(line: str) -> str:
    """The text with ASCII in place of typographic dashes, dots, quotes and box drawing."""
    if line.isascii():
        return line
    return unicodedata.normalize("NFKC", line).translate(_PLAIN)
