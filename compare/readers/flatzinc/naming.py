"""Finding out what a problem's answers are made of: its outputs, with their indexes.

Compiling to FlatZinc loses the names in enums, and the variables that are fixed or equal to others.
It also splits a set or an optional value into variables that do not show where they came from. So
we add items to the model that make MiniZinc report all this.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from compare.readers.flatzinc.source import SourceDeclaration
from solvers.minizinc.outputs import OBJECTIVE, Axis, Output, set_text, value_of

SHAPES = "compare-shapes:"  # MiniZinc's reply to `shape_query` begins with this text.
# MiniZinc picks one of these overloads by the objective's type, which tells us that type.
KIND_OF = """function string: compare_kind(var opt int: compare_x) = "int";
function string: compare_kind(var opt float: compare_x) = "float";
"""
# Only variables of these types are used to tell solutions apart.
KINDS = ("int", "bool", "float", "tuple", "record")

# The type of each name, in the form that MiniZinc gives in a model's interface.
Types = Mapping[str, Mapping[str, Any]]


def answered(printed: Types, declared: Mapping[str, SourceDeclaration]) -> list[str]:
    """The names of the variables that make up an answer, given the names that MiniZinc would print.

    A value that is computed only for printing cannot be given back to MiniZinc, or to another
    solver. So it is replaced by the variables from which it is computed.
    """
    names: list[str] = []
    for name, about in printed.items():
        declaration = declared.get(name)
        if declaration and declaration.is_output_only:
            names += _variables_read(name, declared, {name})
        elif declaration and about["type"] == "float" and not declaration.is_variable:
            continue
        elif about["type"] in KINDS:
            names.append(name)
    return list(dict.fromkeys(names))


def _variables_read(
    name: str, declared: Mapping[str, SourceDeclaration], seen: set[str]
) -> Iterator[str]:
    for other in declared[name].reads:
        if other in declared and other not in seen:
            seen.add(other)
            if declared[other].is_variable:
                yield other
            elif declared[other].is_output_only:
                yield from _variables_read(other, declared, seen)


def shapeless(name: str, about: Mapping[str, Any]) -> Output:
    """Make an `Output` from a name and its type. `read_shapes` adds its axes and members later."""
    kind = "set" if about.get("set") else about["type"]
    axes: list[Axis] = [[] for _ in range(about.get("dim", 0))]
    return Output(name, kind, axes, optional=bool(about.get("optional")))


def shape_query(outputs: Iterable[Output], has_objective: bool) -> str:
    """MiniZinc code that makes the compiler print the objective's type, and then the indexes of
    each output, with one line for each dimension.
    """
    lines = [f"compare_kind({OBJECTIVE})"] if has_objective else []
    for output in outputs:
        count = len(output.axes)
        for number in range(1, count + 1):
            function = "index_set" if count == 1 else f"index_set_{number}of{count}"
            indexes = f"{function}({output.quoted})"
            lines.append(_line_of(indexes, f"enum_of({indexes})"))
        if output.kind == "set":
            members = f"array_union([ub(compare_x) | compare_x in {output.listed}])"
            lines.append(_line_of(members, f"enum_of({output.quoted})"))
    return f'{KIND_OF}constraint trace_stdout(concat(["{SHAPES}", {", ".join(lines)}]));\n'


def _line_of(values: str, enum: str) -> str:
    """MiniZinc code that prints a set's values on one line.

    MiniZinc treats the integers as an infinite enum, for which `showDzn` does not compile. So
    integers are printed by `show`, and only the values of other enums by `showDzn`.
    """
    numbers = f"[show(compare_i) | compare_i in {values}]"
    words = f"[showDzn(compare_i) | compare_i in {enum} where compare_i in {values}]"
    return rf'"\n" ++ join("\t", if max({enum}) = infinity then {numbers} else {words} endif)'


def read_shapes(outputs: Iterable[Output], reply: str) -> tuple[list[Output], bool]:
    """Read MiniZinc's reply to `shape_query`. Returns the outputs with their axes and members
    filled in, and whether the objective is a float.
    """
    objective_kind, *lines = reply.removeprefix(SHAPES).split("\n")
    axes = map(_axis, lines)
    shaped = []
    for output in outputs:
        own = [next(axes) for _ in output.axes]
        members = next(axes) if output.kind == "set" else []
        shaped.append(replace(output, axes=own, members=members))
    return shaped, objective_kind == "float"


def _axis(line: str) -> Axis:
    texts = line.split("\t") if line else []
    first, last = map(value_of, (texts[0], texts[-1])) if texts else ("", "")
    if isinstance(first, int) and isinstance(last, int) and last - first + 1 == len(texts):
        return [first, last]
    return list(texts)


def showing_items(outputs: Sequence[Output]) -> str:
    """Constraints that carry the outputs' labels into FlatZinc, where `lowering` finds them.

    The predicates in `library/compare_show.mzn` turn each output into integers or Booleans.
    """
    items = ['include "compare_show.mzn";']
    for output in outputs:
        if not output.size:
            continue
        arguments = [json.dumps(list(output.labels()), ensure_ascii=False), output.listed]
        if output.kind == "set":
            loops = f"compare_x in {output.listed}, compare_i in {set_text(output.members)}"
            arguments[1] = f"[compare_i in compare_x | {loops}]"
        elif output.kind == "int":
            enum = f"enum_of({output.quoted})"
            words = f"[showDzn(compare_i) | compare_i in {enum}]"
            arguments.append(f"if max({enum}) = infinity then [] else {words} endif")
        items.append(f"constraint compare_show({', '.join(arguments)});")
    return "\n".join(items)
