"""The parts of a CP-SAT model. A constraint is one of the proto's.

An interval is a constraint too. Leaving it out takes its task out of every `no_overlap` and
`cumulative`, as if it were absent.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from compare.diagnosis.parts.base import (
    DeclaredDomain,
    Parts,
    Place,
    Relaxation,
    Subproblem,
    statement_at,
    widened,
)
from compare.diagnosis.parts.models import ModelParts
from compare.readers.cp_sat.original import PROTO, CpSatOriginal
from compare.readers.cp_sat.terms import runs_of, variable_of
from compare.text import one_line
from solvers.cpsat.proto import intervals

LITERAL_FIELDS = {"literals", "enforcement_literal", "active_literals"}
VARIABLE_FIELDS = {"vars", "f_direct", "f_inverse", *LITERAL_FIELDS}
# For the constraints on intervals, the fields that have one item for each task.
TASK_FIELDS = {
    "no_overlap": ("intervals",),
    "no_overlap_2d": ("x_intervals", "y_intervals"),
    "cumulative": ("intervals", "demands"),
}
# Every version of CP-SAT accepts an added enforcement literal on these kinds of constraint. On
# other kinds, some versions refuse one, and version 9.15 loses solutions.
ENFORCEABLE = {"linear", "bool_or", "bool_and", "table"}
# These kinds are restated as sums with these bounds, so that they can take a selector.
COUNTS = {"at_most_one": (0, 1), "exactly_one": (1, 1)}
MAX_VALUES_LISTED = 1000


class CpSatParts(Parts):
    """The parts of a CP-SAT model. Its extras are the terms of the objective, then the search
    strategies, and last the hint.
    """

    problem: CpSatOriginal

    def __init__(self, original: CpSatOriginal, file: str) -> None:
        self.file = file
        self.proto = proto = type(original.proto)()
        proto.CopyFrom(original.proto)
        self.titles: dict[int, str] = {}  # the texts of the constraints that are added here
        self.assumed: dict[int, int] = {}  # the literal of each constraint that is an assumption
        for literal in proto.assumptions:
            self.assumed[len(proto.constraints)] = literal
            self.titles[len(proto.constraints)] = "an assumption"
            proto.constraints.add().bool_and.literals.append(literal)
        if proto.objective.domain:
            self.titles[len(proto.constraints)] = "the domain of the objective"
            linear = proto.constraints.add().linear
            for field in ("vars", "coeffs", "domain"):
                getattr(linear, field).extend(getattr(proto.objective, field))
        self.stated = list(proto.constraints)
        self.kinds = [constraint.WhichOneof("constraint") for constraint in self.stated]
        for constraint, kind in zip(self.stated, self.kinds, strict=True):
            if kind == "element" and constraint.element.vars:
                _use_expressions(constraint.element)
        self.goal_field = "objective"
        if proto.HasField("floating_point_objective"):
            self.goal_field = "floating_point_objective"
        self.goal = getattr(proto, self.goal_field)
        self.scope = cache(self.scope)  # type: ignore[method-assign]
        extras = len(self.goal.vars) + len(proto.search_strategy) + proto.HasField("solution_hint")
        super().__init__(original, len(self.stated), len(proto.variables), extras)

    def place(self, constraint: int) -> Place:
        line = self.problem.lines.of(constraint)
        return Place(line.file, line.line) if line else Place(self.file, None)

    def text(self, constraint: int) -> str:
        line = self.problem.lines.of(constraint)
        if line:
            return statement_at(line)
        if constraint in self.titles:
            return self.titles[constraint]
        return f"constraint {constraint + 1}: {self.problem.statement(constraint)}"

    def meaning(self, constraint: int) -> str:
        if self.kinds[constraint] in ("interval", *TASK_FIELDS):
            return ""
        # The domains are widened, because the translation would drop any bound of the constraint
        # that they imply.
        wide = [each for each in self.scope(constraint) if self.domain(each)]
        subproblem = Subproblem([constraint], widened=wide)
        proto = self.built(subproblem)
        # A name such as x#7 includes the variable's number. So the names are taken from the whole
        # model, since the subproblem numbers its variables anew.
        for variable, stated in zip(self.present(subproblem), proto.variables, strict=True):
            stated.name = self.name(variable)
        alone = _as_original(proto, {})
        if not alone.is_translatable() or len(alone.as_model().trees) != 1:
            return ""
        parts = ModelParts(alone.as_model(), "")
        return parts.in_our_notation(0) if parts.scope(0) else ""

    def scope(self, constraint: int) -> Sequence[int]:
        lists = _reference_lists(self.stated[constraint], VARIABLE_FIELDS)
        return list(dict.fromkeys(variable_of(each) for found in lists for each in found))

    def scope_of_extra(self, extra: int) -> Sequence[int]:
        strategy = extra - len(self.goal.vars)
        if strategy < 0:
            return [variable_of(self.goal.vars[extra])]
        if strategy < len(self.proto.search_strategy):
            lists = _reference_lists(self.proto.search_strategy[strategy], {"vars", "variables"})
            return [variable_of(each) for found in lists for each in found]
        return ()

    def name(self, variable: int) -> str:
        return "" if variable in self.constants else self.problem.names[variable]

    @cached_property
    def constants(self) -> Collection[int]:
        return self.problem.constants.keys()

    def domain(self, variable: int) -> DeclaredDomain | None:
        ends = self.proto.variables[variable].domain
        if ends == [0, 1] or variable in self.constants:
            return None
        runs = ", ".join(f"{low}..{high}" for low, high in runs_of(ends[:20]))
        line = self.problem.domain_lines.of(variable)
        return DeclaredDomain(one_line(runs, 60), Place(line.file, line.line) if line else None)

    def values(self, variable: int) -> Sequence[int]:
        runs = runs_of(self.proto.variables[variable].domain)
        if sum(high - low for low, high in runs) > MAX_VALUES_LISTED:
            return ()
        return [value for low, high in runs for value in range(low, high + 1)]

    def model(self, subproblem: Subproblem) -> CpSatOriginal:
        """A subproblem without the script's search parameters, which suit only the full model."""
        return _as_original(self.built(subproblem), {})

    def original(self, subproblem: Subproblem) -> CpSatOriginal:
        return _as_original(self.built(subproblem), self.problem.about["parameters"])

    def built(self, subproblem: Subproblem) -> Any:
        """The proto of a subproblem. Its constraints are in the order of the subproblem's."""
        proto = type(self.proto)()
        variables = self.present(subproblem)
        proto.variables.extend([self.proto.variables[each] for each in variables])
        proto.constraints.extend([self.stated[each] for each in subproblem.constraints])
        positions = {old: new for new, old in enumerate(subproblem.constraints)}
        for old, new in positions.items():
            if self.kinds[old] in TASK_FIELDS:
                _keep_tasks(proto.constraints[new], positions)
            elif old in self.assumed:
                proto.constraints[new].Clear()
                proto.assumptions.append(self.assumed[old])
        numbers = {old: new for new, old in enumerate(variables)}
        self.add_extras(proto, subproblem.extras, numbers)
        if len(variables) < len(self.variables):
            _renumber(proto, numbers)
        for variable, values in subproblem.domains.items():
            if variable in numbers:
                proto.variables[numbers[variable]].domain[:] = intervals(values)
        if subproblem.widened:
            _widen(proto, [numbers[each] for each in subproblem.widened if each in numbers])
        return proto

    def add_extras(self, proto: Any, extras: Sequence[int], variables: Collection[int]) -> None:
        terms = [each for each in extras if each < len(self.goal.vars)]
        if terms:
            goal = getattr(proto, self.goal_field)
            goal.CopyFrom(self.goal)
            goal.vars[:] = [self.goal.vars[each] for each in terms]
            goal.coeffs[:] = [self.goal.coeffs[each] for each in terms]
            if self.goal_field == "objective":
                goal.ClearField("domain")
        for extra in extras[len(terms) :]:
            strategy = extra - len(self.goal.vars)
            if strategy < len(self.proto.search_strategy):
                proto.search_strategy.append(self.proto.search_strategy[strategy])
                continue
            hint = self.proto.solution_hint
            for reference, value in zip(hint.vars, hint.values, strict=True):
                if variable_of(reference) in variables:
                    proto.solution_hint.vars.append(reference)
                    proto.solution_hint.values.append(value)

    def relaxes_exactly(self, constraint: int) -> bool:
        kind = self.kinds[constraint]
        if kind == "interval":  # An interval takes only one literal.
            return not self.stated[constraint].enforcement_literal
        return kind in ENFORCEABLE or kind in COUNTS

    def relaxation(self, constraints: Sequence[int]) -> Relaxation | None:
        # Renumbering the variables is slow, and is not worth it if most of them are used.
        variables = self.variables if 2 * len(constraints) > len(self.constraints) else ()
        proto = self.built(Subproblem(constraints, variables))
        assumptions = iter(proto.assumptions[:])
        proto.ClearField("assumptions")
        selectors = {}
        for constraint, stated in zip(constraints, proto.constraints, strict=True):
            if constraint in self.assumed:
                stated.bool_and.literals.append(next(assumptions))
            if not self.relaxes_exactly(constraint):
                continue
            if self.kinds[constraint] in COUNTS:
                _make_linear(stated, self.kinds[constraint])
            selectors[constraint] = len(proto.variables)
            stated.enforcement_literal.append(len(proto.variables))
            proto.variables.add(domain=(0, 1))
        return Relaxation(proto, selectors)


