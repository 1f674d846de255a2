"""The verdict on several formulations of the same problems."""

from typing import Any

from compare.analysis.groups import Group
from compare.analysis.ranking import RankingRow
from compare.analysis.solves import puzzle_name
from compare.analysis.study import Study
from compare.report.figures import basis, percent, ratio_text, value_text
from compare.report.tables import rows_of
from compare.text import one_line, plural
from compare.verify.fault import FaultKind
from compare.verify.status import Status

MAX_NAMED = 4  # At most this many solvers get a sentence each.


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
    _, first_mistake = found[0]
    return [
        f"Modelling mistake: the formulations disagree on {plural(len(found), 'problem')}.",
        first_mistake,
        "Until they agree they are different problems, so none is called the best.",
    ]


def best_for_each(group: Group) -> list[str]:
    """A sentence for each solver, on the two formulations that suit it best."""
    rows_by_label: dict[str, list[RankingRow]] = {}
    for row in group.ranking:
        if row.solver not in group.wrong:
            label = group.by_solver[row.solver]["label"].iloc[0]
            rows_by_label.setdefault(label, []).append(row)
    said = [
        f"For {label}, {_best(group, rows[0], rows[1])}."
        for label, rows in rows_by_label.items()
        if len(rows) > 1
    ]
    if len(said) > MAX_NAMED:
        said[MAX_NAMED:] = [f"The ranking has {plural(len(said) - MAX_NAMED, 'more solver')}."]
    return said


def _best(group: Group, first: RankingRow, second: RankingRow) -> str:
    if first not in group.trusted:
        return "no formulation gave an answer"
    one = first.formulation
    other = second.formulation
    if not group.head_to_head.share_a_trial(first.solver, second.solver):
        return f"{one} and {other} have no problem in common: they are paired by id"

    own_share = f"{first.answered:,} of {first.solves:,}"
    other_share = f"{second.answered:,} of {second.solves:,}"
    counts_differ = (first.answered, first.solves) != (second.answered, second.solves)
    gaps_differ = group.optimises and first.scores.gap.value != second.scores.gap.value
    if counts_differ or gaps_differ:
        text = f"{one} ranks first: it {group.verb} {own_share}, against {other_share} for {other}"
        if group.optimises:
            text += f", with a mean gap of {percent(first.scores.gap.value)}"
            text += f" against {percent(second.scores.gap.value)}"
        return text

    matchup = group.head_to_head.between(first.solver, second.solver)
    if not matchup.puzzles:
        return f"nothing tells {one} and {other} apart"
    as_fast = f"{ratio_text(matchup)} as fast"
    grounds = basis(group, matchup)
    if matchup.clear and matchup.ratio > 1:
        return f"{one} is the best formulation, {as_fast} as {other} ({grounds})"
    return f"{one} is not clearly better than {other}: it measured {as_fast} ({grounds})"
