"""The stages of a tuning: search by racing, simplify the winner, judge it, and confirm its claims.

In a *race*, a challenger solves the instances that the *leader* has solved, in a random order. It
is dropped as soon as it is too far behind, and takes the lead if it ends clearly ahead.

A piece of work is a `Steps`: a generator that yields the trials it needs, and goes on when their
results are in the ledger. So the runner can keep several races going at once, one in each lane.
"""

import math
from collections.abc import Callable, Generator, Sequence
from itertools import islice
from random import Random
from statistics import fmean, stdev
from typing import Any, Protocol

from compare.analysis.intervals import MIN_UNITS
from compare.runs.tuning import Aim, Stage, TuningState
from compare.tuning.conclusion import open_claims
from compare.tuning.holdout import (
    CONFIRMING_SEED,
    SeededCase,
    held_out_instances,
    search_instances,
)
from compare.tuning.ledger import GIVEN, Configuration, Ledger, Trial, configuration_of
from compare.tuning.proposals import Proposer
from compare.verify.status import Status

# The trials in one list are run one after the other, in the same lane.
Steps = Generator[list[Trial], None, Any]

# A race is scored by the sum of the logarithms of the challenger's cost over the leader's. In its
# first race a challenger is dropped when that sum passes ALLOWANCE, and each further race adds as
# much again. HANDICAP is added for each instance, so that one that is no better is soon dropped.
ALLOWANCE = math.log(2)
HANDICAP = math.log(1.08)
MAX_SLOWDOWN = (
    8  # However far ahead it is, a solve is cut off at this many times the leader's time.
)
MIN_CUT_OFF_S = 0.02  # A shorter time could be passed by a mere hiccup of the machine.
# A gain must be this many standard errors to take the lead, and to keep a change in the winner. The
# second is larger, because the leader of many races owes some of its gain to luck.
ERRORS_TO_LEAD = 1
ERRORS_TO_STAY = 2
# Whatever the standard error, a gain below the first of these never counts, and one above the
# second always does. The held-out pairs have the last word in any case.
MIN_GAIN, SURE_GAIN = math.log(1.03), math.log(1.3)
# A simpler configuration is given up early only if it loses much more than SURE_GAIN.
SIMPLIFYING_ALLOWANCE = math.log(50)

# The search begins with FIRST_INSTANCES, and gets one more for each race, so that a leader cannot
# live on its luck. Slow instances are fewer. Each pair here is a number of instances, and the share
# of the budget that the given spec may spend to reach it.
FIRST_INSTANCES = 12
MIN_INSTANCES = 3
INSTANCES_AND_SHARES = ((MIN_INSTANCES, 1.0), (8, 0.10), (200, 0.06))

MIN_PAIRS = 40  # Few held-out cases are run with further seeds, until there are this many pairs.
# The largest shares of the budget that are set aside for the stages after the search.
SIMPLIFYING_SHARE = 0.15
HELD_OUT_SHARE = 0.30
CONFIRMING_SHARE = 0.10
RESERVE_FACTOR = 1.5  # A stage is given this many times the time that it is expected to take.


class TrialRunner(Protocol):
    """Runs trials, and puts their results in the ledger."""

    def now(self) -> float:
        """The seconds of the budget that are spent."""

    def end(self) -> float:
        """When the last trial must be over, to leave time for the report."""

    def lanes(self) -> int:
        """How many trials can run at once."""

    def overhead_s(self) -> float:
        """What a trial takes beyond its solve, as for verifying it."""

    def run(
        self, next_steps: Callable[[], Steps | None], until: Callable[[], float], wait: bool = True
    ) -> None:
        """Start trials until there are no more, or until a time. With `wait`, those that are under
        way may then finish.
        """

    def save(self) -> None:
        """Store the state of the tuning."""


