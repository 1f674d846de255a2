"""The fuzzer: it gives a solver one random problem after another, and shrinks those that fail."""

import math
import re
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from compare.diagnosis.parts import parts_of
from compare.diagnosis.reduction import shrunk
from compare.engine.lane import Lane
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.puzzles.generating import traps
from compare.readers.entry import Entry
from compare.verify.status import Status
from solvers import Problem

MAX_FAILURES = 20  # the most kinds of failure that are kept
# A trap is a generator of tricky problems, and the traps take turns. A trap skips one turn for
# every SECONDS_PER_SKIP that its last problem took, so that slow traps do not use up the time.
SECONDS_PER_SKIP = 0.05
# For each family of problems, the numbers of solutions that a solver may be asked for.
SOLUTION_LIMITS = {"classic": (1, 2, 10), "variant": (1, 2, 10), "model": (1, 2, 300, 300)}


@dataclass
class Failure:
    """All solves that went wrong in one way, with the first of them as an example."""

    kind: str
    problem: Problem
    detail: str
    settings: Settings
    # If the solver does not fail on `problem` alone, this holds the problems that it had been given
    # up to the failure. Otherwise it is empty.
    history: list[Problem]
    count: int = 1


@dataclass
class Fuzzer:
    """Tries problems on the one solver of a lane, and collects its failures."""

    lane: Lane
    settings: Settings
    can_count: bool  # the solver can look for more than one solution
    shrink_s: float  # the time for shrinking one failure
    failures: dict[str, Failure] = field(default_factory=dict)  # The key is `Failure.kind`.
    solves: Counter[tuple[str, str]] = field(default_factory=Counter)  # by problem kind and status
    history: deque[Problem] = field(default_factory=lambda: deque(maxlen=200))
    slow: Problem | None = None  # the first problem that timed out

    def is_told_the_rules(self) -> bool:
        """Whether the solver accepts a jigsaw, whose rules cannot be seen from its digits alone."""
        return self.attempt(traps.EASY_JIGSAW, self.settings).status != Status.UNSUPPORTED

    def run(self, families: Mapping[str, list[traps.Trap]], seconds: float) -> None:
        """Give classic puzzles, variants and models an equal share of the time."""
        turns = {name: self.turns(each, SOLUTION_LIMITS[name]) for name, each in families.items()}
        spent = dict.fromkeys(turns, 0.0)
        deadline = math.inf
        while spent and time.monotonic() < deadline:
            name = min(spent, key=spent.__getitem__)
            took = next(turns[name], None)
            if took is None:  # The solver takes no problem of this family.
                del spent[name]
            else:
                spent[name] += took
            # The clock starts after the first solve, since the first one also loads the generator.
            if self.solves and deadline == math.inf:
                deadline = time.monotonic() + seconds
                spent = dict.fromkeys(spent, 0.0)

    def turns(self, family: list[traps.Trap], limits: Sequence[int]) -> Iterator[float]:
        """Try a problem of each trap in turn, round after round, and yield how long each took.

        A trap whose problems the solver does not take is dropped. This ends when none is left.
        """
        rngs = {trap: Random(f"{self.settings.seed} {trap.name}") for trap in family}
        rounds_to_skip = dict.fromkeys(family, 0)
        supported = set()
        while rounds_to_skip:
            for trap in list(rounds_to_skip):
                if rounds_to_skip[trap] > 0:
                    rounds_to_skip[trap] -= 1
                    continue
                began = time.monotonic()
                limit = rngs[trap].choice(limits) if self.can_count else 1
                problem = trap.make(rngs[trap])
                settings = replace(self.settings, solutions=1 if problem.sense else limit)
                making_s = time.monotonic() - began
                row = self.attempt(problem, settings)
                if row.status != Status.UNSUPPORTED:
                    supported.add(trap)
                    self.note(row, settings)
                    rounds_to_skip[trap] = int((making_s + row.reply.wall_s) / SECONDS_PER_SKIP)
                    if row.reply.wall_s < SECONDS_PER_SKIP:
                        trap.remember(problem)
                # A trap is dropped only if the solver has taken none of its problems, and refuses
                # this one although only one solution is wanted. Otherwise the solver may just be
                # unable to count, or this one model may be too large for it.
                elif settings.solutions == 1 and trap not in supported:
                    del rounds_to_skip[trap]
                yield time.monotonic() - began

    def attempt(self, problem: Problem, settings: Settings, restart: bool = False) -> Row:
        """Solve a problem once, and return the judged row. With `restart`, the solver gets a new
        process, which remembers nothing of earlier problems.
        """
        if restart:
            for worker in self.lane.workers.values():
                worker.close()
        self.lane.settings = settings
        return self.lane.solve(Entry(problem))[0]

    def note(self, row: Row, settings: Settings) -> None:
        """Count a solve. If it failed in a new way, keep it as a failure."""
        problem = row.entry.puzzle
        self.solves[problem.kind, row.status] += 1
        self.history.append(problem)
        if row.status == Status.TIMEOUT:
            self.slow = self.slow or problem
        # If classic puzzles have already shown this symptom, the same symptom on another kind of
        # problem counts as the same bug.
        kind = failure_kind(row)
        known = self.failures.get(symptom(row)) or self.failures.get(kind)
        if known:
            known.count += 1
        elif kind and len(self.failures) < MAX_FAILURES:
            self.add_failure(row, settings)

    def add_failure(self, row: Row, settings: Settings) -> None:
        """Keep a failure. If its problem also fails in a new process, shrink it."""
        problem = row.entry.puzzle
        failure = Failure(failure_kind(row), problem, row.detail, settings, list(self.history))
        self.failures[failure.kind] = failure
        if failure_kind(self.attempt(problem, settings, restart=True)) == failure.kind:
            failure.history = []
            quick = replace(settings, timeout=min(settings.timeout, 0.05 + 4 * row.reply.wall_s))
            # Shrinking in one process is quick, but the shrunk problem may fail only because of
            # what that process solved before. In that case, shrinking is done again with a new
            # process for each try.
            if not self.shrink(failure, quick, restart=False):
                self.shrink(failure, quick, restart=True)
        self.history.clear()

    def shrink(self, failure: Failure, quick: Settings, restart: bool) -> bool:
        """Shrink a failure's problem as far as time allows. Each try has the limits in `quick`.

        If the result does not fail in a new process, this changes nothing and returns False.
        """
        deadline = time.monotonic() + self.shrink_s

        def fails(problem: Problem) -> bool:
            if time.monotonic() >= deadline:
                return False
            return failure_kind(self.attempt(problem, quick, restart)) == failure.kind

        problem = shrunk(parts_of(Entry(failure.problem)), fails)
        row = self.attempt(problem, failure.settings, restart=True)
        if failure_kind(row) != failure.kind:
            return False
        failure.problem = problem
        failure.detail = row.detail
        return True


def symptom(row: Row) -> str:
    """A name that the failures of one bug are likely to share; "" if the row shows no bug."""
    if row.status == Status.WRONG and row.fault:
        return row.fault.kind.value
    if row.status != Status.ERROR:
        return ""
    if row.reply.raised:
        return f"error: {row.reply.raised}"
    # Any other error, such as the death of a program, is named by the start of its message. Numbers
    # are masked, since they vary from puzzle to puzzle.
    cause = re.split("[:;]", row.reply.note)[0]
    return f"error: {re.sub(r'[0-9]+', 'N', cause):.60}"


def failure_kind(row: Row) -> str:
    """The symptom, followed by the kind of problem unless that is classic."""
    name = symptom(row)
    kind = row.entry.puzzle.kind
    return f"{name} ({kind})" if name and kind != "classic" else name
