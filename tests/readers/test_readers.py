"""Any file that users have is read exactly, or refused with file, line and cause."""

import gzip
import io
from pathlib import Path
from random import Random
from unittest import mock

import layouts
import numpy as np
import pandas as pd
import pytest
from helpers import EASY, HARD, MEDIUM, cli, cli_here, write_puzzles
from hypothesis import given, settings
from hypothesis import strategies as st

import compare
from compare.cli.prompt import ask_for_puzzle, parse_row
from compare.errors import BadInput
from compare.puzzles.symmetry import shuffled
from compare.readers import Reader
from compare.readers.sudoku.cells import Misread
from solvers import Board, Puzzle

GRID = layouts.grid(Puzzle.parse(EASY), ".")


def read(data, **options):
    data = data.encode() if isinstance(data, str) else data
    return list(Reader(print, **options).read_stream(io.BytesIO(data), "file"))


@st.composite
def puzzle_lists(draw, sizes=(4, 6, 9, 9, 9, 12, 16, 25)):
    board, rng = Board.of_size(draw(st.sampled_from(sizes))), Random(draw(st.integers(0, 10**6)))
    puzzles = []
    for _ in range(draw(st.integers(1, 4))):
        grid = shuffled(Puzzle(board, board.plain_solution()), rng).givens
        kept = rng.sample(range(board.cells), int(board.cells * rng.uniform(0.3, 0.7)))
        puzzles.append(Puzzle(board, bytes(d * (c in kept) for c, d in enumerate(grid))))
    return puzzles


@pytest.mark.parametrize("layout", layouts.TEXT)
@given(puzzle_lists(), st.sampled_from("0._?*-x"), st.sampled_from(list(layouts.SAVES)))
def test_every_layout_round_trips(layout, puzzles, blank, save):
    data = layouts.SAVES[save](layouts.TEXT[layout](puzzles, blank))
    assert [entry.puzzle for entry in read(data)] == puzzles


@given(puzzle_lists([9]), st.booleans())
@settings(max_examples=20)
def test_blanks_that_are_gaps_round_trip(puzzles, write_only):
    first = puzzles[0]
    cells = [[digit or None for digit in row] for row in layouts.rows(first)]
    for data in (layouts.grid(first, " "), layouts.numbers(first, "", ",")):
        assert [entry.puzzle for entry in read(data)] == [first]
    if any(cells[-1]) and any(row[-1] for row in cells):  # or the sheet itself is smaller
        assert [entry.puzzle for entry in read(layouts.workbook(cells, write_only))] == [first]
    table = [["Title"], [], ["puzzle", "level"], *([str(p), "easy"] for p in puzzles)]
    assert [entry.puzzle for entry in read(layouts.workbook(table, write_only))] == puzzles


@given(puzzle_lists(), st.sampled_from(list(layouts.TEXT)), st.randoms(use_true_random=True))
@settings(max_examples=500)
def test_a_mangled_file_gives_puzzles_or_a_clean_error(puzzles, layout, rng):
    data = layouts.mangled(layouts.TEXT[layout](puzzles, ".").encode(), rng)
    try:
        entries = read(data)
    except BadInput as error:
        assert str(error).startswith("file")
    else:
        assert all(len(e.puzzle.givens) == e.puzzle.board.cells for e in entries)
        assert all(max(e.puzzle.givens) <= e.puzzle.board.size for e in entries)


