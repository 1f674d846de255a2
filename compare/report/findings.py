"""The findings of a check in words."""

from collections.abc import Callable, Iterable
from math import inf
from typing import Any

import pandas as pd

from compare.analysis.quality import cost
from compare.regression import ratios as speed
from compare.regression.answers import Finding
from compare.regression.comparison import MACHINE_SWING
from compare.regression.ratios import Ratio, Speed
from compare.text import duration, listing, plural

COLUMNS = ["kind", "solver", "puzzle", "reason"]
USE_GATE = "`compare gate` runs both versions side by side, and can tell"


def ratio_text(ratio: Ratio) -> str:
    digits = 3 if ratio.high - ratio.low < 0.2 else 2
    return "{:.{n}f} ({:.{n}f} to {:.{n}f})".format(*ratio, n=digits)


def speed_text(measured: Speed) -> str:
    typical, total = ratio_text(measured.typical), ratio_text(measured.total)
    return f"the typical puzzle takes {typical} times as long, and all together {total}"


def _claim(row: Any) -> str:
    if row["sense"] and row["status"] == "solved":
        return f"says the optimum is {row['objective']}"
    if row["sense"] and row["status"] != "unsolvable":
        known = [f"{name} {row[name]}" for name in ("objective", "bound") if row[name] is not None]
        return f"has {listing(known)}"
    return f"says {plural(row['solutions'], 'solution') if row['solutions'] else 'none'}"


def _lost(f: Any) -> str:
    why = f" ({f['detail']})" if f["detail"] else ""
    return f"was answered in {duration(f['wall_old'])}, now {f['failure']}{why}"


def _worse(f: Any) -> str:
    was, now = (cost(f[key], f["sense"]) for key in ("was", "now"))
    best = "it found no solution" if f["now"] == inf else f"its best value is {now}"
    return f"{best} in {plural(f['tries'], 'solve')}, and the old version's worst is {was}"


def _failures(f: Any) -> str:
    why = ": ".join(filter(None, [f["failure"], f["detail"]]))
    return (
        f"of {plural(f['trials'], 'solve')}, it failed {f['now']:,} that the old version answered "
        f"(first with {why}), and the old one {f['was']:,} that it answered"
    )


def _too_coarse(f: Any, what: str) -> str:
    if not f["speed"].rounds:
        return f"{what}; {USE_GATE}"
    done = f"only {f['speed'].rounds} of the {speed.MIN_ROUNDS} rounds needed were done"
    return f"{done}, and {what}; give a gate more --budget or a smaller --sample"


