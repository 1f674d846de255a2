"""What `check` concludes from made-up rows: alone, against a baseline, and for a pair."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import EASY, FAULTY, ROOT, cli, cli_here, results, write_puzzles
from stored import MACHINE, model_entry, model_row, stored, stored_models
from versions import in_full

import compare
from compare.errors import BadInput
from solvers.worker.wire import Reply

TIMES = [0.001 * n for n in range(1, 41)]
OTHER = replace(MACHINE, cpu="Other")


def scaled(factor):
    return [factor * time for time in TIMES]


def against_baseline(times, threshold=15, **more):
    baseline = stored("old", {"a": TIMES})
    return compare.check(stored("new", {"a": times}, **more), baseline, threshold=threshold)


@pytest.mark.parametrize(
    ("times", "more", "verdict", "kinds"),
    [
        (scaled(1.1), {}, "no change", []),
        (scaled(1.3), {}, "slower", ["slower"]),
        ([*TIMES[:-1], 1.0], {}, "slower", ["slower"]),
        ([*scaled(0.9)[:-1], 1.0], {}, "slower", ["slower"]),
        (scaled(1.3), {"threshold": 50}, "no change", []),
        (scaled(1.08), {"threshold": 5}, "cannot tell", ["cannot tell"]),
        (scaled(1.3), {"threshold": 5}, "slower", ["slower"]),
        (scaled(0.5), {}, "faster", ["improved"]),
        (scaled(1.4), {"yardstick": 1.4e-4}, "no change", []),
        (scaled(4.3), {"yardstick": 4e-4}, "cannot tell", ["cannot tell"]),
        (scaled(1.3 * 1.6), {"yardstick": 1.6e-4}, "slower", ["slower"]),
        (scaled(0.7), {"yardstick": 0.7e-4}, "no change", []),
        (scaled(0.82), {"yardstick": 0.6e-4}, "cannot tell", ["cannot tell"]),
        (scaled(1.0), {"yardstick": 1.4e-4}, "cannot tell", ["cannot tell"]),
        (scaled(1.3), {"yardstick": 0}, "slower", ["slower"]),
        ([Reply("", 1.4 * t, t) for t in TIMES], {}, "no change", []),
        ([Reply("", 4 * t, t) for t in TIMES], {}, "cannot tell", ["cannot tell"]),
        ([Reply("", 2 * t, t, wait_s=t) for t in TIMES], {}, "slower", ["slower"]),
        ([Reply("", t, 2 * t) for t in TIMES], {}, "no change", []),
        (TIMES, {"guesses": 5}, "no change", ["guesses"]),
        (["stuck", "error", *TIMES[2:]], {}, "wrong", ["errors", "lost", "lost"]),
        (["timeout", *TIMES[1:]], {}, "wrong", ["lost", "slower"]),
        (["stuck", *scaled(2)[1:]], {}, "wrong", ["lost", "slower"]),
        (["wrong", *TIMES[1:]], {}, "wrong", ["wrong"]),
        (
            [*scaled(0.5)[:-1], "timeout"],
            {"timeout": 0.03},
            "cannot tell",
            ["not compared", "cannot tell"],
        ),
        (
            ["timeout"] * 40,
            {"timeout": 0.0005},
            "cannot tell",
            ["cannot tell", "not compared", "cannot tell", "cannot tell"],
        ),
        (TIMES[:30], {}, "no change", ["not compared"]),
        (scaled(1.36), {"machine": OTHER}, "cannot tell", ["cannot tell", "cannot tell"]),
        (scaled(0.2), {"machine": OTHER}, "cannot tell", ["cannot tell"]),
        (scaled(3), {"machine": OTHER}, "slower", ["cannot tell", "slower"]),
    ],
    ids=range(30),
)
def test_against_a_baseline(times, more, verdict, kinds):
    outcome = against_baseline(times, **more)
    found = [kind for kind in outcome.findings["kind"] if kind != "slower on"]
    assert (outcome.verdict, found) == (verdict, kinds)
    code = {"wrong": 1, "slower": 3}.get(verdict, 0)
    assert (outcome.exit_code, bool(outcome)) == (code, code == 0)
    assert outcome.headline.startswith("Passed") == (verdict in ("no change", "faster"))
    if verdict == "cannot tell":
        assert outcome.headline.startswith("CANNOT TELL")
        assert replace(outcome, strict=True).exit_code == 2


def test_lost_parallelism_is_a_slowdown():
    old = stored("old", {"a": [Reply("", t, 4 * t) for t in TIMES]})
    new = stored("new", {"a": [Reply("", 4 * t, 4 * t) for t in TIMES]})
    assert compare.check(new, old).exit_code == 3


def test_the_puzzles_behind_a_slowdown_are_named():
    text = in_full(against_baseline([*TIMES[:9], 1.0, 0.5, *TIMES[11:]]))
    assert "slower on: a on made #10: from 10.0 ms to 1.00 s, 67% of the added time" in text
    assert text.count("slower on") == 2


def test_a_run_that_verified_nothing_does_not_pass():
    stored("run", {"a": ["error"] * 3, "b": [1] * 3})
    assert (
        "CANNOT TELL: a: it gave no answer" in cli_here("check", "run", "--strict", code=2).stdout
    )
    assert compare.check("run", "run").verdict == "cannot tell"


def test_a_wrong_last_row_without_its_newline_still_fails():
    stored("run", {"a": [1, 1, "wrong"]})
    path = Path("run/results.csv")
    path.write_text(path.read_text().rstrip("\n"))
    assert compare.check("run", stored("old", {"a": [1, 1, 1]})).exit_code == 1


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


def test_every_pair_of_one_run_is_checked_with_junit_and_markdown():
    stored("run", {"old": TIMES, "<new>&": scaled(1.4), "same": TIMES, "close": scaled(1.19)})
    assert compare.check("run", pair=("old", "same")).verdict == "no change"
    assert compare.check("run", pair=("old", "close"), threshold=5).verdict == "cannot tell"
    words = ["check", "run", "--pair", "old", "<new>&", "--pair=old", "same"]
    done = cli_here(*words, "--junit", "j.xml", "--format", "markdown", code=3)
    assert "| &lt;new&gt;&amp; | slower | 1.40 (" in done.stdout
    assert "| same | no change |" in done.stdout
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("8", "1")
    assert suite.find("*[failure]").get("classname") == "<new>&"
    assert "--pair" in cli_here("check", "run", "--pair", "old", code=2).stderr
    assert "once" in cli_here("check", "run", "--baseline", "run", "--baseline=run", code=2).stderr


def test_one_solve_of_a_solver_that_may_be_random_decides_nothing():
    stored("run", {"old": [1], "new": [3]})
    assert compare.check("run", pair=("old", "new")).verdict == "slower"
    path = Path("run/run.json")
    path.write_text(path.read_text().replace('"deterministic": true', '"deterministic": false'))
    assert compare.check("run", pair=("old", "new")).verdict == "cannot tell"


def test_a_finding_names_the_formulation():
    entries = [model_entry(1, formulation="pairs"), model_entry(2, id="p1", formulation="lines")]
    statuses = zip(entries, ("wrong", "solved"), strict=True)
    run = stored_models("run", [model_row(entry, "a", status, 1) for entry, status in statuses])
    assert compare.check(run).findings["puzzle"].tolist() == ["p1 as pairs"]


def test_junit_agrees_with_a_strict_check_and_shows_crashes():
    old, new = stored("old", {"a": ["error", 1], "b": [1, 1]}), stored("new", {"a": ["error", 1]})
    for strict, counts in ((False, ("0", "2")), (True, ("1", "1"))):
        suite = ElementTree.fromstring(compare.check(new, old, strict=strict).junit())[0]
        assert (suite.get("failures"), suite.get("skipped")) == counts


def test_a_wrong_answer_in_every_repeat_is_listed_once():
    assert str(compare.check(stored("run", {"a": ["wrong"]}, repeat=3))).count("made #1") == 1


def test_a_disagreement_fails():
    outcome = compare.check(stored("run", {"a": [1, 1], "b": [1, "unsolvable"]}))
    assert (outcome.exit_code, "#2: a says 1 solution, b says none" in in_full(outcome)) == (
        1,
        True,
    )


def test_a_stored_answer_is_verified_again():
    stored("run", {"a": [1]})
    answer, path = results("run")["answer"][0], Path("run/results.csv")
    path.write_text(path.read_text().replace(answer, answer[1] + answer[1:]))
    assert "wrong: a on made #1: bad grid" in str(compare.check("run"))


@pytest.mark.usefixtures("made_up_times")
def test_a_real_run_that_is_repeated_with_like_is_caught_when_slower():
    source = "def solve(rows, counters): counters['cost_ms'] = {}"
    Path("mine.py").write_text(source.format(5))
    file = write_puzzles(*(f"11{'.' * n}2{'.' * (78 - n)}" for n in range(20)))
    compare.run([], file, "mine.py:solve", timeout=7, out="old")
    Path(file).unlink()
    Path("mine.py").write_text(source.format(25))
    compare.run(like="old", solvers="mine.py:solve", out="new")
    assert json.loads(Path("new/run.json").read_text())["settings"]["timeout"] == 7
    assert "mine.py:solve got slower" in cli("check", "new", "--baseline", "old", code=3).stdout


@pytest.mark.slow
def test_a_stored_command_is_never_run_by_reading_checking_or_like():
    solvers = ["mrv", "cmd:touch ran", f"{FAULTY}/sound.py:solve"]
    compare.run([], write_puzzles(EASY), solvers, out="old")
    Path("ran").unlink()
    path = Path("old/run.json")
    path.write_text(path.read_text().replace('"kind": "cmd"', '"kind": "adapter"'))
    cli_here("report", "old")
    assert "is not run" in cli_here("run", "--like", "old", "--out", "new").stderr
    done = cli_here("check", "new", "--baseline", "old", "--threshold", 10**12)
    assert "cmd:touch ran: this solver is missing from the run" in done.stdout
    assert results("new")["solver"].tolist() == ["mrv"]
    assert not Path("ran").exists()


@pytest.mark.parametrize("folder", ["reports/example", "tests/runs/format1", "tests/runs/format2"])
def test_the_committed_runs_open_whole(folder):
    run = compare.load_run(ROOT / folder)
    assert not run.partial
    assert compare.check(run).headline.startswith("Passed")


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["format1", "format2", "format2-partial"])
def test_a_released_run_serves_as_a_baseline(folder):
    old = compare.load_run(ROOT / "tests/runs" / folder)
    outcome = compare.check(compare.run(like=old, repeat=1), old, threshold=10**12)
    assert outcome.exit_code == 0
    assert (outcome.speeds["puzzles"] > 0).all()
    assert (compare.check(old).verdict == "cannot tell") == old.partial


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
    assert compare.check(stored("new", {"a": [3.6e-5] * 10}), old).verdict == "cannot tell"
    assert compare.check(stored("worse", {"a": [9e-5] * 10}), old).verdict == "slower"


def test_times_are_quoted_as_measured_and_a_correction_is_named():
    text = in_full(against_baseline(scaled(3), yardstick=1.5e-4))
    assert "#40: from 40.0 ms to 120 ms" in text
    assert "corrected for the machine's speed (raw ratio 3.00)" in text


@pytest.mark.parametrize(("old", "code"), [("solved", 0), ("timeout", 2)])
def test_a_claim_that_both_versions_make_passes_though_it_is_unconfirmed(old, code):
    sure, unsure = model_entry(1), model_entry(2)
    rows = [
        model_row(entry, side, status, 1, repeat=repeat, doubted=entry is unsure)
        for repeat in (1, 2, 3)
        for side, last in (("old", old), ("new", "solved"))
        for entry, status in ((sure, "solved"), (unsure, last))
    ]
    stored_models(
        "run", [row._replace(fault=None) if row.status == "timeout" else row for row in rows]
    )
    outcome = compare.check("run", pair=("old", "new"), strict=True)
    assert outcome.exit_code == code
    assert ("unconfirmed, but both versions make them" in outcome.headline) == (not code)


@pytest.mark.parametrize(
    ("before", "after", "status", "verdict"),
    [
        ([5] * 6, [5] * 6, "feasible", "no change"),
        ([5, 7, 6, 5, 8, 6], [6, 5, 8, 7, 6, 6], "feasible", "no change"),
        ([5, 7, 6, 5, 8, 6], [9, 9, 10, 12, 9, 9], "feasible", "wrong"),
        ([5], [6], "feasible", "cannot tell"),
        ([5], [6], "solved", "wrong"),
    ],
)
def test_quality_at_the_limit_is_lost_only_beyond_the_noise(before, after, status, verdict):
    entry = model_entry(1, "minimize")
    for folder, ends, values in (("old", "feasible", before), ("new", status, after)):
        rows = [model_row(entry, "a", ends, 10, [(1, v)], n) for n, v in enumerate(values, 1)]
        stored_models(folder, rows)
    outcome = compare.check("new", "old")
    assert outcome.verdict == verdict, str(outcome)
    assert ("false optimum" in in_full(outcome)) == (status == "solved")


@pytest.mark.parametrize(
    ("kind", "every", "wait", "verdict"),
    [
        ("pipe", 20, 0.01, "no change"),
        ("pipe", 20, 0.03, "slower"),
        ("pipe", 4, 0.01, "slower"),
        ("function", 20, 0.01, "slower"),
    ],
)
def test_only_the_rare_short_waits_of_a_piped_program_are_the_kernels(kind, every, wait, verdict):
    waits = [wait * (number % every == 0) for number in range(40)]
    stored(
        "run", {"old": [1e-4] * 40, "new": [Reply("", 1e-4 + w, 1e-4, w) for w in waits]}, repeat=9
    )
    path = Path("run/run.json")
    text = path.read_text().replace('"kind": "adapter"', f'"kind": "{kind}"')
    path.write_text(text.replace('"passes_per_round": 0', '"passes_per_round": 1'))
    assert compare.check("run", pair=("old", "new")).verdict == verdict


def test_lost_ground_names_the_formulation():
    entries = [model_entry(1, formulation="pairs"), model_entry(2, id="p1", formulation="lines")]
    before = [model_row(entry, "a", "solved", 0.001) for entry in entries]
    after = [before[0], model_row(entries[1], "a", "error", 0.001)]
    outcome = compare.check(stored_models("new", after), stored_models("old", before))
    (puzzle,) = outcome.findings["puzzle"][outcome.findings["kind"] == "lost"]
    assert puzzle.endswith("as lines")
