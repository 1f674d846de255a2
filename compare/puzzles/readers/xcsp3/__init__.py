"""Reading XCSP3, the format of the constraint solver competitions.

`outline` parses the XML, and refuses any element, attribute or text that we would not use.
`declarations` has the variables, and reads the texts that name them, with `operators`.
`statements` unrolls groups and slides, and `constraints` gives each constraint its meaning.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from compare.puzzles.entry import Entry
from compare.puzzles.readers.cells import Bad, Found
from compare.puzzles.readers.xcsp3.constraints import FORMS, MEANINGS, objective
from compare.puzzles.readers.xcsp3.declarations import Declarations
from compare.puzzles.readers.xcsp3.outline import Part, Refusal, outline
from compare.puzzles.readers.xcsp3.statements import Stated, unrolled
from solvers import Model
from solvers.problems.expression import Tree
from solvers.problems.model import MAX_CONSTRAINTS

MAX_CHARACTERS = 64 << 20
# A few lines of XCSP3 can stand for billions of terms.
MAX_TERMS = 5_000_000  # and one more for each character


def is_xcsp3(start: str) -> bool:
    """Whether a file that starts so is meant as an instance, of any version of the format."""
    return start.lstrip().startswith("<") and bool(
        re.search(r"""<(instance|presentation)\s[^<>]*format\s*=\s*["']XCSP""", start)
    )


def read_xcsp3(text: TextIO, name: str) -> Iterator[Found]:
    document = text.read(MAX_CHARACTERS + 1)
    title = re.sub(r"(\.(xml|xcsp3?|lzma|xz|gz))+$", "", Path(name).name)
    try:
        if len(document) > MAX_CHARACTERS:
            raise Refusal(1, f"it is longer than the limit for XCSP3, {MAX_CHARACTERS >> 20} MB")
        model = _model(outline(document, FORMS), Declarations(MAX_TERMS + len(document)), title)
    except Refusal as refusal:
        yield Bad(*refusal.args)
    else:
        yield Entry(model, id=title, line=1)


def _model(root: Part, declared: Declarations, title: str) -> Model:
    for part in root.findall("variables/*"):
        with part.blamed():
            declared.declare(part)
    if not declared.domains:
        raise Refusal(root.line, "the instance has no variables")
    trees: list[Tree] = []
    for place, stated in unrolled(root.findall("constraints/*"), declared):
        with place.blamed():
            for tree in MEANINGS[stated.tag](stated):
                if declared.checked(tree) != 1:
                    trees.append(tree)
                if len(trees) > MAX_CONSTRAINTS:
                    raise ValueError(f"it is past the limit of {MAX_CONSTRAINTS:,} constraints")
    goal: dict[str, Any] = {}
    for part in root.findall("objectives/*"):
        with part.blamed():
            goal[part.tag] = declared.checked(objective(Stated(part, declared)))
    # Arrays often have cells that no constraint has. XCSP3's solvers leave those out of a count.
    used = {name: values for name, values in declared.domains.items() if name in declared.used}
    with root.blamed():
        return Model(used or declared.domains, trees, title, helpers=declared.helpers, **goal)
