"""The verdict on `--versus`: how many solvers did better than the one that it names."""

from compare.analysis.groups import Group
from compare.analysis.pairs import Certainty, Speedup
from compare.analysis.ranking import RankingRow
from compare.analysis.study import Study
from compare.report.names import Names
from compare.report.summary import MAX_TABLES
from compare.text import listing, some


def sentences(study: Study, names: Names) -> list[str]:
    if not study.versus:
        return []
    default = names.short(study.versus)
    if study.versus in study.wrong:
        return [f"As {default} gave a wrong answer, the others are set against the best."]
    said = []
    # With many kinds of problem, only the table has this comparison. With just two solvers, the
    # sentence on the first has already made it.
    has_few_kinds = len(study.by_kind) <= MAX_TABLES
    for group in study.by_kind:
        if has_few_kinds and study.versus in group.solvers and len(group.solvers) > 2:
            opening = f"On {group.name}, of" if len(study.by_kind) > 1 else "Of"
            others = len(group.solvers) - 1
            said.append(f"{opening} the {others} others, {_tally(group, study.versus, default)}.")
            said += _doubtful_lead(group, study.versus, names)
    missing = [group.name for group in study.by_kind if study.versus not in group.solvers]
    if missing:
        said.append(
            f"{default} is not ranked on {some(missing)}, so nobody is set against it there."
        )
    return said


def _speedup(group: Group, row: RankingRow, other: RankingRow) -> Speedup:
    """The ratio of the times to an answer or a proof, or to the same value if there is no proof."""
    if group.optimises and not row.answered:
        return group.head_to_head.to_the_same_value(row.solver, other.solver)
    return group.head_to_head.between(row.solver, other.solver)


def _tally(group: Group, versus: str, name: str) -> str:
    default = group.row_of(versus)
    others = [row for row in group.trusted if row.solver != versus]
    better = sum(row.result_key() < default.result_key() for row in others)
    # Time counts only between solvers whose results are equally good, as in the ranking.
    equals = [row for row in others if row.result_key() == default.result_key()]
    speedups = [_speedup(group, row, default) for row in equals]
    faster = sum(speedup.is_clearly_faster for speedup in speedups)
    untold = sum(speedup.certainty is Certainty.TOO_FEW for speedup in speedups)

    clauses = []
    if better:
        # The results are compared without an interval, which is why the text says "in this run".
        did = "had better results in this run" if group.optimises else "answered more"
        clauses.append(f"{better} {did} than {name}")
    if faster:
        clauses.append(f"{faster} {'was' if faster == 1 else 'were'} clearly faster than {name}")
    if untold:
        clauses.append(f"{untold} did as well as {name}, with too few times to tell who is faster")
    return listing(clauses) or f"none did clearly better than {name}"


def _doubtful_lead(group: Group, versus: str, names: Names) -> list[str]:
    """A sentence that warns if the first solver is not clearly faster than the second. The verdict
    compares the first with the solver of --versus, which could hide a close second.
    """
    if len(group.trusted) < 3:
        return []
    first, second = group.trusted[:2]
    if versus in (first.solver, second.solver) or first.result_key() != second.result_key():
        return []
    if _speedup(group, first, second).is_clearly_faster:
        return []
    return [
        f"{names.short(first.solver)} is not shown to be faster than {names.short(second.solver)}."
    ]
