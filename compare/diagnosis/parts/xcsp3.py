"""The parts of an XCSP3 file. A constraint is an element, or one `<args>` of a group."""

from collections import defaultdict
from xml.etree.ElementTree import Element, tostring

from compare.diagnosis.parts.base import DeclaredDomain, Subproblem
from compare.diagnosis.parts.models import ModelParts
from compare.readers.xcsp3.constraints import FORMS
from compare.readers.xcsp3.original import FILE, Xcsp3Original
from compare.readers.xcsp3.outline import Refusal, outline
from solvers import Problem
from solvers.problems.expression import Tree


class Xcsp3Parts(ModelParts):
    narrows_domains = False

    def __init__(self, original: Xcsp3Original, file: str) -> None:
        instance = original.instance
        self.document = original.files[FILE].decode()
        self.document_lines = self.document.split("\n")
        self.ids = {ours: theirs for theirs, ours in instance.declared.names.items()}
        self.symbolic = instance.declared.symbolic
        trees: dict[int, list[Tree]] = defaultdict(list)
        for element, tree in zip(instance.elements, instance.model.trees, strict=True):
            trees[element].append(tree)
        self.elements = list(trees)  # the position of each constraint among the file's elements
        line_of = dict(zip(instance.elements, instance.lines, strict=True))
        lines = [line_of[element] for element in self.elements]
        super().__init__(instance.model, file, list(trees.values()), lines)
        self.problem = original

    def source_text(self, constraint: int) -> str:
        line = self.lines[constraint]
        assert line
        return self.document_lines[line - 1].strip()

    def meaning(self, constraint: int) -> str:
        """The constraint in our notation, or "" if it has symbolic values. Our notation would show
        those as numbers, which would mislead.
        """
        if any(map(self.is_symbolic, self.scope(constraint))):
            return ""
        return self.in_our_notation(constraint)

    def is_symbolic(self, variable: int) -> bool:
        return self.name(variable).partition("[")[0] in self.symbolic

    def name(self, variable: int) -> str:
        return self.ids.get(self.whole_model.names[variable], "")

    def domain(self, variable: int) -> DeclaredDomain | None:
        if self.is_symbolic(variable) or not self.name(variable):
            return None
        return super().domain(variable)

    def original(self, subproblem: Subproblem) -> Problem:
        """The file with only the subproblem's constraints. The objective is kept whole, or removed
        if the subproblem has none of its terms.
        """
        root = outline(self.document, FORMS)
        elements = list(root.iter())
        stated = [each for each in subproblem.constraints if each != self.defined_objective]
        kept = {elements[self.elements[each]] for each in stated}
        for holder in root.findall("constraints"):
            _prune(holder, kept)
        if not subproblem.extras:
            root.set("type", "CSP")
            for objectives in root.findall("objectives"):
                root.remove(objectives)
        try:
            return Xcsp3Original.of(tostring(root, "unicode"), FILE)
        except Refusal as refusal:
            raise ValueError(str(refusal)) from None


def _prune(holder: Element, kept: set[Element]) -> None:
    """Remove the constraints that are not kept, and any block or group that is then empty."""
    children = []
    for child in holder:
        if child.tag == "block":
            _prune(child, kept)
            stays = len(child) > 0
        elif child.tag == "group":
            child[:] = [part for part in child if part.tag != "args" or part in kept]
            stays = child.find("args") is not None
        else:
            stays = child in kept
        if stays:
            children.append(child)
    holder[:] = children
