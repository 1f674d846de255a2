"""Formulations, seeds, families and a single problem."""

import re

import numpy as np
import pandas as pd
from pytest import approx
from stored import model_entry, model_row, reported, sentences_of, stored, stored_models

import compare
from compare.analysis.intervals import mean_interval
from compare.analysis.study import Study
from compare.puzzles.selection import Source
from compare.report.captions import source_text
from compare.report.forms.terminal import render_terminal
from solvers import Model
from solvers.worker.wire import Reply

SIZES = [4, 6, 8, 10, 12]
SPEEDS = {("a", "pairs"): 1, ("a", "lines"): 4, ("b", "pairs"): 9, ("b", "lines"): 3}


def queens(sizes, sense=""):
    """Entries by formulation and size. `sizes` has those of each formulation."""
    places = [(name, size) for name, own in sizes.items() for size in own]
    return {
        (name, n): model_entry(
            i, sense, id=f"n={n}", level="queens", rating=str(n), formulation=name
        )
        for i, (name, n) in enumerate(places, 1)
    }


def timed(entries):
    return [
        model_row(entry, solver, "solved", SPEEDS[solver, name] * size / 1000)
        for (name, size), entry in entries.items()
        for solver in "ab"
    ]


def test_each_solver_on_each_formulation_is_a_contender():
    run = stored_models("run", timed(queens({"pairs": SIZES, "lines": SIZES[::-1]})))
    assert run.summary["solver"].tolist() == [
        "a on pairs",
        "b on lines",
        "a on lines",
        "b on pairs",
    ]
    assert set(run.results["solver"]) == {"a", "b"}
    assert set(run.head_to_head["puzzles"]) == {5}
    assert "The best formulation is pairs for a, and lines for b." in run.verdict
    title, figure = next(iter(run.figures.items()))
    assert title == "Time against size: queens"
    assert [list(trace.x) for trace in figure.data] == [SIZES] * 4


def test_sizes_that_one_formulation_lacks_do_not_count_against_the_other():
    run = stored_models("run", timed(queens({"pairs": [*SIZES, 900], "lines": SIZES})))
    assert run.summary["set"].unique().tolist() == ["made", "made (only in pairs)"]
    assert "The best formulation is pairs for a," in run.verdict
    assert next(iter(run.figures.values())).data[0].x[-1] == 900
    run.write_report()


def test_formulations_with_no_problem_in_common_get_no_winner():
    run = stored_models("run", timed(queens({"pairs": [4, 6], "lines": [8]})))
    assert "were timed on no problem in common; formulations are paired by id" in run.verdict
    assert "best formulation" not in run.verdict
    run.write_report()


def test_formulations_that_disagree_come_first_with_the_witness():
    rows = timed(queens({"pairs": SIZES, "lines": SIZES}))
    rows[-2:] = [model_row(row.entry, row.solver, "unsolvable", 1) for row in rows[-2:]]
    run = stored_models("run", rows)
    first, third = sentences_of(run)
    second = run.document.sections[0].blocks[0].text
    assert first == "Modelling mistake: the formulations disagree on 1 problem."
    assert second.startswith("On n=12, lines has no solution (says a), but pairs has this verified")
    assert second.endswith("verified solution: x=0 y5pairs=0.")
    assert "none is called the best" in third
    assert first in reported("run", code=1)
    outcome = compare.check("run")
    assert outcome.headline == "FAILED: 1 disagreement."
    said = " ".join(str(outcome).split())
    assert "a on pairs says 1 solution" in said and "a on lines says none" in said


def test_the_virtual_best_has_the_better_of_two_proved_optima():
    pairs, lines = queens({"pairs": [4], "lines": [4]}, "maximize").values()
    rows = [
        model_row(pairs, "a", "solved", 1, [(1, 7)]),
        model_row(lines, "a", "solved", 2, [(2, 8)]),
    ]
    assert stored_models("run", rows).virtual_best["gap"].tolist() == [0]


def test_a_formulation_that_optimises_the_other_way_is_named_as_the_cause():
    (pairs,) = queens({"pairs": [4]}, "minimize").values()
    lines = queens({"pairs": [4], "lines": [4]}, "maximize")["lines", 4]
    rows = [model_row(entry, "a", "solved", 1, [(1, 7)]) for entry in (pairs, lines)]
    assert "One minimises and the other maximises" in stored_models("run", rows).markdown()


def test_formulations_must_agree_on_the_optimum():
    pairs, lines = queens({"pairs": [4], "lines": [4]}, "maximize").values()
    rows = [
        model_row(pairs, "a", "solved", 1, [(1, 7)]),
        model_row(lines, "a", "feasible", 1, [(1, 8)]),
    ]
    assert (
        "pairs has nothing better than 7 (says a), but lines"
        in stored_models("one", rows).markdown()
    )
    said = "a on pairs says the optimum is 7, a on lines has objective 8"
    outcome = compare.check("one")
    assert said in " ".join(str(outcome).split()) and not outcome
    rows[1] = model_row(lines, "a", "feasible", 1, [(1, 6)])
    assert "a on pairs proved that the optimum is 7" in stored_models("two", rows).verdict


