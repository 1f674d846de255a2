"""What is wrong with an answer, as data."""

from enum import StrEnum
from typing import NamedTuple

from solvers import Solution
from solvers.interop.importers.lines import SourceLine


class FaultKind(StrEnum):
    """The kinds of fault. Each is stored as its value, in the column `fault` of results.csv."""

    # A cell is blank or holds no digit, or a unit, a cage or a sign is broken.
    BAD_GRID = "bad grid"
    # A variable has no value or one outside its domain, or a constraint is false.
    BAD_SOLUTION = "bad solution"
    # The answer differs from a given.
    CHANGED_GIVEN = "changed given"
    # The givens already break a rule, and the solver gave a grid all the same.
    CLASH_IGNORED = "clash ignored"
    # The solver said that there is no solution, but there is one.
    FALSE_NONE = "false none"
    # The solver missed a solution, or gave one twice.
    FALSE_COUNT = "false count"
    # The solver said that no solution beats its best solution, or its bound, but one does.
    FALSE_OPTIMUM = "false optimum"
    FALSE_BOUND = "false bound"
    # The solver got stuck after filling a cell that is not forced.
    UNSOUND_DEDUCTION = "unsound deduction"
    # The answer is not known to be wrong, but nothing could confirm its claim.
    UNCONFIRMED = "unconfirmed"


class Fault(NamedTuple):
    cells: tuple[int, ...]  # the indexes of the cells, or of a model's variables, that are at fault
    reason: str
    kind: FaultKind
    rule: str = ""  # the rule that is broken, such as "row 3", "cage 2" or "constraint 5"
    witness: Solution | None = None  # a solution that refutes the answer's claim
    source: SourceLine | None = None  # the line of an original that states the broken rule

    def __str__(self) -> str:
        if self.kind is FaultKind.UNCONFIRMED:
            return f"unconfirmed ({self.reason})"
        return f"{self.kind}: {self.reason}"
