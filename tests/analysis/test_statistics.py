"""Each statistic against a small case worked out on paper."""

import math
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from stored import sentences_of, stored

import compare
from compare.analysis import cautions, curves, findings
from compare.analysis.intervals import mean_interval, quantile_interval
from solvers.worker.wire import Reply

CASE = {"a": [1, 2, 4, 8], "b": [2, 2, 1, "timeout"], "c": [0.5, "stuck", "stuck", "stuck"]}


def test_the_ranking():
    summary = stored("run", CASE, timeout=10).summary.set_index("solver")
    assert summary["rank"].to_dict() == {"a": 1, "b": 2, "c": 3}
    assert summary[["solved", "stuck", "timeout"]].to_numpy().tolist() == [
        [4, 0, 0],
        [3, 0, 1],
        [1, 3, 0],
    ]
    assert summary["median_s"].tolist() == [3, 2, 10]
    assert summary["mean_s"].tolist() == [15 / 4, 15 / 4, 30.5 / 4]
    assert summary["p95_s"].tolist() == approx([4 + 0.85 * 4, 2 + 0.85 * 8, 10])
    assert summary["worst_s"].tolist() == [8, 10, 10]
    assert summary["par2_s"].tolist() == [15 / 4, 25 / 4, 60.5 / 4]
    assert summary["geomean_s"].tolist() == approx([64**0.25, 40**0.25, 500**0.25])
    assert summary["answered_median_s"].tolist() == [3, 2, 0.5]
    assert [len(names.split()) for names in summary["at_limit"]] == [0, 4, 5]
    assert summary["borda"].tolist() == approx(
        [
            (2 / 3 + 1 / 2 + 1 / 5 + 1) + (1 / 3 + 3),
            (1 / 3 + 1 / 2 + 4 / 5 + 0) + (1 / 5 + 2),
            2 / 3 + 4 / 5,
        ]
    )


def test_the_virtual_best():
    (best,) = stored("run", CASE).virtual_best.to_dict("records")
    assert (best["solved"], best["mean_s"], best["worst_s"]) == (4, (0.5 + 2 + 1 + 8) / 4, 8)


def test_head_to_head():
    duels = stored("run", CASE).head_to_head.set_index(["solver", "rival"])
    columns = ["ratio", "bound", "puzzles", "wins", "losses"]
    ratio = (2 * 1 * (1 / 4) * (10 / 8)) ** 0.25
    assert duels.loc["a", "b"][columns].tolist() == [approx(ratio), "at least", 4, 2, 1]
    assert duels.loc["b", "a"][columns].tolist() == [approx(1 / ratio), "at most", 4, 1, 2]
    assert duels.loc["c", "a"][columns].tolist() == [approx(2), "", 1, 1, 3]


