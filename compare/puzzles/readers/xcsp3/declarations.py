"""The variables of an XCSP3 file, and its texts as terms over them. pycsp3 does the parsing."""

import keyword
import math
import re
from collections import ChainMap
from collections.abc import Sequence
from itertools import accumulate
from typing import Any
from xml.etree.ElementTree import Element, ElementTree

from pycsp3.classes.nodes import Node
from pycsp3.parser import methods
from pycsp3.parser.xentries import XVar
from pycsp3.parser.xparser import ParserXCSP3

from compare.puzzles.readers.xcsp3 import terms
from compare.puzzles.readers.xcsp3.terms import Term, Unsupported
from solvers.problems.checking import MAX_NESTING
from solvers.problems.declarations import MAX_VARIABLES
from solvers.problems.notation import BASIC_FUNCTIONS as FUNCTIONS

MAX_VALUES = 1_000_000  # written out, in one list or one domain with gaps

_parse_indexes = methods.parse_indexes


def _indexes_within(sizes: Sequence[int], suffix: str) -> Any:
    """Left alone, the parser takes x[0][5] of a 5 by 5 array for x[1][0]."""
    if suffix.count("[") == len(sizes):
        indexes = _parse_indexes(sizes, suffix)
        spans = [index if isinstance(index, range) else [index] for index in indexes]
        if all(span[0] >= 0 and span[-1] < size for span, size in zip(spans, sizes, strict=True)):
            return indexes
    raise Unsupported(f"{suffix} is outside its array of size {''.join(f'[{n}]' for n in sizes)}")


methods.parse_indexes = _indexes_within


