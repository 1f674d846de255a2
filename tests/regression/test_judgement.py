"""The folder of a gate or a history gets one verdict, whichever command reads it."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import ROOT, cli_here
from stored import model_entry, model_row, stored, stored_models
from versions import QUICK, SLOW, in_full, stored_versions

import compare
from compare.regression.judgement import judge
from compare.runs.manifest import read_manifest, write_manifest
from solvers.worker.wire import Reply

WRONG = ["wrong", *QUICK[1:]]


def times(factor):
    return [factor * time for time in QUICK]


@pytest.mark.parametrize(
    ("made_by", "versions", "code", "words"),
    [
        ("gate", [QUICK, times(1.1)], 3, "FAILED: new got slower"),
        ("gate", [WRONG, WRONG], 1, "FAILED: 5 wrong answers"),
        ("gate", [WRONG, QUICK], 0, "Passed"),
        ("gate", [QUICK, ["stuck", *QUICK[1:]]], 1, "FAILED: 1 lost puzzle"),
        ("gate", [["error"] * 6] * 2, 1, "FAILED: new crashed on every solve"),
        ("gate", [QUICK, None], 2, "CANNOT TELL"),
        ("history", [WRONG, WRONG, WRONG], 1, "Answers were already wrong at c0, and still at c1"),
        ("history", [["error"] * 6] * 2, 1, "Answers were already wrong at c0"),
        ("history", [WRONG, QUICK, QUICK], 0, "no slowdown beyond 5%"),
        ("history", [QUICK, QUICK, SLOW], 3, "Slower at c2"),
        ("history", [QUICK, times(1.04), times(1.08)], 3, "No one commit stands out"),
        ("history", [QUICK, None, QUICK], 0, "no slowdown beyond 5%"),
        ("history", [QUICK, QUICK, None], 2, "CANNOT TELL: c2: it could not be measured"),
        ("history", [QUICK, None], 2, "CANNOT TELL: fewer than two"),
    ],
    ids=range(14),
)
def test_check_and_the_report_agree(made_by, versions, code, words):
    labels = ["old", "new"] if made_by == "gate" else [f"c{n}" for n in range(len(versions))]
    run = stored_versions("run", made_by, dict(zip(labels, versions, strict=True)))
    outcome = compare.check("run", strict=True)
    assert outcome.exit_code == judge(run.study.versions).exit_code(strict=True) == code
    assert outcome.headline.startswith({0: "Passed", 2: "CANNOT TELL"}.get(code, "FAILED"))
    assert run.verdict.startswith(outcome.headline) and words in run.verdict
    assert ("It could have missed" in run.verdict) == (code == 0)


def test_a_released_gate_fails_in_every_command():
    folder = ROOT / "tests/runs/format3-gate"
    assert "FAILED: new got slower" in cli_here("check", folder, code=3).stdout
    assert (
        "FAILED: new got slower"
        in cli_here("report", folder, "--format", "markdown", code=3).stdout
    )


def test_a_gate_keeps_its_threshold_unless_another_is_given():
    stored_versions("run", "gate", {"old": QUICK, "new": times(1.1)})
    assert compare.check("run", pair=("old", "new")).verdict == "slower"
    assert compare.check("run", threshold=15).verdict == "no change"


@pytest.mark.parametrize(("old_waits", "verdict"), [(False, "slower"), (True, "no change")])
def test_short_waits_of_a_piped_program_count_if_only_one_version_has_them(old_waits, verdict):
    def replies(waiting):
        waits = [0.01 * (number == waiting) for number in range(40)]
        return [Reply("", 1e-4 + wait, 1e-4, wait) for wait in waits]

    stored("run", {"old": replies(7 if old_waits else None), "new": replies(3)}, repeat=9)
    manifest = read_manifest(Path("run"))
    manifest.made_by, manifest.threshold, manifest.round_starts = "gate", 5, list(range(1, 10))
    for solver in manifest.solvers:
        solver.kind = "pipe"
    write_manifest(Path("run"), manifest)
    assert compare.check("run").verdict == verdict


def change_manifest(folder, **changes):
    write_manifest(Path(folder), replace(read_manifest(Path(folder)), **changes))


@pytest.mark.parametrize(
    ("peaks", "threshold", "verdict"),
    [
        ((15, 75), 50, "larger"),
        ((15, 22), 50, "no change"),
        ((15, 75), None, "no change"),
        ((0, 75), 50, "cannot tell"),
    ],
)
def test_memory_fails_a_gate_only_beyond_a_threshold_that_is_given(peaks, threshold, verdict):
    stored_versions("run", "gate", {"old": QUICK, "new": QUICK})
    old, new = read_manifest(Path("run")).solvers
    solvers = [replace(old, peak_mb=peaks[0]), replace(new, peak_mb=peaks[1])]
    change_manifest("run", solvers=solvers, memory_threshold=threshold)
    outcome = compare.check("run")
    assert outcome.verdict == verdict
    for text in (in_full(outcome), outcome.markdown(), compare.load_run("run").markdown()):
        assert f"{peaks[1]}.0 MB" in text
    if verdict == "larger":
        assert (outcome.exit_code, outcome.headline) == (3, "FAILED: new takes more memory.")
        failed = ElementTree.fromstring(outcome.junit()).find("*/*[failure]")
        assert failed.get("name") == "no more memory"


def test_the_guesses_of_a_gate_are_those_of_one_pass():
    stored("run", {"old": QUICK, "new": QUICK}, guesses=7, repeat=3)
    change_manifest("run", made_by="gate", threshold=5)
    assert compare.check("run").sides["guesses"].tolist() == [7 * len(QUICK)] * 2


@pytest.mark.parametrize(
    ("old", "new", "verdict", "words"),
    [
        (("feasible", 5), ("solved", 6), "wrong", "false optimum"),
        (("solved", 5), ("feasible", 5), "wrong", "now feasible"),
        (("feasible", 5), ("feasible", 6), "wrong", "its best value is 6"),
        (("feasible", 5), ("feasible", 5), "no change", "Passed"),
    ],
)
def test_a_gate_with_an_objective(old, new, verdict, words):
    entry = model_entry(1, "minimize")
    rows = [
        model_row(entry, label, status, 1, [(1, value)], repeat)
        for repeat in range(1, 6)
        for label, (status, value) in (("old", old), ("new", new))
    ]
    stored_models("run", rows)
    change_manifest("run", made_by="gate", threshold=5, round_starts=[1, 2, 3, 4, 5])
    outcome = compare.check("run")
    assert (outcome.verdict, words in in_full(outcome)) == (verdict, True), str(outcome)


def test_a_commit_that_is_the_new_one_of_two_pairs_has_no_untried_puzzles():
    stored_versions("run", "history", {"c0": QUICK, "c1": QUICK, "c2": QUICK})
    outcome = compare.check("run", pair=[("c0", "c2"), ("c1", "c2")])
    assert (outcome.verdict, outcome.solvers) == ("no change", ["c2"])


def test_a_history_tells_a_new_fault_from_an_inherited_one():
    hangs = ["timeout", *QUICK[1:]]
    versions = [QUICK, hangs, hangs, QUICK, None, WRONG, WRONG]
    run = stored_versions("run", "history", {f"c{n}": each for n, each in enumerate(versions)})
    table = judge(run.study.versions).timeline
    states = ["first", "broke", "still broken", "no change", "gap", "broke", "still broken"]
    assert table["state"].tolist() == states
    assert table["before"].tolist() == ["", "c0", "c0", "c0", "", "c3", "c5"]
