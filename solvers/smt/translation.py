"""A `Model` as SMT-LIB text. Its variables are the integers v0, v1... in declared order."""

from solvers.passes.portable import portable
from solvers.problems.expression import CONDITIONS, Node, Tree
from solvers.problems.model import Model

WORDS = {"==": "=", "!=": "distinct", "all_different": "distinct", "neg": "-", "sum": "+"}
WORDS |= {"//": "div", "%": "mod"}
FEW_VALUES = 32  # so few are also listed: Z3 then branches on values, and not only on bounds


def numeral(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def declarations(model: Model) -> str:
    names = {name: f"v{place}" for place, name in enumerate(model.variables)}

    def number(tree: Tree) -> str:
        if not isinstance(tree, Node):
            return numeral(tree) if isinstance(tree, int) else names[tree]
        if tree.op in CONDITIONS or tree.op in ("and", "or"):
            return f"(ite {condition(tree)} 1 0)"
        if tree.op == "if":
            return f"(ite {condition(tree.args[0])} {' '.join(map(number, tree.args[1:]))})"
        first, *rest = args = [number(arg) for arg in tree.args]
        match tree.op:
            case "abs":
                return f"(let ((a {first})) (ite (< a 0) (- a) a))"
            case "count":
                return f"(+ 0 {' '.join(f'(ite (= {item} {first}) 1 0)' for item in rest)})"
            case "element":
                tests = "".join(f"(ite (= i {i}) {item} " for i, item in enumerate(rest[:-1]))
                return f"(let ((i {first})) {tests}{rest[-1]}{')' * len(rest)}"
            case "min" | "max":
                better = f"(ite ({'<' if tree.op == 'min' else '>'} a b) a b)"
                ends = "".join(f") (b {arg})) {better})" for arg in rest)
                return "(let ((a " * len(rest) + first + ends
        return f"({WORDS.get(tree.op, tree.op)} {' '.join(args)})"

    def condition(node: Tree) -> str:
        assert isinstance(node, Node)
        args = list(map(condition if node.op in ("and", "or", "not") else number, node.args))
        if node.op != "in":
            return f"({WORDS.get(node.op, node.op)} {' '.join(args)})"
        items = " ".join(f"(t{i} {arg})" for i, arg in enumerate(args))
        rows = (" ".join(f"(= t{i} {numeral(v)})" for i, v in enumerate(row)) for row in node.rows)
        return f"(let ({items}) (or {' '.join(f'(and {row})' for row in rows)}))"

    lines = []
    for name, values in zip(names.values(), model.variables.values(), strict=True):
        low, high = numeral(values[0]), numeral(values[-1])
        lines.append(f"(declare-const {name} Int)(assert (<= {low} {name} {high}))")
        if not isinstance(values, range) or 2 < len(values) <= FEW_VALUES:
            lines.append(f"(assert (or {' '.join(f'(= {name} {numeral(v)})' for v in values)}))")
    lines += [f"(assert {condition(node)})" for node in portable(model)]
    return "".join(lines)
