"""The deductions of the solver `tuples`, in the order and the words that a person would use.

The solver knows only naked tuples, and takes the smallest. But n cells with n digits, among n+1
open cells, leave one digit to the last cell: to a person that is a hidden single, and among n+2 a
hidden pair. The steps here use the solver's rules, easiest first, and so end where it ends.
"""

import time
from collections import ChainMap, Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from compare.text import listing, one_line
from compare.verify import rules
from solvers import Problem
from solvers.contract import Unsupported
from solvers.passes.decomposition import decomposed
from solvers.plain.deducing import Deducer, NakedTuple
from solvers.plain.network import (
    Broken,
    DistinctGroup,
    NoCandidate,
    PlainConstraint,
    Term,
    Variable,
)
from solvers.problems.expression import scope
from solvers.problems.grid_json import GRID_SYMBOLS

Candidates = Sequence[Sequence[int]]  # of each cell or variable

TUPLES = {1: "single", 2: "pair", 3: "triple", 4: "quad"}
SINGLES_IN_A_STEP = 9  # they fit on a line
LONGEST_LIST = 12  # of values in a sentence


class Step(NamedTuple):
    text: str
    cells: tuple[Variable, ...] = ()  # those that it reasons about
    before: Candidates = ()  # given for a tuple, which cannot be followed without them


class Deductions(NamedTuple):
    steps: list[Step]
    end: str  # solved, stuck, contradiction (which is the last step), or unfinished
    candidates: Candidates


def deductions(problem: Problem, max_size: int, seconds: float, hint: bool = False) -> Deductions:
    """The steps that can be found in the time given. For a hint, just the first digit or strike."""
    if clash := rules.clash(problem):
        return Deductions([Step(f"the givens clash: {clash}")], "contradiction", [])
    until = time.monotonic() + seconds
    try:
        explainer = Explainer(problem, max_size, in_a_step=1 if hint else SINGLES_IN_A_STEP)
    except Unsupported:  # it is too large to decompose
        return Deductions([], "stuck", list(problem.as_model().variables.values()))
    steps = explainer.steps
    try:
        explainer.start()
        while explainer.advance():
            if (hint and steps) or time.monotonic() > until:
                return Deductions(steps, "unfinished", explainer.candidates)
    except (NoCandidate, Broken) as contradiction:
        if hint and steps:
            return Deductions(steps, "unfinished", [])
        return Deductions([*steps, Step(explainer.why(contradiction))], "contradiction", [])
    return Deductions(steps, "solved" if all(explainer.filled) else "stuck", explainer.candidates)


def symbol(digit: int | None, size: int) -> str:
    """A digit of a grid: after 9 come letters, if there are enough of them."""
    if digit is None or not 1 <= digit <= size:
        return "." if digit is None else "?"
    return GRID_SYMBOLS[digit] if size < len(GRID_SYMBOLS) else str(digit)


