"""The same CP-SAT model with its variables in another order.

With one worker, CP-SAT often searches in the same way whatever its seed is. Reordering the
variables does change its search.
"""

import json
from collections.abc import Iterator, MutableSequence
from random import Random
from typing import Any

from compare.readers.cp_sat.original import DOMAIN_LINES, PROTO, CpSatOriginal
from solvers.cpsat.loading import parse

# The fields that hold a list of variables or literals, in any message of a model.
_TO_VARIABLES = {"vars", "variables", "literals", "enforcement_literal", "active_literals"}
_TO_VARIABLES |= {"f_direct", "f_inverse", "assumptions"}


def reordered(original: CpSatOriginal, rng: Random) -> CpSatOriginal:
    proto = parse(original.files[PROTO])
    order = rng.sample(range(len(proto.variables)), len(proto.variables))
    move_variables(proto, order)
    files = {**original.files, PROTO: proto.SerializeToString()}
    if DOMAIN_LINES in files:
        lines, places = original.domain_lines
        by_variable = dict(enumerate(places))
        moved = [by_variable.get(variable, -1) for variable in order]
        files[DOMAIN_LINES] = json.dumps([lines, moved]).encode()
    return CpSatOriginal(files, original.sense, original.about)


def move_variables(proto: Any, order: list[int]) -> None:
    """Put a proto's variables in this order, and update every reference to them."""
    places = places_in(order)

    def moved(reference: int) -> int:
        """Map a variable's index to its new place. A negative index is a negated variable."""
        return places[reference] if reference >= 0 else ~places[~reference]

    proto.ClearField("symmetry")
    for references in lists_named(proto, _TO_VARIABLES):
        references[:] = map(moved, list(references))
    for constraint in proto.constraints:
        if constraint.element.vars:  # Older releases of OR-Tools state an element in this way.
            constraint.element.index = moved(constraint.element.index)
            constraint.element.target = moved(constraint.element.target)
    rearrange(proto, "variables", order)


def places_in(order: list[int]) -> list[int]:
    """For each item, where it stands in this order."""
    return sorted(range(len(order)), key=order.__getitem__)


def lists_named(message: Any, names: set[str]) -> Iterator[MutableSequence[int]]:
    """The lists of numbers that have one of these names, in a message and in all its parts."""
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from lists_named(part, names)
        elif field.name in names:
            yield value


def rearrange(proto: Any, field: str, order: list[int]) -> None:
    items = list(getattr(proto, field))
    proto.ClearField(field)
    getattr(proto, field).extend(items[place] for place in order)
