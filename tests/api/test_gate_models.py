"""A gate or a history whose model is in the repository, with real git, scripts and CP-SAT.

Times are made up: a solve takes 1 ms for each constraint of the model that the version has.
"""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from gates import commit, git
from helpers import cli_here, needs, results

import compare
from compare.engine.lane import Lane

pytestmark = pytest.mark.usefixtures("shared_references", "costs_by_size")

ROSTER = """
from ortools.sat.python import cp_model
from rules import MOST_DAYS

model = cp_model.CpModel()
nurses, days = range(3), range(4)
works = {(n, d): model.new_bool_var(f"works[{n},{d}]") for n in nurses for d in days}
for d in days:
    model.add_exactly_one(works[n, d] for n in nurses)
for n in nurses:
    load = model.new_int_var(0, MOST_DAYS, f"load[{n}]")
    model.add(load == sum(works[n, d] for d in days))
    for d in days[1:]:
        model.add(works[n, d - 1] + works[n, d] <= 1)  # a day of rest
# more
cp_model.CpSolver().solve(model)
"""
DROPPED = ROSTER.replace("model.add(works[n, d - 1] + works[n, d] <= 1)", "pass")
RENAMED = ROSTER.replace('"load[', '"burden[')
COMMENTED = f"# The ward's roster.\n{ROSTER}"
PADDED = ROSTER.replace("# more", "for _ in range(32): model.add(works[0, 0] + works[1, 0] <= 1)")


@pytest.fixture
def costs_by_size(monkeypatch):
    monkeypatch.setattr("compare.api.rounds.ROUND_S", 0.02)
    monkeypatch.setattr("compare.api.rounds.SOLVING_PER_LOADING", 0)
    monkeypatch.setattr("compare.regression.ratios.MIN_ORDERS", 3)
    run = Lane.run

    def with_cost(row):
        problem = row.entry.puzzle
        seconds = (
            len(problem.proto.constraints if hasattr(problem, "proto") else problem.names) / 1000
        )
        times = {"wall_s": seconds, "cpu_s": seconds, "wait_s": 0.0, "parallel": False}
        return row._replace(reply=row.reply._replace(**times))

    def run_with_costs(lane, jobs):
        outcome = run(lane, jobs)
        return outcome._replace(rows=list(map(with_cost, outcome.rows)))

    monkeypatch.setattr(Lane, "run", run_with_costs)


def gate(roster, **flags):
    commit("First", **{"roster.py": ROSTER, "rules.py": "MOST_DAYS = 2"})
    Path("roster.py").write_text(roster)
    return compare.gate(models="roster.py", against="HEAD", budget=10**6, out="run", **flags)


def test_a_dropped_rule_fails_with_its_line_and_the_folder_keeps_the_verdict():
    commit("First", **{"roster.py": ROSTER, "rules.py": "MOST_DAYS = 2"})
    Path("roster.py").write_text(DROPPED)
    words = ["--model", "roster.py", "--against", "HEAD", "--out", "run", "--junit", "j.xml"]
    said = cli_here("gate", *words, code=1).stdout
    assert "FAILED: on roster, the model admits more solutions." in said
    assert "roster.py:14" in said and "# a day of rest" in said
    assert max(map(len, said.splitlines())) <= 80
    assert results("run").empty
    failed = ElementTree.parse("j.xml").find("*/*[failure]")
    assert failed.get("name") == "the model keeps its solutions"

    git("checkout", "roster.py")
    assert said.startswith(cli_here("check", "run", code=1).stdout)
    assert cli_here("report", "run", code=1).stdout == said
    assert "admits more solutions" in Path("run/report.html").read_text()
    Path("run/models.json").unlink()
    assert "models.json" in cli_here("check", "run", code=2).stderr


@pytest.mark.slow
def test_a_formulation_three_times_as_slow_fails():
    outcome = gate(PADDED)
    assert (outcome.exit_code, outcome.headline) == (3, "FAILED: new got slower.")
    assert outcome.speeds.loc[0, "ratio"] == pytest.approx(3)
    assert "On roster, the model has the same solutions." in str(outcome)
    rows = results("run")
    assert set(rows["status"]) == {"solved"}
    assert (rows["solver_seed"] == rows["repeat"]).all()
    assert str(compare.check("run")) == str(outcome)


@pytest.mark.slow
def test_a_renamed_auxiliary_variable_passes():
    outcome = gate(RENAMED, strict=True)
    assert (outcome.exit_code, outcome.verdict) == (0, "no change"), str(outcome)
    assert "Left out: load[*] (3)." in str(outcome)