class Explainer(Deducer):
    """Each step is written down before it is taken, since it may end in a contradiction."""

    def __init__(self, problem: Problem, max_size: int, in_a_step: int) -> None:
        shown = problem.as_model().shown
        self.model = model = decomposed(problem.as_model()).model  # as the solver gets it
        super().__init__(model, max_size)
        self.names, self.in_a_step = list(map(shown.name, model.variables)), in_a_step
        self.places = {name: place for place, name in enumerate(model.variables)}
        self.words = [shown.values.get(name, {}) for name in model.variables]
        self.steps: list[Step] = []
        units = model.variant.named_units if model.variant else {}
        self.units = {frozenset(cells): name for name, cells in units.items()}
        # People look in boxes before rows and columns.
        self.groups.sort(key=lambda group: not self.name(group.number).startswith(("box", "reg")))

    def advance(self) -> bool:
        """Take the easiest step there is. False if there is none."""
        if self.singles:
            self.naked_singles()
        elif self.due:
            self.last_unknown(self.due.popleft())
        elif hidden := next(self.hidden_singles(), None):
            self.hidden_single(*hidden)
        elif found := self.tuples():
            self.any_tuple(min(found, key=lambda t: min(len(t.values), len(self.rest(t)) or 99)))
        else:
            return False
        return True

    def naked_singles(self) -> None:
        cells: list[Variable] = []
        try:
            while self.singles and len(cells) < self.in_a_step:
                cells.append(self.singles.popleft())
                self.fill(cells[-1])
        finally:
            said = [(self.names[cell], self.say([self.values[cell]], [cell])) for cell in cells]
            if len(said) == 1:
                text = "naked single: {} can only be {}".format(*said[0])
            else:
                text = f"naked singles, in turn: {', '.join(map('='.join, said))}"
            self.steps.append(Step(text, tuple(cells)))

    def last_unknown(self, constraint: PlainConstraint) -> None:
        if not constraint.unknowns:
            self.apply(constraint)
            return
        (cell,) = constraint.unknowns
        kept = self.allowed(constraint)
        if len(kept) < len(self.candidates[cell]):
            only = f"can only be {self.say(kept, [cell])}"
            result = only if kept else "can be none of its candidates"
            text = f"{self.name(constraint.number)}{self.known_in(constraint.number)}"
            self.steps.append(Step(f"{text}, so {self.names[cell]} {result}", (cell,)))
            self.settle(cell, kept)

    def hidden_singles(self) -> Iterator[tuple[Term, int]]:
        for group in self.groups:
            terms = group.open_terms()
            if 1 < len(terms) <= self.max_size + 1 and all(term.is_variable for term in terms):
                left = [self.candidates[term.unknown] for term in terms]
                if max(map(len, left)) > len(terms):
                    continue
                places = Counter(value for values in left for value in values)
                if len(places) == len(terms):  # so each value must go somewhere
                    for term, values in zip(terms, left, strict=True):
                        yield from ((term, value) for value in values if places[value] == 1)

    def hidden_single(self, term: Term, value: int) -> None:
        cell, where = term.unknown, self.name(term.group.number)
        word = self.say([value], [cell])
        text = f"hidden single: in {where}, {word} can only go in {self.names[cell]}"
        self.steps.append(Step(text, (cell,)))
        self.settle(cell, [value])

    def settle(self, cell: Variable, kept: list[int]) -> None:
        """Narrow a cell, and fill it at once if that decides it: it needs no step of its own."""
        self.narrow(cell, kept)
        if self.singles:
            self.fill(self.singles.pop())

    def rest(self, found: NakedTuple) -> list[Term]:
        """The other cells of a tuple's group, if they are a hidden tuple."""
        options = self.options(found.group)
        is_full = len(set().union(*options.values())) == len(options)
        if is_full and len(found.terms) == len(found.values) and self.are_variables(found.group):
            return [term for term in options if term not in found.terms]
        return []

    def are_variables(self, group: DistinctGroup) -> bool:
        return all(term.is_variable for term in group.terms)

    def any_tuple(self, found: NakedTuple) -> None:
        group, where = found.group, self.name(found.group.number)
        options, rest = self.options(group), self.rest(found)
        say = partial(self.say, of=[term.unknown for term in options if term.is_variable])
        if len(found.terms) > len(found.values):
            cause = f"in {where}, {self.terms(found.terms)} can only be {say(found.values)}"
            raise TooFew(group.number, f"{cause}, which is too few for {len(found.terms)}")
        if 0 < len(rest) < len(found.terms):
            values = set().union(*options.values()) - found.values
            sort, terms = "hidden", rest
            premise = f"{say(values, last='and')} can only go in {self.terms(rest)}"
            result = "those can be nothing else"
        else:
            sort, terms = "naked", found.terms
            premise = f"{self.terms(terms)} can only be {say(found.values)}"
            result = "; ".join(
                f"{say([value])} goes from {self.terms(losers)}"
                for value in _ascending(found.values)
                if (losers := [t for t in options if t not in terms and value in options[t]])
            )
        title = f"{sort} {TUPLES.get(len(terms), f'tuple of {len(terms)}')}"
        cells = tuple(term.unknown for term in terms)
        before = self.candidates.copy() if self.model.variant else ()
        self.steps.append(Step(f"{title}: in {where}, {premise}, so {result}", cells, before))
        self.use(found)

    def why(self, contradiction: NoCandidate | Broken) -> str:
        if isinstance(contradiction, NoCandidate):
            return f"{self.names[contradiction.variable]} has no candidate left"
        if isinstance(contradiction, TooFew):
            return contradiction.words
        return f"{self.name(contradiction.number)} cannot hold{self.known_in(contradiction.number)}"

    def name(self, number: int) -> str:
        """Of a constraint: the unit or cage that it states, or else its own text."""
        text = self.model.statements[number]
        if self.model.variant and text.startswith("all_different"):
            cells = [self.places[name] for name in scope(self.model.trees[number])]
            return str(self.units.get(frozenset(cells), f"the cage at {self.names[cells[0]]}"))
        return one_line(text, 100)

    def known_in(self, number: int) -> str:
        cells = [self.places[name] for name in scope(self.model.trees[number])]
        filled = [cell for cell in cells if self.filled[cell]]
        known = [f"{self.names[c]}={self.say([self.values[c]], [c])}" for c in filled]
        return f" with {_short(known, 'and')}" if known else ""

    def terms(self, terms: Collection[Term]) -> str:
        names = [self.names[term.unknown] for term in terms]
        pairs = zip(terms, names, strict=True)
        return listing([name if t.is_variable else f"the term of {name}" for t, name in pairs])

    def say(self, values: Iterable[int | None], of: list[Variable], last: str = "or") -> str:
        """As a grid has them, or as the user wrote them for those variables."""
        if grid := self.model.variant:
            return _short([symbol(value, grid.size) for value in _ascending(values)], last)
        words = ChainMap(*[self.words[variable] for variable in of])
        return _short([words.get(value, str(value)) for value in _ascending(values)], last)


class TooFew(Broken):
    def __init__(self, number: int, words: str) -> None:
        self.number, self.words = number, words


def _ascending(values: Iterable[int | None]) -> list[int]:
    return sorted(value for value in values if value is not None)


def _short(words: list[str], last: str) -> str:
    if len(words) > LONGEST_LIST:
        return f"{', '.join(words[:3])}, ... {last} {words[-1]} ({len(words):,} in all)"
    return listing(words, last)
