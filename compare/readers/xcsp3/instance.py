"""Turning the text of an XCSP3 file into a model."""

from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from compare.readers.xcsp3.constraints import FORMS, MEANINGS, objective
from compare.readers.xcsp3.declarations import Declarations
from compare.readers.xcsp3.outline import Refusal, outline
from compare.readers.xcsp3.statements import Stated, unrolled
from solvers import Model
from solvers.problems.expression import Tree
from solvers.problems.model import MAX_CONSTRAINTS

# A few lines of XCSP3 can stand for billions of terms, so their number is limited. A file may have
# this many terms, plus one for each of its characters.
MAX_TERMS = 5_000_000


class Instance(NamedTuple):
    """An XCSP3 file as a model, with what is needed to name its parts as the file does."""

    model: Model
    declared: Declarations
    lines: list[int]  # the line of each constraint of the model
    elements: list[int]  # for each constraint, the position of its XML element in the file


def read_instance(document: str) -> Instance:
    """Read a whole file, or raise `Refusal` with the line of its first mistake."""
    root = outline(document, FORMS)
    declared = Declarations(MAX_TERMS + len(document))
    for part in root.findall("variables/*"):
        with part.locating_errors():
            declared.declare(part)
    if not declared.domains:
        raise Refusal(root.line, "the instance has no variables")
    trees: list[Tree] = []
    places: list[Element] = []
    lines: list[int] = []
    for place, stated in unrolled(root.findall("constraints/*"), declared):
        with place.locating_errors():
            for tree in MEANINGS[stated.tag](stated):
                if declared.checked(tree) != 1:
                    trees.append(tree)
                    places.append(place)
                    lines.append(place.line)
                if len(trees) > MAX_CONSTRAINTS:
                    raise ValueError(f"it is past the limit of {MAX_CONSTRAINTS:,} constraints")
    goal: dict[str, Any] = {}
    for part in root.findall("objectives/*"):
        with part.locating_errors():
            goal[part.tag] = declared.checked(objective(Stated(part, declared)))
    # Arrays often have cells that no constraint uses. XCSP3's solvers ignore those when they count
    # solutions, so the model leaves them out.
    used = {name: values for name, values in declared.domains.items() if name in declared.used}
    with root.locating_errors():
        model = Model(used or declared.domains, trees, helpers=declared.helpers, **goal)
    positions = {element: position for position, element in enumerate(root.iter())}
    return Instance(model, declared, lines, [positions[place] for place in places])
