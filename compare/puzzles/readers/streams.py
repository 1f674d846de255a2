"""Bytes to text, whatever the packing, encoding and line endings, and within limits."""

import codecs
import gzip
import io
import unicodedata
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

MB = 1 << 20
MAX_BYTES = 2048 * MB  # unpacked
MAX_LINE = MB
SNIFF = 1 << 16

_BOMS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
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


class NotText(Unreadable):
    pass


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
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise Unreadable(f"the gzip data is damaged: {error}") from None
        buffer[: len(data)] = data
        self.count += len(data)
        check_size(self.count, (self.packed or self).count)
        return len(data)


def unpacked(stream: BinaryIO) -> "io.BufferedReader[Any]":
    counted = _Counted(stream)
    reader = io.BufferedReader(counted, SNIFF)
    if reader.peek(2).startswith(b"\x1f\x8b"):
        return io.BufferedReader(_Counted(gzip.GzipFile(fileobj=reader), counted), SNIFF)
    return reader


def decoded(stream: "io.BufferedReader[Any]") -> tuple[TextIO, str]:
    """The text, and how it starts."""
    head = stream.peek(SNIFF)
    encoding = _encoding(head)
    start = head.decode(encoding, "replace")
    if "\x00" in start.rstrip("\x00"):
        old_excel = head.startswith(b"\xd0\xcf\x11\xe0")
        raise NotText("save this .xls as .xlsx or CSV" if old_excel else "it is not a text file")
    return io.TextIOWrapper(stream, encoding, "replace"), start


def _encoding(head: bytes) -> str:
    for mark, encoding in _BOMS:
        if head.startswith(mark):
            return encoding
    for encoding, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if high_bytes.count(0) > 0.5 * len(high_bytes):
            return encoding
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def numbered_lines(text: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise Unreadable(
                f"the line is longer than the limit of {MAX_LINE:,} characters", number
            )
        yield number, plain(line.rstrip("\n\x1a\x00"))


def plain(line: str) -> str:
    return line if line.isascii() else unicodedata.normalize("NFKC", line).translate(_PLAIN)
