"""A python-constraint `Problem` as a `Model` with the same solutions.

The library's own classes and texts become constraints of ours. Any other is *tabulated*: it is
called on every combination of its variables' values, and becomes a table.
"""

import ast
import inspect
import operator
import re
import sys
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import islice
from itertools import product as combinations_of
from math import ceil, floor, lcm, prod
from typing import Any

from solvers.problems.building import all_of, call, member, negation, product, relation, total
from solvers.problems.checking import MAX_VALUE, Checker
from solvers.problems.expression import Node, Tree, walk
from solvers.problems.model import Model
from solvers.problems.notation import Parser
from solvers.problems.showing import identifiers

MAX_COMBINATIONS = 1_000_000  # for one function
MAX_SECONDS = 60  # for all the functions of a problem
GLANCE = 100  # combinations on which the library's reading of a text is held against Python's
PRECISION = 10**10  # the library rounds a sum of floats to ten decimals
SIGNS = {"Exact": "==", "Min": ">=", "Max": "<="}
TABULATED = "its functions were turned into tables of values, off the clock"
NOT_PYTHONS = "{}, at least, is read as python-constraint reads it, and not as Python does"
_ARITHMETIC = re.compile(r"(Variable)?(Exact|Min|Max)(Sum|Prod)Constraint")


def from_problem(problem: Any) -> Model:
    reading = Reading(problem)
    stated = [(constraint, scope) for _, constraint, scope in stated_constraints(problem)]
    left = [pair for pair in stated if not reading.settled(*pair)]
    trees = [reading.constraint(*pair) for pair in left]
    return reading.model(trees + list(map(reading.text, getattr(problem, "_str_constraints", []))))


def stated_constraints(problem: Any) -> list[tuple[int, Any, list[Any]]]:
    """Those that are no texts, each with its place in the problem's list, and its scope."""
    has_texts, stated = bool(getattr(problem, "_str_constraints", [])), []
    for place, (constraint, given) in enumerate(problem._constraints):
        scope = list(given or problem._variables)
        if missing := [variable for variable in scope if variable not in problem._variables]:
            raise ValueError(f"{_place(constraint)} names {missing[0]!r}, which is no variable")
        # Once it has been solved, a problem also holds its texts as functions.
        code = getattr(getattr(constraint, "_func", None), "__code__", None)
        if not (has_texts and code and (code.co_filename, code.co_name) == ("<string>", "r")):
            stated.append((place, constraint, scope))
    return stated


def _library_class(constraint: object) -> str:
    """Its name, or "" for a class of the user's own, which may do anything."""
    cls = type(constraint)
    return cls.__name__ if cls.__module__.partition(".")[0] == "constraint" else ""


def _place(constraint: Any) -> str:
    code = getattr(constraint, "_func", type(constraint))
    name = getattr(code, "__name__", "function").strip("<>")
    with suppress(OSError, TypeError):
        if hasattr(code, "__code__"):
            return f"the {name} at {code.__code__.co_filename}, line {code.__code__.co_firstlineno}"
        if not _library_class(constraint):
            return f"the {name} at {inspect.getfile(code)}, line {inspect.getsourcelines(code)[1]}"
    return f"the {name}"


def _whole(value: Any) -> int | None:
    """The integer that it is equal to, as 2.0 and True are."""
    with suppress(TypeError, ValueError, OverflowError):
        if (whole := int(value)) == value and abs(whole) <= MAX_VALUE:
            return whole
    return None


def _texts(things: Sequence[Any]) -> list[str]:
    """Different texts, even for 1 and "1"."""
    ways = (list(map(write, things)) for write in (str, repr))
    numbered = (f"{thing} #{place}" for place, thing in enumerate(things))
    return next((texts for texts in ways if len(set(texts)) == len(things)), None) or list(numbered)