_SENTENCES: dict[str, Callable[[Any], str]] = {
    "detail": lambda f: f["detail"],
    "claims": lambda f: ", ".join(f"{row['solver']} {_claim(row)}" for row in f["claims"]),
    "other count": lambda f: (
        f"it finds {plural(f['solutions'], 'solution')}, and found {f['solutions_old']}"
    ),
    "lost": _lost,
    "crashed": lambda f: f"it crashed on {plural(f['count'], 'solve')}, first with: {f['detail']}",
    "unconfirmed": lambda f: f"nothing confirms {plural(f['count'], 'claim')}",
    "nothing verified": lambda f: "it gave no answer, so nothing was verified",
    "partial": lambda f: f"the run is partial: {f['done']:,} of {f['planned']:,} solves",
    "untried": lambda f: (
        f"the run is partial: it stopped with {plural(f['count'], 'puzzle')} untried; a gate that "
        "ran out of time needs more --budget or a smaller --sample"
    ),
    "other limits": lambda f: "other limits: --{name} was {was:g}, and is {now:g}".format(**f),
    "other puzzles": lambda f: (
        f"other puzzles: the {f['side']} lacks {plural(f['count'], 'puzzle')}"
    ),
    "missing solver": lambda f: f"this solver is missing from the {f['side']}",
    "another machine": lambda f: (
        f"another machine ({f['was']}; now {f['now']}), so only a "
        f"{speed.BETWEEN_MACHINES:g}-fold slowdown would show; {USE_GATE}"
    ),
    "no turns": lambda f: f"it did not take turns with {f['old']}; {USE_GATE}",
    "flips": lambda f: (
        f"it now times out on {plural(f['count'], 'puzzle')} that took over a third of this time "
        "limit before; a higher --timeout would show by how much"
    ),
    "gained": lambda f: f"now answers {plural(f['count'], 'more puzzle')}",
    "guesses": lambda f: (
        f"guess counts changed on {plural(f['count'], 'puzzle')}: "
        f"in all, from {f['was']:,.0f} to {f['now']:,.0f}"
    ),
    "not timed": lambda f: "no puzzle was timed on both sides",
    "ratio": lambda f: (
        speed_text(f["speed"])
        + f", corrected for the machine's speed (raw ratio {f['raw']:.2f})" * f["corrected"]
    ),
    "ratio in long rounds": lambda f: (
        f"in a process that has been running for a while, {speed_text(f['speed'])}"
    ),
    "rare slow solves": lambda f: (
        f"in a process that has been running for a while, {speed_text(f['speed'])}; more --budget "
        "may show whether its slow solves are chance"
    ),
    "one commit": lambda f: "fewer than two commits could be measured",
    "gap at an end": lambda f: "it could not be measured, and it is an end of the range",
    "refuted": lambda f: (
        f"false {({'solved': 'optimum', 'unsolvable': 'none'}).get(f['status'], 'bound')}: the old "
        f"version has a solution of value {f['witness']}"
    ),
    "worse": _worse,
    "worse more often": lambda f: (
        f"its solution was worse than the old version's in {plural(f['worse'], 'solve')}, and "
        f"better in {f['better']:,}"
    ),
    "at the limit": lambda f: "it runs to the time limit, so only its solutions were compared",
    "always": lambda f: f"on every solve, first with: {f['detail']}",
    "fails more often": _failures,
    "fails by chance": lambda f: f"{_failures(f)}; that may be chance",
    "not tried again": lambda f: (
        f"it failed on {plural(f['count'], 'puzzle')} that the old version answered, and there was "
        "no time to try again"
    ),
    "agreed": lambda f: (
        f"both versions give the same answer on {plural(f['count'], 'puzzle')} where no other "
        "solver could confirm it"
    ),
    "unchanged": lambda f: f"both versions are commit {f['commit']}, with nothing changed",
    "remembers": lambda f: (
        f"the {listing(f['sides'])} version was far slower at its first sight of a puzzle than "
        "later, as with a cache on disk, so only those first solves were compared"
    ),
    "memory": lambda f: (
        f"its memory went from {f['was']:,.1f} MB to {f['now']:,.1f} MB, "
        f"{f['now'] / f['was']:.2f} times as much"
    ),
    "no memory": lambda f: "memory was not measured on both sides",
    "function": lambda f: (
        f"{f['function']} ({f['file']}:{f['line']}) went from "
        f"{duration(f['old_s']) if f['old_s'] else 'nothing'} to {duration(f['new_s'])} under the "
        f"profiler, {f['share']:.0%} of the added time"
    ),
    "raw disagrees": lambda f: _too_coarse(
        f,
        f"corrected for the machine's speed, {speed_text(f['speed'])}, but the raw ratio of wall "
        f"times is {f['raw']:.2f}",
    ),
    "growth": lambda f: (
        f"from {duration(f['measured_old'])} to {duration(f['measured'])}, "
        f"{f['share']:.0%} of the added time"
    ),
    "wide interval": lambda f: (
        f"after {plural(f['speed'].rounds, 'round')} {speed_text(f['speed'])}; more --budget "
        "narrows the intervals, unless the change is close to the threshold"
    ),
    "raw ratio": lambda f: _too_coarse(
        f,
        f"wall times are {f['raw']:.2f} times as long, and no more than {MACHINE_SWING:g} is put "
        "down to the machine",
    ),
    "fine threshold": lambda f: _too_coarse(
        f, f"a coarse comparison cannot honour a threshold under {speed.BETWEEN_RUNS - 1:.0%}"
    ),
    "within the noise": lambda f: _too_coarse(
        f, f"{speed_text(f['speed'])}, which may be the noise of a coarse comparison"
    ),
}


def in_words(found: Iterable[Finding]) -> pd.DataFrame:
    rows = [(f.kind, f.solver, f.puzzle, _SENTENCES[f.cause](f.facts)) for f in found]
    return pd.DataFrame(rows, columns=COLUMNS)
