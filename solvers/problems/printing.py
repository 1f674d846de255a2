"""Writing a tree as text in the notation, with no more brackets than it needs."""

from collections.abc import Callable, Iterable
from typing import Any

from solvers.problems.constraints import GLOBALS
from solvers.problems.expression import COMPARISONS, Node, Rows, Tree

# A sum of more terms than this is written as a call, since Python's parser would nest a long chain
# of + too deeply.
LONG_SUM = 100

# How tightly each form binds, as in Python.
IF, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)


def ordered(rows: Rows) -> list[tuple[Any, ...]]:
    """A table's rows in sorted order, so that its text does not depend on the order of a set."""
    try:
        return sorted(rows)
    except TypeError:  # a wildcard is neither less nor more than a number
        return sorted(rows, key=lambda row: [(value is None, value or 0) for value in row])


def table_text(rows: Rows, of_tuples: bool) -> str:
    listed = ordered(rows) if of_tuples else [value for (value,) in ordered(rows)]
    return repr(listed).replace("None", "...")


def text_of(tree: Tree, table: Callable[[Rows, bool], str] = table_text) -> str:
    """The text of a tree. `table` writes its tables, either as tuples or as single values."""

    def text(part: Tree, tightness: int = IF) -> str:
        """The text of a part, in brackets if it binds less tightly than its position needs."""
        if isinstance(part, Node):
            words, binds = written(part)
        else:
            words = str(part)
            binds = SIGN if words[0] == "-" else ATOM
        return words if binds >= tightness else f"({words})"

    def listed(parts: Iterable[Tree]) -> str:
        return ", ".join(map(text, parts))

    def term(part: Tree) -> str:
        if isinstance(part, Node) and part.op == "neg":
            return f" - {text(part.args[0], PRODUCT)}"
        if isinstance(part, int) and part < 0:
            return f" - {-part}"
        return f" + {text(part, PRODUCT)}"

    def membership(node: Node, word: str) -> tuple[str, int]:
        items, rows = node.args, node.rows
        if node.op == "short_table":
            items, rows = items[0].args, items[1].rows  # type: ignore[union-attr]
        if len(items) == 1:
            return f"{text(items[0], SUM)} {word} {table(rows, False)}", COMPARISON
        return f"({listed(items)}) {word} {table(rows, True)}", COMPARISON

    def written(node: Node) -> tuple[str, int]:
        """The text of a node, and how tightly it binds."""
        op, args = node.op, node.args
        match op, args:
            case _, [left, right] if op in COMPARISONS:
                return f"{text(left, SUM)} {op} {text(right, SUM)}", COMPARISON
            case "sum", [first, *rest] if 0 < len(rest) < LONG_SUM:
                return text(first, SUM) + "".join(map(term, rest)), SUM
            case "*" | "//" | "%", [left, right]:
                return f"{text(left, PRODUCT)} {op} {text(right, SIGN)}", PRODUCT
            case "and" | "or", _:
                binds = AND if op == "and" else OR
                return f" {op} ".join([text(arg, binds + 1) for arg in args]), binds
            case "in" | "short_table", _:
                return membership(node, "in")
            case "not", [Node("in" | "short_table") as inner]:
                return membership(inner, "not in")
            case "not", [inner]:
                return f"not {text(inner, SUM)}", NOT
            case "neg", [inner]:
                return f"-{text(inner, POWER)}", SIGN
            case "if", [condition, then, otherwise]:
                return f"{text(then, OR)} if {text(condition, OR)} else {text(otherwise)}", IF
            case "power", [base, exponent]:
                return f"{text(base, ATOM)} ** {text(exponent, ATOM)}", POWER
            case "element", [index, *items]:
                return f"[{listed(items)}][{text(index)}]", ATOM
            case "count", [value, *items]:
                return f"count([{listed(items)}], {text(value)})", ATOM
            case ("sum", _) | ("min" | "max", [_]):
                return f"{op}([{listed(args)}])", ATOM
            case "list", _:
                return f"[{listed(args)}]", ATOM
            case "table", _:
                return table(node.rows, True), ATOM
            case _ if op in GLOBALS and GLOBALS[op].spelling:
                spelling = GLOBALS[op].spelling
                binds = COMPARISON if " " in spelling else ATOM
                return spelling.format(*map(text, args)), binds
        return f"{op}({listed(args)})", ATOM

    return text(tree)
