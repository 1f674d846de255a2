"""The judge turns the solvers' replies into the rows of a run.

`satisfaction` judges the problems without an objective, and `optima` those with one. Both gather
evidence, from the solvers and from the reference, and leave the weighing to `verify.claims`.
"""

from collections.abc import Mapping, Sequence

from compare.engine import originals
from compare.engine.claimants import Claimant, Claimants
from compare.engine.optima import judge_optima
from compare.engine.plan import Job
from compare.engine.reference import Reference, references_for
from compare.engine.rows import Row
from compare.engine.satisfaction import judge_satisfaction
from compare.verify.originals import VerifiableOriginal
from compare.verify.status import FOUND
from solvers import Solution
from solvers.problems.building import relation
from solvers.worker.wire import ORIGINAL, TRANSLATED


class Judge:
    def __init__(self, limit: int, reference: Reference, solvers: Mapping[str, Claimant]) -> None:
        """`limit` is the number of solutions that each solver was asked for. `solvers` holds the
        solvers by label."""
        self.limit = limit
        self.reference = reference
        self.claimants = Claimants(solvers, reference)

    def rows(self, jobs: Sequence[Job]) -> list[Row]:
        rows: list[Row] = []
        batch = []  # Most jobs are collected here and judged together, which is far quicker.
        for job in jobs:
            problem = job.entry.puzzle
            if isinstance(problem, VerifiableOriginal):
                rows += self.rows_of_original(job, problem)
            elif problem.sense:
                rows += judge_optima(job, self.claimants)
            else:
                batch.append(job)
        return rows + judge_satisfaction(batch, self.limit, self.claimants)

    def rows_of(self, job: Job) -> list[Row]:
        if job.entry.puzzle.sense:
            return judge_optima(job, self.claimants)
        return judge_satisfaction([job], self.limit, self.claimants)

    def rows_of_original(self, job: Job, original: VerifiableOriginal) -> list[Row]:
        """Judge the solves of an original. If our translation turns out to differ from the
        original, every solver that was given the translation gets an error."""
        rows = self.rows_of(job)
        if not original.has_been_translated:
            return rows
        for row in rows:
            if row.reply.given == TRANSLATED and row.fault and row.fault.witness:
                self.look_for_misreading(original, row.fault.witness)
            elif row.reply.given == ORIGINAL and row.status in FOUND and not original.is_large:
                originals.check_translation_allows(original, row.answer)
        if not original.misreading:
            return rows
        for label, reply in job.replies.items():
            if reply.given == TRANSLATED:
                job.replies[label] = originals.misread(original, reply)
        return self.rows_of(job)

    def look_for_misreading(self, original: VerifiableOriginal, witness: Solution) -> None:
        """Check that the translation allows this witness, and record a misreading if it does not. A
        solver is not to blame for missing a solution that its translation lacks."""
        originals.check_translation_allows(original, witness)
        model = original.translation.model
        values = original.translation.project(witness)
        if original.misreading or None not in values:
            return
        # The witness gives no values for the translation's helpers, so search for values that fit.
        pairs = zip(model.names, values, strict=True)
        fixed = model.restricted(*[relation(n, "==", v) for n, v in pairs if v is not None])
        (search,) = self.reference.search(references_for(fixed)[0], [fixed], 1)
        if search.all_of_them:
            original.misreading = "the translation lacks a solution"
