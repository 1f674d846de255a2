"""What run.json says of a tuning: its plan, and how far it has come."""

from dataclasses import dataclass, field
from enum import StrEnum

Changes = dict[str, str]  # Options that differ from the given spec's, as they are written in one.


class Aim(StrEnum):
    """What a tuning makes small."""

    TIME = "time"  # the time to an answer, which with an objective is a proof
    INTEGRAL = "integral"  # the primal integral


class Stage(StrEnum):
    """The stages of a tuning, in their order."""

    SEARCH = "search"
    HELD_OUT = "held-out"  # The winner is chosen, and is run beside the given spec.
    CONFIRMING = "confirming"  # Reference solvers are asked about the claims.
    DONE = "done"


class HeldOut(StrEnum):
    """What is kept from the search."""

    PROBLEMS = "problems"
    ORDERS = "orders"  # The problems are too few, so only seeds and shuffled copies are.
    SEEDS = "seeds"  # The problems are too few, and cannot be shuffled.


@dataclass
class Split:
    """The cases of the search and those of the verdict, each in the order in which they are used.

    A case is a row of puzzles.csv, counted from 0.
    """

    kind: HeldOut
    search: list[int]
    held_out: list[int]
    # For each case of the folder, a number that all shuffles and copies of its problem share.
    problem_of_case: list[int]


@dataclass
class TuningState:
    budget: float  # in seconds
    space: dict[str, list[str]]  # the values to try for each option
    first_guesses: list[Changes]
    split: Split
    aim: Aim | None = None  # Unless the user names it, it is chosen after the first solves.
    stage: Stage = Stage.SEARCH
    spent_s: float = 0.0
    # The changes of each solver of run.json, in the same order. The first is the given spec.
    configurations: list[Changes] = field(default_factory=lambda: [{}])
    leaders: list[Changes] = field(default_factory=list)  # those that have led the search, in order
    # This is set when the search ends. It stays empty if nothing has beaten the given spec.
    winner: Changes = field(default_factory=dict)
