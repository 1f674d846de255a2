"""Any problem as an XCSP3 instance with the same variables and the same solutions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from solvers.problems.declarations import Domain
from solvers.problems.expression import Node, Tree
from solvers.problems.model import Model
from solvers.problems.problem import Problem
from solvers.rewriting.portable import portable

MAX_EXPRESSION = 16 << 20  # characters; a division writes its operands more than once

RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
OPERATORS = RELATIONS | {"sum": "add", "*": "mul", "//": "div", "%": "mod"}  # others keep theirs
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
KEYWORDS = re.compile(
    "neg|abs|add|sub|mul|f?div|f?mod|sqrt?|pow|min|max|dist|[lg][te]|ne|eq|set|in|notin|not|and|or"
    "|xor|iff?|imp|card|union|inter|s?diff|hull|djoint|su[bp]se[tq]|convex|nroot|exp|ln|log"
    "|a?(sin|cos|tan)h?|others|PI|E"
)


def identifiers(model: Model) -> dict[str, str]:
    """Each variable's name in XCSP3: its own, unless the format forbids that."""
    names = {}
    for place, name in enumerate(model.variables):
        theirs = name
        if KEYWORDS.fullmatch(name) or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            theirs = f"v{place}_{re.sub('[^A-Za-z0-9]', '', name)}"
            while theirs in model.variables:
                theirs += "_"
        names[name] = theirs
    return names


def to_xcsp3(problem: Problem) -> str:
    """The whole document. ValueError if an expression would be too long."""
    model = problem.as_model()
    writer = InstanceWriter(model)
    constraints = [text for tree in portable(model) for text in writer.constraint(tree)]
    variables = []
    for name, domain in model.variables.items():
        variables.append(f'<var id="{writer.ids[name]}"> {_values(domain)} </var>')
        if name not in writer.used:  # solvers leave such a variable out, of their counts too
            constraints.append(_element("intension", f"ge({writer.ids[name]},{domain[0]})"))
    lines = ['<instance format="XCSP3" type="CSP">']
    for tag, contents in (("variables", variables), ("constraints", constraints)):
        lines += [f"  <{tag}>", *(f"    {line}" for line in contents), f"  </{tag}>"]
    return "\n".join([*lines, "</instance>\n"])


