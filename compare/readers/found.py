"""What a reader finds in a file: a problem, something that is none, or something to warn of."""

from typing import NamedTuple

from compare.readers.entry import Entry


class Bad(NamedTuple):
    line: int
    cause: str


class Notice(NamedTuple):
    line: int
    text: str


Found = Entry | Bad | Notice
