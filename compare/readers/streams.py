"""Bytes to text, whatever the packing, encoding and line endings, and within limits."""

import gzip
import io
import lzma
import unicodedata
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, BinaryIO, TextIO, TypeAlias

MB = 1 << 20
MAX_BYTES = 2048 * MB  # unpacked
MAX_DOCUMENT = 512 * MB  # of JSON or XML, which is held in memory
SAMPLE = 1 << 16  # bytes that are looked at to tell the encoding and the format
ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
Bytes: TypeAlias = "io.BufferedReader[Any]"
Lines = Iterator[tuple[int, str]]

_PACKINGS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"\x5d\x00\x00": lzma, b"\xfd7zXZ": lzma}
# What word processors and box drawing put in place of the plain characters.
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
    """A kind of file that holds no puzzles for us. In a folder it is passed over."""


def check_size(unpacked: int, packed: int) -> None:
    if unpacked > MAX_BYTES:
        raise Unreadable(f"it holds more than the limit of {MAX_BYTES // MB:,} MB")
    if unpacked > 256 * MB and unpacked > 100 * packed:
        raise Unreadable("it unpacks to over 256 MB and 100 times its size, which is the limit")


class _Counted(io.RawIOBase):
    """Counts what is read through it. It fills every buffer, so one peek at a pipe is enough."""

    def __init__(self, stream: Any, packed: "_Counted | None" = None) -> None:
        self.stream, self.packed, self.count = stream, packed, 0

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
    check_size(size, size)
    data = io.BufferedReader(counted := _Counted(stream), SAMPLE)
    for mark, library in _PACKINGS.items():
        if data.peek().startswith(mark):
            return io.BufferedReader(_Counted(library.open(data), counted), SAMPLE)
    return data


def decoded(data: Bytes) -> tuple[TextIO, str]:
    """The text, and how it starts."""
    sample = data.peek()
    if sample.isascii() and b"\0" not in sample:  # nothing to tell, and the import takes a while
        return io.TextIOWrapper(data, "utf_8", "replace"), sample.decode()
    from charset_normalizer import from_bytes

    if len(sample) == SAMPLE:  # end it between two characters
        sample = sample[: next((i for i in range(SAMPLE - 4, 0, -4) if sample[i] < 128), 0)]
    # The library ranks its readings as prose, which puzzles are not: they are mostly ASCII.
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=100)
    match = max(matches, key=lambda m: sum(" " <= c <= "~" for c in str(m)) / (len(str(m)) + 1))
    if (is_xls := sample.startswith(b"\xd0\xcf\x11\xe0")) or "\0" in str(match).rstrip("\0"):
        raise OtherFile("save this .xls as .xlsx or CSV" if is_xls else "it is not a text file")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return io.TextIOWrapper(data, encoding, "replace"), str(match)


def whole(text: TextIO, size: int) -> str:
    """A document. One that is too large is refused by its file's size if that tells, unread."""
    parts = islice(iter(lambda: text.read(MB), ""), MAX_DOCUMENT // MB + 1)
    if size > MAX_DOCUMENT or sum(map(len, read := list(parts))) > MAX_DOCUMENT:
        raise Unreadable(f"it is over the limit of {MAX_DOCUMENT // MB} MB; use JSON Lines or CSV")
    return "".join(read)


def numbered_lines(text: TextIO, longest: int = MB) -> Lines:
    for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
        if len(line) > longest:
            raise Unreadable(f"the line is longer than the limit of {longest // MB} MB", number)
        yield number, (line if line.isascii() else plain(line)).rstrip("\n\x1a\x00")


def plain(line: str) -> str:
    return line if line.isascii() else unicodedata.normalize("NFKC", line).translate(_PLAIN)
