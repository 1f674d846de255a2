"""Shows variables and values as the user wrote them.

A model has only identifiers and integers, so a translation must rename a variable such as `x[1,2]`
and number a value such as "red". Answers are shown with the user's own names and values.
"""

import json
import keyword
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from solvers.problems.declarations import Domain, brief

_WORD = r'"(?:[^"\\]|\\.)*"|[^\s="]*'
_PAIR = re.compile(rf"({_WORD})=({_WORD})(?!\S)|\S+")
_BARE = re.compile(r'[^\s="#][^\s="]*')


def identifiers(labels: Iterable[str]) -> list[str]:
    """Make a distinct identifier that resembles each label, such as `x_1_2` for `x[1,2]`."""
    names: dict[str, None] = {}
    for place, label in enumerate(labels):
        name = re.sub("[^0-9A-Za-z]+", "_", label[:40]).strip("_") or f"v{place}"
        if name[0].isdigit():
            name = f"v{name}"
        while name in names or keyword.iskeyword(name):
            name += f"_{place}"
        names[name] = None
    return list(names)


def _word(text: str, never_first: tuple[str, ...] = ()) -> str:
    """The text as it is, or in quotes if it would not be read back as one word."""
    if text.isprintable() and _BARE.fullmatch(text) and not text.startswith(never_first):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())


def name_word(name: str) -> str:
    # A name that starts with one of these is quoted, or a spreadsheet would take it for a formula.
    return _word(name, ("+", "-", "@"))


def value_word(value: str) -> str:
    return _word(value)


def read_pairs(text: str) -> list[tuple[str, str]]:
    """The words on both sides of each `name=value`, with any quotes that they have."""
    pairs: list[tuple[str, str]] = _PAIR.findall(text)
    if ("", "") in pairs:
        raise ValueError(f"{brief(text)} is not a list of name=value")
    return pairs


class Shown:
    """The user's own names for a model's variables and values.

    It is made from `{variable: {"name": text, "values": [texts]}}`, where either key may be left
    out. The values' texts are in the order of the domain.
    """

    def __init__(self, given: Mapping[str, Any], domains: Mapping[str, Domain]) -> None:
        if not isinstance(given, Mapping):
            raise ValueError('shown is as in {"x": {"name": "x[1]", "values": ["red", "blue"]}}')
        self.json: dict[str, Any] = {}
        self.names: dict[str, str] = {}
        self.values: dict[str, dict[int, str]] = {}
        for variable, entry in given.items():
            if variable not in domains:
                raise ValueError(f"shown: {brief(variable)} is not a declared variable")
            if not isinstance(entry, Mapping) or set(entry) - {"name", "values"}:
                raise ValueError(f'shown: {variable} can have a "name" and "values"')
            name = entry.get("name", variable)
            texts = entry.get("values", ())
            if not isinstance(texts, list | tuple) or {*map(type, [name, *texts])} != {str}:
                raise ValueError(f"shown: {variable} needs a text as its name, and for each value")
            if name != variable:
                self.names[variable] = name_word(name)
                self.json[variable] = {"name": name}
            if texts:
                if not len(set(texts)) == len(texts) == len(domains[variable]):
                    raise ValueError(f"shown: {variable} needs a different text for each value")
                self.values[variable] = dict(zip(domains[variable], map(_word, texts), strict=True))
                self.json.setdefault(variable, {})["values"] = list(texts)
        self.variables = {self.name(variable): variable for variable in domains}
        if len(self.variables) < len(domains):
            raise ValueError("shown: two variables have the same name")

    def name(self, variable: str) -> str:
        return self.names.get(variable, variable)

    def value(self, variable: str, number: int | None) -> str:
        """A value as the user wrote it. A number that stands for no value is shown like `#7`."""
        if variable not in self.values or number is None:
            return str(number)
        return self.values[variable].get(number, f"#{number}")

    def text(self, pairs: Iterable[tuple[str, int | None]]) -> str:
        """`name=value` for each variable that has a value."""
        if not self.json:
            return " ".join([f"{name}={value}" for name, value in pairs if value is not None])
        return " ".join([f"{self.name(n)}={self.value(n, v)}" for n, v in pairs if v is not None])

    def read(self, text: str) -> Iterator[tuple[str, int]]:
        """The reverse of `text`."""
        for pair in _PAIR.finditer(text):
            variable = self.variables.get(pair[1], "")
            word = pair[2] or ""
            texts = self.values.get(variable)
            if texts and word.startswith("#"):
                word = word.removeprefix("#")
            elif texts:
                numbers = (str(number) for number, own in texts.items() if own == word)
                word = next(numbers, "")
            if not variable or not word.removeprefix("-").isdecimal():
                raise ValueError(
                    f"{brief(pair[0])} does not give a value to a variable of the model"
                )
            yield variable, int(word)


def read_notes(notes: Sequence[str]) -> tuple[str, ...]:
    if not isinstance(notes, list | tuple) or not all(isinstance(note, str) for note in notes):
        raise ValueError(f"notes are a list of texts, not {brief(notes)}")
    return tuple(dict.fromkeys(notes))
