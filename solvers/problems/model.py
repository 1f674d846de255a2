"""A constraint problem: integer variables with domains, constraints, and perhaps an objective."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

from solvers.problems.checking import Checker
from solvers.problems.declarations import brief as brief
from solvers.problems.declarations import domain_json, read_helpers, read_tables, read_variables
from solvers.problems.expression import Node, Rows, Tree, walk
from solvers.problems.notation import Parser
from solvers.problems.objective import Sense
from solvers.problems.printing import ordered, table_text, text_of
from solvers.problems.problem import Outline, Problem
from solvers.problems.showing import Shown, read_notes

# A value for each variable, in declared order. A partial solution has None for those it lacks.
Values = tuple[int | None, ...]

MAX_CONSTRAINTS = 500_000
MAX_TEXT = 100_000_000  # the most characters in all the constraints that are given as text
LONG_TABLE = 16  # a table with more values is written only once in a model's key, under a name

# These keys describe a model, but do not change the problem that it states.
ABOUT = ("id", "level", "rating")
KEYS = (
    *ABOUT,
    "variables",
    "constraints",
    "minimize",
    "maximize",
    "helpers",
    "tables",
    "shown",
    "notes",
)


class Objective(NamedTuple):
    """An expression to minimise or to maximise."""

    tree: Tree
    maximize: bool

    @property
    def sense(self) -> Sense:
        return "maximize" if self.maximize else "minimize"


class Model(Problem):
    """A constraint problem in our notation, which every general solver can be given.

    `variables` maps names to domains: a list of ints, a range, or text such as "0..9". Each
    constraint, and the objective, is a Python expression, as text or as a tree. A mistake raises
    ValueError.

    `helpers` names auxiliary variables: solutions that differ only in those count as one. `tables`
    gives tables names, for the constraints to use. `level` is the model's family, and `rating` its
    size in that family. `shown` has names and values as the user wrote them (see `Shown`), and
    `notes` are phrases that say what was changed or ignored in reading it.

    Two models are equal if they state the same problem, whatever their `id`, `level` and `rating`.
    """

    form = kind = "model"
    # These two replace read-only properties of `Problem`, so that an instance can set them.
    variant: Any = None  # only a `GridModel` has one
    notes: tuple[str, ...] = ()

    def __init__(
        self,
        variables: Mapping[str, Iterable[int] | str],
        constraints: Iterable[Tree],
        id: str = "",
        *,
        minimize: Tree | None = None,
        maximize: Tree | None = None,
        helpers: Iterable[str] = (),
        tables: Mapping[str, Iterable[Any]] | None = None,
        shown: Mapping[str, Any] | None = None,
        notes: Sequence[str] = (),
        level: str = "",
        rating: str | float = "",
    ) -> None:
        self.id, self.level, self.rating = str(id), str(level), str(rating)
        self.variables = read_variables(variables)
        self.helpers = read_helpers(helpers, self.variables)
        self.notes = read_notes(notes)
        if shown:
            self.shown = Shown(shown, self.variables)
        # A reader that translates a file fills this with the source of each constraint, as in
        # "a.py:7".
        self.lines: Sequence[str] = ()
        parser = Parser(read_tables(tables or {}))
        checker = Checker(self.variables)

        def read(given: Tree, place: str) -> Tree:
            try:
                tree = parser.parse(given) if isinstance(given, str) else given
                checker.bounds(tree)
            except ValueError as error:
                quoted = f", {brief(given)}" if isinstance(given, str) else ""
                raise ValueError(f"{place}{quoted}: {error}") from None
            return tree

        trees = []
        # This holds the user's own text of each constraint. It has None for one that was given as a
        # tree, or that refers to a table by name.
        self._words: list[str | None] = []
        for number, given in enumerate(_constraints(constraints), 1):
            trees.append(read(given, f"constraint {number}"))
            self._words.append(given if isinstance(given, str) and not parser.uses_names else None)
        self.trees: tuple[Tree, ...] = tuple(trees)
        if minimize is not None and maximize is not None:
            raise ValueError("a model has one objective, and this has both minimize and maximize")
        self.objective: Objective | None = None
        if minimize is not None:
            self.objective = Objective(read(minimize, "the objective"), maximize=False)
        if maximize is not None:
            self.objective = Objective(read(maximize, "the objective"), maximize=True)
        self.globals = frozenset(checker.globals)  # the names of the global constraints in it
        self.magnitude = checker.magnitude  # no subexpression's absolute value can be greater

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> Model:
        for key in data:
            if key in ("objective", "minimise", "maximise"):
                raise ValueError(f'{key!r}: an objective is "minimize" or "maximize": "a + b"')
            if key not in KEYS:
                raise ValueError(f"a model has {', '.join(KEYS)}; not {brief(key)}")
        for key in ("variables", "constraints"):
            if key not in data:
                raise ValueError(f"the model has no {key!r}")
        for key in ("minimize", "maximize"):
            if not isinstance(data.get(key, ""), str):
                raise ValueError(f'{key} is a text such as "a + b", not {brief(data[key])}')
        return Model(**data)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        size = f"{len(self.variables)} variables, {len(self.trees)} constraints"
        return f"<Model {self.id or self.kind}: {size}>"

    @cached_property
    def shown(self) -> Shown:
        return Shown({}, self.variables)

    @cached_property
    def constraints(self) -> tuple[str, ...]:
        """The text of each constraint, with its tables written out in full."""
        table = cache(table_text)
        pairs = zip(self._words, self.trees, strict=True)
        return tuple([words or text_of(tree, table) for words, tree in pairs])

    @cached_property
    def statements(self) -> tuple[str, ...]:
        """The text of each constraint, with any long table replaced by its name in the `key`."""

        def has_long_table(words: str, tree: Tree) -> bool:
            if words.count(",") < LONG_TABLE:  # this is much quicker than walking the tree
                return False
            return any(isinstance(part, Node) and _is_long(part.rows) for part in walk(tree))

        texts = []
        for words, tree in zip(self._words, self.trees, strict=True):
            if words and not has_long_table(words, tree):
                texts.append(words)
            else:
                texts.append(text_of(tree, self._table_name))
        return tuple(texts)

    @cached_property
    def _table_names(self) -> dict[Rows, str]:
        return {}

    def _table_name(self, rows: Rows, of_tuples: bool) -> str:
        if not _is_long(rows):
            return table_text(rows, of_tuples)
        return self._table_names.setdefault(rows, f"table{len(self._table_names) + 1}")

    @cached_property
    def key(self) -> str:
        """The problem as compact JSON, in which each long table is written once."""
        data = self._stated(self.statements, self._table_name)
        if self._table_names:
            data["tables"] = {name: ordered(rows) for rows, name in self._table_names.items()}
        return json.dumps(data, separators=(",", ":"))

    def as_json(self) -> dict[str, Any]:
        about = {key: getattr(self, key) for key in ABOUT if getattr(self, key)}
        return about | self._stated(self.constraints, table_text)

    def _stated(self, texts: Sequence[str], table: Callable[[Rows, bool], str]) -> dict[str, Any]:
        variables = {name: domain_json(values) for name, values in self.variables.items()}
        data: dict[str, Any] = {"variables": variables, "constraints": list(texts)}
        if self.objective:
            data[self.objective.sense] = text_of(self.objective.tree, table)
        more = {"helpers": list(self.helpers), "shown": self.shown.json, "notes": list(self.notes)}
        return data | {key: value for key, value in more.items() if value}

    @property
    def content(self) -> str:
        """A text for matching this model across runs.

        Without an objective, it is the key printed anew from the trees, since releases differ in
        how they write brackets and tables. With an objective, it is the key itself.
        """
        return self.key if self.objective else self.restricted().key

    @property
    def sense(self) -> Sense:
        return self.objective.sense if self.objective else ""

    @cached_property
    def names(self) -> list[str]:
        return list(self.variables)

    @property
    def known(self) -> Values:
        return tuple(domain[0] if len(domain) == 1 else None for domain in self.variables.values())

    @property
    def clues(self) -> int:
        return sum(len(domain) == 1 for domain in self.variables.values())

    def as_model(self) -> Model:
        return self

    def outline(self, variables: int, constraints: int) -> Outline:
        domains = []
        for name, values in islice(self.variables.items(), variables):
            text = f"{values[0]}..{values[-1]}"
            if name in self.shown.values or not isinstance(values, range):
                text = ", ".join(self.shown.value(name, value) for value in values[:40])
            domains.append((self.shown.name(name), text))
        goal = f"{self.sense} {text_of(self.objective.tree)}" if self.objective else ""
        counts = len(self.variables), len(self.trees)
        return Outline(domains, list(self.statements[:constraints]), goal, counts)

    def value_text(self, place: int, value: Any) -> tuple[str, str]:
        name = self.names[place]
        return self.shown.name(name), self.shown.value(name, value)

    def restricted(self, *conditions: Tree) -> Model:
        """A copy with these further constraints, and without the objective."""
        return Model(self.variables, [*self.trees, *conditions], self.id, helpers=self.helpers)

    def better_than(self, value: int | None) -> Model:
        """A model whose solutions are those of this model with a better objective than `value`.

        If `value` is None, the new model has all the solutions of this one.
        """
        assert self.objective
        tree, maximize = self.objective
        if value is None:
            # This rules out only the assignments for which the objective is undefined.
            return self.restricted(Node("<=", (tree, self.magnitude)))
        return self.restricted(Node(">" if maximize else "<", (tree, value)))

    def projection(self, solution: Sequence[Any]) -> tuple[Any, ...]:
        """A solution without the values of its auxiliary variables."""
        if not self.helpers:
            return tuple(solution)
        return tuple([solution[place] for place in self._projected_places])

    @cached_property
    def _projected_places(self) -> list[int]:
        helpers = set(self.helpers)
        return [place for place, name in enumerate(self.variables) if name not in helpers]

    def answer_text(self, solution: Sequence[int | None]) -> str:
        """`name=value` for each variable that has a value."""
        return self.shown.text(zip(self.variables, solution, strict=True))

    def read_answer(self, text: str) -> Values:
        return tuple(map(dict(self.shown.read(text)).get, self.variables))


def _is_long(rows: Rows) -> bool:
    return bool(rows) and len(rows) * len(next(iter(rows))) > LONG_TABLE


def _constraints(constraints: Iterable[Tree]) -> tuple[Tree, ...]:
    if isinstance(constraints, str | Mapping) or not isinstance(constraints, Iterable):
        raise ValueError('constraints are a list of texts, as in ["a < b"]')
    given = tuple(constraints)
    if len(given) > MAX_CONSTRAINTS:
        raise ValueError(f"{len(given):,} constraints are past the limit of {MAX_CONSTRAINTS:,}")
    for number, each in enumerate(given, 1):
        # A bool is refused, since it is what a user gets by writing "a" < "b" in place of "a < b".
        if not (isinstance(each, str | Node) or type(each) is int):
            raise ValueError(f'constraint {number} is {brief(each)}, not a text such as "a < b"')
    if sum(len(each) for each in given if isinstance(each, str)) > MAX_TEXT:
        raise ValueError(f"the constraints are past the limit of {MAX_TEXT:,} characters")
    return given
