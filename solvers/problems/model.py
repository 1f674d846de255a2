"""A constraint problem: integer variables with domains, and constraints on them."""

from __future__ import annotations

import json
import keyword
import operator
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from solvers.problems.expression import Tree
from solvers.problems.notation import FUNCTIONS, MAX_VALUE, TABLE, Parser

if TYPE_CHECKING:
    from solvers.problems.grids import Variant

Domain = Sequence[int]  # ascending; a range if it has no gap, else a tuple
Values = tuple[int | None, ...]  # in declared order; None where a partial solution has none

MAX_VARIABLES = 100_000
MAX_DOMAIN = 10_000_001  # values of one variable
MAX_CONSTRAINTS = 500_000
MAX_TEXT = 100_000_000  # characters in all constraints

_INTERVAL = re.compile(r"\s*([-+]?\d{1,30})\s*\.\.\s*([-+]?\d{1,30})\s*")
_OBJECTIVES = ("objective", "minimize", "maximize", "minimise", "maximise")


class Model:
    """`variables` maps names to domains: a list of ints, a range, or text such as "0..9".
    Each constraint is a Python expression, as text. A mistake raises ValueError.

    Two models are equal if they state the same, whatever their `id`.
    """

    form = "model"

    def __init__(
        self,
        variables: Mapping[str, Iterable[int] | str],
        constraints: Iterable[str],
        id: str = "",
        *,
        variant: Variant | None = None,
    ) -> None:
        self.id = str(id)
        self.variant = variant  # the grid puzzle that this states, if any
        self.variables = _variables(variables)
        self.constraints = _constraints(constraints)
        parser, trees = Parser(self.variables), []
        for number, text in enumerate(self.constraints, 1):
            try:
                trees.append(parser.parse(text))
            except ValueError as error:
                raise ValueError(f"constraint {number}, {brief(text)}: {error}") from None
        self.trees: tuple[Tree, ...] = tuple(trees)

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> Model:
        for key in data:
            if key in _OBJECTIVES:
                raise ValueError(f"{key!r}: an objective is not supported, only satisfaction")
            if key not in ("id", "variables", "constraints"):
                raise ValueError(f"a model has id, variables and constraints, not {brief(key)}")
        for key in ("variables", "constraints"):
            if key not in data:
                raise ValueError(f"the model has no {key!r}")
        return Model(data["variables"], data["constraints"], data.get("id", ""))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        size = f"{len(self.variables)} variables, {len(self.constraints)} constraints"
        return f"<Model {self.id or self.kind}: {size}>"

    @cached_property
    def key(self) -> str:
        """Its JSON, with each long table once: a constraint is split where it has one."""
        data = {key: value for key, value in self.as_json().items() if key != "id"}
        tables: dict[str, int] = {}
        for place, text in enumerate(data.get("constraints", ())):
            if len(pieces := TABLE.split(text)) > 1:
                pieces[1::2] = [tables.setdefault(table, len(tables)) for table in pieces[1::2]]
                data["constraints"][place] = pieces
        if tables:
            data["tables"] = list(tables)
        return json.dumps(data, separators=(",", ":"))

    @property
    def kind(self) -> str:
        return self.variant.kind if self.variant else "model"

    @property
    def clues(self) -> int:
        """The variables whose value is given."""
        return sum(len(domain) == 1 for domain in self.variables.values())

    def as_model(self) -> Model:
        return self

    def as_json(self) -> dict[str, Any]:
        named = {"id": self.id} if self.id else {}
        if self.variant:
            return named | self.variant.as_json()
        variables = {
            name: f"{values[0]}..{values[-1]}" if isinstance(values, range) else list(values)
            for name, values in self.variables.items()
        }
        return {**named, "variables": variables, "constraints": list(self.constraints)}

    def answer_text(self, solution: Sequence[int | None]) -> str:
        """A grid's rows joined by `/`, or else `name=value` for each variable that has a value."""
        if self.variant:
            return self.variant.grid_text(solution)
        pairs = zip(self.variables, solution, strict=True)
        return " ".join([f"{name}={value}" for name, value in pairs if value is not None])

    def read_answer(self, text: str) -> Values:
        if self.variant:
            return self.variant.read_grid(text)
        values: dict[str, int | None] = dict.fromkeys(self.variables)
        for word in text.split():
            name, _, value = word.partition("=")
            if name not in values or not value.removeprefix("-").isdecimal():
                raise ValueError(f"{brief(word)} does not give a value to a variable of the model")
            values[name] = int(value)
        return tuple(values.values())


def brief(value: object) -> str:
    """A piece of a user's input, short enough for a message."""
    text = repr(value[:80] if isinstance(value, str) else value)
    return text if len(text) <= 70 else f"{text[:67]}..."


def _variables(variables: Mapping[str, Iterable[int] | str]) -> dict[str, Domain]:
    if not isinstance(variables, Mapping) or not variables:
        raise ValueError('variables map one or more names to domains, as in {"a": "0..9"}')
    if len(variables) > MAX_VARIABLES:
        raise ValueError(f"{len(variables):,} variables are past the limit of {MAX_VARIABLES:,}")
    domains = {}
    for name, values in variables.items():
        try:
            _check_name(name)
            domains[name] = _domain(values)
        except ValueError as error:
            raise ValueError(f"variable {brief(name)}: {error}") from None
    return domains


def _check_name(name: object) -> None:
    # Python reads a name in its normal form, so a constraint could not name any other.
    if not (
        isinstance(name, str) and name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    ):
        raise ValueError("a name is made of letters, digits and _, and starts with no digit")
    if keyword.iskeyword(name) or name in FUNCTIONS:
        raise ValueError("that word belongs to the notation; choose another name")


def _domain(given: Any) -> Domain:
    if isinstance(given, str) and (ends := _INTERVAL.fullmatch(given)):
        given = range(int(ends[1]), int(ends[2]) + 1)
    try:
        if isinstance(given, str | bytes | Mapping):
            raise TypeError
        if len(given[: MAX_DOMAIN + 1] if isinstance(given, range) else given) > MAX_DOMAIN:
            raise ValueError(f"its domain is past the limit of {MAX_DOMAIN:,} values")
        is_interval = isinstance(given, range) and given.step == 1
        values: Domain = given if is_interval else sorted(set(map(operator.index, given)))
    except TypeError:
        raise ValueError(f'a domain is a list of integers or "0..9", not {brief(given)}') from None
    if not values:
        raise ValueError("its domain is empty")
    low, high = int(values[0]), int(values[-1])
    if max(-low, high) > MAX_VALUE:
        raise ValueError(f"a value is past the limit of {MAX_VALUE:,}, up or down")
    return range(low, high + 1) if high - low + 1 == len(values) else tuple(map(int, values))


def _constraints(constraints: Iterable[str]) -> tuple[str, ...]:
    if isinstance(constraints, str | Mapping) or not isinstance(constraints, Iterable):
        raise ValueError('constraints are a list of texts, as in ["a < b"]')
    texts = tuple(constraints)
    if len(texts) > MAX_CONSTRAINTS:
        raise ValueError(f"{len(texts):,} constraints are past the limit of {MAX_CONSTRAINTS:,}")
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise ValueError(f'constraint {number} is {brief(text)}, not a text such as "a < b"')
    if sum(map(len, texts)) > MAX_TEXT:
        raise ValueError(f"the constraints are past the limit of {MAX_TEXT:,} characters")
    return texts
