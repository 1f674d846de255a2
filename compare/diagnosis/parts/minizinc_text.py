"""Finding the constraints and the variables in MiniZinc's source text.

Everything here works on *code*: a text whose comments and strings have been blanked out, so that
its positions are those of the text.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(r"<->|->|<-|\\/|/\\|[()\[\]{},]|\b(?:if|endif|let|xor)\b")
_OPENING, _CLOSING = {"(", "[", "{", "if"}, {")", "]", "}", "endif"}
_WEAKER_THAN_AND = {"<->", "->", "<-", "\\/", "xor"}

CONSTRAINT = re.compile(r'constraint\b\s*(?:::\s*" *"\s*)?')
OBJECTIVE = re.compile(r"\b(?:minimize|maximize)\b\s*(?P<expression>.*)", re.DOTALL)
VARIABLE = re.compile(
    r"""(?:array\s*\[(?P<indexes>.*?)\]\s*of\s+)?
    var\s+(?P<domain>[^:]+?)\s*:\s*(?P<name>[A-Za-z_]\w*)
    (?P<annotations>[^=]*)(?P<definition>=.*)?""",
    re.VERBOSE | re.DOTALL,
)


class Span(NamedTuple):
    start: int
    end: int


class Conjunct(NamedTuple):
    """An expression that must hold by itself, once for each iteration of the loops around it."""

    span: Span
    loops: tuple[str, ...]  # the variables of the enclosing `forall`s


def trimmed(code: str, start: int, end: int) -> Span:
    piece = code[start:end]
    return Span(end - len(piece.lstrip()), start + len(piece.rstrip()))


def conjuncts(code: str, span: Span, loops: tuple[str, ...] = ()) -> Iterator[Conjunct]:
    r"""Split an expression at each `/\`, and look inside brackets and `forall`s."""
    tokens = []
    for token in _outer_tokens(code, span):
        # The body of a `let` reaches to the end of the expression, so it is not split.
        if token[0] == "let":
            break
        tokens.append(token)
    words = [token[0] for token in tokens]
    if "/\\" in words and _WEAKER_THAN_AND.isdisjoint(words):
        for piece in _pieces(code, span, [token for token in tokens if token[0] == "/\\"]):
            yield from conjuncts(code, piece, loops)
        return

    # The outline is the expression without the contents of its brackets.
    outline = "".join(code[slice(*piece)] + "|" for piece in _outside(code, span, tokens))
    if words == ["(", ")"] and outline == "||":
        yield from conjuncts(code, trimmed(code, span.start + 1, span.end - 1), loops)
    elif words == ["(", ")", "(", ")"] and outline == "forall|||":
        generators = Span(tokens[0].end(), tokens[1].start())
        body = trimmed(code, tokens[2].end(), tokens[3].start())
        yield from conjuncts(code, body, (*loops, *_loop_variables(code, generators)))
    else:
        yield Conjunct(span, loops)


def _outer_tokens(code: str, span: Span) -> Iterator[re.Match[str]]:
    """The tokens that are inside no bracket, with the outermost brackets themselves."""
    depth = 0
    for token in _TOKEN.finditer(code, *span):
        if token[0] in _CLOSING:
            depth -= 1
        if depth == 0:
            yield token
        if token[0] in _OPENING:
            depth += 1


def _pieces(code: str, span: Span, separators: list[re.Match[str]]) -> list[Span]:
    starts = [span.start, *(separator.end() for separator in separators)]
    ends = [*(separator.start() for separator in separators), span.end]
    return [trimmed(code, start, end) for start, end in zip(starts, ends, strict=True)]


def _outside(code: str, span: Span, brackets: list[re.Match[str]]) -> list[Span]:
    """The pieces before, between and after some pairs of brackets."""
    return _pieces(code, span, brackets)[::2]


def _loop_variables(code: str, generators: Span) -> Iterator[str]:
    commas = [token for token in _outer_tokens(code, generators) if token[0] == ","]
    for piece in _pieces(code, generators, commas):
        name = re.match(r"[A-Za-z]\w*|'[^']*'", code[slice(*piece)])
        if name:
            yield name[0]
