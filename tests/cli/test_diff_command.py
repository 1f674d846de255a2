"""`compare diff` on scripts and files, as a maintainer and a teacher use it."""

import json
import shutil
import signal
from pathlib import Path

import pytest
from helpers import ROOT, cli_here, needs, start, strays, wait_until

import compare
from solvers import Model

pytestmark = pytest.mark.usefixtures("shared_references")


def model_file(name, *constraints, variable="x"):
    variables = {variable: "0..9", f"{variable}{variable}": "0..9"}
    Path(name).write_text(json.dumps({"variables": variables, "constraints": constraints}))
    return name


def test_a_class_is_graded():
    shutil.copytree(ROOT / "examples/roster", "roster")
    words = "diff", "roster/reference.py", "roster/class/*/roster.py", "--out", "graded"
    printed = cli_here(*words, code=1).stdout
    assert "4 models against roster/reference.py: 1 the same, 2 different and 1" in printed
    assert max(map(len, printed.splitlines())) <= 80

    models = json.loads(Path("graded/diff.json").read_text())["models"]
    by_name = {Path(model["label"]).parent.name: model for model in models}
    assert {name: (each["admits_more"], each["loses_some"]) for name, each in by_name.items()} == {
        "auxiliary": (False, False),
        "past-the-end": (None, None),
        "short-loop": (True, False),
        "too-strict": (False, True),
    }
    assert "KeyError" in by_name["past-the-end"]["error"]
    for name, call in (("short-loop", "add_implication"), ("too-strict", "add_at_most_one")):
        rule = by_name[name]["witnesses"][0]["broken"]
        assert call in rule["text"]
        assert Path(rule["file"]).read_text().splitlines()[rule["line"] - 1].strip() == rule["text"]
    for name, model in by_name.items():
        page = Path(model["page"]).read_text()
        assert [other for other in by_name if f"class/{other}" in page] == [name]


@pytest.mark.slow
def test_every_data_file_is_compared():
    script = """
from ortools.sat.python import cp_model
def build(path):
    model = cp_model.CpModel()
    x = model.new_int_var(0, {}, "x")
    model.add(x <= int(open(path).read()))
    return model
"""
    Path("old.py").write_text(script.format(9))
    Path("new.py").write_text(script.format(8))
    Path("small.txt").write_text("5")
    Path("wide.txt").write_text("50")
    result = compare.diff("old.py:build", "new.py:build", data="*.txt")
    (model,) = result.models
    assert [each.difference.loses_some for each in model.instances] == [False, True]
    assert (result.exit_code, model.witnesses[0].data) == (1, "wide")
    assert "It breaks the domain of x, at new.py:5" in repr(result)


@pytest.mark.slow
def test_python_constraint_names_the_users_line_and_values():
    script = """from constraint import Problem
problem = Problem()
problem.addVariables(["North", "South", "West"], {})
problem.addConstraint(lambda a, b: a != b, ["North", "South"])
{}
problem.getSolution()
"""
    rule = 'problem.addConstraint(lambda a, b: a != b, ["West", "South"])'
    Path("old.py").write_text(script.format(["red", "dark green"], rule))
    Path("new.py").write_text(script.format(["dark green", "red"], ""))
    (witness,) = compare.diff("old.py", "new.py").models[0].witnesses
    assert (witness.broken.line, witness.broken.text) == (5, rule)
    assert witness.solution["West"] == witness.solution["South"] in ("red", "dark green")


@pytest.mark.slow
def test_a_cell_that_cpmpy_has_dropped_is_no_ground_for_the_same():
    pytest.importorskip("cpmpy")
    script = (
        "import cpmpy\nx = cpmpy.intvar(0, 5, 4, 'x')\ncpmpy.Model([v > 2 for v in {}]).solve()"
    )
    Path("old.py").write_text(script.format("x"))
    Path("new.py").write_text(script.format("x[:-1]"))
    assert "no constraint of the other model has x[3]" in " ".join(
        cli_here("diff", "old.py", "new.py", "--strict", code=2).stdout.split()
    )


@pytest.mark.parametrize(("declared", "code"), [("y", 2), ("renamed", 0)])
def test_a_variable_that_lost_its_last_rule_is_told_from_one_that_is_gone(declared, code):
    pytest.importorskip("cpmpy")
    head = "import cpmpy\nx = cpmpy.intvar(0, 5, name='x')\ny = cpmpy.intvar(0, 9, name={!r})\n"
    Path("old.py").write_text(head.format("y") + "cpmpy.Model(x > 2, y > x).solve()")
    Path("new.py").write_text(head.format(declared) + "cpmpy.Model(x > 2).solve()")
    printed = " ".join(cli_here("diff", "old.py", "new.py", "--strict", code=code).stdout.split())
    assert ("no constraint of the other model has y" in printed) == (declared == "y")


