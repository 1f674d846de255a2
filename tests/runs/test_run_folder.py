"""Run folders: each format, files saved again, and damage."""

import contextlib
import csv
import shutil
from pathlib import Path
from random import Random

import pandas as pd
import pytest
from helpers import EASY, ROOT
from hypothesis import given
from hypothesis import strategies as st
from stored import stored, stored_rows

import compare
from compare.engine.rows import Improvement, Row
from compare.errors import BadInput
from compare.puzzles.generating import variant_generator
from compare.readers.entry import Entry
from compare.runs.audit import audit
from compare.runs.columns import FORMAT, PUZZLE_COLUMNS, RESULT_COLUMNS, Column, in_format
from compare.runs.lines import header, lines_of
from compare.runs.reader import read_table
from compare.runs.record import load_record
from compare.runs.spelling import spelling_of
from compare.runs.writer import Writer, digest_of
from compare.verify import rules
from compare.verify.fault import Fault, FaultKind
from solvers import Model, Puzzle
from solvers.worker.wire import Reply

RESULTS, PUZZLES = Path("run/results.csv"), Path("run/puzzles.csv")
NINE = Puzzle.parse(EASY)
GRID = NINE.board.plain_solution()
REPLY = Reply("", 1.5e-5, 0.25, yardsticks=(1e-4, 2e-4, 3.125e-5), build_s=1e-5, peak_mb=31.5)
FAULTS = [
    Fault((0, 1), "r1c1 and r1c2 are both 3 in row 1", FaultKind.BAD_GRID),
    Fault((80,), "the given 3 at r9c9 was changed", FaultKind.CHANGED_GIVEN),
    Fault((), "dlx: timeout, past the limit of 2 s", FaultKind.UNCONFIRMED),
    Fault((), "only 1 of its 2 differ", FaultKind.FALSE_COUNT),
    Fault(
        (9,),
        f"r2c1 need not be 3, r1c1; has {Puzzle(NINE.board, GRID)}",
        FaultKind.UNSOUND_DEDUCTION,
        witness=GRID,
    ),
    Fault((), f"Zoë has {Puzzle(NINE.board, GRID)}", FaultKind.FALSE_NONE, witness=GRID),
]


def faulty_rows():
    for index, fault in enumerate(FAULTS, 1):
        status = "unsolvable" if fault.kind == "unconfirmed" else "wrong"
        entry = Entry(NINE, "=Müller; €", index)
        yield Row(entry, 1, "Zoë", status, b"", f"{fault}; r5c5", REPLY, "host", fault)


def table(folder="run"):
    return load_record(Path(folder)).results


@pytest.mark.parametrize("folder_format", range(1, FORMAT + 1))
def test_every_format_has_its_own_columns_and_loads_with_all(folder_format):
    stored_rows("run", list(faulty_rows()), folder_format)
    for path, columns in ((RESULTS, RESULT_COLUMNS), (PUZZLES, PUZZLE_COLUMNS)):
        header, *lines = csv.reader(path.read_text().splitlines())
        assert header == list(in_format(columns, folder_format))
        assert {len(line) for line in lines} == {len(header)}
    record = load_record(Path("run"))
    assert (list(record.results), list(record.puzzles)) == ([*RESULT_COLUMNS], [*PUZZLE_COLUMNS])
    assert set(record.puzzles["kind"] + record.puzzles["problem"]) == {"classic"}
    assert record.results[["fault", "fault_at", "witness"]].to_numpy().tolist() == [
        [f.kind, " ".join(rules.names(NINE, f.cells)), NINE.answer_text(f.witness or b"")]
        for f in FAULTS
    ]
    numbers = record.results.loc[0, ["warm_yardstick_s", "build_s", "peak_mb"]].dropna().tolist()
    assert numbers == {1: [], 2: [3.125e-5]}.get(folder_format, [3.125e-5, 1e-5, 31.5])


@pytest.mark.parametrize("name", ["format1", "format2", "format2-partial"])
def test_the_releases_folders_open_whole(name):
    released = pd.read_csv(ROOT / "tests/runs" / name / "results.csv")
    loaded = compare.load_run(ROOT / "tests/runs" / name).results
    assert loaded["status"].tolist() == released["status"].tolist()
    assert loaded["wall_s"].tolist() == released["wall_s"].tolist()


