"""Reading a constraint's text into a tree. Python parses it, and nothing is ever executed."""

import ast
import json
import re
import warnings
from collections.abc import Mapping, Sequence

from solvers.problems.expression import Bounds, Node, Rows, Tree, bounds

MAX_VALUE = 10**15  # of any part of a constraint: sums of many still fit a library's 64 bits
MAX_NESTING = 50
MAX_CHAIN = 2_000  # terms joined by + and -; Python's parser nests them, and has a limit
MAX_PARTS = 200_000  # numbers, variables and operations in one constraint, apart from its tables
MAX_ROWS = 500_000
MAX_LENGTH = 1_000_000  # characters in one constraint, apart from its tables

FUNCTIONS = ("abs", "all_different", "count", "max", "min", "sum")
_OPERATORS: Mapping[type[ast.AST], str] = {
    **{ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%", ast.And: "and", ast.Or: "or"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}
_REFUSED: Mapping[type[ast.AST], str] = {
    **{ast.Div: "the operator / (use //)", ast.Pow: "the operator ** (use *)"},
    **{ast.BitAnd: "the operator & (use and)", ast.BitOr: "the operator | (use or)"},
    **{ast.BitXor: "the operator ^ (use !=)", ast.Invert: "the operator ~ (use not)"},
    **{ast.LShift: "the operator <<", ast.RShift: "the operator >>", ast.MatMult: "the operator @"},
    **{ast.Is: "the operator is (use ==)", ast.IsNot: "the operator is not (use !=)"},
    **dict.fromkeys([ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp], "a comprehension"),
    **{ast.List: "a list in place of a number", ast.Tuple: "a tuple in place of a number"},
    **{ast.Attribute: "an attribute", ast.Lambda: "a lambda", ast.NamedExpr: "an assignment"},
    **{ast.Set: "a set", ast.Dict: "a dict", ast.Slice: "a slice", ast.Starred: "unpacking with *"},
    ast.JoinedStr: "a string",
}
# A table can be most of a model's text, and `json` reads it many times faster than `ast`.
TABLE = re.compile(r"(?<= in )(\[[-0-9, ()]{40,}+\])")
_PLAIN_TABLE = re.compile(r"\[[-0-9, ]*+\]|\[(?:\(-?\d++(?:, ?-?\d++)++\),? ?)++\]")
_TO_JSON = str.maketrans("()", "[]")
_UNLIKE = "`in` needs tuples on both sides, or numbers on both sides"
_TOO_DEEP = f"it is nested past the limit of {MAX_NESTING} levels"
_TOO_LARGE = f"a value in it can pass the limit of {MAX_VALUE:,}, up or down"

Part = tuple[Tree, Bounds]


class Parser:
    """Reads the constraints of one model. A mistake raises ValueError with its cause."""

    def __init__(self, domains: Mapping[str, Sequence[int]]) -> None:
        self.variables = {name: (name, (values[0], values[-1])) for name, values in domains.items()}
        self.tables: list[Rows] = []
        self.stand_ins: dict[str, str] = {}  # by a table's text: constraints often share one
        self.has_stand_ins, self.parts = False, 0  # of the constraint in hand

    def parse(self, text: str) -> Tree:
        text = text.strip()
        self.has_stand_ins = not any(mark in text for mark in "#'\"")
        if self.has_stand_ins:
            text = TABLE.sub(self.stand_in, text)
        if len(text) > MAX_LENGTH:
            raise ValueError(f"it has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
        try:
            with warnings.catch_warnings(action="ignore"):
                syntax = ast.parse(text, mode="eval").body
        except SyntaxError as error:
            raise ValueError(_syntax_cause(text, error.msg)) from None
        except (RecursionError, MemoryError):
            raise ValueError(
                f"{_TOO_DEEP}, or has more than {MAX_CHAIN:,} terms joined by + and - "
                "(use sum([...]))"
            ) from None
        self.parts = 0
        return self.read(syntax, 0)[0]

    def stand_in(self, match: re.Match[str]) -> str:
        """Read a table, and give what Python parses in its place: its number, as bytes."""
        text = match[0]
        if text not in self.stand_ins:
            _check_length(text.count("(") or text.count(","))
            if not _PLAIN_TABLE.fullmatch(text):
                return text
            try:
                rows = json.loads(text.translate(_TO_JSON))
            except ValueError:  # such as a last comma: Python decides
                return text
            self.stand_ins[text] = f"b'{len(self.tables)}'"
            self.tables.append(_table(rows if "(" in text else [[value] for value in rows]))
        return self.stand_ins[text]

    def read(self, syntax: ast.expr, depth: int) -> Part:
        self.parts += 1
        if depth > MAX_NESTING:
            raise ValueError(_TOO_DEEP)
        if self.parts > MAX_PARTS:
            raise ValueError(f"it is past the limit of {MAX_PARTS:,} parts")
        depth += 1
        match syntax:
            case ast.Name(name):
                if name not in self.variables:
                    raise ValueError(f"{name:.40} is not a declared variable")
                return self.variables[name]
            case ast.Constant(int(number)):
                return _checked(int(number), (number, number))
            case ast.Constant(value):
                raise ValueError(f"{value!r:.40} is not an integer")
            case ast.Compare(left, ops, rights):
                links = zip([left, *rights], ops, rights, strict=False)
                tests = [self.comparison(*link, depth) for link in links]
                return tests[0] if len(tests) == 1 else _node("and", tests)
            case ast.BinOp(_, ast.Add() | ast.Sub()):
                return self.chain(syntax, depth)
            case ast.BinOp(left, op, right):
                return _node(_operator(op), self.each([left, right], depth))
            case ast.UnaryOp(ast.USub(), operand):
                return _negative(self.read(operand, depth))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.read(operand, depth)
            case ast.UnaryOp(ast.Not(), operand):
                return _node("not", [self.read(operand, depth)])
            case ast.BoolOp(op, values):
                return _node(_operator(op), self.each(values, depth))
            case ast.IfExp(test, body, otherwise):
                return _node("if", self.each([test, body, otherwise], depth))
            case ast.Call(ast.Name(name), args, []) if name in FUNCTIONS:
                return _node(name, self.each(_arguments(name, args), depth))
            case ast.Call(ast.Name(name)) if name in FUNCTIONS:
                raise ValueError(f"{name} takes no keyword arguments")
            case ast.Call(ast.Name(name)):
                raise ValueError(f"the function {name:.40} is not one of {', '.join(FUNCTIONS)}")
            case ast.Subscript(ast.List(items) | ast.Tuple(items), index) if items:
                return _node("element", self.each([index, *items], depth))
            case ast.Subscript():
                raise ValueError("only a list of one or more items has an index: [a, b, c][i]")
            case ast.Call(refused) | ast.UnaryOp(refused):
                raise _refusal(refused)
        raise _refusal(syntax)

    def each(self, items: Sequence[ast.expr], depth: int) -> list[Part]:
        return [self.read(item, depth) for item in items]

    def chain(self, syntax: ast.expr, depth: int) -> Part:
        """a + b - c as one sum."""
        terms: list[Part] = []
        while isinstance(syntax, ast.BinOp) and isinstance(syntax.op, ast.Add | ast.Sub):
            term = self.read(syntax.right, depth)
            terms.append(term if isinstance(syntax.op, ast.Add) else _negative(term))
            syntax = syntax.left
        if len(terms) >= MAX_CHAIN:
            raise ValueError(f"+ and - join at most {MAX_CHAIN:,} terms (use sum([...]))")
        return _node("sum", [self.read(syntax, depth), *reversed(terms)])

    def comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr, depth: int) -> Part:
        if not isinstance(op, ast.In | ast.NotIn):
            return _node(_operator(op), self.each([left, right], depth))
        test = self.membership(left, right, depth)
        return test if isinstance(op, ast.In) else _node("not", [test])

    def membership(self, left: ast.expr, right: ast.expr, depth: int) -> Part:
        is_tuple = isinstance(left, ast.Tuple)
        items = self.each(_row(left), depth)
        match right:
            case ast.Constant(bytes(number)) if self.has_stand_ins:
                rows = self.tables[int(number)]
                if is_tuple and len(items) == 1:
                    raise ValueError(_UNLIKE)
            case ast.List(listed) | ast.Tuple(listed):
                if any(isinstance(row, ast.Tuple) != is_tuple for row in listed):
                    raise ValueError(_UNLIKE)
                parts = self.parts
                cells = [[tree for tree, _ in self.each(_row(row), depth)] for row in listed]
                if not all(isinstance(cell, int) for row in cells for cell in row):
                    raise ValueError("the list after `in` holds integers or tuples of integers")
                rows, self.parts = _table(cells), parts  # type: ignore[arg-type]
            case _:
                raise ValueError("`in` needs a list, as in a in [1, 2] or (a, b) in [(1, 2)]")
        if rows and (width := len(next(iter(rows)))) != len(items):
            raise ValueError(f"the table's rows have {width} values, for {len(items)} before `in`")
        return Node("in", tuple(tree for tree, _ in items), rows), (0, 1)


def _syntax_cause(text: str, message: str) -> str:
    """Python reports two limits of its own as errors of syntax. Ours are lower."""
    if "too many nested" in message:
        return _TOO_DEEP
    if "integer string conversion" in message:
        return _TOO_LARGE
    hint = " (equality is ==)" if re.search(r"(?<![=!<>])=(?!=)", text) else ""
    return f"it is not a Python expression: {message}{hint}"


def _arguments(name: str, args: list[ast.expr]) -> list[ast.expr]:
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


def _table(rows: list[list[int]]) -> Rows:
    _check_length(len(rows))
    if len(set(map(len, rows))) > 1:
        raise ValueError("the table's rows differ in length")
    if rows and rows[0]:
        _checked(0, (min(map(min, rows)), max(map(max, rows))))
    return frozenset(map(tuple, rows))


def _check_length(rows: int) -> None:
    if rows > MAX_ROWS:
        raise ValueError(f"the table has {rows:,} rows, and the limit is {MAX_ROWS:,}")


def _node(op: str, args: Sequence[Part]) -> Part:
    tree = Node(op, tuple([tree for tree, _ in args]))
    return _checked(tree, bounds(op, [limits for _, limits in args]))


def _negative(part: Part) -> Part:
    tree = part[0]
    return (-tree, (-tree, -tree)) if isinstance(tree, int) else _node("neg", [part])


def _checked(tree: Tree, limits: Bounds) -> Part:
    if max(-limits[0], limits[1]) > MAX_VALUE:
        raise ValueError(_TOO_LARGE)
    return tree, limits


def _operator(op: ast.AST) -> str:
    if type(op) not in _OPERATORS:
        raise _refusal(op)
    return _OPERATORS[type(op)]


def _refusal(syntax: ast.AST) -> ValueError:
    return ValueError(f"the notation does not have {_REFUSED.get(type(syntax), 'such a form')}")
