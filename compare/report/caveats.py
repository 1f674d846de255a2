"""The footnotes on solvers. Each gives an adapter's caveats, which bear on the solver's times.

A solver with such a caveat has a star after its name.
"""

from collections import defaultdict
from typing import Any

from compare.analysis.groups import Group
from compare.text import listing, some
from compare.verify.status import Status
from solvers.passes.decomposition import DECOMPOSITION_CAVEATS


def adapter_notes(group: Group) -> dict[str, str]:
    """The caveats of each solver that has any in this group, joined into one text."""
    if (group.solves["caveats"] == "").all():
        return {}
    solves = group.solves[["solver", "case", "caveats", "status"]]
    solves = solves[solves["status"] != Status.UNSUPPORTED]
    noted = solves[solves["caveats"] != ""]
    cases: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    by_caveats: Any = noted.groupby(["solver", "caveats"], sort=False)["case"]
    for (solver, caveats), own in by_caveats.unique().to_dict().items():
        for caveat in caveats.split("; "):
            cases[solver][caveat].update(own)
    totals = solves.groupby("solver")["case"].nunique()
    return {
        solver: _note(cases[solver], totals[solver]) for solver in group.solvers if solver in cases
    }


def _note(cases_by_caveat: dict[str, set[int]], total: int) -> str:
    """Join one solver's caveats into a text, the most frequent first. The caveats about decomposed
    constraints are merged into one phrase.
    """
    decomposed = {
        name: cases_by_caveat.pop(caveat)
        for name, caveat in DECOMPOSITION_CAVEATS.items()
        if caveat in cases_by_caveat
    }
    if decomposed:
        merged = f"{listing(sorted(decomposed))} decomposed"
        cases_by_caveat[merged] = set().union(*decomposed.values())
    phrases = []
    for caveat, cases in sorted(cases_by_caveat.items(), key=lambda item: -len(item[1])):
        if len(cases) < total:
            caveat += f" (on {len(cases):,} of {total:,})"
        phrases.append(caveat)
    return "; ".join(phrases)


def note_sentences(notes: dict[str, str]) -> list[str]:
    """A footnote for each different note, which names the solvers that have it."""
    return [
        f"* {some([label for label in notes if notes[label] == note])}: {note}."
        for note in dict.fromkeys(notes.values())
    ]
