"""The elements of an XCSP3 file with their lines. Whatever we do not read is refused by name.

pycsp3's parser passes over attributes that it does not know, although some change the meaning.
"""

from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

MAX_NESTING = 50

# The constraints that we read, and the elements that each may hold.
PARTS = {
    "intension": {"function"},
    "extension": {"list", "supports", "conflicts"},
    "allDifferent": {"list", "matrix", "except"},
    "allEqual": {"list"},
    "ordered": {"list", "lengths", "operator"},
    "lex": {"list", "matrix", "operator"},
    "sum": {"list", "coeffs", "condition"},
    "count": {"list", "values", "condition"},
    "cardinality": {"list", "values", "occurs"},
    "minimum": {"list", "condition"},
    "maximum": {"list", "condition"},
    "element": {"list", "matrix", "index", "value", "condition"},
    "instantiation": {"list", "values"},
    "clause": {"list"},
}
CONTENTS = PARTS | {
    "instance": {"variables", "constraints"},
    "variables": {"var", "array"},
    "array": {"domain"},
    "constraints": {*PARTS, "block", "group", "slide"},
    "block": {*PARTS, "block", "group", "slide"},
    "group": {*PARTS, "args"},
    "slide": {*PARTS, "list"},
}
REMARKS = {"id", "class", "note"}
# By an element's tag, or by its parent's and its own.
ATTRIBUTES = {
    "instance": {"format", "type"},
    "var": {"type", "as"},
    "array": {"type", "as", "size"},
    "domain": {"for", "as"},
    "slide": {"circular"},
    "instantiation": {"type"},
    "slide list": {"offset", "collect"},
    "cardinality values": {"closed"},
    "element list": {"startIndex"},
    "element matrix": {"startRowIndex", "startColIndex"},
    "element index": {"rank"},
}


class Refusal(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class Outline:
    def __init__(self, document: str) -> None:
        self.lines: dict[Element, int] = {}
        self.root = self.parse(document)
        if self.root.tag != "instance" or self.root.get("format") != "XCSP3":
            self.refuse(self.root, 'only version 3 of XCSP is read: <instance format="XCSP3">')
        for objectives in self.root.findall("objectives"):
            named = "".join(f" <{goal.tag}>" for goal in objectives[:1])
            self.refuse(objectives, f"the objective{named} is not supported: only satisfaction is")
        if (kind := self.root.get("type", "CSP")) != "CSP":
            self.refuse(self.root, f"the type {kind} is not supported: only CSP is")
        for hints in self.root.findall("annotations"):  # advice on how to search
            self.root.remove(hints)
        self.check(self.root, "")

    def parse(self, document: str) -> Element:
        parser, builder = expat.ParserCreate("utf-8"), TreeBuilder()
        text = document.lstrip()
        blank = document.count("\n", 0, len(document) - len(text))

        def start(tag: str, attributes: dict[str, str]) -> None:
            self.lines[builder.start(tag, attributes)] = blank + parser.CurrentLineNumber

        def entity(*_: object) -> None:
            raise Refusal(blank + parser.CurrentLineNumber, "XML entities are not allowed")

        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, builder.end
        parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, entity
        try:
            parser.Parse(text.encode(), True)
        except expat.ExpatError as error:
            cause = f"invalid XML: {expat.ErrorString(error.code)}"
            raise Refusal(blank + error.lineno, cause) from None
        return builder.close()

    def check(self, element: Element, parent: str, depth: int = 0) -> None:
        tag = element.tag
        element.text = (element.text or "").strip()
        if depth > MAX_NESTING:
            self.refuse(element, f"the XML is nested deeper than the limit of {MAX_NESTING}")
        known = ATTRIBUTES.get(tag) or ATTRIBUTES.get(f"{parent} {tag}", set())
        for name, value in element.items():
            if name not in known and name not in REMARKS and not name.startswith(("xmlns", "xsi:")):
                self.refuse(element, f'{name}="{value[:40]}" in <{tag}> is not supported')
        for child in element:
            if child.tag in CONTENTS.get(tag, ()):
                self.check(child, tag, depth + 1)
            elif tag in ("constraints", "block", "group", "slide"):
                self.refuse(child, f"the constraint <{child.tag}> is not supported")
            else:
                self.refuse(child, f"<{child.tag}> in <{tag}> is not supported")

    def refuse(self, element: Element, cause: str) -> NoReturn:
        raise Refusal(self.lines[element], cause)
