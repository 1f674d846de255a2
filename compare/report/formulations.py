"""The verdict on several formulations of the same problems."""

from typing import Any

from compare.analysis.groups import Group
from compare.analysis.solves import puzzle_name
from compare.analysis.study import Study
from compare.report.tables import basis, percent, ratio_text, rows_of, value_text
from compare.text import one_line, plural

MAX_NAMED = 4  # solvers


def mistakes(study: Study) -> list[tuple[Any, str]]:
    """For each problem on which formulations disagree: the witness, and a sentence."""
    if study.refutations.empty:
        return []
    claims, witnesses = (rows_of(study.solves.loc[rows]) for _, rows in study.refutations.items())
    pairs = [p for p in zip(claims, witnesses, strict=True) if p[0]["stated"] != p[1]["stated"]]
    found: dict[int, tuple[Any, str]] = {}
    for claim, witness in sorted(pairs, key=lambda p: (p[0]["case"], p[0]["fault"] != "")):
        floor = claim["objective"] if claim["status"] == "solved" else claim["bound"]
        has = "no solution"
        if claim["status"] != "unsolvable":
            has = f"nothing better than {value_text(floor)}"
        doubt = ", unconfirmed, so that solver may be at fault" * (claim["fault"] == "unconfirmed")
        value = f" of value {value_text(witness['objective'])}" if witness["sense"] else ""
        text = (
            f"On {puzzle_name(claim)}, {claim['formulation']} has {has} (says {claim['label']}"
            f"{doubt}), but {witness['formulation']} has this verified solution{value}: "
            f"{one_line(witness['answer'], 300)}."
        )
        if {claim["sense"], witness["sense"]} == {"minimize", "maximize"}:
            text += " One minimises and the other maximises, so their optima must be opposites."
        found.setdefault(claim["puzzle"], (witness, text))
    return list(found.values())


def disagreement(study: Study) -> list[str]:
    if not (found := mistakes(study)):
        return []
    return [
        f"Modelling mistake: the formulations disagree on {plural(len(found), 'problem')}.",
        found[0][1],
        "Until they agree they are different problems, so none is called the best.",
    ]


def best_for_each(group: Group) -> list[str]:
    """A sentence for each solver, on its first two formulations."""
    rows: dict[str, list[Any]] = {}
    for row in group.ranking:
        if row["solver"] not in group.wrong:
            rows.setdefault(group.by_solver[row["solver"]]["label"].iloc[0], []).append(row)
    said = [f"For {label}, {_best(group, *own[:2])}." for label, own in rows.items() if own[1:]]
    more = f"The ranking has {plural(len(said) - MAX_NAMED, 'more solver')}."
    return said[:MAX_NAMED] + [more] * (len(said) > MAX_NAMED)


def _best(group: Group, first: Any, second: Any) -> str:
    if first not in group.trusted:
        return "no formulation gave an answer"
    one, other = first["formulation"], second["formulation"]
    duel = group.duels.between(first["solver"], second["solver"])
    if not group.trials.present[group.duels.rows(duel["solver"], duel["rival"])].all(axis=0).any():
        return f"{one} and {other} have no problem in common: they are paired by id"
    shares = [f"{row['answered']:,} of {row['solves']:,}" for row in (first, second)]
    if shares[0] != shares[1] or first.get("gap") != second.get("gap"):
        text = f"{one} ranks first: it {group.verb} {shares[0]}, against {shares[1]} for {other}"
        if group.optimises:
            text += f", with a mean gap of {percent(first['gap'])} against {percent(second['gap'])}"
        return text
    if not duel["puzzles"]:
        return f"nothing tells {one} and {other} apart"
    if duel["clear"] and duel["ratio"] > 1:
        speed = f"{ratio_text(duel)} as fast as {other} ({basis(group, duel)})"
        return f"{one} is the best formulation, {speed}"
    speed = f"{ratio_text(duel)} as fast ({basis(group, duel)})"
    return f"{one} is not clearly better than {other}: it measured {speed}"
