"""An XCSP3 document that is being written: its variables, its expressions and its lines."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from solvers.interop.writers.names import allowed_names
from solvers.problems.building import all_of, any_of, relation
from solvers.problems.checking import Checker
from solvers.problems.constraints.counting import differences
from solvers.problems.declarations import Domain
from solvers.problems.expression import Node, Rows, Tree
from solvers.problems.model import Model
from solvers.problems.printing import ordered

# This limits an expression's characters. Its text can grow quickly, since a portable division
# repeats its operands.
MAX_EXPRESSION = 16 << 20

RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
OPERATORS = RELATIONS | {"sum": "add", "*": "mul", "//": "div", "%": "mod"}
OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
OPPOSITES |= {"and": "or", "or": "and", "in": "notin"}
# XCSP3 has these only as constraints, so they cannot stand inside an expression.
NO_OPERATOR = ("count", "element", "matrix_element", "n_values")
DERIVED = re.compile(r"derived\d+")  # the names of the variables that writing adds
RESERVED = re.compile(
    "neg|abs|add|sub|mul|f?div|f?mod|sqrt?|pow|min|max|dist|[lg][te]|ne|eq|set|in|notin|not|and|or"
    "|xor|iff?|imp|card|union|inter|s?diff|hull|djoint|su[bp]se[tq]|convex|nroot|exp|ln|log"
    f"|a?(sin|cos|tan)h?|others|PI|E|{DERIVED.pattern}"
)


class Xcsp3Document:
    """Collects the variables and constraints of one instance.

    Most of XCSP3's constraints take only variables, and solvers want no variable twice in one
    constraint. So any other argument gets a *derived* variable, whose value is determined by the
    model's own variables.
    """

    def __init__(self, model: Model) -> None:
        self.ids = allowed_names(model, RESERVED)  # each variable's name in the document
        self.domains = dict(model.variables)
        self.checker = Checker(self.domains)
        self.bounds = self.checker.bounds
        self.derived: dict[Tree, str] = {}
        self.used: set[str] = set()  # the variables that some constraint names
        # Each entry is either a complete constraint and an empty list, or a template and the lists
        # of variables to which it applies.
        self.lines: list[tuple[str, list[str]]] = []
        # This maps each template to its entry's lists in `lines`, so that more can be added there.
        self.groups: dict[str, list[str]] = {}
        self.table = cache(_table)

    def state(self, tree: Tree) -> None:
        """Add a constraint. `ConstraintWriter` defines this."""
        raise NotImplementedError

    def add(self, tag: str, text: str = "", **parts: str) -> None:
        self.lines.append((xml(tag, text, **parts), []))

    def share(self, template: str, scope: Sequence[Tree]) -> None:
        """Apply a template to a list, which replaces its `%...`. Each template is written once."""
        if template not in self.groups:
            self.lines.append((template, self.groups.setdefault(template, [])))
        self.groups[template].append(self.listed(scope))

    def new_variable(self, domain: Domain, equal_to: Tree | None = None) -> str:
        number = len(self.domains)
        name = f"#{number}"  # no variable of a model can have such a name
        self.ids[name] = f"derived{number}"
        self.domains[name] = _compact(domain)
        self.checker.ends[name] = domain[0], domain[-1]
        if equal_to is not None and list(domain[:2]) != [equal_to]:
            self.state(Node("==", (equal_to, name)))
        return name

    def domain(self, tree: Tree) -> Domain:
        """The values that a tree can have. For an expression, this may include some others."""
        if isinstance(tree, str):
            return self.domains[tree]
        if isinstance(tree, Node) and tree.op == "sum" and len(tree.args) == 1:
            return self.domain(tree.args[0])
        if isinstance(tree, Node) and tree.op == "element" and are_constant(tree.args[1:]):
            return _compact(sorted({self.bounds(item)[0] for item in tree.args[1:]}))
        low, high = self.bounds(tree)
        return range(low, high + 1)

    def variable(self, tree: Tree) -> str:
        """The tree itself if it is a variable, and else a derived variable that equals it."""
        if isinstance(tree, str):
            return tree
        if tree not in self.derived:
            self.derived[tree] = self.new_variable(self.domain(tree), tree)
        return self.derived[tree]

    def variables(self, trees: Iterable[Tree], apart_from: Iterable[Tree] = ()) -> list[Tree]:
        """A variable for each tree. None of them stands twice, or is among `apart_from`."""
        taken = set(apart_from)
        names: list[Tree] = []
        for name in map(self.variable, trees):
            while name in taken:
                name = self.variable(Node("sum", (name,)))  # a sum of one term makes a copy
            names.append(name)
            taken.add(name)
        return names

    def numbers(self, trees: Sequence[Tree], apart_from: Iterable[Tree] = ()) -> list[Tree]:
        """The trees as all integers or all variables, since XCSP3 lets no list mix the two."""
        return list(trees) if are_constant(trees) else self.variables(trees, apart_from)

    def atom(self, tree: Tree, apart_from: Iterable[Tree] = ()) -> Tree:
        """The tree itself if it is an integer, and otherwise a variable that equals it."""
        return self.numbers([tree], apart_from)[0]

    def over(self, values: Domain, trees: Iterable[Tree]) -> list[Tree]:
        """Variables with exactly this domain, for trees that must have one of its values."""
        values = _compact(values)
        return self.variables(
            [x if self.domain(x) == values else self.new_variable(values, x) for x in trees]
        )

    def listed(self, trees: Iterable[Tree]) -> str:
        return " ".join(map(self.expression, trees))

    def tuples(self, rows: Iterable[Iterable[Tree]]) -> str:
        return "".join(f"({','.join(map(self.expression, row))})" for row in rows)

    def expression(self, tree: Tree) -> str:
        """A tree in XCSP3's functional notation."""
        tree = _spelled_out(tree)
        match tree:
            case int():
                return str(tree)
            case str():
                self.used.add(tree)
                return self.ids[tree]
            case Node(op) if op in NO_OPERATOR:
                return self.expression(self.variable(tree))
            # XCSP3's parser misreads eq(not(a),b), so `not` is never written.
            case Node("not", (condition,)):
                return self.expression(_opposite(condition))
            case Node("in" | "notin" as op, (item,), rows):
                # ACE needs a set to have two or more values, all of which the item can take.
                domain = self.domain(item)
                values = [value for (value,) in sorted(rows) if value in domain]
                if len(values) < 2:
                    only = values[0] if values else min(rows)[0]
                    return self.expression(relation(item, "==" if op == "in" else "!=", only))
                text = f"{op}({self.expression(item)},set({','.join(map(str, values))}))"
            case Node(op, args):
                texts = list(map(self.expression, args))
                if op in ("and", "or", "min", "max"):
                    texts = list(dict.fromkeys(texts))
                if len(texts) == 1 and op not in ("neg", "abs"):
                    text = texts[0]
                else:
                    text = f"{OPERATORS.get(op, op)}({','.join(texts)})"
        if len(text) > MAX_EXPRESSION:
            limit = f"{MAX_EXPRESSION >> 20} MB"
            raise ValueError(f"as XCSP3, a constraint is past the limit of {limit}")
        return text

    def text(self, objective: str) -> str:
        """The finished document. `objective` is its objective's element, or is empty."""
        variables, constraints = [], []
        for name, domain in self.domains.items():
            variables.append(f'<var id="{self.ids[name]}"> {_values(domain)} </var>')
            # Solvers ignore a variable that is in no constraint, even when they count solutions. So
            # such a variable gets a constraint that always holds.
            if name not in self.used:
                self.add("intension", f"ge({self.ids[name]},{domain[0]})")
        for text, scopes in self.lines:
            if len(scopes) > 1:
                inside = [text, *(xml("args", scope) for scope in scopes)]
                constraints += ["<group>", *(f"  {line}" for line in inside), "</group>"]
            elif scopes:
                constraints.append(text.replace("%...", scopes[0]))
            else:
                constraints.append(text)
        sections = {"variables": variables, "constraints": constraints}
        kind = "CSP"
        if objective:
            kind = "COP"
            sections["objectives"] = [objective]
        lines = [f'<instance format="XCSP3" type="{kind}">']
        for tag, contents in sections.items():
            lines += [f"  <{tag}>", *(f"    {line}" for line in contents), f"  </{tag}>"]
        return "\n".join([*lines, "</instance>\n"])


