"""The short verdict, and that the four forms of a report say the same."""

import html
import re
from random import Random

import pytest
from helpers import cli_here
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from stored import model_entry, model_row, stored, stored_models

import compare
from compare.analysis.study import Study
from compare.report.document import Cell, Document, Paragraph, Section, Table, Tone, Verbatim, cells
from compare.report.forms import latex, markdown
from compare.report.forms.html import render_html
from compare.report.forms.terminal import render_terminal
from compare.report.names import short_labels

TIMES = "\N{MULTIPLICATION SIGN}"


def like_the_default_run():
    chance = Random(1)

    def times(typical):
        return [typical * chance.lognormvariate(0, 0.5) for _ in range(200)]

    stuck_on_a_third = [time if n % 3 else "stuck" for n, time in enumerate(times(2e-5))]
    solves = {"elimination": times(0.04), "tuples": stuck_on_a_third}
    return stored("run", solves | {"python-constraint": times(0.02), "cpsat": times(0.002)})


def twenty_files():
    rows = []
    for n in range(1, 21):
        entry = model_entry(n, "minimize")
        entry.set = f"shop{n}.xml"
        rows.append(model_row(entry, "cpsat", "solved", n / 10, [(n / 20, 100)]))
        rows.append(model_row(entry, "mac", "feasible", 10, [(n / 4, 100 + n % 3)]))
    return stored_models("run", rows, timeout=10)


def formulations_with_seeds():
    chance = Random(2)
    labels = {
        "cpsat:workers=1,linearization_level=0": 1,
        "cpsat:workers=1,linearization_level=2": 3,
    }
    rows = []
    for place, (formulation, factor) in enumerate({"pairs": 1, "lines": 9}.items()):
        for n in range(1, 9):
            entry = model_entry(8 * place + n, id=f"n={n}", formulation=formulation)
            for label, time in labels.items():
                for seed in (1, 2, 3):
                    wall = time * factor * chance.uniform(0.01, 0.012)
                    rows.append(model_row(entry, label, "solved", wall, repeat=seed, seed=seed))
    return stored_models("run", rows, solver_seeds=3)


def words_of(text):
    return " ".join(text.split())


def says_the_same_in_every_form(document):
    """Each sentence of the verdict and each figure of its table is in all four forms."""
    texts = [paragraph.text for paragraph in document.verdict]
    tables = [block for block in document.overview if isinstance(block, Table)]
    for table in tables:
        figures = [n for n in range(len(table.headings)) if n not in table.text_columns]
        texts += [row[column].text for row in table.rows for column in figures]
    terminal = words_of(render_terminal(document).plain)
    page = html.unescape(render_html(document).partition("</main>")[0])
    for_a_paper = latex.render_latex(document).replace(r"\allowbreak{}", "")
    for_a_pull_request = markdown.render_markdown(document)
    for text in texts:
        assert text in terminal
        assert text in page
        assert latex.escape(text) in for_a_paper
        assert markdown.escape(text) in for_a_pull_request


@pytest.mark.parametrize(
    ("make", "winner"),
    [
        (like_the_default_run, "cpsat"),
        (twenty_files, "cpsat"),
        (formulations_with_seeds, "linearization_level=0 on pairs"),
    ],
)
def test_a_verdict_fits_80_columns_and_is_the_same_in_every_form(make, winner):
    run = make()
    for verbose in (False, True):
        lines = render_terminal(run.document, verbose=verbose).plain.splitlines()
        assert max(map(cell_len, lines)) <= 80
    assert len(render_terminal(run.document).plain.splitlines()) <= 14
    assert run.verdict.startswith(f"{winner} ranks first")
    assert run.document.overview[0].rows[0][0].text == f"1. {winner}"
    says_the_same_in_every_form(run.document)


def test_the_default_solvers_print_at_most_18_lines():
    printed = cli_here("run", "--set", "graded", "--sample", 10, "--jobs", 1).stdout
    # A busy machine gets a warning, which the test cannot prevent.
    lines = [line for line in printed.splitlines() if not line.startswith("A busy machine")]
    assert len(lines) <= 18
    assert max(map(len, lines)) <= 80
    assert lines[-1].startswith("Report: ")
    assert "PAR-2" not in printed
    assert (
        "PAR-2" in cli_here("report", lines[-1][8:].removesuffix("report.html"), "--verbose").stdout
    )


def test_the_last_solver_does_not_look_like_the_winner():
    *_, last = like_the_default_run().document.overview[0].rows
    assert [cell.text for cell in last] == ["4. tuples", "133/200", "-", "67 stuck"]
    run = stored("wrong", {"quick": [1e-6] * 9 + ["wrong"], "slow": [5] * 10})
    assert [cell.text for cell in run.document.overview[0].rows[1]][2:] == [
        *("-", "gave a wrong answer")
    ]


