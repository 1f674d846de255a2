"""Head to head: speed ratios, paired by puzzle."""

from functools import cached_property
from typing import Any

import numpy as np

from compare.analysis.intervals import Estimate, Values, arithmetic, geometric
from compare.analysis.quality import ties
from compare.analysis.solves import TICK_S, Trials

SMALLEST_CLEAR = 1.05  # two processes with the same code can differ by a few percent throughout
SMALLEST_CLEAR_ACROSS_RUNS = 1.6  # and two runs of it on a shared machine by this much
COLUMNS = [
    "set", "solver", "rival", "ratio", "low", "high", "clear", "bound", "puzzles", "wins", "losses",
    "kind",
]  # fmt: skip
_MIRRORED = {"": "", "at least": "at most", "at most": "at least", "roughly": "roughly"}


class HeadToHead:
    """How many times as fast a solver is as a rival. A hundred solvers make 4,950 pairs, so each
    is worked out only when it is asked for.

    The ratio is a geometric mean over the trials that both answered, and those where one answered
    and the other timed out. A timeout counts as the limit, and `bound` says which way that errs.
    A difference is `apart` if it is beyond the noise, and `clear` unless the true times of the
    quicker solver's timeouts could undo it. Wins and losses count every puzzle: better answers win,
    and then less time.
    """

    def __init__(self, trials: Trials) -> None:
        self.trials = trials
        self.known: dict[tuple[str, str], dict[str, Any]] = {}

    def between(self, solver: str, rival: str) -> dict[str, Any]:
        if (solver, rival) not in self.known:
            duel = self.known[solver, rival] = self._compare(solver, rival)
            self.known[rival, solver] = duel | {
                "solver": rival,
                "rival": solver,
                "ratio": 1 / duel["ratio"],
                "low": 1 / duel["high"],
                "high": 1 / duel["low"],
                "bound": _MIRRORED[duel["bound"]],
                "wins": duel["losses"],
                "losses": duel["wins"],
            }
        return self.known[solver, rival]

    def _compare(self, solver: str, rival: str) -> dict[str, Any]:
        trials = self.trials
        a, b = pair = self.rows(solver, rival)
        puzzles, ratios = trials.puzzle, trials.time[b] / trials.time[a]
        both = trials.present[pair].all(axis=0)
        answered = trials.answered[pair] & both
        timed = trials.timed[pair].all(axis=0) & answered.any(axis=0)
        duel = self._ratio(pair, ratios, timed)
        own_late, rival_late = (~answered[:, timed]).any(axis=1)

        better = np.bincount(puzzles, np.sign(trials.merit[a] - trials.merit[b]) * both)
        less_time = np.bincount(puzzles, np.log(ratios) * answered.all(axis=0))
        lead = np.where(better != 0, better, less_time)
        return duel | {
            "clear": bool(duel["apart"] and not (own_late if duel["ratio"] > 1 else rival_late)),
            "bound": ("", "at least", "at most", "roughly")[2 * int(own_late) + int(rival_late)],
            "wins": int((lead > 0).sum()),
            "losses": int((lead < 0).sum()),
        }

    def sooner(self, solver: str, rival: str) -> dict[str, Any]:
        """How many times as soon it got to its last value, where the rival ended at the same."""
        a, b = pair = self.rows(solver, rival)
        times = self.trials.of("best_s").clip(min=TICK_S)
        values = self.trials.solves["objective"].to_numpy()[self.trials.solve]
        found = (self.trials.merit[pair] > 0) & np.isfinite(times[pair])
        same = found.all(axis=0)
        same[same] = list(map(ties, values[a][same], values[b][same]))
        return self._ratio(pair, times[b] / times[a], same)

    def difference(self, solver: str, rival: str, column: str) -> Estimate:
        """The mean of a column less the rival's, on the trials that both have."""
        pair = self.rows(solver, rival)
        own, other = self.trials.of(column)[pair]
        both = np.isfinite(own - other)
        return arithmetic((own - other)[both], *self._chance(pair, both))

    def furthest_ahead(self, solver: str, rival: str) -> int | None:
        """The puzzle on which it leads by most, if any: by its gap, and then by its time."""
        trials = self.trials
        a, b = pair = self.rows(solver, rival)
        shared = self.tried[pair].all(axis=0)
        leads = [np.log(trials.time[b] / trials.time[a]) * trials.answered[pair].any(axis=0)]
        if "gap" in trials.solves:
            leads.append(np.diff(trials.of("gap")[pair], axis=0)[0])
        sizes = np.bincount(trials.puzzle, shared).clip(min=1)
        means = [np.bincount(trials.puzzle, np.where(shared, lead, 0)) / sizes for lead in leads]
        puzzle = int(np.lexsort(means)[-1] if len(means) > 1 else means[0].argmax())
        return puzzle if [mean[puzzle] for mean in means[::-1]] > [0] * len(means) else None

    @cached_property
    def tried(self) -> Values:
        supported = (self.trials.solves["status"] != "unsupported").to_numpy()
        return np.asarray(self.trials.present & supported[self.trials.solve])

    def rows(self, *solvers: str) -> list[int]:
        return [self.trials.solvers.index(solver) for solver in solvers]

    def _chance(self, pair: list[int], counted: Values) -> tuple[Values, Values]:
        return self.trials.unit[counted], self.trials.seed[pair].max(axis=0)[counted]

    def _ratio(self, pair: list[int], ratios: Values, counted: Values) -> dict[str, Any]:
        trials, (a, b) = self.trials, pair
        ratio, low, high = geometric(ratios[counted], *self._chance(pair, counted))
        least = SMALLEST_CLEAR if trials.runs[a] == trials.runs[b] else SMALLEST_CLEAR_ACROSS_RUNS
        return {
            "solver": trials.solvers[a],
            "rival": trials.solvers[b],
            "ratio": ratio,
            "low": low,
            "high": high,
            "apart": (low > 1 and ratio >= least) or (high < 1 and ratio <= 1 / least),
            "puzzles": np.count_nonzero(np.bincount(trials.puzzle[counted])),
        }
