"""What is wrong with an answer, as data."""

from typing import NamedTuple

from solvers import Solution


class Fault(NamedTuple):
    cells: tuple[int, ...]  # for a model, the positions of its variables
    reason: str
    kind: str
    rule: str = ""  # that is broken, such as "row 3", "cage 2" or "constraint 5"
    witness: Solution | None = None  # a solution that refutes the answer's claim

    def __str__(self) -> str:
        if self.kind == "unconfirmed":
            return f"unconfirmed ({self.reason})"
        return f"{self.kind}: {self.reason}"