def test_problems_of_every_kind_come_back_and_are_verified_again():
    entries = [Entry(Model({"é": "-9..9", "b": [2]}, ['é  * b == -4 # "x",\n']), solution=(-2, 2))]
    for kind in variant_generator.KINDS:
        variant, grid = variant_generator.proper(kind, 4, Random(0))
        problem = variant.problem()
        entries.append(Entry(problem, solution=grid if problem.form == "units" else tuple(grid)))
    rows = []
    for entry in entries:
        entry.index = len(rows)
        for solver, answer in (
            ("right", entry.solution),
            ("wrong", entry.solution[:1] * 2 + entry.solution[2:]),
        ):
            rows.append(Row(entry, 1, solver, "solved", answer, "", REPLY, "host"))
    stored_rows("run", rows)
    audit(record := load_record(Path("run")))
    assert record.entries() == entries
    assert digest_of(record.entries()) == record.manifest.puzzles_sha256
    assert record.puzzles["kind"].tolist() == ["model", *variant_generator.KINDS]
    assert record.results["status"].tolist() == ["solved", "wrong"] * len(entries)
    assert record.results.loc[1, ["answer", "fault_at"]].tolist() == ["é=-2 b=-2", "b"]
    edit(PUZZLES, "* b", "@ b")
    with pytest.raises(BadInput, match=r"puzzles.csv, line 2: damaged: constraint 1"):
        load_record(Path("run"))


@pytest.mark.parametrize("folder_format", range(1, FORMAT + 1))
def test_a_last_row_without_its_newline_counts_and_a_torn_one_does_not(folder_format):
    rows = list(faulty_rows())
    stored_rows("run", rows, folder_format)
    whole = RESULTS.read_bytes()
    start, last_field = whole.rindex(b"\n", 0, -1) + 1, whole.rindex(b",") + 1
    # Cut just before its last field, a row is one whose last field is empty.
    for end in [0, 10, *range(start, last_field, 3), *range(last_field + 1, len(whole))]:
        RESULTS.write_bytes(whole[:end])
        kept = 0 if end < start else len(rows) - (end < len(whole) - 1)
        if end % 10 == 0 or end > len(whole) - 9:
            assert len(table()) == kept, whole[:end]
        with contextlib.closing(Writer(Path("run"))) as writer:
            writer.continue_in(folder_format)
            writer.append(rows[kept:])
        assert RESULTS.read_bytes() == whole


@pytest.mark.parametrize("kind", ["int", "float", "exact"])
def test_a_new_last_column_may_be_a_number(kind):
    columns = RESULT_COLUMNS | {"new": Column(kind, lambda row: 1250, since=FORMAT + 1)}
    whole = header(columns) + "".join(lines_of(list(faulty_rows())[:2], columns))
    path = Path("results.csv")

    def values_in(text):
        path.write_text(text)
        return read_table(path, columns)["new"].tolist()

    assert values_in(whole) == values_in(whole.rstrip()) == [1250, 1250]
    for end in range(whole.rindex(",") + 2, len(whole) - 1):
        assert values_in(whole[:end]) == [1250]
    if kind != "exact":  # An objective's value may be empty, and these two may not.
        assert values_in(whole[: whole.rindex(",") + 1]) == [1250]


def test_a_curve_keeps_every_digit_and_one_without_its_row_is_dropped():
    large = -(2**70) - 1
    curve = (Improvement(0.5, None, large - 5), Improvement(1, 0), Improvement(2, large, large))
    rows = [row._replace(curve=curve) for row in faulty_rows()]
    stored_rows("run", rows)
    RESULTS.write_text("".join(RESULTS.read_text().splitlines(keepends=True)[:-1]))
    assert len(load_record(Path("run")).improvements) == 3 * (len(rows) - 1)
    with contextlib.closing(Writer(Path("run"))) as writer:
        writer.continue_in(FORMAT)
        writer.append(rows[-1:])
    record = load_record(Path("run"))
    points = record.improvements[["time_s", "objective", "bound"]]
    assert list(points.itertuples(index=False)) == list(curve) * len(rows)
    last = record.results[["objective", "bound", "first_s", "best_s"]]
    assert set(last.itertuples(index=False)) == {(large, large, 1, 2)}


