"""Verifies a counterexample against both originals, and describes it in the user's terms."""

from collections.abc import Mapping

from compare.diagnosis.diff.decider import FIRST, Decider
from compare.diagnosis.diff.inclusion import Counterexample
from compare.diagnosis.diff.result import BrokenRule, Change, DiffWitness, Values
from compare.diagnosis.diff.sides import Side
from compare.diagnosis.diff.system import Assignment
from compare.diagnosis.diff.variables import NamedVariables
from compare.readers.cp_sat.original import PROTO, CpSatOriginal
from compare.readers.flatzinc.original import FALSE, MiniZincOriginal
from compare.readers.xcsp3.original import FILE, Xcsp3Original
from compare.text import one_line
from compare.verify import rules
from compare.verify.fault import Fault
from compare.verify.originals import Unverifiable
from solvers import Problem, Solution
from solvers.cpsat.loading import parse
from solvers.interop.importers.lines import SourceLine
from solvers.problems.expression import substituted
from solvers.problems.printing import text_of

MAX_TEXT = 200
RECHECK_S = 2.0  # CP-SAT gets this long to complete a witness on the original.
TOO_STRICT = "compare has misread a model: it allows what its translation forbids"


class NotVerified(Exception):
    """An original does not bear out what was found on its translation. The message says why."""


def fault_in(problem: Problem, solution: Solution) -> Fault | None:
    try:
        return next(iter(rules.faults(problem, solution)), None)
    except Unverifiable as cause:
        raise NotVerified(f"a solution could not be verified: {cause}") from None


def verified(side: Side, values: Assignment) -> Solution:
    """A solution of a side's system, as a verified solution of its original."""
    solution = side.solution_of(values)
    fault = fault_in(side.problem, solution)
    if fault:
        raise NotVerified(f"compare has misread a model, whose own verifier says: {fault.reason}")
    return solution


def compared_values(reference: Side, holder: Side, values: Assignment) -> Values:
    """The compared variables in a solution of `holder`, under the reference's names."""
    return {label: holder.shown(name, values) for label, name in reference.shared.items()}


def witness_of(
    kind: Change, found: Counterexample, holder: Side, forbidder: Side, decider: Decider
) -> DiffWitness:
    """Turn a counterexample into a verified witness. Raises NotVerified unless the holder's
    original allows the solution and the forbidder's original rejects it.
    """
    solution = verified(holder, found.solution)
    fault = _fault_of(forbidder, found)
    if fault:
        _recheck(forbidder, found, fault, decider)
    reference = holder if kind is Change.LOSES_SOME else forbidder
    return DiffWitness(
        kind,
        compared_values(reference, holder, found.solution),
        holder.problem.answer_text(solution),
        _broken_rule(found, holder, forbidder, fault),
        confirmed_by=list(found.confirmed_by),
    )


def _fault_of(forbidder: Side, found: Counterexample) -> Fault | None:
    """The fault that the original's own verifier finds in the witness. It is None if the witness
    has a value that the original cannot express, since its verifier then cannot be asked.
    """
    for label, name in forbidder.shared.items():
        if found.nearest[name] not in forbidder.system.domains[name]:
            declared = forbidder.variables.declared(label)
            is_in_solution = declared.name in forbidder.model.variables
            if declared.words or forbidder.renamed.get(declared.name) != name or not is_in_solution:
                return None
    fault = fault_in(forbidder.problem, forbidder.solution_of(found.nearest))
    if fault is None:
        raise NotVerified(TOO_STRICT)
    return fault


def _recheck(forbidder: Side, found: Counterexample, fault: Fault, decider: Decider) -> None:
    """Check on a CP-SAT original that no other values of the auxiliary variables make the witness
    fit, and raise NotVerified if some do.

    MiniZinc needs no such check. Its verifier has already searched the values of the variables that
    are no part of its answers.
    """
    problem = forbidder.problem
    if not isinstance(problem, CpSatOriginal):
        return
    places = forbidder.variables.places
    values = {places[label]: found.nearest[name] for label, name in forbidder.shared.items()}
    if fault.cells and all(cell in values or cell in problem.constants for cell in fault.cells):
        return
    if decider.search(FIRST, with_values(problem, values), 1, RECHECK_S).solutions:
        raise NotVerified(TOO_STRICT)


def with_values(original: CpSatOriginal, values: Mapping[int, int]) -> CpSatOriginal:
    """A copy without the objective, in which the variables at these places must have these
    values.
    """
    proto = parse(original.files[PROTO])
    if proto.objective.domain:
        bounded = proto.constraints.add().linear
        bounded.vars.extend(proto.objective.vars)
        bounded.coeffs.extend(proto.objective.coeffs)
        bounded.domain.extend(proto.objective.domain)
    for field in ("objective", "floating_point_objective", "solution_hint", "search_strategy"):
        proto.ClearField(field)
    for place, value in values.items():
        fixing = proto.constraints.add().linear
        fixing.vars.append(place)
        fixing.coeffs.append(1)
        fixing.domain.extend([value, value])
    return CpSatOriginal.of({PROTO: proto.SerializeToString()}, {"parameters": {}})


