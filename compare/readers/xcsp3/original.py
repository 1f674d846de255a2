"""An XCSP3 file as it is, for the programs that read that format."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from compare.readers.xcsp3.instance import Instance, read_instance
from compare.verify import rules
from compare.verify.fault import Fault
from compare.verify.originals import Translation, VerifiableOriginal
from solvers import Solution
from solvers.problems.declarations import Domain, domain_json
from solvers.problems.expression import Node, evaluator, unpacked
from solvers.problems.objective import Value
from solvers.problems.problem import Outline

FILE = "problem.xml"


class Xcsp3Original(VerifiableOriginal):
    """An XCSP3 file as an original. It always has a translation, on which solutions are verified.

    A solution has the file's variables that some constraint uses, and none of our helpers.
    """

    LANGUAGE = "xcsp3"

    @staticmethod
    def of(document: str, name: str) -> "Xcsp3Original":
        """Make an original from an XCSP3 text. Raises Refusal if we cannot read it."""
        instance = read_instance(document)
        model, declared = instance.model, instance.declared
        ids = {ours: theirs for theirs, ours in declared.names.items()}
        # Many variables share a domain, so each domain is stored once, under the name of the first
        # variable that has it.
        owners: dict[Domain, str] = {}
        variables = {
            ids[ours]: owners.setdefault(model.variables[ours], ours)
            for ours in model.projection(model.names)
        }
        about = {
            "file": name,
            "variables": variables,
            "domains": {owner: domain_json(domain) for domain, owner in owners.items()},
            "sizes": declared.sizes,
            "symbols": declared.symbols,
        }
        original = Xcsp3Original({FILE: document.encode()}, model.sense, about)
        original.instance = instance
        return original

    @cached_property
    def instance(self) -> Instance:
        return read_instance(self.files[FILE].decode())

    @cached_property
    def names(self) -> Sequence[str]:
        return self.as_model().projection(self.as_model().names)

    @property
    def clues(self) -> int:
        return self.as_model().clues

    @property
    def is_large(self) -> bool:
        return False

    def outline(self, variables: int, constraints: int) -> Outline:
        return self.as_model().outline(variables, constraints)

    def translate(self) -> Translation:
        model = self.instance.model
        model.lines = [f"{self.about['file']}:{line}" for line in self.instance.lines]
        return Translation(model, model.projection, self.with_helpers)

    def with_helpers(self, solution: Solution) -> Solution:
        """Extend a solution with values for the helpers. The only helpers are the loads of bins,
        which are computed from the bin that each item is in.
        """
        model = self.as_model()
        if not model.helpers:
            return solution
        values: dict[str, Any] = dict(zip(self.names, solution, strict=True))
        for tree in model.trees:
            if isinstance(tree, Node) and tree.op == "bin_packing":
                bins, sizes, loads = map(unpacked, tree.args)
                items = [
                    (evaluator(a)(values), evaluator(b)(values))
                    for a, b in zip(bins, sizes, strict=True)
                ]
                for number, load in enumerate(loads):
                    if load in model.helpers:
                        values[load] = sum(size for home, size in items if home == number)
        return tuple(map(values.get, model.variables))

    def verify(self, solutions: Sequence[Solution]) -> list[Fault | None]:
        faults = rules.first_faults(self.as_model(), list(map(self.with_helpers, solutions)))
        ours = len(self.names)  # the helpers come last
        return [
            fault and fault._replace(cells=tuple(cell for cell in fault.cells if cell < ours))
            for fault in faults
        ]

    def objective_values(self, solutions: Sequence[Solution]) -> list[Value]:
        return rules.objective_values(self.as_model(), list(map(self.with_helpers, solutions)))
