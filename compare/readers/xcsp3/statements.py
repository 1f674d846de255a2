"""Access to the parts of one constraint, and the unrolling of blocks, groups and slides."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from compare.readers.xcsp3.declarations import Declarations
from compare.readers.xcsp3.outline import Part
from solvers.problems.building import product
from solvers.problems.expression import Tree

PARAMETER = re.compile(r"%(\d{1,9}|\.\.\.)")


class Stated:
    """Gives access to the parts of a constraint's XML element. If the element is a template, `fill`
    substitutes arguments for %0, %1 and %... in its parts.
    """

    def __init__(self, element: Part, declared: Declarations) -> None:
        self.element = element
        self.tag = element.tag
        self.declared = declared
        self.parts: dict[str, list[Part]] = {}
        for part in element.findall("*"):
            self.parts.setdefault(part.tag, []).append(part)
        self.filled = {part: part.text or "" for part in element}
        self.templates = {part: text for part, text in self.filled.items() if "%" in text}
        named = PARAMETER.findall(" ".join(self.templates.values()))
        self.takes_more = "..." in named
        self.arity = max((int(name) for name in named if name != "..."), default=-1) + 1

    def fill(self, args: Sequence[str]) -> None:
        if len(args) < self.arity or (len(args) > self.arity and not self.takes_more):
            raise ValueError(f"the template takes {self.arity} arguments, and gets {len(args)}")
        rest = ("," if self.tag == "intension" else " ").join(args[self.arity :])

        def argument(parameter: re.Match[str]) -> str:
            text = rest if parameter[1] == "..." else args[int(parameter[1])]
            self.declared.spend(len(text) // 20)
            return text

        for part, text in self.templates.items():
            self.filled[part] = PARAMETER.sub(argument, text)

    def has(self, tag: str) -> bool:
        return tag in self.parts

    def part(self, tag: str) -> Part:
        return self.parts[tag][0]

    def text(self, tag: str) -> str:
        return self.filled[self.part(tag)]

    def texts(self, tag: str) -> list[str]:
        return [self.filled[part] for part in self.parts[tag]]

    def items(self, tag: str = "list") -> list[Tree]:
        return self.declared.items(self.text(tag))

    def constants(self, tag: str) -> list[int]:
        return list(map(self.declared.constant, self.declared.words(self.text(tag))))

    def number(self, tag: str) -> Tree:
        return self.declared.expression(self.text(tag))

    def condition(self, left: Tree) -> Tree:
        text = f"(eq,{self.text('value')})" if self.has("value") else self.text("condition")
        return self.declared.condition(text)(left)

    def lists(self) -> list[list[Tree]]:
        return equally_long([self.declared.items(text) for text in self.texts("list")])

    def rows_and_columns(self, tag: str = "matrix") -> list[list[list[Tree]]]:
        rows = equally_long(self.declared.matrix(self.text(tag)))
        return [rows, [list(column) for column in zip(*rows, strict=True)]]

    def weighted(self, tag: str = "coeffs") -> list[Tree]:
        """The items of the list, each times its coefficient if there are any."""
        items = self.items()
        if not self.has(tag):
            return items
        return [product(*pair) for pair in paired(self.items(tag), items)]

    def least(self, items: Sequence[Tree]) -> int:
        return min((self.declared.bounds(item)[0] for item in items), default=0)

    def domain(self, item: Tree) -> Sequence[int]:
        """The values that a variable can take, or a range that holds those of an expression."""
        low, high = self.declared.bounds(item)
        return self.declared.domains[item] if isinstance(item, str) else range(low, high + 1)


def paired(left: Sequence[Any], right: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    if len(left) != len(right):
        raise ValueError(f"lists of {len(left)} and {len(right)} items must be equally long")
    return zip(left, right, strict=True)


def equally_long(lists: list[list[Tree]]) -> list[list[Tree]]:
    if len(set(map(len, lists))) != 1:
        raise ValueError("it needs lists that are equally long")
    return lists


def unrolled(elements: Iterable[Part], declared: Declarations) -> Iterator[tuple[Part, Stated]]:
    """Yield each constraint, with the element that an error in it should name.

    A template is filled in place, so each constraint must be used before the next is asked for.
    """
    for element in elements:
        if element.tag == "block":
            yield from unrolled(element.findall("*"), declared)
        elif element.tag not in ("group", "slide"):
            yield element, Stated(element, declared)
        else:
            (template,) = [p for p in element.findall("*") if p.tag not in ("args", "list")]
            stated = Stated(template, declared)
            for args in element.findall("args"):
                with args.locating_errors():
                    stated.fill(declared.words(args.text or ""))
                yield args, stated
            with element.locating_errors():
                for window in _windows(element, stated) if element.tag == "slide" else ():
                    stated.fill(window)
                    yield element, stated


def _windows(slide: Part, template: Stated) -> Iterator[list[str]]:
    """The arguments of a slide's template at each step along its lists."""
    parts = slide.findall("list")
    circular = slide.flag("circular")
    lists = [template.declared.words(part.text or "") for part in parts]
    offsets = [part.number("offset", 1) for part in parts]
    collects = [part.number("collect", template.arity if len(parts) == 1 else 1) for part in parts]
    if min(offsets + collects) < 1 or not all(lists):
        raise ValueError("offset and collect must be at least 1, and no list may be empty")
    ways = list(zip(lists, offsets, collects, strict=True))
    steps = {
        len(range(0, len(words) if circular else len(words) - collect + 1, offset))
        for words, offset, collect in ways
    }
    if len(steps) > 1:
        raise ValueError("its lists must each give as many steps")
    for step in range(steps.pop()):
        template.declared.spend(sum(collects))
        yield [words[(step * by + i) % len(words)] for words, by, n in ways for i in range(n)]