def save_again(path, encoding="utf-8", separator=",", newline="\r\n", empty=None, more=0):
    header, *lines = csv.reader(path.read_text().splitlines())
    if separator == ";":
        floats = [RESULT_COLUMNS.get(name, ["text"])[0] == "float" for name in header]
        lines = [
            [
                f.replace(".", ",").upper() if is_float else f
                for f, is_float in zip(line, floats, strict=True)
            ]
            for line in lines
        ]
    lines = [[*line, *[""] * more] for line in (header, *lines)]
    if empty is not None:
        blank = [""] * len(lines[0]) * empty
        lines = [blank, lines[0], blank, *lines[1:3], blank, *lines[3:], blank, blank]
    with path.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream, delimiter=separator, lineterminator=newline).writerows(lines)


@pytest.mark.parametrize(
    "how",
    [
        {"encoding": "utf-8-sig"},
        {"encoding": "cp1252"},
        {"encoding": "utf-16", "separator": "\t"},
        {"separator": ";"},
        {"newline": "\r"},
        {"empty": 0},
        {"more": 2},
        {"encoding": "cp1252", "separator": ";", "empty": 1},
    ],
    ids=str,
)
def test_a_file_saved_again_reads_like_a_clean_one_and_takes_more_rows(how):
    *rows, last = faulty_rows()
    stored_rows("clean", [*rows, last])
    shutil.copytree("clean", "run")
    RESULTS.write_text("".join(RESULTS.read_text().splitlines(keepends=True)[:-1]))
    save_again(RESULTS, **how)
    save_again(PUZZLES, **how)
    pd.testing.assert_frame_equal(table(), table("clean")[:-1])
    assert load_record(Path("run")).entries() == load_record(Path("clean")).entries()
    with contextlib.closing(Writer(Path("run"))) as writer:
        writer.continue_in(FORMAT)
        writer.append([last])
        with pytest.raises(BadInput, match="in use"):
            Writer(Path("run"))
    pd.testing.assert_frame_equal(table(), table("clean"))


@given(st.text(min_size=1), st.sampled_from([0, 3000]))
def test_our_own_files_are_always_read_as_utf_8(text, lines):
    plain = "abcdefghijklmnopqrstuvwxyz,1\n" * lines
    Path("own.csv").write_bytes(f"set,index\n{plain}{text},1\n".encode())
    assert spelling_of(Path("own.csv")).encoding == "utf_8"


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("run.json", f'"format": {FORMAT}', '"format": 99', "a newer version wrote it"),
        ("run.json", f'"format": {FORMAT},', '"format": 2', r"run.json, line 3: damaged"),
        ("run.json", '"timeout": 10.0', '"timeout": "x"', r"settings.timeout"),
        ("run.json", '"timeout": 10.0', '"timeout": -1', r"run.json.*timeout"),
        ("results.csv", ",solved,", ",fine,", "results.csv, line 2: damaged: there is no such"),
        ("results.csv", "\nmade,2,", "\n\n,,,\nmade,2x,", "line 6: damaged: index"),
        ("results.csv", ",solved,1,", ",solved,1,x", "line 2: damaged: wall_s"),
        ("results.csv", ",solved,", ",solved,,,,", "line 2: damaged"),
        ("results.csv", ",2,mrv", ",1,mrv", "has a row already"),
        ("results.csv", "status", "state", "line 1: damaged: there is no column 'status'"),
        ("results.csv", "made", "other", "no such puzzle"),
        ("puzzles.csv", "3x3,.", "3x3,", "puzzles.csv, line 2: damaged: the puzzle is not a grid"),
        ("puzzles.csv", "3x3", "3y3", "puzzles.csv, line 2: damaged"),
    ],
)
def test_damage_is_named(name, old, new, message):
    stored("run", {"mrv": [1e-3, 1e-3]}, repeat=2)
    edit(f"run/{name}", old, new)
    for action in (compare.load_run, compare.resume, compare.check):
        with pytest.raises(BadInput, match=message):
            action("run")


def test_any_damage_at_all_gives_a_clean_error_or_a_report():
    stored("run", {"mrv": [1e-3, 1e-3]}, repeat=3)
    rng, refused = Random(0), 0
    for _ in range(120):
        path = Path("run", rng.choice(["run.json", "results.csv", "puzzles.csv"]))
        whole = path.read_bytes()
        at = rng.randrange(len(whole))
        junk = rng.choice([b"", b",", b"\n", b'"', b"\x00", b"\xff", b"-", b"9" * 30, b"0"])
        path.write_bytes(whole[:at] + junk + whole[at + rng.choice([0, 1, 5]) :])
        try:
            compare.load_run("run").markdown()
        except BadInput:
            refused += 1
        path.write_bytes(whole)
    assert 0 < refused < 120
