"""Folders of format 3, as the release wrote them. Only the paths and the host's name were replaced,
and the partial ones were cut short.
"""

import csv
import json
import shutil
import sys
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT

import compare
from compare.runs.columns import PUZZLE_COLUMNS, RESULT_COLUMNS, in_format
from solvers import Model

FOLDERS = ROOT / "tests/runs"


def stored(folder, name):
    return pd.read_csv(Path(folder, name), dtype=str, keep_default_na=False)


def copy_of(name):
    """In the current folder, as if the libraries installed here had made it."""
    shutil.copytree(FOLDERS / name, "old")
    for file in Path("old").glob("*.py"):
        file.rename(file.name)
    manifest = json.loads(Path("old/run.json").read_text())
    for loaded in (solver["loaded"] for solver in manifest["solvers"]):
        if library := loaded["version"].partition(" ")[0]:
            loaded["version"] = f"{library} {metadata.version(library)}"
    for source in manifest["sources"]:
        source["sha256"] = source["sha256"][::-1]  # as if the named sets had grown since
    Path("old/run.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize("name", ["format3", "format3-partial", "format3-pickled", "format3-gate"])
def test_they_open_whole(name):
    shutil.copytree(FOLDERS / name, "old")
    run, rows = compare.load_run("old"), stored("old", "results.csv")
    for column in ("set", "solver", "status", "answer", "fault", "fault_at", "witness"):
        assert run.results[column].tolist() == rows[column].tolist()
    for column in ("index", "solutions", "wall_s", "cpu_s"):
        assert run.results[column].tolist() == pytest.approx(rows[column].astype(float).tolist())
    puzzles = stored("old", "puzzles.csv")
    for column in ("kind", "puzzle", "problem", "solution"):
        assert run.study.puzzles[column].tolist() == puzzles[column].tolist()
    run.write_report()
    assert Path("old/report.html").stat().st_size


def test_a_finished_one_keeps_its_findings_and_figures():
    outcome = compare.check(FOLDERS / "format3")
    wrong = outcome.findings[outcome.findings["kind"] == "wrong"]
    rows = stored(FOLDERS / "format3", "results.csv")
    assert wrong["solver"].tolist() == rows["solver"][rows["status"] == "wrong"].tolist() != []
    keys, figures = ["set", "kind", "solver"], ["solves", "answered", "median_s"]
    then = pd.read_csv(FOLDERS / "format3/summary.csv").set_index(keys)[figures]
    now = compare.load_run(FOLDERS / "format3").summary.set_index(keys)[figures]
    pd.testing.assert_frame_equal(now.loc[then.index], then, check_dtype=False, rtol=1e-3)


def test_a_gate_keeps_its_verdict():
    outcome = compare.check(FOLDERS / "format3-gate", pair=("old", "new"), threshold=20)
    assert (outcome.exit_code, outcome.verdict) == (3, "slower")
    assert outcome.speeds.loc[0, ["ratio", "total_ratio"]].tolist() == pytest.approx([2, 2], 0.02)
    assert compare.load_run(FOLDERS / "format3-gate").markdown().startswith("**FAILED")


@pytest.mark.parametrize(("name", "rows"), [("format3-partial", 28), ("format3-pickled", 4)])
def test_a_partial_one_resumes_in_its_own_format(name, rows):
    if "pickled" in name and sys.version_info[:2] != (3, 11):
        pytest.skip("the pickle holds bytecode of Python 3.11")
    copy_of(name)
    before = Path("old/results.csv").read_text()
    run = compare.resume("old", jobs=1)
    assert (len(run.results), run.partial, run.correct) == (rows, False, True)
    assert set(run.results["status"]) <= {"solved", "unsolvable", "unsupported"}
    after = Path("old/results.csv").read_text()
    assert after.startswith(before)
    assert len({len(row) for row in csv.reader(after.splitlines())}) == 1
    if "partial" in name:
        assert "the code of mrv, cpsat and python-constraint" in run.markdown()
        solvers = json.loads(Path("old/run.json").read_text())["solvers"]
        assert [solver["upgraded"] for solver in solvers] == [True, True, True, False]


def test_a_model_pairs_however_a_release_spelled_it_or_else_that_is_said():
    rows = [(a, (a * a) % 7) for a in range(9)]
    stated = {"table": [f"(a, b) in {rows}", "a + b == 6"], "global": ["all_equal([a, b])"]}
    released = {
        "table": {"constraints": [["(a, b) in ", 0, ""], "(a + b) == 6"], "tables": [str(rows)]},
        "global": {"constraints": ["a == b"]},
    }
    variables = {"a": "0..8", "b": "0..8"}
    models = [Model(variables, constraints, id) for id, constraints in stated.items()]
    compare.run(puzzles=models, solvers="tuples", out="new")
    shutil.copytree("new", "old")
    for name, columns in (("puzzles.csv", PUZZLE_COLUMNS), ("results.csv", RESULT_COLUMNS)):
        table = stored("old", name)[list(in_format(columns, 3))]
        if "problem" in table:
            keys = [{"variables": variables} | released[id] for id in table["id"]]
            table["problem"] = [json.dumps(key, separators=(",", ":")) for key in keys]
        table.to_csv(Path("old", name), index=False)
    manifest = json.loads(Path("old/run.json").read_text())
    Path("old/run.json").write_text(json.dumps(manifest | {"format": 3}))
    both = compare.load_run("old", "new")
    assert sorted(both.puzzles["id"]) == ["global", "global", "table"]
    assert "are not paired" in " ".join(both.warnings)
    outcome = str(compare.check("new", baseline="old"))
    assert "are not paired" in outcome and "the baseline lacks 1 puzzle" in outcome