def test_a_comment_passes_without_a_solve():
    outcome = gate(COMMENTED, strict=True)
    assert outcome.headline == "Passed: no model has changed, so there was nothing to time."
    assert results("run").empty
    assert compare.load_run("run").verdict == outcome.headline


@pytest.mark.slow
def test_allow_fewer_fails_if_a_module_on_the_path_now_leaves_no_solution(monkeypatch):
    commit("First", **{"roster.py": ROSTER, "src/rules.py": "MOST_DAYS = 2"})
    Path("src/rules.py").write_text("MOST_DAYS = 1")
    monkeypatch.setenv("PYTHONPATH", str(Path("src").absolute()))
    outcome = compare.gate(models="roster.py", against="HEAD", allow="fewer")
    assert outcome.headline == "FAILED: on roster, the model no longer has any solution."


def write_model(name, constraints):
    variables = {"a": "0..3", "b": "0..3"}
    Path(name).write_text(json.dumps({"variables": variables, "constraints": constraints}))
    return name


def test_a_script_that_reads_the_work_trees_file_does_not_pass():
    source = "from solvers import Model\nmodel = Model({{'a': '0..3'}}, [open({!r}).read()])"
    commit("First", **{"m.py": source.format(str(Path("rule").absolute())), "rule": "a < 2"})
    Path("rule").write_text("a < 3")
    outcome = compare.gate(models="m.py", against="HEAD")
    assert outcome.headline.startswith("CANNOT TELL: old: it used ")
    assert "rule, which is not its own" in outcome.headline


def test_an_old_model_that_does_not_build_gives_no_pass():
    commit("First", **{"m.json": '{"variables": {"a": "0..3"}, "constraints": ["a < c"]}'})
    outcome = compare.gate(files=write_model("m.json", ["a < b"]), against="HEAD", strict=True)
    assert outcome.exit_code == 2
    assert outcome.headline.startswith("CANNOT TELL: old: its model does not build")


def test_a_model_that_git_does_not_track_is_no_reason_to_pass():
    commit("First", notes="")
    with pytest.raises(compare.BadInput, match="not loaded from this repository"):
        compare.gate(files=write_model("m.json", ["a < b"]), solver="elimination", against="HEAD")


@pytest.mark.slow
@needs("minizinc")
def test_a_minizinc_model_has_its_commits_data_and_may_gain_a_comment():
    model = "int: n; var 1..n: a; var 1..n: b;\nconstraint a < b;\nsolve satisfy;\n"
    commit("First", **{"m.mzn": model, "d.dzn": "n = 3;"})
    Path("m.mzn").write_text(f"% Two numbers.\n{model}")
    flags = {"files": "m.mzn", "data": "d.dzn", "against": "HEAD"}
    assert compare.gate(**flags).headline.startswith("Passed: no model has changed")
    Path("d.dzn").write_text("n = 4;")
    assert compare.gate(**flags).headline.endswith("the model admits more solutions.")


@pytest.mark.slow
def test_a_history_names_the_commit_that_changed_the_solutions():
    rules = [
        ["a < b", "a < 3"],
        ["a < 3", "a < b"],
        ["a < c"],
        ["a + 1 < b"],
        ["a <= b"],
        ["a <= b"],
    ]
    names = []
    for number, constraints in enumerate(rules):
        text = Path(write_model("m.json", constraints)).read_text()
        names.append(commit(f"Change {number}", **{"m.json": text}))
    flags = {"revisions": f"{names[0]}..", "budget": 10**6, "out": "run", "allow": "fewer"}
    outcome = compare.history(files="m.json", solver="elimination", **flags)
    states = ["first", "no change", "gap", "no change", "broke", "still broken"]
    assert (outcome.exit_code, outcome.timeline["state"].tolist()) == (1, states)
    assert outcome.headline == f"FAILED: the solutions changed at {names[4]}."
    assert set(outcome.run.results["solver"]) == {names[0], names[3], names[4]}
    assert str(compare.check("run")) == str(outcome)


CHAIN = """
from constraint import Problem
from rules import follows

problem = Problem()
problem.addVariables(["a", "b", "c"], range(30))
problem.addConstraint(follows, ["a", "b"])
problem.addConstraint(lambda b, c: b < c, ["b", "c"])
problem.getSolution()
"""


