"""A few real runs of `gate` and `history`, with real processes and git, and made-up times.

What they conclude from given rows is tested in tests/regression/.
"""

import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from gates import REGRESSIONS, commit, gate, git, solver_costing, solver_doing
from helpers import FAULTY, ROOT, cli, cli_here, needs, results, strays
from versions import in_full

import compare
from compare.api import profiling
from compare.regression import long_rounds

pytestmark = pytest.mark.usefixtures("few_blanks", "made_up_times", "shared_references")
PLAIN = f"{REGRESSIONS}:plain"


def manifest_of(folder):
    return json.loads(Path(folder, "run.json").read_text())


def test_the_command_against_a_commit_with_junit_and_markdown():
    head = commit(
        "First", **{"sub/mine.py": "from helper import solve", "sub/helper.py": solver_doing(0)}
    )
    Path("sub/helper.py").write_text(solver_doing(0, "wrong(rows)"))
    before = git("status", "--porcelain", "--untracked-files=no")
    words = ["--file", "../puzzles.txt", "--solver", f"{Path.cwd()}/sub/mine.py:solve"]
    words += ["--against", "HEAD", "--junit", "j.xml", "--format", "markdown", "--out", "../run"]
    done = cli("gate", *words, code=1, cwd="sub")
    assert done.stdout.startswith("**FAILED: ") and "wrong answer" in done.stdout
    assert ElementTree.parse("sub/j.xml").find("*/*[failure]").get("name") == "answers are right"
    assert set(results("run").query("solver == 'old'")["status"]) == {"solved"}
    old, new = manifest_of("run")["solvers"]
    assert (old["label"], new["label"], new["commit"]) == ("old", "new", f"{old['commit']}-dirty")
    assert old["commit"].startswith(head)
    assert git("status", "--porcelain", "--untracked-files=no") == before
    assert not Path(old["folder"]).exists()
    assert not strays()


def test_a_slowdown_is_profiled_and_the_folder_keeps_the_verdict(monkeypatch):
    read_times = profiling.read_times

    def a_second_each(log, version):
        return {name: time._replace(seconds=1) for name, time in read_times(log, version).items()}

    monkeypatch.setattr(profiling, "read_times", a_second_each)
    commit("First", **{"mine.py": solver_costing(1)})
    Path("mine.py").write_text("def tidy(): pass\n" + solver_costing(2, "tidy() or fill(rows)"))
    outcome = gate(profile=True, out="run", threshold=5)
    assert (outcome.exit_code, outcome.headline) == (3, "FAILED: new got slower.")
    assert outcome.speeds.loc[0, "ratio"] == pytest.approx(2)
    assert (outcome.sides[["peak_mb", "startup_s"]] > 0).all(axis=None)
    for text in (in_full(outcome), outcome.markdown(), Path("run/report.html").read_text()):
        assert "tidy (mine.py:1) went from nothing to" in text.replace("\\", "")
    assert str(compare.check("run", pair=("old", "new"))) == str(outcome)


def test_every_pass_has_a_process_that_has_seen_no_puzzle():
    outcome = gate(f"{REGRESSIONS}:cached", old=PLAIN, sample=10, out="run")
    assert outcome.verdict == "slower"
    assert set(results("run").query("solver == 'new'")["wall_s"]) == {0.004}


def test_a_long_round_keeps_one_process_and_times_its_every_call(monkeypatch):
    monkeypatch.setattr(long_rounds, "ENOUGH_SOLVES", 120)
    solver = f"{REGRESSIONS}:counts_its_calls"
    assert gate(solver, old=solver, out="run").verdict == "no change"
    manifest, rows = manifest_of("run"), results("run")
    start = manifest["round_starts"][manifest["long_rounds"][0] - 1]
    two_passes = rows["repeat"].astype(int).isin([start, start + 1])
    calls = sorted(rows["guesses"][two_passes & (rows["solver"] == "new")].astype(int))
    assert calls == list(range(calls[0], calls[0] + 100))


def test_a_crash_is_tried_again_in_fresh_processes():
    outcome = gate(f"{REGRESSIONS}:crashes_once", old=PLAIN, sample=10, out="run")
    assert (outcome.exit_code, "may be chance" in in_full(outcome)) == (0, True), str(outcome)
    assert (results("run")["status"] == "error").sum() == 1


def test_a_file_that_is_written_while_measuring_withholds_the_pass():
    outcome = gate(f"{REGRESSIONS}:on_disk", old=PLAIN, sample=10)
    assert outcome.exit_code == 2, str(outcome)
    assert ".answer, which was written while the versions were measured" in in_full(outcome)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")
