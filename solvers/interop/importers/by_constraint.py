"""Takes a python-constraint `Problem` apart into its constraints, for `compare why`.

The constraints are numbered from 0, with those that were given as text last. All of this runs in
the script's process, since no other process can call the user's functions.
"""

import inspect
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from solvers.interop.importers.first_solve import texts_of
from solvers.interop.importers.lines import lines_of
from solvers.interop.importers.python_constraint import Reading, stated_constraints
from solvers.interop.importers.users_problem import UsersConstraints
from solvers.problems.expression import Node, Tree

NEW_VALUES = 2  # Widening adds at least this many values at each end of a domain.


class Separated(NamedTuple):
    """A Problem translated with one tree for each constraint, and with its domains unpruned."""

    key: str
    lines: list[tuple[str, int, str] | None]
    scopes: list[list[int]]
    # These constraints could not be translated, for example because they have too many combinations
    # of values to tabulate. Each has the tree 1, which always holds.
    untranslated: list[int]
    declared: list[list[int]]  # the numbers of each variable's values, before any widening


def separated(problem: Any, widens: bool) -> Separated:
    declared = [list(domain) for domain in Reading(problem).domains.values()]
    if widens:
        _widen(problem)
    reading = Reading(problem)
    users = UsersConstraints(problem)
    trees: list[Tree] = []
    untranslated = []
    for number in range(len(users.scopes)):
        try:
            trees.append(_tree(number, reading, users))
        except ValueError:
            untranslated.append(number)
            trees.append(1)
    # `Reading.model` would leave out a tree that is just 1, so such a tree is wrapped in an `and`
    # to keep its place.
    model = reading.model([Node("and", (tree, 1)) if tree == 1 else tree for tree in trees])
    lines = lines_of(problem, len(problem._constraints))
    found = [lines.of(place) for place, _, _ in stated_constraints(problem)]
    lines = lines_of(problem, len(texts_of(problem)), "texts")
    found += map(lines.of, range(len(texts_of(problem))))
    return Separated(
        model.key,
        [(line.file, line.line, line.text) if line else None for line in found],
        users.scopes,
        untranslated,
        [sorted(set(map(reading.number, values))) for values in declared],
    )


def _tree(number: int, reading: Reading, users: UsersConstraints) -> Tree:
    if number in users.texts:
        return reading.text(users.texts[number])
    rule = users.rules[number]
    native = reading.native(rule.constraint, rule.scope)
    if native is not None:
        return native
    distinct = list(dict.fromkeys(rule.scope))

    def holds(*values: Any) -> bool:
        return users.holds(rule, dict(zip(distinct, values, strict=True)))

    return reading.table(holds, distinct, "a function")


def _widen(problem: Any) -> None:
    """Give each variable more values: the next integers, or else new words."""
    for domain in problem._variables.values():
        if all(type(value) is int for value in domain):
            low, high = min(domain), max(domain)
            margin = max(NEW_VALUES, len(domain) // 2)
            domain.extend([*range(low - margin, low), *range(high + 1, high + margin + 1)])
        elif all(isinstance(value, str) for value in domain):
            domain.extend(f"new value {number}" for number in range(NEW_VALUES))


def satisfied(problem: Any, cases: Sequence[tuple[list[int], list[int]]]) -> list[bool]:
    """For each case, tell whether its solution satisfies all of its constraints.

    A case is a list of constraints' numbers, and a solution of the translated model.
    """
    users = UsersConstraints(problem)
    meanings = list(Reading(problem).values.values())
    verdicts = []
    for constraints, solution in cases:
        values = [meaning[number] for meaning, number in zip(meanings, solution, strict=True)]
        broken = {users.owners[each.number - 1] for each in users.broken_by(values)}
        verdicts.append(broken.isdisjoint(constraints))
    return verdicts


def anonymous_script(problem: Any) -> str:
    """A script that builds the same Problem without any name of the user's.

    Constraints of the library's own classes stay as they are, since the solver's fault may lie in
    one of them. The user's functions become tables, and values that are no numbers are numbered.
    """
    reading = Reading(problem)
    users = UsersConstraints(problem)
    used = sorted({place for scope in users.scopes for place in scope}) or [0]
    names = {users.variables[place]: f"v{number}" for number, place in enumerate(used, 1)}
    solver = type(problem.getSolver())
    is_the_librarys = solver.__module__.partition(".")[0] == "constraint"
    argument = f"constraint.{solver.__name__}()" if is_the_librarys else ""
    lines = ["import constraint", "", f"problem = constraint.Problem({argument})"]
    for variable, name in names.items():
        values = [_plain(value, reading) for value in reading.domains[variable]]
        lines.append(f"problem.addVariable({name!r}, {values!r})")
    for arguments in _anonymous_constraints(reading, users, names):
        lines.append(f"problem.addConstraint({arguments})")
    return "\n".join([*lines, ""])


def _anonymous_constraints(
    reading: Reading, users: UsersConstraints, names: dict[Any, str]
) -> Iterator[str]:
    def renamed(word: re.Match[str]) -> str:
        if word[0][0] in "'\"":
            return str(reading.number(word[0][1:-1]))
        return names.get(word[0], word[0])

    for number in range(len(users.scopes)):
        if number in users.texts:
            text = users.texts[number].partition("#")[0]
            yield repr(re.sub(r"""'[^']*'|"[^"]*"|[^\W\d]\w*""", renamed, text))
            continue
        rule = users.rules[number]
        if reading.native(rule.constraint, rule.scope) is not None:
            scope = [names[variable] for variable in rule.scope]
            yield f"{_constructor(rule.constraint, reading, names)}, {scope!r}"
        else:
            yield _table(_tree(number, reading, users), rule.scope, reading, names)


def _plain(value: Any, reading: Reading) -> int | float:
    return value if type(value) in (int, float) else reading.number(value)


def _constructor(constraint: Any, reading: Reading, names: dict[Any, str]) -> str:
    """The source text of the call that makes one of the library's constraints.

    The arguments are recovered from the constraint's fields, in which the library keeps them.
    """
    arguments = []
    for name in inspect.signature(type(constraint)).parameters:
        value: Any = getattr(constraint, f"_{name}", getattr(constraint, name, None))
        if name.endswith("_var"):
            value = names[value]
        elif name.endswith("_vars"):
            value = [names[each] for each in value]
        elif name == "set":
            value = [_plain(each, reading) for each in value]
        arguments.append(repr(value))
    return f"constraint.{type(constraint).__name__}({', '.join(arguments)})"


def _table(tree: Tree, scope: list[Any], reading: Reading, names: dict[Any, str]) -> str:
    """The arguments of `addConstraint` for a function that has been tabulated as this tree."""
    distinct = list(dict.fromkeys(scope))
    condition = str(bool(tree))
    if isinstance(tree, Node):
        table = tree.args[0] if tree.op == "not" else tree
        assert isinstance(table, Node)
        meanings = [reading.values[variable] for variable in distinct]
        rows = [
            tuple(_plain(own[each], reading) for own, each in zip(meanings, row, strict=True))
            for row in sorted(table.rows)
        ]
        condition = f"row {'in' if table is tree else 'not in'} {rows!r}"
    return f"lambda *row: {condition}, {[names[variable] for variable in distinct]!r}"
