"""What the judge needs to know about a run's solvers in order to check their claims."""

from collections.abc import Mapping
from typing import Protocol

from compare.engine.facts import SolverInfo
from compare.engine.kinship import Lineage, lineage_of
from compare.engine.reference import LEAST_S, Question, Reference, with_other_settings
from compare.engine.specs import Spec
from solvers.worker.wire import ORIGINAL, Reply


class Claimant(Protocol):
    @property
    def spec(self) -> Spec: ...

    @property
    def facts(self) -> SolverInfo | None: ...


class Claimants:
    """The run's solvers by label, and the reference that checks their claims."""

    def __init__(self, solvers: Mapping[str, Claimant], reference: Reference) -> None:
        self.solvers = solvers
        self.reference = reference
        self._lineages: dict[str, Lineage] = {}

    def lineage(self, label: str) -> Lineage:
        if label not in self._lineages:
            solver = self.solvers[label]
            self._lineages[label] = lineage_of(solver.spec, solver.facts)
        return self._lineages[label]

    def second_try(self, label: str, reply: Reply, took_s: float) -> Question | None:
        """Make a question that tests a claim about an original, by running the claimant's own
        engine with other settings. Return None if that is not possible.

        The answer can refute the claim, but never confirms it.
        """
        if reply.given != ORIGINAL:
            return None
        spec = with_other_settings(self.solvers[label].spec)
        if not spec:
            return None
        timeout = min(self.reference.timeout, max(LEAST_S, took_s))
        return Question(spec, len(reply.solutions) + 1, timeout)