class Declarations(ParserXCSP3):  # type: ignore[misc]
    def __init__(self, root: Element) -> None:
        # The parser's own start would go on to the constraints, and stop without naming a line.
        self.tree, self.discarded_classes = ElementTree(root), set[str]()
        self.map_for_vars: dict[str, Any] = {}
        self.map_for_arrays: dict[str, Any] = {}
        self.domains: dict[str, str | list[int]] = {}  # by our names
        self.by_id: dict[str, Term] = {}  # the variables, by the file's names
        self.used: set[str] = set()  # our names of those that a constraint has
        self.symbols: dict[str, int] = {}  # the values of symbolic variables, numbered as they come

    def declare(self, element: Element) -> None:
        name, kind = element.get("id", ""), element.get("type", "integer")
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise Unsupported(f"{name[:40]!r} is not a valid id")
        declared = ChainMap(self.map_for_vars, self.map_for_arrays)
        if name in declared:
            raise Unsupported(f"{name} is declared twice")
        if kind not in ("integer", "symbolic"):
            raise Unsupported(f"variables of type {kind} are not supported")
        if element.tag == "array" and not re.fullmatch(r"(\[[1-9]\d*\])+", element.get("size", "")):
            raise Unsupported(f'{name} needs a size such as size="[4][9]"')
        if not (element.text or len(element) or element.get("as") in declared):
            raise Unsupported(f'{name} needs a domain, or as="..." with an earlier id')
        size = math.prod(map(int, re.findall(r"\d+", element.get("size", ""))))
        if len(self.domains) + size > MAX_VARIABLES:
            raise Unsupported(f"there are more variables than the limit of {MAX_VARIABLES:,}")
        self.vEntries: list[Any] = []
        self.parse_variables([element])
        (entry,) = self.vEntries
        variables = [entry] if isinstance(entry, XVar) else entry.variables
        domains: dict[int, str | list[int]] = {}  # an array's variables share a few
        for variable in variables:
            if variable is not None:  # an array may have holes
                if id(variable.domain) not in domains:
                    domains[id(variable.domain)] = self.domain(variable.domain)
                self.add(variable.id, domains[id(variable.domain)])

    def domain(self, parts: Sequence[int | str | range]) -> str | list[int]:
        if len(parts) == 1 and isinstance(parts[0], range):
            return f"{parts[0].start}..{parts[0].stop - 1}"
        values: list[int] = []
        for part in parts:
            if isinstance(part, str):
                part = self.symbols.setdefault(part, len(self.symbols))
            span = part if isinstance(part, range) else range(part, part + 1)
            if len(values) + span.stop - span.start > MAX_VALUES:
                raise Unsupported(f"a domain has more values than the limit of {MAX_VALUES:,}")
            values += span
        return sorted(set(values))

    def add(self, theirs: str, domain: str | list[int]) -> None:
        ours = theirs.replace("[", "_").replace("]", "")
        while ours in self.domains or ours in FUNCTIONS or keyword.iskeyword(ours):
            ours += "_"
        self.domains[ours] = domain
        self.by_id[theirs] = Term(ours, natural=self.span(ours).start >= 0)

    def span(self, name: str) -> range:
        domain = self.domains[name]
        ends = list(map(int, domain.split(".."))) if isinstance(domain, str) else domain
        return range(ends[0], ends[-1] + 1)

    def sequence(self, text: str) -> list[Any]:
        """What the parser makes of a list. 0x3 in it is 0 0 0, and x[] the whole array."""
        if sum(map(int, re.findall(r"(?<!\w)(?:\d+|\*)x(\d+)", text))) > MAX_VALUES:
            raise Unsupported(f"a list repeats more values than the limit of {MAX_VALUES:,}")
        try:
            return list(methods.parse_sequence(self, text)) if text else []
        except AssertionError:
            raise Unsupported(f"{text[:40]} has an empty range, or a cell with no domain") from None

    def list_of(self, text: str) -> list[Term]:
        return [self.term(item) for item in self.sequence(text)]

    def values(self, text: str) -> list[Term | range]:
        return [v if isinstance(v, range) else self.term(v) for v in self.sequence(text)]

    def matrix(self, text: str) -> list[list[Term]]:
        if not text.startswith("("):
            rows = methods.parse_double_sequence_of_vars(self, _holding(text))
            return [[self.term(item) for item in row] for row in rows]
        return [self.list_of(" ".join(row)) for row in self.tuples(text)]

    def tuples(self, text: str) -> list[list[str]]:
        if not re.fullmatch(r"(\([^()]*\))*+", text := "".join(text.split())):
            raise Unsupported("tuples must look like (1,2)(3,4)")
        # As symbols, and without domains: given those, the parser drops tuples that are valid.
        return methods.parse_tuples(_holding(text), True)[0] or []

    def expression(self, text: str) -> Term:
        depths = [0, *accumulate(1 if mark == "(" else -1 for mark in re.findall("[()]", text))]
        if depths[-1] or min(depths) < 0 or not re.fullmatch(r"[^()]*|\w+\s*\(.*\)", text, re.S):
            raise Unsupported("the brackets do not match")
        if 0 in depths[1:-1]:
            raise Unsupported("there must be one expression")
        if max(depths) > MAX_NESTING:
            raise Unsupported(f"the expression is nested deeper than the limit of {MAX_NESTING}")
        for name in re.findall(r"(\w+)\s*\(", text):
            if name not in terms.ARITIES and name not in ("in", "notin", "set"):
                raise Unsupported(f"the operator {name} is not supported")
        return self.term(methods.parse_expression(self, re.sub(r"\s+\(", "(", text)))

    def condition(self, left: Term, text: str) -> Term:
        if not (parts := re.fullmatch(r"\(\s*(\w+)\s*,(.+)\)", text, re.DOTALL)):
            raise Unsupported(f"a condition must look like (le,3), and not {text[:40]}")
        name, right = parts[1], parts[2].strip()
        if name in terms.RELATIONS:
            return terms.relation(name, left, self.expression(right))
        if name not in ("in", "notin"):
            raise Unsupported(f"the operator {name} is not supported in a condition")
        inside = terms.member(left, self.values(re.sub(r"^set\(|[{},)]", " ", right).strip()))
        return inside if name == "in" else terms.operation("not", [inside])

    def constant(self, word: str) -> Term:
        return self.term(int(word) if re.fullmatch(r"[-+]?\d+", word) else word)

    def term(self, item: Any) -> Term:
        """One of the parser's variables, integers, symbols or trees."""
        if isinstance(item, XVar):
            self.used.add(self.by_id[item.id].text)
            return self.by_id[item.id]
        if isinstance(item, int):
            return terms.number(item)
        if not isinstance(item, Node):
            if isinstance(item, str) and item in self.symbols:
                return terms.number(self.symbols[item])
            raise Unsupported(f"{str(item)[:40]} is not a declared variable or value")
        name = str(item.type)
        if item.is_leaf():
            return self.term(f"%{item.cnt}" if name == "par" else item.cnt)
        if name in ("in", "notin") and len(item.cnt) == 2 and str(item[1].type) == "set":
            inside = terms.member(self.term(item[0]), [self.term(value) for value in item[1].cnt])
            return inside if name == "in" else terms.operation("not", [inside])
        return terms.operation(name, [self.term(operand) for operand in item.cnt])


def _holding(text: str) -> Element:
    element = Element("text")
    element.text = text
    return element
