"""The deductions of the solver `tuples`, in the order and the words that a person would use.

The solver knows only naked tuples, and takes the smallest. But a person sees a large naked tuple
differently. If n of a unit's n+1 open cells share n digits, the last cell is a hidden single. Among
n+2 open cells, the last two are a hidden pair.

The steps here use the solver's rules, easiest first, so they end with the same candidates as the
solver does.
"""

import time
from collections import ChainMap, Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import StrEnum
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
from solvers.problems.expression import Node, scope
from solvers.problems.grid_json import GRID_SYMBOLS

Candidates = Sequence[Sequence[int]]  # the possible values of each cell or variable

TUPLES = {1: "single", 2: "pair", 3: "triple", 4: "quad"}
SINGLES_IN_A_STEP = 9  # This many naked singles fit on one line.
LONGEST_LIST = 12  # the most values that a sentence lists


class Ending(StrEnum):
    """Why the deductions stopped."""

    SOLVED = "solved"
    STUCK = "stuck"  # no step is left
    CONTRADICTION = "contradiction"  # the last step describes the contradiction
    UNFINISHED = "unfinished"  # the time ran out, or only a hint was wanted


class Step(NamedTuple):
    """One deduction, in words."""

    text: str
    cells: tuple[Variable, ...] = ()  # the cells that the step reasons about
    # For a step that uses a tuple, these are the candidates before the step. A reader needs them to
    # follow it.
    before: Candidates = ()


class Deductions(NamedTuple):
    """The steps in their order, and the candidates that are left after them."""

    steps: list[Step]
    end: Ending
    candidates: Candidates


def deductions(problem: Problem, max_size: int, seconds: float, hint: bool = False) -> Deductions:
    """The steps that can be found in the time given. With `hint`, stop after the first step."""
    clash = rules.clash(problem)
    if clash:
        return Deductions([Step(f"the givens clash: {clash}")], Ending.CONTRADICTION, [])
    until = time.monotonic() + seconds
    try:
        explainer = Explainer(problem, max_size, in_a_step=1 if hint else SINGLES_IN_A_STEP)
    except Unsupported:  # The model is too large to decompose.
        return Deductions([], Ending.STUCK, list(problem.as_model().variables.values()))
    steps = explainer.steps
    try:
        explainer.start()
        while explainer.advance():
            if (hint and steps) or time.monotonic() > until:
                return Deductions(steps, Ending.UNFINISHED, explainer.candidates)
    except (NoCandidate, Broken) as contradiction:
        if hint and steps:
            return Deductions(steps, Ending.UNFINISHED, [])
        return Deductions([*steps, Step(explainer.why(contradiction))], Ending.CONTRADICTION, [])
    end = Ending.SOLVED if all(explainer.filled) else Ending.STUCK
    return Deductions(steps, end, explainer.candidates)


def symbol(digit: int | None, size: int) -> str:
    """The symbol for a digit of a grid. Digits above 9 are letters, unless the grid is too large
    for the alphabet.
    """
    if digit is None:
        return "."
    if not 1 <= digit <= size:
        return "?"
    return GRID_SYMBOLS[digit] if size < len(GRID_SYMBOLS) else str(digit)


