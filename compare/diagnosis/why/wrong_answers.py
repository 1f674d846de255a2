"""Looking into a solver's wrong answer: which switches make it go away, and a small example.

Every answer is judged as in a run, so a fault always rests on the verifier or on a witness.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from compare.diagnosis.parts import Parts, Subproblem
from compare.diagnosis.reduction import Shrinking
from compare.diagnosis.why.time_limit import TimeLimit
from compare.engine.facts import SolverInfo
from compare.engine.lane import Lane, Setup
from compare.engine.reference import LEAST_S, NoReference
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import Spec, labelled, split_options
from compare.engine.worker import Say
from compare.errors import CompareError
from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.entry import Entry
from compare.verify import rules
from compare.verify.fault import Fault, FaultKind
from compare.verify.status import ANSWERED, Status
from solvers import Problem, Solution
from solvers.problems.objective import Value, beats, sign_of

PATIENCE = 10  # Each later solve gets this many times as long as the wrong one took.
# A solver that may search differently each time is run this many times without a switch, and as
# often with each switch. If the solver is wrong only now and then, a given switch is blamed by
# chance less than once in 1,000 tries.
REPEATS = 5


class Switch(NamedTuple):
    """One change to how the solver is run."""

    label: str
    spec: Spec
    problem: Problem


@dataclass
class FaultFindings:
    """A wrong answer, and what has been found out about it so far."""

    spec: Spec
    facts: SolverInfo
    row: Row
    solutions: int  # how many solutions the solver was asked for
    start: Subproblem  # the part of the user's problem on which the wrong answer was given
    is_repeatable: bool | None = None  # whether the fault shows again in a new process
    tried: list[str] = field(default_factory=list)  # the switches that led to an answer
    blamed: list[str] = field(default_factory=list)  # the switches with which the fault goes away
    undecided: list[str] = field(default_factory=list)
    # This solver is right on the problem, so it can quickly show the fault on a smaller one.
    control: Spec | None = None
    smallest: Subproblem | None = None  # the smallest subproblem that shows the same fault
    is_minimal: bool = False

    @property
    def fault(self) -> Fault:
        assert self.row.fault
        return self.row.fault

    @property
    def problem(self) -> Problem:
        return self.row.entry.puzzle

    @property
    def settings(self) -> Settings:
        timeout = max(LEAST_S, PATIENCE * self.row.reply.wall_s)
        return Settings(solutions=self.solutions, timeout=timeout)

    def is_shown_by(self, row: Row) -> bool:
        return (
            row.status == Status.WRONG
            and row.fault is not None
            and (row.fault.kind == self.fault.kind)
        )


def solve(lane: Lane, problem: Problem, witness: Solution | None = None) -> Row:
    """The judged answer of a lane's first solver. Any others are there to refute it."""
    return lane.solve(Entry(problem, solution=witness))[0]


@contextmanager
def lane_of(
    specs: Sequence[Spec], settings: Settings, has_references: bool, say: Say = lambda text: None
) -> Iterator[Lane]:
    with closing(Lane(Setup(specs, settings), say=say)) as lane:
        if not has_references:
            lane.reference = NoReference(settings, lane.stop)
        yield lane


@contextmanager
def fault_test(wrong: FaultFindings, limit: TimeLimit) -> Iterator[Callable[[Problem], Row | None]]:
    """Provide a function that runs the solver on a problem. It returns the row if the answer is
    wrong in the same way as before, and otherwise None. All the calls share one new process of the
    solver.
    """
    specs = [wrong.spec, wrong.control] if wrong.control else [wrong.spec]
    with lane_of(specs, wrong.settings, has_references=not wrong.control) as lane:

        def test(problem: Problem) -> Row | None:
            lane.settings = replace(wrong.settings, timeout=limit.up_to(wrong.settings.timeout))
            row = solve(lane, problem)
            return row if wrong.is_shown_by(row) else None

        yield test