def test_formulations_whose_counts_differ_have_those_in_the_verdict():
    one, other = (
        model_row(e, "a", "solved", 1) for e in queens({"pairs": [4], "lines": [4]}).values()
    )
    other = other._replace(reply=other.reply._replace(solutions=((0, 0), (1, 0))))
    run = stored_models("counts", [one, other], solutions=9)
    assert run.correct
    assert run.verdict.startswith(
        "The formulations have different numbers of solutions: on n=4, lines has 2 and pairs has "
        "1. `compare diff` shows"
    )
    assert (
        "lines has at least 2 and pairs has 1"
        in stored_models("2", [one, other], solutions=2).verdict
    )
    one = one._replace(reply=other.reply)
    agreeing = stored_models("equal", [one, other], solutions=9).verdict
    assert "n=4 on lines has 2 solutions" in agreeing and "diff" not in agreeing


def guessing(row, guesses):
    return row._replace(reply=row.reply._replace(counters={"guesses": int(guesses)}))


def seeded(times, entry=None):
    """Rows of one problem, with the seeds 1 and 2 in turn."""
    entry = entry or model_entry(1)
    return [
        model_row(entry, "a", "solved", time, repeat=n + 1, seed=n % 2 + 1)
        for n, time in enumerate(times)
    ]


def seed_line(folder, rows):
    text = stored_models(folder, rows, solver_seeds=2).markdown()
    return re.search(r"^\| a \| 2 \| (.*) \|$", text, re.M)[1].replace("\\", "")


def test_timing_noise_is_not_put_down_to_the_seed():
    same = [guessing(row, 7) for row in seeded([1, 3.5])]
    said = "- | - | - | - | never: the seed did nothing"
    assert seed_line("same", same) == said
    unknown = "- | - | - | - | cannot tell from timing noise"
    assert seed_line("uncounted", seeded([1, 3.5])) == unknown
    assert seed_line("noisy", seeded([1, 3.5, 3, 1, 1, 3])) == unknown
    threads = [guessing(row, n) for n, row in enumerate(seeded([1, 2, 2, 1]))]
    assert seed_line("threads", threads) == unknown
    moved = [guessing(row, 10 * row.reply.wall_s) for row in seeded([1, 2], model_entry(2))]
    line = seed_line("mixed", same + moved)
    assert "3.50" not in line
    assert line.endswith("2.00\u00d7 (p2, 2.00\u00d7 in guesses) | on 1 of 2")


def test_repeats_and_timeouts_show_the_seeds_effect_without_counters():
    assert seed_line("repeats", seeded([1, 3.5, 1.2, 3, 1, 3])).endswith("| on 1 of 1")
    for time, said in ((0.1, "on 1 of 1"), (9, "cannot tell")):
        (first,) = seeded([time])
        late = model_row(first.entry, "a", "timeout", 10, repeat=2, seed=2)
        assert said in seed_line(f"limit-{time}", [first, late])


def test_a_crash_is_not_put_down_to_the_seed():
    (first,) = seeded([0.1])
    crash = model_row(first.entry, "a", "error", 0.1, repeat=2, seed=2)
    assert "on 1 of 1" not in seed_line("crash", [first, crash])


def test_a_search_that_the_limit_stopped_sooner_is_the_same_search():
    entry, whole = model_entry(1, "minimize"), [(1, 30), (2, 20), (9, 10)]
    for folder, steps, said in (("cut", whole[:2], "cannot tell"), ("other", [(1, 25)], "1 of 1")):
        rows = [
            model_row(entry, "a", "feasible", 10, own, repeat=seed, seed=seed)
            for seed, own in enumerate([whole, steps], 1)
        ]
        assert said in seed_line(folder, rows)


def test_the_intervals_cover_the_seeds_and_the_report_shows_what_they_do():
    entries = [model_entry(n) for n in range(1, 9)]
    rows = [
        guessing(model_row(entry, solver, "solved", time, repeat=n + 1, seed=seed), 100 * time)
        for entry in entries
        for n, luck in enumerate([0.25, 1, 4])
        for solver, time, seed in (("lucky", luck, n), ("steady", 1.5, None))
    ]
    run = stored_models("run", rows, solver_seeds=3)
    assert "; 3 seeds, which are repeats for a solver that takes none;" in run.markdown()
    assert run.summary["solver"].tolist() == ["lucky", "steady"]
    assert run.summary["geomean_low_s"].tolist() == approx([0.25, 1.5])
    assert "no clear difference" in run.verdict  # on every problem it is 1.5 times as fast
    assert "| lucky | 3 | 250 ms | 4.00 s | 16.0\u00d7 (16.0\u00d7 in guesses) |" in run.markdown()
    assert "| 16.0\u00d7 (p1, 16.0\u00d7 in guesses) | on 8 of 8 |" in run.markdown()
    assert "Unstable" not in " ".join(run.warnings)


