"""Lost ground: what one version answered, and the next does not, or not as well."""

from typing import Any, NamedTuple

import pandas as pd

from compare.analysis import findings
from compare.analysis.solves import puzzle_name
from compare.regression import objectives as optima
from compare.regression import pairing as regression
from compare.regression import ratios as speed
from compare.runs.record import Record

TRIES = 4  # in a gate, a puzzle is lost if the new version fails it so often and the old one never
# That the same code would fail so much more often on one side. The gate looks many times.
BEYOND_CHANCE, SUSPICIOUS = 0.001, 0.1


class Finding(NamedTuple):
    # One of FAULTS, or: slower, slower on, slower in, larger, cannot tell, not compared, errors,
    # improved, guesses, noise, unconfirmed, unchanged.
    kind: str
    solver: str
    puzzle: str
    cause: str  # report/findings.py has a sentence for each
    facts: dict[str, Any]


class Ground:
    """The findings on a run, and the part of a check that is not about speed."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.found: list[Finding] = []
        self.compared = 0  # puzzles
        self.again: list[int] = []  # the cases that a gate must try again

    def note(self, kind: str, solver: str, cause: str, on: Any = None, /, **facts: Any) -> None:
        puzzle = " as ".join(filter(None, [puzzle_name(on), on.get("formulation")])) if on else ""
        self.found.append(Finding(kind, solver, puzzle, cause, (on or {}) | facts))

    def has(self, kind: str, solver: str) -> bool:
        return any((finding.kind, finding.solver) == (kind, solver) for finding in self.found)

    def is_deterministic(self, label: str) -> bool:
        loaded = next(s.loaded for s in self.record.manifest.solvers if s.label == label)
        return bool(loaded and loaded.deterministic)

    def ground(
        self, label: str, old: pd.DataFrame, new: pd.DataFrame, old_memory: int, live: bool = False
    ) -> pd.DataFrame:
        """Note what is answered differently now, and return the puzzles that both have.
        `live` is for a gate, which can try a puzzle again.
        """
        both, settings = regression.matched(old, new), self.record.manifest.settings
        self.compared += len(both)
        for side, solves in (("run", old), ("baseline", new)):
            if extra := solves["content"].nunique() - len(both):
                self.note("not compared", label, "other puzzles", side=side, count=extra)
        if both.empty or self.has("crashed", label):
            return both
        gone = both[both["answered_old"] & ~both["answered"] & (both["failure"] != "wrong")]
        if live:
            gone = self.beyond_chance(label, gone, regression.paired(old, new))
        machine = new["yardstick_s"].median() / old["yardstick_s"].median()
        near = regression.near_the_limit(gone, settings.timeout, machine)
        for row in records(gone[~near]):
            squeezed = row["failure"] == "memory" and settings.memory < old_memory
            self.note("cannot tell" if squeezed else "lost", label, "lost", row)
        gained = int((both["answered"] & ~both["ever_old" if live else "answered_old"]).sum())
        if flipped := int(near.sum()):
            self.note("cannot tell" if flipped > gained else "noise", label, "flips", count=flipped)
        if gained:
            self.note("improved", label, "gained", count=gained)
        answered = both[both["ever"] & both["ever_old"]]
        agreed = answered["solutions"] == answered["solutions_old"]
        for row in records(answered[~agreed]):
            self.note("disagreement", label, "other count", row)
        agreed &= answered["objective"].fillna(0) == answered["objective_old"].fillna(0)
        self.excuse(label, new, answered.index[agreed])
        if (other := old["solver"].iloc[0]) != label:
            self.excuse(other, old, answered.index[agreed])
        if (new["sense"] != "").any():
            self.quality(label, old, new, both)
        counted = answered.dropna(subset=["guesses", "guesses_old"])
        changed = int((counted["guesses"] != counted["guesses_old"]).sum())
        if changed and self.is_deterministic(label):
            was, now = counted["guesses_old"].sum(), counted["guesses"].sum()
            self.note("guesses", label, "guesses", count=changed, was=was, now=now)
        return both

    def beyond_chance(self, label: str, gone: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
        """The puzzles that are really lost. A randomised solver fails now and then on any side."""
        now, was = regression.lone_failures(pairs, self.record.manifest.settings.timeout)
        chance, gone = regression.chance_of(len(now), was), gone[~gone["ever"]]
        if chance > BEYOND_CHANCE:
            self.again += gone["case"][gone["solves"] < TRIES].tolist()
            gone = gone[gone["solves"] >= TRIES]
        if self.again:
            self.note("cannot tell", label, "not tried again", count=len(self.again))
        elif len(now) and gone.empty:
            kind = "lost" if chance <= BEYOND_CHANCE else "cannot tell"
            facts = {"now": len(now), "was": was, "trials": len(pairs), **records(now[:1])[0]}
            facts["failure"] = facts["status"]
            if chance < SUSPICIOUS:
                self.note(kind, label, "fails more often", **facts)
            else:
                self.note("noise", label, "fails by chance", **facts)
        return gone

    def quality(self, label: str, old: pd.DataFrame, new: pd.DataFrame, both: pd.DataFrame) -> None:
        """Of the solutions, where the problem has an objective."""
        for claim, witness in optima.refuted(old, new):
            self.note("wrong", label, "refuted", claim, witness=witness["objective"])
        was, now = optima.values(old), optima.values(new)
        worse, better = optima.signs(was, now)
        chance, puzzles = regression.chance_of(worse, better), optima.always_worse(was, now)
        for row in records(both.loc[list(puzzles)].reset_index()):
            if not row["answered_old"]:  # or it is a lost proof, which is noted already
                key = row["content"]
                is_sure = chance <= BEYOND_CHANCE or puzzles[key] <= 1 - speed.CONFIDENCE
                facts = {"was": max(was[key]), "now": min(now[key]), "tries": len(now[key])}
                facts["sense"] = new["sense"][new["content"] == key].iloc[0]
                self.note("lost" if is_sure else "cannot tell", label, "worse", row, **facts)
        if chance < SUSPICIOUS and not puzzles:
            kind = "lost" if chance <= BEYOND_CHANCE else "cannot tell"
            self.note(kind, label, "worse more often", worse=worse, better=better)

    def excuse(self, label: str, solves: pd.DataFrame, agreed: "pd.Index[str]") -> None:
        """A claim that both versions make is no regression, whether or not it is true."""
        unconfirmed = solves["content"][findings.unconfirmed(solves)]
        others = [f for f in self.found if (f.solver, f.cause) != (label, "unconfirmed")]
        if len(others) < len(self.found) and unconfirmed.isin(agreed).all():
            self.found = others
            self.note("unconfirmed", label, "agreed", count=unconfirmed.nunique())


def records(table: pd.DataFrame) -> list[Any]:
    return table.to_dict("records")
