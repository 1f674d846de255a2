"""Checks that a tree's variables and operators exist, and that it keeps within the limits."""

from collections.abc import Mapping, Sequence
from typing import Any

from solvers.problems.constraints.base import GLOBALS, Global, GlobalNumber
from solvers.problems.expression import COMPARISONS, Bounds, Node, Rows, Tree, bounds, unpacked

# No subexpression may have a larger value, so that a sum of many still fits a library's 64 bits.
MAX_VALUE = 10**15
MAX_NESTING = 100
# The most numbers, variables and operations in one constraint, not counting its tables.
MAX_PARTS = 200_000
MAX_ROWS = 500_000

TOO_DEEP = f"it is nested past the limit of {MAX_NESTING} levels"
TOO_LARGE = f"a value in it can pass the limit of {MAX_VALUE:,}, up or down"

_ARGUMENTS = {  # the number of arguments that each basic operator takes
    **dict.fromkeys(["neg", "abs", "not"], range(1, 2)),
    **dict.fromkeys(["*", "//", "%", *COMPARISONS], range(2, 3)),
    **dict.fromkeys(["sum", "all_different", "in"], range(2**62)),
    **dict.fromkeys(["min", "max", "count"], range(1, 2**62)),
    **dict.fromkeys(["and", "or", "element"], range(2, 2**62)),
    "if": range(3, 4),
}


class Checker:
    """Checks the trees of one model, and computes bounds on their values.

    A mistake raises ValueError with its cause.
    """

    def __init__(self, domains: Mapping[str, Sequence[int]]) -> None:
        self.ends = {name: (values[0], values[-1]) for name, values in domains.items()}
        self.globals: set[str] = set()  # the names of the global constraints met so far
        # The greatest absolute value that any variable or subexpression met so far can have.
        self.magnitude = max(max(-low, high) for low, high in self.ends.values())
        # For each table that has been checked, this has its width and whether it has wildcards.
        self.tables: dict[Rows, tuple[int, bool]] = {}
        self.parts = 0  # the number of subtrees met so far in the current tree

    def bounds(self, tree: Tree) -> Bounds:
        """Check a tree, and give bounds on its value."""
        self.parts = 0
        return self.number(tree, 0)

    def number(self, tree: Tree, depth: int) -> Bounds:
        """Check a subtree that stands where a number is expected, and give its bounds."""
        self.parts += 1
        if isinstance(tree, str):
            if tree not in self.ends:
                raise ValueError(f"{tree:.40} is not a declared variable")
            return self.ends[tree]
        if type(tree) is int:
            return self.checked(tree, tree)
        if not isinstance(tree, Node):
            raise ValueError(f"{tree!r:.40} is not an integer")
        if depth > MAX_NESTING:
            raise ValueError(TOO_DEEP)
        op, args, rows = tree
        if self.parts + len(args) > MAX_PARTS:
            raise ValueError(f"it is past the limit of {MAX_PARTS:,} parts")
        if op in GLOBALS:
            return self.checked(*self.of_global(GLOBALS[op], args, depth + 1))
        if op == "list":
            raise ValueError("the notation does not have a list in place of a number")
        if len(args) not in _ARGUMENTS.get(op, ()):
            raise ValueError(f"there is no operator {op!r:.40} of {len(args)} arguments")
        if op == "in":
            self.table(rows, len(args), wildcards=False)
        return self.checked(*bounds(op, [self.number(arg, depth + 1) for arg in args]))

    def checked(self, low: int, high: int) -> Bounds:
        if high > self.magnitude or -low > self.magnitude:
            if max(-low, high) > MAX_VALUE:
                raise ValueError(TOO_LARGE)
            self.magnitude = max(-low, high)
        return low, high

    def of_global(self, kind: type[Global], args: Sequence[Tree], depth: int) -> Bounds:
        """Check a global constraint's arguments against its signature, and give its bounds."""
        self.globals.add(kind.name)
        given = dict(zip(kind.parameters, map(unpacked, args), strict=False))
        if len(args) != len(kind.parameters) or not all(
            _has_shape(given[name], shape) for name, shape in kind.parameters.items()
        ):
            raise ValueError(f"{kind.name} is written {kind.usage}")
        for name in kind.constant:
            items = given[name] if isinstance(given[name], list) else [given[name]]
            if not all(isinstance(item, int) for item in items):
                raise ValueError(f"{kind.name} takes only integers as its {name}")
        if len({len(given[name]) for name in kind.equally_long}) > 1:
            lengths = ", ".join(f"{len(given[name])} {name}" for name in kind.equally_long)
            raise ValueError(f"{kind.name} needs lists that are equally long, and has {lengths}")
        if kind.parameters.get("rows") == "table":
            if kind.name == "short_table":
                self.table(given.pop("rows"), len(given["xs"]), wildcards=True)
            else:  # an automaton's transitions: state, value, state
                self.table(given.pop("rows"), 3, wildcards=False)

        def bounds_of(arg: Any) -> Any:
            if isinstance(arg, list):
                return list(map(bounds_of, arg))
            return self.number(arg, depth)

        limits = list(map(bounds_of, given.values()))
        if issubclass(kind, GlobalNumber):
            return kind.limits(*limits)
        return 0, 1

    def table(self, rows: Rows, width: int, wildcards: bool) -> None:
        """Check a table. Its rows are examined only once, however many constraints use it."""
        if not rows:
            return
        if rows not in self.tables:
            if len(rows) > MAX_ROWS:
                raise ValueError(f"the table has {len(rows):,} rows, and the limit is {MAX_ROWS:,}")
            widths = set(map(len, rows))
            if len(widths) > 1:
                raise ValueError("the table's rows differ in length")
            values = set().union(*rows)
            numbers = values - {None} or {0}
            if set(map(type, numbers)) != {int}:
                raise ValueError("a table holds integers or tuples of integers")
            self.checked(min(numbers), max(numbers))
            self.tables[rows] = widths.pop(), None in values
        found, has_wildcards = self.tables[rows]
        if found != width:
            raise ValueError(f"the table's rows have {found} values, for {width} wanted")
        if has_wildcards and not wildcards:
            raise ValueError("only a table after `in` may have `...` for any value")


def _has_shape(arg: Any, shape: str) -> bool:
    if shape in ("list", "matrix"):
        inner = "number" if shape == "list" else "list"
        return isinstance(arg, list) and all(_has_shape(item, inner) for item in arg)
    if shape == "table":
        return isinstance(arg, frozenset)
    return not isinstance(arg, list | frozenset)
