"""No rule is dropped without a word, and what is no rule does not stop a file."""

import io
import json
from functools import cache
from itertools import islice
from random import Random

import layouts
import pytest
from helpers import EASY, cli_here, write_puzzles
from hypothesis import given, settings
from hypothesis import strategies as st

from compare.errors import BadInput
from compare.puzzles import sets
from compare.puzzles.selection import Selection, select
from compare.readers import Reader
from compare.verify.variant_search import search
from solvers import Board, Cage, Model, Puzzle, Variant

OPEN = "....." + EASY[5:40] + "." * 41  # it has many solutions
GRID, OPEN_GRID = (layouts.grid(Puzzle.parse(line), ".") for line in (EASY, OPEN))
SMALL = "1 0 0 0\n0 0 2 0\n0 3 0 0\n0 0 0 4\n"  # it has one solution
JIGSAW = "".join(
    str(row // 3 * 3 + (column + row % 3) % 9 // 3 + 1) for row in range(9) for column in range(9)
)


def read(data, warn=print, **options):
    text = data if isinstance(data, str) else json.dumps(data, indent=1)
    entries = Reader(warn, **options).read_stream(io.BytesIO(text.encode()), "file")
    return [entry.puzzle for entry in entries]


def numbered(*cases):
    return pytest.mark.parametrize("data", cases, ids=range(len(cases)))


@cache
def variants():
    """Of each kind with cages, signs or regions, some whose givens are no whole Sudoku."""
    grids = [entry.puzzle.variant for entry in Reader(print).read(sets.named("variants").path)]
    grids = [grid for grid in grids if grid.cages or grid.less or grid.regions][::3]
    grids.append(Variant(4, b"\1".ljust(16, b"\0"), cages=(Cage((0, 1), 3), Cage((2, 6), 7))))
    grids.append(Variant(4, b"\0\2".ljust(16, b"\0"), less=((0, 1), (6, 10), (14, 15))))
    return [g for g in grids if len([*islice(search(Variant(g.size, g.givens), 1e4), 2)]) != 1]


def tables_of(grid, rng):
    """A variant's rules as rows of numbers, in one of the ways that programs keep them."""
    size, base = grid.size, rng.randrange(2)

    def at(cell):
        return [cell // size + base, cell % size + base]

    def square(values):
        return [list(values[start : start + size]) for start in range(0, size**2, size)]

    if grid.regions:
        regions = [
            [cell for cell in range(size**2) if grid.regions[cell] == n] for n in range(size)
        ]
        return rng.choice([square([n + base for n in grid.regions]), regions])
    if grid.less:
        signs = dict(((a, 1) if a < b else (b, rng.choice([-1, 2]))) for a, b in grid.less)
        matrix = square([signs.get(cell, 0) for cell in range(size**2)])
        pairs = [[*at(a), *at(b)] for a, b in grid.less]
        return rng.choice([pairs, [list(p) for p in grid.less], matrix, [r[:-1] for r in matrix]])
    cage_of = {cell: n + base for n, cage in enumerate(grid.cages) for cell in cage.cells}
    return rng.choice(
        [
            [[cage.value, *(n for cell in cage.cells for n in at(cell))] for cage in grid.cages],
            [[cage.value, *cage.cells] for cage in grid.cages],
            [
                *square([cage_of.get(cell, 0) for cell in range(size**2)]),
                [c.value for c in grid.cages],
            ],
        ]
    )


def as_json(puzzle, rows, rng):
    key = "".join(rng.choices("bcdfgklmpz", k=5)) + rng.choice(
        ["", "Grid", "_ids", "Data", "Hints"]
    )
    value = rng.choice([rows, [{"of": row} for row in rows], str(rows), {"all": rows}])
    givens = rng.choice([layouts.rows(puzzle), list(puzzle.givens), str(puzzle)])
    return rng.choice(
        [
            {"grid": givens, key: rows},
            {"zz": value, "title": "One", "puzzle": givens},
            {"puzzles": [{"board": givens, "more": {"zz": value}}]},
            {"zz": value, "puzzles": [givens]},
            [givens, rows],
            f'puzzle,zz\n{puzzle},"{rows}"\n',
        ]
    )


def as_text(puzzle, rows, rng):
    between, form = rng.choice(" ,\t"), rng.choice(["{}", "{}", "[{}]", "rule({})."])
    blocks = [
        rng.choice(
            [layouts.numbers(puzzle, "0", between), layouts.grid(puzzle, "."), f"{puzzle}\n"]
        ),
        "".join(form.format(between.join(map(str, row))) + "\n" for row in rows),
    ]
    rng.shuffle(blocks)
    return rng.choice(["", "\n", "\nMore:\n"]).join(blocks)


@given(st.integers(0, 10**9), st.sampled_from([as_json, as_text]))
@settings(max_examples=300)
def test_a_variant_in_a_strange_layout_is_never_read_as_classic(seed, write):
    grid = (rng := Random(seed)).choice(variants())
    data = write(Puzzle(Board.of_size(grid.size), grid.givens), tables_of(grid, rng), rng)
    try:
        assert not read(data)
    except BadInput as error:
        assert str(error).startswith("file, line")


BESIDE = [
    lambda line, grid: {"puzzle": line, "thermo": [[0, 1, 2], [9, 10]]},
    lambda line, grid: {"puzzle": line, "kingsMove": True},
    lambda line, grid: {"puzzle": line, "type": "sandwich"},
    lambda line, grid: {"puzzle": line, "options": {"disjoint": True}},
    lambda line, grid: {"puzzle": line, "areas": JIGSAW},
    lambda line, grid: {"puzzle": line, "clues": {"a": 10, "b": 7}},
    lambda line, grid: json.dumps({"puzzle": line}) + '\n{"dots": [[1, 2]]}\n',
    lambda line, grid: f'<list><game data="{line}"/><dot from="3" to="4"/></list>',
    lambda line, grid: f"puzzle,disjoint\n{line},yes\n",
    lambda line, grid: f"{line} {JIGSAW}\n",
    lambda line, grid: f"{JIGSAW}\n{line}\n",
    lambda line, grid: f"{line} r1c1<r1c2\n",
    lambda line, grid: f"{line} {JIGSAW.translate(str.maketrans('123456789', 'abcdefghi'))}\n",
    lambda line, grid: {"puzzle": line, "sums": {"row1": 10, "col4": 12}},
    lambda line, grid: f"{grid}sums\n11\n12\n7\n",
    lambda line, grid: f"Windoku\n{grid}",
    lambda line, grid: f"Sudoku X\n{grid}",
    lambda line, grid: f"Gedankenleser-Rätsel 12\n{grid}",
    lambda line, grid: f"対角線ナンプレ\n{grid}",
    lambda line, grid: {"puzzle": line, "category": "Zipper"},
    lambda line, grid: {"puzzle": line, "flavour": 3},
    lambda line, grid: {"puzzle": line, "box": "irregular"},
    lambda line, grid: {"puzzle": line, "state": {"thermo": [1, 2]}},
    lambda line, grid: f"X\n{grid}",
    lambda line, grid: {"puzzle": line, "antiKnight": True},
    lambda line, grid: {"thermo_puzzles": [{"puzzle": line}]},
    lambda line, grid: f"puzzle,family\n{line},argyle\n",
    lambda line, grid: {"puzzle": line, "type": "X"},
    lambda line, grid: f"{grid}The first two cells of the top row add up to 10\n",
    lambda line, grid: f"Anti-knight no. 12, from the Sunday paper of last week\n{grid}",
    lambda line, grid: f"{grid}A line from r1c1 to r1c4\n",
    lambda line, grid: f"id,thermo\n1,{line}\n",
    lambda line, grid: {"puzzle": line, "extra": "digits on a line rise from its bulb"},
    lambda line, grid: f"{grid}knights: true\n",
    lambda line, grid: f"Rules: digits on a line rise from its bulb\n{grid}",
    lambda line, grid: f"{grid}REL:\nA2;A3\n",
    lambda line, grid: f"{grid}\naaabbbbcc\naaabbbccc\n",
]


@pytest.mark.parametrize("write", BESIDE, ids=range(len(BESIDE)))
def test_the_grid_decides_between_a_warning_and_a_refusal(write):
    said = []
    assert read(write(EASY, GRID), said.append) == [Puzzle.parse(EASY)]
    assert len(said) == 1
    assert "is not taken as a rule" in said[0]
    with pytest.raises(BadInput, match=r"is not understood.*many solutions.*docs/variants\.md"):
        read(write(OPEN, OPEN_GRID))
    assert read(write(OPEN, OPEN_GRID), said.append, skip_bad=True) == [Puzzle.parse(OPEN)]
    assert "taken anyway" in said[1]


@numbered(
    f"9 9\n{OPEN_GRID}",
    f"sep=;\npuzzle;id\n{OPEN};1\n",
    f"1000\n{OPEN_GRID}",
    f"Grid 01\n{OPEN_GRID}",
    f"3 Easy (Ann)\n{OPEN_GRID}",
    f"Sudoku 9 x 9\n{OPEN_GRID}Number of Givens: 12\nDifficulty: Easy\n",
    f"{OPEN_GRID}\nI017\nE060053\n",
    f"00015097c6c3 {OPEN} 7.2 24\n",
    f"{OPEN}:17\n",
    f",puzzle,guesses,diagonal,author\n1,{OPEN},12,no,A. Knight\n",
    ",".join(f"r{n // 9}c{n % 9}" for n in range(81)) + "\n" + ",".join(OPEN),
    {"puzzle": OPEN, "unique": False, "createdAt": "2024-01-31", "steps": [[1, 2, 3]]},
    {"meta": {"version": 2}, "size": 20, "all": [{"grid": OPEN, "type": "hard"}]},
    {"puzzle": OPEN, "size": 3, "clues": 12, "thermo": []},
    {"puzzle": OPEN, "kind": "classic", "title": "Open"},
)
def test_numbered_headings_and_known_fields_are_placed(data):
    said = []
    assert (read(data, said.append), said) == ([Puzzle.parse(OPEN)], [])


REMARKS = [
    lambda line: f"# Killer\n{line}\n",
    lambda line: f"{line} # Killer\n",
    lambda line: f"#DKiller\n{line}\n",
    lambda line: f"Title: Killer\n{line}\n",
    lambda line: f"Killer {line}\n",
    lambda line: f"puzzle,comment\n{line},Killer\n",
    lambda line: {"puzzle": line, "title": "Killer 12"},
    lambda line: {"puzzle": line, "source": "Killer"},
    lambda line: {"puzzle": line, "level": "Killer"},
    lambda line: {"puzzle": line, "rating": "Killer"},
    lambda line: {"puzzle": line, "output": "Killer"},
    lambda line: {"meta": {"name": "Killer"}, "puzzles": [line]},
    lambda line: [["Killer", line]],
]


@pytest.mark.parametrize("write", REMARKS, ids=range(len(REMARKS)))
def test_a_remark_refuses_nothing_but_is_quoted_beside_a_grid_that_is_not_whole(write):
    said = []
    assert (read(write(EASY), said.append), said) == ([Puzzle.parse(EASY)], [])
    assert read(write(OPEN), said.append) == [Puzzle.parse(OPEN)]
    (warning,) = said
    assert "many solutions" in warning
    assert "Killer" in warning


@pytest.mark.parametrize(
    "group",
    [lambda p: p, lambda p: [p, p], lambda p: [{"puzzle": p}], lambda p: {"easy": [p]}],
    ids=range(4),
)
def test_an_unknown_key_above_the_puzzles_is_left_over(group):
    said = []
    assert read({"zipper": group(EASY)}, said.append)
    (warning,) = said
    assert "the key 'zipper' is not taken as a rule" in warning
    with pytest.raises(BadInput, match=r"the key 'zipper' is not understood.*many solutions"):
        read({"zipper": group(OPEN)})


def test_a_title_may_name_the_rules_that_its_grid_has():
    said, cages = [], [{"cells": ["r1c1", "r1c2"], "value": 3}]
    assert read({"title": "Killer 12", "size": 4, "cages": cages}, said.append)
    assert read(f"Diagonal\n{OPEN_GRID}", said.append, rules=["diagonal"])
    assert not said


def test_every_grid_is_checked_however_long_the_file():
    lines = [EASY] * 1500 + [OPEN]
    table = "puzzle,family\n" + "".join(f"{line},argyle\n" for line in lines)
    for text in (table, "\n".join(["Argyle", *lines])):
        with pytest.raises(BadInput, match=r"(?i)argyle' is not understood.*many solutions"):
            read(text)


def test_a_sample_checks_the_grids_that_it_draws():
    file = write_puzzles("Argyle", EASY, *[OPEN] * 50, EASY)
    with pytest.raises(BadInput, match=r"'Argyle' is not understood.*many solutions"):
        select(Selection(files=[file], sample=3), print)


def test_a_rule_below_its_grid_is_not_dropped():
    with pytest.raises(BadInput, match="'variant: diagonal' is not understood"):
        read(f"puzzle: {OPEN}\nvariant: diagonal\n")


def test_a_small_grid_may_have_a_title():
    assert len(read(f"Monday 2024-01-31, page 3\n{SMALL}")) == 1


@pytest.mark.parametrize("rows", [layouts.rows(Puzzle.parse(EASY)), GRID.split()], ids=range(2))
def test_a_grid_in_yaml(rows):
    for form in ("  - {}\n", "- {!r}\n"):
        assert read("name: one\ngrid:\n" + "".join(map(form.format, rows))) == [Puzzle.parse(EASY)]


def test_a_model_is_never_taken_for_a_grid():
    long_sum = "+".join(f"{n}*a" for n in range(100, 140))
    data = {"variables": {"a": "0..9"}, "constraints": ["a > 1"], "minimize": long_sum}
    data |= {"id": EASY, "notes": [EASY], "level": "sums", "rating": "40"}
    model = Model.from_json(data)
    for around in (data, [data], {"knights": [data]}, {"problem": data, "source": "a book"}):
        assert read(around) == [model]
    for puzzles in (model, [model], [data]):
        (entry,) = Reader(print).read_objects(puzzles)
        assert (entry.puzzle, entry.level, entry.rating) == (model, "sums", "40")


def test_one_odd_row_among_many_is_found_and_a_harmless_key_is_named_once():
    said, rows = [], [{"puzzle": EASY, "shelf": f"top {n}"} for n in range(100)]
    assert len(read([*rows, {"puzzle": OPEN}], said.append)) == 101
    assert len(said) == 1
    with pytest.raises(BadInput, match=r"line 404: dots: \[\[0, 1\]\] is not understood"):
        read([*rows, {"puzzle": OPEN, "dots": [[0, 1]]}])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (SMALL + "0 1 0\n0 0 0\n0 0 -1\n1 0 0\n", "line 5: '0 1 0 / 0 0 0.* looks like a rule"),
        (SMALL + "cage(3, [(1,1), (1,2)]).\n", r"line 5: 'cage\(3.* looks like a rule"),
        (SMALL + ". < . .\n", "looks like a rule"),
        (GRID.replace("\n", "5\n"), "9 rows of 10 cells; is a column extra"),
        ({"killer": [EASY]}, "needs its 'cages'"),
        ({"puzzle": SMALL, "signs": [[0, "<", 1]]}, "signs: .* looks like a rule"),
        ({"size": 4, "less": [["r1c1", "r1c2"]], "disjoint": True}, "disjoint: True is not"),
        ("|1 . .|.|\n|. .|2 .|\n|.|3 . .|\n|. .|. 4|\n", "the drawing of walls"),
        ("0 3 1 2\n0 2 1 4\n1 1 0 3\n1 4 0 2\n", "may be no Sudoku.* no solution"),
        ("c a graph\np edge 4 5\ne 1 2\ne 2 3\ne 3 4\ne 1 4\n", "promises 5 edges"),
        ("p wcnf 4 3\n1 2 3 0\n1 2 4 0\n1 -3 4 0\n", "expected `p cnf"),
        ({"puzzle": EASY, "ruleset": "Sums and dots apply."}, "'ruleset: Sums and dots apply.'"),
        (f'{{"puzzle": "{EASY}",\n"puzzle": "{OPEN}"}}', "line 2: the key 'puzzle' stands twice"),
        ({"size": 6, "puzzle": "1.....2..3.....4"}, "size is given as 6, but the grid has 16"),
        ({"size": 4, "cages": [{"sum": 3, "cells": [[1, 1], [1, 2]]}]}, "from 0 or 1"),
        ({"size": 4, "cages": [{"sum": 3, "cells": [[0, 1], [0, 4]]}]}, "from 0 or 1"),
        ({"size": 4, "cages": [{"sum": 3, "cells": [[0, 1]], "odd": True}]}, "'odd'"),
    ],
    ids=range(17),
)
def test_a_refusal_gives_the_true_cause(data, message):
    with pytest.raises(BadInput, match=message):
        read(data)


