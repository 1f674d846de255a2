"""Rules beyond the classic ones: the fields that state them, and the problem that has them all."""

import json
import re
from collections.abc import Sequence
from typing import Any

from compare.puzzles.readers.cells import Misread, Notice, digits_of, parse_field
from compare.puzzles.readers.names import SHAPES, is_rule, role_of
from compare.puzzles.readers.notations import read_notation
from solvers import Board, Model, Problem, Puzzle, Solution, Variant
from solvers.problems.board import MAX_SIZE, MIN_SIZE
from solvers.problems.model import brief
from solvers.problems.units import RULES

Fields = dict[str, Any]

# The kinds of grid whose name does not say it all, each with the key that spells it out.
KINDS = {"jigsaw": "regions", "killer": "cages", "kenken": "cages", "futoshiki": "less"}
KINDS |= {"adjacent": "adjacent", "model": "variables"}
_PLAIN_WORDS = "classic standard normal regular plain default sudoku rules apply none nan no false"
_STATED = {"rules", "box", *SHAPES}
_CELL = re.compile(r"'[rR]\d+[cC]\d+'")


def is_model(fields: Fields) -> bool:
    has_texts = isinstance(texts := fields.get("constraints"), list) and str in map(type, texts)
    return isinstance(fields.get("variables"), dict) or (has_texts and not _holds_more(fields))


def _holds_more(fields: Fields) -> bool:
    return "size" in fields or any(name.startswith("puzzle") for name in fields)


def is_shape(key: str, value: list[Any]) -> bool:
    """Is it one grid's cages, regions or signs, and not a list of them for as many puzzles?"""
    first = value[0][0] if isinstance(value[0], list) and value[0] else None
    return key in SHAPES and not isinstance(first, list | dict)


def is_empty_grid(fields: Fields, path: Sequence[str | int]) -> bool:
    """Do these fields give a grid's rules, and no givens? Deeper down, a size may be anything's."""
    stands_alone = not path or isinstance(path[-1], int) or role_of(path[-1]) == "puzzle"
    roles = set(map(role_of, fields))
    has_size = "size" in fields and (len(fields) == 1 or bool(roles & {"rules", "flag", "box"}))
    has_shape = any(isinstance(fields.get(key), list) for key in SHAPES)
    return has_shape or (stands_alone and (has_size or "shape" in roles))


def add_rule(about: Fields, key: str, value: Any) -> None:
    """Note the rule that a field states, if it does, whether or not we have that rule."""
    role, name, named = role_of(key), key.lower().strip(), []
    if role in ("rules", "kind"):
        named = _rules_in(key, value)
        named = [word for word in named if role == "rules" or is_rule(word) or named == ["x"]]
    elif name in SHAPES:
        about |= {name: value} if _is_on(value) or value == [] else {}
    elif not _is_on(value) or (role in ("flag", "shape") and _is_group(value)):
        return
    elif role in ("flag", "shape"):
        named = [name.removeprefix("is").removeprefix("has").strip("_ ")]
    elif isinstance(value, list | dict) and not _is_group(value):
        named = [key] * bool(_CELL.search(str(value)))  # whatever lists cells is a rule
        for inner, said in value.items() if isinstance(value, dict) else ():  # such as "options"
            if role_of(inner) in ("rules", "kind", "flag"):
                add_rule(about, inner, said)
    if named:
        about["rules"] = about.get("rules", []) + named


def _rules_in(key: str, value: Any) -> list[str]:
    """The rules that a text or a list names. An object names those that are switched on."""
    if isinstance(value, dict):
        if all(map(str.isdigit, value)):  # a column as pandas writes it, which we cannot share out
            return [f"{word} by row number" for word in _rules_in(key, list(value.values()))]
        value = [name for name, is_on in value.items() if _is_on(is_on)]
    if isinstance(value, list):
        value = [item.get("type", key) if isinstance(item, dict) else item for item in value]
    words = re.findall(r"[^\W\d][\w-]*", re.sub(r"\d+x\d+", "", str(value).lower()))
    return [word for word in words if word not in _PLAIN_WORDS.split()]


