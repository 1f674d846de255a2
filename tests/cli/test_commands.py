"""The command line as a newcomer meets it."""

import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMPARE, FAULTY, MEDIUM, ROOT, cli, installs, results

import compare
from compare.api.listener import Listener
from compare.api.solving import solve


def test_the_main_job():
    done = cli("run", "--set", "17hint", "--sample", 6, "--timeout", 1)
    assert "a seeded sample of 6 of the 2,000 puzzles" in done.stdout.splitlines()[0]
    (folder,) = Path("reports").iterdir()
    assert done.stdout.endswith(f"Report: {folder}/report.html\n")
    names = {"run.json", "puzzles.csv", "results.csv", "summary.csv", "report.html"}
    assert {path.name for path in folder.iterdir()} == names
    rows = results(folder)
    assert set(rows["solver"]) == {"elimination", "tuples", "python-constraint", "cpsat"}
    assert len(rows) == 24
    assert set(rows["status"]) <= {"solved", "stuck", "timeout"}


def test_a_large_named_set_is_sampled_unless_all_is_given():
    class StopOncePlanned(Listener):
        def planned(self, folder, manifest, missing):
            raise compare.CannotRun(f"{missing} solves")

    for flags, solves in [({}, 200), ({"all": True}, 2000)]:
        with pytest.raises(compare.CannotRun, match=f"^{solves} solves$"):
            compare.run("17hint", [], "bitboard", listener=StopOncePlanned(), **flags)


def test_help_loads_no_heavy_library():
    done = cli("--help", program=[sys.executable, "-X", "importtime", "-m", "compare"])
    assert "Exit codes" in done.stdout
    assert not [name for name in ("numpy", "pandas", "rich") if f" {name}\n" in done.stderr]


def test_the_lists():
    assert "workers=1" in cli("solvers").stdout
    listed = [line.split()[:3] for line in cli("sets").stdout.splitlines()]
    assert ["17hint", "2000", "bundled"] in listed and ["17hint-all", "49158", "no"] in listed
    assert "did you mean '17hint'" in cli("sets", "fetch", "17hints", code=2).stderr


def test_the_prompt_on_a_terminal():
    rows = [MEDIUM[start : start + 9] for start in range(0, 81, 9)]
    typed = [rows[0].replace(".", " "), "12", rows[2], "back", "9\x7f" + rows[1], *rows[2:]]
    ours, theirs = pty.openpty()
    os.write(ours, "\n".join(typed).encode() + b"\n")
    done = subprocess.run([*COMPARE, "solve"], stdin=theirs, capture_output=True, text=True)
    assert "that is 2 cells, not 9" in done.stderr
    assert done.stdout == f"{solve(MEDIUM)}\n"


@pytest.mark.parametrize(
    ("rule", "rows", "refusal"),
    [
        ("diagonal", ["1234", "....", "....", "...1", "...."], "both 1 in diagonal 1"),
        ("latin", ["1234", "2341", "3412", "...."], None),
    ],
)
def test_the_prompt_holds_each_row_to_the_rules_that_were_given(rule, rows, refusal):
    ours, theirs = pty.openpty()
    os.write(ours, "\n".join(rows).encode() + b"\n\x04")
    command = [*COMPARE, "solve", "--box", "2x2", "--rules", rule, "--hint"]
    done = subprocess.run(command, stdin=theirs, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("type that row again") == bool(refusal)
    assert refusal is None or refusal in done.stderr


@pytest.mark.parametrize(
    "error", ["ZeroDivisionError", "MemoryError", "EOFError", "BrokenPipeError", "BaseException"]
)
def test_a_fault_of_ours_gets_one_message_and_exit_4(error):
    program = (
        "from compare.cli import app, main\n"
        "@app.command()\n"
        f"def faulty(): raise {error}(32, 'oops')\n"
        "main()"
    )
    (line,) = cli("faulty", program=[sys.executable, "-c", program], code=4).stderr.splitlines()
    assert line.startswith(f"error: compare itself failed, and no solver is to blame: {error}")
    assert line.endswith(":3 in faulty)")


def installed_code(site):
    """The contents of the files of both packages, and the entry points, by path."""
    patterns = ("compare/**/*", "solvers/**/*", "*.dist-info/entry_points.txt", "bin/*")
    paths = [path for pattern in patterns for path in Path(site).glob(pattern)]
    return {
        path.relative_to(site): path.read_bytes()
        for path in paths
        if path.is_file() and path.suffix != ".pyc"
    }


@installs
def test_an_install_runs_beside_a_users_solvers_py(tmp_path, monkeypatch):
    """An install from git has the same files as one from a wheel, so only one of them is run."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "reports", "tests")
    shutil.copytree(ROOT, "source", ignore=ignored)
    git = ["git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", "./source"], check=True)
    (wheel,) = Path().glob("*.whl")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        subprocess.run([*git, *words], check=True)
    for site, target in (("site", wheel), ("from-git", f"git+file://{tmp_path}/source")):
        subprocess.run([*pip, "install", "--no-deps", "--target", site, target], check=True)
    assert installed_code("site") == installed_code("from-git")

    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    shutil.copy(FAULTY / "sound.py", "solvers.py")
    installed = {"program": ["site/bin/compare"]}
    words = ["run", "--set", "17hint", "--index", 1, "--solver", "cpsat", "--timeout", 5]
    done = cli(*words, "--solver", "solvers.py:solve")
    assert "No answer was wrong in 2" in done.stdout
    sets = ["--set", "17hint", "--set", "variants", "--set", "classics"]
    cli("run", *sets, "--index", 1, "--timeout", 1, "--jobs", 1, "--out", "run", **installed)
    rows = results("run")
    assert (len(rows), set(rows.query("solver == 'cpsat'")["status"])) == (12, {"solved"})
    assert "error" not in set(rows["status"])
    Path("m.mzn").write_text(
        'include "globals.mzn"; array[1..3] of var 1..3: x; constraint circuit(x);'
    )
    assert "circuit([" in cli("sets", "show", "--file", "m.mzn", **installed).stdout
    assert list(Path("site/solvers/minizinc/gecode").glob("*.mzn"))
    words = ["gate", "--set", "graded", "--sample", 20, "--solver", "sat", "--old", "mrv"]
    assert "new got slower" in cli(*words, code=3, **installed).stdout
    assert list(Path("site/solvers/cpsat/__pycache__").glob("__init__*"))
