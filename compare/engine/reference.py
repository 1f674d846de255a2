"""The solvers that settle claims which the rules cannot: "none", "only these", "this is forced"."""

import math
import threading
import time
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from compare.engine import originals, registry
from compare.engine.curves import course_of
from compare.engine.kinship import Lineage, lineage_of
from compare.engine.settings import Settings
from compare.engine.specs import Spec, parse_spec
from compare.engine.worker import Say, Worker
from compare.errors import CannotRun
from compare.verify import rules
from compare.verify.originals import VerifiableOriginal
from solvers import Problem, Puzzle, Solution
from solvers.problems.objective import beats, sign_of
from solvers.worker.wire import Reply

LEAST_S = 2.0  # a short limit is meant for the contenders
BRUTE_FORCE = "brute force"  # the rules themselves, on every assignment of a tiny model
PATIENCE = 10  # on a model, a second-best reference gets so many times what the claim took
FEW = 20  # solutions: smt finds each by a search of its own, so it is not asked for more


class Search(NamedTuple):
    solutions: tuple[Solution, ...]  # verified
    all_of_them: bool
    failure: str = ""


class Question(NamedTuple):
    """What a reference is asked, to settle a claim."""

    reference: str
    limit: int
    timeout: float


def count_distinct(problem: Problem, solutions: Sequence[Solution]) -> int:
    return len(set(map(problem.projection, solutions)))


def references_for(problem: Problem, limit: int = 2) -> list[str]:
    """The complete solvers to ask for up to so many solutions of a problem, best first."""
    if isinstance(problem, VerifiableOriginal):
        is_worth_it = problem.has_been_translated or not problem.is_large
        can_translate = is_worth_it and not problem.misreading and problem.is_translatable()
        names = references_for(problem.as_model(), limit) if can_translate else []
        return list(dict.fromkeys([*names, *own_solver(problem)]))
    if not isinstance(problem, Puzzle):
        if rules.is_tiny(problem.as_model()):
            return [BRUTE_FORCE]
        smt = ["smt"] if limit <= FEW and _is_installed("smt") else []
        return ["cpsat", "mac", *smt, "python-constraint", "elimination"]
    if problem.board.key == "3x3":
        return ["bitboard", "dlx", "cpsat"]
    return ["dlx", "cpsat", "mrv"] if problem.board.size <= 9 else ["cpsat", "dlx", "mrv"]


def own_solver(problem: Problem) -> list[str]:
    """The built-in solver that takes an original as it is, if there is one and it is installed."""
    name = problem.own_solver if isinstance(problem, VerifiableOriginal) else ""
    return [name] if name and _is_installed(name) else []


def with_other_settings(spec: Spec) -> str:
    """The spec under which a built-in solver tries its own claim again, or "" if it has none."""
    if spec.built_in:
        for settings in registry.adapter(spec.name).solver.other_settings:
            if settings not in spec.text:
                return f"{spec.text}{',' if ':' in spec.text else ':'}{settings}"
    return ""


@cache
def _is_installed(name: str) -> bool:
    return registry.adapter(name).version is not None


@cache
def lineage_of_reference(name: str) -> Lineage:
    return Lineage(frozenset(), True) if name == BRUTE_FORCE else lineage_of(parse_spec(name))


