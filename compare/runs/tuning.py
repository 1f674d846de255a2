"""What run.json says of a tuning: its plan, and how far it has come."""

from dataclasses import dataclass, field
from enum import StrEnum

# The options that differ from those of the given spec, with their values written as in a spec.
Changes = dict[str, str]


class Aim(StrEnum):
    """What a tuning tries to minimise."""

    TIME = "time"  # the time to an answer, which with an objective is a proof
    INTEGRAL = "integral"  # the primal integral


class Stage(StrEnum):
    """The stages of a tuning, in their order."""

    SEARCH = "search"
    HELD_OUT = "held-out"  # The winner has been chosen, and is run beside the given spec.
    CONFIRMING = "confirming"  # Reference solvers are asked about the claims.
    DONE = "done"


class HeldOut(StrEnum):
    """What is held out of the search, so that the winner can be tested on it."""

    PROBLEMS = "problems"
    ORDERS = "orders"  # There are too few problems, so only seeds and shuffled copies are held out.
    # There are too few problems and they cannot be shuffled, so only seeds are held out.
    SEEDS = "seeds"


@dataclass
class Split:
    """The cases that the search uses, and those that are held out for the verdict. Each list is in
    the order of use.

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
    aim: Aim | None = None  # Unless the user names the aim, it is chosen after the first solves.
    stage: Stage = Stage.SEARCH
    spent_s: float = 0.0
    # The changed options of each solver in run.json, in the order of the solvers. The first solver
    # is the given spec, which has none.
    configurations: list[Changes] = field(default_factory=lambda: [{}])
    # The configurations that have been the best so far at some point of the search, in order.
    leaders: list[Changes] = field(default_factory=list)
    # This is set when the search ends. It stays empty if nothing has beaten the given spec.
    winner: Changes = field(default_factory=dict)