@pytest.mark.parametrize("layout", sorted(set(layouts.TEXT) - {"json rows", "json lines"}))
def test_a_lost_cell_is_never_passed_over(layout):
    text = layouts.TEXT[layout]([Puzzle.parse(line) for line in (EASY, MEDIUM, HARD)], "?")
    for at in [i for i, symbol in enumerate(text) if symbol == "?"][::7]:
        cut = text[:at] + text[at + (2 if text[at + 1] in ",\t" else 1) :]
        if text[at - 1 : at + 2] not in (",?\n", "\t?\n"):  # that leaves an empty cell: a blank
            with pytest.raises(BadInput, match=r"file, line \d+"):
                read(cut)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (f"{EASY}\n{MEDIUM[:-1]}\n", "line 2: 80 cells"),
        ("Grid 1\n" + GRID[10:] + "Grid 2\n" + GRID, "line 2: .* a row is missing"),
        ("puzzle,id\n4.3E+78,1\n", r"line 2: a spreadsheet .* 4.3E\+78"),
        (layouts.workbook([["puzzle", "id"], [4.3e78, 1]]), "line 2: a spreadsheet"),
        ("[" * 100_000, "nested deeper"),
        ("<a>" * 100, "nested deeper"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "entities"),
        ("1" * (2 << 20), "longer than the limit"),
        (gzip.compress(b"\n" * (1 << 22)), "the limit"),
        (gzip.compress(EASY.encode())[:-9], "damaged"),
        ("." * 36 * 36, "limit is 25x25"),
        (EASY.encode("utf-16-le"), "UTF-16 or 32 with a BOM"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "not a text file"),
    ],
    ids=range(13),
)
def test_bad_files(data, message):
    with pytest.raises(BadInput, match=message):
        read(data)


def test_numbers_as_spreadsheets_spell_them():
    text = layouts.numbers(Puzzle.parse(EASY), "0", ",").replace("3", "3.0").replace("9", "9E+00")
    assert str(read(text)[0].puzzle) == EASY


def test_metadata_and_a_supplied_solution_are_kept(capsys):
    answer = compare.run([], write_puzzles(EASY), "mrv").results["answer"][0].replace("/", "")
    header = "name,quizzes,solutions,difficulty,rating,author"
    file = write_puzzles(header, f"a,{EASY},{answer},Easy,1.5,me", f"b,{HARD},{answer},Hard,7,me")
    first, second = compare.load_puzzles(files=file).to_dict("records")
    kept = [first[name] for name in ("id", "solution", "level", "rating", "author")]
    assert kept == ["a", answer, "easy", "1.5", "me"]
    assert second["solution"] == ""
    assert "line 3: the supplied solution is not one" in capsys.readouterr().err


def test_skip_bad_counts_and_without_it_nothing_is_printed():
    file = write_puzzles(EASY, MEDIUM[1:], HARD)
    assert cli_here("sets", "show", "--file", file, code=2).stdout == ""
    done = cli_here("sets", "show", "--file", file, "--skip-bad")
    assert done.stdout.split() == [EASY, HARD]
    assert "skipped 1 bad puzzle" in done.stderr


def test_clashing_givens_are_named_and_a_box_is_suggested():
    file = write_puzzles(Puzzle(Board.of_box("3x2"), Board.of_box("3x2").plain_solution()))
    done = cli_here("sets", "show", "--file", file)
    assert "the givens clash: r1c3 and r2c1" in done.stderr
    assert "--box 3x2" in done.stderr
    assert cli_here("sets", "show", "--file", file, "--box", "3x2").stderr == ""


def test_folders_and_standard_input():
    Path("some/more").mkdir(parents=True)
    Path("some/a.txt").write_text(GRID)
    Path("some/more/b.gz").write_bytes(gzip.compress(HARD.encode()))
    assert cli_here("sets", "show", "--file", "some").stdout.split() == [EASY, HARD]
    assert cli("sets", "show", "--file", "-", stdin=GRID).stdout.split() == [EASY]
    assert "No such file" in cli_here("sets", "show", "--file", "nowhere", code=2).stderr


@pytest.mark.parametrize("line", ["53..7....", "53  7    ", "5 3 0 0 7 0 0 0 0", "53? ?7? ???"])
def test_a_typed_row(line):
    assert list(parse_row(line, 9)) == [5, 3, 0, 0, 7, 0, 0, 0, 0]


@pytest.mark.parametrize("line", ["", "53  7", "53..7.....", "53..7...z"])
def test_a_badly_typed_row(line):
    with pytest.raises(Misread):
        parse_row(line, 9)


def test_a_typed_row_that_clashes_is_refused_at_once(monkeypatch, capsys):
    first, *others = GRID.split()
    typed = iter(["7...2...7", first, "3........", *others])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    assert ask_for_puzzle(Board.of_size(9)) == Puzzle.parse(EASY)
    said = capsys.readouterr().err
    assert "row 1: r1c1 and r1c9 are both 7 in row 1; type that row again" in said
    assert "r1c1 and r2c1 are both 3" in said


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-32"])
def test_encodings(encoding):
    (entry,) = read(f"puzzle;author\n{EASY};Zoë Šimek\n".encode(encoding))
    assert (str(entry.puzzle), entry.author) == (EASY, "Zoë Šimek")


