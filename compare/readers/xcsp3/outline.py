"""Parsing an XCSP3 file into XML elements that know their lines.

Any element, attribute or text that we would not use is refused, with an error that names it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn, cast
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

MAX_NESTING = 50

# For each tag, the combinations of children that its element may have. A child marked ? is
# optional, one marked + may be repeated, and one marked * may be absent or repeated.
Forms = Mapping[str, Sequence[str]]

FRAME: Forms = {
    "instance": ["variables* constraints* objectives? annotations*"],
    "variables": ["var* array*"],
    "array": ["domain*"],
    "objectives": ["minimize", "maximize"],
    "minimize": ["list coeffs?"],
    "maximize": ["list coeffs?"],
}
REMARKS = {"id", "class", "note"}
# The attributes that we read, by an element's tag, or by its parent's tag and its own.
ATTRIBUTES = {
    "instance": {"format", "type"},
    "var": {"type", "as"},
    "array": {"type", "as", "size"},
    "domain": {"for", "as"},
    "slide": {"circular"},
    "slide list": {"offset", "collect"},
    "noOverlap": {"zeroIgnored"},
    "cardinality values": {"closed"},
    "precedence values": {"covered"},
    "element matrix": {"startRowIndex", "startColIndex"},
    "element index": {"rank"},
    **{tag: {"type"} for tag in ("instantiation", "minimize", "maximize")},
    **{
        tag: {"startIndex"}
        for tag in ("element list", "channel list", "circuit list", "conditions")
    },
}


class Refusal(Exception):
    """A file cannot be read. The arguments are the line and the cause."""


class Part(Element):
    """An XML element that knows its line, so that an error can name it."""

    line = 0

    if TYPE_CHECKING:

        def findall(self, path: str) -> list["Part"]: ...  # type: ignore[override]

    def refuse(self, cause: str) -> NoReturn:
        raise Refusal(self.line, cause)

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Turn a ValueError in the block into a refusal that names this element."""
        try:
            yield
        except ValueError as error:
            self.refuse(f"<{self.tag}>: {error}")

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.get(name, str(int(default))).strip()
        if value not in ("true", "1", "false", "0"):
            self.refuse(f'{name}="{value[:40]}" in <{self.tag}> must be true or false')
        return value in ("true", "1")

    def number(self, name: str, default: int = 0) -> int:
        try:
            return int(self.get(name, default))
        except ValueError:
            self.refuse(f"{name} in <{self.tag}> must be an integer")


def outline(document: str, constraints: Forms) -> Part:
    """Parse a file, and check that each of its elements has a form that we read."""
    root = _parsed(document)
    if root.tag != "instance" or root.get("format") != "XCSP3":
        root.refuse('only version 3 of XCSP is read: <instance format="XCSP3">')
    goals = root.findall("objectives/*")
    kind = root.get("type", "COP" if goals else "CSP")
    if kind not in ("CSP", "COP"):
        root.refuse(f"the type {kind[:40]} is not supported: only CSP and COP are")
    if len(goals) > 1:
        goals[1].refuse(f"there are {len(goals)} objectives, and only one is supported")
    if (kind == "COP") != bool(goals):
        root.refuse(f"its type is {kind}, but it has {'an' if goals else 'no'} objective")
    anything = [" ".join(f"{tag}*" for tag in (*constraints, "block", "group", "slide"))]
    holders = {
        "constraints": anything,
        "block": anything,
        "group": [f"{tag} args*" for tag in constraints],
        "slide": [f"{tag} list+" for tag in constraints],
    }
    _check(root, "", {**FRAME, **constraints, **holders}, 0)
    return root


def _parsed(document: str) -> Part:
    parser = expat.ParserCreate("utf-8")
    builder = TreeBuilder(element_factory=Part)
    text = document.lstrip()
    blank = document.count("\n", 0, len(document) - len(text))

    def start(tag: str, attributes: dict[str, str]) -> None:
        cast(Part, builder.start(tag, attributes)).line = blank + parser.CurrentLineNumber

    def entity(*_: object) -> None:
        raise Refusal(blank + parser.CurrentLineNumber, "XML entities are not allowed")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = entity
    try:
        parser.Parse(text.encode(), True)
    except expat.ExpatError as error:
        raise Refusal(
            blank + error.lineno, f"invalid XML: {expat.ErrorString(error.code)}"
        ) from None
    return cast(Part, builder.close())


def _check(part: Part, parent: str, forms: Forms, depth: int) -> None:
    """Refuse any attribute, text or child of an element that its forms do not allow."""
    tag = part.tag
    children = part.findall("*")
    part.text = " ".join((part.text or "").split())
    if depth > MAX_NESTING:
        part.refuse(f"the XML is nested deeper than the limit of {MAX_NESTING}")
    known = ATTRIBUTES.get(tag) or ATTRIBUTES.get(f"{parent} {tag}", set())
    for name, value in part.items():
        if name not in known and name not in REMARKS and not name.startswith(("xmlns", "xsi:")):
            part.refuse(f'{name}="{value[:40]}" in <{tag}> is not supported')
    if not children and (tag == "array" or tag not in forms):
        return
    ways = [{name.rstrip("?+*"): name[-1] for name in form.split()} for form in forms.get(tag, ())]
    if not children:
        first = next(iter(ways[0]))
        # A constraint that has only one part may omit that part's tag.
        if first in ("list", "function"):
            implied = Part(first)
            implied.text = part.text
            implied.line = part.line
            part.text = ""
            part.append(implied)
            children.append(implied)
    if part.text:
        part.refuse(f"the text {part.text[:40]!r} in <{tag}> is outside its parts")
    for child in children:
        if not any(child.tag in way for way in ways):
            holder = tag in ("constraints", "block", "group", "slide")
            named = f"the constraint <{child.tag}>" if holder else f"<{child.tag}> in <{tag}>"
            child.refuse(f"{named} is not supported")
        tail = (child.tail or "").strip()
        if tail:
            child.refuse(f"the text {tail[:40]!r} after </{child.tag}> is outside any part")
        # Annotations are only advice on how to search, so they are not checked.
        if child.tag != "annotations":
            _check(child, tag, forms, depth + 1)
    found = Counter(child.tag for child in children)
    misfits = [_misfits(way, found) for way in ways]
    if all(misfits):
        name, needed = min(misfits, key=len)[0]
        has = f"{found[name]} <{name}>"
        part.refuse(f"<{tag}> has {has}, and with its other parts it needs {needed}")


def _misfits(way: Mapping[str, str], found: Counter[str]) -> list[tuple[str, str]]:
    """The child tags that occur too often or too seldom for one form of an element. Each comes with
    the number that the form takes, as "none" or "one".
    """
    misfits = [(name, "none") for name in found if name not in way]
    for name, mark in way.items():
        if (found[name] < 1 and mark not in "?*") or (found[name] > 1 and mark not in "+*"):
            misfits.append((name, "one"))
    return misfits
