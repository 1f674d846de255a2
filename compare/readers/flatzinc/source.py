"""Searching MiniZinc source text for the few facts that the `minizinc` program does not report."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r"[A-Za-z_]\w*|'[^'\n]*'"
_COMMENT_OR_STRING = re.compile(r"""'[^'\n]*'|%.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+\"""")
_DECLARATION = re.compile(
    rf"""\s*+(?!(?:constraint|solve|output|predicate|function|test|annotation)\b)
    (?P<type>.*?) (?<!:):\s*(?P<name>{_NAME})
    \s*+(?P<annotations>::[^=]*+)? (?P<definition>=|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_RANDOM_CALL = re.compile(
    r"\b(bernoulli|binomial|cauchy|chisquared|discrete_distribution|exponential|fdistribution"
    r"|gamma|lognormal|normal|poisson|tdistribution|uniform|weibull)\s*\("
)


class SourceDeclaration(NamedTuple):
    is_variable: bool
    is_output_only: bool
    reads: list[str]  # the names in its definition


class Include(NamedTuple):
    file: str
    start: int  # where the file's name starts in the text
    end: int


def masked(text: str) -> str:
    """The text with comments and strings blanked out, so that all positions stay the same."""

    def blank(found: re.Match[str]) -> str:
        if found[0].startswith("'"):  # a quoted name, in which % begins no comment
            return found[0]
        return re.sub(r".", " ", found[0])

    return _COMMENT_OR_STRING.sub(blank, text)


def without_comments(text: str) -> str:
    """Like `masked`, but each string keeps its quotes, so that it is still part of its item."""

    def blank(found: re.Match[str]) -> str:
        if found[0].startswith('"'):
            return f'"{masked(found[0])[2:]}"'
        return masked(found[0])

    return _COMMENT_OR_STRING.sub(blank, text)


def code_of(text: str) -> str:
    """The text without its comments, its indents and its empty lines."""

    def kept(found: re.Match[str]) -> str:
        return " " if found[0].startswith(("%", "/*")) else found[0]

    lines = _COMMENT_OR_STRING.sub(kept, text).splitlines()
    return "\n".join(filter(None, map(str.strip, lines)))


def names_in(text: str) -> list[str]:
    return [name.strip("'") for name in re.findall(_NAME, text)]


def includes(text: str) -> Iterator[Include]:
    code = masked(text)
    for found in re.finditer(r'\binclude\s*"([^"\n]*)"', text):
        if code.startswith("include", found.start()):
            yield Include(found[1], *found.span(1))


def has_solve_item(text: str) -> bool:
    return bool(re.search(r"\bsolve\b", masked(text)))


def draws_random_numbers(text: str) -> bool:
    return bool(_RANDOM_CALL.search(masked(text)))


def assigned_names(data: str) -> set[str]:
    """The names that a .dzn file assigns."""
    return {name.strip("'") for name in re.findall(rf"(?:\A|;)\s*({_NAME})\s*=", masked(data))}


def declarations(text: str) -> dict[str, SourceDeclaration]:
    """The declarations at the top level of a model, by name."""
    code = masked(text)
    found = {}
    for start, end in items(code):
        parts = _DECLARATION.match(code[start:end])
        if parts:
            # The definition is taken from the unmasked text, since a string can interpolate
            # variables.
            definition = text[start + parts.end() : end]
            found[parts["name"].strip("'")] = SourceDeclaration(
                is_variable=bool({"var", "any"} & set(names_in(parts["type"]))),
                is_output_only="output_only" in names_in(parts["annotations"] or ""),
                reads=names_in(definition),
            )
    return found


def items(code: str) -> Iterator[tuple[int, int]]:
    """Where each item of a masked text starts and ends, without its semicolon."""
    start = depth = 0
    for sign in re.finditer(r"[{};]", code):
        if sign[0] == "{":
            depth += 1
        elif sign[0] == "}":
            depth -= 1
        elif depth == 0:
            yield start, sign.start()
            start = sign.end()
    yield start, len(code)


def flatzinc_as_model(text: str, prefix: str) -> str:
    """Rewrite FlatZinc so that MiniZinc accepts it as a model. Every item stays on its line.

    Annotations are removed, since MiniZinc may not know them. Declared names get a prefix, since
    they may be MiniZinc's keywords.
    """
    code = masked(text)
    kept, position = [], 0
    for annotation in re.finditer(r"::\s*\w*\s*", code):
        if annotation.start() < position:  # This annotation is inside another one.
            continue
        end = _after_arguments(code, annotation.end())
        kept += [
            code[position : annotation.start()],
            " ",
            "\n" * code.count("\n", annotation.start(), end),
        ]
        position = end
    code = "".join(kept) + code[position:]
    declared = set(re.findall(r":\s*(\w+)\s*[;=]", code))

    def renamed(name: re.Match[str]) -> str:
        return prefix + name[0] if name[0] in declared else name[0]

    return re.sub(r"\b[A-Za-z_]\w*\b(?!\s*\()", renamed, code)


_PARENTHESIS = re.compile(r"[()]")


def _after_arguments(code: str, start: int) -> int:
    if not code.startswith("(", start):
        return start
    depth = 0
    for sign in _PARENTHESIS.finditer(code, start):
        depth += 1 if sign[0] == "(" else -1
        if depth == 0:
            return sign.end()
    return len(code)