@pytest.mark.parametrize("base", [0, 1])
def test_cages_as_other_programs_write_them(base):
    top, bottom = ([[row + base, column + base] for column in (2, 3)] for row in (0, 3))
    cages = [{"id": 1, "sum": 3, "cells": top}, {"id": 2, "target": 7, "cells": bottom}]
    killer = Variant(4, cages=(Cage((2, 3), 3), Cage((14, 15), 7)))
    assert read({"size": 4, "cages": cages}) == [killer.problem()]
    cages = [{"target": 2, "operation": "/", "cells": top}, {"target": 4, "cells": bottom[:1]}]
    kenken = Variant(4, rules=("latin",), cages=(Cage((2, 3), 2, "/"), Cage((14,), 4, "+")))
    assert read({"grid": [[0] * 4] * 4, "cages": cages}) == [kenken.problem()]


def test_cages_that_cover_a_grid_give_its_size():
    cages = [{"sum": 10, "cells": [[row, column] for column in range(4)]} for row in range(4)]
    assert read({"cages": cages})[0].variant.size == 4


def test_hopeless_test_cases_are_still_puzzles():
    lines = [EASY, "1" * 81, "123456789" * 9, "11".ljust(81, "0")]
    assert len(read("\n".join(lines))) == len(read(lines)) == 4
    assert len(read("1100000000300004")) == 1
    cases = {"valid": EASY, "unique": EASY, "open": OPEN, "clash": lines[3]}
    assert len(read(cases, skip_bad=True)) == 4


