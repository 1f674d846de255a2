"""Folders of format 4, as the release wrote them. Only the paths and the host's name were replaced,
and the partial one was cut short. Their problems come from a CP-SAT script, in two formulations,
and from a MiniZinc model. That release translated both.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, needs

import compare
from compare.engine import registry

FOLDERS = ROOT / "tests/runs"


def stored(name, file):
    return pd.read_csv(FOLDERS / name / file, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("name", ["format4", "format4-partial", "format4-gate"])
def test_they_open_whole(name):
    shutil.copytree(FOLDERS / name, "old")
    run, rows = compare.load_run("old"), stored(name, "results.csv")
    for column in ("set", "solver", "status", "answer", "id", "formulation", "caveats"):
        assert run.results[column].tolist() == rows[column].tolist()
    for column in ("objective", "bound"):
        assert run.results[column].tolist() == [int(n) if n else None for n in rows[column]]
    assert run.results["wall_s"].tolist() == rows["wall_s"].astype(float).tolist()
    assert run.puzzles["problem"].tolist() == stored(name, "puzzles.csv")["problem"].tolist()
    assert run.write_report().stat().st_size


def test_a_finished_one_keeps_its_curves_and_figures():
    run = compare.load_run(FOLDERS / "format4")
    assert len(run.improvements) == len(stored("format4", "improvements.csv"))
    assert set(run.results["solver_seed"]) == {1, 2}
    keys, figures = ["set", "solver"], ["rank", "solves", "answered", "median_s", "borda"]
    then = pd.read_csv(FOLDERS / "format4/summary.csv").set_index(keys)[figures]
    now = run.summary.set_index(keys)[figures]
    pd.testing.assert_frame_equal(now.loc[then.index], then, check_dtype=False, rtol=1e-3)


def test_a_gate_keeps_its_verdict():
    outcome = compare.check(FOLDERS / "format4-gate", pair=("old", "new"))
    assert (outcome.exit_code, outcome.verdict) == (3, "slower")
    assert outcome.speeds.loc[0, "total_ratio"] == pytest.approx(1.81, 0.02)


@needs("minizinc")
def test_a_run_that_began_on_translations_is_finished_on_them():
    shutil.copytree(FOLDERS / "format4-partial", "old")
    manifest = json.loads(Path("old/run.json").read_text())
    cpsat, minizinc = (solver["loaded"] for solver in manifest["solvers"])
    cpsat["version"] = f"ortools {registry.adapter('cpsat').version}"
    here = compare.run(sets="edge", index=1, solvers="minizinc", out="new").folder
    loaded = json.loads((here / "run.json").read_text())["solvers"][0]["loaded"]
    minizinc["version"] = loaded["version"]
    Path("old/run.json").write_text(json.dumps(manifest))
    before = Path("old/results.csv").read_text()

    run = compare.resume("old", jobs=1)

    assert Path("old/results.csv").read_text().startswith(before)
    assert json.loads(Path("old/run.json").read_text())["format"] == 4
    assert not Path("old/originals").exists()
    keys = ["id", "formulation", "solver", "repeat"]
    now = run.results.sort_values(keys)
    finished = compare.load_run(FOLDERS / "format4").results.sort_values(keys)
    for column in (*keys, "status", "objective"):
        assert now[column].tolist() == finished[column].tolist()
    # CP-SAT makes the branches that it made for the release, so it has had the same model.
    if cpsat["version"] == "ortools 9.15.6755":
        by_cpsat = [table["guesses"][table["solver"] == "cpsat"] for table in (now, finished)]
        assert by_cpsat[0].tolist() == by_cpsat[1].tolist()
