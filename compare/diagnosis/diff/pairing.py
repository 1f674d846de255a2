"""Finds the variables that two problems share, by the names that their authors gave them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from compare.errors import BadInput
from compare.text import some

_SEPARATORS = re.compile(r"[\[\](),_\s]+")
_NUMBER = re.compile(r"(-?\d+)")
_STEM = re.compile(r"\D*")

Indexes = tuple[int, ...]
Array = dict[Indexes, str]  # the name of each cell


class NothingShared(BadInput):
    """Two models have no variable on which they could be compared."""


class Pairing(NamedTuple):
    names: dict[str, str]  # for each compared variable of the reference, its name in the other
    left_out: dict[str, str]  # such pairs of names for the variables that are not compared
    notes: list[str]
    # These two lists have the variables that both models declare, but that CPMpy has dropped from
    # just one of them, because they are in no constraint there.
    dropped_from_reference: list[str]
    dropped_from_other: list[str]


def pair_names(
    ours: Sequence[str],
    theirs: Sequence[str],
    on: Sequence[str],
    dropped: tuple[Sequence[str], Sequence[str]] = ((), ()),
) -> Pairing:
    """Pair the reference's names with the other model's, and choose those that `on` asks for.

    `dropped` has the further names that each model declares, but that CPMpy has dropped. They
    cannot be compared, but they show the true shape of an array.
    """
    declared, notes = _by_name_or_position([*ours, *dropped[0]], [*theirs, *dropped[1]])
    our_dropped, their_dropped = map(set, dropped)
    pairs, from_reference, from_other = {}, [], []
    for name, their_name in declared.items():
        if name not in our_dropped and their_name not in their_dropped:
            pairs[name] = their_name
        elif name not in our_dropped:
            from_other.append(their_name)
        elif their_name not in their_dropped:
            from_reference.append(name)
    if not pairs:
        raise NothingShared(
            f"the two models share no variable by name: the reference has {_described(ours)}, and "
            f"the other has {_described(theirs)}"
        )
    # CPMpy lists variables in the order in which constraints use them, so we sort the cells of each
    # array by their indexes.
    groups = families(name for name in ours if name in pairs).values()
    shared = [name for group in groups for name in sorted(group, key=_in_natural_order)]
    chosen = set(_chosen(shared, on))
    return Pairing(
        {name: pairs[name] for name in shared if name in chosen},
        {name: pairs[name] for name in shared if name not in chosen},
        notes,
        from_reference,
        from_other,
    )


def _by_name_or_position(
    ours: Sequence[str], theirs: Sequence[str]
) -> tuple[dict[str, str], list[str]]:
    """The pairs of names that mean the same variable, and a note on each array that was shifted.

    Languages write indexes differently, so `x[1,2]`, `x[1][2]` and `x_1_2` are one name. If two
    arrays have one shape but count from different numbers, their cells are paired by position.
    """
    available = set(theirs)
    pairs = {name: name for name in ours if name in available}
    notes = []
    their_arrays = _arrays(theirs)
    for template, array in _arrays(ours).items():
        other = their_arrays.get(template)
        if not other:
            continue
        if array.keys() != other.keys() and len(array) > 1:
            moved, other_moved = _from_zero(array), _from_zero(other)
            if moved.keys() == other_moved.keys():
                array, other = moved, other_moved
                first = min(array)
                notes.append(
                    f"The cells of an array are paired by position: {array[first]} in the "
                    f"reference is {other[first]} in the other model."
                )
        pairs |= {name: other[indexes] for indexes, name in array.items() if indexes in other}
    return pairs, notes


def _arrays(names: Iterable[str]) -> dict[tuple[str, ...], Array]:
    """Group names into arrays, by the words between their numbers. If two names of an array differ
    only in punctuation, the array is left out, and its cells are paired only by their exact names.
    """
    arrays: dict[tuple[str, ...], Array] = defaultdict(dict)
    ambiguous = set()
    for name in names:
        parts = _NUMBER.split(name)
        numbers = parts[1::2]
        if not numbers or max(map(len, numbers)) > 18:
            continue
        template = tuple(_SEPARATORS.sub(" ", words).strip() for words in parts[::2])
        indexes = tuple(map(int, numbers))
        if indexes in arrays[template]:
            ambiguous.add(template)
        arrays[template][indexes] = name
    return {template: array for template, array in arrays.items() if template not in ambiguous}


def _in_natural_order(name: str) -> list[tuple[int, str]]:
    """A key by which x[9] comes before x[10]."""
    return [(len(number), number) for number in _NUMBER.findall(name)]


def _from_zero(array: Array) -> Array:
    """The array with each index that counts from 1 made to count from 0."""
    steps = [int(min(axis) == 1) for axis in zip(*array, strict=True)]
    return {
        tuple(index - step for index, step in zip(indexes, steps, strict=True)): name
        for indexes, name in array.items()
    }


def _chosen(shared: list[str], on: Sequence[str]) -> list[str]:
    """The names that match a glob of `--on`, and no glob that starts with `!`."""
    wanted, unwanted = set[str](), set[str]()
    for glob in on:
        is_unwanted = glob.startswith("!")
        found = matching(glob.removeprefix("!"), shared)
        if not found and not is_unwanted:
            raise NothingShared(
                f"--on {glob}: no shared variable has such a name; both have {_described(shared)}"
            )
        (unwanted if is_unwanted else wanted).update(found)
    chosen = [name for name in shared if (name in wanted or not wanted) and name not in unwanted]
    if not chosen:
        raise NothingShared(f"--on leaves out all the shared variables: {_described(shared)}")
    return chosen


def matching(glob: str, names: Iterable[str]) -> list[str]:
    """The names that match a glob. Only `*` and `?` are special, since names have brackets. The
    name of an array matches all its cells.
    """
    pattern = re.escape(glob).replace(r"\*", ".*").replace(r"\?", ".")
    compiled = re.compile(rf"{pattern}(\[.*\]|(_\d+)+)?", re.DOTALL)
    return list(filter(compiled.fullmatch, names))


def family_of(name: str) -> str:
    """A glob for a variable and the other cells of its array."""
    if "[" in name[1:]:
        return name.partition("[")[0] + "[*]"
    if "{" in name[1:]:  # These are the members of a MiniZinc set.
        return name.partition("{")[0] + "{*}"
    stem = _STEM.findall(name)[0]
    return name if stem == name else f"{stem}*"


def families(names: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in names:
        found[family_of(name)].append(name)
    return found


def in_brief(names: Iterable[str]) -> str:
    """List names briefly, with each array as a glob and a count, as in "x[*] (120) and total"."""
    groups: Mapping[str, list[str]] = families(names)
    texts = [f"{glob} ({len(own):,})" if len(own) > 1 else own[0] for glob, own in groups.items()]
    return some(texts, 5)


def _described(names: Sequence[str]) -> str:
    return in_brief(names) or "no variable with a name of its own"
