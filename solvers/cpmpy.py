import importlib
import operator
import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, ClassVar, NamedTuple

from solvers import Answer, Library, Model, Modeller, Option
from solvers.contract import BadOption, SolverFault
from solvers.problems.expression import COMPARISONS, Node, Tree
from solvers.rewriting.portable import portable

OPERATORS: Mapping[str, Callable[..., Any]] = {
    **COMPARISONS,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "neg": operator.neg,
    "not": operator.invert,
}
ALL = sys.maxsize
# How many of an operation's first arguments must be variables, for some back end or other.
PLAIN_ARGUMENTS = {"if": 1, "element": 1, "//": 1, "%": 1, "in": ALL, "all_different": ALL}
PARAMETERS: Mapping[str, Mapping[str, Any]] = {
    "ortools": {"num_workers": 1, "catch_sigint_signal": False},  # or it takes every core
    "highs": {"threads": 1, "presolve": "off"},  # see mip.py for why
}


class Posted(NamedTuple):
    variables: list[Any]
    constraints: list[Any]
    solver: Any


class Cpmpy(Modeller):
    """Any solver that CPMpy drives, such as Choco, Pumpkin or PySAT."""

    engine = "ortools"
    library = Library("cpmpy", extra="cpmpy")
    options: ClassVar[Mapping[str, Option]] = {
        "backend": Option("ortools", "CPMpy's name for it: choco, pumpkin, pysat, z3, highs..."),
    }
    boards = "any"
    forms = ("model",)
    deterministic = False  # CPMpy keeps variables in sets, whose order follows their names

    def __init__(self, backend: str = "ortools") -> None:
        import cpmpy

        self.cp, self.backend = cpmpy, backend
        known, name = dict(cpmpy.SolverLookup.base_solvers()), backend.partition(":")[0]
        if name not in known:
            raise BadOption(f"CPMpy has no back end {name!r}. Known: {', '.join(sorted(known))}.")
        try:
            cpmpy.SolverLookup.get(backend)
            if name == "pysat":  # CPMpy takes its encoder of sums only if an outdated one is there
                known[name]._pb = importlib.import_module("pysat.pb")
        except Exception as error:  # it says what to install
            raise SolverFault(f"CPMpy's back end {backend} cannot be used: {error}") from None
        self.engine = name
        self.parameters = PARAMETERS.get(name, {})
        self.found = {"back end": f"{backend} {known[name].version()}"}

    def build(self, problem: Model) -> Posted:
        cp, variables, constraints = self.cp, {}, []
        for number, (name, domain) in enumerate(problem.variables.items()):
            variables[name] = variable = cp.intvar(domain[0], domain[-1], name=f"x{number}")
            if not isinstance(domain, range):
                constraints.append(cp.InDomain(variable, list(domain)))

        @cache
        def state(tree: Tree) -> Any:
            if not isinstance(tree, Node):
                return variables[tree] if isinstance(tree, str) else tree
            plain = PLAIN_ARGUMENTS.get(tree.op, 0)
            rest = item if tree.op in ("if", "element") else state
            args = [*map(variable_for, tree.args[:plain]), *map(rest, tree.args[plain:])]
            return self.expression(tree, args)

        def item(tree: Tree) -> Any:
            """CPMpy may simplify an expression to a truth value, and then fail on it in a list."""
            return tree if isinstance(tree, int) else variable_for(tree)

        @cache
        def variable_for(tree: Tree) -> Any:
            if isinstance(tree, str):
                return variables[tree]
            if isinstance(tree, int):
                return cp.intvar(tree, tree)
            helper = cp.intvar(*state(tree).get_bounds())
            constraints.append(helper == state(tree))
            return helper

        stated = [state(tree) for tree in portable(problem)]
        return self.post(list(variables.values()), constraints + stated)

    def expression(self, node: Node, args: list[Any]) -> Any:
        cp = self.cp
        match node.op:
            case "and":
                return cp.all(args)
            case "or":
                return cp.any(args)
            case "sum" | "min" | "max":
                return getattr(cp, node.op)(args)
            case "abs":
                return cp.abs(args[0])
            case "if":
                return cp.Element([args[2], args[1]], args[0])
            case "all_different":
                return cp.AllDifferent(args)
            case "count":
                return cp.Count(args[1:], args[0])
            case "element":
                return cp.Element(args[1:], args[0])
            case "in" if len(args) == 1:
                return cp.InDomain(args[0], sorted(value for (value,) in node.rows))
            case "in":
                return cp.Table(args, [list(row) for row in sorted(node.rows)])
        return OPERATORS[node.op](*args)

    def post(self, variables: list[Any], constraints: list[Any]) -> Posted:
        solver = self.cp.SolverLookup.get(self.backend)
        solver.user_vars.update(variables)  # also those that no constraint has
        solver.add(constraints)
        return Posted(variables, constraints, solver)

    def search(self, built: Posted, limit: int) -> Answer:
        variables, constraints, solver = built
        found: dict[tuple[int, ...], None] = {}

        def keep() -> None:
            found[tuple([int(variable.value()) for variable in variables])] = None

        if limit == 1 and solver.solve(**self.parameters):
            keep()
        # Some back ends give a solution once for each value of CPMpy's helper variables. Then
        # those found are ruled out, and the search starts again for the rest.
        while limit > 1 and (wanted := limit - len(found)):
            if found:
                others = self.cp.NegativeTable(variables, [list(values) for values in found])
                solver = self.post(variables, [*constraints, others]).solver
            settings = {"solution_limit": wanted, "call_from_model": True, **self.parameters}
            if solver.solveAll(display=keep, **settings) < wanted:
                break
        ending = solver.status().exitstatus.name
        if len(found) < limit and ending not in ("OPTIMAL", "UNSATISFIABLE"):
            return Answer(list(found), False, note=f"{self.backend} ended with {ending}")
        return Answer(list(found), len(found) < limit)
