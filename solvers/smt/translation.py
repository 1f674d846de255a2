"""A `Model` as SMT-LIB text. Its variables are the integers v0, v1... in declared order."""

from collections.abc import Mapping

from solvers.passes.portable import is_condition, portable
from solvers.problems.expression import Node, Tree
from solvers.problems.model import Model

# The operators that SMT-LIB spells differently.
WORDS = {
    "==": "=",
    "!=": "distinct",
    "all_different": "distinct",
    "neg": "-",
    "sum": "+",
    "//": "div",
    "%": "mod",
}
# A range up to this size also has its values listed, so that Z3 can branch on them.
FEW_VALUES = 32


def numeral(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def declarations(model: Model) -> str:
    """The model's variables and constraints, as SMT-LIB commands."""
    names = {name: f"v{place}" for place, name in enumerate(model.variables)}
    lines = []
    for name, values in zip(names.values(), model.variables.values(), strict=True):
        low, high = numeral(values[0]), numeral(values[-1])
        lines.append(f"(declare-const {name} Int)(assert (<= {low} {name} {high}))")
        if not isinstance(values, range) or 2 < len(values) <= FEW_VALUES:
            choices = " ".join(f"(= {name} {numeral(value)})" for value in values)
            lines.append(f"(assert (or {choices}))")
    lines += [f"(assert {_condition(node, names)})" for node in portable(model)]
    return "".join(lines)


def _number(tree: Tree, names: Mapping[str, str]) -> str:
    """A portable tree as a term of the sort Int."""
    if isinstance(tree, int):
        return numeral(tree)
    if isinstance(tree, str):
        return names[tree]
    if is_condition(tree):
        return f"(ite {_condition(tree, names)} 1 0)"
    if tree.op == "if":
        then, otherwise = (_number(branch, names) for branch in tree.args[1:])
        return f"(ite {_condition(tree.args[0], names)} {then} {otherwise})"
    args = [_number(arg, names) for arg in tree.args]
    first, *rest = args
    # `let` names a term that is needed twice, or the text would double at each level of nesting.
    match tree.op:
        case "abs":
            return f"(let ((a {first})) (ite (< a 0) (- a) a))"
        case "count":
            matches = " ".join(f"(ite (= {item} {first}) 1 0)" for item in rest)
            return f"(+ 0 {matches})"
        case "element":
            tests = "".join(f"(ite (= i {i}) {item} " for i, item in enumerate(rest[:-1]))
            return f"(let ((i {first})) {tests}{rest[-1]}" + ")" * len(rest)
        case "min" | "max":
            # Each further argument wraps the term so far: (let ((a SO_FAR) (b NEXT)) BETTER).
            sign = "<" if tree.op == "min" else ">"
            ends = "".join(f") (b {arg})) (ite ({sign} a b) a b))" for arg in rest)
            return "(let ((a " * len(rest) + first + ends
    return _applied(tree.op, args)


def _condition(node: Tree, names: Mapping[str, str]) -> str:
    """A portable condition as a term of the sort Bool."""
    assert isinstance(node, Node)
    if node.op in ("and", "or", "not"):
        return _applied(node.op, [_condition(arg, names) for arg in node.args])
    args = [_number(arg, names) for arg in node.args]
    if node.op != "in":
        return _applied(node.op, args)
    items = " ".join(f"(t{i} {arg})" for i, arg in enumerate(args))
    rows = []
    for row in node.rows:
        rows.append(_applied("and", [f"(= t{i} {numeral(value)})" for i, value in enumerate(row)]))
    return f"(let ({items}) {_applied('or', rows)})"


def _applied(op: str, args: list[str]) -> str:
    return f"({WORDS.get(op, op)} {' '.join(args)})"
