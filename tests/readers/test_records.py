"""What in a file is puzzle, answer, rule, or only stands beside them."""

import io
import json
import sys
from pathlib import Path

import layouts
import numpy as np
import pandas as pd
import pytest
from helpers import EASY, HARD, write_puzzles

from compare.errors import BadInput
from compare.puzzles.selection import Selection, select
from compare.readers import Reader, streams
from solvers import Model, Puzzle

ANSWER = "371569428582174369946382157865943271793216584124857936659438712217695843438721695"
GRID = layouts.grid(Puzzle.parse(EASY), ".")
ROWS = np.array(layouts.rows(Puzzle.parse(EASY)))
CAGES = [{"cells": ["r1c1", "r1c2"], "value": 10}]
MODEL = {"id": "demo", "variables": {"a": [1, 2, 3], "b": "0..9"}, "constraints": ["a < b"]}
SHA256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"


def read(data, **options):
    text = data if isinstance(data, str) else json.dumps(data, indent=1)
    return list(Reader(print, **options).read_stream(io.BytesIO(text.encode()), "file"))


def numbered(*cases):
    return pytest.mark.parametrize("data", cases, ids=range(len(cases)))


@numbered(
    {"level": "hard", "puzzles": [EASY] * 200, "solutions": [ANSWER] * 200},
    {"keys": [ANSWER] * 200, "all": [EASY] * 200},
    [{"a": ANSWER, "q": EASY}] * 200,
    [[EASY, ANSWER]] * 200,
    f"in: {EASY}\nwant: {ANSWER}\ngot: {ANSWER}\n" * 200,
    f"{ANSWER},{EASY}\n" * 200,
    "<a>" + f"<puzzle>{EASY}</puzzle><solution>{ANSWER}</solution>" * 200 + "</a>",
)
def test_an_answer_is_never_taken_for_a_puzzle(data):
    answer = Puzzle.parse(ANSWER).givens
    assert [(str(e.puzzle), e.solution) for e in read(data)] == [(EASY, answer)] * 200


@numbered(
    "    A short list that we keep around for timing our own code.\n\n" + EASY,
    "Sudoku board, i.e. rows, and columns of the digits 1 to 9 in any order\na, b, c\n" + EASY,
    GRID + "\nI017\nI035\nE060053\nE070033\n",
    GRID + "\n1 2 7\n1 4 5\n2 1 5\n2 2 8\n",
    f"{EASY}\nsha256: {SHA256}\n{SHA256}\n",
    "3\n1\n" + layouts.numbers(Puzzle.parse(EASY), "0", "\t").replace("\n", "\t\n"),
    f"#{HARD}\n// {HARD}\n{EASY}\n",
    f"{EASY}\n\n7.25\n10.5\n8.31\n9.12\n\n1.2 3.4 5.6\n",
    f"{EASY}\nSolutions\n{Puzzle.parse(ANSWER[::-1])}\n",
    f":0000:x:{EASY[:1]}+7{EASY[2:]}::::",
    "int rows[81] = {\n" + "".join(f"{n}, " * 9 + "\n" for n in range(9)) + "};\n" + GRID,
    f"id,puzzle,rating\n1,{EASY},3\nTotal,,3\n",
    {"puzzle": EASY, "rating": float("inf"), "sum": SHA256, "moves": [[1, 2, 3, 4]] * 9},
    {"puzzles": [EASY, f"#{HARD}"], "ratings": [2.5] * 16, "stars": [1, 2, 3, 4, 5] * 8},
    {"puzzle": EASY, "current": ANSWER[:9] + EASY[9:], "font": {"size": 12}},
)
def test_what_stands_beside_a_puzzle_does_not_stop_the_file(data):
    assert [str(entry.puzzle) for entry in read(data)] == [EASY]


@numbered(
    {"puzzle": EASY, "rules": ["diagonal"]},
    {"puzzle": EASY, "isDiagonal": True, "windoku": False},
    {"meta": {"variant": "Diagonal Sudoku"}, "puzzles": [EASY]},
    {"diagonal": [EASY]},
    f"puzzle,variant\n{EASY},diagonal\n",
    f"Variant: diagonal\n{GRID}",
    f'<opensudoku><game data="{EASY}" variant="diagonal"/></opensudoku>',
    f'// mine\n```json\n{{"puzzle": "{EASY}", "rules": ["diagonal"]}}\n```\n',
)
def test_a_rule_is_never_dropped(data):
    assert [entry.puzzle.key for entry in read(data)] == [f"3x3+diagonal {EASY}"]


def test_cages_make_a_killer_in_json_and_in_a_table():
    table = pd.DataFrame({"puzzle": [EASY], "cages": [json.dumps(CAGES)]}).to_csv()
    for data in ({"puzzle": EASY, "cages": CAGES}, table):
        assert read(data)[0].puzzle.as_json() == {"puzzle": EASY, "cages": CAGES}


