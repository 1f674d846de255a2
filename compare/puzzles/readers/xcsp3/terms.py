"""XCSP3's operators, written in our notation."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

MAX_POWER = 64
MAX_TERM = 16 << 20  # characters; some operators write an operand twice, so nesting can explode

RELATIONS = {"lt": "<", "le": "<=", "ge": ">=", "gt": ">", "eq": "==", "ne": "!="}
# The least and the most operands of each operator.
ARITIES = (
    dict.fromkeys(["neg", "abs", "sqr", "not"], (1, 1))
    | dict.fromkeys(["sub", "div", "mod", "pow", "dist", "lt", "le", "ge", "gt", "imp"], (2, 2))
    | dict.fromkeys(["add", "mul", "min", "max", "and", "or", "xor"], (1, MAX_TERM))
    | dict.fromkeys(["eq", "ne", "iff"], (2, MAX_TERM))
    | {"if": (3, 3)}
)


class Unsupported(ValueError):
    """Its text is a cause that a user can read."""


class Term(NamedTuple):
    """An expression that is safe as an operand: if it starts with a bracket, that encloses it."""

    text: str
    natural: bool = True  # it is never negative

    def __str__(self) -> str:
        return self.text

    @property
    def bare(self) -> str:
        return self.text[1:-1] if self.text[0] == "(" else self.text

    @property
    def constant(self) -> bool:
        return self.text.lstrip("-").isdecimal()


def number(value: int) -> Term:
    return Term(str(value), value >= 0)


def listed(terms: Iterable[Term]) -> str:
    return ", ".join(term.bare for term in terms)


def joined(symbol: str, terms: Sequence[Term]) -> Term:
    if len(terms) == 1:
        return terms[0]
    return Term(f"({f' {symbol} '.join(map(str, terms))})", all(t.natural for t in terms))


def relation(name: str, left: Term, right: Term) -> Term:
    return Term(f"({left} {RELATIONS[name]} {right})")


def any_of(terms: Sequence[Term]) -> Term:
    return joined("or", terms) if terms else Term("(0 == 1)")


def all_of(terms: Sequence[Term]) -> Term:
    return joined("and", terms) if terms else Term("(0 == 0)")


def total(terms: Sequence[Term]) -> Term:
    if 1 <= len(terms) <= 3:
        return joined("+", terms)
    return Term(f"sum([{listed(terms)}])", all(t.natural for t in terms)) if terms else number(0)


def member(term: Term, values: Sequence[Term | range]) -> Term:
    terms = [value for value in values if isinstance(value, Term)]
    numbers = [value for value in terms if value.constant]
    cases = [Term(f"({term} in [{listed(numbers)}])")] if numbers else []
    cases += [relation("eq", term, value) for value in terms if not value.constant]
    cases += [
        Term(f"({v.start} <= {term} <= {v.stop - 1})") for v in values if isinstance(v, range)
    ]
    return any_of(cases)


def differ(left: Sequence[Term], right: Sequence[Term]) -> Term:
    return any_of([relation("ne", a, b) for a, b in zip(left, right, strict=True)])


def lexicographic(name: str, left: Sequence[Term], right: Sequence[Term]) -> list[Term]:
    """Conditions that together order two lists. Halving keeps long lists from nesting deeply."""
    if len(left) == 1:
        return [relation(name, left[0], right[0])]
    half = len(left) // 2
    head = lexicographic(f"{name[0]}e", left[:half], right[:half])
    tail = lexicographic(name, left[half:], right[half:])
    return [*head, any_of([differ(left[:half], right[:half]), all_of(tail)])]


def operation(name: str, operands: Sequence[Term]) -> Term:
    if name not in ARITIES:
        raise Unsupported(f"the operator {name} is not supported")
    if not ARITIES[name][0] <= len(operands) <= ARITIES[name][1]:
        raise Unsupported(f"the operator {name} cannot take {len(operands)} operands")
    term = _operation(name, operands)
    if len(term.text) > MAX_TERM:
        raise Unsupported(f"an expression grows past the limit of {MAX_TERM >> 20} MB")
    return term


def _operation(name: str, operands: Sequence[Term]) -> Term:
    a, b = operands[0], operands[-1]
    match name:
        case "neg":
            return Term(f"(-{a})", natural=False)
        case "abs":
            return Term(f"abs({a.bare})")
        case "sqr":
            return Term(f"({a} * {a})")
        case "add":
            return total(operands)
        case "sub":
            return Term(f"({a} - {b})", natural=False)
        case "dist":
            return Term(f"abs({a} - {b})")
        case "mul":
            return joined("*", operands)
        # XCSP3 rounds a quotient towards zero, and Python downwards.
        case "div" if a.natural and b.natural:
            return Term(f"({a} // {b})")
        case "div":
            size = f"abs({a.bare}) // abs({b.bare})"
            return Term(f"({size} if ({a} < 0) == ({b} < 0) else -({size}))", natural=False)
        case "mod" if a.natural and b.natural:
            return Term(f"({a} % {b})")
        case "mod":
            size = f"abs({a.bare}) % abs({b.bare})"
            return Term(f"({size} if {a} >= 0 else -({size}))", a.natural)
        case "pow" if b.constant and 0 <= int(b.text) <= MAX_POWER:
            return joined("*", [a] * int(b.text) or [number(1)])
        case "pow":
            raise Unsupported(f"pow is supported only with a fixed exponent of 0 to {MAX_POWER}")
        case "min" | "max":
            return Term(f"{name}([{listed(operands)}])", all(t.natural for t in operands))
        case "eq" | "iff":
            return all_of([relation("eq", *pair) for pair in pairwise(operands)])
        case "ne" if len(operands) > 2:
            return Term(f"all_different({listed(operands)})")
        case "not":
            return Term(f"(not {a})")
        case "and" | "or":
            return joined(name, operands)
        case "xor":
            return Term(f"({total(operands)} % 2 == 1)")
        case "imp":
            return Term(f"(not {a} or {b})")
        case "if":
            return Term(f"({operands[1]} if {a} else {b})", operands[1].natural and b.natural)
    return relation(name, a, b)
