"""The verdict of a tuning. The gain is taken from the held-out pairs, and from nothing else."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean, stdev
from typing import NamedTuple

from scipy.special import stdtrit

from compare.analysis.intervals import MIN_UNITS, Estimate
from compare.analysis.pairs import SMALLEST_CLEAR
from compare.runs.tuning import Aim, HeldOut, Split, Stage, TuningState
from compare.tuning.holdout import CONFIRMING_SEED, SeededCase
from compare.tuning.ledger import GIVEN, Configuration, Ledger, TrialResult, configuration_of
from compare.verify.status import FOUND, Status

# A problem got worse if the winner's cost is more than this many times the given spec's.
WORSE = 1.1


class Advice(StrEnum):
    """How a tuning has ended. The first that applies is taken. Only the last advises a change."""

    GIVEN_IS_WRONG = "the given spec is wrong"
    UNFINISHED = "unfinished"  # It was stopped before it had chosen a winner.
    NOTHING_TESTED = "nothing tested"  # No configuration but the given one was tried.
    NO_WINNER = "no winner"  # Nothing beat the given spec in the search.
    WINNER_REJECTED = "winner rejected"  # The winner was wrong, or crashed, after it was chosen.
    TOO_FEW_PAIRS = "too few pairs"
    LOSES_ANSWERS = "loses answers"  # The winner fails more often than the given spec.
    NOT_CLEAR = "not clear"
    ONLY_WHEN_SHUFFLED = "only when shuffled"  # There is no clear gain on the unshuffled problems.
    CHANGE = "change"


class HeldOutPair(NamedTuple):
    """The given spec and the winner on one held-out instance, with their costs."""

    given: TrialResult
    winner: TrialResult
    given_cost: float
    winner_cost: float

    @property
    def instance(self) -> SeededCase:
        return self.given.instance

    @property
    def log_gain(self) -> float:
        return math.log(self.given_cost / self.winner_cost)


class OpenClaims(NamedTuple):
    """The cases on which a configuration has made a claim that no reference has confirmed."""

    unmatched: list[int]  # cases on which the given spec has no proof
    matched: list[int]  # cases on which the given spec has a proof too
    minor: list[int]  # cases on which the claim is only a bound or a deduction


@dataclass
class Conclusion:
    advice: Advice
    winner: Configuration  # the winner of the search, whether or not it is advised
    pairs: list[HeldOutPair]
    gain: Estimate  # the given spec's cost over the winner's; NaN without pairs
    by_problem: list[list[HeldOutPair]]  # the pairs of each problem, the least gain first

    @property
    def advised(self) -> Configuration:
        return self.winner if self.advice is Advice.CHANGE else GIVEN

    @property
    def is_a_test(self) -> bool:
        return self.advice is not Advice.NOTHING_TESTED

    @property
    def worse(self) -> list[list[HeldOutPair]]:
        return [pairs for pairs in self.by_problem if gain_of(pairs) < 1 / WORSE]


def conclude(state: TuningState, ledger: Ledger) -> Conclusion:
    winner = configuration_of(state.winner)
    pairs = _held_out_pairs(ledger, winner, state.aim or Aim.TIME)
    units = defaultdict(list)
    problems = defaultdict(list)
    for pair in pairs:
        units[_unit(state.split, pair.instance)].append(pair.log_gain)
        problems[state.split.problem_of_case[pair.instance.case]].append(pair)
    gain = _gain_with_interval([fmean(log_gains) for log_gains in units.values()])
    advice = _advice(state, ledger, pairs, gain)
    return Conclusion(advice, winner, pairs, gain, sorted(problems.values(), key=gain_of))


def gain_of(pairs: Sequence[HeldOutPair]) -> float:
    return math.exp(fmean(pair.log_gain for pair in pairs))


def succeeds(result: TrialResult, aim: Aim | None) -> bool:
    """Whether a solve gave what the tuning aims for. If the aim is the primal integral, any
    solution counts.
    """
    return result.answered or (aim is Aim.INTEGRAL and result.status in FOUND)


def _held_out_pairs(ledger: Ledger, winner: Configuration, aim: Aim) -> list[HeldOutPair]:
    pairs = []
    for instance, given in ledger.results[GIVEN].items():
        if winner != GIVEN and instance.is_held_out and ledger.has(winner, instance):
            costs = ledger.cost(GIVEN, instance, aim), ledger.cost(winner, instance, aim)
            pairs.append(HeldOutPair(given, ledger.results[winner][instance], *costs))
    return pairs


def _unit(split: Split, instance: SeededCase) -> Hashable:
    """The sampling unit of an instance. Pairs in the same unit are not independent, so they count
    as one observation.
    """
    if split.kind is HeldOut.PROBLEMS:
        return split.problem_of_case[instance.case]
    if split.kind is HeldOut.ORDERS:
        return instance.case
    return instance


def _gain_with_interval(log_gains: Sequence[float]) -> Estimate:
    """The geometric mean of the gains, with Student's 95% interval. A tuning often has few sampling
    units, and then a bootstrap's interval would be too narrow.
    """
    if not log_gains:
        return Estimate(math.nan)
    mean, count = fmean(log_gains), len(log_gains)
    if count < MIN_UNITS:
        return Estimate(math.exp(mean))
    margin = float(stdtrit(count - 1, 0.975)) * stdev(log_gains) / math.sqrt(count)
    return Estimate(math.exp(mean), math.exp(mean - margin), math.exp(mean + margin))


def _advice(
    state: TuningState, ledger: Ledger, pairs: Sequence[HeldOutPair], gain: Estimate
) -> Advice:
    winner = configuration_of(state.winner)
    if ledger.given_is_wrong:
        return Advice.GIVEN_IS_WRONG
    if state.stage is Stage.SEARCH:
        return Advice.UNFINISHED
    was_any_success = any(
        result.status not in (Status.TIMEOUT, Status.ERROR, Status.UNSUPPORTED, Status.MEMORY)
        for results in ledger.by_case.values()
        for result in results
    )
    if len(ledger.results) == 1 or not was_any_success:
        return Advice.NOTHING_TESTED
    if winner == GIVEN:
        return Advice.NO_WINNER
    if not ledger.is_eligible(winner):
        return Advice.WINNER_REJECTED
    if math.isnan(gain.low):
        return Advice.TOO_FEW_PAIRS
    given_successes = sum(succeeds(pair.given, state.aim) for pair in pairs)
    if sum(succeeds(pair.winner, state.aim) for pair in pairs) < given_successes:
        return Advice.LOSES_ANSWERS
    if gain.low <= 1 or gain.value < SMALLEST_CLEAR:
        return Advice.NOT_CLEAR
    if state.split.kind is HeldOut.ORDERS:
        in_own_order = [pair for pair in pairs if pair.instance.case in state.split.search]
        if not in_own_order or gain_of(in_own_order) < SMALLEST_CLEAR:
            return Advice.ONLY_WHEN_SHUFFLED
    return Advice.CHANGE


def open_claims(ledger: Ledger, claimant: Configuration) -> OpenClaims:
    results = ledger.results.get(claimant, {}).values()
    # A confirmed answer settles its case for every configuration, since a claim that contradicts it
    # is refuted.
    confirmed = {
        result.instance.case
        for own in ledger.results.values()
        for result in own.values()
        if result.instance.seed == CONFIRMING_SEED and result.answered and not result.is_unconfirmed
    }
    doubted = [
        each for each in results if each.is_unconfirmed and each.instance.case not in confirmed
    ]
    proved = dict.fromkeys(result.instance.case for result in doubted if result.answered)
    others = dict.fromkeys(result.instance.case for result in doubted if not result.answered)
    proved_by_given = {
        each.instance.case for each in ledger.results[GIVEN].values() if each.answered
    }
    return OpenClaims(
        unmatched=[case for case in proved if case not in proved_by_given],
        matched=[case for case in proved if case in proved_by_given],
        minor=[case for case in others if case not in proved],
    )
