"""What the parts of a problem offer, whatever its language."""

import linecache
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from solvers import Problem, Solution
from solvers.interop.importers.lines import SourceLine

# To find out whether a domain matters, it is widened at each end by this number plus its width.
WIDER_BY = 1000
MAX_STATEMENT_LINES = 6


@dataclass(frozen=True)
class Subproblem:
    """Which parts of a problem are kept. Each part is known by its number, from 0."""

    constraints: Sequence[int]
    # These variables are kept even if nothing uses them. The others stay only if they are used.
    variables: Sequence[int] = ()
    extras: Sequence[int] = ()  # parts that restrict nothing, such as objective terms and hints
    domains: Mapping[int, Sequence[int]] = field(default_factory=dict)  # the narrowed domains
    widened: Collection[int] = ()  # the variables that get a wider domain


class Place(NamedTuple):
    """Where something was stated."""

    file: str
    line: int | None  # None if that is not known

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class DeclaredDomain(NamedTuple):
    text: str  # such as "0..9"
    place: Place | None = None


class Relaxation(NamedTuple):
    """Constraints as a CP-SAT model. Some of them have to hold only if their *selector* is true."""

    proto: Any
    selectors: dict[int, int]  # for each such constraint, its selector as a literal of the proto


class Satisfied(NamedTuple):
    """Some constraints, with the problem that `Parts.model` made of them and a solution of it."""

    constraints: Sequence[int]
    problem: Problem
    solution: Solution


class Parts:
    """The constraints of a problem as its user stated them, with its variables and its extras.

    Leaving out a constraint never loses a solution.
    """

    own_solver = ""  # the spec of the solver to ask about a subproblem that cpsat does not take
    # The fixed cost of solving a subproblem, as the number of constraints that would cost as much.
    overhead = 100
    # These constraints can be in a conflict, but are never dropped or shrunk away, since they say
    # what the problem is. The rows of a Sudoku are an example.
    rules: frozenset[int] = frozenset()

    def __init__(self, problem: Problem, constraints: int, variables: int, extras: int) -> None:
        self.problem = problem
        self.constraints = range(constraints)
        self.variables = range(variables)
        self.extras = range(extras)

    @property
    def whole(self) -> Subproblem:
        return Subproblem(self.constraints, self.variables, self.extras)

    def by_line(self, constraints: Iterable[int]) -> dict[Hashable, list[int]]:
        """The constraints, grouped by source line. A constraint whose line is not known gets a
        group of its own.
        """
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for constraint in constraints:
            place = self.place(constraint)
            groups[place if place.line else constraint].append(constraint)
        return dict(groups)

    def present(self, subproblem: Subproblem) -> list[int]:
        """The variables of a subproblem. At least one is kept, since a problem must have one."""
        if len(subproblem.variables) == len(self.variables):
            return list(self.variables)
        found = set(subproblem.variables)
        for constraint in subproblem.constraints:
            found.update(self.scope(constraint))
        for extra in subproblem.extras:
            found.update(self.scope_of_extra(extra))
        return sorted(found) or [0]

    # Describing

    def place(self, constraint: int) -> Place:
        raise NotImplementedError

    def text(self, constraint: int) -> str:
        """The text of a constraint's source line, or else of the constraint itself."""
        raise NotImplementedError

    def meaning(self, constraint: int) -> str:
        """Details, such as numbers, that tell a constraint from others on its line. It is "" if
        there are none.
        """
        return ""

    def scope(self, constraint: int) -> Sequence[int]:
        """The variables of a constraint."""
        raise NotImplementedError

    def scope_of_extra(self, extra: int) -> Sequence[int]:
        return ()

    def name(self, variable: int) -> str:
        """A variable's name as its user wrote it. It is "" for one that is not the user's."""
        raise NotImplementedError

    def domain(self, variable: int) -> DeclaredDomain | None:
        """A variable's domain, or None if it cannot be widened, as for a Boolean."""
        return None

    def values(self, variable: int) -> Sequence[int]:
        """A variable's values, if its domain can be narrowed."""
        return ()

    # Building

    def model(self, subproblem: Subproblem) -> Problem:
        """A subproblem in the form that is quickest to solve. Raises ValueError if it has none."""
        raise NotImplementedError

    def original(self, subproblem: Subproblem) -> Problem:
        """A subproblem in the problem's own language. Raises ValueError if it is not valid."""
        return self.model(subproblem)

    def are_valid(self, found: Sequence[Satisfied]) -> list[bool]:
        """Whether each solution obeys the original's own rules. A subclass checks this if its
        `model` restates those rules.
        """
        return [True] * len(found)

    def relaxes_exactly(self, constraint: int) -> bool:
        """Whether `relaxation` gives this constraint a selector that switches it off completely."""
        return False

    def relaxation(self, constraints: Sequence[int]) -> Relaxation | None:
        """A CP-SAT model of these constraints, with a selector for each that can take one, or None
        if no such model can be made.
        """
        return None


def statement_at(line: SourceLine) -> str:
    """The text of a script's line. If that leaves a bracket open, the next lines are joined on."""
    words = [line.text]
    # Further lines are read only if the file still has this line. It may have changed since the
    # script ran, or be another file of the same name.
    linecache.checkcache(line.file)
    if linecache.getline(line.file, line.line).strip() == line.text:
        for number in range(line.line + 1, line.line + MAX_STATEMENT_LINES):
            code = "\n".join(words)
            if code.count("(") <= code.count(")"):
                break
            words.append(linecache.getline(line.file, number).strip())
    return " ".join(filter(None, words))


def widened(low: int, high: int) -> range:
    margin = WIDER_BY + high - low
    return range(low - margin, high + margin + 1)