def _as_original(proto: Any, parameters: Mapping[str, str]) -> CpSatOriginal:
    return CpSatOriginal.of({PROTO: proto.SerializeToString()}, {"parameters": dict(parameters)})


def _use_expressions(element: Any) -> None:
    """Restate an element constraint of the older form with linear expressions. The older form has
    its index and target as single numbers, which `_reference_lists` would miss.
    """
    for expression, variable in [
        (element.linear_index, element.index),
        (element.linear_target, element.target),
        *[(element.exprs.add(), variable) for variable in element.vars],
    ]:
        expression.vars.append(variable_of(variable))
        expression.coeffs.append(1 if variable >= 0 else -1)
    for field in ("index", "target", "vars"):
        element.ClearField(field)


def _reference_lists(message: Any, fields: Collection[str]) -> Iterator[Any]:
    """The lists of variables in a message and in all its parts. They can be changed in place."""
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _reference_lists(part, fields)
        elif field.name in fields:
            yield value


def _renumber(proto: Any, numbers: Mapping[int, int]) -> None:
    for found in _reference_lists(proto, {*VARIABLE_FIELDS, "variables", "assumptions"}):
        found[:] = [numbers[each] if each >= 0 else ~numbers[~each] for each in found]


def _keep_tasks(constraint: Any, positions: Mapping[int, int]) -> None:
    """Keep the tasks whose intervals are left, and refer to those by their new positions."""
    kind = constraint.WhichOneof("constraint")
    stated = getattr(constraint, kind)
    axes = [getattr(stated, field) for field in TASK_FIELDS[kind] if field != "demands"]
    tasks = [task for task in range(len(axes[0])) if all(axis[task] in positions for axis in axes)]
    if kind == "cumulative":
        for task in sorted(set(range(len(stated.demands))).difference(tasks), reverse=True):
            del stated.demands[task]
    for axis in axes:
        axis[:] = [positions[axis[task]] for task in tasks]


