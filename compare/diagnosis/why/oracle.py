"""Asks a solver whether some of a problem's constraints have a solution.

A solution is verified. "There is none" is only that solver's claim, until `confirming` has had a
second engine check the final conflict.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from compare.diagnosis.parts import Parts, Subproblem
from compare.diagnosis.parts.base import Satisfied
from compare.diagnosis.why.time_limit import TimeLimit
from compare.engine.reference import Reference, own_solver
from compare.readers.cp_sat.original import PROTO, CpSatOriginal
from compare.verify.status import Status
from solvers import Original, Problem
from solvers.worker.wire import Reply

CP_SAT = "cpsat"
# With several workers CP-SAT tries several methods at once, and settles much that one cannot.
PORTFOLIO = "cpsat:workers=8"
# A solve whose answer is not essential gets this many times as long as the first solve took.
PATIENCE = 4
LEAST_PATIENCE_S = 2.0
# Under assumptions, presolve takes long and achieves little, so it is turned off. The full linear
# relaxation makes up for it on conflicts that come from counting.
UNDER_ASSUMPTIONS = {
    "cp_model_presolve": "false",
    "cp_model_probing_level": "0",
    "symmetry_level": "0",
    "linearization_level": "2",
}


class Response(NamedTuple):
    """The answer to one question. Exactly one of the three fields is set."""

    satisfied: Satisfied | None = None
    prover: str = ""  # the solver which claims that there is no solution
    failure: str = ""  # why it is not known whether there is a solution


class Oracle:
    def __init__(self, parts: Parts, reference: Reference, limit: TimeLimit) -> None:
        self.parts = parts
        self.reference = reference
        self.limit = limit
        self.solvers = [CP_SAT, PORTFOLIO]  # in the order in which they are asked
        if parts.own_solver and own_solver(parts.problem):
            self.solvers.append(parts.own_solver)
        self.patience_s = LEAST_PATIENCE_S
        self.work = 0  # the size of all questions so far, in constraints
        self.settled: dict[tuple[frozenset[int], frozenset[int]], Response] = {}

    def ask(
        self, constraints: Sequence[int], widened: Collection[int] = (), effort: float = 1
    ) -> Response:
        """Ask whether these constraints have a solution. With an `effort` above 1, the solve gets
        that many times the usual time, and if one solver runs out of time, the next is asked.
        """
        key = frozenset(constraints), frozenset(widened)
        if key in self.settled:
            return self.settled[key]
        subproblem = Subproblem(constraints, widened=widened)
        # To leave out the unused variables takes time, and is not worth it if most are used.
        if 2 * len(constraints) >= len(self.parts.constraints) and not widened:
            subproblem = replace(subproblem, variables=self.parts.variables)
        response = self.solve(subproblem, effort)
        if not response.failure:
            self.settled[key] = response
        return response

    def solve(self, subproblem: Subproblem, effort: float) -> Response:
        self.limit.check()
        self.work += self.parts.overhead + len(subproblem.constraints)
        try:
            problem = self.parts.model(subproblem)
        except ValueError as error:
            return Response(failure=str(error))
        waiting = list(self.solvers)
        failures = []
        while waiting:
            name = waiting.pop(0)
            seconds = effort * self.patience_s
            # CP-SAT with one worker gets at most half of the time left, since the portfolio may do
            # far better.
            if name == CP_SAT and PORTFOLIO in waiting and effort > 1:
                seconds = min(seconds, self.limit.left / 2)
            reply = self.reply(name, problem, seconds)
            (search,) = self.reference.verified(name, [problem], [reply], 1)
            if not (search.failure or self.settled):
                self.learn_from_first_solve(name, reply)
            if search.solutions:
                return Response(Satisfied(subproblem.constraints, problem, search.solutions[0]))
            if search.all_of_them:
                return Response(prover=name)
            failures.append(search.failure)
            if reply.failure in (Status.TIMEOUT, "") and effort <= 1:
                break
            if reply.failure == Status.UNSUPPORTED:
                waiting = [other for other in waiting if other not in (CP_SAT, PORTFOLIO)]
        return Response(failure="; ".join(failures))

    def learn_from_first_solve(self, name: str, reply: Reply) -> None:
        """Set the usual time limit and the choice of solvers from the first solve. That solve is of
        the whole problem, so it shows what the subproblems are likely to need.
        """
        self.patience_s = max(self.patience_s, PATIENCE * reply.wall_s)
        if name == PORTFOLIO:
            self.solvers.remove(CP_SAT)

    def core(self, constraints: Sequence[int]) -> list[int] | None:
        """Of some contradictory constraints, those that CP-SAT used to prove the contradiction, or
        None if it gave no such proof.

        A core is only a guess. It is seldom minimal, it has every constraint that takes no
        selector, and it has been known to be wrong.
        """
        self.limit.check()
        relaxation = self.parts.relaxation(constraints)
        if relaxation is None or not relaxation.selectors:
            return None
        self.work += self.parts.overhead + len(constraints)
        proto, selectors = relaxation
        proto.assumptions.extend(selectors.values())
        reply = self.solve_proto(CP_SAT, proto, UNDER_ASSUMPTIONS, self.patience_s)
        if reply.solutions or not reply.exhausted:
            return None
        used = set(reply.core)
        return [each for each in constraints if each not in selectors or selectors[each] in used]

    def solve_proto(
        self, name: str, proto: Any, parameters: dict[str, str], seconds: float
    ) -> Reply:
        """Have CP-SAT solve a model of our own making. Its answer is not verified."""
        about = {"parameters": {key: f"{key}: {value}" for key, value in parameters.items()}}
        problem = Original(CpSatOriginal.LANGUAGE, {PROTO: proto.SerializeToString()}, "", about)
        return self.reply(name, problem, seconds)

    def reply(self, name: str, problem: Problem, seconds: float) -> Reply:
        """Have a solver solve a problem within the time limit.

        A worker that is stopped at its limit has to be started anew. So if the problem is a CP-SAT
        model, CP-SAT is told to give up a little earlier.
        """
        seconds = self.limit.up_to(seconds)
        if isinstance(problem, Original) and problem.language == CpSatOriginal.LANGUAGE:
            problem.about["parameters"]["time"] = f"max_time_in_seconds: {0.9 * seconds}"
        return self.reference.ask(name, [problem], 1, seconds)[0]