def test_the_curves():
    (group,) = stored("run", CASE).study.groups
    solves, cactus, profile = (
        group.solves,
        curves.cactus(group.trials),
        curves.profile(group.trials),
    )
    assert cactus["b"][1].tolist() == [1, 2, 2]
    assert cactus["virtual best"][1].tolist() == [0.5, 1, 2, 8]
    assert [part.tolist() for part in profile["b"]] == [[1, 1, 4], [0.25, 0.5, 0.75]]
    assert curves.distribution(solves).loc["a"].tolist() == [1, 1.75, 3, 5, 8, 4]
    levels = curves.breakdown(solves, solves["case"] > 1)
    assert levels["geomean_s"].tolist() == approx([2**0.5, 32**0.5, 2, 10**0.5, 0.5])
    assert levels["bound"].tolist() == [False, False, False, True, False]
    two_shuffles_each = solves.assign(puzzle=solves["puzzle"] // 2)
    assert curves.orientation(two_shuffles_each)["most"].to_dict() == {"a": 2, "b": 10}


def test_only_times_that_passed_are_shown():
    run = stored("run", CASE)
    ranking = run.markdown().split("####")[1]
    lines = {
        label: line for line in ranking.splitlines() for label in "bc" if f". {label} |" in line
    }
    assert "| 1/4 (3 stuck) | 500 ms |" in lines["c"]
    assert "≥" not in lines["c"]
    assert "| 15.1 s |" in lines["c"]  # PAR-2 keeps the penalty
    assert "≥ 10.0 s" in lines["b"]


def test_thinning_keeps_the_outliers():
    a, b = np.random.default_rng(0).uniform(1, 2, (2, 1000)).tolist()
    a[17], b[400], b[900] = 9, 0.01, "stuck"
    a[600], b[600] = 0.9, 2.2  # neither is far out alone
    (group,) = stored("run", {"a": a, "b": b}).study.groups
    kept = curves.thinned(group.trials, 30)
    assert len(kept) == 30
    assert {17, 400, 600, 900} <= set(kept)


def test_a_wrong_solver_is_last_however_quick():
    run = stored("run", {"quick": [1e-6] * 9 + ["wrong"], "slow": [5] + ["timeout"] * 9})
    assert run.summary["solver"].tolist() == ["slow", "quick"]
    assert run.verdict.startswith("Wrong: quick gave 1 wrong answer.")
    assert "quick (WRONG)" in run.markdown()


@pytest.mark.parametrize(
    ("solves", "words"),
    [
        (
            {"a": ["timeout"] * 6, "b": ["timeout"] * 6},
            "a answered none of 6, and b answered none of 6",
        ),
        ({"a": ["unsupported"], "b": [1]}, "a answered none of 1"),
        ({"a": ["unsupported"]}, "supports these problems. These would, with --solver: elimina"),
        ({"a": ["timeout"]}, "Nothing was verified: no solve ended in an answer."),
        ({"a": ["error"] * 4}, "Errors: a ended in 4 errors; nothing was verified."),
        ({"a": ["error", 1], "b": [1, 1]}, "Errors: a ended in 1 error;"),
        (
            {"a": [2] * 10, "b": [4] * 10, "c": [0.5] * 9 + ["stuck"]},
            "c answered only 9 of 10.",
        ),
        ({"a": [1], "b": [9]}, "a was 9.00 times as fast as b, but 1 puzzle is too few to tell"),
        ({"a": [1, 4] * 5}, "a took 2.00 s on a typical puzzle"),
        ({"a": [1, 2] * 20, "b": [2, 1] * 20}, "no clear difference"),
        ({"a": [1] * 40, "b": [1.02] * 40}, "no clear difference"),
        (
            {"a": [3, 6] * 20, "b": [1, 2] * 20},
            "b ranks first: it was 3.00 times as fast as a (95% interval",
        ),
        (
            {"a": [2] * 10, "b": [1] * 9 + ["stuck"]},
            "and b only 9 of 10. Where both were timed, b was 2.00 times",
        ),
        (
            {"a": [9] * 40, "b": [0.1] * 39 + ["timeout"]},
            "b was at most 80.2 times as fast as a, but its timeouts could undo that",
        ),
        ({"a": [1] * 9 + ["timeout"], "b": ["stuck"] * 2 + [9] * 8}, "a was at most 6.75 times"),
        ({"a": [1, "stuck"], "b": ["stuck", 1]}, "no puzzle in common"),
    ],
)
def test_the_verdict_and_the_page_in_corner_cases(solves, words):
    run = stored("run", solves)
    assert words in run.verdict
    page, _, scripts = run.write_report().read_text().partition("</main>")
    page += scripts.partition("</script>")[0]  # the data
    assert "nan" not in page.lower() + run.markdown().lower()


def test_all_timeouts_are_bounds_and_have_no_ratio():
    run = stored("run", {"a": ["timeout"] * 6, "b": ["timeout"] * 6}, timeout=2)
    assert run.summary[["median_s", "par2_s", "borda"]].to_numpy().tolist() == [[2, 4, 0]] * 2
    assert run.head_to_head["ratio"].isna().all()
    assert "≥ 2.00 s" in run.markdown()


def test_repeats_change_neither_a_score_nor_an_interval():
    times = {"a": [1, 2, 3, 5, 8, 1, 9], "b": [2, 1, 7, 1, 3, 4, 4]}
    once, often = stored("once", times), stored("often", times, repeat=20)
    for name in ("borda", "geomean_low_s", "mean_high_s"):
        assert once.summary[name].tolist() == approx(often.summary[name].tolist())
    for name in ("low", "high", "wins", "puzzles"):
        assert once.head_to_head[name].tolist() == approx(often.head_to_head[name].tolist())


@pytest.mark.parametrize("count", [400, 40_000])
def test_the_bootstrap_agrees_with_the_normal_interval(count):
    values = np.tile([-1.0, 1.0], count // 2)
    margin = 1.96 / math.sqrt(count)
    assert mean_interval(values, np.arange(count)) == approx((-margin, margin), rel=0.12)


def test_the_interval_of_a_median():
    # 0.5 +- 1.96 * 0.5 / 10, of the values 0 to 100
    assert quantile_interval(np.arange(101), 0.5, 100) == (40, 60)


def test_runs_side_by_side_are_ranked_on_what_they_share():
    stored("old", {"a": [1, 1, 2, 2]})
    stored("new", {"a": [1, 1, 9, 9]}, first=2, timeout=20)
    both = compare.load_run("old", "new")
    assert both.summary[["set", "solver", "mean_s"]].to_numpy().tolist() == [
        ["made", "a (new)", 1],
        ["made", "a (old)", 2],
        ["made (only in new)", "a (new)", 9],
        ["made (only in old)", "a (old)", 1],
    ]
    assert "puzzles differ" in " ".join(both.warnings)
    assert "--timeout" in " ".join(both.warnings)


def test_warnings_of_a_poor_measurement():
    solves = stored("run", {"a": [1] * 40}, repeat=2).study.solves
    assert cautions.about_solves(solves) == []
    assert "Too few" in cautions.about_solves(solves[:10])[0].text
    assert "busy machine" in cautions.about_solves(solves.assign(cpu_s=0.5))[0].text
    assert "Unstable" in cautions.about_solves(solves.assign(time_s=solves["repeat"]))[0].text
    assert "varied" in cautions.about_solves(solves.assign(yardstick_s=solves["index"]))[0].text


def test_separate_runs_need_a_larger_difference_and_share_a_limit():
    old = stored("old", {"a": [1] * 39 + ["stuck"]}, timeout=5)
    both = compare.load_run(old, stored("new", {"a": [1.2] * 39 + ["stuck"]}))
    assert "no clear difference" in both.verdict
    assert both.summary["worst_s"].tolist() == [10, 10]


def test_runs_with_different_repeats_are_scored_alike():
    times = {"a": [1, 2, 4] * 4}
    both = compare.load_run(stored("once", times), stored("often", times, repeat=3))
    assert both.summary["borda"].tolist() == [6, 6]
    assert "| 36/36 |" in both.markdown() and "| 12/12 |" in both.markdown()
    assert "12 to 36 solves a solver" in both.markdown()
    assert "--repeat" in " ".join(both.warnings)


def test_what_a_partial_run_has_not_reached_is_ranked_apart():
    stored("part", {"a": [1] * 10})
    results = Path("part/results.csv")
    results.write_text("".join(results.read_text().splitlines(keepends=True)[:5]))
    both = compare.load_run("part", stored("whole", {"b": ["stuck"] + [2] * 9}))
    assert both.summary[["set", "solver", "solves"]].to_numpy().tolist() == [
        ["made", "a (part)", 4],
        ["made", "b (whole)", 4],
        ["made (only in whole)", "b (whole)", 6],
    ]


def test_no_time_is_drawn_for_a_solver_that_has_none():
    run = stored("run", {"a": [1, 3], "late": ["timeout"] * 2, "unfit": ["unsupported"] * 2})
    solves = run.study.solves
    assert curves.orientation(solves.assign(puzzle=0))["most"].to_dict() == {"a": 3}
    assert "unfit" not in set(curves.breakdown(solves, solves["index"])["solver"])
    assert "≥" not in stored("other", {"a": [1], "unfit": ["unsupported"]}).markdown()


def test_the_verdict_stays_three_short_sentences_with_many_solvers():
    outcomes = ["wrong", "error", "timeout", "stuck", 1]
    solves = {f"student{n}": [1 + n] * 5 + [outcomes[n % 5]] for n in range(30)}
    sentences = sentences_of(stored("run", solves))
    assert sentences[0] == "Wrong: 6 solvers gave wrong answers; 6 solvers ended in errors."
    assert len(sentences) == 3
    assert max(map(len, sentences)) < 170


def test_the_slowest_solves_are_not_the_paused_ones():
    busy, paused = Reply("", 2e-4, 2e-4), Reply("", 5e-3, 1e-4)
    asleep = Reply("", 3e-4, 1e-4, wait_s=2e-4)
    solves = stored("run", {"a": [busy, paused, asleep] + [1e-4] * 8}).study.solves
    reasons = [findings.Notability(place).word for place in findings.reasons(solves)]
    assert reasons == ["hard", "paused", "hard"] + [""] * 8
