"""The stages of a tuning: search by racing, simplify the winner, judge it, and confirm its claims.

In a *race*, a challenger solves the instances that the *leader* has solved, in a random order. It
is dropped as soon as it is too far behind, and takes the lead if it ends clearly ahead. A narrow
win must be repeated in a *play-off*, in which the two are run side by side with new seeds.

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
from compare.analysis.pairs import SMALLEST_CLEAR_ACROSS_RUNS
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

# A race is scored by adding up the logarithms of the challenger's cost divided by the leader's. In
# its first race, a challenger is dropped when that sum passes ALLOWANCE. In its second race it is
# allowed twice as much, and so on. HANDICAP is added to the sum for each instance, so that a
# challenger that is no better than the leader is soon dropped.
ALLOWANCE = math.log(2)
HANDICAP = math.log(1.08)
# However far ahead a challenger is, its solve is cut off at this many times the leader's time.
MAX_SLOWDOWN = 8
# No solve is cut off sooner than this, since a brief pause of the machine could take that long.
MIN_CUT_OFF_S = 0.02
# A challenger takes the lead if its gain is ERRORS_TO_LEAD standard errors. A change stays in the
# winner if its gain is ERRORS_TO_STAY of them. That is more, because the leader of many races owes
# some of its gain to luck.
ERRORS_TO_LEAD = 1
ERRORS_TO_STAY = 2
# Whatever the standard error, a gain below MIN_GAIN never counts, and one above SURE_GAIN always
# does. The winner must still pass the test on the held-out pairs.
MIN_GAIN, SURE_GAIN = math.log(1.03), math.log(1.3)
# A play-off for the lead has at most PAIRS_TO_LEAD pairs. One that decides whether a change stays
# in the winner has at most PAIRS_TO_STAY. A play-off ends early once its gain is plainly above or
# below SMALL_GAIN.
PAIRS_TO_LEAD = 16
PAIRS_TO_STAY = 30
SMALL_GAIN = math.log(1.1)

# The search begins with FIRST_INSTANCES instances, and gets one more for each race, so that a
# leader's luck on the first ones does not last. If the instances are slow, fewer are used: each
# pair in INSTANCES_AND_SHARES is a number of instances, and the share of the budget that the given
# spec may spend to reach that number.
FIRST_INSTANCES = 12
MIN_INSTANCES = 3
INSTANCES_AND_SHARES = ((MIN_INSTANCES, 1.0), (8, 0.10), (200, 0.06))

# If there are fewer held-out cases than this, they are run again with further seeds until there are
# at least this many pairs.
MIN_PAIRS = 40
# The largest shares of the budget that are set aside for the stages after the search.
SIMPLIFYING_SHARE = 0.20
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
        """The seconds that a trial takes apart from its solve, for example to verify the answer."""

    def run(
        self, next_steps: Callable[[], Steps | None], until: Callable[[], float], wait: bool = True
    ) -> None:
        """Start trials until there are no more, or until the time that `until` gives. With `wait`,
        the trials that are under way may then finish.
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
        self.upcoming = (
            i for i in search_instances(state.split.search) if not ledger.has(GIVEN, i)
        )
        self.instances_begun = len(self.instances)
        # These are the wrong configurations whose changes have been tried singly.
        self.narrowed: set[Configuration] = set()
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
        """The instances of the races, which are those that the given spec has been run on."""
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

    def side_by_side(
        self,
        one: Configuration,
        other: Configuration,
        instance: SeededCase,
        number: int,
        timeout: float,
    ) -> Steps:
        """Run two configurations on one instance. The second to run finds warmer caches, so the
        order alternates with the pair's number.
        """
        order = (other, one) if number % 2 else (one, other)
        while not all(self.ledger.has(each, instance) for each in order):
            missing = [each for each in order if not self.ledger.has(each, instance)]
            yield [Trial(each, instance, timeout) for each in missing]

    # The search.

    def search(self) -> None:
        self.runner.run(self.new_instance, self.last_start)
        results = self.ledger.results[GIVEN].values()
        if all(result.status in (Status.ERROR, Status.UNSUPPORTED) for result in results):
            return
        self.state.aim = self.state.aim or self.choose_aim()
        # Only a resumed search has results of other configurations than the given one.
        for configuration in self.ledger.results:
            self.learn_from(configuration)
        self.runner.run(self.next_in_search, self.end_of_races)
        self.runner.run(self.new_simplification, self.end_of_simplifying)

    def choose_aim(self) -> Aim:
        """Aim at the primal integral if the given spec has a proof in fewer than half of its solves
        with an objective, and otherwise at the time.
        """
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
        """If a wrong configuration is still unexplained, return the work of trying each of its
        changes alone.

        The changes are tried on the instance where the configuration was wrong. That may find the
        one to blame, and so clear the others of suspicion.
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
        rival = None
        # The lead can change during a race, and then the challenger must beat the new leader too.
        while rival != self.leader:
            rival = self.leader
            has_won = yield from self.challenge(challenger, rival)
            if not has_won:
                break
        else:
            self.give_the_lead_to(challenger)
        self.learn_from(challenger)
        self.proposer.end_race(challenger)

    def challenge(self, challenger: Configuration, rival: Configuration) -> Steps:
        """Race a challenger against a rival, and return whether the challenger wins."""
        ledger, instances = self.ledger, self.instances
        # This is how much further the challenger may fall behind, as a logarithm.
        room = ALLOWANCE * self.proposer.races[challenger]
        for instance in self.rng.sample(instances, len(instances)):
            yield from self.solve(rival, instance, ledger.limit)
            pace = ledger.cost(rival, instance, self.aim)
            slowdown = math.exp(min(room, math.log(MAX_SLOWDOWN)))
            yield from self.solve(challenger, instance, self.cut_off_at(slowdown * pace))
            room -= math.log(ledger.cost(challenger, instance, self.aim) / pace) + HANDICAP
            if room < 0 or not ledger.is_eligible(challenger):
                return False
        gains = ledger.log_gains(challenger, rival, self.aim, instances)
        if not _is_a_gain(gains, ERRORS_TO_LEAD):
            return False
        # A narrow win needs a play-off, since the rival's times were taken earlier, and a machine's
        # speed drifts.
        if fmean(gains) < math.log(SMALLEST_CLEAR_ACROSS_RUNS):
            gains = yield from self.play_off(challenger, rival, PAIRS_TO_LEAD)
        return _is_a_gain(gains, errors=0)

    def play_off(self, favourite: Configuration, other: Configuration, most: int) -> Steps:
        """Run two configurations side by side, with seeds that neither has had, until it is plain
        whether the favourite is better. This returns the logarithms of its gains.
        """
        ledger = self.ledger
        paces = {
            instance.case: ledger.cost(favourite, instance, self.aim)
            for instance in self.instances
            if ledger.has(favourite, instance)
        }
        cases = self.rng.sample(list(paces), len(paces))
        fresh = (
            instance
            for instance in search_instances(cases)
            if not (ledger.has(favourite, instance) or ledger.has(other, instance))
        )
        played: list[SeededCase] = []
        gains: Sequence[float] = []
        for instance in islice(fresh, min(most, len(self.instances))):
            timeout = self.cut_off_at(MAX_SLOWDOWN * paces[instance.case])
            yield from self.side_by_side(favourite, other, instance, len(played), timeout)
            played.append(instance)
            gains = ledger.log_gains(favourite, other, self.aim, played)
            if len(gains) >= MIN_UNITS and abs(fmean(gains) - SMALL_GAIN) > 3 * _error(gains):
                break
        return gains

    def cut_off_at(self, seconds: float) -> float:
        """The time limit for a solve that is of no interest if it takes longer than this."""
        if self.aim is Aim.INTEGRAL:  # The time of a solve says nothing about its integral.
            return self.ledger.limit
        return min(max(seconds, MIN_CUT_OFF_S), self.ledger.limit)

    def give_the_lead_to(self, configuration: Configuration) -> None:
        self.state.leaders.append(dict(configuration))
        self.runner.save()

    def learn_from(self, configuration: Configuration) -> None:
        if self.ledger.is_eligible(configuration):
            gain = self.ledger.estimated_gain(configuration, self.leader, self.aim)
            self.proposer.learn(configuration, gain)

    def new_simplification(self) -> Steps | None:
        """The work of simplifying the leader, which is done only once. If that leader is rejected
        meanwhile, the previous leader is simplified too.
        """
        if self.simplified is not None and self.ledger.is_eligible(self.simplified):
            return None
        if self.leader == GIVEN:
            return None
        self.simplified = self.leader
        return self.simplify(self.leader)

    def simplify(self, best: Configuration) -> Steps:
        """Take each change out of the leader in turn, and leave it out unless that is a clear loss.

        The loss is always measured against `best`, the leader of the races, so that small losses
        cannot add up.
        """
        for place, change in enumerate(best):
            # If time is short, each change is tested on fewer pairs, so that all are tested.
            share_s = (self.end_of_search() - self.runner.now()) / (len(best) - place)
            affordable = int(share_s / (2 * self.seconds_for_a_trial(best)))
            pairs = min(max(affordable, MIN_INSTANCES), PAIRS_TO_STAY)
            simpler = tuple(each for each in self.leader if each != change)
            gains = yield from self.play_off(best, simpler, pairs)
            if not self.ledger.is_eligible(best):
                return
            if self.ledger.is_eligible(simpler) and not _is_a_gain(gains, ERRORS_TO_STAY):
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
            pair = next(pairs, None)
            if pair is None:
                return None
            number, instance = pair
            return self.side_by_side(winner, GIVEN, instance, number, self.ledger.limit)

        self.runner.run(next_pair, self.last_start)

    def confirm_claims(self) -> None:
        """Solve each problem on which the winner has made a claim once more, and this time ask the
        references. References can be slow, so we start with the cases that the given spec has not
        proved.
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
        """The last moment at which a pair can start and be sure to end. A pair is never stopped
        midway, since that would leave out exactly the pairs in which one side is slow.
        """
        return self.runner.end() - 2 * self.ledger.limit

    def seconds_for_a_pair(self) -> float:
        pair_s = self.seconds_for_a_trial(GIVEN) + self.seconds_for_a_trial(self.leader)
        return pair_s / self.runner.lanes()

    def end_of_simplifying(self) -> float:
        """The time at which simplifying must stop. It is planned to end with the search, but may
        take up to half of the time that is set aside for the held-out pairs.
        """
        planned = self.end_of_search()
        for_a_verdict = self.last_start() - (MIN_UNITS + 1) * self.seconds_for_a_pair()
        return max(planned, min((planned + self.last_start()) / 2, for_a_verdict))

    def end_of_search(self) -> float:
        budget, pair_s = self.state.budget, self.seconds_for_a_pair()
        held_out_s = RESERVE_FACTOR * pair_s * max(MIN_PAIRS, len(self.state.split.held_out))
        held_out_s = max(min(held_out_s, HELD_OUT_SHARE * budget), (MIN_UNITS + 1) * pair_s)
        return min(self.last_start(), self.runner.end() - CONFIRMING_SHARE * budget) - held_out_s

    def end_of_races(self) -> float:
        # There is no winner to judge so far, so the races get the time for simplifying too.
        if self.leader == GIVEN:
            return self.end_of_simplifying()
        trials = 2 * len(self.leader) * min(len(self.instances), PAIRS_TO_STAY)
        simplifying_s = trials * self.seconds_for_a_trial(self.leader)
        return self.end_of_search() - min(simplifying_s, SIMPLIFYING_SHARE * self.state.budget)


def _error(gains: Sequence[float]) -> float:
    """The standard error of the mean of the gains."""
    return stdev(gains) / math.sqrt(len(gains))


def _is_a_gain(gains: Sequence[float], errors: float) -> bool:
    """Whether the mean of these log gains exceeds this many standard errors. The threshold is kept
    between MIN_GAIN and SURE_GAIN.
    """
    if len(gains) < 2:
        return False
    return fmean(gains) > min(max(errors * _error(gains), MIN_GAIN), SURE_GAIN)