def test_a_docstring_is_no_open_quotation():
    assert read(f'"""Boards, as we keep them.\n"""\nfirst = "{EASY}"\n') == [Puzzle.parse(EASY)]


def test_skip_bad_takes_the_grid_anyway():
    file = write_puzzles(OPEN, "1 2 < 1 3")
    assert "--skip-bad" in cli_here("sets", "show", "--file", file, code=2).stderr
    assert cli_here("sets", "show", "--file", file, "--skip-bad").stdout.split() == [OPEN]


KEYS = "puzzle puzzles grid cages cells sum op size rules type clues solution id zz diagonal"
LEAVES = [EASY, OPEN, JIGSAW, layouts.rows(Puzzle.parse(EASY)), "", "x", "r1c1", 0, 1, 4, 2.5, None]


def any_json(rng, depth):
    if not depth or rng.random() < 0.25:
        return rng.choice(LEAVES)
    items = [any_json(rng, depth - 1) for _ in range(rng.randrange(4))]
    return items if rng.random() < 0.5 else {rng.choice(KEYS.split()): item for item in items}


@given(st.integers(0, 10**9))
@settings(max_examples=200)
def test_any_json_gives_puzzles_or_a_clean_error(seed):
    try:
        read([any_json(Random(seed), 4)])
    except BadInput as error:
        assert str(error).startswith("file")


def test_what_is_left_over_may_run_beside_the_puzzles_or_be_nested_deeply():
    with pytest.raises(BadInput, match=r"line 4: clues: \[5, 6\]"):
        read({"puzzles": [EASY, OPEN], "clues": [None, [5, 6]]})
    with pytest.raises(BadInput, match="nested deeper"):
        read(f'{{"puzzle": "{EASY}", ' + '"a": {' * 600 + '"b": 2' + "}" * 601)