class InstanceWriter:
    """Writes a global constraint where one fits, since solvers propagate those best."""

    def __init__(self, model: Model) -> None:
        self.ids = identifiers(model)
        self.used: set[str] = set()

    def constraint(self, tree: Node) -> Iterator[str]:
        match tree:
            case Node("all_different", items) if _distinct(items, (str, Node)):
                yield _element("allDifferent", self.listed(items))
            case Node("all_different", items):
                for a, b in combinations(items, 2):
                    if not (isinstance(a, int) and isinstance(b, int)):  # those differ
                        yield self.intension(Node("!=", (a, b)))
            case Node("in", items) if _distinct(items, str):
                yield self.extension(tree, "supports")
            case Node("not", (Node("in", items) as table,)) if _distinct(items, str):
                yield self.extension(table, "conflicts")
            case Node(op, (left, right)) if op in RELATIONS:
                yield (
                    self.function(left, op, right)
                    or self.function(right, MIRRORED[op], left)
                    or self.linear(left, op, right)
                    or self.intension(tree)
                )
            case _:
                yield self.intension(tree)

    def intension(self, tree: Tree) -> str:
        return _element("intension", self.expression(tree))

    def extension(self, table: Node, tag: str) -> str:
        if len(table.args) == 1:
            rows = _values([value for (value,) in sorted(table.rows)])
        else:
            rows = "".join(f"({','.join(map(str, row))})" for row in sorted(table.rows))
        return _compound("extension", list=self.listed(table.args), **{tag: rows})

    def function(self, left: Tree, op: str, right: Tree) -> str | None:
        """A count, element, minimum or maximum, compared with a variable or a number."""
        if not isinstance(left, Node) or isinstance(right, Node) or right in left.args:
            return None
        first, *rest = left.args
        parts: dict[str, Sequence[Tree]]
        if left.op in ("min", "max") and _distinct(left.args, str):
            tag, parts = f"{left.op}imum", {"list": left.args}
        elif left.op == "count" and isinstance(first, int) and _distinct(rest, str):
            tag, parts = "count", {"list": rest, "values": [first]}
        elif left.op == "element" and op == "==" and _distinct(left.args, str):
            index, value = self.expression(first), self.expression(right)
            return _compound("element", list=self.listed(rest), index=index, value=value)
        else:
            return None
        condition = f"({RELATIONS[op]},{self.expression(right)})"
        return _compound(tag, **{k: self.listed(v) for k, v in parts.items()}, condition=condition)

    def linear(self, left: Tree, op: str, right: Tree) -> str | None:
        weights: Counter[Tree] = Counter()  # the constant is the weight of 1
        _add_terms(weights, left, 1)
        _add_terms(weights, right, -1)
        constant = -weights.pop(1, 0)
        terms = {term: weight for term, weight in weights.items() if weight}
        if len(terms) < 3 or (len(terms) == 3 and not _distinct(list(terms), str)):
            return None
        coeffs = " ".join(map(str, terms.values()))
        condition = f"({RELATIONS[op]},{constant})"
        return _compound("sum", list=self.listed(terms), coeffs=coeffs, condition=condition)

    def listed(self, trees: Iterable[Tree]) -> str:
        return " ".join(map(self.expression, trees))

    def expression(self, tree: Tree) -> str:
        if isinstance(tree, int):
            return str(tree)
        if isinstance(tree, str):
            self.used.add(tree)
            return self.ids[tree]
        args = [self.expression(arg) for arg in tree.args]
        match tree.op:
            case "all_different":
                text = _call("and", [f"ne({a},{b})" for a, b in combinations(args, 2)])
            case "count":
                text = _call("add", [f"eq({item},{args[0]})" for item in args[1:]])
            case "element":
                chosen = [f"mul(eq({args[0]},{n}),{item})" for n, item in enumerate(args[1:])]
                text = _call("add", chosen)
            case "in" if len(args) == 1:
                text = f"in({args[0]},set({','.join(str(row[0]) for row in sorted(tree.rows))}))"
            case "in":
                rows = [map("eq({},{})".format, args, row) for row in sorted(tree.rows)]
                text = _call("or", [_call("and", list(row)) for row in rows])
            case op:
                text = f"{OPERATORS.get(op, op)}({','.join(args)})"
        if len(text) > MAX_EXPRESSION:
            raise ValueError(
                f"as XCSP3, a constraint is past the limit of {MAX_EXPRESSION >> 20} MB"
            )
        return text


def _add_terms(weights: Counter[Tree], tree: Tree, weight: int) -> None:
    match tree:
        case int():
            weights[1] += weight * tree
        case Node("sum", terms):
            for term in terms:
                _add_terms(weights, term, weight)
        case Node("neg", (term,)):
            _add_terms(weights, term, -weight)
        case Node("*", (int(factor), term) | (term, int(factor))):
            _add_terms(weights, term, weight * factor)
        case _:
            weights[tree] += weight


def _distinct(items: Sequence[Tree], kind: type | tuple[type, ...]) -> bool:
    return all(isinstance(item, kind) for item in items) and len(set(items)) == len(items)


def _call(name: str, args: Sequence[str]) -> str:
    return args[0] if len(args) == 1 else f"{name}({','.join(args)})"


def _values(domain: Domain) -> str:
    if isinstance(domain, range) and len(domain) > 2:
        return f"{domain[0]}..{domain[-1]}"
    return " ".join(map(str, domain))


def _element(tag: str, text: str) -> str:
    return f"<{tag}> {text} </{tag}>"


def _compound(tag: str, **parts: str) -> str:
    return _element(tag, " ".join(_element(name, text) for name, text in parts.items()))