class Reading:
    def __init__(self, problem: Any) -> None:
        self.labels = _texts(list(problem._variables))
        self.names = dict(zip(problem._variables, identifiers(self.labels), strict=True))
        # Copies, since a constraint may prune them. A search leaves some values hidden.
        self.domains = {v: type(d)([*d, *d._hidden]) for v, d in problem._variables.items()}
        wholes = (_whole(value) or 0 for domain in self.domains.values() for value in domain)
        self.first_free, self.numbers = max(wholes, default=0) + 1, dict[Hashable, int]()
        # For each variable, what its numbers stand for. Equal values have the same everywhere.
        self.values = {v: {self.number(x): x for x in d or [0]} for v, d in self.domains.items()}
        self.notes, self.impossible = list[str](), not all(self.domains.values())
        self.deadline = time.monotonic() + MAX_SECONDS
        self.unlike_python: list[str] = []  # a note on the first such text
        for variable, domain in self.domains.items():
            if len(kept := self.values[variable]) < len(domain):
                self.notes.append("a value that stands twice in a domain counts once")
                for value in domain:  # a function could tell 1 from True
                    if type(other := kept[self.number(value)]) is not type(value):
                        raise ValueError(
                            f"the variable {variable!r} has the values {value!r} and {other!r}, "
                            "which are equal and yet not the same: keep one"
                        )

    def number(self, value: Any) -> int:
        if (whole := _whole(value)) is not None:
            return whole
        try:
            return self.numbers.setdefault(value, self.first_free + len(self.numbers))
        except TypeError:  # it has no hash, as a list has none
            return self.number((type(value), repr(value)))

    def numbers_of(self, solution: dict[Any, Any]) -> tuple[int, ...]:
        return tuple([self.number(solution[variable]) for variable in self.names])

    def is_whole(self, variable: Hashable) -> bool:
        return max(self.values[variable]) < self.first_free

    def settled(self, constraint: Any, scope: list[Any]) -> bool:
        """Let it prune the domains, as the library does before a search. Is that all it does?"""
        if self.native(constraint, scope) is not None:
            return False
        pending = [(constraint, scope)]
        own = {variable: pending * scope.count(variable) for variable in scope}
        if not self.impossible:
            _guarded(_place(constraint), constraint.preProcess, scope, self.domains, pending, own)
        for variable in scope:
            self.impossible |= not (domain := self.domains[variable])
            self.values[variable] = {self.number(x): x for x in domain} or self.values[variable]
        if not pending and "InSet" not in _library_class(constraint):
            self.notes.append(TABULATED)
        return self.impossible or not pending

    def constraint(self, constraint: Any, scope: list[Any]) -> Tree:
        if (tree := self.native(constraint, scope)) is not None:
            return tree
        distinct = list(dict.fromkeys(scope))

        def holds(*values: Any) -> Any:
            return constraint(scope, self.domains, dict(zip(distinct, values, strict=True)))

        is_plain = _library_class(constraint) == "FunctionConstraint" and distinct == scope
        return self.table(constraint._func if is_plain else holds, distinct, _place(constraint))

    def native(self, constraint: Any, scope: list[Any]) -> Tree | None:
        kind, names = _library_class(constraint), [self.names[variable] for variable in scope]
        if kind == "AllDifferentConstraint":
            return Node("all_different", tuple(names))
        if kind == "AllEqualConstraint":
            return call("all_equal", names)
        if kind in ("SomeInSetConstraint", "SomeNotInSetConstraint"):
            found = (
                member(name, [n for n, x in self.values[v].items() if x in constraint._set])
                for v, name in zip(scope, names, strict=True)
            )
            count = total(map(negation, found) if "Not" in kind else found)
            return relation(count, "==" if constraint._exact else ">=", constraint._n)
        if not (match := _ARITHMETIC.fullmatch(kind)):
            return None
        has_target, sign, what = match[1], SIGNS[match[2]], match[3]
        if has_target:
            scope = list(constraint.sum_vars if what == "Sum" else constraint.product_vars)
        target = [constraint.target_var] if has_target else []
        limit = 0 if has_target else getattr(constraint, f"_{match[2]}{what}".lower())
        if what == "Sum":
            weights = constraint._multipliers
            terms = list(zip(scope, weights or [1] * len(scope), strict=False))
            return self.sum([*terms, *[(variable, -1) for variable in target]], sign, limit)
        if not all(map(self.is_whole, scope + target)):
            return None
        factors: list[Tree] = [1, *[self.names[variable] for variable in scope]]
        left = reduce(product, factors)
        if target:
            return relation(left, sign, self.names[target[0]])
        return _compared(left, sign, Fraction(str(limit)))

    def sum(self, terms: Iterable[tuple[Any, Any]], sign: str, limit: Any) -> Tree | None:
        """Decimals are scaled up to integers. None if they are no short decimals."""
        parts: list[tuple[Fraction, Tree]] = []
        try:
            for variable, weight in terms:
                name, exact = self.names[variable], Fraction(str(weight))
                if self.is_whole(variable):
                    parts.append((exact, name))
                else:
                    values = self.values[variable].items()
                    parts += [
                        (exact * Fraction(str(x)), relation(name, "==", n)) for n, x in values
                    ]
            scale, bound = lcm(*[weight.denominator for weight, _ in parts]), Fraction(str(limit))
        except ValueError:
            return None
        scaled = total(product(int(weight * scale), term) for weight, term in parts)
        return _compared(scaled, sign, bound * scale) if scale <= PRECISION else None

    def text(self, text: str) -> Tree:
        place = f"the text {text!r:.80}"
        syntax = _guarded(place, ast.parse, text.strip(), "<text>", "eval")
        words = dict.fromkeys(node.id for node in ast.walk(syntax) if isinstance(node, ast.Name))
        scope = [word for word in words if word in self.names]
        function = eval(f"lambda {', '.join(scope)}: ({text}\n)", {})  # as the library would
        if classes := _as_classes(text, self.domains):
            for values in islice(combinations_of(*map(self.domains.__getitem__, scope)), GLANCE):
                given = dict(zip(scope, values, strict=True))
                with suppress(ArithmeticError, TypeError):
                    if function(*values) != all(c(own, self.domains, given) for c, own in classes):
                        self.unlike_python = self.unlike_python or [NOT_PYTHONS.format(place)]
            return all_of(self.constraint(*pair) for pair in classes)
        if scope and all(self.names[word] == word and self.is_whole(word) for word in scope):
            with suppress(ValueError):
                tree = Parser({}).parse(text)
                Checker({word: sorted(self.values[word]) for word in scope}).bounds(tree)
                if not any(map(_differs_in_python, walk(tree))):
                    return tree
        return self.table(function, scope, place)

    def table(self, holds: Callable[..., Any], scope: list[Any], place: str) -> Tree:
        domains = [self.values[variable] for variable in scope]
        if (size := prod(map(len, domains))) > MAX_COMBINATIONS:
            raise ValueError(
                f"{place} has {size:,} combinations of values to try, and the limit is "
                f"{MAX_COMBINATIONS:,}. Write it with the library's classes, or as a text on "
                'integer variables, as in problem.addConstraint("10*a + b == c * d"), which is '
                "read in the notation of docs/models.md"
            )
        if time.monotonic() > self.deadline:
            raise ValueError(f"turning its functions into tables takes over {MAX_SECONDS} s")
        self.notes.append(TABULATED)
        allowed: list[tuple[int, ...]] = []
        forbidden: list[tuple[int, ...]] = []

        def try_all() -> None:
            every = combinations_of(*[domain.values() for domain in domains])
            for row, values in zip(combinations_of(*domains), every, strict=True):
                try:
                    (allowed if holds(*values) else forbidden).append(row)
                except ZeroDivisionError:  # another constraint may have kept the library from it
                    forbidden.append(row)

        _guarded(place, try_all)
        if not (allowed and forbidden):
            return int(not forbidden)
        names = tuple(self.names[variable] for variable in scope)
        if len(forbidden) < len(allowed):
            return negation(Node("in", names, frozenset(forbidden)))
        return Node("in", names, frozenset(allowed))

    def variables(self) -> Model:
        """A model that has the variables, and says nothing of them."""
        return self.model([])

    def model(self, trees: list[Tree]) -> Model:
        shown: dict[str, dict[str, Any]] = {}
        for (variable, name), label in zip(self.names.items(), self.labels, strict=True):
            numbers, values = zip(*sorted(self.values[variable].items()), strict=True)
            shown[name] = {"name": label}
            if any(map(operator.ne, map(str, numbers), map(str, values))):
                shown[name]["values"] = _texts(values)
        domains = {name: list(self.values[variable]) for variable, name in self.names.items()}
        trees = [0] if self.impossible else [tree for tree in trees if tree != 1]
        return Model(domains, trees, shown=shown, notes=self.notes + self.unlike_python)


def _compared(left: Tree, sign: str, limit: Fraction) -> Tree:
    if sign == "==" and limit.denominator > 1:
        return 0
    return relation(left, sign, floor(limit) if sign == "<=" else ceil(limit))


def _as_classes(text: str, domains: Any) -> list[tuple[Any, list[str]]]:
    """Of some texts the library makes its own classes, which round, and may say something else."""
    with suppress(SyntaxError, ValueError):  # then it has no reading of its own
        parts = sys.modules["constraint.parser"].compile_to_constraints([text], domains)
        if not any(source for _, _, source in parts):
            return [(constraint, sorted(scope)) for constraint, scope, _ in parts]
    return []


def _differs_in_python(part: Tree) -> bool:
    """A negative index or exponent has a value there, and none in the notation."""
    if not isinstance(part, Node):
        return False
    if part.op == "power":
        return not (isinstance(part.args[1], int) and part.args[1] >= 0)
    return part.op in ("element", "matrix_element")


def _guarded(place: str, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        raise ValueError(f"{place} raised {type(error).__name__}: {error}") from None
