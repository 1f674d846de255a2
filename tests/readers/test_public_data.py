"""Against public puzzle sets and files, which are not part of the project."""

import csv

import pytest
from helpers import SHARED, public_data

import compare
from compare.errors import BadInput
from compare.puzzles import sets
from compare.puzzles.symmetry import fingerprint
from compare.readers import Reader
from compare.verify import rules
from solvers import Puzzle
from solvers.bitboard import Bitboard
from solvers.dlx import Dlx
from solvers.tuples import Tuples

pytestmark = public_data


@pytest.fixture(autouse=True)
def filled_cache(own_folder, monkeypatch):
    monkeypatch.setenv("COMPARE_DATA_DIR", str(SHARED / "puzzles"))


def puzzles_of(name, **more):
    return [Puzzle.parse(line) for line in compare.load_puzzles(name, **more)["puzzle"]]


def test_every_format_is_read_exactly():
    samples = sorted((SHARED / "formats").glob("*.expected"))
    assert samples
    for expected in samples:
        table = compare.load_puzzles(files=expected.with_suffix(""))
        assert table["puzzle"].tolist() == expected.read_text().split(), expected.name


def test_every_misread_is_read_or_refused_for_its_true_cause():
    samples = sorted((SHARED / "misreads").glob("*.expected*"))
    assert samples
    for expected in samples:
        try:
            table = compare.load_puzzles(files=expected.with_suffix(""))
        except BadInput as error:
            may_be_refused = expected.suffix == ".expected-or-refused"
            assert ("in a layout that" if may_be_refused else "needs pyarrow") in str(error)
        else:
            assert table["puzzle"].tolist() == expected.read_text().split(), expected.name


def test_a_variant_has_its_solution_or_is_refused_for_its_rules():
    samples = sorted((SHARED / "misreads/variants").glob("*.solution*"))
    assert samples
    for answer in samples:
        try:
            (entry,) = Reader(print).read(answer.with_suffix(""))
        except BadInput as error:
            assert answer.suffix == ".solution-or-refused"
            assert "docs/variants.md" in str(error), answer.name
        else:
            solution = entry.puzzle.read_answer(answer.read_text().strip())
            assert entry.puzzle.kind != "classic"
            assert rules.is_solution(entry.puzzle, solution), answer.name


def test_every_variant_is_solved_by_its_recorded_solution():
    answers = sorted((SHARED / "problems").glob("*/*.solutions"))
    assert answers
    for file in answers:
        entries = Reader(print).read(file.with_suffix(""))
        for entry, answer in zip(entries, file.read_text().split(), strict=True):
            assert rules.is_solution(entry.puzzle, entry.puzzle.read_answer(answer)), file.name
    assert len(list(Reader(print).read(SHARED / "problems/killer/tarek-42.txt"))) == 42
    assert {e.puzzle.kind for e in Reader(print).read(SHARED / "problems/latin")} == {"latin"}


@pytest.mark.slow
def test_every_set_has_its_stated_count():
    with (SHARED / "puzzles/SOURCES.tsv").open() as sources:
        counts = {r["set"]: int(r["puzzles"]) for r in csv.DictReader(sources, delimiter="\t")}
    assert {name: len(compare.load_puzzles(name)) for name in counts} == counts
    assert {name: sets.named(name).puzzles for name in counts} == counts


@pytest.mark.parametrize(
    ("name", "level", "counts"),
    [
        ("17hint-all", None, [0, 71, 34_467]),
        ("top1465", None, [0, 0, 143]),
        ("top95", None, [0, 0, 15]),
        ("tadepalli", "easy", [21, 23, 23]),
        ("tadepalli", "medium", [3, 10, 21]),
        ("tadepalli", "hard", [0, 7, 15]),
        ("tadepalli", "evil", [3, 4, 12]),
    ],
)
def test_tuples_solves_exactly_so_many(name, level, counts):
    puzzles, solvers = puzzles_of(name, level=level), [Tuples(1), Tuples(2), Tuples()]
    assert [sum(bool(s.solve(p, 1).solutions) for p in puzzles) for s in solvers] == counts


@pytest.mark.slow
def test_every_bundled_seventeen_is_equivalent_to_one_of_the_complete_list():
    known = {fingerprint(puzzle.givens) for puzzle in puzzles_of("17hint-all")}
    assert len(known) == 49_158
    assert {fingerprint(puzzle.givens) for puzzle in puzzles_of("17hint")} <= known


def test_bitboard_counts_serg_as_dlx_does():
    bitboard, dlx = Bitboard(), Dlx()
    for puzzle in puzzles_of("serg"):
        count = len(bitboard.solve(puzzle, 50).solutions)
        assert count == len(dlx.solve(puzzle, 50).solutions) >= 2
