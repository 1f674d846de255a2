"""Constraints and domains, cited by the source lines that state them."""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from compare.diagnosis.parts import Parts
from compare.diagnosis.parts.base import DeclaredDomain, Place
from compare.report.document import Verbatim
from compare.report.forms.terminal import WIDTH
from compare.text import listing, one_line, some

MAX_LINES = 20  # the most source lines of one list that are printed
MAX_IN_SENTENCE = 6
MAX_NAMES = 8
MAX_EXAMPLES = 3
LONGEST_EXAMPLE = 200  # the most characters of an example or a source line
KEPT_AT_END = 20
INDENT = "    "


class CitedLine(NamedTuple):
    """A source line, and how many of its constraints are meant."""

    file: str
    line: int | None  # None for a constraint whose line is not known
    text: str
    count: int  # type: ignore[assignment]
    variables: list[str]
    examples: list[str]  # the first few of those constraints, if they add to the text

    @property
    def place(self) -> str:
        return str(Place(self.file, self.line))


class CitedDomain(NamedTuple):
    """A domain that is part of the cause, with the variables that have it."""

    domain: str
    variables: list[str]
    file: str | None
    line: int | None


def cited_lines(parts: Parts, constraints: Sequence[int]) -> list[CitedLine]:
    lines = []
    for number, members in enumerate(parts.by_line(constraints).values()):
        scope = dict.fromkeys(variable for each in members for variable in parts.scope(each))
        variables = list(filter(None, map(parts.name, scope)))
        # A conflict that has not been minimised can have too many lines to describe them all.
        described = members[:MAX_EXAMPLES] if number < MAX_LINES else []
        examples = [
            _cut(one_line(parts.meaning(each), sys.maxsize), LONGEST_EXAMPLE) for each in described
        ]
        text = _cut(one_line(parts.text(members[0]), sys.maxsize), LONGEST_EXAMPLE)
        examples = [each for each in examples if each not in ("", text)]
        lines.append(CitedLine(*parts.place(members[0]), text, len(members), variables, examples))
    return sorted(lines, key=lambda each: (each.line is None, each.file, each.line or 0))


def cited_domains(parts: Parts, variables: Sequence[int]) -> list[CitedDomain]:
    names: dict[DeclaredDomain, list[str]] = defaultdict(list)
    for variable in variables:
        domain = parts.domain(variable)
        assert domain
        names[domain].append(parts.name(variable))
    return [
        CitedDomain(domain.text, own, *(domain.place or (None, None)))
        for domain, own in names.items()
    ]


def listed(lines: Sequence[CitedLine]) -> Verbatim:
    """Source lines, each with what is known of its constraints."""
    printed = []
    for line in lines[:MAX_LINES]:
        if line.line:
            printed += [f"{line.count:,} of {line.place}", INDENT + line.text]
        else:
            printed.append(line.text)
        printed += [f"{INDENT}- {example}" for example in line.examples]
        if line.examples and line.count > MAX_EXAMPLES:
            printed.append(f"{INDENT}- and {line.count - MAX_EXAMPLES:,} more")
        shown = " ".join([line.text, *line.examples])
        if not all(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", shown) for name in line.variables):
            printed.append(f"{INDENT}on {some_names(line.variables, WIDTH - 2 * len(INDENT))}")
    if len(lines) > MAX_LINES:
        printed.append(f"and {len(lines) - MAX_LINES:,} more, which --format json lists")
    return Verbatim("\n".join(_cut(line) for line in printed))


def _cut(line: str, width: int = WIDTH) -> str:
    """Shorten a line in the middle, since its end often has the bound that matters."""
    if len(line) <= width:
        return line
    return f"{line[: width - KEPT_AT_END - 5]} ... {line[-KEPT_AT_END:]}"


def some_names(names: list[str], width: int = 2 * WIDTH) -> str:
    """As many of the names as fit, and the number of the others."""
    texts = (some(names, most) for most in range(MAX_NAMES, 1, -1))
    return next((text for text in texts if len(text) <= width), some(names, 1))


def in_words(lines: Sequence[CitedLine]) -> str:
    """The lines as a phrase, such as "3 of roster.py:7 and 5 of roster.py:10"."""
    if len(lines) > MAX_IN_SENTENCE or not all(line.line for line in lines):
        count = sum(line.count for line in lines)
        return "the constraint above" if count == 1 else f"the {count:,} constraints above"
    return listing([f"{line.count:,} of {line.place}" for line in lines])
