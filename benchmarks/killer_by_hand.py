"""The quickest CP-SAT model of 9x9 killers that we could write by hand, as an adapter.

A Boolean for each cell and digit; each cage chooses one set of digits, from a table made in
advance; and the rule of 45 gives sums of the few cells by which cages miss a block of units.
"""

from itertools import combinations
from typing import Any

from solvers import Board, Model
from solvers.cpsat import CpSat, Decode

DIGITS = range(1, 10)
UNITS = [frozenset(unit) for unit in Board(3, 3).units]
ROWS, COLUMNS, BOXES = UNITS[:9], UNITS[9:18], UNITS[18:]
BANDS = [
    frozenset().union(*lines[first : first + width])
    for lines in (ROWS, COLUMNS)
    for width in range(2, 9)
    for first in range(10 - width)
]
BOX_PAIRS = [BOXES[a] | BOXES[b] for a, b in combinations(range(9), 2) if b - a == 3 or (b - a == 1 and b % 3)]
LS = [a | b for a, b in combinations(BOX_PAIRS, 2) if a & b]
SETS: dict[tuple[int, int], list[tuple[int, ...]]] = {}
for size in DIGITS:
    for digits in combinations(DIGITS, size):
        SETS.setdefault((size, sum(digits)), []).append(digits)
O={}

class ByHand(CpSat):
    forms = ("model",)

    def build(self, problem: Model) -> tuple[Any, Decode]:  # type: ignore[override]
        assert problem.variant
        model = self.cp.CpModel()
        add = model.proto.constraints.add
        count = 729
        numbered: dict[int, int] = {}

        def exactly_one(literals: Any) -> None:
            add().exactly_one.literals.extend(literals)

        def cage(cells: frozenset[int], total: int) -> None:
            nonlocal count
            sets = dict(enumerate(SETS.get((len(cells), total), []), count))
            count += len(sets)
            exactly_one(list(sets))
            for digit in DIGITS:
                exactly_one([~count, *[9 * cell + digit - 1 for cell in cells]])
                exactly_one([~count, *[chosen for chosen in sets if digit in sets[chosen]]])
                count += 1

        for cell in range(81):
            exactly_one(list(range(9 * cell, 9 * cell + 9)))
        for unit in UNITS:
            for digit in range(9):
                exactly_one([9 * cell + digit for cell in unit])
        cages = [(frozenset(cells), value) for cells, value, _ in problem.variant.cages]
        for cells, value in cages:
            cage(cells, value)
        sums, seen = [], set()
        for block in UNITS + BANDS + BOX_PAIRS + (LS if O.get("L") else []):
          for share in (1, 0.5):
            taken = [(c, v) for c, v in cages if c <= block or len(c & block) > share * len(c)]
            covered = frozenset().union(*[c for c, _ in taken])
            ins, outs = block - covered, covered - block
            total = 5 * len(block) - sum(v for _, v in taken)
            if not taken or not (ins or outs) or frozenset([ins, outs]) in seen: continue
            seen.add(frozenset([ins, outs]))
            if not (ins and outs) and any(ins | outs <= unit for unit in UNITS + [c for c, _ in cages]):
                cage(ins | outs, abs(total))
            elif len(ins | outs) <= O.get("K" if share < 1 else "I", 0):
                sums.append((ins, outs, total))
        for ins, outs, total in sums:
            linear = add().linear
            if O.get("pb"):
                linear.vars.extend([9 * c + d for c in [*ins, *outs] for d in range(9)])
                linear.coeffs.extend([*DIGITS] * len(ins) + [-d for d in DIGITS] * len(outs))
            else:
                linear.vars.extend([numbered.setdefault(c, count + len(numbered)) for c in [*ins, *outs]])
                linear.coeffs.extend([1] * len(ins) + [-1] * len(outs))
            linear.domain.extend((total, total))
        for cell, number in numbered.items():
            for digit in DIGITS:
                literal = 9 * cell + digit - 1
                for when, domain in ((literal, [digit, digit]), (~literal, [0, digit - 1, digit + 1, 10])):
                    link = add()
                    link.enforcement_literal.append(when)
                    link.linear.vars.append(number)
                    link.linear.coeffs.append(1)
                    link.linear.domain.extend(domain)
        spare = type(model.proto)()
        spare.variables.add().domain.extend((0, 1))
        spare.variables.add().domain.extend((1, 9))
        boolean, digit_variable = spare.variables
        model.proto.variables.extend([boolean] * count + [digit_variable] * len(numbered))
        for cell, given in enumerate(problem.variant.givens):
            if given:
                exactly_one([9 * cell + given - 1])
        return model, lambda values: [i % 9 + 1 for i in range(729) if values[i]]
