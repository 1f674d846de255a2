"""A CP-SAT model as its user built it: the proto, with the source line of each constraint."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from compare.readers.cp_sat.objective import ProtoObjective
from compare.readers.cp_sat.terms import variable_of
from compare.readers.cp_sat.translation import translated
from compare.text import one_line
from compare.verify.cp_sat_rules import ProtoChecker
from compare.verify.fault import Fault, FaultKind
from compare.verify.originals import Translation, VerifiableOriginal
from solvers import Solution
from solvers.contract import Unsupported
from solvers.cpsat.loading import parse
from solvers.interop.importers.lines import SourceLines
from solvers.problems.objective import Value
from solvers.problems.problem import Outline

PROTO, LINES, DOMAIN_LINES = "model.pb", "lines.json", "domain_lines.json"
LARGE_PROTO = 2 << 20  # bytes
# With this parameter CP-SAT fixes variables to their hints, which changes the problem.
FIXING_HINTS = "fix_variables_to_their_hinted_value"
_REFERRING_FIELDS = {"vars", "literals", "enforcement_literal", "active_literals"}
_REFERRING_FIELDS |= {"f_direct", "f_inverse"}


class CpSatOriginal(VerifiableOriginal):
    """A CP-SAT model as an original. A solution has a value for each variable of the proto."""

    LANGUAGE = "cp-sat"
    own_solver = "cpsat"

    @staticmethod
    def of(files: dict[str, bytes], about: dict[str, Any]) -> "CpSatOriginal":
        """Make an original from the files and facts that a script's process has exported."""
        proto = parse(files[PROTO])
        if about["parameters"].pop(FIXING_HINTS, "").endswith("true"):
            _fix_hints(proto)
            files[PROTO] = proto.SerializeToString()
        objective = ProtoObjective(proto)
        about["fractional"] = objective.is_fractional
        original = CpSatOriginal(files, objective.sense, about)
        original.proto, original.objective = proto, objective
        return original

    @cached_property
    def proto(self) -> Any:
        return parse(self.files[PROTO])

    @cached_property
    def objective(self) -> ProtoObjective:
        return ProtoObjective(self.proto)

    @cached_property
    def checker(self) -> ProtoChecker:
        return ProtoChecker(self.proto)

    @cached_property
    def lines(self) -> SourceLines:
        return SourceLines.from_json(json.loads(self.files.get(LINES, b"[[], []]")))

    @cached_property
    def domain_lines(self) -> SourceLines:
        """The line that declares each integer variable."""
        return SourceLines.from_json(json.loads(self.files.get(DOMAIN_LINES, b"[[], []]")))

    @cached_property
    def content(self) -> str:
        return self._digest([PROTO], self.language)

    @property
    def is_large(self) -> bool:
        return super().is_large or len(self.files[PROTO]) > LARGE_PROTO

    @cached_property
    def _own_names(self) -> list[str]:
        return [variable.name for variable in self.proto.variables]

    @cached_property
    def names(self) -> list[str]:
        """The variables' names. A missing or repeated name gets an index, as in v#7 or x#7."""
        uses = Counter(self._own_names)
        return [
            name if name and uses[name] == 1 else f"{name or 'v'}#{place}"
            for place, name in enumerate(self._own_names)
        ]

    @cached_property
    def _fixed(self) -> list[int]:
        places: list[int] = (self.checker.least == self.checker.most).nonzero()[0].tolist()
        return places

    @cached_property
    def constants(self) -> Mapping[int, int]:
        """The unnamed variables that have one value. CP-SAT makes such a variable for each
        constant.
        """
        unnamed = [place for place in self._fixed if not self._own_names[place]]
        # If every variable is such a constant, none is hidden, since the answer would be empty.
        if len(unnamed) == len(self.names):
            return {}
        return {place: int(self.checker.least[place]) for place in unnamed}

    @property
    def clues(self) -> int:
        return len(self._fixed) - len(self.constants)

    def translate(self) -> Translation:
        try:
            return translated(self.proto, self.names, self.constants, self.objective, self.lines)
        except ValueError as error:
            raise Unsupported(str(error)) from None

    def objective_values(self, solutions: Sequence[Solution]) -> list[Value]:
        return list(map(self.objective.value, solutions))

    def verify(self, solutions: Sequence[Solution]) -> list[Fault | None]:
        return list(map(self.fault_in, solutions))

    def fault_in(self, solution: Solution) -> Fault | None:
        if set(map(type, solution)) != {int}:
            return Fault((), "some value is not an integer", FaultKind.BAD_SOLUTION)
        variable = self.checker.outside_its_domain(solution)
        if variable is not None:
            reason = f"{self.names[variable]}={solution[variable]!s:.30} is outside its domain"
            source = self.domain_lines.of(variable)
            return Fault((variable,), reason, FaultKind.BAD_SOLUTION, source=source)
        place = self.checker.first_broken(solution)
        return None if place is None else self.fault_at(place, solution)

    def fault_at(self, place: int, solution: Solution) -> Fault:
        """The fault of a solution that breaks the constraint with this index."""
        if place == self.checker.assumptions:
            return Fault((), "an assumption is false", FaultKind.BAD_SOLUTION, "the assumptions")
        if place == self.checker.objective_domain:
            return Fault(
                (), "the objective is outside its domain", FaultKind.BAD_SOLUTION, "the objective"
            )
        scope = tuple(dict.fromkeys(self.variables_of(self.proto.constraints[place])))
        values = " ".join(f"{self.names[each]}={solution[each]}" for each in scope[:40])
        rule = f"constraint {place + 1}"
        reason = f"{rule}, {self.statement(place)}, is false with {one_line(values, 200)}"
        return Fault(scope, reason, FaultKind.BAD_SOLUTION, rule, source=self.lines.of(place))

    def variables_of(self, message: Any) -> Iterator[int]:
        """The variables that a constraint refers to, directly or through its intervals."""
        for field, value in message.ListFields():
            if field.name in _REFERRING_FIELDS:
                yield from (variable_of(reference) for reference in value)
            elif field.name.endswith("intervals"):
                for interval in value:
                    yield from self.variables_of(self.proto.constraints[interval])
            elif field.message_type:
                for part in [value] if hasattr(value, "ListFields") else value:
                    yield from self.variables_of(part)

    def statement(self, place: int) -> str:
        """Describe a constraint by its source line, or else by its kind and its name."""
        if line := self.lines.of(place):
            return one_line(f"{line}: {line.text}", 200)
        constraint = self.proto.constraints[place]
        return one_line(f"{constraint.WhichOneof('constraint')} {constraint.name}", 200)

    def outline(self, variables: int, constraints: int) -> Outline:
        shown = (place for place in range(len(self.names)) if place not in self.constants)
        domains = []
        for place in islice(shown, variables):
            ends = self.proto.variables[place].domain[:20]
            runs = [f"{low}..{high}" for low, high in zip(ends[::2], ends[1::2], strict=True)]
            domains.append((self.names[place], one_line(", ".join(runs), 60)))
        counts = len(self.names) - len(self.constants), len(self.proto.constraints)
        statements = list(map(self.statement, range(min(constraints, counts[1]))))
        pairs = zip(self.objective.weights[:40], self.objective.variables, strict=False)
        factor = self.objective.factor
        terms = [f"{factor * weight} * {self.names[variable]}" for weight, variable in pairs]
        if self.objective.offset:
            terms.append(str(factor * self.objective.offset))
        goal = one_line(f"{self.sense} {' + '.join(terms)}", 400)
        return Outline(domains, statements, goal, counts)


def _fix_hints(proto: Any) -> None:
    hint = proto.solution_hint
    for variable, value in zip(hint.vars, hint.values, strict=True):
        fixing = proto.constraints.add(name="its hint").linear
        fixing.vars.append(variable)
        fixing.coeffs.append(1)
        fixing.domain.extend([value, value])
