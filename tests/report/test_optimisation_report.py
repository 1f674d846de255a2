"""The scores and the words for problems with an objective, against cases worked out on paper."""

import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from stored import model_entry, model_row, reported, sentences_of, stored_models

import compare
from compare.analysis import quality
from compare.analysis.study import Study
from compare.report.figures import value_text


def contest(folder="run", extra=()):
    one, three = model_entry(1, "minimize", level="a"), model_entry(3, "minimize", level="b")
    two, four = model_entry(2, "maximize", level="a"), model_entry(4, "minimize", level="b")
    rows = [
        model_row(one, "exact", "solved", 4, [(1, 20, 5), (2, 10), (4, None, 10)]),
        model_row(one, "greedy", "feasible", 1, [(1, 10)]),
        model_row(two, "exact", "feasible", 10, [(5, 50, 200)]),
        model_row(two, "greedy", "feasible", 1, [(1, 100)]),
        model_row(three, "exact", "unsolvable", 2, doubted=True),
        model_row(three, "greedy", "stuck", 1),
        model_row(four, "exact", "timeout", 10),
        model_row(four, "greedy", "stuck", 1),
    ]
    return stored_models(folder, [*rows, *extra], timeout=10)


def test_the_scores():
    summary = contest().summary.set_index("solver")
    assert summary[["rank", "answered", "feasible", "best_values"]].to_numpy().tolist() == [
        [1, 2, 1, 2],
        [2, 0, 2, 2],
    ]
    assert summary["gap"].tolist() == approx([(0 + 0.5 + 0 + 1) / 4, (0 + 0 + 1 + 1) / 4])
    exact = (1 + 0.5) / 10 + (5 + 0.5 * 5) / 10 + 2 / 10 + 1
    assert summary["integral"].tolist() == approx([exact / 4, (0.1 + 0.1 + 1 + 1) / 4])
    assert summary["borda"].tolist() == [2, 1]
    assert summary["xcsp3"].tolist() == [2, 0.5 + 1]


@pytest.mark.parametrize(
    ("value", "best", "gap"),
    [
        (0, 0, 0),
        (5, 0, 1),
        (3, -2, 1),
        (-8, -10, 0.2),
        (None, 4, 1),
        (10**400, 10**399, 0.9),
        (0.5, 0.25, 0.5),
        (0.1 + 0.2, 0.3, 0),
        (-1e-9, 1e-9, 0),
    ],
)
def test_the_primal_gap(value, best, gap):
    assert quality.gap(value, best) == approx(gap)


def test_the_words_claim_no_more_than_was_proved():
    assert sentences_of(contest()) == [
        "exact ranks first: it proved 2 of 4 problems, and greedy 0.",
        "The mean gap to the best values was 37.5% for exact and 50.0% for greedy, but 4 problems "
        "are too few to tell without --repeat 5.",
        "No answer was wrong in 8 solves, but 1 claim could not be confirmed.",
        "There is no proof for 2 of the 4 problems, and on 1 nobody found a solution.",
    ]


def test_every_format_has_the_values_with_the_best_marked():
    run = contest()
    assert "| p1 (min) | exact | **10** | 10 | 0% | 2.00 s | 4.00 s |" in run.markdown()
    assert "|  | greedy | **10** | \\- | 0% | 1.00 s | \\- |" in run.markdown()
    assert "| p2 (max) | exact | 50 | 200 | 50.0% |" in run.markdown()
    assert "| **no solution** | \\- | 0% | \\- | (2.00 s) |" in run.markdown()  # It is unconfirmed.
    assert "| virtual best | 2/4 | 3/4 | 25.0% | 37.5% |  |" in run.markdown()  # it has no integral
    assert "no second solver has confirmed: 1 of exact" in run.latex()
    assert r" & greedy & \bfseries 100" in run.latex()
    assert re.search(r"p2 \(max\) +exact +50 .*\n +greedy +\[100\]", reported("run", "--verbose"))
    page, _, scripts = Path("run/report.html").read_text().partition("</main>")
    assert '"nan"' not in scripts.partition("</script>")[0]
    assert 'best"><span>100<' in page
    assert not re.search(
        r"\b(puzzles?|grids?|clues?|nan)\b",
        re.sub(r"<style.*?</style>|<.*?>", "", page, flags=re.S),
        re.I,
    )


def test_the_curves():
    figures = contest().figures
    values, bounds, greedy = figures["Objective against time: p1"].data
    assert (list(values.x), list(values.y)) == ([1, 2, 4], [20, 10, 10])
    assert (bounds.y[0], bounds.y[-1]) == (5, 10)
    assert (values.marker.size[-1] > 0, greedy.marker.size[-1]) == (True, 0)  # the proof
    assert list(greedy.x) == [1, 10]
    exact, _ = figures["Mean gap against time"].data
    assert sorted(set(exact.y), reverse=True) == [1, 0.875, 0.5, 0.375]