class Reference:
    def __init__(
        self, settings: Settings, stop: threading.Event, say: Say = lambda text: None
    ) -> None:
        self.say = say
        self.timeout = max(settings.timeout, LEAST_S)
        self.memory, self.stop = max(settings.memory, Settings.memory), stop
        self.workers: dict[str, Worker] = {}
        self.broken: dict[str, str] = {}  # why it would not load, by name
        # mac may first have to be compiled, so it waits until one that is ready has failed.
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
        """Whom to ask about a claim: the best reference that is not the claimant in another guise,
        and has not just run out of time on this problem as a rival. Those go into `failures`.
        """
        names, questions = references_for(problem, limit), []
        for name in names:
            if name == "mac" and not self.calls_on_mac:
                continue
            timeout = self.timeout
            if (
                not isinstance(problem, Puzzle) and name != names[0]
            ):  # it often has no chance at all
                timeout = min(timeout, max(LEAST_S, PATIENCE * took_s))
            if lineage_of_reference(name).on(problem).confirms(claimant):
                questions.append(Question(name, limit, timeout))
                rival = rivals.get(name)
                if not (rival and rival.failure == "timeout" and rival.wall_s >= timeout):
                    return questions[-1]
                failures[name] = f"{name}: timeout, {rival.note}"
        return questions[0] if questions else None

    def search(
        self, name: str, problems: Sequence[Problem], limit: int, timeout: float | None = None
    ) -> list[Search]:
        replies: list[Reply] = []
        while len(replies) < len(problems):
            replies += self.ask(name, problems[len(replies) :], limit, timeout or self.timeout)
        asked = list(zip(problems, replies, strict=True))
        if name != "cpsat" and any(
            reply.failure and not isinstance(p, Puzzle) for p, reply in asked
        ):
            self.calls_on_mac = True
        valid = iter(rules.are_solutions([(p, s) for p, reply in asked for s in reply.solutions]))
        return [
            _search(name, problem, reply, limit, [next(valid) for _ in reply.solutions])
            for problem, reply in asked
        ]

    def search_below(self, name: str, problem: Problem, floor: float, timeout: float) -> Search:
        """Look for a solution that costs less than a floor. With none, it has found them all."""
        value = None if floor == math.inf else sign_of(problem.sense) * floor
        if not isinstance(problem, VerifiableOriginal):
            better = problem.as_model().better_than(None if value is None else int(value))
            return self.search(name, [better], 1, timeout)[0]
        if not lineage_of_reference(name).takes(problem):
            (reply,) = self.ask(name, [problem.translation.better_than(value)], 1, timeout)
            self.calls_on_mac |= name != "cpsat" and bool(reply.failure)
            reply = originals.lifted(problem, reply)
            valid = [rules.is_solution(problem, solution) for solution in reply.solutions]
            return _search(name, problem, reply, 1, valid)
        # We add no constraint to an original, so the reference optimises it from the start.
        (reply,) = self.ask(name, [problem], 1, timeout)
        course = course_of(problem, reply)
        if course.invalid is not None:
            return Search((), False, f"{name} gave a wrong answer")
        if beats(course.cost, floor):
            return Search((course.best,), False)
        if beats(course.floor, floor):
            return Search((), False, f"{name}: {reply.failure or 'it gave up'}, {reply.note}")
        return Search((), True)

    def probe(self, name: str, problem: Problem, partial: Solution, timeout: float) -> Search:
        """Look for a solution that differs from a partial one, all within one time limit."""
        others, until = rules.departures(problem, partial), time.monotonic() + timeout
        while others and time.monotonic() < until:
            replies = self.ask(name, others, 1, timeout)
            for reply in replies:
                valid = [rules.is_solution(problem, solution) for solution in reply.solutions]
                if not (search := _search(name, problem, reply, 1, valid)).all_of_them:
                    return search
            others = others[len(replies) :]
        return Search((), not others, f"{name} ran out of time" if others else "")

    def ask(
        self, name: str, problems: Sequence[Problem], limit: int, timeout: float
    ) -> list[Reply]:
        if name == BRUTE_FORCE:
            return [_by_brute_force(problem, limit) for problem in problems]
        if name not in self.broken:
            try:
                if name not in self.workers:
                    self.workers[name] = Worker(
                        parse_spec(name), self.memory, self.stop, say=self.say
                    )
                return self.workers[name].solve(problems, limit, timeout, LEAST_S / 4)
            except CannotRun as error:
                self.broken[name] = str(error)
        return [Reply("error", 0, 0, note=self.broken[name])] * len(problems)

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()


def _by_brute_force(problem: Problem, limit: int) -> Reply:
    solutions = rules.brute_force(problem.as_model())
    reply = Reply("", 0, 0, solutions=solutions[:limit], exhausted=True)
    return originals.lifted(problem, reply) if isinstance(problem, VerifiableOriginal) else reply


def _search(name: str, problem: Problem, reply: Reply, limit: int, valid: list[bool]) -> Search:
    """The reference is a solver like any other, and is not taken on trust."""
    if reply.failure:
        return Search((), False, f"{name}: {reply.failure}, {reply.note}")
    if not all(valid) or count_distinct(problem, reply.solutions) < len(valid):
        return Search((), False, f"{name} gave a wrong answer")
    finished = reply.exhausted and len(valid) < limit
    return Search(
        reply.solutions, finished, "" if finished or len(valid) >= limit else f"{name} gave up"
    )
