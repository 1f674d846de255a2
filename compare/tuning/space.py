"""The values that a tuning may try, from `--space` or from the solver's adapter."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from compare.engine import registry
from compare.engine.specs import Spec, split_options
from compare.errors import BadInput
from compare.readers.entry import Entry
from solvers.contract import TuningSpace

# A range with more values than this is thinned to this many.
MAX_RANGE = 65
MAX_VALUES = 1000  # the most values that the whole space may have
# An adapter is shown this many problems, to see which of its options can matter.
SHOWN_PROBLEMS = 10
SEEDS = ("seed", "random_seed")
EXAMPLE = "--space 'order={static,mrv},depth=1..9'"

_SETTING = re.compile(r"\s*(?P<key>[\w.]+)\s*=\s*(\{(?P<list>[^{}]*)\}|(?P<range>[^,{}]*))\s*(,|$)")
_NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})")


def space_of(spec: Spec, text: str | None, entries: Sequence[Entry]) -> TuningSpace:
    """The space that `text` describes or, without one, the adapter's own."""
    if spec.recipe.kind not in ("adapter", "function", "object"):
        raise BadInput(
            f"--solver {spec.text}: a program has no options to tune; "
            "call it from a function that has them"
        )
    _, options = split_options(spec.text)
    if text is not None:
        present = {key: str(value) for key, value in spec.defaults.items()} | options
        space = TuningSpace(_without(parse_space(text), present))
        if not space.values:
            raise BadInput(f"--space {text} has nothing that {spec.text} does not have already")
        return space
    space = TuningSpace()
    if spec.name:
        problems = [entry.puzzle for entry in entries[:SHOWN_PROBLEMS]]
        in_lower_case = {key: value.lower() for key, value in options.items()}
        space = registry.adapter(spec.name).solver.tuning_space(problems, in_lower_case)
    if not space.values:
        raise BadInput(f"{spec.text} has no space of its own: say what to try, as in {EXAMPLE}")
    return space


def parse_space(text: str) -> dict[str, list[str]]:
    """Read a text such as "order={static,mrv},depth=1..9"."""
    space: dict[str, list[str]] = {}
    rest = text
    while rest or not space:
        setting = _SETTING.match(rest)
        if not setting:
            raise BadInput(f"--space: cannot read {rest!r:.60}; write it as in {EXAMPLE}")
        key = setting["key"]
        if key in space:
            raise BadInput(f"--space names {key} twice")
        if key in SEEDS:
            raise BadInput(f"--space: {key} cannot be tuned, since a lucky seed is no gain")
        if setting["list"] is None:
            values = _range(key, setting["range"].strip())
        else:
            values = [value.strip() for value in setting["list"].split(",")]
        if "" in values:
            raise BadInput(f"--space: {key} has an empty value")
        space[key] = list(dict.fromkeys(values))
        rest = rest[setting.end() :]
    count = sum(map(len, space.values()))
    if count > MAX_VALUES:
        raise BadInput(f"--space has {count:,} values, and the limit is {MAX_VALUES:,}")
    return space


def _range(key: str, text: str) -> list[str]:
    """The values of a range. They are whole numbers if both its ends are."""
    ends = _RANGE.fullmatch(text)
    if not ends:
        raise BadInput(
            f"--space: {key}={text:.60} is neither a list such as {{a,b}} nor a range such as 1..9"
        )
    low, high = float(ends[1]), float(ends[2])
    if not -1e15 < low < high < 1e15:
        raise BadInput(f"--space: the range {key}={text:.60} must rise, and stay within 1e15")
    is_whole = ends[1].lstrip("-").isdecimal() and ends[2].lstrip("-").isdecimal()
    if is_whole and high - low < MAX_RANGE:
        return [str(number) for number in range(int(low), int(high) + 1)]
    # Where the ends are orders of magnitude apart, it is the order of magnitude that matters.
    if low > 0 and high >= 100 * low:
        numbers = np.geomspace(low, high, MAX_RANGE).tolist()
    else:
        numbers = np.linspace(low, high, MAX_RANGE).tolist()
    if is_whole:
        return [str(round(number)) for number in numbers]
    rounded = [min(max(float(f"{number:.4g}"), low), high) for number in numbers]
    return list(map(repr, rounded))


def _without(space: Mapping[str, list[str]], present: Mapping[str, str]) -> dict[str, list[str]]:
    """The space without the values that the spec is known to have, which would be no change."""
    left = {}
    for key, values in space.items():
        others = [value for value in values if value.lower() != present.get(key, "").lower()]
        if others:
            left[key] = others
    return left


def spec_with(spec: Spec, changes: Mapping[str, str]) -> str:
    """The text of a spec with some options changed."""
    if not changes:
        return spec.text
    start, options = split_options(spec.text)
    settings = [f"{key}={value}" for key, value in (options | dict(changes)).items()]
    return f"{start}:{','.join(settings)}"
