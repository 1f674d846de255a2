"""The parts of a Sudoku or a variant: its givens, cages and signs, and its rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from compare.diagnosis.parts.base import DeclaredDomain, Satisfied, Subproblem
from compare.diagnosis.parts.models import ModelParts
from compare.verify import rules
from solvers import Cage, Model, Problem, Puzzle, Variant
from solvers.problems.expression import Node, Tree
from solvers.problems.units import Pair


class GridConstraint(NamedTuple):
    """One constraint of a grid. At most one of `given`, `cage` and `sign` is set."""

    text: str
    trees: list[Tree]
    given: int | None = None  # its cell
    cage: Cage | None = None
    sign: Pair | None = None

    @property
    def is_a_rule(self) -> bool:
        return self.given is None and not self.cage and not self.sign


class GridParts(ModelParts):
    narrows_domains = False
    overhead = 1000  # A constraint of a grid takes far longer to solve than a simple one.

    def __init__(self, problem: Problem, file: str) -> None:
        assert problem.variant
        self.variant = problem.variant
        # The rules come last, so that a search leaves out givens first and few of them remain.
        self.clues = sorted(_clues(self.variant), key=lambda clue: clue.is_a_rule)
        digits = range(1, self.variant.size + 1)
        cells = Model(dict.fromkeys(self.variant.names(range(self.variant.cells)), digits), [])
        super().__init__(cells, file, [clue.trees for clue in self.clues])
        self.problem = problem
        self.rules = frozenset(each for each in self.constraints if self.clues[each].is_a_rule)

    @property
    def whole(self) -> Subproblem:
        """The whole grid. Its variables are not listed for shrinking, since a grid keeps all its
        cells.
        """
        return Subproblem(self.constraints)

    def source_text(self, constraint: int) -> str:
        return self.clues[constraint].text

    def domain(self, variable: int) -> DeclaredDomain | None:
        return None

    def original(self, subproblem: Subproblem) -> Problem:
        """The puzzle with these givens, cages and signs, and with all its rules."""
        kept = [self.clues[each] for each in subproblem.constraints]
        givens = bytearray(self.variant.cells)
        for clue in kept:
            if clue.given is not None:
                givens[clue.given] = self.variant.givens[clue.given]
        cages = tuple(clue.cage for clue in kept if clue.cage)
        signs = tuple(clue.sign for clue in kept if clue.sign)
        return replace(self.variant, givens=bytes(givens), cages=cages, less=signs).problem()

    def are_valid(self, found: Sequence[Satisfied]) -> list[bool]:
        """Whether each solution passes the verifier of grids. A solution is checked only if its
        subproblem keeps all the rules.
        """
        verdicts = []
        for constraints, _, solution in found:
            if not self.rules.issubset(constraints):
                verdicts.append(True)
                continue
            puzzle = self.original(Subproblem(constraints))
            grid = bytes(solution) if isinstance(puzzle, Puzzle) else solution
            verdicts.append(rules.is_solution(puzzle, grid))
        return verdicts


def _clues(variant: Variant) -> Iterator[GridConstraint]:
    for cell, digit in enumerate(variant.givens):
        if digit:
            name = variant.cell_name(cell)
            yield GridConstraint(f"{name}={digit}", [Node("==", (name, digit))], given=cell)
    # The other constraints are those of the variant's model, in the order in which it has them.
    model = variant.model()
    stated = zip(model.trees, model.statements, strict=True)
    for unit, (tree, _) in zip(variant.named_units, stated, strict=False):
        yield GridConstraint(unit, [tree])
    for cage in variant.cages:
        must_differ = not cage.op and len(cage.cells) > 1
        trees = [tree for tree, _ in islice(stated, 2 if must_differ else 1)]
        text = f"the cage {cage.value}{cage.op} at {variant.cell_name(cage.cells[0])}"
        yield GridConstraint(text, trees, cage=cage)
    for sign, (tree, text) in zip(variant.less, stated, strict=False):
        yield GridConstraint(text, [tree], sign=sign)
    for tree, text in stated:
        yield GridConstraint(text, [tree])