@pytest.mark.parametrize(
    ("name", "pinned", "at_once"),
    [
        ("tells_its_cores", True, True),
        ("uses_several_cores", False, False),
        pytest.param("starts_a_program", True, False, marks=pytest.mark.slow),
    ],
)
def test_only_solvers_that_use_one_core_and_start_nothing_run_at_once(name, pinned, at_once):
    solver = f"{REGRESSIONS}:{name}"
    assert gate(solver, old=solver, sample=10, out="run").verdict == "no change"
    manifest = manifest_of("run")
    assert (manifest["pinned"], manifest["at_once"]) == (pinned, at_once)
    if name != "starts_a_program":
        assert ("1" in Path("cores").read_text().split()) == pinned


@pytest.mark.slow
def test_a_package_on_the_path_comes_from_the_commit_too(monkeypatch):
    """As after `pip install -e`. The old version is wrong, which is not held against the new."""
    commit("First", **{"src/mine/__init__.py": solver_doing(0, "wrong(rows)")})
    Path("src/mine/__init__.py").write_text(solver_doing(0))
    monkeypatch.setenv("PYTHONPATH", str(Path("src").absolute()))
    outcome = gate("mine:solve", out="run", strict=False)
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
    outcome = gate("pipe:./mine", build="cc -o mine mine.c")
    assert (outcome.exit_code, set(outcome.findings["solver"])) == (1, {"new"})


def test_a_build_that_fails_is_quoted():
    commit("First", **{"mine.py": solver_doing(0)})
    with pytest.raises(compare.CannotRun, match="status 7; it said: error: no"):
        gate(build="echo error: no; echo bye; exit 7")


def test_a_version_that_always_crashes_fails_with_its_exception():
    outcome = gate(f"{REGRESSIONS}:crashes", old=PLAIN)
    assert outcome.exit_code == 1
    assert outcome.headline.startswith("FAILED: new crashed on every solve, first with: Runtime")
    assert "no licence" in outcome.headline
    assert ElementTree.fromstring(outcome.junit())[0].get("failures") == "1"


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
    outcome = gate(f"mine.py:{new}", old=f"mine.py:{old}", files="m.json")
    assert (outcome.exit_code, words in in_full(outcome)) == (code, True), str(outcome)


def test_a_function_needs_no_file():
    def new(rows):
        return None

    assert compare.gate([], "puzzles.txt", new, old=PLAIN).exit_code == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({}, "one of --against"),
        ({"against": "HEAD", "old": "dlx"}, "one of --against"),
        ({"against": "--all"}, "has no commit '--all'"),
        ({"against": "HEAD", "solver": PLAIN}, "not loaded from this repository"),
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
    sources = [solver_costing(1), solver_costing(1), solver_costing(2, "("), solver_costing(2)]
    names = [commit(f"Change {n}", **{"mine.py": text}) for n, text in enumerate(sources, 1)]
    flags = {"revisions": f"{names[0]}..", "sample": 10, "budget": 10**6, "out": "run"}
    outcome = compare.history([], "puzzles.txt", "mine.py:solve", **flags)
    assert outcome.exit_code == 3
    assert outcome.timeline["state"].tolist() == ["first", "no change", "gap", "slower"]
    assert "SyntaxError" in outcome.timeline["failure"][2]
    (said,) = outcome.sentences
    assert said.startswith(f"Slower at {names[3]} (Change 4): ")
    assert f"Slower at {names[3]}" in Path("run/report.html").read_text()


def test_the_history_command_names_where_answers_broke_and_what_did_not_build():
    answers = ["fill(rows)", "wrong(rows)", "unbuildable", "wrong(rows)"]
    names = [commit(answer, **{"mine.py": solver_doing(0, answer)}) for answer in answers]
    words = ["--file", "puzzles.txt", "--solver", "mine.py:solve", "--sample", 5]
    words += ["--revisions", f"{names[0]}..HEAD", "--build", "! grep unbuildable mine.py"]
    said = cli_here("history", *words, code=1).stdout
    states = ["first", "broke", "gap", "still"]
    assert [line.split()[:2] for line in said.splitlines() if line[:7] in names] == [
        [name, state] for name, state in zip(names, states, strict=True)
    ]
    assert f"\nAnswers broke at {names[1]} (wrong(rows)): " in said
    assert said.splitlines()[-1].startswith("Report: reports/history-")


def test_a_history_needs_a_range_of_a_repository():
    first = commit("First", **{"mine.py": solver_doing(0)})
    commit("Second")
    for revisions in ("HEAD", f"HEAD..{first}"):
        with pytest.raises(compare.BadInput, match="--revisions"):
            compare.history([], "puzzles.txt", "mine.py:solve", revisions=revisions)
    shutil.rmtree(".git")
    with pytest.raises(compare.BadInput, match="not a git repository"):
        compare.history([], "puzzles.txt", "mine.py:solve", revisions=f"{first}..")
