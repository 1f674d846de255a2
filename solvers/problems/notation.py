"""Reading a constraint's text into a tree. Python parses it, and nothing is ever executed."""

import ast
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from solvers.problems.building import call, negative
from solvers.problems.checking import TOO_DEEP, TOO_LARGE
from solvers.problems.constraints import GLOBALS
from solvers.problems.expression import Node, Rows, Tree

# The most terms that + and - may join. Python's parser nests them, and has a limit on depth.
MAX_CHAIN = 2_000
# This limits the characters in one constraint. Digits, minus signs, commas, round brackets and
# spaces do not count, so that a large table can be written out.
MAX_LENGTH = 1_000_000

BASIC_FUNCTIONS = ("abs", "all_different", "count", "max", "min", "sum")
FUNCTIONS = (*BASIC_FUNCTIONS, *[name for name, kind in GLOBALS.items() if not kind.spelling])
_OPERATORS: Mapping[type[ast.AST], str] = {
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "power",
    ast.And: "and",
    ast.Or: "or",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
# The global constraint that compares two lists. For > and >= the lists are swapped, and for != the
# result is negated.
_LIST_COMPARISONS = {
    "<": "lex_less",
    ">": "lex_less",
    "<=": "lex_less_equal",
    ">=": "lex_less_equal",
    "==": "lex_equal",
    "!=": "lex_equal",
}
# The parts of Python that the notation lacks, as a message names them.
_REFUSED: Mapping[type[ast.AST], str] = {
    ast.Div: "the operator / (use //)",
    ast.BitAnd: "the operator & (use and)",
    ast.BitOr: "the operator | (use or)",
    ast.BitXor: "the operator ^ (use !=)",
    ast.Invert: "the operator ~ (use not)",
    ast.LShift: "the operator <<",
    ast.RShift: "the operator >>",
    ast.MatMult: "the operator @",
    ast.Is: "the operator is (use ==)",
    ast.IsNot: "the operator is not (use !=)",
    **dict.fromkeys([ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp], "a comprehension"),
    ast.Attribute: "an attribute",
    ast.Lambda: "a lambda",
    ast.NamedExpr: "an assignment",
    ast.Set: "a set",
    ast.Dict: "a dict",
    ast.Slice: "a slice",
    ast.Starred: "unpacking with *",
    ast.JoinedStr: "a string",
}
_DROP_TABLE_CHARACTERS = str.maketrans("", "", "0123456789-,() ")
_UNLIKE = "`in` needs tuples on both sides, or numbers on both sides"


class Parser:
    """Reads the constraints of one model. A mistake raises ValueError with its cause."""

    def __init__(self, named_tables: Mapping[str, Rows]) -> None:
        self.named_tables = named_tables
        self.tables: dict[Rows, Rows] = {}  # equal tables share one object, to save memory
        self.is_short: dict[Rows, bool] = {}  # whether a table has wildcards
        self.uses_names = False  # whether the latest constraint refers to a table by name

    def parse(self, text: str) -> Tree:
        if len(text) > MAX_LENGTH and len(text.translate(_DROP_TABLE_CHARACTERS)) > MAX_LENGTH:
            raise ValueError(f"it has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
        self.uses_names = False
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = self.read(ast.parse(text.strip(), mode="eval").body)
        except SyntaxError as error:
            raise ValueError(_syntax_cause(text, error.msg)) from None
        except (RecursionError, MemoryError):
            raise ValueError(
                f"{TOO_DEEP}, or has more than {MAX_CHAIN:,} terms joined by + and - "
                "(use sum([...]))"
            ) from None
        # Other languages have operators such as #=, which Python would take for the start of a
        # comment. So a # is refused if it looks like one of those, or if the text before it is a
        # number and not a condition.
        is_number = not isinstance(tree, Node) or tree.op in ("sum", "neg", "*", "//", "%", "abs")
        if "#" in text and (is_number or re.search(r"#[=<>/\\]", text)):
            raise ValueError("# starts a comment, so the rest would be lost; write == or != or <")
        return tree

    def read(self, syntax: ast.expr) -> Tree:
        match syntax:
            case ast.Name(name):
                return name
            case ast.Constant(int(number)):
                return int(number)
            case ast.Constant(value):
                raise ValueError(f"{value!r:.40} is not an integer")
            case ast.Compare(left, ops, rights):
                tests = tuple(map(self.comparison, [left, *rights], ops, rights))
                return tests[0] if len(tests) == 1 else Node("and", tests)
            case ast.BinOp(_, ast.Add() | ast.Sub()):
                return self.chain(syntax)
            case ast.BinOp(left, op, right):
                return Node(_operator(op), self.each([left, right]))
            case ast.UnaryOp(ast.USub(), operand):
                return negative(self.read(operand))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.read(operand)
            case ast.UnaryOp(ast.Not(), operand):
                return Node("not", (self.read(operand),))
            case ast.BoolOp(op, values):
                return Node(_operator(op), self.each(values))
            case ast.IfExp(test, body, otherwise):
                return Node("if", self.each([test, body, otherwise]))
            case ast.List(items) | ast.Tuple(items):
                return Node("list", self.each(items))
            case ast.Call(ast.Name(name), args, keywords):
                return self.call(name, args, keywords)
            case ast.Subscript(ast.Subscript(ast.List() | ast.Tuple() as rows, row), column):
                return Node("matrix_element", self.each([rows, row, column]))
            case ast.Subscript(ast.List(items) | ast.Tuple(items), index) if items:
                return Node("element", self.each([index, *items]))
            case ast.Subscript():
                raise ValueError("only a list of one or more items has an index: [a, b, c][i]")
            case ast.Call(refused) | ast.UnaryOp(refused):
                raise _refusal(refused)
        raise _refusal(syntax)

    def each(self, items: Iterable[ast.expr]) -> tuple[Tree, ...]:
        return tuple(map(self.read, items))

    def call(self, name: str, args: list[ast.expr], keywords: Sequence[object]) -> Tree:
        if name not in FUNCTIONS:
            near = get_close_matches(name, FUNCTIONS, 1)
            hint = f"did you mean {near[0]}?" if near else "docs/models.md lists them"
            raise ValueError(f"the function {name:.40} is not one of the notation's; {hint}")
        if keywords:
            raise ValueError(f"{name} takes no keyword arguments")
        if name in BASIC_FUNCTIONS:
            return Node(name, self.each(_arguments(name, args)))
        shapes = dict(enumerate(GLOBALS[name].parameters.values()))
        parts = [
            self.table(arg, True) if shapes.get(place) == "table" else self.read(arg)
            for place, arg in enumerate(args)
        ]
        return call(name, *parts)

    def chain(self, syntax: ast.expr) -> Tree:
        """Read a chain such as a + b - c as a single sum."""
        terms = []
        while isinstance(syntax, ast.BinOp) and isinstance(syntax.op, ast.Add | ast.Sub):
            term = self.read(syntax.right)
            terms.append(term if isinstance(syntax.op, ast.Add) else negative(term))
            syntax = syntax.left
        if len(terms) >= MAX_CHAIN:
            raise ValueError(f"+ and - join at most {MAX_CHAIN:,} terms (use sum([...]))")
        return Node("sum", (self.read(syntax), *reversed(terms)))

    def comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Tree:
        if isinstance(op, ast.In):
            return self.membership(left, right)
        if isinstance(op, ast.NotIn):
            return Node("not", (self.membership(left, right),))
        sign = _operator(op)
        sides = self.each([left, right])
        compares_lists = isinstance(left, ast.List | ast.Tuple) and type(left) is type(right)
        if not compares_lists:
            return Node(sign, sides)
        if sign in (">", ">="):
            sides = sides[::-1]
        test = Node(_LIST_COMPARISONS[sign], sides)
        return Node("not", (test,)) if sign == "!=" else test

    def membership(self, left: ast.expr, right: ast.expr) -> Tree:
        """Read `left in right`. A table with wildcards makes it the global `short_table`."""
        items = self.each(_row(left))
        rows = self.table(right, of_tuples=isinstance(left, ast.Tuple))
        if rows not in self.is_short:
            self.is_short[rows] = any(None in row for row in rows)
        if self.is_short[rows]:
            return call("short_table", items, rows)
        return Node("in", items, rows)

    def table(self, syntax: ast.expr, of_tuples: bool) -> Rows:
        match syntax:
            case ast.Name(name) if name in self.named_tables:
                self.uses_names = True
                return self.named_tables[name]
            case ast.List(listed) | ast.Tuple(listed):
                if any(isinstance(row, ast.Tuple) != of_tuples for row in listed):
                    raise ValueError(_UNLIKE)
                rows = frozenset([tuple(map(self.cell, _row(row))) for row in listed])
                return self.tables.setdefault(rows, rows)
        raise ValueError(
            "a table is a list, as in a in [1, 2] or (a, b) in [(1, 2)], or a name from `tables`"
        )

    def cell(self, syntax: ast.expr) -> Tree | None:
        is_wildcard = isinstance(syntax, ast.Constant) and syntax.value is ...
        return None if is_wildcard else self.read(syntax)


def _syntax_cause(text: str, message: str) -> str:
    """Explain a SyntaxError to the user.

    Python also raises one for very deep nesting or a very long integer. Our own limits on those are
    lower, so the message names ours.
    """
    if "too many nested" in message:
        return TOO_DEEP
    if "integer string conversion" in message:
        return TOO_LARGE
    hint = " (equality is ==)" if re.search(r"(?<![=!<>])=(?!=)", text) else ""
    return f"it is not a Python expression: {message}{hint}"


def _arguments(name: str, args: list[ast.expr]) -> list[ast.expr]:
    """The arguments of a basic function, in the order that its `Node` has them."""
    match name, args:
        case "count", [ast.List(items) | ast.Tuple(items), value]:
            return [value, *items]
        case "sum" | "all_different", [ast.List(items) | ast.Tuple(items)]:
            return items
        case "min" | "max", [ast.List(items) | ast.Tuple(items)] if items:
            return items
        case ("abs", [_]) | ("all_different", _) | ("min" | "max", [_, _, *_]):
            return args
        case _, [ast.GeneratorExp() | ast.ListComp() as loop, *_]:
            raise _refusal(loop)
    usage = {"abs": "a", "count": "[a, b, c], v", "sum": "[a, b, c]"}.get(name, "a, b, c")
    raise ValueError(f"{name} is written {name}({usage})")


def _row(syntax: ast.expr) -> list[ast.expr]:
    return syntax.elts if isinstance(syntax, ast.Tuple) else [syntax]


def _operator(op: ast.AST) -> str:
    if type(op) not in _OPERATORS:
        raise _refusal(op)
    return _OPERATORS[type(op)]


def _refusal(syntax: ast.AST) -> ValueError:
    return ValueError(f"the notation does not have {_REFUSED.get(type(syntax), 'such a form')}")