def _broken_rule(
    found: Counterexample, holder: Side, forbidder: Side, fault: Fault | None
) -> BrokenRule:
    def shown(name: str) -> int | str:
        if name in holder.labels:
            return holder.shown(name, found.solution)
        return forbidder.shown(name, found.nearest)

    labels = forbidder.labels
    values = {labels[name]: shown(name) for name in found.involved if name in labels}
    if isinstance(forbidder.problem, CpSatOriginal):
        rule = _rule_in_proto(found, forbidder, forbidder.problem, values)
        if rule:
            return rule
    elif fault and fault.source:
        # If several constraints are broken, the verifier may name another one than `values` belongs
        # to, so the values are then left out.
        return _at(fault.source, values if found.is_only_break else {})

    if isinstance(forbidder.problem, MiniZincOriginal) and FALSE in forbidder.model.trees:
        # Such a translation has no variables, so its domains are not the user's.
        return BrokenRule("false (MiniZinc finds the model inconsistent while compiling it)")
    if isinstance(found.broken, str) and found.broken in labels:
        label = labels[found.broken]
        text = f"{label} in {_domain_text(forbidder.variables, label)}"
        return BrokenRule(text, values=values, outside_domain=label)
    origin = forbidder.origins[found.broken] if isinstance(found.broken, int) else -1
    source = _source_in_translation(forbidder, origin)
    if source:
        return _at(source, values)
    if origin >= 0:
        return BrokenRule(one_line(_statement(forbidder, origin), MAX_TEXT), values=values)
    return BrokenRule(one_line(fault.reason if fault else "a domain", MAX_TEXT), values=values)


def _at(source: SourceLine, values: Values, outside_domain: str = "") -> BrokenRule:
    return BrokenRule(source.text, source.file, source.line, values, outside_domain)


def _rule_in_proto(
    found: Counterexample, side: Side, original: CpSatOriginal, values: Values
) -> BrokenRule | None:
    """The broken rule with its line in the user's script, if that is known."""
    if isinstance(found.broken, int):
        place = side.lines[found.broken]
        source = next((line for line in original.lines.lines if str(line) == place), None)
        if source:
            return _at(source, values)
        if _is_compared(found.involved, side):
            return None
    elif found.broken in side.labels:
        label = side.labels[found.broken]
        source = original.domain_lines.of(original.names.index(label))
        if source:
            return _at(source, values, label)
        if _is_compared([found.broken], side):
            return None

    # The broken constraint or domain has no source line, and the library may have added it. So we
    # move the auxiliary variables into their domains, and show the first broken constraint that has
    # a line.
    domains = side.system.domains
    inside = {
        name: min(max(value, domains[name][0]), domains[name][-1])
        for name, value in found.nearest.items()
    }
    solution = side.solution_of(inside)
    if original.checker.outside_its_domain(solution) is not None:
        return None
    for number in original.checker.broken(solution):
        source = original.lines.of(number)
        if source:
            cells = original.variables_of(original.proto.constraints[number])
            return _at(source, {original.names[cell]: solution[cell] for cell in cells})
    return None


def _is_compared(names: list[str], side: Side) -> bool:
    return set(side.shared.values()).issuperset(names)


def _source_in_translation(side: Side, origin: int) -> SourceLine | None:
    if origin < 0 or not (side.model.lines and side.model.lines[origin]):
        return None
    file, _, line = side.model.lines[origin].rpartition(":")
    text = _statement(side, origin)
    if isinstance(side.problem, Xcsp3Original):
        text = side.problem.files[FILE].decode().split("\n")[int(line) - 1]
    return SourceLine(file, int(line), one_line(text, MAX_TEXT))


def _statement(side: Side, origin: int) -> str:
    """A constraint of the translation in our notation, with the user's names."""
    model = side.model
    if not model.shown.names:
        return model.statements[origin]
    return text_of(substituted(model.trees[origin], model.shown.names))


def _domain_text(variables: NamedVariables, label: str) -> str:
    declared = variables.declared(label)
    if isinstance(declared.domain, range) and not declared.words:
        return f"{declared.domain[0]}..{declared.domain[-1]}"
    listed = ", ".join(str(declared.meaning(number)) for number in declared.domain[:MAX_TEXT])
    return one_line(f"{{{listed}}}", MAX_TEXT)
