"""Reading what a model declares: its variables with their domains, its helpers and its tables."""

import keyword
import operator
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from solvers.problems.checking import MAX_VALUE
from solvers.problems.expression import Rows

# A domain's values are in ascending order. It is a range if it has no gap, and otherwise a tuple.
Domain = Sequence[int]

MAX_VARIABLES = 100_000
MAX_DOMAIN = 10_000_001  # the most values of one variable that are ever listed one by one
# A range may have more values than MAX_DOMAIN, since scripts often write 32-bit bounds for a
# variable that has no real bounds.
MAX_RANGE = 2**32 + 1

_INTERVAL = re.compile(r"\s*([-+]?\d{1,30})\s*\.\.\s*([-+]?\d{1,30})\s*")


def brief(value: object) -> str:
    """A piece of a user's input, short enough for a message."""
    text = repr(value[:80] if isinstance(value, str) else value)
    return text if len(text) <= 70 else f"{text[:67]}..."


def read_variables(variables: Mapping[str, Iterable[int] | str]) -> dict[str, Domain]:
    if not isinstance(variables, Mapping) or not variables:
        raise ValueError('variables map one or more names to domains, as in {"a": "0..9"}')
    if len(variables) > MAX_VARIABLES:
        raise ValueError(f"{len(variables):,} variables are past the limit of {MAX_VARIABLES:,}")
    domains = {}
    for name, values in variables.items():
        try:
            _check_name(name)
            domains[name] = _domain(values)
        except ValueError as error:
            raise ValueError(f"variable {brief(name)}: {error}") from None
    return domains


def domain_json(values: Domain) -> str | list[int]:
    return f"{values[0]}..{values[-1]}" if isinstance(values, range) else list(values)


def _check_name(name: object) -> None:
    # Python's parser normalises names, so no constraint could refer to a name that is not already
    # in Unicode's form NFKC.
    if not (
        isinstance(name, str) and name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    ):
        raise ValueError("a name is made of letters, digits and _, and starts with no digit")
    if keyword.iskeyword(name):
        raise ValueError("that word belongs to the notation; choose another name")


def _domain(given: Any) -> Domain:
    try:
        values = _ascending_values(given)
    except TypeError:
        raise ValueError(f'a domain is a list of integers or "0..9", not {brief(given)}') from None
    if not values:
        raise ValueError("its domain is empty")
    low, high = int(values[0]), int(values[-1])
    if max(-low, high) > MAX_VALUE:
        raise ValueError(f"a value is past the limit of {MAX_VALUE:,}, up or down")
    if high - low + 1 == len(values):
        return range(low, high + 1)
    return tuple(map(int, values))


def _ascending_values(given: Any) -> Domain:
    """The values of a domain, each once. Anything that is no domain raises TypeError."""
    if isinstance(given, str) and (ends := _INTERVAL.fullmatch(given)):
        given = range(int(ends[1]), int(ends[2]) + 1)
    if isinstance(given, str | bytes | Mapping):
        raise TypeError
    is_interval = isinstance(given, range) and given.step == 1
    limit = MAX_RANGE if is_interval else MAX_DOMAIN
    if isinstance(given, range):
        given = given[: limit + 1]  # `len` overflows on a huge range
    if len(given) > limit:
        raise ValueError(f"its domain is past the limit of {limit:,} values")
    values: Domain = given if is_interval else sorted(set(map(operator.index, given)))
    return values


def read_helpers(helpers: Iterable[str], variables: Mapping[str, Domain]) -> tuple[str, ...]:
    """The names of the auxiliary variables, in the order in which the variables are declared."""
    if isinstance(helpers, str | Mapping) or not isinstance(helpers, Iterable):
        raise ValueError(f'helpers are a list of names, as in ["a", "b"], not {brief(helpers)}')
    names = set()
    for name in helpers:
        if not (isinstance(name, str) and name in variables):
            raise ValueError(f"the helper {brief(name)} is not a declared variable")
        names.add(name)
    return tuple(name for name in variables if name in names)


def read_tables(tables: Mapping[str, Iterable[Any]]) -> dict[str, Rows]:
    """The named tables. A row is a list or a single value, and None in it matches any value."""
    try:
        return {
            name: frozenset(
                [tuple(row) if isinstance(row, list | tuple) else (row,) for row in rows]
            )
            for name, rows in tables.items()
        }
    except (AttributeError, TypeError):
        raise ValueError('tables map names to rows, as in {"t": [[1, 2], [3, null]]}') from None
