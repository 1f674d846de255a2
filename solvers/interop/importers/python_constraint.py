"""Translates a python-constraint `Problem` into a `Model` with the same solutions.

The library's own constraint classes, and constraints given as text, become constraints of ours. Any
other is *tabulated*: it is called on every combination of its variables' values, and becomes a
table.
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

MAX_COMBINATIONS = 1_000_000  # the most combinations of values that are tried for one function
MAX_SECONDS = 60  # the time limit for tabulating all the functions of a problem
# The library and Python may read a text constraint differently. Their readings are compared on this
# many assignments.
SAMPLE_SIZE = 100
PRECISION = 10**10  # the library rounds a sum of floats to ten decimals
SIGNS = {"Exact": "==", "Min": ">=", "Max": "<="}
TABULATED = "the constraint functions were turned into tables of values, off the clock"
NOT_PYTHONS = "{}, at least, is read as python-constraint reads it, and not as Python does"
_ARITHMETIC = re.compile(r"(Variable)?(Exact|Min|Max)(Sum|Prod)Constraint")


def from_problem(problem: Any) -> Model:
    """Translate a Problem. If that cannot be done, raise ValueError with the cause."""
    reading = Reading(problem)
    remaining = []
    for _, constraint, scope in stated_constraints(problem):
        if not reading.preprocess(constraint, scope):
            remaining.append((constraint, scope))
    trees = [reading.constraint(constraint, scope) for constraint, scope in remaining]
    trees += [reading.text(text) for text in getattr(problem, "_str_constraints", [])]
    return reading.model(trees)


def stated_constraints(problem: Any) -> list[tuple[int, Any, list[Any]]]:
    """The constraints that were not given as text, each with its index and its scope."""
    has_texts = bool(getattr(problem, "_str_constraints", []))
    stated = []
    for place, (constraint, given) in enumerate(problem._constraints):
        scope = list(given or problem._variables)
        missing = [variable for variable in scope if variable not in problem._variables]
        if missing:
            raise ValueError(f"{_place(constraint)} names {missing[0]!r}, which is no variable")
        # A Problem that has been solved also holds its text constraints as compiled functions.
        # Those copies are skipped.
        code = getattr(getattr(constraint, "_func", None), "__code__", None)
        if not (has_texts and code and (code.co_filename, code.co_name) == ("<string>", "r")):
            stated.append((place, constraint, scope))
    return stated


def _library_class(constraint: object) -> str:
    """The name of a constraint's class if it is the library's, and "" if it is the user's own."""
    cls = type(constraint)
    return cls.__name__ if cls.__module__.partition(".")[0] == "constraint" else ""


def _place(constraint: Any) -> str:
    """A constraint's name, with its file and line if those are known, for a message."""
    code = getattr(constraint, "_func", type(constraint))
    name = getattr(code, "__name__", "function").strip("<>")
    with suppress(OSError, TypeError):
        if hasattr(code, "__code__"):
            return f"the {name} at {code.__code__.co_filename}, line {code.__code__.co_firstlineno}"
        if not _library_class(constraint):
            return f"the {name} at {inspect.getfile(code)}, line {inspect.getsourcelines(code)[1]}"
    return f"the {name}"


def _whole(value: Any) -> int | None:
    """The integer that a value equals, as 2.0 and True do, or else None."""
    with suppress(TypeError, ValueError, OverflowError):
        whole = int(value)
        if whole == value and abs(whole) <= MAX_VALUE:
            return whole
    return None


def _texts(things: Sequence[Any]) -> list[str]:
    """Write each item as a text, such that no two get the same text, not even 1 and "1"."""
    for write in (str, repr):
        texts = [write(thing) for thing in things]
        if len(set(texts)) == len(things):
            return texts
    return [f"{thing} #{place}" for place, thing in enumerate(things)]


