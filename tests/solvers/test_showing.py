"""Names and values as the user wrote them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import compare
from compare.puzzles.deductions import deductions
from compare.report.solution import deduction_lines
from solvers import Model, problem_of
from solvers.problems.showing import identifiers

texts = st.lists(st.text(' "\\=#-+1a,\n\x1bé[', max_size=4), min_size=3, max_size=3, unique=True)


@given(texts, texts, st.lists(st.sampled_from([None, 0, 1, 2, 3, 7]), min_size=3, max_size=3))
def test_any_answer_reads_back(labels, values, answer):
    names = identifiers(labels)
    shown = {n: {"name": label, "values": values} for n, label in zip(names, labels, strict=True)}
    model = Model(dict.fromkeys(names, "1..3"), [], shown=shown, notes=["a note"])
    stored, text = problem_of(model.key), model.answer_text(answer)
    assert stored.read_answer(text) == tuple(answer) and stored.notes == ("a note",)
    assert text.isprintable() and not text.startswith(tuple("=+-@"))


@pytest.mark.parametrize(
    "shown", [{"c": {}}, {"a": {"name": "b"}}, {"a": {"values": ["x"]}}, {"a": {"name": 1}}, ["a"]]
)
def test_mistakes(shown):
    with pytest.raises(ValueError, match="shown"):
        Model({"a": "0..1", "b": "0..1"}, [], shown=shown)


def test_deductions_have_them():
    shown = {name: {"name": f"{name}[1]", "values": ["red", "blue"]} for name in "abc"}
    model = Model(dict.fromkeys("abc", "0..1"), ["a > 0", "a != b"], shown=shown)
    text = str(compare.solve(model, explain=True))
    assert "with a[1]=blue, so b[1] can only be red" in text and "c[1]: red blue" in text


def test_a_run_folder_has_them(capsys):
    shown = {"a": {"name": "x[1,2]", "values": ["red", "dark blue"]}, "b": {"name": "-1"}}
    model = Model({"a": "0..1", "b": "0..1"}, ["a > b"], shown=shown, notes=["hints are ignored"])
    run = compare.run(puzzles=[model], solvers=["elimination"], out="run")
    (row,) = run.results.itertuples()
    assert (row.status, row.answer) == ("solved", 'x[1,2]="dark blue" "-1"=0')
    assert "hints are ignored" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rules", "end"),
    [
        (["circuit([a, b, c])", "a == 1"], "solved"),
        (["regular([a, b, c], [(0, 0, 1), (0, 1, 0), (1, 0, 0), (1, 1, 1)], 0, [0])"], "stuck"),
        (["all_equal([a, b])", "a == 1", "[b, c] < [a, 0]"], "contradiction"),
    ],
)
def test_deductions_are_shown_for_global_constraints(rules, end):
    model = Model(dict.fromkeys("abc", "0..2"), rules, shown={"a": {"name": "first"}})
    found = deductions(model, 4, 60)
    assert found.end == end
    assert "first" in " ".join(map(str, deduction_lines(model, found)))
