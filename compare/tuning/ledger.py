"""The results of all trials of a tuning: what each cost, and which configurations are rejected.

Every claim is checked against the verified solutions of all trials of its problem, whether those
came earlier or later.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from compare.analysis.intervals import MIN_UNITS
from compare.analysis.quality import gap
from compare.analysis.solves import TICK_S
from compare.runs.tuning import Aim
from compare.tuning.holdout import SeededCase
from compare.verify.claims import BoundClaim
from compare.verify.status import ANSWERED, Status
from solvers.problems.objective import Value

OptionChange = tuple[str, str]  # an option and its value
Configuration = tuple[OptionChange, ...]  # the changes to the given spec, sorted
GIVEN: Configuration = ()

# A trial that was cut off would have taken longer. It counts as this many times its time so far.
CUT_OFF_PENALTY = 2


def configuration_of(changes: Mapping[str, str]) -> Configuration:
    return tuple(sorted(changes.items()))


class Trial(NamedTuple):
    """A solve that the tuner asks for."""

    configuration: Configuration
    instance: SeededCase
    # The timeout is less than the run's time limit if a longer solve would lose its race anyway. A
    # solve that is stopped early for that reason is *cut off*.
    timeout: float


class TrialResult(NamedTuple):
    """A trial, as it was judged.

    Values are those of the objective, negated if it is to be maximised. Without an objective, the
    value is minus the number of solutions, so that "there are only these" is a bound too.
    """

    configuration: Configuration
    instance: SeededCase
    status: Status
    wall_s: float
    is_cut_off: bool = False
    value: Value = math.inf  # the best value of its verified solutions, or of a witness
    claim: BoundClaim | None = None
    is_unconfirmed: bool = False
    has_objective: bool = False
    curve: Sequence[tuple[float, Value]] = ()  # the time and the value of each better solution
    detail: str = ""

    @property
    def answered(self) -> bool:
        return self.status in ANSWERED


class Rejection(NamedTuple):
    """Why a configuration can never be advised."""

    result: TrialResult
    # This is the trial that refutes the result's claim. It is None if the judge itself found the
    # fault, or if the result is a crash.
    refuted_by: TrialResult | None = None

    @property
    def is_wrong(self) -> bool:
        """Whether the rejection is for a wrong answer, and not for a crash."""
        return self.refuted_by is not None or self.result.status == Status.WRONG


class Ledger:
    def __init__(self, limit: float) -> None:
        self.limit = limit  # the run's time limit
        self.results: dict[Configuration, dict[SeededCase, TrialResult]] = {GIVEN: {}}
        self.by_case: dict[int, list[TrialResult]] = defaultdict(list)
        self.best: dict[int, TrialResult] = {}  # for each case, the result with the least value
        # The first wrong answer of each configuration that has one, or else its first crash.
        self.rejections: dict[Configuration, Rejection] = {}
        self.suspects: set[OptionChange] = set()

    def add(self, result: TrialResult) -> None:
        case = result.instance.case
        self.results.setdefault(result.configuration, {})[result.instance] = result
        self.by_case[case].append(result)
        if case not in self.best or result.value < self.best[case].value:
            # A better value may refute any earlier claim about this case.
            self.best[case] = result
            affected = self.by_case[case]
        elif result.configuration == GIVEN:
            # Whether another configuration's crash counts depends on the given spec's result on the
            # same instance, so those results are checked again.
            affected = [each for each in self.by_case[case] if each.instance == result.instance]
        else:
            affected = [result]
        for each in affected:
            self.check(each)

    def check(self, result: TrialResult) -> None:
        earlier = self.rejections.get(result.configuration)
        if earlier and earlier.is_wrong:
            return
        rejection = self.rejection_of(result)
        if rejection and rejection.is_wrong:
            self.rejections[result.configuration] = rejection
            self.suspects = self.find_suspects()
        elif rejection and not earlier:
            self.rejections[result.configuration] = rejection

    def rejection_of(self, result: TrialResult) -> Rejection | None:
        """The reason to reject a trial's configuration, given all the results so far, or None."""
        if result.status == Status.WRONG:
            return Rejection(result)
        best = self.best[result.instance.case]
        if result.claim and best.value < math.inf and result.claim.is_refuted_by(best.value):
            return Rejection(result, best)
        # A crash is held against a configuration only where the given spec had none.
        given = self.results[GIVEN].get(result.instance)
        if result.status == Status.ERROR and given and given.status != Status.ERROR:
            return Rejection(result)
        return None

    def find_suspects(self) -> set[OptionChange]:
        """The changes that may be to blame for a wrong answer.

        All the changes of a wrong configuration are suspects, unless a configuration with only some
        of them is wrong too.
        """
        wrong = [set(each) for each, rejection in self.rejections.items() if rejection.is_wrong]
        smallest = [changes for changes in wrong if not any(other < changes for other in wrong)]
        return set().union(*smallest)

    @property
    def given_is_wrong(self) -> bool:
        return GIVEN in self.rejections

    def is_eligible(self, configuration: Configuration) -> bool:
        """Whether a configuration may still win. It must have no suspect change, and must not
        include all the changes of a rejected configuration.
        """
        changes = set(configuration)
        if changes & self.suspects:
            return False
        return not any(changes.issuperset(rejected) for rejected in self.rejections)

    def has(self, configuration: Configuration, instance: SeededCase) -> bool:
        return instance in self.results.get(configuration, ())

    def search_instances(self, configuration: Configuration) -> list[SeededCase]:
        return [each for each in self.results.get(configuration, ()) if each.is_for_search]

    def cost(self, configuration: Configuration, instance: SeededCase, aim: Aim) -> float:
        """What a trial counts as, in seconds. Less is better."""
        result = self.results[configuration][instance]
        if aim is Aim.INTEGRAL and result.curve and result.status != Status.ERROR:
            seconds = self.primal_integral(result)
        elif result.answered:
            seconds = result.wall_s
        elif result.is_cut_off:
            seconds = min(CUT_OFF_PENALTY * result.wall_s, self.limit)
        else:
            seconds = self.limit  # A configuration gains nothing by failing quickly.
        return max(seconds, TICK_S)

    def primal_integral(self, result: TrialResult) -> float:
        """The area under the gap to the best value that is known, up to the time limit."""
        best = self.best[result.instance.case].value
        area, since_s, present_gap = 0.0, 0.0, 1.0
        for time_s, value in result.curve:
            area += present_gap * (time_s - since_s)
            since_s, present_gap = time_s, gap(value, best)
        return area + present_gap * (self.limit - since_s)

    def log_gains(
        self,
        one: Configuration,
        other: Configuration,
        aim: Aim,
        instances: Sequence[SeededCase] = (),
    ) -> Sequence[float]:
        """The logarithms of the cost of `other` divided by that of `one`. They are taken on these
        instances, or else on all the search instances that both have had.

        The seeds of one case are not independent, so they are averaged if there are enough cases.
        """
        by_case = defaultdict(list)
        for instance in instances or self.search_instances(one):
            if self.has(other, instance):
                gain = self.cost(other, instance, aim) / self.cost(one, instance, aim)
                by_case[instance.case].append(math.log(gain))
        if len(by_case) < MIN_UNITS:
            return list(chain(*by_case.values()))
        return list(map(fmean, by_case.values()))

    def estimated_gain(self, one: Configuration, leader: Configuration, aim: Aim) -> float:
        """A configuration's gain over the given spec in the search, which may be due to luck.

        The configuration may have had only a few instances. So we multiply its gain over the
        leader, which it resembles, by the gain of the leader, which has had nearly all instances.
        """
        over_leader = self.log_gains(one, leader, aim)
        if not over_leader:
            return math.exp(fmean(self.log_gains(one, GIVEN, aim) or [0]))
        return math.exp(fmean(over_leader) + fmean(self.log_gains(leader, GIVEN, aim) or [0]))

    def leader(self, leaders: Sequence[Mapping[str, str]]) -> Configuration:
        """The latest of the search's leaders that is still eligible, or else the given spec."""
        for changes in reversed(leaders):
            if self.is_eligible(configuration_of(changes)):
                return configuration_of(changes)
        return GIVEN