class Explainer(Deducer):
    """Makes the solver's deductions one at a time, and writes each down in `steps`.

    A step is written down before it is taken, since taking it may raise a contradiction. A group is
    the terms of one all_different constraint, such as the cells of a row.
    """

    def __init__(self, problem: Problem, max_size: int, in_a_step: int) -> None:
        shown = problem.as_model().shown
        # These are the constraints that the solver works on, with globals decomposed.
        self.model = model = decomposed(problem.as_model()).model
        super().__init__(model, max_size)
        self.in_a_step = in_a_step  # the most naked singles that make one step
        self.names = list(map(shown.name, model.variables))
        self.places = {name: place for place, name in enumerate(model.variables)}
        self.words = [shown.values.get(name, {}) for name in model.variables]
        self.steps: list[Step] = []
        units = model.variant.named_units if model.variant else {}
        self.units = {frozenset(cells): name for name, cells in units.items()}
        # The boxes are put first, because people look at them before rows and columns.
        self.groups.sort(key=lambda group: not self.is_box(group))

    def is_box(self, group: DistinctGroup) -> bool:
        """Whether the group is a box, or a region of a jigsaw."""
        unit = self.units.get(frozenset(self.cells_of(group.number)), "")
        return unit.partition(" ")[0] in ("box", "region")

    def cells_of(self, number: int) -> list[Variable]:
        """The variables of the constraint with this number."""
        return [self.places[name] for name in scope(self.model.trees[number])]

    def advance(self) -> bool:
        """Take the easiest possible step. Return False if there is none."""
        if self.singles:
            self.naked_singles()
        elif self.due:
            self.last_unknown(self.due.popleft())
        elif hidden := next(self.hidden_singles(), None):
            self.hidden_single(*hidden)
        elif found := self.tuples():
            self.any_tuple(min(found, key=self.size_in_words))
        else:
            return False
        return True

    def size_in_words(self, found: NakedTuple) -> int:
        """The size of the tuple that a step would describe. That is the naked tuple, or the hidden
        tuple in the rest of its group if that is smaller.
        """
        hidden = self.rest(found)
        return min(len(found.values), len(hidden)) if hidden else len(found.values)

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
        """Use a constraint in which at most one variable is still open."""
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
        """Each value that has only one place in its group, with that place."""
        for group in self.groups:
            terms = group.open_terms()
            if 1 < len(terms) <= self.max_size + 1 and all(term.is_variable for term in terms):
                left = [self.candidates[term.unknown] for term in terms]
                if max(map(len, left)) > len(terms):
                    continue
                places = Counter(value for values in left for value in values)
                # With as many values as cells, every value must be used.
                if len(places) == len(terms):
                    for term, values in zip(terms, left, strict=True):
                        yield from ((term, value) for value in values if places[value] == 1)

    def hidden_single(self, term: Term, value: int) -> None:
        cell = term.unknown
        where = self.name(term.group.number)
        word = self.say([value], [cell])
        text = f"hidden single: in {where}, {word} can only go in {self.names[cell]}"
        self.steps.append(Step(text, (cell,)))
        self.settle(cell, [value])

    def settle(self, cell: Variable, kept: list[int]) -> None:
        """Narrow a cell. If one candidate is left, fill it in as part of the same step."""
        self.narrow(cell, kept)
        if self.singles:
            self.fill(self.singles.pop())

    def rest(self, found: NakedTuple) -> list[Term]:
        """The open cells of a naked tuple's group that are outside that tuple, if they form a
        hidden tuple. Otherwise the list is empty.
        """
        options = self.options(found.group)
        is_full = len(set().union(*options.values())) == len(options)
        if is_full and len(found.terms) == len(found.values) and self.are_variables(found.group):
            return [term for term in options if term not in found.terms]
        return []

    def are_variables(self, group: DistinctGroup) -> bool:
        return all(term.is_variable for term in group.terms)

    def any_tuple(self, found: NakedTuple) -> None:
        """Apply a naked tuple, and write down the step. If the rest of the group is a smaller
        hidden tuple, the step describes that instead.
        """
        group = found.group
        where = self.name(group.number)
        options = self.options(group)
        rest = self.rest(found)
        say = partial(self.say, of=[term.unknown for term in options if term.is_variable])
        if len(found.terms) > len(found.values):
            cause = f"in {where}, {self.terms(found.terms)} can only be {say(found.values)}"
            raise TooFewValues(group.number, f"{cause}, which is too few for {len(found.terms)}")
        if 0 < len(rest) < len(found.terms):
            values = set().union(*options.values()) - found.values
            sort, terms = "hidden", rest
            premise = f"{say(values, last='and')} can only go in {self.terms(rest)}"
            result = "those can be nothing else"
        else:
            sort, terms = "naked", found.terms
            premise = f"{self.terms(terms)} can only be {say(found.values)}"
            removals = []
            for value in _ascending(found.values):
                losers = [term for term in options if term not in terms and value in options[term]]
                if losers:
                    removals.append(f"{say([value])} goes from {self.terms(losers)}")
            result = "; ".join(removals)
        title = f"{sort} {TUPLES.get(len(terms), f'tuple of {len(terms)}')}"
        cells = tuple(term.unknown for term in terms)
        before = self.candidates.copy() if self.model.variant else ()
        self.steps.append(Step(f"{title}: in {where}, {premise}, so {result}", cells, before))
        self.use(found)

    def why(self, contradiction: NoCandidate | Broken) -> str:
        if isinstance(contradiction, NoCandidate):
            return f"{self.names[contradiction.variable]} has no candidate left"
        if isinstance(contradiction, TooFewValues):
            return contradiction.words
        return f"{self.name(contradiction.number)} cannot hold{self.known_in(contradiction.number)}"

    def name(self, number: int) -> str:
        """What a step calls a constraint: the unit or cage that it states, or its own text."""
        tree = self.model.trees[number]
        if self.model.variant and isinstance(tree, Node) and tree.op == "all_different":
            cells = self.cells_of(number)
            return str(self.units.get(frozenset(cells), f"the cage at {self.names[cells[0]]}"))
        return one_line(self.model.statements[number], 100)

    def known_in(self, number: int) -> str:
        """The values that a constraint's variables have so far, as in " with a=1 and b=2"."""
        filled = [cell for cell in self.cells_of(number) if self.filled[cell]]
        known = [f"{self.names[c]}={self.say([self.values[c]], [c])}" for c in filled]
        return f" with {_short(known, 'and')}" if known else ""

    def terms(self, terms: Collection[Term]) -> str:
        names = [self.names[term.unknown] for term in terms]
        pairs = zip(terms, names, strict=True)
        return listing([name if t.is_variable else f"the term of {name}" for t, name in pairs])

    def say(self, values: Iterable[int | None], of: list[Variable], last: str = "or") -> str:
        """List some values for a sentence. They are written as a grid's symbols, or as the user
        wrote them for the variables in `of`.
        """
        grid = self.model.variant
        if grid:
            return _short([symbol(value, grid.size) for value in _ascending(values)], last)
        words = ChainMap(*[self.words[variable] for variable in of])
        return _short([words.get(value, str(value)) for value in _ascending(values)], last)


class TooFewValues(Broken):
    """Some cells of a group have fewer candidates between them than there are cells."""

    def __init__(self, number: int, words: str) -> None:
        self.number = number
        self.words = words


def _ascending(values: Iterable[int | None]) -> list[int]:
    return sorted(value for value in values if value is not None)


def _short(words: list[str], last: str) -> str:
    if len(words) > LONGEST_LIST:
        return f"{', '.join(words[:3])}, ... {last} {words[-1]} ({len(words):,} in all)"
    return listing(words, last)
