"""Looks for a difference where a model has no translation, so that nothing can be negated.

Each model's own solver lists some solutions, and each solution is checked against the other model.
That can find a difference. It cannot prove that there is none, since no second engine can confirm
that the list is complete.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from compare.diagnosis.diff.decider import FIRST, Decider, Open
from compare.diagnosis.diff.result import BrokenRule, Change, DiffWitness
from compare.diagnosis.diff.variables import Meaning, NamedVariables
from compare.diagnosis.diff.witnesses import MAX_TEXT, fault_in, with_values
from compare.engine.reference import own_solver
from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.flatzinc.original import ZincOriginal
from compare.readers.python_constraint import PythonConstraintOriginal
from compare.text import one_line, plural
from compare.verify import rules
from compare.verify.fault import Fault
from compare.verify.originals import Unverifiable, VerifiableOriginal
from solvers import Problem, Solution
from solvers.contract import Unsupported

SAMPLE_SIZES = (1, 200)  # One solution is asked for first, in case more take too long.


def sampled(
    kind: Change,
    holder: NamedVariables,
    forbidder: NamedVariables,
    pairs: Mapping[str, str],
    decider: Decider,
) -> DiffWitness | Open:
    """Look for a solution of `holder` that `forbidder` rejects, in a sample of solutions.

    `pairs` has the forbidder's name for each of the holder's compared variables.
    """
    tried = 0
    for solutions in _samples(holder, decider):
        compared = [_meanings(holder, solution, pairs) for solution in solutions]
        placed = [_placed(forbidder, meanings, pairs) for meanings in compared]
        for solution, meanings, fault in zip(
            solutions, compared, _faults(forbidder, placed), strict=False
        ):
            tried += 1
            if fault and not fault_in(holder.problem, solution):
                if kind is Change.ADMITS_MORE:
                    meanings = {pairs[label]: value for label, value in meanings.items()}
                whole = holder.problem.answer_text(solution)
                return DiffWitness(kind, meanings, whole, _broken_rule(fault))
    return Open(f"a sample of {plural(tried, 'solution')} showed no difference")


def _samples(holder: NamedVariables, decider: Decider) -> Iterator[list[Solution]]:
    problem = holder.problem
    name = next(iter(own_solver(problem)), FIRST)
    if isinstance(problem, CpSatOriginal):
        problem = with_values(problem, {})
    if problem.sense:
        if decider.has_time():
            reply = decider.ask(name, problem, 1, decider.seconds_left / 2)
            yield [point.solution for point in reply.points if point.solution is not None]
        return
    seen: set[Solution] = set()
    for size in SAMPLE_SIZES:
        if decider.has_time():
            solutions = decider.ask(name, problem, size, decider.seconds_left / 2).solutions
            yield [solution for solution in solutions if solution not in seen]
            seen.update(solutions)


def _meanings(
    holder: NamedVariables, solution: Solution, pairs: Mapping[str, str]
) -> dict[str, Meaning]:
    places = {label: holder.places[label] for label in pairs if label in holder.places}
    return {label: holder.meaning_at(place, solution[place]) for label, place in places.items()}


def _placed(
    forbidder: NamedVariables, meanings: Mapping[str, Meaning], pairs: Mapping[str, str]
) -> dict[int, Any]:
    """Convert the holder's values to the form that the forbidder's solutions use, keyed by their
    place in such a solution. A value that the forbidder cannot express is left out.
    """
    problem = forbidder.problem
    values: dict[int, Any] = {}
    kinds = []
    if isinstance(problem, ZincOriginal):
        kinds = [output.kind for output in problem.outputs for _ in range(output.size)]
    for label, meaning in meanings.items():
        place = forbidder.places.get(pairs[label])
        if place is None:
            continue
        if isinstance(problem, ZincOriginal):
            values[place] = _in_minizinc(meaning, kinds[place])
        elif isinstance(problem, CpSatOriginal):
            if isinstance(meaning, int):
                values[place] = meaning
        else:
            if isinstance(problem, PythonConstraintOriginal):
                domain = problem.variables.variables[problem.names[place]]
            else:
                domain = forbidder.declared(pairs[label]).domain
            if isinstance(meaning, int) and forbidder.meaning_at(place, meaning) == meaning:
                values[place] = meaning
            else:
                numbers = (n for n in domain[:10_000] if forbidder.meaning_at(place, n) == meaning)
                with suppress(StopIteration):
                    values[place] = next(numbers)
    return values


def _in_minizinc(meaning: Meaning, kind: str) -> Meaning | float:
    if kind in ("bool", "set") and meaning in (0, 1):
        return "true" if meaning else "false"
    if kind == "float":
        with suppress(ValueError):
            return float(meaning)  # The verifier allows for the rounding of a float.
    return meaning


def _faults(forbidder: NamedVariables, placed: list[dict[int, Any]]) -> list[Fault | None]:
    """For each assignment, a fault that no values of the other variables could mend, or None."""
    problem = forbidder.problem
    if isinstance(problem, CpSatOriginal):
        return [_fault_in_proto(problem, values) for values in placed]
    whole = [tuple(map(values.get, range(len(problem.names)))) for values in placed]
    complete = [solution for solution in whole if None not in solution]
    faults = dict(zip(complete, _first_faults(problem, complete), strict=True))
    return list(map(faults.get, whole))


def _first_faults(problem: Problem, solutions: Sequence[Solution]) -> list[Fault | None]:
    if not isinstance(problem, VerifiableOriginal):
        return rules.first_faults(problem, solutions)
    with suppress(Unverifiable, Unsupported):
        return problem.faults_of(solutions)
    return [None] * len(solutions)


def _fault_in_proto(original: CpSatOriginal, values: Mapping[int, int]) -> Fault | None:
    """The fault of a broken domain, or of a broken constraint whose variables all have given
    values, or else None. The variables without a given value are set to their least one.
    """
    solution = [values.get(place, low) for place, low in enumerate(original.checker.least.tolist())]
    if original.checker.outside_its_domain(solution) is not None:
        return original.fault_in(tuple(solution))
    for place in original.checker.broken(solution):
        if place < len(original.proto.constraints):
            cells = original.variables_of(original.proto.constraints[place])
            if all(cell in values or cell in original.constants for cell in cells):
                return original.fault_at(place, tuple(solution))
    return None


def _broken_rule(fault: Fault) -> BrokenRule:
    if fault.source:
        return BrokenRule(fault.source.text, fault.source.file, fault.source.line)
    return BrokenRule(one_line(fault.reason, MAX_TEXT))