def are_constant(trees: Iterable[Tree]) -> bool:
    return all(isinstance(tree, int) for tree in trees)


def xml(tag: str, text: str = "", **parts: str) -> str:
    """An element with this text, and a child for each keyword. `except_` stands for `except`."""
    inside = [xml(name.rstrip("_"), part) for name, part in parts.items()]
    if text:
        inside.insert(0, text)
    return f"<{tag}> {' '.join(inside)} </{tag.split()[0]}>"


def _spelled_out(tree: Tree) -> Tree:
    """A condition as comparisons, if XCSP3's expressions have no operator for it."""
    match tree:
        case Node("all_different", items):
            return all_of(differences(items))
        case Node("in", items, rows) if len(items) > 1:
            equal = ["=="] * len(items)
            return any_of(all_of(map(relation, items, equal, row)) for row in sorted(rows))
    return tree


def _opposite(condition: Tree) -> Tree:
    """The negation of a condition, written without `not`."""
    condition = _spelled_out(condition)
    match condition:
        case Node("not", (inner,)):
            return inner
        case Node("and" | "or" as op, args):
            return Node(OPPOSITES[op], tuple(map(_opposite, args)))
        case Node(op, args, rows):
            return Node(OPPOSITES[op], args, rows)
    return relation(condition, "==", 0)


def _table(rows: Rows, tag: str) -> str:
    if len(next(iter(rows))) == 1:
        text = _values([value for (value,) in sorted(rows)])
    else:
        text = "".join([str(tuple(row)) for row in ordered(rows)]).replace(" ", "")
    return xml("extension", "", list="%...", **{tag: text.replace("None", "*")})


def _compact(values: Domain) -> Domain:
    """Ascending values as a range if they have no gap, so that equal domains compare equal."""
    if values[-1] - values[0] < len(values):
        return range(values[0], values[-1] + 1)
    return tuple(values)


def _values(domain: Domain) -> str:
    if isinstance(domain, range) and len(domain) > 2:
        return f"{domain[0]}..{domain[-1]}"
    return " ".join(map(str, domain))
