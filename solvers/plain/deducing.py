"""Solves by elimination and by naked tuples in each `all_different`, and never guesses.

A tuple is n terms of a group whose possible values together number n. Those terms use up those
values, so the rest of the group loses them.
"""

from collections import deque
from typing import NamedTuple

from solvers.contract import Answer
from solvers.plain.network import Broken, DistinctGroup, NoCandidate, PlainNetwork, Term
from solvers.problems.model import Model

Options = dict[Term, set[int | None]]  # the values that each term can still take


class NakedTuple(NamedTuple):
    """Terms that have only these values between them. More terms than values is a contradiction."""

    group: DistinctGroup
    terms: list[Term]
    values: set[int | None]


class Deducer(PlainNetwork):
    """A network that can also find and use naked tuples of up to `max_size` terms."""

    def __init__(self, model: Model, max_size: int) -> None:
        super().__init__(model)
        self.max_size = max_size
        # This holds each group's smallest tuple, with the group's count of `changes` at the time
        # when the tuple was looked for.
        self.known: dict[DistinctGroup, tuple[int, NakedTuple | None]] = {}

    def tuples(self) -> list[NakedTuple]:
        """For each group that has one, the smallest tuple that removes some candidate."""
        if self.max_size < 2:
            return []
        for group in self.groups:
            if group not in self.known or self.known[group][0] != group.changes:
                self.known[group] = group.changes, smallest_tuple(group, self.options(group))
        found = [found for _, found in self.known.values() if found]
        return [each for each in found if len(each.values) <= self.max_size]

    def options(self, group: DistinctGroup) -> Options:
        return {term: set(self.outcomes(term)) for term in group.open_terms()}

    def use(self, found: NakedTuple) -> None:
        """Remove a tuple's values from the other terms of its group."""
        if len(found.terms) > len(found.values):
            raise Broken(found.group.number)
        for term in found.group.open_terms():
            if term not in found.terms:
                self.strike(term, found.values)


def solve(model: Model, max_size: int) -> Answer:
    deducer = Deducer(model, max_size)
    pairs = larger = 0
    failed = False
    try:
        deducer.start()
        deducer.eliminate()
        while found := deducer.tuples():
            smallest = min(found, key=lambda each: len(each.values))
            deducer.use(smallest)
            if len(smallest.values) <= 2:
                pairs += 1
            else:
                larger += 1
            deducer.eliminate()
    except (NoCandidate, Broken):
        failed = True
    counters = {"guesses": 0, "singles": deducer.deduced, "pairs": pairs, "tuples": larger}
    if failed:
        return Answer([], True, counters)
    if all(deducer.filled):
        # Every step was forced, so there is no other solution.
        return Answer([deducer.values], True, counters)
    partial = [left[0] if len(left) == 1 else None for left in deducer.candidates]
    return Answer([], False, counters, partial=partial)


def smallest_tuple(group: DistinctGroup, options: Options) -> NakedTuple | None:
    """The smallest tuple of a group that removes some candidate, if there is one.

    First each term is matched with a value of its own, which it then *owns*. A tuple that holds a
    term also holds the owners of that term's values, and theirs in turn. So the smallest tuple
    around each term is found by following owners.
    """
    owners: dict[int | None, Term] = {}
    for term in options:
        crowded = augment(term, options, owners)
        if crowded:
            values = set().union(*(options[term] for term in crowded))
            return NakedTuple(group, [term for term in options if term in crowded], values)
    best = None
    fewest = len(options)
    for seed in options:
        values = set(options[seed])
        waiting = list(options[seed])
        while waiting and len(values) < fewest and waiting[-1] in owners:
            fresh = options[owners[waiting.pop()]] - values
            values |= fresh
            waiting += fresh
        if not waiting and len(values) < fewest:
            inside = {owners[value] for value in values}
            if any(term not in inside and options[term] & values for term in options):
                best = NakedTuple(group, [term for term in options if term in inside], values)
                fewest = len(values)
    return best


def augment(newcomer: Term, options: Options, owners: dict[int | None, Term]) -> set[Term]:
    """Extend the matching to one more term, by moving other terms to other values as needed.

    If that cannot be done, it returns some terms that have too few values between them.
    """
    # For each term that may have to move, this has the value that it would give up, and the term
    # that would get that value.
    handover: dict[Term, tuple[int | None, Term] | None] = {newcomer: None}
    waiting = deque([newcomer])
    while waiting:
        term = waiting.popleft()
        for value in options[term]:
            if value not in owners:
                move: tuple[int | None, Term] | None = value, term
                while move:
                    new_value, mover = move
                    owners[new_value] = mover
                    move = handover[mover]
                return set()
            if owners[value] not in handover:
                handover[owners[value]] = value, term
                waiting.append(owners[value])
    return set(handover)