def unheeded(line: int, words: Sequence[str], about: Fields) -> list[Notice]:
    """A loose word such as "diagonal" may be a rule, a level or a symmetry. We do not guess."""
    loose = [] if "rules" in about or len(words) > 6 else list(filter(is_rule, words))
    return [Notice(line, f"{w!r} is not taken as a rule; if it is one, see --rules") for w in loose]


def _is_group(value: object) -> bool:
    """Does it hold puzzles of its own?"""
    return bool(re.search(r"'(puzzle|grid|board|size)s?':|[\d.]{16}", str(value)))


def grouped(key: str, about: Fields) -> Fields:
    """Puzzles that stand under a rule's name have that rule."""
    return about | {"rules": [*about.get("rules", []), key.lower()]} if is_rule(key) else about


def _is_on(value: object) -> bool:
    return bool(value) and str(value).lower() not in ("0", "0.0", "false", "no", "nan", "[]")


def problem_from(value: Any, about: Fields, box: Board | None) -> Problem:
    """`value` is the givens, a whole problem in some notation, a model's JSON, or None."""
    if isinstance(value, (dict, Variant)):
        value = Model.from_json(value) if isinstance(value, dict) else value.problem()
    whole = value if isinstance(value, (Puzzle, Model)) else read_notation(value)
    if _STATED.isdisjoint(about) and (value is not None or "size" not in about):
        return whole or parse_field(value, box)
    named = about.get("rules", [])
    for name in named:
        if name not in RULES and name not in KINDS:
            raise Misread(f"the rule {brief(name)} is not supported (see docs/variants.md)")
    grid = {key: _unquoted(key, about[key]) for key in SHAPES if key in about}
    added = [name for name in named if name in RULES]
    if isinstance(whole, Model) and not whole.variant:
        if added or grid:
            raise Misread(f"{[*added, *grid][0]} is for grids, and this is a model")
        return whole
    if whole:
        grid = whole.as_json() | grid
    else:
        if re.fullmatch(r"\d+x\d+", about.get("box", "")):
            box = box or Board.of_box(about["box"])
        if value and not (named or grid):
            return parse_field(value, box)
        size = about.get("size", "").partition("x")[0].removesuffix(".0")
        grid |= {"puzzle": _givens(value)} if value else {}
        grid |= {"size": int(size) if size.isdecimal() else size} if size and not value else {}
        grid |= {"box": box.box} if box else {}
        added += ["latin"] * any(name in ("kenken", "futoshiki") for name in named)
    problem = Variant.from_json(grid | {"rules": [*grid.get("rules", []), *added]}).problem()
    for name in named:
        if name in KINDS and name not in problem.kind.split("+"):
            raise Misread(f"a {name} puzzle needs its {KINDS[name]!r}, and this one has none")
    return problem


def solution_from(value: Any, problem: Problem) -> Solution:
    if isinstance(problem, Puzzle):
        return digits_of(value)
    if isinstance(value, dict):
        value = " ".join(f"{name}={number}" for name, number in value.items())
    if problem.variant and not isinstance(value, str):
        return tuple(digits_of(value))
    return problem.read_answer(str(value))


def _givens(value: Any) -> Any:
    """A grid that is no Sudoku's size has symbols of its own, which `Variant` reads."""
    if isinstance(value, str) and value.replace(".", "0").replace("/", "0").isalnum():
        if not MIN_SIZE**2 <= len(value.replace("/", "")) <= MAX_SIZE**2:
            return value
    elif isinstance(value, list) and len(value) in (2, 3, 9) and len(str(value)) < 40:
        return value
    return list(digits_of(value))


def _unquoted(key: str, value: Any) -> Any:
    """A table's cell holds a list as its JSON."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith("[") else value
    except (ValueError, RecursionError):
        raise Misread(f"the {key} are not valid JSON") from None