def test_a_long_run_of_grids_is_read_in_parts():
    for text in (GRID, f"{GRID}\n", layouts.bordered(Puzzle.parse(EASY), ".")):
        with mock.patch("compare.readers.sudoku.text.LONG_BLOCK", 50):
            assert [str(entry.puzzle) for entry in read(text * 40)] == [EASY] * 40


def test_sparse_grids_with_gaps_are_read_exactly_or_refused():
    refused = 0
    for line in compare.load_puzzles("17hint", sample=200)["puzzle"]:
        puzzle = Puzzle.parse(line)
        for text in (layouts.grid(puzzle, " "), layouts.bordered(puzzle, " ")):
            found = read(f"Grid 1\n{GRID}Grid 2\n{text}Grid 3\n{GRID}")
            assert [str(entry.puzzle) for entry in found] == [EASY, line, EASY]
        try:
            (entry,) = read("Title,,,,,,,,\n,,,,,,,,\n" + layouts.numbers(puzzle, "", ","))
            assert entry.puzzle == puzzle
        except BadInput as error:
            assert "its place is unclear" in str(error)
            refused += 1
    assert refused < 20


@given(puzzle_lists([12, 16]))
@settings(max_examples=20)
def test_large_grids_with_gaps(puzzles):
    barred = "".join(
        "|" + "|".join(f"{d or '':2}" for d in row) + "|\n" for row in layouts.rows(puzzles[0])
    )
    for text in (barred, layouts.grid(puzzles[0], " ")):
        assert [entry.puzzle for entry in read(text)] == puzzles[:1]


ROWS = np.array(layouts.rows(Puzzle.parse(EASY)))


@pytest.mark.parametrize(
    "text",
    [
        f"name,puzzle\nfirst,{EASY}\n#N/A,{EASY}\n",
        ",".join(f"c{n}" for n in range(81)) + f"\n{','.join(EASY)}" * 2,
        f"1.\n{GRID}\n2.\n{GRID}",
        f"- `{EASY}`\n- `{EASY}`\n",
        f"1: {' '.join(GRID.split())}\n" * 2,
        f"{ROWS!r}\n\n{ROWS!r}",
        f"{ROWS * 1.0}\n\n{ROWS * 1.0}",
        f"{EASY}\n[State]\n{HARD}\n\n{EASY}\n",
    ],
    ids=range(8),
)
def test_more_ways_to_write_a_puzzle_twice(text):
    assert [str(entry.puzzle) for entry in read(text)] == [EASY, EASY]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{EASY} 1.2 {HARD} 2.0", "line 1: there are two puzzles"),
        (f"{EASY}\n{HARD.replace('.', '#')}\n", "line 2: '#' at r1c1"),
        (f"{GRID}\n{GRID.replace('.', 'o')}", "line 11: 'o' at r1c2"),
        (f"{EASY}\n{EASY[:64]}\n", "line 2: 64 cells, but a 9x9 puzzle has 81"),
    ],
    ids=range(4),
)
def test_what_looks_like_a_puzzle_is_not_passed_over(text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


@pytest.mark.parametrize(
    "write", [lambda t: t.to_csv(index=False), lambda t: t.to_json(orient="records")]
)
def test_an_id_or_a_comment_does_not_stand_in_for_the_puzzle(write):
    rows = [("1", EASY, "fine"), ("1230341221434321", HARD, "fine"), ("3", "", MEDIUM)]
    table = pd.DataFrame(rows, columns=["id", "puzzle", "comment"])
    assert [(e.id, str(e.puzzle)) for e in read(write(table[:2]))] == [row[:2] for row in rows[:2]]
    with pytest.raises(BadInput, match="the puzzle is missing"):
        read(write(table))


def test_a_second_column_of_puzzles_is_pointed_out(capsys):
    read(f"id,puzzle1,puzzle2\n1,{EASY},{HARD}\n")
    assert "column 3 looks like puzzles too" in capsys.readouterr().out
