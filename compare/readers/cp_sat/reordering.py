"""The same CP-SAT model with its variables in another order.

With one worker, CP-SAT often searches in the same way whatever its seed is. Reordering the
variables does change its search.
"""

from collections.abc import Sequence
from random import Random
from typing import Any

from compare.readers.cp_sat.original import PROTO, CpSatOriginal
from solvers.cpsat.loading import parse

# The fields that hold a list of variables or literals, in any message of a model.
_LISTS = {"vars", "variables", "literals", "enforcement_literal", "active_literals"}
_LISTS |= {"f_direct", "f_inverse", "assumptions"}


def reordered(original: CpSatOriginal, rng: Random) -> CpSatOriginal:
    proto = parse(original.files[PROTO])
    old_places = rng.sample(range(len(proto.variables)), len(proto.variables))
    new_places = sorted(range(len(old_places)), key=old_places.__getitem__)
    del proto.variables[:]
    _renumber(proto, new_places)
    proto.variables.extend(original.proto.variables[place] for place in old_places)
    files = {**original.files, PROTO: proto.SerializeToString()}
    return CpSatOriginal(files, original.sense, original.about)


def _renumber(message: Any, new_places: Sequence[int]) -> None:
    def renumbered(literal: int) -> int:
        return new_places[literal] if literal >= 0 else ~new_places[~literal]

    # The older form of an element constraint, which has `vars`, also names variables in the fields
    # `index` and `target`.
    if message.DESCRIPTOR.name == "ElementConstraintProto" and message.vars:
        message.index, message.target = renumbered(message.index), renumbered(message.target)
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                _renumber(part, new_places)
        elif field.name in _LISTS:
            value[:] = list(map(renumbered, value))