def test_a_quick_poor_answer_ranks_below_a_better_one_that_came_late():
    entries = [model_entry(n, "minimize") for n in range(1, 9)]
    rows = [model_row(e, "quick", "feasible", 1e-4, [(1e-4, 101)]) for e in entries]
    rows += [model_row(e, "slow", "feasible", 10, [(9, 100)]) for e in entries]
    rows += [model_row(e, "soon", "feasible", 10, [(3, 100)]) for e in entries]
    run = stored_models("run", rows, timeout=10)
    assert run.summary["solver"].tolist() == ["soon", "slow", "quick"]
    assert "it reached the same value 3.00 times sooner than slow (95% interval" in run.verdict
    assert "There is no proof for 8 of the 8 problems" in run.verdict
    assert "Nothing was verified" not in run.verdict


def test_values_are_ranked_even_where_every_gap_is_whole():
    entry, values = model_entry(1, "minimize"), {"b": 18, "c": 1, "d": 0}
    rows = [model_row(entry, s, "feasible", 1, [(1, value)]) for s, value in values.items()]
    run = stored_models("run", [model_row(entry, "a", "stuck", 1), *rows], timeout=10)
    assert run.summary["gap"].tolist() == [0, 1, 1, 1]
    assert run.summary["solver"].tolist() == ["d", "c", "b", "a"]


@pytest.mark.parametrize("problems", [1, 2])
def test_the_words_say_that_a_solve_which_crashed_does_not_count(problems):
    entries = [model_entry(n + 1, "minimize") for n in range(problems)]
    rows = [model_row(entry, "a", "error", 1, [(1, 3)]) for entry in entries]
    assert ", wrong answers and errors aside, " in stored_models("run", rows).verdict


def test_equal_results_are_not_called_a_win():
    entry = model_entry(1, "minimize")
    rows = [model_row(entry, "a", "unsolvable", 2), model_row(entry, "b", "unsolvable", 1)]
    said = "b reached the proof 2.00 times sooner than a, but 1 problem is too few to tell"
    assert said in stored_models("run", rows).verdict


def test_one_footnote_names_all_that_was_decomposed():
    caveats = ["circuit decomposed; looped", "n_values decomposed; circuit decomposed; looped", ""]
    rows = [model_row(model_entry(n + 1, "minimize"), "a", "timeout", 1) for n in range(3)]
    rows = [
        row._replace(reply=row.reply._replace(caveats=said))
        for row, said in zip(rows, caveats, strict=True)
    ]
    note = "a: looped (on 2 of 3); circuit and n_values decomposed (on 2 of 3)."
    assert note in stored_models("run", rows).markdown()


def test_the_verdict_has_footnotes_only_for_the_solvers_that_it_names():
    entry = model_entry(1)
    rows = []
    for time, solver in enumerate(["cpsat", "dlx", "sat"], 1):
        row = model_row(entry, solver, "solved", time)
        rows.append(row._replace(reply=row.reply._replace(caveats=f"caveat {time}")))
    said = stored_models("run", rows).verdict
    assert said.endswith("* cpsat: caveat 1. * dlx: caveat 2.")  # "sat*" is a part of "cpsat*"


def test_problems_without_an_objective_are_ranked_apart():
    plain = model_entry(5)
    run = contest(
        extra=[model_row(plain, "exact", "solved", 3), model_row(plain, "greedy", "solved", 1)]
    )
    assert run.summary.groupby("kind")["solver"].first().to_dict() == {
        "model": "greedy",
        "optimisation": "exact",
    }
    assert "On p5 alone, greedy was 3.00 times as fast as exact" in run.verdict
    assert "With an objective, exact ranks first: it proved 2 of 4" in run.verdict
    run.write_report()


def test_an_optimum_that_another_run_beats_is_no_proof():
    entry = model_entry(1, "minimize")
    stored_models("old", [model_row(entry, "a", "solved", 1, [(1, 10)])])
    stored_models("new", [model_row(entry, "a", "feasible", 1, [(1, 9)])])
    both = compare.load_run("old", "new")
    assert not both.correct
    assert both.summary[["solver", "answered"]].to_numpy().tolist() == [
        ["a (new)", 0],
        ["a (old)", 0],
    ]
    assert "the best value found is 9, by a (new); it is not proved optimal" in both.verdict


def test_one_problem_says_whether_its_optimum_is_confirmed():
    row = model_row(model_entry(1, "maximize"), "a", "solved", 1, [(1, 10)], doubted=True)
    (drawn,) = stored_models("plot", [row]).figures["Objective against time: p1"].data
    assert drawn.marker.symbol[-1].endswith("-open")
    assert (
        "On p1, a proved that the optimum is 10 (unconfirmed)." in stored_models("r", [row]).verdict
    )


