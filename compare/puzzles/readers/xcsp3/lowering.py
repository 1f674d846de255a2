"""XCSP3's constraints, written in our notation. No variable is added, so the count is kept."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import combinations, pairwise
from typing import Any
from xml.etree.ElementTree import Element

from pycsp3.parser.xentries import XSlide

from compare.puzzles.readers.xcsp3 import terms
from compare.puzzles.readers.xcsp3.declarations import Declarations
from compare.puzzles.readers.xcsp3.outline import Outline
from compare.puzzles.readers.xcsp3.terms import Term, Unsupported
from solvers.problems.model import MAX_CONSTRAINTS, MAX_TEXT

COMPACT = re.compile(r"^\w+\[(?:\d+\]\[)*+(?:\]|\d+\.\.)|^-?\d+x")  # x[], x[1..3] or 0x3
PARAMETER = re.compile(r"%(\d+|\.\.\.)")


def lower(outline: Outline) -> dict[str, Any]:
    """The instance as a model in JSON."""
    declared = Declarations(outline.root)
    for element in outline.root.findall("variables/*"):
        with _blamed(outline, element):
            declared.declare(element)
    if not declared.domains:
        outline.refuse(outline.root, "the instance has no variables")
    constraints: list[str] = []
    length = 0
    for element in _without_blocks(outline.root.findall("constraints/*")):
        with _blamed(outline, element):
            uses = _uses(element, declared)
        for place, constraint in uses:
            with _blamed(outline, place):
                for term in LOWERINGS[constraint.element.tag](constraint):
                    constraints.append(term.bare)
                    length += len(term.text)
                    if len(constraints) > MAX_CONSTRAINTS or length > MAX_TEXT:
                        raise Unsupported(
                            f"the constraints come to more than the limit of {MAX_CONSTRAINTS:,},"
                            f" or of {MAX_TEXT:,} characters"
                        )
    # Arrays often have cells that no constraint has. XCSP3's solvers leave those out of a count.
    variables = {name: values for name, values in declared.domains.items() if name in declared.used}
    return {"variables": variables or declared.domains, "constraints": constraints}


@contextmanager
def _blamed(outline: Outline, element: Element) -> Iterator[None]:
    try:
        yield
    except Unsupported as error:
        outline.refuse(element, f"<{element.tag}>: {error}")
    except RecursionError:
        outline.refuse(element, f"<{element.tag}>: it is nested too deeply")
    except (AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
        said = f" ({str(error)[:80]})" if str(error) else ""  # the parser mostly just asserts
        outline.refuse(element, f"<{element.tag}> is not valid XCSP3{said}")


def _without_blocks(elements: Iterable[Element]) -> Iterator[Element]:
    for element in elements:
        yield from _without_blocks(element) if element.tag == "block" else [element]


class Stated:
    """One constraint: its element and, if that is a template, what %0, %1 and %... stand for."""

    def __init__(self, element: Element, declared: Declarations, args: Sequence[str] = ()) -> None:
        self.element, self.declared, self.args = element, declared, args

    def texts(self, tag: str) -> list[str]:
        """The parts with a tag. A constraint of one part may leave its tag out."""
        bare = tag in ("list", "function") and not len(self.element)
        return [self.filled(part) for part in ([self.element] if bare else self.element.iter(tag))]

    def filled(self, part: Element) -> str:
        def argument(parameter: re.Match[str]) -> str:
            if parameter[1] == "...":
                gap = "," if self.element.tag == "intension" else " "
                return gap.join(self.args[_parameters(self.element) :])
            if int(parameter[1]) >= len(self.args):
                raise Unsupported(f"there is no argument for {parameter[0]}")
            return self.args[int(parameter[1])]

        return PARAMETER.sub(argument, part.text or "")

    def text(self, tag: str) -> str:
        if len(texts := self.texts(tag)) != 1:
            raise Unsupported(f"it needs one <{tag}>, and has {len(texts)}")
        return texts[0]

    def has(self, tag: str) -> bool:
        return self.element.find(tag) is not None

    def attribute(self, tag: str, name: str, default: str) -> str:
        return next((part.get(name, default) for part in self.element.iter(tag)), default)

    def items(self, tag: str = "list") -> list[Term]:
        return self.declared.list_of(self.text(tag))

    def condition(self, left: Term) -> Term:
        if self.has("value"):
            return terms.relation("eq", left, self.declared.expression(self.text("value")))
        return self.declared.condition(left, self.text("condition"))

    def order(self) -> str:
        if (name := self.text("operator")) not in ("lt", "le", "ge", "gt"):
            raise Unsupported(f"the operator must be lt, le, ge or gt, and not {name[:40]}")
        return name


@cache
def _parameters(template: Element) -> int:
    return max(map(int, re.findall(r"%(\d+)", " ".join(template.itertext()))), default=-1) + 1


def _uses(element: Element, declared: Declarations) -> list[tuple[Element, Stated]]:
    """The constraints that an element stands for, each with the element to blame for it."""

    def words(part: Element) -> list[str]:
        written = re.sub(r",\s+", ",", part.text or "").split()
        return [
            str(item)
            for word in written
            for item in (declared.sequence(word) if COMPACT.search(word) else [word])
        ]

    if element.tag not in ("group", "slide"):
        return [(element, Stated(element, declared))]
    templates = [part for part in element if part.tag in LOWERINGS]
    if len(templates) != 1:
        raise Unsupported(f"it needs one constraint as its template, and has {len(templates)}")
    if element.tag == "group":
        return [(a, Stated(templates[0], declared, words(a))) for a in element.findall("args")]
    lists = element.findall("list")
    width = _parameters(templates[0]) if len(lists) == 1 else 1
    offsets = [int(part.get("offset", 1)) for part in lists]
    collects = [int(part.get("collect", width)) for part in lists]
    sequences = [words(part) for part in lists]
    if min(offsets + collects) < 1 or any(n > len(s) + 1 for n, s in _paired(collects, sequences)):
        raise Unsupported("offset and collect must be at least 1, and collect must fit its list")
    scopes = XSlide.build_scopes(sequences, offsets, collects, element.get("circular") == "true")
    return [(element, Stated(templates[0], declared, scope)) for scope in scopes]


def _paired(left: Sequence[Any], right: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    if len(left) != len(right):
        raise Unsupported(f"lists of {len(left)} and {len(right)} items must be equally long")
    return zip(left, right, strict=True)


def _all_pairs(items: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    if math.comb(len(items), 2) > MAX_CONSTRAINTS:
        raise Unsupported(f"its pairs come to more than the limit of {MAX_CONSTRAINTS:,}")
    return combinations(items, 2)


def _rows_and_columns(stated: Stated) -> list[list[list[Term]]]:
    rows = _equally_long(stated.declared.matrix(stated.text("matrix")))
    return [rows, [list(column) for column in zip(*rows, strict=True)]]


def _lists(stated: Stated) -> list[list[Term]]:
    return _equally_long([stated.declared.list_of(text) for text in stated.texts("list")])


def _equally_long(lists: list[list[Term]]) -> list[list[Term]]:
    if len({len(items) for items in lists}) != 1:
        raise Unsupported("it needs lists that are equally long")
    return lists


def intension(stated: Stated) -> Iterator[Term]:
    yield stated.declared.expression(stated.text("function"))


def extension(stated: Stated) -> Iterator[Term]:
    scope, allowed = stated.items(), not stated.has("conflicts")
    text = stated.text("supports" if allowed else "conflicts")
    if len(scope) == 1 and not text.startswith("("):
        cases = [terms.member(scope[0], stated.declared.values(text))]
    else:
        cases = [
            Term(f"({_tuple([scope[column].text for column in columns])} in {rows})")
            if columns
            else terms.all_of([])
            for columns, rows in _tables(stated.declared, text, len(scope)).items()
        ]
    if allowed:
        yield terms.any_of(cases)
    else:
        yield from (terms.operation("not", [case]) for case in cases)


@cache  # a group's constraints share their table
def _tables(declared: Declarations, text: str, arity: int) -> dict[tuple[int, ...], str]:
    """A * matches any value, so rows with stars in the same columns are a table of the others."""
    integer = "(?:0|-?[1-9][0-9]*+)"
    if arity > 1 and re.fullmatch(rf"(?:\({integer}(?:,{integer}){{{arity - 1}}}\))++", text):
        return {tuple(range(arity)): f"[{text.replace(')(', '), (')}]"}  # the usual, and quickest
    value = cache(lambda word: declared.constant(word).text)
    tables = defaultdict(list)
    for row in declared.tuples(text):
        if len(row) != arity:
            raise Unsupported(f"the tuple ({','.join(row)[:40]}) does not have {arity} values")
        columns = tuple(column for column, word in enumerate(row) if word != "*")
        tables[columns].append(_tuple([value(row[column]) for column in columns]))
    return {columns: f"[{', '.join(rows)}]" for columns, rows in tables.items()}


def _tuple(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def all_different(stated: Stated) -> Iterator[Term]:
    if len(stated.texts("list")) > 1:
        if stated.has("except"):
            raise Unsupported("<except> is not supported with several lists")
        yield from (terms.differ(*pair) for pair in _all_pairs(_lists(stated)))
        return
    matrix = stated.has("matrix")
    for lines in _rows_and_columns(stated) if matrix else [[stated.items()]]:
        for line in lines:
            if stated.has("except"):
                excepted = stated.items("except")
                for a, b in _all_pairs(line):
                    yield terms.any_of([terms.relation("ne", a, b), terms.member(a, excepted)])
            elif len(line) > 1:
                yield Term(f"all_different({terms.listed(line)})")


def all_equal(stated: Stated) -> Iterator[Term]:
    return (terms.relation("eq", a, b) for a, b in pairwise(stated.items()))


def ordered(stated: Stated) -> Iterator[Term]:
    items = stated.items()
    lefts = items[:-1]
    if stated.has("lengths"):
        lefts = [terms.total(pair) for pair in _paired(lefts, stated.items("lengths"))]
    order = stated.order()
    return (terms.relation(order, a, b) for a, b in _paired(lefts, items[1:]))


def lex(stated: Stated) -> Iterator[Term]:
    for lines in _rows_and_columns(stated) if stated.has("matrix") else [_lists(stated)]:
        for left, right in pairwise(lines):
            yield from terms.lexicographic(stated.order(), left, right)


def weighted_sum(stated: Stated) -> Iterator[Term]:
    items = stated.items()
    if stated.has("coeffs"):
        pairs = _paired(stated.items("coeffs"), items)
        items = [item if k.text == "1" else terms.joined("*", [k, item]) for k, item in pairs]
    yield stated.condition(terms.total(items))


def _occurrences(items: Sequence[Term], values: Sequence[Term]) -> Term:
    if len(values) == 1 and items:
        return Term(f"count([{terms.listed(items)}], {values[0].bare})")
    return terms.total([terms.member(item, values) for item in items])


def count(stated: Stated) -> Iterator[Term]:
    yield stated.condition(_occurrences(stated.items(), stated.items("values")))


def cardinality(stated: Stated) -> Iterator[Term]:
    items, values = stated.items(), stated.items("values")
    for value, occurs in _paired(values, stated.declared.values(stated.text("occurs"))):
        found = _occurrences(items, [value])
        within = isinstance(occurs, range)
        yield terms.member(found, [occurs]) if within else terms.relation("eq", found, occurs)
    if stated.attribute("values", "closed", "false") == "true":
        yield from (terms.member(item, values) for item in items)


def extreme(stated: Stated) -> Iterator[Term]:
    yield stated.condition(terms.operation(stated.element.tag[:3], stated.items()))


def element(stated: Stated) -> Iterator[Term]:
    def from_zero(index: Term, tag: str, attribute: str) -> Term:
        start = terms.number(int(stated.attribute(tag, attribute, "0")))
        return index if start.text == "0" else terms.operation("sub", [index, start])

    if (rank := stated.attribute("index", "rank", "any")) != "any":
        raise Unsupported(f'rank="{rank[:40]}" is not supported')
    if not stated.has("index"):
        yield terms.any_of([stated.condition(item) for item in stated.items()])
        return
    indexes = stated.items("index")
    if len(indexes) != 1 + stated.has("matrix"):
        raise Unsupported("a list needs one index, and a matrix two")
    if stated.has("matrix"):
        rows = _rows_and_columns(stated)[0]
        items, width = [item for row in rows for item in row], len(rows[0])
        column = from_zero(indexes[1], "matrix", "startColIndex")
        index = Term(f"({from_zero(indexes[0], 'matrix', 'startRowIndex')} * {width} + {column})")
        declared = column.text in stated.declared.domains
        if not (declared and column.natural and stated.declared.span(column.text).stop <= width):
            yield terms.member(column, [range(width)])  # or it would reach into another row
    else:
        items, index = stated.items(), from_zero(indexes[0], "list", "startIndex")
    yield stated.condition(Term(f"[{terms.listed(items)}][{index.bare}]"))


def instantiation(stated: Stated) -> Iterator[Term]:
    for item, value in _paired(stated.items(), stated.declared.sequence(stated.text("values"))):
        if not (isinstance(value, str) and value == "*"):
            yield terms.relation("eq", item, stated.declared.term(value))


def clause(stated: Stated) -> Iterator[Term]:
    yield terms.any_of(stated.items())


LOWERINGS: dict[str, Callable[[Stated], Iterator[Term]]] = {
    "intension": intension,
    "extension": extension,
    "allDifferent": all_different,
    "allEqual": all_equal,
    "ordered": ordered,
    "lex": lex,
    "sum": weighted_sum,
    "count": count,
    "cardinality": cardinality,
    "minimum": extreme,
    "maximum": extreme,
    "element": element,
    "instantiation": instantiation,
    "clause": clause,
}
