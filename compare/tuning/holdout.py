"""Divides problems and seeds between the search and the verdict, before anything is solved."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from compare.puzzles.symmetry import equivalent
from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.cp_sat.reordering import reordered
from compare.readers.entry import Entry
from compare.runs.tuning import HeldOut, Split

# Problems are held out only if there are at least this many. Half of them are held out, and fewer
# than five would give no confidence interval.
MIN_PROBLEMS = 10
# The search and the verdict each get at most this many cases. No budget is enough for more, and
# run.json has to list them all.
MAX_CASES = 500
# With too few problems, the search and the verdict each get this many shuffled copies of every
# problem.
ORDERS = 6
# The search uses the odd seeds below this number, and the verdict uses the even ones. This seed
# itself is for the solves whose claims a reference checks.
CONFIRMING_SEED = 10_001


class SeededCase(NamedTuple):
    """An instance: a row of puzzles.csv, and the seed that the solver gets for it."""

    case: int
    seed: int

    @property
    def is_for_search(self) -> bool:
        return self.seed % 2 == 1 and self.seed != CONFIRMING_SEED

    @property
    def is_held_out(self) -> bool:
        return self.seed % 2 == 0


def search_instances(cases: Sequence[int]) -> Iterator[SeededCase]:
    """All these cases with one seed of the search, then all with the next, and so on."""
    for seed in range(1, CONFIRMING_SEED, 2):
        yield from (SeededCase(case, seed) for case in cases)


def held_out_instances(split: Split) -> Iterator[SeededCase]:
    for seed in range(2, CONFIRMING_SEED, 2):
        yield from (SeededCase(case, seed) for case in split.held_out)


def hold_out(entries: Sequence[Entry], seed: int) -> tuple[list[Entry], Split]:
    """The cases of the run folder, and how they are divided."""
    rng = Random(f"{seed} hold out")
    problems = same_problems(entries)
    rng.shuffle(problems)
    if len(problems) < MIN_PROBLEMS:
        return _hold_out_orders(problems, rng)
    # Problems of one set and level go to the two sides by turns, so that the sides are alike.
    problems.sort(key=lambda copies: (copies[0].set, copies[0].level))
    sides = []
    for side in (problems[0::2], problems[1::2]):
        rng.shuffle(side)
        sides.append(_by_turns(side)[:MAX_CASES])
    return _numbered(HeldOut.PROBLEMS, problems, *sides)


def same_problems(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Put the entries of each problem together: its shuffles, its copies and its formulations."""
    # This is a union-find structure, which joins entries that share a place, a content or an id.
    parent_of: dict[Hashable, Hashable] = {}

    def root(name: Hashable) -> Hashable:
        while parent_of.setdefault(name, name) != name:
            name = parent_of[name]
        return name

    for entry in entries:
        names: list[Hashable] = [("content", entry.puzzle.content)]
        if entry.formulation:
            names.append(("id", entry.id))
        for name in names:
            parent_of[root((entry.set, entry.index))] = root(name)
    problems = defaultdict(list)
    for entry in entries:
        problems[root((entry.set, entry.index))].append(entry)
    return list(problems.values())


def _hold_out_orders(problems: list[list[Entry]], rng: Random) -> tuple[list[Entry], Split]:
    """Divide the cases when there are too few problems to hold any out. The search and the verdict
    both get the problems as they are and, if possible, shuffled copies of their own.
    """
    own = [copies[0] for copies in problems]
    if not all(map(_can_be_shuffled, own)):
        own = _by_turns(problems)[:MAX_CASES]
        return _numbered(HeldOut.SEEDS, problems, own, own)
    problems = [[entry, *(_copy(entry, n, rng) for n in range(1, 2 * ORDERS + 1))] for entry in own]
    search = own + _by_turns([copies[1::2] for copies in problems])
    held_out = own + _by_turns([copies[2::2] for copies in problems])
    return _numbered(HeldOut.ORDERS, problems, search, held_out)


def _can_be_shuffled(entry: Entry) -> bool:
    if isinstance(entry.puzzle, CpSatOriginal):
        return not entry.puzzle.is_large
    return entry.puzzle.is_grid


def _copy(entry: Entry, number: int, rng: Random) -> Entry:
    shuffle = entry.shuffle + number
    if isinstance(entry.puzzle, CpSatOriginal):
        return replace(entry, puzzle=reordered(entry.puzzle, rng), solution=None, shuffle=shuffle)
    puzzle, solution = equivalent(entry.puzzle, entry.solution, rng)
    return replace(entry, puzzle=puzzle, solution=solution, shuffle=shuffle)


def _by_turns(problems: Sequence[Sequence[Entry]]) -> list[Entry]:
    """The first entry of each problem, then the second of each, and so on."""
    return [entry for entry in chain(*zip_longest(*problems)) if entry is not None]


def _numbered(
    kind: HeldOut, problems: list[list[Entry]], search: list[Entry], held_out: list[Entry]
) -> tuple[list[Entry], Split]:
    """Keep the entries that either side uses, and give each its row of puzzles.csv."""
    used = {id(entry) for entry in search + held_out}
    problem_of = {id(entry): number for number, copies in enumerate(problems) for entry in copies}
    entries = [entry for entry in chain(*problems) if id(entry) in used]
    entries.sort(key=lambda entry: (entry.set, entry.index, entry.shuffle))
    case_of = {id(entry): case for case, entry in enumerate(entries)}
    return entries, Split(
        kind,
        search=[case_of[id(entry)] for entry in search],
        held_out=[case_of[id(entry)] for entry in held_out],
        problem_of_case=[problem_of[id(entry)] for entry in entries],
    )
