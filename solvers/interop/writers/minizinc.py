"""Writes any problem as a MiniZinc model with the same solutions."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from solvers.interop.writers.names import allowed_names
from solvers.passes.decomposition import decomposed
from solvers.passes.portable import is_condition, portable, portable_objective
from solvers.problems.building import all_of, any_of, call, product, relation
from solvers.problems.checking import Checker
from solvers.problems.constraints.base import Trees
from solvers.problems.expression import COMPARISONS, Node, Tree, unpacked
from solvers.problems.model import Model
from solvers.problems.problem import Problem

# For each of our functions that MiniZinc also has, this is the call in MiniZinc. {0} is the first
# argument, and {all} is a list of all the arguments. MiniZinc's arrays start at 1, so `from0`
# renumbers those whose indexes matter.
CALLS = {
    "all_different": "all_different({all})",
    "all_different_except": "alldifferent_except({0}, array2set({1}))",
    "all_equal": "all_equal({0})",
    "n_values": "n_values({0})",
    "cardinality": "global_cardinality({0}, {1}, {2})",
    "lex_less": "lex_less({0}, {1})",
    "lex_less_equal": "lex_lesseq({0}, {1})",
    "inverse": "inverse(from0({0}), from0({1}))",
    "circuit": "circuit(from0({0}))",
    "subcircuit": "subcircuit(from0({0}))",
    "no_overlap": "disjunctive({0}, {1})",
    "no_overlap_2d": "diffn({0}, {1}, {2}, {3})",
    "cumulative": "cumulative({0}, {1}, {2}, {3})",
    "bin_packing": "bin_packing_load(from0({2}), {0}, {1})",
    "abs": "abs({0})",
    "min": "min({all})",
    "max": "max({all})",
}
GLOBALS = frozenset({*CALLS, "regular", "matrix_element"} - {"all_different", "abs", "min", "max"})
# The functions that need no `include`.
BUILT_IN = {"abs", "min", "max", "sum", "forall", "exists", "bool2int", "array2set", "from0"}
# The file to include for a function, where that does not have the function's name.
FILES = {"count": "count_fn", "n_values": "nvalue"}
# These are functions that we define in MiniZinc. A model gets the definitions of those that it
# uses.
FUNCTIONS = {
    "from0": """function array[int] of var int: from0(array[int] of var int: xs) =
  array1d(0..length(xs) - 1, xs);""",
    "n_values": """function var int: n_values(array[int] of var int: xs) :: promise_total =
  let { var 0..length(xs): n; constraint nvalue(n, xs) } in n;""",
}
# These operators are spelled differently in MiniZinc. The others are the same.
SIGNS = {"==": "=", "//": "div", "%": "mod", "and": "/\\", "or": "\\/"}
# These are MiniZinc's keywords, and the names that its standard library declares.
RESERVED = re.compile(
    "ann|annotation|any|array|bool|case|constraint|default|diff|div|else(if)?|endif|enum|false"
    "|float|function|if|in|include|infinity|int|intersect|let|list|m(ax|in)imize|mod|not|of|op|opt"
    "|output|par|predicate|record|satisfy|set|show|show_cond|solve|string|su(b|per)set|symdiff|test"
    "|then|true|tuple|type|union|var|variant_record|where|xor|absent|bounds|complete|debug_mode"
    "|domain|dom_w_deg|impact|input_order|largest|max_regret|most_constrained|occurrence|smallest"
    "|(anti_)?first_fail|(in|out)domain.*|(mzn|ctx|promise|output|restart|is|no|X_INTRODUCED)_.*"
    "|.*_(propagation|annotation|expression|constraint|introduced)|add_to_output|array_check_form"
    "|cache_result|maybe_partial"
)

# A longer chain of `+`, `and` or `or` is written as one call, or MiniZinc's stack would overflow.
LONG_CHAIN = 100

OR, AND, COMPARISON, SUM, PRODUCT, ATOM = range(6)  # how tightly each form binds


def takes(constraint: Node) -> bool:
    """Whether MiniZinc can take this global constraint. In some places it wants constants."""
    args = list(map(unpacked, constraint.args))
    if constraint.op in ("cardinality", "bin_packing"):
        if not all(isinstance(item, int) for item in args[1]):
            return False
        if constraint.op == "bin_packing":
            return all(size >= 0 for size in args[1])
        return len(set(args[1])) == len(args[1])
    if constraint.op == "regular":
        # MiniZinc's table of transitions has a column for every value from the least to the
        # greatest, so the values must not span too wide a range.
        values = [value for _, value, _ in args[1]] or [0]
        return bool(max(values) - min(values) < 1000)
    return constraint.op in GLOBALS


def to_minizinc(problem: Problem) -> str:
    """The text of the model. Variables keep their names, where MiniZinc allows those."""
    given = problem.as_model()
    model = decomposed(given, takes).model
    projection = set(given.variables).difference(given.helpers)
    return ModelWriter(model, allowed_names(model, RESERVED)).document(projection)


class ModelWriter:
    """Writes a model whose globals `takes` accepts, with these names for its variables."""

    def __init__(self, model: Model, names: dict[str, str]) -> None:
        self.model = model
        self.names = names
        self.bounds = Checker(model.variables).bounds

    def document(self, projection: set[str]) -> str:
        """The whole text. Solutions are printed and counted on the variables in `projection`."""
        model = self.model
        lines = []
        for name, domain in model.variables.items():
            if len(projection) == len(model.variables):
                annotation = ""
            elif name in projection:
                annotation = " :: add_to_output"
            else:
                annotation = " :: var_is_introduced"
            lines.append(f"var {_set(domain)}: {self.names[name]}{annotation};")
        lines += ["", *(f"constraint {self.constraint(tree)};" for tree in portable(model)), ""]
        goal = "satisfy"
        if model.objective:
            goal = f"{model.objective.sense} {self.number(portable_objective(model))}"
        body = "\n".join([*lines, f"solve {goal};\n"])
        # Only the globals in use are included, as compiling them all can take longer than a search.
        called = sorted(set(re.findall(r"(\w+)\(", body)))
        head = [f'include "{FILES.get(n, n)}.mzn";' for n in called if n not in BUILT_IN]
        head += [FUNCTIONS[name] for name in called if name in FUNCTIONS]
        if not head:
            return body
        return "\n".join([*head, "", body])

    def constraint(self, node: Node) -> str:
        """Write a top-level constraint. Some have a better form here than inside an expression."""
        match node.op, list(map(unpacked, node.args)):
            case "in", [_, _, *_]:
                return f"table({self.listed(node.args)}, {_matrix(sorted(node.rows))})"
            case "regular", [xs, moves, start, finals]:
                return self.regular(xs, moves, start, finals)
            case "no_overlap_2d", [*_, widths, heights]:
                if min(self.bounds(size)[0] for size in widths + heights) < 1:
                    return self.text(node).replace("diffn", "diffn_nonstrict", 1)
            case "cumulative", [starts, lengths, demands, capacity]:
                return self.cumulative(starts, lengths, demands, capacity)
        return self.text(node)

    def cumulative(self, starts: Trees, lengths: Trees, demands: Trees, capacity: Tree) -> str:
        """Write `cumulative` so that all of MiniZinc's solvers give it the same meaning.

        The solvers disagree on a task of length 0 that demands more than the capacity, so its
        demand is made 0. They also disagree on a capacity below 0, so that is ruled out.
        """
        least = self.bounds(capacity)[0]
        safe_demands = []
        for length, demand in zip(lengths, demands, strict=True):
            if self.bounds(length)[0] < 1 and self.bounds(demand)[1] > least:
                demand = product(demand, relation(length, ">", 0))
            safe_demands.append(demand)
        text = self.text(call("cumulative", starts, lengths, safe_demands, capacity))
        if least < 0:
            text += f" /\\ {self.number(capacity, SUM)} >= 0"
        return text

    def regular(self, xs: Trees, moves: Any, start: int, finals: Sequence[int]) -> str:
        """Write `regular` with states and values numbered from 1, and with 0 for failure."""
        states = sorted({start, *(state for move in moves for state in move[::2])})
        number = {state: place for place, state in enumerate(states, 1)}
        values = [value for _, value, _ in moves]
        least, most = min(values), max(values)
        targets = {(state, value): number[target] for state, value, target in moves}
        rows = [[targets.get((s, v), 0) for v in range(least, most + 1)] for s in states]
        word = self.listed(xs if least == 1 else [Node("sum", (x, 1 - least)) for x in xs])
        ends = f"{number[start]}, {_set(sorted({number[s] for s in finals if s in number}))}"
        return f"regular({word}, {len(states)}, {most - least + 1}, {_matrix(rows)}, {ends})"

    def listed(self, items: Iterable[Tree]) -> str:
        return f"[{', '.join(map(self.number, items))}]"

    def number(self, tree: Tree, tightness: int = OR) -> str:
        """Write a tree as an integer. A condition is converted with `bool2int`."""
        if isinstance(tree, Node) and is_condition(tree):
            return f"bool2int({self.text(tree)})"
        return self.text(tree, tightness)

    def text(self, tree: Tree, tightness: int = OR) -> str:
        """A tree, in brackets if it binds less tightly than its position needs."""
        if isinstance(tree, str):
            return self.names[tree]
        words, binds = self.written(tree) if isinstance(tree, Node) else (str(tree), ATOM)
        if words.startswith("-"):
            binds = min(binds, SUM)
        return words if binds >= tightness else f"({words})"

    def term(self, tree: Tree) -> str:
        """A term of a sum after the first, with its sign."""
        if isinstance(tree, Node) and tree.op == "neg":
            return f" - {self.number(tree.args[0], PRODUCT)}"
        if isinstance(tree, int) and tree < 0:
            return f" - {-tree}"
        return f" + {self.number(tree, PRODUCT)}"

    def written(self, node: Node) -> tuple[str, int]:
        """The text of a node, and how tightly it binds."""
        op, args = node.op, node.args
        number = self.number
        sign = SIGNS.get(op, op)
        match op, args:
            case _, [left, right] if op in COMPARISONS:
                return f"{number(left, SUM)} {sign} {number(right, SUM)}", COMPARISON
            case "*" | "//" | "%", [left, right]:
                return f"{number(left, PRODUCT)} {sign} {number(right, ATOM)}", PRODUCT
            case "sum", [first, *rest] if len(rest) < LONG_CHAIN:
                return number(first, SUM) + "".join(map(self.term, rest)), SUM
            case "sum", _:
                return f"sum({self.listed(args)})", ATOM
            case "neg", [inner]:
                return f"-{number(inner, ATOM)}", SUM
            case "not", [inner]:
                return f"not ({self.text(inner)})", COMPARISON
            case "and" | "or", _:
                parts = [self.text(arg, COMPARISON) for arg in args]
                function, binds = ("forall", AND) if op == "and" else ("exists", OR)
                if len(parts) > LONG_CHAIN:
                    return f"{function}([{', '.join(parts)}])", ATOM
                return f" {sign} ".join(parts), binds
            case "if", [test, then, otherwise]:
                ways = f"then {number(then)} else {number(otherwise)}"
                return f"if {self.text(test)} {ways} endif", PRODUCT
            case "in", [item]:
                values = _set([value for (value,) in sorted(node.rows)])
                return f"{number(item, SUM)} in {values}", COMPARISON
            # Few solvers take a table inside another constraint, so it is written as an `or` of its
            # rows.
            case "in", _:
                rows = (map(relation, args, ["=="] * len(args), row) for row in sorted(node.rows))
                either = any_of(map(all_of, rows))
                if isinstance(either, Node):
                    return self.written(either)
                return _truth(either), ATOM
            case "count", [value, *items]:
                return f"count({self.listed(items)}, {number(value)})", ATOM
            case "element", [index, *items]:
                return f"{self.listed(items)}[{number(index, SUM)} + 1]", ATOM
            case "matrix_element", [rows, row, column]:
                cells = _matrix([map(number, items) for items in unpacked(rows)])
                return f"{cells}[{number(row, SUM)} + 1, {number(column, SUM)} + 1]", ATOM
            case "list", _:
                return self.listed(args), ATOM
        texts = list(map(number, args))
        return CALLS[op].format(*texts, all=f"[{', '.join(texts)}]"), ATOM


def _truth(value: Tree) -> str:
    return "true" if value else "false"


def _set(values: Sequence[int]) -> str:
    if values and values[-1] - values[0] + 1 == len(values):
        return f"{values[0]}..{values[-1]}"
    return f"{{{', '.join(map(str, values))}}}"


def _matrix(rows: Iterable[Iterable[Any]]) -> str:
    return f"[| {' | '.join(', '.join(map(str, row)) for row in rows)} |]"
