"""XML, such as OpenSudoku's: any attribute or element text that looks like a puzzle."""

import re
from collections.abc import Iterator
from typing import TextIO
from xml.parsers import expat

from compare.puzzles.entry import Entry
from compare.puzzles.readers import cells
from compare.puzzles.readers.cells import Bad, Found, Misread, role_of
from compare.puzzles.readers.json_values import MAX_DEPTH
from compare.puzzles.readers.streams import MAX_LINE, SNIFF, Unreadable
from solvers import Board


def read_xml(text: TextIO, box: Board | None) -> Iterator[Found]:
    parser = expat.ParserCreate("utf-8")  # the text is decoded already, whatever it declares
    found: list[Found] = []
    about: list[dict[str, str]] = [{}]  # what each open element has said so far
    content = ""

    def take(name: str, value: str, promised: bool = False) -> None:
        role, line = role_of(name), parser.CurrentLineNumber
        if value.startswith("version:"):  # a saved game: digit|notes|editable for each cell
            fields = value.partition("\n")[2].split("|") if "\n" in value else value[10:].split("|")
            triples = zip(fields[::3], fields[2::3], strict=False)
            value = "".join(digit.strip() if free == "0" else "0" for digit, free in triples)
        if not (promised or cells.looks_like_puzzle(re.sub(r"[\s,|]", "", value))):
            if value:
                about[-1][role] = value
        elif role == "solution":
            if found and isinstance(found[-1], Entry):
                found.extend(filter(None, [cells.attach_solution(found[-1], value)]))
        else:
            try:
                entry = Entry(cells.parse_field(value, box), line=line)
            except Misread as error:
                found.append(Bad(line, str(error)))
                return
            for scope in reversed(about):
                for known, words in scope.items():
                    if known != "id" or scope is about[-1]:
                        cells.describe(entry, known, words)
            found.append(entry)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal content
        content = ""
        about.append({})
        if len(about) > MAX_DEPTH:
            refuse(f"the XML is nested deeper than the limit of {MAX_DEPTH}")
        # Descriptions first, then the puzzle, then its solution.
        for name in sorted(
            attributes, key=lambda n: (role_of(n) == "solution", len(attributes[n]))
        ):
            take(name, attributes[name], promised=(tag, name) == ("game", "data"))

    def add_text(more: str) -> None:
        nonlocal content
        content += more
        if len(content) > MAX_LINE:
            refuse(f"an element's text is longer than the limit of {MAX_LINE:,} characters")

    def end(tag: str) -> None:
        nonlocal content
        if content.strip() and not cells.looks_like_puzzle(re.sub(r"[\s,|]", "", content)):
            about[-2][role_of(tag)] = content.strip()
        elif content.strip():
            take(tag, content.strip())
        about.pop()
        content = ""

    def refuse(cause: str) -> None:
        raise Unreadable(cause, parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = add_text
    parser.EntityDeclHandler = lambda *_: refuse("XML entities are not allowed")
    try:
        part, fed = text.read(SNIFF).lstrip(), 0
        while part:
            parser.Parse(data := part.encode(), False)
            fed += len(data)
            if fed - parser.CurrentByteIndex > MAX_LINE:
                refuse(f"a tag is longer than the limit of {MAX_LINE:,} characters")
            yield from found[:-1]  # the last may yet get its solution
            del found[:-1]
            part = text.read(SNIFF)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise Unreadable(f"invalid XML: {expat.ErrorString(error.code)}", error.lineno) from None
    yield from found
