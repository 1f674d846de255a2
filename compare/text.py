"""Small helpers for messages and tables: lists, counts, times, and users' text made safe."""

import math
import re
import sys

# Characters that break a line, control a terminal, reverse the direction of text, or are invalid.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\ud800-\udfff\ufffe\uffff]+")

LONGEST_TEXT = 5000  # A report cuts any paragraph after this many characters.


def one_line(text: str, longest: int = 500) -> str:
    """The text without line breaks or terminal escapes, and cut to `longest` characters."""
    text = _CONTROL.sub(" ", text).strip()
    return text if len(text) <= longest else text[: longest - 3] + "..."


def printable_lines(text: str) -> list[str]:
    """The lines of a text with their indents, and without terminal escapes."""
    return [_CONTROL.sub(" ", line).rstrip() for line in text.expandtabs(4).splitlines()]


def warn(text: str) -> None:
    print(one_line(text, 2000), file=sys.stderr)


def plural(count: int, noun: str) -> str:
    """A count with its noun, as in "1 puzzle" and "2,000 puzzles"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listing(words: list[str], last: str = "and") -> str:
    """Join words as a sentence lists them, as in "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def some(names: list[str], most: int = 3) -> str:
    """List the first few names and count the rest, as in "a, b, c and 7 others". If only one name
    is left, it is listed too.
    """
    if len(names) <= most + 1:
        return listing(names)
    return listing([*names[:most], f"{len(names) - most} others"])


def significant(number: float) -> str:
    """The number to three significant figures, written without an exponent."""
    if number >= 999.5:
        rounded = float(f"{number:.3g}")
        return f"{rounded:,.0f}"
    exponent = int(f"{number:.2e}".partition("e")[2])
    return f"{number:.{min(2 - exponent, 9)}f}"


def duration(seconds: float) -> str:
    """A time in the unit that suits it, as in "1.50 ms". NaN becomes "-"."""
    if math.isnan(seconds):
        return "-"
    for scale, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")):
        if seconds >= 0.9995 * scale:  # A time this large rounds to at least 1.00 of the unit.
            return f"{significant(seconds / scale)} {unit}"
    return f"{significant(seconds / 1e-9)} ns"
