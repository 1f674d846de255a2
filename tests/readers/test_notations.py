"""Other programs' notations for variants, and writing problems out again."""

import io
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import EASY, cli_here, write_puzzles

import compare
from compare.errors import BadInput
from compare.puzzles import sets
from compare.puzzles.selection import Selection, select
from compare.puzzles.writing import write
from compare.readers import Reader
from compare.verify import rules
from solvers import Cage, Variant
from solvers.cpsat import CpSat

ROW_CAGES = tuple(Cage(tuple(range(start, start + 9)), 45) for start in range(0, 81, 9))
SUMOCUE = "".join(f"{45 * 256 + cell // 9}:" for cell in range(81))


def read(text, **options):
    entries = Reader(print, **options).read_stream(io.BytesIO(text.encode()), "file")
    return [entry.puzzle for entry in entries]


@pytest.mark.parametrize(
    ("text", "variant"),
    [
        ("2x2x:1_2m3", Variant(4, bytes([1, 2, *[0] * 13, 3]), rules=("diagonal",))),
        ("3x4:10_2zzzzzl", Variant(12, bytes([10, 2]).ljust(144, b"\0"), (3, 4))),
        ("4j:p,l" + "_" * 12, Variant(4, regions=tuple(cell // 4 for cell in range(16)))),
        # The 72 open edges of the rows are 25 + 25 + 22, as the game writes them,
        (f"3x3k:zzzc,zzv{'_' * 72},{'45h' * 9}", Variant(9, cages=ROW_CAGES)),
        # or 26 + 26 + 20, as it reads them.
        (f"3x3k:zzzc,zzt{'_' * 72},{'45h' * 9}", Variant(9, cages=ROW_CAGES)),
        *(
            (
                f"9:{walls}_72,{'a45' * 9}",
                Variant(9, rules=("latin",), cages=tuple(c._replace(op="+") for c in ROW_CAGES)),
            )
            for walls in ("zzv", "y2v")
        ),
        ("2:b__,s1d2", Variant(2, cages=(Cage((0, 1), 1, "-"), Cage((2, 3), 2, "/")))),
        ("2:0R,0,1,0U,", Variant(2, b"\0\0\1\0", less=((1, 0), (1, 3)))),
        ("2a:0R,0L,0,0,", Variant(2, adjacent=((0, 1),))),
        ("3:0,1,0,0,0,2,0,0,0,", Variant(3, b"\0\1\0\0\0\2\0\0\0")),
        (f"3x3::k:{SUMOCUE}", Variant(9, cages=ROW_CAGES)),
        (f"3x3:d:k:{SUMOCUE}", Variant(9, rules=("diagonal",), cages=ROW_CAGES)),
        ("j<<<<<<<<" * 8 + ">>>>>>>>j", Variant(9, cages=ROW_CAGES)),
        ("order 3\r 0 -1 -1\r-1 2 -1\r-1 -1 -1", Variant(3, b"\1\0\0\0\3\0\0\0\0")),
    ],
    ids=range(15),
)
def test_each_notation(text, variant):
    assert read(f"# twice\n{text}\n\n{text}\n") == [variant.problem()] * 2


def test_a_killer_whose_arrows_are_all_diagonal():
    (killer,) = read("A" * 9 + ("B" + "`" * 8) * 8)
    assert killer.variant.cages[0] == Cage(tuple(range(0, 81, 10)), 10)
    assert len(killer.variant.cages) == 17


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3x3q:zzzc", "'3x3q' are not the parameters"),
        ("3x3:zzzb", "80 cells"),
        ("3x3k:zzzc", "has 3 parts"),
        ("4:_a,a1", "the walls do not cover"),
        ("2:b__,s1", "2 cages, but 1 clues"),
        ("2:0U,0,0,0,", "r1c1 points out of the grid"),
        ("2a:0R,0,0,0,", "but not the reverse"),
        (f"3x3::j:{SUMOCUE}", "rules :j are not supported"),
        (f"3x3::k:{SUMOCUE[6:]}", "80 fields"),
        ("j<<<<<<<<" * 8 + "><<<<<<<j", "not at a sum"),
        ("order 3\n0 1 -1\n-1 -1\n-1 -1 -1", "line 3: the row is not 3 numbers"),
        ("order 3\n0 1 -1", "1 rows, but its order is 3"),
    ],
    ids=range(12),
)
def test_a_slip_is_named(text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


@pytest.mark.parametrize(
    ("game", "kind"),
    [("solo", "2x3x"), ("solo", "6jk"), ("keen", "5"), ("unequal", "5"), ("unequal", "4adt")],
)
def test_fresh_ids_have_one_solution(game, kind):
    if not (program := shutil.which(f"sgt-{game}") or shutil.which(f"/usr/games/sgt-{game}")):
        pytest.skip("sgt-puzzles is not installed")
    problems = read(subprocess.check_output([program, "--generate", "3", f"{kind}#7"], text=True))
    assert len(problems) == 3
    for problem in problems:
        (solution,) = CpSat().solve(problem, 2).solutions
        assert rules.is_solution(problem, solution)


@pytest.mark.parametrize("name", ["edge", "variants", "classics"])
def test_a_set_comes_back_from_json_and_from_a_table(name):
    def facts(**source):
        entries = select(Selection(all=True, **source), lambda text: None)[1]
        return [(entry.puzzle, entry.id, entry.level, entry.rating) for entry in entries]

    entries = select(Selection([name], all=True), print)[1]
    Path("out").write_text("".join(write(iter(entries), "json", print)))
    table = compare.load_puzzles(name)
    table.to_csv("table")
    assert facts(sets=[name]) == facts(files=["out"]) == facts(puzzles=table)
    assert facts(sets=[name]) == facts(files=["table"])


def test_sets_show_keeps_rules_in_every_format():
    show = ["sets", "show", "--file", write_puzzles(EASY), "--rules", "latin"]
    (latin,) = read(EASY, rules=["latin"])
    assert latin.kind == "latin"
    assert read(cli_here(*show).stdout) == [latin]
    with pytest.raises(BadInput, match="unknown rule"):
        Selection(["edge"], rules=["knight"])
    with pytest.raises(BadInput, match="holds one problem"):
        list(write(Reader(print).read(write_puzzles(EASY, EASY, name="two.txt")), "xcsp3", print))
    (original,) = read(cli_here(*show, "--format", "xcsp3").stdout)
    model = original.as_model()
    assert model.variables == latin.as_model().variables
    assert len(model.constraints) == 18


def test_an_xcsp3_file_is_said_to_lose_its_helpers():
    model = {"variables": {"a": "0..1", "h": "0..1"}, "constraints": ["a <= h"], "helpers": ["h"]}
    show = ["sets", "show", "--file", write_puzzles(json.dumps(model)), "--format"]
    assert "cannot mark helpers, such as h" in cli_here(*show, "xcsp3").stderr
    assert not cli_here(*show, "minizinc").stderr


def test_a_public_set_may_be_one_list_in_a_program(monkeypatch):
    monkeypatch.setenv("COMPARE_DATA_DIR", ".")
    Path("all.js").write_text("const A = [\n  'a',\n];\nconst B = [\n  'b',\n  'c',\n];\n  'd',\n")
    assert sets.PuzzleSet("b", 2, "", "", "all.js", {"at": ""}, "B").listed() == ["b", "c"]
