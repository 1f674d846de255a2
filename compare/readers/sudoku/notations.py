"""Other programs' notations for variants. Each is read strictly, so any mistake is an error."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice, product

from compare.readers.entry import Entry
from compare.readers.found import Bad, Found
from compare.readers.sudoku.cells import Misread
from solvers import Cage, Problem, Variant, problem_of
from solvers.problems.grid_json import MAX_ORDER, checked_size
from solvers.problems.units import cell_name

_SUMS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghij"
_ARROWS = dict(zip("`^'< >,v.", product((-1, 0, 1), repeat=2), strict=True))
_FLAGS = {"U": (-1, 0), "R": (0, 1), "D": (1, 0), "L": (0, -1)}
_OPS = {"a": "+", "m": "*", "s": "-", "d": "/"}
# Each branch matches just enough of a notation to tell that the text was meant to be in it.
_NOTATION = re.compile(
    r"(?P<sumocue>3x3:\w*:\w*:)"
    r"|(?P<solo>\d+(x\d+|j)[a-z\d]*:((\d\d?_)*(\d\d?)?[a-z]|(\d\d?_){15})[^.\s]*$)"
    r"|(?P<keen>\d+[a-z]*:[_a-z][_a-z\d]*,[a-z]\d)"
    r"|(?P<unequal>\d+[a-z]*:(\d+,)*\d+[URDL])"
    r"|(?P<signless>(?P<order>\d\d?)a?:(\d+,)+$)"
    r"|(?P<arrows>(?=(?:[^<^`]*+[<^`]){10})\S{60,100}$)"
    r'|(?P<key>\{"(size|puzzle|variables)":|\d+x\d+[+:]\S+ \S+$)'
)


def read_notation(value: object) -> Problem | None:
    """Read a problem from a text in one of the notations, or return None if it is in none."""
    match = is_notation(value)
    if not match:
        return None
    if match.lastgroup == "key":
        return problem_of(match.string)
    read = {"sumocue": _sumocue, "solo": _solo, "keen": _keen, "arrows": _arrows}
    return read.get(str(match.lastgroup), _unequal)(match.string.rstrip(",;")).problem()


def is_notation(value: object) -> re.Match[str] | None:
    """If the value is a text in one of the notations, return a match whose `lastgroup` names that
    notation.
    """
    if not isinstance(value, str) or value.replace(".", "").isalnum():  # most are plain cells
        return None
    match = _NOTATION.match(value)
    # A game ID of Tatham's Unequal that has no signs looks like a numbered line of cells. It is
    # taken as such an ID only if it has one comma for each cell.
    is_numbered = match and match["order"] and value.count(",") != int(match["order"]) ** 2
    return None if is_numbered else match


def _solo(text: str) -> Variant:
    """Read a game ID of Tatham's Solo, which has the form PARAMS:GRID[,REGIONS][,CAGES,SUMS]."""
    params, _, description = text.partition(":")
    known = re.fullmatch(r"(\d+)(?:x(\d+)|(j))((?:[xka]|[rm]d?\d|d[tbiaeu])*)", params)
    if not known:
        raise Misread(f"{params[:20]!r} are not the parameters of a Solo puzzle")
    rows, columns = (1, int(known[1])) if known[3] else (int(known[1]), int(known[2]))
    size = checked_size(rows * columns)
    parts = description.split(",")
    is_jigsaw = 1 in (rows, columns)
    is_killer = "k" in known[4]
    wanted = 1 + int(is_jigsaw) + 2 * int(is_killer)
    if len(parts) != wanted:
        raise Misread(f"a Solo ID for {params} has {wanted} parts between commas, not {len(parts)}")
    regions = _areas(parts[1], size, _SOLO_RUNS) if is_jigsaw else ()
    cages = _solo_cages(parts[-2], parts[-1], size) if is_killer else ()
    rules = ("diagonal",) if "x" in known[4] else ()
    return Variant(size, _givens(_numbers(parts[0], size)), (rows, columns), rules, regions, cages)


def _solo_cages(walls: str, sums_text: str, size: int) -> tuple[Cage, ...]:
    """Read the cages of a Solo killer, which writes each cage's sum in one of its cells."""
    sums = _numbers(sums_text, size)
    cages = []
    for area in _groups(_areas(walls, size, _SOLO_RUNS)):
        values = [sums[cell] for cell in area if sums[cell]]
        if len(values) != 1:
            raise Misread(f"the cage at {cell_name(area[0], size)} has {len(values)} sums, not one")
        cages.append(Cage(area, values[0]))
    return tuple(cages)


