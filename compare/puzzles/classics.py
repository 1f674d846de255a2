"""The set `classics`: the textbook problems of constraint solving, in their textbook models.

`python -m compare.puzzles.classics` writes the set's file again.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, pairwise

from compare.puzzles.sets import DATA
from solvers import Model

# For each family, the function that makes a model of a given size, and the sizes to make.
Families = dict[str, tuple[Callable[[int], Model], Iterable[int]]]


def all_different(terms: Iterable[str]) -> str:
    return f"all_different({', '.join(terms)})"


def queens(n: int) -> Model:
    """Place n queens on an n by n board, so that none attacks another. The variable q3 is the
    column of the queen in row 3.
    """
    rows = range(1, n + 1)
    return Model(
        {f"q{row}": range(1, n + 1) for row in rows},
        [
            all_different(f"q{row}" for row in rows),
            all_different(f"q{row} + {row}" for row in rows),
            all_different(f"q{row} - {row}" for row in rows),
        ],
    )


def pigeonhole(n: int) -> Model:
    """Put n + 1 pigeons in n holes, no two together. There is no solution, and that is hard to
    prove because the constraints are stated pair by pair.
    """
    pigeons = [f"p{number}" for number in range(1, n + 2)]
    apart = [f"{a} != {b}" for a, b in combinations(pigeons, 2)]
    return Model(dict.fromkeys(pigeons, range(1, n + 1)), apart)


def magic_square(n: int) -> Model:
    """Put the numbers 1 to n * n in a square, so that its rows, columns and two diagonals all have
    the same sum.
    """
    rows = [[f"r{row}c{column}" for column in range(1, n + 1)] for row in range(1, n + 1)]
    cells = [cell for row in rows for cell in row]
    diagonals = [[rows[i][i] for i in range(n)], [rows[i][-1 - i] for i in range(n)]]
    lines = [*rows, *zip(*rows, strict=True), *diagonals]
    sums = [f"{' + '.join(line)} == {n * (n * n + 1) // 2}" for line in lines]
    return Model(dict.fromkeys(cells, range(1, n * n + 1)), [all_different(cells), *sums])


def langford(n: int) -> Model:
    """Put two copies of each of 1 to n in a row, with k numbers between the two copies of k. The
    variables a3 and b3 are the positions of the two 3s.
    """
    places = [f"{copy}{k}" for k in range(1, n + 1) for copy in "ab"]
    gaps = [f"b{k} == a{k} + {k + 1}" for k in range(1, n + 1)]
    return Model(dict.fromkeys(places, range(1, 2 * n + 1)), [all_different(places), *gaps])


def colouring(n: int) -> Model:
    """Colour an n by n board with n colours. Two squares must differ in colour if a queen can move
    from one to the other.
    """
    squares = [(row, column) for row in range(1, n + 1) for column in range(1, n + 1)]
    edges = [
        f"r{r}c{c} != r{s}c{d}"
        for (r, c), (s, d) in combinations(squares, 2)
        if r == s or c == d or abs(r - s) == abs(c - d)
    ]
    # The first row needs every colour, so its colours are fixed, which breaks the symmetry.
    return Model({f"r{r}c{c}": [c] if r == 1 else range(1, n + 1) for r, c in squares}, edges)


def all_interval(n: int) -> Model:
    """Order the numbers 0 to n - 1 so that the distances between neighbours all differ."""
    notes = [f"x{place}" for place in range(1, n + 1)]
    intervals = [f"abs({a} - {b})" for a, b in pairwise(notes)]
    return Model(dict.fromkeys(notes, range(n)), [all_different(notes), all_different(intervals)])


def send_more() -> Model:
    """The puzzle SEND + MORE = MONEY, in which each letter stands for a different digit."""

    def value(word: str) -> str:
        tens = [f"{10 ** (len(word) - place)} * {c}" for place, c in enumerate(word[:-1], 1)]
        return " + ".join([*tens, word[-1]])

    digits = {letter: range(letter in "SM", 10) for letter in "SENDMORY"}
    addition = f"{value('SEND')} + {value('MORE')} == {value('MONEY')}"
    return Model(digits, [all_different(digits), addition])


def zebra() -> Model:
    """Who owns the zebra? Each variable is the number of one of five houses in a row."""
    groups = [
        ["red", "green", "ivory", "yellow", "blue"],
        ["english", "spanish", "ukrainian", "norwegian", "japanese"],
        ["dog", "snails", "fox", "horse", "zebra"],
        ["coffee", "tea", "milk", "juice", "water"],
        ["old_gold", "kools", "chesterfield", "lucky_strike", "parliament"],
    ]
    clues = [
        "english == red",
        "spanish == dog",
        "coffee == green",
        "ukrainian == tea",
        "green == ivory + 1",
        "old_gold == snails",
        "kools == yellow",
        "milk == 3",
        "norwegian == 1",
        "abs(chesterfield - fox) == 1",
        "abs(kools - horse) == 1",
        "lucky_strike == juice",
        "japanese == parliament",
        "abs(norwegian - blue) == 1",
    ]
    houses = {name: range(1, 6) for group in groups for name in group}
    return Model(houses, [*map(all_different, groups), *clues])


# Each family's sizes grow until the slowest default solver needs seconds for one problem.
FAMILIES: Families = {
    "queens": (queens, (4, 6, 8, 10, 12, 16, 20)),
    "pigeonhole": (pigeonhole, range(3, 9)),
    "magic-square": (magic_square, (3, 4, 5)),
    "langford": (langford, (3, 4, 5, 6, 7, 8, 11)),
    "colouring": (colouring, range(4, 8)),
    "all-interval": (all_interval, (4, 6, 8, 10, 12)),
}
SINGLES = {"send-more": send_more, "zebra": zebra}


def family_lines(families: Families) -> Iterator[str]:
    """Yield a JSON line for each problem, with its family as `level` and its size as `rating`."""
    for family, (make, sizes) in families.items():
        for size in sizes:
            about = {"id": f"{family}-{size}", "level": family, "rating": size}
            yield json.dumps(about | make(size).as_json()) + "\n"


def lines() -> Iterator[str]:
    """The lines of the set's file, classics.jsonl."""
    yield from family_lines(FAMILIES)
    for family, single in SINGLES.items():
        yield json.dumps({"id": family, "level": family} | single().as_json()) + "\n"


if __name__ == "__main__":
    (DATA / "classics.jsonl").write_text("".join(lines()))
