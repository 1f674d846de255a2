"""Parsing FlatZinc text into its declarations, its constraints and its goal."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from compare.readers.streams import Unreadable

MAX_NESTING = 50

_TOKEN = re.compile(
    r"""(?:[\s\xa0]|%.*|/\*(?s:.*?)(?:\*/|\Z))*+
    (?: (?P<float>   [-+]?\d+(?:\.\d+(?:[eE][-+]?\d+)?|[eE][-+]?\d+) )
      | (?P<integer> [-+]?(?:0x[0-9a-fA-F]+|0o[0-7]+|\d+) )
      | (?P<name>    [A-Za-z_]\w* )
      | (?P<string>  "(?:[^"\\\n]|\\.)*+" )
      | (?P<sign>    \.\.|::|\S|\Z ) )""",
    re.VERBOSE | re.ASCII,
)


class Call(NamedTuple):
    """A constraint or an annotation. An argument is an int, a float, a name, a list, a range, a
    frozenset or another call.
    """

    name: str
    args: list[Any]


Annotations = dict[str, list[Any]]


class Declaration(NamedTuple):
    """A parameter, a variable, or an array of either."""

    name: str
    is_variable: bool
    length: int | None  # the length of an array, or None if it is not one
    kind: Any  # "bool", "int", "float", "string", "set", or the integers that it may be
    annotations: Annotations
    value: Any
    universe: Any = None  # for a set: "int", or the integers that it may hold


class ConstraintItem(NamedTuple):
    """One constraint, which is a call of a predicate."""

    call: Call
    annotations: Annotations


class Goal(NamedTuple):
    """The solve item, whose sense is satisfy, minimize or maximize."""

    sense: str
    objective: Any
    annotations: Annotations


class FlatZincParser:
    """A recursive descent parser. `word` and `kind` describe the token that comes next."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = _TOKEN.finditer(text)
        self.line = 1
        self.counted = 0  # the offset up to which line breaks have been counted
        self.word = self.kind = ""
        self.take()

    def items(self) -> Iterator[Declaration | ConstraintItem | Goal]:
        """Yield each item. While the caller handles one, `self.line` is that item's first line."""
        while self.word:
            self.move_line()
            if self.skip("predicate"):
                while self.word not in (";", ""):
                    self.take()
            elif self.skip("constraint"):
                yield ConstraintItem(Call(self.name(), self.listed("(", ")")), self.annotations())
            elif self.skip("solve"):
                annotations = self.annotations()
                sense = self.word
                self.expect("satisfy", "minimize", "maximize")
                yield Goal(sense, None if sense == "satisfy" else self.value(), annotations)
            else:
                yield self.declaration()
            self.expect(";")

    def declaration(self) -> Declaration:
        length = universe = None
        if self.skip("array"):
            match self.listed("[", "]"):
                case [range(start=1, stop=stop)]:
                    length = max(0, stop - 1)
                case _:
                    raise self.error("an array's indexes are 1..n in FlatZinc")
            self.expect("of")
        is_variable = self.skip("var")
        if self.skip("set"):
            self.expect("of")
            kind, universe = "set", self.value()
        else:
            word = self.word
            kind = self.value()
            if isinstance(kind, float):
                kind = "float"
            if not (
                kind in ("bool", "int", "float", "string") or isinstance(kind, range | frozenset)
            ):
                raise self.error(f"expected a type, a constraint or solve, and found {word!r:.40}")
        self.expect(":")
        name = self.name()
        annotations = self.annotations()
        value = self.value() if self.skip("=") else None
        return Declaration(name, is_variable, length, kind, annotations, value, universe)

    def annotations(self) -> Annotations:
        found = {}
        while self.skip("::"):
            name = self.take() if self.kind == "string" else self.name()
            found[name] = self.listed("(", ")") if self.word == "(" else []
        return found

    def value(self, depth: int = 0) -> Any:
        if depth > MAX_NESTING:
            raise self.error(f"it is nested past the limit of {MAX_NESTING} levels")
        if self.kind == "integer":
            low = self.integer()
            return range(low, self.integer() + 1) if self.skip("..") else low
        if self.kind == "float":
            # Floats are refused later, so one number can stand for a range or a set of them.
            number = float(self.take())
            if self.skip(".."):
                self.value(depth + 1)
            return number
        if self.word == "[":
            return self.listed("[", "]", depth)
        if self.word == "{":
            items = self.listed("{", "}", depth)
            if not all(isinstance(item, int | float) for item in items):
                raise self.error("a set holds only numbers")
            return next((item for item in items if isinstance(item, float)), frozenset(items))
        if self.kind == "string":
            return Call(self.take(), [])
        name = self.name("a value")
        if name in ("false", "true"):
            return int(name == "true")
        if self.word == "[":  # MiniZinc 1 wrote an array's item as name[index].
            return Call("[]", [name, *self.listed("[", "]", depth)])
        return Call(name, self.listed("(", ")", depth)) if self.word == "(" else name

    def listed(self, opening: str, closing: str, depth: int = 0) -> list[Any]:
        self.expect(opening)
        items = []
        while not self.skip(closing):
            items.append(self.value(depth + 1))
            if self.word != closing:
                self.expect(",", closing)
        return items

    def integer(self) -> int:
        if self.kind != "integer" or len(self.word) > 30:
            raise self.unexpected("an integer of up to 30 digits")
        word = self.take()
        return int(word, 0 if "x" in word or "o" in word else 10)

    def name(self, wanted: str = "a name") -> str:
        if self.kind != "name":
            raise self.unexpected(wanted)
        return self.take()

    def take(self) -> str:
        """Return the next word, and move past it."""
        word = self.word
        self.token = next(self.tokens)
        self.kind = self.token.lastgroup or ""
        self.word = self.token[self.kind]
        return word

    def skip(self, word: str) -> bool:
        """Move past the next word if it is this one, and say whether it was."""
        return self.word == word and bool(self.take())

    def expect(self, *words: str) -> None:
        if self.word not in words:
            raise self.unexpected(" or ".join(map(repr, words)))
        self.take()

    def move_line(self) -> None:
        place = self.token.start(self.kind) if self.word else self.token.start()
        self.line += self.text.count("\n", self.counted, place)
        self.counted = place

    def unexpected(self, wanted: str) -> Unreadable:
        found = f"{self.word!r:.40}" if self.word else "the end of the file"
        return self.error(f"expected {wanted}, and found {found}")

    def error(self, cause: str) -> Unreadable:
        self.move_line()
        return Unreadable(cause, self.line)