def _keen(text: str) -> Variant:
    """Read a game ID of Tatham's Keen, which has the form N:CAGES,CLUES."""
    known = re.fullmatch(r"(\d+)(?:d[enhxu]|m)*:([^,]*),((?:[amsd]\d{1,30})+)", text)
    if not known:
        raise Misread("a Keen ID is N:CAGES,CLUES, and each clue is one of a m s d and a number")
    size = checked_size(int(known[1]))
    clues = re.findall(r"(\D)(\d+)", known[3])
    walls = re.sub(r"(\D)(\d{1,4})", lambda run: run[1] * int(run[2]), known[2])
    areas = _groups(_areas(walls, size, _KEEN_RUNS))
    if len(clues) != len(areas):
        raise Misread(f"the Keen ID has {len(areas)} cages, but {len(clues)} clues")
    cages = [Cage(area, int(n), _OPS[op]) for area, (op, n) in zip(areas, clues, strict=True)]
    return Variant(size, rules=("latin",), cages=tuple(cages))


def _unequal(text: str) -> Variant:
    """Read a game ID of Tatham's Unequal. It starts with "N:", or with "Na:" in the mode Adjacent.
    Each cell then has its given, and any of the letters URDL for the sides that have a sign.
    """
    known = re.fullmatch(r"(\d+)(a?)(?:d[tekxr])?:((?:\d+[URDL]*,)+)", text + ",")
    if not known:
        raise Misread("an Unequal ID is N: or Na:, and for each cell a number and any of URDL")
    size = checked_size(int(known[1]))
    items = re.findall(r"(\d+)(\w*)", known[3])
    grid = Variant(size, _givens(int(number) for number, _ in items), rules=("latin",))
    flags = [(cell, _FLAGS[flag]) for cell, (_, marks) in enumerate(items) for flag in marks]
    pairs = tuple((_neighbour(cell, step, size), cell) for cell, step in flags)
    if not known[2]:
        return replace(grid, less=pairs)
    one_way = set(pairs) - {(b, a) for a, b in pairs}
    if one_way:
        other, cell = (cell_name(cell, size) for cell in min(one_way))
        raise Misread(f"{cell} is marked as adjacent to {other}, but not the reverse")
    return replace(grid, adjacent=pairs)


