"""What a reader finds in a file: a problem, a malformed one, or something to warn of."""

from typing import NamedTuple

from compare.readers.entry import Entry


class Bad(NamedTuple):
    """A malformed problem. It stops the reading, unless --skip-bad is given."""

    line: int
    cause: str


class Notice(NamedTuple):
    """A warning about one line of a file."""

    line: int
    text: str


Found = Entry | Bad | Notice
