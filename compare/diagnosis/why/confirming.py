"""Has a second engine check that a conflict has no solution. No solver confirms its own claim."""

from contextlib import suppress
from typing import NamedTuple

from compare.diagnosis.parts import Subproblem
from compare.diagnosis.parts.minizinc import MiniZincParts
from compare.diagnosis.why.conflicts import Conflict
from compare.diagnosis.why.oracle import Oracle
from compare.engine.reference import (
    BRUTE_FORCE,
    LEAST_S,
    lineage_of_reference,
    references_for,
    with_other_settings,
)
from compare.engine.specs import parse_spec
from compare.readers.flatzinc.original import FALSE, MiniZincOriginal
from compare.verify.originals import VerifiableOriginal
from solvers import Problem
from solvers.contract import Unsupported
from solvers.problems.expression import Node

# Where one engine has a quick proof, the others often have none. So each confirming engine gets
# only this share of the whole time limit.
SHARE = 0.05
# The engines to ask, best first. Z3 is good at sums and clauses, and mac at global constraints.
FOR_SUMS = (BRUTE_FORCE, "minizinc", "cpsat", "smt", "mac", "python-constraint")
FOR_GLOBALS = (BRUTE_FORCE, "minizinc", "cpsat", "mac", "smt", "python-constraint")
# A conflict with at most this many variables is put to smt before mac. Any engine can prove so
# small a conflict, and mac is the slowest to load.
FEW_VARIABLES = 10
MAX_ENGINES = 3


class Confirmation(NamedTuple):
    prover: str
    confirmed_by: str = ""
    refuted_by: str = ""  # a solver that has a verified solution of the conflict
    doubt: str = ""  # why the claim is neither confirmed nor refuted


def confirmation(conflict: Conflict, oracle: Oracle) -> Confirmation:
    problem, prover = _claim(conflict, oracle)
    seconds = max(LEAST_S, SHARE * oracle.limit.seconds)

    failures = []
    for name in _independent(problem, prover)[:MAX_ENGINES]:
        (search,) = oracle.reference.search(name, [problem], 1, oracle.limit.up_to(seconds))
        if search.solutions:
            return Confirmation(prover, refuted_by=name)
        if search.all_of_them:
            return Confirmation(prover, confirmed_by=name)
        failures.append(search.failure)
    # The prover's own engine under other settings can refute its claim, but never confirms it.
    again = with_other_settings(parse_spec(prover))
    if again:
        (search,) = oracle.reference.search(again, [problem], 1, oracle.limit.up_to(seconds))
        if search.solutions:
            return Confirmation(prover, refuted_by=again)
    return Confirmation(prover, doubt="; ".join(failures) or "no other engine takes it")


def _claim(conflict: Conflict, oracle: Oracle) -> tuple[Problem, str]:
    """The conflict as a problem, and who claims that it has no solution.

    If MiniZinc's compiler has found the contradiction, the claim is the compiler's, and no solver
    has seen the constraints. So they are compiled with selectors, which are fixed only afterwards.
    """
    parts = oracle.parts
    problem = parts.model(Subproblem(conflict.constraints))
    if not (isinstance(parts, MiniZincParts) and isinstance(problem, MiniZincOriginal)):
        return problem, conflict.prover
    if not problem.is_translatable() or FALSE not in problem.as_model().trees:
        return problem, conflict.prover
    with suppress(Unsupported):
        model, selectors = parts.with_selectors(conflict.constraints)
        if selectors:
            return model.restricted(*selectors.values()), problem.own_solver
    return problem, problem.own_solver


def _independent(problem: Problem, prover: str) -> list[str]:
    """The references that can confirm a claim of the prover's, best first."""
    claimant = lineage_of_reference(prover)
    order = FOR_SUMS
    if not isinstance(problem, VerifiableOriginal) or problem.is_translatable():
        model = problem.as_model()
        if isinstance(problem, MiniZincOriginal) and FALSE in model.trees:
            return []
        has_globals = model.globals or any(map(_is_all_different, model.trees))
        if has_globals and len(model.variables) > FEW_VARIABLES:
            order = FOR_GLOBALS
    available = references_for(problem, 1)
    names = [each for each in order if each in available]
    names = [each for each in names if lineage_of_reference(each).confirms(claimant)]

    def shares_a_rewriting(name: str) -> bool:
        return not lineage_of_reference(name).on(problem).confirms(claimant.on(problem))

    return sorted(names, key=shares_a_rewriting)


def _is_all_different(tree: object) -> bool:
    return isinstance(tree, Node) and tree.op == "all_different"
