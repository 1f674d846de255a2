"""Which problem of a run each name in a file of `--known` stands for.

A name fits a problem if it is the problem's id. Failing that, it fits if it appears in the id after
the first word, ignoring upper and lower case. The first word is the name of a script or a model,
and the name of the data file comes later. So "ft06" fits "jobshop build ft06" and "jobshop/ft06".
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from compare.errors import BadInput
from compare.readers.known import KnownValue, KnownValues
from compare.text import some


class Case(NamedTuple):
    """The fields of a row of puzzles.csv that are needed to match it to a name."""

    set: str
    number: int  # the column `index`
    id: str
    formulation: str
    sense: str


class Match(NamedTuple):
    """A problem with an objective, and what is known of it."""

    value: KnownValue
    cases: list[int]  # its rows of puzzles.csv, which are its formulations and shuffles
    # The sense of the problem's first formulation. The known value is assumed to be for that
    # formulation.
    sense: str


def matches(known: KnownValues, cases: Sequence[Case]) -> list[Match]:
    """Match the known values to the problems that they name. An ambiguous name is an error."""
    by_name: dict[str, list[KnownValue]] = defaultdict(list)
    by_folded_name: dict[str, list[KnownValue]] = defaultdict(list)
    for value in known.values:
        for name in value.names:
            by_name[name].append(value)
            by_folded_name[" ".join(_words(name))].append(value)

    found: dict[tuple[str, ...], Match] = {}
    for rows in _problems(cases):
        case = cases[rows[0]]
        fitting = by_name.get(case.id) or [
            value for part in _parts(case.id) for value in by_folded_name.get(part, [])
        ]
        if not fitting:
            continue
        value = fitting[0]
        if any(other.bounds != value.bounds for other in fitting):
            names = some([" ".join(each.names) for each in fitting])
            raise BadInput(f"--known {known.file}: {names} fit {case.id}, and their values differ")
        if tuple(value.names) in found:
            other = cases[found[tuple(value.names)].cases[0]]
            raise BadInput(f"--known {known.file}: {_fits_two(value.name, other, case)}")
        found[tuple(value.names)] = Match(value, rows, case.sense)
    return list(found.values())


def check_known(known: KnownValues, runs: Iterable[Sequence[Case]]) -> None:
    """Refuse a file of known values that has an ambiguous name, or that names no problem of any of
    these runs.
    """
    runs = list(runs)
    found = [match for cases in runs for match in matches(known, cases)]
    if found:
        return
    ids = list(dict.fromkeys(repr(case.id) for cases in runs for case in cases if case.sense))
    if not ids:
        raise BadInput(f"--known {known.file}: no problem of this run has an objective")
    names = some([repr(value.name) for value in known.values])
    raise BadInput(
        f"--known {known.file}: no name matches a problem. It has {names}, "
        f"and the problems' ids are {some(ids)}"
    )


def _problems(cases: Sequence[Case]) -> list[list[int]]:
    """The rows of each problem with an objective. Formulations with one id are one problem."""
    rows: dict[str | tuple[str, int], list[int]] = defaultdict(list)
    for row, case in enumerate(cases):
        if case.sense:
            rows[case.id if case.formulation else (case.set, case.number)].append(row)
    return list(rows.values())


def _words(text: str) -> list[str]:
    return text.casefold().replace("/", " ").split()


def _parts(problem_id: str) -> list[str]:
    """The whole id, and every sequence of its consecutive words after the first word, all in lower
    case.
    """
    words = _words(problem_id)
    parts = [" ".join(words)]
    for start in range(1, len(words)):
        parts += [" ".join(words[start:end]) for end in range(start + 1, len(words) + 1)]
    return parts


def _fits_two(name: str, one: Case, other: Case) -> str:
    if one.id != other.id:
        return f"{name} fits both {one.id!r} and {other.id!r}; name each by its whole id"
    places = f"{one.set} #{one.number} and {other.set} #{other.number}"
    return f"{name} fits both {places}; give them different ids, or run them apart"
