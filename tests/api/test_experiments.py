"""Whole jobs: a class, a paper and a notebook."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EVERYTHING, ROOT, cli, needs, results

import compare

STUDENTS = {
    "array": ("array", "wrong"),
    "by-cell": ("line", "solved"),
    "constructor": ("zeros", "solved"),
    "generator": ("rows", "solved"),
    "method": ("strings", "solved"),
    "no-library": ("No module named 'my_search'", "error"),
    "script": ("cmd:python3 submissions/script/sudoku.py", "error"),
}


def solvers_of(folder):
    return {s["label"]: s for s in json.loads(Path(folder, "run.json").read_text())["solvers"]}


def test_seven_styles_are_graded_by_one_command_and_each_gets_its_own_report():
    shutil.copytree(ROOT / "examples/submissions", "submissions")
    puzzles = ["--set", "graded", "--level", "easy", "--sample", 2, "--timeout", 60, "--jobs", 1]
    cli("run", *puzzles, "--solver", "submissions/*/sudoku.py:solve", "--out", "run", code=1)
    rows, solvers = results("run"), solvers_of("run")
    assert list(solvers) == list(STUDENTS)
    for label, (said, status) in STUDENTS.items():
        assert set(rows["status"][rows["solver"] == label]) == {status}
        solver = solvers[label]
        assert said in (solver["failure"] or solver["loaded"]["found"]["takes"])
        page = compare.load_run("run", solvers=[label]).write_report().read_text()
        assert [name for name in STUDENTS if f"submissions/{name}/" in page] == [label]


@pytest.mark.slow
@needs("pdflatex")
def test_a_config_runs_a_sweep_that_is_extended_and_printed_as_latex():
    shutil.copytree(ROOT / "examples", "paper")
    config = Path("paper/experiment.toml")
    if EVERYTHING:  # it installs the old version
        config.write_text(
            config.read_text().replace('# "python-constraint@', '"python-constraint@')
        )
    cli("run", "--config", config, "--sample", 2, "--timeout", 60, "--jobs", 1, "--out", "run")
    before = Path("run/results.csv").read_bytes()
    shutil.rmtree("paper")
    compare.run(extend="run", solvers="sat")

    solvers = solvers_of("run")
    sweep = [solver["options"] for label, solver in solvers.items() if label.startswith("cpsat")]
    assert [(each["linearization_level"], each["cp_model_presolve"]) for each in sweep] == [
        (level, presolve) for level in "02" for presolve in ("true", "false")
    ]
    versions = {s["loaded"]["version"] for label, s in solvers.items() if "constraint" in label}
    assert len(versions) == 1 + EVERYTHING
    assert [label for label, solver in solvers.items() if solver["added"]] == ["sat"]
    assert Path("run/results.csv").read_bytes().startswith(before)
    assert results("run")["status"].tolist() == ["solved"] * 2 * len(solvers)

    tables = cli("report", "run", "--format", "latex").stdout
    assert r"linearization\_level" in tables.replace(r"\allowbreak{}", "")
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}"
        f"\n{tables}\n"
        r"\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, capture_output=True)


CELLS = [
    """
def solve(rows):
    blanks = [(r, c) for r in range(4) for c in range(4) if not rows[r][c]]
    for r, c in blanks:
        rows[r][c] = TOTAL - sum(rows[r])
    return rows

TOTAL = 10
""",
    """
import compare
import numpy as np

puzzles = [".2343.1221.3432.", np.array([[1, 2, 3, 0], [3, 4, 0, 2], [2, 0, 4, 3], [0, 3, 2, 1]])]
run = compare.run(solvers=[solve, "cpsat"], puzzles=puzzles, jobs=1, out="run")
run
""",
]


def test_a_notebook_compares_a_function_from_a_cell_with_cpsat(monkeypatch):
    nbclient = pytest.importorskip("nbclient")
    import nbformat

    kernel = Path("jupyter/kernels/this/kernel.json")
    kernel.parent.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel.write_text(json.dumps({"argv": argv, "display_name": "this", "language": "python"}))
    for name in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(Path("jupyter").absolute()))
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    nbclient.NotebookClient(book, kernel_name="this", timeout=200).execute()
    rows = results("run")
    assert (
        rows[["solver", "status"]].to_numpy().tolist()
        == [["cpsat", "solved"], ["solve", "solved"]] * 2
    )
    shown = book.cells[1].outputs[-1]["data"]["text/html"]
    assert "<table" in shown
    assert "cpsat" in shown
