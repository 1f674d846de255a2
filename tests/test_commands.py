"""The command line as a newcomer meets it."""

import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMPARE, EASY, EVIL, FAULTY, HARD, MEDIUM, ROOT, cli, installs, results

import compare
from solvers import Puzzle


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
    assert len(compare.run("17hint", [], "bitboard").results) == 200
    assert len(compare.run("17hint", [], "bitboard", all=True).results) == 2000


def test_help_loads_no_heavy_library():
    done = cli("--help", program=[sys.executable, "-X", "importtime", "-m", "compare"])
    assert "Exit codes" in done.stdout
    assert not [name for name in ("numpy", "pandas", "rich") if f" {name}\n" in done.stderr]


def test_the_lists():
    assert "workers=1" in cli("solvers").stdout
    assert [line.split()[:3] for line in cli("sets").stdout.splitlines()[1::4]][:2] == [
        ["17hint", "2000", "bundled"],
        ["17hint-all", "49158", "no"],
    ]
    assert "did you mean '17hint'" in cli("run", "--set", "17hints", code=2).stderr


@pytest.mark.parametrize(
    ("puzzle", "words"),
    [
        (EASY, "The solution is unique."),
        ("." * 16, "There is more than one solution: r"),
        ("33" + EASY[2:], "the givens clash, as r1c1 and r1c2 are both 3 in row 1"),
        ("12345678." + "." * 8 + "9" + "." * 63, "no solution: r1c9 has no candidate left"),
        (
            ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........",
            "no sol",
        ),
    ],
    ids=range(5),
)
def test_solve_says_how_many_solutions_or_why_none(puzzle, words):
    assert words in cli("solve", puzzle).stdout


def test_solve_takes_a_pipe_a_source_and_a_solver():
    assert "|[3] " in cli("solve", stdin=EASY).stdout
    assert (
        "tuples: stuck"
        in cli("solve", "--set", "graded", "--index", 4, "--solver", "tuples").stdout
    )
    wrong = cli("solve", EASY, "--solver", f"{FAULTY}/functions.py:repeats_a_digit", code=1)
    assert "!3!" in wrong.stdout
    assert "80 cells" in cli("solve", EASY[1:], code=2).stderr
    assert "no puzzle" in cli("solve", "hello", code=2).stderr


def test_explain_gives_every_step_that_the_solver_counts():
    counters = compare.run("graded", [], "tuples", index=3).results["counters"][0]
    steps = sum(int(pair.split("=")[1]) for pair in counters.split())
    text = cli("solve", HARD, "--explain").stdout
    assert text.count("can only be") == steps > 81 - Puzzle.parse(HARD).clues
    assert " goes from r" in text
    assert "remaining candidates" in cli("solve", EVIL, "--explain").stdout


def test_the_prompt_on_a_terminal():
    rows = [MEDIUM[start : start + 9] for start in range(0, 81, 9)]
    typed = [rows[0].replace(".", " "), "12", rows[2], "back", "9\x7f" + rows[1], *rows[2:]]
    ours, theirs = pty.openpty()
    os.write(ours, "\n".join(typed).encode() + b"\n")
    done = subprocess.run([*COMPARE, "solve"], stdin=theirs, capture_output=True, text=True)
    assert "that is 2 cells, not 9" in done.stderr
    assert done.stdout == cli("solve", MEDIUM).stdout


@installs
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_beside_a_users_solvers_py(source, tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "reports", "tests")
    shutil.copytree(ROOT, "source", ignore=ignored)
    pip = [sys.executable, "-m", "pip", "-q"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "./source"], check=True)
        (target,) = Path().glob("*.whl")
    else:
        git = ["git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
            subprocess.run([*git, *words], check=True)
        target = f"git+file://{tmp_path}/source"
    subprocess.run([*pip, "install", "--no-deps", "--target", "site", target], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    shutil.copy(FAULTY / "sound.py", "solvers.py")
    words = ["run", "--set", "17hint", "--index", 1, "--solver", "cpsat", "--timeout", 1]
    for program in (["site/bin/compare"], COMPARE):
        assert (
            "No answer was wrong in 2"
            in cli(*words, "--solver", "solvers.py:solve", program=program).stdout
        )
    assert list(Path("site/solvers/__pycache__").glob("cpsat*"))
