"""The bundled sets are what they claim to be, and the public ones are downloaded safely."""

import hashlib
import http.server
import threading
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

import pytest
from helpers import EASY, EVIL, HARD, MEDIUM, cli

import compare
from compare.api.generating import BUNDLED_KINDS
from compare.errors import CannotRun
from compare.puzzles import sets
from compare.puzzles.generating import generator, seventeen, variant_generator
from compare.puzzles.selection import Selection, select
from compare.puzzles.symmetry import equivalent, fingerprint, shuffled
from compare.verify import rules
from solvers import Board, Model, Puzzle
from solvers.cpsat import CpSat
from solvers.dlx import Dlx
from solvers.mrv import Mrv
from solvers.tuples import Tuples


def puzzles_of(name):
    table = compare.load_puzzles(name)
    assert len(table) == sets.named(name).puzzles
    return table, [Puzzle.parse(line) for line in table["puzzle"]]


def test_17hint_is_proper_inequivalent_and_as_hard_as_the_full_list():
    _, puzzles = puzzles_of("17hint")
    assert len({fingerprint(puzzle.givens) for puzzle in puzzles}) == len(puzzles) >= 2000
    assert {puzzle.clues for puzzle in puzzles} == {17}
    assert {len(Dlx().solve(puzzle, 2).solutions) for puzzle in puzzles} == {1}
    by_singles = sum(Mrv().solve(puzzle, 1).counters["guesses"] == 0 for puzzle in puzzles)
    by_tuples = sum(bool(Tuples().solve(puzzle, 1).solutions) for puzzle in puzzles)
    assert by_singles / len(puzzles) == pytest.approx(21_905 / 49_158, abs=0.03)
    assert by_tuples / len(puzzles) == pytest.approx(34_467 / 49_158, abs=0.03)


def test_no_symmetry_changes_a_fingerprint_or_a_count():
    rng = Random(0)
    for line in (EASY, EVIL, "." + HARD[1:40] + "." * 5 + HARD[45:]):
        puzzle = Puzzle.parse(line)
        copies = [shuffled(puzzle, rng) for _ in range(20)]
        assert len(set(copies)) == 20
        assert {fingerprint(copy.givens) for copy in copies} == {fingerprint(puzzle.givens)}
        assert len({len(generator.solutions(copy, 5000)) for copy in [puzzle, *copies]}) == 1


def test_the_walk_finds_new_seventeens():
    found = list(islice(seventeen.walk(Random(0)), 8))
    assert len({fingerprint(puzzle.givens) for puzzle in found}) == 8
    assert {(p.clues, len(Dlx().solve(p, 2).solutions)) for p in found} == {(17, 1)}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["graded", "16x16"])
def test_each_level_is_the_least_that_tuples_needs(name):
    table, puzzles = puzzles_of(name)
    assert [generator.level_of(puzzle) for puzzle in puzzles] == table["level"].tolist()
    assert set(Counter(table["level"]).values()) == {len(table) // 4}
    assert {len(Dlx().solve(puzzle, 2).solutions) for puzzle in puzzles} == {1}


def test_edge_has_the_counts_that_it_states():
    table, puzzles = puzzles_of("edge")
    assert set(table["level"]) == {"empty", "full", "clash", "unsolvable", "several"}
    for stated, puzzle in zip(table["id"][1:], puzzles[1:], strict=True):
        assert stated == f"solutions={len(Dlx().solve(puzzle, 10_000).solutions)}"


def generated(count, level=None, size=None, format="lines"):
    return compare.sets.generate(count=count, level=level, size=size, format=format)


def test_the_documented_commands_make_the_bundled_sets():
    assert generated(40, "edge", format="csv") == sets.named("edge").path.read_text()
    assert generated(4).split() == [EASY, MEDIUM, HARD, EVIL]
    made = cli("sets", "generate", "--level", "variants", "--count", 7).stdout
    assert made.splitlines() == sets.named("variants").path.read_text().splitlines()[:7]


def test_what_cannot_be_generated_is_refused(monkeypatch):
    monkeypatch.setattr(generator, "ATTEMPTS", 20)
    for words, cause in [
        (("evil", 4), "too small"),
        (("windoku", 6), "must be 4 or 9"),
        (("killer", 6, "csv"), "JSON Lines"),
        (("kiler",), "did you mean 'killer'"),
    ]:
        with pytest.raises(compare.BadInput, match=cause):
            generated(1, *words)


def test_variants_has_25_of_each_kind_with_one_solution():
    _, entries = select(Selection(["variants"]), print)
    assert Counter(entry.level for entry in entries) == dict.fromkeys(BUNDLED_KINDS, 25)
    assert len({entry.puzzle.key for entry in entries}) == sets.named("variants").puzzles
    assert [entry.puzzle.kind for entry in entries] == [entry.level for entry in entries]
    cpsat = CpSat()
    for entry in entries:
        answer = cpsat.solve(entry.puzzle, 2)
        assert (len(answer.solutions), answer.exhausted) == (1, True), entry.id
        assert rules.is_solution(
            entry.puzzle, type(rules.givens(entry.puzzle))(answer.solutions[0])
        )


@pytest.mark.parametrize("kind", variant_generator.KINDS)
def test_a_shuffle_keeps_the_rules_and_the_one_solution(kind):
    rng = Random(0)
    for size in variant_generator.sizes(kind):
        if size > 6:
            break
        variant, grid = variant_generator.proper(kind, size, rng)
        problem = variant.problem()
        copies = [equivalent(problem, grid, rng) for _ in range(6)]
        assert len({copy.key for copy, _ in copies}) > 1
        for copy, solution in copies:
            assert (copy.kind, copy.clues) == (kind, problem.clues)
            assert rules.is_solution(copy, solution)
            assert variant_generator.solutions(copy.variant, 2) == [bytes(solution)]


def test_a_shuffle_keeps_windows_and_says_when_it_knows_no_symmetry():
    board = Board(3, 3, ("diagonal", "windoku"))
    full = Puzzle(board, Dlx().solve(Puzzle(board, bytes(81)), 1).solutions[0])
    assert all(rules.is_solution(*equivalent(full, full.givens, Random(n))) for n in range(30))
    with pytest.raises(compare.BadInput, match="--shuffle cannot"):
        equivalent(Model({"a": "0..1"}, []), None, Random(0))


def test_level_then_index():
    table = compare.load_puzzles("graded", level="evil", index=3)
    assert table[["index", "level"]].to_numpy().tolist() == [[12, "evil"]]


@pytest.fixture
def mirror(monkeypatch):
    Path("served").mkdir()
    handler = partial(http.server.SimpleHTTPRequestHandler, directory="served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("COMPARE_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield Path("served")
        server.shutdown()


def test_a_set_is_downloaded_once_from_the_first_origin_with_the_right_checksum(mirror):
    digest = hashlib.sha256(EASY.encode()).hexdigest()
    known = sets.PuzzleSet("mine", 1, "", "", "mine.txt", dict.fromkeys("abc", digest))
    (mirror / "b").write_text(HARD)
    with pytest.raises(CannotRun, match=r"save it as .*cache/mine\.txt"):
        known.fetch(print)
    assert not known.path.exists()
    (mirror / "c").write_text(EASY)
    assert known.fetch(print).read_text() == EASY
    (mirror / "c").unlink()
    assert known.fetch(print).read_text() == EASY


def test_a_failed_download_says_which_file_to_put_where(mirror, monkeypatch):
    monkeypatch.setenv("COMPARE_DATA_DIR", "data")
    with pytest.raises(CannotRun, match=r"save it as data/17hint-all\.txt"):
        compare.run("17hint-all")