def test_seeds_that_change_nothing_leave_an_interval_as_it_is():
    values, units = np.repeat(np.arange(9.0), 3), np.repeat(np.arange(9), 3)
    assert mean_interval(values, units, np.tile([1, 2, 3], 9)) == approx(
        mean_interval(values, units)
    )


def test_one_problem_gets_a_verdict_from_its_repeats():
    entry = model_entry(1, id="roster")
    rows = [
        model_row(entry, solver, "solved", time * (1 + (n * step % 7) / 50), repeat=n)
        for n in range(1, 11)
        for solver, time, step in (("a", 1, 2), ("b", 3, 3))
    ]
    run = stored_models("run", rows)
    assert re.search(r"On roster alone, a ranks first: .* to 3\.\d+ over the repeats", run.verdict)
    assert "| answered | typical time | worst |" in run.markdown()
    assert not any("Too few" in warning for warning in run.warnings)
    once = stored_models("once", rows[:2])
    assert "too few to tell without --repeat 5" in once.verdict
    assert "| worst |" not in once.markdown()


def test_a_few_problems_get_a_verdict_that_is_about_them_alone():
    entries = {size: model_entry(size) for size in (1, 2, 3)}
    rows = [
        model_row(entry, solver, "solved", size * time * (1 + (n * step % 7) / 50), repeat=n)
        for n in range(1, 6)
        for size, entry in entries.items()
        for solver, time, step in (("a", 1, 2), ("b", 3, 3))
    ]
    said = stored_models("run", rows).verdict
    assert re.search(r"a ranks first: .* over the repeats, for 3 problems alone", said)
    assert "too few to tell without --repeat 5" in stored_models("once", rows[:6]).verdict


def test_families_and_the_problems_that_separate_two_solvers():
    times = {"a": [1, 1, 1, 8], "b": [2, 32, 1, 0.5]}
    entries = [model_entry(n, level="xy"[n > 2]) for n in range(1, 5)]
    rows = [
        model_row(entry, solver, "solved", time / 10)
        for solver, own in times.items()
        for entry, time in zip(entries, own, strict=True)
    ]
    run = stored_models("run", rows)
    assert "| x (2) | **100 ms** | 800 ms |\n| y (2) | 283 ms | **70.7 ms** |" in run.markdown()
    assert "| p2 (100 ms against 3.20 s) | p4 (50.0 ms against 800 ms) |" in run.markdown()
    for text in (run.latex(), run.write_report().read_text()):
        assert "By family" in text
        assert "50.0 ms against" in text
    assert (
        "| a (against b) | made #2 (1.00 s against timeout) | \\- |"
        in stored("grids", {"a": [1, 1], "b": [2, "timeout"]}).markdown()
    )


def test_guesses_stand_in_the_ranking_where_they_are_counted():
    run = stored("run", {"a": [1, Reply("", 2, 2), "timeout"]}, guesses=7)
    assert run.summary["guesses"].tolist() == [7]
    assert "| 7.0 |" in run.markdown()
    assert (
        "guesses"
        not in stored_models("none", [model_row(model_entry(1), "a", "solved", 1)]).markdown()
    )


def test_a_models_notes_and_its_own_names_reach_the_report():
    shown = {"y": {"name": "day off", "values": ["Monday"]}}
    entry = model_entry(1)
    entry.puzzle = Model({"x": "0..1", "y": [0]}, [], shown=shown, notes=["hints are ignored"])
    run = stored_models("run", [model_row(entry, "a", "solved", 1)])
    page = run.write_report().read_text()
    for text in (page, run.markdown(), run.latex()):
        assert "In p1: hints are ignored." in text
    assert r'["\"day off\"","Monday"]' in page


def test_the_name_of_a_source_is_left_as_it_is():
    for noun in ("puzzle", "problem"):
        source = Source("my puzzles", available=2, taken=2, noun=noun)
        assert source_text(source, "problem") == "2 problems of my puzzles"


def test_every_form_of_the_report_says_who_got_the_original():
    entries = [model_entry(1), model_entry(2)]
    rows = [model_row(e, s, "solved", n) for n, s in enumerate("abc", 1) for e in entries]
    rows += [model_row(entry, "d", "unsupported", 0) for entry in entries]
    plain = stored_models("run", rows)
    assert set(plain.summary["given"]) == {""}
    assert " got " not in plain.markdown()

    (record,) = plain.study.records.values()
    record.results["given"] = ["original"] * 2 + ["translated"] * 3 + ["original"] * 3
    run = compare.Run(Study({"run": record}))
    note = (
        "a got the original model; b got our translation of the model; "
        "c got some models in the original and some in our translation."
    )
    terminal = render_terminal(run.document, width=200).plain
    page = run.write_report().read_text()
    for text in (terminal, page, run.markdown(), run.latex(), run._repr_html_()):
        assert note in text
    assert pd.read_csv("run/summary.csv")["given"].tolist() == ["original", "translated", "both"]