def test_cpmpy_variables_that_are_numbered_from_one_are_paired_with_an_array_by_position():
    pytest.importorskip("cpmpy")
    script = "import cpmpy\na = {}\ncpmpy.Model(a[0] < a[1], a[1] < a[2]).solve()"
    Path("old.py").write_text(script.format("[cpmpy.intvar(0, 5, name='a' + n) for n in '123']"))
    Path("new.py").write_text(script.format("cpmpy.intvar(0, 5, 3, 'a')"))
    assert "The same:" in cli_here("diff", "old.py", "new.py").stdout


@needs("minizinc")
def test_a_model_that_minizinc_finds_inconsistent_is_not_blamed_on_a_domain():
    model = "var 1..3: x; var set of 1..2: s; var 0..9: y; constraint y >= {}; solve satisfy;"
    Path("old.mzn").write_text(model.format(4))
    Path("new.mzn").write_text(model.format(40))
    printed = " ".join(cli_here("diff", "old.mzn", "new.mzn", code=1).stdout.split())
    assert "MiniZinc finds the model inconsistent" in printed and "0..0" not in printed
    assert "s{*}" in printed


def test_exit_codes_and_json():
    old, fewer = model_file("old.json", "x != xx"), model_file("fewer.json", "x < xx")
    assert "The same:" in cli_here("diff", old, model_file("same.json", "x - xx != 0")).stdout
    assert "Allowed:" in cli_here("diff", old, fewer, "--allow", "fewer", "--strict").stdout
    printed = cli_here("diff", old, fewer, "--allow", "more", "--format", "json", code=1).stdout
    (model,) = json.loads(printed)["models"]
    keys = "label", "admits_more", "loses_some", "objective_differs", "error"
    assert [model[key] for key in keys] == ["fewer.json", False, True, False, None]
    assert model["witnesses"][0]["broken"]["text"] == "x < xx"


def test_a_clause_is_named_by_its_line():
    Path("old.cnf").write_text("p cnf 3 2\n1 2 0\n-2 3 0\n")
    Path("new.cnf").write_text("p cnf 3 1\n2 1 0\n")
    assert "It breaks old.cnf:3" in cli_here("diff", "old.cnf", "new.cnf", code=1).stdout


def test_cannot_tell_fails_only_with_strict():
    words = "diff", model_file("a.json", "x != xx"), model_file("b.json", "x < xx or x > xx")
    assert "Cannot tell:" in cli_here(*words, "--timeout", 0.001).stdout
    cli_here(*words, "--timeout", 0.001, "--strict", code=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.json other.json", "share no variable by name"),
        ("a.json missing.py", "missing.py: there is no such file"),
        ("bad.json a.json", "bad.json"),
        ("*.json a.json", "the reference must be one model"),
        ("a.json a.json --on y", "--on y: no shared variable"),
        ("a.json a.json --allow less", "unknown --allow 'less'"),
        ("a.json a.json --data a.json", "--data is for scripts and MiniZinc models"),
        ("a.json a.json --timeout 0", "--timeout must be above 0"),
        ("a.json a.json --out a.json", "is a file"),
    ],
)
def test_bad_input(words, message):
    model_file("a.json")
    model_file("other.json", variable="z")
    model_file("bad.json", "x <")
    assert message in cli_here("diff", *words.split(), code=2).stderr
    assert not Path("reports").exists()


def test_objects_are_compared_and_their_text_stays_text():
    shown = {"x": {"name": "<script>alert(1)</script>"}}
    result = compare.diff(*[Model({"x": range(n)}, [], shown=shown) for n in (3, 4)])
    assert result.models[0].admits_more
    assert not result
    assert compare.diff(*[Model({"x": range(3)}, [])] * 2, out="same")
    assert "<script>alert" not in result.report.read_text()


@pytest.mark.slow
def test_ctrl_c_keeps_the_models_that_are_done():
    Path("stuck.py").write_text("import time\nopen('started', 'w').close()\ntime.sleep(100)")
    process = start("diff", model_file("a.json"), model_file("b.json"), "stuck.py", "--out", "out")
    wait_until(Path("started").exists)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, "the results of 1 of 2 models" in errors) == (130, True)
    assert json.loads(Path("out/diff.json").read_text())["models"][0]["outcome"] == "same"
    wait_until(lambda: not strays())
