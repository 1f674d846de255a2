"""The verdict on several formulations of the same problems."""

from typing import Any

from compare.analysis.findings import counts
from compare.analysis.groups import Group
from compare.analysis.ranking import RankingRow
from compare.analysis.solves import puzzle_name, rows_of
from compare.analysis.study import Study
from compare.report.figures import value_text
from compare.report.names import short_labels
from compare.text import one_line, plural, some
from compare.verify.fault import FaultKind
from compare.verify.status import Status

MAX_MISTAKES = 10  # The report shows at most this many disagreements.


def mistakes(study: Study) -> list[tuple[Any, str]]:
    """For each problem on which formulations disagree: the witness's solve, and a sentence."""
    if study.refutations.empty:
        return []
    claims = rows_of(study.solves.loc[study.refutations["claim"]])
    witnesses = rows_of(study.solves.loc[study.refutations["witness"]])
    pairs = list(zip(claims, witnesses, strict=True))
    # Of the refuted claims on one problem, a confirmed one is shown if there is any.
    pairs.sort(key=lambda pair: (pair[0]["case"], pair[0]["fault"] != ""))
    found: dict[int, tuple[Any, str]] = {}
    for claim, witness in pairs:
        if claim["stated"] != witness["stated"] and claim["puzzle"] not in found:
            found[claim["puzzle"]] = witness, _mistake(claim, witness)
    return list(found.values())


def _mistake(claim: Any, witness: Any) -> str:
    if claim["status"] == Status.UNSOLVABLE:
        claimed = "no solution"
    else:
        bound = claim["objective"] if claim["status"] == Status.SOLVED else claim["bound"]
        claimed = f"nothing better than {value_text(bound)}"
    source = f"says {claim['label']}"
    if claim["fault"] == FaultKind.UNCONFIRMED:
        source += ", unconfirmed, so that solver may be at fault"
    value = f" of value {value_text(witness['objective'])}" if witness["sense"] else ""
    text = (
        f"On {puzzle_name(claim)}, {claim['formulation']} has {claimed} ({source}), but "
        f"{witness['formulation']} has this verified solution{value}: "
        f"{one_line(witness['answer'], 300)}."
    )
    if {claim["sense"], witness["sense"]} == {"minimize", "maximize"}:
        text += " One minimises and the other maximises, so their optima must be opposites."
    return text


def disagreement(study: Study) -> list[str]:
    """The whole verdict if the formulations disagree, and otherwise nothing."""
    found = mistakes(study)
    if not found:
        return []
    return [
        f"Modelling mistake: the formulations disagree on {plural(len(found), 'problem')}.",
        "Until they agree they are different problems, so none is called the best.",
    ]


def different_counts(study: Study) -> list[str]:
    """Sentences on the problems whose formulations have different numbers of solutions.

    Different numbers need not be a mistake, since a formulation may break a symmetry or have free
    auxiliary variables.
    """
    if study.solves["formulation"].nunique() < 2 or study.solves["wanted"].max() < 2:
        return []
    by_problem: dict[int, list[Any]] = {}
    for row in rows_of(counts(study.solves)):
        by_problem.setdefault(row["puzzle"], []).append(row)
    differing = [rows for rows in by_problem.values() if _counts_differ(rows)]
    if not differing:
        return []
    rows = differing[0]
    name = study.puzzles["id"][rows[0]["case"]] or puzzle_name(rows[0])
    text = "The formulations have different numbers of solutions"
    if len(differing) > 1:
        text += f" on {len(differing):,} problems"
    return [
        f"{text}: on {name}, {some(list(map(_count, rows)), most=5)}.",
        "`compare diff` shows a solution that only one of them has.",
    ]


def _counts_differ(rows: list[Any]) -> bool:
    """Whether one formulation has been counted in full, and another has more solutions."""
    most = max(row["solutions"] for row in rows)
    return any(row["whole"] and row["solutions"] < most for row in rows)


def _count(row: Any) -> str:
    if not row["whole"]:
        return f"{row['formulation']} has at least {row['solutions']:,}"
    doubt = " (unconfirmed)" if row["unconfirmed"] else ""
    return f"{row['formulation']} has {row['solutions']:,}{doubt}"


def best_for_each(group: Group) -> str:
    """A sentence on which formulation suits each solver best. With only one solver it is "", as the
    ranking then says the same.
    """
    rows_by_label: dict[str, list[RankingRow]] = {}
    for row in group.ranking:
        if row.solver not in group.wrong:
            label = group.by_solver[row.solver]["label"].iloc[0]
            rows_by_label.setdefault(label, []).append(row)
    compared = {label: rows for label, rows in rows_by_label.items() if len(rows) > 1}
    if len(compared) < 2:
        return ""

    short = short_labels(list(compared))
    labels_by_winner: dict[str, list[str]] = {}
    for label, (first, second, *_) in compared.items():
        winner = first.formulation if _is_clearly_better(group, first, second) else ""
        labels_by_winner.setdefault(winner, []).append(short[label])
    undecided = labels_by_winner.pop("", [])
    if not labels_by_winner:
        return "No formulation is shown to be the best for any solver."
    clauses = [f"{name} for {some(labels)}" for name, labels in labels_by_winner.items()]
    text = f"The best formulation is {', and '.join(clauses)}"
    if undecided:
        text += f"; for {some(undecided)} none is shown to be best"
    return f"{text}."


def _is_clearly_better(group: Group, first: RankingRow, second: RankingRow) -> bool:
    pair = (first.solver, second.solver)
    if first not in group.trusted or not group.head_to_head.share_a_trial(*pair):
        return False
    if first.result_key() != second.result_key():
        return True
    if first.answered:
        return group.head_to_head.between(*pair).is_clearly_faster
    return group.head_to_head.to_the_same_value(*pair).is_clearly_faster
