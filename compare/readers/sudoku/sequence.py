"""Turning the items of a file into entries, in the order in which they come.

A heading describes the puzzles below it. An answer or some statistics may follow a puzzle, so each
puzzle is held back until the next one comes, and only then checked against its leftovers.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from compare.readers.entry import Entry
from compare.readers.found import Bad, Notice
from compare.readers.sudoku.fields import PuzzleContext, place_fields, rule_names
from compare.readers.sudoku.grids import MOVE
from compare.readers.sudoku.headings import read_title
from compare.readers.sudoku.items import FlatRecord, Heading, Item, NestedRecord
from compare.readers.sudoku.leftovers import HOW_TO_STATE_RULES, Leftover, LeftoverCheck, Origin
from compare.readers.sudoku.names import KNOWN_RULES, METADATA, Fields, Role, role_of
from compare.readers.sudoku.records import Piece, PuzzleFinder, UncheckedEntry, describe
from compare.verify import rules
from solvers import Board, Model, Original, Puzzle

MAX_LOOSE_LINES = 200  # the most loose lines that are remembered between two puzzles
_LABELLED_LINES = {*METADATA, Role.REMARK, Role.FACT, Role.SIZE, Role.BOX}  # as in "Level: easy"


class RecordReader:
    """Turns the items of one file into entries, and reports what is wrong with them."""

    def __init__(
        self,
        file: str,
        box: Board | None,
        rules: Sequence[str],
        skip_bad: bool,
        report: Callable[[Bad | Notice], None],
        defers_checks: bool,
    ) -> None:
        self.defers_checks = defers_checks
        self.file = file
        self.report = report
        self.finder = PuzzleFinder(file, box)
        self.leftover_check = LeftoverCheck(skip_bad)
        self.given_rules = tuple(rules)
        self.section = PuzzleContext(self.given_rules)  # what the headings say of all puzzles below
        self.for_next: Fields = {}  # what the headings say of the next puzzle only
        self.held: UncheckedEntry | None = None
        # the lines since the held puzzle that were not understood
        self.loose_text: list[Leftover] = []
        self.comments: list[Leftover] = []  # the comments since the held puzzle
        # The latest text above a puzzle that was not understood. It may be the title of a section.
        self.section_text: tuple[Leftover, ...] = ()
        self.expects_answer = False
        self.in_statistics = False

    def read(self, items: Iterable[Item]) -> Iterator[Entry]:
        for item in items:
            for piece in self._pieces(item):
                if type(piece) is UncheckedEntry and self._is_new_puzzle(piece.entry):
                    previous = self._hold(piece)
                    if previous:
                        yield previous
                elif type(piece) is Leftover:
                    self._keep(piece)
                elif type(piece) is Bad:
                    # The leftovers are checked first, since one of them may be the real cause of
                    # this error.
                    self._check_last()
                    self.report(piece)
                elif type(piece) is Notice:
                    self.report(piece)
        self._check_last()
        if self.held:
            yield self.held.entry

    def _pieces(self, item: Item) -> Sequence[Piece]:
        if isinstance(item, FlatRecord):
            return self.finder.in_flat_record(item, self._take_context())
        if isinstance(item, NestedRecord):
            return self.finder.in_nested_record(item, self._take_context())
        if isinstance(item, Heading):
            self._read_heading(item.line, item.text.strip(' \t,;"'))
            return []
        if isinstance(item, Entry):
            item.file = self.file
            return [UncheckedEntry(item, ())]
        return [item]

    def _take_context(self) -> PuzzleContext:
        """The context that the headings give to the next record. What they said of that record
        alone is then cleared.
        """
        self.in_statistics = False
        if not self.for_next:
            return self.section
        context = place_fields(self.for_next, self.section, None)
        self.for_next = {}
        return context

    def _keep(self, leftover: Leftover) -> None:
        kept = self.comments if leftover.origin is Origin.REMARK else self.loose_text
        if len(kept) < MAX_LOOSE_LINES:
            kept.append(leftover)

    def _hold(self, unchecked: UncheckedEntry) -> Entry | None:
        """Hold a new puzzle, and release the one before it.

        Text between two puzzles that was not understood may be about either of them, so it becomes
        a leftover of both. It may also be the title of a section, so the later puzzles get it too.
        """
        previous = self.held
        below: tuple[Leftover, ...] = ()
        if self.loose_text:
            below = self._take_loose_text()
            self.section_text = below
        if previous and (previous.leftovers or below):
            self._check(previous.entry, previous.leftovers + below)
        if self.section_text or self.comments:
            above = (*self.section_text, *self.comments)
            unchecked = UncheckedEntry(unchecked.entry, unchecked.leftovers + above)
            self.comments = []
        self.held = unchecked
        return previous.entry if previous else None

    def _check_last(self) -> None:
        """Check the held puzzle against its leftovers, at the end of a file or before an error."""
        below = self._take_loose_text()
        if self.held:
            self._check_now(self.held.entry, (*self.held.leftovers, *below, *self.comments))
            self.held = UncheckedEntry(self.held.entry, ())
        elif below and below[0].has_numbers_or_signs:
            text = f"{below[0].quote} is not understood ({HOW_TO_STATE_RULES})"
            self.report(Notice(below[0].line, text))
        self.section_text = below or self.section_text

    def _check(self, entry: Entry, leftovers: Sequence[Leftover]) -> None:
        if self.defers_checks:
            # The check gets a copy of the entry. An entry that referred to itself would not be
            # freed until the garbage collector ran.
            check = partial(self._check_now, Entry(entry.puzzle, line=entry.line), leftovers)
            entry.deferred_check = check
        else:
            self._check_now(entry, leftovers)

    def _check_now(self, entry: Entry, leftovers: Sequence[Leftover]) -> None:
        for complaint in self.leftover_check.check(entry, leftovers):
            self.report(complaint)

    def _take_loose_text(self) -> tuple[Leftover, ...]:
        """Return and clear the lines since the held puzzle that were not understood. Several lines
        are joined into one leftover.
        """
        lines, self.loose_text = self.loose_text, []
        if len(lines) < 2:
            return tuple(lines)
        text = " / ".join(str(each.value)[:300] for each in lines)
        return (Leftover(Origin.TEXT, lines[0].line, text),)

    def _read_heading(self, line: int, text: str) -> None:
        name, colon, value = text.partition(":")
        value = value.strip()
        role = role_of(name) if colon and value else Role.UNKNOWN
        # qqwing prints statistics such as "Number of Givens: 25" below a grid.
        if text.startswith("Number of ") and value.isdecimal():
            self.in_statistics = True
        elif MOVE.fullmatch(text):
            pass  # The moves of a saved game change no given.
        elif role in METADATA and self.in_statistics and self.held:
            describe(self.held.entry, place_fields({name: value}, PuzzleContext(), None).metadata)
        elif role in _LABELLED_LINES and any(map(str.isalpha, name)):
            self._read_labelled_line(line, role, name, value)
        elif role in (Role.RULES, Role.KIND):
            self._read_rules(line, text, role, rule_names(name, value))
        else:
            self._read_title(line, text)

    def _read_labelled_line(self, line: int, role: Role, name: str, value: str) -> None:
        if role in METADATA or role is Role.BOX:
            self.for_next[name] = value
        else:
            self._keep(Leftover(Origin.REMARK, line, value, name))

    def _read_rules(self, line: int, text: str, role: Role, names: list[str]) -> None:
        """Read a line such as "Variant: diagonal", which sets the rules of the puzzles below it."""
        leftover = Leftover(Origin.TEXT, line, text)
        is_one_word = role is Role.RULES and len(names) == 1 and " " not in names[0]
        if not (KNOWN_RULES.issuperset(names) or is_one_word):
            # A whole sentence may only describe the usual rules, so it is kept as a leftover and
            # not refused.
            self._keep(leftover)
            return
        if self.held and not set(names) <= set(self.section.rules):
            # The line may have been meant for the puzzle above it, as in YAML.
            self.held = UncheckedEntry(self.held.entry, (*self.held.leftovers, leftover))
        self.section = self.section.copy()
        self.section.rules = (*self.given_rules, *names)

    def _read_title(self, line: int, text: str) -> None:
        title = read_title(text, self.section.rules)
        if not title.is_placed:
            self._keep(Leftover(Origin.TEXT, line, text))
        # A number or a level in a long sentence is not taken to describe a puzzle.
        if len(text) >= 80:
            return
        self.expects_answer = title.announces_answer
        if "id" in title.fields:
            self.for_next |= title.fields
        elif title.fields:
            self.section = place_fields(title.fields, self.section, None)

    def _is_new_puzzle(self, entry: Entry) -> bool:
        """Whether a grid is a new puzzle, and not the held puzzle's answer or a line that was cut
        short.
        """
        grid = entry.puzzle
        if type(grid) is not Puzzle:
            return True
        held = self.held.entry.puzzle if self.held else None
        if type(held) is Puzzle and len(grid.givens) < len(held.givens) and rules.clash(grid):
            cause = f"{grid.board.cells} cells after puzzles of {held.board.cells}"
            self._check_last()
            self.report(Bad(entry.line, f"{cause}, and {rules.clash(grid)}: is it cut short?"))
            return False
        if 0 in grid.givens:
            return True
        if self._take_as_answer(grid):
            self.report(
                Notice(entry.line, "this grid is taken as the solution of the puzzle before")
            )
            return False
        is_labelled_answer = "=" not in entry.id and role_of(entry.id) is Role.SOLUTION
        if self.expects_answer or is_labelled_answer:
            self.report(
                Notice(entry.line, "this answer is not to the puzzle before, and is ignored")
            )
            return False
        return True

    def _take_as_answer(self, full_grid: Puzzle) -> bool:
        if not self.held:
            return False
        problem = self.held.entry.puzzle
        if isinstance(problem, Original):
            return False
        # A nearly empty puzzle fits too many full grids for a match to mean anything, and a full
        # puzzle needs no answer.
        if isinstance(problem, Puzzle) and not (
            problem.board.size <= problem.clues < problem.board.cells
        ):
            return False
        answer = tuple(full_grid.givens) if isinstance(problem, Model) else full_grid.givens
        if not rules.is_solution(problem, answer):
            return False
        self.held.entry.solution = answer
        return True
