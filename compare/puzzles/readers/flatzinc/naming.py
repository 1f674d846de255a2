"""Having MiniZinc's compiler say what a model's answers are made of.

FlatZinc has lost the names in enums, the variables that are fixed or equal to others, and what the
parts of a set or an optional value belong to. So we add a constraint for each variable that
MiniZinc would print. `library/compare_show.mzn` makes integers and Booleans of it, and `lowering`
names them.
"""

import re
from collections.abc import Mapping
from typing import Any


def naming(output: Mapping[str, Any], model: str) -> dict[str, str]:
    """A constraint for each variable in the `output` of a model's interface.

    There are none if one of them cannot stand in a constraint. Then FlatZinc's names must do.
    """
    barred = re.findall(r"\b(\w+)\s*(?:::\s*\w+\s*)*::\s*output_only", model)
    if any(
        name in barred or about["type"] not in ("int", "bool") for name, about in output.items()
    ):
        return {}
    return {name: _constraint(name, about) for name, about in output.items()}


def _constraint(name: str, about: Mapping[str, Any]) -> str:
    item = whole = f"'{name}'"
    label, loops, axes = re.sub(r'["\\]', "_", name), [], about.get("dim", 0)
    if indexes := [f"compare_{n}" for n in range(1, axes + 1)]:
        ends = [f"_{n}of{axes}" * (axes > 1) for n in range(1, axes + 1)]
        loops = [f"{i} in index_set{end}({whole})" for i, end in zip(indexes, ends, strict=True)]
        item += f"[{','.join(indexes)}]"
        label += "[" + ",".join(rf"\({index})" for index in indexes) + "]"
    words, enum = "", f"enum_of({whole})"
    if about.get("set"):
        loops.append(f"compare_0 in ub({item})")
        item, label = f"compare_0 in {item}", label + rf"{{\(to_enum({enum}, compare_0))}}"
    elif about["type"] == "int":
        words = f", if max({enum}) = infinity then [] else [show(e) | e in {enum}] endif"
    each = f" | {', '.join(loops)}" * bool(loops)
    return f'constraint compare_show(["{label}"{each}], [{item}{each}]{words});\n'
