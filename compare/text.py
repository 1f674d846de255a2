"""Words for people: counts, and other people's text made harmless."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str, longest: int = 500) -> str:
    """Text without line breaks or terminal escapes, and not endless."""
    text = _CONTROL.sub(" ", text).strip()
    return text if len(text) <= longest else text[: longest - 3] + "..."


def warn(text: str) -> None:
    print(one_line(text, 2000), file=sys.stderr)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(words: list[str], last: str = "and") -> str:
    """As in "a, b and c"."""
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def significant(number: float) -> str:
    """Three figures, and never an exponent."""
    if number >= 999.5:
        return f"{float(f'{number:.3g}'):,.0f}"
    decimals = 2 - int(f"{number:.2e}".partition("e")[2])
    return f"{number:.{min(decimals, 9)}f}"


def duration(seconds: float) -> str:
    """In the unit that suits it; "-" for NaN."""
    if seconds != seconds:
        return "-"
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, unit = next((u for u in units if seconds >= 0.9995 * u[0]), (1e-9, "ns"))
    return f"{significant(seconds / scale)} {unit}"
