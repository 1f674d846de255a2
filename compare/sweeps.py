"""The options of a `--solver` or a `--model`: `key=value,...`, with `{a,b}` for each of several."""

import itertools
import math
import re

from compare.errors import BadInput

MAX_MEANT = 1000  # solvers or models that one pattern may stand for

_CHOICE = re.compile(r"(@|[\w.]+=)\{([^{}]*)\}(?=[,:]|$)")


def sweep(text: str, what: str = "solver") -> dict[str, str]:
    """Each combination of the values in braces, written out, by the settings that vary."""
    choices = [
        [key + value.strip() for value in values.split(",")]
        for key, values in _CHOICE.findall(text)
    ]
    check_count(text, math.prod(map(len, choices)), what)
    between = _CHOICE.split(text)[::3]
    return {
        ",".join(chosen): "".join(itertools.chain(*zip(between, [*chosen, ""], strict=True)))
        for chosen in itertools.product(*choices)
    }


def settings_of(match: re.Match[str], what: str = "solver") -> dict[str, str]:
    """The options as they were written. A comma inside brackets belongs to its value."""
    settings = {}
    for setting in filter(None, re.split(r",(?![^[(]*[])])", match["options"] or "")):
        key, equals, value = map(str.strip, setting.partition("="))
        if not equals:
            raise BadInput(f"--{what} {match[0]}: give a value, as in {key}=VALUE")
        settings[key] = value
    return settings


def check_count(pattern: str, count: int, what: str = "solver") -> None:
    if count > MAX_MEANT:
        raise BadInput(f"--{what} {pattern} is {count:,} {what}s, and the limit is {MAX_MEANT:,}")
