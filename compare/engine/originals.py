"""Checks the solvers' answers to an original against the original itself, before judging.

A solver that was given the translation answers in the translation's variables. Its solutions are
*lifted*, that is, converted to the original's variables, so the judge never sees a translation.

If the translation's verifier and the original's verifier disagree, compare has *misread* the
problem. No solver is to blame for that, so each one that was given the translation gets an error.
"""

import math
from collections.abc import Sequence

from compare.verify import rules
from compare.verify.originals import Unverifiable, VerifiableOriginal
from solvers import Solution
from solvers.problems.objective import Value, sign_of
from solvers.worker.wire import ORIGINAL, TRANSLATED, Point, Reply

# When solutions are counted and the original's own verifier is slow, it checks only this many of
# them. The others are checked by our verifier, against the translation.
SAMPLE = 3
UNCHECKED = "only its best solution is verified, and not the values on the way"


def checked(original: VerifiableOriginal, reply: Reply) -> Reply:
    """Verify the solutions in the reply of a solver that was given the original itself."""
    reply = reply._replace(given=ORIGINAL)
    if not original.is_slow_to_verify:
        return _verified(original, reply)
    rest = reply.solutions[SAMPLE:]
    if rest and not original.misreading and original.is_translatable():
        model, _, project, _ = original.translation
        whole = [solution for solution in rest if not original.missing_value(solution)]
        valid = rules.are_solutions([(model, project(solution)) for solution in whole])
        original.accept(s for s, is_valid in zip(whole, valid, strict=True) if is_valid)
    if sum(point.solution is not None for point in reply.points) > 1:
        reply = _with_caveats(reply, [UNCHECKED])
    return _verified(original, reply._replace(points=_announced(original, reply.points)))


def lifted(original: VerifiableOriginal, reply: Reply) -> Reply:
    """Convert a reply about the translation into one about the original, and verify it."""
    model, lift, _, unit = original.translation
    found = [*reply.solutions, *(p.solution for p in reply.points if p.solution is not None)]
    valid = rules.are_solutions([(model, solution) for solution in found])
    accepted = [solution for solution, is_valid in zip(found, valid, strict=True) if is_valid]
    values: dict[Solution | None, Value] = {}
    if reply.points and accepted:
        values = dict(zip(accepted, rules.objective_values(model, accepted), strict=True))

    def in_units(number: Value | None) -> Value | None:
        if number is None or not original.is_fractional:
            return number
        return float(f"{float(number * unit):.13g}")

    points = tuple(
        Point(
            time_s,
            None if solution is None else lift(solution),
            in_units(bound),
            in_units(values.get(solution, objective)),
        )
        for time_s, solution, bound, objective in reply.points
    )
    ours = list(map(lift, accepted))
    if original.is_slow_to_verify and original.sense:
        points = _announced(original, points)
        ours = [point.solution for point in points if point.solution in ours]
    elif original.is_slow_to_verify:
        original.accept(ours[SAMPLE:])
    # The partial solution is dropped, since it may be about variables that the original lacks.
    reply = reply._replace(
        solutions=tuple(map(lift, reply.solutions)), points=points, partial=None, given=TRANSLATED
    )
    reply = _verified(original, _with_caveats(reply, model.notes))
    if reply.solutions or reply.points:
        for fault in filter(None, original.faults_of(ours)):
            original.misreading = (
                f"the translation allows what the original does not: {fault.reason}"
            )
    return misread(original, reply) if original.misreading else reply


def misread(original: VerifiableOriginal, reply: Reply) -> Reply:
    cause = f"two verifiers disagree, so compare has misread the problem; {original.misreading}"
    return _error(reply, cause)


def check_translation_allows(original: VerifiableOriginal, solution: Solution) -> None:
    """Record a misreading if the translation forbids this verified solution of the original. The
    constraints are only evaluated, and no search is made."""
    model, _, project, _ = original.translation
    faults = rules.faults(model, project(solution), blanks_allowed=True)
    if faults:
        original.misreading = f"the translation forbids a solution: {faults[0].reason}"


def _announced(original: VerifiableOriginal, points: Sequence[Point]) -> tuple[Point, ...]:
    """Drop the solutions from the points, to spare a slow verifier. The best point keeps its
    solution, and so does any point that has no objective value."""
    sign = sign_of(original.sense)

    def cost(point: Point) -> Value:
        if point.solution is None or point.objective is None:
            return math.inf
        return sign * point.objective

    best = min(points, key=cost, default=None)
    return tuple(
        point if point is best or point.objective is None else point._replace(solution=None)
        for point in points
    )


def _verified(original: VerifiableOriginal, reply: Reply) -> Reply:
    """Verify the reply's solutions now, and return an error reply if the verifier cannot run. The
    original caches its verdicts, so the judge will not have to start a program."""
    streamed = [point.solution for point in reply.points if point.solution is not None]
    try:
        original.faults_of([*reply.solutions, *streamed])
    except Unverifiable as cause:
        return _error(reply, f"its answer could not be verified: {cause}")
    return reply


def _error(reply: Reply, cause: str) -> Reply:
    return reply._replace(failure="error", note=cause, solutions=(), points=(), exhausted=False)


def _with_caveats(reply: Reply, caveats: Sequence[str]) -> Reply:
    return reply._replace(caveats="; ".join(filter(None, [reply.caveats, *caveats])))
