"""The values of `--format` for the commands that print problems."""

from enum import StrEnum


class ShownFormat(StrEnum):
    """How `sets show` writes problems."""

    LINES = "lines"  # a classic puzzle as its cells, and any other as JSON
    JSON = "json"
    XCSP3 = "xcsp3"
    MINIZINC = "minizinc"


class GeneratedFormat(StrEnum):
    """How `sets generate` writes puzzles."""

    LINES = "lines"
    CSV = "csv"  # with each puzzle's level
