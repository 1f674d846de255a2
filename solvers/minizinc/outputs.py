"""Defines the solutions of a MiniZinc or FlatZinc original, and reads them from a solver.

A solution has a value for each item of each output variable, and then the objective's value if
there is an objective. A number is an int or a float. Any other value is its text in MiniZinc, such
as `true`, `red` or `<>`. A set has a `true` or `false` for each possible member.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any

from solvers.contract import SolverFault

# We print solutions in an output section of this name, so the model's own output is unchanged.
SECTION = "compare"
OBJECTIVE = "_objective"
# MiniZinc compiles a model to this constraint if it already finds that there is no solution.
INCONSISTENT = "constraint bool_eq(false,true);"
MAX_VALUES = 2_000_000
TOO_MANY = f"its solutions have more than the limit of {MAX_VALUES:,} values"

Value = int | float | str
Values = tuple[Value, ...]
# An axis is an array's index set, or the possible members of a set variable. It holds either the
# two ends of a range, or a list of texts.
Axis = list[Any]

_INTEGER = re.compile(r"[-+]?\d{1,100}")
_FLOAT = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Output:
    """A variable, or an array of them. An original's `about` has these fields as JSON."""

    name: str
    kind: str  # int (which includes enums), bool, float, set, tuple or record
    axes: list[Axis] = field(default_factory=list)
    members: Axis = field(default_factory=list)
    optional: bool = False

    @property
    def quoted(self) -> str:
        return f"'{self.name}'"

    @property
    def listed(self) -> str:
        """A MiniZinc expression for the list of this output's items."""
        return f"array1d({self.quoted})" if self.axes else f"[{self.quoted}]"

    @property
    def length(self) -> int:
        return prod(len(words(axis)) for axis in self.axes)

    @property
    def size(self) -> int:
        """The number of values that this output has in a solution."""
        if self.kind == "set":
            return self.length * len(words(self.members))
        return self.length

    def labels(self) -> Iterator[str]:
        """The names of this output's values in an answer, such as `q[3]` or `team{ida}`."""
        name = label_of(self.name)
        for indexes in product(*map(words, self.axes)):
            item = f"{name}[{','.join(map(str, indexes))}]" if indexes else name
            if self.kind == "set":
                yield from (f"{item}{{{member}}}" for member in words(self.members))
            else:
                yield item


def label_of(name: str) -> str:
    """A name without the characters that cannot stand in a string."""
    return re.sub(r'["\\]', "_", name)


def words(axis: Axis) -> Sequence[int | str]:
    if axis and isinstance(axis[0], int):
        return range(axis[0], axis[1] + 1)
    return axis


def outputs_of(about: Mapping[str, Any]) -> list[Output]:
    return [Output(**fields) for fields in about["outputs"]]


def value_of(text: str) -> Value:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return text


def output_item(outputs: Sequence[Output], has_objective: bool) -> str:
    """MiniZinc `output` items that print a solution in `SECTION`, with one value on each line."""
    parts = ['[""]']
    for output in outputs:
        shown, loops = "showDzn(compare_x)", f"compare_x in {output.listed}"
        if output.kind == "set":
            shown = "show(compare_member in compare_x)"
            loops += f", compare_member in {set_text(output.members)}"
        elif output.optional:
            shown = 'if absent(fix(compare_x)) then "<>" else showDzn(deopt(compare_x)) endif'
        if output.size:
            parts.append(rf'[{shown} ++ "\n" | {loops}]')
    if has_objective:
        # Adding 0 turns a Boolean or an enum into a number.
        parts.append(f"[show({OBJECTIVE} + 0)]")
    return "".join(f'output :: "{SECTION}" {part};\n' for part in parts)


def read_section(printed: Mapping[str, str]) -> Values:
    """The solution that `output_item` has printed."""
    return tuple(value_of(line) for line in printed.get(SECTION, "").split("\n") if line)


def set_text(axis: Axis) -> str:
    items = words(axis)
    if isinstance(items, range):
        return f"{items.start}..{items.stop - 1}"
    return f"{{{', '.join(axis)}}}"


def with_outputs(flatzinc: str, unprinted: Mapping[str, int | None]) -> str:
    """Annotate a FlatZinc text so that the variables in `unprinted` are printed too.

    `unprinted` maps an array's name to its length, and a single variable's name to None.
    """

    def annotated(declaration: re.Match[str]) -> str:
        if declaration[1] not in unprinted:
            return declaration[0]
        length = unprinted[declaration[1]]
        annotation = "output_var" if length is None else f"output_array([1..{length}])"
        return f"{declaration[0]} :: {annotation}"

    return re.sub(r"(?<!:):\s*(\w+)(?=\s*(?:::|[;=%]))", annotated, flatzinc)


class AssignmentReader:
    """Reads the solutions of a FlatZinc original, which are printed as `x = 3;`."""

    def __init__(self, about: Mapping[str, Any]) -> None:
        self.outputs = outputs_of(about)
        # The objective is None, a constant, or a variable's name with an index counted from 0.
        self.objective = about["objective"]

    def __call__(self, printed: Mapping[str, str]) -> Values:
        assigned = dict(re.findall(r"(\w+)\s*=\s*([^;]*);", printed.get("dzn", "")))
        solution: list[Value] = []
        for output in self.outputs:
            items = _items(assigned, output.name) if output.length else []
            if len(items) != output.length:
                count = f"{len(items)} values for {output.name}, which has {output.length}"
                raise SolverFault(f"its solution has {count}")
            for item in items:
                solution += _values(output, item)
        if isinstance(self.objective, list):
            name, place = self.objective
            items = _items(assigned, name)
            if place >= len(items):
                raise SolverFault(f"its solution has too few values for {name}")
            solution.append(_number(name, items[place]))
        elif self.objective is not None:
            solution.append(self.objective)
        return tuple(solution)


def _items(assigned: Mapping[str, str], name: str) -> list[str]:
    if name not in assigned:
        raise SolverFault(f"its solution has no value for {name}")
    text = assigned[name]
    if "[" in text:  # as in array2d(1..2, 1..2, [1, 2, 3, 4])
        text = text.partition("[")[2].rpartition("]")[0]
    return [item.strip() for item in re.findall(r"\{[^}]*\}|[^,\s][^,]*", text)]


def _values(output: Output, item: str) -> list[Value]:
    if output.kind in ("int", "float"):
        return [_number(output.name, item)]
    if output.kind == "bool":
        if item not in ("true", "false"):
            raise SolverFault(f"its solution has {item[:40]!r} for {output.name}")
        return [item]
    possible = [int(member) for member in words(output.members)]
    members: set[int] = set()
    for low, high in re.findall(r"(-?\d{1,20})(?:\s*\.\.\s*(-?\d{1,20}))?", item):
        members.update(range(int(low), int(high or low) + 1)[: len(possible) + 1])
    if not members.issubset(possible):
        raise SolverFault(f"its solution has {item[:40]} for {output.name}, outside its domain")
    return ["true" if member in members else "false" for member in possible]


def _number(name: str, text: str) -> Value:
    value = value_of(text)
    if isinstance(value, str):
        raise SolverFault(f"its solution has {text[:40]!r} for {name}")
    return value
