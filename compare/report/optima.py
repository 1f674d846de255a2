"""The verdict on problems with an objective: proofs, then values, then who got there sooner."""

from typing import Any

import pandas as pd

from compare.analysis.findings import some, unconfirmed
from compare.analysis.groups import Group
from compare.analysis.quality import gap
from compare.analysis.study import Study
from compare.report.sheets import name_of
from compare.report.tables import basis, interval, percent, starred, times, value_text
from compare.text import listing, plural

MAX_NAMED = 4  # solvers in one sentence
SPOILT = ("wrong", "error")


def sentences(study: Study, group: Group) -> list[str]:
    said = [_only(study, group)] if group.alone else [_proofs(group), _values(group)]
    if len(group.trusted) > 1:
        first, second = (row["solver"] for row in group.trusted[:2])
        said += [_closest(group, *group.trusted[:2]), _sooner(group, first, second)]
    return list(filter(None, said))


def _only(study: Study, group: Group) -> str:
    solves, name = group.solves, name_of(study, group.solves)
    best, proofs = solves["best"].iloc[0], solves[solves["answered"]]
    if len(proofs):
        claim = "there is no solution"
        if best is not None:
            proved = proofs["objective"][proofs["is_best"] > 0]
            claim = f"the optimum is {value_text(next(iter(proved), best))}"
        doubt = "unconfirmed" if unconfirmed(proofs).all() else "confirmed"
        return f"On {name}, {some(list(proofs['solver'].unique()))} proved that {claim} ({doubt})."
    name += _aside(solves)
    if best is None:
        return f"On {name}, no solver found a solution, or proved that there is none."
    finders = some(list(solves["solver"][solves["is_best"] > 0].unique()))
    text = f"On {name}, the best value found is {value_text(best)}, by {finders}; "
    bound = solves["best_bound"].iloc[0]
    if bound is None:
        return text + "it is not proved optimal, and no solver has a bound."
    distance = f"its gap to the best bound, {value_text(bound)}, is {percent(gap(best, bound))}"
    return text + f"it is not proved optimal, and {distance}."


def _aside(solves: pd.DataFrame) -> str:
    """Such a solve may have had a solution, even the best, but it earns nothing."""
    return ", wrong answers and errors aside" * bool(solves["status"].isin(SPOILT).any())


def _proofs(group: Group) -> str:
    problems, parts = group.virtual_best["puzzles"], list[str]()
    for row in sorted(group.ranking, key=lambda row: -row["answered"])[:MAX_NAMED]:
        own = group.by_solver[row["solver"]]
        count = f"{row['answered']:,}" if row["answered"] else "none"
        count += f" of {plural(row['solves'], 'attempt')}" * (row["solves"] != problems)
        doubted = int((unconfirmed(own) & own["answered"]).sum())
        count += f" ({doubted:,} unconfirmed)" * bool(doubted)
        parts.append(f"{row['solver']} {'proved ' * (not parts)}{count}")
    if rest := len(group.ranking) - len(parts):
        parts.append(f"{plural(rest, 'other')} {'no more' if row['answered'] else 'none'}")
    return f"Of {plural(problems, 'problem')} with an objective, {listing(parts)}."


def _values(group: Group) -> str:
    solves = group.solves
    if (left := solves[~solves.groupby("puzzle")["answered"].transform("any")]).empty:
        return ""
    best = left[left["is_best"] > 0]
    counts = best.groupby("solver")["puzzle"].nunique().sort_values(ascending=False, kind="stable")
    what = "had the best value" if len(group.solvers) > 1 else "found a solution"
    parts = [
        f"{solver} {f'{what} ' * (place == 0)}on {count:,}"
        for place, (solver, count) in enumerate(counts[:MAX_NAMED].items())
    ]
    shared = int((best.groupby("puzzle")["solver"].nunique() > 1).sum())
    said = [listing(parts) + f" ({shared:,} tied)" * bool(shared)] * bool(parts)
    unproved = left["puzzle"].nunique()
    if empty := unproved - best["puzzle"].nunique():
        said.append(f"on {empty:,} nobody found a solution")
    return f"Of the {unproved:,} that nobody proved{_aside(left)}, {'; '.join(said)}."


def _closest(group: Group, first: Any, second: Any) -> str:
    one, other = (starred(group)[row["solver"]] for row in (first, second))
    if first["gap"] == second["gap"] == 0:
        if first["answered"] * second["solves"] == second["answered"] * first["solves"]:
            return f"{one} ranks first on time alone: the results of {other} are as good."
        return f"{one} ranks first, though {other} found values as good."
    figures = [
        percent(row["gap"]) + f" (95% interval {spread})" * bool(spread)
        for row in (first, second)
        for spread in [interval(row["gap_low"], row["gap_high"], percent) * (row["gap"] > 0)]
    ]
    _, low, high = group.duels.difference(first["solver"], second["solver"], "gap")
    doubt = (
        "; too few to tell" if low != low else "; the difference is not clear" * (low <= 0 <= high)
    )
    gaps = f"a mean gap of {figures[0]} from the best values, against {figures[1]} for {other}"
    return f"{one} ranks first, {'but ' * (first['gap'] > second['gap'])}with {gaps}{doubt}."


def _sooner(group: Group, first: str, second: str) -> str:
    if not (duel := group.duels.sooner(first, second))["puzzles"]:
        return ""
    duel = duel if duel["ratio"] >= 1 else group.duels.sooner(second, first)
    one, other, ratio = duel["solver"], duel["rival"], times(duel["ratio"])
    claim = f"{one} got there {ratio} as soon as {other}"
    claim = (
        claim if duel["apart"] else f"neither was clearly sooner: {one} measured {ratio} as soon"
    )
    return f"Where both ended at the same value, {claim} ({basis(group, duel)})."
