"""The ranking and the head to head as text, the same for every format."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare.analysis.findings import some, unconfirmed
from compare.analysis.groups import Group
from compare.analysis.intervals import MIN_UNITS
from compare.analysis.solves import puzzle_name
from compare.analysis.study import Study
from compare.readers.entry import LEVELS
from compare.text import duration, listing, plural, significant
from compare.verify.status import ANSWERED, STATUSES
from solvers.problems.objective import Value

MAX_RIVALS = 10  # in a table of every solver against every other
MAX_NOTES = 8
STUCK = "stopped without an answer"
DECOMPOSED = " decomposed"  # ends the caveat that names a global constraint
_GIVEN = {
    "original": "the original model",
    "translated": "our translation of the model",
    "both": "some models in the original and some in our translation",
}
_TURNED = {"at least": "at most", "at most": "at least"}


class Figure(NamedTuple):
    text: str
    spread: str = ""  # its 95% interval, or other small print
    best: bool = False  # of its row


class Place(NamedTuple):
    """One line of a ranking."""

    rank: str  # empty for the virtual best
    solver: str
    wrong: bool  # in any group
    answered: str  # as in "131/200"
    failures: str
    figures: dict[str, Figure]  # by heading
    noted: bool  # its adapter has a note about itself

    @property
    def label(self) -> str:
        return self.solver + "*" * self.noted + " (WRONG)" * self.wrong


class Standings(NamedTuple):
    """The ranking of one group."""

    group: Group
    covers: str
    headings: list[str]
    places: list[Place]
    notes: list[str]
    main: str  # the heading of the figure that stands for all


def rows_of(table: pd.DataFrame) -> list[Any]:
    """Plain values by column name, with NaN for any that is missing."""
    names = table.columns.tolist()
    columns = [table[name].to_numpy(object, na_value=float("nan")).tolist() for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def times(ratio: float) -> str:
    return f"{significant(ratio)}\N{MULTIPLICATION SIGN}"


def percent(share: float) -> str:
    return f"{significant(100 * share) if share else 0}%"


def value_text(value: Value) -> str:
    """An objective's value: all digits of an integer, and a fraction without its rounding error."""
    if isinstance(value, float):
        return f"{float(f'{value:.12g}') + 0:,}".removesuffix(".0")  # adding 0 turns -0 into 0
    return f"{value:,}"


def bound_gap_text(row: Any) -> str:
    return "unknown" if np.isnan(row["bound_gap"]) else percent(row["bound_gap"])


def level_order(level: str) -> tuple[int, str]:
    return [*LEVELS, level].index(level), level


def ratio_text(duel: Any) -> str:
    return f"{duel['bound']} {times(duel['ratio'])}".strip()


def basis(group: Group, duel: Any) -> str:
    """What a ratio rests on."""
    spread = interval(duel["low"], duel["high"], times)
    if group.few:
        source = "seeds" if group.seeded else "repeats"
        problems = plural(duel["puzzles"], group.noun)
        source = f"its {source}" if group.alone else f"{source}, so for {problems} alone"
        advice = f"{problems}; " * (not group.alone)
        advice += f"too few to tell: --repeat {MIN_UNITS} would"
        return f"95% interval {spread}, from {source}" if spread else advice
    text = f"95% interval {spread}" if spread else "too few to tell"
    whole = spread and duel["puzzles"] == group.virtual_best["puzzles"]
    return text if whole else f"{plural(duel['puzzles'], group.noun)}; {text}"


def starred(group: Group) -> dict[str, str]:
    """Each solver's name, with a star if it has a footnote."""
    notes = adapter_notes(group)
    return {solver: solver + "*" * (solver in notes) for solver in group.solvers}


def interval(low: float, high: float, spell: Callable[[float], str]) -> str:
    return f"{spell(low)} to {spell(high)}" if low == low else ""


def relative(duel: Any) -> Figure:
    """A solver's speed against a rival's, as in "543x slower": never a ratio below 1."""
    if not duel["puzzles"]:
        return Figure("-")
    ratio, low, high, bound, word = (
        duel["ratio"],
        duel["low"],
        duel["high"],
        duel["bound"],
        "faster",
    )
    if ratio < 1:
        ratio, low, high, word = 1 / ratio, 1 / high, 1 / low, "slower"
        bound = _TURNED.get(bound, bound)
    return Figure(f"{bound} {times(ratio)} {word}".strip(), interval(low, high, significant))


def failures(row: Any) -> str:
    return ", ".join(
        f"{row[s]:,} {s}" for s in STATUSES if row[s] and s not in (*ANSWERED, "feasible")
    )


def solves_each(counts: Collection[int]) -> str:
    least, most = min(counts), max(counts)
    return f"{least:,} to " * (least < most) + f"{plural(most, 'solve')} a solver"


def standings(study: Study) -> list[Standings]:
    return [_standings(study, group) for group in study.ranked]