def test_a_loose_word_is_no_rule_but_is_pointed_out(capsys):
    assert read(f"{EASY} diagonal")[0].puzzle.kind == "classic"
    assert "line 1: 'diagonal' is not taken as a rule" in capsys.readouterr().out
    assert read(f"{EASY} diagonal", rules=["diagonal"])[0].puzzle.kind == "diagonal"
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"puzzle": EASY, "rules": {"antiKnight": True}}, "the rule 'antiknight' is not supported"),
        ({"puzzle": "1.....2..3.....4", "lines": [["r1c1"]]}, "lines: .* looks like a rule"),
        ({"puzzle": EASY, "constraints": [{"type": "thermo"}]}, "the rule 'thermo'"),
        (f"puzzle,variant\n{EASY},\n{EASY},sandwich\n", "line 3: the rule 'sandwich'"),
        ({"puzzle": EASY, "type": "killer"}, "needs its 'cages'"),
        ({"size": 4, "cages": [{"cells": ["r5c1"], "value": 1}]}, "'r5c1' is not a cell"),
        ([MODEL, MODEL | {"constraints": ["a < c"]}], r"line 16: constraint 1, .*: c is not"),
        (MODEL | {"optimum": "a"}, "'optimum'"),
        (MODEL | {"constraints": ["a == 9**9**9"]}, "constraint 1"),
        (MODEL | {"variables": {"a": "0..1000000000000"}}, "past the limit"),
        ({"puzzles": [EASY, HARD[1:]]}, r"line 4: 80 cells.* \(at puzzles\[1\]\)"),
        (f"{EASY[:47]}:1:{ANSWER}", "47 cells"),
    ],
    ids=range(12),
)
def test_a_mistake_is_named(data, message):
    with pytest.raises(BadInput, match=message):
        read(data)


def test_a_layout_that_is_not_read_is_said_to_be():
    file = write_puzzles(9, 29, *(f"{row}\t{row}\t{row}" for row in range(1, 10)))
    with pytest.raises(BadInput, match=r"no puzzle in a layout that compare reads: .*puzzles\.md"):
        list(Reader(print).read(file))


def test_json_past_the_limit_is_refused_unread():
    with Path("big.json").open("w+b") as stream:
        stream.write(b'{"puzzles": [' + f'"{EASY}", '.encode() * 2000)
        size = stream.truncate(streams.MAX_DOCUMENT + 1)
        stream.seek(0)
        with pytest.raises(BadInput, match="over the limit of 512 MB"):
            list(Reader(print).read_stream(stream, "big.json", size))
        assert stream.tell() <= streams.MB


def test_parquet_is_read_with_pyarrow_and_named_without(monkeypatch):
    pytest.importorskip("pyarrow")
    table = {"quizzes": [EASY, HARD], "solutions": [ANSWER, None], "variant": [None, "latin"]}
    pd.DataFrame(table).to_parquet("data")
    first, second = Reader(print).read("data")
    assert (str(first.puzzle), first.solution) == (EASY, Puzzle.parse(ANSWER).givens)
    assert (str(second.puzzle), second.puzzle.kind) == (HARD, "latin")
    Path("cut").write_bytes(Path("data").read_bytes()[:-20])
    with pytest.raises(BadInput, match="the Parquet file is damaged"):
        list(Reader(print).read("cut"))
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(BadInput, match="it is Parquet, which needs pyarrow"):
        list(Reader(print).read("data"))


def given(puzzles, **more):
    return [entry.puzzle for entry in select(Selection(puzzles=puzzles, **more), print)[1]]


@numbered(
    *(EASY, GRID, GRID.split(), Puzzle.parse(EASY), {"puzzle": EASY}, ROWS.tolist(), ROWS),
    *(ROWS.ravel(), np.where(ROWS, ROWS, np.nan)),
)
def test_puzzles_in_memory_one_or_many(data):
    assert given(data) == [Puzzle.parse(EASY)]
    assert given([data] * 9) == given(iter([data] * 9)) == [Puzzle.parse(EASY)] * 9


def test_tables_and_models_in_memory():
    table = pd.DataFrame({"puzzle": [EASY, EASY], "solution": [ANSWER, None]})
    for data in (table, table["puzzle"], np.stack([ROWS] * 2), pd.DataFrame([ROWS.ravel()] * 2)):
        assert given(data) == [Puzzle.parse(EASY)] * 2
    assert given(pd.DataFrame(ROWS)) == [Puzzle.parse(EASY)]
    model = Model.from_json(MODEL)
    assert given(model) * 3 == given([model, MODEL, MODEL | {"id": "other"}])
    (square,) = given(np.zeros((36, 36), int), rules=["latin"])
    assert square.variant.size == 36


@numbered([EASY, "hello"], [EASY, None], [EASY, EASY[1:]], [EASY, {"level": "easy"}])
def test_each_item_in_memory_must_be_a_puzzle(data):
    with pytest.raises(BadInput, match="puzzles, item 2: "):
        given(data)
    assert given(data, skip_bad=True) == [Puzzle.parse(EASY)]


def test_skip_bad_goes_past_a_whole_file_but_needs_one_puzzle():
    bad, good = write_puzzles(EASY[1:], name="bad"), write_puzzles(EASY, name="good")
    sources, entries = select(Selection(files=[bad, good], skip_bad=True), print)
    assert ([source.skipped for source in sources], len(entries)) == ([1, 0], 1)
    with pytest.raises(BadInput, match="every puzzle was bad"):
        select(Selection(files=[bad], skip_bad=True), print)


def test_a_character_beyond_ascii_is_never_taken_for_a_blank():
    wide = EASY.translate({ord("0") + digit: 0xFF10 + digit for digit in range(10)})
    (entry,) = read(json.dumps({"puzzle": wide}))
    assert entry.puzzle == Puzzle.parse(EASY)
    misprinted = EASY.replace("3", "é", 1)
    for text in (misprinted, json.dumps({"puzzle": misprinted})):
        with pytest.raises(BadInput):
            read(text)


def test_blank_lines_above_xml_count_in_its_messages():
    with pytest.raises(BadInput, match="line 4: invalid XML"):
        read("\n\n\n<a><b></a>")
