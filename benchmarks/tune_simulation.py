"""How often `compare tune` is right, on made-up times: python benchmarks/tune_simulation.py

The search and the verdict are the real ones. The clock and the solves are made up from a seed, so
the figures are the same on any machine. There are 40 problems that take about 0.3 s, with a spread
like that of real ones, and a solver with six options. Each configuration has its own luck on each
problem, and again with each seed, so a search always finds some that look better than they are.
"""

import argparse
import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from compare.readers.entry import Entry
from compare.runs.tuning import TuningState
from compare.tuning.conclusion import Conclusion, conclude
from compare.tuning.holdout import hold_out
from compare.tuning.ledger import GIVEN, Ledger, Trial, TrialResult
from compare.tuning.tuner import Steps, Tuner
from compare.verify.claims import BoundClaim
from compare.verify.status import Status
from solvers import Model

SPACE = {key: ["1", "2"] for key in "abcdef"}
GOOD, RISKY = ("d", "2"), ("b", "1")
LIMIT_S, OVERHEAD_S = 10.0, 0.05
OPTIMUM = 100
# The standard deviations of the logarithm of a time: between problems, and from each kind of luck.
SPREAD, LUCK = 0.8, 0.35


class World(NamedTuple):
    """What the options really do."""

    gain: float = 1.0  # of the change GOOD
    # If this is above 0, the change RISKY is four times as fast, and in this share of its solves it
    # claims an optimum that is none. Its solution is valid, so only a better one shows that.
    wrong_share: float = 0.0
    problems: int = 40
    budget: float = 300.0


WORLDS = {
    "no option does anything": World(),
    "the same, with 3 problems": World(problems=3),
    "one value is twice as fast": World(gain=2),
    "and one is faster, and wrong in 1 solve of 5": World(gain=2, wrong_share=0.2),
    "and one is faster, and wrong in 1 solve of 20": World(gain=2, wrong_share=0.05),
    "and one is faster, and wrong in 1 solve of 100": World(gain=2, wrong_share=0.01),
}


class MadeUpRunner:
    """A `TrialRunner` with one lane."""

    def __init__(self, world: World, seed: int) -> None:
        self.world = world
        self.seed = seed
        self.ledger = Ledger(LIMIT_S)
        self.clock = 0.0
        problems = [Model({"x": f"0..{n + 1}"}, []) for n in range(world.problems)]
        _, split = hold_out([Entry(each, "", n) for n, each in enumerate(problems)], seed)
        self.state = TuningState(world.budget, SPACE, [], split)

    def tune(self) -> Conclusion:
        Tuner(self.state, self.ledger, self, self.seed).run()
        return conclude(self.state, self.ledger)

    def now(self) -> float:
        return self.clock

    def end(self) -> float:
        return self.state.budget

    def lanes(self) -> int:
        return 1

    def overhead_s(self) -> float:
        return OVERHEAD_S

    def save(self) -> None:
        self.state.spent_s = self.clock

    def run(
        self, next_steps: Callable[[], Steps | None], until: Callable[[], float], wait: bool = True
    ) -> None:
        while self.clock < until():
            steps = next_steps()
            if steps is None:
                return
            for trials in steps:
                for result in map(self.result_of, trials):
                    self.clock += result.wall_s + OVERHEAD_S
                    self.ledger.add(result)
                if self.clock >= until():
                    return

    def chance(self, *about: object) -> Random:
        return Random(f"{self.seed} {about}")

    def result_of(self, trial: Trial) -> TrialResult:
        configuration, instance, timeout = trial
        logarithm = self.chance(instance.case).gauss(0, SPREAD)
        logarithm += self.chance(configuration, instance).gauss(0, LUCK)
        # With few problems the advice is about those alone, where such luck would be a real gain.
        if self.world.problems >= 10:
            logarithm += self.chance(configuration, instance.case).gauss(0, LUCK)
        seconds = 0.3 * math.exp(logarithm)
        value = OPTIMUM
        if GOOD in configuration:
            seconds /= self.world.gain
        if RISKY in configuration and self.world.wrong_share:
            seconds /= 4
            if self.chance("wrong", configuration, instance).random() < self.world.wrong_share:
                value += 1
        if seconds > timeout:
            return TrialResult(configuration, instance, Status.TIMEOUT, timeout, timeout < LIMIT_S)
        claim = BoundClaim(value, value)
        return TrialResult(configuration, instance, Status.SOLVED, seconds, False, value, claim)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--searches", type=int, default=100, help="for each row")
    searches = parser.parse_args().searches
    print(f"| of {searches} | has a winner | it is advised | with the twofold value ", end="")
    print("| and no other | with the wrong value | over the budget |\n" + "|---" * 7 + "|")
    for name, world in WORLDS.items():
        runners = [MadeUpRunner(world, seed) for seed in range(searches)]
        advised = [runner.tune().advised for runner in runners]
        counts = [
            sum(bool(runner.state.winner) for runner in runners),
            sum(each != GIVEN for each in advised),
            sum(GOOD in each for each in advised) if world.gain > 1 else "",
            sum(each == (GOOD,) for each in advised) if world.gain > 1 else "",
            sum(RISKY in each for each in advised) if world.wrong_share else "",
            sum(runner.clock > world.budget for runner in runners),
        ]
        print(f"| {name} | " + " | ".join(map(str, counts)) + " |", flush=True)


if __name__ == "__main__":
    main()
