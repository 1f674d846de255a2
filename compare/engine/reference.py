"""The references: solvers that the judge asks about claims that a verifier cannot check."""

import math
import threading
import time
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from compare.engine import originals, registry
from compare.engine.curves import trajectory_of
from compare.engine.kinship import Lineage, lineage_of
from compare.engine.settings import Settings
from compare.engine.specs import Spec, parse_spec
from compare.engine.worker import Say, Worker
from compare.errors import CannotRun
from compare.verify import rules
from compare.verify.claims import BoundClaim
from compare.verify.originals import VerifiableOriginal
from compare.verify.status import Status
from solvers import Model, Problem, Puzzle, Solution
from solvers.problems.objective import beats, sign_of
from solvers.worker.wire import Reply

# A reference gets at least this many seconds, even if the run's time limit is shorter.
LEAST_S = 2.0
# On a model, a reference other than the first choice often cannot finish at all. So its time limit
# is only this many times what the claimant took.
PATIENCE = 10
# smt finds each solution by a search of its own, so it is not asked for more than this many.
MOST_FOR_SMT = 20
# The name of the reference that runs the verifier on every assignment of a tiny model.
BRUTE_FORCE = "brute force"


class Question(NamedTuple):
    """What a reference is asked, to settle a claim."""

    reference: str
    limit: int  # the most solutions to look for
    timeout: float


class Search(NamedTuple):
    """A reference's answer to a question."""

    solutions: tuple[Solution, ...]  # all are verified
    all_of_them: bool
    failure: str = ""  # why the search was inconclusive, if it was


def count_distinct(problem: Problem, solutions: Sequence[Solution]) -> int:
    if isinstance(problem, Puzzle):
        return len(set(solutions))
    return len(set(map(problem.projection, solutions)))


def references_for(problem: Problem, limit: int = 2) -> list[str]:
    """The complete solvers to ask for up to `limit` solutions of a problem, best first."""
    if isinstance(problem, Puzzle):
        if problem.board.key == "3x3":
            return ["bitboard", "dlx", "cpsat"]
        return ["dlx", "cpsat", "mrv"] if problem.board.size <= 9 else ["cpsat", "dlx", "mrv"]
    if not isinstance(problem, VerifiableOriginal):
        return _references_for_model(problem.as_model(), limit)
    names = []
    is_worth_translating = problem.has_been_translated or not problem.is_large
    if is_worth_translating and not problem.misreading and problem.is_translatable():
        names = _references_for_model(problem.as_model(), limit)
    return list(dict.fromkeys([*names, *own_solver(problem)]))


def _references_for_model(model: Model, limit: int) -> list[str]:
    if rules.is_tiny(model):
        return [BRUTE_FORCE]
    smt = ["smt"] if limit <= MOST_FOR_SMT and _is_installed("smt") else []
    return ["cpsat", "mac", *smt, "python-constraint", "elimination"]


def own_solver(problem: Problem) -> list[str]:
    """The built-in solver that takes an original as it is, if there is one and it is installed."""
    name = problem.own_solver if isinstance(problem, VerifiableOriginal) else ""
    return [name] if name and _is_installed(name) else []


def with_other_settings(spec: Spec) -> str:
    """The spec of the same built-in solver with other settings, for a second try at its own claim.
    It is "" if the solver has no other settings to try."""
    if not spec.built_in:
        return ""
    separator = "," if ":" in spec.text else ":"
    for settings in registry.adapter(spec.name).solver.other_settings:
        if settings not in spec.text:
            return spec.text + separator + settings
    return ""


@cache
def _is_installed(name: str) -> bool:
    return registry.adapter(name).version is not None


@cache
def lineage_of_reference(name: str) -> Lineage:
    return Lineage(frozenset(), True) if name == BRUTE_FORCE else lineage_of(parse_spec(name))


