"""Chooses the next configuration to race against the leader.

Most proposals are one *move* from the leader: one of the adapter's first guesses, or one option set
to another value. That finds the few options that matter within a short budget. The others come from
Optuna's tree-structured Parzen estimator, which learns from all races, and finds what works only in
combination.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from compare.tuning.ledger import GIVEN, Configuration, Ledger, configuration_of

# Options with their new values. None puts an option back to what the given spec has.
Move = tuple[tuple[str, str | None], ...]

# A race can be lost by bad luck, so a configuration may run up to this many races. Configurations
# that have run fewer go first.
MAX_RACES = 3
OPTUNA_EVERY = 3  # After the first guesses, one in this many proposals is Optuna's.
# Optuna draws a value for every option. Of the values that differ from the leader's, at most this
# many are taken, since most changes do harm, and each must later be shown to help.
MAX_NEW_CHANGES = 3
MAX_DRAWS = 10  # If this many draws in a row give nothing to race, the space is used up.
# An option with more numeric values than this is a *scale*. The moves try this many of its values,
# spread from end to end, and those near the leader's value.
SCALE_POINTS = 5


class Proposer:
    def __init__(
        self,
        space: Mapping[str, Sequence[str]],
        first_guesses: Sequence[Mapping[str, str]],
        ledger: Ledger,
        rng: Random,
    ) -> None:
        self.space = space
        self.ledger = ledger
        self.rng = rng
        self.scales = {key: sorted(space[key], key=float) for key in space if _is_scale(space[key])}
        self.first_guesses = [self.move_of(guess) for guess in first_guesses]
        self.races: Counter[Configuration] = Counter(list(ledger.results))
        self.uses: Counter[Move] = Counter()
        self.proposals = 0
        self.racing: set[Configuration] = set()  # the challengers whose races are under way
        # This is the leader for which no challenger is left. It is remembered because an idle lane
        # asks for a challenger again and again.
        self.used_up_for: Configuration | None = None
        self.distributions = {key: self.distribution(key) for key in space}
        self.study = _new_study(rng.getrandbits(32))

    def move_of(self, guess: Mapping[str, str]) -> Move:
        """Turn a first guess into a move. The space lacks the values that the given spec has, so a
        value outside the space puts its option back to the given one.
        """
        move = []
        for key, value in guess.items():
            move.append((key, value if value in self.space.get(key, ()) else None))
        return tuple(move)

    def distribution(self, key: str) -> BaseDistribution:
        if key in self.scales:
            return IntDistribution(0, len(self.scales[key]) - 1)
        return CategoricalDistribution([None, *self.space[key]])

    def propose(self, leader: Configuration) -> Configuration | None:
        """The next challenger, or None if nothing is left to try against this leader for now."""
        if leader == self.used_up_for:
            return None
        number = self.proposals + 1
        challenger = None
        if number > len(self.first_guesses) and number % OPTUNA_EVERY == 0:
            challenger = self.drawn(leader, draws=1)
        if challenger is None:
            challenger = self.neighbour(leader)
        if challenger is None:
            challenger = self.drawn(leader, MAX_DRAWS)
        if challenger is None:
            self.used_up_for = leader
            return None
        self.proposals = number
        self.races[challenger] += 1
        self.racing.add(challenger)
        return challenger

    def end_race(self, challenger: Configuration) -> None:
        self.racing.remove(challenger)
        self.used_up_for = None

    def may_race(self, challenger: Configuration, leader: Configuration) -> bool:
        if challenger == leader or challenger in self.racing or self.races[challenger] >= MAX_RACES:
            return False
        return self.ledger.is_eligible(challenger)

    def neighbour(self, leader: Configuration) -> Configuration | None:
        """The configuration one move from the leader that has run the fewest races. Ties go to the
        least used move, so that a new leader continues the list of moves where the last one
        stopped.
        """
        neighbours = {move: _moved(leader, move) for move in self.moves(leader)}
        moves = [move for move in neighbours if self.may_race(neighbours[move], leader)]
        if not moves:
            return None
        move = min(moves, key=lambda move: (self.races[neighbours[move]], self.uses[move]))
        self.uses[move] += 1
        return neighbours[move]

    def moves(self, leader: Configuration) -> Iterator[Move]:
        yield from self.first_guesses
        present = dict(leader)
        for key, values in self.space.items():
            if key in self.scales:
                values = _steps(self.scales[key], present.get(key))
            yield from (((key, value),) for value in values)
        yield from (((key, None),) for key in present)

    def drawn(self, leader: Configuration, draws: int) -> Configuration | None:
        present = dict(leader)
        for _ in range(draws):
            trial = self.study.ask(self.distributions)
            # The drawn trial is discarded. `learn` later tells Optuna of the configuration that was
            # really raced.
            self.study.tell(trial, state=optuna.trial.TrialState.FAIL)
            changes = []
            for key, drawn in trial.params.items():
                value = self.scales[key][drawn] if key in self.scales else drawn
                if value != present.get(key):
                    changes.append((key, value))
            move = self.rng.sample(changes, min(len(changes), MAX_NEW_CHANGES))
            challenger = _moved(leader, tuple(move))
            if challenger != GIVEN and self.may_race(challenger, leader):
                return challenger
        return None

    def learn(self, configuration: Configuration, gain: float) -> None:
        """Tell Optuna how a configuration has done."""
        changes = dict(configuration)
        parameters: dict[str, Any] = {}
        for key in self.space:
            if key not in self.scales:
                parameters[key] = changes.get(key)
            # An unchanged scale is left out, since the given spec's place on it is not known.
            elif key in changes:
                parameters[key] = self.scales[key].index(changes[key])
        distributions = {key: self.distributions[key] for key in parameters}
        self.study.add_trial(
            optuna.trial.create_trial(
                params=parameters, distributions=distributions, value=math.log(gain)
            )
        )


def _new_study(seed: int) -> optuna.Study:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)  # Otherwise Optuna logs each new study.
    try:
        sampler = optuna.samplers.TPESampler(seed=seed, multivariate=False)
        return optuna.create_study(direction="maximize", sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _moved(configuration: Configuration, move: Move) -> Configuration:
    changes = dict(configuration) | dict(move)
    return configuration_of({key: value for key, value in changes.items() if value is not None})


def _is_scale(values: Sequence[str]) -> bool:
    try:
        return len([float(value) for value in values]) > SCALE_POINTS
    except ValueError:
        return False


def _steps(scale: Sequence[str], present: str | None) -> list[str]:
    """Some values from end to end of a scale, and those near the present one."""
    last = len(scale) - 1
    places = [round(last * point / (SCALE_POINTS - 1)) for point in range(SCALE_POINTS)]
    if present is not None:
        here, stride = scale.index(present), max(1, last // 8)
        places += [here - stride, here + stride, here - 1, here + 1]
    return [scale[place] for place in places if 0 <= place <= last]