def _widen(proto: Any, variables: Sequence[int]) -> None:
    """Widen domains as far as CP-SAT allows: a literal stays a Boolean, and a size, a demand or a
    divisor is widened downwards only as far as 1.
    """
    literals = {
        variable_of(each)
        for found in _reference_lists(proto, {*LITERAL_FIELDS, "assumptions"})
        for each in found
    }
    sizes = set()
    for constraint in proto.constraints:
        divisors = [*constraint.int_div.exprs[1:], *constraint.int_mod.exprs[1:]]
        for expression in [constraint.interval.size, *constraint.cumulative.demands, *divisors]:
            sizes.update(expression.vars)
    for variable in variables:
        ends = proto.variables[variable].domain
        wider = widened(ends[0], ends[-1])
        if variable in literals:
            ends[:] = [0, 1]
        elif variable in sizes:
            ends[:] = [min(ends[0], 1), min(wider.stop, 2**62)]
        else:
            ends[:] = [max(wider.start, -(2**62)), min(wider.stop, 2**62)]


def _make_linear(constraint: Any, kind: str) -> None:
    """Restate `at_most_one` or `exactly_one` as a sum. A negated literal is 1 - variable."""
    literals = getattr(constraint, kind).literals[:]
    negated = sum(literal < 0 for literal in literals)
    constraint.linear.vars.extend([variable_of(literal) for literal in literals])
    constraint.linear.coeffs.extend([1 if literal >= 0 else -1 for literal in literals])
    constraint.linear.domain.extend([end - negated for end in COUNTS[kind]])