class Reference:
    """All the references of one lane. Each gets a worker when it is first asked."""

    def __init__(
        self, settings: Settings, stop: threading.Event, say: Say = lambda text: None
    ) -> None:
        self.timeout = max(settings.timeout, LEAST_S)
        self.memory = max(settings.memory, Settings.memory)
        self.stop = stop
        self.say = say
        self.workers: dict[str, Worker] = {}
        self.load_failures: dict[str, str] = {}  # why a reference would not load, by its name
        # mac may first have to be compiled, so it is asked only after another reference has failed.
        self.calls_on_mac = False

    def question(
        self,
        problem: Problem,
        limit: int,
        claimant: Lineage,
        took_s: float,
        rivals: Mapping[str, Reply],
        failures: dict[str, str],
    ) -> Question | None:
        """Choose the best reference that can confirm a claim, and return the question for it, or
        None if there is no such reference.

        A reference is skipped, and noted in `failures`, if it is also a solver of this run and has
        just timed out on this problem. If every reference is skipped, the first is chosen anyway.
        """
        names = references_for(problem, limit)
        first = None
        for name in names:
            if name == "mac" and not self.calls_on_mac:
                continue
            if not lineage_of_reference(name).on(problem).confirms(claimant):
                continue
            timeout = self.timeout
            if name != names[0] and not isinstance(problem, Puzzle):
                timeout = min(timeout, max(LEAST_S, PATIENCE * took_s))
            question = Question(name, limit, timeout)
            rival = rivals.get(name)
            if not (rival and rival.failure == Status.TIMEOUT and rival.wall_s >= timeout):
                return question
            failures[name] = f"{name}: timeout, {rival.note}"
            first = first or question
        return first

    def search(
        self, name: str, problems: Sequence[Problem], limit: int, timeout: float | None = None
    ) -> list[Search]:
        """Look for up to `limit` solutions of each problem."""
        replies: list[Reply] = []
        while len(replies) < len(problems):
            replies += self.ask(name, problems[len(replies) :], limit, timeout or self.timeout)
        return self.verified(name, problems, replies, limit)

    def search_below(
        self, name: str, problem: Problem, claim: BoundClaim, timeout: float
    ) -> Search:
        """Look for a solution that refutes a claim. If the search proves that there is none, the
        result has `all_of_them` set."""
        value = None
        if claim.dual_bound < math.inf:
            value = sign_of(problem.sense) * claim.dual_bound
        if not isinstance(problem, VerifiableOriginal):
            better = problem.as_model().better_than(None if value is None else int(value))
            return self.search(name, [better], 1, timeout)[0]
        if lineage_of_reference(name).takes(problem):
            return self.optimise(name, problem, claim, timeout)
        (reply,) = self.ask(name, [problem.translation.better_than(value)], 1, timeout)
        return self.verified(name, [problem], [originals.lifted(problem, reply)], 1)[0]

    def optimise(self, name: str, problem: Problem, claim: BoundClaim, timeout: float) -> Search:
        """Test a claim about an original by having the reference optimise it from the start. We
        cannot demand a better value, since we add no constraint to an original."""
        (reply,) = self.ask(name, [problem], 1, timeout)
        trajectory = trajectory_of(problem, reply)
        if trajectory.invalid is not None:
            return Search((), False, f"{name} gave a wrong answer")
        if trajectory.incumbent and claim.is_refuted_by(trajectory.cost):
            return Search((trajectory.incumbent,), False)
        if trajectory.claim and not beats(trajectory.claim.dual_bound, claim.dual_bound):
            return Search((), True)
        return Search((), False, f"{name}: {reply.failure or 'it gave up'}, {reply.note}")

    def probe(self, name: str, problem: Problem, partial: Solution, timeout: float) -> Search:
        """Look for a solution that differs from a partial one, all within one time limit."""
        others = rules.departures(problem, partial)
        until = time.monotonic() + timeout
        while others:
            if time.monotonic() >= until:
                return Search((), False, f"{name} ran out of time")
            replies = self.ask(name, others, 1, timeout)
            for reply in replies:
                verdicts = [rules.is_solution(problem, solution) for solution in reply.solutions]
                search = _search(name, problem, reply, 1, verdicts)
                if not search.all_of_them:
                    return search
            others = others[len(replies) :]
        return Search((), True)

    def verified(
        self, name: str, problems: Sequence[Problem], replies: Sequence[Reply], limit: int
    ) -> list[Search]:
        """Verify the solutions in a reference's replies, since a reference can be wrong too."""
        pairs = list(zip(problems, replies, strict=True))
        answers = [(problem, solution) for problem, reply in pairs for solution in reply.solutions]
        verdicts = iter(rules.are_solutions(answers))
        searches = []
        for problem, reply in pairs:
            if reply.failure and name != "cpsat" and not isinstance(problem, Puzzle):
                self.calls_on_mac = True
            own_verdicts = [next(verdicts) for _ in reply.solutions]
            searches.append(_search(name, problem, reply, limit, own_verdicts))
        return searches

    def ask(
        self, name: str, problems: Sequence[Problem], limit: int, timeout: float
    ) -> list[Reply]:
        """Have a reference solve the problems. It may stop early, but always tries the first."""
        if name == BRUTE_FORCE:
            return [_by_brute_force(problem, limit) for problem in problems]
        if name not in self.load_failures:
            try:
                return self.worker(name).solve(problems, limit, timeout, LEAST_S / 4)
            except CannotRun as error:
                self.load_failures[name] = str(error)
        return [Reply(Status.ERROR, 0, 0, note=self.load_failures[name])] * len(problems)

    def worker(self, name: str) -> Worker:
        if name not in self.workers:
            self.workers[name] = Worker(parse_spec(name), self.memory, self.stop, say=self.say)
        return self.workers[name]

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()


class NoReference(Reference):
    """A stand-in for `Reference` that asks no solver, and so settles no claim. It is for solves
    that need to be checked only against the evidence at hand."""

    NOT_ASKED = Search((), False, "no reference was asked")

    def question(self, *arguments: Any, **keywords: Any) -> None:
        return None

    def search(self, name: str, problems: Any, *arguments: Any, **keywords: Any) -> list[Search]:
        return [self.NOT_ASKED] * len(problems)

    def search_below(self, *arguments: Any, **keywords: Any) -> Search:
        return self.NOT_ASKED


def _by_brute_force(problem: Problem, limit: int) -> Reply:
    solutions = rules.brute_force(problem.as_model())
    reply = Reply("", 0, 0, solutions=solutions[:limit], exhausted=True)
    return originals.lifted(problem, reply) if isinstance(problem, VerifiableOriginal) else reply


def _search(name: str, problem: Problem, reply: Reply, limit: int, verdicts: list[bool]) -> Search:
    """Turn a reference's reply into a `Search`. `verdicts` says which solutions are valid."""
    if reply.failure:
        return Search((), False, f"{name}: {reply.failure}, {reply.note}")
    if not all(verdicts) or count_distinct(problem, reply.solutions) < len(verdicts):
        return Search((), False, f"{name} gave a wrong answer")
    if len(reply.solutions) >= limit:
        return Search(reply.solutions, False)
    if reply.exhausted:
        return Search(reply.solutions, True)
    return Search(reply.solutions, False, f"{name} gave up")