def _standings(study: Study, group: Group) -> Standings:
    best, notes = group.virtual_best, adapter_notes(group)
    rows = group.ranking + [best] * (len(group.ranking) > 1)
    figures = [_figures(group, row) for row in rows]
    headings = [heading for heading in figures[0] if any(f[heading].text for f in figures)]
    if study.versions and "against #1" in headings:  # the verdict has a finer ratio
        headings.remove("against #1")
    places = [
        Place(
            rank=str(row.get("rank", "")),
            solver=row["solver"],
            wrong=row["solver"] in study.wrong,
            answered=f"{row['answered']:,}/{row['solves']:,}",
            failures=failures(row) if row is not best else "",
            figures={heading: own[heading] for heading in headings},
            noted=row["solver"] in notes,
        )
        for row, own in zip(rows, figures, strict=True)
    ]
    covers = plural(best["puzzles"], group.noun)
    if set(counts := [row["solves"] for row in group.ranking]) != {best["puzzles"]}:
        covers += f", {solves_each(counts)}"
    sentences = note_sentences(notes) + _given_note(group) + _model_notes(study, group)
    if doubted := Counter(group.solves["solver"][unconfirmed(group.solves)]):
        claims = [f"{count:,} of {solver}" for solver, count in doubted.items()]
        sentences.append(f"Claims that no second solver has confirmed: {some(claims)}.")
    if group.formulated and len(study.refutations):
        sentences.append("Some answers disagree, so these figures may be of different problems.")
    if group.optimises and len(group.solvers) == 1:
        sentences.append("Alone, it is measured against its own best values, however poor.")
    if group.left_out:
        sentences.append(
            f"Not ranked, for want of support for this kind: {some(group.left_out, 8)}."
        )
    main = next(name for name in ("mean gap", "geomean", "time") if name in headings)
    return Standings(group, covers, headings, places, sentences, main)


def _given_note(group: Group) -> list[str]:
    """Who got the problems as their owner has them, and who got our translation."""
    clauses = []
    for given, words in _GIVEN.items():
        solvers = [row["solver"] for row in group.ranking if row["given"] == given]
        if solvers:
            clauses.append(f"{some(solvers, 8)} got {words}")
    return ["; ".join(clauses) + "."] if clauses else []


def _model_notes(study: Study, group: Group) -> list[str]:
    """What was changed or ignored when the models were read."""
    if group.noun != "problem":
        return []
    models = {key: model for run in study.records.values() for key, model in run.by_key.items()}
    stated = rows_of(study.puzzles.take(np.sort(group.solves["stated"].unique())))
    where: dict[str, dict[str, None]] = defaultdict(dict)
    for row in stated:
        for note in models[row["problem"]].notes:
            where[note][row["formulation"] or puzzle_name(row)] = None
    said = [f"In {some(list(names))}: {note}." for note, names in where.items()]
    more = f"The models have {plural(len(said) - MAX_NOTES, 'more note')}."
    return said[:MAX_NOTES] + [more] * (len(said) > MAX_NOTES)


def adapter_notes(group: Group) -> dict[str, str]:
    """What adapters say of themselves that bears on their times in this group."""
    solves = group.solves[["solver", "case", "caveats", "status"]]
    solves = solves[solves["status"] != "unsupported"]
    said = solves[solves["caveats"] != ""].groupby(["solver", "caveats"], sort=False)["case"]
    cases: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for (solver, caveats), own in said.unique().to_dict().items():
        for caveat in caveats.split("; "):
            cases[solver][caveat].update(own)
    for phrases in cases.values():  # one phrase for all that was decomposed
        if names := sorted(phrase for phrase in phrases if phrase.endswith(DECOMPOSED)):
            merged = listing([name.removesuffix(DECOMPOSED) for name in names]) + DECOMPOSED
            phrases[merged] = set().union(*map(phrases.pop, names))
    taken = solves.groupby("solver")["case"].nunique() if cases else {}
    return {
        solver: "; ".join(
            caveat + f" (on {len(own):,} of {taken[solver]:,})" * int(len(own) < taken[solver])
            for caveat, own in sorted(cases[solver].items(), key=lambda item: -len(item[1]))
        )
        for solver in group.solvers
        if solver in cases
    }


def note_sentences(notes: dict[str, str]) -> list[str]:
    return [
        f"* {some([label for label in notes if notes[label] == note])}: {note}."
        for note in dict.fromkeys(notes.values())
    ]


def _figures(group: Group, row: Any) -> dict[str, Figure]:
    """An empty figure is left out, and so is a column of them."""
    costs = {
        "guesses": f"{row['guesses']:,.{int(row['guesses'] < 100)}f}" * (row["guesses"] >= 0),
        "build": duration(row["build_s"]) * (row["build_s"] > 0),
        "memory": f"{row['peak_mb']:,.0f} MB" * (row["peak_mb"] > 0),
    }
    scores = _qualities(group, row) if group.optimises else _speeds(group, row)
    return scores | {name: Figure(text * ("rank" in row)) for name, text in costs.items()}


