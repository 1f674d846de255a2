"""The variables of an XCSP3 file, and the parsing of the lists and expressions that name them."""

import keyword
import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

from compare.readers.xcsp3.operators import ARITIES, RELATIONS, one_of, operation
from compare.readers.xcsp3.outline import Part
from solvers.problems.building import negation, relation
from solvers.problems.checking import MAX_NESTING, TOO_DEEP, Checker
from solvers.problems.declarations import MAX_VARIABLES, Domain, read_variables
from solvers.problems.expression import Bounds, Rows, Tree
from solvers.problems.notation import BASIC_FUNCTIONS

INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
INTERVAL = re.compile(rf"({INTEGER.pattern})\.\.({INTEGER.pattern})")
# This matches a repeated value. For example, 0x3 means 0 0 0.
REPEATED = re.compile(rf"({INTEGER.pattern}|\*)x([0-9]{{1,30}})")
# This matches a reference to cells of an array, such as x[2][] or x[1..3].
CELLS = re.compile(r"(\w+)((?:\[(?:\d{1,9}(?:\.\.\d{1,9})?)?\])++)")
TOKEN = re.compile(r"[^(),]*\(|[^(),]+|.")


class Declarations:
    """What a file has declared so far. Its methods raise ValueError for a mistake in a text."""

    def __init__(self, max_terms: int) -> None:
        self.max_terms = max_terms
        self.terms = 0
        self.domains: dict[str, Domain] = {}  # each variable's domain, under our name for it
        self.names: dict[str, str] = {}  # our name for each of the file's names
        # the dimensions of each array; [] for a plain variable
        self.sizes: dict[str, list[int]] = {}
        # The domain of each cell of each array. It is None for a cell that is not defined.
        self.by_id: dict[str, list[Domain | None]] = {}
        # a number for each symbolic value, in order of appearance
        self.symbols: dict[str, int] = {}
        self.symbolic: set[str] = set()  # the ids of the symbolic variables and arrays
        self.used: set[str] = set()  # our names for the variables that some constraint uses
        self.helpers: list[str] = []
        self.checker = Checker({"": [0]})
        # Tables are cached, because the constraints of a group share them.
        self.table = cache(self._table)
        self.automaton = cache(self._automaton)

    def spend(self, terms: int) -> None:
        """Count terms against the limit on a file's terms, and raise ValueError if it is passed.
        This is called before building anything that is much larger than its text.
        """
        self.terms += terms
        if self.terms > self.max_terms:
            raise ValueError(f"the file stands for more terms than its limit of {self.max_terms:,}")

    def bounds(self, tree: Tree) -> Bounds:
        ends = self.checker.bounds(tree)
        self.spend(self.checker.parts)
        return ends

    def checked(self, tree: Tree) -> Tree:
        """Return a tree after checking it against a model's limits. `Model` makes the same check
        later, but its error could not name the line.
        """
        self.bounds(tree)
        return tree

    def declare(self, part: Part) -> None:
        """Declare a <var> or an <array>."""
        name = part.get("id", "")
        kind = part.get("type", "integer")
        size = part.get("size", "")
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise ValueError(f"{name[:40]!r} is not a valid id")
        if name in self.sizes:
            raise ValueError(f"{name} is declared twice")
        if kind not in ("integer", "symbolic"):
            raise ValueError(f"variables of type {kind[:40]} are not supported")
        if part.tag == "array" and not re.fullmatch(r"(\[[1-9]\d{0,30}\]){1,30}", size):
            raise ValueError(f'{name} needs a size such as size="[4][9]"')
        if kind == "symbolic":
            self.symbolic.add(name)
        self.sizes[name] = sizes = list(map(int, re.findall(r"\d+", size)))
        if len(self.domains) + math.prod(sizes) > MAX_VARIABLES:
            raise ValueError(f"there are more variables than the limit of {MAX_VARIABLES:,}")
        cells: dict[str, Domain | None] = dict.fromkeys(self.cells(name, list(map(range, sizes))))
        like = self.by_id.get(part.get("as", ""), [])
        if len(part) and "as" not in part.attrib:
            for some in part.findall("domain"):
                with some.locating_errors():
                    self.assign(cells, some, self.domain(some, name, kind))
        # The array is declared `as` another array, whose cells have different domains.
        elif len(set(map(id, like))) > 1:
            if self.sizes[part.attrib["as"]] != sizes or part.text or len(part):
                raise ValueError(f"{name} must be empty, and as large as {part.get('as')}")
            cells = dict(zip(cells, like, strict=True))
        else:
            cells = dict.fromkeys(cells, self.domain(part, name, kind))
        self.by_id[name] = list(cells.values())
        self.spend(len(cells))
        for cell, domain in cells.items():
            if domain:
                self.names[cell] = self.add(cell.replace("[", "_").replace("]", ""), domain)

    def assign(self, cells: dict[str, Domain | None], part: Part, domain: Domain) -> None:
        """Give a domain to the cells that a <domain> element is for."""
        named = part.get("for", "").strip()
        if named == "others":
            cells |= {cell: domain for cell in cells if not cells[cell]}
            self.spend(len(cells))
            return
        for cell in self.words(named) or ['for=""']:
            if cells.get(cell, True):
                raise ValueError(f"{cell[:40]} is not a cell of this array, or has two domains")
            cells[cell] = domain

    def domain(self, part: Part, name: str, kind: str) -> Domain:
        like = self.by_id.get(part.get("as", ""), [None])
        if like[0] and len(set(map(id, like))) == 1 and not (part.text or len(part)):
            return like[0]
        if not part.text or "as" in part.attrib:
            raise ValueError(f'{name} needs a domain, or else as="..." with an earlier id')
        words = part.text.split()
        values: Sequence[int]
        if kind == "symbolic":
            if any(map(INTEGER.match, words)):
                raise ValueError(f"{name} is symbolic, and has a number among its values")
            values = [self.symbols.setdefault(word, len(self.symbols)) for word in words]
        elif len(words) == 1:
            values = _span(words[0])
        else:
            spans = [_span(word) for word in words]
            self.spend(sum(span.stop - span.start for span in spans))
            values = [value for span in spans for value in span]
        (domain,) = read_variables(
            {f"{name}_" if keyword.iskeyword(name) else name: values}
        ).values()
        if part.tag == "domain" and "id" in part.attrib:
            self.by_id[part.attrib["id"]] = [domain]
        return domain

    def add(self, name: str, domain: Domain) -> str:
        # Ten listed values count as one term.
        self.spend(0 if isinstance(domain, range) else len(domain) // 10)
        while name in self.domains or name in BASIC_FUNCTIONS or keyword.iskeyword(name):
            name += "_"
        self.domains[name] = domain
        self.checker.ends[name] = (domain[0], domain[-1])
        return name

    def helper(self, stem: str, domain: Domain) -> str:
        """Add a helper variable. Its value must be determined by the file's own variables."""
        name = self.add(f"{stem}{len(self.helpers)}", domain)
        self.helpers.append(name)
        self.used.add(name)
        return name

    def cells(self, array: str, spans: Sequence[range]) -> list[str]:
        self.spend(math.prod(map(len, spans)))
        return list(map("".join, product([array], *[[f"[{i}]" for i in s] for s in spans])))

    def spans(self, array: str, suffix: str) -> list[range]:
        """The indexes that a suffix such as [2][] selects on each axis of an array."""
        sizes = self.sizes.get(array)
        if not sizes:
            raise ValueError(f"{array[:40]} is not a declared array")
        indexes = suffix[1:-1].split("][")
        spans = [_span(i) if i else range(n) for i, n in zip(indexes, sizes, strict=False)]
        if len(indexes) != len(sizes) or any(s.stop > n for s, n in zip(spans, sizes, strict=True)):
            size = "".join(f"[{n}]" for n in sizes)
            raise ValueError(f"{array}{suffix[:40]} is outside its array of size {size}")
        return spans

    def words(self, text: str) -> list[str]:
        """Split a list into its items, and expand short forms such as x[] and 0x3."""
        words = []
        # Reading the text counts against the limit, since a template is read again for each use.
        self.spend(len(text) // 10)
        for word in _tight(text).split():
            if word in self.names:
                words.append(word)
                continue
            cells = CELLS.fullmatch(word)
            repeated = REPEATED.fullmatch(word)
            if cells:
                words += self.cells(cells[1], self.spans(cells[1], cells[2]))
            elif repeated:
                self.spend(int(repeated[2]))
                words += [repeated[1]] * int(repeated[2])
            else:
                words.append(word)
        return words

    def items(self, text: str) -> list[Tree]:
        return [self.expression(word) for word in self.words(text)]

    def values(self, text: str) -> list[Tree | range]:
        """Parse a list whose items are expressions, or intervals such as 1..5."""
        return [_span(w) if INTERVAL.fullmatch(w) else self.expression(w) for w in self.words(text)]

    def matrix(self, text: str) -> list[list[Tree]]:
        cells = CELLS.fullmatch(text)
        if not cells:
            return [self.items(" ".join(row)) for row in _tuples(text)]
        spans = self.spans(cells[1], cells[2])
        indexes = cells[2][1:-1].split("][")
        # The matrix's axes are the indexes that are not single numbers. If there is only one such
        # index, then x[1][] is a row, and x[][1] is a column.
        axes = [axis for axis, index in enumerate(indexes) if not index.isdecimal()]
        if len(axes) > 2:
            axes = [axis for axis in axes if len(spans[axis]) > 1]
        if len(axes) > 2:
            raise ValueError(f"the matrix {text[:40]} has more than two dimensions")
        width = len(spans[axes[1] if len(axes) == 2 else -1])
        items = self.items(text)
        return [items[start : start + width] for start in range(0, len(items), width)]

    def _table(self, text: str, width: int) -> tuple[Rows, bool]:
        """The rows of a table, and whether any has a *, which stands for every value."""
        text = _tight(text)
        rows = re.match(rf"(?:\([^(), ]++(?:,[^(), ]++){{{max(0, width - 1)}}}\))*+", text)
        rest = text[rows.end() :] if rows else text
        if rest:
            odd = rest[:40].partition(")")
            raise ValueError(f"{odd[0]}{odd[1]} is not a tuple of {width} values")
        words = text[1:-1].replace(")(", ",").split(",") if text else []
        value = {word: None if word == "*" else self.constant(word) for word in set(words)}
        return frozenset(zip(*[map(value.get, words)] * width, strict=False)), "*" in value

    def _automaton(self, text: str) -> tuple[Rows, dict[str, int]]:
        """The transitions of an automaton, and the number that each state is given."""
        states: dict[str, int] = {}
        rows = set()
        for row in _tuples(text):
            if len(row) != 3:
                raise ValueError("a transition must look like (a,1,b)")
            source, target = (states.setdefault(state, len(states)) for state in row[::2])
            rows.add((source, self.constant(row[1]), target))
        return frozenset(rows), states

    def constant(self, word: str) -> int:
        if INTEGER.fullmatch(word):
            return int(word)
        if word in self.names:
            raise ValueError(f"{word} is a variable, where a value must stand")
        if word not in self.symbols:
            raise ValueError(f"{word[:40]} is not a declared variable or value")
        return self.symbols[word]

    def atom(self, word: str) -> Tree:
        name = self.names.get(word)
        if name:
            self.used.add(name)
            return name
        cells = CELLS.fullmatch(word)
        if cells:
            self.spans(cells[1], cells[2])
            raise ValueError(f"{word[:40]} is not one variable with a domain")
        return self.constant(word)

    def expression(self, text: str) -> Tree:
        if "(" not in text:
            return self.atom(text or "nothing")
        operands: list[Tree] = []
        # The calls whose closing bracket is still to come, each with the operands that were read
        # before it.
        calls: list[tuple[str, list[Tree]]] = []
        last = ","
        self.spend(len(text) // 10)
        for token in TOKEN.findall(_tight(text)):
            is_after_operand = last[-1] not in "(,"
            if token == ")" and calls and last != ",":
                name, outside = calls.pop()
                outside.append(operation(name, operands, self.bounds))
                operands = outside
            elif token == ")" or is_after_operand != (token == ",") or (operands and not calls):
                raise ValueError(f"{text[:40]} is not one expression: see its brackets and commas")
            elif token[-1] == "(":
                if token[:-1] not in ARITIES:
                    raise ValueError(f"the operator {token[:-1][:40] or '('} is not supported")
                if len(calls) > MAX_NESTING:
                    raise ValueError(TOO_DEEP)
                calls.append((token[:-1], operands))
                operands = []
            elif token != ",":
                operands.append(self.atom(token))
            last = token
        if calls:
            raise ValueError("the brackets do not match")
        return operands[0]

    def condition(self, text: str) -> Callable[[Tree], Tree]:
        """Turn a text such as (le,3) into a function that applies it to a tree."""
        parts = re.fullmatch(r"\((\w+),(.+)\)", _tight(text))
        if not parts:
            raise ValueError(f"a condition must look like (le,3), and not {text[:40]}")
        name, right = parts.groups()
        if name in RELATIONS:
            limit = self.expression(right)
            return lambda left: relation(left, RELATIONS[name], limit)
        if name not in ("in", "notin"):
            raise ValueError(f"the operator {name[:40]} is not supported in a condition")
        values = self.values(re.sub(r"^set\(|[{},)]", " ", right))

        def holds(left: Tree) -> Tree:
            self.spend(len(values))
            return one_of(left, values) if name == "in" else negation(one_of(left, values))

        return holds


def _tight(text: str) -> str:
    """Remove the spaces around brackets and commas. The module `outline` has already reduced each
    run of spaces to one.
    """
    for loose in ("( ", " (", " )", ", ", " ,") if " " in text else ():
        text = text.replace(loose, loose.strip())
    return text


def _tuples(text: str) -> list[list[str]]:
    text = _tight(text)
    if not re.fullmatch(r"(\([^() ]+\))*+", text):
        raise ValueError("tuples must look like (1,2)(3,4)")
    return [row.split(",") for row in text[1:-1].split(")(") if row]


def _span(word: str) -> range:
    if INTEGER.fullmatch(word):
        return range(int(word), int(word) + 1)
    ends = INTERVAL.fullmatch(word)
    if not ends or int(ends[1]) > int(ends[2]):
        raise ValueError(f"{word[:40]} is not an integer, or an interval such as 1..5")
    return range(int(ends[1]), int(ends[2]) + 1)