def _sumocue(text: str) -> Variant:
    """Read a killer in SumoCue's notation. It starts with "3x3::k:", or with "3x3:d:k:" if it has
    the diagonal rule. Each cell then has one number: its cage's sum times 256, plus the cage's
    number.
    """
    _, diagonal, kind, *numbers = text.removesuffix(":").split(":")
    if diagonal not in ("", "d") or kind != "k":
        raise Misread(f"the SumoCue rules {diagonal}:{kind} are not supported, only :k and d:k")
    if len(numbers) != 81 or not all(map(str.isdecimal, numbers)):
        raise Misread(f"a SumoCue killer has 81 whole numbers, and this has {len(numbers)} fields")
    areas = _groups([int(number) % 256 for number in numbers])
    cages = []
    for area in areas:
        totals = {int(numbers[cell]) // 256 for cell in area}
        if len(totals) > 1:
            raise Misread(f"the cage at {cell_name(area[0], 9)} has two different sums")
        if totals != {0}:
            cages.append(Cage(area, totals.pop()))
    return Variant(9, rules=("diagonal",) if diagonal else (), cages=tuple(cages))


def _arrows(text: str) -> Variant:
    """Read a killer that has one character for each cell. The character is either the sum of the
    cell's cage, or an arrow that leads towards the cell with that sum.
    """
    if len(text) != 81:
        raise Misread(f"a killer in arrows has 81 characters, not {len(text)}")
    heads = list(range(81))
    for start in range(81):
        for _ in range(81):  # A trail of more than 81 arrows must go round in a circle.
            step = _ARROWS.get(text[heads[start]])
            if not step:
                break
            heads[start] = _neighbour(heads[start], step, 9)
        end = text[heads[start]]
        if end not in _SUMS:
            raise Misread(f"the arrows from {cell_name(start, 9)} end at {end!r}, not at a sum")
    cages = [Cage(area, _SUMS.index(text[heads[area[0]]])) for area in _groups(heads)]
    return Variant(9, cages=tuple(cage for cage in cages if cage.value))


def is_pls(start: str) -> bool:
    return "-1" in start and bool(re.search(r"(^|[\r\n])[ \t]*order[ \t]+\d+[ \t]*[\r\n]", start))


def read_pls(lines: Iterable[tuple[int, str]], rules: Sequence[str]) -> Iterator[Found]:
    """Read the Latin squares of a .pls file. Each has a line `order N` and then N rows, whose
    numbers count from 0, with -1 for a blank.
    """
    useful = ((n, line.split()) for n, line in lines if line.strip()[:1] not in "#%")
    first = 0

    def start_of(row: tuple[int, list[str]]) -> int:
        """The line on which this row's square begins, or 0 above the first square."""
        nonlocal first
        number, words = row
        if words[0] == "order":
            first = number
        return first

    for line, square in groupby(useful, start_of):
        if not line:
            continue
        (_, heading), *rows = islice(square, MAX_ORDER * 10)
        try:
            yield _square(line, int(heading[-1]), rows, rules)
        except ValueError as error:
            yield Bad(line, str(error))


def _square(
    line: int, order: int, rows: list[tuple[int, list[str]]], rules: Sequence[str]
) -> Found:
    digits = {str(number): number + 1 for number in range(-1, checked_size(order))}
    for number, words in rows[:order]:
        if len(words) != order or not digits.keys() >= set(words):
            return Bad(number, f"the row is not {order} numbers from -1 to {order - 1}")
    if len(rows) != order:
        return Bad(line, f"the square has {len(rows)} rows, but its order is {order}")
    givens = bytes(digits[word] for _, words in rows for word in words)
    return Entry(Variant(order, givens, rules=("latin", *rules)).problem(), line=line)


# In Solo and Keen, a letter stands for a run of open edges followed by a wall. One special letter
# stands for a long run with no wall. Both games write z for a run of 25, but Solo reads z as 26 and
# Keen reads y as 25, and an ID made by hand may follow either. We try both meanings, since only the
# right one covers the grid's edges exactly.
_SOLO_RUNS = (("z", 25), ("z", 26))
_KEEN_RUNS = (("z", 25), ("y", 25))


def _areas(text: str, size: int, long_runs: Sequence[tuple[str, int]]) -> tuple[int, ...]:
    """Decode the walls of a Solo or Keen ID. For each cell, return a label that it shares with the
    other cells of its walled area.
    """
    lines = list(product(range(size), range(size - 1)))
    edges = [(row * size + column, row * size + column + 1) for row, column in lines]
    edges += [(row * size + column, (row + 1) * size + column) for column, row in lines]
    if not re.fullmatch(r"[_a-z]+", text):
        raise Misread(f"the walls {text[:20]!r} are not all letters and _")
    for letter, length in long_runs:
        runs = {chr(ord("a") + n): " " * (n + 1) + "|" for n in range(26)}
        runs |= {"_": "|", letter: " " * length}
        walls = "".join(runs[symbol] for symbol in text[: len(edges) + 2])
        if len(walls) == len(edges) + 1 and walls.endswith("|"):
            break
    else:
        raise Misread(f"the walls do not cover the edges of a {size}x{size} grid")
    area_of = [[cell] for cell in range(size**2)]
    for (a, b), wall in zip(edges, walls, strict=False):
        if wall == " " and area_of[a] is not area_of[b]:
            joined = area_of[b]
            area_of[a] += joined
            for cell in joined:
                area_of[cell] = area_of[a]
    return tuple(area[0] for area in area_of)


def _groups(labels: Sequence[int]) -> list[tuple[int, ...]]:
    """The cells of each label, in the order of their first cells."""
    groups: dict[int, list[int]] = {}
    for cell, label in enumerate(labels):
        groups.setdefault(label, []).append(cell)
    return list(map(tuple, groups.values()))


def _numbers(text: str, size: int) -> list[int]:
    """Decode Solo's list of a number for each cell, in which a to z stand for 1 to 26 blanks."""
    if not re.fullmatch(r"[a-z\d_]+", text):
        raise Misread(f"{text[:20]!r} is not made of numbers, small letters and _")
    numbers: list[int] = []
    for word in re.findall(r"[a-z]|\d+", text):
        numbers += [int(word)] if word.isdecimal() else [0] * (ord(word) - ord("a") + 1)
    if len(numbers) != size**2:
        raise Misread(f"{len(numbers)} cells, but a {size}x{size} puzzle has {size**2}")
    return numbers


def _givens(numbers: Iterable[int]) -> bytes:
    return bytes(min(number, 255) for number in numbers)


def _neighbour(cell: int, step: Sequence[int], size: int) -> int:
    row, column = cell // size + step[0], cell % size + step[1]
    if not (0 <= row < size and 0 <= column < size):
        raise Misread(f"{cell_name(cell, size)} points out of the grid")
    return row * size + column
