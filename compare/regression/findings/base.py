"""What every finding has, and the words that findings on several subjects share."""

from collections.abc import Iterable
from typing import Any, ClassVar

from msgspec import Struct

from compare.analysis.solves import puzzle_name
from compare.regression.verdicts import FAULTS, FindingKind

USE_GATE = "`compare gate` runs both versions side by side, and can tell"


class Finding(Struct, frozen=True, kw_only=True):
    """One thing that a check has found.

    Findings are Structs rather than dataclasses, because every run imports them, and defining so
    many dataclasses would be slow.
    """

    kind: FindingKind
    solver: str = ""  # empty if the finding is about the whole run
    puzzle: str = ""  # empty if the finding is about no puzzle in particular

    # These say whether this finding makes a gate go on with ordinary rounds, or with long rounds.
    needs_rounds: ClassVar[bool] = False
    needs_long_rounds: ClassVar[bool] = False
    # If this is true and the finding's kind is "cannot tell", the measured times are not trusted.
    puts_speed_in_doubt: ClassVar[bool] = False

    @property
    def is_fault(self) -> bool:
        return self.kind in FAULTS

    def reason(self) -> str:
        """What was found, in words that follow the names of the solver and the puzzle."""
        raise NotImplementedError


def of_kind(findings: Iterable[Finding], *kinds: FindingKind) -> list[Finding]:
    return [finding for finding in findings if finding.kind in kinds]


def name_of_puzzle(row: Any) -> str:
    """How a finding names the puzzle of a row."""
    if row.get("formulation"):
        return f"{puzzle_name(row)} as {row['formulation']}"
    return puzzle_name(row)
