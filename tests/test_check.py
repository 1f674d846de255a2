"""Regression checks."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import EASY, FAULTY, ROOT, cli, results, write_puzzles
from stored import MACHINE, stored

import compare
from compare.errors import BadInput
from solvers.worker.wire import Reply

TIMES = [0.001 * n for n in range(1, 41)]


def scaled(factor):
    return [factor * time for time in TIMES]


def against_baseline(times, threshold=15, **more):
    baseline = stored("old", {"a": TIMES})
    return compare.check(stored("new", {"a": times}, **more), baseline, threshold=threshold)


@pytest.mark.parametrize(
    ("times", "more", "code", "kinds"),
    [
        (scaled(1.1), {}, 0, []),
        (scaled(1.3), {}, 3, ["slower"]),
        ([*scaled(3)[:12], *TIMES[12:]], {}, 3, ["slower"]),
        (scaled(1.3), {"threshold": 50}, 0, []),
        (scaled(1.05), {"threshold": 0}, 0, []),
        (scaled(0.5), {}, 0, ["improved"]),
        (scaled(1.6), {"yardstick": 1.6e-4}, 0, []),
        (scaled(1.3 * 1.6), {"yardstick": 1.6e-4}, 3, ["slower"]),
        (scaled(0.7), {"yardstick": 0.6e-4}, 0, []),
        (scaled(1.0), {"yardstick": 0.6e-4}, 3, ["slower"]),
        ([Reply("", 3 * t, t) for t in TIMES], {}, 0, []),
        ([Reply("", 2 * t, t, wait_s=t) for t in TIMES], {}, 3, ["slower"]),
        (TIMES, {"guesses": 5}, 0, ["guesses"]),
        (["stuck", "error", "timeout", *TIMES[3:]], {}, 1, ["errors", *["lost"] * 3]),
        (["stuck", *scaled(2)[1:]], {}, 1, ["lost", "slower"]),
        (["wrong", *TIMES[1:]], {}, 1, ["wrong"]),
        ([*TIMES[:-1], "timeout"], {"timeout": 0.05}, 0, ["not compared", "noise"]),
        (TIMES[:30], {}, 0, ["not compared"]),
        (scaled(1.5), {"machine": replace(MACHINE, cpu="Other")}, 0, ["not compared"]),
        (scaled(3), {"machine": replace(MACHINE, cpu="Other")}, 3, ["not compared", "slower"]),
    ],
    ids=range(20),
)
def test_against_a_baseline(times, more, code, kinds):
    outcome = against_baseline(times, **more)
    assert (outcome.exit_code, outcome.findings["kind"].tolist()) == (code, kinds)
    assert bool(outcome) == (code == 0)


def test_both_ratios_are_shown_and_puzzles_are_matched_by_content():
    outcome = against_baseline(scaled(3)[10:], first=10, yardstick=2e-4)
    (speed,) = outcome.speeds.to_dict("records")
    assert (speed["puzzles"], speed["raw_ratio"], speed["ratio"]) == pytest.approx((30, 3, 1.5))
    assert speed["low"] < 1.5 < speed["high"]


def test_nothing_in_common_is_an_error():
    stored("old", {"a": TIMES})
    stored("puzzles", {"a": TIMES}, first=100)
    stored("solver", {"b": TIMES})
    stored("work", {"a": TIMES}, solutions=2)
    for run in ("puzzles", "solver", "work"):
        with pytest.raises(BadInput, match="nothing in common"):
            compare.check(run, "old")


def test_a_pair_within_one_run_with_junit_and_markdown():
    stored("run", {"old": TIMES, "<new>&": scaled(1.08)})
    words = ["check", "run", "--pair", "old", "<new>&"]
    cli(*words)
    done = cli(*words, "--threshold", 5, "--junit", "j.xml", "--format", "markdown", code=3)
    assert "| &lt;new&gt;&amp; | slower | 40 | 1.08 |" in done.stdout
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "1")
    assert suite.find("*[failure]").get("classname") == "<new>&"


def test_junit_agrees_with_a_strict_check_and_shows_crashes():
    old, new = stored("old", {"a": ["error", 1], "b": [1, 1]}), stored("new", {"a": ["error", 1]})
    for strict, counts in ((False, ("0", "2")), (True, ("1", "1"))):
        suite = ElementTree.fromstring(compare.check(new, old, strict=strict).junit())[0]
        assert (suite.get("failures"), suite.get("skipped")) == counts


def test_a_wrong_answer_in_every_repeat_is_listed_once():
    assert str(compare.check(stored("run", {"a": ["wrong"]}, repeat=3))).count("made #1") == 1


def test_a_disagreement_fails():
    stored("run", {"a": [1, 1], "b": [1, "unsolvable"]})
    assert "made #2: a says 1 solution, b says none" in cli("check", "run", code=1).stdout


def test_a_stored_answer_is_verified_again():
    stored("run", {"a": [1]})
    answer, path = results("run")["answer"][0], Path("run/results.csv")
    path.write_text(path.read_text().replace(answer, answer[1] + answer[1:]))
    assert "wrong: a on made #1: bad grid" in cli("check", "run", code=1).stdout


def test_a_solver_that_really_waits_is_caught_with_like():
    source = "import time\ndef solve(rows): time.sleep({})"
    Path("mine.py").write_text(source.format(0.005))
    file = write_puzzles(*(f"11{'.' * n}2{'.' * (78 - n)}" for n in range(20)))
    compare.run([], file, "mine.py:solve", timeout=7, out="old")
    Path(file).unlink()
    Path("mine.py").write_text(source.format(0.025))
    cli("run", "--like", "old", "--solver", "mine.py:solve", "--out", "new")
    assert json.loads(Path("new/run.json").read_text())["settings"]["timeout"] == 7
    assert "mine.py:solve got slower" in cli("check", "new", "--baseline", "old", code=3).stdout


def test_a_stored_command_is_never_run_by_reading_checking_or_like():
    solvers = ["mrv", "cmd:touch ran", f"{FAULTY}/sound.py:solve"]
    compare.run([], write_puzzles(EASY), solvers, out="old")
    Path("ran").unlink()
    path = Path("old/run.json")
    path.write_text(path.read_text().replace('"kind": "cmd"', '"kind": "adapter"'))
    cli("report", "old")
    assert "is not run" in cli("run", "--like", "old", "--out", "new").stderr
    done = cli("check", "new", "--baseline", "old", "--threshold", 10_000)
    assert "cmd:touch ran: this solver is missing from the run" in done.stdout
    assert results("new")["solver"].tolist() == ["mrv"]
    assert not Path("ran").exists()


@pytest.mark.parametrize("folder", ["reports/example", "tests/format1"])
def test_the_committed_runs_open_whole(folder):
    run = compare.load_run(ROOT / folder)
    assert not run.partial
    assert compare.check(run)


def test_a_none_that_the_baseline_refutes_is_a_disagreement():
    outcome = against_baseline(["unsolvable", *TIMES[1:]], threshold=15)
    assert (outcome.exit_code, outcome.findings["kind"][0]) == (1, "disagreement")


def test_a_strict_check_fails_on_a_missing_solver():
    old, new = stored("old", {"a": TIMES, "b": TIMES}), stored("new", {"a": TIMES})
    assert [compare.check(new, old, strict=strict).exit_code for strict in (False, True)] == [0, 2]
    with pytest.raises(BadInput, match="several runs"):
        compare.check(compare.load_run(old, new))


def test_a_few_quick_solves_prove_little():
    old = stored("old", {"a": [2e-5] * 10})
    assert compare.check(stored("new", {"a": [3.6e-5] * 10}), old)
    assert not compare.check(stored("worse", {"a": [9e-5] * 10}), old)