class Tuner:
    def __init__(self, state: TuningState, ledger: Ledger, runner: TrialRunner, seed: int) -> None:
        self.state = state
        self.ledger = ledger
        self.runner = runner
        self.rng = Random(f"{seed} {len(ledger.results)}")
        self.proposer = Proposer(state.space, state.first_guesses, ledger, self.rng)
        self.upcoming = (i for i in search_instances(state.split) if not ledger.has(GIVEN, i))
        self.instances_begun = len(self.instances)
        self.narrowed: set[Configuration] = set()  # the wrong ones whose changes were tried singly
        self.simplified: Configuration | None = None

    @property
    def aim(self) -> Aim:
        assert self.state.aim is not None
        return self.state.aim

    @property
    def leader(self) -> Configuration:
        return self.ledger.leader(self.state.leaders)

    @property
    def instances(self) -> list[SeededCase]:
        """The instances of the races, which are those that the given spec has solved."""
        return self.ledger.search_instances(GIVEN)

    def run(self) -> None:
        """Do the stages that are left."""
        state = self.state
        if state.stage is Stage.SEARCH:
            self.search()
            state.winner = dict(self.leader)
            self.enter(Stage.HELD_OUT)
        if state.stage is Stage.HELD_OUT:
            self.run_held_out_pairs()
            self.enter(Stage.CONFIRMING)
        if state.stage is Stage.CONFIRMING:
            self.confirm_claims()
            self.enter(Stage.DONE)

    def enter(self, stage: Stage) -> None:
        self.state.stage = stage
        self.runner.save()

    def solve(self, configuration: Configuration, instance: SeededCase, timeout: float) -> Steps:
        while not self.ledger.has(configuration, instance):
            yield [Trial(configuration, instance, timeout)]

    # The search.

    def search(self) -> None:
        self.runner.run(self.new_instance, self.last_start)
        results = self.ledger.results[GIVEN].values()
        if all(result.status in (Status.ERROR, Status.UNSUPPORTED) for result in results):
            return
        self.state.aim = self.state.aim or self.choose_aim()
        for configuration in self.ledger.results:  # There are others only in a resumed search.
            self.learn_from(configuration)
        self.runner.run(self.next_in_search, self.end_of_races)
        self.runner.run(self.new_simplification, self.end_of_simplifying)

    def choose_aim(self) -> Aim:
        """Proofs are out of reach if the given spec has one for fewer than half of its solves."""
        results = [each for each in self.ledger.results[GIVEN].values() if each.has_objective]
        proofs = sum(result.answered for result in results)
        return Aim.INTEGRAL if proofs < len(results) / 2 else Aim.TIME

    def next_in_search(self) -> Steps | None:
        if self.ledger.given_is_wrong:
            return None
        return self.new_instance() or self.new_inquiry() or self.new_race()

    def new_instance(self) -> Steps | None:
        """The given spec's solve of a further instance, if one is due and can be afforded."""
        count = self.instances_begun
        if count >= FIRST_INSTANCES + self.proposer.proposals or self.ledger.given_is_wrong:
            return None
        spent = count * self.seconds_for_a_trial(GIVEN) / self.runner.lanes() / self.state.budget
        if not any(count < most and spent < share for most, share in INSTANCES_AND_SHARES):
            return None
        self.instances_begun += 1
        return self.solve(GIVEN, next(self.upcoming), self.ledger.limit)

    def new_inquiry(self) -> Steps | None:
        """All changes of a wrong configuration are suspects. Trying each alone, where that went
        wrong, may find the one to blame and so clear the others.
        """
        for wrong, rejection in self.ledger.rejections.items():
            is_unexplained = len(wrong) > 1 and self.ledger.suspects.issuperset(wrong)
            if is_unexplained and rejection.is_wrong and wrong not in self.narrowed:
                self.narrowed.add(wrong)
                return self.try_singly(wrong, rejection.result.instance)
        return None

    def try_singly(self, configuration: Configuration, instance: SeededCase) -> Steps:
        for change in configuration:
            yield from self.solve((change,), instance, self.ledger.limit)

    def new_race(self) -> Steps | None:
        challenger = self.proposer.propose(self.leader)
        return None if challenger is None else self.race(challenger)

    def race(self, challenger: Configuration) -> Steps:
        allowance = ALLOWANCE * self.proposer.races[challenger]
        rival = None
        # The lead can change during a race, and then the challenger must beat the new leader too.
        while rival != self.leader:
            rival = self.leader
            keeps_up = yield from self.keeps_up(
                challenger, rival, self.instances, allowance, HANDICAP
            )
            if not (keeps_up and self.beats(challenger, rival, ERRORS_TO_LEAD)):
                break
        else:
            self.give_the_lead_to(challenger)
        self.learn_from(challenger)

    def keeps_up(
        self,
        challenger: Configuration,
        rival: Configuration,
        instances: Sequence[SeededCase],
        allowance: float,
        handicap: float,
    ) -> Steps:
        """Run both on the instances. This returns False as soon as the challenger is dropped."""
        ledger = self.ledger
        deficit = 0.0
        for instance in self.rng.sample(instances, len(instances)):
            yield from self.solve(rival, instance, ledger.limit)
            pace = ledger.cost(rival, instance, self.aim)
            yield from self.solve(challenger, instance, self.cut_off(pace, allowance - deficit))
            deficit += math.log(ledger.cost(challenger, instance, self.aim) / pace) + handicap
            if deficit > allowance or not ledger.is_eligible(challenger):
                return False
        return True

    def cut_off(self, pace: float, room: float) -> float:
        """The time at which a challenger will have lost its race, whatever it does afterwards."""
        if self.aim is Aim.INTEGRAL:  # The time of a solve says nothing about its integral.
            return self.ledger.limit
        seconds = pace * math.exp(min(room, math.log(MAX_SLOWDOWN)))
        return min(max(seconds, MIN_CUT_OFF_S), self.ledger.limit)

    def beats(self, one: Configuration, other: Configuration, errors: float) -> bool:
        """Whether its mean gain is more than this many standard errors."""
        gains = self.ledger.log_gains(one, other, self.aim)
        if len(gains) < 2:
            return False
        margin = errors * stdev(gains) / math.sqrt(len(gains))
        return fmean(gains) > min(max(margin, MIN_GAIN), SURE_GAIN)

    def give_the_lead_to(self, configuration: Configuration) -> None:
        self.state.leaders.append(dict(configuration))
        self.runner.save()

    def learn_from(self, configuration: Configuration) -> None:
        if self.ledger.is_eligible(configuration):
            gain = self.ledger.estimated_gain(configuration, self.leader, self.aim)
            self.proposer.learn(configuration, gain)

    def new_simplification(self) -> Steps | None:
        """The leader is simplified once. If it is rejected meanwhile, so is the one before it."""
        if self.simplified is not None and self.ledger.is_eligible(self.simplified):
            return None
        if self.leader == GIVEN:
            return None
        self.simplified = self.leader
        return self.simplify(self.leader)

    def simplify(self, best: Configuration) -> Steps:
        """Take each change out of the leader in turn, and leave it out unless that is a clear loss.

        The loss is always measured from the leader of the races, so that small ones cannot add up.
        """
        # If time is short, each change is tested on fewer instances, so that all are tested.
        each_s = RESERVE_FACTOR * len(best) * self.seconds_for_a_trial(best)
        affordable = int((self.end_of_search() - self.runner.now()) / each_s)
        instances = self.ledger.search_instances(best)[: max(affordable, MIN_INSTANCES)]
        for change in best:
            simpler = tuple(each for each in self.leader if each != change)
            keeps_up = yield from self.keeps_up(
                simpler, best, instances, SIMPLIFYING_ALLOWANCE, -SURE_GAIN
            )
            if not self.ledger.is_eligible(best):
                return
            if keeps_up and not self.beats(best, simpler, ERRORS_TO_STAY):
                self.give_the_lead_to(simpler)

    # The stages after the search.

    def planned_pairs(self) -> list[SeededCase]:
        cases = len(self.state.split.held_out)
        count = cases * math.ceil(MIN_PAIRS / cases)
        return list(islice(held_out_instances(self.state.split), count))

    def run_held_out_pairs(self) -> None:
        winner = configuration_of(self.state.winner)
        pairs = enumerate(self.planned_pairs())

        def next_pair() -> Steps | None:
            if winner == GIVEN or not self.ledger.is_eligible(winner):
                return None
            for number, instance in pairs:
                # Whoever comes second finds warmer caches, so they go first by turns.
                order = (GIVEN, winner) if number % 2 else (winner, GIVEN)
                return self.side_by_side(order, instance)
            return None

        self.runner.run(next_pair, self.last_start)

    def side_by_side(self, order: Sequence[Configuration], instance: SeededCase) -> Steps:
        while not all(self.ledger.has(each, instance) for each in order):
            missing = [each for each in order if not self.ledger.has(each, instance)]
            yield [Trial(each, instance, self.ledger.limit) for each in missing]

    def confirm_claims(self) -> None:
        """Solve each problem on which the winner has made a claim once more, and this time ask the
        references. They can take long, so the claims that the given spec has not matched go first.
        """
        claimant = configuration_of(self.state.winner)
        if not self.ledger.is_eligible(claimant):
            claimant = GIVEN
        claims = open_claims(self.ledger, claimant)
        cases = iter(claims.unmatched + claims.matched + claims.minor)
        until = self.runner.end()
        if not claims.unmatched:
            until = min(until, self.runner.now() + CONFIRMING_SHARE * self.state.budget)

        def next_claim() -> Steps | None:
            case = next(cases, None)
            if case is None or not self.ledger.is_eligible(claimant):
                return None
            return self.solve(claimant, SeededCase(case, CONFIRMING_SEED), self.ledger.limit)

        self.runner.run(next_claim, lambda: until, wait=False)

    # The budget.

    def seconds_for_a_trial(self, configuration: Configuration) -> float:
        results = self.ledger.results[configuration].values()
        return fmean([result.wall_s for result in results] or [0]) + self.runner.overhead_s()

    def last_start(self) -> float:
        """The last moment at which a pair can start and be sure to end. No pair is ever stopped,
        since that would leave out just those in which one side is slow.
        """
        return self.runner.end() - 2 * self.ledger.limit

    def seconds_for_a_pair(self) -> float:
        pair_s = self.seconds_for_a_trial(GIVEN) + self.seconds_for_a_trial(self.leader)
        return pair_s / self.runner.lanes()

    def end_of_simplifying(self) -> float:
        """It is planned to end with the search, but may take up to half of the held-out time."""
        planned = self.end_of_search()
        for_a_verdict = self.last_start() - (MIN_UNITS + 1) * self.seconds_for_a_pair()
        return max(planned, min((planned + self.last_start()) / 2, for_a_verdict))

    def end_of_search(self) -> float:
        budget, pair_s = self.state.budget, self.seconds_for_a_pair()
        held_out_s = RESERVE_FACTOR * pair_s * max(MIN_PAIRS, len(self.state.split.held_out))
        held_out_s = max(min(held_out_s, HELD_OUT_SHARE * budget), (MIN_UNITS + 1) * pair_s)
        return min(self.last_start(), self.runner.end() - CONFIRMING_SHARE * budget) - held_out_s

    def end_of_races(self) -> float:
        trials = len(self.leader) * len(self.instances)
        simplifying_s = RESERVE_FACTOR * trials * self.seconds_for_a_trial(self.leader)
        return self.end_of_search() - min(simplifying_s, SIMPLIFYING_SHARE * self.state.budget)
