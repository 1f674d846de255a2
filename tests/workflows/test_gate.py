"""Versions of a solver, really run: by `gate`, by `history`, and by `check --baseline`."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest
from helpers import FAULTY, ROOT, cli, needs, results, strays, write_puzzles

import compare
from compare.puzzles.symmetry import shuffled
from solvers import Board, Puzzle

NINE = Board.of_size(9)
REGRESSIONS = f"{FAULTY}/regressions.py"


@pytest.fixture(autouse=True)
def puzzles(own_folder):
    """Fifty with one blank each, of which one starts with 1 and 2."""
    first = Puzzle(NINE, NINE.plain_solution())
    others = (shuffled(first, Random(seed)) for seed in range(99))
    grids = [first, *(grid for grid in others if grid.givens[:2] != b"\1\2")][:50]
    write_puzzles(*(grid.with_given(40, 0) for grid in grids))


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    return subprocess.check_output(["git", *identity, *words], text=True).strip()


def commit(subject, **files):
    if not Path(".git").exists():
        git("init", "-q")
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    git("add", *files or ["-u"])
    git("commit", "-q", "--allow-empty", "-m", subject)
    return git("rev-parse", "--short", "HEAD")


def solver_doing(units, answer="fill(rows)"):
    source = Path(REGRESSIONS).read_text()
    return f"{source}\ndef solve(rows):\n    work({units})\n    return {answer}\n"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("plain", "a_few_far_slower", 3),
        ("side_by_side", "one_after_another", 3),
        ("plain", "traced", 3),
        ("plain", "cached", 3),
        ("plain", "hangs", 1),
    ],
)
def test_the_regressions_that_solvers_really_have(old, new, code):
    old, new = (f"mine={REGRESSIONS}:{name}" for name in (old, new))
    outcome = compare.gate([], "puzzles.txt", new, old=old, timeout=0.3, out="gate")
    assert outcome.exit_code == code, str(outcome)
    assert str(compare.check("gate", pair=("old", "new"), threshold=5)) == str(outcome)
    if "few" in new:
        assert outcome.findings.set_index("kind")["puzzle"][["slower on"]].iloc[0].endswith(" #1")
    if "hangs" in new:  # it does not wait for every timeout
        assert (results("gate")["status"] == "timeout").sum() < 5

    limits = {"timeout": 0.02, "sample": 3} if "hangs" in new else {"repeat": 3}
    compare.run([], "puzzles.txt", old, out="baseline", **limits | {"timeout": 10})
    compare.run([], "puzzles.txt", new, out="new", **limits)
    coarse = compare.check("new", "baseline", strict=True)
    assert coarse.verdict in ("wrong", "slower", "cannot tell"), str(coarse)
    assert coarse.exit_code in (1, 2, 3)
    assert not strays()


def test_against_a_commit_with_junit_and_markdown():
    head = commit(
        "First", **{"sub/mine.py": "from helper import solve", "sub/helper.py": solver_doing(10)}
    )
    Path("sub/helper.py").write_text(solver_doing(30))
    before = git("status", "--porcelain", "--untracked-files=no")
    words = ["--file", "../puzzles.txt", "--solver", f"{Path.cwd()}/sub/mine.py:solve"]
    words += ["--against", "HEAD", "--junit", "j.xml", "--format", "markdown", "--out", "../run"]
    done = cli("gate", *words, code=3, cwd="sub")
    assert done.stdout.startswith("**FAILED: new got slower.**")
    assert ElementTree.parse("sub/j.xml").find("*/*[failure]").get("name") == "no slowdown"
    old, new = json.loads(Path("run/run.json").read_text())["solvers"]
    assert (old["label"], new["label"], new["commit"]) == ("old", "new", f"{old['commit']}-dirty")
    assert old["commit"].startswith(head)
    assert git("status", "--porcelain", "--untracked-files=no") == before
    assert not Path(old["folder"]).exists()


def test_a_package_on_the_path_comes_from_the_commit_too(monkeypatch):
    """As after `pip install -e`. The old version is wrong, which is not held against the new."""
    commit("First", **{"src/mine/__init__.py": solver_doing(10, "wrong(rows)")})
    Path("src/mine/__init__.py").write_text(solver_doing(10))
    monkeypatch.setenv("PYTHONPATH", str(Path("src").absolute()))
    outcome = compare.gate([], "puzzles.txt", "mine:solve", against="HEAD", out="run")
    assert results("run").groupby("solver")["status"].unique().to_dict() == {
        "old": ["wrong"],
        "new": ["solved"],
    }
    assert (outcome.exit_code, outcome.verdict) == (0, "cannot tell")


@needs("cc")
def test_each_side_is_built_and_a_wrong_answer_fails():
    source = (ROOT / "examples/fewest.c").read_text()
    commit("First", **{"mine.c": source})
    Path("mine.c").write_text(source.replace("'0' + digit", "'1'"))
    flags = {"solver": "pipe:./mine", "files": "puzzles.txt", "against": "HEAD"}
    outcome = compare.gate(**flags, build="cc -o mine mine.c")
    assert (outcome.exit_code, set(outcome.findings["solver"])) == (1, {"new"})
    with pytest.raises(compare.CannotRun, match="status 7; it said: error: no"):
        compare.gate(**flags, build="echo error: no; echo bye; exit 7")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")
@pytest.mark.parametrize(
    ("name", "pinned"), [("tells_its_cores", True), ("computes_in_a_thread", False)]
)
def test_only_solvers_that_use_one_core_are_pinned(name, pinned):
    solver = f"{REGRESSIONS}:{name}"
    outcome = compare.gate([], "puzzles.txt", solver, old=solver, threshold=300, out="run")
    assert outcome.verdict == "no change"
    assert ("1" in Path("cores").read_text().split()) == pinned
    assert json.loads(Path("run/run.json").read_text())["pinned"] == pinned


def test_what_cannot_be_told_is_never_passed():
    crashes, plain = f"{REGRESSIONS}:crashes", f"{REGRESSIONS}:plain"
    for solver, budget, why in ((crashes, 60, "nothing was verified"), (plain, 1e-3, "partial")):
        outcome = compare.gate([], "puzzles.txt", solver, old=solver, budget=budget, strict=True)
        assert (outcome.exit_code, outcome.verdict) == (2, "cannot tell")
        assert outcome.headline.startswith("CANNOT TELL")
        assert why in outcome.headline


def test_a_function_needs_no_file():
    def new(rows):
        return None

    assert compare.gate([], "puzzles.txt", new, old=f"{REGRESSIONS}:plain").exit_code == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({}, "one of --against"),
        ({"against": "HEAD", "old": "dlx"}, "one of --against"),
        ({"against": "--all"}, "has no commit '--all'"),
        ({"against": "HEAD", "solver": f"{REGRESSIONS}:plain"}, "not loaded from this repository"),
        ({"against": "HEAD", "solver": print}, "needs the solver as a spec"),
        ({"old": "dlx", "budget": 0}, "--budget"),
        ({"old": "dlx", "threshold": "5"}, "--threshold"),
        ({"old": "dlx", "smaple": 3}, "did you mean 'sample'"),
    ],
    ids=range(8),
)
def test_misuse_leaves_nothing_behind(flags, words):
    commit("First", **{"mine.py": solver_doing(1)})
    with pytest.raises(compare.BadInput, match=words):
        compare.gate(**{"files": "puzzles.txt", "solver": "mine.py:solve"} | flags)
    assert not list(Path().glob("reports/*"))


def test_history_names_the_commit_that_stepped_and_passes_over_a_gap():
    names = []
    for number in range(1, 11):
        source = solver_doing(10 if number < 6 else 25) + "(" * (number == 9)
        names.append(commit(f"Change {number}", **{"mine.py": source}))
    words = ["--file", "puzzles.txt", "--solver", "mine.py:solve", "--threshold", 50]
    words += ["--revisions", f"{names[0]}..HEAD", "--build", "! tail -c1 mine.py | grep '('"]
    done = cli("history", *words, "--sample", 20, "--out", "run", code=3)
    table, said = done.stdout.split("\n\n")
    assert [name for name in names if name in said] == [names[5]]
    assert said.startswith(f"Slower at {names[5]} (Change 6): ")
    assert [line.split()[0] for line in table.splitlines()[1:]] == names
    assert table.splitlines()[9].split()[1] == "gap"
    assert f"Slower at {names[5]}" in Path("run/report.html").read_text()


def test_history_names_where_answers_broke_and_stops_measuring_what_hangs():
    answers = ["fill(rows)", "hangs(rows)", "hangs(rows)", "fill(rows)", "(", "wrong(rows)"]
    names = [commit(a, **{"mine.py": solver_doing(1, a)}) for a in [*answers, "wrong(rows)"]]
    flags = {"revisions": f"{names[0]}..", "threshold": 300, "timeout": 0.3, "sample": 10}
    outcome = compare.history([], "puzzles.txt", "mine.py:solve", **flags)
    states = ["first", "broke", "still broken", "no change", "gap", "broke", "cannot tell"]
    assert (outcome.exit_code, outcome.timeline["state"].tolist()) == (1, states)
    assert "SyntaxError" in outcome.timeline["failure"][4]
    for revisions in ("HEAD", f"HEAD..{names[0]}"):
        with pytest.raises(compare.BadInput, match="--revisions"):
            compare.history([], "puzzles.txt", "mine.py:solve", revisions=revisions)
    shutil.rmtree(".git")
    with pytest.raises(compare.BadInput, match="not a git repository"):
        compare.history([], "puzzles.txt", "mine.py:solve", **flags)