def test_nor_is_it_coloured_as_the_faster_in_the_details():
    ranking, head_to_head = [
        section.blocks[0] for section in like_the_default_run().document.sections[:2]
    ]
    assert {cell.tone for cell in ranking.rows[3][2:]} == {Tone.MUTED}
    assert {cell.tone for cell in head_to_head.rows[3][1:4]} == {Tone.MUTED}
    assert {cell.tone for cell in head_to_head.rows[0][2:4]} == {Tone.FASTER}


def test_a_slower_solver_with_a_timeout_keeps_its_ratio():
    run = stored("run", {"a": [1] * 10, "b": [2] * 9 + ["timeout"]}, timeout=2)
    row = [cell.text for cell in run.document.overview[0].rows[1]]
    assert row == ["2. b", "9/10", "≥ 2.00 s", f"at least 2.00{TIMES} slower"]


def test_files_of_one_kind_are_ranked_together_and_keep_their_rows():
    run = twenty_files()
    assert len(run.summary) == 40
    assert run.markdown().count("| virtual best |") == 1
    assert "| source | cpsat | mac |" in run.markdown()
    assert "it proved 20 of 20 problems, and mac 0." in run.verdict
    assert [title for title in run.figures if "Mean gap" in title] == ["Mean gap against time"]


def test_a_solver_that_takes_only_one_of_the_files_does_not_win_them_all():
    rows = []
    for n in range(1, 9):
        entry = model_entry(n)
        entry.set = f"model{n}.json"
        rows.append(model_row(entry, "general", "solved", 1.0))
        rows.append(model_row(entry, "narrow", "solved" if n == 1 else "unsupported", 1e-3))
    said = stored_models("run", rows).verdict
    assert said.startswith("general ranks first: it answered 8 of 8, and narrow only 1 of 8.")


def test_the_table_says_which_time_it_means():
    entries = [model_entry(n, "minimize") for n in range(1, 9)]
    for status, heading, words in (
        ("solved", "time to proof", "a ranks first: it reached the proof 2.00 times sooner"),
        ("feasible", "time to best value", "a ranks first: it reached the same value 3.00 times"),
    ):
        rows = [model_row(entry, "a", status, 4, [(1, 7)]) for entry in entries]
        rows += [model_row(entry, "b", status, 8, [(3, 7)]) for entry in entries]
        run = stored_models(status, rows, timeout=10)
        assert run.document.overview[0].headings[3].text == heading
        assert run.verdict.startswith(words)


def test_versus_sets_every_solver_against_the_default():
    solves = {"a": [1] * 10, "b": [2] * 10, "default": [4] * 10, "c": [8] * 10}
    run = compare.Run(Study(stored("run", solves).study.records, versus="default"))
    (table, *_) = run.document.overview
    assert table.headings[-1].text == "against default"
    assert [row[-1].text for row in table.rows] == [
        *(f"4.00{TIMES} faster", f"2.00{TIMES} faster", "", f"2.00{TIMES} slower")
    ]
    assert "4.00 times as fast as default" in run.verdict
    assert "Of the 3 others, 2 were clearly faster than default." in run.verdict


@pytest.mark.parametrize(
    ("labels", "short"),
    [
        ("cpsat:workers=1,probing=0 cpsat:workers=1,probing=2", "probing=0 probing=2"),
        ("class/alice/sudoku.py:solve class/bobby/sudoku.py:solve", "alice bobby"),
        ("cpsat cpsat:linearization_level=0", "cpsat linearization_level=0"),
        (
            "mac cpsat:probing=0,workers=1 cpsat:probing=0,workers=2",
            "mac cpsat:workers=1 cpsat:workers=2",
        ),
        ("mac:order=dom mac:order=lex", "mac:order=dom mac:order=lex"),
    ],
)
def test_labels_are_shortened_to_what_differs(labels, short):
    assert list(short_labels(labels.split()).values()) == short.split()


@given(st.sets(st.text("ab:,/ =", min_size=1, max_size=30), max_size=5))
def test_short_labels_stay_distinct(labels):
    short = short_labels(sorted(labels))
    assert len(set(short.values())) == len(labels)
    assert all(short.values())


TEXT = st.text("ab 李|`\\\n\x1b", max_size=40)


@given(st.lists(st.lists(TEXT, min_size=6, max_size=6), min_size=2, max_size=4), TEXT)
def test_any_table_fits_the_terminal_and_loses_no_letter(rows, code):
    headings, *body = ([Cell(text, text[:9]) for text in row] for row in rows)
    table = Table(headings, body, text_columns=range(6))
    sections = [Section("More", "more", [table, Verbatim(code)])]
    document = Document("", [Paragraph("Fine.")], sections=sections)
    printed = render_terminal(document, verbose=True).plain
    assert max(map(cell_len, printed.splitlines())) <= 80
    assert "\x1b" not in printed
    assert printed.count("李") >= sum(text.count("李") for row in rows for text in row)


def test_code_cannot_leave_its_fence():
    table = Table(cells("a"), [cells("b")])
    document = Document("", [Paragraph("Fine.")], overview=[Verbatim("```\n<img>"), table])
    assert re.search(r"^````\n```\n<img>\n````$", markdown.render_markdown(document), re.M)