def _qualities(group: Group, row: Any) -> dict[str, Figure]:
    def share(name: str) -> Figure:
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        return Figure(percent(row[name]), interval(low, high, percent) * (low != high))

    rivals = len(group.solvers) > 1  # alone, a solver has the best of every value that it has
    return {
        "best value": Figure(f"{row['best_values']:,}/{row['solves']:,}" * rivals),
        "mean gap": share("gap"),
        "gap to bound": Figure(bound_gap_text(row) if group.has_open_problems else ""),
        "integral": share("integral") if "rank" in row else Figure(""),  # the best may come late
        "Borda": Figure(f"{row['borda']:,.1f}" if "borda" in row and rivals else ""),
        "XCSP3": Figure(f"{row['xcsp3']:,.1f}" if "rank" in row and rivals else ""),
    }


def _speeds(group: Group, row: Any) -> dict[str, Figure]:
    timed, against = group.times.get(row["solver"]), Figure("")
    if row.get("rank", 1) > 1:
        duel = group.duels.between(row["solver"], group.solvers[0])
        against = relative(duel)
        if duel["puzzles"] and not duel["clear"]:
            against = against._replace(text=f"{against.text} (unclear)")
    if group.alone:  # the other figures would say the same
        worst = _time(timed, "worst") if len(group.trials.case) > 1 else Figure("")
        return {"time": _time(timed, "geomean"), "against #1": against, "worst": worst}
    return {
        "median": _time(timed, "median"),
        "against #1": against,
        **{name: _time(timed, name) for name in ("geomean", "mean", "p95", "worst")},
        "PAR-2": _time(row if row["unsupported"] < row["solves"] else None, "par2"),
        "Borda": Figure(f"{row['borda']:,.1f}" if "borda" in row else ""),
    }


def _time(row: Any, name: str) -> Figure:
    if row is None:
        return Figure("-")
    bound = "≥ " if name in row["at_limit"].split() else ""
    low, high = (row.get(f"{name}_{end}_s", float("nan")) for end in ("low", "high"))
    spread = interval(low, high, duration) if low != high else ""
    spread = re.sub(r" (\S+)( to \S+ \1)$", r"\2", spread)  # a shared unit is said once
    return Figure(bound + duration(row[f"{name}_s"]), spread)


def legend(tables: list[Standings], headings: Collection[str]) -> list[str]:
    """What a reader needs to be told about these tables, with these columns."""
    places = [place for table in tables for place in table.places]
    shown = {heading for table in tables for heading in table.headings if heading in headings}
    sentences = []
    if any(row["stuck"] for table in tables for row in table.group.ranking):
        sentences.append(f"Stuck: it {STUCK}, as pure deduction may.")
    if any(place.failures for t in tables if not t.group.optimises for place in t.places):
        par2 = ", and PAR-2 counts each as twice the time limit" * ("PAR-2" in shown)
        sentences.append(
            f"Times are those of answers and timeouts; every failure lowers the rank{par2}."
        )
    if any(figure.text.startswith("≥") for place in places for figure in place.figures.values()):
        sentences.append("≥ marks a lower bound: a timeout counts as the time limit.")
    if "time" in shown and "worst" in shown:
        sentences.append("Time is the geometric mean of the repeats.")
    if "mean gap" in shown:
        sentences.append(
            "Proved: an optimum, or that there is no solution. The gap is how far a value is from "
            "the best in this report, and 100% without a solution; the integral is its mean over "
            "the time limit."
        )
    if "gap to bound" in shown:
        sentences.append(
            "Where nobody has a proof, the best value may be far from the optimum. The gap to "
            "bound is the mean gap to the best bound or proof of any solver, and 100% without one."
        )
    if "XCSP3" in shown:
        if "Borda" in shown:
            sentences.append("Borda gives up to one point for each problem and rival.")
        sentences.append(
            "XCSP3 is that competition's score, where more is better. The order is by XCSP3 "
            "score, then mean gap, and only then time."
        )
    if "guesses" in shown:
        sentences.append("Guesses is the mean for an answer; each solver counts in its own way.")
    if "build" in shown:
        sentences.append("Build is the median time spent stating the model, a part of the whole.")
    return sentences


def rank_by_group(tables: list[Standings]) -> dict[str, list[Place | None]]:
    """Each solver's place in each group, with the solvers that rank best on average first."""
    ranks = [{place.solver: place for place in table.places if place.rank} for table in tables]
    lines = {solver: [group.get(solver) for group in ranks] for each in ranks for solver in each}

    def mean_rank(solver: str) -> float:
        return sum(int(place.rank) if place else len(lines) for place in lines[solver])

    return {solver: lines[solver] for solver in sorted(lines, key=mean_rank)}


def first_faults(study: Study) -> list[tuple[Any, str]]:
    """Each solver's first wrong answer and first error: the solve, and a sentence."""
    found = []
    for row in rows_of(study.first_faults):
        what = "wrong answer" if row["status"] == "wrong" else "error"
        text = f"{row['solver']}, first {what}, on {puzzle_name(row)}"
        text += f": {row['detail']}" * bool(row["detail"])
        if failure := study.solvers[row["solver"]][0].failure:
            text = f"{row['solver']} would not load: {failure}"
        found.append((row, text))
    return found