@pytest.mark.slow
def test_an_old_python_constraint_model_keeps_its_own_helper_and_lines(monkeypatch):
    """The old script is run again to verify a solution, and PYTHONPATH leads to the work tree."""
    Path("lib").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(Path("lib").resolve()), prepend=os.pathsep)
    commit("First", **{"chain.py": CHAIN, "lib/rules.py": "def follows(a, b): return a < b"})
    Path("lib/rules.py").write_text("def follows(a, b): return a < b or a == b == 7")
    outcome = compare.gate(models="chain.py", against="HEAD", budget=5, out="run")
    assert outcome.verdict == "wrong"
    assert "It breaks chain.py:7, in old" in str(outcome)


def model_text(rule):
    variables = {"first": "0..3", "second": "0..3"}
    return json.dumps({"variables": variables, "constraints": [rule]}, indent=1)


STRICT, LOOSE = model_text("first < second"), model_text("first <= second")
ADMITS_MORE = "the model admits more solutions."
SCRIPT = """import sys
from solvers import Model
model = Model({"a": "0..3"}, open(sys.argv[1]).read().splitlines())
"""


def move(old, new, text):
    Path(old).unlink()
    Path(new).parent.mkdir(exist_ok=True)
    Path(new).write_text(text)


@pytest.mark.parametrize(
    ("path", "given"),
    [("old/m.json", "old/m.json"), ("k.json", "k.json"), ("new/m.json", "new")],
    ids=["in place", "renamed", "its folder moved"],
)
def test_a_model_is_compared_with_its_former_self_at_its_line(path, given):
    commit("First", **{"old/m.json": STRICT})
    move("old/m.json", path, LOOSE)
    if path != "old/m.json":
        Path("old").rmdir()
    outcome = compare.gate(files=given, against="HEAD")
    assert outcome.headline.endswith(ADMITS_MORE)
    assert "It breaks old/m.json:7" in str(outcome)


@pytest.mark.parametrize("data", ["moved/d.txt", "renamed.txt"])
def test_a_renamed_script_gets_the_old_copy_of_data_that_was_moved_and_edited(data):
    commit("First", **{"m.py": SCRIPT, "d.txt": "a >= 0\na < 2"})
    move("m.py", "k.py", SCRIPT)
    move("d.txt", data, "a >= 0\na < 3")
    assert compare.gate(models="k.py", data=data, against="HEAD").headline.endswith(ADMITS_MORE)


def test_an_unrelated_file_is_not_taken_for_a_renamed_one():
    commit("First", **{"m.py": SCRIPT, "d.txt": "a < 2"})
    move("d.txt", "other.txt", "a > 1")
    outcome = compare.gate(models="m.py", data="other.txt", against="HEAD")
    assert outcome.headline.startswith("Passed: no model has changed")


def test_a_history_follows_a_model_that_was_renamed():
    first = commit("First", **{"m.json": STRICT})
    git("mv", "m.json", "k.json")
    commit("Rename it")
    outcome = compare.history(files="k.json", revisions=f"{first}..")
    assert outcome.timeline["state"].tolist() == ["first", "no change"]


def test_the_old_model_is_the_one_that_the_old_link_leads_to():
    commit("First", **{"strict.json": STRICT, "loose.json": LOOSE})
    Path("m.json").symlink_to("strict.json")
    git("add", "m.json")
    commit("Link to it")
    Path("m.json").unlink()
    Path("m.json").symlink_to("loose.json")
    assert compare.gate(files="m.json", against="HEAD").headline.endswith(ADMITS_MORE)


def test_a_new_file_in_a_folder_is_not_compared_with_its_neighbour():
    commit("First", **{"models/b.json": STRICT, "models/c.json": STRICT})
    Path("models/a.json").write_text(LOOSE)
    assert compare.gate(files="models", against="HEAD").headline.startswith("Passed")
    git("add", "models")
    outcome = compare.gate(files="models", against="HEAD")
    assert outcome.headline.startswith("CANNOT TELL: old has no model of models #1,")


def test_a_second_model_in_a_file_is_not_compared_with_the_first():
    lines = [text.replace("\n", "") + "\n" for text in (STRICT, LOOSE)]
    commit("First", **{"m.jsonl": lines[0]})
    Path("m.jsonl").write_text("".join(lines))
    outcome = compare.gate(files="m.jsonl", against="HEAD")
    assert outcome.headline.startswith("CANNOT TELL: old has no model of m.jsonl #2,")


def test_a_gate_runs_inside_a_folder_that_has_been_moved(monkeypatch):
    commit("First", **{"old/m.json": STRICT})
    move("old/m.json", "new/m.json", LOOSE)
    monkeypatch.chdir("new")
    assert compare.gate(files=".", against="HEAD").headline.endswith(ADMITS_MORE)