class Reading:
    """The translation of one Problem, while it is being made.

    The library allows any objects as variables and values, and a model only identifiers and
    integers. So each variable gets a name, and each value that is no integer gets a number.
    """

    def __init__(self, problem: Any) -> None:
        self.labels = _texts(list(problem._variables))
        self.names = dict(zip(problem._variables, identifiers(self.labels), strict=True))
        # These are copies, since a constraint may prune them. An earlier search can have left some
        # values hidden, and those are put back.
        self.domains = {
            variable: type(domain)([*domain, *domain._hidden])
            for variable, domain in problem._variables.items()
        }
        # Values that are not integers are numbered from `first_free` up, above all the integer
        # values.
        wholes = (_whole(value) or 0 for domain in self.domains.values() for value in domain)
        self.first_free = max(wholes, default=0) + 1
        self.numbers: dict[Hashable, int] = {}
        # For each variable, the value that each of its numbers stands for. Equal values have the
        # same number in every variable. An empty domain gets a 0, since a model allows none.
        self.values = {
            variable: {self.number(value): value for value in domain or [0]}
            for variable, domain in self.domains.items()
        }
        self.impossible = not all(self.domains.values())
        self.notes: list[str] = []
        # This holds a note on the first text constraint that the library and Python read
        # differently.
        self.unlike_python: list[str] = []
        self.deadline = time.monotonic() + MAX_SECONDS
        self.check_repeated_values()

    def check_repeated_values(self) -> None:
        """Add a note if a domain repeats a value. Refuse equal values of different types.

        A user's function can tell 1 from True, but our translation would give both the same number.
        """
        for variable, domain in self.domains.items():
            kept = self.values[variable]
            if len(kept) >= len(domain):
                continue
            self.notes.append("a value that stands twice in a domain counts once")
            for value in domain:
                other = kept[self.number(value)]
                if type(other) is not type(value):
                    raise ValueError(
                        f"the variable {variable!r} has the values {value!r} and {other!r}, "
                        "which are equal and yet not the same: keep one"
                    )

    def number(self, value: Any) -> int:
        """The integer that stands for a value in the model."""
        whole = _whole(value)
        if whole is not None:
            return whole
        try:
            return self.numbers.setdefault(value, self.first_free + len(self.numbers))
        except TypeError:  # the value cannot be hashed, like a list
            return self.number((type(value), repr(value)))

    def numbers_of(self, solution: dict[Any, Any]) -> tuple[int, ...]:
        return tuple([self.number(solution[variable]) for variable in self.names])

    def is_whole(self, variable: Hashable) -> bool:
        """Whether all a variable's values are integers, and so stand for themselves."""
        return max(self.values[variable]) < self.first_free

    def preprocess(self, constraint: Any, scope: list[Any]) -> bool:
        """Let a constraint prune the domains, as the library does before a search.

        Returns whether the pruning fully enforces the constraint, which then needs no translation.
        """
        if self.native(constraint, scope) is not None:
            return False
        # A constraint that has nothing more to do removes itself from this list.
        pending = [(constraint, scope)]
        own = {variable: pending * scope.count(variable) for variable in scope}
        if not self.impossible:
            _guarded(_place(constraint), constraint.preProcess, scope, self.domains, pending, own)
        for variable in scope:
            domain = self.domains[variable]
            if domain:
                self.values[variable] = {self.number(value): value for value in domain}
            else:
                self.impossible = True
        if not pending and "InSet" not in _library_class(constraint):
            self.notes.append(TABULATED)
        return self.impossible or not pending

    def constraint(self, constraint: Any, scope: list[Any]) -> Tree:
        """A constraint in our notation: directly if that can be done, and else as a table."""
        tree = self.native(constraint, scope)
        if tree is not None:
            return tree
        distinct = list(dict.fromkeys(scope))

        def holds(*values: Any) -> Any:
            return constraint(scope, self.domains, dict(zip(distinct, values, strict=True)))

        is_plain = _library_class(constraint) == "FunctionConstraint" and distinct == scope
        return self.table(constraint._func if is_plain else holds, distinct, _place(constraint))

    def native(self, constraint: Any, scope: list[Any]) -> Tree | None:
        """One of the library's own constraints in our notation, or None if it needs a table."""
        kind = _library_class(constraint)
        names = [self.names[variable] for variable in scope]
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
        return self.arithmetic(constraint, scope)

    def arithmetic(self, constraint: Any, scope: list[Any]) -> Tree | None:
        """Translate one of the library's constraints on a sum or a product, or return None.

        The sum or product is compared with a number, or with a target variable.
        """
        match = _ARITHMETIC.fullmatch(_library_class(constraint))
        if not match:
            return None
        has_target, comparison, operation = match.groups()
        sign = SIGNS[comparison]
        if has_target:
            scope = list(constraint.sum_vars if operation == "Sum" else constraint.product_vars)
            target = [constraint.target_var]
            limit = 0
        else:
            target = []
            limit = getattr(constraint, f"_{comparison}{operation}".lower())
        if operation == "Sum":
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
        """Compare a weighted sum with `limit`, after scaling the weights up to integers.

        The result is None if a value is not a number, or if the scale would be above PRECISION.
        """
        parts: list[tuple[Fraction, Tree]] = []
        try:
            for variable, weight in terms:
                name = self.names[variable]
                exact = Fraction(str(weight))
                if self.is_whole(variable):
                    parts.append((exact, name))
                else:
                    values = self.values[variable].items()
                    parts += [
                        (exact * Fraction(str(x)), relation(name, "==", n)) for n, x in values
                    ]
            bound = Fraction(str(limit))
        except ValueError:
            return None
        scale = lcm(*[weight.denominator for weight, _ in parts])
        if scale > PRECISION:
            return None
        scaled = total(product(int(weight * scale), term) for weight, term in parts)
        return _compared(scaled, sign, bound * scale)

    def text(self, text: str) -> Tree:
        """A constraint that was given as text, with the meaning that the library gives it."""
        place = f"the text {text!r:.80}"
        syntax = _guarded(place, ast.parse, text.strip(), "<text>", "eval")
        words = dict.fromkeys(node.id for node in ast.walk(syntax) if isinstance(node, ast.Name))
        scope = [word for word in words if word in self.names]
        # The library evaluates the text too.
        function = eval(f"lambda {', '.join(scope)}: ({text}\n)", {})
        classes = _as_classes(text, self.domains)
        if classes:
            if not self.unlike_python and self.disagree(function, classes, scope):
                self.unlike_python = [NOT_PYTHONS.format(place)]
            return all_of(self.constraint(*pair) for pair in classes)
        if scope and all(self.names[word] == word and self.is_whole(word) for word in scope):
            with suppress(ValueError):
                tree = Parser({}).parse(text)
                Checker({word: sorted(self.values[word]) for word in scope}).bounds(tree)
                if not any(map(_differs_in_python, walk(tree))):
                    return tree
        return self.table(function, scope, place)

    def disagree(
        self, function: Callable[..., Any], classes: list[tuple[Any, list[str]]], scope: list[str]
    ) -> bool:
        """Whether Python's reading of a text differs from the library's on a sample of values."""
        domains = [self.domains[variable] for variable in scope]
        for values in islice(combinations_of(*domains), SAMPLE_SIZE):
            given = dict(zip(scope, values, strict=True))
            with suppress(ArithmeticError, TypeError):
                in_python = function(*values)
                if in_python != all(each(own, self.domains, given) for each, own in classes):
                    return True
        return False

    def table(self, holds: Callable[..., Any], scope: list[Any], place: str) -> Tree:
        """Tabulate a function, as its allowed or its forbidden rows, whichever are fewer."""
        domains = [self.values[variable] for variable in scope]
        size = prod(map(len, domains))
        if size > MAX_COMBINATIONS:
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
                    if holds(*values):
                        allowed.append(row)
                    else:
                        forbidden.append(row)
                except ZeroDivisionError:
                    # A division by zero forbids the row, and is not an error. The library's own
                    # search might never try these values, since another constraint can rule them
                    # out first.
                    forbidden.append(row)

        _guarded(place, try_all)
        if not (allowed and forbidden):
            return int(not forbidden)
        names = tuple(self.names[variable] for variable in scope)
        if len(forbidden) < len(allowed):
            return negation(Node("in", names, frozenset(forbidden)))
        return Node("in", names, frozenset(allowed))

    def variables(self) -> Model:
        """A model with the problem's variables and no constraints."""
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
    """An integer expression compared with a fraction, as a comparison of integers."""
    if sign == "==" and limit.denominator > 1:
        return 0
    return relation(left, sign, floor(limit) if sign == "<=" else ceil(limit))


def _as_classes(text: str, domains: Any) -> list[tuple[Any, list[str]]]:
    """The objects of the library's own constraint classes that it compiles a text to, if any.

    The library's classes round their values, so they may not mean what the text means in Python.
    """
    # These errors mean that the library cannot turn the text into its own classes.
    with suppress(SyntaxError, ValueError):
        parts = sys.modules["constraint.parser"].compile_to_constraints([text], domains)
        if not any(source for _, _, source in parts):
            return [(constraint, sorted(scope)) for constraint, scope, _ in parts]
    return []


def _differs_in_python(part: Tree) -> bool:
    """Whether a node may have a negative index or exponent, which only Python gives a value."""
    if not isinstance(part, Node):
        return False
    if part.op == "power":
        return not (isinstance(part.args[1], int) and part.args[1] >= 0)
    return part.op in ("element", "matrix_element")


def _guarded(place: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call the user's code, and turn any exception into a ValueError that names the place."""
    try:
        return function(*arguments)
    except Exception as error:
        raise ValueError(f"{place} raised {type(error).__name__}: {error}") from None
