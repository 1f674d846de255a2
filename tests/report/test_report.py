"""The report's other forms, and what it holds. test_page.py opens it in a browser."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers import EASY, ROOT, cli, needs, write_puzzles
from hypothesis import given
from hypothesis import strategies as st
from plotly.offline import get_plotlyjs
from stored import model_entry, model_row, reported, stored, stored_models
from versions import QUICK, SLOW, stored_history, stored_versions

import compare
from compare.readers.entry import Entry
from compare.report.forms import latex
from solvers import Puzzle, problem_of
from solvers.worker.wire import Reply

NASTY = '=1+1</script><img src=x onerror=alert(1)>[red]{{7*7}},"|'


def page_of(report):
    """Without Plotly, in which any short word can be found."""
    head, _, rest = Path(report).read_text().partition("</main>")
    return head + rest.partition("</script>")[0]


def change_solver(folder, label, **changes):
    path = Path(folder, "run.json")
    manifest = json.loads(path.read_text())
    solver = next(solver for solver in manifest["solvers"] if solver["label"] == label)
    for key, value in changes.items():
        (solver["loaded"] if key == "found" else solver)[key] = value
    path.write_text(json.dumps(manifest))
    return compare.load_run(folder)


def test_a_report_has_plotlys_script_and_needs_neither_plotly_nor_scipy_imported():
    stored("run", {"a": [1, 2] * 5, "b": [3] * 10})
    code = "import compare, sys; compare.load_run('run').write_report(); print(*sys.modules)"
    Path("file").touch()
    no_cache = os.environ | {"NUMBA_CACHE_DIR": "file/cache"}  # No folder can be made there.
    imported = cli(program=[sys.executable, "-c", code], env=no_cache).stdout.split()
    assert {"plotly", "scipy"}.isdisjoint(imported)
    assert get_plotlyjs() in Path("run/report.html").read_text()


def test_only_a_clear_difference_is_coloured():
    times = {"quick": [0.001] * 10, "this": [1, 2] * 5, "that": [2, 1.1] * 5}
    page = page_of(stored("run", times).write_report())
    table = page.partition('id="head-to-head"')[2]
    assert table.count(' faster">') == table.count(' slower">') == 2
    assert table.count("; no clear difference") == 2
    assert "1,410\u00d7 slower" in page


def test_figures_are_plotlys_and_a_large_run_says_that_it_is_thinned():
    run = compare.run("graded", [], ["bitboard", "mrv"], shuffle=5, jobs=1, out="run")
    assert "to 800 of 1,000" in page_of("run/report.html")
    assert {"Ranking", "Orientation", "By level", "By clue count"} <= run.figures.keys()
    first = run.figures["Ranking"].data[0]
    best = run.summary.iloc[0]
    assert first.name == best["solver"]
    assert first.x[0] == pytest.approx(best["geomean_s"], rel=1e-3)
    assert first.x[0] + first.error_x.array[0] == pytest.approx(best["geomean_high_s"], rel=1e-3)
    assert sum(len(trace.x) for trace in run.figures["One against another"].data[:3]) == 800


def test_users_text_stays_text_and_a_solver_that_raises_says_where():
    file = write_puzzles(EASY, name="@sum.txt")
    Path("raises.py").write_text("def solve(rows):\n    return rows[99]\n")
    solvers = ["--solver", f"{NASTY}\x1b[2J=mrv", "--solver", "raises.py:solve"]
    done = cli("run", "--file", file, *solvers, "--jobs", 1, "--out", "run")
    assert NASTY in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    assert re.search(r"first error, on @sum.txt #1: IndexError: .*raises.py:2", done.stdout, re.S)
    assert "No answer was wrong" not in done.stdout
    for name in ("results.csv", "puzzles.csv", "summary.csv"):
        with Path("run", name).open(newline="") as table:
            fields = [field for row in csv.reader(table) for field in row]
        assert "'@sum.txt" in fields
        assert not [field for field in fields if field.startswith(tuple("=+-@"))]
    run = compare.load_run("run")
    assert set(run.results["set"]) == {"@sum.txt"}
    markdown = run.markdown()
    assert "<" not in markdown
    for table in re.findall(r"(?:^\|.*\n)+", markdown, re.M):
        assert len({line.replace("\\|", "").count("|") for line in table.splitlines()}) == 1
    assert "<img" not in run._repr_html_()
    assert "Errors: raises.py:solve" in run._repr_html_()
    assert ">1/1</td>" in run._repr_html_()


def test_report_rebuilds_the_same_files_and_sets_runs_side_by_side():
    for out in ("one", "two"):
        shutil.copytree(ROOT / "tests/runs/format2", out)
    compare.load_run("one").write_report()
    derived = {path: path.read_bytes() for path in Path("one").glob("*")}
    Path("one/report.html").unlink()
    Path("one/summary.csv").unlink()
    cli("report", "one")
    assert {path: path.read_bytes() for path in derived} == derived
    assert " (two)" in reported("one", "two", "--out", "both")
    assert "separate runs" in page_of("both/report.html")
    with pytest.raises(compare.BadInput, match="holds a run"):
        compare.load_run("one", "two").write_report("one")


def test_a_report_to_hand_back_shows_no_other_student():
    students = {
        "alice": "def solve(rows):\n    return None\n",
        "bobby": (ROOT / "examples/backtracking.py").read_text(),
        "carol": "import no_such_module\n",
    }
    for name, code in students.items():
        Path("class", name).mkdir(parents=True)
        Path("class", name, "sudoku.py").write_text(code)
    command = "compare run alice bobby carol"
    spec = "class/*/sudoku.py:solve"
    run = compare.run([], write_puzzles(EASY), spec, jobs=1, out="run", command=command)
    assert run.verdict.startswith("Wrong: alice gave 1 wrong answer; carol would not load.")
    assert "carol would not load: ModuleNotFoundError" in run.markdown()
    whole = {path: path.read_bytes() for path in Path("run").iterdir()}

    printed = reported("run", "--solver", "alice", code=1)
    assert "false none" in printed
    for name in students:
        own = compare.load_run("run", solvers=name)
        folder = own.write_report().parent
        assert folder == Path("run/by-solver", name)
        texts = [page_of(folder / "report.html"), (folder / "summary.csv").read_text()]
        texts += [own.markdown(), own.latex(), own._repr_html_(), own.results.to_csv()]
        for text in texts + [printed] * (name == "alice"):
            assert [student for student in students if student in text] == [name]
        assert own.correct == (name != "alice")
    assert {path: path.read_bytes() for path in whole} == whole

    run.write_report("copy")
    for taken in ("run", "copy"):
        with pytest.raises(compare.BadInput, match="would replace"):
            own.write_report(taken)
    with pytest.raises(compare.BadInput, match="did you mean 'alice'"):
        compare.load_run("run", solvers="alise")


def test_no_label_leaves_its_folder_or_shares_one():
    labels = ["..", "../x", "a/b", "a-b", "a:b", "x" * 200, "/"]
    stored("run", {label: [1] for label in labels})
    folders = {compare.load_run("run", solvers=each).report_folder().resolve() for each in labels}
    assert len(folders) == len(labels)
    assert {folder.parent for folder in folders} == {Path("run/by-solver").resolve()}


@needs("pdflatex")
def test_latex_compiles_within_the_margins_whatever_the_labels():
    labels = [NASTY, r"\input{x} 100% $_^~#&", "[Zoë] 李 --", "cpsat:linearization_level=0,x=false"]
    solves = {label: [n + 1.5, n + 2.5] * 3 for n, label in enumerate(labels)}
    solves["late"] = [Reply("", 1e-5, 1e-5, build_s=2e-6)] * 5 + ["timeout"]
    stored("run", solves | {f"s{n}": [9] * 6 for n in range(30)})
    text = reported("run", "--format", "latex", "--out", "paper")
    assert Path("paper/report.tex").read_text() == text
    for words in (r"\toprule", r"$\geq$ 10.0 s", r"10.0 $\mu$s", r"$\times$ faster", r"Zo\"{e}"):
        assert words in text
    entries = [
        model_entry(n, "minimize", id=f"{labels[3]}{n}", level="ab"[n % 2]) for n in range(1, 31)
    ]
    rows = [
        model_row(
            entry, label, "solved" if n else "feasible", 1.5, [(1, 99 * (not n))], doubted=n == 1
        )
        for entry in entries
        for n, label in enumerate(labels)
    ]
    Path("paper/report.tex").write_text(text + stored_models("objectives", rows).latex())
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}"
        r"\begin{document}\input{paper/report}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert not re.search("Overfull|too large", done.stdout), done.stdout


@given(st.text())
def test_escaped_latex_has_only_our_own_commands(text):
    escaped = latex.escape(text)
    assert escaped.isascii()
    rest = re.sub(r"\\(text\w+|char34|[gl]eq|times|mu|[aAoO][eE]|ss|[oOlLurHvc]|\W)", "", escaped)
    assert not set(rest) & set("\\#%&_^~")
    assert rest.count("{") == rest.count("}")


def test_latex_spells_both_ends_of_a_known_value():
    assert latex.escape("≤ 7, ≥ 5") == r"$\leq$ 7, $\geq$ 5"


def test_build_time_and_memory_are_new_columns_at_the_end():
    replies = [Reply("", 3.0, 3.0, build_s=n / 10, peak_mb=100.0 * n) for n in (1, 2, 6)]
    run = stored("run", {"model": replies, "plain": [4] * 3})
    assert "600 MB" in page_of(run.write_report())
    assert "200 ms" in run.markdown()
    header, model, plain = Path("run/summary.csv").read_text().splitlines()
    assert header.split(",")[31:37] == [
        *("geomean_low_s", "geomean_high_s", "kind", "build_s", "peak_mb", "feasible")
    ]
    assert model.split(",")[33:36] == ["classic", "0.2", "600.0"]
    assert plain.split(",")[33:36] == ["classic", "", ""]


def test_an_added_solver_is_held_to_the_margin_between_runs():
    assert stored("run", {"a": [1] * 40, "b": [1.3] * 40}).head_to_head["clear"].all()
    run = change_solver("run", "b", added="2026-01-01T00:00:00+00:00")
    assert not run.head_to_head["clear"].any()
    assert "b did not take turns" in " ".join(run.warnings)


def test_what_an_adapter_says_of_itself_goes_with_its_time():
    stored("run", {"a": [1] * 9, "b": [2] * 9})
    found = {"note on classic": "own propagator", "note on model": "plain Python", "takes": "line"}
    manifest = Path("run/run.json")  # before format 4 that is where it stood
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 3}))
    run = change_solver("run", "b", found=found)
    ranking, _, method = page_of(run.write_report()).partition('id="method"')
    texts = [ranking, run.markdown(), run.latex(), run._repr_html_(), run.verdict]
    for text in (each.partition("The solvers")[0] for each in texts):
        assert "own propagator" in text
        assert "plain Python" not in text
    assert "takes: line" in method


def test_kinds_are_ranked_apart_and_families_plotted_by_size():
    queens = compare.load_puzzles("classics", level="queens")[:3]
    variants = compare.load_puzzles("variants").groupby("kind").head(1)
    variants = variants[variants["kind"].isin(["diagonal", "futoshiki"])]
    for table in (queens, variants):
        assert [problem_of(key).kind for key in table["problem"]] == table["kind"].tolist()
    queens.drop(columns="set").to_csv("all.csv", index=False)
    variants.drop(columns="set").to_csv("all.csv", index=False, header=False, mode="a")
    run = compare.run([], "all.csv", ["cpsat", "dlx"], jobs=1, out="run")
    assert (run.results["status"] == "unsupported").sum() == 4
    ranked = run.summary.groupby("kind")["solver"].apply(set).to_dict()
    assert ranked == {"model": {"cpsat"}, "futoshiki": {"cpsat"}, "diagonal": {"cpsat", "dlx"}}
    assert set(run.head_to_head["kind"]) == {"diagonal"}
    assert re.search("cpsat ranks first on model(,| and) ", run.verdict)
    (trace,) = run.figures["all.csv: model: Time against size: queens"].data
    assert list(trace.x) == list(map(int, queens["rating"]))


def test_a_gate_leads_with_its_own_verdict_and_is_no_partial_run():
    run = stored_versions("run", "gate", {"old": QUICK, "new": SLOW})
    assert run.verdict.startswith("FAILED: new got slower. The typical puzzle takes 3.000 times")
    page = page_of(run.write_report())
    assert 'id="verdict" class="bad"' in page
    assert not run.partial
    for text in (page, run.markdown(), compare.load_run("run", solvers="new").markdown()):
        assert "Partial" not in text

    mended = stored_versions("mended", "gate", {"old": ["wrong", *QUICK[1:]], "new": QUICK})
    assert mended.verdict.startswith("Passed")
    assert 'id="verdict" class=""' in page_of(mended.write_report())
    unfinished = stored_versions("unfinished", "gate", {"old": QUICK, "new": None})
    assert unfinished.verdict.startswith("CANNOT TELL")


@pytest.mark.slow
def test_a_history_has_its_plot_and_its_commits():
    run = stored_history("run")
    assert re.fullmatch(
        r"FAILED: .* Slower at c3 .* Answers broke at c6 \(<b>c6</b>\)[^<]*", run.verdict
    )
    typical, _, *events = run.figures["History"].data
    assert list(typical.y) == [1, 1, 3, None, 3, None]
    assert [list(event.x) for event in events] == [[2], [5], [3]]
    assert "<b>" not in "".join(typical.hovertext)
    assert "| c4 | gap |" in run.markdown()
    assert "Partial" not in run.markdown()


def test_a_count_is_shown_and_marked_where_nothing_confirms_it():
    model = {"id": "pair", "variables": {"a": "0..2", "b": "0..2"}, "constraints": ["a != b"]}
    Path("m.json").write_text(json.dumps([model, model | {"id": "free", "constraints": []}]))
    run = compare.run([], "m.json", "elimination", solutions=8, jobs=1, out="run")
    assert "pair has 6 solutions (confirmed); free has at least 8 solutions." in run.verdict
    table = pd.read_csv("run/results.csv", dtype=str, keep_default_na=False)
    table.loc[table["solutions"] == "6", "fault"] = "unconfirmed"
    table.to_csv("run/results.csv", index=False)
    run = compare.load_run("run")
    assert "pair has 6 solutions (unconfirmed)" in run.verdict
    assert "no second solver has confirmed: 1 of elimination" in run.markdown()
    assert '"count":"6 solutions","unconfirmed":true' in page_of(run.write_report())


def test_load_puzzles_takes_rules():
    (row,) = compare.load_puzzles(files=write_puzzles(EASY), rules="latin").to_dict("records")
    assert (row["kind"], row["puzzle"], str(problem_of(row["problem"]))) == ("latin", EASY, EASY)


def test_a_function_for_grids_is_told_the_signatures_for_models():
    run = compare.run("classics", [], [lambda csp: None], sample=1, jobs=1)
    assert "solve(variables, domains, constraints)" in run.verdict


def test_a_run_that_no_solver_takes_names_those_that_would():
    run = compare.run("classics", [], ["dlx", "mrv"], sample=2, jobs=1, out="run")
    _, named = run.verdict.split("(no model problems). These would, with --solver: ")
    assert {"elimination", "cpsat"} <= set(re.findall(r"[\w-]+", named))
    assert not re.search("bitboard|dlx|mrv|mip", named)


def test_a_leader_that_is_slower_where_both_answered_has_no_clear_lead():
    """Each fails on one model, and `b` has the one that takes far the longest."""
    rows = []
    for index in range(1, 31):
        entry = model_entry(index)
        rows.append(model_row(entry, "a", "error" if index == 1 else "solved", 0.0013))
        wall = 9.0 if index == 1 else 0.001
        rows.append(model_row(entry, "b", "error" if index == 2 else "solved", wall))
    grid = Entry(Puzzle.parse(EASY), "made", 31)
    rows += [model_row(grid, solver, "timeout", 10.0) for solver in "ab"]
    verdict = stored_models("run", rows).verdict
    assert "a ranks first on" in verdict and "no clear lead on model" in verdict
