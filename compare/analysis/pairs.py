"""Head to head: speed ratios, paired by puzzle."""

from typing import Any

import numpy as np

from compare.analysis.intervals import geometric
from compare.analysis.solves import Trials

SMALLEST_CLEAR = 1.05  # two processes with the same code can differ by a few percent throughout
SMALLEST_CLEAR_ACROSS_RUNS = 1.6  # and two runs of it on a shared machine by this much
COLUMNS = [
    "set", "solver", "rival", "ratio", "low", "high", "clear", "bound", "puzzles", "wins", "losses",
    "kind",
]  # fmt: skip
_MIRRORED = {"": "", "at least": "at most", "at most": "at least", "roughly": "roughly"}


class Duels:
    """How many times as fast a solver is as a rival. A hundred solvers make 4,950 pairs, so each
    is worked out only when it is asked for.

    The ratio is a geometric mean over the trials that both answered, and those where one answered
    and the other timed out. A timeout counts as the limit, and `bound` says which way that errs.
    A difference is `apart` if it is beyond the noise, and `clear` unless the true times of the
    quicker solver's timeouts could undo it. Wins and losses count every puzzle: more answers win,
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
        a, b = pair = [trials.solvers.index(solver), trials.solvers.index(rival)]
        puzzles, ratios = trials.puzzle, trials.time[b] / trials.time[a]
        answered = trials.answered[pair] & trials.present[pair].all(axis=0)
        timed = trials.timed[pair].all(axis=0) & answered.any(axis=0)
        ratio, low, high = geometric(ratios[timed], puzzles[timed])
        own_late, rival_late = (~answered[:, timed]).any(axis=1)
        least = SMALLEST_CLEAR if trials.runs[a] == trials.runs[b] else SMALLEST_CLEAR_ACROSS_RUNS
        faster, slower = low > 1 and ratio >= least, high < 1 and ratio <= 1 / least

        more_answers = np.bincount(puzzles, answered[0]) - np.bincount(puzzles, answered[1])
        less_time = np.bincount(puzzles, np.log(ratios) * answered.all(axis=0))
        lead = np.where(more_answers != 0, more_answers, less_time)
        return {
            "solver": solver,
            "rival": rival,
            "ratio": ratio,
            "low": low,
            "high": high,
            "apart": faster or slower,
            "clear": bool((faster and not own_late) or (slower and not rival_late)),
            "bound": ("", "at least", "at most", "roughly")[2 * int(own_late) + int(rival_late)],
            "puzzles": np.count_nonzero(np.bincount(puzzles[timed])),
            "wins": int((lead > 0).sum()),
            "losses": int((lead < 0).sum()),
        }
