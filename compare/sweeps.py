"""Reading the options of a `--solver` or a `--model`, which are written as `key=value,...`.

A sweep is a spec with values in braces, as in `workers={1,2}`. It stands for several specs, one for
each value.
"""

import itertools
import math
import re

from compare.errors import BadInput

MAX_EXPANSION = 1000  # the most solvers or models that one sweep or glob may stand for

_BRACES = re.compile(r"(@|[\w.]+=)\{([^{}]*)\}(?=[,:]|$)")  # key={a,b}, or @{a,b} for versions
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^[(]*[])])")


def sweep(text: str, what: str = "solver") -> dict[str, str]:
    """Make one spec for each combination of the values in braces, keyed by the varying settings.

    For "f:a={1,2},b=3" that is {"a=1": "f:a=1,b=3", "a=2": "f:a=2,b=3"}.
    """
    choices = [
        [key + value.strip() for value in values.split(",")]
        for key, values in _BRACES.findall(text)
    ]
    check_count(text, math.prod(map(len, choices)), what)
    # `split` also returns the two groups of each match, so only every third part is plain text.
    start, *texts_after = _BRACES.split(text)[::3]
    specs = {}
    for chosen in itertools.product(*choices):
        spec = start
        for setting, after in zip(chosen, texts_after, strict=True):
            spec += setting + after
        specs[",".join(chosen)] = spec
    return specs


def settings_of(match: re.Match[str], what: str = "solver") -> dict[str, str]:
    """Parse the `key=value` options of a spec that a regular expression has matched. They are in
    the group "options". A comma inside brackets is part of a value.
    """
    settings = {}
    for setting in filter(None, _COMMA_OUTSIDE_BRACKETS.split(match["options"] or "")):
        key, equals, value = map(str.strip, setting.partition("="))
        if not equals:
            raise BadInput(f"--{what} {match[0]}: give a value, as in {key}=VALUE")
        settings[key] = value
    return settings


def check_count(pattern: str, count: int, what: str = "solver") -> None:
    if count > MAX_EXPANSION:
        raise BadInput(
            f"--{what} {pattern} is {count:,} {what}s, and the limit is {MAX_EXPANSION:,}"
        )
