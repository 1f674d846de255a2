"""Versions of a solver, really run: by `gate`, by `history`, and by `check --baseline`."""

import contextlib
import json
import os
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from gates import NINE, REGRESSIONS, commit, gate, git, solver_doing
from helpers import FAULTY, ROOT, cli, needs, results, strays

import compare
from compare.engine.lane import Lane, Setup
from compare.engine.settings import Settings
from compare.engine.specs import labelled
from compare.readers.entry import Entry
from compare.regression import long_rounds as rare
from solvers import Puzzle

pytestmark = pytest.mark.usefixtures("few_blanks")


@pytest.mark.slow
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
    assert not strays()


@pytest.mark.slow
@pytest.mark.parametrize(("new", "code"), [("far_slower", 3), ("hangs", 1)])
def test_a_baseline_shows_the_large_ones(new, code):
    limits = {"timeout": 0.3, "sample": 3} if "hangs" in new else {"repeat": 3}
    compare.run([], "puzzles.txt", f"mine={REGRESSIONS}:plain", out="baseline", **limits)
    compare.run([], "puzzles.txt", f"mine={REGRESSIONS}:{new}", out="new", **limits)
    assert compare.check("new", "baseline", strict=True).exit_code == code


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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
@pytest.mark.slow
def test_only_solvers_that_use_one_core_are_pinned(name, pinned):
    solver = f"{REGRESSIONS}:{name}"
    outcome = compare.gate([], "puzzles.txt", solver, old=solver, threshold=300, out="run")
    assert outcome.verdict == "no change"
    assert ("1" in Path("cores").read_text().split()) == pinned
    manifest = json.loads(Path("run/run.json").read_text())
    assert manifest["pinned"] == manifest["at_once"] == pinned


@pytest.mark.slow
def test_a_solver_that_starts_programs_takes_turns():
    """Or the two would meet in its file."""
    source = "import subprocess\n" + solver_doing(1, "subprocess.run(['true']) and fill(rows)")
    Path("mine.py").write_text(source)
    assert gate(old="mine.py:solve", sample=10, out="run").verdict == "no change"
    assert not json.loads(Path("run/run.json").read_text())["at_once"]


def test_what_cannot_be_told_is_never_passed():
    outcome = gate(f"{REGRESSIONS}:plain", old=f"{REGRESSIONS}:plain", budget=1e-3)
    assert (outcome.exit_code, outcome.verdict) == (2, "cannot tell")
    assert outcome.headline.startswith("CANNOT TELL: the run is partial")


@pytest.mark.parametrize("old", ["plain", "crashes"])
def test_a_version_that_always_crashes_fails_with_its_exception(old):
    outcome = gate(f"{REGRESSIONS}:crashes", old=f"{REGRESSIONS}:{old}")
    assert outcome.exit_code == 1
    assert outcome.headline.startswith("FAILED: new crashed on every solve, first with: Runtime")
    assert "no licence" in outcome.headline
    assert ElementTree.fromstring(outcome.junit())[0].get("failures") == "1"


@pytest.mark.parametrize(("how", "code"), [("once", 0), ("always", 1)])
@pytest.mark.slow
def test_a_crash_is_tried_again_on_both_sides(how, code):
    outcome = gate(f"{REGRESSIONS}:crashes_{how}_on_one", old=f"{REGRESSIONS}:plain", out="run")
    assert outcome.exit_code == code, str(outcome)
    assert (results("run")["status"] == "error").sum() >= (4 if code else 1)
    assert ("may be chance" in str(outcome)) == (not code)


@pytest.mark.slow
def test_the_same_randomised_code_does_not_fail():
    solver = f"{REGRESSIONS}:seldom_hangs"
    outcome = gate(solver, old=solver, timeout=0.1, strict=False, budget=5, threshold=5, out="run")
    assert outcome.exit_code == 0, str(outcome)
    assert "timeout" in set(results("run")["status"])


@pytest.mark.slow
def test_a_heavy_tail_is_a_slowdown(monkeypatch):
    monkeypatch.setattr(rare, "ENOUGH_SOLVES", 2000)
    outcome = gate(
        f"{REGRESSIONS}:heavy_tail", old=f"{REGRESSIONS}:plain", threshold=20, budget=600
    )
    assert outcome.verdict == "slower", str(outcome)
    assert outcome.speeds.loc[0, "ratio"] < 1.2 < outcome.speeds.loc[0, "total_ratio"]


@pytest.mark.parametrize(("units", "code"), [(100, 3), (10, 2)])
@pytest.mark.slow
def test_a_cache_on_disk_hides_nothing(units, code):
    outcome = gate(f"{REGRESSIONS}:on_disk:units={units}", old=f"{REGRESSIONS}:plain")
    assert outcome.exit_code == code, str(outcome)
    assert ".answer, which was written while the versions were measured" in str(outcome)