def try_switches(wrong: FaultFindings, limit: TimeLimit, progress: Say) -> None:
    """Find the switches with which the answer is right. That tells something only if the answer is
    wrong each time without them.
    """
    repeats = 1 if wrong.facts.deterministic else REPEATS

    def rows_with(spec: Spec, problem: Problem) -> list[Row]:
        settings = replace(wrong.settings, timeout=limit.up_to(wrong.settings.timeout))
        with lane_of([spec], settings, has_references=False) as lane:
            return [solve(lane, problem, wrong.fault.witness) for _ in range(repeats)]

    wrong.is_repeatable = all(map(wrong.is_shown_by, rows_with(wrong.spec, wrong.problem)))
    if not wrong.is_repeatable:
        return
    switches = list(_switches(wrong))
    wrong.undecided = [switch.label for switch in switches]
    # This lists the switches that gave right answers, each with the shortfall of its worst answer.
    right: list[tuple[Switch, Value]] = []
    for switch in switches:
        progress(f"trying {switch.label}")
        # A solver may not load with a switch, as when its version lacks that.
        with suppress(CompareError):
            rows = rows_with(switch.spec, switch.problem)
            if all(row.status in ANSWERED for row in rows):
                right.append((switch, max(map(_shortfall, rows))))
            elif not any(row.status == Status.WRONG for row in rows):
                continue
            wrong.undecided.remove(switch.label)
            wrong.tried.append(switch.label)
        # An answer that the first witness does not refute may still be beaten by the answer with
        # another switch. So only the switches with the best answers are blamed.
        least = min((shortfall for _, shortfall in right), default=0)
        best = [each for each, shortfall in right if not beats(least, shortfall)]
        wrong.blamed = [each.label for each in best]
        controls = [each.spec for each in best if each.spec is not wrong.spec]
        wrong.control = controls[0] if controls else wrong.control


def _shortfall(row: Row) -> Value:
    """A number that is less for an answer with a better solution, or with more solutions."""
    problem = row.entry.puzzle
    if problem.sense and row.answer:
        return sign_of(problem.sense) * rules.objective_value(problem, row.answer)
    return -len(row.reply.solutions)


def _switches(wrong: FaultFindings) -> Iterator[Switch]:
    """Yield the switches that the adapter declares, and then, for each option that was given, a
    switch that leaves it out.
    """
    spec, problem = wrong.spec, wrong.problem
    if spec.recipe.kind not in ("adapter", "function"):
        return
    solver, given = split_options(spec.text)

    def with_options(options: dict[str, str]) -> Spec:
        settings = ",".join(f"{key}={value}" for key, value in options.items())
        text = f"{solver}:{settings}" if settings else solver
        return labelled(f"{text} (for comparison)", text, spec.folder)

    for switch in wrong.facts.switches:
        key, _, value = switch.partition("=")
        if given.get(key) != value:
            yield Switch(switch, with_options(given | {key: value}), problem)
    for key, value in given.items():
        others = {other: given[other] for other in given if other != key}
        yield Switch(f"without {key}={value}", with_options(others), problem)
    if isinstance(problem, CpSatOriginal) and problem.language in wrong.facts.languages:
        parameters = problem.about["parameters"]
        for key in [key for key in parameters if key not in given]:
            others = {other: parameters[other] for other in parameters if other != key}
            about = problem.about | {"parameters": others}
            label = f"without the script's {parameters[key].replace(': ', '=')}"
            yield Switch(label, spec, CpSatOriginal(problem.files, problem.sense, about))


def shrink(wrong: FaultFindings, parts: Parts, limit: TimeLimit, progress: Say) -> None:
    """Shrink the problem while the fault stays. The result is kept even if this is stopped."""
    with fault_test(wrong, limit) as test:

        def holds(problem: Problem) -> bool:
            progress(f"shrinking: {len(shrinking.smallest.constraints):,} constraints are left")
            return test(problem) is not None

        shrinking = Shrinking(parts, wrong.start, holds)
        try:
            shrinking.run()
        finally:
            if shrinking.smallest != wrong.start:
                wrong.smallest = shrinking.smallest
    # The result is tried again in a new process, since a solver that keeps state may have failed
    # only because of the problems that it solved before.
    with fault_test(wrong, limit) as test:
        if wrong.smallest and not test(parts.original(wrong.smallest)):
            wrong.smallest = None
        else:
            wrong.is_minimal = True


def evidence_of(row: Row) -> Solution:
    """The witness that refutes a wrong answer, or else the answer itself."""
    assert row.fault
    if row.fault.kind is FaultKind.BAD_SOLUTION or row.fault.witness is None:
        return row.answer
    return row.fault.witness
