"""What a global constraint is: a signature, and a decomposition into basic operators."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Protocol

from solvers.problems.building import all_of, relation
from solvers.problems.expression import Bounds, Node, Tree

Trees = Sequence[Tree]

GLOBALS: dict[str, type["Global"]] = {}


class Context(Protocol):
    """The model that a decomposition is part of."""

    @property
    def bounds(self) -> Callable[[Tree], Bounds]: ...

    def domain(self, tree: Tree) -> Sequence[int]:
        """The values that it can have, and for an expression perhaps more."""

    def new_variable(self, values: Sequence[int]) -> str: ...

    def require(self, condition: Tree) -> None:
        """It must hold whether the global does or not, so it may only define new variables."""


class Global:
    """Its methods get the arguments that the signature names, with lists as lists of trees.

    `decompose` yields conditions that all hold exactly if the constraint does. No argument can fail
    to have a value, and each new variable must follow from the arguments. Then the count of
    solutions is kept, and the decomposition may also stand under `not`.
    """

    signature: ClassVar[str]  # in which a list of tuples is a table
    spelling: ClassVar[str] = ""  # if it is written with signs, and not called by its name
    constant: ClassVar[tuple[str, ...]] = ()  # the parameters that take only integers
    equally_long: ClassVar[tuple[str, ...]] = ()
    name: ClassVar[str]
    usage: ClassVar[str]
    parameters: ClassVar[dict[str, str]]  # each is a "number", a "list", a "matrix" or a "table"
    decompose: Callable[..., Iterator[Tree]]

    def __init_subclass__(cls) -> None:
        if "signature" in vars(cls):
            syntax: Any = ast.parse(cls.signature, mode="eval").body
            cls.name, cls.parameters = syntax.func.id, dict(map(_parameter, syntax.args))
            cls.usage = cls.spelling.format(*map(ast.unparse, syntax.args)) or cls.signature
            GLOBALS[cls.name] = cls

    def __init__(self, context: Context) -> None:
        self.context, self.bounds = context, context.bounds

    def is_ordinary(self, *args: Any) -> bool:
        """Libraries differ on lists of one or none, so those are decomposed for all of them."""
        return len(args[0]) > 1 and [] not in args

    def within(self, item: Tree, low: int, high: int | None = None) -> Tree:
        """The condition `low <= item <= high`, without what the item's bounds make sure of."""
        least, most = self.bounds(item)
        above = 1 if least >= low else relation(item, ">=", low)
        return all_of([above, 1 if high is None or most <= high else relation(item, "<=", high)])

    def helper(self, tree: Tree, values: Sequence[int] = ()) -> Tree:
        """A variable that has the tree's value, which is known to be among `values`, if given."""
        if not isinstance(tree, Node):
            return tree
        low, high = self.bounds(tree)
        name = self.context.new_variable(values or range(low, high + 1))
        self.context.require(relation(name, "==", tree))
        return name


class GlobalNumber(Global):
    """A global that is a number, and not a condition. `value` is its decomposition."""

    value: Callable[..., Tree]
    limits: Callable[..., Bounds]  # of its value, from the bounds of its arguments


def _parameter(syntax: ast.expr) -> tuple[str, str]:
    match syntax:
        case ast.Name(name):
            return name, "number"
        case ast.List([ast.Name(name)]):
            return name, "list"
        case ast.List([ast.List([ast.Name(name)])]):
            return name, "matrix"
    return "rows", "table"
