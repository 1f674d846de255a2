"""What a global constraint is: a signature, and a decomposition into basic operators."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Protocol

from solvers.problems.building import all_of, relation
from solvers.problems.expression import Bounds, Node, Tree

Trees = Sequence[Tree]

GLOBALS: dict[str, type["Global"]] = {}


class Context(Protocol):
    """What a decomposition may ask of the model that it is part of."""

    @property
    def bounds(self) -> Callable[[Tree], Bounds]: ...

    def domain(self, tree: Tree) -> Sequence[int]:
        """The values that a tree can have. For an expression, this may include some others."""

    def new_variable(self, values: Sequence[int]) -> str: ...

    def require(self, condition: Tree) -> None:
        """Add a constraint that defines a new variable.

        The constraint must hold whether or not the global does, so it may restrict only the new
        variable.
        """


class Global:
    """The base class of global constraints. A subclass with a `signature` joins `GLOBALS`.

    Its methods get the arguments that the signature names, with lists as lists of trees.

    `decompose` yields conditions that all hold exactly if the constraint does. It may assume that
    every argument is defined. Each new variable must be determined by the arguments, so that the
    number of solutions is kept and the decomposition can be negated.
    """

    signature: ClassVar[str]  # a call, as in "circuit([next])"; a list of tuples is a table
    spelling: ClassVar[str] = ""  # its form if it is written as an operator, such as "{} ** {}"
    constant: ClassVar[tuple[str, ...]] = ()  # the parameters that take only integers
    equally_long: ClassVar[tuple[str, ...]] = ()  # the lists that must have one length
    # The next three are worked out from the signature.
    name: ClassVar[str]
    usage: ClassVar[str]
    parameters: ClassVar[dict[str, str]]  # each is a "number", a "list", a "matrix" or a "table"
    decompose: Callable[..., Iterator[Tree]]

    def __init_subclass__(cls) -> None:
        if "signature" in vars(cls):
            syntax: Any = ast.parse(cls.signature, mode="eval").body
            cls.name = syntax.func.id
            cls.parameters = dict(map(_parameter, syntax.args))
            cls.usage = cls.spelling.format(*map(ast.unparse, syntax.args)) or cls.signature
            GLOBALS[cls.name] = cls

    def __init__(self, context: Context) -> None:
        self.context = context
        self.bounds = context.bounds

    def is_ordinary(self, *args: Any) -> bool:
        """Whether libraries agree on what the constraint means with these arguments.

        If they do not, the constraint is always decomposed. For example, they disagree on lists of
        fewer than two items.
        """
        return len(args[0]) > 1 and [] not in args

    def within(self, item: Tree, low: int, high: int | None = None) -> Tree:
        """The condition `low <= item <= high`, without any half that the item's bounds imply."""
        least, most = self.bounds(item)
        conditions = []
        if least < low:
            conditions.append(relation(item, ">=", low))
        if high is not None and most > high:
            conditions.append(relation(item, "<=", high))
        return all_of(conditions)

    def helper(self, tree: Tree, values: Sequence[int] = ()) -> Tree:
        """An auxiliary variable that equals the tree. `values` is its domain, if that is known."""
        if not isinstance(tree, Node):
            return tree
        low, high = self.bounds(tree)
        name = self.context.new_variable(values or range(low, high + 1))
        self.context.require(relation(name, "==", tree))
        return name


class GlobalNumber(Global):
    """A global that is a number, and not a condition. `value` is its decomposition."""

    value: Callable[..., Tree]
    limits: Callable[..., Bounds]  # gives bounds on its value from those of its arguments


def _parameter(syntax: ast.expr) -> tuple[str, str]:
    """The name and the shape of one parameter in a signature."""
    match syntax:
        case ast.Name(name):
            return name, "number"
        case ast.List([ast.Name(name)]):
            return name, "list"
        case ast.List([ast.List([ast.Name(name)])]):
            return name, "matrix"
    return "rows", "table"
