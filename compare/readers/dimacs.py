"""The DIMACS formats: clauses (.cnf), and graphs to colour (.col)."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from compare.readers.entry import Entry
from compare.readers.found import Bad, Found
from compare.readers.streams import Lines, Unreadable
from solvers import Model
from solvers.problems.building import any_of, negation, relation, total
from solvers.problems.declarations import MAX_VARIABLES
from solvers.problems.expression import Node, Tree
from solvers.problems.model import MAX_CONSTRAINTS

Rows = Iterator[tuple[int, list[str]]]  # each line's number and words

_HEADER = r"p[ \t]+(cnf|edges?|col)[ \t]+(\d{1,18})[ \t]+(\d{1,18})"
NO_WEIGHTS = "this is weighted MaxSAT, and weights are not read"


class DimacsModel(Model):
    """A model that has one constraint for each clause or edge of a file."""

    line_numbers: Sequence[int] = ()  # the line on which each clause or edge starts


def is_dimacs(start: str) -> bool:
    return bool(re.match(r"(?:\s*+c.*)*+\s*p\s+(w?cnf|edges?|col)\s+\d", start))


def read_weighted() -> Iterator[Found]:
    """Refuse a .wcnf file. It is recognised by its name, as the newer format has no `p` line."""
    yield Bad(0, NO_WEIGHTS)


def read_dimacs(lines: Lines, title: str) -> Iterator[Found]:
    rows = _without_comments(lines)
    line, words = next(rows, (0, []))
    try:
        if words[:2] == ["p", "wcnf"]:
            raise Unreadable(f"expected `p cnf`; {NO_WEIGHTS}", line)
        header = re.fullmatch(_HEADER, " ".join(words))
        if not header:
            raise Unreadable("expected `p cnf VARIABLES CLAUSES` or `p edge VERTICES EDGES`", line)
        size, promised = int(header[2]), int(header[3])
        if size == 0:
            raise Unreadable(f"it has no {'variables' if header[1] == 'cnf' else 'vertices'}", line)
        if size > MAX_VARIABLES or promised > MAX_CONSTRAINTS:
            limits = f"1 to {MAX_VARIABLES:,} variables and up to {MAX_CONSTRAINTS:,} constraints"
            raise Unreadable(f"a model has {limits}", line)
        read = _clauses if header[1] == "cnf" else _colouring
        yield Entry(read(rows, size, promised, title), id=title, line=line)
    except (Unreadable, ValueError) as error:
        yield Bad(getattr(error, "line", 0) or line, str(error))


def read_text(text: str) -> Model:
    """Read a model from a DIMACS text that is known to be valid."""
    (entry,) = read_dimacs(enumerate(text.splitlines(), 1), "")
    assert isinstance(entry, Entry)
    return entry.puzzle.as_model()


def _without_comments(lines: Lines) -> Rows:
    for number, line in lines:
        words = line.split()
        if words and not words[0].startswith("c"):
            yield number, words


def _clauses(rows: Rows, size: int, promised: int, title: str) -> Model:
    clauses: list[Tree] = []
    literals: list[Tree] = []
    starts = []
    for line, words in rows:
        if words == ["%"]:  # SATLIB's files end with this line.
            break
        for number in _numbers(words, range(-size, size + 1), line):
            if not literals:
                starts.append(line)
            if number:
                literals.append(f"x{number}" if number > 0 else negation(f"x{-number}"))
            else:
                clauses.append(any_of(literals))
                literals = []
    notes = []
    if literals:  # the format lets the end of the file end the last clause
        clauses.append(any_of(literals))
        notes.append("the last clause does not end in 0, and is taken to be whole")
    if len(clauses) != promised:
        raise Unreadable(f"this line promises {promised} clauses, and there are {len(clauses)}")
    model = DimacsModel(
        {f"x{n}": range(2) for n in range(1, size + 1)}, clauses, title, notes=notes
    )
    model.line_numbers = starts
    return model


def _colouring(rows: Rows, size: int, promised: int, title: str) -> Model:
    listed = []
    edges: dict[tuple[int, ...], int] = {}  # for each edge, the line on which it first appears
    for line, words in rows:
        if words[0] != "e" or len(words) != 3:
            raise Unreadable("expected an edge, as in `e 1 2`", line)
        listed.append(tuple(sorted(_numbers(words[1:], range(1, size + 1), line))))
        edges.setdefault(listed[-1], line)
    # Some files list each edge in both directions, and their header may count it once or twice.
    if promised not in (len(listed), len(edges)):
        raise Unreadable(f"this line promises {promised} edges, and there are {len(listed)}")
    degree = max(Counter(end for edge in edges for end in edge).values(), default=0)
    # Any colouring can be renumbered so that colours first occur in order, so vertex n needs only
    # n colours. A greedy colouring shows that the greatest degree plus one is always enough.
    colours = {f"v{n}": range(min(n, degree + 1)) for n in range(1, size + 1)}
    different = [relation(f"v{a}", "!=", f"v{b}") for a, b in edges if a != b]
    # An edge from a vertex to itself would rule out every colouring, so we take it for a mistake.
    notes = []
    if len(different) < len(edges):
        notes.append("an edge from a vertex to itself is ignored")
    used = total([Node("max", tuple(colours)), 1])
    model = DimacsModel(colours, different, title, minimize=used, notes=notes)
    model.line_numbers = [line for (a, b), line in edges.items() if a != b]
    return model


def _numbers(words: list[str], allowed: range, line: int) -> Iterator[int]:
    for word in words:
        if not (re.fullmatch(r"[-+]?\d{1,18}", word) and int(word) in allowed):
            raise Unreadable(f"{word!r:.40} is no number from {allowed[0]} to {allowed[-1]}", line)
        yield int(word)
