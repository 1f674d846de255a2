"""What a gate or a history has found of the solutions of its models. The words for one pair of
models are those of `compare diff`.
"""

from compare.diagnosis.diff.pairing import in_brief
from compare.regression.findings import SolutionsCompared
from compare.regression.judgement import Judgement
from compare.regression.verdicts import FindingKind
from compare.report import differences
from compare.report.differences import ModelLabels
from compare.report.document import Block, Paragraph, Tone, note
from compare.text import plural


def _compared(judgement: Judgement, *kinds: FindingKind) -> list[SolutionsCompared]:
    """The comparisons of solutions, or only those of these kinds."""
    found = judgement.of_kind(*kinds) if kinds else judgement.findings
    return [finding for finding in found if isinstance(finding, SolutionsCompared)]


def _labels(finding: SolutionsCompared) -> ModelLabels:
    return ModelLabels(finding.old, finding.solver)


def sentences(judgement: Judgement) -> list[str]:
    """For a gate whose models have all kept their solutions, a sentence that says so."""
    kept = _compared(judgement, FindingKind.SOLUTIONS)
    if judgement.steps or not kept or len(kept) < len(_compared(judgement)):
        return []
    reasons = dict.fromkeys(finding.reason() for finding in kept)
    said = []
    for reason in reasons:
        alike = [finding for finding in kept if finding.reason() == reason]
        where = plural(len(alike), "problem") if len(alike) > 1 else alike[0].puzzle
        said.append(f"On {where}, {reason}.")
    return said


def evidence(judgement: Judgement) -> list[Block]:
    """The witnesses of the first difference in solutions. If there is no difference, this says
    which variables the models were compared on.
    """
    for kind in (FindingKind.DIFFERENT, FindingKind.CANNOT_TELL, FindingKind.SOLUTIONS):
        for finding in _compared(judgement, kind):
            difference = finding.difference
            if kind is FindingKind.SOLUTIONS:
                text = f"Solutions were compared on {in_brief(difference.compared)}."
                if difference.reference.unshared:
                    text += f" Left out: {in_brief(difference.reference.unshared)}."
                return [note(text)]
            tried = [Paragraph(sentence, Tone.DOUBT) for sentence in difference.tried]
            blocks = differences.evidence(difference, _labels(finding))
            return [*blocks, *tried] if kind is FindingKind.CANNOT_TELL else blocks
    return []


def details(judgement: Judgement) -> list[Block]:
    """All that was found of each model that changed."""
    blocks: list[Block] = []
    for finding in _compared(judgement):
        blocks.append(note(f"On {finding.puzzle}, from {finding.old} to {finding.solver}:"))
        blocks += differences.blocks_of(finding.difference, _labels(finding), finding.allow)
    return blocks


def how_luck_was_varied(judgement: Judgement) -> list[str]:
    """A sentence on what changed from one solve of a model to the next, if the models differ."""
    run = judgement.run
    if not run.models.problems:
        return []
    has_seeds = run.record.results["solver_seed"].notna().any()
    if not run.has_fixed_order:
        what = "order of the model and a new seed" if has_seeds else "order of the model"
        return [f"Each solve had a new {what}."]
    if has_seeds:
        return ["Each solve had a new seed. The order of such a model cannot be varied."]
    return ["Neither seed nor order could be varied, so the times are those of one search."]
