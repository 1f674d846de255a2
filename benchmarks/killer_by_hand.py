"""The quickest CP-SAT model of 9x9 killers that we could write by hand, as an adapter.

There is a Boolean for each cell and digit, written straight into the proto. Each cage chooses one
set of digits, from a table made in advance. The rule of 45 gives the sums of the few cells by which
the cages miss a block of units. It shares the parameters of `cpsat`, and none of its translation.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any, ClassVar

from solvers import Board, Model, Option
from solvers.cpsat import CpSat, Decode

Cells = frozenset[int]

DIGITS = range(1, 10)
UNITS = [frozenset(unit) for unit in Board(3, 3).units]
ROWS, COLUMNS, BOXES = UNITS[:9], UNITS[9:18], UNITS[18:]
BANDS = [
    frozenset().union(*lines[first : first + width])
    for lines in (ROWS, COLUMNS)
    for width in range(2, 9)
    for first in range(10 - width)
]
TWO_BOXES = [BOXES[a] | BOXES[a + 3] for a in range(6)]
TWO_BOXES += [BOXES[a] | BOXES[a + 1] for a in range(9) if a % 3 < 2]
THREE_BOXES = [one | other for one, other in combinations(TWO_BOXES, 2) if one & other]
BLOCKS = UNITS + BANDS + TWO_BOXES + THREE_BOXES
SETS: dict[tuple[int, int], list[tuple[int, ...]]] = {}  # by size and sum
for size in DIGITS:
    for digits in combinations(DIGITS, size):
        SETS.setdefault((size, sum(digits)), []).append(digits)
UNIT_RULES = [[9 * cell + digit for digit in range(9)] for cell in range(81)]
UNIT_RULES += [[9 * cell + digit for cell in unit] for unit in UNITS for digit in range(9)]


class ByHand(CpSat):
    forms = ("model",)
    options: ClassVar[Mapping[str, Option]] = {
        "longest": Option(6, "the most cells in a sum by the rule of 45 that is no cage")
    }

    def __init__(self, longest: int = 6) -> None:
        super().__init__()
        self.longest = longest

    def build(self, problem: Model) -> tuple[Any, Decode]:
        assert problem.variant and problem.kind == "killer" and problem.variant.size == 9
        model = self.cp.CpModel()
        add, booleans = model.proto.constraints.add, 729

        def exactly_one(literals: Iterable[int]) -> None:
            add().exactly_one.literals.extend(literals)

        def cage(cells: Cells, total: int) -> None:
            nonlocal booleans
            sets = dict(enumerate(SETS.get((len(cells), total), []), booleans))
            booleans += len(sets)
            exactly_one(list(sets))
            for digit in DIGITS:  # it is in one cell just if the chosen set has it
                unused, booleans = ~booleans, booleans + 1
                exactly_one([unused, *[9 * cell + digit - 1 for cell in cells]])
                exactly_one([unused, *[chosen for chosen in sets if digit in sets[chosen]]])

        for literals in UNIT_RULES:
            exactly_one(literals)
        for cell, given in enumerate(problem.variant.givens):
            if given:
                exactly_one([9 * cell + given - 1])
        cages = {frozenset(cells): value for cells, value, _ in problem.variant.cages}
        for cells, value in cages.items():
            cage(cells, value)
        for ins, outs, total in rule_of_45(cages):
            if not (ins and outs) and any(ins | outs <= group for group in [*UNITS, *cages]):
                cage(ins | outs, abs(total))
            elif len(ins | outs) <= self.longest:
                linear = add().linear
                linear.vars.extend([9 * cell + d for cell in [*ins, *outs] for d in range(9)])
                linear.coeffs.extend([*DIGITS] * len(ins) + [-d for d in DIGITS] * len(outs))
                linear.domain.extend((total, total))
        spare = type(model.proto)()
        boolean = spare.variables.add()
        boolean.domain.extend((0, 1))
        model.proto.variables.extend([boolean] * booleans)
        return model, lambda values: [i % 9 + 1 for i in range(729) if values[i]]


def rule_of_45(cages: Mapping[Cells, int]) -> Iterator[tuple[Cells, Cells, int]]:
    """Cells inside a block and outside it, and the sum of the first less that of the second."""
    seen = set()
    for block in BLOCKS:
        wholly = [cage for cage in cages if cage <= block]
        mostly = [cage for cage in cages if 2 * len(cage & block) > len(cage)]
        for taken in filter(None, (wholly, mostly)):
            covered = frozenset().union(*taken)
            ins, outs = block - covered, covered - block
            if (ins or outs) and (sides := frozenset([ins, outs])) not in seen:
                seen.add(sides)
                yield ins, outs, 5 * len(block) - sum(cages[cage] for cage in taken)
