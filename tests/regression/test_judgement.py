"""The folder of a gate or a history gets one verdict, whichever command reads it."""

from pathlib import Path

import pytest
from helpers import ROOT, cli
from stored import stored
from versions import QUICK, SLOW, stored_versions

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
        ("gate", [QUICK, None], 2, "CANNOT TELL"),
        ("history", [WRONG, WRONG, WRONG], 1, "Answers were already wrong at c0, and still at c1"),
        ("history", [["error"] * 6] * 2, 1, "Answers were already wrong at c0"),
        ("history", [WRONG, QUICK, QUICK], 0, "No step beyond 5%"),
        ("history", [QUICK, QUICK, SLOW], 3, "Slower at c2"),
        ("history", [QUICK, times(1.04), times(1.08)], 3, "No one commit stands out"),
        ("history", [QUICK, None, QUICK], 0, "No step beyond 5%"),
        ("history", [QUICK, QUICK, None], 2, "Cannot tell at c2"),
        ("history", [QUICK, None], 2, "Cannot tell: fewer than two"),
    ],
    ids=range(13),
)
def test_check_and_the_report_agree(made_by, versions, code, words):
    labels = ["old", "new"] if made_by == "gate" else [f"c{n}" for n in range(len(versions))]
    run = stored_versions("run", made_by, dict(zip(labels, versions, strict=True)))
    outcome = compare.check("run", strict=True)
    assert outcome.exit_code == judge(run.study.versions).exit_code(strict=True) == code
    assert outcome.headline.startswith({0: "Passed", 2: "CANNOT TELL"}.get(code, "FAILED"))
    assert run.verdict.startswith(words)
    assert ("It could have missed" in run.verdict) == (code == 0)


def test_a_released_gate_fails_in_every_command():
    folder = ROOT / "tests/runs/format3-gate"
    assert "FAILED: new got slower" in cli("check", folder, code=3).stdout
    assert "FAILED: new got slower" in cli("report", folder, "--format", "markdown", code=3).stdout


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