def test_a_level_is_reported_alone():
    contest()
    assert "of the 2 problems" in reported("run", "--level", "b")
    assert "Partial" not in Path("run/by-level/b/report.html").read_text().partition("</main>")[0]
    assert not Path("run/report.html").exists()
    part = compare.load_run("run", levels="a", solvers="exact")
    assert part.summary["integral"].tolist() == approx([(0.15 + 0.5) / 2])
    with pytest.raises(compare.BadInput, match="Known: a, b"):
        reported("run", "--level", "c")


def test_without_a_proof_the_gap_to_the_best_bound_stands_beside_the_gap():
    shop = model_entry(1, "minimize")
    run = stored_models("run", [model_row(shop, "a", "feasible", 10, [(1, 1000, 800)])])
    assert run.summary[["gap", "bound_gap"]].to_numpy().tolist() == [[0, approx(0.2)]]
    assert "its gap to the best bound, 800, is 20.0%" in run.verdict
    assert "| 0% | 20.0% |" in run.markdown()
    assert r"0\% & 20.0\%" in run.latex()
    assert re.search(r"gap to bound.* 0% +20\.0%", reported("run", "--verbose"), re.S)
    assert "<span>20.0%</span>" in Path("run/report.html").read_text()
    assert pd.read_csv("run/summary.csv")["bound_gap"].tolist() == [0.2]


def test_the_gap_to_the_bound_uses_any_solvers_bound_and_invents_none():
    entry = model_entry(1, "maximize")
    guess = model_row(entry, "guess", "feasible", 1, [(1, 50)])
    alone = stored_models("alone", [guess])
    assert alone.summary["bound_gap"].isna().all()
    assert "| 0% | unknown |" in alone.markdown()
    bounded = model_row(entry, "exact", "feasible", 10, [(1, 40, 200), (2, None, 100)])
    assert stored_models("both", [guess, bounded]).summary["bound_gap"].tolist() == [0.5, 0.6]
    stored_models("false", [model_row(entry, "exact", "feasible", 10, [(1, 40, 45)])])
    assert compare.load_run("alone", "false").summary["bound_gap"].isna().all()
    proof = model_row(entry, "exact", "solved", 1, [(1, 100)])
    assert "gap to bound" not in stored_models("proved", [guess, proof]).markdown()


def test_no_score_is_named_after_the_challenge_that_rounds_its_times():
    run = contest()
    for text in (run.markdown(), run.latex()):
        assert "Borda" in text
        assert "MiniZinc" not in text


def fractional(rows):
    """A run of these rows, with each value in thousandths and with a rounding error of its own."""
    (record,) = stored_models("run", rows, timeout=10).study.records.values()
    for table in (record.results, record.improvements):
        errors = 1e-9 * pd.factorize(table["solver"])[0]
        for column in ("objective", "bound"):
            pairs = zip(table[column], errors.tolist(), strict=True)
            values = [value and value / 1000 - error for value, error in pairs]
            table[column] = pd.Series(values, table.index, object)
    return compare.Run(Study({"run": record}))


def test_fractions_tie_within_the_tolerance_and_have_true_gaps():
    entry = model_entry(1, "minimize")
    run = fractional(
        [
            model_row(entry, "exact", "solved", 4, [(1, 500), (2, 250)]),
            model_row(entry, "close", "feasible", 1, [(1, 250)]),
            model_row(entry, "poor", "feasible", 1, [(1, 500)]),
        ]
    )
    assert run.correct
    assert run.summary["best_values"].tolist() == [1, 1, 0]
    assert run.summary["gap"].tolist() == [0, 0, approx(0.5)]
    assert "exact proved that the optimum is 0.25 (confirmed)" in run.verdict
    assert "close reached the same value" in run.verdict
    low, high = run.figures["Objective against time: p1"].layout.yaxis.range
    assert 0.2 < low < high < 0.6
    run.write_report()


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.1 + 0.2, "0.3"), (1200.0, "1,200"), (-0.0, "0"), (10**18 + 1, f"{10**18 + 1:,}")],
)
def test_a_value_is_written_without_its_rounding_error(value, text):
    assert value_text(value) == text


STATUS = st.sampled_from(["feasible", "feasible", "timeout", "error", "unsupported"])


@pytest.mark.slow
@given(
    st.lists(
        st.tuples(STATUS, st.integers(-2, 2), st.sampled_from([0, 1, 11])), min_size=6, max_size=6
    )
)
def test_any_outcomes_give_scores_in_range_and_no_proof(tmp_path_factory, outcomes):
    entries = [model_entry(1, "minimize"), model_entry(2, "maximize")]
    rows = [
        model_row(
            entries[n % 2], f"s{n // 2}", status, wall, [(wall, value)] * (status == "feasible")
        )
        for n, (status, value, wall) in enumerate(outcomes)
    ]
    run = stored_models(tmp_path_factory.mktemp("any") / "run", rows, timeout=10)
    assert (run.summary["gap"] >= 0).all()
    assert (run.summary["gap"] <= run.summary["integral"] + 1e-12).all()
    assert (run.summary["integral"] <= 1).all()
    assert not re.search(r"proved [1-9]|\(proved|\bnan\b", run.markdown())