@pytest.mark.slow
def test_memory_start_up_and_guesses_are_shown_and_memory_can_fail():
    flags = {"old": f"{REGRESSIONS}:guesses", "memory_threshold": 50, "out": "run"}
    outcome = gate(f"{REGRESSIONS}:hoards", **flags)
    assert (outcome.exit_code, outcome.verdict) == (3, "larger")
    assert outcome.headline == "FAILED: new takes more memory."
    old, new = outcome.sides.to_dict("records")
    assert 55 < new["peak_mb"] - old["peak_mb"] < 65
    assert (old["guesses"], new["guesses"], old["startup_s"] > 0) == (50, 100, True)
    for text in (str(outcome), outcome.markdown(), Path("run/report.html").read_text()):
        assert f"{new['peak_mb']:.1f} MB" in text
    assert compare.check("run", pair=("old", "new"), threshold=200).exit_code == 3


def test_a_profile_names_the_function_that_grew():
    commit("First", **{"mine.py": solver_doing(10)})
    added = "def tidy():\n    for _ in range(100_000):\n        pass\n\n"
    Path("mine.py").write_text(added + solver_doing(10, "tidy() or fill(rows)"))
    outcome = gate(profile=True, out="run", threshold=50)
    assert outcome.findings.set_index("kind")["reason"][["slower in"]].iloc[0].startswith("tidy (")
    for text in (str(outcome), outcome.markdown(), Path("run/report.html").read_text()):
        assert "tidy (mine.py:1) went from nothing to" in text.replace("\\", "")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only there do two solvers share a core")
def test_on_a_shared_core_limits_and_sleep_are_each_solvers_own():
    """Each computes for 0.3 s of its limit of 0.5 s, which takes the two of them 0.6 s."""
    specs = [labelled(name, f"{REGRESSIONS}:{name}") for name in ("burns", "burns_too", "hangs")]
    specs.append(labelled("naps", f"{REGRESSIONS}:naps"))
    with contextlib.closing(Lane(Setup(specs, Settings(timeout=0.5)))) as lane:
        lane.start(NINE)
        lane.at_once = True
        for worker in lane.workers.values():
            worker.cores = {min(os.sched_getaffinity(0))}
        puzzle = Puzzle(NINE, NINE.plain_solution()).with_given(40, 0)
        rows = {row.solver: row for row in lane.solve(Entry(puzzle))}
    assert [rows[spec.label].status for spec in specs] == ["solved", "solved", "timeout", "solved"]
    assert rows["burns"].reply.wall_s == pytest.approx(0.3, abs=0.03)
    assert rows["naps"].reply.wall_s == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("proves", "boasts", 1, "false optimum"),
        ("proves", "greedy", 1, "now feasible"),
        ("greedy", "poor", 1, "its best value is 5"),
        ("greedy", "greedy", 0, "Passed"),
    ],
)
@pytest.mark.slow
def test_with_an_objective(old, new, code, words):
    Path("mine.py").write_text(
        (FAULTY / "optimisers.py").read_text() + "\ndef poor(problem):\n    return POOR"
    )
    knapsack = {"variables": dict.fromkeys("abcd", "0..1"), "maximize": "5*a + 6*b + 7*c + 8*d"}
    Path("m.json").write_text(
        json.dumps(knapsack | {"constraints": ["2*a + 3*b + 3*c + 4*d <= 7"]})
    )
    outcome = gate(f"mine.py:{new}", old=f"mine.py:{old}", files="m.json", threshold=2000)
    assert (outcome.exit_code, words in str(outcome)) == (code, True), str(outcome)


def test_a_long_round_keeps_one_process_and_times_its_every_call(monkeypatch):
    monkeypatch.setattr(rare, "ENOUGH_SOLVES", 120)
    solver = f"{REGRESSIONS}:counts_its_calls"
    gate(solver, old=solver, threshold=10_000, out="run")
    manifest, rows = json.loads(Path("run/run.json").read_text()), results("run")
    start = manifest["round_starts"][manifest["long_rounds"][0] - 1]
    two_passes = rows["repeat"].astype(int).isin([start, start + 1])
    calls = sorted(rows["guesses"][two_passes & (rows["solver"] == "new")].astype(int))
    assert calls == list(range(calls[0], calls[0] + 100))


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_history_names_where_answers_broke_and_stops_measuring_what_hangs():
    answers = ["fill(rows)", "hangs(rows)", "hangs(rows)", "fill(rows)", "(", "wrong(rows)"]
    names = [commit(a, **{"mine.py": solver_doing(1, a)}) for a in [*answers, "wrong(rows)"]]
    flags = {"revisions": f"{names[0]}..", "threshold": 300, "timeout": 0.3, "sample": 10}
    outcome = compare.history([], "puzzles.txt", "mine.py:solve", **flags)
    states = ["first", "broke", "still broken", "no change", "gap", "broke", "still broken"]
    assert (outcome.exit_code, outcome.timeline["state"].tolist()) == (1, states)
    assert "SyntaxError" in outcome.timeline["failure"][4]
    for revisions in ("HEAD", f"HEAD..{names[0]}"):
        with pytest.raises(compare.BadInput, match="--revisions"):
            compare.history([], "puzzles.txt", "mine.py:solve", revisions=revisions)
    shutil.rmtree(".git")
    with pytest.raises(compare.BadInput, match="not a git repository"):
        compare.history([], "puzzles.txt", "mine.py:solve", **flags)
