"""Findings on time: a change of speed, where it arose, and why it may be in doubt."""

from compare.regression import ratios
from compare.regression.findings.base import USE_GATE, Finding
from compare.regression.ratios import Speed
from compare.regression.verdicts import FindingKind
from compare.runs.manifest import Growth
from compare.text import duration, listing, plural


class NothingTimed(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL

    def reason(self) -> str:
        return "no puzzle was timed on both sides"


class RunsToTheLimit(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.NOISE

    def reason(self) -> str:
        return "it runs to the time limit, so only its solutions were compared"


class RemembersPuzzles(Finding, frozen=True, kw_only=True):
    """A version seems to cache its answers. The finding's kind is "cannot tell", or "noise" if the
    new version is slower all the same.
    """

    versions: tuple[str, ...]  # "old", "new" or both
    puts_speed_in_doubt = True

    def reason(self) -> str:
        return (
            f"the {listing(list(self.versions))} version was far slower at its first sight of a "
            "puzzle than later, as with a cache on disk, so only those first solves were compared"
        )


class SpeedFinding(Finding, frozen=True, kw_only=True):
    """The base of the findings that are about the measured ratios."""

    speed: Speed


class SpeedChange(SpeedFinding, frozen=True, kw_only=True):
    """The speed has changed by more than the threshold. The finding's kind is "slower" or
    "improved".
    """

    in_long_rounds: bool
    # This is the uncorrected ratio, or None if no correction for the machine's speed was made.
    raw_ratio: float | None

    def reason(self) -> str:
        if self.in_long_rounds:
            return f"in a process that has been running for a while, {self.speed}"
        if self.raw_ratio is None:
            return str(self.speed)
        return f"{self.speed}, corrected for the machine's speed (raw ratio {self.raw_ratio:.2f})"


class WideInterval(SpeedFinding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL
    needs_rounds = True

    def reason(self) -> str:
        return (
            f"after {plural(self.speed.rounds, 'round')}, an interval still reaches past the "
            "threshold. More --budget helps, unless the change is close to the threshold"
        )


class TooFewOrders(SpeedFinding, frozen=True, kw_only=True):
    """Two models were timed under too few orders and seeds to tell a change from luck."""

    kind: FindingKind = FindingKind.CANNOT_TELL
    trials: int
    needs_rounds = True

    def reason(self) -> str:
        return (
            f"there was time for only {plural(self.trials, 'solve')} of each model, and it takes "
            f"{ratios.MIN_ORDERS} to rule out luck. Give more --budget"
        )


class MayBeLuck(SpeedFinding, frozen=True, kw_only=True):
    """Two models differ in speed, but each was timed in only one order, on too few problems."""

    kind: FindingKind = FindingKind.CANNOT_TELL
    problems: int

    def reason(self) -> str:
        advice = "more problems"
        if self.problems < ratios.MIN_ORDERS:
            advice = f"{ratios.MIN_ORDERS} problems or more"
        return (
            f"on {plural(self.problems, 'problem')}, the change of speed may be luck, since such a "
            f"model cannot be shuffled. Give {advice}"
        )


class RareSlowSolves(SpeedFinding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL
    needs_long_rounds = True
    puts_speed_in_doubt = True

    def reason(self) -> str:
        return (
            f"in a process that has been running for a while, {self.speed}; more --budget may show "
            "whether its slow solves are chance"
        )


class WithinTheNoise(SpeedFinding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL

    def reason(self) -> str:
        problem = f"{self.speed}, which may be the noise of a coarse comparison"
        return _with_advice(problem, self.speed.rounds)


class RawRatioDisagrees(SpeedFinding, frozen=True, kw_only=True):
    """Only the correction for the machine's speed makes the change pass the threshold."""

    kind: FindingKind = FindingKind.CANNOT_TELL
    raw_ratio: float

    def reason(self) -> str:
        problem = (
            f"corrected for the machine's speed, {self.speed}, but the raw ratio of wall times is "
            f"{self.raw_ratio:.2f}"
        )
        return _with_advice(problem, self.speed.rounds)


class RawRatioTooLarge(Finding, frozen=True, kw_only=True):
    """The wall times have grown by more than a slower machine can plausibly explain, although the
    corrected times show no clear slowdown.
    """

    kind: FindingKind = FindingKind.CANNOT_TELL
    raw_ratio: float
    rounds: int

    def reason(self) -> str:
        problem = (
            f"wall times are {self.raw_ratio:.2f} times as long, and no more than "
            f"{ratios.MACHINE_SWING:g} is put down to the machine"
        )
        return _with_advice(problem, self.rounds)


class ThresholdTooFine(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL
    rounds: int

    def reason(self) -> str:
        least = ratios.BETWEEN_RUNS - 1
        problem = f"a coarse comparison cannot honour a threshold under {least:.0%}"
        return _with_advice(problem, self.rounds)


def _with_advice(problem: str, rounds: int) -> str:
    """Add advice to the text `problem` on how to get a more precise comparison."""
    if not rounds:
        return f"{problem}; {USE_GATE}"
    done = f"only {rounds} of the {ratios.MIN_ROUNDS} rounds needed were done"
    return f"{done}, and {problem}; give a gate more --budget or a smaller --sample"


class SlowerOnPuzzle(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.SLOWER_ON
    old_s: float
    new_s: float
    share: float

    def reason(self) -> str:
        times = f"from {duration(self.old_s)} to {duration(self.new_s)}"
        return f"{times}, {self.share:.0%} of the added time"


class SlowerInFunction(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.SLOWER_IN
    growth: Growth

    def reason(self) -> str:
        growth = self.growth
        before = duration(growth.old_s) if growth.old_s else "nothing"
        return (
            f"{growth.function} ({growth.file}:{growth.line}) went from {before} to "
            f"{duration(growth.new_s)} under the profiler, {growth.share:.0%} of the added time"
        )
